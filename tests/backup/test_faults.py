"""Bad input and limits: the call goes ahead, the user hears once, and no bytes are wrong."""

import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from readfirst.backup import keeper, sweep
from tests.backup.agent import Agent, prose, tree
from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import write

pytestmark = pytest.mark.posix


def stored(sandbox):
    return [path.read_bytes() for path in sandbox.state.glob("backups/*/*/blobs/*")]


def loses_notes_and_gets_them_back(sandbox, agent):
    assert "notes.md" in agent.each("python3 -c 'import os; os.remove(\"notes.md\")'")
    sandbox.readfirst("undo")
    return (sandbox / "notes.md").read_text() == prose("note")


def with_git(sandbox, agent, script):
    """Make the hook find this in place of git."""
    sandbox.put("../bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    agent.session.env["PATH"] = f"{sandbox.base / 'bin'}:{sandbox.env['PATH']}"


def test_a_huge_file_is_named_once_and_the_rest_is_kept(repo, agent):
    with (repo / "dump.sql").open("wb") as file:
        file.truncate(5 << 30)
    agent.each("make", "make")
    assert agent.told == ["readfirst has no backup of dump.sql: the limit is 50 MB a file."]
    assert loses_notes_and_gets_them_back(repo, agent)


def test_a_flood_of_files_does_not_crowd_out_a_few_notes(repo, agent, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_FILES", 50)
    monkeypatch.setattr(sweep, "_FILES_IN_A_FLOOD", 10)
    for number in range(60):
        repo.put(f"frames/{number}.txt", str(number))
        repo.put(f"{number}.txt", f"loose {number}")
    repo.put("frames/last.txt", "one more")
    assert loses_notes_and_gets_them_back(repo, agent)
    assert "work in frames/7.txt. " in agent.each("rm frames/7.txt")
    assert [line.partition(": the limit")[0] for line in agent.told] == [
        "readfirst has no backup of frames"
    ]


def test_when_time_runs_out_the_next_call_goes_on(sandbox, agent, monkeypatch):
    def slow_read(*arguments, read=keeper._read):
        clock[0] += 0.9
        return read(*arguments)

    clock = [0.0]
    for number in range(1, 7):
        sandbox.put(f"{number}.txt", "x" * number)
    time.sleep(0.05)  # a file that has only just changed is read again
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(keeper, "_read", slow_read)
    agent.announce("make")
    assert sorted(stored(sandbox)) == [b"x", b"xx", b"xxx"]
    agent.announce("make")
    assert len(stored(sandbox)) == 6
    [told] = agent.told
    assert "no backup of 4.txt and 2 more files: time ran out" in told


def test_a_named_file_is_kept_however_long_the_listing_takes(repo, agent, monkeypatch):
    monkeypatch.setattr(keeper.Keeper.__init__, "__defaults__", (0,))
    agent.each("rm notes.md")
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_a_home_folder_is_never_swept_but_a_named_file_is_kept(sandbox, agent):
    sandbox.project = sandbox.home
    agent = Agent(sandbox)
    sandbox.put("diary.txt", "private\n")
    sandbox.put("notes.md", prose("note"))
    assert "notes.md" in agent.each("make", "rm notes.md")
    assert stored(sandbox) == [prose("note").encode()]
    [told] = agent.told
    assert "a home or root folder is never swept" in told


@pytest.mark.parametrize(
    "setup",
    [
        "mkfifo pipe; ln -s loop loop; mkdir d; ln -s .. d/up",
        "rm -rf .git; mkfifo pipe; ln -s loop loop; mkdir d; ln -s .. d/up",
        "rm -rf .git; git init -q",
        "echo damaged > .git/index",
        "git commit -qam a; git switch -qc b HEAD~; echo b >> src/api.py; git commit -qam b; "
        "! git rebase main",
    ],
    ids=["special files", "the same outside git", "no commit", "damaged index", "in mid-rebase"],
)
def test_an_odd_project_is_kept_like_any_other(repo, agent, setup):
    repo.shell(setup)
    assert loses_notes_and_gets_them_back(repo, agent)
    assert agent.told == []


def test_it_works_without_git(repo, agent):
    agent.session.env["PATH"] = str(repo.base / "nowhere")
    assert loses_notes_and_gets_them_back(repo, agent)


def test_where_git_is_too_slow_known_changes_are_still_kept(repo, agent, monkeypatch):
    agent.each("make")
    monkeypatch.setattr(keeper, "_SECONDS_TO_LIST", 0.1)
    monkeypatch.setattr("readfirst.backup.calls._SECONDS_TO_JUDGE", 0.1)
    with_git(repo, agent, "sleep 60")
    assert loses_notes_and_gets_them_back(repo, agent)
    [told] = agent.told
    assert "`git status` is too slow" in told


def test_where_untracked_files_slow_git_down_modified_ones_are_kept(repo, agent, monkeypatch):
    monkeypatch.setattr(keeper, "_SECONDS_TO_LIST", 0.1)
    monkeypatch.setattr(sweep, "_SECONDS_TO_RETRY", 30)
    with_git(repo, agent, f'case "$*" in *files=all*) sleep 60;; esac; {shutil.which("git")} "$@"')
    assert "src/api.py" in agent.each("git reset --hard")


def test_a_file_that_changes_while_it_is_copied_is_not_kept_torn(sandbox, agent, monkeypatch):
    def read_during_write(path, version, read=keeper._read):
        data = read(path, version)
        sandbox.put("live.db", data + b"more")
        return data

    sandbox.put("live.db", "rows")
    monkeypatch.setattr(keeper, "_read", read_during_write)
    agent.each("make", "make")
    assert stored(sandbox) == []
    [told] = agent.told
    assert "live.db: a program was writing there" in told


def test_a_change_within_one_tick_of_the_clock_is_seen(sandbox, agent, monkeypatch):
    """As on a file system that counts whole seconds."""

    def coarse_lstat(path, lstat=os.lstat, **options):
        return os.stat_result(lstat(path, **options), {"st_mtime_ns": now, "st_ctime_ns": now})

    now = int(time.time()) * 10**9
    monkeypatch.setattr(os, "lstat", coarse_lstat)
    for text in ("one", "two"):
        sandbox.put("a.txt", text)
        agent.announce("make")
    assert sorted(stored(sandbox)) == [b"one", b"two"]


def test_the_disk_s_last_gigabyte_is_left_alone(repo, agent, monkeypatch):
    monkeypatch.setattr(keeper, "_free_bytes", lambda folder: 1 << 30)
    agent.each("make", "make")
    assert stored(repo) == []
    [told] = agent.told
    assert "less than 1 GB free" in told


def test_a_write_that_fails_halfway_leaves_no_part_behind(repo, agent):
    repo.put("large.txt", prose("large", 2000))
    payload = agent.session.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    limited = ("bash", "-c", 'ulimit -f 8; exec "$0"', SCRIPTS / "readfirst-hook")
    env = {"PYTHONDONTWRITEBYTECODE": "1"}  # which the limit would cut too
    answers = [repo.run(*limited, stdin=payload, env=env) for _ in range(2)]
    assert [(done.returncode, "could not keep backups" in done.out) for done in answers] == [
        (0, True),
        (0, False),
    ]
    assert not any(data.startswith(b"large0") for data in stored(repo))


def test_a_store_that_cannot_be_made_is_reported_once(repo, agent):
    agent.session.env["TMPDIR"] = str(repo.base)
    agent.session.in_process = False
    repo.put(repo.state / "backups", "a file in the way")
    agent.each("make", "make")
    [told] = agent.told
    assert told.startswith("readfirst could not keep backups: ")


def test_a_damaged_copy_is_never_restored(repo, agent):
    agent.each("rm notes.md")
    for blob in repo.state.glob("backups/*/*/blobs/*"):
        blob.write_bytes(blob.read_bytes().replace(b"note1", b"evil1"))
    assert "is damaged in the backups" in repo.readfirst("undo", status=1).err
    assert not (repo / "notes.md").exists()


@pytest.mark.parametrize("damage", [b"", b"\xff{", None], ids=["emptied", "junk", "renamed path"])
def test_a_damaged_store_heals(repo, agent, damage):
    agent.each("git checkout .")
    agent.announce("make")
    for path in filter(os.path.isfile, (repo.state / "backups").rglob("*")):
        renamed = path.read_bytes().replace(b"api.py", b"ipa.py")
        path.write_bytes(renamed if damage is None else damage)
    agent.end_message()
    assert "no loss is on record" in repo.readfirst("undo", status=1).err
    assert loses_notes_and_gets_them_back(repo, agent)


def test_hooks_that_are_killed_at_random_leave_a_store_that_reads_whole(repo, agent):
    chance, versions = random.Random(1), set()
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}

    def run_hook(payload, seconds):
        env = {**repo.env, **agent.session.env}
        with subprocess.Popen([SCRIPTS / "readfirst-hook"], stdin=subprocess.PIPE, env=env) as hook:
            try:
                hook.communicate(payload, timeout=seconds)
            except subprocess.TimeoutExpired:
                hook.kill()

    started = time.monotonic()
    run_hook(agent.session.payload("PreToolUse", **call), seconds=60)
    whole = time.monotonic() - started
    for number in range(20):
        data = chance.randbytes(200_000)
        versions.add(data)
        for name in range(8):
            repo.put(f"work/{name}", data + bytes([name]) * name)
        for payload in (
            agent.session.payload("PreToolUse", **call, tool_use_id=f"call{number}"),
            agent.session.payload("PostToolBatch", tool_calls=[]),
        ):
            run_hook(payload, chance.uniform(0.5, 2) * whole)
    agent.each("make")
    repo.put("work/0", "later")

    listing = repo.readfirst("recover", "work/0").out
    calls = [word for word in listing.split() if word.startswith("--call=") and "ID" not in word]
    assert calls
    assert "unavailable" not in listing
    assert all(repo.readfirst("recover", "work/0", call).stdout in versions for call in calls[:3])
    assert loses_notes_and_gets_them_back(repo, agent)


def test_sixteen_hooks_at_once_keep_everything_and_blame_the_right_calls(repo):
    agents = [Agent(repo, f"agent{number}", in_process=False) for number in range(16)]
    for number in range(16):
        repo.put(f"{number}.md", prose(f"topic{number}x"))
    before = tree(repo.project)
    with ThreadPoolExecutor(16) as pool:
        notices = list(pool.map(lambda n: agents[n].message(f"rm {n}.md"), range(16)))
    for number, notice in enumerate(notices):
        assert f"`rm {number}.md` discarded uncommitted work in {number}.md. " in notice
        repo.readfirst("undo", "--call", agents[number].ids[0])
    assert tree(repo.project) == before


def test_a_hook_that_is_registered_twice_gives_one_notice(repo):
    agent = Agent(repo, in_process=False)
    agent.start("rm notes.md")
    with ThreadPoolExecutor(2) as pool:
        notices = list(pool.map(lambda _: agent.end_message(), range(2)))
    assert sorted(map(bool, notices)) == [False, True]
    assert repo.readfirst("recover").out.count("notes.md  `rm") == 1


def test_only_its_owner_can_read_the_store(repo, agent):
    agent.each("rm .env")
    paths = [repo.state / "backups", *(repo.state / "backups").rglob("*")]
    assert {path.stat().st_mode & 0o077 for path in paths} == {0}


@pytest.mark.parametrize("setting", ["backups = false", 'mode = "off"'])
def test_config_turns_backups_off(repo, agent, setting):
    agent.session.env["READFIRST_MODE"] = None
    repo.put(".claude/readfirst.toml", setting)
    assert (agent.each("git clean -f"), stored(repo)) == ("", [])


def test_an_excluded_file_is_never_copied(repo, agent):
    repo.put(".claude/readfirst.toml", 'backup_exclude = [".env"]')
    agent.each("make", write(".env", "KEY=other\n"), "rm .env")
    assert not any(b"KEY=" in data for data in stored(repo))
    assert agent.told == []
    assert loses_notes_and_gets_them_back(repo, agent)


def test_the_cap_holds_within_a_session_and_the_oldest_go_first(repo, agent):
    repo.put(".claude/readfirst.toml", "backup_max_mb = 1")
    for number in range(12):
        repo.put("scan.bin", bytes([number]) * 200_000)
        agent.each("make")
    assert sum(map(len, stored(repo))) < 1 << 20
    assert sorted(data[0] for data in stored(repo) if len(data) == 200_000) == [8, 9, 10, 11]
    assert loses_notes_and_gets_them_back(repo, agent)


def test_a_project_s_cap_leaves_other_projects_backups_alone(repo, agent):
    repo.put("scan.bin", b"x" * (2 << 20))
    agent.each("rm scan.bin")
    other = repo.put("../other/.claude/readfirst.toml", "backup_max_mb = 1").parents[1]
    agent.session.env["CLAUDE_PROJECT_DIR"] = str(other)
    agent.session.send("SessionEnd")
    repo.readfirst("undo")
    assert (repo / "scan.bin").stat().st_size == 2 << 20


def test_after_thirty_days_only_what_is_still_in_use_stays(repo, agent):
    agent.each("rm notes.md")
    long_ago = time.time() - 31 * 24 * 3600
    for path in (repo.state / "backups").rglob("*"):
        os.utime(path, (long_ago, long_ago))
    agent.each("make")
    agent.session.send("SessionEnd")
    assert prose("note").encode() not in stored(repo)
    assert b"KEY=secret\n" in stored(repo)


def test_one_command_empties_the_store(repo, agent):
    agent.each("make")
    assert str(repo.state / "backups") in repo.readfirst("backups").out
    repo.readfirst("backups", "--clear")
    assert stored(repo) == []
    assert loses_notes_and_gets_them_back(repo, agent)
