"""Comments that stand where code was, such as `# ... rest unchanged ...`.

A comment is judged by its words and with no `re`, since most changes add some comment.
`guard.checks.placeholders` goes on to find what a placeholder replaces.
"""

from readfirst.quick.core.text import has_substance


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PROSE = _set("md mdx markdown txt rst adoc asciidoc org tex patch diff snap golden log jsonl")
_PROSE_NAMES = _set("readme changelog changes license notes todo news")
_COMMENT_STARTS = ("#", "//", "/*", "<!--", "-- ", "; ", ";; ", "% ")
_STUB_ENDS = ("{", "[", "(", "pass", "...")  # code that may stand before a placeholder on its line
_MARKS = "#/*<!->{}();%[],: \t"
_LONGEST = 14  # words

# A placeholder reads: [lead] [which] [what] [verb] [ending], as in "the rest of the file is as is".
_LEADS = _set("the all and your keep keeping leave insert todo")
_WHICH = _set("rest remainder remaining existing other previous original prior everything more")
_WHAT = _set(
    "code file implementation implementations function functions method methods class classes "
    "test tests logic imports component components body module content contents routes handlers "
    "config configuration script styles cases helpers definitions endpoints jsx rest else setup"
)
_VERBS = _set("is are remain remains stay stays go goes kept left exactly the all would continues")
_ENDINGS = (
    *("same as before", "same as above", "same as original", "as before", "as above", "as is"),
    *("as it was", "as they were", "from before", "for brevity", "not shown", "not changed"),
    *("no changes", "no change", "unchanged", "unmodified", "untouched", "omitted", "elided"),
    *("truncated", "preserved", "intact", "same", "here", "below", "above"),
)
_LAST_WORDS = (*_ENDINGS, *_WHAT)
_NEED_A_SUBJECT = ("here", "below", "above", "same", "preserved", "intact", "truncated")
_CONTINUES = _set("and or but then so which unless otherwise if because while when except to")


def may_add_placeholder(path: str, old: str, typed: str) -> bool:
    """Tell quickly whether typed text has a placeholder that the old text has not."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    if name.rpartition(".")[2] in _PROSE or name in _PROSE_NAMES:
        return False
    lines = set(typed.split("\n")).difference(old.split("\n"))
    return any(map(is_placeholder, lines))


def is_code(line: str) -> bool:
    """Whether a stripped line is more than a comment or a bracket."""
    return (
        has_substance(line)
        and not line.startswith(("# ", "* ", *_COMMENT_STARTS[1:]))
        and not is_placeholder(line)
    )


def is_placeholder(line: str) -> bool:
    if not ("#" in line or "/" in line or "..." in line or line.lstrip()[:1] in "<-;%…"):
        return False
    comment = _comment(line.replace("…", "...").strip())
    if not comment:
        return False
    text = comment.strip(_MARKS).lower()
    opens, closes = text.startswith("..."), text.endswith("...")
    if not (opens or closes or text.rstrip(".!").endswith(_LAST_WORDS)):
        return False  # as for nearly every comment
    words = "".join(char if char.isalnum() else " " for char in text[:200]).split()
    if len(words) > _LONGEST:
        return False
    if opens and closes and not _CONTINUES.intersection(words[:1]):
        return True
    subject, ending = _parse(words)
    if opens and words and words[0] not in _CONTINUES:
        return bool(ending or _WHICH.intersection(words[:3]))
    if not subject:
        return bool(ending) and ending not in _NEED_A_SUBJECT
    if len(subject) > 6 or subject[-1] not in _WHAT:
        return False
    if subject[0] not in _WHICH:
        return len(subject) <= 2 and bool(ending) and ending not in _NEED_A_SUBJECT
    # With none of these, "Other methods" is a heading.
    return bool(ending) or opens or closes or subject[:2] == ["rest", "of"] or words[0] == "keep"


def _comment(line: str) -> str:
    """Get the comment that a line consists of, apart from a stub such as `pass` or `f() {`."""
    if line.startswith((*_COMMENT_STARTS, "... ")) and not line.startswith(("... #", "... //")):
        return line
    for start in (" #", "//", "/*"):
        code, found, comment = line.partition(start)
        if found and code.rstrip().endswith(_STUB_ENDS):
            return comment
    return ""


def _parse(words: list[str]) -> tuple[list[str], str]:
    """Split a comment into what it speaks of, and the first of the endings that follow that."""
    ending = ""
    while words:
        text = " " + " ".join(words)
        if found := next((each for each in _ENDINGS if text.endswith(f" {each}")), ""):
            ending, words = found, text.removesuffix(found).split()
        elif words[-1] in _VERBS:
            words = words[:-1]
        elif words[0] in _LEADS:
            words = words[1:]
        else:
            break
    return words, ending
