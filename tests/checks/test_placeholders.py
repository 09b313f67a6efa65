"""A comment that takes the place of code is denied once."""

import pytest

from tests.harness.steps import bash, edit, edit_cell, notebook, read, write

BODY = "    total = sum(prices)\n    total -= discount\n    return round(total)\n"
CODE = f"def cost(prices):\n{BODY}\n\ndef name():\n    return 'shop'\n"


@pytest.fixture
def shop(session, sandbox):
    session.do(read(sandbox.put("a.py", CODE)))
    return session


@pytest.mark.parametrize(
    "comment",
    [
        "# ... rest unchanged ...",
        "# ...",
        "// … existing code …",
        "// ... 기존 코드 ...",
        "/* ...existing implementation */",
        "{/* Rest of the component remains the same */}",
        "<!-- rest of the content unchanged -->",
        "# Rest of the file",
        "# (previous code here)",
        "# [Other methods stay as they were]",
        "// existing code...",
        "# Keep the existing validation logic",
        "# implementation omitted for brevity",
        "-- same as before",
        "pass  # unchanged",
        "...  # rest of function unchanged",
        "if (ready) { /* ... same as above ... */ }",
        "... rest of the code ...",
    ],
)
def test_a_placeholder_is_denied_once(shop, comment):
    lazy = write(content=CODE.replace(BODY, f"    {comment}\n"))
    assert shop.all(edit(BODY, f"    {comment}\n"), lazy) == ["deny", "passes"]
    assert "would replace 3 lines of code in a.py" in shop.answer["systemMessage"]


@pytest.mark.parametrize(
    "line",
    [
        "# rest of the args are unchanged by this function",
        "# the rest of the args are unchanged",
        "# Other methods",
        "# Existing tests rely on this order",
        "# ...and the rest go to the queue",
        "# Wait for the other threads...",
        "# Keep the existing value",
        "# TODO: implement",
        "return prices  # unchanged",
        "...",
        "...rest,",
        "print('# ... rest unchanged ...')",
        'return """\n    # ... rest unchanged ...\n    """',
    ],
)
def test_an_ordinary_line_may_replace_code(shop, line):
    assert shop.do(write(content=CODE.replace(BODY, f"    {line}\n"))) == "passes"


def test_a_placeholder_passes_where_no_code_went(shop, sandbox):
    comment = "# ... rest unchanged ...\n"
    moved_on = CODE.replace(BODY, "    return 0\n") + comment
    steps = write("new.py", comment), write(content=moved_on), write(content=comment)
    assert shop.all(*steps) == ["passes"] * 3
    assert shop.all(read(sandbox.put("plan.md", CODE)), write("plan.md", comment)) == ["passes"] * 2


@pytest.mark.posix
def test_the_shell_and_notebooks(shop, sandbox):
    assert shop.do(bash("cat > a.py <<E\ndef cost(prices):\n    # ... as before\nE")) == "deny"
    sandbox.put("n.ipynb", notebook(CODE))
    shop.do(bash("cat n.ipynb"))
    assert shop.do(edit_cell("c1", "# ... existing code ...")) == "deny"
    assert "placeholder" in shop.reason


@pytest.mark.parametrize("config", ["placeholders = false", 'exempt = ["a.py"]'])
def test_config(shop, sandbox, config):
    sandbox.put(".claude/readfirst.toml", config)
    assert shop.do(edit(BODY, "    # ... rest unchanged ...\n")) == "passes"
