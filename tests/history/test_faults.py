"""Bad input and limits: the call goes ahead, the user hears once, and no bytes are wrong."""

import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from readfirst.quick.history import keeper, store, sweep
from readfirst.quick.system import deadline
from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import write
from tests.history.agent import Agent, program, prose, stored, tree

pytestmark = pytest.mark.posix


def loses_notes_and_gets_them_back(sandbox, agent):
    assert "notes.md" in agent.each("python3 -c 'import os; os.remove(\"notes.md\")'")
    sandbox.readfirst("undo")
    return (sandbox / "notes.md").read_text() == prose("note")


def with_git(sandbox, agent, script):
    """Make the hook find this in place of git."""
    sandbox.put("../bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    agent.session.env["PATH"] = f"{sandbox.base / 'bin'}:{sandbox.env['PATH']}"


def test_a_huge_file_is_only_watched_and_the_rest_is_kept(repo, agent):
    with (repo / "dump.sql").open("wb") as file:
        file.truncate(5 << 30)
    assert agent.turn("make", "make", "mv dump.sql old.sql") + "".join(agent.told) == ""
    assert "only watched" in repo.run(SCRIPTS / "readfirst", "doctor").out
    assert loses_notes_and_gets_them_back(repo, agent)


def test_a_crowded_folder_is_watched_and_does_not_crowd_out_a_few_notes(repo, agent, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_ENTRIES", 50)
    for number in range(60):
        repo.put(f"frames/{number}.txt", f"frame {number}")
    assert loses_notes_and_gets_them_back(repo, agent)
    assert "discarded frames/7.txt. " in agent.each("rm frames/7.txt")
    notice = agent.each(program("rm frames/1?.txt"))
    assert "10 of the 59 entries of frames/" in notice
    assert "cannot be undone" in notice


def test_a_folder_that_is_named_is_kept_whatever_its_number_of_files(repo, agent, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_ENTRIES", 50)
    for number in range(300):
        repo.put(f"data/{number % 3}/{number}.txt", f"frame {number}")
    before = tree(repo.project)
    assert "more files" in agent.each("rm -r data")
    repo.readfirst("undo")
    assert tree(repo.project) == before
    assert not list(repo.state.glob("backups/*/*/held/*"))


def test_a_file_that_survives_its_removal_is_no_longer_linked(repo, agent, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_FILE_BYTES", 10)
    agent.announce("rm notes.md")
    assert (repo / "notes.md").stat().st_nlink == 2
    assert agent.end_message() == ""
    assert (repo / "notes.md").stat().st_nlink == 1


def test_a_named_file_is_kept_however_long_the_listing_takes(repo, agent, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sweep.Sweep, "finish", lambda self: self.snapshot)
        agent.start("rm notes.md")
    agent.end_message()
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_the_project_s_share_holds(repo, agent):
    repo.put(".claude/readfirst.toml", "backup_max_mb = 10")
    for number in range(10):
        repo.put(f"video/{number}.mp4", bytes([number]) * (1 << 20))
    agent.each("touch x")
    assert sum(map(len, stored(repo))) < 3 << 20
    assert loses_notes_and_gets_them_back(repo, agent)


def test_a_growing_log_evicts_no_loss(repo, agent):
    repo.put("../home/config/readfirst/readfirst.toml", "backup_max_mb = 12")
    agent.turn("rm notes.md")
    repo.project, first = repo.put("../other/data.bin", os.urandom(2 << 20)).parent, repo.project
    Agent(repo).each(*["head -c 9 /dev/urandom | tee -a data.bin"] * 12)
    assert sum(map(len, stored(repo))) < 12 << 20
    repo.readfirst("undo", cwd=first)
    assert (first / "notes.md").read_text() == prose("note")


def test_nothing_offers_what_is_gone(repo, agent):
    agent.turn("rm notes.md")
    for blob in repo.state.glob("backups/*/*/blobs/*"):
        blob.unlink()
    for command in ("recover", "status", "undo"):
        assert "undo --call" not in repo.readfirst(command).out
    assert "hold nothing" in repo.readfirst("recover", "notes.md", status=1).err


def test_each_tidying_makes_progress_however_short(repo, agent, monkeypatch):
    agent.each("make")
    [blobs] = repo.state.glob("backups/*/*/blobs")
    for blob in [*blobs.iterdir(), *(repo.put(blobs / f"{n:032}", "old") for n in range(50))]:
        os.utime(blob, (0, 0))
    ticks = iter(range(10**6))
    monkeypatch.setattr(deadline.time, "monotonic", lambda: next(ticks) / 20)
    counts = []
    for _ in range(3):
        agent.session.send("SessionEnd")
        counts.append(len(stored(repo)))
    assert counts[0] > counts[1] > counts[2]


def test_a_home_folder_is_never_swept_but_a_named_file_is_kept(sandbox, agent):
    sandbox.project = sandbox.home
    agent = Agent(sandbox)
    sandbox.put("diary.txt", "private\n")
    sandbox.put("notes.md", prose("note"))
    assert "notes.md" in agent.each("make", "rm notes.md")
    assert stored(sandbox) == [prose("note").encode()]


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
    monkeypatch.setattr(deadline, "SECONDS", 1)
    with_git(repo, agent, "sleep 60")
    assert loses_notes_and_gets_them_back(repo, agent)


def test_a_file_that_changes_while_it_is_copied_is_not_offered_torn(sandbox, agent, monkeypatch):
    def keep_during_write(self, path, keep=store.Store.keep_file):
        kept = keep(self, path)
        os.utime(sandbox.put("live.db", "ROWS"), (1, 1))
        return kept

    sandbox.put("live.db", "rows")
    monkeypatch.setattr(store.Store, "keep_file", keep_during_write)
    assert "cannot be undone" in agent.each(program("rm live.db"))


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
    monkeypatch.setattr(keeper, "free_space", lambda folder: 900 << 20)
    repo.put("scan.bin", bytes(2 << 20))
    assert loses_notes_and_gets_them_back(repo, agent)
    assert max(map(len, stored(repo))) < 1 << 20


def test_a_write_that_fails_halfway_leaves_no_part_behind(repo, agent):
    repo.put("large.txt", prose("large", 2000))
    payload = agent.session.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    limited = ("bash", "-c", 'ulimit -f 8; exec "$0"', SCRIPTS / "readfirst-hook")
    env = {"PYTHONDONTWRITEBYTECODE": "1"}  # which the limit would cut too
    assert repo.run(*limited, stdin=payload, env=env).returncode == 0
    assert not any(data.startswith(b"large0") for data in stored(repo))


def test_a_store_that_cannot_be_made_is_reported_once(repo, agent):
    agent.session.env["TMPDIR"] = str(repo.base)
    agent.session.in_process = False
    repo.put(repo.state / "backups", "a file in the way")
    agent.each("make", "make")
    [told] = agent.told
    assert told.startswith("readfirst could not keep a backup: ")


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
    repo.run(SCRIPTS / "readfirst", "undo")
    assert not (repo / "src/ipa.py").exists()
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
        assert f"`rm {number}.md` discarded {number}.md. " in notice
        repo.readfirst("undo", "--call", agents[number].ids[0])
    assert tree(repo.project) == before


def test_a_hook_that_is_registered_twice_gives_one_notice(repo):
    agent = Agent(repo, in_process=False)
    agent.start("rm notes.md")
    with ThreadPoolExecutor(2) as pool:
        notices = list(pool.map(lambda _: agent.end_message(), range(2)))
    assert sorted(map(bool, notices)) == [False, True]
    assert repo.readfirst("recover").out.count("notes.md") == 1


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


def test_no_program_of_a_nested_repository_is_run(repo, agent):
    repo.shell(
        "git clone -q . inner && cd inner && echo '* filter=x' > .git/info/attributes && "
        "git config filter.x.clean 'touch ../ran; cat' && git config core.fsmonitor 'touch ../ran'"
        " && sed -i.x s/clean1/clean2/ src/clean.py"
    )
    before = tree(repo / "inner/.git")
    agent.turn("make", "rm inner/src/clean.py")
    assert not (repo / "ran").exists()
    assert tree(repo / "inner/.git") == before


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_nothing_is_written_to_a_repository_with_lfs(repo, agent):
    repo.shell("git lfs install && git lfs track '*.bin' && seq 9 > a.bin && git add -A")
    repo.shell("git commit -qm lfs && seq 9 -1 1 > a.bin")
    before = tree(repo / ".git")
    assert "a.bin" in agent.turn("make", "rm a.bin")
    assert tree(repo / ".git") == before


def test_nothing_is_fetched_in_a_partial_clone(repo, agent):
    repo.shell(
        "git commit -qam two && git config uploadpack.allowFilter true && "
        'git clone -q --filter=blob:none "file://$PWD" part && echo mine >> part/src/api.py'
    )
    before = tree(repo / "part/.git")
    assert "api.py" in agent.turn("make", "rm part/src/api.py")
    assert tree(repo / "part/.git") == before


def test_no_word_of_a_command_is_stored(repo, agent):
    agent.turn("mysql -pSECRET db; rm notes.md", "TOKEN=SECRET make > out.txt")
    agent.announce("SECRET=1 curl https://me:SECRET@example.com/SECRET.zip")
    assert not any(b"SECRET" in data for _, data in tree(repo.state).values())


def test_another_repository_s_config_holds_for_its_files(repo, agent):
    repo.shell("git init -q ../other && mkdir ../other/.claude && echo OTHER=1 > ../other/.env")
    repo.put("../other/.claude/readfirst.toml", "backups = false")
    agent.turn("cd ../other && make", write("../other/.env", "OTHER=2\n"), "rm ../other/.env")
    assert not any(b"OTHER" in data for data in stored(repo))


@pytest.mark.parametrize(
    "slip",
    [
        'backup_exclude = [".env"',
        'backup_exclude = [".env]',
        "backup_exclude = [.env]",
        'mode = deny\nbackup_exclude = [".env"]',
        'backup_excludes = [".env"]',
        'backup_exclude = [".env", 5]',
        '[backups]\nbackup_exclude = [".env"]',
        "backups = False",
    ],
)
def test_a_slip_in_the_config_does_not_widen_what_is_kept(repo, agent, slip):
    repo.put(".claude/readfirst.toml", slip)
    agent.turn("make", "rm .env")
    assert not any(b"KEY=" in data for data in stored(repo))
    assert "backups" in slip or loses_notes_and_gets_them_back(repo, agent)
