"""Whether a client that starts in a given folder runs the hook, and whether the hook works."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from readfirst import __version__
from readfirst.client import plugins, registration, switches
from readfirst.client.folders import repository_root
from readfirst.client.registration import HOOK
from readfirst.client.settings import Source, files_read_in, settings_path
from readfirst.client.simulator import command_line
from readfirst.setup import settings_file, trial
from readfirst.setup.findings import FAIL, NOTE, OK, Finding, own_command, parse_version
from readfirst.system.errors import UserError


def read_sources(start: Path) -> tuple[list[Source], list[Finding]]:
    """Read the settings that the client would, with a failure for each file that it drops."""
    sources, failures = [], []
    for path, scope in files_read_in(start).items():
        try:
            file = settings_file.read(path)
        except (UserError, OSError) as error:
            failures.append(Finding(FAIL, f"{scope} settings: {error}", "correct that file"))
            continue
        sources.append(Source(scope, path, file.settings))
        if reason := file.why_ignored():
            failures.append(Finding(FAIL, reason, "correct that file"))
    return sources, failures


def check_registrations(sources: list[Source], start: Path, project: Path) -> Iterator[Finding]:
    """Try each registration, and the plugin."""
    registered = _registered(sources)
    places = [f"the {source.scope} settings" for source in registered]
    for source in registered:
        yield from _check_settings(source, start, project)
    if plugins.enabled_by(sources):
        places.append("the plugin")
        yield from _check_plugin()
    if not places:
        yield _not_registered(start, project)
    elif len(places) > 1:
        yield Finding(NOTE, f"the hook runs once each for {' and '.join(places)}")
    elif places == ["the project settings"]:
        text = "a session that starts in a subfolder does not read the project settings"
        yield Finding(NOTE, text, f"run {own_command('install --user')}")


def check_switches(sources: list[Source]) -> Iterator[Finding]:
    """Report each switch that leaves none of the registrations running."""
    routes = {
        switches.MANAGED_SETTINGS if source.scope == "managed" else switches.OWN_SETTINGS
        for source in _registered(sources)
    }
    if source := plugins.enabled_by(sources):
        routes.add(switches.MANAGED_PLUGIN if source.scope == "managed" else switches.OWN_PLUGIN)
    for switch in switches.turned_on(sources):
        if not routes & switch.spared:
            yield Finding(FAIL, f"{switch.name} turns the hook off", _switch_fix(switch))


def _switch_fix(switch: switches.Switch) -> str:
    if switch.source is None:
        return "unset it in the environment that Claude Code starts in"
    if switches.OWN_PLUGIN in switch.spared:
        return f"use readfirst's plugin, or ask whoever manages {switch.source.path}"
    if switch.source.scope == "managed":
        return f"ask whoever manages {switch.source.path}"
    return f"remove it from {switch.source.path}"


def _registered(sources: list[Source]) -> list[Source]:
    return [source for source in sources if registration.entries(source.settings)]


def _not_registered(start: Path, project: Path) -> Finding:
    fix = f"run {own_command('install --user')}"
    for folder in (project, repository_root(start)):
        for path in (settings_path("project", folder), settings_path("local", folder)):
            if settings_file.is_registered(path):
                return Finding(FAIL, f"Claude Code does not read {path} from {start}", fix)
    return Finding(FAIL, "the hook is not registered", fix)


def _check_settings(source: Source, start: Path, project: Path) -> Iterator[Finding]:
    fix = _reinstall(source, project)
    if not registration.is_current(source.settings):
        text = "the registration is stale or doubled, so some calls are not guarded"
        yield Finding(FAIL, f"{source.scope} settings: {text}", fix)
    elif source.scope != "project" and not registration.fails_closed(source.settings):
        yield Finding(NOTE, f"{source.scope} settings: a broken hook would let a Write pass", fix)
    for program, handler in registration.programs(source.settings).items():
        fault = trial.fault(command_line(handler, start))
        if fault and program == HOOK:
            fix = f"put a working {HOOK} on PATH (`uv tool update-shell` or `pipx ensurepath`)"
        yield _tried(f"{source.scope} settings: `{program}`", fault, fix)


def _reinstall(source: Source, project: Path) -> str:
    """Advise how to write a file's registration afresh."""
    if source.scope == "managed":
        return f"ask whoever manages {source.path}"
    flag = "" if source.scope == "project" else f" --{source.scope}"
    advice = f"run {own_command('install' + flag)}"
    if source.path == settings_path(source.scope, project):
        return advice
    return f"{advice} in {source.path.parents[1]}"


def _check_plugin() -> Iterator[Finding]:
    plugin = plugins.installed()
    if not plugin:
        fix = "run `claude plugin install readfirst@readfirst`, then start a session"
        yield Finding(FAIL, "the plugin is enabled but not installed", fix)
        return
    if parse_version(plugin.version) < parse_version(__version__):
        fix = f"run `claude plugin update {shlex.quote(plugin.name)}`"
        yield Finding(FAIL, f"the plugin is at {plugin.version}, behind {__version__}", fix)
        return
    launcher = plugin.code / "hooks" / HOOK
    if os.name == "nt":
        argv = [
            "powershell",
            "-NoProfile",
            "-ExecutionPolicy",
            "Bypass",
            "-File",
            f"{launcher}.ps1",
        ]
    else:
        argv = ["sh", str(launcher)]
    env = {"CLAUDE_PLUGIN_DATA": str(plugin.data)}
    fix = f"run `rm -r {shlex.quote(str(plugin.data))}`, then start a session"
    yield _tried("the plugin", trial.fault(argv, env), fix)


def _tried(name: str, fault: str | None, fix: str) -> Finding:
    if fault:
        return Finding(FAIL, f"{name} does not work: {fault}", fix)
    return Finding(OK, f"{name} denies a blind Write")
