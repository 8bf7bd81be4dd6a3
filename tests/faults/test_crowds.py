"""Many processes at once."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from tests.support.clean import assert_exact
from tests.support.repos import Repository

NAMES = ("alpha", "beta", "gamma")


def caller(name):
    return {"caller.py": f"from a import f\n\n\ndef {name}():\n    return f()\n"}


def test_two_syncs_at_once(repo, own_store):
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda _: json.loads(repo.freshgraph("sync", "--json").stdout), range(2))
        assert [result["outcome"] for result in results].count("published") == 1
    assert_exact(repo.root)


def test_eight_worktrees_commit_switch_and_ask_at_once(repo, cli, own_store, tmp_path):
    commits = {name: repo.commit(caller(name)) for name in NAMES}
    cli(repo, "init")
    trees = [Repository(tmp_path / f"tree{number}") for number in range(8)]
    for tree in trees:
        repo.git("worktree", "add", "-q", "--detach", str(tree.root))

    def play(number):
        tree, rng = trees[number], random.Random(number)
        for _ in range(3):
            name = rng.choice(NAMES)
            if rng.random() < 0.5:
                tree.commit(caller(name))
            else:
                tree.git("switch", "-q", "--detach", commits[name])
            hurry = rng.choice([[], ["--no-wait"]])
            answer = json.loads(tree.freshgraph("explain", "f", "--json", *hurry).stdout)
            named = [each for each in NAMES if each in json.dumps(answer["callers"])]
            assert named == [name]

    with ThreadPoolExecutor(len(trees)) as pool:
        list(pool.map(play, range(len(trees))))
    for tree in trees:
        cli(tree, "wait")
        assert_exact(tree.root)
