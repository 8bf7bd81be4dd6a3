"""The safe set in a Django project, where the framework runs code that no test names."""

import pytest

from tests.support.change import project, replace, selected

FILES = project("""
    --- manage.py
    from django.core.management import execute_from_command_line
    execute_from_command_line()
    --- settings.py
    from shop.words import sign
    INSTALLED_APPS = ["shop"]
    ROOT_URLCONF = "shop.urls"
    SIGN = sign
    TEST_RUNNER = "shop.tests.runner.Runner"
    LOGGING = {"handlers": {"own": {"class": "shop.logs.Handler"}}}
    --- shop/tests/runner.py
    from django.test.runner import DiscoverRunner
    class Runner(DiscoverRunner):
        def setup_test_environment(self): return "runner"
    --- shop/logs.py
    import logging
    class Handler(logging.Handler):
        def __init__(self): self.name = "handler"
    --- shop/checks.py
    from django.core import checks
    @checks.register
    def sound(**options): return ["check"]
    --- shop/__init__.py
    --- shop/apps.py
    from django.apps import AppConfig
    from shop import checks
    from shop.words import start
    class Shop(AppConfig):
        def ready(self): start()
    --- shop/words.py
    def shout(): return "shout"
    def start(): return "start"
    def sign(): return "sign"
    --- shop/urls.py
    from django.urls import path
    from shop.views import home
    urlpatterns = [path("", home)]
    --- shop/views.py
    def home(request): return "home"
    --- shop/templatetags/money.py
    from django import template
    register = template.Library()
    @register.filter
    def cents(value): return "cents"
    --- shop/management/commands/tidy.py
    from django.core.management.base import BaseCommand
    class Command(BaseCommand):
        def handle(self): return "tidy"
    --- shop/tests/base.py
    from django.test import TestCase
    --- shop/tests/test_simple.py
    from django.conf import settings
    from django.test import SimpleTestCase
    from shop.words import shout
    class Words(SimpleTestCase):
        def test_it(self): shout(), settings.SIGN(), "simple"
    --- shop/tests/test_client.py
    from django import test
    class Page(test.SimpleTestCase):
        def test_it(self): self.client.get("/")
    --- shop/tests/test_database.py
    from shop.tests.base import TestCase
    class Rows(TestCase):
        def test_it(self): "database"
    --- shop/tests/test_fixture.py
    def test_it(admin_client): admin_client.get("/")
    --- shop/tests/test_command.py
    from django.core.management import call_command
    def test_it(): call_command("tidy")
""")
USING = {"client", "database", "fixture", "command"}


@pytest.mark.parametrize(
    ("path", "word", "expected"),
    [
        ("shop/views.py", "home", USING),
        ("shop/templatetags/money.py", "cents", USING),
        ("shop/management/commands/tidy.py", "tidy", {"command"}),
        ("shop/words.py", "start", {*USING, "simple"}),
        ("shop/words.py", "sign", {*USING, "simple"}),
        ("shop/tests/runner.py", "runner", {*USING, "simple"}),
        ("shop/logs.py", "handler", {*USING, "simple"}),
        ("shop/checks.py", "check", {*USING, "simple"}),
        ("settings.py", "shop.urls", {*USING, "simple"}),
        ("shop/tests/test_simple.py", "simple", {"simple"}),
        ("shop/tests/test_database.py", "database", {"database"}),
    ],
)
def test_selects(cli, make_repo, path, word, expected):
    repo = make_repo(FILES)
    replace(repo, path, f'"{word}"', '"edited"')
    assert selected(cli, repo) == {f"shop/tests/test_{name}.py" for name in expected}
