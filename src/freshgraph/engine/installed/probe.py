"""What the user's own Graphify can do for us."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from packaging.version import InvalidVersion, Version

from freshgraph import process
from freshgraph.engine.installed.locate import install_command, installer_of, is_bundled, locate
from freshgraph.engine.versions import VERSION
from freshgraph.errors import Cancelled, FreshgraphError

State = Literal["ok", "missing", "broken", "too old", "too new", "unknown version"]

# Each command that we run, with an option that it must have.
FEATURES = {"add": "--dir", "extract": "--backend", "reflect": "--out", "save-result": "--outcome"}
# Node ids change between series, and a model's edges must land on our nodes.
_SERIES = Version(VERSION).release[:2]
_NEEDS_OUR_IDS = "extract"
_SECONDS = 60


@dataclass(frozen=True)
class Installed:
    state: State
    path: str | None
    version: str | None
    installer: str | None
    features: list[str]  # what it runs; the bundled Graphify runs the rest
    problem: str | None
    mend: str | None  # a command


def probe(seconds: float = _SECONDS) -> Installed:
    """Never raises for a fault of the installation: that is its `state`."""
    try:
        program = locate()
    except FreshgraphError as error:
        return Installed("broken", None, None, None, [], str(error), None)
    mend = install_command(program, VERSION)
    if program is None:
        return Installed("missing", None, None, None, [], "You have no Graphify of your own.", mend)
    where, installer = str(program), installer_of(program)
    if is_bundled(program):
        return Installed("ok", where, VERSION, installer, list(FEATURES), None, None)
    try:
        offered, version = features_in(_usage(program, seconds)), _version_of(program, seconds)
    except Cancelled:
        raise
    except FreshgraphError as error:
        return Installed("broken", where, None, installer, [], error.cause, mend)
    state = _state(version)
    usable = [name for name in offered if state == "ok" or name != _NEEDS_OUR_IDS]
    problem = _problem(program, version, state, usable)
    text = str(version) if version else None
    return Installed(state, where, text, installer, usable, problem, mend if problem else None)


def environment() -> dict[str, str]:
    """Graphify otherwise rewrites the user's skill files as it starts, and may write elsewhere."""
    ours = {"GRAPHIFY_NO_AUTO_REFRESH": "1", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    return {**{k: v for k, v in os.environ.items() if k != "GRAPHIFY_OUT"}, **ours}


def features_in(usage: str) -> list[str]:
    """From `--help`, where a command is indented by two spaces and its options by more."""
    sections = [section.split() for section in re.split(r"(?m)^  (?=\S)", usage)[1:]]
    return [
        name
        for name, option in FEATURES.items()
        if any(words[:1] == [name] and option in words for words in sections)
    ]


def version_in(text: str) -> Version | None:
    found = re.search(r"(?m)^graphify (\S{1,64})\s*$", text)
    try:
        return Version(found[1]) if found else None
    except InvalidVersion:
        return None


def _version_of(program: Path, seconds: float) -> Version | None:
    done = process.run([program, "--version"], timeout=seconds, env=environment())
    return version_in(done.stdout)


def _usage(program: Path, seconds: float) -> str:
    done = process.run([program, "--help"], timeout=seconds, env=environment())
    if done.code:
        raise FreshgraphError(f"{program} does not run: {done.last_words}")
    return done.stdout


def _state(version: Version | None) -> State:
    if version is None:
        return "unknown version"
    series = (version.major, version.minor)
    return "ok" if series == _SERIES else "too old" if series < _SERIES else "too new"


def _problem(
    program: Path, version: Version | None, state: State, usable: Sequence[str]
) -> str | None:
    if not (lacking := ", ".join(name for name in FEATURES if name not in usable)):
        return None
    if state == "ok":
        return f"Graphify {version} at {program} lacks {lacking}."
    if version is None:
        return f"Graphify at {program} tells no version, so it is not used for {lacking}."
    return f"Graphify {version} at {program} is {state} for {lacking}."
