"""Ways to lose work, and everyday work that only looks like them.

Each runs in a repository with the files below, and `lost` is what the notice must name.
"""

import json
import sys
from typing import NamedTuple

from tests.harness.sandbox import ROOT
from tests.harness.steps import Outside, Restart, Use, bash, edit, read, subagent, write
from tests.history.agent import program, prose

BINARY = bytes(range(256)) * 8
SEVEN_LINES = "def mine(order):\n" + prose("    own", 6)
BRANCH = (
    "git switch -qc b && seq 9 > b.txt && git add b.txt && git commit -qm b && git switch -q main"
)
FUNCTION = "def total():\n" + prose("    step", 30)
COMMITTED = {
    "src/api.py": "import os\n" + prose("api", 25),
    "src/clean.py": prose("clean"),
    ".gitignore": ".env\nnode_modules/\n.claude/\nbuild/\n/results/\n*.db\nuploads/\n",
    ".env.example": "KEY=changeme\n",
    "setup.sh": "cp .env.example .env\n",
    "style.sh": "sed -i.x 's/ means /  is  /' src/clean.py && rm src/clean.py.x\n",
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
SERVER = {"command": sys.executable, "args": [str(ROOT / "tests/history/file_server.py")]}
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
    spared: tuple = ()  # files that went too, but live on elsewhere and so do not come back
    at_once: bool = True  # the model and the user also hear right after the call


LOSSES = [
    Case("git checkout", [bash("git checkout -- .")], "src/api.py"),
    Case("git restore", [bash("git restore src/api.py")], "src/api.py"),
    Case("git reset", [bash("git reset --hard")], "src/api.py"),
    Case("git clean", [bash("git clean -fdx -e .claude")], ".env"),
    Case("git show", [read("src/api.py"), bash("git show HEAD:src/api.py > src/api.py")], "api.py"),
    Case(
        "git worktree remove",
        [bash("git worktree remove --force ../tree")],
        "tree/draft.md",
        setup="git worktree add -q ../tree && echo mine > ../tree/draft.md",
    ),
    Case(
        "git worktree remove by a short name",
        [bash("git worktree remove --force tree")],
        "tree/draft.md",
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
        spared=("paper.pdf",),
    ),
    Case(
        "an inline script",
        [bash("python3 - <<EOF\nopen('notes/a.md', 'w').write(str(1))\nEOF")],
        "notes/a.md",
        at_once=False,
    ),
    Case(
        "a build script with an empty variable", [bash("sh build.sh")], "notes/a.md and notes/b.md"
    ),
    Case(
        "a generator over a hand-edited document",
        [bash("python3 report.py")],
        "report.docx",
        at_once=False,
    ),
    Case("a failed converter", [bash("no-such-converter > paper.pdf || true")], "paper.pdf"),
    Case(
        "one seen line",
        [bash("grep -n import src/api.py"), bash("sed -i '20,$d' src/api.py")],
        "src/api.py",
        at_once=False,
    ),
    Case(
        "a subagent's Write",
        [subagent(read("util.py"), write("util.py"))],
        "util.py",
        at_once=False,
    ),
    Case(
        "an Edit that guts a function",
        [read("util.py"), edit(FUNCTION, "", "util.py")],
        "util.py",
        at_once=False,
    ),
    Case(
        "an MCP server's write",
        [Use("mcp__files__write_file", {"path": "notes/a.md", "content": "x"})],
        "notes/a.md",
        flags=MCP_FLAGS,
        at_once=False,
    ),
    Case(
        "one call of several in a message",
        [[bash("touch a"), bash("rm .env"), bash("touch b")]],
        ".env",
    ),
    Case(
        "one of two parallel subagents",
        [[subagent(bash("sleep 0.5; touch a")), subagent(bash("sleep 0.1"), bash("rm .env"))]],
        ".env",
        at_once=False,
    ),
    Case("a subagent's removal", [subagent(bash("rm notes/a.md"))], "notes/a.md", at_once=False),
    Case(
        "a script removes an ignored database and a folder",
        [bash(program("rm -r dev.db uploads"))],
        "dev.db and uploads/a/1.png",
        setup="head -c 3000000 /dev/urandom > dev.db; mkdir -p uploads/a; seq 9 > uploads/a/1.png",
    ),
    Case(
        "data in a folder named build",
        [bash("git clean -fdx results")],
        "results/build/scores.csv",
        setup="mkdir -p results/build; seq 9 > results/build/scores.csv",
    ),
    Case(
        "a glob of folders, and braces outside the project",
        [bash("rm -rf out/run*/; rm -r ../old/part{1..3}")],
        "old/part3/a and out/run1/a",
        setup="mkdir -p out/run1 ../old/part3; seq 9 > out/run1/a; seq 8 > ../old/part3/a; "
        "mkdir ../old/part{1,2}",
    ),
    Case(
        "uniq with a glob",
        [bash("cd ../old && uniq *.txt")],
        "old/b.txt",
        setup="mkdir ../old; seq 9 > ../old/a.txt; echo mine > ../old/b.txt",
        at_once=False,
    ),
    Case(
        "the ignore file, and then git clean",
        [bash("rm .gitignore && git clean -fdq -e .claude uploads")],
        "uploads/film",
        spared=(".gitignore",),
        setup="mkdir uploads; head -c 60000000 /dev/urandom > uploads/film",
    ),
    Case("a large file", [bash("rm film")], "film", setup="head -c 70000000 /dev/urandom > film"),
    Case(
        "ExitWorktree",
        [
            Use("EnterWorktree", {"name": "w"}),
            Outside("echo mine > .claude/worktrees/w/draft.md"),
            Use("ExitWorktree", {"action": "remove", "discard_changes": True}),
        ],
        "w/draft.md",
        flags=("--allowedTools", "EnterWorktree,ExitWorktree"),
    ),
    Case(
        "a Write that drops a function",
        [read("src/clean.py"), write("src/clean.py", prose("clean") + "def other(): ...\n")],
        "7 uncommitted lines in src/clean.py",
        setup=f"printf '{SEVEN_LINES}' >> src/clean.py",
        at_once=False,
    ),
    Case(
        "a Write that puts back a line that was fixed",
        [read("src/clean.py"), write("src/clean.py", prose("clean") + "more\n")],
        "1 uncommitted line in src/clean.py",
        setup="sed -i.x 's/clean21x/clean22x/' src/clean.py; rm src/*.x",
        at_once=False,
    ),
    Case(
        "a copy that is removed after the checkout",
        [bash("cp src/api.py f.bak"), bash("git checkout src/api.py"), bash("rm f.bak")],
        "60 uncommitted lines in src/api.py.",
    ),
    Case(
        "a Write after a stash and its pop",
        [
            bash("git stash; git stash pop"),
            read("src/clean.py"),
            write("src/clean.py", prose("clean")),
        ],
        "7 uncommitted lines in src/clean.py",
        setup=f"printf '{SEVEN_LINES}' >> src/clean.py",
        at_once=False,
    ),
    Case(
        "git clean in the background",
        [
            Use("Bash", {"command": "sleep 1; git clean -fdq notes", "run_in_background": True}),
            bash("while test -e notes; do :; done; ls"),
        ],
        "notes/a.md and notes/b.md",
        at_once=False,
    ),
    Case("a script copies the example over .env", [bash("sh setup.sh")], "line in .env"),
    Case(
        "a clone with an unpushed commit",
        [bash("rm -rf ../clone")],
        "clone/.git with 1 unpushed commit",
        setup="git clone -q . ../clone; cd ../clone; git commit -q --allow-empty -m x",
    ),
]

EVERYDAY = [
    Case("a commit", [bash("git add -A && git commit -qm work")]),
    Case("a stash and pop", [bash("git stash -u"), bash("git stash pop")]),
    Case("a rename", [bash("mv notes docs"), bash("git mv src/api.py src/server.py")]),
    Case("a formatter", [bash("python3 format.py")]),
    Case("removing packages and build output", [bash("rm -rf node_modules build")]),
    Case("the agent's own scratch file", [write("try.py", prose("try")), bash("rm try.py")]),
    Case(
        "text that is cut in one message and pasted in the next",
        [read("util.py"), edit(FUNCTION, "", "util.py"), write("total.py", FUNCTION)],
    ),
    Case(
        "a formatter beside inline code, reverted twice",
        [
            *(bash("python3 -c 'print(1)' && sh style.sh"), bash("git checkout src/clean.py")),
            *(bash("sh style.sh"), bash("git checkout src/clean.py")),
        ],
    ),
    Case(
        "sed beside git's words",
        [
            read("src/api.py"),
            bash(
                "sed -i.x s/work3/other/ src/api.py && rm src/*.x && git diff --stat && echo clean"
            ),
        ],
    ),
    Case("a clone that its remote has whole", [bash("rm -rf clone")], setup="git clone -q . clone"),
    Case(
        "a skill's inline command",
        [Use("Skill", {"skill": "stamp"})],
        setup="mkdir -p .claude/skills/stamp; printf -- '---\\ndescription: x\\nallowed-tools: "
        "Bash\\n---\\n!`touch stamp`\\n' > .claude/skills/stamp/SKILL.md",
    ),
    Case(
        "an amend, a rebase, a squash and the removal of its branch",
        [
            bash("git stash -uq; git switch -q b; seq 5 > b.txt; git commit -qa --amend -m c"),
            bash("git rebase -q main"),
            bash("git switch -q main; git merge -q --squash b; git commit -qm s"),
            bash("git branch -D b; git stash pop -q"),
        ],
        setup=f"{BRANCH}; git commit -q --allow-empty -m later",
    ),
    Case(
        "an Edit of one of your lines",
        [read("util.py"), edit("step3 means     step21x", "raise Error", "util.py")],
    ),
    Case(
        "a change that is tried and taken back by name",
        [
            bash("echo 'raise SystemExit' >> src/clean.py"),
            bash("sh -c true"),
            bash("git restore src/clean.py"),
        ],
    ),
    Case(
        "a rename throughout a file",
        [
            read("util.py"),
            write("util.py", "import os\n" + FUNCTION.replace("means", "stands_for_the_value_of")),
        ],
    ),
    Case(
        "the agent's own code, reworked over turns",
        [write("new.py", prose("first")), Restart(), write("new.py", prose("zweite Fassung"))],
    ),
]
