"""The files that change how other files are found and resolved."""

import re

# Graphify looks for these in every folder above a file, also past the root.
SOUGHT_ABOVE = (
    "Cargo.toml",
    "go.mod",
    "jsconfig.json",
    "package.json",
    "pnpm-workspace.yaml",
    "tsconfig.json",
)
_NAMES = frozenset(
    {
        ".gitignore",
        ".graphifyignore",
        ".graphifyrc",
        "cargo.toml",
        "go.mod",
        "package.json",
        "pnpm-workspace.yaml",
        "pyproject.toml",
        "pyvenv.cfg",
    }
)
_PROJECT_FILES = (".csproj", ".fsproj", ".vbproj", ".sln", ".slnx")
_MODULE = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t]*module[ \t]+"?(?:\S*?/)??(\w[\w.-]{0,99})(?:/v\d+)?"?[ \t]*(?://.*)?\r?$',
    re.M,
)


def root_name(go_mod: bytes) -> str:
    """What to call the root folder, given the `go.mod` in it.

    Graphify names the symbols of a top-level Go package after that folder. The name has to follow
    from the tree, and a module's last part is what `git clone` would call it.
    """
    found = _MODULE.search(go_mod)
    return found[1].decode() if found else "work-tree"


def is_resolution_input(path: str) -> bool:
    """Whether a change to this file can change the part of the graph that others give."""
    name = path.rpartition("/")[2].lower()
    return (
        name in _NAMES
        or name.endswith(_PROJECT_FILES)
        or (name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"))
    )
