"""The shortcuts for POSIX paths, against the standard library."""

import posixpath
from itertools import product

from readfirst.quick.core.files import inside, normalize_path, parent

PATHS = ["/" + "".join(rest) for n in range(5) for rest in product("/a.", repeat=n)]


def test_parent_and_tidy():
    assert list(map(parent, PATHS)) == list(map(posixpath.dirname, PATHS))
    assert list(map(normalize_path, PATHS)) == list(map(posixpath.normpath, PATHS))


def test_inside():
    for path, folder in product(PATHS, PATHS):
        assert inside(path, folder) == path.startswith(posixpath.join(folder, ""))
