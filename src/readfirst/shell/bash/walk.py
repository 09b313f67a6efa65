"""Follows a command through its syntax tree, in the order in which bash would run it."""

from dataclasses import dataclass, field, replace

from tree_sitter import Node

from readfirst.quick.core.files import basename
from readfirst.quick.shell.arguments import identify, unwrap
from readfirst.quick.shell.programs import BASH, ZSH
from readfirst.shell import handlers
from readfirst.shell.bash import builtins, redirects
from readfirst.shell.bash.expansion import Expander
from readfirst.shell.bash.syntax import Heredoc, Stage, parse, pipelines
from readfirst.shell.command import Command, Context, Scope, Status, is_skipped, text
from readfirst.shell.sketch import Sketch, TooComplex
from readfirst.shell.stream import Stream
from readfirst.shell.words import MAX_WORDS, UNRESOLVED, as_typed

_CLAUSES = ("elif_clause", "else_clause")


def run(command: str, cwd: str, sketch: Sketch, dialect: str) -> None:
    variables = {"PWD": cwd, "HOME": sketch.files.home or UNRESOLVED}
    scope = Scope(cwd, dialect, variables, exported=set(variables))
    walk = _Walk(sketch, scope, Stream(), Stream())
    walk.end_shell(walk.script(command))


@dataclass
class _Walk(Context):
    heredocs: list[Heredoc] = field(default_factory=list)

    @property
    def expander(self) -> Expander:
        return Expander(self, self.substitute)

    def script(self, source: str) -> Status:
        tree, complete = parse(source, self.heredocs, self.scope.dialect)
        status = self.sequence(tree.children, top=True)
        if not complete:
            raise TooComplex(f"it has more than {MAX_WORDS:,} words")
        return status

    def end_shell(self, status: Status) -> Status:
        """Run the shell's exit trap, which leaves its status as it is."""
        if self.scope.exit_trap:
            self.scope.exited = False
            self.script(self.scope.exit_trap)
        return status

    def substitute(self, node: Node) -> str:
        inner = replace(self.fork(), stdout=Stream())
        if node.children[0].type == ">(":
            inner.stdin = Stream(computed=True)
        inner.stdout.computed = any(child.type == "file_redirect" for child in node.children)
        inner.sequence(node.children)
        self.stdout.inputs |= inner.stdout.inputs
        return UNRESOLVED if inner.stdout.computed or inner.stdout.copied else inner.stdout.typed

    def sequence(self, nodes: list[Node], top: bool = False) -> Status:
        """Run commands in turn. At a script's `top`, each is free of the tests in the last."""
        status: Status = True
        was_unsure = self.sketch.statement_is_unsure
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if self.scope.exited:
                break
            if node.has_error:  # past this point, text could be taken for code
                raise TooComplex("it cannot be parsed")
            if node.is_named and node.type != "comment":
                in_background = following and following.type == "&"
                status = self.fork().chain(node) if in_background else self.chain(node)
            if top:
                self.sketch.statement_is_unsure = was_unsure
        return status

    def chain(self, node: Node) -> Status:
        """Run a list of `&&` and `||`. Where a status is not known, go on as after a success."""
        status: Status = True
        for operator, stages in pipelines(node):
            if self.scope.exited or is_skipped(operator, status):
                continue
            if status is not None:
                status = self.pipeline(stages)
            elif operator == "||":
                status = self.maybe().pipeline(stages) or None
            else:
                self.stdout.inexact = True
                status = False if self.pipeline(stages) is False else None
                self.scope.exited = False
        return status

    def pipeline(self, stages: list[Stage]) -> Status:
        if len(stages) == 1:
            return self.stage(stages[0])
        status, stream = None, self.stdin
        for stage in stages:
            inner = replace(self.fork(), stdin=stream, stdout=Stream())
            status = inner.stage(stage)
            stream = inner.stdout
        self.stdout.add(stream)
        return status

    def stage(self, stage: Stage) -> Status:
        """Run one command of a pipeline, between its redirects."""
        self.sketch.step()
        body = stage.body
        if body and body.type == "negated_command":
            status = self.stage(Stage(body.named_children[0], stage.redirects))
            return None if status is None else not status
        parts = body.named_children if body and body.type == "command" else []
        nodes = [part for part in parts if part.type == "file_redirect"] + stage.redirects
        found = [redirects.parse(node, self, self.expander) for node in nodes]
        inner = replace(self, stdout=Stream())
        for redirect in found:
            if redirect.gives_stdin:
                inner.stdin = redirects.read(redirect, self.sketch, self.heredocs, self.expander)
        if parts:
            status = inner.simple(parts + [word for each in found for word in each.arguments])
        else:
            status = inner.compound(body) if body else True
        redirects.write(found, inner.stdout, self)
        return status

    def simple(self, parts: list[Node]) -> Status:
        environment = dict(self.assignment(p) for p in parts if p.type == "variable_assignment")
        others = ("variable_assignment", "file_redirect")
        words, more = unwrap(self.expander.words([p for p in parts if p.type not in others]))
        if not words:
            return None
        return self.program(words, environment | more)

    def program(self, words: list[str], environment: dict[str, str]) -> Status:
        if UNRESOLVED in basename(words[0]) and words[1:2] in (["-"], ["-c"]):
            words = ["python", *words[1:]]  # as in `$PY -`. Other code will not parse as Python.
        command = Command(
            self.sketch, self.scope, self.stdin, self.stdout, identify(words, self.scope.dialect)
        )
        handler = command.called.program.handler
        if handler == "eval":
            return self.script(as_typed(" ".join(command.arguments)))
        if handler == "shell":
            return self.shell(command, environment)
        return (builtins.HANDLERS.get(handler) or handlers.handler(handler))(command)

    def shell(self, command: Command, environment: dict[str, str]) -> Status:
        """Run the code of `bash -c` or `bash <<EOF`, with its `$0`, `$1` and so on."""
        if command.has("-c") and command.operands:
            code, *arguments = command.operands
        else:
            code, arguments = "" if command.operands else self.stdin.typed, []
        if not code or command.has("-n"):
            return command.run_unknown()
        variables = {n: v for n, v in self.scope.variables.items() if n in self.scope.exported}
        variables |= environment
        numbered = {str(index): word for index, word in enumerate(arguments)}
        dialect = ZSH if command.called.name == "zsh" else BASH
        scope = Scope(self.scope.cwd, dialect, variables | numbered, exported=set(variables))
        inner = replace(self, scope=scope)
        return inner.end_shell(inner.script(as_typed(code)))

    def assignment(self, node: Node) -> tuple[str, str]:
        name, operator, *value = node.children
        before = self.scope.variables.get(text(name), UNRESOLVED) if operator.type == "+=" else ""
        return text(name), before + (self.expander.value(value[0]) if value else "")

    def compound(self, node: Node) -> Status:
        scope, children = self.scope, node.children
        match node.type:
            case "subshell":
                inner = self.fork()
                inner.scope.exit_trap = ""
                return inner.end_shell(inner.sequence(children))
            case "compound_statement" | "do_group" if children[0].type != "((":
                return self.sequence(children)
            case "variable_assignment":
                scope.variables.update([self.assignment(node)])
            case "variable_assignments" | "declaration_command":
                for child in node.named_children:
                    self.compound(child)
                    if children[0].type == "export":
                        scope.exported.add(text(child).partition("=")[0])
            case "function_definition":
                self.sketch.rest_is_unsure = True  # any later word may call it
                self.unfollowed(node.children_by_field_name("body"))
            case "test_command":
                self.sketch.statement_is_unsure = True
            case "unset_command":
                return self.program([text(child) for child in children], {})
            case "if_statement":
                self.branch([node, *(child for child in children if child.type in _CLAUSES)])
            case "case_statement":
                self.unfollowed([child for child in children if child.type == "case_item"])
            case "for_statement" | "c_style_for_statement" | "while_statement":
                self.loop(node)
        return True if node.type.startswith(("variable", "declaration")) else None

    def branch(self, clauses: list[Node]) -> None:
        if not clauses:
            return
        children = [child for child in clauses[0].children if child.type not in _CLAUSES]
        then = next((i for i, child in enumerate(children) if child.type == "then"), 0)
        status = self.sequence(children[:then])
        taken, skipped = (self.maybe(), self.maybe()) if status is None else (self, self)
        if status is not False:
            taken.sequence(children[then:])
        if status is not True:
            skipped.branch(clauses[1:])
        self.scope.merge([taken.scope, skipped.scope])

    def unfollowed(self, bodies: list[Node]) -> None:
        """Go through code that may or may not run, only to learn what it could destroy."""
        self.sketch.statement_is_unsure = True
        scopes = [self.scope.fork()]
        for body in bodies:
            inner = self.maybe()
            inner.sequence(body.children)
            scopes.append(inner.scope)
        self.scope.merge(scopes)

    def loop(self, node: Node) -> None:
        """Go through a list of words. Any other loop may run once, or never."""
        body, variable = node.children[-1], node.child_by_field_name("variable")
        self.sequence(node.children_by_field_name("condition"))
        values = self.expander.words(node.children_by_field_name("value"))
        inner = self if values and UNRESOLVED not in "".join(values) else self.maybe()
        for value in values or [UNRESOLVED]:
            if variable:  # a glob stays a glob, which passes
                inner.scope.variables[text(variable)] = value
            inner.chain(body)
        self.scope.merge([self.scope, inner.scope])
