"""`observe`, on what the real pytest-cov records."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.languages.python import coverage_file
from tests.support.change import project, replace, selected
from tests.support.repos import Repository

FILES = project("""
    --- .gitignore
    .coverage
    __pycache__
    .pytest_cache
    --- lib.py
    import functools
    SWITCH = False

    def left():
        return "left"

    def right():
        return "right"

    def pick(side):
        return left() if side or SWITCH else right()

    @functools.cache
    def once():
        return "once"

    def connect():
        return "connected"

    def early():
        return "early"

    EARLY = early()

    class Shown:
        def __str__(self):
            return "shown"
    --- conftest.py
    import pytest, lib

    @pytest.fixture(scope="session")
    def database():
        return lib.connect()
    --- test_left.py
    from lib import Shown, once, pick
    def test(database):
        assert pick(True) and once() and str(Shown())
    --- test_right.py
    from lib import once, pick
    def test(database):
        assert pick(False) and once()
    --- test_partly.py
    from lib import pick
    def test_run(): pass
    def test_skip_a(): pick(True)
    def test_skip_b(): pick(False)
""")
LEFT, BOTH = {"test_left.py", "test_partly.py"}, {"test_left.py", "test_right.py"}
ALL = {*LEFT, *BOTH}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """A run in another folder, as on another machine."""

    def run(*options):
        repo = Repository.create(tmp_path_factory.mktemp("run") / "repo", FILES)
        env = {k: v for k, v in os.environ.items() if not k.startswith(("COV_", "COVERAGE_"))}
        env["COVERAGE_CORE"] = "ctrace"  # the default on Python 3.14 loses test contexts
        repo.run(sys.executable, "-m", "pytest", "-k", "not skip", "--cov", *options, env=env)
        return repo.root / ".coverage"

    return run


@pytest.fixture(scope="module")
def recorded(record):
    return record("--cov-context=test")


@pytest.fixture
def repo(make_repo, recorded):
    repo = make_repo(FILES)
    shutil.copy(recorded, repo.root)
    return repo


@pytest.fixture
def observed(cli, repo):
    assert cli(repo, "observe", ".coverage").out.startswith("Recorded which of 2 test files ran")
    return repo


def test_it_narrows_to_what_ran_and_to_files_that_it_saw_too_little_of(cli, repo):
    replace(repo, "lib.py", '"left"', '"port"')
    assert selected(cli, repo) == ALL
    os.utime(repo.root / ".coverage")
    cli(repo, "observe", ".coverage")
    assert selected(cli, repo) == LEFT
    first = cli(repo, "tests", "--json").json["tests"][0]
    assert first == {
        "path": "test_left.py",
        "likely": True,
        "why": "ran `left` when it was observed",
        "runner": "pytest",
    }


def test_branch_coverage(cli, make_repo, record):
    repo = make_repo(FILES)
    cli(repo, "observe", record("--cov-context=test", "--cov-branch"))
    assert selected(cli, repo, "left") == LEFT


@pytest.mark.parametrize(("name", "expected"), [("once", BOTH), ("connect", BOTH), ("early", ALL)])
def test_what_ran_once_for_all_is_not_narrowed(cli, observed, name, expected):
    assert selected(cli, observed, name) == expected


def test_a_test_with_no_chain_of_uses_is_affected_as_observed(cli, observed):
    (row,) = cli(observed, "affected", "__str__", "--json").json["affected"]
    assert (row["path"], row["evidence"]) == ("test_left.py", "observed")
    assert row["via"] == ["lib.py::Shown.__str__"]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("lib.py", 'return "right"', "return left()", ALL),
        ("lib.py", "SWITCH = False", "SWITCH = True", ALL),
        ("lib.py", "import functools", "import functools, os", ALL),
        ("test_right.py", "False", "True", ALL),
        ("lib.py", '"shown"', '"seen"', LEFT),
        ("lib.py", "def left", "# A comment.\ndef left", LEFT),
        (".gitignore", ".coverage", ".coverage\nbuild", LEFT),
    ],
)
def test_it_stays_safe_for_what_changed_since(cli, observed, path, old, new, expected):
    replace(observed, path, old, new)
    observed.commit()
    replace(observed, "lib.py", '"left"', '"port"')
    assert selected(cli, observed) == expected


def test_a_signature_matters_to_more_than_those_that_ran_it(cli, observed):
    replace(observed, "lib.py", "def left()", "def left(side=1)")
    assert selected(cli, observed) == ALL


def test_other_files_that_changed_since(cli, observed):
    observed.commit({"test_new.py": FILES["test_right.py"]})
    assert selected(cli, observed, "left") == {*LEFT, "test_new.py"}
    observed.commit({"flags.json": "{}"})
    assert selected(cli, observed, "left") == {*ALL, "test_new.py"}


def test_a_file_edited_after_the_run_is_left_out(cli, repo):
    later = (repo.root / ".coverage").stat().st_mtime + 5
    os.utime(repo.root / "test_right.py", (later, later))
    assert cli(repo, "observe", ".coverage", "--json").json["skipped"] == ["test_right.py"]
    assert selected(cli, repo, "left") == ALL
    os.utime(repo.root / ".coverage", (1, 1))
    assert "older than the code" in cli(repo, "observe", ".coverage", code=2).err


@pytest.mark.parametrize(
    ("old", "new"), [('"format":3', '"format":4'), ("{", "["), ('"ran"', '"x"')]
)
def test_a_record_that_cannot_be_used_says_so(cli, observed, old, new):
    replace(observed, ".git/freshgraph/keep/observed.json", old, new)
    ran = cli(observed, "tests", "left")
    assert (set(ran.out.split()), "was not used" in ran.err) == (ALL, True)


def change(file, *statements):
    with closing(sqlite3.connect(file)) as database, database:
        for statement in statements:
            database.execute(statement)


@pytest.mark.parametrize("folder", ["", "C:\\work\\", "/env/lib/site-packages/"])
def test_other_ways_to_write_paths_and_contexts(cli, repo, recorded, folder):
    change(
        repo.root / ".coverage",
        f"UPDATE file SET path = replace(path, '{recorded.parent}{os.sep}', '{folder}')",
        "UPDATE context SET context = replace(replace(context, '.py::', '.'), '|run', '')",
    )
    cli(repo, "observe", ".coverage")
    assert selected(cli, repo, "left") == LEFT


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE context SET context = 'c' || id", "names no test"),
        ("UPDATE coverage_schema SET version = 8", "format 8"),
        ("DROP TABLE arc", "not a coverage.py data file"),
        ("CREATE VIEW v AS SELECT 1", "holds a view"),
        ("UPDATE file SET path = path || '.gone'", "no function that a test ran"),
    ],
)
def test_a_bad_file_loses_nothing(cli, observed, statement, words):
    change(observed.root / ".coverage", statement)
    assert words in cli(observed, "observe", ".coverage", code=2).err
    assert selected(cli, observed, "left") == LEFT


def test_no_file(cli, repo):
    assert "--cov-context=test" in cli(repo, "observe", "missing", code=2).err


@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=64))
def test_a_damaged_file_is_read_or_refused(recorded, offset, noise):
    data = recorded.read_bytes()
    offset %= len(data)
    damaged = recorded.with_name("damaged")
    damaged.write_bytes(data[:offset] + noise + data[offset + len(noise) :])
    try:
        files, runs = coverage_file.read(damaged)
    except FreshgraphError as error:
        assert error.mend
    else:
        assert all(file in files and bits >= 0 for file, _, bits in runs)


def test_a_record_that_credits_only_the_first_test_is_refused(cli, repo):
    """What the `sysmon` core writes, which needs Python 3.12, is made from a whole record."""
    with closing(sqlite3.connect(repo.root / ".coverage")) as database, database:
        seen = {}
        rows = database.execute("SELECT rowid, file_id, numbits FROM line_bits ORDER BY context_id")
        for row, file, blob in rows.fetchall():
            new = int.from_bytes(blob, "little") & ~seen.get(file, 0)
            seen[file] = seen.get(file, 0) | new
            update = "UPDATE line_bits SET numbits = ? WHERE rowid = ?"
            database.execute(update, (new.to_bytes(len(blob), "little"), row))
    result = cli(repo, "observe", ".coverage", code=2)
    assert "only to the first test" in result.err and "COVERAGE_CORE=ctrace" in result.err
