"""The rule's table, and what counts as a view, for the file tools."""

from tests.harness.steps import (
    FOLLOW,
    Outside,
    Restart,
    Story,
    as_typed,
    asked,
    bash,
    denied,
    edit,
    edit_cell,
    fails,
    lines,
    notebook,
    read,
    write,
)

A = {"a.py": lines(212)}
BRACES = {"a.py": "first() {\n}\n\nsecond() {\n  body\n}\n\nthird\n"}
CAPPED = {"a.py": lines(1900, "wide " * 16)}
BOOK = {"n.ipynb": notebook("x = 1\ny = 2", "z = 3")}
LONG_BOOK = {"n.ipynb": notebook(*(lines(140, f"cell{n}") for n in range(1, 41)))}
NEW_BOOK = write("n.ipynb", notebook("new"))
LINKS = "the audit cannot follow a link"
CHANGE_LINE_7 = Outside("perl -pi -e 's/^line 7 ends/outside/' a.py")

STORIES = [
    *(
        Story(
            f"{model} is denied a blind {use.tool} until it reads",
            [denied(use, "you have not read a.py (212 lines)"), FOLLOW, use],
            A,
            model=model,
        )
        for model in ("claude-opus-5", "claude-sonnet-5[1m]", "claude-fable-5")
        for use in (write(), edit("line 7 ends"))
    ),
    *(
        Story(
            f"{model} may not read forty lines and replace them all",
            [
                read(limit=40),
                denied(
                    write(),
                    "readfirst: you have seen 40 of the 212 lines of a.py, and this Write would "
                    "replace them all.\nRead the rest first (Read with offset=41, limit=172), or "
                    "use Edit on the lines you have seen.",
                ),
                FOLLOW,
                write(),
            ],
            A,
            model=model,
        )
        for model in ("claude-opus-5", "claude-haiku-4-5")
    ),
    Story(
        "missing and blank files are free",
        [write("new.py"), edit("", path="other.py"), write("empty.py"), write("blank.py")],
        {"empty.py": "", "blank.py": " \n\n\t\n"},
    ),
    Story(
        "chunks add up",
        [
            *(read(limit=70), read(offset=141, limit=72), denied(write(), "offset=71, limit=70")),
            *(read(offset=71, limit=70), write()),
        ],
        A,
    ),
    Story(
        "an Edit needs one seen line",
        [
            *(read(limit=5), edit("line 5 ends here\nline 6 ends here"), denied(edit("line 90 "))),
            *(FOLLOW, edit("line 90 ")),
        ],
        A,
    ),
    Story(
        "a lone brace or a blank line is not enough",
        [read(limit=3), denied(edit("  body\n}\n\n")), FOLLOW, edit("third")],
        BRACES,
    ),
    Story(
        "an Edit of a file that was once full passes after it changed",
        [read(), CHANGE_LINE_7, edit("outside here")],
        A,
    ),
    Story(
        "an Edit of a line that changed after a partial view is denied",
        [read(limit=20), CHANGE_LINE_7, denied(edit("outside here")), FOLLOW, edit("outside here")],
        A,
    ),
    Story(
        "a Write after an outside change needs the new line",
        [
            *(read(), CHANGE_LINE_7, read(limit=2), denied(write(), "offset=7, limit=1")),
            *(FOLLOW, write()),
        ],
        A,
    ),
    Story(
        "the same text again changes nothing",
        [read(), Outside("cp a.py b; rm a.py; mv b a.py; touch a.py"), write()],
        A,
    ),
    Story(
        "replace_all needs every match",
        [
            *(read(limit=30), edit("ends here\nline 2 ", "x ", replace_all=True)),
            *(denied(edit("7 ends", replace_all=True)), FOLLOW, edit("7 ends", replace_all=True)),
        ],
        A,
    ),
    Story(
        "replace_all passes in a file that was once full",
        [read(), CHANGE_LINE_7, edit(" here", replace_all=True)],
        A,
    ),
    Story(
        "the agent's own edits keep a file full",
        [read(), edit("ne 7 en", "X\nY"), edit("ends", "stops", replace_all=True), write()],
        A,
    ),
    Story(
        "an Edit does not make a partial file full",
        [read(limit=5), edit("line 2 ends"), edit("edited here", "again"), denied(write())],
        A,
    ),
    # The client refuses a notebook that it has not read, so the guard's turn comes after a Read.
    Story(
        "a notebook cell must be seen",
        [
            [read("n.ipynb"), denied(edit_cell("c2"), "a cell that you have not seen")],
            *(FOLLOW, edit_cell("c2"), edit_cell("c2", "again")),
            edit_cell("c1", "", edit_mode="delete"),
        ],
        BOOK,
    ),
    Story(
        "a long notebook is read cell by cell",
        [
            *(
                read("n.ipynb", offset=1, limit=25),
                denied(bash(": > n.ipynb"), "offset=26, limit=15"),
            ),
            *(FOLLOW, bash(": > n.ipynb")),
        ],
        LONG_BOOK,
        beyond_audit="the transcript does not say how many cells there were",
    ),
    Story(
        "a notebook is replaced once its cells are seen",
        [[read("n.ipynb"), denied(NEW_BOOK)], NEW_BOOK],
        BOOK,
    ),
    Story(
        "a failed Read shows nothing, and a long file is read in one call",
        [fails(read()), denied(write(), "allow_large=true"), FOLLOW, write()],
        {"a.py": lines(14000)},
    ),
    Story(
        "the advised Read allows for trailing spaces",
        [denied(write(), "allow_large"), FOLLOW, write()],
        {"a.py": "".join(f"row {n}".ljust(132) + "\n" for n in range(1000))},
    ),
    Story(
        "a Read with a wrong argument can be tried again",
        [fails(read(pages="x")), denied(write()), FOLLOW, write()],
        {"a.py": lines(9)},
    ),
    Story(
        "a deletion that joins two seen lines leaves the file full",
        [read(), edit("  # later", ""), write()],
        {"a.py": "x = 1  # later\ny = 2\n"},
    ),
    Story(
        "a cell may hold the client's own markup",
        [read("n.ipynb"), edit_cell("c1")],
        {"n.ipynb": notebook("tag = 1\nx = '<cell id=\"9\">'\ny = 2")},
    ),
    Story(
        "a capped Read counts for what it showed",
        [
            read(),
            edit(" 3 ends"),
            denied(edit(" 1800 ends")),
            denied(bash(": > a.py")),
            FOLLOW,
            write(),
        ],
        CAPPED,
    ),
    Story(
        "a Read past the end shows nothing", [read(offset=900), denied(write()), FOLLOW, write()], A
    ),
    Story("a Read in the same message does not count yet", [[read(), denied(write())], write()], A),
    Story(
        "the agent's own Write counts at once",
        [[write("new.py", lines(9)), edit("line 4", path="new.py"), write("new.py")]],
    ),
    Story(
        "an @-mention is a view",
        [edit("line 9 ends"), write(), denied(write("b.py"))],
        {**A, "b.py": lines(9, "b")},
        prompt="Look at @a.py and at b.py",
    ),
    Story(
        "an @-mention of a range is a partial view",
        [edit("line 3 ends"), denied(edit("line 99 ends")), denied(write(), "seen 3 of the 212")],
        A,
        prompt="Look at @a.py#L2-4",
    ),
    Story(
        "an @-mention that was too large to attach is no view",
        [denied(edit(" 3 ends"))],
        {"a.py": lines(3000, "wide " * 16)},
        prompt="Look at @a.py",
    ),
    Story("an @-mention shows a notebook's cells", [edit_cell("c1")], BOOK, prompt="See @n.ipynb"),
    Story(
        "--resume keeps views",
        [read(), read("b.py", limit=2), Restart(), write(), denied(write("b.py"))],
        {**A, "b.py": lines(9, "b")},
    ),
    Story(
        "a link and its target are one file",
        [denied(edit("line 7 ends", path="link/a.py")), read("link/a.py"), write("real/a.py")],
        {"real/a.py": lines(9)},
        setup="ln -s real link",
        beyond_audit=LINKS,
    ),
    Story(
        "a Read through a link to a file counts for the file",
        [read("alias.py", limit=2), denied(write()), read("alias.py"), write()],
        A,
        setup="ln -s a.py alias.py",
        beyond_audit=LINKS,
    ),
    Story(
        "relative paths start from the agent's folder",
        [
            *(bash("cd sub"), as_typed(read("./x/../a.py")), as_typed(write("a.py"))),
            denied(as_typed(write("../a.py"))),
        ],
        {**A, "sub/a.py": lines(5, "sub")},
    ),
    Story(
        "a path may start with a tilde",
        [
            *(as_typed(read("~/notes", limit=2)), denied(as_typed(write("~/notes")))),
            *(as_typed(read("~/notes")), as_typed(write("~/notes"))),
        ],
        setup="seq 5 > ~/notes",
    ),
    *(
        Story(
            f"a file with {name} behaves like a plain one",
            [
                *(read(limit=3), edit("é 1 ends here\né 2"), denied(edit("é 8 ends"))),
                *(denied(write()), FOLLOW, write()),
            ],
            {"a.py": content},
        )
        for name, content in {
            "CRLF": lines(9, "é").replace("\n", "\r\n"),
            "a BOM": "\ufeff" + lines(9, "é"),
            "UTF-16": ("\ufeff" + lines(9, "é").replace("\n", "\r\n")).encode("utf-16-le"),
            "odd line breaks": lines(9, "é").replace("é 5", "\f\u2028\r5") + "\tno newline  ",
        }.items()
    ),
    Story(
        "straight quotes match curly ones",
        [
            *(read(limit=1), edit('"one"', '"uno"'), denied(edit("it's", "it isn't"))),
            *(FOLLOW, edit('"two"', '"dos"'), write()),
        ],
        {"a.py": "say “one”\nsay “two”\nit’s three\n"},
    ),
    Story(
        "a name need not be ASCII",
        [denied(write("문서/café ü.txt"), "문서/café ü.txt"), FOLLOW, write("문서/café ü.txt")],
        {"문서/café ü.txt": lines(4)},
    ),
    Story(
        "a binary file is for the user to decide",
        [asked(write("data"), "is a binary file")],
        {"data": b"\0\1\2"},
        beyond_audit="the client refuses the Write itself",
    ),
    Story(
        'edit = "full" holds Edit to the rule of Write',
        [read(limit=5), denied(edit("line 2 ends")), FOLLOW, edit("line 2 ends")],
        A,
        config='edit = "full"',
        beyond_audit="the audit applies the default config",
    ),
    Story(
        "exempt files are free",
        [write("build/out.js"), denied(write())],
        {**A, "build/out.js": lines(3)},
        config='exempt = ["build/**"]',
        beyond_audit="the audit applies the default config",
    ),
    Story('mode = "ask" leaves it to the user', [asked(write())], A, config='mode = "ask"'),
    Story("a bad config leaves the guard on", [denied(write())], A, config='mode = "of"'),
    Story(
        "a hold covers only a command that names the file",
        [
            *(denied(write()), denied(bash("echo x >> a.py"), "was denied")),
            bash("find . -name __pycache__ -prune -exec rm -rf {} +; ls *.txt | xargs rm"),
            *(denied(bash("rm a.py"), "was denied"), bash("rm -f *.py")),
        ],
        {"a.py": lines(40), "old.txt": "x\n"},
    ),
    Story(
        "a hold ends with the turn",
        [
            *(denied(write()), denied(bash("mv a.py b.py")), Restart()),
            *(bash("mv a.py b.py"), denied(write("b.py"))),
        ],
        {"a.py": lines(40)},
    ),
    Story(
        "one search lifts the denial of a change in place, and its hold",
        [
            denied(bash("sed -i.bak 's/line 3 /x /' a.py"), "`grep -n PATTERN a.py`"),
            *(denied(bash("rm a.py")), bash("grep -n 'line 3 ' a.py")),
            *(bash("sed -i.bak 's/line 3 /x /' a.py"), bash("echo y >> a.py; mv a.py b.py")),
        ],
        {"a.py": lines(40)},
    ),
    Story(
        "a file of secrets is to be appended to, and not read",
        [
            denied(bash("cp .env.example .env"), "Append what is missing"),
            *(denied(bash("rm .env")), asked(bash("cp .env.example .env"), "holds secrets")),
            *(bash("echo PORT=1 >> .env"), denied(write(".env.example"), "Read it first")),
        ],
        {".env": "KEY=mine\n", ".env.example": "KEY=\nPORT=\n"},
    ),
    Story(
        "what a message's Write types counts for its Edit, and for no other file",
        [[write("new.py", lines(3)), edit("line 2 ends", path="new.py"), denied(edit("line 2 "))]],
        {"a.py": lines(40)},
    ),
    Story(
        "an Edit that the user refuses does not pass when it is sent again",
        [asked(edit("line 3 ends here", "line 3 ends here\nmore"))] * 2,
        {"a.py": lines(40)},
        config='mode = "ask"',
        beyond_audit="in warn mode the first goes through",
    ),
]
