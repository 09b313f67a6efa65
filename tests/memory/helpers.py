import random
import zlib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import yaml

from readfirst.memory import dedup

FOLDERS = {"tacit": "tacit", "correction": "corrections", "preference": "preferences"}


def candidate(content, track="tacit", **fields):
    name = f"c{zlib.crc32(ascii(content).encode())}"
    return {"candidate_id": name, "track_hint": track, "content": content, **fields}


def essay(seed, sentences=40):
    """A long note. All essays draw on one vocabulary, as the notes of one project do."""
    chance = random.Random(seed)
    vocabulary = [
        "".join(each) for each in product("bdgkmpt", "aiou", "flnrvz", ("ak", "om", "ul"))
    ]
    vocabulary += [f"z{word}" for word in vocabulary] + [f"v{word}" for word in vocabulary]
    lines = (" ".join(chance.sample(vocabulary, 8)).capitalize() for _ in range(sentences))
    return ".\n".join(lines) + "."


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@dataclass
class Project:
    root: Path

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def remember(self, body, track="tacit", name="note", **fields):
        """Saves a note, and returns the path by which a hint names it."""
        header = yaml.safe_dump({"name": name, "type": track, **fields}, allow_unicode=True)
        path = f".claude/memory/{FOLDERS[track]}/{name}.md"
        self.put(path, f"---\n{header}---\n{body}\n")
        return path

    def hint(self, content, track="tacit", **fields):
        """The band and the target that one candidate gets."""
        [result] = dedup([candidate(content, track, **fields)], project=self.root)
        return result["overlap_band"], result["overlap_target"]
