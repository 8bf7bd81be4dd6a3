"""What `tests --run` records under pytest, unittest and Django, and what that selects."""

import json
import shutil
import sys

import pytest

from tests.support.change import project, replace
from tests.support.programs import TOOLS, lacking

IGNORED = {".gitignore": ".pytest_cache\n.venv\n"}
LIBRARY = """
    --- shop/__init__.py
    --- shop/lib.py
    import functools, pathlib, threading
    SWITCH = False
    _rates = {}

    def left():
        return "left"

    def right():
        return "right"

    def pick(side):
        return left() if side or SWITCH else right()

    def fetch():
        return "fetched"

    @functools.cache
    def memoised():
        return fetch()

    def look_up():
        return "rate"

    def rate():
        if "euro" not in _rates:
            _rates["euro"] = look_up()
        return _rates["euro"]

    def connect():
        return "connected"

    def disconnect():
        return "disconnected"

    def in_child():
        return "child"

    def in_thread():
        return "thread"

    def early():
        return "early"

    EARLY = early()

    def page(name):
        return pathlib.Path(__file__).with_name("pages").joinpath(name + ".txt").read_text()
    --- shop/pages/a.txt
    a
    --- shop/pages/b.txt
    b
"""
# The first two tests use every cache, so whichever runs second gets its results for free.
CASES = """
    --- test_shop.py
    import subprocess, sys, threading, unittest
    from shop import lib

    class Shop(unittest.TestCase):
        def test_left(self):
            assert lib.pick(True) and lib.memoised() and lib.rate() and lib.page("a")

        def test_right(self):
            assert lib.pick(False) and lib.memoised() and lib.rate() and lib.page("b")

        def test_child(self):
            code = "from shop import lib; lib.in_" + "child()"
            subprocess.run([sys.executable, "-c", code], check=True)

        def test_thread(self):
            thread = threading.Thread(target=lib.in_thread)
            thread.start()
            thread.join()

    class Database(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            lib.connect()

        @classmethod
        def tearDownClass(cls):
            lib.disconnect()

        def test_one(self):
            pass

        def test_two(self):
            pass
"""
PYTEST = {"pytest.ini": "[pytest]\n"}
FILES = project(LIBRARY + CASES) | IGNORED


def ids(*names):
    return {f"test_shop.py::{name}" for name in names}


LEFT, RIGHT = ids("Shop::test_left"), ids("Shop::test_right")
DATABASE = ids("Database::test_one", "Database::test_two")
EXPECTED = {
    "left": LEFT,
    "pick": LEFT | RIGHT,
    "fetch": LEFT | RIGHT,
    "look_up": LEFT | RIGHT,
    "connect": DATABASE,
    "disconnect": DATABASE,
    "in_child": ids("Shop::test_child"),
    "in_thread": ids("Shop::test_thread"),
    "early": {"test_shop.py"},
    "shop/pages/b.txt": RIGHT,
}


def selections(chosen, repo):
    return {name: chosen(repo, name) for name in EXPECTED}


@pytest.mark.parametrize("arguments", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_pytest(cli, chosen, make_repo, arguments):
    repo = make_repo(FILES | PYTEST)
    cli(repo, "tests", "--all", "--run", "--", *arguments)
    assert selections(chosen, repo) == EXPECTED
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("version", ["3.10", "3.14", "ours"])
def test_unittest_on_each_way_of_tracing(cli, chosen, make_repo, version):
    """The environment is bare. 3.10 has the profiler, and 3.14 `sys.monitoring`."""
    python = sys.executable if version == "ours" else TOOLS / f"python{version}/bin/python"
    repo = make_repo(FILES)
    repo.run(
        shutil.which(python) or lacking(f"Python {version}"), "-m", "venv", "--without-pip", ".venv"
    )
    cli(repo, "tests", "--all", "--run")
    assert selections(chosen, repo) == EXPECTED


DJANGO = project("""
    --- manage.py
    import os
    from django.core.management import execute_from_command_line
    os.environ["DJANGO_SETTINGS_MODULE"] = "site_settings"
    if __name__ == "__main__":
        execute_from_command_line()
    --- site_settings.py
    SECRET_KEY = "key"
    INSTALLED_APPS = ["shop"]
    ROOT_URLCONF = "shop.urls"
    TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
    --- shop/__init__.py
    --- shop/urls.py
    from django.urls import path
    from shop import views
    urlpatterns = [path("cart", views.cart), path("ping", views.ping)]
    --- shop/views.py
    from django.http import HttpResponse
    from django.shortcuts import render
    def cart(request):
        return render(request, "cart.html")
    def ping(request):
        return HttpResponse("pong")
    --- shop/templates/cart.html
    {% extends "base.html" %}
    --- shop/templates/base.html
    Shop
    --- shop/templates/unused.html
    Nothing
    --- shop/tests.py
    from django.test import SimpleTestCase
    class Cart(SimpleTestCase):
        def test_first(self):
            self.assertContains(self.client.get("/cart"), "Shop")
        def test_second(self):
            self.assertContains(self.client.get("/cart"), "Shop")
    class Ping(SimpleTestCase):
        def test_ping(self):
            self.assertContains(self.client.get("/ping"), "pong")
""")


@pytest.mark.parametrize("arguments", [[], ["--parallel=2"]], ids=["alone", "parallel"])
def test_django_and_its_cached_templates(cli, chosen, make_repo, arguments):
    repo = make_repo(DJANGO)
    cli(repo, "tests", "--all", "--run", "--", *arguments)
    cart = {"shop/tests.py::Cart::test_first", "shop/tests.py::Cart::test_second"}
    assert chosen(repo, "shop/views.py::ping") == {"shop/tests.py::Ping::test_ping"}
    assert chosen(repo, "shop/templates/unused.html") == set()
    repo.write({"shop/templates/base.html": "Closed\n"})
    assert chosen(repo) == cart
    if not arguments:
        cli(repo, "tests", "--run", code=1)
        repo.git("checkout", ".")
        assert chosen(repo) == cart


FIXTURES = project("""
    --- conftest.py
    import pytest
    from shop import lib

    @pytest.fixture(scope="session")
    def database():
        yield lib.connect()
        lib.disconnect()
    --- test_shop.py
    import os, subprocess, sys, pytest
    from shop import lib

    def test_first(database): pass
    def test_by_name(request): request.getfixturevalue("database")

    @pytest.mark.parametrize("side", [True, False])
    def test_sides(side): lib.pick(side)

    def test_hidden_child():
        subprocess.run([sys.executable, "-c", "pass"], env={"PATH": os.environ["PATH"]})

    @pytest.mark.skip
    def test_elsewhere(): pass

    def test_last(): pass
""")


def test_shared_fixtures_and_tests_that_were_not_seen_whole(cli, chosen, make_repo):
    repo = make_repo(FILES | FIXTURES)
    cli(repo, "tests", "--all", "--run")
    unseen = ids("test_hidden_child", "test_elsewhere")
    assert chosen(repo, "connect") == ids("test_first", "test_by_name") | unseen
    assert chosen(repo, "disconnect") >= ids("test_first", "test_by_name")
    cli(repo, "tests", "--all", "--run", "--", "-k", "True")  # one case says too little
    assert chosen(repo, "right") == ids("test_sides") | unseen


def test_a_class_that_a_child_only_defines_was_not_run(cli, make_repo):
    files = project("""
        --- shop.py
        class Cart:
            size = 1
        --- test_cart.py
        import shop
        def test_cart(): assert shop.Cart()
        --- test_import.py
        import subprocess, sys
        def test_import():
            subprocess.run([sys.executable, "-"], input=b"import sh" + b"op", check=True)
    """)
    repo = make_repo(files | PYTEST | IGNORED)
    cli(repo, "tests", "--all", "--run")
    rows = cli(repo, "tests", "Cart", "--json").json["tests"]
    assert rows[0]["path"] == "test_cart.py"
    assert not any("observed" in row["why"] for row in rows)


@pytest.fixture(scope="module")
def first_record():
    return {}


@pytest.fixture
def recorded(cli, make_repo, first_record):
    """Each test gets a copy of one record, as a clone would."""
    repo = make_repo(FILES)
    place = repo.root / ".git/freshgraph/keep/observed.json"
    if not first_record:
        cli(repo, "tests", "--all", "--run")
        first_record["data"] = place.read_bytes()
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(first_record["data"])
    return repo


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("shop/lib.py", 'return "right"', "return left()", LEFT | RIGHT),
        ("shop/lib.py", "SWITCH = False", "SWITCH = True", {"test_shop.py"}),
        ("shop/lib.py", "def early", "def unused():\n    pass\n\ndef early", LEFT),
        ("shop/pages/b.txt", "b", "c", LEFT | RIGHT),
        ("test_shop.py", "pick(False)", "pick(1)", LEFT | RIGHT),
        ("test_shop.py", "test_two", "test_three", {"test_shop.py"}),
    ],
)
def test_the_static_set_stands_in_for_what_changed_since(
    chosen, recorded, path, old, new, expected
):
    replace(recorded, path, old, new)
    recorded.commit()
    replace(recorded, "shop/lib.py", '"left"', '"port"')
    assert chosen(recorded) == expected


def test_a_run_carries_the_record_forward(cli, chosen, recorded):
    replace(recorded, "shop/lib.py", 'return "right"', "return fetch() and look_up() and left()")
    assert cli(recorded, "tests", "--run").err == "Running 1 test of 1 file with unittest.\n"
    recorded.commit()
    assert (chosen(recorded, "right"), chosen(recorded, "left")) == (RIGHT, LEFT | RIGHT)
    assert chosen(recorded, "connect") == DATABASE


def test_a_selected_test_that_did_not_run_is_forgotten(cli, chosen, recorded):
    replace(recorded, "shop/lib.py", "side or SWITCH", "connect() and side")
    cli(recorded, "tests", "--run", "--runner", "vitest")
    recorded.commit()
    assert chosen(recorded, "connect") == DATABASE | LEFT | RIGHT


def test_an_edit_to_one_test_selects_that_test(chosen, recorded):
    replace(recorded, "test_shop.py", "pick(False)", "pick(0)")
    assert chosen(recorded) == RIGHT
    replace(recorded, "test_shop.py", "def test_two", "def test_new(self): pass\n    def test_two")
    assert chosen(recorded) == {"test_shop.py"}


def test_a_crash_and_a_file_that_does_not_load_count_as_failures(cli, chosen, recorded):
    replace(recorded, "shop/lib.py", 'return "left"', "__import__('os')._exit(3)")
    cli(recorded, "tests", "--run", code=1)
    recorded.git("checkout", ".")
    assert chosen(recorded) == LEFT
    replace(recorded, "shop/lib.py", "SWITCH = False", "import gone")
    cli(recorded, "tests", "--run", code=1)
    recorded.git("checkout", ".")
    assert chosen(recorded) == {"test_shop.py"}
    cli(recorded, "tests", "--run")
    assert (chosen(recorded), chosen(recorded, "left")) == (set(), LEFT)


def test_without_recording_the_record_stays(cli, recorded, first_record):
    replace(recorded, "shop/lib.py", '"left"', "None")
    cli(recorded, "tests", "--run", "--no-record", code=1)
    assert (recorded.root / ".git/freshgraph/keep/observed.json").read_bytes() == first_record[
        "data"
    ]


def test_a_clone_gets_the_record_through_share(cli, chosen, recorded, tmp_path):
    origin = recorded.clone(tmp_path / "origin.git", "--bare")
    recorded.git("remote", "add", "origin", str(origin.root))
    assert cli(recorded, "share", "push", "--json").json["record"]
    clone = origin.clone(tmp_path / "clone")
    assert "Imported the record" in cli(clone, "share", "pull").out
    assert chosen(clone, "left") == LEFT
    assert not cli(clone, "share", "pull", "--json").json["record"]

    replace(recorded, "shop/lib.py", '"left"', '"secret"')
    cli(recorded, "tests", "--run")
    assert not cli(recorded, "share", "push", "--json").json["record"]  # it is of unpushed code


def test_a_helper_that_tests_load_late_counts_for_those_that_import_it(cli, chosen, make_repo):
    files = project("""
        --- tests/__init__.py
        --- tests/lib.py
        import shop.lib
        shop.lib.connect()
        --- test_shop.py
        from shop import lib
        def test_first():
            import tests.lib
        def test_second():
            import tests.lib
        def test_other():
            lib.left()
        --- test_top.py
        from shop import lib
        SIDE = lib.pick(False)
        def test_top():
            pass
        --- test_guest.py
        import test_top
        def test_guest():
            pass
        --- test_unrelated.py
        from shop import lib
        def test_unrelated():
            lib.pick(True)
    """)
    repo = make_repo(FILES | PYTEST | files | {"shop/__init__.py": "from shop import lib\n"})
    cli(repo, "tests", "--all", "--run")
    assert chosen(repo, "connect") == ids("test_first", "test_second")
    assert chosen(repo, "right") == {"test_top.py", "test_guest.py"}  # it ran as they loaded


def test_what_one_project_runs_on_import_is_nothing_to_anothers_tests(cli, chosen, make_repo):
    demo = """
        --- demo/pytest.ini
        [pytest]
        pythonpath = . ..
        --- demo/pyproject.toml
        [project]
        name = "demo"
        --- demo/app.py
        from shop import lib
        SIDE = lib.left()
        --- demo/test_app.py
        import app

        def test_side():
            assert app.SIDE
    """
    repo = make_repo(FILES | PYTEST | project(demo))
    assert len(cli(repo, "tests", "--all", "--run", "--json").json["runs"]) == 2
    assert chosen(repo, "left") == LEFT | {"demo/test_app.py"}


def test_a_record_of_format_2_shares_with_every_test(chosen, recorded):
    place = recorded.root / ".git/freshgraph/keep/observed.json"
    document = json.loads(place.read_bytes())
    assert document["ran"]["shop/lib.py"].pop("<shared>early")
    place.write_text(json.dumps(document | {"format": 2, "shared": [["shop/lib.py", "early"]]}))
    assert selections(chosen, recorded) == EXPECTED


@pytest.mark.parametrize(
    ("module", "expected"),
    [("library.wsgi", {"tests/test_app.py::test_app"}), ("apps.wsgi", {"tests/test_app.py"})],
)
def test_a_librarys_module_is_not_a_tests_module_of_that_name(
    cli, chosen, make_repo, module, expected
):
    files = f"""
        --- pytest.ini
        [pytest]
        pythonpath = . tests/deep
        --- lib.py
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from {module} import Application

        def make():
            return 1
        --- tests/deep/apps/wsgi.py
        import lib
        APP = lib.make()
        --- tests/test_app.py
        import lib

        def test_app():
            from apps.wsgi import APP

        def test_other():
            assert lib
    """
    repo = make_repo(project(files) | IGNORED)
    cli(repo, "tests", "--all", "--run")
    assert chosen(repo, "make") == expected


def test_what_ran_before_the_tests_did_not_use_a_module_that_one_loads(cli, chosen, make_repo):
    files = """
        --- pytest.ini
        [pytest]
        pythonpath = . tests/apps
        --- lib.py
        def stream():
            return "wsgi.errors"

        STREAM = stream()

        def make():
            return 1
        --- tests/apps/wsgi.py
        import lib
        APP = lib.make()
        --- tests/test_app.py
        import lib

        def test_app():
            import wsgi

        def test_again():
            import wsgi

        def test_other():
            assert lib
    """
    repo = make_repo(project(files) | IGNORED)
    cli(repo, "tests", "--all", "--run")
    assert chosen(repo, "make") == {f"tests/test_app.py::test_{it}" for it in ("app", "again")}


def test_a_helper_that_a_child_process_also_loads_serves_its_importers(cli, chosen, make_repo):
    files = """
        --- pytest.ini
        [pytest]
        pythonpath = . tests
        --- lib.py
        def make():
            return 1
        --- tests/helper.py
        import lib
        MADE = lib.make()
        --- tests/test_a.py
        import helper, subprocess, sys

        def test_child():
            subprocess.run([sys.executable, "-c", "import tests.helper"], check=True)
        --- tests/test_b.py
        import helper

        def test_made():
            assert helper.MADE
    """
    repo = make_repo(project(files) | IGNORED)
    cli(repo, "tests", "--all", "--run")
    assert chosen(repo, "make") == {"tests/test_a.py", "tests/test_b.py"}
