"""Literals, routes, flows and source, on a small web application."""

import pytest

from freshgraph.query.render import CHARACTERS_PER_TOKEN

STEPS = "".join(f"    step_{number} = compute({number})\n" for number in range(200))
APP = {
    "app/db.py": "def open_database():\n    return object()\n",
    "app/users.py": """\
import os

from app.db import open_database


def find_user(name):
    return open_database()


def authenticate(name):
    if not find_user(name):
        raise ValueError(f"No account is called {name}, try again")


def home():
    return os.environ.get("APP_HOME_DIR")


def app_home_dir_of_account(parser):
    # Accounts are swept at midnight.
    parser.add_argument("--dry-run")
""",
    "app/web.py": """\
from fastapi import APIRouter, FastAPI

from app.users import authenticate

router = APIRouter(prefix="/orders")


@router.get("/{id}")
def show(id):
    authenticate(id)


@router.put("/{id}")
def amend(id):
    return id


app = FastAPI()


@app.get("/")
def welcome():
    pass


app.include_router(router, prefix="/api")
""",
    "app/long.py": f"def lengthy():\n{STEPS}    raise OSError('the disk has vanished')\n",
    "app/pages.py": """\
from flask import render_template


def gate():
    return render_template("gate.html")
""",
    "app/templates/gate.html": """\
{% extends "frame.html" %}
<p class="dialog">We have posted a secret
   number to your house.</p>
""",
    "app/templates/frame.html": "<main></main>\n",
    "app/templates/mail/frame.html": "<table></table>\n",
    "web/basket.ts": "export function viewBasket(id) {\n  return fetch(`/api/orders/${id}`)\n}\n",
    "app/client.gen.ts": "export function findUser() {}\n",
    "tests/fixtures/find.py": "def find_user():\n    pass\n",
    **{f"app/drivers/{name}.py": "def flush_queue():\n    pass\n" for name in "abcde"},
}


@pytest.fixture
def app(make_repo):
    return make_repo(APP)


def ask(cli, repo, text, *options):
    return cli(repo, "query", "--json", *options, "--", text).json


def test_the_words_of_a_template_find_it_and_its_view(app, cli):
    page, view, *_ = ask(cli, app, "We have posted a secret number to your house")["matches"]
    assert (page["path"], view["name"]) == ("app/templates/gate.html", "gate")
    cli(app, "query", "dialog", code=4)  # markup is no text


def test_a_template_is_explained_by_its_view_and_what_it_extends(app, cli):
    text = cli(app, "explain", "app/templates/gate.html").out
    assert "app/pages.py:5  gate" in text
    assert "app/templates/frame.html" in text
    assert "mail/frame.html" not in text


def test_the_best_match(app, cli):
    best = {
        "APP_HOME_DIR": "home",
        "--dry-run": "app_home_dir_of_account",
        "No account is called bob, try again": "authenticate",  # a message with its value
        "swept at midnight": "app_home_dir_of_account",
        "auth": "authenticate",
        "open / close the database": "open_database",  # no route
        "where is the db opened?": "open_database",
        "PUT /api/orders/42": "amend",
        "what serves GET /orders/{id}?": "show",
    }
    assert {text: ask(cli, app, text)["matches"][0]["name"] for text in best} == best
    assert ask(cli, app, "find user")["matches"][0]["path"] == "app/users.py"
    assert 'line 16: return os.environ.get("APP_HOME_DIR")' in cli(app, "query", "APP_HOME_DIR").out


def test_routes_are_shown_and_follow_an_edit(app, cli):
    assert "    Handles PUT /api/orders/{id}\n" in cli(app, "explain", "amend").out
    app.write({"app/web.py": APP["app/web.py"].replace('"/api"', '"/v2"')})
    assert ask(cli, app, "amend")["matches"][0]["entry_points"] == ["PUT /v2/orders/{id}"]


def test_a_question_about_flow_gets_chains(app, cli):
    found = ask(cli, app, "How does auth flow to the database?")
    (chain,) = found["chains"]
    names = [chain[0]["source"]["name"], *(link["target"]["name"] for link in chain)]
    assert names == ["show", "authenticate", "find_user", "open_database"]
    assert ask(cli, app, "auth database")["chains"] == []
    chains = ask(cli, app, "How does the basket reach the database?")["chains"]
    assert [chains[0][0][end]["name"] for end in ("source", "target")] == ["viewBasket", "show"]


def test_namesakes_are_folded_and_a_weak_match_says_so(app, cli):
    found = ask(cli, app, "flush queue")
    assert [len(match["namesakes"]) for match in found["matches"]] == [4] and not found["weak"]
    said = cli(app, "query", "kubernetes ingress certificate queue").out
    assert said.startswith("Weak match: no code has 'kubernetes', 'ingress', 'certificate'.")


def test_source_keeps_the_budget_and_the_line_that_was_asked_for(app, cli):
    match = ask(cli, app, "open database", "--source")["matches"][0]
    assert (match["source"], match["end_line"]) == (APP["app/db.py"].rstrip(), 2)
    assert ask(cli, app, "open database")["matches"][0]["source"] is None
    for command, text in (("query", "the disk has vanished"), ("explain", "lengthy")):
        out = cli(app, command, text, "--source", "--budget", 400).out
        assert len(out) <= 400 * CHARACTERS_PER_TOKEN
        assert "| def lengthy():" in out and " left out]" in out
        assert ("|     raise OSError(" in out) == (command == "query")


def test_path_takes_plain_words_and_says_what_for(app, cli):
    lines = cli(app, "path", "GET /api/orders/7", "the db").out.splitlines()
    assert lines[:3] == [
        "Took 'GET /api/orders/7' for show (app/web.py:9).",
        "Took 'the db' for open_database (app/db.py:1).",
        "3 hops from show to open_database",
    ]
    cli(app, "path", "show", "open_databse", code=4)


def test_source_has_plain_line_ends_and_cannot_steer_a_terminal(make_repo, cli):
    repo = make_repo({"a.py": "def blink():\r\n    return '\x1b[2J'\r\n"})
    assert "\r" not in ask(cli, repo, "blink", "--source")["matches"][0]["source"]
    assert "\x1b" not in cli(repo, "explain", "blink", "--source").out
