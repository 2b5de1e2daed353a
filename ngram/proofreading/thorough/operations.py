"""What the tagger reads, and what it says of each word and mark (after Omelianchuk et al. 2020)."""

from enum import IntEnum

FIX_PIECES = 16_384  # the encoder's commonest pieces, among which the tagger names a fix
KEPT_FIXES, LEAST_TAGGED = 24, 0.03  # for each piece with at least this chance of an error
LONGEST_WINDOW = 126  # pieces that the tagger reads at once, between its start and end marks
HIDDEN = -1e9  # added to the attention scores of pieces that may not be seen
START, PADDING, END = range(3)  # the encoder's special pieces
_STRAIGHT = str.maketrans("“”‘’\xa0\t", "\"\"''  ")


class Operation(IntEnum):
    """What to do to a word or mark. The tagger's weights store these numbers."""

    KEEP = 0
    REPLACE = 1
    INSERT = 2  # something before it
    DELETE = 3
    RECASE = 4
    SWAP = 5  # with the next word
    RESPACE = 6  # split it, or join it to the next


NAMING_A_FIX = (Operation.REPLACE, Operation.INSERT)


def straightened(text: str) -> str:
    """Text of the same length with plain quotation marks, which the models know best.

    >>> straightened("“It’s”")
    '"It\\'s"'
    """
    return text.translate(_STRAIGHT)
