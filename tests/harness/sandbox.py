"""A scratch project beside a scratch HOME, and readfirst's commands run in them."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
SYSTEM_PATH = os.environ["PATH"] if os.name == "nt" else "/usr/local/bin:/usr/bin:/bin"


def installer_settings():
    """What pip and uv need from this environment to reach their index."""
    starts = ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    return {name: value for name, value in os.environ.items() if name.upper().startswith(starts)}


class Sandbox:
    def __init__(self, base):
        self.base = base.resolve()
        self.project, self.home = self.base / "project", self.base / "home"
        self.project.mkdir()
        self.home.mkdir()
        self.state = self.home / "state" / "readfirst"
        self.env = {
            "PATH": f"{SCRIPTS}{os.pathsep}{SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONUTF8": "1",
            "HOME": str(self.home),
            "XDG_STATE_HOME": str(self.state.parent),
            "XDG_CONFIG_HOME": str(self.home / "config"),
        }
        if sys.platform == "darwin":
            self.env["PATH"] = f"{Path(__file__).parent / 'bsd'}:{self.env['PATH']}"
        if os.name == "nt":
            local = dict.fromkeys(
                ("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(self.state.parent)
            )
            self.env |= {
                "USERPROFILE": str(self.home),
                "SYSTEMROOT": os.environ["SYSTEMROOT"],
                **local,
            }

    def __truediv__(self, name):
        return self.project / name

    def put(self, name, content):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *argv, stdin=b"", env=None, cwd=None, timeout=300):
        merged = {k: v for k, v in {**self.env, **(env or {})}.items() if v is not None}
        argv, folder = list(map(str, argv)), cwd or self.project
        done = subprocess.run(
            argv, input=stdin, env=merged, cwd=folder, capture_output=True, timeout=timeout
        )
        done.out, done.err = (
            s.decode(errors="replace").replace("\r\n", "\n") for s in (done.stdout, done.stderr)
        )
        return done

    def shell(self, command, **options):
        done = self.run("bash", "-c", command, **options)
        assert done.returncode == 0, done.out + done.err
        return done

    def readfirst(self, *arguments, status=0, **options):
        done = self.run(SCRIPTS / "readfirst", *arguments, **options)
        assert (done.returncode, "Traceback" in done.err) == (status, False), done.out + done.err
        return done

    def json(self, *arguments):
        return json.loads(self.readfirst(*arguments, "--json").stdout)
