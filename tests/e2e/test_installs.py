"""readfirst as users get it: from a wheel, from a git URL, as a plugin, and from a teammate."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from readfirst import __version__
from tests.harness import client, manual
from tests.harness.powershell import find_pwsh
from tests.harness.sandbox import ROOT, SCRIPTS, SYSTEM_PATH, installer_settings
from tests.harness.steps import FOLLOW, Story, Use, bash, denied, edit, fails, lines, write

pytestmark = pytest.mark.client
MODELS = ("claude-opus-5", "claude-sonnet-5[1m]", "claude-fable-5")
FILES = {"a.py": lines(9), "b.py": lines(9, "b")}
EDIT = edit("b 3 ends", path="b.py")
BLIND = [denied(write()), denied(EDIT), FOLLOW, EDIT, denied(bash(": > a.py")), FOLLOW, write()]
COMMIT = "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm all"
NO_INDEX = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("repository") / "read first"
    ignored = re.findall(r"(\S+)/\n", (ROOT / ".gitignore").read_text())
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", *ignored))
    subprocess.run(f"git init -q && git add -A && {COMMIT}", shell=True, cwd=folder, check=True)
    return folder


def install(folder, *arguments):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", *arguments], check=True)
    return folder / "bin"


def play(sandbox, steps, env=None, **options):
    return client.play(sandbox, Story("", steps, FILES, **options), env)


def run_in_powershell(sandbox, path):
    """Make the client run a file's hooks as it does on Windows without Git Bash."""
    pwsh, env = find_pwsh()
    sandbox.env |= {**env, "PATH": f"{sandbox.env['PATH']}:{pwsh.parent}"}
    path.write_text(path.read_text().replace('"type"', '"shell": "powershell", "type"'))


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
    play(bare, [Use("Skill", {"skill": path.name}) for path in ROOT.glob("skills/*")])

    shutil.rmtree(scripts.parent)
    found = bare.readfirst("doctor", status=1).out
    assert re.search("FAIL .* does not work", found)
    bare.shell(re.search("fix: run `(.*)`", found)[1])
    bare.readfirst("doctor")
    play(bare, BLIND)


@pytest.mark.index
def test_a_new_user_gets_by_with_the_readme(bare, repository):
    tools = install(bare.base / "tools", "uv")
    bare.env["PATH"] += f":{tools}"
    settings = bare.put(bare.home / ".claude/settings.json", '{"model":  "opus"}')
    before = settings.read_bytes()
    play(bare, [write("b.py")])
    steps = manual.blocks("README.md", "sh")[0] + "readfirst demo"
    done = bare.shell(f"set -e; {steps}", env={"REPO": repository.as_uri(), **installer_settings()})
    assert "denies a blind Write" in done.out
    assert "Took back turn" in done.out
    bare.env["PATH"] += f":{bare.home}/.local/bin"
    play(bare, [denied(write()), FOLLOW, write()])
    said = {
        line.split()[1]: bare.shell(line.replace("recover FILE", "recover b.py")).out
        for line in re.findall(r"^\| `(readfirst .*?)`", manual.text("README.md"), re.MULTILINE)
    }
    assert "a.py" in said["status"]
    assert "a.py  (lost)" in said["log"]
    assert "in 1 file" in said["undo"]
    assert "b.py: Write, 9 lines lost" in said["audit"]
    assert "9 lines" in said["recover"]
    assert settings.read_bytes() == before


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
    for command in manual.blocks("README.md", "sh")[1].split("&&"):
        arguments = [repository if word == '"$REPO"' else word for word in command.split()[1:]]
        done = client.command(bare, *arguments)
        assert done.returncode == 0, done.out + done.err
    play(bare, BLIND, installer_settings())
    assert "the plugin denies a blind Write" in bare.readfirst("doctor").out

    shutil.rmtree(next(bare.home.glob(".claude/plugins/data/*/venv/lib")))
    assert "then start a session" in bare.readfirst("doctor", status=1).out
    play(bare, BLIND, installer_settings())
    bare.readfirst("doctor")


def test_plugin_update_brings_the_new_code(bare, repository):
    market = shutil.copytree(repository, bare.base / "market")
    manifest = market / ".claude-plugin/plugin.json"
    manifest.write_text(manifest.read_text().replace(__version__, "0.1.0"))
    (market / "hooks/launch.py").write_text("")  # the older code guards nothing
    bare.shell(f"{COMMIT} -a", cwd=market)
    for arguments in (("marketplace", "add", market), ("install", "readfirst@readfirst")):
        assert client.command(bare, "plugin", *arguments).returncode == 0
    play(bare, [write()])
    assert "behind" in bare.readfirst("doctor", status=1).out

    bare.shell(f"git checkout HEAD~ . && {COMMIT}", cwd=market)
    assert client.command(bare, "plugin", "update", "readfirst@readfirst").returncode == 0
    play(bare, [denied(write())], NO_INDEX)


def test_a_plugin_that_starts_offline_says_so_and_blocks_no_new_file(bare, repository):
    steps = [bash("echo hi > new.txt"), write("new.py"), denied(write()), FOLLOW, write()]
    steps += [write("CLAUDE.md", "Use tabs.\n"), bash("echo More. >> CLAUDE.md; rm b.py")]
    flags = ("--plugin-dir", repository, "--include-hook-events")
    run = play(bare, steps, NO_INDEX, flags=flags, config='exempt = ["*.lock"]')
    assert set(re.findall(r'"outcome":"(\w+)"', run.output)) == {"success"}
    assert "Start a new session once pip or uv can reach a package index" in run.output
    assert "readfirst doctor" not in run.output


def test_a_plugin_with_only_an_old_python_refuses_changes_to_files(sandbox, repository):
    for name in ("python3", "python", *(f"python3.{minor}" for minor in range(11, 16)), "uv"):
        sandbox.put(f"../bin/{name}", "#!/bin/sh\nexit 1\n").chmod(0o755)
    sandbox.env["PATH"] = f"{sandbox.base / 'bin'}:{SYSTEM_PATH}"
    steps = [denied(write(), "Install uv or a newer Python"), bash("echo hi > new.txt")]
    play(sandbox, steps, flags=("--plugin-dir", repository))


def test_a_damaged_plugin_blocks_a_write_and_leaves_the_shell_open(bare, repository):
    plugin = shutil.copytree(repository, bare.base / "plugin")
    (plugin / "hooks/readfirst-hook").unlink()
    run = client.Run(
        bare, Story("", [write(), bash("echo hi")], FILES, flags=("--plugin-dir", plugin))
    )
    assert [outcome.failed for outcome in run.outcomes] == [True, False]


def test_the_plugin_works_when_powershell_runs_the_hooks(bare, repository):
    plugin = shutil.copytree(repository, bare.base / "my plugin")
    run_in_powershell(bare, plugin / "hooks/hooks.json")
    (plugin / "hooks/readfirst-hook").unlink()
    play(
        bare,
        [denied(write(), "not read"), FOLLOW, write()],
        NO_INDEX,
        flags=("--plugin-dir", plugin),
    )


def test_the_plugin_and_an_install_give_one_denial(sandbox, repository):
    sandbox.readfirst("install")
    run = play(sandbox, [denied(write())], NO_INDEX, flags=("--plugin-dir", repository))
    assert run.outcomes[0].text.count("readfirst: ") == 1
    assert len(sandbox.json("status")["denials"]) == 1
    log = next(sandbox.state.rglob("denials.jsonl")).read_text()
    assert sorted(re.findall('"by":"(.*?)"', log)) == ["plugin", "settings"]


@pytest.mark.parametrize("flag", ["--user", "--local"])
def test_a_deleted_hook_blocks_a_write_and_leaves_the_shell_open(sandbox, flag):
    link = link_to_hook(sandbox, "bin")
    sandbox.readfirst("install", flag, env={"PATH": str(link.parent)})
    link.unlink()
    repair = bash(f"ln -s '{SCRIPTS / link.name}' '{link}'")
    run = play(sandbox, [fails(write("new.py")), repair, write("new.py"), denied(write())])
    assert "blocking because" in run.outcomes[0].text


def link_to_hook(sandbox, folder):
    link = sandbox.base / folder / "readfirst-hook"
    link.parent.mkdir()
    link.symlink_to(SCRIPTS / link.name)
    return link


def test_a_path_with_spaces_works_when_powershell_runs_the_hooks(sandbox):
    link = link_to_hook(sandbox, "Ann's $tools")
    sandbox.readfirst("install", "--local", env={"PATH": str(link.parent)})
    run_in_powershell(sandbox, sandbox / ".claude/settings.local.json")
    play(sandbox, [denied(write(), "not read"), FOLLOW, write()])


def test_the_shared_settings_work_when_powershell_runs_the_hooks(sandbox):
    sandbox.readfirst("install", "--required")
    run_in_powershell(sandbox, sandbox / ".claude/settings.json")
    play(sandbox, [denied(write(), "not read"), FOLLOW, write()])


@pytest.mark.parametrize("required", [False, True])
def test_a_teammate_without_readfirst_is_told_how_to_install_it(sandbox, required):
    sandbox.readfirst("install", *(["--required"] if required else []))
    sandbox.env["PATH"] = SYSTEM_PATH
    change = denied(write(), "pipx install") if required else write()
    run = play(sandbox, [change, bash("echo hi > new.txt")], flags=("--include-hook-events",))
    events = map(json.loads, run.output.splitlines())
    answers = [event for event in events if event.get("subtype") == "hook_response"]
    [notice] = [answer for answer in answers if answer["stdout"]]
    assert "pipx install" in json.loads(notice["stdout"])["systemMessage"]
    assert sum(answer["outcome"] != "success" for answer in answers) == int(required)


@pytest.mark.parametrize(
    ("flag", "guarded"), [("--user", True), ("--local", True), ("--project", False)]
)
def test_doctor_and_the_client_agree_about_a_start_in_a_subfolder(sandbox, flag, guarded):
    sandbox.run("git", "init")
    sandbox.readfirst("install", flag)
    sandbox.project = sandbox.put("src/a.py", "").parent
    sandbox.readfirst("doctor", status=0 if guarded else 1)
    play(sandbox, [denied(write()) if guarded else write()])


def test_the_user_s_and_the_team_s_settings_give_one_denial(sandbox):
    sandbox.readfirst("install")
    sandbox.readfirst("install", "--user")
    run = play(sandbox, [denied(write())])
    assert run.outcomes[0].text.count("readfirst: ") == 1
    assert len(sandbox.json("status")["denials"]) == 1


def test_three_registrations_say_each_thing_once(sandbox, repository):
    sandbox.readfirst("install")
    sandbox.readfirst("install", "--user")
    flags = ("--plugin-dir", repository)
    steps = [bash("rm b.py"), write()]
    output = play(sandbox, steps, NO_INDEX, flags=flags, config='mode = "warn"').output
    events = map(json.loads, output.splitlines())
    notices = [event["content"] for event in events if event.get("subtype") == "informational"]
    assert sum("`rm b.py` discarded b.py" in notice for notice in notices) == 1
    assert sum("this turn discarded" in notice for notice in notices) == 1
    assert sum("Claude has not read it" in notice for notice in notices) == 1


def test_the_root_s_config_holds_in_a_subfolder(sandbox):
    sandbox.run("git", "init")
    sandbox.readfirst("install", "--user")
    sandbox.put(".claude/readfirst.toml", 'exempt = ["/src/b.py"]')
    sandbox.project = sandbox.put("src/a.py", "").parent
    play(sandbox, [write("b.py"), denied(write())])


def test_the_last_release_s_settings_work_unchanged_and_are_upgraded(sandbox):
    released = (ROOT / "tests/setup/settings-0.1.0.json").read_bytes()
    path = sandbox.put(".claude/settings.json", released)
    play(sandbox, BLIND)
    assert "stale" in sandbox.readfirst("doctor", status=1).out
    sandbox.readfirst("install")
    sandbox.readfirst("doctor")
    play(sandbox, BLIND)
    sandbox.readfirst("uninstall")
    assert path.read_text() == '{\n  "model": "opus"\n}\n'
