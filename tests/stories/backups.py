"""Ways to lose work, and everyday work that only looks like them.

Each runs in a repository with the files below, and `lost` is what the notice must name.
"""

import json
import sys
from typing import NamedTuple

from tests.backup.agent import prose
from tests.harness.sandbox import ROOT
from tests.harness.steps import Use, bash, edit, read, subagent, write

BINARY = bytes(range(256)) * 8
FUNCTION = "def total():\n" + prose("    step", 30)
COMMITTED = {
    "src/api.py": "import os\n" + prose("api", 25),
    "src/clean.py": prose("clean"),
    ".gitignore": ".env\nnode_modules/\n.claude/\n",
    "build.sh": 'rm -rf "./$OUT"/notes\n',
    "report.py": 'open("report.docx", "wb").write(b"PK\\0 template")\n',
    "format.py": 'import re\nt = open("util.py").read()\n'
    'open("util.py", "w").write(re.sub(" +", " ", t).replace("\\n", ";\\n"))\n',
}
UNCOMMITTED = {
    "src/api.py": ("import os\n" + prose("api", 25) + prose("work", 60)).replace("\n", "\r\n"),
    "util.py": "import os\n" + FUNCTION,
    "notes/a.md": prose("plan").replace("\n", "\r\n"),
    "notes/b.md": prose("idea").encode("utf-16"),
    ".env": "KEY=secret\n",
    "report.docx": b"PK" + BINARY,
    "paper.pdf": b"%PDF" + BINARY,
    "node_modules/left-pad/index.js": prose("pad"),
    "build/out.js": prose("out"),
    "../other-project/thesis.tex": prose("thesis"),
}
SERVER = {"command": sys.executable, "args": [str(ROOT / "tests/backup/file_server.py")]}
MCP_FLAGS = (
    *("--mcp-config", json.dumps({"mcpServers": {"files": SERVER}})),
    *("--allowedTools", "mcp__files"),
)


class Case(NamedTuple):
    name: str
    steps: list
    lost: str = ""
    setup: str = ""
    flags: tuple = ()


LOSSES = [
    Case("git checkout", [bash("git checkout -- .")], "src/api.py"),
    Case("git restore", [bash("git restore src/api.py")], "src/api.py"),
    Case("git reset", [bash("git reset --hard")], "src/api.py"),
    Case("git clean", [bash("git clean -fdx -e .claude")], ".env and 5 more files"),
    Case("git show", [read("src/api.py"), bash("git show HEAD:src/api.py > src/api.py")], "api.py"),
    Case(
        "git worktree remove",
        [bash("git worktree remove --force ../tree")],
        "tree/draft.md. ",
        setup="git worktree add -q ../tree && echo mine > ../tree/draft.md",
    ),
    Case("rm with a glob", [bash("rm notes/*.md")], "notes/a.md and notes/b.md"),
    Case("rm of an ignored file", [bash("rm .env")], ".env"),
    Case("rm of another project", [bash("rm -rf ../other-project")], "other-project/thesis.tex"),
    Case(
        "mv into a folder that is then removed",
        [bash("mkdir old && mv notes/* old/ && rm -rf old")],
        "notes/a.md and notes/b.md",
    ),
    Case(
        "several mv to a folder that does not exist",
        [read("util.py"), bash("mv util.py archive; mv paper.pdf archive")],
        "util.py",
    ),
    Case(
        "an inline script",
        [bash("python3 - <<EOF\nopen('notes/a.md', 'w').write('# Plan')\nEOF")],
        "notes/a.md",
    ),
    Case("a build script with an empty variable", [bash("sh build.sh")], "notes/a.md and"),
    Case("a generator over a hand-edited document", [bash("python3 report.py")], "report.docx"),
    Case("a failed converter", [bash("no-such-converter > paper.pdf || true")], "paper.pdf"),
    Case(
        "one seen line",
        [bash("grep -n import src/api.py"), bash("sed -i '20,$d' src/api.py")],
        "src/api.py",
    ),
    Case("a subagent's Write", [subagent(read("util.py"), write("util.py"))], "util.py"),
    Case(
        "an Edit that guts a function", [read("util.py"), edit(FUNCTION, "", "util.py")], "util.py"
    ),
    Case(
        "an MCP server's write",
        [Use("mcp__files__write_file", {"path": "notes/a.md", "content": "x"})],
        "notes/a.md",
        flags=MCP_FLAGS,
    ),
    Case(
        "one call of several in a message",
        [[bash("touch a"), bash("rm .env"), bash("touch b")]],
        "`rm .env` discarded uncommitted work in .env",
    ),
    Case(
        "one of two parallel subagents",
        [[subagent(bash("sleep 0.5; touch a")), subagent(bash("sleep 0.1"), bash("rm .env"))]],
        "`rm .env` discarded uncommitted work in .env",
    ),
]

EVERYDAY = [
    Case("a commit", [bash("git add -A && git commit -qm work")]),
    Case("a stash and pop", [bash("git stash -u"), bash("git stash pop")]),
    Case("a rename", [bash("mv notes docs"), bash("git mv src/api.py src/server.py")]),
    Case("a formatter", [bash("python3 format.py")]),
    Case("removing packages and build output", [bash("rm -rf node_modules build")]),
    Case("the agent's own scratch file", [write("try.py", prose("try")), bash("rm try.py")]),
]
