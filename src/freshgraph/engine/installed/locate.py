"""Where the user's own Graphify is, and how it was installed."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.process import find_program

PACKAGE = "graphifyy"
_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"


def locate() -> Path | None:
    """By GRAPHIFY_PATH, then PATH, then the folders of uv, pipx and `pip --user`."""
    if named := os.environ.get("GRAPHIFY_PATH"):
        path = Path(named).expanduser().absolute()
        if found := find_program("graphify", [path]) if path.is_dir() else shutil.which(path):
            return Path(found)
        raise FreshgraphError(
            f"GRAPHIFY_PATH names {named}, which is not a program.", "Correct it or unset it."
        )
    return find_program("graphify", [*os.get_exec_path(), *_tool_folders()])


def installer_of(program: Path) -> str:
    """ "uv", "pipx", "pip --user" or "pip"."""
    environment = program.resolve().parent.parent
    if (environment / "uv-receipt.toml").exists():
        return "uv"
    if (environment / "pipx_metadata.json").exists():
        return "pipx"
    return "pip --user" if program.parent == _user_scripts() else "pip"


def install_command(program: Path | None, version: str, extra: str = "") -> str:
    """What the user would type to get this version, the way that they installed theirs."""
    wanted = f"{PACKAGE}[{extra}]=={version}" if extra else f"{PACKAGE}=={version}"
    installer = installer_of(program) if program else "uv" if find_program("uv") else "pipx"
    python = find_program("python", [program.resolve().parent]) if program else None
    words = {
        "uv": ["uv", "tool", "install"],
        "pipx": ["pipx", "install", "--force"],
        "pip --user": ["pip", "install", "--user"],
        "pip": [str(python), "-m", "pip", "install"] if python else ["pip", "install"],
    }[installer]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([*words, wanted])


def is_bundled(program: Path) -> bool:
    """Whether it is the script of the Graphify that freshgraph depends on."""
    return program.resolve().parent == Path(sysconfig.get_path("scripts")).resolve()


def _tool_folders() -> list[Path]:
    import platformdirs

    home, env = Path.home(), os.environ.get
    data = Path(env("XDG_DATA_HOME") or home / ".local/share")
    uv = Path(env("APPDATA", "")) / "uv/data" if sys.platform == "win32" else data / "uv"
    pipx = [env("PIPX_HOME"), home / ".local/pipx", platformdirs.user_data_path("pipx")]
    environments = [env("UV_TOOL_DIR") or uv / "tools", *(Path(p) / "venvs" for p in pipx if p)]
    return [*(Path(each) / PACKAGE / _SCRIPTS for each in environments), _user_scripts()]


def _user_scripts() -> Path:
    base = os.environ.get("PYTHONUSERBASE")
    scheme = sysconfig.get_preferred_scheme("user")
    return Path(sysconfig.get_path("scripts", scheme, {"userbase": base} if base else None))
