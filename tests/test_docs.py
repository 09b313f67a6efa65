"""The manual's commands are run, and its outputs, links and field names are checked.

In a `console` block, `...` stands for any text, and the project is /srv/shop.
"""

import doctest
import re
import shutil
import sys
import tomllib
from dataclasses import is_dataclass
from typing import get_args, get_type_hints

import pytest

from readfirst.audit.report import Report
from readfirst.commands.main import COMMANDS
from readfirst.commands.overview import Overview
from readfirst.config.parse import KEYS
from tests.harness.manual import PAGES, blocks, examples, text
from tests.harness.sandbox import ROOT
from tests.harness.session import Session
from tests.harness.steps import lines, read, write

PROJECT = "/srv/shop"


@pytest.fixture
def project(sandbox):
    shutil.copytree(ROOT / "examples", sandbox / "examples")
    sandbox.put("src/api.py", lines(80))
    sandbox.put("tests/test_api.py", lines(212))
    session = Session(sandbox, "1e51bbaa")
    session.all(read("src/api.py"), read("tests/test_api.py", limit=40), write("tests/test_api.py"))
    return sandbox


@pytest.mark.posix
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_commands_print_what_the_page_shows(project, page):
    for command, shown in examples(page):
        done = project.shell(command)
        out = re.sub(r"\d\d:\d\d:\d\d ", "14:02:11 ", done.out)
        out = out.replace(str(project.project), PROJECT)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, out, flags), f"$ {command}\n{out}"


@pytest.mark.parametrize("code", [code for page in PAGES for code in blocks(page, "python")])
def test_python_examples_run(sandbox, code):
    done = sandbox.run(sys.executable, "-c", code, cwd=ROOT)
    assert (done.returncode, done.err) == (0, "")


def test_the_readme_s_messages_are_real(sandbox):
    def lines_of(output):
        return {
            re.sub(r"\b[0-9a-f]{7}\b|[\d-]{10} [\d:]{5}", "", line.strip())
            for line in output.split("\n")
        }

    assert lines_of("".join(blocks("README.md", "text"))) <= lines_of(sandbox.readfirst("demo").out)


def test_ci_runs_the_commands_for_contributors():
    commands = [blocks("README.md", "sh")[2], *blocks("docs/contributing.md", "sh")]
    assert [line for line in commands if line.strip() not in text(".ci/run")] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_flag_is_in_the_manual_and_no_other(sandbox, command):
    usage = sandbox.readfirst(command, "--help").out.partition("\n\n")[0]
    manual = "".join(map(text, PAGES))
    synopsis = "".join(re.findall(rf"^    readfirst {command} \[.*", manual, re.MULTILINE))
    assert re.findall(r"--\w+", synopsis) == re.findall(r"--\w+", usage)
    assert f"`{command}`" in text("docs/formats.md")


def test_the_config_keys_are_those_in_the_manual():
    keys = re.findall(r"^\| `(\w+)`", text("docs/config.md"), re.MULTILINE)
    assert keys == list(KEYS) == list(tomllib.loads(text("examples/readfirst.toml")))


def fields(model):
    if is_dataclass(model):
        return get_type_hints(model)
    return {name: field.annotation for name, field in getattr(model, "model_fields", {}).items()}


@pytest.mark.parametrize(("command", "model"), [("status", Overview), ("audit", Report)])
def test_the_json_fields_are_those_in_the_manual(command, model):
    rows = re.findall(rf"^\| `{command}` \| `(\w+)` \|(.*)", text("docs/formats.md"), re.MULTILINE)
    real = {}
    for name, annotation in fields(model).items():
        item, *_ = get_args(annotation) or [annotation]
        real[name] = list(fields(item))
    assert {"version": [], **{name: re.findall(r"\w+", rest) for name, rest in rows}} == real


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
        target = (ROOT / page).parent / path if path else page
        headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
