"""The shell's table, views and denials, through the PowerShell tool."""

from tests.harness.steps import FOLLOW, Story, Use, bash, denied, edit, lines, read, write

FILES = {"a.py": lines(40), "b.py": lines(9, "b"), "sub/a.py": lines(12, "sub")}


def pwsh(command):
    return Use("PowerShell", {"command": command})


REPLACES = [
    "'new' > a.py",
    r"set-content -Pat .\a.py -Val new",
    "@'\nnew\n'@ | Out-File a.py",
    "Clear-Content a.py",
    "cpi b.py a.py",
    "Move-Item b.py a.py -Force",
    "New-Item a.py -Force",
    r"$f = '..\a.py'; Push-Location sub; 'new' | Tee-Object $f; Pop-Location",
    "[IO.File]::WriteAllText(\"$PWD/a.py\", 'new')",
]
IN_PLACE = "(Get-Content a.py) -replace 'line', 'row' | Set-Content a.py"
PASSES = {
    "appends": "'more' >> a.py; Add-Content b.py more",
    "a command's output": "Get-Date > a.py; Get-ChildItem | Out-File b.py",
    "guarded copies": "if (-not (Test-Path a.py)) { Copy-Item b.py a.py }",
    "a > that is text": "echo 'x > a.py' # > a.py\n@'\n1 > a.py\n'@",
}
WAYS_AROUND = ["'x' >> a.py", "Remove-Item a.py", "Rename-Item a.py old.py"]

STORIES = [
    *(
        Story(
            f"`{command}` needs a full view",
            [read(limit=5), denied(pwsh(command), "seen 5 of the 40"), FOLLOW, pwsh(command)],
            FILES,
        )
        for command in REPLACES
    ),
    Story(
        "a change in place needs some view",
        [denied(pwsh(IN_PLACE)), pwsh("Get-Content a.py"), pwsh(IN_PLACE)],
        FILES,
    ),
    Story(
        "a few lines are enough for a change in place",
        [pwsh("gc a.py -TotalCount 2"), pwsh(IN_PLACE), denied(pwsh("'x' > a.py"))],
        FILES,
    ),
    Story(
        ", ".join(PASSES) + " pass",
        [*map(pwsh, PASSES.values()), denied(pwsh(r"'x' > sub\a.py"))],
        FILES,
    ),
    *(
        Story(
            f"`{command}` is no way around a denial",
            [denied(write()), denied(pwsh(command)), FOLLOW, pwsh(command)],
            FILES,
        )
        for command in WAYS_AROUND
    ),
    Story(
        "a denial leaves other files alone",
        [denied(write()), pwsh("Copy-Item a.py c.py; gci -r -Filter b.* | Remove-Item")],
        FILES,
    ),
    Story(
        "Get-Content is a full view",
        [pwsh(r"Get-Content .\sub\a.py"), write("sub/a.py"), denied(write())],
        FILES,
    ),
    Story(
        "Select-String is a partial view",
        [
            *(pwsh("Select-String 'line 3 ' a.py"), edit("line 3 ends")),
            *(denied(edit("line 30 ends")), denied(write())),
        ],
        FILES,
    ),
    Story(
        "typed text is seen, and views follow a move, in either shell",
        [
            *(pwsh("Set-Content new.py 'one = 1', 'two = 2'"), edit("one", path="new.py")),
            *(bash("cat a.py"), pwsh("Move-Item a.py c.py; Move-Item b.py d.py")),
            *(bash("echo x > c.py"), denied(write("d.py"))),
        ],
        FILES,
    ),
]
