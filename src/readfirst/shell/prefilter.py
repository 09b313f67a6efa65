"""What can be told about a command without a parser. This runs for every Bash call."""

from __future__ import annotations

_TO_SPACES = str.maketrans(dict.fromkeys("\"'`;|&(){}<>=\\", " "))
_HARMLESS = (">/dev/null", "> /dev/null", ">&1", ">&2")
_WRITERS = frozenset(("cp", "dd", "ln", "mv", "rsync", "sponge", "tee", "truncate"))
# Programs that write only with a flag: its letter, and its long form.
_WRITE_FLAGS = {
    **dict.fromkeys(("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq"), ("i", "--in")),
    "sort": ("o", "--out"),
}
_PROGRAMS = (*_WRITERS, *_WRITE_FLAGS, "install")
_REMOVERS = frozenset(("rm", "mv", "unlink", "shred", "-delete", "-exec", "xargs"))
_HEAD, _TAIL = 3000, 1000


def could_write(command: str) -> bool:
    """False only where the parser would find nothing."""
    if ">" in command and command.count(">") > sum(map(command.count, _HARMLESS)):
        return True
    if not any(map(command.__contains__, _PROGRAMS)):
        return False
    found = _bare_words(command)
    if found & _WRITERS:
        return True
    for program in found & _WRITE_FLAGS.keys():
        letter, long = _WRITE_FLAGS[program]
        if any(w.startswith(long) or (w[0] == "-" != w[1:2] and letter in w) for w in found):
            return True
    return "install" in found and _runs_install(command)


def could_touch(command: str, name: str) -> bool:
    """Whether the command might change or remove a file with this base name."""
    return name in command or bool(_bare_words(command) & _REMOVERS) or "*" in command


def without_middle(command: str) -> str:
    """The middle of a long command is a heredoc."""
    return f"{command[:_HEAD]}\n{command[-_TAIL:]}" if len(command) > _HEAD + _TAIL else command


def words(command: str) -> list[str]:
    """The command's words without their quotes, and "(", ")" or ";" for its operators.

    Each line is read by itself, so that an apostrophe in a heredoc spoils only its own line.
    """
    found: list[str] = []
    for line in without_middle(command).replace("\\\n", "").split("\n"):
        word = quote = ""
        characters = iter(line)
        for character in characters:
            if character == quote or (not quote and character in "\"'"):
                quote = "" if quote else character
            elif quote or character not in " \t;|&()<>`\\":
                word += character
            elif character == "\\":
                word += next(characters, "")
            else:
                found += (word, character if character in "()" else ";" * (character in ";|&"))
                word = ""
        found += (word, ";")
    return [word for word in found if word]


def _bare_words(command: str) -> set[str]:
    return {word.rpartition("/")[2] or word for word in set(command.translate(_TO_SPACES).split())}


def _runs_install(command: str) -> bool:
    """The program, and not the subcommand of a package manager."""
    found = [";", *words(command)]
    return any(
        before in (";", "(", "-c", "sudo", "then", "do") and word.split(" ")[0] == "install"
        for before, word in zip(found, found[1:], strict=False)  # noqa: RUF007
    )
