"""The plugin's files, and its launchers on machines that lack something."""

import json

from readfirst.client.registration import personal
from tests.harness.sandbox import ROOT

COMMAND = '"${CLAUDE_PLUGIN_ROOT}/hooks/readfirst-hook"'


def test_the_plugin_has_the_registration_that_install_writes():
    extra = json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["hooks"]
    hooks = {}
    for name in ("hooks/hooks.json", extra):
        hooks |= json.loads((ROOT / name).read_bytes())["hooks"]
    assert hooks == personal({"command": COMMAND})
