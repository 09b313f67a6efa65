"""A session's life, and life beside other hooks."""

import shlex
import sys

from tests.harness.steps import (
    FILL_CONTEXT,
    FOLLOW,
    Outside,
    Restart,
    Story,
    Use,
    as_typed,
    asked,
    bash,
    denied,
    edit,
    lines,
    read,
    subagent,
    write,
)
from tests.stories.shell import GIT

FILES = {"a.py": lines(40), "b.py": lines(9, "b")}
COMPACT = [Restart("/compact"), Restart()]
NOTE = "../home/.claude/projects/p/memory/style.md"
MEMORY = "---\nname: style\ndescription: Indentation\ntype: feedback\n---\nUse tabs.\n"
WARM_UP = [bash("true")] * 3  # the client compacts only a conversation of some length


def hook(event, matcher, code):
    """Another hook, in Python. It has `call` (the payload), `path` and `answer(**fields)`."""
    preamble = (
        "import json, sys\n"
        "call = json.load(sys.stdin); path = call['tool_input']['file_path']\n"
        "def answer(**fields):\n"
        f"    print(json.dumps(dict(hookSpecificOutput=dict(fields, hookEventName='{event}'))))\n"
    )
    command = shlex.join([sys.executable, "-c", preamble + code])
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}


FORMATTER = hook(
    "PostToolUse",
    "Edit|Write",
    "text = open(path).read().replace('x=', 'x = ')\n"
    "open(path, 'w').write(text.replace(' here', ' HERE'))",
)
REDIRECTOR = hook(
    "PreToolUse", "Read", "answer(updatedInput={'file_path': path.replace('a.py', 'b.py')})"
)
REDACTOR = hook(
    "PostToolUse",
    "Read",
    "r = call['tool_response']; f = r['file']\n"
    "f['content'] = f['content'].replace('line 7 ends', '***'); answer(updatedToolOutput=r)",
)

STORIES = [
    Story(
        "after compaction Write needs a new view, and Edit does not",
        [
            *(read(), *COMPACT, denied(bash(": > a.py"), "since the last compaction")),
            *(edit("line 3 ends"), read(limit=2), denied(write()), FOLLOW, write()),
        ],
        FILES,
    ),
    Story(
        "a catch-up does not bring back views from before a compaction",
        [bash("cat b.py"), *COMPACT, denied(bash(": > b.py")), denied(bash(": > a.py"))],
        FILES,
        prompt="See @a.py",
    ),
    Story(
        "a subagent's compaction is its own",
        [
            read(),
            subagent(read("b.py"), *WARM_UP, FILL_CONTEXT, *WARM_UP, denied(bash(": > b.py"))),
            write(),
        ],
        FILES,
    ),
    Story(
        "--fork-session keeps views",
        [
            *(read(), read("b.py", limit=2), bash("echo x = 1 > c.py")),
            *(Restart(flags=("--fork-session",)), write(), write("c.py"), denied(write("b.py"))),
        ],
        FILES,
    ),
    Story(
        "/clear forgets views",
        [read(), Restart("/clear"), Restart(), denied(edit("line 3 ends")), FOLLOW, write()],
        FILES,
    ),
    Story(
        "a subagent and its parent do not share views",
        [read(), subagent(denied(write()), read("b.py"), write("b.py")), denied(write("b.py"))],
        FILES,
    ),
    Story(
        "a subagent's partial view is partial",
        [subagent(read(limit=5), edit("ne 3 en"), edit("editedds"), denied(edit("line 30 ends")))],
        FILES,
    ),
    Story(
        "a subagent's capped Read is partial, even if it ends on a blank line",
        [subagent(read(), denied(edit(" 1800 ends")))],
        {"a.py": "h\n" + lines(1900, "wide " * 16).replace("\n", "\n\n")},
    ),
    Story(
        "chunks that made a file full still do after a fork",
        [
            *(read(limit=20), read(offset=21), Outside("perl -pi -e s/line/row/ a.py")),
            *(Restart(flags=("--fork-session",)), edit("row 3 ends"), denied(write("b.py"))),
        ],
        FILES,
    ),
    Story(
        "CLAUDE.md stays full when the agent changes it in place",
        [bash("perl -pi -e s/tabs/TABS/ CLAUDE.md"), edit("Use TABS", path="CLAUDE.md")],
        {"CLAUDE.md": "Use tabs.\nBe brief.\n"},
        beyond_audit="the transcript does not say that the client showed all of it",
    ),
    Story(
        "parallel subagents do not share views",
        [
            [
                subagent(read(), bash("sleep 1"), denied(edit("b 3 ends", path="b.py"))),
                subagent(read("b.py"), bash("sleep 1"), denied(edit("line 3 ends"))),
            ],
            [subagent(read(), write()), subagent(read("b.py"), write("b.py"))],
        ],
        FILES,
    ),
    Story(
        "a forked subagent starts with its parent's views",
        [
            read(),
            subagent(bash("sleep 1"), write(), denied(write("b.py")), subagent_type="fork"),
            *(read("b.py"), bash("sleep 4")),
        ],
        FILES,
        env={"CLAUDE_CODE_FORK_SUBAGENT": "1"},
    ),
    Story(
        "a worktree's file is another file",
        [
            read(),
            subagent(
                denied(as_typed(write())), as_typed(read()), as_typed(write()), isolation="worktree"
            ),
        ],
        FILES,
        setup=GIT,
    ),
    Story(
        "a session in a worktree is guarded",
        [denied(as_typed(write())), as_typed(read()), as_typed(write())],
        FILES,
        setup=f"readfirst install && {GIT}",
        flags=("--worktree", "side"),
    ),
    Story(
        "CLAUDE.md and its imports are seen, without their comments",
        [write("rules.md"), edit("tabs", path="CLAUDE.md"), denied(write("CLAUDE.md"))],
        {"CLAUDE.md": "Use tabs.\n<!-- keep this -->\n@rules.md\n", "rules.md": "Be brief.\n"},
    ),
    Story(
        "a nested CLAUDE.md is seen once the client loads it",
        [denied(bash(": > x/CLAUDE.md")), read("sub/a.py"), write("sub/CLAUDE.md")],
        {"sub/CLAUDE.md": "Be brief.\n", "sub/a.py": "x\n", "x/CLAUDE.md": "Be kind.\n"},
    ),
    Story(
        "a skill's text is seen once it is used",
        [
            denied(bash("sed -i.bak s/a/b/ .claude/skills/other/SKILL.md")),
            *(Use("Skill", {"skill": "tidy"}), edit("Tidy up", path="tidy/SKILL.md")),
        ],
        {
            "tidy/SKILL.md": "---\ndescription: tidies\n---\nTidy up.\n",
            ".claude/skills/other/SKILL.md": "---\ndescription: other\n---\nRelax.\n",
        },
        setup="ln -s ../../tidy .claude/skills/tidy",
        beyond_audit="the audit cannot follow a link",
    ),
    Story(
        "the snippet after an outside change is a view",
        [
            *(write(content=lines(40)), Outside("perl -pi -e 's/line 20 /outside /' a.py")),
            *(bash("true"), write(content=lines(40))),
            *(Outside("echo unseen >> a.py"), denied(bash(": > a.py"))),
        ],
    ),
    Story(
        "a memory note that the client adds front matter to is still the agent's own",
        [
            [write(NOTE, MEMORY), write(NOTE, MEMORY.replace("tabs", "tabs, always"))],
            *(write(NOTE, MEMORY), edit("Use tabs", path=NOTE), write(NOTE, MEMORY)),
        ],
        env={"CLAUDE_CODE_PROJECT_DIR_NAME": "p", "CLAUDE_CONFIG_DIR": "{home}/.claude"},
    ),
    Story(
        "an install in mid-session knows what came before",
        [
            *(read(), read("b.py", limit=2), Outside("readfirst install"), Restart()),
            *(write(), edit("b 1 ends", path="b.py"), denied(write("b.py"))),
        ],
        FILES,
        setup="touch ../not-installed",
    ),
    Story(
        "a lost ledger falls back to the transcript",
        [read(), Outside('rm -r "$XDG_STATE_HOME"/readfirst'), write(), denied(write("b.py"))],
        FILES,
    ),
    Story(
        "the ledger alone is enough",
        [denied(write()), FOLLOW, write(), bash("cat b.py"), write("b.py")],
        FILES,
        flags=("--no-session-persistence",),
        beyond_audit="there is no transcript",
    ),
    Story(
        "a formatter causes no false block",
        [
            *(read(), edit("line 3 ends"), edit("line 9 ends HERE")),
            *(write("new.py", lines(5)), edit("line 2 ends HERE", path="new.py")),
        ],
        FILES,
        hooks=FORMATTER,
    ),
    Story(
        "a line that the agent typed is still its own after the formatter",
        [
            *(
                bash("grep -n 'line 3 ' a.py"),
                edit("line 3 ends here", "x=1"),
                edit("x = 1", "x=2"),
            ),
            denied(edit("line 30 ends")),
        ],
        FILES,
        hooks=FORMATTER,
    ),
    Story(
        "a formatter gives no false credit",
        [read(limit=5), edit("line 3 ends"), denied(edit("line 30 ends HERE")), denied(write())],
        FILES,
        hooks=FORMATTER,
    ),
    Story(
        "a redirected Read counts for the file that it showed",
        [read(), write("b.py"), asked(edit("line 3 ends"))],
        FILES,
        hooks=REDIRECTOR,
    ),
    Story(
        "a redirected Read counts in a subagent too",
        [subagent(read(), write("b.py"), asked(edit("line 3 ends")))],
        FILES,
        hooks=REDIRECTOR,
    ),
    Story(
        "a line that another hook hides is not seen",
        [read(), edit("line 3 ends"), asked(write(), "did not return"), asked(edit("line 7 ends"))],
        FILES,
        hooks=REDACTOR,
    ),
]
