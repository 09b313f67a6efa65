"""How often the end of a turn would have had a notice, in the edits of past sessions.

    python -m benchmarks.notices FOLDER ... [--every N]

Each Edit and Write whose old text a transcript has is made again in a scratch repository, through
the hook, with a Stop before each new prompt. No command is run. This is done twice: with each
file's first known text committed, and with it uncommitted, which is the worst case.

Where a call's old text is not what the replay last left, something else has changed the file: the
user, a command, or a call that is left out. That text is put in place between two calls and is not
committed, so it counts as the user's work. The sessions' own commits are not made either, and a
file from outside the project is moved into it. All three err on the side of more notices.

It prints each notice for you to judge.
"""

import argparse
import json
import posixpath
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Table
from tests.harness.sandbox import Sandbox
from tests.harness.steps import Use
from tests.history.agent import Agent, commit_files

TARGET = 3  # notices in 1,000 changes
STARTS = ("committed", "uncommitted")


class Change(NamedTuple):
    call_id: str
    use: Use
    old: str | None  # None for a new file
    new: str

    @property
    def path(self) -> str:
        return self.use.arguments["file_path"]


def records(transcript: Path) -> Iterator[dict]:
    with transcript.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                yield json.loads(line)


def blocks(record: dict, kind: str) -> list[dict]:
    content = (record.get("message") or {}).get("content")
    return [each for each in content if each["type"] == kind] if isinstance(content, list) else []


def is_prompt(record: dict) -> bool:
    if any(record.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary")):
        return False
    return record.get("type") == "user" and not blocks(record, "tool_result")


def scratch_name(path: str, project: str) -> str:
    """Name a file so that it lies in the scratch project, and not in git's own folder."""
    path, project = (posixpath.normpath(each.replace("\\", "/")) for each in (path, project))
    inside = path.removeprefix(project) if path.startswith(f"{project}/") else f"elsewhere/{path}"
    return "/".join(part for part in inside.split("/") if part.lower() not in ("", "..", ".git"))


def change_of(call: dict, result: object, project: str) -> Change | None:
    """None unless the call was an Edit or a Write that ran, and its old text is known."""
    if call["name"] not in ("Edit", "Write") or not isinstance(result, dict):
        return None
    arguments, old = call["input"], result.get("originalFile")
    if call["name"] == "Write" and (old or result.get("type") == "create"):
        new = arguments["content"]
    elif call["name"] == "Edit" and old and arguments["old_string"] in old:
        times = -1 if arguments.get("replace_all") else 1
        new = old.replace(arguments["old_string"], arguments["new_string"], times)
    else:
        return None
    name = scratch_name(arguments["file_path"], project)
    return Change(call["id"], Use(call["name"], {**arguments, "file_path": name}), old or None, new)


def read_turns(transcript: Path, known: set[str]) -> list[list[Change]]:
    """The changes of each turn, without `known` ones: a resumed session repeats its history."""
    turns, calls, project = [[]], {}, ""
    for record in records(transcript):
        project = project or record.get("cwd", "")
        if is_prompt(record):
            turns.append([])
        calls |= {call["id"]: call for call in blocks(record, "tool_use")}
        for answer in blocks(record, "tool_result"):
            call = calls.pop(answer["tool_use_id"], None)
            if not call or call["id"] in known or answer.get("is_error"):
                continue
            known.add(call["id"])
            if change := change_of(call, record.get("toolUseResult"), project):
                turns[-1].append(change)
    return [turn for turn in turns if turn]


def replay(sandbox: Sandbox, turns: list[list[Change]], start: str) -> Iterator[str]:
    """Yield what the user is told at the end of each turn."""
    texts = {change.path: change.old for turn in turns[::-1] for change in turn[::-1]}
    commit_files(sandbox, {".keep": ""})
    for path, text in texts.items():
        if text is not None:
            sandbox.put(path, text)
    if start == "committed":
        sandbox.shell("git add --all --force && git commit -qm files --allow-empty")
    agent = Agent(sandbox)
    for turn in turns:
        for change in turn:
            if change.old is None:
                (sandbox / change.path).unlink(missing_ok=True)
            elif change.old != texts[change.path]:
                sandbox.put(change.path, change.old)
            agent.announce(change.use)
            sandbox.put(change.path, change.new)
            texts[change.path] = change.new
            agent.end_message()
        yield agent.stop()
    if agent.told:
        raise SystemExit(f"the hook kept no history: {agent.told[0]}")


def count_notices(transcript: Path, turns: list[list[Change]], start: str) -> int:
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        messages = replay(Sandbox(Path(folder)), turns, start)
        for turn, message in zip(turns, messages, strict=True):
            if message:
                notice = message.splitlines()[0]
                print(f"{transcript.name} {turn[0].call_id} ({start})\n  {notice}", flush=True)
            count += bool(message)
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one session in N")
    options = parser.parse_args()
    transcripts = sorted(path for folder in options.folders for path in folder.rglob("*.jsonl"))
    known, changes, notices = set(), 0, Counter()
    with ProcessPoolExecutor(2) as pool:
        for transcript in transcripts[:: options.every]:
            if turns := read_turns(transcript, known):
                changes += sum(map(len, turns))
                counts = pool.map(partial(count_notices, transcript, turns), STARTS)
                notices.update(dict(zip(STARTS, counts, strict=True)))
    if not changes:
        raise SystemExit("no transcript there has an Edit or a Write with its old text")
    table = Table()
    for start, count in notices.items():
        name = f"notices in 1,000 changes, first text {start}"
        table.row(name, 1000 * count / changes, "", TARGET, f"{count} in {changes:,}")
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
