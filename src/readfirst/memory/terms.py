"""What a text is about: its terms, each weighed by how much it says.

Terms are coarser than words, so that "stored" meets "store" and 캐시는 meets 캐시의. A whole word
that carries meaning weighs about 1 in every script.
"""

import re
from functools import lru_cache

from readfirst.memory.lexicon import COMMONPLACE, FILLER, NEGATION, NUMBER_WORDS
from readfirst.memory.words import WORD, fold, pairs, tidy

Terms = dict[str, float]

_FAINT = 0.1
_SUFFIX = re.compile(r"(?<=\w{3})(?:'s|ing|ie[sd]|ed|es|ly|(?<!s)s|e|y|[аеиоуыяюй]{1,2})$")
_KOREAN_ENDING = re.compile(
    r"(?<=.)(?:[하되](?:[지고는며면여어기게도]|어야|도록|려면|세요)?|[한된는]다|[합됩입]니다|[해돼][야서도]?"
    r"|[할될함됨한된]|이다|(?:에서|에게|으로|부터|까지|보다|[에로와과])[는도만의]?|[은는이가을를의도만])$"
)


def terms(text: str) -> Terms:
    found: Terms = {}
    for chunk in fold(tidy(text)).split():
        found.update(_cached(chunk) if len(chunk) <= 16 else _chunk_terms(chunk))
    return found


def stem(word: str) -> str:
    """The word without a common ending. Crude, but the same for both sides of a comparison."""
    if "가" <= word[0] <= "힣":
        return _KOREAN_ENDING.sub("", word, count=1)
    base = _SUFFIX.sub("", word, count=1)
    return base[:-1] if len(base) > 3 and base[-1] == base[-2] and base[-1].isalpha() else base


def _chunk_terms(chunk: str) -> Terms:
    if (word := chunk.rstrip(".,")).isascii() and word.isalpha():
        return _word_terms(NUMBER_WORDS.get(word, word), "word")
    found: Terms = {}
    for match in WORD.finditer(chunk):
        found.update(_word_terms(NUMBER_WORDS.get(match[0], match[0]), match.lastgroup))
    return found


_cached = lru_cache(maxsize=2**15)(_chunk_terms)


def _word_terms(word: str, kind: str | None) -> Terms:
    if kind == "number" or word.isdigit():
        return {word: 0.7}
    if kind == "han":
        single = {each: _FAINT / 2 if each in FILLER else 0.3 for each in word}
        paired = (pair for pair in pairs(word) if len(pair) == 2 and pair not in FILLER)
        return single | {p: _FAINT if p[0] in FILLER or p[1] in FILLER else 0.3 for p in paired}
    if kind in ("hiragana", "symbol") or word in FILLER:
        return {word: _FAINT}
    if kind == "katakana":
        return dict.fromkeys(pairs(word), 0.3)
    if kind == "unspaced":
        return {word[at : at + 3]: 0.2 for at in range(max(1, len(word) - 2))}
    base = stem(word)
    if base in FILLER or NEGATION.fullmatch(base if kind == "hangul" else word):
        return {base: _FAINT}
    if base in COMMONPLACE:
        return {base[:4]: 0.4}
    if kind == "hangul":
        return dict.fromkeys(pairs(base), 0.5) | {f"{base[0]}-": 0.4}
    return {f"{base[:4]}-": 0.6, base[:7]: 0.4} if len(base) > 2 else {base: 0.7}
