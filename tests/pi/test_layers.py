"""Context under search results, checks after edits, and the state behind them."""

import json

from tests.pi.model import call
from tests.support.programs import need
from tests.support.repos import BASIC
from tests.support.waiting import eventually

MARK = "[freshgraph]"


def edit(path, old, new):
    return call("edit", path=path, edits=[{"oldText": old, "newText": new}])


def test_search_results_gain_context_once_per_file(start, make_repo, cli):
    chain = {f"pkg/m{n}.py": f"from a import f\n\n\ndef m{n}():\n    f()\n" for n in range(12)}
    repo = make_repo({**BASIC, **chain})
    cli(repo, "sync")
    path = ":".join([str(need("rg").parent), str(need("fd").parent), start.env["PATH"]])
    pi = start(repo, "--tools", "+grep,+find", env={"PATH": path}, nudge=True)
    read, again, grep, find, bash, echo, failed, broad, broad_again = pi.use(
        call("read", path="b.py"),
        call("read", path="b.py"),
        call("grep", pattern="def m1\\b", path="pkg"),
        call("find", pattern="m2.py", path="pkg"),
        call("bash", command="cd pkg && grep -rn 'def m3' ."),
        call("bash", command="echo a.py"),
        call("bash", command="grep nothing a.py"),
        call("bash", command="grep -rlZ import pkg"),
        call("bash", command="grep -rl import pkg"),
    )
    assert read.startswith(BASIC["b.py"])
    assert "b.py\n  used by: test_b.py\n  uses: a.py\n  tests: test_b.py" in read
    assert again == BASIC["b.py"]
    assert "pkg/m1.py\n  uses: a.py" in grep
    assert "pkg/m2.py\n  uses: a.py" in find
    assert "pkg/m3.py\n  uses: a.py" in bash
    assert MARK not in echo + failed
    assert broad_again.count("uses: a.py") == 3
    assert (broad + broad_again).count("That search spans 12 files. graphify_query") == 1

    assert "is off" in pi.command("/graphify-toggle-augment")
    assert pi.use(call("read", path="a.py")) == [BASIC["a.py"]]
    assert "is on" in pi.command("/graphify-toggle-augment")

    # It follows an edit without a build.
    repo.write({"a_late.py": "from a import f\n"})
    (note,) = pi.use(call("read", path="a.py"))
    assert "used by: a_late.py" in note and "has not seen" not in note
    with repo.workspace() as ws:
        assert ws.known(ws.worktree()) is None

    # A failure leaves the result as it is.
    repo.write({"freshgraph.toml": "not toml"})
    assert pi.use(call("read", path="test_b.py")) == [BASIC["test_b.py"]]


def test_a_slow_look_up_and_layers_that_are_off_leave_results_alone(start, built):
    off = {"checkAfterEdit": False, "refreshAfterEdit": False}
    pi = start(built, backend="cli", augmentTimeoutMs=1, **off)
    read, edited, _ = pi.use(
        call("read", path="b.py"), edit("a.py", "def f", "def h"), call("bash", command="sleep 2")
    )
    assert read == BASIC["b.py"]
    assert MARK not in edited
    eventually(lambda: not pi.descendants())
    assert "h()" not in built.labels()


def test_an_edit_is_told_what_it_broke_and_what_to_test(start, built):
    pi = start(built)
    broke, unrelated, mended, idle, removed, unparsed = pi.use(
        edit("a.py", "def f", "def h"),
        call("write", path="test_c.py", content="def test_c():\n    assert 2\n"),
        call("write", path="b.py", content=BASIC["b.py"].replace(" f\n", " h as f\n")),
        call("bash", command="true"),
        call("bash", command="rm b.py"),
        call("write", path="a.py", content="def h(:\n"),
    )
    assert "This change broke" in broke
    assert "`b.py:1` still imports it" in broke
    assert "test_b.py" in broke
    assert "test_c.py" not in broke
    assert "broke" not in unrelated + mended
    assert "test_c.py" in unrelated
    assert MARK not in idle
    assert "`test_b.py:1`" in removed
    assert "Not checked: a.py" in unparsed

    # The graph follows in the background.
    both = [call("write", path=f"{n}.py", content=f"def {n}():\n    pass\n") for n in ("p", "q")]
    pi.prompt(both)
    while "q()" not in built.labels():
        pi.until(lambda event: '"cause":"edit"' in event.get("statusText", ""), len(pi.events))


def test_state_follows_the_sessions_tree(start, built):
    pi = start(built, backend="cli")
    pi.prompt(call("read", path="b.py"))
    fork = pi.send("get_entries")["leafId"]
    assert MARK in pi.use(call("read", path="a.py"))[0]
    checkpoint = pi.ended()["read"]["result"]["details"]["freshgraph"]
    assert (checkpoint["version"], checkpoint["annotated"]) == (1, ["a.py"])

    pi.command(f"/go-to {fork}")
    b, a = pi.use(call("read", path="b.py"), call("read", path="a.py"))
    assert MARK not in b
    assert MARK in a

    # A new instance of the extension knows all that the old one did.
    pi.command("/load-again")
    request = pi.prompt(call("read", path="a.py"), call("read", path="test_b.py"))
    assert [MARK in result for result in request.results()[-2:]] == [False, True]
    assert request.text.count("Code graph revision") == 1
    assert request.text.count("no hint files") == 1
    assert "Prefer graphify_query" in request.system
    assert json.dumps(pi.send("get_commands")).count('"graphify-status"') == 1
