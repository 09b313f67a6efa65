"""Installs this checkout, or a released commit, as a user gets it: by pip, in a venv of its own.

The venvs stay in build/, so a later run installs only readfirst again.
"""

import subprocess
import tempfile
import venv
from pathlib import Path

from tests.harness.sandbox import ROOT

RELEASED = "e77279e"
VENVS = ROOT / "build" / "venvs"


def install_checkout() -> Path:
    """Install the working tree, and return the folder that has its commands."""
    return _install(ROOT, VENVS / "checkout")


def install_commit(commit: str) -> Path:
    """Install one commit of this repository, and return the folder that has its commands."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "readfirst.zip"
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        return _install(archive, VENVS / "released")


def _install(source: Path, folder: Path) -> Path:
    """Pip compiles the bytecode. An editable install would add its own cost to each process."""
    pip = folder / "bin" / "pip"
    if not pip.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    done = subprocess.run([pip, "install", source], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"pip could not install {source}:\n{done.stderr}")
    return folder / "bin"
