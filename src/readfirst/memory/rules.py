"""A rule file as one note for each list item, paragraph, table row or code block."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from readfirst.memory import front_matter
from readfirst.memory.lesson import Lesson, Note
from readfirst.memory.words import has_words

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CHECKBOX = re.compile(r"\A\[[ xX]\] ")
_POINTS_AHEAD = re.compile(r"\b(?:following|below|these(?=\W*$))\b|다음|아래|以下|下記|如下")
_LONGEST_LEAD_IN = 200


def parse(text: str, path: str) -> list[Note]:
    _, body = front_matter.split(text)
    skipped = text.count("\n") - body.count("\n")
    return [
        Note(Lesson(item), path, skipped + line + 1, under)
        for line, item, under in _items(body)
        if has_words(item)
    ]


def _items(body: str) -> Iterator[tuple[int, str, str]]:
    """Each item's line, its text, and the headings and lead-ins above it."""
    lines = body.split("\n")
    headings: dict[str, str] = {}
    lead_ins: dict[int, str] = {}
    tokens = _BLOCKS.parse(body)
    for at, token in enumerate(tokens):
        if token.map is None:
            continue
        if token.type == "heading_open":
            headings = {tag: text for tag, text in headings.items() if tag < token.tag}
            headings[token.tag] = tokens[at + 1].content[:_LONGEST_LEAD_IN]
            lead_ins.clear()
            continue
        if token.type == "paragraph_open":
            text = _CHECKBOX.sub("", tokens[at + 1].content)
        elif token.type == "tr_open" and tokens[at + 1].type == "td_open":
            text = lines[token.map[0]].strip().strip("|")
        elif token.type in ("fence", "code_block", "html_block"):
            text = _COMMENT.sub("", token.content)
        else:
            continue
        level = token.level + (token.type != "paragraph_open")
        lead_ins = {above: lead_in for above, lead_in in lead_ins.items() if above < level}
        yield token.map[0], text.strip(), " / ".join([*headings.values(), *lead_ins.values()])
        if token.type == "paragraph_open" and (level or _leads_in(text)):
            lead_ins[level] = text[-_LONGEST_LEAD_IN:]


def _leads_in(paragraph: str) -> bool:
    ends = paragraph.rstrip("*_ ").endswith((".", "。"))
    return not ends or bool(_POINTS_AHEAD.search(paragraph))
