"""Python: members of classes with a known outside base, and names in strings."""

import pytest

from tests.support.breaks import breaks_after, places

DJANGO = """
    --- site/settings.py
    INSTALLED_APPS = ["shop"]
    MIDDLEWARE = [
        "django.middleware.common.CommonMiddleware",
        "shop.layers.stamp",
    ]
    LOGGING = {"loggers": {"shop.layers": {}}}
    PAGE_SIZE = 10
    TIME_ZONE = "UTC"
    --- shop/__init__.py
    --- shop/layers.py
    def stamp(get_response): return get_response
    --- shop/models.py
    from django.db import models
    class Buyer(models.Model):
        email = models.TextField()
    class Order(models.Model):
        note = models.TextField()
        buyer = models.ForeignKey(Buyer, models.CASCADE, related_name="bought")
        def is_large(self): return False
    class Item(models.Model):
        order = models.ForeignKey("Order", models.CASCADE)
        price = models.IntegerField()
    --- shop/templates/base.html
    <html>
    --- shop/templates/shop/order.html
    {# {% include "gone.html" %} #}
    {% extends "base.html" %}
    --- shop/templates/admin/base_site.html
    <html>
    --- shop/views.py
    from django.conf import settings
    from django.shortcuts import get_object_or_404, render
    from shop.models import Buyer, Item, Order
    def view(request):
        CODE
"""
NOTE = "shop/models.py", "note =", "remark ="
PRICE = "shop/models.py", "price =", "cost ="
EMAIL = "shop/models.py", "email =", "address ="


@pytest.mark.parametrize(
    ("code", "edit", "row"),
    [
        ("Order.objects.filter(note__contains='x')", NOTE, "string Order.note"),
        ("Order.objects.all().order_by('-note')", NOTE, "string Order.note"),
        ("Order(note='x')", NOTE, "string Order.note"),
        ("get_object_or_404(Order, note='x')", NOTE, "string Order.note"),
        ("Item.objects.exclude(order__buyer__email='x')", EMAIL, "string Buyer.email"),
        ("get_object_or_404(Order, pk=1).note", NOTE, "missing Order.note"),
        ("Item.objects.get().order.buyer.email", EMAIL, "missing Buyer.email"),
        ("[item.price for item in Order().item_set.all()]", PRICE, "missing Item.price"),
        ("Order().is_large()", ("shop/models.py", "is_large", "is_big"), "missing Order.is_large"),
        ("settings.PAGE_SIZE", ("site/settings.py", "PAGE_", "ROW_"), "string settings.PAGE_SIZE"),
        ("settings.TIME_ZONE", ("site/settings.py", "TIME_ZONE", "OTHER"), ""),
        (
            "render(request, 'shop/order.html')",
            ("shop/templates/shop/order.html", None, None),
            "string shop/order.html",
        ),
        (
            "render(request, 'admin/base_site.html')",
            ("shop/templates/admin/base_site.html", None, None),
            "",
        ),
        (
            "pass",
            ("shop/views.py", "pass", "render(request, 'shop/ordr.html')"),
            "string shop/ordr.html",
        ),
        ("pass", ("shop/views.py", "pass", "Order.objects.filter(nte=1)"), "string Order.nte"),
    ],
)
def test_django_code(make_repo, code, edit, row):
    broken, _ = breaks_after(make_repo, DJANGO.replace("CODE", code), edit)
    assert places(broken) == ([f"shop/views.py:5 {row}"] if row else [])


OPTIONS = """
    --- shop/admin.py
    from django import forms
    from django.contrib import admin
    from shop.models import Item, Order
    @admin.register(Order)
    class OrderAdmin(admin.ModelAdmin):
        list_display = ("id", "note")
        exclude = ("note",)
    class ItemAdmin(admin.ModelAdmin):
        search_fields = [
            "price",
            "order__note",
        ]
    admin.site.register(Item, ItemAdmin)
    class Inline(admin.TabularInline):
        model = Order
        ordering = ["-note"]
    class OrderForm(forms.ModelForm):
        class Meta:
            model = Order
            fields = ["note"]
    class OwnField(forms.ModelForm):
        note = forms.CharField()
        class Meta:
            model = Order
            fields = ["note"]
    class NoAdmin:
        model = Order
        fields = ["note"]
"""


def test_the_fields_that_admin_classes_and_forms_list(make_repo):
    broken, _ = breaks_after(make_repo, DJANGO + OPTIONS, NOTE)
    assert places(broken) == [f"shop/admin.py:{n} string Order.note" for n in (6, 11, 16, 20)]


def test_a_model_with_a_manager_of_its_own_has_no_default_one(make_repo):
    files = DJANGO.replace("CODE", "Buyer.objects.all(), Item.objects.all()")
    files = files.replace("email =", "objects = models.Manager()\n        email =")
    edit = "shop/models.py", "objects =", "active ="
    assert places(breaks_after(make_repo, files, edit).broken) == [
        "shop/views.py:5 missing Buyer.objects"
    ]


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [("total: int", "sum: int", ["use.py:4 string Row.total"]), ("total = 0", "sum = 0", [])],
)
def test_a_key_of_a_typed_dict(make_repo, old, new, rows):
    files = """
        --- rows.py
        from typing import TypedDict
        class Row(TypedDict):
            total: int
        class Other(TypedDict):
            id: int
        class Cart:
            total = 0
        --- use.py
        from rows import Other, Row
        def make(other: Other) -> Row:
            return {
                "total": other["id"],
            }
    """
    broken, suspect = breaks_after(make_repo, files, ("rows.py", old, new))
    assert (broken, places(suspect)) == ([], rows)


def test_the_ordering_of_a_model(make_repo):
    meta = "IntegerField()\n        class Meta:\n            ordering = ['-price']"
    broken, _ = breaks_after(make_repo, DJANGO.replace("IntegerField()", meta), PRICE)
    assert places(broken) == ["shop/models.py:12 string Item.price"]


def test_what_django_adds_to_a_model_is_there(make_repo):
    code = """o = Order.objects.annotate(n=1).get(pk=1, buyer_id=2, item__price=3, n__gt=1)
    o.n, o.id, o.buyer_id, o.get_note_display(), o.save(), o.buyer.bought, Order.DoesNotExist
    Buyer.objects.filter(bought__note='x'), Order.objects.get_or_create(defaults={})
    Order.buyer.field, settings.FROM_A_LIBRARY, render(request, 'registration/login.html')"""
    assert breaks_after(make_repo, DJANGO, ("shop/views.py", "CODE", code)) == ([], [])


@pytest.mark.parametrize(
    ("edit", "row"),
    [
        (("shop/layers.py", None, None), "site/settings.py:4 string shop.layers.stamp"),
        (("shop/layers.py", "stamp", "mark"), "site/settings.py:4 string shop.layers.stamp"),
        (
            ("shop/templates/base.html", None, None),
            "shop/templates/shop/order.html:2 string base.html",
        ),
    ],
)
def test_django_settings_and_templates(make_repo, edit, row):
    assert places(breaks_after(make_repo, DJANGO.replace("CODE", "pass"), edit).broken) == [row]


MODELS = """
    --- models.py
    import enum
    import attrs
    from pydantic import BaseModel, ConfigDict
    from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
    from sqlmodel import SQLModel
    class State(enum.Enum):
        FIELD = 1
    class Plain(BaseModel):
        FIELD: int = 1
    class Loose(BaseModel):
        model_config = ConfigDict(extra="allow")
        FIELD: int = 1
    class Row(SQLModel, table=True):
        FIELD: int
    class Base(DeclarativeBase): pass
    class User(Base):
        FIELD: Mapped[int] = mapped_column()
    @attrs.define
    class Pair:
        FIELD: int
    --- use.py
    from models import *
    def use(session): CODE
"""


@pytest.mark.parametrize(
    ("code", "row"),
    [
        ("State.FIELD.value", "missing State.FIELD"),
        ("Plain.model_validate({}).FIELD", "missing Plain.FIELD"),
        ("Plain(FIELD=2)", "string Plain.FIELD"),
        ("session.get(Row, 1).FIELD", "missing Row.FIELD"),
        ("session.query(User).first().FIELD", "missing User.FIELD"),
        ("session.query(User).filter_by(FIELD=1)", "string User.FIELD"),
        ("User(FIELD=1)", "string User.FIELD"),
        ("Pair(1).FIELD", "missing Pair.FIELD"),
        ("Pair(FIELD=1)", "call Pair"),
        ("Loose().FIELD, Plain().model_dump(), User.metadata", ""),
    ],
)
def test_a_renamed_field(make_repo, code, row):
    broken, _ = breaks_after(make_repo, MODELS.replace("CODE", code), ("models.py", "FIELD", "NEW"))
    assert places(broken) == ([f"use.py:2 {row}"] if row else [])


TESTS = """
    --- pyproject.toml
    [project]
    dependencies = ["pytest-django"]
    [project.scripts]
    shop = "shop.cli:main"
    --- shop/__init__.py
    --- shop/cli.py
    def main(): pass
    --- shop/mail.py
    import smtplib
    def deliver(): pass
    class Box:
        def empty(self): pass
    --- tests/conftest.py
    import pytest
    @pytest.fixture
    def buyer(): return 1
    @pytest.fixture
    def client(): return 1
    --- tests/test_a.py
    import pytest
    from unittest import mock
    from shop import mail
    CODE
"""
DELIVER = "shop/mail.py", "deliver", "send"
BUYER = "tests/conftest.py", "buyer", "customer"


@pytest.mark.parametrize(
    ("code", "edit", "name"),
    [
        ("def test(): mock.patch('shop.mail.deliver')", DELIVER, "shop.mail.deliver"),
        ("def test(mocker): mocker.patch('shop.mail.deliver')", DELIVER, "shop.mail.deliver"),
        ("def test(): mock.patch.object(mail, 'deliver')", DELIVER, "mail.deliver"),
        ("def test(monkeypatch): monkeypatch.setattr(mail, 'deliver', 1)", DELIVER, "mail.deliver"),
        (
            "def test(): mock.patch('shop.mail.Box.empty')",
            ("shop/mail.py", "empty", "clear"),
            "shop.mail.Box.empty",
        ),
        (
            "def test(): pass",
            ("tests/test_a.py", "pass", "mock.patch('shop.mial.deliver')"),
            "shop.mial.deliver",
        ),
        (
            "def test(): mock.patch('shop.mail.smtplib.SMTP')",
            ("shop/mail.py", "import smtplib", "from smtplib import SMTP"),
            "shop.mail.smtplib.SMTP",
        ),
        ("def test(): mock.patch('shop.mail.deliver', create=True)", DELIVER, ""),
        ("def test(api): api.patch('shop.mail.deliver')", DELIVER, ""),
        (
            "def test(): pass",
            ("tests/test_a.py", "pass", "mock.patch('shop.mail.open'), mock.patch('a.b')"),
            "",
        ),
        ("def test(buyer): pass", BUYER, "buyer"),
        ("def test(request): request.getfixturevalue('buyer')", BUYER, "buyer"),
        ("@pytest.mark.parametrize('buyer', [1])\n    def test(buyer): pass", BUYER, ""),
        ("def test(client): pass", ("tests/conftest.py", "client", "other"), ""),
    ],
)
def test_patches_and_fixtures(make_repo, code, edit, name):
    broken, _ = breaks_after(make_repo, TESTS.replace("CODE", code), edit)
    assert places(broken) == ([f"tests/test_a.py:4 string {name}"] if name else [])


@pytest.mark.parametrize(
    ("module", "rows"), [("shop.people", ["tests/test_a.py:5 string buyer"]), ("library", [])]
)
def test_only_an_import_from_outside_may_be_the_fixture(make_repo, module, rows):
    code = f"from {module} import buyer\n    def test(buyer): pass"
    files = TESTS.replace("CODE", code) + "    --- shop/people.py\n    def buyer(): pass\n"
    assert places(breaks_after(make_repo, files, BUYER).broken) == rows


def test_a_private_name_on_a_pydantic_model(make_repo):
    files = """
        --- settings.py
        from pydantic import BaseModel
        class Settings(BaseModel):
            _seen: int = 0
            def _check(self): return self._seen, self._iter()
            def load(self): self._check()
        settings = Settings()
    """
    breaks = breaks_after(make_repo, files, ("settings.py", "self._check()", "self._chek()"))
    assert places(breaks.broken) == ["settings.py:5 missing Settings._chek"]


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        (("shop/cli.py", "main", "run"), "shop.cli:main"),
        (("pyproject.toml", ":main", ":mian"), "shop.cli:mian"),
    ],
)
def test_an_entry_point(make_repo, edit, name):
    broken, _ = breaks_after(make_repo, TESTS.replace("CODE", ""), edit)
    assert places(broken) == [f"pyproject.toml:4 string {name}"]


KEYWORDS = """from django import forms
from pydantic import BaseModel
class Note(BaseModel):
    text: str
class Search(forms.Form):
    pass
def view(request):
    Search(request.GET, prefix="a")
    Search(request.GET, user=request.user)
    return Note(text="a", title="b")
"""


@pytest.mark.parametrize(
    ("path", "rows"),
    [
        ("views.py", ["9 call Search", "10 string Note.title"]),
        ("test_views.py", ["9 call Search"]),
    ],
)
def test_a_new_keyword_that_an_outside_base_does_not_take(make_repo, path, rows):
    breaks = breaks_after(make_repo, "--- README.md", (path, None, KEYWORDS))
    assert places(breaks.broken) == [f"{path}:{row}" for row in rows]
