"""Our routes beside a running framework's own table, and what finding them costs.

    python benchmarks/routes.py fastapi REPOSITORY PYTHON MODULE:APP [--folder FOLDER]
    python benchmarks/routes.py django REPOSITORY PYTHON SETTINGS_MODULE
    python benchmarks/routes.py speed OTHER_FRESHGRAPH REPOSITORY... [--edits 5]

fastapi, django  import the application with a Python that has its packages. A route counts as
                 found if its path and its handler's name are right, and for FastAPI its method.
                 Those that an installed package adds, such as Django's admin, are counted apart.
speed            the median CPU time of `affected` after an edit, in turns with another
                 installation. The base is warm, and each edit is new to both.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from common import FRESHGRAPH, Cost, clone, edit, editable_files, git, measure, median, print_table

from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace

# Each leaves `routes`: a label and a handler for every row of the framework's table.
_FASTAPI = """
import importlib, fastapi.routing
module, _, name = sys.argv[1].partition(":")
app = getattr(importlib.import_module(module), name)
# Newer versions keep included routers as a tree.
listed = getattr(fastapi.routing, "iter_route_contexts", list)(app.routes)
routes = [(f"{m} {r.path}", r.endpoint) for r in listed for m in getattr(r, "methods", None) or ()]
"""
_DJANGO = """
import django, django.urls
os.environ["DJANGO_SETTINGS_MODULE"] = sys.argv[1]
django.setup()
def walk(patterns, prefix):
    for each in patterns:
        path = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if isinstance(each, django.urls.URLPattern):
            yield path, getattr(each.callback, "view_class", each.callback)
        else:
            yield from walk(each.url_patterns, path)
routes = list(walk(django.urls.get_resolver().url_patterns, "/"))
"""
_PRINT = """
def is_ours(handler):
    return "site-packages" not in sys.modules[handler.__module__].__file__
print(json.dumps([[label, each.__name__, is_ours(each)] for label, each in routes]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("fastapi", "django"):
        command = commands.add_parser(name)
        command.add_argument("repository", type=Path)
        command.add_argument("python", type=Path)
        command.add_argument("application")
        command.add_argument("--folder", default="")
        command.set_defaults(run=compare)
    command = commands.add_parser("speed")
    command.add_argument("other", type=Path)
    command.add_argument("repositories", nargs="+", type=Path)
    command.add_argument("--edits", type=int, default=5)
    command.set_defaults(run=time_affected)
    options = parser.parse_args()
    options.run(options)


def compare(options: argparse.Namespace) -> None:
    is_django = options.command == "django"
    script = "import json, os, sys\n" + (_DJANGO if is_django else _FASTAPI) + _PRINT
    python = [options.python, "-B", "-c", script, options.application]
    table = json.loads(measure(python, options.repository / options.folder).output.splitlines()[-1])
    with Workspace.open(options.repository) as ws:
        entries = [e for e in CodeIndex(ws, ws.worktree()).entry_points if e.kind == "http"]
    ours: dict[str, set[str]] = {}
    for entry in entries:
        label = entry.label.partition(" ")[2] if is_django else entry.label
        ours.setdefault(label, set()).update(entry.handler.definition.name.split("."))
    own = {(label, name) for label, name, is_ours in table if is_ours}
    missed = sorted((label, name) for label, name in own if name not in ours.get(label, ()))
    invented = sorted(ours.keys() - {label for label, _, _ in table})
    outside = {label for label, _, is_ours in table if not is_ours}
    print_table(
        ["Own routes", "Found", "Invented", "Of installed packages", "Of those, found"],
        [[len(own), len(own) - len(missed), len(invented), len(outside), len(outside & {*ours})]],
    )
    for label, name in missed:
        print("missed:", label, name)
    for label in invented:
        print("invented:", label)


def time_affected(options: argparse.Namespace) -> None:
    rows = []
    for source in options.repositories:
        costs: tuple[list[Cost], list[Cost]] = [], []
        with tempfile.TemporaryDirectory() as folder:
            roots = [clone(source, Path(folder) / name) for name in ("other", "this")]
            time.sleep(1)  # git trusts no file that is as new as its index
            for root in roots:
                git(root, "status")  # until then, git must re-read every file of a new clone
            files = editable_files(roots[0])
            chosen = files[:: max(len(files) // (options.edits + 1), 1)][: options.edits + 1]
            for number, path in enumerate(chosen):
                for root, program, own in zip(
                    roots, ([options.other], FRESHGRAPH), costs, strict=True
                ):
                    edit(root / path)
                    cost = measure([*program, "affected", "--base", "HEAD", "--json"], root)
                    git(root, "checkout", "--", path)
                    if number:  # the first run fills the caches
                        own.append(cost)
        before, after = (median(each).cpu for each in costs)
        worst = max(ours.cpu / theirs.cpu for theirs, ours in zip(*costs, strict=True))
        rows.append([source.resolve().name, before, after, after / before, worst])
    print_table(["Repository", "Other, s", "This, s", "Ratio", "Worst edit"], rows)


if __name__ == "__main__":
    main()
