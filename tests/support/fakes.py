"""Installing the stand-ins for programs that cannot be had."""

import json
import sys
from pathlib import Path

import pytest


class Fake:
    """`Fake("agy", folder).path` is an executable; also "gitnexus"."""

    def __init__(self, name, folder):
        if sys.platform == "win32":
            pytest.skip("the stand-ins are scripts with a #! line")
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / name
        source = Path(__file__).with_name(f"fake_{name}.py").read_text()
        self.path.write_text(f"#!{sys.executable} -IS\n{source}")
        self.path.chmod(0o755)

    def behave(self, mode):
        self.path.with_name("mode").write_text(mode)

    def calls(self):
        log = self.path.with_name("calls")
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
