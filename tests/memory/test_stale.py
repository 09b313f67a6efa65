"""Notes that name a file which has since been deleted or moved."""

import os
import subprocess
import unicodedata

import pytest

from readfirst.client.folders import config_dir
from readfirst.client.memory_files import memory_dir
from readfirst.memory.paths import commits
from readfirst.memory.stale import after_removal
from readfirst.quick.system import git as git_runner
from tests.memory.helpers import essay

NOTE = ".claude/memory/note.md"
TIME = 1_700_000_000  # 2023-11-14. All commits have this time, as after a rebase.


def git(*arguments, time=TIME):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    env = {**os.environ, "GIT_COMMITTER_DATE": f"{time} +0000"}
    subprocess.run(["git", *identity, *arguments], env=env, check=True, capture_output=True)


def commit(time=TIME):
    git("add", "-A")
    git("commit", "-m", "step", time=time)


@pytest.fixture
def repository(project):
    git("init")
    names = ("src/app.py", "src/old/parser.py", "src/old/lexer.py", "lib/app.py", "deploy.sh")
    for seed, name in enumerate((*names, "docs/my plan.md", "문서/설계.md", "Makefile")):
        project.put(name, essay(seed))
    commit()
    return project


def move(project, old, new):
    (project.root / new).parent.mkdir(parents=True, exist_ok=True)
    (project.root / old).rename(project.root / new)


def stale(readfirst):
    outcome = readfirst("memory", "--json")
    assert (outcome.status, outcome.err) == (0, "")
    found = [each for each in outcome.json["problems"] if each["kind"] == "stale_path"]
    return [tuple(path.values()) for each in found for path in each["stale_paths"]]


def test_a_note_gets_one_finding_with_each_path_s_last_place(repository, readfirst):
    repository.put(NOTE, "Notes.\n\nSee `src/old/parser.py`.\nAnd src/app.py, and lib/app.py.\n")
    commit()
    move(repository, "src/old/parser.py", "src/parser.py")
    git("rm", "src/app.py")
    commit()
    move(repository, "src/parser.py", "core/parse.py")
    commit()
    [problem] = readfirst("memory", "--json").json["problems"]
    assert (problem["kind"], problem["path"], problem["line"]) == ("stale_path", NOTE, 3)
    assert stale(readfirst) == [(3, "src/old/parser.py", "core/parse.py"), (4, "src/app.py", None)]
    out = readfirst("memory").out
    assert "line 3: src/old/parser.py (now core/parse.py)" in out
    assert out.endswith("1 note: 1 stale note.\n")


@pytest.mark.parametrize(
    ("text", "removed"),
    [
        ("The grammar is in parser.py.", "src/old/parser.py"),
        ("See **old/parser.py:12** first", "src/old/parser.py"),
        ("Run `python src/old/parser.py --fast`", "src/old/parser.py"),
        (r"Open src\old\parser.py", "src/old/parser.py"),
        ("[The parser](src/old/parser.py#L3)", "src/old/parser.py"),
        ("Run ./deploy.sh", "deploy.sh"),
        ("Targets are in the `Makefile`", "Makefile"),
        ("Old code is in src/old/", "src/old"),
        ("Read `docs/my plan.md`", "docs/my plan.md"),
        ("Read [it](docs/my%20plan.md)", "docs/my plan.md"),
        ("설계는 문서/설계.md를 본다", "문서/설계.md"),
        (unicodedata.normalize("NFD", "`문서/설계.md` 참고"), "문서/설계.md"),
        ("解析器在src/old/parser.py里面", "src/old/parser.py"),
    ],
)
def test_a_path_is_found_however_it_is_written(repository, readfirst, text, removed):
    repository.put("CLAUDE.md", f"- {text}\n")
    commit()
    assert stale(readfirst) == []
    git("rm", "-r", removed)
    commit()
    assert len(stale(readfirst)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/src/old/parser.py and git@example.com:old/parser.py",
        "Lint `src/old/*.py`, src/**/parser.py, *parser.py and src/{a,b}/parser.py",
        "Write out/report.json, and/or use Node.js",
        "Each package has an app.py",
        "The old way is slow, and so is `old`",
        "Upstream has vendor/parser.py, and the system has /usr/lib/parser.py",
        "Read `docs/my plan.md`",
    ],
)
def test_what_only_looks_like_a_removed_path_is_no_finding(repository, readfirst, text):
    repository.put(NOTE, text)
    repository.put("plan.md", "A plan.")
    commit()
    git("rm", "-r", "src", "plan.md")
    commit()
    assert stale(readfirst) == []


@pytest.mark.parametrize(
    ("text", "others", "removed"),
    [
        ("Keys are in `.env`", {".gitignore": "/.env", ".env": "A"}, "ex/.env"),
        ("Put your keys in `.env`", {".gitignore": "/.env"}, "ex/.env"),
        ("The API reads `.env`", {".gitignore": "api/.env", "api/.env": "A"}, "ex/.env"),
        ("Output is in `dist/`", {".gitignore": "/dist/", "dist/b.js": "B"}, "old/dist/a.js"),
        ("See app/[slug]/page.tsx", {"app/[slug]/page.tsx": "B"}, "page.tsx"),
        ("See app/(shop)/[[...all]]/page.tsx", {"app/(shop)/[[...all]]/page.tsx": "B"}, "page.tsx"),
    ],
)
def test_a_removed_namesake_is_no_finding(repository, readfirst, text, others, removed):
    for name, content in {"CLAUDE.md": f"- {text}\n", removed: "x", **others}.items():
        repository.put(name, content)
    commit()
    git("rm", removed)
    commit()
    assert stale(readfirst) == []


@pytest.mark.parametrize("path", ["app/[slug]/page.tsx", "app/(shop)/[id].tsx"])
def test_a_path_keeps_its_brackets(repository, readfirst, path):
    repository.put("CLAUDE.md", f"- The page (see {path}) is cached.\n")
    file = repository.put(path, "x")
    commit()
    file.unlink()
    commit()
    assert stale(readfirst) == [(1, path, None)]


def test_a_whole_path_is_stale_though_a_longer_one_ends_the_same(repository, readfirst):
    repository.put(NOTE, "Uses src/app.py.")
    repository.put("examples/shop/src/app.py", "x")
    commit()
    git("rm", "src/app.py")
    commit()
    assert stale(readfirst) == [(1, "src/app.py", None)]


@pytest.mark.parametrize(
    ("left", "found"), [("__pycache__/app.pyc", [(1, "src/", "core")]), ("local.db", [])]
)
def test_a_folder_has_gone_if_only_caches_are_left(repository, readfirst, left, found):
    repository.put(NOTE, "Code is in `src/`.")
    repository.put(".gitignore", "__pycache__\n*.db\n")
    commit()
    move(repository, "src", "core")
    repository.put(f"src/{left}", "x")
    commit()
    assert stale(readfirst) == found


@pytest.mark.parametrize("left_behind", [None, "@AGENTS.md\n"])
def test_rules_that_move_to_another_file_keep_their_age(repository, readfirst, left_behind):
    repository.put("CLAUDE.md", "- Start at `src/app.py`.\n")
    commit()
    git("rm", "src/app.py")
    commit()
    git("mv", "CLAUDE.md", "AGENTS.md")
    if left_behind:
        repository.put("CLAUDE.md", left_behind)
    commit()
    assert stale(readfirst) == [(1, "src/app.py", None)]


@pytest.mark.parametrize(("saved", "is_stale"), [(TIME - 9, True), (TIME + 9, False)])
def test_a_mirror_is_as_old_as_the_note_that_it_copies(repository, readfirst, saved, is_stale):
    own = repository.put(memory_dir(repository.root) / "note.md", "Uses src/app.py.")
    os.utime(own, (saved, saved))
    git("rm", "src/app.py")
    commit()
    repository.put(NOTE, own.read_text())
    commit(TIME + 99)
    assert bool(stale(readfirst)) == is_stale


def test_a_line_written_with_or_after_the_removal_knows_of_it(repository, readfirst):
    repository.put(NOTE, "Uses src/old/lexer.py.\n")
    commit()
    git("rm", "-r", "src/old")
    repository.put(NOTE, "Uses src/old/lexer.py.\nWe dropped src/old/parser.py.\n")
    commit()
    with open(NOTE, "a") as note:
        note.write("Do not bring src/old/ back.\n")
    assert stale(readfirst) == [(1, "src/old/lexer.py", None)]


def test_a_renamed_note_keeps_the_age_of_its_lines(repository, readfirst):
    repository.put(NOTE, "Uses src/app.py.\n")
    commit()
    git("rm", "src/app.py")
    commit()
    git("mv", NOTE, ".claude/memory/other.md")
    commit()
    assert stale(readfirst) == [(1, "src/app.py", None)]


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Run `deploy.sh`.", True),
        ("Run `deploy.sh`.\n\nScripts are in `tools/`.", False),
        ("Rename ./deploy.sh to tools/deploy.sh.", False),
        ("The grammar is in parser.py.", False),
    ],
)
def test_a_moved_file_that_the_note_still_leads_to(repository, readfirst, text, is_stale):
    repository.put(NOTE, text)
    commit()
    move(repository, "deploy.sh", "tools/deploy.sh")
    move(repository, "src/old", "src/new")
    commit()
    assert stale(readfirst) == ([(1, "deploy.sh", "tools/deploy.sh")] if is_stale else [])


def test_a_file_that_is_back_or_only_untracked_is_not_stale(repository, readfirst):
    repository.put(NOTE, "Uses src/app.py, deploy.sh and src/old/.")
    commit()
    git("rm", "-r", "src", "deploy.sh")
    repository.put(".gitignore", "old/\n")
    commit()
    repository.put("src/app.py", "again")
    assert stale(readfirst) == [(1, "deploy.sh", None)]


@pytest.mark.parametrize(
    ("header", "saved", "is_stale"),
    [
        ("name: a", TIME - 9, True),
        ("name: a", TIME + 9, False),
        ("modified: 2023-11-01", TIME + 9, True),
        ("modified: 2023-11-15", TIME - 9, False),
        ("metadata:\n  modified: '2023-11-14T20:00:00Z'", TIME + 9, True),
        ("modified: lately", TIME - 9, True),
    ],
)
def test_a_note_outside_git_goes_by_its_date(repository, readfirst, header, saved, is_stale):
    text = f"---\n{header}\n---\nUses src/app.py."
    os.utime(repository.put(memory_dir(repository.root) / "a.md", text), (saved, saved))
    git("rm", "src/app.py")
    commit()
    assert bool(stale(readfirst)) == is_stale


def test_personal_rules_name_no_file_of_this_project(repository, readfirst):
    os.utime(repository.put(config_dir() / "CLAUDE.md", "Always write a deploy.sh."), (1, 1))
    git("rm", "deploy.sh")
    commit()
    assert stale(readfirst) == []


def test_a_dismissed_note_comes_back_when_another_path_goes(repository, readfirst):
    repository.put(NOTE, "Uses src/app.py and deploy.sh.")
    commit()
    git("rm", "deploy.sh")
    commit()
    [problem] = readfirst("memory", "--json").json["problems"]
    assert readfirst("memory", "--dismiss", problem["id"]).status == 0
    assert (stale(readfirst), readfirst("memory", "--json").json["dismissed"]) == ([], 1)
    git("rm", "src/app.py")
    commit()
    assert len(stale(readfirst)) == 2


def test_a_link_to_a_deleted_note_is_told_once(repository, readfirst):
    repository.put(NOTE, "A fact.")
    repository.put(".claude/memory/MEMORY.md", "- [A note](note.md)\n")
    commit()
    git("rm", NOTE)
    commit()
    assert [each["kind"] for each in readfirst("memory", "--json").json["problems"]] == [
        "dead_link"
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_another_encoding_gives_the_same_finding(repository, readfirst, encoding):
    text = "이 프로젝트의 메모입니다.\r\n설계 문서는 `문서/설계.md` 파일을 참고한다.\r\n"
    repository.put(NOTE, text.encode(encoding))
    commit()
    git("rm", "문서/설계.md")
    commit()
    assert stale(readfirst) == [(2, "문서/설계.md", None)]


@pytest.fixture
def gone_stale(repository):
    """A note, the move that makes it stale, and one more commit. Two other notes are copies."""
    repository.put(NOTE, "Uses src/app.py.")
    repository.put("CLAUDE.md", "- Logs rotate daily.\n- Logs rotate daily.\n")
    commit()
    move(repository, "src/app.py", "src/main.py")
    commit()
    repository.put("later.txt", "")
    commit()
    return repository


@pytest.mark.parametrize(("depth", "found"), [(1, 0), (2, 0), (3, 1)])
def test_a_shallow_clone_tells_what_its_commits_show(
    gone_stale, readfirst, monkeypatch, depth, found
):
    git("clone", f"--depth={depth}", gone_stale.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    assert len(stale(readfirst)) == found


@pytest.mark.parametrize(("most", "found"), [(1, 0), (2, 1)])
def test_only_the_latest_commits_are_read(gone_stale, readfirst, monkeypatch, most, found):
    monkeypatch.setattr(commits, "_MOST_COMMITS", most)
    assert len(stale(readfirst)) == found


def test_a_project_below_the_top_of_its_repository(repository, readfirst, monkeypatch):
    repository.put(f"src/{NOTE}", "Uses old/parser.py, src/old/lexer.py and deploy.sh.")
    commit()
    move(repository, "src/old/parser.py", "src/parse.py")
    git("rm", "src/old/lexer.py", "deploy.sh")
    commit()
    monkeypatch.chdir("src")
    assert stale(readfirst) == [(1, "old/parser.py", "parse.py"), (1, "src/old/lexer.py", None)]


def test_a_missing_old_text_hides_no_other_move(gone_stale, readfirst):
    blob = git_runner.run(".", "rev-parse", "HEAD:deploy.sh").decode().strip()
    git("rm", "deploy.sh")
    gone_stale.put("release.sh", essay(4, 39))
    commit()
    text = gone_stale.root / ".git/objects" / blob[:2] / blob[2:]
    text.chmod(0o600)
    text.unlink()
    assert stale(readfirst) == [(1, "src/app.py", "src/main.py")]


@pytest.mark.parametrize("fault", ["no git", "no repository", "no commit"])
def test_without_a_history_the_rest_of_the_report_stands(gone_stale, readfirst, monkeypatch, fault):
    if fault == "no git":
        monkeypatch.setenv("PATH", "")
    else:
        move(gone_stale, ".git", "../elsewhere")
    if fault == "no commit":
        git("init")
    assert stale(readfirst) == []
    assert len(readfirst("memory", "--json").json["findings"]) == 1


def test_a_git_that_runs_out_of_time_is_reported(gone_stale, readfirst, monkeypatch):
    monkeypatch.setattr(commits, "_MOST_SECONDS", 0)
    outcome = readfirst("memory")
    assert "paths in memory were not checked" in outcome.err
    assert (outcome.status, "1 duplicate" in outcome.out) == (0, True)


def told(project, gone, session="s1"):
    """Remove or move files, and return what the model hears."""
    paths = {}
    for old, new in gone.items():
        if new:
            move(project, old, new)
        else:
            (project.root / old).unlink(missing_ok=True)
        paths[str(project.root / old)] = new and str(project.root / new)
    return after_removal(str(project.root), session, paths)


def test_the_model_hears_once_of_each_note_that_a_call_makes_stale(repository):
    repository.put(NOTE, "Notes.\nRun ./deploy.sh to ship.\nThe grammar is in parser.py.\n")
    repository.put("CLAUDE.md", "- Start at `src/app.py`.\n")
    assert told(repository, {"deploy.sh": None, "src/app.py": "src/main.py"}) == [
        f"readfirst: {NOTE}:2 still names ./deploy.sh (deleted).",
        "readfirst: CLAUDE.md:1 still names src/app.py (now src/main.py). "
        "If the change is to stay, bring that memory up to date.",
    ]
    assert told(repository, {"deploy.sh": None}) == []
    assert len(told(repository, {"deploy.sh": None}, "another session")) == 1
    assert f"{NOTE}:3 still names parser.py" in told(repository, {"src/old/parser.py": None})[0]


def test_a_folder_counts_when_its_last_file_goes(repository):
    repository.put(NOTE, "Old code is in `src/old/`, and text in docs/.")
    assert told(repository, {"src/old/parser.py": None}) == []
    assert "src/old/ (deleted)" in told(repository, {"src/old/lexer.py": None})[0]
    assert "docs/ (now manual)" in told(repository, {"docs/my plan.md": "manual/my plan.md"})[0]


def test_a_namesake_of_what_memory_names_is_no_news(repository):
    repository.put(NOTE, "Start at app.py, or lib/app.py. Keep a notes.txt.")
    repository.put("../scratch/notes.txt", "")
    assert told(repository, {"src/app.py": None, "../scratch/notes.txt": None}) == []


def test_the_removal_of_an_ignored_file_is_no_news(repository):
    repository.put("CLAUDE.md", "- To reset, delete `dev.db` and `../cache.db`.\n")
    repository.put(".gitignore", "dev.db\n")
    [line] = told(repository, {"dev.db": None, "../cache.db": None})
    assert "still names ../cache.db (deleted)." in line


def test_without_git_only_a_whole_path_counts(project):
    project.put(NOTE, "Uses lexer.py.\nAnd src/parser.py.")
    [line] = told(project, {"src/lexer.py": None, "src/parser.py": None})
    assert f"{NOTE}:2 still names src/parser.py (deleted)." in line


def test_a_removal_that_many_notes_name_takes_few_lines(repository):
    for number in range(9):
        repository.put(f".claude/memory/{number}.md", "Run deploy.sh.")
    lines = told(repository, {"deploy.sh": None})
    assert (len(lines), "4 more files" in lines[-1]) == (6, True)


def test_memory_that_cannot_be_scanned_gives_no_notice(repository):
    repository.put(".claude/memory", "a file, not a folder")
    assert told(repository, {"deploy.sh": None}) == []
