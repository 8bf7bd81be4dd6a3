import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import Ambiguous, FreshgraphError, NoMatch
from freshgraph.index.targets import Spec, parse, resolve
from freshgraph.workspace import Workspace
from tests.support.change import dependents, project, selected
from tests.support.repos import Repository

FILES = project("""
    --- app/session.py
    import os

    class Session:
        def save(self):
            def helper():
                return 1
            return helper()

    def load():
        return Session().save()
    --- app/store/session.py
    def helper():
        return 2

    class Store:
        def save(self):
            return 3
    --- data.csv
    1
    --- odd:1
    text
""")


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    repo = Repository.create(tmp_path_factory.mktemp("targets") / "repo", FILES)

    def run(text, folder=""):
        with Workspace.open(repo.root / folder) as ws:
            return [str(target) for target in resolve(ws, ws.head(), text)]

    return run


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("app/session.py", "app/session.py"),
        ("./app/session.py:9", "app/session.py::load"),
        ("app/session.py:6:3", "app/session.py::Session.save.helper"),
        ("app/session.py:1", "app/session.py::<module>"),
        ("app/session.py::Session.save", "app/session.py::Session.save"),
        ("app/session.py::save()", "app/session.py::Session.save"),
        ("store/session.py::save", "app/store/session.py::Store.save"),
        ("Session::save", "app/session.py::Session.save"),
        ("app.session.load", "app/session.py::load"),
        ("helper", "app/store/session.py::helper"),
        ("app/store/", "app/store/session.py"),
        ("data.csv:1", "data.csv"),
        ("odd:1", "odd:1"),
    ],
)
def test_forms(find, text, found):
    assert find(text) == [found]


def test_paths_start_where_the_user_stands_or_at_the_root(find):
    assert find("session.py", "app") == find("app/session.py", "app") == ["app/session.py"]
    assert find(".", "app") == ["app/session.py", "app/store/session.py"]


@pytest.mark.parametrize(
    ("text", "error", "candidates"),
    [
        ("save", Ambiguous, ["app/session.py::Session.save", "app/store/session.py::Store.save"]),
        ("session.py", Ambiguous, ["app/session.py", "app/store/session.py"]),
        ("loadd", NoMatch, ["app/session.py::load"]),
        ("app/session.py::laod", NoMatch, ["app/session.py::load"]),
        ("app/dta.csv", NoMatch, ["data.csv"]),
        ("dta.csv", NoMatch, ["data.csv"]),
        ("app/session.py:99", NoMatch, []),
        ("data.csv::x", NoMatch, []),
        ("../outside.py", FreshgraphError, []),
        (" ", FreshgraphError, []),
    ],
)
def test_misses(find, text, error, candidates):
    with pytest.raises(FreshgraphError) as caught:
        find(text)
    assert (caught.type, caught.value.candidates) == (error, candidates)


PATHS = st.text(st.characters(exclude_characters=":"), min_size=1)


@given(PATHS, st.integers(0, 10**8), st.text(min_size=1))
def test_parse_gives_back_the_parts(path, line, name):
    assert parse(path) == Spec(path)
    assert parse(f"{path}:{line}") == Spec(path, line=line)
    assert parse(f"{path}::{name}") == Spec(path, name=name)


@given(st.text("ap/.:s\\ \0é1", max_size=12))
def test_any_text_gets_an_answer_or_a_sentence(find, text):
    try:
        assert all(target.partition("::")[0] in FILES for target in find(text))
    except FreshgraphError as error:
        assert error.mend


def test_what_if(cli, repo):
    report = cli(repo, "affected", "f", "--json").json
    assert (report["targets"], list(dependents(report))) == (["f"], [("b.py", "g")])
    assert selected(cli, repo, "a.py") == {"test_b.py"}
    assert selected(cli, repo, "test_c.py", "b.py:5") == {"test_b.py", "test_c.py"}
    cli(repo, "tests", "nothing", code=4)
