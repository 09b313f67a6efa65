"""Measures the checker on a file of labelled pairs: `python -m tests.memory.accuracy`."""

import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from readfirst.memory import dedup

PAIRS = Path(__file__).with_name("pairs")


def save_notes(pairs, folder):
    for name, note in pairs["notes"].items():
        header = f"---\nname: {name}\ntype: {note['track']}\n---\n"
        (folder / f"{name}.md").write_text(header + note["text"], encoding="utf-8")


def measure(pairs, folder):
    """For each label: how many there are, how many were right, and how many were skipped."""
    save_notes(pairs, folder)
    cases = [("new", None, "tacit", text) for text in pairs["new"]] + [
        (label, f"{name}.md", note["track"], text)
        for name, note in pairs["notes"].items()
        for label in ("same", "changed")
        for text in note[label]
    ]
    candidates = [
        {"candidate_id": f"c{number}", "track_hint": track, "content": text}
        for number, (_, _, track, text) in enumerate(cases)
    ]
    totals, right, skipped = Counter(), Counter(), Counter()
    results = dedup(candidates, memory=folder, project=folder)
    for (label, target, _, _), result in zip(cases, results, strict=True):
        totals[label] += 1
        right[label] += result["overlap_target"] == target and result["overlap_band"] != "unknown"
        skipped[label] += result["verdict_hint"] == "skip"
    return totals, right, skipped


def load(name):
    return tomllib.loads((PAIRS / name).read_text(encoding="utf-8"))


if __name__ == "__main__":
    for path in sorted(PAIRS.glob("*.toml"), reverse=True):
        with tempfile.TemporaryDirectory() as scratch:
            totals, right, skipped = measure(load(path.name), Path(scratch))
        shares = ", ".join(f"{k} {right[k]}/{totals[k]}" for k in ("same", "changed", "new"))
        print(f"{path.stem}: {shares}, changed but skipped {skipped['changed']}")
