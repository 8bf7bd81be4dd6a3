"""Putting the tracer into a run of pytest, unittest or Django."""

import os
import shutil
from pathlib import Path

from freshgraph.languages.program import Program
from freshgraph.languages.python.journals import read_journals
from freshgraph.languages.python.tracer import journal
from freshgraph.languages.recorder import Recorder, Recording

_PACKAGE = "_freshgraph_tracer"
# Any Python that a test starts will load this, so it is written for old ones too.
_SITECUSTOMIZE = f"""\
import os, sys
if sys.version_info >= (3, 10):
    import {_PACKAGE}.startup
    {_PACKAGE}.startup.start()

# The environment may have a module of this name too.
ours, path = sys.modules.pop(__name__), sys.path[:]
sys.path[:] = [each for each in path if each != os.path.dirname(__file__)]
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = ours
finally:
    sys.path[:0] = [os.path.dirname(__file__)]
"""


class PythonRecorder(Recorder):
    """It goes by variables alone, so a wrapper that drops them only loses the record."""

    def __init__(self, program: Program, runner: str, root: Path, scratch: Path) -> None:
        self._program, self._runner, self._root, self._scratch = program, runner, root, scratch

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        home = self._scratch
        tracer = Path(journal.__file__).parent
        shutil.copytree(tracer, home / _PACKAGE, ignore=shutil.ignore_patterns("__pycache__"))
        (home / "sitecustomize.py").write_text(_SITECUSTOMIZE, "utf-8")
        (home / "journals").mkdir()
        if self._runner == "pytest":
            about = home / "freshgraph_tracer-1.dist-info"
            about.mkdir()
            (about / "METADATA").write_text("Name: freshgraph-tracer\nVersion: 1\n", "utf-8")
            entry = f"[pytest11]\nfreshgraph = {_PACKAGE}.pytest_plugin\n"
            (about / "entry_points.txt").write_text(entry, "utf-8")
        return {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(home), inherited.get("PYTHONPATH")])),
            journal.ROOT: str(self._root),
            journal.FOLDER: str(home / "journals"),
            journal.RUNNER: self._runner,
            journal.SCOPE: "",
        }

    def read(self) -> Recording:
        return read_journals(self._program, sorted((self._scratch / "journals").iterdir()))
