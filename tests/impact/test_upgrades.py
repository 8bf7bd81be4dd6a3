"""Which outside packages a change upgrades, and whose code runs them."""

import pytest

from tests.support.change import dependents, project, replace

PYTHON = """
--- fetch.py
import requests
def get(url):
    return requests.get(url)
--- sums.py
def add(a, b):
    return a + b
"""
SCRIPT = """
--- fetch.js
import client from "@net/requests/node"
export function get(url) { return client(url) }
--- sums.js
export function add(a, b) { return a + b }
--- package.json
{"name": "shop", "dependencies": {"@net/requests": "^2"}}
"""
RUST = """
--- src/lib.rs
pub fn get() { web_requests::get(); }
pub fn add() {}
--- Cargo.toml
[package]
name = "shop"
[dependencies]
web-requests = { package = "requests", version = "2" }
"""
# In each, `requests` needs `idna`, which is at 3.6.0.
LOCKS = {
    "uv.lock": """
[[package]]
name = "shop"
version = "3.6.0"
source = { editable = "." }
[[package]]
name = "idna"
version = "3.6.0"
[[package]]
name = "requests"
version = "2"
dependencies = [{ name = "idna" }]
""",
    "poetry.lock": """
[[package]]
name = "IDNA"
version = "3.6.0"
[[package]]
name = "requests"
version = "2"
[package.dependencies]
idna = ">=2"
""",
    "requirements/base.txt": """
idna==3.6.0 \\
    --hash=sha256:00
    # via
    #   requests
requests[socks]==2 ; python_version > "3"  # via -r base.in
""",
    "package-lock.json": """{"packages": {"": {"version": "3.6.0"},
"node_modules/@net/requests": {"version": "2", "dependencies": {"idna": "^3"}},
"node_modules/@net/requests/node_modules/idna": {"version": "3.6.0"}}}""",
    "npm-shrinkwrap.json": """{"dependencies": {"@net/requests": {"version": "2",
"requires": {"idna": "^3"}, "dependencies": {"idna": {"version": "3.6.0"}}}}}""",
    "pnpm-lock.yaml": """
snapshots:
  '@net/requests@2(react@18.0.0)':
    dependencies:
      idna: 3.6.0
  idna@3.6.0: {}
""",
    "yarn.lock": """# yarn lockfile v1

"@net/requests@^2", "@net/requests@2":
  version "2"
  dependencies:
    idna "^3"

idna@^3:
  version "3.6.0"
""",
    "yarn.lock of Yarn 2": """__metadata:
  version: 8

"@net/requests@npm:^2":
  version: 2
  dependencies:
    idna: "npm:^3"

"idna@npm:^3":
  version: 3.6.0

"shop@workspace:.":
  version: 3.6.0
""",
    "bun.lock": """{"packages": {"shop": ["shop@workspace:."],
"@net/requests": ["@net/requests@2", "", {"dependencies": {"idna": "^3"}}, "sha"],
"idna": ["idna@3.6.0", "", {}, "sha"],}}""",
    "Cargo.lock": """
[[package]]
name = "shop"
version = "3.6.0"
[[package]]
name = "idna"
version = "3.6.0"
source = "registry"
[[package]]
name = "requests"
version = "2"
source = "registry"
dependencies = ["idna 3.6.0"]
""",
}


def versions(report):
    return [(row["name"], row["old"], row["new"]) for row in report["upgrades"]]


@pytest.mark.parametrize("form", LOCKS)
def test_an_indirect_upgrade_reaches_who_imports_what_needs_it(make_repo, cli, form):
    lock = form.split()[0]
    is_python = lock.startswith(("uv", "poetry", "requirements"))
    code = PYTHON if is_python else RUST if lock == "Cargo.lock" else SCRIPT
    repo = make_repo(project(code) | {lock: LOCKS[form]})
    repo.write({lock: LOCKS[form].replace("3.6.0", "3.10")})
    report = cli(repo, "affected", "--json").json
    assert versions(report) == [("idna", "3.6.0", "3.10")]
    assert not report["upgrades"][0]["direct"]
    (row,) = report["affected"]
    assert (row["name"], row["evidence"], row["via"][-1]) == ("get", "inferred", f"{lock}::idna")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (
            """
            --- pyproject.toml
            [project]
            dependencies = ["PyJWT[crypto] == 1.0", "requests"]
            --- a.py
            from jwt import encode
            def sign(): return encode()
            """,
            "pyjwt",
        ),
        (
            """
            --- go.mod
            module example.test/shop
            require (
                example.test/jwt 1.0
                example.test/jwt/v2 2.0 // indirect
            )
            --- a.go
            package shop
            import "example.test/jwt/keys"
            func sign() { keys.New() }
            --- b.go
            package shop
            import "example.test/jwt/v2/keys"
            func other() { keys.New() }
            """,
            "example.test/jwt",
        ),
        (
            """
            --- pom.xml
            <project xmlns="urn:pom"><properties><jwt>1.0</jwt></properties><dependencies>
            <dependency><groupId>io.jwt</groupId><artifactId>api</artifactId>
            <version>${jwt}</version></dependency></dependencies></project>
            --- A.java
            import io.jwt.Keys;
            class A { void sign() { Keys.make(); } }
            """,
            "io.jwt:api",
        ),
    ],
    ids=["python", "go", "maven"],
)
def test_a_manifest_alone_tells(make_repo, cli, text, name):
    files = project(text)
    repo = make_repo(files)
    replace(repo, next(iter(files)), "1.0", "1.1")
    report = cli(repo, "affected", "--json").json
    assert versions(report) == [(name, "1.0", "1.1")]
    assert [row["name"].split(".")[-1] for row in report["affected"]] == ["sign"]


def test_a_lock_file_speaks_for_its_manifests_and_for_its_own_project(make_repo, cli):
    manifest = '[project]\nname = "shop"\ndependencies = ["requests>=2"]\n'
    lock = LOCKS["uv.lock"]
    other = {"tool/uv.lock": lock, "tool/run.py": "import requests\nrequests.get()\n"}
    repo = make_repo(project(PYTHON) | other | {"uv.lock": lock, "pyproject.toml": manifest})
    replace(repo, "pyproject.toml", ">=2", ">=3")
    replace(repo, "uv.lock", 'version = "2"', 'version = "3.1"')
    report = cli(repo, "affected", "--json").json
    assert versions(report) == [("requests", "2", "3.1")]
    assert list(dependents(report)) == [("fetch.py", "get")]
