"""The one quick reading of a shell command. Every shell call makes it, and all others ask it.

Each answer comes from the scanner and the registry, and errs on the side of a closer look.
"""

from __future__ import annotations

from readfirst.quick.shell.arguments import Invocation, identify, is_assignment, unwrap
from readfirst.quick.shell.bash_scanner import BashScanner
from readfirst.quick.shell.programs import BASH, POWERSHELL
from readfirst.quick.shell.scanner import NESTED, Scanner, SimpleCommand, flatten

_NOT_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "$null")
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
# Variables that change which code a program runs, or where it logs.
_STEERING = ("PATH", "GIT_", "GH_", "LD_", "DYLD_", "PAGER", "BASH_", "RIPGREP_")
# Python that has none of these changes no file in a way that the analyser would follow.
_PYTHON_CHANGES = ("write", "'w", '"w', "copy", "move", "rename", "replace", "unlink", "rmtree")
_DETACHING = {"nohup", "setsid", "start-job", "start-process"}


class CommandLine:
    """What can be told about a command without the parser."""

    def __init__(self, text: str, dialect: str = BASH) -> None:
        self.text = text
        self.dialect = dialect
        self.script = _scanner(text, dialect).scan()  # the outermost commands
        self._commands = flatten(self.script)
        self.called: list[tuple[SimpleCommand, Invocation]] = []
        for command in self._commands:
            if words := unwrap(command.words)[0]:
                self.called.append((command, identify(words, dialect)))

    @property
    def is_read_only(self) -> bool:
        """Whether it provably changes no file."""
        return all(self._only_reads(command) for command in self._commands)

    @property
    def could_write(self) -> bool:
        """Whether it may write to a file that it names. If not, nothing is typed or copied."""
        if any(_redirects_to_file(command) for command in self._commands):
            return True
        return any(called.could_write(command.expands) for command, called in self.called)

    @property
    def could_remove(self) -> bool:
        """Whether it may remove, or move away, something that it names."""
        return any(called.could_remove() for _, called in self.called)

    @property
    def brings_foreign_text(self) -> bool:
        """Whether it may fill a file with text that is not the agent's own work."""
        if any(called.program.foreign for _, called in self.called):
            return True
        prints_from_git = "git show" in self.programs or "git cat-file" in self.programs
        return prints_from_git and self.could_write

    @property
    def is_known_to_bring_text(self) -> bool:
        """Whether it `brings_foreign_text` by a program that is known, such as git or tar."""
        known = [called for _, called in self.called if "$" not in called.name]
        if len(known) == len(self.called):
            return self.brings_foreign_text
        return any(called.program.foreign for called in known)

    @property
    def changes_folder(self) -> bool:
        """Whether it may leave the shell in another folder, which a subshell's `cd` does not."""
        return any(
            called.program.handler in ("cd", "pushd", "popd") and command in self.script
            for command, called in self.called
        )

    @property
    def programs(self) -> list[str]:
        """The programs that it runs, in order and nested ones too: "rm", "git reset"."""
        return [called.name for _, called in self.called if "$" not in called.name]

    @property
    def first_writer(self) -> str:
        """The first of `programs` that may change a file, or "" if there is none."""
        for _, called in self.called:
            if "$" not in called.name and not called.only_reads():
                return called.name
        return ""

    @property
    def words(self) -> list[str]:
        """Every word and redirect target, without quotes and with `$name` as it was typed."""
        return [
            word
            for command in self._commands
            for word in (*command.words, *command.reads, *command.writes)
            if word != NESTED
        ]

    @property
    def folders(self) -> list[str]:
        """The words given to `cd`, `pushd`, `git -C` and `make -C`, in order and as typed."""
        return [called.folder for _, called in self.called if called.folder]

    @property
    def in_background(self) -> bool:
        """Whether it may leave a process running after the call has ended."""
        for command in self._commands:
            if _DETACHING.intersection(word.lower() for word in command.words[:3]):
                return True
        return any(command.detached for command in self._commands) and "wait" not in self.programs

    @property
    def has_inline_code(self) -> bool:
        """Whether an interpreter gets code by `-c`, `-e`, a heredoc or its standard input."""
        return any(called.takes_code(command.has_input) for command, called in self.called)

    @property
    def has_typed_python(self) -> bool:
        """Whether Python is such an interpreter, and its code may change a file."""
        if not any(word in self.text for word in _PYTHON_CHANGES):
            return False
        return any(
            called.program.handler == "python" and called.takes_code(command.has_input)
            for command, called in self.called
        )

    @property
    def code_runs(self) -> list[bool]:
        """For each step that is not read-only, whether it may run the project's code or tests."""
        types_changes = self.has_typed_python
        return [
            called.program.runs_code
            and not (called.name.startswith("git ") or called.could_write(command.expands))
            and not (types_changes and called.takes_code(command.has_input))
            for command, called in self.called
            if not self._only_reads(command)
        ]

    def _only_reads(self, command: SimpleCommand) -> bool:
        if _redirects_to_file(command):
            return False
        words = command.words
        while words and is_assignment(words[0]) and not words[0].startswith(_STEERING):
            words = words[1:]
        if not words:
            return True
        if is_assignment(words[0]) or words[0].rpartition("/")[0] not in _SYSTEM_FOLDERS:
            return False
        if words[0] == "command":
            return words[1:2] == ["-v"]
        return identify(words, self.dialect).only_reads(command.expands)


def _scanner(text: str, dialect: str) -> Scanner:
    if dialect == POWERSHELL:
        from readfirst.quick.shell.powershell_scanner import PowerShellScanner

        return PowerShellScanner(text)
    return BashScanner(text, dialect)


def _redirects_to_file(command: SimpleCommand) -> bool:
    return any(target.lower() not in _NOT_FILES for target in command.writes)
