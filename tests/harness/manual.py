"""The manual's pages, and the examples in them."""

import re

from tests.harness.sandbox import ROOT

PAGES = ["README.md", "CHANGELOG.md", "examples/README.md"]
PAGES += sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*"))


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.MULTILINE | re.DOTALL)


def examples(page):
    """Each command in a `console` block, with the output under it."""
    parts = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)
    return [part.split("\n", 1) for part in parts[1:]]
