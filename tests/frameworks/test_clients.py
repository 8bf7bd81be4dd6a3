"""Routes as targets, the code that requests them, and templates that are named by a string."""

from unittest import mock

import pytest

from freshgraph.index.addresses import serving
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.python.frameworks.fastapi import FastAPI
from freshgraph.languages.registry import dialect_of, language_of
from tests.support.change import project

SHOP = project("""
    --- api/app.py
    from fastapi import FastAPI
    app = FastAPI()
    def price(): return 5
    @app.get("/api/items/{id}")
    def read_item(id): return price()
    @app.get("/api/items/new")
    def blank_item(): ...
    @app.delete("/api/items/{id}")
    def delete_item(id): ...
    --- edge/server.js
    const app = require("express")();
    app.get("/health", (req, res) => res.end("well"));
    app.get("/ready", (req, res) => res.end());
    function version(req, res) { res.end("one"); }
    app.get("/version", version);
    --- web/client.ts
    export const load = (id: string) => fetch(`/api/items/${id}?full=1`);
    export const blank = () => fetch("/api/items/new");
    export const erase = (id: string) => fetch("/api/items/" + id, { method: "DELETE" });
    export const ping = () => fetch("/health");
    export const theirs = () => fetch("https://example.com/api/items/1");
    --- web/page.ts
    import { load } from "./client";
    export function show() { return load("1"); }
""")


def test_a_change_in_the_backend_names_its_callers_in_the_frontend(make_repo, report_of, users):
    repo = make_repo(SHOP)
    rows = report_of(repo, "api/app.py", "5", "6").affected
    assert [(row.name, row.relation, row.evidence) for row in rows] == [
        ("read_item", "calls", "resolved"),
        ("load", "requests", "inferred"),
        ("show", "calls", "inferred"),
    ]
    assert users(repo, "edge/server.js", "well", "ill") == {"ping"}
    assert users(repo, "api/app.py", 'delete("/api/items/', 'delete("/api/old/') == {"erase"}
    rows = report_of(repo, "edge/server.js", "one", "two").affected
    assert [row.relation for row in rows] == ["uses"]  # registering a route is no request


def test_a_route_is_a_target(make_repo, cli):
    repo = make_repo(SHOP)
    for target in ("GET /api/items/{id}", "GET /items/:id", "get /api/items/7"):
        report = cli(repo, "affected", target, "--json").json
        assert [row["name"] for row in report["changed"]] == ["read_item"]
    report = cli(repo, "affected", "GET /health", "--json").json
    assert [row["label"] for row in report["entry_points"]] == ["GET /health"]
    assert "Handles DELETE /api/items/{id}" in cli(repo, "explain", "DELETE /items/1").out
    refusal = cli(repo, "affected", "GET /api/itms/{id}", code=4).err
    assert "No route serves" in refusal
    assert "GET /api/items/{id}" in refusal


@pytest.mark.parametrize(
    ("path", "code", "request_"),
    [
        ("a.ts", "client.put<A, B>({ url: '/items/{id}', ...rest })", ("PUT", "/items/…")),
        ("a.js", "axios({ url: `${base}/items`, method: 'post' })", ("POST", "…/items")),
        ("a.js", "const API = '/api'; api.get(API + '/a', { url: '/b' })", ("GET", "/api/a")),
        ("a.js", "fetch('http://localhost:8000/a', { method })", ("", "/a")),
        ("a.py", "url = '/a/%s/b' % code\nself.client.post(url)", ("POST", "/a/…/b")),
        ("a.py", "httpx.request('PATCH', f'{ROOT}/a/{id}')", ("PATCH", "…/a/…")),
        ("a.py", "@app.get('/a')\ndef a(): ...", None),
        ("a.js", "app.get('/a', () => {}); // fetch('/b')", None),
    ],
)
def test_requests(path, code, request_):
    found = language_of(path).requests(dialect_of(path), code)
    assert [each[:2] for each in found] == ([request_] if request_ else [])


def test_a_client_may_leave_out_only_a_base_url():
    labels = ["GET /api/v1/users/me", "GET /api/v1/users/<int:id>", "ANY /login/token/"]
    assert serving(labels, "GET", "/users/me") == {labels[0]}
    assert serving(labels, "", "…/users/…") == {labels[1]}
    assert serving(labels, "POST", "/login/token") == {labels[2]}
    assert serving(labels, "POST", "…/token") == serving(labels, "PUT", "/users/me") == set()


def test_a_route_does_not_affect_the_others_of_its_router(make_repo, reached):
    files = project("""
        --- app.ts
        import { Hono } from "hono";
        const named = (c) => c.text("named");
        const app = new Hono().get("/a", named)
          .get("/b", (c) => c.text("inline"));
        app.get("/c", (c) => c.text("c"));
    """)
    repo = make_repo(files)
    assert reached(repo, "app.ts", '"named"', "1") == {"GET /a": "changed"}
    assert reached(repo, "app.ts", '"inline"', "1") == {"GET /b": "changed"}


def test_a_syntax_error_removes_no_route(make_repo, reached):
    changes = reached(make_repo(SHOP), "api/app.py", "FastAPI()", "FastAPI(")
    assert "removed" not in changes.values()


VIEWS = project("""
    --- views/partials/foot.ejs
    Bye
    --- views/home.ejs
    <%- include("partials/foot") %>
    --- app.js
    const app = require("express")();
    app.get("/", (req, res) => res.render("home"));
    app.get("/plain", (req, res) => res.end());
    --- src/main/resources/templates/fragments/layout.html
    <p th:fragment="layout">Clinic</p>
    --- src/main/resources/templates/pets/list.html
    <html th:replace="~{fragments/layout :: layout}"></html>
    --- src/main/java/Pets.java
    import org.springframework.stereotype.Controller;
    import org.springframework.web.bind.annotation.GetMapping;
    @Controller
    class Pets { @GetMapping("/pets") String list() { return "pets/list"; } }
""")


def test_views_lead_through_their_includes_to_routes(make_repo, reached):
    repo = make_repo(VIEWS)
    assert reached(repo, "views/partials/foot.ejs", "Bye", "Ciao") == {"GET /": "affected"}
    layout = "src/main/resources/templates/fragments/layout.html"
    assert reached(repo, layout, "Clinic", "Vet") == {"GET /pets": "affected"}


def test_stored_routes_are_reused_only_while_all_that_they_rest_on_is_the_same(make_repo):
    files = project("""
        --- app.py
        from fastapi import FastAPI
        from paths import ROOT
        app = FastAPI()
        @app.get(ROOT)
        def home(): ...
        --- paths.py
        ROOT = "/a"
        --- other.py
        value = 1
    """)
    repo = make_repo(files)

    def labels():
        with repo.workspace() as ws:
            return [each.label for each in CodeIndex(ws, ws.worktree()).routes.entries]

    assert labels() == ["GET /a"]
    repo.write({"other.py": "value = 2\n"})
    with mock.patch.object(FastAPI, "entry_points", side_effect=AssertionError):
        assert labels() == ["GET /a"]
    repo.write({"paths.py": 'ROOT = "/b"\n'})
    assert labels() == ["GET /b"]
    repo.write({"other.py": 'from app import app\n@app.put("/c")\ndef save(): ...\n'})
    assert labels() == ["GET /b", "PUT /c"]
