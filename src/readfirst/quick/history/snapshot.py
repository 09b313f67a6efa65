"""The state of the files at one moment, and a call that has begun. `to_json` is what is stored."""

from __future__ import annotations

from readfirst.quick.history.records import CallRecord, Version, covering, version_from_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.system.state import Record


class Repository:
    """What git says about one repository or worktree. Paths are absolute."""

    _FIELDS = (
        *("head", "branches", "stashes", "other_refs", "worktrees", "unpushed", "refs_stamp"),
        *("is_linked", "is_merging", "hidden", "index_stamp", "birth_stamp"),
    )

    def __init__(self) -> None:
        self.head = ""  # empty before the first commit
        self.branches: dict[str, str] = {}
        self.stashes: list[str] = []  # the latest first
        # The remotes' branches and the tags, as git lists them. Thousands are split only if needed.
        self.other_refs = ""
        self.worktrees: dict[str, str] = {}  # the linked ones, each with its HEAD if on no branch
        self.unpushed = 0  # commits and stashes that no remote has
        self.refs_stamp = ""  # while this stays the same, so does `unpushed`
        self.is_linked = False  # its commits lie elsewhere, as a worktree's do
        self.birth_stamp: list[int] = []  # of a file that only `git init` or `git clone` writes
        self.is_merging = False  # some file has a conflict
        # What `git status` is silent on: submodules, symlinks, and skip-worktree files.
        self.hidden: list[str] = []
        self.index_stamp: list[int] = []  # while this stays the same, so does `hidden`
        self.committed: dict[str, Version | None] = {}  # HEAD's version of each changed file
        self.staged: dict[str, Version | None] = {}  # the index's, where the file differs from both
        self.untracked: list[str] = []  # files and folders; these two are not stored
        self.ignored: list[str] = []

    @property
    def loose(self) -> list[str]:
        """All that `git status` has just listed. Any other file in the repository is clean."""
        return [*self.committed, *self.untracked, *self.ignored]

    def to_json(self) -> Record:
        fields = {name: getattr(self, name) for name in self._FIELDS}
        fields["committed"] = {path: v and v.to_json() for path, v in self.committed.items()}
        fields["staged"] = {path: v and v.to_json() for path, v in self.staged.items()}
        return fields

    @classmethod
    def from_json(cls, fields: Record) -> Repository:
        repo = cls()
        for name in fields.keys() & cls._FIELDS:
            setattr(repo, name, fields[name])
        repo.committed = {path: version_from_json(v) for path, v in fields["committed"].items()}
        repo.staged = {path: version_from_json(v) for path, v in fields["staged"].items()}
        return repo


class Snapshot:
    """The files that git could not give back, in the places that a call may change."""

    _SETS = ("roots", "named", "unlisted", "clean", "ignored")

    def __init__(self, taken: int, position: str, call: str) -> None:
        self.taken = taken  # nanoseconds since the epoch
        self.position = position  # where the log ended
        self.call = call  # the id of the call that it was taken for
        self.last_run = 0  # when the project's code may last have run
        self.roots: set[str] = set()  # folders that were swept
        self.named: set[str] = set()  # paths that the call names
        self.unlisted: set[str] = set()  # folders that were not entered
        self.clean: set[str] = set()  # those of `files` that git has too
        self.ignored: set[str] = set()  # files and folders that git ignores
        self.files: dict[str, Version] = {}
        self.repos: dict[str, Repository] = {}
        self.is_output: dict[str, bool] = {}  # for each ignored folder with a build folder's name

    def covers(self, path: str) -> bool:
        """Whether a path that is not among `files` was clean or missing, and not just unknown."""
        place = max(covering(path, self.roots), covering(path, self.named), key=len)
        return len(place) > len(covering(path, self.unlisted))

    def to_json(self) -> Record:
        return {
            "taken": self.taken,
            "position": self.position,
            "call": self.call,
            "last_run": self.last_run,
            **{name: list(getattr(self, name)) for name in self._SETS},
            "files": {path: version.to_json() for path, version in self.files.items()},
            "repos": {root: repo.to_json() for root, repo in self.repos.items()},
            "is_output": self.is_output,
        }

    @classmethod
    def from_json(cls, fields: Record) -> Snapshot:
        snapshot = cls(fields["taken"], fields["position"], fields["call"])
        snapshot.last_run = fields.get("last_run", 0)
        for name in cls._SETS:
            setattr(snapshot, name, set(fields.get(name, ())))
        snapshot.files = {path: Version(*values) for path, values in fields["files"].items()}
        snapshot.repos = {root: Repository.from_json(r) for root, r in fields["repos"].items()}
        snapshot.is_output = fields["is_output"]
        return snapshot


class RunningCall:
    """A call that has been let through and is not in the log yet."""

    _FIELDS = (
        "client",
        "held",
        "typed",
        "sources",
        "moved",
        "cleaned",
        "reverts",
        "pushed",
        "at_risk",
    )

    def __init__(self, call: CallRecord, before: Snapshot) -> None:
        self.call = call  # it gains its changes and its `ended` once it is over
        self.before = before
        self.client = 0  # the id of the client's process, where it is known
        self.reverts = False  # the command has git put files or refs back
        self.pushed: list[str] = []  # the remotes' branches that its `git push` names
        self.held: list[str] = []  # the files that hard links hold, in the links' order
        self.cleaned: list[str] = []  # what its `git clean` is to remove
        self.typed: list[str] = []  # files that the command types into, or edits in place
        self.sources: dict[str, str] = {}  # for each copy that the command makes, the original
        self.at_risk: list[str] = []  # worktrees that are swept only because it may remove them
        self.moved: dict[str, str] = {}  # for each path that it moves, the new place

    def to_json(self) -> Record:
        fields = {name: getattr(self, name) for name in self._FIELDS}
        return {**fields, "call": self.call.to_json(), "before": self.before.to_json()}

    @classmethod
    def from_json(cls, fields: Record) -> RunningCall:
        running = cls(CallRecord.from_json(fields["call"]), Snapshot.from_json(fields["before"]))
        for name in fields.keys() & cls._FIELDS:
            setattr(running, name, fields[name])
        return running
