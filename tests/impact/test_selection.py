"""The safe set in Python.

In each project, changing EDIT must select the files with `yes` in their names and no others.
pytest runs each project too, which shows that exactly those files fail on that line.
"""

import sys

import pytest

from tests.support.change import mutate, project, replace, selected
from tests.support.repos import BASIC

CASES = {
    "a method needs its class and its name": """
        --- lib.py
        class A:
            def work(self): return "EDIT"
            def rest(self): return 1
        class B:
            def work(self): return 2
        def use(thing: A): return thing.work()
        --- test_yes.py
        from lib import A, use
        def test(): use(A())
        --- test_other_class.py
        from lib import B, use
        def test(): use(B())
        --- test_other_name.py
        from lib import A
        def test(): A().rest()
    """,
    "a decorator that registers": """
        --- lib.py
        TABLE = {}
        def register(function):
            TABLE[function.__name__] = function
        @register
        def hidden(): return "EDIT"
        def run(): return [each() for each in TABLE.values()]
        --- test_yes.py
        import lib
        def test(): lib.run()
    """,
    "a decorator that only wraps": """
        --- lib.py
        def loud(function):
            def wrapper(): return function()
            return wrapper
        @loud
        def work(): return "EDIT"
        def rest(): return 1
        --- test_yes.py
        from lib import work
        def test(): work()
        --- test_rest.py
        from lib import rest
        def test(): rest()
    """,
    "a foreign base class calls it": """
        --- lib.py
        import html.parser
        class Parser(html.parser.HTMLParser):
            def handle_data(self, data): return "EDIT"
        def never(parser): parser.handle_data("")
        --- test_yes.py
        from lib import Parser
        def test(): Parser().feed("text<p>")
    """,
    "a protocol of the standard library": """
        --- lib.py
        class Sink:
            def write(self, text): return "EDIT"
        def never(sink): sink.write("")
        --- test_yes.py
        from lib import Sink
        def test(): print(file=Sink())
    """,
    "a computed name on self, in a subclass": """
        --- lib.py
        class Base:
            def go(self, kind): return getattr(self, kind + "_step")()
        class Child(Base):
            def first_step(self): return "EDIT"
        def never(child): child.first_step()
        --- test_yes.py
        from lib import Child
        def test(): Child().go("first")
    """,
    "a name built from a prefix": """
        --- lib.py
        class Visitor:
            def visit_leaf(self): return "EDIT"
        def walk(visitor, kind): return getattr(visitor, f"visit_{kind}")()
        def never(visitor): visitor.visit_leaf()
        --- test_yes.py
        from lib import Visitor, walk
        def test(): walk(Visitor(), "leaf")
        --- test_made.py
        from lib import Visitor
        def test(): Visitor()
    """,
    "a class with a default of its annotated type": """
        --- lib.py
        class Kind:
            def __init__(self): self.a = "EDIT"
        class Maker:
            kind: type[Kind] = Kind
        --- test_yes.py
        from lib import Maker
        def test(): Maker().kind()
    """,
    "subclasses that their base collects": """
        --- lib.py
        class Base:
            all = []
            def __init_subclass__(cls): Base.all.append(cls)
        class Child(Base):
            def __init__(self): self.a = "EDIT"
        --- test_yes.py
        from lib import Base
        def test(): Base.all[0]()
    """,
    "a module held as a value": """
        --- lib.py
        def work(): return "EDIT"
        --- test_yes.py
        import lib
        def test(): getattr(lib, "wo" + "rk")()
        --- test_imported.py
        import lib
        def test(): assert lib.__name__
    """,
    "a dotted name in a string": """
        --- pkg/__init__.py
        --- pkg/tasks.py
        def work(): return "EDIT"
        --- test_yes.py
        import pkgutil
        def test(): pkgutil.resolve_name("pkg.tasks:work")()
    """,
    "a plug-in under a package's name": """
        --- pkg/__init__.py
        import importlib
        def load(name): return importlib.import_module("pkg.plugins." + name).work()
        --- pkg/plugins/__init__.py
        --- pkg/plugins/first.py
        def work(): return "EDIT"
        --- pkg/never.py
        import pkg.plugins.first
        --- test_yes.py
        import pkg
        def test(): pkg.load("fi" + "rst")
    """,
    "a module that nothing imports": """
        --- lib.py
        def load(name): return __import__(name).work()
        --- plugin.py
        def work(): return "EDIT"
        --- test_yes.py
        from lib import load
        def test(): load("plug" + "in")
    """,
    "a lazy attribute of a module": """
        --- lib.py
        def _late(): return "EDIT"
        def __getattr__(name):
            if name == "late":
                return _late
            raise AttributeError(name)
        --- test_yes.py
        import lib
        def test(): lib.late()
    """,
    "a call while a file loads": """
        --- lib.py
        def compute(): return "EDIT"
        VALUE = compute()
        def read(): return VALUE
        def rest(): return 1
        --- test_yes.py
        from lib import rest
        def test(): rest()
    """,
    "a script in another process": """
        --- tool.py
        def main(): return "EDIT"
        def rest(): return 1
        if __name__ == "__main__":
            main()
        --- test_yes.py
        import subprocess, sys
        def test(): subprocess.run([sys.executable, "-m", "to" + "ol"], check=True)
        --- test_imported.py
        from tool import rest
        def test(): rest()
    """,
    "a program in a string": """
        --- lib.py
        def work(): return "EDIT"
        --- test_yes.py
        import sys
        from subprocess import check_call
        def test(): check_call([sys.executable, "-c", "from lib import work; work()"])
    """,
    "an automatic fixture": """
        --- sub/conftest.py
        import pytest
        @pytest.fixture(autouse=True)
        def always(): return "EDIT"
        --- sub/test_yes.py
        def test(): pass
    """,
    "a plug-in's fixture, under another name and in a mark": """
        --- pytest.ini
        [pytest]
        addopts = -p plugin
        --- plugin.py
        import pytest
        @pytest.fixture(name="thing")
        def make_thing(): return "EDIT"
        --- test_yes.py
        import pytest
        @pytest.mark.usefixtures("thing")
        def test(): pass
    """,
    "inherited tests": """
        --- base.py
        class Checks:
            def test_shared(self): assert "EDIT"
        def never(checks): checks.test_shared()
        --- test_yes.py
        import base
        class TestOwn(base.Checks): pass
    """,
    "a table that the module fills": """
        --- lib.py
        class Table:
            def add(self, function): self.function = function
        def work(): return "EDIT"
        def rest(): return 1
        table = Table()
        table.add(work)
        --- test_yes.py
        from lib import table
        def test(): table.function()
        --- test_rest.py
        from lib import rest
        def test(): rest()
    """,
    "python_files of a sub-project": """
        --- backend/pytest.ini
        [pytest]
        python_files = *_checks.py
        --- backend/lib.py
        def work(): return "EDIT"
        --- backend/yes_checks.py
        from lib import work
        def test(): work()
        --- pytest.ini
        [pytest]
        testpaths = backend/yes_checks.py test_c.py
    """,
    "a doctest that pytest collects": """
        --- pytest.ini
        [pytest]
        addopts = --doctest-modules
        --- lib.py
        def work(): return "EDIT"
        --- yes.py
        def shown():
            '''
            >>> from lib import work
            >>> _ = work()
            '''
        --- plain.py
        def rest():
            '''
            >>> rest()
            '''
    """,
    "a doctest that a test runs": """
        --- lib.py
        def work(): return "EDIT"
        --- guide.txt
        >>> import lib
        >>> _ = lib.work()
        --- test_yes.py
        import doctest
        def test(): assert not doctest.testfile("guide.txt").failed
    """,
    "a method that a template calls": """
        --- lib.py
        import jinja2, pathlib
        class User:
            def greet(self): return "EDIT"
        def never(user): user.greet()
        def page():
            return jinja2.Template(pathlib.Path("templates/a.html").read_text()).render(u=User())
        --- templates/a.html
        {{ u.greet() }}
        --- test_yes.py
        from lib import page
        def test(): page()
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_selects_the_files_that_run_the_edit(cli, make_repo, monkeypatch, text):
    files = {**project(text), "test_c.py": BASIC["test_c.py"]}
    repo = make_repo(files)
    mutate(repo)
    expected = {path for path in files if "yes" in path}
    assert selected(cli, repo) == expected

    (path,) = (path for path in files if "EDIT" in files[path])
    replace(repo, path, '"EDITED"', "1 / 0")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    options = ("-q", "--tb=no", "-rfE", "--continue-on-collection-errors")
    lines = repo.run(sys.executable, "-m", "pytest", *options, check=False).stdout.split("\n")
    failed = (line.split()[1] for line in lines if line.startswith(("FAILED", "ERROR")))
    assert {name.partition("::")[0] for name in failed} == expected


LIBRARY = project('''
    --- lib.py
    from json import dumps
    from other import unused
    import click

    class Base:
        size = 1
        def work(self): return dumps(len([]))
    class Child(Base): pass
    def read(): return open("NOTES.md").read()
    def spare():
        """Words."""
    --- other.py
    def unused(): return 1
    --- tool.py
    import click
    @click.command()
    def main():
        """Help."""
    --- NOTES.md
    Notes
    --- test_base.py
    from lib import Base
    def test(): Base().work()
    --- test_child.py
    from lib import Child
    def test(): Child().work()
    --- test_read.py
    from lib import read
    def test(): read()
    --- sub/test_tool.py
    from tool import main
    def test(): main()
''')
IMPORTERS = {"test_base.py", "test_child.py", "test_read.py"}
CLASSES = {"test_base.py", "test_child.py"}
ALL = {*IMPORTERS, "sub/test_tool.py"}

EDITS = {
    "a docstring": ("lib.py", "Words.", "Others.", set()),
    "a command's help": ("tool.py", "Help.", "More.", {"sub/test_tool.py"}),
    "a function that no test reaches": ("lib.py", '"""Words."""', "return 1", set()),
    "a class attribute": ("lib.py", "size = 1", "size = 2", CLASSES),
    "a new override": ("lib.py", "): pass", "):\n    def work(self): pass", {"test_child.py"}),
    "a new function": ("lib.py", "def read", "def new(): pass\ndef read", set()),
    "one that hides a builtin": ("lib.py", "def read", "def len(x): pass\ndef read", CLASSES),
    "one that registers": ("lib.py", "def read", "@click.hook\ndef n(): 1\ndef read", IMPORTERS),
    "a new decorator": ("lib.py", "def spare", "@click.hook\ndef spare", IMPORTERS),
    "a constant that nothing reads": ("lib.py", "def read", "N = 1\ndef read", IMPORTERS),
    "another origin of a name": ("lib.py", "from json", "from ujson", CLASSES),
    "an import for its effect": ("lib.py", "import click", "import click, tool", IMPORTERS),
    "a name that is still imported": ("other.py", "def unused", "def renamed", IMPORTERS),
    "code of the module": ("lib.py", "def read", "print()\ndef read", IMPORTERS),
    "a document that code reads": ("NOTES.md", "Notes", "More", {"test_read.py"}),
    "a syntax error": ("other.py", "def unused()", "def unused(", IMPORTERS),
    "a test": ("test_read.py", "read()", "read(); read()", {"test_read.py"}),
}


@pytest.mark.parametrize(("path", "old", "new", "expected"), EDITS.values(), ids=list(EDITS))
def test_kinds_of_edit(cli, make_repo, path, old, new, expected):
    repo = make_repo(LIBRARY)
    replace(repo, path, old, new)
    assert selected(cli, repo) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "Hello\n", ".github/workflows/ci.yml": "on: push\n"}, set()),
        ({"sub/conftest.py": "import os\n"}, {"sub/test_tool.py"}),
        ({"sub/__init__.py": "import os\n"}, {"sub/test_tool.py"}),
        ({"new.py": "import os\nN = 1\n"}, set()),
        ({"test_new.py": "def test(): pass\n", "test_read.py": None}, {"test_new.py"}),
        ({"tests/data/input.md": "Hello\n"}, ALL),
        ({"setup.py": "print()\n"}, ALL),
        ({"uv.lock": "1\n"}, ALL),
        ({"speed.c": "int a;\n"}, ALL),
    ],
)
def test_new_files(cli, make_repo, files, expected):
    repo = make_repo(LIBRARY)
    repo.write(files)
    assert selected(cli, repo) == expected


def test_a_submodule_selects_everything(cli, repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    report = cli(repo, "affected", "--staged", "--json").json
    assert report["unknown"] == [{"path": "vendor", "reason": "a submodule"}]
    assert len(report["tests"]) == 2


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("lib.prune.__doc__", {"function"}),
        ("lib.__doc__", {"module"}),
        ("lib.usage()", {"module"}),
        ("inspect.getdoc(lib.Job)", {"module", "class"}),
        ("type(lib.Job()).__doc__", {"module", "class"}),
        ("doctest.testmod(lib)", {"module", "class", "function"}),
        ("lib.prune()", set()),
    ],
)
def test_a_docstring_selects_the_tests_that_read_it(cli, make_repo, code, reads):
    lib = '"module"\nclass Job:\n "class"\ndef prune():\n "function"\ndef usage(): return __doc__\n'
    imports = "import lib" + "".join(f", {m}" for m in ("doctest", "inspect") if m in code)
    repo = make_repo({**BASIC, "lib.py": lib, "test_doc.py": f"{imports}\ndef test(): {code}\n"})
    for part in ("module", "class", "function"):
        repo.write({"lib.py": lib.replace(f'"{part}"', '"edited"')})
        assert selected(cli, repo) == ({"test_doc.py"} if part in reads else set()), part


@pytest.mark.parametrize("loader", ["pkgutil.iter_modules", "metadata.entry_points"])
def test_plug_ins_that_are_listed(cli, make_repo, loader):
    files = project(f"""
        --- pyproject.toml
        [project.entry-points.app]
        first = "a"
        second = "a:f"
        --- host.py
        def load(): return [import_module(each) for each in {loader}()]
        --- test_host.py
        from host import load
        def test(): load()
    """)
    repo = make_repo({**BASIC, **files})
    replace(repo, "a.py", "1", "2")
    assert selected(cli, repo) == {"test_b.py", "test_host.py"}


def test_a_sample_outside_testpaths_answers_only_to_itself(cli, make_repo):
    files = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "tests/test_b.py": BASIC["test_b.py"]}
    files |= {
        "examples/one/test_it.py": "from app import g\ng()\n",
        "examples/one/app.py": BASIC["b.py"],
    }
    repo = make_repo({"a.py": BASIC["a.py"], "b.py": BASIC["b.py"], **files})
    assert selected(cli, repo, "f") == {"tests/test_b.py"}
    assert selected(cli, repo, "examples/one/app.py") == {"examples/one/test_it.py"}


def test_a_scope_keeps_its_own_tests(cli, make_repo):
    files = {"src/a.py": BASIC["a.py"], "src/b.py": BASIC["b.py"], "tool.py": "N = 1\n"}
    files |= {"tests/test_b.py": BASIC["test_b.py"], "freshgraph.toml": 'scope = ["src"]\n'}
    repo = make_repo({**files, "other/setup.py": "", "other/test_c.py": BASIC["test_c.py"]})
    assert selected(cli, repo, "f") == {"tests/test_b.py"}
    replace(repo, "tool.py", "1", "2")
    report = cli(repo, "affected", "--json").json
    assert report["unknown"] == [{"path": "tool.py", "reason": "outside the scope"}]
    assert [test["path"] for test in report["tests"]] == ["tests/test_b.py"]
