"""Generated transcripts in the client's format, with the mix of work that real ones have.

Of the calls, 40% are commands, 30% Reads, 20% Edits, 5% Writes and 5% Greps. About one command in
fifteen writes a file, one change in a hundred is blind and one Read in fifty is a repeat.
"""

import json
import random
import uuid
from pathlib import Path

WORDS = "self value result config path user request items name error return if for in not".split()  # noqa: SIM905
COMMANDS = [
    *("ls -la src", "git status", "git diff --stat", "pytest -q 2>&1 | tail -20", "npm test"),
    *("grep -rn 'def handle' src | head", "git log --oneline -5", "ruff check . && mypy src"),
    *("sed -n 1,60p {path}", "cat {path}", "wc -l {path}", "make >/dev/null", "git add -A"),
    *("python -m app --help", "cat > /tmp/try.py <<'EOF'\nprint({number})\nEOF"),
]


class Generator:
    def __init__(self, project: str, seed: int = 0) -> None:
        self.project, self.random = project, random.Random(seed)
        self.pool = [self._line(number) for number in range(20_000)]

    def write(self, path: Path, size: int) -> None:
        """One session of at least `size` bytes."""
        self.session, self.last = path.stem, None
        self.read: list[tuple[str, list[str]]] = []
        actions = (self._command, self._read, self._edit, self._write, self._grep)
        with path.open("w", encoding="utf-8", newline="\n") as self.file:
            self._record("user", message={"role": "user", "content": "Fix the failing tests."})
            self._read()
            while self.file.tell() < size:
                self.random.choices(actions, (40, 30, 20, 5, 5))[0]()

    def _line(self, number: int) -> str:
        words = self.random.choices(WORDS, k=self.random.randint(2, 7))
        return "    " * self.random.randint(0, 2) + f'{" ".join(words)}("{number}")'

    def _lines(self, *lengths: int) -> list[str]:
        start = self.random.randrange(len(self.pool) - 1000)
        return self.pool[start : start + self.random.choice(lengths)]

    def _new_file(self) -> tuple[str, list[str]]:
        name = f"src/part{self.random.randrange(40)}/m{self.random.getrandbits(32):x}.py"
        return f"{self.project}/{name}", self._lines(20, 60, 100, 150, 250, 600)

    def _known_file(self) -> tuple[str, list[str]]:
        return self._new_file() if self.random.random() < 0.01 else self.random.choice(self.read)

    def _read(self) -> None:
        repeats = self.read and self.random.random() < 0.02
        path, lines = self.read[-1] if repeats else self._new_file()
        self.read = [*self.read[-7:], (path, lines)]
        output = "\n".join(f"{n}\t{line}" for n, line in enumerate(lines, 1))
        extent = {"numLines": len(lines), "startLine": 1, "totalLines": len(lines)}
        file = {"filePath": path, "content": "\n".join(lines), **extent}
        self._call("Read", {"file_path": path}, output, {"type": "text", "file": file})

    def _edit(self) -> None:
        path, lines = self._known_file()
        before, row = "\n".join(lines), self.random.randrange(len(lines))
        old, lines[row] = lines[row], self._lines(1)[0]
        arguments = {"file_path": path, "old_string": old, "new_string": lines[row]}
        hunk = {"oldStart": row + 1, "newStart": row + 1, "lines": [f"-{old}", f"+{lines[row]}"]}
        result = {"filePath": path, "originalFile": before, "structuredPatch": [hunk]}
        self._call("Edit", arguments, f"The file {path} has been updated successfully.", result)

    def _write(self) -> None:
        creates = self.random.random() < 0.6
        path, lines = self._new_file() if creates else self._known_file()
        before = None if creates else "\n".join(lines)
        lines[:] = self._lines(20, 60, 150)
        arguments = {"file_path": path, "content": "\n".join(lines)}
        kind = "create" if creates else "update"
        result = {"type": kind, "filePath": path, "content": arguments["content"]}
        self._call("Write", arguments, f"Wrote {path}", {**result, "originalFile": before})

    def _command(self) -> None:
        path, number = self.random.choice(self.read)[0], self.random.getrandbits(20)
        command = self.random.choice(COMMANDS).format(path=path, number=number)
        output = "\n".join(self._lines(1, 3, 10, 20, 60))
        self._call("Bash", {"command": command}, output, {"stdout": output, "stderr": ""})

    def _grep(self) -> None:
        path, lines = self.random.choice(self.read)
        output = "\n".join(f"{path}:{n}:{line}" for n, line in enumerate(lines[:8], 1))
        self._call("Grep", {"pattern": "config"}, output, {"mode": "content", "content": output})

    def _call(self, tool: str, arguments: dict, output: str, result: dict) -> None:
        name = f"{self.random.getrandbits(96):024x}"
        usage = {
            **dict.fromkeys(("input_tokens", "output_tokens", "cache_read_input_tokens"), 1234),
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 321},
            "service_tier": "standard",
        }
        head = {"id": f"msg_{name}", "type": "message", "role": "assistant", "usage": usage}
        head |= {"model": "claude-opus-5", "stop_reason": None, "stop_sequence": None}
        use = {"type": "tool_use", "id": f"toolu_{name}", "name": tool, "input": arguments}
        words = {"type": "text", "text": " ".join(self._lines(2, 5))}
        for block in (words, use) if self.random.random() < 0.5 else (use,):
            self._record("assistant", message={**head, "content": [block]}, requestId=name)
        answer = {"type": "tool_result", "tool_use_id": use["id"], "content": output}
        self._record("user", message={"role": "user", "content": [answer]}, toolUseResult=result)

    def _record(self, kind: str, **fields: object) -> None:
        parent, self.last = self.last, str(uuid.UUID(int=self.random.getrandbits(128)))
        common = {"parentUuid": parent, "isSidechain": False, "userType": "external"}
        common |= {"cwd": self.project, "sessionId": self.session, "version": "2.1.358"}
        common |= {"gitBranch": "main", "uuid": self.last, "timestamp": "2026-03-04T05:06:07.000Z"}
        self.file.write(json.dumps({**common, "type": kind, **fields}, separators=(",", ":")))
        self.file.write("\n")
