"""Each Python framework's own table of routes, commands or tasks judges ours."""

import importlib.util
import json
import re
import subprocess
import sys
from textwrap import dedent

from tests.support.change import project
from tests.support.programs import lacking


def ask(repo, package, code):
    """What a script that runs inside the project leaves in `table`."""
    if importlib.util.find_spec(package) is None:
        lacking(package)
    script = dedent(code) + "\nimport json; print(json.dumps(table))"
    ran = subprocess.run([sys.executable, "-B", "-c", script], cwd=repo.root, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    return json.loads(ran.stdout)


FASTAPI = project("""
    --- shop/__init__.py
    --- shop/config.py
    import os
    class Settings:
        API: str = "/api"
    settings = Settings()
    VERSION = os.getenv("SHOP_VERSION", "v1")
    --- shop/items.py
    import fastapi
    router = fastapi.APIRouter(prefix="/items")
    @router.get("/")
    def read_items(): ...
    @router.put(path="/{id}")
    @router.patch("/{id}")
    async def update_item(id: int): ...
    @router.api_route("/bulk", methods=["POST", "DELETE"])
    def bulk(): ...
    --- shop/more.py
    from shop.items import router as items
    @items.get("/count")
    def count(): ...
    --- shop/users.py
    from fastapi import APIRouter
    class Router(APIRouter): ...
    router = Router()
    def me(): ...
    router.add_api_route("/me", me)
    def crud(name):
        inner = APIRouter(prefix=f"/{name}")
        @inner.delete("/{id}")
        def remove(id: int): ...
        return inner
    --- shop/main.py
    from fastapi import APIRouter, FastAPI
    from shop import items, more, users
    from shop.config import VERSION, settings
    def add_health(app):
        @app.get("/health")
        def health():
            return {}.get("/no/route")
    def create_app():
        app, api = FastAPI(), APIRouter(prefix="/" + VERSION)
        for each in (items.router, users.router):
            api.include_router(each)
        api.include_router(users.crud("tags"), prefix="/admin")
        app.include_router(api, prefix=settings.API)
        add_health(app)
        return app
    app = create_app()
    --- tests/test_app.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/only/in/a/test")
    def test_route(): ...
""")


def test_fastapi(make_repo, entry_points):
    repo = make_repo(FASTAPI)
    table = ask(
        repo,
        "fastapi",
        """
        from shop.main import app
        paths = app.openapi()["paths"]
        table = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
        """,
    )
    ours = entry_points(repo)
    assert sorted(ours) == sorted(table)
    assert len(table) == 9
    assert ours["PUT /api/v1/items/{id}"] == "update_item"
    assert ours["GET /health"] == "add_health.health"


def test_a_prefix_that_cannot_be_worked_out_is_marked(make_repo, entry_points):
    files = project("""
        --- app.py
        from fastapi import APIRouter, FastAPI
        from elsewhere import prefix
        app, mounted = FastAPI(), APIRouter()
        loose = APIRouter(prefix="/loose")
        @mounted.get("/a")
        def a(): ...
        @loose.get("/b")
        def b(): ...
        app.include_router(mounted, prefix=prefix())
        mounted.include_router(mounted)
    """)
    assert entry_points(make_repo(files)) == {"GET …/a": "a", "GET …/loose/b": "b"}


def test_a_namesake_of_a_framework_gives_no_routes(make_repo, entry_points):
    files = project("""
        --- flask/__init__.py
        class Flask:
            def route(self, path): ...
        --- app.py
        from flask import Flask
        app = Flask()
        @app.route("/")
        def index(): ...
    """)
    assert entry_points(make_repo(files)) == {}


FLASK = project("""
    --- blog/posts.py
    from flask import Blueprint
    from flask.views import MethodView
    bp = Blueprint("posts", __name__, url_prefix="/posts")
    comments = Blueprint("comments", __name__, url_prefix="/<int:post>/comments")
    @bp.route("/")
    def index(): ...
    @bp.route("/<int:id>", methods=("GET", "POST"))
    def edit(id): ...
    class Comments(MethodView):
        def get(self, post): ...
        def post(self, post): ...
    comments.add_url_rule("", view_func=Comments.as_view("all"))
    bp.register_blueprint(comments)
    --- blog/__init__.py
    from flask import Flask
    def create_app():
        app = Flask(__name__, static_folder=None)
        from . import posts
        app.register_blueprint(posts.bp)
        app.register_blueprint(posts.bp, url_prefix="/old/", name="old")
        app.add_url_rule("/", endpoint="home", view_func=posts.index)
        @app.post("/ping")
        def ping(): ...
        return app
""")


def test_flask(make_repo, entry_points):
    repo = make_repo(FLASK)
    table = ask(
        repo,
        "flask",
        """
        from blog import create_app
        rules = create_app().url_map.iter_rules()
        table = [f"{m} {rule}" for rule in rules for m in rule.methods - {"HEAD", "OPTIONS"}]
        """,
    )
    ours = entry_points(repo)
    assert sorted(ours) == sorted(table)
    assert ours["POST /old/<int:post>/comments"] == "Comments.post"


DJANGO = project(r"""
    --- site_settings.py
    SECRET_KEY = "x"
    ROOT_URLCONF = "shop.urls"
    STAFF = "staff/"
    INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "shop"]
    --- shop/__init__.py
    --- shop/management/commands/restock.py
    from django.core.management import BaseCommand
    class Command(BaseCommand):
        def handle(self): ...
    --- shop/views.py
    from django.views import View
    from django.views.decorators.http import require_POST
    from rest_framework import generics, mixins, viewsets
    from rest_framework.decorators import action, api_view
    def home(request): ...
    @require_POST
    def pay(request): ...
    @api_view(["GET", "PUT"])
    def stock(request): ...
    class Cart(View):
        def get(self, request): ...
        def delete(self, request): ...
    class Tags(generics.ListCreateAPIView): ...
    class Orders(viewsets.ModelViewSet):
        def list(self, request): ...
        @action(detail=True, methods=["post"], url_path="send-back")
        def send_back(self, request, pk): ...
        @action(detail=False)
        def recent(self, request): ...
    class Users(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
        lookup_field = "name"
    --- shop/api.py
    from django.urls import path
    from rest_framework import routers
    from . import views
    router = routers.SimpleRouter()
    router.register("orders", views.Orders, basename="order")
    router.register(r"users", views.Users, basename="user")
    urlpatterns = [path("tags/", views.Tags.as_view()), *router.urls]
    urlpatterns.append(path("stock/", views.stock))
    --- shop/urls.py
    from django.conf import settings
    from django.contrib.auth.decorators import login_required
    from django.urls import include, path, re_path
    from shop import views
    cart = [path("", views.Cart.as_view()), path("pay", views.pay)]
    urlpatterns = [
        path("", views.home),
        path("cart/<int:id>/", include((cart, "cart"))),
        path(settings.STAFF, login_required(views.home)),
    ]
    urlpatterns += [re_path(r"^api/", include("shop.api"))]
""")


def test_django_and_its_rest_framework(make_repo, entry_points):
    repo = make_repo(DJANGO)
    table = ask(
        repo,
        "rest_framework",
        """
        import django, os
        os.environ["DJANGO_SETTINGS_MODULE"] = "site_settings"
        django.setup()
        from django.urls import get_resolver
        def walk(patterns, prefix):
            for each in patterns:
                path = prefix + str(each.pattern).strip("^$")
                if hasattr(each, "url_patterns"):
                    yield from walk(each.url_patterns, path)
                    continue
                view, methods = each.callback, ["any"]
                if hasattr(view, "actions"):
                    methods = view.actions
                elif hasattr(view, "view_class"):
                    methods = [m for m in view.view_class.http_method_names
                               if hasattr(view.view_class, m) and m != "options"]
                yield from (f"{method.upper()} {path}" for method in methods)
        table = list(walk(get_resolver().url_patterns, "/"))
        """,
    )
    table = {re.sub(r"\(\?P(<\w+>).*?\)", r"\1", label) for label in table}
    # Only a request shows what `require_POST` allows.
    table ^= {"ANY /cart/<int:id>/pay", "POST /cart/<int:id>/pay"}
    ours = entry_points(repo)
    assert set(ours) == table
    assert ours["ANY /staff/"] == "home"
    assert ours["GET /api/orders/"] == "Orders.list"
    assert ours["POST /api/orders/<pk>/send-back/"] == "Orders.send_back"
    assert ours["GET /api/users/<name>/"] == "Users"
    assert entry_points(repo, "command") == {"manage.py restock": "Command"}


COMMANDS = """
    def walk(command, path):
        if not hasattr(command, "commands"):
            yield path
        for name, inner in getattr(command, "commands", {}).items():
            yield from walk(inner, f"{path} {name}")
"""


def test_click_under_the_name_of_its_console_script(make_repo, entry_points):
    repo = make_repo(
        project("""
        --- pyproject.toml
        [project.scripts]
        shop = "cli:main"
        [project.entry-points.pytest11]
        plugin = "cli:main"
        --- db.py
        import click
        @click.group("database")
        def db(): ...
        @db.command()
        @click.option("--force")
        def drop_all(force): ...
        @click.command
        def seed_cmd(): ...
        db.add_command(seed_cmd)
        --- cli.py
        import click
        from db import db, seed_cmd
        @click.group()
        def cli(): ...
        @cli.command(name="up")
        def serve(): ...
        cli.add_command(db)
        cli.add_command(seed_cmd, "fill")
        def main():
            cli()
        """)
    )
    code = COMMANDS + "    from cli import cli\n    table = list(walk(cli, 'shop'))"
    ours = entry_points(repo, "command")
    assert sorted(ours) == sorted(["shop", *ask(repo, "click", code)])
    assert ours["shop database drop-all"] == "drop_all"


def test_typer(make_repo, entry_points):
    repo = make_repo(
        project("""
        --- users.py
        import typer
        app = typer.Typer()
        @app.command()
        def add_user(): ...
        @app.command("rm")
        def remove(): ...
        --- tool.py
        from typer import Typer
        import users
        app = Typer()
        app.add_typer(users.app, name="users")
        @app.command()
        def version(): ...
        --- single.py
        import typer
        app = typer.Typer()
        @app.command()
        def only(): ...
        """)
    )
    code = f"""{COMMANDS}
    import single, tool, typer
    table = [c for m in (single, tool) for c in walk(typer.main.get_command(m.app), m.__name__)]
    """
    assert sorted(entry_points(repo, "command")) == sorted(ask(repo, "typer", code))


def test_celery(make_repo, entry_points):
    repo = make_repo(
        project("""
        --- shop/__init__.py
        --- shop/worker.py
        from celery import Celery
        app = Celery("shop")
        --- shop/mail.py
        from .worker import app
        @app.task(bind=True)
        def send(self): ...
        @app.task(name="mail.digest")
        def digest(): ...
        --- shop/tasks.py
        from celery import shared_task
        @shared_task
        def restock(): ...
        """)
    )
    code = """
        from shop import mail, tasks, worker
        table = [name for name in worker.app.tasks if not name.startswith("celery.")]
    """
    assert sorted(entry_points(repo, "task")) == sorted(ask(repo, "celery", code))


def test_the_options_of_fastapis_middleware_bear_on_every_route(make_repo, reached):
    main = """\
from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

app = FastAPI()
app.add_middleware(
    CORSMiddleware,
    allow_origins=["https://shop.example"],
)
GREETING = "hello"


@app.get("/items")
def items():
    pass
"""
    repo = make_repo({"main.py": main})
    assert list(reached(repo, "main.py", "shop.example", "mall.example")) == ["GET /items"]
    assert reached(repo, "main.py", "hello", "hi") == {}
