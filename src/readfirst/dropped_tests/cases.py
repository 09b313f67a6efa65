"""Finds the tests in a source file, and tells which of them run."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise

from readfirst.dropped_tests.languages import (
    ANNOTATION,
    Language,
    is_named_as_test,
    language_of,
    may_hold_tests,
)

MAX_CHARACTERS = 1 << 20  # a longer source is generated, and would take seconds
_ANNOTATIONS = re.compile(rf"\s*(?:(?:{ANNOTATION})\s*){{0,50}}")
_INDENT = re.compile(r"\n([ \t]*)(?=\S)")
_RETURN = re.compile(r"\breturn\b")


@dataclass(frozen=True, eq=False)
class Case:
    """One test. A parametrised one is a single case, however many rows it has."""

    name: str
    body: str
    runs: bool  # a test that is skipped only on a condition counts as running


@dataclass(frozen=True)
class Source:
    """Two copies of a text, with the same offsets."""

    code: str  # its comments are blanked
    bare: str  # and so are the insides of its strings


def find_tests(path: str, text: str) -> list[Case]:
    language = language_of(path)
    if language is None or not may_hold_tests(path, text):
        return []
    source = blank_literals(language, text)
    switches = _Switches(language, source.bare)
    cases: list[Case] = []
    functions = {}  # where each one's name starts, with its place among the cases
    for match in re.finditer(language.test, source.bare):
        groups = {name: match.span(name) for name, value in match.groupdict().items() if value}
        if "fixture" in groups:
            continue
        start, end = groups.get("name") or groups.get("title") or (match.end(), match.end())
        block = range(match.start(), _end_of_block(source.bare, match.start(), end))
        body = source.code[end : block.stop]
        name = source.code[start:end].strip("`") or " ".join(body.split())[:60]
        if language.redefines and "name" in groups:
            functions[start] = len(cases)
        cases.append(Case(name, body, switches.let_run(start, block)))
    _mark_redefined(cases, functions, source.bare)
    return cases


def has_switch(path: str, text: str) -> bool:
    """Whether a part of a file may turn tests off, even some that lie outside that part."""
    language = language_of(path)
    if language is None or (language.needs_test_file and not is_named_as_test(path)):
        return False
    patterns = (language.skip_mark, language.skip_call, language.skip_file, language.focus_mark)
    bare = blank_literals(language, text).bare
    return any(re.search(pattern, bare) for pattern in patterns if pattern)


def without_comments(path: str, text: str) -> str:
    language = language_of(path)
    return blank_literals(language, text).code if language else text


def blank_literals(language: Language, text: str) -> Source:
    code, bare, position = [], [], 0
    for match in re.finditer(f"(?P<comment>{language.comments})|{language.strings}", text):
        between, literal = text[position : match.start()], match[0]
        if match["comment"]:
            code += [between, " " * len(literal)]
            bare += [between, " " * len(literal)]
        else:
            code += [between, literal]
            bare += [between, literal[0] + "_" * (len(literal) - 2) + literal[1:][-1:]]
        position = match.end()
    return Source("".join(code) + text[position:], "".join(bare) + text[position:])


class _Switches:
    """What in a file turns tests off."""

    def __init__(self, language: Language, bare: str) -> None:
        self._bare = bare
        self._skipped = _marked_blocks(language.skip_mark, bare)
        self._focused = _marked_blocks(language.focus_mark, bare)
        self._is_file_skipped = bool(language.skip_file and re.search(language.skip_file, bare))
        self._skip_call = None
        if language.skip_call and re.search(language.skip_call, bare):
            self._skip_call = re.compile(rf"\n([ \t]*)(?:{language.skip_call})")

    def let_run(self, name_start: int, block: range) -> bool:
        if self._is_file_skipped or _is_within(name_start, self._skipped):
            return False
        if self._focused and not _is_within(name_start, self._focused):
            return False
        return not self._skips_itself(name_start, block)

    def _skips_itself(self, name_start: int, block: range) -> bool:
        """Whether a test calls for its skip outside any branch, and with no way out before it."""
        if self._skip_call is None:
            return False
        bare = self._bare
        own_depth = _depth(bare, block.start)
        depths = map(len, _INDENT.findall(bare, name_start, block.stop))
        body_depth = min((depth for depth in depths if depth > own_depth), default=own_depth)
        # Pest chains its skip to the line that closes the test.
        end = block.stop
        if bare[end : end + own_depth + 2].lstrip().startswith("}"):
            end += own_depth + len("\n})->skip()")
        for call in self._skip_call.finditer(bare, name_start, end):
            if len(call[1]) <= body_depth:
                return not _RETURN.search(bare, name_start, call.start())
        return False


def _mark_redefined(cases: list[Case], functions: dict[int, int], bare: str) -> None:
    """Stop each test that a later one of its name replaces, in the same class or module.

    If it differs, the later one is given another name, so that it cannot pass for the earlier.
    """
    scopes: dict[int, dict[str, int]] = {}  # by their depth
    for previous, start in pairwise([0, *functions]):
        shallowest = min(map(len, _INDENT.findall(bare, previous, start)), default=0)
        scopes = {depth: names for depth, names in scopes.items() if depth <= shallowest}
        names = scopes.setdefault(_depth(bare, start), {})
        number = functions[start]
        case, earlier = cases[number], names.get(cases[number].name, number)
        if earlier != number:
            cases[earlier] = replace(cases[earlier], runs=False)
        if cases[earlier].body.split() != case.body.split():
            cases[number] = replace(case, name=f"{case.name} (defined again)")
        names[case.name] = number


def _marked_blocks(mark: str, bare: str) -> list[range]:
    """Find the tests, classes and groups that a mark applies to, past any other annotations."""
    blocks: list[range] = []
    for match in re.finditer(mark, bare) if mark else ():
        if blocks and match.start() in blocks[-1]:
            continue
        annotations = _ANNOTATIONS.match(bare, match.start())
        header = annotations.end() if annotations else match.start()
        blocks.append(range(match.start(), _end_of_block(bare, header, header)))
    return blocks


def _is_within(position: int, blocks: list[range]) -> bool:
    """The blocks are in order, and do not overlap."""
    index = bisect_right(blocks, position, key=lambda block: block.start)
    return index > 0 and position in blocks[index - 1]


def _depth(bare: str, position: int) -> int:
    """Measure the indentation of the line that holds a position."""
    start = bare.rfind("\n", 0, position) + 1
    line = bare[start : start + 200]
    return len(line) - len(line.lstrip(" \t"))


def _end_of_block(bare: str, start: int, header_end: int) -> int:
    """Find the next line that is indented no more than the block, and is more than a bracket."""
    end = re.compile(rf"\n[ \t]{{0,{_depth(bare, start)}}}[^\s{{)]").search(bare, header_end)
    return end.start() if end else len(bare)
