"""Which lines real commands are credited with."""

import pytest

from readfirst.quick.shell.line import CommandLine
from readfirst.quick.shell.names import named
from readfirst.quick.shell.views import views
from readfirst.quick.system.disk import Disk

FILES = {
    "a.py": "import os\n\tone: 1\n12 two\n",
    "b.py": "import os\nthree",
    "my dir/c-1-d.txt": "four\r\n  five  \r\nsix\r\n",
}
A, B, C = {"import os", "\tone: 1", "12 two"}, {"import os", "three"}, {"four", "  five", "six"}
DIFF = "git init -q; git add a.py; git -c user.name=t -c user.email=t@example.com commit -qm x"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat b.py a.py", {"a.py": A, "b.py": B}),
        ("head *.py", {"a.py": A, "b.py": B}),
        ("cat *.py | head -2", {"a.py": {"import os", "\tone: 1"}}),
        ("wc -l a.py; cat b.py", {"b.py": B}),
        ("cat < a.py", {"a.py": A}),
        ("awk '{print NR\": \"$0}' a.py", {"a.py": A}),
        ("cat 'my dir'/*", {"c-1-d.txt": C}),
        ('d="my dir"; (cd "$d" && cat -n c*); cat b.py', {"c-1-d.txt": C, "b.py": B}),
        ("for n in a b; do cat $n.py; done", {"a.py": A, "b.py": B}),
        ("bash -c 'cd my\\ dir; tail -1 c-1-d.txt'", {"c-1-d.txt": {"six"}}),
        ("python3 -c \"print(open('a.py').read())\"", {"a.py": A}),
        ("grep -rn -A1 four .", {"c-1-d.txt": {"four", "  five"}}),
        ("grep -r one .", {"a.py": {"\tone: 1"}}),
        ("find . -name 'a.*' -print -exec cat {} ';'", {"a.py": A}),
        (f"{DIFF}; echo new >> a.py; git diff -U1", {"a.py": {"12 two", "new"}}),
        ("grep -o one a.py; grep -c . b.py; grep -l os *.py; ls -R", {}),
        ("tr a-z A-Z < a.py; cut -c1-4 b.py", {}),
        ("echo three", {}),
        ("grep -C 2 -n one a.py", {"a.py": A}),
        ("printf 'x\\nimport os\\nimport os' > c; cat c; wc -l a.py", {"c": {"x", "import os"}}),
        ("printf '\\033[31mred\\n' > c; cat c", {"c": {"\x1b[31mred"}}),
        ("tar -C 'my dir' -cf x.tar .; cat b.py", {"b.py": B}),
        ("cd my\\ dir; cd - >/dev/null; cat b.py", {"b.py": B}),
        ("pushd my\\ dir; popd; cat b.py", {"b.py": B}),
        ("grep -n os a.py; grep -n os b.py", {"a.py": {"import os"}, "b.py": {"import os"}}),
        ("wc -l a.py; grep os b.py", {}),
        ('cat "$(echo .)/b.py"', {"b.py": B}),
        ("awk '{printf \"%3d | %s\\n\", NR, $0}' a.py", {"a.py": A}),
        ("grep -n --color=always one a.py", {"a.py": {"\tone: 1"}}),
        ('for f in $(ls | grep ^b); do echo "── $f (2 lines) ──"; cat $f; done', {"b.py": B}),
    ],
)
def test_credit(sandbox, command, expected):
    for name, content in FILES.items():
        sandbox.put(name, content)
    output, disk = sandbox.shell(command).out.rstrip(), Disk()
    found = views(output, *named(CommandLine(command), str(sandbox.project), disk), disk)
    assert {view.path.rpartition("/")[2]: set(view.lines) for view in found} == expected
