import pytest

HIDDEN = (
    "from shop import cents\n\n\ndef unlisted():\n    cents(1)\n\n\ndef to_cents():\n    pass\n"
)
SHOP = {
    "shop/__init__.py": "from shop.money import to_cents as cents\n",
    "shop/money.py": '''\
"""Amounts of money."""

TAX_RATE = 0.2


def to_cents(amount):
    """Round an amount to whole cents. Halves go up."""
    return round(amount * 100)


def addTax(amount: float) -> float:
    return amount * (1 + TAX_RATE)


def even(n):
    return n == 0 or odd(n - 1)


def odd(n):
    return n != 0 and even(n - 1)
''',
    "shop/cart.py": '''\
import json

from shop import cents
from shop.money import addTax


class Store:
    def save(self, text):
        """Write to the disk."""


class Cart:
    """What a customer is about to buy."""

    store: Store

    def total(self):
        def line(item):
            return addTax(item)

        return cents(sum(map(line, self.items)))

    def save(self):
        self.store.save(json.dumps(self.total()))


class GiftCart(Cart):
    def __init__(self):
        self.items = []

    def save(self):
        pass


def gift():
    return GiftCart()
''',
    "shop/views.py": """\
import json

from shop.cart import Cart


def checkout(cart: Cart):
    cart.save()


def preview(anything):
    return anything.total()
""",
    "shop/lonely.py": "import json\n\n\ndef teardown():\n    '''Größe der 购物车清单.'''\n",
    "tests/test_money.py": """\
from shop.money import to_cents


def test_round_amount_to_whole_cents():
    assert to_cents(1) == 100
""",
    "web/price.ts": "export default function formatPrice(n: number) {\n  return `${n}`\n}\n",
    "web/page.ts": "import show from './price'\n\nexport function page() {\n  return show(1)\n}\n",
    "web/more.ts": "export { page } from './page'\n\ndeclare module '..' {\n  interface X {}\n}\n",
    "gift/a.txt": "",
    "gift/b.txt": "",
    "app/Basket.cls": "public class Basket {\n  public void emptyOut() {}\n}\n",
    "app/Other.cls": "public class Other {\n  public void emptyOut() {}\n}\n",
    "README.md": "# Shop\n\n## Refund policy\n\nNothing comes back.\n",
    "hidden/secret.py": HIDDEN,
    ".graphifyignore": "hidden/\n",
}


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP)
