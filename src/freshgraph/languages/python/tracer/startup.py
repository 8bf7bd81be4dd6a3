"""Starting the tracer, which `sitecustomize` does in every Python process of a run."""

import os
import sys

from .calls import Calls
from .journal import FOLDER, ROOT, RUNNER, SCOPE, Journal
from .outside import audit_hook

journal: Journal | None = None


def start() -> None:
    global journal
    if journal or not os.environ.get(FOLDER):
        return
    started = Journal(os.environ[ROOT], os.environ[FOLDER], os.environ.get(SCOPE, ""))
    calls = Calls(started)
    if not calls.start():
        return
    journal = started
    sys.addaudithook(audit_hook(journal, calls))
    if not journal.is_child and os.environ.get(RUNNER) != "pytest":
        from . import unittest_hooks

        unittest_hooks.install(journal)
