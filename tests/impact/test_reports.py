"""Faults that users of similar tools met in reports."""

from tests.support.change import dependents, project, replace, selected
from tests.support.repos import BASIC


def test_a_removed_file_breaks_its_importer(cli, repo):
    repo.git("rm", "-q", "a.py")
    report = cli(repo, "affected", "--json").json
    assert [(row["name"], row["change"]) for row in report["changed"]] == [("f", "removed")]
    assert [(row["path"], row["line"]) for row in report["broken"]] == [("b.py", 1)]
    assert list(dependents(report)) == [("b.py", "g")]
    assert cli(repo, "tests").out == "test_b.py\n"


def test_a_package_under_src(cli, make_repo):
    repo = make_repo(
        {
            "src/pkg/__init__.py": "",
            "src/pkg/a.py": BASIC["a.py"],
            "src/pkg/b.py": BASIC["b.py"].replace("from a", "from pkg.a"),
            "tests/test_b.py": BASIC["test_b.py"].replace("from b", "from pkg.b"),
            "tests/test_c.py": BASIC["test_c.py"],
        }
    )
    replace(repo, "src/pkg/a.py", "1", "2")
    report = cli(repo, "affected", "--json").json
    assert report["affected"] == [
        {
            "name": "g",
            "path": "src/pkg/b.py",
            "line": 5,
            "depth": 1,
            "evidence": "resolved",
            "via": ["src/pkg/a.py::f"],
            "relation": "calls",
            "origin": "src/pkg/a.py:2",
        }
    ]
    why = "uses `g`, which can lead to `f`"
    assert report["tests"] == [
        {"path": "tests/test_b.py", "likely": True, "why": why, "runner": "pytest"}
    ]
    assert report["changed"][0]["callers"] == ["src/pkg/b.py::g"]
    assert report["changed"][0]["tests"] == ["tests/test_b.py"]


def test_a_constant(cli, make_repo):
    repo = make_repo({**BASIC, "a.py": "LIMIT = 1\n\n\ndef f():\n    return LIMIT\n"})
    replace(repo, "a.py", "1", "2")
    report = cli(repo, "affected", "--json").json
    assert {key: row["depth"] for key, row in dependents(report).items()} == {
        ("a.py", "f"): 1,
        ("b.py", "g"): 2,
    }
    assert selected(cli, repo) == {"test_b.py"}


def test_a_fixture(cli, make_repo):
    files = project("""
        --- conftest.py
        import pytest

        @pytest.fixture
        def number():
            return 1

        @pytest.fixture
        def twice(number):
            return number + number
        --- test_d.py
        def test_d(twice):
            assert twice
    """)
    repo = make_repo({**BASIC, **files})
    replace(repo, "conftest.py", "return 1", "return 2")
    (test,) = cli(repo, "tests", "--json").json["tests"]
    assert test == {"path": "test_d.py", "likely": True, "why": test["why"], "runner": "pytest"}
    assert "`twice`" in test["why"]


def test_a_go_file_beside_its_test(cli, make_repo):
    files = project("""
        --- go.mod
        module example.invalid/sum
        --- sum.go
        package sum

        func Sum(a, b int) int { return a + b }
        func Other() int { return 0 }
        --- sum_test.go
        package sum

        import "testing"

        func TestSum(t *testing.T) { Sum(1, 2) }
        --- other_test.go
        package sum

        import "testing"

        func TestOther(t *testing.T) { Other() }
    """)
    repo = make_repo(files)
    replace(repo, "sum.go", "a + b", "a - b")
    assert cli(repo, "tests").out == "sum_test.go\n"
    assert cli(repo, "tests", "--command").out == "go test .\n"


def test_paths_with_accents_spaces_and_quotes(cli, make_repo):
    folder = """café "du" l'eau"""
    repo = make_repo({f"{folder}/{path}": text for path, text in BASIC.items()})
    replace(repo, f"{folder}/a.py", "1", "2")
    report = cli(repo, "affected", "--json").json
    assert report["changed"][0]["path"] == f"{folder}/a.py"
    assert list(dependents(report)) == [(f"{folder}/b.py", "g")]
    assert cli(repo, "tests").out == f"{folder}/test_b.py\n"
    assert f"{folder}/b.py:5" in cli(repo, "affected").out
    assert selected(cli, repo, f"{folder}/a.py::f") == {f"{folder}/test_b.py"}
