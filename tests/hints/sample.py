"""A small project, and ways to look at its hints."""

from freshgraph.git.tree import HINT_FILES

MAP, INDEX = HINT_FILES

SHOP = {
    "README.md": "# Shop\n\n[![ci](b.svg)](ci)\n\nA small shop. It sells things.\n",
    "shop/__init__.py": '"""Orders and prices."""\n\nfrom shop.price import total\n',
    "shop/price.py": '"""What an order costs."""\n\nimport decimal\n\nimport attr\n\n\n'
    "def total(items):\n    return sum(items)\n\n\ndef _round(value):\n    return value\n",
    "shop/web/views.py": "import shop\n\n\nclass View:\n"
    '    """Shows a basket."""\n\n    def get(self):\n        return shop.total([1])\n',
    "tests/test_price.py": "from shop import total\n\n\ndef test_total():\n    assert total([1])\n",
    "docs/guide.md": "# Guide\n",
    ".github/ci.yml": "on: push\n",
}
FOLDERS = {"", "docs", "shop", "shop/web", "tests"}


def written(repo):
    """The bytes of every hint file, by path."""
    found = (path for name in HINT_FILES for path in repo.root.rglob(name) if path.is_file())
    return {path.relative_to(repo.root).as_posix(): path.read_bytes() for path in found}


def folders(repo):
    return {path.rpartition("/")[0] for path in written(repo)}


def read(repo, path):
    return (repo.root / path).read_text(encoding="utf-8")
