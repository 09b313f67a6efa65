"""Commands built from a grammar, and run in real PowerShell.

The analyser must name exactly the files that PowerShell overwrote or removed with a known form.
"""

import json
import random

import pytest

from readfirst.quick.core.changes import IN_PLACE, OTHER_WRITE, REMOVE, REPLACE
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse
from tests.harness.powershell import find_pwsh

pytestmark = pytest.mark.posix

# F is the file, A its absolute path in quotes, S another file, and T a name that is not taken.
REPLACES = [
    *("'x' > <F>", "'x'><F>", "echo x ><F>", "echo x y 1> <F>", "'x' *> <F>", "'x' 2>&1 > <F>"),
    *("$null > <F>", "Set-Content <F> x", "SET-CONTENT -Value 'x','y' -Path <F>"),
    *("set-content -Pat <F> -Va x -NoNew", "Set-Content -LiteralPath:<F> -Enc utf8 'it''s'"),
    *("'x' | Set-Content <F> -ErrorAction Stop", '"a`n$(1)""" | Out-File <F> -Encoding utf8'),
    *("Out-File -FilePath <F> -InputObject x -Append:$false", "'x' |\n Out-File `\n <F>"),
    *("@'\n$x > <S>\n\n'@ | Set-Content <F>", '$t = 1; Set-Content <F> @"\n"$t" `$t\n"@'),
    *("Clear-Content <F>", "clc -lp <F>", "'x' | Tee-Object <F> | Out-Null", "Copy-Item <S> <F>"),
    *("cpi -Dest <F> <S>", "Get-Content <S> | Set-Content <F>", "gc <S> -Raw > <F>"),
    *("Copy-Item <S> <T>; Move-Item <T> <F> -Force", "ni <F> -Force -Value x", "ni -Fo <F>"),
    *("[IO.File]::WriteAllText(<A>, 'x')", "[system.io.file]::WriteAllLines(<A>, @('x', 'y'))"),
    *(
        "[IO.File]::Copy((Resolve-Path <S>), <A>, $true)",
        "Get-Content <F> > <F>",
        "(gc <F>) -replace 'a' > <F>",
        "cp /dev/null <A>",
    ),
    *("Remove-Item <F>; 'x' > <F>", "foreach ($p in <A>, 'new') { Set-Content $p x }"),
    "<A> | % { 'x' > $_ }",
    "('x', 'y') -join ',' | Set-Content <F>",
    *("$h = @{ a = 1; b = 'x' }; $h.b > <F>", "& 'Set-Content' <F> x", "Set-Content <T>,<F> x"),
]
IN_PLACES = [
    *("(Get-Content <F>) -replace 'old', 'new' | Set-Content <F>", "sed '-i.bak' s/o/n/ <A>"),
    *(
        "(gc <F> -Raw).Replace('old', 'new') | Out-File <F>",
        '(gc <F>) | % { "new $_" } | Out-File <F>',
    ),
    "$c = Get-Content <F>; $c = $c -replace 'old', 'new'; Set-Content <F> $c",
    "$c = @(gc <F>); $c[0] = 'new'; $c | Set-Content <F>",
    "[IO.File]::WriteAllText(<A>, [IO.File]::ReadAllText(<A>).Replace('old', 'new'))",
    "gc <F> | Where-Object { $_ -ne 'old' } > <T>; Move-Item -Force <T> <F>",
    "Set-Content <F> ('new', (Get-Content <F>))",
]
OTHER_WRITES = [
    *("'x' >> <F>", "Add-Content <F> x", "'x' | Out-File <F> -App", "Get-Date > <F>"),
    *("'x' | Tee-Object -Append <F>", "Get-Date | Export-Csv <F>", "Write-Error x 2> <F>"),
    *("Get-ChildItem <F> | % { Set-Content $_.FullName x }", "$d = Get-Date; Set-Content <F> $d"),
]
REMOVES = [
    *("Remove-Item <F>", "del -Force -LiteralPath <F>", "rm -f <A>", "Move-Item <F> <T>"),
    *(
        "Rename-Item <F> -NewName <N>",
        "gci <F> | ri",
        "<A> | Remove-Item",
        "[IO.File]::Delete(<A>)",
    ),
]
HARMLESS = [
    *("Get-Content <F>", "'a > ' + <A>", "echo a><N>", "echo 1 # > <F>\n1", "<# > <F> #> 1"),
    *("@'\n1 > <F>\n'@", "Set-Content <F> x -WhatIf", "Move-Item <S> <F>", "New-Item <F>"),
    *(
        "try { 'x' | Out-File <F> -NoClobber } catch {}",
        "Copy-Item <F> <T>",
        "gc <F> 2>$null > $null",
    ),
    "Copy-Item nowhere <F>",
    *("'x' | Tee-Object -Variable v", "Select-String old <F>", "git --version --x=1 -- *.py"),
    *("$b = { 'x' > <F> }", "gci <F> | ? { $_.Length -gt 1 } | select Name"),
]
FORMS = [
    *((REPLACE, form) for form in REPLACES),
    *((IN_PLACE, form) for form in IN_PLACES),
    *((OTHER_WRITE, form) for form in OTHER_WRITES),
    *((REMOVE, form) for form in REMOVES),
    *((None, form) for form in HARMLESS),
]
WRAPS = [
    *("<C>", "<C>", "& { <C> }", "if ($true) { <C> }", "if ($false) { 1 }\nelse {\n<C>\n}"),
    *("foreach ($n in 1) { <C> }", "try { <C> } catch { throw } finally { 1 }", "$r = $(<C>)"),
    *("1 | ForEach-Object { <C> }", "ls | Out-Null\r\n<C>"),
    *("Push-Location twin; Pop-Location; <C>", "if ($false) {} elseif ($true) { <C> }"),
]
RUN_ALL = """
foreach ($case in Get-Content -Raw $args[0] | ConvertFrom-Json) {
    Set-Location $case.cwd
    try { & ([scriptblock]::Create($case.command)) *> $null }
    catch { "FAILED $($case.command): $_" }
}
"""


def build(rng, root, form):
    """Make a folder with a file in it, and a command that applies the form to the file."""
    name = rng.choice(["f.py", "f 1.txt", "é.md", "1.txt"])
    path = root / rng.choice(["", "sub"]) / name
    for folder in ("sub", "twin"):
        (root / folder).mkdir(parents=True)
    path.write_text("old\n")
    (root / "source").write_text("source\n")
    start, cwd = rng.choice([("", root), ("cd sub; ", root / "sub"), ("sl -Path .\\twin\n", None)])
    near = path.name if cwd == path.parent else f"../{path.relative_to(root)}"
    near = str(path.relative_to(root)) if cwd == root else near
    backslashed = near.replace("/", "\\")
    spellings = [f"'{near}'", f'"{backslashed}"', f"'{path}'", "$File", '"${file}"', '"$PWD/$file"']
    spellings += [f".\\{backslashed}".replace(" ", "` "), f"$dir\\{name}".replace(" ", "` ")]
    spellings += [f"(Join-Path $dir '{name}')"]
    words = {"F": rng.choice(spellings), "A": f"'{path}'", "N": "renamed"}
    words |= {"S": f"'{root}/source'", "T": f"'{root}/temp'"}
    command = rng.choice(WRAPS).replace("<C>", form)
    for letter, word in words.items():
        command = command.replace(f"<{letter}>", word)
    return path, f"$file = '{near}'; $dir = '{path.parent}'; {start}{command}"


def test_the_analyser_names_exactly_what_powershell_changes(sandbox):
    pwsh, env = find_pwsh()
    cases = []
    for seed, (kind, form) in enumerate(FORMS * 4):
        root = sandbox / str(seed)
        path, command = build(random.Random(seed), root, form)
        cases.append((kind, path, command, root, analyse(command, str(root), Disk(), "powershell")))
    listed = [{"command": command, "cwd": str(root)} for _, _, command, root, _ in cases]
    arguments = sandbox.put("run.ps1", RUN_ALL), sandbox.put("cases.json", json.dumps(listed))
    done = sandbox.run(pwsh, "-NoProfile", "-NonInteractive", "-File", *arguments, env=env)
    assert (done.returncode, "FAILED" in done.out) == (0, False), done.out + done.err

    for kind, path, command, _, effects in cases:
        now = path.read_text() if path.exists() else None
        assert (now != "old\n", now is None) == (kind is not None, kind == REMOVE), command
        assert effects.gave_up == "", command
        changes = [change for change in effects.changes if change.path == str(path)]
        assert (changes[-1].kind if changes else None) == kind, command
        if now is None or not now.startswith("old"):
            assert str(path) in [each.path for each in effects.doomed], command
        if kind:
            assert changes[-1].new_text in (None, now), command
            assert getattr(
                CommandLine(command, "powershell"),
                "could_remove" if kind == REMOVE else "could_write",
            ), command
            assert not CommandLine(command, "powershell").is_read_only, command
