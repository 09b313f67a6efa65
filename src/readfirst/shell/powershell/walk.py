"""Follows a command through its syntax tree, in the order in which PowerShell would run it."""

from dataclasses import dataclass, field, replace

from tree_sitter import Node

from readfirst.quick.core.changes import REPLACE
from readfirst.quick.shell.arguments import Invocation, identify, unwrap
from readfirst.quick.shell.programs import POWERSHELL, WINDOWS_ALIASES
from readfirst.shell import handlers
from readfirst.shell.command import Command, Context, Scope, Status, is_skipped, text
from readfirst.shell.powershell import cmdlets, values
from readfirst.shell.powershell.binding import Argument, Cmdlet, bind, to_path
from readfirst.shell.powershell.syntax import Literal, parse
from readfirst.shell.sketch import Sketch, TooComplex
from readfirst.shell.stream import Stream
from readfirst.shell.words import MAX_WORDS, UNRESOLVED, as_glob

_BLOCKS = frozenset(
    ("program", "statement_list", "statement_block", "script_block", "script_block_body")
)
_GROUPS = ("parenthesized_expression", "sub_expression", "array_expression")
_LOOPS = ("while_statement", "for_statement", "do_statement")
_KEEP_THE_PATH = ("fullname", "path", "pspath", "providerpath")


def run(command: str, cwd: str, sketch: Sketch, dialect: str) -> None:
    home = values.of_text(sketch.files.home or UNRESOLVED)
    known = dict.fromkeys(("home", "env:home", "env:userprofile"), home)
    known |= {"null": Stream(), "true": values.of_text("True"), "false": values.of_text("False")}
    _Walk(sketch, Scope(cwd, dialect, values=known), Stream(), Stream(), cwd).script(command)


@dataclass
class _Walk(Context):
    start: str  # the process's own folder, which `Set-Location` does not move
    literals: list[Literal] = field(default_factory=list)

    def script(self, source: str) -> None:
        tree, complete = parse(source, self.literals)
        if tree.type == "ERROR":
            raise TooComplex("it cannot be parsed")
        self.statement(tree)
        if not complete:
            raise TooComplex(f"it has more than {MAX_WORDS:,} words")

    def output_of(self, code: Node | str) -> Stream:
        inner = replace(self, stdout=Stream())
        if isinstance(code, str):
            inner.script(code)
        else:
            inner.statement(code)
        return inner.stdout

    # Statements

    def statement(self, node: Node) -> None:
        self.sketch.step()
        if self.scope.exited:
            return
        if node.type in (*_BLOCKS, *_GROUPS):
            for child in node.named_children:
                self.statement(child)
        elif node.has_error:  # past this point, text could be taken for code
            raise TooComplex("it cannot be parsed")
        elif node.type == "pipeline":
            self.chain(node)
        elif node.type == "if_statement":
            self.branch(node)
        elif node.type == "foreach_statement":
            variable, items, body = node.named_children[-3:]
            self.loop(text(variable)[1:], self.output_of(items), body)
        elif node.type in _LOOPS:
            self.loop("", Stream(computed=True), _descendants([node], ("statement_block",))[0])
        elif node.type == "try_statement":
            for child in node.named_children:
                if child.type != "catch_clauses":
                    self.statement(_descendants([child], ("statement_block",))[0])
        elif node.type == "function_statement":
            self.sketch.rest_is_unsure = True  # any later word may call it
            for body in _descendants([node], ("statement_list",)):
                self.maybe().statement(body)
        elif node.type == "flow_control_statement":
            for child in node.named_children:
                self.statement(child)
            self.scope.exited = node.children[0].type in ("exit", "throw")

    def branch(self, node: Node) -> None:
        """Run an `if`. Its conditions are not evaluated, so any of its blocks may run."""
        scopes = [self.scope.fork()]
        for part in _descendants(node.named_children, ("pipeline", "statement_block")):
            if part.type == "pipeline":
                self.output_of(part)
            else:
                inner = self.maybe()
                inner.statement(part)
                scopes.append(inner.scope)
        self.scope.merge(scopes)

    def loop(self, variable: str, items: Stream, body: Node) -> None:
        """Go through typed items. For any others, the body may run once, or never."""
        is_known = UNRESOLVED not in values.as_text(items)
        inner = self if is_known else self.maybe()
        unknown = Stream(inputs=items.inputs, listings=items.listings, computed=True)
        for item in map(values.of_text, values.as_items(items)) if is_known else [unknown]:
            inner.scope.values[variable.lower()] = item
            inner.statement(body)
        self.stdout.computed |= not is_known
        self.scope.merge([self.scope, inner.scope])

    def assign(self, node: Node) -> None:
        target, operator, source = node.named_children
        value = self.output_of(source)
        variable = _descendants([target], ("variable",))[:1]
        name = text(variable[0]).strip("${}").lower() if variable else ""
        if text(operator) == "+=":
            value = _sum(self.variable(name), value)
        elif text(operator) != "=" or not text(target).lower().rstrip("}").endswith(name):
            value = values.derived([self.variable(name), value])  # as in `$lines[3] = ...`
        if name != "null":
            self.scope.values[name] = value

    # Commands

    def chain(self, node: Node) -> None:
        """Run a list of `&&` and `||`. Where a status is not known, go on as after a success."""
        status: Status = True
        operator = ""
        for child in node.named_children:
            if child.type == "assignment_expression":
                self.assign(child)
            elif child.type == "pipeline_chain_tail":
                operator = text(child)
            elif operator == "||" and status is None:
                self.maybe().pipeline(child)
            elif not is_skipped(operator, status):
                status = self.pipeline(child)

    def pipeline(self, node: Node) -> Status:
        stages = [child for child in node.named_children if child.type != "redirections"]
        status: Status = True
        stream = Stream()
        for stage in stages:
            inner = replace(self, stdin=stream, stdout=Stream())
            if stage.type == "command":
                status = inner.command(stage)
                around = stage.child_by_field_name("command_elements")
            else:
                inner.stdout.add(self.evaluate(stage))
                around = stage.next_named_sibling
            redirects = [n for n in around.children if n.type == "redirection"] if around else []
            stream = inner.stdout
            for redirect in redirects:
                stream = self.redirect(redirect, stream, _read_by(stage, stream))
        self.stdout.add(stream)
        return status

    def redirect(self, node: Node, output: Stream, read: set[str]) -> Stream:
        """Write to the file that a redirect names. Return what is left of the output."""
        operator, target = text(node.children[0]), node.named_children[-1].named_children[-1]
        word = to_path(values.as_text(self.evaluate(target)), self)
        takes_output = operator[0] in ">*"
        stream = output if takes_output else Stream(computed=True)
        path = self.path(word)
        if path in read and not operator.endswith(">>"):
            self.sketch.write(path, Stream(inexact=True), REPLACE)
        else:
            self.write(word, stream, append=operator.endswith(">>"))
        return Stream() if takes_output else output

    def command(self, node: Node) -> Status:
        self.sketch.step()
        callee = _innermost(node.child_by_field_name("command_name") or node.children[0])
        elements = node.child_by_field_name("command_elements")
        others = ("command_argument_sep", "redirection")
        nodes = [n for n in elements.named_children if n.type not in others] if elements else []
        if callee.type == "script_block_expression":
            outer = dict(self.scope.values)
            self.statement(callee.named_children[-1])
            self.scope.values = outer
            return None
        name = values.as_text(self.evaluate(callee))
        if not self.start.startswith("/"):
            name = WINDOWS_ALIASES.get(name.lower(), name)
        called = identify([name], POWERSHELL)
        blocks = _descendants(nodes, ("script_block_expression",))
        if called.program.handler == "for_each" and blocks:
            self.loop("_", self.stdin, blocks[-1].named_children[-1])
            return None
        return self.run(called, self.arguments(nodes))

    def arguments(self, nodes: list[Node]) -> list[Argument]:
        found = []
        for node in nodes:
            literal = self.literal(_innermost(node))
            bare = literal.text if literal and not literal.quote else ""
            found.append(Argument(self.evaluate(node), bare))
        return found

    def run(self, called: Invocation, arguments: list[Argument]) -> Status:
        handler = cmdlets.HANDLERS.get(called.program.handler)
        is_splatted = any(argument.bare.startswith("@") for argument in arguments)
        if not handler or is_splatted:
            return self.program(called.name, arguments)
        bound = bind(arguments, called.program)
        if called.program.handler == "write_output" and len(arguments) > 1:
            items = [each.value for each in arguments if not each.bare.startswith("-")]
            bound = {"inputobject": values.joined(items)}
        cmdlet = Cmdlet(self.sketch, self.scope, self.stdin, self.stdout, bound)
        return True if cmdlet.has("whatif") else handler(cmdlet)

    def program(self, name: str, arguments: list[Argument]) -> Status:
        """Run a program, or a cmdlet that has no handler."""
        words = [name]
        for argument in arguments:
            word = values.as_text(argument.value)
            words.append(as_glob(word) if argument.bare else word)
            self.stdout.inputs |= argument.value.inputs
        called = identify(unwrap(words)[0] or words, POWERSHELL)
        command = Command(self.sketch, self.scope, self.stdin, self.stdout, called)
        if called.program.handler == "eval":
            self.evaluate_code(arguments)
            return None
        return handlers.handler(called.program.handler)(command)

    def evaluate_code(self, arguments: list[Argument]) -> None:
        """Run the text that `Invoke-Expression` or `pwsh -Command` is given."""
        code = values.as_text(arguments[-1].value if arguments else self.stdin)
        inner = self.maybe()
        if UNRESOLVED not in code:
            inner.script(code)
        self.sketch.ran_program = True

    # Expressions

    def literal(self, node: Node) -> Literal | None:
        number = text(node).strip("'") if node.type == "verbatim_string_characters" else ""
        return self.literals[int(number)] if number.isdigit() else None

    def variable(self, name: str) -> Stream:
        name = name.lower().removeprefix("script:").removeprefix("global:")
        if name == "pwd":
            return values.of_text(self.scope.cwd or UNRESOLVED)
        return self.scope.values.get("_" if name == "psitem" else name, values.of_text(UNRESOLVED))

    def evaluate(self, node: Node) -> Stream:
        node = _innermost(node)
        parts = node.named_children
        if literal := self.literal(node):
            return values.expand(literal, self.variable, self.output_of)
        if node.type in ("variable", "braced_variable"):
            return self.variable(text(node).strip("${}"))
        if node.type == "decimal_integer_literal":
            return values.of_text(text(node))
        if node.type in (*_GROUPS, "pipeline"):
            return self.output_of(node)
        if node.type == "script_block_expression":
            return values.of_text(UNRESOLVED)
        if node.type == "member_access" and text(parts[-1]).lower() in _KEEP_THE_PATH:
            return self.evaluate(parts[0])
        if node.type == "invokation_expression" and parts[0].type == "type_literal":
            return self.static_method(node)
        return _operate(node, [self.evaluate(part) for part in parts])

    def static_method(self, node: Node) -> Stream:
        kind, member, *rest = node.named_children
        name = f"{text(kind)}::{text(member)}"
        given = [self.evaluate(each) for each in _descendants(rest, ("argument_expression",))]
        called = identify([name], POWERSHELL)
        if not called.program.handler:
            return values.derived(given)
        inner = replace(self, scope=replace(self.scope, cwd=self.start), stdout=Stream())
        inner.run(called, [Argument(value) for value in given])
        return inner.stdout


def _read_by(stage: Node, output: Stream) -> set[str]:
    """The files that a stage itself reads. Its redirect empties one of them before it is read."""
    if stage.type == "command":
        return set(output.copied)
    return output.inputs if _descendants([stage], ("command",)) else set()


def _operate(node: Node, operands: list[Stream]) -> Stream:
    operator = next((child.type for child in node.children if not child.is_named), "")
    if operator == ",":
        return values.joined(operands)
    if operator == "+" and len(operands) == 2:
        return _sum(*operands)
    return values.derived(operands)


def _sum(left: Stream, right: Stream) -> Stream:
    """Join two strings. Anything longer than one line is taken for an array."""
    result = values.joined([left, right])
    if len(values.as_items(left)) == 1 and not left.copied:
        result.typed = values.as_text(left) + right.typed
    result.inexact = True
    return result


def _innermost(node: Node) -> Node:
    """Skip the wrappers that the grammar puts around a node, one for each level of precedence."""
    while len(node.children) == 1 and node.children[0].is_named and node.type != "pipeline":
        node = node.children[0]
    return node


def _descendants(nodes: list[Node], kinds: tuple[str, ...]) -> list[Node]:
    """Find the outermost nodes of these kinds, among the nodes and below them."""
    found = []
    for node in nodes:
        found += [node] if node.type in kinds else _descendants(node.named_children, kinds)
    return found
