"""False blocks, dead ends and misses that real sessions showed. Each has a twin that is denied."""

import json
import sys

from tests.harness.sandbox import ROOT
from tests.harness.steps import (
    FOLLOW,
    READ_SAVED_OUTPUT,
    Outside,
    Restart,
    Story,
    Use,
    asked,
    bash,
    denied,
    edit,
    fails,
    grep,
    lines,
    read,
    subagent,
    write,
)
from tests.stories.shell import GIT

FILES = {"a.py": lines(40), "b.py": lines(9, "b")}
# The client itself follows a file after a Read or a `cat`, and shows or refuses its changes.
VIEW = grep(".", path="a.py")
COMMIT = "git -c user.name=t -c user.email=t@example.com commit -qam next"
SCRIPT = "import sys\nfor p in sys.argv[1:]:\n t = open(p).read().replace('ends', 'stops')\n"
WITH_SCRIPT = {**FILES, "fix.py": SCRIPT + " open(p, 'w').write(t)\n"}
NO_RECORD = "a transcript does not tell what a command did to a file"
READER = {"command": sys.executable, "args": [str(ROOT / "tests/harness/mcp_reader.py")]}
MCP = ("--mcp-config", json.dumps({"mcpServers": {"f": READER}}), "--allowedTools", "mcp__f")
BUNDLE = "".join(f"var v{number}=f({number});" for number in range(40_000))
LOG = lines(40_000, "request")
SETTINGS = "a:\n  public: true\nb:\n  public: false\nc:\n  public: true\n"
HELPER = "---\nname: helper\ndescription: Helps\nmemory: project\n---\nHelp.\n"
HELPER_MEMORY = ".claude/agent-memory/helper/MEMORY.md"

OWN_CHANGES = [
    *(
        Story(
            f"what was seen stays seen through `{command}`",
            [VIEW, bash(command), write(), denied(write("b.py"))],
            WITH_SCRIPT,
            setup=setup,
        )
        for command, setup in (
            ("python3 fix.py *.py", GIT),
            ("python3 fix.py a.py b.py", ""),
            ("python3 - a.py < fix.py", GIT),
            ("sed -i s/ends/stops/ a.py", ""),
        )
    ),
    Story(
        "a seen line that the agent's script changed may be edited, and an unseen one may not",
        [
            *(read(limit=5), bash("python3 fix.py a.py")),
            *(edit("line 3 stops"), denied(edit("line 30 stops")), denied(write())),
        ],
        WITH_SCRIPT,
        setup=GIT,
    ),
    Story(
        "text that came through git is not the agent's own",
        [VIEW, bash("git checkout -q other"), denied(write()), FOLLOW, write()],
        FILES,
        setup=f"{GIT} && git checkout -qb other && echo more >> a.py && {COMMIT} && git checkout -",
    ),
    Story(
        "what the user changed before the agent's script is still unseen",
        [VIEW, Outside("echo mine >> a.py"), bash("python3 fix.py a.py"), denied(write())],
        WITH_SCRIPT,
        setup=GIT,
    ),
    *(
        Story(
            f"the agent restores its own backup with `{restore}`",
            [
                *(read(limit=5), *damage, bash(restore), edit("line 3 ends")),
                *(denied(write()), denied(bash("cp b.py a.py"))),
            ],
            FILES,
            beyond_audit=NO_RECORD,
        )
        for damage, restore in (
            ([bash("sed -i.bak s/ends/stops/ a.py")], "mv a.py.bak a.py"),
            ([bash("cp a.py old.py"), edit("line 2 ends"), edit("line 4 ends")], "cp old.py a.py"),
            ([bash("cp a.py old.py"), bash("perl -pi -e s/e/i/ a.py")], "cat old.py > a.py"),
        )
    ),
    Story(
        "a backup may not be restored over what the user has added since",
        [
            *(read(limit=5), bash("sed -i.bak s/ends/stops/ a.py"), Outside("echo mine >> a.py")),
            denied(bash("mv a.py.bak a.py")),
        ],
        FILES,
    ),
    Story(
        "after a denial, a change in place needs no more than it did before",
        [
            *(read(limit=5), denied(write()), bash("sed -i '3s/ends/stops/' a.py")),
            *(denied(write("b.py")), denied(bash("sed -i s/b/c/ b.py"))),
        ],
        FILES,
    ),
]


def counts_for_edit(name, views, line="line 3 ends", path="a.py", files=FILES, **options):
    """The views let the agent edit the line, but neither replace its file nor edit another."""
    twins = [denied(write(path)), denied(edit("b 3 ends", path="b.py"))]
    steps = [*views, edit(line, path=path), *twins]
    return Story(f"{name} counts for an Edit", steps, files, **options)


OTHER_VIEWS = [
    counts_for_edit(
        "the file in another worktree",
        [bash("cat ../other/a.py")],
        setup=f"{GIT} && git worktree add -q ../other",
        beyond_audit="it knows the file that a command showed only by its base name",
    ),
    counts_for_edit(
        "a Read in another worktree",
        [read(".claude/worktrees/w/a.py")],
        setup=f"{GIT} && git worktree add -q .claude/worktrees/w",
    ),
    counts_for_edit(
        "a diff",
        [bash("git diff --no-prefix -U1")],
        line="line 3 stops",
        setup=f"{GIT} && sed -i 3s/ends/stops/ a.py",
    ),
    counts_for_edit("`git blame`", [bash("git blame -L2,4 a.py")], setup=GIT),
    counts_for_edit("saved output", [bash("seq 9000; head -5 a.py"), READ_SAVED_OUTPUT]),
    counts_for_edit(
        "background output",
        [
            Use("Bash", {"command": "head -5 a.py", "run_in_background": True}),
            *(bash("sleep 1"), READ_SAVED_OUTPUT),
        ],
    ),
    counts_for_edit("an MCP tool's read", [Use("mcp__f__read_file", {"path": "a.py"})], flags=MCP),
    counts_for_edit(
        "a skill's inline command",
        [Use("Skill", {"skill": "show"})],
        files={
            **FILES,
            ".claude/skills/show/SKILL.md": "---\ndescription: Show\n---\n!`head -5 a.py`\n",
        },
    ),
    Story(
        "a nested AGENTS.md that came with a Read is seen",
        [
            *(denied(edit("Use tabs", path="d/AGENTS.md")), read("d/c.py")),
            edit("Use tabs", path="d/AGENTS.md"),
        ],
        {"d/c.py": lines(3), "d/AGENTS.md": "Use tabs here.\n"},
    ),
    Story(
        "a subagent has seen its own memory, and its parent has not",
        [
            denied(edit("Use tabs", path=HELPER_MEMORY)),
            subagent(edit("Use tabs", path=HELPER_MEMORY), subagent_type="helper"),
        ],
        {".claude/agents/helper.md": HELPER, HELPER_MEMORY: "Use tabs here.\n"},
    ),
    *(
        Story(
            f"a match that {search.tool} found in one long line may be edited",
            [search, edit("v777=f(777)"), denied(edit("v888=f(888)"), "Search it"), asked(write())],
            {"a.py": BUNDLE},
        )
        for search in (bash("grep -o 'v777=f(777)' a.py"), grep(r"v777=f\(777\)", path="a.py"))
    ),
]

DEAD_ENDS = [
    Story(
        "a refusal that no Read can lift holds nothing else up",
        [
            *(asked(bash(": > logs/server.log"), "exempt"), bash("echo x >> logs/server.log")),
            *(Restart(), bash("mv logs/server.log logs/old.log"), bash("rm -rf logs")),
        ],
        {"logs/server.log": LOG},
    ),
    Story(
        "a text file that Read refuses is printed instead",
        [
            *(denied(write("t.dat"), "`cat "), fails(read("t.dat"))),
            *(denied(write("t.dat"), "`cat "), bash("cat t.dat"), write("t.dat")),
        ],
        {"t.dat": lines(5)},
    ),
    Story(
        "big-endian UTF-16 is for the user to decide",
        [asked(bash("echo x > a.txt"), "exempt")],
        {"a.txt": b"\xfe\xff" + lines(5).encode("utf-16-be")},
    ),
    Story(
        "a log that keeps growing is for the user to decide",
        [
            *(denied(bash(": > a.log")), FOLLOW, Outside("echo more >> a.log")),
            *(asked(bash(": > a.log"), "exempt"), bash("rm a.log")),
        ],
        {"a.log": lines(5)},
    ),
]

MISSES = [
    Story(
        "three lines of a file of zeros and ones are not the file",
        [read(limit=3), denied(write()), FOLLOW, write()],
        {"a.py": "0\n1\n" * 2500 + "0\n"},
    ),
    *(
        Story(
            f"a shell overwrite needs a new view after `{change}`",
            [
                *(read(name), Outside(f"LC_ALL=C sed -i '{change}' {name}")),
                *(denied(bash(f"echo x > {name}")), FOLLOW, bash(f"echo x > {name}")),
            ],
            {name: text},
        )
        for name, text, change in (
            ("c.yml", SETTINGS, "2s/true/false/"),
            ("price.txt", b"cost \xa3 5\n", r"s/\xa3/\xa5/"),
            ("Makefile", "all:\n  echo hi\n", r"s/^  /\t/"),
        )
    ),
]

STORIES = [*OWN_CHANGES, *OTHER_VIEWS, *DEAD_ENDS, *MISSES]
