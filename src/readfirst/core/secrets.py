"""Files that usually hold secrets. A denial must not send the model to read one."""

from fnmatch import fnmatchcase

from readfirst.quick.core.files import basename

_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".dev.vars", "*.tfvars", "*.pem", "*.key"),
    *("id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass"),
    *("credentials", ".git-credentials", "*credentials.json", "kubeconfig"),
    *(f"*secrets.{ending}" for ending in ("json", "toml", "yaml", "yml")),
)
_PUBLIC_WORDS = {"example", "sample", "template", "dist", "defaults"}


def usually_holds_secrets(path: str) -> bool:
    name = basename(path).lower()
    if _PUBLIC_WORDS.intersection(name.split(".")):
        return False
    return any(fnmatchcase(name, pattern) for pattern in _NAMES)
