"""The wall between quick and ordinary modules, and the order of the layers."""

import ast
from graphlib import TopologicalSorter

from tests.harness.sandbox import ROOT

SOURCE = ROOT / "src" / "readfirst"
FILES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}
# Each part may import only from the parts before it, on either side of the wall.
LAYERS = (
    *("__init__", "core", "dropped_tests", "system", "shell", "client", "config", "context"),
    *("history", "guard", "memory", "recovery", "audit", "setup"),
    *("session", "handlers", "dispatch", "hook", "commands", "__main__"),
)
BUILT_IN = {"__future__", "_heapq", "gc", "os", "posixpath", "stat", "sys", "time"}
# The ordinary modules that quick code enters, each from inside the function that needs it.
DOORS = {
    *("config.parse", "config.globs", "shell.analyser", "client.past_changes", "system.terminal"),
    *("guard.decide", "guard.scripts", "guard.own_rewrites", "guard.repeats", "setup.plugin"),
    "guard.overwrites",
    *(
        "history.removals",
        "history.shelved",
        "history.undone",
        "history.telling",
        "history.notices",
    ),
    *(
        "history.eviction",
        "history.migration",
        "memory.notices",
        "memory.stale",
        "memory.session_end",
    ),
}
# Each has a comment that says why.
IMPORT_LATE = {"config.parse", "memory", "memory.candidates.check"}
POSIX_ONLY = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}


def is_quick(module):
    return module.split(".")[0] in ("quick", "hook", "__init__")


def imported(nodes):
    """The modules that some statements import. Others than ours start with a `:`."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (f":{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("readfirst"):
            package = node.module.removeprefix("readfirst").lstrip(".")
            for alias in node.names:
                member = f"{package}.{alias.name}".lstrip(".")
                yield member if member in FILES else package or "__init__"
        elif isinstance(node, ast.ImportFrom):
            yield f":{node.module}"


def at_top(module):
    return set(imported(ast.parse(FILES[module].read_bytes()).body))


def in_functions(module):
    nodes = ast.walk(ast.parse(FILES[module].read_bytes()))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    return {name for function in functions for name in imported(ast.walk(function))}


def layer(module):
    parts = module.removeprefix("quick.").split(".")
    return 0 if module == "quick" else LAYERS.index(parts[0])


def test_quick_modules_import_only_built_in_and_quick_ones():
    names = {name for module in filter(is_quick, FILES) for name in at_top(module)}
    assert {name.lstrip(":") for name in names if not is_quick(name)} <= BUILT_IN


def test_quick_code_enters_ordinary_code_only_at_the_doors():
    names = {name for module in filter(is_quick, FILES) for name in in_functions(module)}
    assert {name for name in names if name in FILES and not is_quick(name)} == DOORS


def test_ordinary_modules_import_at_the_top():
    ordinary = [module for module in FILES if not is_quick(module)]
    assert set(filter(in_functions, ordinary)) == IMPORT_LATE
    assert [module for module in ordinary if "TYPE_CHECKING" in FILES[module].read_text()] == []


def test_imports_point_one_way():
    upward = [
        (module, name)
        for module in FILES
        for name in at_top(module) | in_functions(module)
        if name in FILES and layer(name) > layer(module)
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: at_top(module) & FILES.keys() for module in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def test_nothing_is_imported_that_only_posix_has():
    names = {name for module in FILES for name in at_top(module) | in_functions(module)}
    assert {name.lstrip(":") for name in names} & POSIX_ONLY == set()
