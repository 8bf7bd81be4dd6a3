"""What a change reaches through Python's frameworks."""

import pytest

from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace
from tests.support.change import project

API = project("""
    --- auth.py
    from typing import Annotated
    from fastapi import Depends
    def e(): return "deep"
    def d(): return e()
    def c(): return d()
    def b(): return c()
    def who(): return b()
    class Guard:
        def __call__(self): return "guest"
    class Pager:
        def __init__(self, size: int = 10): self.size = size
    def audit(): return "audit"
    guard = Guard()
    Caller = Annotated[str, Depends(who)]
    type Visitor = Annotated[str, Depends(guard)]
    Admin = Caller
    --- models.py
    from pydantic import BaseModel
    class Tag(BaseModel):
        label: str = "none"
    class Base(BaseModel):
        tags: list[Tag]
    class Item(Base): ...
    --- app.py
    from typing import Annotated
    from fastapi import APIRouter, Depends, FastAPI
    from auth import Admin as Boss, Caller, Pager, Visitor, audit
    from models import Item
    app = FastAPI()
    staff = APIRouter(prefix="/staff", dependencies=[Depends(audit)])
    @app.get("/me")
    def me(caller: Caller): return "me"
    @app.get("/visit", response_model=list[Item])
    def visit(visitor: Visitor): ...
    @app.post("/items")
    def create(item: Item, pager: Annotated[Pager, Depends()]): ...
    @staff.get("/boss")
    def boss(caller: Boss): ...
    def add_health(app):
        @app.get("/health")
        def health():
            return "well"
        @app.get("/ready")
        def ready():
            return audit()
    add_health(app)
    app.include_router(staff)
""")


def test_dependencies_lead_to_their_routes_at_any_depth(make_repo, reached, report_of):
    repo = make_repo(API)
    rows = report_of(repo, "auth.py", "deep", "deeper").entry_points
    assert [(row.label, row.change) for row in rows] == [
        ("GET /me", "affected"),
        ("GET /staff/boss", "affected"),
    ]
    assert rows[0].via == [f"auth.py::{name}" for name in ("Caller", "who", *"bcde")]
    assert reached(repo, "auth.py", "guest", "nobody") == {"GET /visit": "affected"}
    assert reached(repo, "auth.py", "= size", "= size + 1") == {"POST /items": "affected"}
    assert set(reached(repo, "auth.py", '"audit"', "1")) == {"GET /staff/boss", "GET /ready"}
    assert set(reached(repo, "models.py", "none", "all")) == {"GET /visit", "POST /items"}


def test_routes_are_added_removed_and_changed(make_repo, reached):
    repo = make_repo(API)
    assert reached(repo, "app.py", "/me", "/you") == {"GET /me": "removed", "GET /you": "added"}
    assert reached(repo, "app.py", '"me"', '"I"') == {"GET /me": "changed"}
    assert reached(repo, "app.py", "well", "ill") == {"GET /health": "changed"}
    assert reached(repo, "app.py", "[Depends(audit)]", "[]") == {"GET /staff/boss": "changed"}
    assert reached(repo, "app.py", "def me", "# A comment.\ndef me") == {}


SITE = project("""
    --- site/settings.py
    SECRET_KEY = "x"
    ROOT_URLCONF = "urls"
    PAGE_SIZE = 10
    --- templates/base.html
    <title>Shop</title>
    --- templates/parts/total.html
    Total {{ order.total_price|money }}
    --- shop/templatetags/extras.py
    from django import template
    register = template.Library()
    @register.filter(name="money")
    def format_money(value): return f"{value} EUR"
    --- templates/receipt.html
    {% extends "base.html" %}{% include "parts/total.html" %}{# {% include "old.html" %} #}
    --- templates/old.html
    Old
    --- models.py
    from django.db import models
    def clean(text): return text.strip()
    class Order(models.Model):
        @property
        def note(self): return self.text
        @note.setter
        def note(self, text): self.text = clean(text)
        def total_price(self): return 100
    class Refund(models.Model):
        amount = models.IntegerField(default=7)
    --- events.py
    from django.db.models.signals import post_delete, post_save
    from django.dispatch import Signal, receiver
    from models import Order
    paid = Signal()
    shipped = Signal()
    @receiver([post_save, post_delete], sender=Order)
    def reindex(**kwargs): return "index"
    def thank(**kwargs): return "thanks"
    paid.connect(thank)
    --- views.py
    from django.conf import settings
    from django.shortcuts import render
    from events import paid, shipped
    from models import Order, Refund
    def receipt(request): return render(request, "receipt.html")
    def page(request): return settings.PAGE_SIZE
    def maybe(request): return getattr(settings, "PAGE_SIZE", 5)
    def order(request): Order.objects.create()
    def refund(request): Refund.objects.create()
    def large(request): return Refund.objects.filter(amount__gt=9)
    def pay(request): paid.send(None)
    def ship(request): shipped.send(None)
    def annotate(order: Order): order.note = "a"
    --- urls.py
    from django.urls import path
    import views
    urlpatterns = [
        path("receipt", views.receipt),
        path("order", views.order),
    ]
""")


def test_templates_lead_through_includes_to_their_views(make_repo, report_of, reached):
    repo = make_repo(SITE)
    report = report_of(repo, "templates/parts/total.html", "Total", "Sum")
    assert [(row.path, row.relation) for row in report.affected[:2]] == [
        ("templates/receipt.html", "includes"),
        ("views.py", "renders"),
    ]
    assert not report.unknown
    assert reached(repo, "templates/base.html", "Shop", "Store") == {"ANY /receipt": "affected"}
    assert reached(repo, "templates/old.html", "Old", "New") == {}
    assert reached(repo, "shop/templatetags/extras.py", "EUR", "$") == {"ANY /receipt": "affected"}
    assert reached(repo, "models.py", "100", "200") == {"ANY /receipt": "affected"}


def test_settings_signals_and_properties_lead_to_their_users(make_repo, users):
    repo = make_repo(SITE)
    assert users(repo, "site/settings.py", "10", "20") == {"page", "maybe"}
    assert users(repo, "events.py", '"index"', "1") == {"order", "urlpatterns"}
    assert users(repo, "events.py", '"thanks"', "1") == {"pay", "<module>"}
    assert users(repo, "models.py", "strip", "lower") == {"Order.note", "annotate"}
    assert users(repo, "models.py", "default=7", "null=True") == {"large"}


PLUGINS = project("""
    --- go.py
    def install(): return "go"
    --- rust.py
    def install(): return "rust"
    --- unlisted.py
    def install(): return "unlisted"
    --- table.py
    from typing import Protocol
    import go, rust
    class Language(Protocol):
        def install(self): ...
    languages: dict[str, Language] = {"go": go, "rust": rust}
    plain = {"go": go}
    --- exporters.py
    EXPORTERS = {}
    def register(name):
        def add(function):
            EXPORTERS[name] = function
            return function
        return add
    @register("csv")
    def to_csv(): return "a,b"
    @register("tsv")
    def to_tsv(): return "a b"
    def export(name): return EXPORTERS[name]()
    --- main.py
    from table import Language, languages, plain
    def by_name(name): languages[name].install()
    def given(language: Language): language.install()
    def untyped(name):
        language = plain.get(name)
        language.install()
""")


def test_calls_through_a_registry_reach_only_what_it_holds(make_repo, users):
    repo = make_repo(PLUGINS)
    assert users(repo, "go.py", '"go"', "1") == {"by_name", "given", "untyped"}
    assert users(repo, "rust.py", '"rust"', "1") == {"by_name", "given"}
    assert users(repo, "unlisted.py", '"unlisted"', "1") == set()
    assert users(repo, "exporters.py", "a,b", "a;b") == {"export"}


@pytest.mark.parametrize("files", [API, SITE, PLUGINS])
def test_both_directions_of_the_index_agree(make_repo, files):
    with Workspace.open(make_repo(files).root) as ws:
        index = CodeIndex(ws, ws.worktree())
        symbols = [symbol for path in files for symbol in index.symbols_in(path)]
        forward = [each for s in symbols for each in index.link_references.starting_at(s)]
        backward = [each for s in symbols for each in index.link_references.to(s)]
    places = [{(r.source.key, r.target.key, r.line) for r in rs} for rs in (forward, backward)]
    assert places[0] == places[1] != set()
