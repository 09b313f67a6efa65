"""The functions and classes that some changes have removed. Their tests are meant to go too."""

import re
from collections.abc import Iterable

from readfirst.dropped_tests.cases import MAX_CHARACTERS, blank_literals
from readfirst.dropped_tests.languages import is_named_as_test, language_of, may_hold_tests
from readfirst.dropped_tests.project import ChangedFile

_DEFINITION = re.compile(
    # After a keyword, and any receiver
    r"\b(?:def|fn|func|fun|function|class|struct|enum|interface|trait)[ *]++"
    r"(?:\([^()]*+\) |self\.)?(\w++)"
    # A constant or a type at the top level
    r"|^(?:export )?(?:const|type) (\w++)"
    # A method that has no keyword, as in Java
    r"|^[ \t]*+(?:[\w<>\[\],.?*&:]++ ){0,9}(\w++)\([^;{}()]*+\)[\w\s:,.<>\[\]|?]{0,200}+\{",
    re.MULTILINE,
)
_RUST_TESTS = "#[cfg(test)]"


def removed_names(changed: Iterable[ChangedFile]) -> set[str]:
    """List the names that the changed code defined, and no longer does.

    If it defines any new one, the list is empty: that may be a rename, whose tests should follow.
    """
    old, new = set[str](), set[str]()
    for each in changed:
        old |= _defined(_code(each.path, each.old))
        new |= _defined(_code(each.path, each.new))
    return old - new if new <= old else set()


def _code(path: str, text: str | None) -> str:
    """Leave out of a file its comments, its strings, and any tests with their helpers."""
    language, code = language_of(path), (text or "").partition(_RUST_TESTS)[0]
    if language is None or len(code) > MAX_CHARACTERS:
        return ""
    is_for_tests = is_named_as_test(path) or may_hold_tests(path, code)
    return "" if is_for_tests else blank_literals(language, code).bare


def _defined(code: str) -> set[str]:
    return {"".join(groups) for groups in _DEFINITION.findall(code)}
