"""The registry: what each program does to files.

`CommandLine` answers from this table alone, and the analyser finds each program's handler in it.
It is plain data, so that the quick side can import it.
"""

from __future__ import annotations

BASH, ZSH, POWERSHELL = "bash", "zsh", "powershell"


class Program:
    """What a program, or one subcommand of it, may do.

    `writes` and `removes` are True, False, or the arguments with which the program does so.
    Lists of arguments are separated by spaces.
    """

    def __init__(
        self,
        handler: str = "",
        *,
        read_only: bool = False,
        unless: str = "",
        max_operands: int | None = None,
        writes: bool | str = False,
        removes: bool | str = False,
        foreign: bool = False,
        runs_code: bool = False,
        valued: str = "",
        code_flags: str = "",
        positional: str = "path",
    ) -> None:
        self.handler = handler  # the name of the analyser's function for it, if it needs one
        self.read_only = read_only  # it changes no file, unless it is told to write or remove
        self.unless = unless  # other flags with which it is not read-only
        self.max_operands = max_operands  # with more operands than this, it is not read-only
        self.writes = writes  # it writes over a file that it names
        self.removes = removes  # it removes or moves away a file that it names
        self.foreign = foreign  # it may fill a file with text that is not the agent's own work
        self.runs_code = runs_code  # it may run the project's code or its tests
        self.valued = valued  # the flags that take a value
        self.code_flags = code_flags  # those that give an interpreter its code
        self.positional = positional  # a cmdlet's parameters that need no name, in order


def _each(names: str, program: Program, prefix: str = "") -> dict[str, Program]:
    return {prefix + name: program for name in names.split()}


UNKNOWN_PROGRAM = Program(runs_code=True)
# A program whose name is only known once the command runs.
ANY_PROGRAM = Program(writes=True, removes=True, foreign=True, runs_code=True, code_flags="-c -e")

_READS = Program(read_only=True)
_REMOVERS = "rm rmdir unlink shred mv"
_REWRITERS = "truncate tee sed perl"
_COPY_FLAGS = "-t -S --target-directory --suffix"

_GIT = {
    "git": Program(valued="-C -c --git-dir --work-tree --namespace"),
    **_each("status blame rev-parse ls-files ls-tree ls-remote merge-base", _READS, "git "),
    **_each("describe show-ref for-each-ref name-rev check-ignore count-objects", _READS, "git "),
    **_each("cat-file cherry version", _READS, "git "),
    **_each(
        "log diff show shortlog rev-list diff-tree range-diff",
        Program(read_only=True, unless="--output --ext-diff"),
        "git ",
    ),
    "git grep": Program(read_only=True, unless="-O --open-files-in-pager"),
    **_each(
        "branch tag remote reflog",
        Program(
            read_only=True,
            unless="-u --set-upstream-to --unset-upstream --edit-description",
            max_operands=0,
        ),
        "git ",
    ),
    **_each("list show", Program(read_only=True, unless="--output --ext-diff"), "git stash "),
    "git worktree list": _READS,
    "git commit": UNKNOWN_PROGRAM,
    "git remote get-url": _READS,
    **_each("switch stash pull merge rebase reset cherry-pick", Program(foreign=True), "git "),
    **_each(
        "revert am apply clone worktree submodule checkout-index", Program(foreign=True), "git "
    ),
    "git checkout": Program("git_restore", writes=True, foreign=True, valued="-b -B"),
    "git restore": Program("git_restore", writes=True, foreign=True, valued="-s --source"),
    "git mv": Program("git_mv", writes=True, removes=True, foreign=True),
    "git rm": Program("git_rm", removes=True),
    "git clean": Program("git_clean", removes=True, valued="-e --exclude"),
    "git worktree remove": Program("git_worktree_remove", removes=True),
}

_GITHUB = {
    "gh": Program(valued="-R --repo"),
    **_each("view list diff checks status", _READS, "gh pr "),
    **_each("view list", _READS, "gh issue "),
    **_each("view list", _READS, "gh run "),
    **_each("view list", _READS, "gh repo "),
    "gh api": _READS,
    "gh pr checkout": Program(foreign=True),
    "gh repo clone": Program(foreign=True),
}

_BASH_BUILTINS = {
    "cd": Program("cd", read_only=True),
    "pushd": Program("pushd", read_only=True),
    "popd": Program("popd", read_only=True),
    "pwd": Program("pwd", read_only=True),
    "exit": Program("leave", read_only=True),
    **_each("read unset mapfile readarray getopts shift", Program("forget", read_only=True)),
    **_each("test [ [[", Program("test", read_only=True)),
    **_each(": true", Program("succeed", read_only=True)),
    "false": Program("fail", read_only=True),
    "echo": Program("echo", read_only=True),
    "printf": Program("printf", read_only=True),
    **_each("for set return break continue", _READS),
    "shopt": Program("shopt", read_only=True),
    "eval": Program("eval"),
    "trap": Program("trap"),
    **_each("source .", Program()),
}

_ZSH_BUILTINS = {
    "print": Program("zsh_print", read_only=True, valued="-f -u -v -C"),
    "setopt": Program("shopt", read_only=True),
}

_PROGRAMS = {
    # Programs that read
    "cat": Program("cat", read_only=True),
    "ls": Program("ls", read_only=True),
    **_each("head tail wc nl tac rev cut tr paste column fold comm join seq od hexdump", _READS),
    **_each("grep egrep fgrep jq diff cmp strings stat du df basename dirname realpath", _READS),
    **_each("readlink which type whoami id uname printenv date sleep ps pgrep lsof nproc", _READS),
    **_each("md5 md5sum shasum sha1sum sha256sum cksum", _READS),
    "uniq": Program("uniq", read_only=True, max_operands=1, valued="-f -s -w"),
    "xxd": Program("uniq", read_only=True, max_operands=1, valued="-c -g -l -n -o -s"),
    "env": Program(read_only=True, unless="-S --split-string", max_operands=0),
    "base64": Program(read_only=True, unless="-o --output", max_operands=1),
    "file": Program(read_only=True, unless="-C --compile"),
    "rg": Program(read_only=True, unless="--pre --hostname-bin"),
    "tree": Program(read_only=True, unless="-o -R"),
    # Programs that read, unless they are told otherwise
    **_each(
        "sed gsed",
        Program(
            "sed",
            read_only=True,
            unless="-f --file -I",
            writes="-i --in-place",
            valued="-e -f -l --expression --file",
        ),
    ),
    **_each(
        "awk gawk",
        Program(
            "awk",
            read_only=True,
            unless="-f -E -l -o -p -d -D -W --file --exec --load --pretty-print --profile --dump",
            writes="-i --include",
            valued="-i -f -v -F --include --file",
        ),
    ),
    "sort": Program(
        "sort",
        read_only=True,
        unless="--compress-program",
        writes="-o --output",
        valued="-o -k -t -S -T --output",
    ),
    "find": Program(
        "find",
        read_only=True,
        writes=_REWRITERS,
        unless="-exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf",
        removes=f"-delete {_REMOVERS}",
    ),
    # Programs that write
    "cp": Program("cp", writes=True, valued=_COPY_FLAGS),
    "mv": Program("mv", writes=True, removes=True, foreign=True, valued=_COPY_FLAGS),
    "ln": Program("ln", writes=True, foreign=True, valued=_COPY_FLAGS),
    "install": Program(
        "install", writes=True, valued=f"{_COPY_FLAGS} -m -o -g --mode --owner --group"
    ),
    "rsync": Program(
        "rsync",
        writes=True,
        removes="--delete --delete-before --delete-during --delete-after --remove-source-files",
        valued="-e -B -f -T --suffix --exclude --include",
    ),
    **_each("tee sponge", Program("tee", writes=True)),
    "truncate": Program("truncate", writes=True, valued="-s -r --size --reference"),
    "dd": Program("dd", writes=True),
    **_each("perl ruby", Program("perl", writes="-i", runs_code=True, code_flags="-e -E")),
    "yq": Program("yq", writes="-i --inplace --in-place"),
    "curl": Program("download", writes="-o --output", valued="-o --output"),
    "wget": Program("download", writes="-O --output-document", valued="-O --output-document"),
    **_each("chmod touch export", Program()),
    "mkdir": Program("mkdir", valued="-m"),
    "mktemp": Program("mktemp", valued="-p"),
    **_each("patch rename tar unzip gunzip 7z scp", Program(foreign=True)),
    # Programs that remove
    **_each("rm unlink rmdir", Program("rm", removes=True)),
    "shred": Program("shred", removes=True, valued="-n -s"),
    "xargs": Program("xargs", writes=_REWRITERS, removes=f"{_REMOVERS} worktree"),
    # Programs that run code
    **_each("bash sh zsh dash ksh", Program("shell", runs_code=True, valued="-o")),
    **_each("python py", Program("python", runs_code=True, valued="-c -m -W -X", code_flags="-c")),
    **_each("node deno bun", Program(runs_code=True, code_flags="-e -p --eval --print eval")),
    "php": Program(runs_code=True, code_flags="-r"),
    "make": Program(runs_code=True, valued="-C --directory"),
    **_GIT,
    **_GITHUB,
}

# Names are in lower case. A cmdlet's aliases follow its name.
_READING_CMDLETS = {
    **_each("set-location cd sl chdir", Program("cd", read_only=True)),
    **_each("push-location pushd", Program("pushd", read_only=True)),
    **_each("pop-location popd", Program("popd", read_only=True)),
    **_each("get-location pwd gl", Program("pwd", read_only=True)),
    **_each("write-host out-null out-host", Program("discard", read_only=True)),
    **_each("get-content gc cat type", Program("get_content", read_only=True)),
    **_each("resolve-path rvpa get-item gi", Program("resolve_path", read_only=True)),
    **_each(
        "write-output echo write", Program("write_output", read_only=True, positional="inputobject")
    ),
    **_each(
        "get-childitem gci dir ls",
        Program("get_child_item", read_only=True, positional="path filter"),
    ),
    "test-path": Program("test_path", read_only=True),
    "join-path": Program("join_path", read_only=True, positional="path childpath more"),
    **_each("select-string sls select-object select where-object where ? sort-object", _READS),
    **_each("measure-object measure group-object compare-object get-unique get-member", _READS),
    **_each("format-table ft format-list fl format-hex out-string split-path", _READS),
    **_each("convertto-json convertfrom-json convertfrom-csv import-csv get-filehash", _READS),
    **_each("get-date get-command gcm get-process get-itemproperty start-sleep exit", _READS),
}

_SET_CONTENT = Program("set_content", writes=True, positional="path value")
_ADD_CONTENT = Program("add_content", writes=True, positional="path value")
_REMOVE_ITEM = Program("remove_item", removes=True)
_MOVE_ITEM = Program(
    "move_item", writes=True, removes=True, foreign=True, positional="path destination force"
)

_OTHER_CMDLETS = {
    **_each("set-content sc", _SET_CONTENT),
    **_each("add-content ac", _ADD_CONTENT),
    **_each("clear-content clc", Program("clear_content", writes=True)),
    "out-file": Program("out_file", writes=True, positional="filepath encoding"),
    "tee-object": Program("tee_object", writes=True, positional="filepath", valued="variable"),
    **_each("export-csv epcsv export-clixml", Program("export", writes=True)),
    **_each(
        "invoke-webrequest iwr invoke-restmethod irm",
        Program("web_request", writes=True, valued="outfile"),
    ),
    **_each("new-item ni", Program("new_item", writes=True, valued="name itemtype type value")),
    **_each("copy-item copy cpi", Program("copy_item", writes=True, positional="path destination")),
    **_each("move-item move mi", _MOVE_ITEM),
    **_each(
        "rename-item ren rni",
        Program("rename_item", writes=True, removes=True, foreign=True, positional="path newname"),
    ),
    **_each("remove-item del erase rd ri rmdir", _REMOVE_ITEM),
    "md": _PROGRAMS["mkdir"],
    **_each("foreach-object foreach %", Program("for_each")),
    **_each("invoke-expression iex pwsh powershell", Program("eval")),
}

_DOTNET_METHODS = {
    **_each("readalltext readalllines", _READING_CMDLETS["get-content"], "[io.file]::"),
    **_each("writealllines writeallbytes", _SET_CONTENT, "[io.file]::"),
    **_each("appendalltext appendalllines", _ADD_CONTENT, "[io.file]::"),
    **_each("[io.file]::delete [io.directory]::delete", _REMOVE_ITEM),
    "[io.file]::writealltext": Program("write_all_text", writes=True, positional="path value"),
    "[io.file]::copy": Program("copy_file", writes=True, positional="path destination force"),
    "[io.file]::move": _MOVE_ITEM,
    "[io.file]::exists": _READING_CMDLETS["test-path"],
    "[io.path]::combine": _READING_CMDLETS["join-path"],
}

# Elsewhere these names are left to the system's own programs, which have the same effects.
WINDOWS_ALIASES = {
    "cp": "copy-item",
    "mv": "move-item",
    "rm": "remove-item",
    "tee": "tee-object",
    "sort": "sort-object",
}

# Programs that run their arguments as a command, each with its flags that take a value.
WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "setsid", "time", "busybox"), ""),
    **dict.fromkeys(("noglob", "nocorrect"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), ""),
    **dict.fromkeys(("pyenv exec", "bundle exec"), ""),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix"),
    "pixi run": "-e --environment --manifest-path",
    **dict.fromkeys(
        ("uv run", "uvx"),
        "-p -w --python --with --with-editable --with-requirements --from --extra --group "
        "--only-group --no-group --package --project --env-file --index --index-url",
    ),
    "sudo": "-u -g -p",
    "env": "-u",
    "nice": "-n",
    "timeout": "-s -k",
    "stdbuf": "-i -o -e",
}

PROGRAMS = {
    BASH: _PROGRAMS | _BASH_BUILTINS,
    ZSH: _PROGRAMS | _BASH_BUILTINS | _ZSH_BUILTINS,
    POWERSHELL: _PROGRAMS | _READING_CMDLETS | _OTHER_CMDLETS | _DOTNET_METHODS,
}
