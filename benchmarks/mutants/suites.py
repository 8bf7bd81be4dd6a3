"""A project's own test runner: which test files it has, and which of their tests fail."""

import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from common import git

Failures = dict[str, list[str]]  # for a test file, the names of its tests that fail


class Suite:
    def __init__(self, root: Path, command: list[str], seconds: int) -> None:
        self.root, self.command = root, command
        self._seconds = seconds  # a run that takes longer hangs, and all its files fail

    def files(self) -> list[str]:
        raise NotImplementedError

    def run(self, files: list[str]) -> Failures:
        """Python's runners also take single tests, as `file::Class::test`."""
        raise NotImplementedError

    def related(self, paths: list[str]) -> dict[str, list[str]] | None:
        """The test files that the runner itself selects for each path, if it can."""
        return None

    def _call(self, *command: str, folder: Path | None = None) -> tuple[bool, str]:
        """Whether it succeeded, and what it printed."""
        try:
            done = subprocess.run(
                command,
                cwd=folder or self.root,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=self._seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return False, ""
        return done.returncode == 0, done.stdout.decode(errors="replace")

    def _relative(self, path: str) -> str:
        return Path(path).relative_to(self.root).as_posix()


def _by_file(passed: bool, failures: list[tuple[str, str]], files: list[str]) -> Failures:
    """A run that fails and names no test has crashed, and each of its files fails with it."""
    named = defaultdict(list)
    for file, name in failures:
        named[file].append(name)
    return dict(named) if named or passed else {file_of(it): [file_of(it)] for it in files}


def file_of(test: str) -> str:
    return test.partition("::")[0]


def _dotted(test: str) -> str:
    file, *names = test.split("::")
    return ".".join([file.removesuffix(".py").replace("/", "."), *names])


class Pytest(Suite):
    def files(self) -> list[str]:
        _, output = self._call(*self.command, "--collect-only", "-q")
        return sorted(set(re.findall(r"^(\S+\.py)::", output, re.MULTILINE)))

    def run(self, files: list[str]) -> Failures:
        options = ("-q", "--tb=no", "-rfE", "--continue-on-collection-errors")
        passed, output = self._call(*self.command, *options, *files)
        names = re.findall(r"^(?:FAILED|ERROR) (\S+\.py(?:::[\w:]+)?)", output, re.MULTILINE)
        return _by_file(passed, [(file_of(n), n) for n in sorted(set(names))], files)


class Django(Suite):
    def files(self) -> list[str]:
        return git(self.root, "grep", "-l", "def test", "--", ":(glob)**/test*.py").split("\n")

    def run(self, files: list[str]) -> Failures:
        modules = {file_of(test): _dotted(file_of(test)) for test in files}
        passed, output = self._call(*self.command, *map(_dotted, files))
        names = sorted(set(re.findall(r"^(?:FAIL|ERROR): \S+ \(([\w.]+)", output, re.MULTILINE)))
        failures = [
            (file, file + name.removeprefix(module).replace(".", "::"))
            for file, module in modules.items()
            for name in names
            if name.startswith(f"{module}.")
        ]
        if len(failures) < len(names):  # unittest's name for a module that fails to load is vague
            failures = []
        return _by_file(passed, failures, files)


class Vitest(Suite):
    def files(self) -> list[str]:
        return sorted({self._relative(each["file"]) for each in self._listed()})

    def _listed(self) -> list[dict[str, str]]:
        return json.loads(self._call(*self.command, "list", "--filesOnly", "--json")[1])

    def run(self, files: list[str]) -> Failures:
        with tempfile.NamedTemporaryFile() as report:
            options = ("--reporter=json", f"--outputFile={report.name}")
            paths = (str(self.root / file) for file in files)
            passed, _ = self._call(*self.command, "run", *options, *paths)
            results = json.loads(report.read() or "{}").get("testResults", [])
        failures = []
        for result in (each for each in results if each["status"] == "failed"):
            file = self._relative(result["name"])
            names = [t["fullName"] for t in result["assertionResults"] if t["status"] == "failed"]
            failures += ((file, name) for name in names or [file])
        return _by_file(passed, failures, files)

    def related(self, paths: list[str]) -> dict[str, list[str]]:
        script = Path(__file__).with_name("related.mjs").read_text()
        request = json.dumps({"arguments": self.command[1:], "paths": paths})
        _, output = self._call("node", "--input-type=module", "--eval", script, request)
        answer = json.loads(output.splitlines()[-1])
        return {path: sorted(set(map(self._relative, answer[path]))) for path in paths}


class Go(Suite):
    """A panic ends the process, so each file's tests get one of their own."""

    def files(self) -> list[str]:
        names = "{{$.Dir}}/{{.}}\n{{end}}"
        form = f"{{{{range .TestGoFiles}}}}{names}{{{{range .XTestGoFiles}}}}{names}"
        paths = self._call(*self.command, "list", "-f", form, "./...")[1].splitlines()
        return sorted(
            file for file in map(self._relative, filter(None, paths)) if self._tests(file)
        )

    def _tests(self, file: str) -> list[str]:
        text = (self.root / file).read_text()
        return re.findall(r"^func (Test(?!Main\b)\w*)\(", text, re.MULTILINE)

    def run(self, files: list[str]) -> Failures:
        failures: Failures = {}
        for folder in sorted({Path(file).parent for file in files}):
            with tempfile.TemporaryDirectory() as scratch:
                binary = f"{scratch}/test"
                # Without optimisation and debugging data it builds several times faster.
                quickly = ("-vet=off", "-gcflags=-N -l", "-ldflags=-s -w")
                built, _ = self._call(
                    *self.command, "test", "-c", *quickly, "-o", binary, f"./{folder}"
                )
                for file in (file for file in files if Path(file).parent == folder):
                    failures |= self._run_file(binary, file) if built else {file: [file]}
        return failures

    def _run_file(self, binary: str, file: str) -> Failures:
        options = (f"-test.run=^({'|'.join(self._tests(file))})$", "-test.timeout=2m")
        passed, output = self._call(binary, *options, folder=(self.root / file).parent)
        names = re.findall(r"^--- FAIL: (\w+)", output, re.MULTILINE)
        if "\npanic: " in output:
            names.append(file)
        return _by_file(passed, [(file, name) for name in names], [file])


SUITES = {"pytest": Pytest, "django": Django, "vitest": Vitest, "go": Go}
