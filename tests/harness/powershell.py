"""The real PowerShell, from `.tools/powershell` of the checkout or from PATH."""

import os
import shutil
from pathlib import Path

import pytest

from tests.harness.sandbox import ROOT


def find_pwsh():
    """Return its path, and the environment that it needs. Without it, skip the test."""
    found = shutil.which("pwsh", path=ROOT / ".tools/powershell/bin") or shutil.which("pwsh")
    if not found:
        stop = pytest.fail if os.environ.get("READFIRST_REQUIRE_CLIENT") else pytest.skip
        stop("pwsh is neither in .tools/powershell/bin nor on PATH")
    env = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    dotnet = Path(found).parents[1] / "lib/dotnet"  # where conda-forge puts it
    if dotnet.is_dir():
        env["DOTNET_ROOT"] = str(dotnet)
    return Path(found), env
