"""PowerShell forms that test_against_powershell.py cannot run: Windows, limits and the scan."""

import pytest

from readfirst.quick.core.files import Files
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.shell.names import named
from readfirst.quick.shell.programs import BASH, POWERSHELL, PROGRAMS
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse
from readfirst.shell.powershell.cmdlets import HANDLERS

COMMIT = "git commit -m @'\nDon't rm it > now\n\nBy: A <a@example.com>\n'@"


class WindowsFiles(Files):
    home = r"C:\Users\me"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"'x' > src\a.py", r"replace C:\work\src\a.py"),
        (r"sc d:\other\a.py x", r"replace D:\other\a.py"),
        (r"sc \\server\share\a.py x", r"replace \\server\share\a.py"),
        (r"cd src; 'x' > ..\a.py", r"replace C:\work\a.py"),
        (r"cd src; [IO.File]::WriteAllText('a.py', 'x')", r"replace C:\work\a.py"),
        (r"sc $env:USERPROFILE\a x; sc ~\b x", r"replace C:\Users\me\a, replace C:\Users\me\b"),
        (r"cp src\a.py lib\ -Force", r"replace C:\work\lib\a.py"),
        ("mv a b", ""),
        ("$has = Test-Path a; if (-not $has) { sc a x }", r"other write C:\work\a"),
        ("rm -Recurse -ErrorAction Ignore build", r"remove C:\work\build"),
        ("'x' | tee -a log", r"other write C:\work\log"),
        ("rm a -wi; Remove-Item Env:TOKEN; sc $unknown x; sc @options", ""),
        ("iex 'sc a x'; pwsh -NoProfile -Command 'ri b'", r"replace C:\work\a, remove C:\work\b"),
        (r"git -C lib restore a.py", r"other write C:\work\lib\a.py"),
    ],
)
def test_on_windows(command, expected):
    effects = analyse(command, r"C:\work", WindowsFiles(), POWERSHELL)
    assert ", ".join(f"{change.kind} {change.path}" for change in effects.changes) == expected
    assert effects.gave_up == ""


@pytest.mark.parametrize(
    ("command", "doomed"),
    [
        ("Remove-Item sub -Recurse", True),
        ("Remove-Item 'sub/*.py'", True),
        ("gci -Recurse -Filter *.PY | Remove-Item", True),
        ("Remove-Item * -Include *.py -Recurse", True),
        ("foreach ($f in gci sub) { Clear-Content $f.FullName }", True),
        ("python -c \"open('sub/a.py', 'w')\"", True),
        ("function Clean { Remove-Item sub/a.py }; Clean", True),
        ("gci *.py | Remove-Item", False),
        ("gci -Recurse -Include *.pyc, *.tmp | Remove-Item", False),
        ("gci -Recurse | ? { $_.Name -like '*.tmp' } | Remove-Item", False),
        ("Remove-Item * -Include *.tmp -Recurse", False),
        ("Set-Content list.txt (gci -Recurse)", False),
    ],
)
def test_what_dooms_a_file(sandbox, command, doomed):
    path = sandbox.put("sub/a.py", "text\n")
    effects = analyse(command, str(sandbox.project), Disk(), POWERSHELL)
    assert any(path.is_relative_to(each.path) for each in effects.doomed) is doomed


@pytest.mark.parametrize(
    "command",
    [
        *("Get-Content a -TotalCount 5", "GCI -r | ? { $_.Length -gt 9 } | select Name", "'a > b'"),
        *("git status 2>&1; git log -3 2>$null", "$n = (gc a).Count; $n", "cd sub && ls"),
        *("if (Test-Path a) { gc a } else { 'none' }", "foreach ($f in gci) { sls x $f }"),
        *("gc a <# > b #> # > c", "gc `\r\n a"),
    ],
)
def test_read_only(command):
    assert CommandLine(command, POWERSHELL).is_read_only


@pytest.mark.parametrize(
    "command",
    [
        *("ls; ri a", "ls & ri a", "& $program", ". ./setup.ps1", r".\ls", "gc (ri a)", "ls >a"),
        *('"$(ri a)"', '@"\n$(ri a)\n"@', "$x = ri a", "$x=ri a", "$f.Text = ri a", "return ri a"),
        *("(gi a).Delete()", "$f.Delete()", "gci | % Delete", "gci | ? { ri $_ }", "iex $code"),
        *("if ($x) { 1 } ri a", "foreach ($f in ri a) {}", "[IO.StreamWriter]'a'", "ls\rri a"),
        *(
            "${C:\\a} = 1",
            "@{ k = ri a }",
            "echo 'a’; ri a; echo ‘b'",
            '"\\"; ri a; "\\"',
            "7z x a",
        ),
    ],
)
def test_not_provably_read_only(command):
    assert not CommandLine(command, POWERSHELL).is_read_only


@pytest.mark.parametrize("command", [COMMIT, "$r = dotnet build 2>&1; $r | select -Last 3"])
def test_the_parser_is_not_loaded_for_what_only_looks_like_a_write(command):
    assert not CommandLine(command, POWERSHELL).could_write
    assert not CommandLine(command, POWERSHELL).could_remove


def test_foreign_text():
    assert CommandLine("Move-Item a b", POWERSHELL).brings_foreign_text
    assert CommandLine("git show HEAD:a | Set-Content a", POWERSHELL).brings_foreign_text
    assert not CommandLine("Get-Date | Set-Content a", POWERSHELL).brings_foreign_text


def test_names_follow_the_folder_and_take_backslashes():
    paths, _ = named(
        CommandLine(r"Set-Location -Path src; gc lib\a.py,b.py", POWERSHELL), "/p", Files()
    )
    assert {"/p/src/lib/a.py", "/p/src/b.py"} <= set(paths)


@pytest.mark.parametrize(
    "command",
    [
        "@'\n" + "x $y `z 'w\n" * 90_000 + "'@ > a",
        "echo " + "x" * 1_000_000 + " > a",
        "'x' > a; " + "echo x; " * 90_000,
        "'x' > a; echo 'unclosed )",
    ],
    ids=range(4),
)
def test_a_huge_or_broken_command_is_judged_as_far_as_it_goes(command):
    assert CommandLine(command, POWERSHELL).could_write
    assert [change.path for change in analyse(command, "/p", Files(), POWERSHELL).changes] == [
        "/p/a"
    ]


@pytest.mark.parametrize(
    "command",
    [
        "(" * 2000 + "1 > b" + ")" * 2000,
        "$x = 'ab'; " + "$x = $x + $x; " * 60 + "1 > b",
        "$x = gc a; " + "$x = $x, $x; " * 60 + "1 > b",
        "foreach ($a in 1, 2, 3, 4, 5, 6, 7, 8, 9) { " * 6 + "1 > b" + " }" * 6,
        "if (1 > b",
    ],
    ids=range(5),
)
def test_a_command_past_the_limits_says_so(command):
    assert analyse(command, "/p", Files(), POWERSHELL).gave_up


def test_each_handler_in_the_registry_exists():
    cmdlets = {program.handler for program in PROGRAMS[POWERSHELL].values()}
    shared = {program.handler for program in PROGRAMS[BASH].values()}
    assert cmdlets - shared - {"for_each"} == HANDLERS.keys() - shared
