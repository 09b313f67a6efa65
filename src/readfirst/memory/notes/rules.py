"""Rule files as one note for each item, and what the heading above an item does to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from readfirst.memory.notes.files import FileKind, MemoryFile
from readfirst.memory.notes.front_matter import Document
from readfirst.memory.notes.model import Form, Lesson, Note
from readfirst.memory.text.lexicon import CONDITION, FILLER, NEGATION, PROHIBITION, WARNING
from readfirst.memory.text.words import CJK, caseless, has_words, tokens

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CHECKBOX = re.compile(r"\A\[[ xX]\] ")
_POINTS_AHEAD = re.compile(r"\b(?:following|below|these(?=\W*$))\b|다음|아래|以下|下記|如下")
_IMPORT = re.compile(r"\A(?:@\S+\s*)+\Z")
_INDEX_ENTRY = re.compile(r"\.md\b|\[\[", re.IGNORECASE)
_SCOPE = re.compile(r"^paths:", re.MULTILINE)
_LONGEST_LEAD_IN = 200


class _Item(NamedTuple):
    line: int  # Counted from 0.
    text: str
    heading: str  # The headings and lead-ins above it.
    form: Form


def parse(document: Document, file: MemoryFile) -> list[Note]:
    """Make one note of each list item, paragraph, table row or code block."""
    if file.kind is FileKind.SKILL and "Bash(readfirst " in (document.header or ""):
        return []  # Our own skills are no part of the project's memory.
    pointer = _INDEX_ENTRY if file.kind is FileKind.INDEX else _IMPORT
    is_scoped = bool(_SCOPE.search(document.header or ""))
    return [
        Note(Lesson(text), file, document.line + line, heading, form=form, is_scoped=is_scoped)
        for line, text, heading, form in _items(document.body)
        if has_words(text) and not pointer.search(text)
    ]


def is_qualified(note: Note, lesson: Lesson) -> bool:
    """Whether a heading such as "Never" or "If offline" sets a note apart from its copy."""
    heading, text = caseless(note.heading), caseless(lesson.full_text())
    if CONDITION.search(heading) and not CONDITION.search(text):
        return True
    return _is_warned_of(note) and not tokens(heading) <= tokens(lesson.text)


def is_forbidden(note: Note) -> bool:
    """Whether a rule's heading forbids and says no more: "Never", but not "Do not forget"."""
    heading = caseless(note.heading.rpartition(" / ")[2]).replace("don'ts", "never")
    rest, negations = NEGATION.subn(" ", heading)
    bare = tokens(rest) <= FILLER | {"below", "following", "things"}
    return note.file.kind is not FileKind.NOTE and negations > 0 and bare and _is_warned_of(note)


def _is_warned_of(note: Note) -> bool:
    """Whether a note stands in a list of what not to do, and does not say so itself."""
    text = caseless(note.lesson.without_title()).strip()
    negated = NEGATION.search(text) if CJK.search(text) else PROHIBITION.match(text)
    return bool(WARNING.search(caseless(note.heading))) and not negated


def _items(body: str) -> Iterator[_Item]:
    lines = body.split("\n")
    headings: dict[str, str] = {}
    lead_ins: dict[int, str] = {}
    blocks = _BLOCKS.parse(body)
    for at, token in enumerate(blocks):
        if token.map is None:
            continue
        if token.type == "heading_open":
            headings = {tag: text for tag, text in headings.items() if tag < token.tag}
            headings[token.tag] = blocks[at + 1].content[:_LONGEST_LEAD_IN]
            lead_ins.clear()
            continue
        if token.type == "paragraph_open":
            form, text = Form.PROSE, _CHECKBOX.sub("", blocks[at + 1].content)
        elif token.type == "tr_open" and blocks[at + 1].type == "td_open":
            form, text = Form.TABLE_ROW, lines[token.map[0]].strip().strip("|")
        elif token.type in ("fence", "code_block", "html_block"):
            form, text = Form.CODE, _COMMENT.sub("", token.content)
        else:
            continue
        level = token.level if form is Form.PROSE else token.level + 1
        lead_ins = {above: lead_in for above, lead_in in lead_ins.items() if above < level}
        heading = " / ".join([*headings.values(), *lead_ins.values()])
        yield _Item(token.map[0], text.strip(), heading, form)
        if form is Form.PROSE and (level or _leads_in(text)):
            lead_ins[level] = text[-_LONGEST_LEAD_IN:]


def _leads_in(paragraph: str) -> bool:
    ends = paragraph.rstrip("*_ ").endswith((".", "。"))
    return not ends or bool(_POINTS_AHEAD.search(paragraph))
