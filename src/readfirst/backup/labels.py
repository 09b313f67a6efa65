"""The short form in which a command is stored and shown."""

_LABEL_LENGTH = 80
_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")", "{": "}"}
_SECRET_FLAGS = ("token", "key", "secret", "pass", "password", "auth", "header", "-H")


def command_label(command: str) -> str:
    """The start of a command, without the heredocs, values and logins where secrets go."""
    first_line = command.strip().partition("\n")[0]
    shown, heredoc, _ = first_line[: 10 * _LABEL_LENGTH].partition("<<")
    words: list[str] = []
    for word in _words(shown):
        name, assigns, _ = word.partition("=")
        flag = words[-1] if words else ""
        has_login = "@" in name.partition("://")[2]
        if has_login or (flag.startswith("-") and flag.endswith(_SECRET_FLAGS)):
            words.append("...")
        elif not assigns:
            words.append(word)
        elif not name:  # as in PowerShell's `$key = "value"`
            words.append("= ...")
            break
        elif not name.isidentifier():
            words.append(f"{name}=...")
    label = " ".join(words)
    if len(label) > _LABEL_LENGTH and words[0] == "cd" and words[2:3] == ["&&"]:
        label = " ".join(["...", *words[3:]])  # or a long path would hide the command
    if heredoc or len(label) > _LABEL_LENGTH or first_line != command.strip():
        return f"{label[:_LABEL_LENGTH]} ...".lstrip()
    return label


def _words(line: str) -> list[str]:
    """Split at the spaces outside quotes and brackets, and leave each word as it was typed."""
    words, closers = [""], [""]
    characters = iter(line)
    for character in characters:
        if character == "\\" and closers[-1] != "'":
            character += next(characters, "")
        elif character == closers[-1]:
            closers.pop()
        elif character in _CLOSERS and closers[-1] not in ("'", '"'):
            closers.append(_CLOSERS[character])
        if character.isspace() and len(closers) == 1:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word]
