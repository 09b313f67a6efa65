"""Forms that the grammar in test_against_bash.py does not build."""

import pytest

from readfirst.quick.core.changes import IN_PLACE, REPLACE
from readfirst.quick.core.files import Files
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.shell.programs import PROGRAMS, ZSH
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse
from readfirst.shell.bash.builtins import HANDLERS
from readfirst.shell.command import Command
from readfirst.shell.handlers import handler
from tests.harness.steps import bash

pytestmark = pytest.mark.posix


@pytest.fixture
def effects(sandbox):
    for name in ("a", "b", "sub/a", "sub/c", "new/sub/a", "[id]/page"):
        sandbox.put(name, "text\n")
    (sandbox / "link").symlink_to("a")
    return lambda command: analyse(command, str(sandbox.project), Disk())


def listed(changes, sandbox):
    return ", ".join(f"{c.kind} {c.path.removeprefix(f'{sandbox.project}/')}" for c in changes)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo x > link", "replace a"),
        ("mv b link", ""),
        ("sort a > a", "replace a"),
        ("cp a t; sort t > a", "in place a"),
        ('echo "$(jq . a)" > a', "in place a"),
        ("sort -o a a", "in place a"),
        ("sort -o a b", ""),
        ("grep x a | sponge a", "in place a"),
        ("gawk -i inplace '{print}' a b", "in place a, in place b"),
        ("sed -i '' s/x/y/ a", "in place a"),
        ("sed --in-place -n -f script a", "in place a"),
        ("sed -i '1i title; 2d' a", ""),
        ("sed -i '' '$a\\\nend\n' a", ""),
        ("sed -i '1i title\n2d' a", "in place a"),
        ("sed -i '1i title\\\\\n2d' a", "in place a"),
        ("sed -n -i '1i title' a", "in place a"),
        ("sed -i -e '1i title' -e 2d a", "in place a"),
        ('sed -i "1i $(make title)" a', "in place a"),
        ("sed -i '9i middle' a", "in place a"),
        ("yq -i '.x = 1' a", "in place a"),
        ("dd if=b of=a", "replace a"),
        ("install -m 644 b a", "replace a"),
        ("ln -sf b a", "replace a"),
        ("ln -s b a", ""),
        ("rsync -a b a", "replace a"),
        ("cp -r new/sub .", "replace sub/a"),
        ("cp -r new/. .", "replace sub/a"),
        ("cp new/sub .", ""),
        ("cp -i b a; cp -u b a; cp --backup b a; mv -fn b a", ""),
        ("mv -nf b a", "replace a"),
        ("cp {b,a}", "replace a"),
        ("cp sub/* .", ""),
        ('cp "$unknown" a', "replace a"),
        ("mv a a.old && echo x > a", ""),
        ("mv a moved; echo x > moved", "replace a"),
        ("rm a; echo x > a", "replace a"),
        ("rm -rf sub; mkdir sub; echo x > sub/a", ""),
        ("make && cp built a", "replace a"),
        ("git clone x y && cd y && echo x > a", ""),
        ("cd nowhere; echo x > a", "replace a"),
        ('cd "$dir"; echo x > a', ""),
        ("cd sub | true; cd sub & echo x > a", "replace a"),
        ("pushd sub; : > c; popd; : > b", "replace sub/c, replace b"),
        ("cd sub; cd -; : > a", "replace a"),
        ("if make; then cd sub; fi; : > a", ""),
        ("f=a; read f; : > $f", ""),
        ("f=a; bash -c ': > $f'", ""),
        ("export f=a; bash -c ': > $f'", "replace a"),
        ("f=a sh -c ': > $f'; sh -c ': > $1' _ b", "replace a, replace b"),
        ("f=b; f=a : > $f", "replace b"),
        ("bash <<EOF\necho x > a\nEOF", "replace a"),
        ("go() { cd sub; }; go; echo x > a", ""),
        ("for f in a b; do sed -i s/x/y/ $f; done", "in place a, in place b"),
        ("for f in *; do : > $f; done", ""),
        ("echo $(echo x > a)", "replace a"),
        ('echo "$(date)" > a', "replace a"),
        ("make 2> a; make | tee b", ""),
        ("echo x >&2; echo x >& a", "replace a"),
        ("sudo -u me tee a < b", "replace a"),
        ("git mv -f b a; git show HEAD:b > b", ""),
        ("ssh host 'echo x > a'; docker exec c sh -c ': > a'", ""),
        ("echo 'unclosed > a", ""),
        ('echo "v$(< b)" > a; kill -0 $(<b) 2> sub/c', "replace a"),
        ("ls a || cp b a; cat a 2>/dev/null || cp b a", ""),
        ("ls nothing || cp b a", "replace a"),
        ("if [[ ! -f a && -f b ]]; then cp b a; fi; [ ! -f a -a -f b ] && cp b a", ""),
        ("[ -d sub ] || mkdir sub; test -f b && : > b; cp b a", "replace a"),
        ("if [ -f a ]; then exit; fi; cp b a", ""),
        ("make || exit 1; cp b a", "replace a"),
        ("case $x in y) cp b a;; esac; : > b", "replace b"),
        ("cd nowhere || exit; echo x > a", ""),
        ("set -e; cd nowhere || true; if false; then :; fi; echo x > a", "replace a"),
        ("echo == a ==; echo x > a", "replace a"),
        ("echo x > a && echo ${x%% #*}", "replace a"),
        ('[ \\( x = x \\) ]; [[ $x =~ "a"(.*) ]]; echo x > a', "replace a"),
        ("make > t && mv t a; exec > >(tee b) 2>&1", "replace a"),
        ("set -e; cp -r sub lib; cp lib/c z; : > a", "replace a"),
        ("if [[ ! -f a ]]; then cp b a; fi; echo == done ==", ""),
        ("cat > [id]/page <<EOF\nx\nEOF", "replace [id]/page"),
        ("sed -i s/x/y/ [id]/page", "in place [id]/page"),
        ("cp a a.bak; make; cp a.bak a; cp b t; make; mv t b", ""),
        ("sed -i.bak s/x/y/ a; make; mv a.bak a", ""),
        ("sed --in-place=.bak s/x/y/ a; make; cp a.bak a", ""),
        ("perl -pi~ -e s/x/y/ a; make; mv a~ a", ""),
        ("cp a t && cp b a && make; cp t a", ""),
        ("mv a t; echo x > a; make; mv t a", ""),
        ("cat a > t; cp b a; make; cat t > a", ""),
        ("cp b a; cp a t; make; cp t a", "replace a"),
        ("sed -i s/x/y/ a; cp a t; make; cp t a", "in place a"),
        ("cp a t; cp b a; make", "replace a"),
        ("sed -i.bak s/x/y/ b; mv b.bak a", "in place b, replace a"),
        ("cp a t; sed -i s/x/y/ t; mv t a", "in place a"),
        ("cp a t; echo x > t; mv t a", "replace a"),
    ],
)
def test_what_is_judged(effects, sandbox, command, expected):
    judged = [change for change in effects(command).changes if change.kind in (REPLACE, IN_PLACE)]
    assert listed(judged, sandbox) == expected
    assert CommandLine(command).could_write or not judged


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm -rf sub nothing b", "remove sub, remove b"),
        ("rm sub/*", "remove sub/a, remove sub/c"),
        ("rm link", "remove link"),
        ("mv a b sub", "replace sub/a, remove a, remove b"),
        ("mv a nowhere; mv b nowhere", "remove a, replace a, remove b"),
        ('mv a "$unknown"', "remove a"),
        ("git -C sub worktree remove --force ../new", "remove new"),
        ("git checkout main -- a; git restore --staged b", "other write a"),
        ("git show HEAD:a > a; make > nothing", "other write a"),
        ("echo x >> a; curl -so b example.com", "other write a, other write b"),
        ("for f in sub/*; do : > $f; done", "other write sub/a, other write sub/c"),
        ("cp sub/* .", "other write a"),
        ("find . -name c -delete", "remove sub/c"),
        ("find new -type f -delete", "remove new/sub/a"),
        ("find new -type d -name sub -exec rm -r {} +", "remove new/sub"),
        ("find sub -name a | xargs sed -i s/x/y/", "other write sub/a"),
        ("rsync -a --delete new/sub/ sub", "remove sub/c, replace sub/a"),
    ],
)
def test_every_effect_is_reported(effects, sandbox, command, expected):
    assert listed(effects(command).changes, sandbox) == expected
    assert CommandLine(command).could_write or CommandLine(command).could_remove


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (": > a", ""),
        ("cat > a <<'E'\n$x\nE", "$x\n"),
        ("echo one > a; echo two >> a", "one\ntwo\n"),
        ("printf '%s\\n' x y > t && mv t a", "x\ny\n"),
        ("echo one > a; make >> a", None),
        ("echo one > a; sed -i s/one/two/ a", None),
        ("echo $unknown > a", None),
        ("echo * > a", None),
        ('cat "$unknown" > a', None),
        ("cp b a", None),
        ("{ echo one; cd $x && echo two; } > a", None),
    ],
)
def test_the_new_text_is_given_only_where_all_of_it_is_known(effects, command, expected):
    assert effects(command).changes[0].new_text == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((each, []) for each in ("truncate -s 0 a", "dd if=b of=a", "ln -sf b a", "cat a > a")),
        ("sed -i s/x/y/ b; cp b a", []),
        ("echo x >> b; mv b a", ["b"]),
        ("cat b sub/c > a", ["b", "sub/c"]),
    ],
)
def test_which_files_a_replaced_file_then_holds_whole(effects, sandbox, command, expected):
    [change] = [change for change in effects(command).changes if change.kind == REPLACE]
    assert list(change.parts) == [str(sandbox / name) for name in expected]


def test_each_handler_in_the_registry_exists():
    wanted = {program.handler for program in PROGRAMS[ZSH].values()}
    unknown = {name for name in wanted if handler(name) is Command.run_unknown}
    assert unknown - {"", "eval", "shell"} == HANDLERS.keys()


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.py <<EOF\n" + "x $y `z` 'w\n" * 90_000 + "EOF",
        "echo '" + "x" * 1_000_000 + "' > a.py",
        "echo " + "x" * 1_000_000 + " > a.py",
        ": > a.py; " + "echo x > b; " * 90_000,
        "true && " * 1000 + ": > a.py",
    ],
    ids=range(5),
)
def test_a_huge_command_is_still_judged(session, command):
    assert session.do(bash(command), output="not run") == "deny"


@pytest.mark.parametrize(
    "command",
    [
        "( " * 1000 + ": > b" + " )" * 1000,
        "echo " + "$(echo " * 1000 + "> b" + ")" * 1000,
        "echo 'unclosed > b",
        "x=ab; " + "x=$x$x; " * 60 + ": > b",
        "for a in {1,2}{1,2}{1,2}{1,2}{1,2}{1,2}; do " * 4 + ": > b; " + "done; " * 4,
    ],
    ids=range(5),
)
def test_a_command_past_the_limits_passes_with_a_note(session, command):
    assert session.do(bash(command), output="not run") == "passes"
    assert "not fully checked" in session.answer["systemMessage"]


def test_nothing_is_run_to_find_out(effects, sandbox):
    assert effects("echo x > $(touch ran; python -c 'print(1)')").changes == []
    assert not (sandbox / "ran").exists()


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("echo x > src/a.py", r"C:\work\src\a.py"),
        ("echo x > /d/other/a.py", r"D:\other\a.py"),
        (r"cd 'c:\work\src' && echo x > ../a.py", r"C:\work\a.py"),
    ],
)
def test_windows_paths(command, path):
    assert [change.path for change in analyse(command, r"C:\work", Files()).changes] == [path]
