"""A project on the stand-in: its history, the events that it causes, and a job's checkout."""

import itertools
import json
from pathlib import Path
from typing import NamedTuple

from tests.github import payloads
from tests.github.standin import TOKEN
from tests.support.repos import BASIC, Repository

ZEROS = "0" * 40
EDIT_F = {"a.py": "def f():\n    return 2\n"}
DROP_F = {"a.py": "def other():\n    print('nothing like f')\n"}


class Event(NamedTuple):
    name: str
    ref: str
    payload: dict


class Job(NamedTuple):
    log: str
    summary: str
    outputs: dict
    checkout: Repository

    @property
    def report(self):
        return json.loads(Path(self.outputs["report-json"]).read_bytes())

    @property
    def tests(self):
        return json.loads(self.outputs["tests"])

    @property
    def changed(self):
        return {(row["path"], row["name"]) for row in self.report["changed"]}

    @property
    def commands(self):
        """The lines that the runner would obey."""
        lines = [line.strip() for line in self.log.splitlines()]
        return [line for line in lines if line.startswith("::") or "##[" in line]


def read_outputs(text):
    """As the runner reads GITHUB_OUTPUT."""
    values, lines = {}, iter(text.split("\n")[:-1])
    for line in lines:
        name, equals, value = line.partition("=")
        if not equals or "<<" in name:
            name, _, end = line.partition("<<")
            value = "\n".join(itertools.takewhile(end.__ne__, lines))
        values[name] = value
    return values


class World:
    def __init__(self, folder, github, cli=None, monkeypatch=None):
        self.folder, self.github, self.cli, self.monkeypatch = folder, github, cli, monkeypatch
        self.origin = Repository.create(folder / "octo/app.git", BASIC)
        self.numbers = itertools.count()
        github.repositories = folder

    def tip(self, ref="main"):
        return self.origin.git("rev-parse", ref)

    def commit(self, files, branch="topic"):
        exists = self.origin.git("branch", "--list", branch)
        self.origin.git("switch", "-q", *([] if exists else ["-c"]), branch)
        commit = self.origin.commit(files)
        self.origin.git("switch", "-q", "main")
        return commit

    def pull_request(self, files=None, *, branch="topic", base=None, **about):
        """Open or update pull request 7, and make its merge commit as GitHub does."""
        head = self.commit(files, branch) if files else self.tip(branch)
        self.origin.git("switch", "-q", "--detach", "main")
        self.origin.git("merge", "-q", "--no-ff", "-m", "Merge", head)
        self.origin.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.origin.git("update-ref", "refs/pull/7/head", head)
        self.origin.git("switch", "-q", "main")
        url, base = self.github.url, base or self.tip()
        pull = self.github.pulls[7] = payloads.pull_request(url, base, head, branch=branch, **about)
        return self.event("pull_request", "refs/pull/7/merge", number=7, pull_request=pull)

    def push(self, before, branch="main", **about):
        ref = f"refs/heads/{branch}"
        return self.event("push", ref, ref=ref, before=before, after=self.tip(ref), **about)

    def workflow_run(self, **changes):
        head = self.github.pulls[7]["head"]
        run = {"id": 11, "event": "pull_request", "pull_requests": [], "head_sha": head["sha"]}
        run |= {"head_branch": head["ref"], "head_repository": head["repo"], **changes}
        return self.event("workflow_run", "refs/heads/main", workflow_run=run)

    def event(self, name, ref, /, **payload):
        return Event(name, ref, {"repository": payloads.repository(self.github.url), **payload})

    def checkout(self, ref):
        """As actions/checkout leaves it with `persist-credentials: false`: one commit deep."""
        clone = Repository.create(self.folder / f"checkout-{next(self.numbers)}")
        clone.git("fetch", "-q", "--no-tags", "--depth=1", self.origin.root.as_uri(), ref)
        clone.git("switch", "-q", "--detach", "FETCH_HEAD")
        clone.git("remote", "add", "origin", f"{self.github.url}/octo/app.git")
        return clone

    def run(self, event, *args, checkout=None, code=0, **env):
        checkout = checkout or self.checkout(event.ref)
        temp = self.folder / f"job-{next(self.numbers)}"
        temp.mkdir()
        files = {name: temp / name for name in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for name, file in files.items():
            file.write_text(json.dumps(event.payload) if name == "EVENT_PATH" else "")
        values = {"EVENT_NAME": event.name, "REF": event.ref, **files, **self.variables(), **env}
        for name, value in values.items():
            self.monkeypatch.setenv(f"GITHUB_{name}", str(value))
        self.monkeypatch.setenv("RUNNER_TEMP", str(temp))
        ran = self.cli(checkout, "ci", *args, code=code)
        summary, outputs = (
            files[name].read_bytes().decode() for name in ("STEP_SUMMARY", "OUTPUT")
        )
        assert TOKEN not in ran.out + ran.err + summary + outputs
        return Job(ran.out + ran.err, summary, read_outputs(outputs), checkout)

    def variables(self):
        return {
            "REPOSITORY": "octo/app",
            "SERVER_URL": self.github.url,
            "API_URL": self.github.api,
            "GRAPHQL_URL": f"{self.github.url}/api/graphql",
            "TOKEN": TOKEN,
        }
