import json
import os
import queue
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import watchfiles

from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo
from freshgraph.operations.watching import Refresher
from freshgraph.refresh import watch as watching
from tests.support.clean import assert_exact
from tests.support.platforms import names_that_are_not_utf8, not_on_windows, posix_signals
from tests.support.repos import BASIC, FRESHGRAPH
from tests.support.waiting import eventually, is_gone

WITH_H = {"a.py": BASIC["a.py"] + "\n\ndef h():\n    return 2\n"}


class Listener:
    """The watcher in a thread, with a refresh that only counts."""

    def __init__(self, repo, quiet_ms):
        self.repo, self.calls, self.said, self.stop = repo, 0, [], threading.Event()
        self.quiet_ms = quiet_ms

    def run(self):
        options = {"stop": self.stop, "quiet_ms": self.quiet_ms, "progress": self.said.append}
        try:
            watching.watch(Repo.discover(self.repo.root), self.refresh, **options)
        except FreshgraphError as error:
            self.said.append(str(error))

    def refresh(self):
        self.calls += 1

    def hears(self, files):
        self.rest()
        before = self.calls
        self.repo.write(files)
        eventually(lambda: self.calls > before)

    def rest(self):
        """Until a whole second has passed with no refresh."""

        def is_still():
            before = self.calls
            time.sleep(1)
            return self.calls == before

        eventually(is_still)


@contextmanager
def listening(repo, quiet_ms=20):
    listener = Listener(repo, quiet_ms)
    thread = threading.Thread(target=listener.run)
    thread.start()
    try:
        eventually(lambda: listener.calls)
        yield listener
    finally:
        listener.stop.set()
        thread.join()


@pytest.mark.parametrize("recursive", [False, True], ids=["linux", "elsewhere"])
def test_deaf_to_output_and_ignored_folders_but_not_to_code(repo, monkeypatch, recursive):
    monkeypatch.setattr(watching, "_ONE_WATCH_COVERS_ALL", recursive)
    noise = ["node_modules/x/y.js", "graphify-out/cache/z", ".pi-map.md", "inner/.git/x", "inner/y"]
    repo.write(
        {".gitignore": "node_modules/\n*.log\n", "logs/a.log": ""} | dict.fromkeys(noise, "")
    )
    with listening(repo) as listener:
        repo.write(dict.fromkeys([*noise, ".git/FETCH_HEAD"], "more"))
        listener.rest()
        assert listener.calls == 1
        listener.hears({"logs/tool.py": ""})


def test_a_burst_is_one_refresh(repo):
    with listening(repo, quiet_ms=400) as listener:
        listener.hears({f"file{number}.py": "" for number in range(50)})
        listener.rest()
        assert listener.calls == 2


def test_folders_that_come_go_and_stop_being_ignored(repo):
    repo.write({".gitignore": "gen/\n", "gen/g.py": "", "old/o.py": ""})
    with listening(repo) as listener:
        shutil.rmtree(repo.root / "old")
        listener.hears({"new/deep/n.py": "", "old/o.py": "", ".gitignore": ""})
        for path in ("new/deep/n.py", "old/o.py", "gen/g.py"):
            listener.hears({path: "x = 1"})


@names_that_are_not_utf8
@pytest.mark.parametrize("name", [b"caf\xe9/x.py", b"na\xefve.py"])
def test_it_polls_where_a_name_is_not_utf8(repo, name):
    repo.write({os.fsdecode(name): ""})
    with listening(repo) as listener:
        repo.write({os.fsdecode(name): "x = 1"})
        assert "looking every two seconds" in eventually(lambda: listener.said)[0]
        listener.hears(WITH_H)


def test_it_polls_when_the_system_has_no_watch_to_spare(repo, monkeypatch):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    with listening(repo) as listener:
        listener.hears(WITH_H)
    assert "watch limit" in listener.said[0]


@not_on_windows("a folder that is in use cannot be removed")
def test_it_ends_when_the_repository_goes(repo):
    with listening(repo) as listener:
        shutil.rmtree(repo.root)
        assert "is gone" in eventually(lambda: listener.said)[0]


def test_only_news_is_told(repo):
    refresher = Refresher(Repo.discover(repo.root), print)
    assert "Published the graph of the working tree" in refresher.refresh().text()
    repo.write({"a.py": BASIC["a.py"]})
    assert refresher.refresh() is None
    repo.write({"freshgraph.toml": "scoop = 1"})
    assert "The refresh failed. freshgraph.toml" in refresher.refresh().text()
    assert refresher.refresh() is None
    repo.write({"freshgraph.toml": None})
    repo.git("add", "--force", "graphify-out/graph.json")
    assert refresher.refresh().outcome == "tracked"
    assert refresher.refresh() is None


@contextmanager
def running(repo, *options, stdout=subprocess.PIPE):
    command = [*FRESHGRAPH, "watch", "--json", "--debounce", "50", *options]
    # A shell's background job ignores Ctrl-C, and would hand that down.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=repo.root, stdout=stdout, stderr=subprocess.PIPE) as child:
        try:
            yield child
        finally:
            child.kill()


@posix_signals
def test_the_command_follows_edits_switches_and_what_others_publish(repo, cli):
    repo.git("branch", "old")
    repo.commit(WITH_H)
    with running(repo) as child:
        lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [*map(lines.put, child.stdout)], daemon=True).start()

        def published(with_h):
            while True:
                event = json.loads(lines.get(timeout=120))
                assert (event["schema"], event["event"]) == (1, "refreshed")
                if ("h()" in repo.labels()) == with_h:
                    return event

        first = published(with_h=True)
        repo.git("switch", "old")
        assert published(with_h=False)["revision"] != first["revision"]
        assert_exact(repo.root)
        repo.write(WITH_H)
        assert published(with_h=True)["revision"] == first["revision"]
        cli(repo, "sync", "--rev", "HEAD")  # as a hook would
        published(with_h=True)
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read()) == (0, b"")


@posix_signals
def test_its_own_log_does_not_feed_it(repo):
    log = repo.root / "watch.log"
    with log.open("wb") as stdout, running(repo, stdout=stdout) as child:
        eventually(log.read_text)
        time.sleep(2)
        child.terminate()
        assert child.wait(60) == 0
    assert len(log.read_text().splitlines()) == 1


@posix_signals
def test_it_ends_with_its_parent_and_takes_its_build_along(repo, own_store):
    def builders():
        return repo.run("pgrep", "-P", str(child.pid), "-f", "engine.child", check=False).stdout

    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as parent,
        running(repo, "--parent", str(parent.pid)) as child,
    ):
        builder = int(eventually(builders))
        os.kill(builder, signal.SIGSTOP)  # so that it cannot finish first
        parent.communicate()
        assert (child.wait(60), child.stdout.read()) == (0, b"")
        assert is_gone(builder)
