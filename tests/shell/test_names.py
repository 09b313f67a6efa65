"""Which files a command is taken to name."""

import pytest

from readfirst.quick.core.files import Files
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.shell.names import MAX_NAMES, named


def test_the_words_of_a_heredoc_are_no_paths():
    paths, _ = named(CommandLine("cat > notes <<'E'\nhunter2 it's\nE\nwc -l other"), "/p", Files())
    assert set(paths) == {"/p/cat", "/p/notes", "/p/wc", "/p/other"}


@pytest.mark.parametrize("rest", ["a{} ", "$(a{} ", "; cd d{}", " 'x{}'"], ids=repr)
def test_a_huge_command_names_its_first_files_only(rest):
    command = "cat first " + "".join(map(rest.format, range(100_000)))
    paths, folders = named(CommandLine(command), "/p", Files())
    assert "/p/first" in paths
    assert max(len(paths), len(folders)) <= MAX_NAMES
