"""Where this copy of readfirst came from, so that a teammate can be told how to get one."""

import json
import re
from importlib import metadata

# No password or token, and nothing that a shell would act on: the URL goes into a shared command.
_PUBLIC_URL = re.compile(r"(https://|ssh://(git@)?)[\w.:-]+/[\w./-]+", re.ASCII)


def install_advice() -> str:
    """Say in one line how to install readfirst, with its repository's URL if pip recorded one."""
    source = _recorded_source()
    url = str(source.get("url"))
    if "vcs_info" not in source or not _PUBLIC_URL.fullmatch(url):
        return "To install it, run: pipx install git+URL, with the URL of its repository"
    return f"To install it, run: pipx install git+{url}"


def _recorded_source() -> dict[str, object]:
    try:
        record = metadata.distribution("readfirst").read_text("direct_url.json")
        return dict(json.loads(record or "{}"))
    except (metadata.PackageNotFoundError, ValueError):
        return {}
