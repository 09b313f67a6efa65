"""How often `dedup` is right on real memory folders, which need no labels.

    python -m benchmarks.memory_accuracy FOLDER [FOLDER ...]

Every fourth note of a folder is taken out, and the rest, without their descriptions, form the
memory. The notes of the other folders are the stranger's, so name folders of different people.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from benchmarks.timing import Table
from readfirst.memory import dedup
from readfirst.memory.candidates.model import LONGEST_TEXT
from readfirst.memory.notes import parse, places
from readfirst.memory.notes.files import ignore
from readfirst.memory.notes.model import Lesson

OWN, TAKEN, TAKEN_DESCRIPTION, STRANGER = ERRORS = (
    "own descriptions not found",
    "notes taken out, told to merge",
    "their descriptions, told to merge",
    "a stranger's notes, told to merge",
)
TARGETS = dict(zip(ERRORS, (15, 20, 35, 5), strict=True))  # In percent, over all folders.


def lessons(folder: Path) -> list[Lesson]:
    files = [file for file in places.find(folder, [folder]) if file.kind == "note"]
    return [note.lesson for note in parse.load(files, ignore)]


def measure(own: list[Lesson], strangers: list[Lesson]) -> tuple[Counter[str], Counter[str]]:
    """Count the cases of each kind, and the errors. No case is a copy, so a skip is wrong."""
    taken = own[3::4]
    kept = {f"{at}.md": lesson for at, lesson in enumerate(own) if at % 4 != 3}
    cases = [(OWN, lesson.summary, name) for name, lesson in kept.items()]
    cases += [(TAKEN, lesson.text, None) for lesson in taken]
    cases += [(TAKEN_DESCRIPTION, lesson.summary, None) for lesson in taken]
    cases += [(STRANGER, lesson.text, None) for lesson in strangers]
    totals, errors = Counter(), Counter()
    cases = [case for case in cases if 0 < len(case[1]) <= LONGEST_TEXT]
    with tempfile.TemporaryDirectory() as memory:
        for name, lesson in kept.items():
            header = yaml.safe_dump({"name": lesson.name, "type": "project"})
            Path(memory, name).write_text(f"---\n{header}---\n{lesson.text}", "utf-8")
        batch = [
            {"candidate_id": at, "track_hint": "tacit", "content": text}
            for at, (_, text, _) in enumerate(cases)
        ]
        results = dedup(batch, memory=memory, project=memory)
    for result in results:
        kind, _, target = cases[result["candidate_id"]]
        totals[kind] += 1
        errors[kind] += result["overlap_target"] != target or result["overlap_band"] == "unknown"
        errors["skipped"] += result["verdict_hint"] == "skip"
    return totals, errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    folders = {folder: lessons(folder) for folder in parser.parse_args().folders}
    all_totals, all_errors = Counter(), Counter()
    for folder, own in folders.items():
        strangers = [lesson for other in folders if other != folder for lesson in folders[other]]
        totals, errors = measure(own, strangers)
        shares = ", ".join(f"{errors[kind]}/{totals[kind]}" for kind in ERRORS)
        print(f"{folder}: {len(own)} notes; errors {shares}")
        all_totals += totals
        all_errors += errors
    table = Table()
    for kind in filter(all_totals.get, ERRORS):
        share = 100 * all_errors[kind] / all_totals[kind]
        table.row(kind, share, "%", TARGETS[kind], f"{all_errors[kind]} of {all_totals[kind]}")
    print(f"told to skip: {all_errors['skipped']}")
    return table.missed or all_errors["skipped"] > 0


if __name__ == "__main__":
    sys.exit(main())
