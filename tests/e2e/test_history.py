"""Losses, their notices and their undoing, on the real client."""

import json
import os
import re
import shutil
from dataclasses import replace

import pytest

from tests.harness.client import play
from tests.harness.powershell import find_pwsh
from tests.harness.sandbox import ROOT
from tests.harness.steps import Outside, Restart, Story, Use, bash, denied, read, subagent, write
from tests.history.agent import commit_files, program, tree
from tests.stories.history import BRANCH, COMMITTED, EVERYDAY, LOSSES, UNCOMMITTED, Case

pytestmark = pytest.mark.client
WITH_NODE = "{}" + os.pathsep + os.path.dirname(shutil.which("node") or "")


def prepare(sandbox, case):
    commit_files(sandbox, COMMITTED)
    for name, content in UNCOMMITTED.items():
        sandbox.put(name, content)
    sandbox.shell(case.setup)
    sandbox.readfirst("install", "--user")
    return Story(case.name, case.steps, flags=case.flags)


def told_model(sandbox):
    """What hooks said to the main agent."""
    transcripts = (sandbox.home / ".claude" / "projects").glob("*/*.jsonl")
    records = [json.loads(line) for path in transcripts for line in path.read_bytes().splitlines()]
    attachments = [record.get("attachment", {}) for record in records]
    kind = "hook_additional_context"
    return "\n".join("".join(each["content"]) for each in attachments if each.get("type") == kind)


def work(sandbox):
    return tree(sandbox.base, skip=(".git", "home", "node_modules", "build"))


def offered(notice, start):
    """The last command in a notice that starts so."""
    return re.findall(f"`({start}[^`]*)`", notice)[-1]


@pytest.mark.parametrize("case", LOSSES, ids=lambda case: case.name)
def test_a_loss_is_told_and_the_exact_bytes_come_back(sandbox, case):
    story = prepare(sandbox, case)
    before = {name: file for name, file in work(sandbox).items() if name != "tree/.git"}
    at_once, at_end = re.split("readfirst: (?:this|an earlier) turn ", play(sandbox, story).shown)
    assert case.lost in at_end
    assert ("discarded" in at_once, "discarded" in told_model(sandbox)) == (case.at_once,) * 2
    for name in case.spared:
        del before[f"project/{name}"]
    sandbox.readfirst("undo")
    assert before.items() <= work(sandbox).items()
    assert "No loss is open" in sandbox.readfirst("recover").out


@pytest.mark.parametrize("case", EVERYDAY, ids=lambda case: case.name)
def test_everyday_work_gets_no_notice(sandbox, case):
    assert play(sandbox, prepare(sandbox, case)).shown + told_model(sandbox) == ""
    assert not (sandbox.state / "faults.log").exists()


@pytest.mark.parametrize(
    "command", [r"Remove-Item -Recurse notes, ..\other-project", "git restore ."]
)
def test_a_loss_in_powershell_comes_back(sandbox, command):
    pwsh, env = find_pwsh()
    steps = [Use("PowerShell", {"command": command})]
    story = prepare(sandbox, Case("", steps, flags=("--allowedTools", "PowerShell")))
    before = work(sandbox)
    path = f"{sandbox.env['PATH']}:{pwsh.parent}"
    run = play(sandbox, story, {**env, "PATH": path, "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"})
    assert f"`{command}` discarded" in run.shown
    assert work(sandbox) != before
    sandbox.readfirst("undo")
    assert work(sandbox) == before


def test_a_recursive_glob_in_zsh_comes_back(sandbox):
    deep = sandbox.put("../notes/a/b/deep.md", "mine\n")
    story = prepare(sandbox, Case("", [bash("rm ../notes/**/*.md")]))
    assert "deep.md" in play(sandbox, story, {"SHELL": shutil.which("zsh")}).shown
    sandbox.readfirst("undo")
    assert deep.read_text() == "mine\n"


CONFLICT = "echo x > b.txt; git add b.txt; git commit -qm x; git switch -q b; ! git merge main"


@pytest.mark.parametrize(
    "commands",
    [
        ["git branch -D b"],
        ["git switch -q b; git reset --hard HEAD~"],
        [CONFLICT, "git reset --hard main"],
    ],
)
def test_unpushed_commits_come_back_by_the_git_command_in_the_notice(sandbox, commands):
    story = prepare(sandbox, Case("", [*map(bash, commands)], setup=f"git stash -uq; {BRANCH}"))
    tip = sandbox.shell("git rev-parse b").out
    notice = play(sandbox, story).shown
    assert "this turn discarded 1 unpushed commit on branch b." in notice
    sandbox.shell(offered(notice, "git branch"))
    assert tip in sandbox.shell("git rev-list --all").out
    assert "No loss is open" in sandbox.readfirst("recover").out


def test_a_version_that_only_the_index_had_comes_back(sandbox):
    setup = "echo staged >> src/clean.py; git add src/clean.py; git restore -s HEAD src/clean.py"
    story = prepare(sandbox, Case("", [bash("git reset -q")], setup=setup))
    assert "turn discarded the staged version of src/clean.py" in play(sandbox, story).shown
    sandbox.readfirst("undo")
    assert (sandbox / "src/clean.py").read_text() == COMMITTED["src/clean.py"] + "staged\n"


@pytest.mark.parametrize(
    ("removed", "setup", "words"),
    [
        (".git", "", ".git with 1 unpushed commit"),
        ("film", "truncate -s 60M film", "discarded film"),
        ("$XDG_STATE_HOME/readfirst", "", "backups in"),
    ],
)
def test_what_a_script_removes_with_no_backup_is_told_as_such(sandbox, removed, setup, words):
    story = prepare(sandbox, Case("", [bash(program(f"rm -rf {removed}"))], setup=setup))
    notice = play(sandbox, story).shown
    assert words in notice
    assert "cannot be undone" in notice
    assert "readfirst undo" not in notice


def test_a_removal_past_the_store_s_size_is_denied_once(sandbox):
    removal = bash("rm film")
    steps = [denied(removal, "film (3.0 MB) for good"), removal]
    story = prepare(sandbox, Case("", steps, setup="truncate -s 3M film"))
    sandbox.put(".claude/readfirst.toml", "backup_max_mb = 2")
    assert "cannot be undone" in play(sandbox, story).shown


def test_a_loss_that_the_agent_has_put_right_is_not_told_again(sandbox):
    story = prepare(sandbox, Case("", [bash("rm .env"), bash("readfirst undo")]))
    assert "this turn" not in play(sandbox, story).shown
    assert (sandbox / ".env").read_text() == UNCOMMITTED[".env"]


def test_undo_and_doctor_work_in_the_client_s_sandbox(sandbox):
    steps = [
        bash("git checkout src/api.py"),
        Outside("(echo top; cat src/api.py) > t; mv t src/api.py"),
    ]
    steps += [bash("! touch $XDG_STATE_HOME/readfirst/x"), bash("readfirst undo")]
    steps += [bash("readfirst doctor")]
    story = prepare(sandbox, Case("", steps, setup="tr -d '\r' < src/api.py > t; mv t src/api.py"))
    before = (sandbox / "src/api.py").read_text()
    boxed = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
    sandbox.put(".claude/settings.json", json.dumps({"sandbox": boxed}))
    assert "this turn" not in play(sandbox, story).shown
    assert (sandbox / "src/api.py").read_text() == "top\n" + before
    assert "Nothing is left" in sandbox.readfirst("undo").out
    sandbox.readfirst("redo")
    assert (sandbox / "src/api.py").read_text() == "top\n" + COMMITTED["src/api.py"]


def test_a_killed_client_s_call_owns_nothing_that_it_did_not_name(sandbox):
    story = prepare(sandbox, Case("", [bash("rm .env; kill -9 $CLAUDE_PID; sleep 1")]))
    with pytest.raises(AssertionError):
        play(sandbox, story)
    mine = sandbox.put("util.py", "a day's work\n")
    (sandbox / "notes/a.md").unlink()
    assert "an earlier turn discarded .env." in play(sandbox, Story("", [])).shown
    sandbox.readfirst("undo", "--turn", "last")
    assert (sandbox / ".env").exists()
    assert (mine.read_text(), (sandbox / "notes/a.md").exists()) == ("a day's work\n", False)


def test_a_turn_is_listed_with_its_prompt_and_taken_back(sandbox):
    steps = [write("new.py"), subagent(bash("sh style.sh")), bash("rm paper.pdf")]
    story = prepare(sandbox, Case("", steps))
    before = work(sandbox)
    run = play(sandbox, replace(story, prompt="Tidy \x1b[2J up\nand more"))
    listing = sandbox.readfirst("log").out
    assert re.match(r"\w{7}  \S+ \S+  Tidy \\x1b\[2J up\n", listing)
    assert re.search(r"\+40 -40 +src/clean.py\n", listing)
    assert "  sh style.sh\n" in sandbox.readfirst("log", "--turn", "last").out
    sandbox.shell(offered(run.shown, "readfirst undo --turn"))
    assert work(sandbox) == before


def test_diff_shows_secrets_to_the_user_and_not_to_the_model(sandbox):
    steps = [bash("mv .env old && echo more >> src/api.py"), bash("readfirst diff > ../seen 2>&1")]
    play(sandbox, prepare(sandbox, Case("", steps)))
    seen = (sandbox.base / "seen").read_text()
    assert ".env is left out" in seen
    assert "+more" in seen
    assert UNCOMMITTED[".env"] not in seen
    assert UNCOMMITTED[".env"] in sandbox.readfirst("diff").out


NODE = 'node -e \'require("fs").writeFileSync("src/clean.py", "total = 0")\''
PERL_REWORK = "perl -e '$_ = `cat src/clean.py`; s/ / _/g; open F, q(>src/clean.py); print F'"
PERL = "open F, '>', 'src/clean.py'; print F 'total = 0';\n"


@pytest.mark.parametrize("steps", [[bash(NODE)], [write("fix.pl", PERL), bash("perl fix.pl")]])
def test_typed_code_that_replaces_an_unread_file_is_told(sandbox, steps):
    story = prepare(sandbox, Case("", steps))
    notice = play(sandbox, story, {"PATH": WITH_NODE.format(sandbox.env["PATH"])}).shown
    assert "this turn replaced 40 unread lines in src/clean.py" in notice
    sandbox.shell(offered(told_model(sandbox), "readfirst undo"))
    assert (sandbox / "src/clean.py").read_text() == COMMITTED["src/clean.py"]


@pytest.mark.parametrize(
    ("steps", "setup"),
    [
        ([read("src/clean.py"), bash(NODE)], ""),
        ([bash("perl gen.pl")], f'echo "{PERL}" > gen.pl'),
        ([bash(PERL_REWORK)], ""),
    ],
    ids=["it was read", "the project's generator", "each line is reworked"],
)
def test_other_code_says_nothing(sandbox, steps, setup):
    story = prepare(sandbox, Case("", steps, setup=setup))
    run = play(sandbox, story, {"PATH": WITH_NODE.format(sandbox.env["PATH"])})
    assert (sandbox / "src/clean.py").read_text() != COMMITTED["src/clean.py"]
    assert run.shown + told_model(sandbox) == ""


def test_the_model_hears_when_a_removal_makes_a_note_stale(sandbox):
    sandbox.put("CLAUDE.md", "- Shared helpers live in `src/clean.py`.\n")
    play(sandbox, prepare(sandbox, Case("", [bash("git mv src/clean.py src/tidy.py")])))
    assert re.search("CLAUDE.md:1.*src/clean.py.*src/tidy.py", told_model(sandbox))


def test_the_released_registration_gets_backups_too(sandbox):
    released = json.loads((ROOT / "tests/setup/settings-0.1.0.json").read_text())["hooks"]
    for [entry] in released.values():
        entry["hooks"][0]["command"] = "readfirst-hook"
    story = Story("", [bash("rm notes.md")], files={"notes.md": "mine\n"}, hooks=released)
    assert "discarded notes.md" in play(sandbox, story).shown
    sandbox.readfirst("undo")
    assert (sandbox / "notes.md").read_text() == "mine\n"


def test_without_readfirst_the_client_s_checkpoints_give_exact_bytes(sandbox):
    old = b"def f():\r\n\treturn '\xc3\xa9'\r\n"
    steps = [read(), write(), bash("echo by shell >> a.py"), Restart(), bash("rm a.py")]
    env = {"CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING": "1"}
    play(sandbox, Story("", steps, files={"a.py": old}, env=env))
    listed = re.findall(r"(--call=\S+) .* (\w+): ", sandbox.readfirst("recover", "a.py").out)
    assert [(source, sandbox.readfirst("recover", call).stdout) for call, source in listed] == [
        ("checkpoint", old),
        ("checkpoint", b"replaced\nby shell\n"),
        ("transcript", b"replaced\n"),
    ]
