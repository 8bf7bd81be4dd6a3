"""Answers far longer than anyone reads are cut, under the caps on memory and CPU time."""

import json

from tests.faults.capped import answer, capped, hollow, only_on_linux
from tests.github.standin import GitHub
from tests.github.world import World, read_outputs
from tests.support.loopback import serve

pytestmark = only_on_linux


def each(template, count):
    return "".join(template.format(n=n) for n in range(count))


def call(repo, tool, **arguments):
    done = capped(repo, "call", tool, json.dumps(arguments))
    assert done.returncode == 0, done.stdout + done.stderr
    reply = json.loads(done.stdout)
    return reply["content"][0]["text"], reply["structuredContent"]


def test_thousands_of_dependents_stop_the_walk_and_cut_a_reply(repo):
    users = each("def user{n}(): f()\ndef outer{n}(): user{n}()\n", 2000)
    repo.commit({"users.py": "from a import f\n" + users})
    report = answer(repo, "affected", "f")
    assert {row["depth"] for row in report["affected"]} == {1}
    assert "followed for 1 step only" in report["notes"][0]
    assert [test["path"] for test in report["tests"]] == ["test_b.py"]
    _, data = call(repo, "affected", targets=["f"])
    assert (len(json.dumps(data)) < 257 * 1024, "affected" in data["truncated"]) == (True, True)


def test_the_safe_set_covers_every_changed_symbol(repo):
    test = "from many import f599\n\n\ndef test_last():\n    f599()\n"
    repo.commit({"many.py": each("def f{n}(): return 1\n", 600), "test_last.py": test})
    repo.write({"many.py": each("def f{n}(): return 2\n", 600)})
    report = answer(repo, "affected")
    assert len(report["changed"]) == 600
    assert [test["path"] for test in report["tests"]] == ["test_last.py"]


def test_only_so_many_imports_and_documents_are_searched(repo):
    documents = {f"docs/{n:04}.rst": f"{n}: see `load_key`\n" for n in range(2050)}
    parts = {f"part{n}.py": "import hub\n" for n in range(300)}
    repo.commit({"hub.py": "def load_key(): return 1\n", **parts, **documents})
    repo.write({"hub.py": each("import part{n}\n", 300) + "def load_key(): return 2\n"})
    report = answer(repo, "affected")
    assert len(report["cycles"]) == 200
    assert sum(row["relation"] == "mentions" for row in report["affected"]) == 2000


def test_long_docstrings_signatures_questions_and_lists_are_cut(repo):
    wordy = f'def wordy({each("p{n}, ", 200)}):\n    """{"Word. " * 100_000}"""\n'
    repo.commit({"wordy.py": wordy + each("def " + "long" * 30 + "{n}(): ...\n", 500)})
    symbol = answer(repo, "explain", "wordy")["symbol"]
    assert (len(symbol["purpose"]), len(symbol["signature"])) == (2000, 400)
    found = answer(repo, "query", "wordy " + each("w{n} ", 15_000))
    assert found["matches"][0]["path"] == "wordy.py"
    text, _ = call(repo, "explain", target="wordy.py", limit=0)
    assert (len(text) < 48_100, text.endswith("were cut. Ask for less.]")) == (True, True)


def test_hints_fit_their_sizes(repo):
    source = f'"""{"Many words " * 1000}"""\n' + each("def name{n}(): ...\n", 3)
    repo.commit({f"{folder}file{n}.py": source for folder in ("", "wide/") for n in range(150)})
    answer(repo, "hints", "init")
    root, wide = (
        [(repo.root / folder / name).stat().st_size for name in (".pi-map.index.md", ".pi-map.md")]
        for folder in ("", "wide")
    )
    assert (sum(root) < 8000, wide[0] <= 4000, 8000 < wide[1] <= 12_000) == (True, True, True)


def test_a_model_gets_the_start_of_a_file_and_its_long_reply_is_dropped(repo):
    repo.write({"long.md": "A line of text.\n" * 10_000})
    with serve(lambda *_: (200, "application/json", " " * 20_000_000)) as (url, requests):
        options = "--describe", "--base-url", url, "--model", "m"
        done = capped(repo, "hints", "init", *options, no_proxy="127.0.0.1")
    assert "larger than 1 MiB" in done.stdout + done.stderr, done.stderr
    assert max(len(body) for _, body in requests) < 15_000


def test_a_generators_output_is_not_reported_to_an_agent(repo):
    _, before = call(repo, "agent_edits")
    repo.write({"a.py": "", **{f"made/{n}.py": f"x = {n}\n" for n in range(400)}})
    hollow(repo.root / "made/huge.py")
    _, check = call(repo, "agent_edits", since=before["mark"])
    assert (check["changed"], check["note"]) == (True, "")


def test_a_huge_pull_request_fits_githubs_limits(tmp_path):
    with GitHub() as github:
        world = World(tmp_path, github)
        name = "long_" * 20 + "{n}"
        user = each(f"from many import {name}\n", 500)
        tests = {f"test_{n}.py": "import user\ndef test(): user.x\n" for n in range(300)}
        world.origin.commit({"many.py": each(f"{name} = {{n}}\n", 500), "user.py": user, **tests})
        event = world.pull_request({"many.py": ""})
        files = {name: tmp_path / name for name in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        files["EVENT_PATH"].write_text(json.dumps(event.payload))
        values = {"EVENT_NAME": event.name, "REF": event.ref, **files, **world.variables()}
        env = {f"GITHUB_{name}": str(value) for name, value in values.items()}
        env |= {"RUNNER_TEMP": str(tmp_path), "no_proxy": "127.0.0.1"}
        done = capped(world.checkout(event.ref), "ci", "--shards=256", **env)
    assert done.returncode == 0, done.stderr
    (comment,) = github.bodies()
    assert ("500 breaks" in comment, len(comment) <= 65_536) == (True, True)
    assert files["STEP_SUMMARY"].stat().st_size <= 1024 * 1024
    assert len(json.loads(read_outputs(files["OUTPUT"].read_text())["matrix"])["include"]) == 256
