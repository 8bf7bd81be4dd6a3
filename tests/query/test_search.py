import re
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.query import search, text_index
from freshgraph.query.graph_view import GraphView
from freshgraph.query.question import MOST_WORDS, parse
from freshgraph.query.ranking import score
from freshgraph.query.render import CHARACTERS_PER_TOKEN
from freshgraph.query.text_index import Fields
from freshgraph.query.words import words


def names(cli, repo, *arguments):
    return [match["name"] for match in cli(repo, "query", "--json", *arguments).json["matches"]]


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("what adds the taxes?", "addTax"),  # split identifiers, and stems
        ("add_tax", "addTax"),
        ("what does a customer buy", "Cart"),  # a docstring
        ("views", "shop/views.py"),  # a path
        ("tear down", "teardown"),
        ("größe", "teardown"),
        ("购物车", "teardown"),
        ("refund", "Refund policy"),
        ("empty out", "emptyOut"),  # a language with no outline
        ("round an amount to whole cents", "to_cents"),
        ("the test that rounds an amount to whole cents", "test_round_amount_to_whole_cents"),
        ('"tax" AND (add* NEAR -x) col:umn ^; DROP TABLE', "addTax"),
    ],
)
def test_the_best_match(shop, cli, question, best):
    assert names(cli, shop, question)[0].endswith(best)


def test_rows_say_where_what_and_how_they_connect(shop, cli):
    lines = cli(shop, "query", "whole", "cents").out.splitlines()
    assert lines[:3] == [
        "shop/money.py:6  to_cents",
        "    def to_cents(amount)",
        "    Round an amount to whole cents.",
    ]
    assert "  shop/cart.py:21  Cart.total calls to_cents (shop/money.py:6)" in lines
    rows = [line for line in lines if line not in ("", "Links") and not line.startswith("    ")]
    assert all(re.match(r" *\S+:\d+", row) for row in rows)


def test_the_budget_holds(shop, cli):
    question = "cart money amount save total cents price"
    sizes = [len(cli(shop, "query", question, "--budget", n).out) for n in (100, 200, 2000)]
    assert (
        sizes[0] <= 100 * CHARACTERS_PER_TOKEN < sizes[1] <= 200 * CHARACTERS_PER_TOKEN < sizes[2]
    )
    assert "raise the budget" in cli(shop, "query", question, "--budget", 100).out
    assert cli(shop, "query", question, "--json").json["more"] is False


def test_within_a_folder(shop, cli):
    assert names(cli, shop, "cents", "--within", "tests") == ["test_round_amount_to_whole_cents"]
    assert names(cli, shop.root / "shop", "cents", "--within", "cart.py") == ["Cart.total"]
    assert "no file in 'sho'" in cli(shop, "query", "cents", "--within", "sho", code=4).err


def test_misses_and_bad_questions(shop, cli):
    assert cli(shop, "query", "chekout", "--json", code=4).json["error"]["candidates"] == [
        "checkout"
    ]
    assert "Try other words" in cli(shop, "query", "?!*", code=4).err
    assert "empty" in cli(shop, "query", " ", code=2).err
    assert "100 or more" in cli(shop, "query", "tax", "--budget", 5, code=2).err
    cli(shop, "query", "--within", "hidden", "unlisted", code=4)  # .graphifyignore holds


def test_ranked_files(shop):
    with shop.workspace() as ws:
        hits = search.ranked_files(GraphView(ws), "cents", limit=2)
        assert search.ranked_files(GraphView(ws), "***") == []
    assert len(hits) == 2 and (hits[0].path, hits[0].names) == ("shop/money.py", ["to_cents"])


def test_words():
    assert words("getHTTPResponse") == ["get", "http", "response", "gethttpresponse"]
    assert words("__parseURLs2 a.b") == ["parse", "urls", "2", "parseurls2", "a", "b"]
    assert words("ÄpfelZählen") == words("A\u0308pfel_za\u0308hlen")
    assert [term.word for term in parse("is it").terms] == ["is", "it"]
    assert len(parse(" ".join(f"w{n}" for n in range(5000))).terms) == MOST_WORDS


def look_up(folder, texts, question, log=None):
    def read(paths):
        if log is not None:
            log.extend(paths)
        return [(path, [Fields(name=path), Fields(prose=texts[path])]) for path in paths]

    keys = {path: f"{path} {text}" for path, text in texts.items()}
    terms = parse(question).terms
    found = text_index.look_up(folder, keys, read, sorted({f for t in terms for f in t.forms}))
    return {path: each for (path, _), each in score(found, terms, lambda _: 1).entries.items()}


TEXTS = {f"file{n}": f"apple {'pear ' * (n % 4)} filler{n}" for n in range(60)}


@given(st.text())
def test_any_text_is_just_words(tmp_path, text):
    found = look_up(tmp_path, {"one": f"{text} needle", "two": "hay"}, f"needle {text}")
    assert "one" in found


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("verification", "verify"),  # a noun for a verb
        ("who is signed in?", "login"),  # a phrase
        ("where is it parsed?", "parser"),  # a longer word with the same root
        ("crash", "panic"),
    ],
)
def test_a_word_finds_its_relatives(tmp_path, question, word):
    assert list(look_up(tmp_path, {"one": word, "two": "hay"}, question)) == ["one"]


def test_get_is_searched_for_only_where_it_may_be_a_name():
    def is_searched(text):
        return "get" in [term.word for term in parse(text).terms]

    assert not is_searched("How does a repository get cloned?")
    assert all(map(is_searched, ["What does app.get() do?", "Is GET cached?", "cache get or set"]))


def test_ranking_ignores_what_else_was_indexed(tmp_path):
    look_up(tmp_path / "used", {f"other{n}": "pear pear" for n in range(15)}, "pear")
    look_up(tmp_path / "used", dict(reversed(TEXTS.items())), "pear")
    fresh = look_up(tmp_path / "fresh", TEXTS, "apple pear")
    assert len(fresh) == 60 and look_up(tmp_path / "used", TEXTS, "apple pear") == fresh


def test_only_changed_files_are_read_and_the_file_stays_small(tmp_path):
    texts = {path: " ".join(f"{path}word{n}" for n in range(200)) for path in TEXTS}
    look_up(tmp_path, texts, "apple")
    first, log = (tmp_path / text_index.FILE_NAME).stat().st_size, []
    look_up(tmp_path, {**texts, "file1": "new"}, "apple", log)
    assert log == ["file1"]
    for commit in range(50):
        for n in range(5):
            texts[f"file{(commit * 5 + n) % 60}"] += f" edit{commit}"
        assert len(look_up(tmp_path, texts, "edit")) == min(60, commit * 5 + 5)
    assert (tmp_path / text_index.FILE_NAME).stat().st_size < 2 * first


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data.replace(b"pear", b"peer")],
)
def test_damage_heals(tmp_path, damage):
    right, file = look_up(tmp_path, TEXTS, "pear"), tmp_path / text_index.FILE_NAME
    damaged = damage(file.read_bytes())
    assert damaged != file.read_bytes()
    file.write_bytes(damaged)
    assert look_up(tmp_path, TEXTS, "pear") == right
    assert look_up(tmp_path, TEXTS, "pear", log := []) == right and log == []


def test_it_answers_where_it_cannot_write(tmp_path):
    (tmp_path / "file").touch()
    assert look_up(tmp_path / "file/in", TEXTS, "pear") == look_up(tmp_path, TEXTS, "pear")


def test_an_sqlite_without_fts5_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(text_index, "_SCHEMA", text_index._SCHEMA.replace("fts5", "fts9"))
    with pytest.raises(FreshgraphError, match="FTS5") as caught:
        look_up(tmp_path, TEXTS, "pear")
    assert isinstance(caught.value.__cause__, sqlite3.OperationalError)
