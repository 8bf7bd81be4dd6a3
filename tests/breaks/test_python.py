"""Python: calls, members and modules."""

import pytest

from tests.support.breaks import breaks_after, places

PAY = """
    --- pay.py
    import abc
    from dataclasses import dataclass, field
    from typing import NamedTuple
    def charge(amount, note=""): return amount
    async def fetch(): return 1
    class Till:
        def __init__(self, size): self.size = size
        def ring(self, item): return item
        @classmethod
        def open(cls, size): return cls(size)
        @staticmethod
        def fee(amount): return amount
        def drawers(self) -> "list[Drawer]": ...
        async def drawer(self) -> "Drawer": ...
    class Drawer:
        def lock_up(self): pass
    @dataclass
    class Line:
        sku: str
        count: int = 1
        tags: list = field(default_factory=list)
        total: int = field(init=False)
    class Point(NamedTuple):
        x: int
    class Store(abc.ABC):
        @abc.abstractmethod
        def get(self): ...
    --- shop/__init__.py
    --- shop/cart.py
    def total(): return 1
    --- .gitignore
    shop/built.py
"""


def used(make_repo, code):
    """The breaks in a new file."""
    text = f"import pay, shop\nfrom pay import *\nasync def use(till: Till, other):\n    {code}\n"
    return breaks_after(make_repo, PAY, ("use.py", None, text))


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("charge()", "`charge` needs the argument `amount`."),
        ("charge(1, 2, 3)", "`charge` takes 2 positional arguments, but is given 3."),
        ("pay.charge(1, tip=2)", "`charge` has no parameter `tip`."),
        ("charge(1, amount=1)", "`charge` is given `amount` twice."),
        ("Till()", "`Till` needs the argument `size`."),
        ("till.ring()", "`Till.ring` needs the argument `item`."),
        ("Till.ring(1)", "`Till.ring` needs the argument `item`."),
        ("Till.open()", "`Till.open` needs the argument `size`."),
        ("till.fee(1, 2)", "`Till.fee` takes 1 positional argument, but is given 2."),
        ("Drawer(1)", "`Drawer` takes 0 positional arguments, but is given 1."),
        ("Line(count=2)", "`Line` needs the argument `sku`."),
        ("Line('a', total=2)", "`Line` has no parameter `total`."),
        ("Point(y=1)", "`Point` has no parameter `y`."),
        ("fetch() + 1", "`fetch` is async, but its result is not awaited."),
        ("if other and fetch(): pass", "`fetch` is async, but its result is not awaited."),
        ("print(1 if fetch() else 2)", "`fetch` is async, but its result is not awaited."),
        ("Store()", "`Store` cannot be called, since `get` is abstract."),
        (
            "try: charge()\n    except Exception as e: print(e)",
            "`charge` needs the argument `amount`.",
        ),
        ("fetch()", "`fetch` is async, but its result is not awaited."),
        ("await shop.cart.total()", "`total` is not async, but its result is awaited."),
        ("till.rng(1)", "`Till` has no `rng`."),
        ("[each.lock() for each in till.drawers()]", "`Drawer` has no `lock`."),
        ("till.drawers()[0].lock()", "`Drawer` has no `lock`."),
        ("(await till.drawer()).lock()", "`Drawer` has no `lock`."),
        ("pay.refund()", "`pay.py` has no `refund`."),
        ("chrge(1)", "`chrge` is neither defined nor imported."),
        ("from shop.cart import sum_up", "`shop/cart.py` has no `sum_up`."),
        ("import shop.gone", "There is no module `shop.gone`: no file for `gone` is in git."),
    ],
)
def test_new_code_that_cannot_work(make_repo, code, reason):
    broken, suspect = used(make_repo, code)
    assert ([(row.path, row.line, row.reason) for row in broken], suspect) == (
        [("use.py", 4, reason)],
        [],
    )


HARMLESS = """
    charge(*other); charge(**other); charge(amount=1); Till.ring(till, 1); till.open(1)
    Line('a', 2, []); Point(1).count(1); other.anything(1); other.ring()
    await fetch(); task = fetch(); print(fetch()); await (other or fetch())
    if hasattr(till, 'extra'): till.extra()
    with pytest.raises(TypeError): charge()
    other.assertRaises(TypeError, lambda: charge())
    try: till.extra()
    except Exception: pass
    charge()  # type: ignore[call-arg]
    import shop.built, shop._version, shop.cart_pb2, requests.gone, pytest
    till.later = 1; till.later
"""


def test_new_code_that_may_work(make_repo):
    assert used(make_repo, HARMLESS.strip()) == ([], [])


@pytest.mark.parametrize(
    ("code", "old", "new", "row"),
    [
        ("charge(1)", "amount, note", "amount, unit, note", "call charge"),
        ("bill(1, note='')", 'note=""', 'memo=""', "call charge"),
        ("Till(1)", "self, size)", "self, size, owner)", "call Till"),
        ("Sub(1)", "self, size)", "self, size, owner)", "call Sub"),
        ("Line('a')", "count: int = 1", "count: int", "call Line"),
        ("Line('a', count=1)", "count: int", "units: int", "call Line"),
        ("charge(1) + 1", "def charge", "async def charge", "call charge"),
        ("await fetch()", "async def fetch", "def fetch", "call fetch"),
        ("till.size", "self.size", "self.width", "missing Till.size"),
        ("Point(1).x", "x: int", "y: int", "missing Point.x"),
        ("till.drawers()[0].lock_up()", "list[Drawer]", "list[Line]", "missing Line.lock_up"),
    ],
)
def test_a_change_that_its_users_no_longer_fit(make_repo, code, old, new, row):
    user = f"""--- use.py
    from pay import *
    from pay import charge as bill
    class Sub(Till): pass
    async def use(till: Till): {code}
    """
    broken, _ = breaks_after(make_repo, f"{PAY}    {user}", ("pay.py", old, new))
    assert places(broken) == [f"use.py:4 {row}"]


@pytest.mark.parametrize(("made", "certain"), [("Disk()", True), ("", False)])
def test_an_abstract_method_is_a_break_once_the_class_is_called(make_repo, made, certain):
    user = f"""--- disk.py
    from pay import Store
    class Middle(Store):
        def get(self): return 1
    class Disk(Middle): pass
    {made}
    """
    put = "def get(self): ...\n    @abc.abstractmethod\n    def put(self): ..."
    broken, suspect = breaks_after(
        make_repo, f"{PAY}    {user}", ("pay.py", "def get(self): ...", put)
    )
    assert places(broken if certain else suspect) == ["disk.py:4 unimplemented Store.put"]
    assert not (suspect if certain else broken)


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("lock_up(self)", "close_up(self)", "missing Drawer.lock_up"),
        ("lock_up(self)", "lock_up(self, key)", "call Drawer.lock_up"),
    ],
)
def test_a_use_on_a_value_of_unknown_type_is_a_suspect(make_repo, old, new, row):
    user = "    --- use.py\n    def use(thing): thing.lock_up()\n"
    broken, suspect = breaks_after(make_repo, PAY + user, ("pay.py", old, new))
    assert (broken, places(suspect)) == ([], [f"use.py:1 {row}"])


def test_a_fault_that_the_base_has_is_not_reported(make_repo):
    user = "    --- use.py\n    from pay import *\n    def use(): return charge(), gone(), 1\n"
    edits = ("use.py", ", 1", ", 2, gone(2)"), ("pay.py", 'note=""', 'note="x"')
    assert breaks_after(make_repo, PAY + user, *edits) == ([], [])


def test_a_subclass_may_take_other_arguments(make_repo):
    sub = (
        "class Big(Till):\n    def ring(self, item, times): pass\ndef use(t: Till): t.ring(1, 2)\n"
    )
    assert breaks_after(make_repo, PAY, ("use.py", None, f"from pay import *\n{sub}")) == ([], [])


def test_test_data_may_be_broken_on_purpose(make_repo):
    edit = "tests/fixtures/bad.py", None, "from pay import gone\nundefined()\n"
    assert breaks_after(make_repo, PAY, edit) == ([], [])


def test_a_syntax_error_hides_only_the_definition_that_holds_it(make_repo):
    text = """
        --- a.py
        def first():
            return 1
        def second():
            return 2
        --- b.py
        from a import first, second
    """
    edits = ("a.py", "return 1", "return 1 + ) undefined"), ("a.py", "second", "other")
    assert places(breaks_after(make_repo, text, *edits).broken) == ["b.py:1 missing second"]


def test_the_commit_check_names_a_file_that_was_never_added(cli, repo):
    repo.write({"helpers.py": "", "b.py": "import helpers\n"})
    repo.git("add", "b.py")
    ran = cli(repo, "hook", "broken", code=1)
    assert (
        "b.py:1" in ran.out + ran.err and "`helpers.py` was never added to git" in ran.out + ran.err
    )


@pytest.mark.parametrize(
    ("decorator", "broken"),
    [
        ('F = TypeVar("F")\n    def wrap(f: F) -> F: ...', ["use.py:2 call charge"]),
        ("def wrap[F](f: F) -> F: ...", ["use.py:2 call charge"]),
        ("def wrap(f: Callable) -> Callable: ...", []),
        ("from tenacity import retry as wrap", ["use.py:2 call charge"]),
        ("from celery import shared_task as wrap", []),
        ("def wrap(f): ...", []),
    ],
)
def test_a_decorator_that_keeps_the_type_keeps_the_parameters(make_repo, decorator, broken):
    text = f"""
    --- pay.py
    from typing import Callable, TypeVar
    {decorator}
    @wrap
    def charge(amount): ...
    """
    breaks = breaks_after(make_repo, text, ("use.py", None, "import pay\npay.charge(1, tip=2)\n"))
    assert places(breaks.broken) == broken


def test_a_subclass_in_the_tests_does_not_stand_in_for_a_lost_member(make_repo):
    text = """
    --- till.py
    class Till:
        def ring(self): ...
    --- shop.py
    from till import Till
    def sell(till: Till): till.ring()
    --- tests/test_till.py
    from till import Till
    class Silent(Till):
        def ring(self): ...
    def test_it(till: Till): till.ring()
    """
    breaks = breaks_after(make_repo, text, ("till.py", "ring", "ring_up"))
    assert places(breaks.broken) == ["shop.py:2 missing Till.ring"]


def test_a_folder_in_a_package_has_only_the_modules_in_git(make_repo):
    text = """
    --- shop/__init__.py
    --- shop/parts/cart.py
    --- plugins/cart.py
    """
    new = "import shop.parts.carts\nimport plugins.carts\nimport shop.parts.cart\n"
    breaks = breaks_after(make_repo, text, ("use.py", None, new))
    assert places(breaks.broken) == ["use.py:1 missing shop.parts.carts"]


def test_a_caught_exception_has_its_class_and_a_test_supplies_no_attribute(make_repo):
    text = """
    --- errors.py
    class Refused(Exception):
        def __init__(self): self.reply = 1
    --- shop.py
    import errors
    def sell():
        try: pass
        except errors.Refused as error: return error.reply
        except OSError as error: return error.reply
    --- tests/test_shop.py
    def test_it(fake): fake.reply = 2
    """
    breaks = breaks_after(make_repo, text, ("errors.py", "reply", "answer"))
    assert places(breaks.broken) == ["shop.py:4 missing Refused.reply"]


@pytest.mark.parametrize(("name", "rows"), [("Slack", 1), ("SlackMixin", 0)])
def test_an_unknown_method_of_a_class_that_nothing_calls_is_a_suspect(make_repo, name, rows):
    text = "--- base.py\nclass Transport:\n    def post(self): pass\n"
    new = f"import base\nclass {name}(base.Transport):\n    def go(self): self.psot()\n"
    broken, suspect = breaks_after(make_repo, text, ("slack.py", None, new))
    assert (broken, places(suspect)) == ([], [f"slack.py:3 missing {name}.psot"] * rows)


@pytest.mark.parametrize(("made", "rows"), [("Till()", 1), ("", 0)])
def test_a_subclass_with_an_unknown_base_helps_only_a_mixin(make_repo, made, rows):
    text = f"""
    --- till.py
    import library
    class Till:
        size = 1
        def ring(self): return self.size
    class Wide(library.Thing, Till): pass
    {made}
    """
    breaks = breaks_after(make_repo, text, ("till.py", "size = 1", "pass"))
    assert places(breaks.broken) == ["till.py:4 missing Till.size"] * rows


@pytest.mark.parametrize(("module", "rows"), [(".local", 1), ("site_app.local", 1), ("library", 0)])
def test_a_local_override_does_not_stand_in_for_a_lost_setting(make_repo, module, rows):
    text = f"""
    --- site_app/__init__.py
    --- site_app/settings.py
    import os
    INSTALLED_APPS = []
    LIMIT = 1
    if os.path.exists("local.py"):
        from {module} import *
    --- site_app/views.py
    from django.conf import settings
    def limit(): return settings.LIMIT
    """
    breaks = breaks_after(make_repo, text, ("site_app/settings.py", "LIMIT", "MOST"))
    assert places(breaks.broken) == ["site_app/views.py:2 string settings.LIMIT"] * rows


TYPED = """
    --- shop/__init__.py
    --- shop/pay.py
    from collections.abc import Mapping
    from contextvars import ContextVar
    class Till:
        def __init__(self): self.drawer = 1
        def ring(self, item, note=""): return item
    class Fast(Till):
        def ring(self, item, note=""): return note
    class Prices(Mapping):
        def cheapest(self): return 1
    current: ContextVar[Till] = ContextVar("till")
    def token() -> str: return ""
    def mail(token: str): pass
    --- shop/use.py
    from shop.pay import Prices, Till, current, mail, token
    def drawer():
        if (till := current.get(None)) is not None:
            return till.drawer
    def send():
        made = token()
        mail(token=made)
    def passed_on() -> str:
        return token()
    def shown(log):
        log.info(token())
    def ring(till: Till, prices: Prices):
        till.ring(prices.cheapest(), note=prices.keys())
    def other(response):
        response.drawer = 2
    --- tests/conftest.py
    import pytest
    from shop.pay import Till
    @pytest.fixture
    def till():
        made = Till()
        yield made
    --- tests/test_till.py
    import pytest
    def test_ring(till):
        with pytest.raises(ValueError):
            till.ring(1)
    def test_refused(till):
        with pytest.raises(TypeError):
            till.ring(1)
    @pytest.mark.parametrize("till", [1])
    def test_other(till):
        till.ring(1)
"""


@pytest.mark.parametrize(
    ("old", "new", "broken", "suspect"),
    [
        ("self.drawer", "self.tray", ["shop/use.py:4 missing Till.drawer"], []),
        ("def cheapest", "def lowest", ["shop/use.py:13 missing Prices.cheapest"], []),
        (
            "def token",
            "async def token",
            ["shop/use.py:6 call token", "shop/use.py:9 call token"],
            ["shop/use.py:11 call token"],
        ),
        (
            "item, note",
            "item, count, note",
            ["shop/use.py:13 call Till.ring", "tests/test_till.py:4 call Till.ring"],
            [],
        ),
        ('note=""): return note', 'text=""): return text', [], ["shop/pay.py:7 call Fast.ring"]),
    ],
)
def test_types_from_fixtures_and_the_standard_library(make_repo, old, new, broken, suspect):
    breaks = breaks_after(make_repo, TYPED, ("shop/pay.py", old, new))
    assert (places(breaks.broken), places(breaks.suspect)) == (broken, suspect)


@pytest.mark.parametrize(("module", "rows"), [("shops.pay", 1), ("shops.cart", 0), ("till", 0)])
def test_a_package_that_is_nearly_our_own_is_a_suspect(make_repo, module, rows):
    edit = "shop/new.py", None, f"from {module} import Till\n"
    breaks = breaks_after(make_repo, TYPED, edit)
    assert (breaks.broken, len(breaks.suspect)) == ([], rows)


def test_a_class_inside_a_function_must_be_complete(make_repo):
    code = "from pay import Store\ndef make():\n    class Disk(Store): pass\n    return Disk()\n"
    breaks = breaks_after(make_repo, PAY, ("new.py", None, code))
    assert places(breaks.broken) == ["new.py:3 unimplemented Store.get"]
