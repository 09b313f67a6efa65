"""Follows a command through its syntax tree, in the order in which bash would run it."""

from dataclasses import dataclass, field, replace

from tree_sitter import Node

from readfirst.core.files import Files
from readfirst.shell import simple
from readfirst.shell.effects import Effects, Stream
from readfirst.shell.expansion import UNRESOLVED, Expander, as_typed
from readfirst.shell.names import fits
from readfirst.shell.scope import Command, Scope, Status
from readfirst.shell.syntax import MAX_WORDS, Heredoc, Stage, TooComplex, parse, pipelines, text

_CLAUSES = ("elif_clause", "else_clause")


def analyse(command: str, cwd: str, files: Files, held: list[str] | None = None) -> Effects:
    """What the command would do. Whatever cannot be resolved is left out."""
    effects = Effects(files, held or [])
    variables = {"PWD": cwd, **({"HOME": files.home} if files.home else {})}
    try:
        _Walk(effects, Scope(cwd, variables, set(variables))).script(command)
    except TooComplex as error:
        effects.gave_up = str(error)
    except RecursionError:
        effects.gave_up = "it is nested too deeply"
    return effects


@dataclass
class _Walk:
    effects: Effects
    scope: Scope
    stdin: Stream = field(default_factory=Stream)
    stdout: Stream = field(default_factory=Stream)
    heredocs: list[Heredoc] = field(default_factory=list)

    @property
    def expander(self) -> Expander:
        return Expander(self.scope.variables, self.substitute)

    def fork(self) -> "_Walk":
        return replace(self, scope=self.scope.fork())

    def script(self, source: str) -> Status:
        tree, complete = parse(source, self.heredocs)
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
        """`set -e` is followed only where it surely applies: to a `cd` at a script's `top`."""
        status: Status = True
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if node.has_error:  # past this point, text could be taken for code
                self.scope.jump, self.effects.gave_up = "exit", "it cannot be parsed"
            if self.scope.jump:
                break
            if node.is_named and node.type != "comment":
                status = (self.fork() if following and following.type == "&" else self).chain(node)
                lost = status is False and node.type == "command" and text(node).startswith("cd ")
                if lost and top and self.scope.errexit:
                    self.scope.jump = "exit"
        return status

    def chain(self, node: Node) -> Status:
        """Where a status is not known, the shell goes on as if the command had succeeded."""
        status: Status = True
        for operator, stages in pipelines(node):
            if self.scope.jump or status is (operator == "||"):
                continue
            if status is not None:
                status = self.pipeline(stages)
            elif operator == "||":
                status = self.fork().pipeline(stages) or None
            else:
                status = False if self.pipeline(stages) is False else None
                self.scope.jump = ""
        return status

    def pipeline(self, stages: list[Stage]) -> Status:
        if len(stages) == 1:
            return self.stage(stages[0])
        status, stream = None, self.stdin
        for stage in stages:
            inner = replace(self.fork(), stdin=stream, stdout=(stream := Stream()))
            status = inner.stage(stage)
        self.stdout.add(stream)
        return status

    def stage(self, stage: Stage) -> Status:
        self.effects.step()
        body, expander = stage.body, self.expander
        if body and body.type == "negated_command":
            status = self.stage(Stage(body.named_children[0], stage.redirects))
            return None if status is None else not status
        parts = body.named_children if body and body.type == "command" else []
        nodes = [part for part in parts if part.type == "file_redirect"] + stage.redirects
        redirects = [simple.redirect(node, expander) for node in nodes]
        command = Command([], self.stdin, Stream(), self.scope, self.effects)
        for redirect in redirects:
            if redirect.operator == "<" and redirect.descriptor in ("", "0"):
                simple.read_from(redirect, command, self.heredocs, expander)
        targets = [(r, command.path(r.word)) for r in redirects if ">" in r.operator]
        inner = replace(self, stdin=command.stdin, stdout=command.stdout)
        if parts:
            status = inner.simple(command, parts + [a for r in redirects for a in r.arguments])
        else:
            status = inner.compound(body) if body else True
        last = next((r for r, _ in reversed(targets) if r.takes_stdout), None)
        for redirect, path in targets:
            other = Stream(computed=command.stdout.computed or not redirect.takes_stdout)
            if path:
                simple.write_to(
                    redirect, path, command, command.stdout if redirect is last else other
                )
        if not last:
            self.stdout.add(command.stdout)
        return status

    def simple(self, command: Command, parts: list[Node]) -> Status:
        environment = dict(self.assignment(p) for p in parts if p.type == "variable_assignment")
        others = ("variable_assignment", "file_redirect")
        command.words = self.expander.words([part for part in parts if part.type not in others])
        simple.unwrap(command, environment)
        if not command.words:
            return None
        if function := self.scope.functions.get(command.words[0]):
            return self.call(function, command.arguments)
        if command.name == "eval":
            return self.script(as_typed(" ".join(command.arguments)))
        if not (script := simple.inner_script(command)):
            return simple.run(command)
        variables = {n: v for n, v in self.scope.variables.items() if n in self.scope.exported}
        variables |= environment
        numbered = {str(index): word for index, word in enumerate(script[1])}
        scope = Scope(self.scope.cwd, variables | numbered, set(variables))
        return replace(self, scope=scope).script(script[0])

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
                words = [self.expander.value(leaf) for leaf in _leaves(node)]
                return simple.run(Command(words, self.stdin, self.stdout, scope, self.effects))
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
        taken, skipped = (self.fork(), self.fork()) if status is None else (self, self)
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
                scopes.append((inner := self.fork()).scope)
                inner.sequence(body)
            elif any(fits(value, self.expander.value(pattern)) for pattern in patterns):
                self.sequence(body)
                return
        self.scope.merge(scopes)

    def loop(self, node: Node) -> None:
        """A list of words is gone through. Any other loop may run once, or never."""
        body, variable = node.children[-1], node.child_by_field_name("variable")
        condition = self.sequence(node.children_by_field_name("condition"))
        if node.type == "while_statement" and condition is (node.children[0].type == "until"):
            return
        values = self.expander.words(node.children_by_field_name("value"))
        inner = self if values and UNRESOLVED not in "".join(values) else self.fork()
        for value in values or [UNRESOLVED]:
            if variable:  # a glob stays a glob, which passes
                inner.scope.variables[text(variable)] = value
            inner.chain(body)
            jump = inner.scope.jump
            inner.scope.jump = "" if jump in ("break", "continue") else jump
            if jump not in ("", "continue"):
                break
        self.scope.merge([self.scope, inner.scope])


def _leaves(node: Node) -> list[Node]:
    if node.type.endswith(("_expression", "_command")):
        return [leaf for child in node.children for leaf in _leaves(child)]
    return [node]
