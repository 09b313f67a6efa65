"""Bytes into text."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from readfirst.system.decoding import decode


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@example("# coding: cp1251\né")
@example("→§±→§±\x1b\x1b")
def test_valid_utf_8_always_comes_back_as_it_is(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Le café coûte 5 € à l’entrée.", "cp1252"),
        ("Всегда запускай тесты.", "cp1251"),
        ("テストは必ず先に書くこと。", "cp932"),
        ("- 执行 git commit 之前必须运行测试。", "gb18030"),
        ("Run the tests.", "utf-8-sig"),
        ("Run the tests.", "utf-16"),
    ],
)
def test_a_file_saved_on_windows_gives_the_same_text(text, encoding):
    assert decode(f"{text}\r\n".encode(encoding)) == f"{text}\n"


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(ValueError, match="not text"):
        decode(bytes(range(256)) + b"\x81")
