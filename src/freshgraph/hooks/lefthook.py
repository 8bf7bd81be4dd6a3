"""Staying in the scripts that lefthook rewrites whenever its settings change.

Each of them sources the file that the `rc` setting names, and a local settings file may set that.
"""

import re
from pathlib import Path

from freshgraph.files import write_atomic
from freshgraph.git.exclude import exclude
from freshgraph.git.repo import Repo
from freshgraph.git.tracked import staged_under
from freshgraph.hooks.scripts import content

_LOCAL = "lefthook-local.yml"
_SETTING = b"rc: '\"${0%/*}/../freshgraph/hooks/entry.sh\"' # added by freshgraph"
_OUR_LINE = re.compile(re.escape(_SETTING) + rb"\r?\n?")
_HAS_RC = re.compile(rb"^\s*[\"']?rc[\"']?\s*[:=]", re.MULTILINE)
# A key can go in front only of a file that opens with a key: not `---`, `{` or a byte order mark.
_OPENS_WITH_KEY = re.compile(rb"(\s*#.*\n|\s*\n)*+([\w-]+:|\Z)")


def install(repo: Repo) -> list[str]:
    """Returns what the user should know."""
    files = _settings_files(repo)
    if not files or any(_SETTING in content(path) for path in files):
        return []
    local = next((path for path in files if "-local" in path.name), repo.root / _LOCAL)
    if any(_HAS_RC.search(content(path)) for path in files) or not _can_edit(repo, local):
        return ["lefthook drops freshgraph from hooks that it rewrites; then run `init` again."]
    if not local.exists():
        exclude(repo, "lefthook", [f"/{_LOCAL}"])
    write_atomic(local, _SETTING + b"\n" + content(local))
    return []


def remove(repo: Repo) -> None:
    for path in _settings_files(repo):
        if _SETTING in (text := content(path)):
            if theirs := _OUR_LINE.sub(b"", text):
                write_atomic(path, theirs)
            else:
                path.unlink()
    exclude(repo, "lefthook", [])


def _settings_files(repo: Repo) -> list[Path]:
    stems = (f"{at}lefthook{kind}" for at in ("", ".", ".config/") for kind in ("", "-local"))
    names = (f"{stem}.{end}" for stem in stems for end in ("yml", "yaml", "toml", "json", "jsonc"))
    return [repo.root / name for name in names if (repo.root / name).is_file()]


def _can_edit(repo: Repo, local: Path) -> bool:
    if local.suffix not in (".yml", ".yaml") or local.is_symlink():
        return False
    tracked = staged_under(repo, local.relative_to(repo.root).as_posix())
    return not tracked and bool(_OPENS_WITH_KEY.match(content(local)))
