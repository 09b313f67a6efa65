"""Commands built from a grammar, and run in real bash.

The analyser must name exactly the files that bash overwrote with a form from the rule's table.
"""

import random
import shlex
import subprocess
from pathlib import Path

import pytest

from readfirst.quick.core.changes import IN_PLACE, REPLACE
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse

pytestmark = pytest.mark.posix

REPLACES = [
    *("echo x > {f}", "echo x >{f}", "> {f} echo x", "echo x 1> {f}", "echo x >| {f}"),
    *("echo x &> {f}", "echo x > {f} 2>&1", "printf '%s\\n' a b > {f}", ": > {f}", "> {f}"),
    *("cat > {f} <<EOF\nEOF2 > {g}\n\\a it's\nEOF\n:", "cat <<'E' > {f}; :\n$(x) > {g}\nE\n:"),
    *("cat <<-EOF | tee {f}\n\tx\n\tEOF\n:", "cat > {f} <<< x", "echo x | tee {f}"),
    *("echo x | tee -i -- {f} >/dev/null", "truncate -s 0 {f}", "truncate --size=1 {f}"),
    *("cp {s} {f}", "cp -fp -- {s} {f}", "cat {s} > {f}", "cat < {s} > {f}", "command cp {s} {f}"),
    *("cp {s} {t} && mv {t} {f}", "{{ echo a; cat {s}; }} > {f}", "(echo a; echo b) > {f}"),
    *(
        "cp {twin} {folder}",
        "cp -t {folder} {twin}",
        "mv {twin} {folder}/",
        "sort {f} > /dev/null; : > {f}",
    ),
    *("for i in 1 2; do echo $i; done > {f}", "env A=1 timeout 9 cp {s} {f}", "\\cp {s} {f}"),
]
IN_PLACES = [
    *("sed -i.bak s/old/new/ {f}", "sed -E -i.bak -e s/old/new/ {f}", "perl -pi -e s/old/new/ {f}"),
    *("perl -i.bak -pe 's/old/new/' {f}", "sed s/old/new/ {f} > {t} && mv {t} {f}"),
    *('m=$(mktemp); tr o n < {f} > "$m"; cp "$m" {f}', "cat {f} | tr o n > {t}; cat {t} > {f}"),
]
HARMLESS = [
    *("echo x >> {f}", "echo x | tee -a {f}", "echo x &>> {f}", "cp -n {s} {f} || :"),
    *(
        "echo 'a > '{f}",
        'echo "a >" {f}',
        "echo a \\> {f}",
        ": # > {f}\n:",
        "cat {f} > /dev/null 2>&1",
    ),
    *("cat <<EOF\necho > {f}\n EOF\ncp {s} {f}\nEOF\n:", "((1 > 0))"),
    *("sed -n s/old/new/p {f}", "false && echo x > {f} || :"),
    *("cp {f} {t}",),
    *("cp nowhere {f} || :", "(exit; echo x > {f})", "(cd nowhere && echo x > {f}) || :"),
    *("x=\"$(cat <<'EOF'\nit's > {f}\nEOF\n)\"", "true | true | true\necho {f} > /dev/null"),
    *("truncate -s +1 {f}", "echo cp {s} {f}"),
]
WRAPS = [
    *("{}", "{}", "( {} )", "{{ {}; }}", "true && {{ {}; }}", "false || {{ {}; }}"),
    *("if true; then {}; fi", "if false; then :; else {}; fi", "for n in 1; do {}; done"),
    "true | true | true\n{}",
]


class Builder:
    """Each form gets a file of its own, so that what bash did to it can be told afterwards."""

    def __init__(self, rng, root):
        self.rng, self.root, self.expected, self.files = rng, root, {}, []
        for folder in ("sub dir", "twins"):
            (root / folder).mkdir(parents=True)
        (root / "source").write_text("source\n")

    def file(self):
        name = self.rng.choice(["f{}.py", "f {}", "é{}", "f{}>x", "f{}$v"]).format(len(self.files))
        path = self.root / self.rng.choice(["", "sub dir"]) / name
        path.write_text("old\n")
        (self.root / "twins" / name).write_text("twin\n")
        self.files.append(path)
        return path

    def spell(self, path, cwd, setup):
        home = str(path.relative_to(self.root))
        near = str(path.relative_to(cwd)) if path.is_relative_to(cwd) else f"../{home}"
        name = f"v{self.rng.getrandbits(20)}"
        setup.append(f"{name}={shlex.quote(near)}")
        escaped = "".join(f"\\{c}" if c in " >$" else c for c in near)
        quoted = '"' + near.replace("$", "\\$") + '"'
        forms = [shlex.quote(str(path)), shlex.quote(near), f"./{escaped}", quoted, f'"${name}"']
        forms += [f'"${{{name}}}"', f"~/{shlex.quote(home or '.')}", f'"$HOME"/{shlex.quote(home)}']
        return self.rng.choice(forms)

    def form(self, cwd):
        kind, forms = self.rng.choice(
            [(REPLACE, REPLACES), (IN_PLACE, IN_PLACES), (None, HARMLESS)]
        )
        path, setup = self.file(), []
        if kind:
            self.expected[str(path)] = kind
        paths = {
            "f": path,
            "g": self.file(),
            "s": self.root / "source",
            "t": self.root / f"temp{len(self.files)}",
            "twin": self.root / "twins" / path.name,
            "folder": path.parent,
        }
        words = {name: self.spell(each, cwd, setup) for name, each in paths.items()}
        return f"{'; '.join(setup)}; {self.rng.choice(forms).format(**words)}"

    def command(self, cwd, depth):
        pick = self.rng.random() if depth else 1
        if pick < 0.15 and cwd == self.root:
            inner = self.command(cwd / "sub dir", depth - 1)
            return self.rng.choice(
                ["(cd 'sub dir' && {{ {}; }})", "cd sub\\ dir; {}; cd .."]
            ).format(inner)
        if pick < 0.3:
            runner = self.rng.choice(["bash -c", "eval"])
            return f"{runner} {shlex.quote(self.command(cwd, depth - 1))}"
        if pick < 0.6:
            return self.rng.choice(["; ", "\n", " &&\n"]).join(
                self.command(cwd, depth - 1) for _ in "ab"
            )
        return self.rng.choice(WRAPS).format(
            self.command(cwd, depth - 1) if pick < 0.8 else self.form(cwd)
        )


@pytest.mark.parametrize("block", range(4))
def test_the_analyser_names_exactly_what_bash_overwrites(tmp_path, block):
    for seed in range(block * 150, block * 150 + 150):
        root = tmp_path.resolve() / str(seed)
        builder = Builder(random.Random(seed), root)
        command = builder.command(root, depth=3)
        files = Disk()
        files.home = str(root)
        effects = analyse(command, str(root), files)
        judged = [change for change in effects.changes if change.kind in (REPLACE, IN_PLACE)]
        named = {change.path: change.kind for change in judged}

        env = {"PATH": "/usr/bin:/bin:/usr/local/bin", "HOME": str(root), "TMPDIR": str(root)}
        subprocess.run(["bash", "-c", command], cwd=root, env=env, input=b"", capture_output=True)
        overwritten = {str(p) for p in builder.files if not p.read_text().startswith("old\n")}

        assert named.keys() == overwritten, (seed, command)
        assert named == builder.expected, (seed, command)
        assert CommandLine(command).could_write or not (named or effects.events), (seed, command)
        for change in judged:
            assert change.new_text in (None, Path(change.path).read_text()), (seed, command)
        changed = [str(path) for path in builder.files if path.read_text() != "old\n"]
        assert overwritten <= {each.path for each in effects.doomed}, (seed, command)
        assert not (changed and CommandLine(command).is_read_only), (seed, command)
