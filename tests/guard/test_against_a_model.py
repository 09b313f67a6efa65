"""The guard agrees with a simple model of the rule over random reads, edits and other changes."""

import random
from collections import Counter

import pytest

from tests.harness.session import Session
from tests.harness.steps import edit, read, write


class Model:
    """The rule's table, with whole lines and plain sets."""

    def __init__(self, lines):
        self.lines, self.current, self.ever, self.was_full = lines, set(), set(), False

    def covers(self, seen):
        return all(line in seen for line in self.lines if line)

    def notice(self):
        self.was_full |= any(self.lines) and self.covers(self.ever)

    def see(self, lines):
        self.current.update(lines)
        self.ever.update(lines)
        self.notice()

    def may_edit(self, touched):
        telling = [line for line in touched if line.strip("}")]
        return self.was_full or self.covers(self.ever) or any(t in self.ever for t in telling)


def some_lines(rng, count):
    kinds = ("", "}", "<again>", None, None, None, None)
    return [line if (line := rng.choice(kinds)) is not None else fresh(rng) for _ in range(count)]


def fresh(rng):
    return f"<line {rng.getrandbits(40)}>"


def a_read(rng, model, session):
    first, limit = rng.randint(1, len(model.lines) + 1), rng.randint(1, 8)
    first, limit = (1, 99) if rng.random() < 0.1 else (first, limit)
    session.do(read(offset=first, limit=limit))
    model.see(model.lines[first - 1 :][:limit])


def a_write(rng, model, session):
    new = [fresh(rng), *some_lines(rng, rng.randint(2, 9))]
    expected = model.covers(model.current)
    actual = session.do(write(content="\n".join(new) + "\n"))
    if expected:
        model.lines = new
        model.see(new)
    return expected, actual


def an_edit(rng, model, session):
    start = rng.randrange(len(model.lines))
    old = model.lines[start:][: rng.randint(1, 3)]
    if not (old[0] and old[-1]) or "\n".join(model.lines).count("\n".join(old)) > 1:
        return None
    new, expected = [fresh(rng), fresh(rng)], model.may_edit(old)
    actual = session.do(edit("\n".join(old), "\n".join(new)))
    if expected:
        model.notice()
        model.lines[start : start + len(old)] = new
        model.see(new)
    return expected, actual


def a_rename(rng, model, session):
    matches = [line for line in model.lines if "1>" in line]
    if not matches:
        return None
    expected = model.was_full or all(line in model.ever for line in matches)
    actual = session.do(edit("1>", "one>", replace_all=True))
    if expected:
        model.notice()
        model.lines = [line.replace("1>", "one>") for line in model.lines]
        model.ever |= {line.replace("1>", "one>") for line in matches if line in model.ever}
        model.see(line.replace("1>", "one>") for line in matches if line in model.current)
    return expected, actual


def an_outside_change(rng, model, session):
    start = rng.randrange(len(model.lines))
    model.lines[start : start + rng.randint(0, 3)] = [
        fresh(rng),
        *some_lines(rng, rng.randint(0, 2)),
    ]
    if rng.random() < 0.3:
        rng.shuffle(model.lines)
    session.sandbox.put("a.py", rng.choice(("\n", "\r\n")).join([*model.lines, ""]))


def a_compaction(rng, model, session):
    session.compact()
    model.current.clear()


@pytest.mark.parametrize("keeps_transcript", [True, False])
def test_the_guard_agrees_with_the_model(sandbox, keeps_transcript):
    tally = Counter()
    steps = [a_read] * 5 + [a_write] * 2 + [an_edit] * 4 + [a_rename] * 2
    steps += [an_outside_change, an_outside_change, a_compaction]
    for seed in range(80):
        rng = random.Random(seed)
        model = Model([fresh(rng), *some_lines(rng, 14)])
        sandbox.put("a.py", "\n".join(model.lines) + "\n")
        session = Session(sandbox, f"seed-{seed}", keeps_transcript=keeps_transcript)
        for number, step in enumerate(rng.choices(steps, k=25)):
            if outcome := step(rng, model, session):
                expected, actual = outcome
                assert actual == ("passes" if expected else "deny"), (seed, number, step.__name__)
                tally[step, actual] += 1
    assert len(tally) == 6
    assert min(tally.values()) >= 15, "some case was hardly tried"
