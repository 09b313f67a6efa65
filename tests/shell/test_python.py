"""Typed Python. Each script is also run, to show that the analyser is right about it."""

import subprocess
import sys

import pytest

from readfirst.quick.core.changes import IN_PLACE, REPLACE
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse
from tests.harness.steps import bash

pytestmark = pytest.mark.posix

IMPORTS = "import json, os, pathlib, re, shutil, sys, textwrap\nfrom pathlib import Path\n"
REPLACES = [
    "Path('sub/a').write_text('x')",
    "pathlib.Path('sub', 'a').write_bytes(b'x')",
    "root = Path('sub'); p = root / 'a'; text = 'x'; p.write_text(text + '\\n', encoding='utf-8')",
    "name = 'a'; open(f'sub/{name}', 'w').write(f'{name} = 1')",
    "p: str = os.path.join('sub', 'a')\nwith open(p, mode='w') as f:\n f.write('x'); f.write('y')",
    "with Path('sub/a').open('w') as f:\n print('x', file=f)",
    "f = open(file='sub/a', mode='wb')\nf.write('x'.encode())\nf.close()",
    "open('sub/a', 'w').close()",
    "Path('sub/a').write_text(data=textwrap.dedent('''\n  x\n''').lstrip())",
    "Path('sub/a').write_text('\\n'.join(['x', 'y']) + '\\n')",
    "print(open('sub/a').read()); open('sub/a', 'w').write('x')",
    "if __name__ == '__main__':\n p = Path('sub/a')\n p.write_text('x')",
    "try:\n Path('sub/a').write_text('x')\nfinally:\n print('done')",
    "if not Path('d').exists():\n os.mkdir('d')\nPath('sub/a').write_text('x')",
    "p = Path('sub/a'); p.unlink(); p.write_text('x')",
    "p = 'sub/a'; [p for p in ['new']]; open(p, 'w').write('x')",
    "open('sub/a', 'w').write(open('sub/a').read() + 'x')",
]
COPIES = [
    "shutil.copy('b', 'sub/a')",
    "Path('sub/a').write_text(Path('b').read_text())",
    "Path('t').write_text('x'); os.replace('t', 'sub/a')",
    "Path('b').replace('sub/a')",
]
IN_PLACES = [
    "p = Path('sub/a'); t = p.with_suffix('.t'); t.write_text(p.read_text() * 2); os.replace(t, p)",
    "p = Path('sub/a'); p.write_text(p.read_text().replace('old', 'new'))",
    "s = open('sub/a').read()\nif 'old' in s:\n open('sub/a', 'w').write(re.sub('o', 'n', s))",
    "out = []\nfor line in open('sub/a'):\n out.append(line * 2)\n"
    "with open('sub/a', 'w') as f:\n f.writelines(out)",
    "with open('sub/a') as f:\n d = json.load(f)\nwith open('sub/a', 'w') as f:\n json.dump(1, f)",
    "with open('sub/a', 'r+') as f:\n s = f.read(); f.seek(0); f.write('x' + s)",
    "s = open('sub/a').read()[1:]; Path('t').write_text(s); os.replace('t', 'sub/a')",
]
PASSES = [
    "s = 'x' + open('sub/a').read(); Path('t').write_text(s); os.replace('t', 'sub/a')",
    "print(Path('sub/a').read_text())",
    "open('sub/a', 'r+').read()",
    "open('sub/a', 'a').write('x')",
    "Path('new').write_text('x')",
    "Path('sub/a').write_text(str(sum(range(9))))",
    "json.dump({'x': 1}, open('sub/a', 'w'))",
    "f = open('sub/a', 'w')\ndef log(): f.write(str(id(f)))\nlog()",
    "open(sys.argv[0] and 'sub/a', 'w').write('x')",
    "p = 'sub/a'\nfor p in ['new']:\n open(p, 'w').write('x')",
    "p = 'sub/a'; p += '.bak'; open(p, 'w').write('x')",
    "p = 'sub/a'\nif len(p):\n p = 'new'\nopen(p, 'w').write('x')",
    "p = Path('sub/a')\nif not p.exists():\n p.write_text('x')",
    "try:\n open('sub/a').read()\nexcept OSError:\n open('sub/a', 'w').write('x')",
    "def unused():\n Path('sub/a').write_text('x')",
    "os.chdir('sub'); Path('b').write_text('x')",
    "print(\"Path('sub/a').write_text('x')\", 'b'.replace('b', 'sub/a'))",
    "p = Path('sub/a'); old = p.read_text(); p.write_text('x'); p.write_text(old)",
    "shutil.copy('sub/a', 't'); Path('sub/a').write_text('x'); shutil.move('t', 'sub/a')",
    "if not os.path.exists('sub/a'):\n shutil.copy('b', 'sub/a')",
    "os.remove('sub/a')",
    "p = Path('sub/a'); p.write_text(p.read_text() + 'more')",
    "p = Path('sub/a'); p.write_text(f'{p.read_text()}{id(p)}')",
    "p = Path('sub/a'); p.rename(p.with_suffix('.old')); p.write_text('x')",
    "p = Path('sub/a'); p.replace('old'); p.write_text('x')",
    "if os.path.getsize('sub/a') == 0:\n open('sub/a', 'w').write('x')",
    "p = Path('sub/a')\nif not p.stat().st_size:\n p.write_text('x')",
    "p = Path('sub/a')\nif not p.read_text().strip():\n p.write_text('x')",
    "p = 'sub/a'; [open(p, 'w').write('x') for p in ['new']]",
]


def judged(sandbox, command):
    sandbox.put("sub/a", '"old"\n')
    sandbox.put("b", "other\n")
    changes = analyse(command, str(sandbox.project), Disk()).changes
    assert CommandLine(command).has_typed_python or not changes
    return [change for change in changes if change.kind in (REPLACE, IN_PLACE)]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        *((code, REPLACE) for code in REPLACES + COPIES),
        *((code, IN_PLACE) for code in IN_PLACES),
        *((code, None) for code in PASSES),
    ],
)
def test_what_is_judged(sandbox, code, kind):
    changes = judged(sandbox, f"python3 - <<'PY'\n{IMPORTS}{code}\nPY")
    subprocess.run([sys.executable, "-c", IMPORTS + code], cwd=sandbox.project, check=True)
    path = sandbox / "sub/a"
    assert [(each.kind, each.path) for each in changes] == ([(kind, str(path))] if kind else [])
    if kind:
        assert path.read_text() != '"old"\n'
    if code in REPLACES:
        assert changes[0].new_text == path.read_text()


@pytest.mark.parametrize(
    "command",
    [
        "python3 -c \"open('b', 'w').write('x')\"",
        "cd sub && uv run python -Bc \"open('../b', 'w').write('x')\" | tail",
        "f=b; .venv/bin/python3.12 <<PY\nopen('$f', 'w').write('$unknown')\nPY",
        "cat <<'PY' | python - arg\nopen('b', 'w').write('x')\nPY",
    ],
)
def test_ways_to_give_python_its_code(sandbox, command):
    assert [change.path for change in judged(sandbox, command)] == [str(sandbox / "b")]


@pytest.mark.parametrize("program", ["python run.py", "python -m tool", "python run.py -c"])
def test_a_program_s_input_is_no_code(sandbox, program):
    assert judged(sandbox, f"{program} <<'PY'\nopen('b', 'w').write('x')\nPY") == []


@pytest.mark.parametrize(
    "code",
    [
        "x = [1, 2, 3]\n" * 75_000,
        "x = " + "(" * 5000 + "1" + ")" * 5000,
        "x = 1" + " + 1" * 20_000,
        "x = y" + ".z()" * 900,
        "def (",
        "x = '\0'",
    ],
    ids=["1 MB", "brackets", "operators", "calls", "broken", "NUL"],
)
def test_a_script_that_cannot_be_followed_is_left_to_the_history(session, code):
    command = f"python3 - <<'PY'\n{code}\nopen('a.py', 'w').write('x')\nPY"
    assert session.do(bash(command), output="not run") == "passes"
    assert not session.answer
