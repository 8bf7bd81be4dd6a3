import json

import pytest


def test_saved_results_become_lessons(repo, cli):
    assert "No result has been saved" in cli(repo, "reflect").out
    saved = cli(repo, "query", "test_g", "--save", "useful", "--json")
    assert saved.json["matches"] and "no Graphify of your own" in saved.err
    fix = ("--save", "corrected", "--correction", "--help is in b.py")
    assert "warning" not in cli(repo, "query", *fix, "--", '-g "it"').err
    result = {"question": "Q", "answer": "A", "nodes": ["f", "gone"], "outcome": "useful"}
    cli(repo, "call", "save_result", json.dumps(result))
    assert repo.git("status", "--porcelain") == ""
    answer = cli(repo, "reflect", "--json").json
    lessons = answer["lessons"]
    assert lessons == (repo.root / answer["path"]).read_text()
    assert "`test_g()`" in lessons and "`f()`" in lessons and "--help is in b.py" in lessons
    assert "gone" not in lessons


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ({"question": " "}, "empty"),
        ({"outcome": "corrected"}, "go together"),
        ({"correction": "C"}, "go together"),
        ({"answer": "A" * 30_000}, "longer than"),
    ],
)
def test_results_that_are_refused(repo, cli, result, said):
    arguments = json.dumps({"question": "Q", "answer": "A", **result})
    assert said in cli(repo, "call", "save_result", arguments, code=2).out
    assert not (repo.root / "graphify-out").exists()


def test_a_correction_needs_a_save(repo, cli):
    assert "--save corrected" in cli(repo, "query", "f", "--correction", "C", code=2).err
