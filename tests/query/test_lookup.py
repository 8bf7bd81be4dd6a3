"""explain, path and context."""

import os
from collections import deque
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.engine import builder
from freshgraph.errors import FreshgraphError
from freshgraph.operations.query import context
from freshgraph.query import lookup
from freshgraph.query.graph_view import GraphView
from freshgraph.query.shortest_path import neighbours, shortest_path
from tests.support import semantic


def callers(cli, repo, target):
    rows = cli(repo, "explain", target, "--json").json["callers"]
    return [(row["source"]["name"], row["relation"], row["evidence"]) for row in rows]


def test_explain(shop, cli):
    assert cli(shop, "explain", "to_cents").out == (
        "shop/money.py:6  to_cents  (function)\n"
        "    def to_cents(amount)\n\n"
        "    Round an amount to whole cents. Halves go up.\n\n"
        "Used by\n"
        "  hidden/secret.py:5  unlisted\n"
        "  shop/cart.py:21  Cart.total\n"
        "  shop/__init__.py:1  [imports]\n"
        "  tests/test_money.py:5  test_round_amount_to_whole_cents\n\n"
        "Tests\n"
        "  tests/test_money.py\n"
    )


@pytest.mark.parametrize(
    ("target", "caller"),
    [
        ("Store.save", ("Cart.save", "calls", "resolved")),  # through an attribute
        ("TAX_RATE", ("addTax", "uses", "resolved")),  # no node in the graph
        ("even", ("odd", "calls", "resolved")),  # the graph keeps one of these two
        ("odd", ("even", "calls", "resolved")),
        ("Cart", ("GiftCart", "inherits", "resolved")),
        ("GiftCart.__init__", ("gift", "calls", "resolved")),
        ("GiftCart.save", ("checkout", "calls", "inferred")),  # by way of Cart.save
        ("web/page.ts::page", ("web/more.ts", "re_exports", "resolved")),
        ("formatPrice", ("page", "calls", "resolved")),  # a default export, renamed
    ],
)
def test_callers(shop, cli, target, caller):
    assert caller in callers(cli, shop, target)


def test_a_namesake_is_no_caller(shop, cli):
    assert callers(cli, shop, "Cart.save") == [
        ("checkout", "calls", "resolved"),
        ("GiftCart.save", "overrides", "resolved"),
    ]


def test_a_call_on_a_value_of_unknown_type_is_listed_apart(shop, cli):
    assert callers(cli, shop, "total") == [("Cart.save", "calls", "resolved")]
    assert "May be used by\n  shop/views.py:11  preview" in cli(shop, "explain", "total").out


def test_members_callees_and_the_limit(shop, cli):
    cart = cli(shop, "explain", "Cart", "--json").json
    assert [each["name"] for each in cart["members"]] == ["Cart.store", "Cart.total", "Cart.save"]
    assert "Cart.store\n  and 2 more\n" in cli(shop, "explain", "Cart", "--limit", 1).out
    assert cli(shop, "explain", "Cart", "--limit", 0, "--json").json == cart
    cli(shop, "explain", "Cart", "--limit", -1, code=2)
    assert "shop/cart.py:23  Cart.save  [overrides]" in cli(shop, "explain", "GiftCart.save").out
    assert "(function)" in cli(shop, "explain", "gift").out  # it is a folder too
    nested = cli(shop, "explain", "line", "--json").json["callees"]
    assert [row["target"]["name"] for row in nested] == ["addTax"]
    file = cli(shop.root / "shop", "explain", "money.py").out
    assert "Amounts of money." in file and "shop/cart.py:3" in file and "test_money.py" in file


@pytest.mark.parametrize(
    "target", ["shop/cart.py:24", "cart.py::Cart.save", "Cart.save()", "shop_cart_cart_save"]
)
def test_ways_to_name_a_symbol(shop, cli, target):
    if target.islower() and target.isidentifier():
        cli(shop, "sync")  # a node's id comes from a built graph
    assert cli(shop, "explain", target).out.startswith("shop/cart.py:23  Cart.save")


@pytest.mark.parametrize("name", ["save", "emptyOut", "web"])
def test_each_candidate_of_an_ambiguous_name_works(shop, cli, name):
    candidates = cli(shop, "explain", name, "--json", code=3).json["error"]["candidates"]
    assert len({cli(shop, "explain", each).out for each in candidates}) == len(candidates) > 1


def test_a_miss_suggests_near_names(shop, cli):
    assert "shop/views.py::checkout" in cli(shop, "explain", "chekout", code=4).err
    assert "shop/views.py::checkout" in cli(shop, "path", "Cart", "chekout", code=4).err
    cli(shop, "explain", "shop/cart.py::emptyOut", code=4)


def test_any_text_names_a_subject_or_is_refused(shop):
    pieces = ["Cart", "save", "::", "..", "shop", "cart.py", "()", *".:9/ \udcff"]

    @given(st.lists(st.sampled_from(pieces)).map("".join) | st.text().filter(str.isprintable))
    def check(text):
        try:
            subject = lookup.find(view, text)
        except FreshgraphError as error:
            assert error.cause and error.mend
        else:
            assert lookup.find(view, lookup.spelling(view, subject)).key == subject.key

    with shop.workspace() as ws:
        view = GraphView(ws)
        check()


def test_path(shop, cli):
    assert cli(shop, "path", "checkout", "TAX_RATE").out == (
        "4 hops from checkout to TAX_RATE\n"
        "  shop/views.py:7  checkout calls Cart.save (shop/cart.py:23)\n"
        "  shop/cart.py:24  Cart.save calls Cart.total (shop/cart.py:17)\n"
        "  shop/cart.py:19  Cart.total calls addTax (shop/money.py:11)\n"
        "  shop/money.py:12  addTax uses TAX_RATE (shop/money.py:3)\n"
    )
    assert cli(shop, "path", "odd", "odd", "--json").json["hops"] == []


def test_direction(shop, cli):
    assert "No chain" in cli(shop, "path", "to_cents", "Cart.total", code=1).out
    (hop,) = cli(shop, "path", "to_cents", "Cart.total", "--undirected", "--json").json["hops"]
    assert (hop["source"]["name"], hop["target"]["name"]) == ("Cart.total", "to_cents")
    # Both import json, which connects nothing.
    assert not cli(shop, "path", "teardown", "Cart", "--undirected", "--json", code=1).json["hops"]


@pytest.mark.parametrize("directed", [True, False])
def test_every_chain_is_as_short_as_a_plain_search_finds(shop, directed):
    def distance(start, end):
        seen, queue = {start.key: 0}, deque([start])
        while queue:
            here = queue.popleft()
            for _, each in neighbours(view, here, forward=True, backward=not directed):
                if each.key not in seen:
                    seen[each.key] = seen[here.key] + 1
                    queue.append(each)
        return seen.get(end.key)

    with shop.workspace() as ws:
        view = GraphView(ws)
        names = ("checkout", "GiftCart", "TAX_RATE", "odd", "Store.save", "views.py", "to_cents")
        for start, end in permutations([lookup.find(view, name) for name in names], 2):
            steps = shortest_path(view, start, end, directed=directed)
            assert (steps and len(steps)) == distance(start, end)


COMMANDS = [("query", "fresh"), ("explain", "fresh"), ("path", "fresh", "f")]
NEW = {"new.py": "from a import f\n\n\ndef fresh():\n    return f()\n"}


@pytest.mark.parametrize("command", COMMANDS)
def test_reads_follow_the_tree_and_publish_nothing(repo, cli, command):
    repo.write(NEW)
    assert cli(repo, *command, "--json").json["unseen"] == []
    cli(repo, *command, "--rev", "HEAD", code=4)
    added = repo.commit()
    repo.git("reset", "--hard", "HEAD~1")
    cli(repo, *command, code=4)
    assert "new.py:" in cli(repo, *command, "--rev", added).out
    assert not (repo.root / "graphify-out").exists()


@pytest.mark.parametrize("synced", [False, True])
def test_questions_about_analysed_code_build_nothing(repo, cli, own_store, monkeypatch, synced):
    repo.commit({"run.sh": "go() { echo; }\ngo\n", "schema.sql": "CREATE TABLE t (a int);\n"})
    if synced:
        cli(repo, "sync")
    monkeypatch.setattr(builder, "build", lambda *_, **__: pytest.fail("built"))
    repo.write({**NEW, "test_b.py": None})
    for command in COMMANDS:
        assert cli(repo, *command, "--json").json["unseen"] == []
    assert callers(cli, repo, "g") == []
    cli(repo, "explain", "frehs", code=4)
    with repo.workspace() as ws:
        assert "fresh (new.py:5)" in context(ws, ["f"]).notes["f"]


def test_only_code_that_graphify_resolves_waits_for_a_build(make_repo, cli, own_store):
    repo = make_repo({"a.rb": "def pay\nend\n\ndef buy\n  pay()\nend\n", "b.py": "x = 1\n"})
    hurried = cli(repo, "explain", "pay", "--no-wait").out
    assert "buy  [uses, by name only]" in hurried and "not yet seen changes to a.rb" in hurried
    assert cli(repo, "query", "pay", "--json").json["unseen"] == ["a.rb"]
    assert callers(cli, repo, "pay") == [("buy", "calls", "resolved")]
    assert cli(repo, "query", "pay", "--json").json["unseen"] == []


def test_the_semantic_layer_is_part_of_every_answer(repo, cli):
    cli(repo, "sync")
    semantic.enrich(repo)
    assert "a.py  The answer  (concept, from a model)" in cli(repo, "query", "answers").out
    assert ("The answer", "explains", "semantic") in callers(cli, repo, "g")
    assert "The answer explains g (b.py:4)  [from a model]" in cli(repo, "path", "idea", "f").out
    assert "The answer" in cli(repo, "explain", "the anser", code=4).err
    repo.write({"a.py": "def f():\n    return 2\n"})
    assert "source changed since" in cli(repo, "explain", "the answer").out


def test_the_scope_holds_but_tests_may_lie_outside_it(shop, cli):
    shop.write({"freshgraph.toml": 'scope = ["shop/"]\n'})
    answer = cli(shop, "explain", "to_cents", "--json").json
    assert {row["path"] for row in answer["callers"]} == {"shop/cart.py", "shop/__init__.py"}
    assert answer["tests"] == ["tests/test_money.py"]
    cli(shop, "query", "refund", code=4)
    cli(shop, "explain", "formatPrice", code=4)


def test_notes(shop, cli):
    cli(shop, "explain", "Cart")
    with shop.workspace() as ws:
        targets = ["shop/money.py", "addTax", "save", "nothing", "shop/lonely.py", ""]
        found = context(ws, targets).notes
    assert found.keys() == {"shop/money.py", "addTax"}
    assert "used by: shop/" in found["shop/money.py"] and "test_money.py" in found["shop/money.py"]
    assert found["addTax"].startswith("addTax (shop/money.py:11)\n  used by: Cart.total")


def test_a_docstring_cannot_steer_the_terminal(repo, cli):
    repo.write({"a b.py": 'def loud():\n    """Red \x1b[31m."""\n'})
    for command in ("query", "explain"):
        out = cli(repo, command, "loud").out
        assert "a b.py:1" in out and "Red \\x1b[31m" in out


def test_explain_imports_nothing_heavy(repo, cli):
    cli(repo, "explain", "f")
    traced = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    imports = {
        line.split()[-1] for line in repo.freshgraph("explain", "f", env=traced).stderr.splitlines()
    }
    assert "freshgraph.query.graph_view" in imports
    assert not imports & {"pydantic", "rich", "networkx", "graphify", "asyncio", "packaging"}


def test_a_class_is_not_listed_beside_the_member_that_makes_the_link(make_repo, cli):
    user = "from a import Part\n\n\nclass Whole:\n    part: Part = Part()\n"
    repo = make_repo({"a.py": "class Part: ...\n", "b.py": user})
    callers = cli(repo, "explain", "Part", "--json").json["callers"]
    assert [row["source"]["name"] for row in callers] == ["Whole.part"]
