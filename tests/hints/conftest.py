import pytest

from tests.hints.sample import SHOP


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP)


@pytest.fixture
def hinted(shop, cli):
    cli(shop, "hints", "init")
    return shop
