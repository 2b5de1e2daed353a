"""The punctuation and capitals around a dialogue tag."""

from collections.abc import Iterator

import numpy as np

from ngram.proofreading.analysis.context import Context
from ngram.proofreading.analysis.dialogue import DETERMINERS, SAYING
from ngram.proofreading.analysis.tokens import after, before, last_of, marked, sum_over
from ngram.proofreading.analysis.vocabulary import TITLE
from ngram.proofreading.detections import Detection, by_rule

_REASON = "speech and its tag are one sentence"


def check(context: Context) -> Iterator[Detection]:
    yield from _before_tag(context)
    yield from _after_tag(context)
    yield from _new_sentence(context)
    yield from _unquoted(context)


def _before_tag(context: Context) -> Iterator[Detection]:
    tokens, tags = context.tokens, context.tags
    typed, opener = tokens.typed, last_of(tokens.opens)
    closer = tokens.closes & ~(tokens.among("’") & before(context.is_name) & after(context.is_name))
    common = tokens.among(f"he she they we {DETERMINERS} {SAYING}") & (tokens.case == TITLE)
    outside = closer & after(tokens.among(",")) & after(tags.any, 2) & before(tokens.is_word)
    inside = closer & before(tokens.among(",")) & after(tags.any)
    # After "He said" may come "nothing", and then it is a sentence of its own.
    adverb = np.array([s.endswith("ly") for s in tokens.spellings])[tokens.spelling]
    pause = tokens.among(". ,") & ~(tokens.among(",") & after(tokens.opens))
    complete = pause | (adverb & after(pause))

    subject_follows = after(tokens.among("he she") & ~tokens.capital) & before(tokens.among("."))
    for i in marked(closer & (after(tags.any) | subject_follows) & ~context.foreign):
        mark, tag = tokens.folded(i - 1), i + 1
        lower = not tokens.capital[tag]
        sure = lower or (tags.plain[tag] and complete[tags.end[tag]])
        subject = typed(tag).lower() if common[tag] else typed(tag)
        if mark == "." and sure and not tokens.abbreviation[i - 1] and tokens.is_word[i - 2]:
            last = tag if common[tag] else i
            fixed = f"{typed(i - 2)},{typed(i)}" + f" {subject}" * bool(common[tag])
            message = "Speech that a tag follows ends with a comma, not a full stop."
            chance = 0.97 if lower else 0.85
            yield by_rule(
                tokens, (i - 2, last), "stop-before-tag", message, [fixed], chance, _REASON
            )
        elif common[tag] and (mark == "," or (mark in "?!" and sure)):
            message = "A dialogue tag does not begin with a capital."
            yield by_rule(tokens, (tag, tag), "tag-capital", message, [subject], 0.9, _REASON)
        elif tokens.is_word[i - 1] and not tokens.is_word[opener[i] - 1]:
            message = "A comma is missing before the dialogue tag."
            fixed = f"{typed(i - 1)},{typed(i)}"
            chance = 0.93 if tags.plain[tag] else 0.7
            yield by_rule(tokens, (i - 1, i), "comma-before-tag", message, [fixed], chance, _REASON)

    beat = (
        closer & before(tokens.among(",")) & after(common & ~tags.any) & before(tokens.is_word, 2)
    )
    for i in marked(beat):
        message = "No dialogue tag follows, so the speech ends with a full stop."
        fixed, reason = f"{typed(i - 2)}.{typed(i)}", "the next word begins a sentence"
        yield by_rule(tokens, (i - 2, i), "action-beat", message, [fixed], 0.85, reason)

    if inside.sum() >= 2 * outside.sum():  # otherwise it is the writer's style
        for i in marked(outside & ~tokens.is_word[opener - 1]):
            message = "Elsewhere the comma before a tag is inside the quotation marks."
            fixed = f"{typed(i - 1)},{typed(i)}"
            yield by_rule(
                tokens, (i - 1, i + 1), "comma-placement", message, [fixed], 0.85, _REASON
            )


def _after_tag(context: Context) -> Iterator[Detection]:
    """`he said “Come in.”` and `“Yes,” said Tom “Come in.”`"""
    tokens, tags = context.tokens, context.tags
    resumes = tokens.opens & before(tokens.is_word) & tokens.spaced & ~before(tokens.quoted)
    tagged = np.zeros(len(tokens), bool)
    tagged[tags.end[tags.any & before(tokens.closes) & ~before(tokens.among("."), 2)]] = True
    saying, closer = tokens.among("said asked replied answered"), context.next_closer
    for i in marked(resumes & (tagged | before(saying)) & ~context.foreign):
        sentence = tokens.capital[i + 1] and not tokens.is_word[closer[i] - 1]
        if tagged[i] or sentence:
            marks = ".," if tagged[i] and tokens.capital[i + 1] else ","
            fixes = [f"{tokens.typed(i - 1)}{mark} {tokens.typed(i)}" for mark in marks]
            message = "A mark is missing between the tag and the speech."
            chance = 0.9 if tagged[i] else 0.3
            yield by_rule(tokens, (i - 1, i), "mark-after-tag", message, fixes, chance, _REASON)


def _new_sentence(context: Context) -> Iterator[Detection]:
    """`“That is the house,” he said, “They are up.”` joins two sentences with a comma."""
    tokens, tags = context.tokens, context.tags
    opener, stop = last_of(tokens.opens), last_of(tokens.is_stop)
    tagged = np.flatnonzero(tags.any & before(tokens.closes))
    comma, adverb = tokens.among(","), tokens.is_word[tags.end[tagged]]
    fresh = tokens.is_word & (tokens.case == TITLE) & ~context.is_name
    fresh &= tokens.entry("capital_share") < 0.3
    for tag, i in zip(tagged, tags.end[tagged] + adverb, strict=True):
        if not (comma[i] and tokens.opens[i + 1] and tokens.capital[i + 2]):
            continue
        spoken = tag - 3 - max(opener[tag], stop[tag - 3])  # tokens in the sentence before the tag
        if fresh[i + 2] or spoken >= 4 or tokens.is_stop[tag - 2]:
            word = tokens.typed(i - 1)
            message = "A new sentence of speech follows, so the tag ends with a full stop."
            chance = 0.6 if fresh[i + 2] else 0.12
            reason = "the speech goes on with a capital"
            yield by_rule(
                tokens, (i - 1, i), "stop-after-tag", message, [word + "."], chance, reason
            )


def _unquoted(context: Context) -> Iterator[Detection]:
    """`Wait! said Tom.` in a text whose speech is otherwise in quotation marks."""
    tokens, tags = context.tokens, context.tags
    bare = sum_over(tokens.opens | tokens.closes, tokens.paragraph) == 0
    tagged = tags.plain & tokens.among("said asked replied") & before(tokens.among(", ! ?"))
    tagged &= ~tokens.is_word[tags.end]
    lapses = np.flatnonzero(tagged & bare & ~tokens.capital & context.prose)
    if 10 * len(lapses) <= (tags.any & before(tokens.closes)).sum():
        for i in lapses.tolist():
            message = "This speech has no quotation marks, though the rest has."
            yield by_rule(
                tokens, (i - 2, i), "unquoted-speech", message, [], 0.3, "a dialogue tag follows"
            )
