"""Which files are tests, and the commands that run them."""

import shlex

import pytest

from freshgraph.impact.analysis import everything

CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
SPEC = "it('a', () => {})\n"
JUNIT = "package a.b;\nclass Checks { @Test void a() {} }\n"
JAVA = "src/test/java/a/b/Checks.java"
RUST = "#[cfg(test)]\nmod tests { #[test] fn a() {} }\n"

CASES = {
    "pytest": (
        {"a_test.py": "", "testing.py": "", "-x/test_b.py": ""},
        ["python -m pytest ./-x/test_b.py a_test.py"],
    ),
    "unittest": ({"app/tests.py": CASE}, ["python -m unittest app/tests.py"]),
    "python_files in INI": (
        {"pytest.ini": "[pytest]\npython_files = check_*.py unit/*.py\n", "check_a.py": ""}
        | {"unit/b.py": "", "unit/conftest.py": ""},
        ["python -m pytest check_a.py unit/b.py"],
    ),
    "python_files in TOML": (
        {"pyproject.toml": '[tool.pytest.ini_options]\npython_files = ["c_*.py"]', "c_a.py": CASE},
        ["python -m pytest c_a.py"],
    ),
    "settings that cannot be read": (
        {"pytest.ini": "pytest", "pytest.toml": "[pytest", "test_a.py": ""},
        ["python -m pytest test_a.py"],
    ),
    "the user's own patterns": (
        {"freshgraph.toml": 'test_patterns = ["checks/"]', "checks/a.py": ""},
        ["python -m pytest checks/a.py"],
    ),
    "vitest": (
        {"package.json": '{"devDependencies": {"vitest": "3"}}', "a.test.ts": "", "suite.ts": SPEC},
        ["npx vitest run a.test.ts"],
    ),
    "vitest in a package": (
        {"p/package.json": "{}", "p/a.spec.tsx": "import { it } from 'vitest'\n"},
        ["npx vitest run --root p a.spec.tsx"],
    ),
    "jest": (
        {"package.json": '{"scripts": {"test": "jest --ci"}}', "p/package.json": "{}"}
        | {"p/__tests__/a.js": SPEC, "p/__tests__/help.js": ""},
        ["npx jest --runTestsByPath p/__tests__/a.js --projects p"],
    ),
    "jest behind a variable": (
        {"package.json": '{"scripts": {"test": "cross-env CI=1 jest"}}', "a.spec.js": ""},
        ["npx jest --runTestsByPath a.spec.js"],
    ),
    "jest by its settings": (
        {
            "package.json": '{"description": "no vitest here"}',
            "jest.config.js": "",
            "a.spec.js": "",
        },
        ["npx jest --runTestsByPath a.spec.js"],
    ),
    "node": ({"test/a.mjs": SPEC}, ["node --test test/a.mjs"]),
    "go": (
        dict.fromkeys(["go.mod", "a/a_test.go", "a/b_test.go", "m/go.mod", "m/c/c_test.go"], "")
        | {"a/testdata/x_test.go": ""},
        ["go test ./a", "go -C m test ./c"],
    ),
    "cargo": (
        {"Cargo.toml": "", "c/Cargo.toml": "", "c/src/lib.rs": RUST, "tests/a.rs": "check!(a);\n"},
        ["cargo test --manifest-path c/Cargo.toml", "cargo test"],
    ),
    "maven": ({"pom.xml": "", "mvnw": "", JAVA: JUNIT}, ["./mvnw test -Dtest=a.b.Checks"]),
    "a maven module": (
        {"pom.xml": "", "m/pom.xml": "", f"m/{JAVA}": JUNIT},
        ["mvn test -Dtest=a.b.Checks -pl m -am -Dsurefire.failIfNoSpecifiedTests=false"],
    ),
    "gradle": (
        {"m/build.gradle": "", f"m/{JAVA}": JUNIT, "m/src/test/java/OldTest.java": ""},
        ["gradle -p m test --tests OldTest --tests a.b.Checks"],
    ),
}


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=list(CASES))
def test_commands(make_repo, files, commands):
    with make_repo(files).workspace() as ws:
        assert list(map(shlex.join, everything(ws, ws.head(), "").test_commands)) == commands


def test_other_languages_have_tests_but_no_command(make_repo):
    with make_repo({"a.rb": "", "a_spec.rb": "", "test_notes.md": ""}).workspace() as ws:
        report = everything(ws, ws.head(), "")
    assert ([test.path for test in report.tests], report.test_commands) == (["a_spec.rb"], [])
