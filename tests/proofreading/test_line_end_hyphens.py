import pytest

from ngram.proofreading.line_end_hyphens import Rejoined
from ngram.text.document import plain_document


@pytest.mark.parametrize(
    ("typed", "checked"),
    [
        ("re-\nceived", "received"),
        ("be-\r\nleive", "beleive"),
        ("well-\nknwon", "well-knwon"),
        ("blue-\neyed", "blue-eyed"),
        ("anti-\nGerman", "anti-German"),
        ("to-day or to-\nday", "to-day or to-day"),
        ("re-cieved", "re-cieved"),
    ],
)
def test_only_a_broken_word_loses_its_hyphen(typed, checked):
    assert Rejoined(plain_document("a", typed, "wrapped")).text == checked
