"""A probable break warns everywhere, and stops only those who ask for that."""

import pytest

from tests.support.change import dependents, project, replace

SHOP = """
--- shop.py
class Order:
    def is_large(self):
        return self.total > 100
--- views.py
def badge(order):
    return order.is_large()
"""


@pytest.fixture
def renamed(make_repo):
    repo = make_repo(project(SHOP))
    replace(repo, "shop.py", "is_large", "is_big")
    repo.git("add", "-A")
    return repo


def test_only_its_own_gate_trips(renamed, cli):
    assert "Probably broken\n  views.py:2" in cli(renamed, "affected", "--fail-on", "broken").out
    waiver = "suspect:views.py::Order.is_large"
    assert waiver in cli(renamed, "affected", "--fail-on", "suspect", code=1).err
    cli(renamed, "affected", "--fail-on", "suspect", "--waive", waiver)


def test_the_commit_check_warns_until_it_is_waived(renamed, cli):
    assert "warning: 1 probable break in this commit" in cli(renamed, "hook", "broken").out
    renamed.write({"freshgraph.toml": 'waive = ["suspect:views.py::Order.is_large"]'})
    assert cli(renamed, "hook", "broken").out.strip() == ""


def test_the_note_after_an_edit_warns(renamed, cli):
    checked = cli(renamed, "check-edit", "--json").json
    assert [row["path"] for row in checked["suspect"]] == ["views.py"]
    assert "probably broke 1 place:\n  views.py:2" in checked["note"]


def test_a_stale_use_goes_by_the_old_name(renamed, cli):
    row = dependents(cli(renamed, "affected", "--json").json)["views.py", "badge"]
    assert row["via"] == ["shop.py::Order.is_large"]
