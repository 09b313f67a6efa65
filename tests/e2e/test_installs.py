"""readfirst as users get it: from a wheel, from a git URL, and as a plugin."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import client, manual
from tests.harness.sandbox import ROOT, SYSTEM_PATH, installer_settings
from tests.harness.steps import FOLLOW, Story, bash, denied, edit, lines, write

pytestmark = pytest.mark.client
MODELS = ("claude-opus-5", "claude-sonnet-5[1m]", "claude-fable-5")
FILES = {"a.py": lines(9), "b.py": lines(9, "b")}
EDIT = edit("b 3 ends", path="b.py")
BLIND = [denied(write()), denied(EDIT), FOLLOW, EDIT, denied(bash(": > a.py")), FOLLOW, write()]
NO_INDEX = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("repository") / "read first"
    ignored = re.findall(r"(\S+)/\n", (ROOT / ".gitignore").read_text())
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", *ignored))
    commit = "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm all"
    subprocess.run(f"git init -q && git add -A && {commit}", shell=True, cwd=folder, check=True)
    return folder


def install(folder, *arguments):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", *arguments], check=True)
    return folder / "bin"


def play(sandbox, steps, env=None, **options):
    return client.play(sandbox, Story("", steps, FILES, **options), env)


@pytest.fixture
def bare(sandbox):
    """Python is on PATH, and readfirst is not."""
    (folder := sandbox.base / "bin").mkdir()
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    sandbox.env["PATH"] = f"{folder}:{SYSTEM_PATH}"
    return sandbox


@pytest.mark.index
@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_package_guards_every_model(bare, repository, source):
    if source == "wheel":
        tools = install(bare.base / "tools", "pip")
        build = [tools / "pip", "wheel", "-q", "--no-deps", "-w", bare.base, repository]
        subprocess.run(build, check=True)
    package = next(bare.base.glob("*.whl"), f"git+{repository.as_uri()}")
    scripts = install(bare.base / "my env", package)
    assert bare.run(scripts / "readfirst", "install").returncode == 0
    for model in MODELS:
        play(bare, BLIND, model=model)

    shutil.rmtree(scripts.parent)
    found = bare.readfirst("doctor", status=1).out
    assert re.search("FAIL .* does not work", found)
    bare.shell(re.search("fix: run `(.*)`", found)[1])
    bare.readfirst("doctor")
    play(bare, BLIND)


@pytest.mark.index
def test_the_readme_s_first_command_works_in_a_fresh_clone(bare, repository):
    bare.run("git", "clone", repository, ".")
    done = bare.shell(manual.examples("README.md")[0][0], env=installer_settings())
    assert done.out.endswith("passed\n")


@pytest.mark.index
@pytest.mark.parametrize("command", manual.blocks("README.md", "sh")[1].splitlines())
def test_a_new_user_gets_by_with_the_readme(bare, repository, command):
    tools = install(bare.base / "tools", command.split()[0])
    bare.env["PATH"] = f"{bare.home}/.local/bin:{bare.env['PATH']}:{tools}"
    bare.shell(command, env={"REPO": repository.as_uri(), **installer_settings()})
    before = bare.put(".claude/settings.json", '{"model":  "opus"}').read_bytes()
    play(bare, [write("b.py")])
    assert "Checked: readfirst-hook denies" in bare.shell("readfirst install").out
    play(bare, [denied(write()), FOLLOW, write()])
    bare.put("FILE", "[]")
    said = {
        line.split()[1]: bare.shell(line.replace("recover FILE", "recover b.py")).out
        for line in re.findall(r"^\| `(readfirst .*?)`", manual.text("README.md"), re.MULTILINE)
    }
    assert "deny  Write a.py" in said["status"]
    assert "b.py: Write, 9 lines lost" in said["audit"]
    assert "9 lines" in said["recover"]
    assert (bare / ".claude/settings.json").read_bytes() == before


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_manifests_are_valid(sandbox, repository, manifest):
    done = client.command(sandbox, "plugin", "validate", repository / ".claude-plugin" / manifest)
    assert (done.returncode, "Validation passed\n" in done.out) == (0, True), done.out + done.err


@pytest.mark.index
def test_the_plugin_alone_is_enough_and_prepares_its_environment_once(bare, repository):
    dedup = bash("echo '[]' | readfirst dedup")
    flags = ("--plugin-dir", repository)
    play(bare, [*BLIND, dedup], installer_settings(), flags=flags)
    assert "could not prepare" not in play(bare, [*BLIND, dedup], NO_INDEX, flags=flags).output


@pytest.mark.index
def test_the_plugin_installs_from_the_marketplace(bare, repository):
    for command in manual.blocks("README.md", "sh")[2].split("&&"):
        arguments = [repository if word == '"$REPO"' else word for word in command.split()[1:]]
        done = client.command(bare, *arguments)
        assert done.returncode == 0, done.out + done.err
    play(bare, BLIND, installer_settings())
    assert "the plugin denies a blind Write" in bare.readfirst("doctor").out

    shutil.rmtree(next(bare.home.glob(".claude/plugins/data/*/venv/lib")))
    assert "then start a session" in bare.readfirst("doctor", status=1).out
    play(bare, BLIND, installer_settings())
    bare.readfirst("doctor")


def test_a_plugin_without_its_environment_says_so_and_still_guards(bare, repository):
    steps = [denied(bash("echo x > b.py"), "could not check"), denied(write()), FOLLOW, write()]
    run = play(bare, steps, NO_INDEX, flags=("--plugin-dir", repository))
    assert "could not prepare its environment" in run.output


def test_a_plugin_without_python_says_so(sandbox):
    payload = json.dumps({"hook_event_name": "SessionStart"}).encode()
    done = sandbox.run(ROOT / "hooks/readfirst-hook", stdin=payload, env={"PATH": "/nonexistent"})
    assert "needs Python 3.11" in json.loads(done.out)["systemMessage"]


def test_the_plugin_and_an_install_give_one_denial(sandbox, repository):
    sandbox.readfirst("install")
    run = play(sandbox, [denied(write())], NO_INDEX, flags=("--plugin-dir", repository))
    assert run.outcomes[0].text.count("readfirst: ") == 1
    assert len(sandbox.json("status")["denials"]) == 1
    log = next(sandbox.state.rglob("denials.jsonl")).read_text()
    assert sorted(re.findall('"by":"(.*?)"', log)) == ["plugin", "settings"]
