"""A call to one of the client's tools, and the file that it names."""

from __future__ import annotations

from readfirst.quick.core.files import basename, expand_home, join, normalize_path, parent
from readfirst.quick.core.text import Text
from readfirst.quick.system import environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from readfirst.quick.core.files import Files
    from readfirst.quick.shell.line import CommandLine
    from readfirst.shell.effects import Effects

# The kinds of call. Outside this package, these stand in for the tools' names.
READ, SEARCH, SHELL, MCP, OTHER = "read", "search", "shell", "mcp", "other"
WRITE, EDIT, EDIT_CELL = "write", "edit", "edit cell"
FILE_CHANGES = (WRITE, EDIT, EDIT_CELL)

_KINDS = {
    "Read": READ,
    "NotebookRead": READ,
    "Grep": SEARCH,
    "Write": WRITE,
    "Edit": EDIT,
    "MultiEdit": EDIT,
    "NotebookEdit": EDIT_CELL,
    "Bash": SHELL,
    "Monitor": SHELL,
    "PowerShell": SHELL,
}
FILE_TOOLS = tuple(name for name, kind in _KINDS.items() if kind in FILE_CHANGES)
SHELL_TOOLS = ("Bash", "PowerShell")  # Monitor reaches a hook as Bash
MCP_PREFIX = "mcp__"
EXIT_WORKTREE = "ExitWorktree"
# How the client's answer to a call that never ran starts. No flag tells it.
_REFUSALS = (
    *(
        "<tool_use_error>",
        "PreToolUse:",
        "The user doesn't want to",
        "This command requires approval",
    ),
    *("Permission to use ", "Permission for this ", "Claude requested permissions to"),
)
_OUTPUT_TOOLS = ("BashOutput", "TaskOutput")
_MAX_NAMED, _LONGEST_PATH = 100, 4096
WORKTREES = ".claude/worktrees/"


class Call:
    """One use of a tool. `output` is what the model received, `result` the client's details."""

    def __init__(self, tool: str, arguments: dict[str, Any], call_id: str, cwd: str) -> None:
        self.tool, self.arguments, self.id, self.cwd = tool, arguments, call_id, cwd
        self.kind = kind_of(tool)
        self.output, self.failed = "", False
        self.result: dict[str, Any] = {}
        self.effects: Effects | None = None  # kept by `interpret.effects`
        self._line: CommandLine | None = None

    @property
    def named_file(self) -> str:
        """A file tool's file, as the call spells it."""
        return self.text("file_path") or self.text("notebook_path")

    @property
    def relays_output(self) -> bool:
        """Whether it fetches an earlier command's output, which was saved or came late."""
        if self.kind != READ:
            return self.tool in _OUTPUT_TOOLS
        path = self.named_file
        return basename(parent(path)) == "tool-results" or path.endswith(".output")

    @property
    def command(self) -> str:
        """What a shell call runs."""
        return self.text("command")

    @property
    def line(self) -> CommandLine:
        """The quick reading of a shell call's command. For any other call, that is empty."""
        if self._line is None:
            from readfirst.quick.shell.line import CommandLine

            self._line = CommandLine(self.command if self.kind == SHELL else "", self.dialect)
        return self._line

    @property
    def is_read_only(self) -> bool:
        """Whether the call provably changes no file."""
        return self.line.is_read_only if self.kind == SHELL else self.kind in (READ, SEARCH)

    @property
    def changes_folder(self) -> bool:
        """Whether the call may leave the agent in another folder."""
        return self.kind == SHELL and self.line.changes_folder

    @property
    def in_background(self) -> bool:
        """Whether the call may go on working after it has returned."""
        asked = self.arguments.get("run_in_background") or self.tool == "Monitor"
        return self.kind == SHELL and (bool(asked) or self.line.in_background)

    @property
    def removes_worktree(self) -> bool:
        """Whether the call has the client remove the worktree that the agent is in."""
        return self.tool == EXIT_WORKTREE and self.text("action") != "keep"

    @property
    def was_refused(self) -> bool:
        """Whether the client, a hook or the user kept the call from running."""
        return self.output.startswith(_REFUSALS)

    @property
    def dialect(self) -> str:
        """The language of a shell call's command. The Bash tool runs zsh for a user of zsh."""
        if self.tool == "PowerShell":
            return "powershell"
        shell = environment.client_shell()
        return "zsh" if "zsh" in basename(shell) else "bash"

    def named_paths(self) -> list[str]:
        """Every argument that could be a path, made absolute, for a tool that we do not know."""
        names = (text.removeprefix("file://") for text in strings_in(self.arguments))
        short = [name for name in names if 0 < len(name) < _LONGEST_PATH and "\n" not in name]
        return [
            join(self.cwd, expand_home(name, environment.home())) for name in short[:_MAX_NAMED]
        ]

    def text(self, name: str) -> str:
        value = self.arguments.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int | None:
        value = str(self.arguments.get(name))
        return int(value) if value.isdecimal() else None

    def path(self, files: Files) -> str:
        """Resolve a file tool's file. Another hook may have redirected the call."""
        file = self.result.get("file", self.result)
        used = file.get("filePath") if isinstance(file, dict) else None
        return resolve(str(used or self.named_file), self.cwd, files)


def kind_of(tool: str) -> str:
    return MCP if tool.startswith(MCP_PREFIX) else _KINDS.get(tool, OTHER)


def is_inline_command(call_id: str) -> bool:
    """Whether the id is that of a skill's inline command, which no transcript records."""
    return ":preamble" in call_id


def strings_in(value: object) -> list[str]:
    """List the strings in a JSON value, at any depth."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def resolve(path: str, cwd: str, files: Files) -> str:
    """Find the real path as the client does, which drops `..` before it follows any link."""
    return files.real(normalize_path(join(cwd, expand_home(path.strip(), files.home))))


def flatten(content: object) -> str:
    """Join the text of a message or a tool's output, which is a string or a list of blocks."""
    if isinstance(content, list):
        blocks = [block.get("text") for block in content if isinstance(block, dict)]
        return "\n".join(text for text in blocks if isinstance(text, str))
    return content if isinstance(content, str) else ""


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def visible_text(path: str, content: str) -> Text:
    """Reduce a file's content to what the model can see of it."""
    if is_notebook(path):
        from readfirst.quick.client import notebook

        return notebook.parse(content)
    return Text(content)


def text_of(path: str, files: Files) -> Text | None:
    content = files.read(path)
    return None if content is None else visible_text(path, content)
