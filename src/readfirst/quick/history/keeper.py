"""Copying files into the store, as far as the configs and the disk allow."""

from __future__ import annotations

import os

from readfirst.quick import config as configuration
from readfirst.quick.history.records import Version
from readfirst.quick.history.store import project_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.config import Config
    from readfirst.quick.history.store import Store

LARGE_FILE = 1 << 20
RESERVED_DISK = 1 << 30  # the disk's last gigabyte is closed to large files
USABLE_SHARE = 0.9  # tidying leaves this much of the cap, so that it need not run at every call


def free_space(folder: str) -> int:
    import shutil

    return shutil.disk_usage(folder).free


class Keeper:
    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        self.config = config
        self.room = int((config.backup_max_mb << 20) * USABLE_SHARE)  # for any one call
        self._configs: dict[str, Config] = {config.root: config}

    def is_on(self, folder: str) -> bool:
        """Whether the history covers a folder. Another repository may have turned it off."""
        config = self._config_of(folder)
        return config.backups and config.mode != "off"

    def may_keep(self, path: str) -> bool:
        """Whether the project's config and that of the file's own repository both allow a copy."""
        folder = os.path.dirname(path)
        configs = {self.config, self._config_of(folder)}
        original = os.path.splitext(path.removesuffix("~"))[0]  # .env.bak holds what .env does
        is_excluded = any(each.excludes(path) or each.excludes(original) for each in configs)
        return self.is_on(folder) and not is_excluded

    def keep(self, path: str, version: Version) -> None:
        """Copy a file or a symlink, and give its version the digest. Else it is only watched."""
        if version.size > self.room or not self.may_keep(path):
            return
        is_large = version.size > LARGE_FILE
        if is_large and free_space(self.store.folder) - version.size < RESERVED_DISK:
            return
        try:
            if version.is_file:
                digest, size = self.store.keep_file(path)
                now = Version.at(path)
                # A copy that a write went through may be torn, unless the file only grew.
                if now and (now.stamp == version.stamp or now.size > version.size):
                    version.digest, version.size = digest, size
            else:
                target = os.fsencode(os.readlink(path))
                version.digest, version.size = self.store.keep(target), len(target)
        except OSError:  # it is unreadable or has just gone, or the disk is full
            return

    def _config_of(self, folder: str) -> Config:
        if folder not in self._configs:
            root = configuration.find_root(folder) or configuration.find_root(project_of(folder))
            if root and root not in self._configs:
                self._configs[root] = configuration.load(root)
            self._configs[folder] = self._configs[root] if root else self.config
        return self._configs[folder]
