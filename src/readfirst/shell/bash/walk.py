"""Follows a command through its syntax tree, in the order in which bash would run it."""

from dataclasses import dataclass, field, replace

from tree_sitter import Node

from readfirst.shell import handlers
from readfirst.shell.arguments import identify, unwrap
from readfirst.shell.bash import builtins, redirects
from readfirst.shell.bash.expansion import Expander
from readfirst.shell.bash.syntax import Heredoc, Stage, parse, pipelines
from readfirst.shell.command import Command, Context, Scope, Status, negate, text
from readfirst.shell.effects import Effects, Stream, TooComplex
from readfirst.shell.indirect_writes import run_program
from readfirst.shell.names import fits
from readfirst.shell.programs import BASH, ZSH
from readfirst.shell.words import MAX_WORDS, UNRESOLVED, as_typed

HANDLERS = handlers.HANDLERS | builtins.HANDLERS
_CLAUSES = ("elif_clause", "else_clause")


def run(command: str, cwd: str, effects: Effects, dialect: str) -> None:
    variables = {"PWD": cwd, "HOME": effects.files.home or UNRESOLVED}
    scope = Scope(cwd, dialect, variables, exported=set(variables))
    _Walk(effects, scope, Stream(), Stream()).script(command)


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

    def substitute(self, node: Node) -> str:
        inner = replace(self.fork(), stdout=Stream())
        if node.children[0].type == ">(":
            inner.stdin = Stream(computed=True)
        inner.stdout.computed = any(child.type == "file_redirect" for child in node.children)
        inner.sequence(node.children)
        self.stdout.inputs |= inner.stdout.inputs
        return UNRESOLVED if inner.stdout.computed or inner.stdout.copied else inner.stdout.typed

    def sequence(self, nodes: list[Node], top: bool = False) -> Status:
        """Run commands in turn. `set -e` is followed only for a `cd` at a script's `top`."""
        status: Status = True
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if node.has_error:  # past this point, text could be taken for code
                self.scope.jump, self.effects.gave_up = "exit", "it cannot be parsed"
            if self.scope.jump:
                break
            if node.is_named and node.type != "comment":
                in_background = following and following.type == "&"
                status = self.fork().chain(node) if in_background else self.chain(node)
                lost = status is False and node.type == "command" and text(node).startswith("cd ")
                if lost and top and self.scope.errexit:
                    self.scope.jump = "exit"
        return status

    def chain(self, node: Node) -> Status:
        """Run a list of `&&` and `||`. Where a status is not known, go on as after a success."""
        status: Status = True
        for operator, stages in pipelines(node):
            if self.scope.jump or status is (operator == "||"):
                continue
            if status is not None:
                status = self.pipeline(stages)
            elif operator == "||":
                status = self.maybe().pipeline(stages) or None
            else:
                self.stdout.inexact = True
                status = False if self.pipeline(stages) is False else None
                self.scope.jump = ""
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
        self.effects.step()
        body = stage.body
        if body and body.type == "negated_command":
            return negate(self.stage(Stage(body.named_children[0], stage.redirects)))
        parts = body.named_children if body and body.type == "command" else []
        nodes = [part for part in parts if part.type == "file_redirect"] + stage.redirects
        found = [redirects.parse(node, self, self.expander) for node in nodes]
        inner = replace(self, stdout=Stream())
        for redirect in found:
            if redirect.gives_stdin:
                inner.stdin = redirects.read(redirect, self.effects, self.heredocs, self.expander)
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
        if function := self.scope.functions.get(words[0]):
            return self.call(function, words[1:])
        return self.program(words, environment | more)

    def program(self, words: list[str], environment: dict[str, str]) -> Status:
        command = Command(
            self.effects, self.scope, self.stdin, self.stdout, identify(words, self.scope.dialect)
        )
        handler = command.called.program.handler
        if handler == "eval":
            return self.script(as_typed(" ".join(command.arguments)))
        if handler == "shell":
            return self.shell(command, environment)
        return HANDLERS.get(handler, run_program)(command)

    def shell(self, command: Command, environment: dict[str, str]) -> Status:
        """Run the code of `bash -c` or `bash <<EOF`, with its `$0`, `$1` and so on."""
        if command.has("-c") and command.operands:
            code, *arguments = command.operands
        else:
            code, arguments = "" if command.operands else self.stdin.typed, []
        if not code or command.has("-n"):
            return run_program(command)
        variables = {n: v for n, v in self.scope.variables.items() if n in self.scope.exported}
        variables |= environment
        numbered = {str(index): word for index, word in enumerate(arguments)}
        dialect = ZSH if command.called.name == "zsh" else BASH
        scope = Scope(self.scope.cwd, dialect, variables | numbered, exported=set(variables))
        return replace(self, scope=scope).script(as_typed(code))

    def call(self, function: Node, arguments: list[str]) -> Status:
        variables = self.scope.variables
        outer = {name: variables.pop(name) for name in list(variables) if name.isdigit()}
        variables.update({str(index): word for index, word in enumerate(arguments, 1)})
        status = self.chain(function)
        for index in range(len(arguments)):
            variables.pop(str(index + 1), None)
        variables.update(outer)
        self.scope.jump = self.scope.jump.replace("return", "")
        return status

    def assignment(self, node: Node) -> tuple[str, str]:
        name, operator, *value = node.children
        before = self.scope.variables.get(text(name), UNRESOLVED) if operator.type == "+=" else ""
        return text(name), before + (self.expander.value(value[0]) if value else "")

    def compound(self, node: Node) -> Status:
        scope, children = self.scope, node.children
        match node.type:
            case "subshell":
                return self.fork().sequence(children)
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
                body = node.child_by_field_name("body")
                scope.functions[text(node.named_children[0])] = body or node
            case "test_command" | "unset_command":
                return self.program([self.expander.value(leaf) for leaf in _leaves(node)], {})
            case "if_statement":
                self.branch([node, *(child for child in children if child.type in _CLAUSES)])
            case "case_statement":
                self.case(node)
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

    def case(self, node: Node) -> None:
        subject, *items = node.named_children
        value, scopes = self.expander.value(subject), [self.scope.fork()]
        for item in items:
            patterns = item.children_by_field_name("value")
            body = [child for child in item.children if child not in patterns]
            if UNRESOLVED in value:
                inner = self.maybe()
                scopes.append(inner.scope)
                inner.sequence(body)
            elif any(fits(value, self.expander.value(pattern)) for pattern in patterns):
                self.sequence(body)
                return
        self.scope.merge(scopes)

    def loop(self, node: Node) -> None:
        """Go through a list of words. Any other loop may run once, or never."""
        body, variable = node.children[-1], node.child_by_field_name("variable")
        condition = self.sequence(node.children_by_field_name("condition"))
        if node.type == "while_statement" and condition is (node.children[0].type == "until"):
            return
        values = self.expander.words(node.children_by_field_name("value"))
        inner = self if values and UNRESOLVED not in "".join(values) else self.maybe()
        for value in values or [UNRESOLVED]:
            if variable:  # a glob stays a glob, which passes
                inner.scope.variables[text(variable)] = value
            inner.chain(body)
            jump = inner.scope.jump
            if jump in ("break", "continue"):
                inner.scope.jump = ""
            if jump not in ("", "continue"):
                break
        self.scope.merge([self.scope, inner.scope])


def _leaves(node: Node) -> list[Node]:
    if node.type.endswith(("_expression", "_command")):
        return [leaf for child in node.children for leaf in _leaves(child)]
    return [node]
