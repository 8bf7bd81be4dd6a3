"""Which of a repository's own packages a change reaches, and which of them have a public API."""

import pytest

from tests.support.change import mutate, project, replace

# In each, `web` calls the edited function of `core`, `cli` only declares that it needs `web`,
# and `apart` has nothing to do with any of them.
SCRIPTS = """
--- libs/core/package.json
{"name": "core", "main": "index.js"}
--- libs/core/index.js
export function price() { return "EDIT" }
--- libs/web/package.json
{"name": "web", "dependencies": {"core": "workspace:*", "left-pad": "1.0.0"}}
--- libs/web/index.js
import { price } from "core"
export function page() { return price() }
--- libs/cli/package.json
{"name": "cli", "devDependencies": {"web": "*"}}
--- libs/apart/package.json
{"name": "apart"}
"""
NPM = SCRIPTS + '--- package.json\n{"name": "root", "private": true, "workspaces": ["libs/*"]}\n'
PNPM = SCRIPTS + '--- package.json\n{"name": "root"}\n--- pnpm-workspace.yaml\npackages: [libs/*]\n'
UV = """
--- pyproject.toml
[project]
name = "root"
[tool.uv.workspace]
members = ["libs/*"]
--- libs/core/pyproject.toml
[project]
name = "Core"
--- libs/core/src/core/__init__.py
def price():
    return "EDIT"
--- libs/web/pyproject.toml
[project]
name = "web"
dependencies = ["core"]
--- libs/web/src/web/__init__.py
from core import price
def page():
    return price()
--- libs/cli/pyproject.toml
[project]
name = "cli"
dependencies = ["web>=1"]
--- libs/apart/pyproject.toml
[project]
name = "apart"
"""
CARGO = """
--- Cargo.toml
[workspace]
members = ["libs/*"]
--- libs/core/Cargo.toml
[package]
name = "shop-core"
--- libs/core/src/lib.rs
pub fn price() -> &'static str { "EDIT" }
--- libs/web/Cargo.toml
[package]
name = "web"
[dependencies]
shop-core = { path = "../core" }
--- libs/web/src/lib.rs
pub fn page() { shop_core::price(); }
--- libs/cli/Cargo.toml
[package]
name = "cli"
[dependencies]
web.workspace = true
--- libs/apart/Cargo.toml
[package]
name = "apart"
"""
GO = """
--- go.work
use (
    ./libs/core
    ./libs/web
)
--- libs/core/go.mod
module x.test/core
--- libs/core/core.go
package core
func Price() string { return "EDIT" }
--- libs/web/go.mod
module x.test/web
--- libs/web/web.go
package web
import "x.test/core"
func Page() string { return core.Price() }
--- libs/cli/go.mod
module x.test/cli
require x.test/web v0.0.0
--- libs/apart/go.mod
module x.test/apart
"""
JAVA = """
--- libs/core/src/main/java/shop/Core.java
package shop;
public class Core { public static String price() { return "EDIT"; } }
--- libs/web/src/main/java/shop/Web.java
package shop;
public class Web { String page() { return Core.price(); } }
"""
GRADLE = f"""{JAVA}--- settings.gradle
include 'libs:core', 'libs:web', 'libs:cli', 'libs:apart'
--- libs/core/build.gradle
--- libs/web/build.gradle
dependencies {{ implementation project(':libs:core') }}
--- libs/cli/build.gradle.kts
dependencies {{ implementation(projects.libs.web) }}
--- libs/apart/build.gradle
"""


def pom(folder, name, inside=""):
    identity = f"<groupId>shop</groupId><artifactId>{name}</artifactId>"
    return f"--- {folder}pom.xml\n<project>{identity}{inside}</project>\n"


def needs(name):
    identity = f"<groupId>shop</groupId><artifactId>{name}</artifactId>"
    return f"<dependencies><dependency>{identity}</dependency></dependencies>"


MAVEN = JAVA + pom("", "root", "<modules><module>libs/core</module></modules>")
MAVEN += pom("libs/core/", "core") + pom("libs/web/", "web", needs("core"))
MAVEN += pom("libs/cli/", "cli", needs("web")) + pom("libs/apart/", "apart")
WORKSPACES = {"npm": NPM, "pnpm": PNPM, "uv": UV, "cargo": CARGO, "go": GO}
WORKSPACES |= {"gradle": GRADLE, "maven": MAVEN}


def reached(cli, repo, *args):
    rows = cli(repo, "affected", "--json", *args).json["packages"]
    return {row["path"].removeprefix("libs/"): row["evidence"] or row["change"] for row in rows}


@pytest.mark.parametrize("tool", WORKSPACES)
def test_by_use_and_by_declaration(cli, make_repo, tool):
    repo = make_repo(project(WORKSPACES[tool]))
    mutate(repo)
    assert reached(cli, repo) == {"core": "changed", "web": "used", "cli": "declared"}


def test_what_each_kind_of_file_reaches(cli, make_repo):
    lock = '{"packages": {"node_modules/left-pad": {"version": "1.0.0"}}}'
    repo = make_repo(project(NPM) | {"package-lock.json": lock})
    everything = dict.fromkeys(["core", "web", "cli", "apart"], "declared")
    for files, expected in [
        ({"README.md": "# Shop\n"}, {}),
        ({"libs/core/a.test.js": "test('a', () => {})\n"}, {"core": "changed"}),
        ({"libs/new/package.json": '{"name": "new"}'}, {"new": "added"}),
        ({"libs/apart/package.json": None}, {"apart": "removed"}),
        ({"package-lock.json": lock.replace("0.0", "0.1")}, {"web": "declared", "cli": "declared"}),
        ({"tsconfig.json": "{}"}, everything),
    ]:
        repo.write(files)
        assert reached(cli, repo) == expected
        repo.git("stash", "-qu")
    assert reached(cli, repo, "page") == {"web": "changed", "cli": "declared"}


def test_one_package_is_no_list(cli, make_repo):
    repo = make_repo({"package.json": '{"name": "a"}', "a.js": "export const a = 'EDIT'\n"})
    mutate(repo)
    assert reached(cli, repo) == {}


FUNCTION = {"shop/money.py": "def price(a):\n    pass\n", "shop/__init__.py": ""}
EXPORT = {"money.js": "export function price(a) {}\n"}


@pytest.mark.parametrize(
    ("files", "is_public"),
    [
        (EXPORT | {"package.json": '{"name": "a"}'}, True),
        (EXPORT | {"package.json": '{"private": true}'}, False),
        (EXPORT | {"package.json": '{"private": true}', "freshgraph.toml": 'public_api="*"'}, True),
        (FUNCTION, True),
        (FUNCTION | {"manage.py": ""}, False),
        (FUNCTION | {"freshgraph.toml": 'public_api = ["*", "!shop/"]'}, False),
        (FUNCTION | {"Dockerfile": "", "pyproject.toml": "[project.urls]\nhome = 'x'"}, True),
        ({"src/lib.rs": "pub fn price(a) {}", "Cargo.toml": "[package]\npublish = false"}, False),
    ],
)
def test_only_what_can_be_published_is_public(cli, make_repo, files, is_public):
    repo = make_repo(files)
    replace(repo, next(iter(files)), "(a)", "(a, b)" if "Cargo.toml" not in files else "(a: u8)")
    (row,) = cli(repo, "affected", "--json").json["changed"]
    assert row["public"] is is_public


def test_a_reexport_of_an_inner_module_is_public(cli, make_repo):
    repo = make_repo(
        project("""
            --- package.json
            {"name": "a", "main": "index.js"}
            --- index.js
            export * from "./inner.js"
            --- inner.js
            export { price } from "./money.js"
            --- money.js
            export function price() {}
            export function tax() {}
        """)
    )
    replace(repo, "inner.js", "price", "tax")
    rows = cli(repo, "affected", "--json").json["changed"]
    verdicts = {row["name"]: (row["public"], row["breaks_api"]) for row in rows}
    assert verdicts == {"price": (True, True), "tax": (True, False)}
