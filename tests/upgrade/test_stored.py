"""What a user stored with the release, after an upgrade in place."""

import json
import os
import sys

from tests.support import semantic
from tests.support.change import project, replace
from tests.support.loopback import serve
from tests.support.repos import BASIC
from tests.upgrade.installation import ROOT, pyproject

EVERY_SETTING = project("""
    --- freshgraph.toml
    version = 1
    scope = ["app", "checks"]
    exclude = ["*_generated.py"]
    base = "stable"
    block-broken = true
    waive = "broken:app/cart.py::refund"
    test_patterns = ["checks/*.py"]
    hint_templates = "templates"
    store_max_mb = 64
    --- templates/map.md.j2
    Our own template.
    --- app/pay.py
    def charge():
        return 1

    def refund():
        return 2
    --- app/cart.py
    from app.pay import refund
    --- app/api_generated.py
    def excluded():
        pass
    --- tools/tool.py
    def out_of_scope():
        pass
    --- checks/paying.py
    from app.pay import charge

    def check_charge():
        assert charge()
""")

# Only a run shows which of the two functions each test reaches.
OBSERVED = project("""
    --- .gitignore
    .coverage
    __pycache__
    .pytest_cache
    --- lib.py
    def left():
        return "left"

    def right():
        return "right"

    def pick(side):
        return left() if side else right()
    --- test_left.py
    from lib import pick
    def test():
        assert pick(True)
    --- test_right.py
    from lib import pick
    def test():
        assert pick(False)
""")


def selected(installed, repo, *targets):
    return [test["path"] for test in installed.json(repo, "tests", *targets)["tests"]]


def graph_bytes(repo):
    return (repo.root / "graphify-out/graph.json").read_bytes()


def test_every_setting(installed, make_repo):
    repo = make_repo(EVERY_SETTING)
    repo.git("branch", "stable")
    repo.commit({"app/pay.py": "def charge():\n    return 3\n"})
    installed.run(repo, "sync")
    released_graph = graph_bytes(repo)

    installed.upgrade()
    (repo.root / "graphify-out/graph.json").unlink()
    installed.run(repo, "sync")
    assert graph_bytes(repo) == released_graph
    assert "charge()" in repo.labels()
    assert not {"excluded()", "out_of_scope()"} & repo.labels()

    report = installed.json(repo, "affected", "--fail-on", "broken")  # waived, so it exits 0
    assert [(row["path"], row["name"]) for row in report["broken"]] == [("app/cart.py", "refund")]
    assert [test["path"] for test in report["tests"]] == ["checks/paying.py"]
    installed.run(repo, "hints", "init")
    assert "Our own template." in (repo.root / "app/.pi-map.md").read_text("utf-8")


def test_the_semantic_layer(installed, repo):
    installed.run(repo, "sync")
    semantic.enrich(repo)
    installed.run(repo, "sync")
    # Now the release's own copy is the only one.
    for file in (repo.root / "graphify-out").iterdir():
        file.unlink()

    installed.upgrade()
    repo.commit({"new.py": "def new():\n    pass\n"})
    installed.run(repo, "sync")
    assert "new()" in repo.labels()
    semantic.assert_enriched(repo)


def test_observations(installed, make_repo):
    repo = make_repo(OBSERVED)
    env = {k: v for k, v in os.environ.items() if not k.startswith(("COV_", "COVERAGE_"))}
    repo.run(sys.executable, "-m", "pytest", "--cov", "--cov-context=test", env=env)
    assert selected(installed, repo, "left") == ["test_left.py", "test_right.py"]
    installed.run(repo, "observe", ".coverage")
    (repo.root / ".coverage").unlink()

    installed.upgrade()
    assert selected(installed, repo, "left") == ["test_left.py"]
    replace(repo, "lib.py", '"right"', '"starboard"')
    assert selected(installed, repo) == ["test_right.py"]


def test_purposes_that_a_model_wrote(installed, repo, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    answer = json.dumps({"purpose": "Adds things up.", "concepts": ["sums", "money"]})
    completion = json.dumps({"choices": [{"message": {"content": answer}}]})
    with serve(lambda path, body: (200, "application/json", completion)) as (url, requests):
        describe = ("hints", "init", "--describe", "--base-url", url, "--model", "m")
        installed.run(repo, *describe)
        assert len(requests) == len(BASIC)
        requests.clear()

        installed.upgrade()
        installed.run(repo, "hints", "remove")
        installed.run(repo, "hints", "reinit")
        assert hint_text(repo).count("Adds things up.") >= len(BASIC)
        assert "sums, money" in hint_text(repo)
        installed.run(repo, *describe)
        assert requests == []  # nothing is paid for twice

        # A purpose outlives an edit that leaves the file's exports as they were.
        repo.write({"a.py": BASIC["a.py"].replace("1", "2")})
        before = hint_text(repo).count("Adds things up.")
        installed.run(repo, "hints", "patch", "a.py")
        assert hint_text(repo).count("Adds things up.") == before


def hint_text(repo):
    return "".join(file.read_text("utf-8") for file in sorted(repo.root.glob(".pi-map*.md")))


def test_shared_snapshots(installed, repo, tmp_path):
    released_commit = repo.git("rev-parse", "HEAD")
    author = repo.clone(tmp_path / "author")
    installed.run(author, "share", "push")
    installed.run(author, "sync")

    installed.upgrade()
    repo.commit({"new.py": "def new():\n    pass\n"})
    author.git("pull", "-q")
    installed.run(author, "share", "push")  # which must keep the release's snapshot

    newcomer = repo.clone(tmp_path / "newcomer")
    newcomer.git("checkout", "-q", released_commit)
    assert installed.json(newcomer, "share", "pull")["snapshots"] == {released_commit: "imported"}
    assert "b.py" in installed.run(newcomer, "explain", "f", "--no-wait").stdout
    installed.run(newcomer, "sync")
    assert graph_bytes(newcomer) == graph_bytes(author)


def test_the_engine_is_the_one_that_the_release_shared_snapshots_with(release):
    """Both versions run on today's packages here, which would hide a change of these."""

    def engine_packages(source):
        requirements = pyproject(source)["project"]["dependencies"]
        return {each for each in requirements if each.startswith(("graphifyy", "tree-sitter"))}

    assert engine_packages(ROOT) == engine_packages(release)
