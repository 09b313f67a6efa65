"""readfirst as users get it: from a wheel, from a git URL, and as a plugin."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import client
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
    client.command(bare, "plugin", "marketplace", "add", repository)
    done = client.command(bare, "plugin", "install", "readfirst@readfirst")
    assert done.returncode == 0, done.out + done.err
    play(bare, BLIND, installer_settings())
    assert "the plugin denies a blind Write" in bare.readfirst("doctor").out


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
