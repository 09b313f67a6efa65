"""What typed Python does to files, as far as its constant paths and texts tell.

Plain assignments are followed, and nothing else: no function, no loop's variable, no import.
"""

import ast
import textwrap
import warnings
from dataclasses import dataclass, replace
from itertools import islice

from readfirst.quick.core.changes import OTHER_WRITE
from readfirst.quick.core.files import FILE, expand_home
from readfirst.shell.command import Command, Status
from readfirst.shell.file_commands import Transfer, remove, transfer
from readfirst.shell.stream import Stream
from readfirst.shell.words import MAX_WORD, UNRESOLVED, as_typed

# A larger script would take too long. A text counts as one node, whatever its size.
MAX_CHARACTERS, MAX_NODES = 200_000, 10_000
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_MODULES = ("os", "shutil", "pathlib", "textwrap", "io", "codecs")
_POSITIONAL = ("file", "mode", "data")  # keywords that are as good as the next argument
_ALSO_METHODS = ("replace", "remove", "copy", "join")  # of strings and lists, and not of files


@dataclass
class _File:
    """An open file."""

    path: str | None
    mode: str
    written: Stream
    branches: int  # how many lay around the call that opened it


def python(command: Command) -> Status:
    arguments = [as_typed(word) for word in command.arguments]
    if command.called.takes_code(has_input=False):
        flag = next(at for at, word in enumerate(arguments) if word[:1] == "-" and "c" in word)
        code = arguments[flag].partition("c")[2] or "".join(arguments[flag + 1 : flag + 2])
    else:
        code = command.stdin.typed if command.called.takes_code(has_input=True) else ""
    if 0 < len(code) <= MAX_CHARACTERS:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code)
            if len(list(islice(ast.walk(tree), MAX_NODES))) < MAX_NODES:
                script = _Script(command.fork(), tree)
                script.evaluate(tree)
                script.flush()
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # Python itself will say what is wrong, and the history covers the rest
    return command.run_unknown()


class _Script:
    """A value is a `Stream`, in which a path is its text, or a `_File`."""

    def __init__(self, command: Command, tree: ast.Module) -> None:
        self.command, self.sketch = command, command.sketch
        self.names: dict[str, Stream | _File] = {}
        self.read: set[str] = set()
        self.tested: set[str | None] = set()  # a write may hang on the state of these
        self.replaced: dict[str, Stream] = {}  # by path. The last text is the one that stays.
        self.appended: list[tuple[str, Stream]] = []
        self.branches = 0  # how many of them lie around the present statement
        self.used_by_functions = _names_in_functions(tree)
        if any(_last_name(node) == "chdir" for node in ast.walk(tree)):
            command.scope.cwd = None

    def flush(self) -> None:
        """Report the writes so far. Computed text may come from any file that was read."""
        for path, stream in self.replaced.items():
            if stream.source == path:  # it gets its own text back
                continue
            if path in stream.copied and not stream.inexact:  # and more, as by an append
                others = [source for source in stream.copied if source != path]
                self.sketch.doomed.overwrite(path)
                self.sketch.append(path, replace(stream, copied=others, inexact=True))
                continue
            if stream.computed:
                stream.inputs |= self.read
            passes = path not in stream.inputs and (stream.computed or path in self.tested)
            if passes and self.sketch.kind(path) == FILE:
                self.command.overwrite(OTHER_WRITE, [path])  # and it does not become the agent's
            else:
                self.sketch.write(path, stream)
        for path, stream in self.appended:
            self.sketch.append(path, stream)
        self.replaced, self.appended = {}, []

    def value(self, node: ast.AST) -> Stream:
        return _handed_on(self.evaluate(node))

    def evaluate(self, node: ast.AST) -> Stream | _File:
        match node:
            case ast.Constant(str() as text):
                return Stream(text)
            case ast.Constant(bytes() as data):
                return Stream(data.decode(errors="replace"))
            case ast.Name(name, ast.Load()):
                return self.names.get(name, Stream(computed=True))
            case ast.Name(name):  # a loop, `+=` or an unpacking sets it
                self.names.pop(name, None)
            case ast.Assign([ast.Name(name)], source) | ast.withitem(source, ast.Name(name)):
                self.assign(name, self.evaluate(source))
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as source):
                self.assign(name, self.evaluate(source))
            case ast.Call(ast.Attribute(glue, "join"), [ast.List(items) | ast.Tuple(items)]):
                parts = [part for item in items for part in (self.value(glue), self.value(item))]
                return _joined(parts[1:])
            case ast.Expr(source) | ast.withitem(source, None):
                self.evaluate(source)
            case ast.BinOp(left, ast.Add(), right):
                return _joined([self.value(left), self.value(right)])
            case ast.BinOp(left, ast.Div(), right):
                return _as_path([self.value(left), self.value(right)])
            case ast.JoinedStr(items):
                return _joined([self.value(item) for item in items])
            case ast.FormattedValue(source, -1, None):
                return self.value(source)
            case ast.Call():
                return self.call(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self.comprehension(node, node.generators)
            case ast.Module() | ast.With():
                for child in ast.iter_child_nodes(node):
                    self.value(child)
            case _ if not isinstance(node, (*_FUNCTIONS, ast.ExceptHandler)):
                self.branch(node)
        return Stream(computed=True)

    def assign(self, name: str, value: Stream | _File) -> None:
        if isinstance(value, _File) and name in self.used_by_functions:
            value.written.computed = True
        self.names[name] = value

    def comprehension(self, node: ast.AST, loops: list[ast.comprehension]) -> None:
        """Go through a comprehension, whose variables hide others only inside it."""
        outer = self.names
        hidden = {name for loop in loops for name in _names(loop.target)}
        self.names = {name: value for name, value in outer.items() if name not in hidden}
        self.branch(node)
        self.names = outer

    def condition(self, node: ast.AST) -> None:
        """Note the files that a condition reads, as in `if not p.read_text()`."""
        earlier, self.read = self.read, set()
        self.value(node)
        self.tested |= self.read
        self.read |= earlier

    def branch(self, node: ast.AST) -> None:
        """Go through parts that may run any number of times. What they set is then not known."""
        self.branches += 1
        for field, part in ast.iter_fields(node):
            if field == "test" and isinstance(node, ast.If):
                self.condition(part)
            elif isinstance(part, ast.AST):
                self.value(part)
            elif isinstance(part, list):
                before = dict(self.names)
                for child in part:
                    if isinstance(child, ast.AST):
                        self.value(child)
                self.names = {n: v for n, v in self.names.items() if v is before.get(n)}
        self.branches -= 1

    def call(self, node: ast.Call) -> Stream | _File:
        """Evaluate a call. A method is taken for a function whose first argument is its object."""
        name, subject = _last_name(node.func), None
        if isinstance(node.func, ast.Attribute) and not _is_module(node.func.value):
            subject = self.evaluate(node.func.value)
        arguments = [self.value(argument) for argument in node.args]
        keywords = {each.arg: self.evaluate(each.value) for each in node.keywords}
        if name == "print" and isinstance(file := keywords.get("file"), _File):
            is_plain = len(arguments) == len(keywords) == 1
            text = arguments[0] if is_plain else Stream(computed=True)
            return self.file_method(file, "write", [text, Stream("\n")])
        for keyword, value in keywords.items():
            if keyword in _POSITIONAL or isinstance(value, _File):
                arguments.append(_handed_on(value))
        if isinstance(subject, _File):
            return self.file_method(subject, name, arguments)
        is_rename = name == "replace" and len(arguments) == 1  # a string's takes two
        if subject and name in _ALSO_METHODS and not is_rename:
            return Stream(computed=True)
        return self.function(name, [subject, *arguments] if subject else arguments)

    def function(self, name: str, arguments: list[Stream]) -> Stream | _File:
        words = [UNRESOLVED if each.text is None else each.text for each in arguments]
        match name, *words:
            case "open", word, *rest:
                return self.open(word, rest[0] if rest else "r")
            case "read_text" | "read_bytes", word, *_:
                return self.file_method(self.open(word, "r"), "read", [])
            case "write_text" | "write_bytes", word, _, *_:
                return self.file_method(self.open(word, "w"), "write", arguments[1:2])
            case "Path", _, *_:
                return _as_path(arguments)
            case "join" | "joinpath", _, _, *_:
                return _as_path(arguments)
            case "str" | "encode" | "resolve", _, *_:
                return arguments[0]
            case "expanduser", word:
                return Stream(expand_home(word, self.sketch.files.home))
            case "dedent", text if UNRESOLVED not in text:
                return Stream(textwrap.dedent(text))
            case "strip" | "lstrip" | "rstrip", text, *rest if UNRESOLVED not in "".join(words):
                return Stream(getattr(text, name)(*rest[:1]))
            case "copy" | "copy2" | "copyfile", source, target:
                self.transfer(source, target, Transfer(in_place=True))
            case "move" | "rename" | "replace", source, target:
                self.transfer(source, target, Transfer(move=True))
            case "remove" | "unlink" | "rmtree", word, *_:
                self.flush()
                remove(self.command, word)
            case (
                "exists" | "lexists" | "is_file" | "isfile" | "getsize" | "getmtime" | "stat",
                word,
            ):
                self.tested.add(self.command.path(word))
        return Stream(computed=True)

    def transfer(self, source: str, target: str, how: Transfer) -> None:
        path = self.command.path(target)
        if source != UNRESOLVED:
            self.flush()
            transfer(self.command, [source], target, replace(how, judged=path not in self.tested))
        elif path:  # most likely from a temp file that the script has just written
            self.replaced[path] = Stream(computed=True)

    def open(self, word: str, mode: str) -> _File:
        file = _File(self.command.path(word), mode, Stream(), self.branches)
        if not file.path:
            return file
        if "w" in mode:
            self.replaced[file.path] = file.written
        elif "a" in mode:
            self.appended.append((file.path, file.written))
        elif "r" in mode:
            self.read |= self.sketch.inputs(file.path)
        return file

    def file_method(self, file: _File, name: str, arguments: list[Stream]) -> Stream:
        if name == "read" and file.path and not arguments:
            if file.path in self.replaced:  # its old text has gone by now
                return _joined([self.replaced[file.path]])
            return self.sketch.read(file.path)
        if name in ("write", "writelines") and file.path and "+" in file.mode:
            self.replaced[file.path] = Stream(computed=True)
        elif name == "write":
            file.written.add(_joined(arguments))
            file.written.inexact |= self.branches > file.branches
        elif name not in ("close", "flush"):
            file.written.computed = True
        return Stream(computed=True)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _names_in_functions(tree: ast.AST) -> set[str]:
    found: set[str] = set()
    pending = [tree]
    for node in pending:
        if isinstance(node, _FUNCTIONS):
            found |= _names(node)
        else:
            pending += ast.iter_child_nodes(node)
    return found


def _last_name(node: ast.AST) -> str:
    """Get `b` from `b` or `a.b`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _is_module(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr == "path" and _last_name(node.value) == "os"
    return _last_name(node) in _MODULES


def _handed_on(value: Stream | _File) -> Stream:
    """An open file that is handed to other code may be given any text."""
    if isinstance(value, _File):
        value.written.computed = True
        return Stream(computed=True)
    return value


def _joined(parts: list[Stream]) -> Stream:
    result = Stream()
    for part in parts:
        result.add(part)
        if len(result.typed) + len(result.copied) > MAX_WORD:
            return Stream(computed=True)
    return replace(result, typed="") if result.computed else result


def _as_path(parts: list[Stream]) -> Stream:
    """Join the parts of a path. One that is absolute starts it anew."""
    path = ""
    for part in parts:
        if part.text is None or len(path) > MAX_CHARACTERS:
            return Stream(computed=True)
        path = part.text if part.text.startswith("/") or not path else f"{path}/{part.text}"
    return Stream(path)
