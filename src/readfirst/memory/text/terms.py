"""The terms of a text, which say what it is about.

Terms are coarser than words, so that "stored" meets "store" and 캐시는 meets 캐시의. A word that
carries meaning gives two terms or so, in every script.
"""

import re
import string
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

from readfirst.memory.text.lexicon import COMMONPLACE, FILLER, NEGATION, NUMBER_WORDS
from readfirst.memory.text.words import WIKI_LINK, WORD, letter_pairs

_PUNCTUATION = string.punctuation.replace("'", "").encode()
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_SUFFIX = re.compile(r"(?<=\w{3})(?:'s|ing|ie[sd]|ed|es|ly|(?<!s)s|e|y|[аеиоуыяюй]{1,2})$")
_KOREAN_ENDING = re.compile(
    r"(?<=.)(?:[하되](?:[지고는며면여어기게도]|어야|도록|려면|세요)?|[한된는]다|[합됩입]니다|[해돼][야서도]?"
    r"|[할될함됨한된]|이다|(?:에서|에게|으로|부터|까지|보다|[에로와과])[는도만의]?|[은는이가을를의도만])$"
)


def term_counts(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(_chunk_terms, _chunks(text))))


def term_set(text: str) -> set[str]:
    return set(chain.from_iterable(map(_chunk_terms, set(_chunks(text)))))


def stem(word: str) -> str:
    """Drop a common ending. This is crude, but the same for both sides of a comparison."""
    if "가" <= word[0] <= "힣":
        return _KOREAN_ENDING.sub("", word, count=1)
    suffix = _SUFFIX.search(word, len(word) - 3)
    base = word[: suffix.start()] if suffix else word
    doubled = len(base) > 3 and base[-1] == base[-2] and base[-1].isalpha()
    return base[:-1] if doubled else base


def _chunks(text: str) -> list[bytes]:
    """Split at spaces and ASCII punctuation, as bytes since that is several times as fast.

    A `[[link]]` names another note's subject, so it is left out.
    """
    text = unicodedata.normalize("NFKC", WIKI_LINK.sub(" ", text)).casefold()
    return text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACE).split()


@lru_cache(maxsize=2**16)
def _chunk_terms(chunk: bytes) -> list[str]:
    text = chunk.decode()
    if chunk.isalpha():
        return _word_terms(text, "word")
    return [term for word in WORD.finditer(text) for term in _word_terms(word[0], word.lastgroup)]


def _word_terms(word: str, script: str | None) -> list[str]:
    if script == "number" or word in NUMBER_WORDS:
        return [NUMBER_WORDS.get(word, word)]
    if script in ("hiragana", "symbol") or word in FILLER:
        return []
    if script == "han":
        return [part for part in [*word, *letter_pairs(word)] if FILLER.isdisjoint([part, *part])]
    if script in ("katakana", "unspaced"):
        return letter_pairs(word)
    base = stem(word)
    if base in FILLER or NEGATION.fullmatch(base if script == "hangul" else word):
        return []
    if base in COMMONPLACE:
        return [base[:4]]
    # A word's start is a term of its own, which forgives an ending that `stem` does not know.
    if script == "hangul":
        return [f"{base[0]}-", *letter_pairs(base)]
    return [f"{base[:4]}-", base[:7]]
