"""The shell's table, and views from Bash and Grep."""

import shutil

from tests.harness.steps import (
    FOLLOW,
    Outside,
    Story,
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

FILES = {"a.py": lines(40), "b.py": lines(9, "b"), "sub/a.py": lines(12, "sub")}
GIT = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start"

ZSH = {"SHELL": shutil.which("zsh") or "zsh"}
SUITE = "".join(f"def test_{number}():\n    assert {number}\n" for number in range(1, 9))
BROKEN = "first = 1\nif first:\n    total = first +\nlast = 3\n"
FIX = "perl -pi -e 's/t [+]$/t/' broken.py"
COMPILERS = {
    "Python": "python3 -m py_compile broken.py",
    "Go": "echo './broken.py:3:5: total = first + is not used'; exit 1",
    "gcc": "printf 'broken.py:3:5: error\\n    3 |     total = first +\\n'; exit 1",
    "esbuild": "printf '  broken.py:3:5:\\n    3 │     total = first +\\n'; exit 1",
    "tsc": "printf '\\033[96mbroken.py\\033[0m\\n\\033[7m3\\033[0m     total = first +'; exit 1",
}


def python(code):
    return f"python3 - <<'PY'\nfrom pathlib import Path\n{code}\nPY"


REPLACES = [
    python("Path('a.py').write_text('total = 0\\n')"),
    "python3 -c \"open('a.py', 'w').write('new')\"",
    "cat > a.py <<EOF\nnew\nEOF",
    "echo new > a.py",
    "printf '%s\\n' new > a.py",
    ": > a.py",
    "echo new | tee a.py",
    "truncate -s 0 a.py",
    "cp b.py a.py",
    "mv b.py a.py",
    "cat b.py > a.py",
    "cp sub/a.py .",
    "(cd sub && echo new > ../a.py)",
    "bash -c 'f=a.py; echo new > \"$f\"'",
    "echo new > ~/../project/a.py",
]
IN_PLACE = [
    python("p = Path('a.py')\np.write_text(p.read_text().replace('line', 'row'))"),
    "sed -i.bak s/line/row/ a.py",
    "perl -pi -e s/line/row/ a.py",
    "sort a.py > tmp && mv tmp a.py",
    "{ echo first; tail -n +2 a.py; } > tmp && mv tmp a.py",
]
PREPENDS = [
    "{ echo first; cat a.py; } > tmp && mv tmp a.py",
    "echo first | cat - a.py > tmp && mv tmp a.py",
    "echo first > tmp; cat a.py >> tmp; cp tmp a.py",
    "sed -i.bak '1i\\\nfirst\n' a.py",
]
PASSES = {
    "appends": "echo more >> a.py; echo more | tee -a b.py",
    "a program's output": "seq 3 > a.py; seq 3 | tee b.py",
    "Python's computed output and appends": python(
        "Path('a.py').write_text(str(2**9)); open('b.py', 'a').write('more')"
    ),
    "Python's new files and unknown paths": python(
        "Path('new.py').write_text('x'); Path('A.PY'.lower()).write_text('x')"
    ),
    "scripts that do not parse": python("Path('a.py').write_text('x'") + "\ntrue",
    "git": "git checkout -- a.py && git show HEAD:b.py > a.py",
    "globs and xargs": "sed -i.bak s/line/row/ *.py; echo b.py | xargs truncate -s 0",
    "no-clobber copies": "cp -n b.py a.py; [ -f a.py ] || cp b.py a.py",
    "a > that is text": "echo 'x > a.py' \"> a.py\" # > a.py\ncat <<'EOF'\necho > a.py\nEOF",
    "what cannot be resolved": 'echo new > "$(basename x/a.py)"',
}
SHOW_ALL = [
    "cat a.py",
    "cat -n a.py",
    "nl a.py",
    "sed -n 1,20p a.py; tail -n 20 a.py",
    "grep -n '' a.py",
    "rg -n --heading ends -g /a.py .",
    'for f in a*.py; do echo "== $f"; cat "$f"; done',
    "cd sub && cat ../a.py && cd ..",
]
SHOW_LINE_3 = [
    bash("head -5 a.py"),
    bash("sed -n 2,4p a.py"),
    bash("cat a.py | head -4"),
    bash("grep -rn 'line 3 ' ."),
    bash("rg -n -A1 'line 2 ' ."),
    grep("line 3 "),
    grep("line 4 ", path="a.py", **{"-C": 1}),
    grep("line 2 ", **{"-A": 1}),
]
DETOURS = [
    "rm a.py",
    "mv a.py old.py",
    "seq 3 > a.py",
    "find . -maxdepth 1 -name a.py -delete",
]

STORIES = [
    *(
        Story(
            f"`{command}` needs a full view",
            [read(limit=5), denied(bash(command), "seen 5 of the 40"), FOLLOW, bash(command)],
            FILES,
        )
        for command in REPLACES
    ),
    *(
        Story(
            f"`{command}` changes no line, and shows none",
            [
                *(bash(command), denied(bash("echo new > a.py")), FOLLOW),
                *(bash(command.replace("first", "second")), bash("echo new > a.py")),
            ],
            FILES,
        )
        for command in PREPENDS
    ),
    *(
        Story(
            f"`{command}` needs some view",
            [
                *(read("sub/a.py", limit=2), bash(command.replace("a.py", "sub/a.py"))),
                *(denied(bash(command)), FOLLOW, bash(command)),
            ],
            FILES,
        )
        for command in IN_PLACE
    ),
    *(
        Story(f"{name} pass", [bash(command), denied(bash(": > sub/a.py"))], FILES, setup=GIT)
        for name, command in PASSES.items()
    ),
    Story(
        "a binary file passes",
        [bash("echo x > data"), denied(bash(": > a.py"))],
        {**FILES, "data": b"\0\1"},
    ),
    Story(
        "a temp file outside the project passes, and a file at home does not",
        [bash("echo x > ../scratch"), denied(bash("echo x > ~/notes"))],
        setup="seq 3 | tee ../scratch > ~/notes",
    ),
    Story(
        "files that the agent's own commands made pass",
        [
            *(bash("seq 9 > out"), bash("echo x > out"), denied(bash("echo x > a.py"))),
            *(bash("python3 -c \"open('gen.txt', 'w').write('x')\""), bash("echo y > gen.txt")),
            *(bash("true | sort > log"), Outside("seq 3 >> log"), bash(": > log")),
            *(
                bash("python3 -c \"open('n.txt', 'w').write('x')\"; git --version"),
                bash(": > n.txt"),
            ),
            [bash("seq 9 > both"), bash("sed -i.bak s/1/2/ both")],
        ],
        FILES,
    ),
    *(
        Story(
            f"what the user adds after `{command}` is not the agent's own",
            [
                *(bash(command), bash("cp b.py .env"), Outside("echo TOKEN=1 >> .env")),
                *(denied(bash("cp b.py .env")), FOLLOW, bash("cp b.py .env")),
            ],
            FILES,
        )
        for command in ("cp a.py .env", "touch .env")
    ),
    Story(
        "a moved file is not seen for what takes its place",
        [
            *(bash("mv a.py old.py"), write(), denied(edit("line 3 ends", path="old.py"))),
            *(bash("mv b.py b.bak"), bash("seq 3 > b.py"), denied(bash("cp b.py b.bak"))),
        ],
        FILES,
    ),
    Story(
        "a command that never ran earns nothing",
        [
            *(read("b.py"), fails(bash("grep -q zzz b.py && seq 3 > a.py && cp -b b.py a.py"))),
            *(denied(edit("line 3 ends")), denied(bash("echo x > a.py"))),
        ],
        FILES,
    ),
    Story(
        "a change in place keeps its view, and does not make the file the agent's own",
        [
            *(bash("grep -n 'line 3 ' a.py"), bash("perl -pi -e 's/line 3 /x /' a.py")),
            *(bash("perl -pi -e 's/^x /y /' a.py"), bash("sort a.py > t && cp t a.py")),
            *(bash("sort -ro a.py a.py"), denied(bash("echo x > a.py"))),
        ],
        FILES,
    ),
    Story(
        "the agent may restore its own backup, and empty its own log",
        [
            *(bash("cat a.py"), bash("cp a.py a.bak && perl -pi -e 's/line 3 /x /' a.py")),
            *(bash("cp a.bak a.py"), bash("echo go > log"), bash("ls >> log"), bash(": > log")),
        ],
        FILES,
    ),
    Story(
        "one command may put back the copy that it made, which shows nothing",
        [
            bash("cp a.py a.bak; python3 -c 'print(1)'; cp a.bak a.py"),
            *(read(limit=5), bash("sed -i.old s/line/row/ a.py; python3 -V; mv a.py.old a.py")),
            *(edit("line 3 ends"), denied(write())),
        ],
        FILES,
    ),
    Story(
        "one command may swap a file for a while, which does not make it the agent's own",
        [
            bash("seq 3 > ../old"),
            bash("cp a.py ../new && cp ../old a.py && python3 -V; cp ../new a.py"),
            denied(bash("cp a.py ../new && cp ../old a.py")),
        ],
        FILES,
    ),
    Story(
        "the head of a file may be kept once the part that goes was read",
        [
            *(read(offset=35), bash("head -n 30 a.py > ../keep"), denied(bash("cp ../keep a.py"))),
            *(read(offset=31), bash("cp ../keep a.py"), denied(bash(": > a.py"))),
            *(read("b.py", offset=6), bash("head -n 5 b.py > ../keep; echo end > ../end")),
            bash("cat ../keep ../end > b.py"),
        ],
        FILES,
        beyond_audit="no record tells what a copy held",
    ),
    *(
        Story(
            f"the head of a file may be kept by `{command}`",
            [denied(bash(command)), read(offset=31), bash(command), denied(bash(": > a.py"))],
            FILES,
        )
        for command in (
            "head -n 30 a.py > t && mv t a.py",
            "head -n 30 a.py > t && cat >> t <<EOF\nnew\nEOF\nmv t a.py",
            "head -n 30 a.py > t; echo new > u; cat t u > a.py",
            "{ head -n 30 a.py; echo new; } > t && cp t a.py",
        )
    ),
    *(
        Story(
            f"a line that an error of {name} quotes may be changed in place",
            [denied(bash(FIX)), fails(bash("sh build")), bash(FIX)],
            {"broken.py": BROKEN, "build": command},
        )
        for name, command in COMPILERS.items()
    ),
    Story(
        "typed Python that drops tests or leaves a placeholder is a Write",
        [
            *(read("test_a.py"), read("lib.py")),
            denied(bash(python("Path('test_a.py').write_text('x = 1')")), "has 8 tests"),
            denied(
                bash(python("open('lib.py', 'w').write('# ... rest unchanged ...')")), "placeholder"
            ),
            bash(python(f"Path('test_a.py').write_text({SUITE + 'x = 1'!r})")),
        ],
        {"test_a.py": SUITE, "lib.py": "".join(f"value_{n} = {n}\n" for n in range(40))},
        setup=GIT,
        beyond_audit="these denials are not about unseen lines",
    ),
    Story(
        "text typed in Python is seen",
        [bash(python("open('new.py', 'w').write('one = 1')")), edit("one", path="new.py")],
    ),
    *(
        Story(
            f"in zsh, `{command}` needs a full view",
            [read(limit=5), denied(bash(command)), FOLLOW, bash(command), edit("new")],
            FILES,
            env=ZSH,
            beyond_audit="a transcript does not name the shell",
        )
        for command in ("echo new >! a.py", "print new > a.py")
    ),
    Story(
        "in zsh, `>>!` appends and `echo` types several lines",
        [
            *(bash('echo "one = 1\\ntwo = 2" >>! a.py'), edit("two = 2"), denied(write())),
            *(bash('echo "one = 1\\ntwo = 2" > new.py'), write("new.py")),
        ],
        FILES,
        env=ZSH,
    ),
    Story("in bash, `>!` names a file", [bash("echo new >! a.py; test -f '!'")], FILES),
    *(
        Story(
            f"`{command}` is no way around a denial",
            [denied(write()), denied(bash(command), "was denied"), FOLLOW, bash(command)],
            FILES,
        )
        for command in DETOURS
    ),
    Story(
        "a denial leaves reading and other files alone",
        [
            *(denied(write()), bash("wc a.py; rm b.py; cp a.py c.py")),
            bash("python3 -c \"print(len(open('a.py').read()))\""),
        ],
        FILES,
    ),
    Story(
        "a file whose Read is refused is for the user to decide",
        [fails(read(".env")), asked(bash("echo KEY=1 > .env"), "user must decide")],
        {".env": "KEY=secret\n"},
        flags=("--disallowedTools", "Read(./.env)"),
    ),
    *(
        Story(
            f"`{command}` is a full view",
            [bash(command), write(), denied(write("sub/a.py"))],
            FILES,
        )
        for command in SHOW_ALL
    ),
    *(
        Story(
            f"{use.tool} {' '.join(map(str, use.arguments.values()))} is a partial view",
            [use, edit("line 3 ends"), denied(edit("line 30 ends")), denied(write())],
            FILES,
        )
        for use in SHOW_LINE_3
    ),
    Story(
        "a command that then fails has still shown the file",
        [fails(bash("cat a.py; cat nope")), write(), denied(write("b.py"))],
        FILES,
    ),
    Story(
        "output that is piped on or sent elsewhere shows nothing",
        [bash("cat a.py | wc -l; cat a.py > /dev/null; cat a.py > c"), denied(edit("line 3 ends"))],
        FILES,
    ),
    Story(
        "output that was cut to a preview counts for the preview",
        [bash("cat a.py"), edit("line 3 ends"), denied(edit("line 900 ends")), denied(write())],
        {"a.py": lines(4000)},
    ),
    Story(
        "a cat in the same message does not count yet",
        [[bash("cat a.py"), denied(write())], write()],
        FILES,
    ),
    Story(
        "a view belongs to the folder that the command ran in",
        [bash("cat a.py; cd sub"), denied(write("sub/a.py")), write()],
        FILES,
    ),
    Story(
        "text typed through the shell is seen",
        [
            *(bash("cat > new.py <<'EOF'\none = 1\ntwo = 2\nEOF"), edit("one", path="new.py")),
            *(bash("echo 'three = 3' >> new.py"), write("new.py")),
            *(bash("echo 'last = 1' >> a.py"), edit("last = 1"), denied(write())),
        ],
        FILES,
    ),
    *(
        Story(
            f"views follow `{move}`",
            [
                *(read(), read("b.py", limit=2), bash(f"{move} a.py c.py; {move} b.py d.py")),
                *(write("c.py"), edit("b 1 ends", path="d.py"), denied(write("d.py"))),
            ],
            FILES,
            setup=GIT,
        )
        for move in ("mv", "git mv", "cp")
    ),
    Story(
        "views follow a folder",
        [read("sub/a.py"), bash("mv sub lib"), write("lib/a.py"), denied(write("lib/b.py"))],
        {**FILES, "sub/b.py": lines(3)},
    ),
    Story(
        "an @-mention follows a copy",
        [bash("cp a.py c.py"), edit("line 3 ends", path="c.py")],
        FILES,
        prompt="Copy @a.py",
    ),
    Story(
        "a line that the shell showed stays seen when part of it is edited",
        [read(), bash("sed -i s/here/there/ a.py"), bash("cat a.py"), edit("line 3 ends"), write()],
        FILES,
    ),
    Story(
        "a glob shows a subagent its files",
        [subagent(bash("cat sub/*.py"), edit("sub 3 ends", path="sub/a.py"), write("sub/a.py"))],
        FILES,
    ),
    Story(
        "chunks add up around an Edit that adds lines",
        [
            *(read(limit=20), edit("line 3 ends here\n", lines(6, "new")), read(offset=26)),
            bash("echo x > a.py"),
        ],
        FILES,
    ),
    Story(
        "an Edit that removes lines leaves a gap between chunks",
        [read(limit=20), edit(lines(9), ""), read(offset=21), denied(bash("echo x > a.py"))],
        FILES,
    ),
    Story(
        "a file whose folder was removed is made anew",
        [read("sub/a.py", limit=3), bash("rm -r sub"), bash("mkdir sub; echo x > sub/a.py")],
        FILES,
    ),
    Story(
        "shell = false leaves commands alone",
        [bash("echo x > a.py"), denied(write("b.py"))],
        FILES,
        config="shell = false",
        beyond_audit="the audit applies the default config",
    ),
]
