"""`go test`."""

import platform
import re
import sys
from itertools import combinations

from freshgraph.languages.runner import Command, Runner, Suite, Tests
from freshgraph.paths import base_name, folder_of, nearest
from freshgraph.text import word_set

_CONSTRAINT = re.compile(r"^//go:build (.*)|^package ", re.MULTILINE)
_SYSTEMS = word_set("""
    aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1
    windows
""")
_MACHINES = word_set("""
    386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm
""")
_NOT_TAGS = _SYSTEMS | _MACHINES | word_set("asan gccgo ignore msan race unix")
_MOST_TAGS = 6


class GoRunner(Runner):
    name = "go"

    def suite(self, path: str) -> Suite:
        """The variant is the build tags that the file needs."""
        folder = folder_of(nearest(self.program.files, path, "go.mod") or "")
        match = _CONSTRAINT.search(self.program.text(path))
        endings = base_name(path).removesuffix("_test.go").split("_")[1:][-2:]
        terms = [f"({match[1]})"] if match and match[1] else []
        if endings and endings[-1] in _SYSTEMS | _MACHINES:
            terms += (word for word in endings if word in _SYSTEMS or word == endings[-1])
        tags = _tags_that_satisfy(" && ".join(terms)) if terms else ()
        if tags is None:
            return Suite(folder, left_out="its build constraint")
        return Suite(folder, ",".join(tags))

    def start(self, suite: Suite) -> Command:
        return ["go", "test"]

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        inside = (folder_of(path)[len(suite.folder) :].lstrip("/") for path in tests)
        packages = dict.fromkeys(f"./{package}" if package else "." for package in inside)
        return [f"-tags={suite.variant}", *packages] if suite.variant else list(packages)


def _tags_that_satisfy(constraint: str) -> tuple[str, ...] | None:
    """The fewest tags with which this machine builds a file; None if there are none."""
    tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", constraint)
    words = sorted({token for token in tokens if token[0].isalnum()})
    given = _this_machine() | {word for word in words if word.startswith("go1")}
    free = [word for word in words if word not in _NOT_TAGS and word not in given][:_MOST_TAGS]
    for size in range(len(free) + 1):
        for tags in combinations(free, size):
            if _holds(tokens[::-1], given.union(tags)):
                return tags
    return None


def _holds(tokens: list[str], tags: set[str]) -> bool:
    """Evaluate a constraint up to its closing bracket. The next token is the last of the list."""
    earlier, current, is_negated = False, True, False
    while tokens and (token := tokens.pop()) != ")":
        if token == "||":
            earlier, current = earlier or current, True
        elif token == "!":
            is_negated = not is_negated
        elif token != "&&":
            value = _holds(tokens, tags) if token == "(" else token in tags
            current, is_negated = current and value != is_negated, False
    return earlier or current


def _this_machine() -> set[str]:
    machine = platform.machine().lower()
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    systems = ["windows"] if sys.platform == "win32" else ["unix", platform.system().lower()]
    return {*systems, machine, "gc", "cgo"}
