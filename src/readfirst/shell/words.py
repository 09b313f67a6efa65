"""A word after expansion: a string in which Unicode noncharacters stand for what is not text."""

UNRESOLVED = "\ufdd2"  # a value that only running the command would tell
BRACKETS = "\ufdd9\ufdda"  # an unquoted [ and ]
WILDCARDS = "\ufdd7\ufdd8" + BRACKETS  # an unquoted *, ?, [ and ]
MAX_WORD = 4 * 1024 * 1024  # characters in one word
MAX_WORDS = 20_000  # in one command. A heredoc or a quoted text counts as one.

_TO_WILDCARDS = str.maketrans("*?", WILDCARDS[:2])
_TO_CHARACTERS = str.maketrans(WILDCARDS, "*?[]")


def is_plain(word: str) -> bool:
    """Whether the word is fully known, and is no glob."""
    return not any(mark in word for mark in UNRESOLVED + WILDCARDS)


def as_glob(word: str) -> str:
    """Make the word's `*` and `?` wildcards."""
    return word.translate(_TO_WILDCARDS)


def as_typed(word: str) -> str:
    """Turn a word's wildcards back into the characters that were typed."""
    return word.translate(_TO_CHARACTERS)
