"""Each runner, really run, in a project that lies in a subfolder."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.change import project, replace
from tests.support.programs import TOOLS, need

HOME = Path.home()  # the real one, since tests get another
IGNORED = "node_modules\ntarget\nbuild\n.gradle\n*.lock\ntest-results\n.pytest_cache\n.venv\n"

# In each, `answer` gives 42, one test file checks that, and another fails if it is ever run.
PYTHON = """
    --- app/lib.py
    def answer():
        return 42
"""
CASES = """
    --- app/{0}test_lib.py
    import unittest
    from lib import answer
    class Checks(unittest.TestCase):
        def test_answer(self):
            self.assertEqual(answer(), 6 * 7)
    --- app/{0}test_other.py
    import unittest
    class Other(unittest.TestCase):
        def test_other(self):
            self.fail()
"""
NODE = """
    --- app/package.json
    {{"devDependencies": {{"{tool}": "*"}}}}
    --- app/lib.{ending}
    {export} function answer() {{
      return 42;
    }}
    {exports}
    --- app/test/[id]/(a).test.{ending}
    {imports}
    {it}("answers", () => {{ if (answer() !== 6 * 7) throw new Error("wrong"); }});
    --- app/test/other.test.{ending}
    {runner}
    {it}("fails", () => {{ throw new Error("ran"); }});
"""
JAVA = """
    --- app/core/src/main/java/shop/Lib.java
    package shop;
    public class Lib { static int answer() { return 42; } }
    --- app/core/src/test/java/shop/LibTest.java
    package shop;
    import org.junit.jupiter.api.Nested;
    import org.junit.jupiter.api.Test;
    class LibTest {
        @Nested class Inner { @Test void answers() { assert Lib.answer() == 6 * 7; } }
    }
    --- app/core/src/test/java/shop/OtherTest.java
    package shop;
    import org.junit.jupiter.api.Test;
    class OtherTest { @Test void fails() { assert false; } }
"""


def node(tool, runner="", it="test"):
    if not runner:
        imports = 'const { answer } = require("../../lib.js");'
        parts = dict(ending="js", export="", exports="module.exports = { answer };")  # noqa: C408
    else:
        imports = f'{runner} import {{ answer }} from "../../lib.mjs";'
        parts = dict(ending="mjs", export="export", exports="")  # noqa: C408
    return NODE.format(tool=tool, imports=imports, runner=runner, it=it, **parts)


PROJECTS = {
    "pytest": PYTHON + CASES.format("") + "    --- app/pytest.ini\n    [pytest]\n",
    "unittest": PYTHON + CASES.format("tests/") + "    --- app/setup.py\n    pass\n",
    "django": PYTHON
    + CASES.format("polls/")
    + """
    --- app/polls/__init__.py
    --- app/manage.py
    from django.conf import settings
    from django.core.management import execute_from_command_line
    settings.configure()
    execute_from_command_line()
    """,
    "vitest": node("vitest", 'import { test } from "vitest";'),
    "jest": node("jest"),
    "mocha": node("mocha", it="specify")
    + """
    --- app/.mocharc.json
    {"require": "./setup.js"}
    --- app/setup.js
    global.Error = Error;
    """,
    "playwright": node("@playwright/test", 'import { test } from "@playwright/test";').replace(
        'throw new Error("ran");', ""
    ),
    "node": node("left-pad", 'import { test } from "node:test";'),
    "go": """
    --- app/go.mod
    module shop
    go 1.21
    --- app/lib/lib.go
    package lib
    func Answer() int { return 42 }
    --- app/lib/lib_test.go
    //go:build slow

    package lib
    import "testing"
    func TestAnswer(t *testing.T) { if Answer() != 6*7 { t.Fail() } }
    --- app/other/other_test.go
    package other
    import "testing"
    func TestOther(t *testing.T) { t.Fail() }
    """,
    "cargo": """
    --- app/Cargo.toml
    [package]
    name = "shop"
    edition = "2021"
    [workspace]
    members = ["tool"]
    default-members = ["tool"]
    --- app/tool/Cargo.toml
    [package]
    name = "tool"
    --- app/tool/src/lib.rs
    --- app/src/lib.rs
    pub fn answer() -> i32 { return 42; }
    --- app/tests/answer.rs
    #[test]
    fn answers() { assert_eq!(shop::answer(), 6 * 7); }
    --- app/tests/other.rs
    #[test]
    fn fails() { panic!() }
    """,
    "maven": JAVA
    + """
    --- app/pom.xml
    <project>
      <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>top</artifactId>
      <version>1</version><packaging>pom</packaging><modules><module>core</module></modules>
      <properties><maven.compiler.release>17</maven.compiler.release></properties>
      <dependencies><dependency>
        <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
        <version>5.11.4</version>
      </dependency></dependencies>
      <build><plugins>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>
          <dependencies><dependency><!-- Maven 3.8 would add an ancient version. -->
            <groupId>org.codehaus.plexus</groupId><artifactId>plexus-utils</artifactId>
            <version>3.5.0</version>
          </dependency></dependencies>
        </plugin>
      </plugins></build>
    </project>
    --- app/core/pom.xml
    <project>
      <modelVersion>4.0.0</modelVersion><artifactId>core</artifactId>
      <parent><groupId>shop</groupId><artifactId>top</artifactId><version>1</version></parent>
    </project>
    """,
    "gradle": JAVA
    + """
    --- app/settings.gradle
    include 'core'
    --- app/core/build.gradle
    plugins { id 'java' }
    repositories { mavenLocal(); mavenCentral() }
    dependencies {
      testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
      testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.11.4'
    }
    test { useJUnitPlatform() }
    """,
}
PROGRAMS = {"node": "node", "maven": "mvn", "django": "django-admin", "unittest": "python"}


@pytest.fixture
def toolchains(monkeypatch, tmp_path):
    """Caches outlive the test, and nothing is downloaded that is already on the machine."""
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(HOME / ".rustup")))
    monkeypatch.setenv("GOCACHE", str(TOOLS / "cache/go"))
    monkeypatch.setenv("GRADLE_USER_HOME", str(TOOLS / "cache/gradle"))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    monkeypatch.setenv("CGO_ENABLED", "0")
    for tool in ("go", "gradle"):
        monkeypatch.setenv("PATH", str(TOOLS / tool / "bin"), prepend=os.pathsep)
    offline = ["--offline"] * (HOME / ".m2/repository/org/junit/jupiter").exists()
    return {"maven": offline, "gradle": [*offline, "--no-daemon"], "go": ["-vet=off"]}


@pytest.mark.parametrize("runner", PROJECTS)
def test_it_runs_the_selected_tests_and_no_other(cli, make_repo, toolchains, capfd, runner):
    need(PROGRAMS.get(runner, runner))
    repo = make_repo(project(PROJECTS[runner]) | {".gitignore": IGNORED})
    (repo.root / "app/node_modules").symlink_to(TOOLS / "npm/node_modules")
    (source,) = repo.git("grep", "-l", "return 42").split("\n")
    run = ("tests", "--json", "--run", "--", *toolchains.get(runner, ()))

    replace(repo, source, "return 42", "return 43")
    (failed,) = cli(repo.root / "app", *run, code=1).json["runs"]
    assert (failed["runner"], failed["folder"], failed["passed"]) == (runner, "app", False)
    output = capfd.readouterr().err.lower()
    assert "answer" in output and "othertest" not in output, output
    if runner in ("gradle", "maven"):  # they take long to start
        return

    # With the change gone, only its failure selects the test.
    replace(repo, source, "return 43", "return 42")
    ran = cli(repo, *run).json
    assert {test["why"] for test in ran["tests"]} == {"failed in its last run"}
    assert [run["passed"] for run in ran["runs"]] == [True]
    assert cli(repo, "tests").out == ""


@pytest.fixture
def app(make_repo):
    repo = make_repo(project(PROJECTS["unittest"]) | {".gitignore": IGNORED})
    replace(repo, "app/lib.py", "42", "43")
    return repo


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")
def test_the_printed_commands_use_the_projects_own_environment(cli, app):
    venv.create(app.root / "app/.venv", symlinks=True)
    line = cli(app, "tests", "--run", "--command", "--", "-v").out
    assert line == "(cd ./app && .venv/bin/python -m unittest tests.test_lib -v)\n"
    (argv,) = cli(app, "tests", "--json").json["test_commands"]
    for command in (argv, ["sh", "-ec", line]):
        done = subprocess.run(command, cwd=app.root, capture_output=True, text=True)
        assert (done.returncode, "43 != 42" in done.stderr) == (1, True)
    app.write(
        {"app/lib.py": "import sys\ndef answer():\n    return 42 * ('.venv' in sys.prefix)\n"}
    )
    assert cli(app, "tests", "--run").out.startswith("unittest in app passed (1 file, ")


def test_a_test_that_cannot_be_run_is_no_success(cli, app):
    app.commit({"a_spec.rb": "", "app/lib.py": "def answer():\n    return 42\n"})
    app.write({"a_spec.rb": "1\n"})
    assert "Not run: a_spec.rb, as no runner" in cli(app, "tests", "--run", code=2).out
    assert "No runner is known for `a_spec.rb`" in cli(app, "tests", "--command").err

    for command, code in (('["no-such-program"]', 2), ("[]", 0), ('["git", "ls-files"]', 0)):
        app.write({"freshgraph.toml": f'[test_commands]\n"*.rb" = {command}\n"*.py" = []\n'})
        cli(app, "tests", "--run", code=code)


def test_choosing_by_runner_and_by_list(cli, app):
    app.commit({"web/a.test.js": ""})
    assert cli(app, "tests", "--all", "--runner", "node").out == "web/a.test.js\n"
    assert "Use cargo, custom" in cli(app, "tests", "--runner", "nose", code=2).err
    names = '["web", "app/tests/test_lib.py::Checks::test_answer"]'
    assert cli(app, "tests", "--only", "-", "--command", input=names).out.splitlines() == [
        "node --test web/a.test.js",
        "(cd ./app && python -m unittest tests.test_lib.Checks.test_answer)",
    ]
    assert "no test here" in cli(app, "tests", "--only", "-", input='["gone"]', code=2).err
    assert "JSON array" in cli(app, "tests", "--only", "-", input="{", code=2).err
    assert "working tree" in cli(app, "tests", "--run", "--head", "HEAD", code=2).err


def test_no_tool_runs_tests(cli, app):
    from freshgraph.operations.table import table

    assert not [name for name in table() if "run" in name]
    assert "run: Extra" in cli(app, "call", "tests", '{"run": true}', code=2).out
