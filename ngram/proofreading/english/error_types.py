"""The types of error that the ranker knows, and how a finding words each."""

from enum import IntEnum

from ngram.proofreading.findings import RULES


class ErrorType(IntEnum):
    """The lexicon and the ranker store these numbers, so a change needs both rebuilt."""

    MISSPELLING = 0
    RUN_TOGETHER = 1
    SPLIT = 2
    SHIFTED_SPACE = 3
    TYPO = 4
    HOMOPHONE = 5
    APOSTROPHE = 6
    AGREEMENT = 7
    TENSE = 8
    FORM = 9
    PRONOUN = 10
    PREPOSITION = 11
    SMALL_WORD = 12
    MISSING_WORD = 13
    EXTRA_WORD = 14
    ADDRESS_COMMA = 15
    SWAPPED_WORDS = 16
    MISSING_CAPITAL = 17
    STRAY_CAPITAL = 18
    MISSING_COMMA = 19
    MISSING_STOP = 20
    STRAY_COMMA = 21
    STRAY_MARK = 22
    WRONG_MARK = 23
    STRAY_HYPHEN = 24

    @property
    def kind(self) -> str:
        return RULES[WORDING[self][0]].kind


# The rule's id and its message, in which {old} and {new} are the words that change.
WORDING = {
    ErrorType.MISSPELLING: ("misspelling", "“{old}” looks misspelled. Did you mean “{new}”?"),
    ErrorType.RUN_TOGETHER: ("run-together", "“{old}” looks like two words run together."),
    ErrorType.SPLIT: ("split-word", "“{old}” looks like one word, “{new}”."),
    ErrorType.SHIFTED_SPACE: (
        "shifted-space",
        "The space in “{old}” seems to be in the wrong place.",
    ),
    ErrorType.TYPO: ("typo", "“{old}” may be a typo for “{new}”."),
    ErrorType.HOMOPHONE: ("homophone", "“{old}” is easily confused with “{new}”, which fits here."),
    ErrorType.APOSTROPHE: ("apostrophe", "Check the apostrophe: “{new}” fits here, not “{old}”."),
    ErrorType.AGREEMENT: (
        "agreement",
        "“{old}” may not agree with the words around it. Try “{new}”.",
    ),
    ErrorType.TENSE: ("tense", "“{old}” may be in the wrong tense. Try “{new}”."),
    ErrorType.FORM: ("word-form", "“{old}” may be the wrong form of the word. Try “{new}”."),
    ErrorType.PRONOUN: ("pronoun", "“{old}” may be the wrong pronoun. Try “{new}”."),
    ErrorType.PREPOSITION: ("preposition", "“{old}” may be the wrong preposition. Try “{new}”."),
    ErrorType.SMALL_WORD: ("small-word", "“{new}” fits here better than “{old}”."),
    ErrorType.MISSING_WORD: ("omitted-word", "A word seems to be missing, perhaps “{new}”."),
    ErrorType.EXTRA_WORD: ("stray-word", "“{old}” seems to be one word too many."),
    ErrorType.ADDRESS_COMMA: (
        "address-comma",
        "A comma comes before the name of someone who is addressed.",
    ),
    ErrorType.SWAPPED_WORDS: ("word-order", "“{old}” may be in the wrong order."),
    ErrorType.MISSING_CAPITAL: ("missing-capital", "“{old}” seems to need a capital."),
    ErrorType.STRAY_CAPITAL: ("stray-capital", "“{old}” does not seem to need a capital here."),
    ErrorType.MISSING_COMMA: ("missing-comma", "A comma seems to be missing."),
    ErrorType.MISSING_STOP: ("missing-stop", "A sentence seems to end here without a stop."),
    ErrorType.STRAY_COMMA: ("stray-comma", "This comma seems out of place."),
    ErrorType.STRAY_MARK: ("stray-mark", "This “{old}” seems out of place."),
    ErrorType.WRONG_MARK: ("wrong-mark", "“{new}” fits here better than “{old}”."),
    ErrorType.STRAY_HYPHEN: ("stray-hyphen", "This hyphen seems out of place."),
}
