"""Which files are tests, and the commands that run them."""

import pytest

from freshgraph.impact.analysis import everything
from freshgraph.shell import shell_line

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
    "unittest": ({"app/tests.py": CASE}, ["python -m unittest app.tests"]),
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
        ["npx --no-install vitest run a.test.ts"],
    ),
    "vitest in a package": (
        {"p/package.json": "{}", "p/a.spec.tsx": "import { it } from 'vitest'\n"},
        ["(cd ./p && npx --no-install vitest run a.spec.tsx)"],
    ),
    "jest": (
        {"package.json": '{"scripts": {"test": "jest --ci"}}', "p/package.json": "{}"}
        | {"p/__tests__/a.js": SPEC, "p/__tests__/help.js": ""},
        ["npx --no-install jest --runTestsByPath p/__tests__/a.js"],
    ),
    "jest behind a variable": (
        {"package.json": '{"scripts": {"test": "cross-env CI=1 jest"}}', "a.spec.js": ""},
        ["npx --no-install jest --runTestsByPath a.spec.js"],
    ),
    "jest by its settings": (
        {
            "package.json": '{"description": "no vitest here"}',
            "jest.config.js": "",
            "a.spec.js": "",
        },
        ["npx --no-install jest --runTestsByPath a.spec.js"],
    ),
    "node": ({"test/a.mjs": SPEC}, ["node --test test/a.mjs"]),
    "go": (
        dict.fromkeys(["go.mod", "a/a_test.go", "a/b_test.go", "m/go.mod", "m/c/c_test.go"], "")
        | {"a/testdata/x_test.go": ""},
        ["go test ./a", "(cd ./m && go test ./c)"],
    ),
    "cargo": (
        {"Cargo.toml": "", "c/Cargo.toml": "", "c/src/lib.rs": RUST, "tests/a.rs": "check!(a);\n"},
        ["(cd ./c && cargo test)", "cargo test --test=a"],
    ),
    "maven": ({"pom.xml": "", "mvnw": "", JAVA: JUNIT}, ["./mvnw test -Dtest=a.b.Checks"]),
    "a maven module": (
        {"pom.xml": "<module>m</module>", "m/pom.xml": "", f"m/{JAVA}": JUNIT},
        ["mvn test -Dtest=a.b.Checks -pl m -am -Dsurefire.failIfNoSpecifiedTests=false"],
    ),
    "gradle": (
        {"m/build.gradle": "", f"m/{JAVA}": JUNIT, "m/src/test/java/OldTest.java": ""},
        ["(cd ./m && gradle :test --tests OldTest --tests a.b.Checks)"],
    ),
    "a gradle build in a folder, with a source set": (
        dict.fromkeys(["b/gradlew", "b/settings.gradle", "b/m/build.gradle"], "")
        | {"b/m/src/integrationTest/java/a/b/Checks.java": JUNIT},
        ["(cd ./b && ./gradlew -p m integrationTest --tests a.b.Checks)"],
    ),
    "django": (
        {"site/manage.py": "import django", "site/polls/tests.py": CASE},
        ["(cd ./site && python manage.py test polls.tests)"],
    ),
    "django with pytest": (
        {"manage.py": "import django", "requirements.txt": "pytest-django", "a/tests.py": CASE},
        ["python -m pytest a/tests.py"],
    ),
    "what pytest's settings leave out": (
        {
            "pytest.ini": "[pytest]\ntestpaths = tests\nnorecursedirs = data\n"
            "addopts = --ignore=tests/x"
        }
        | dict.fromkeys(["tests/test_a.py", "tests/data/test_b.py", "scripts/test_c.py"], "")
        | dict.fromkeys(["tests/x/test_d.py", "demo/pyproject.toml", "demo/test_e.py"], ""),
        ["(cd ./demo && python -m pytest test_e.py)", "python -m pytest tests/test_a.py"],
    ),
    "a workspace under the root's pytest settings": (
        {"pytest.ini": "[pytest]\ntestpaths = p/*/tests", "p/a/pyproject.toml": ""}
        | {"p/a/tests/test_a.py": ""},
        ["python -m pytest p/a/tests/test_a.py"],
    ),
    "react-scripts": (
        {"package.json": '{"scripts": {"test": "react-scripts test"}}', "src/a.test.js": ""},
        ["npx --no-install react-scripts test --watchAll=false --runTestsByPath src/a.test.js"],
    ),
    "playwright beside jest": (
        {"package.json": '{"scripts": {"test": "jest"}}', "a.test.js": ""}
        | {"playwright.config.ts": "export default { testDir: './e2e' }"}
        | {"e2e/(a).spec.ts": "import { test } from './fixtures'"},
        [
            "npx --no-install jest --runTestsByPath a.test.js",
            r"npx --no-install playwright test 'e2e/\(a\).spec.ts'",
        ],
    ),
    "go's build constraints": (
        {"go.mod": "", "a/a_test.go": "//go:build (db || web) && !short\n\npackage a\n"}
        | {"b/b_test.go": "//go:build ignore\n\npackage b\n", "c/c_plan9_test.go": "package c\n"},
        ["go test -tags=db ./a"],
    ),
    "a crate at the root of a workspace": (
        {"Cargo.toml": '[package]\nname = "top"\n[workspace]\n', "src/lib.rs": RUST},
        ["cargo test --package=top"],
    ),
    "commands from the settings": (
        {"a_spec.rb": "", "b/setup.py": "", "b/tests.py": CASE, "b/test_slow.py": CASE}
        | {
            "freshgraph.toml": '[test_commands]\n"*.rb" = ["rspec"]\n"b/" = ["uv", "run", "pytest"]'
            '\n"*slow*" = []'
        },
        ["rspec a_spec.rb", "(cd ./b && uv run pytest tests.py)"],
    ),
}


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=list(CASES))
def test_commands(make_repo, files, commands):
    with make_repo(files).workspace() as ws:
        assert list(map(shell_line, everything(ws, ws.head(), "").test_commands)) == commands


def test_other_languages_have_tests_but_no_command(make_repo):
    with make_repo({"a.rb": "", "a_spec.rb": "", "test_notes.md": ""}).workspace() as ws:
        report = everything(ws, ws.head(), "")
    assert ([test.path for test in report.tests], report.test_commands) == (["a_spec.rb"], [])
