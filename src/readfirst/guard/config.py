"""The config and its problems as a pair."""

from readfirst import config


def load(project: str, mode: object = None) -> tuple[config.Config, list[str]]:
    loaded = config.load(project, mode)
    return loaded, list(loaded.problems)
