"""The safe set for files that are not code: data, templates, snapshots and settings."""

import pytest

from tests.support.change import dependents, mutate, project, replace, selected

PYTHON = project("""
    --- pyproject.toml
    [project]
    name = "shop"
    --- test_no.py
    def test(): pass
""")
SCRIPT = project("""
    --- package.json
    {}
    --- no.test.js
    it('is apart', () => {})
""")
# Changing EDIT selects the files with `yes` in their path.
CASES = {
    **{
        f"a document that is found by {code}": f"""
            --- pages/a.md
            EDIT
            --- notes/b.md
            --- test_yes.py
            HERE, PAGES = Path(__file__).parent, Path("pages")
            def test(): {code}
            --- test_notes.py
            def test(): Path("notes").glob("*.md")
            --- test_other_kind.py
            def test(): Path("pages").glob("*.rst")
            --- test_elsewhere.py
            def test(tmp_path): os.listdir(tmp_path)
        """
        for code in (
            'Path("pages").glob("*.md")',
            'glob.glob("pages/**/*.md")',
            'HERE.rglob("*.md")',
            "os.walk(HERE)",
            "PAGES.iterdir()",
            'open(f"pages/{name}.md")',
            'open("pages/%s.md" % name)',
            'build_site("pages")',
        )
    },
    "a workflow that a test checks": """
        --- .github/workflows/ci.yml
        EDIT
        --- test_yes.py
        def test(): (ROOT / ".github" / "workflows").glob("*.y*ml")
    """,
    "source files that a test lists": """
        --- recipes/first.py
        # EDIT
        --- test_yes.py
        def test(): Path("recipes").glob("*.py")
    """,
    "a script that lists documents": """
        --- pages/a.md
        EDIT
        --- yes.test.js
        it('reads', () => fs.readdirSync(join(__dirname, 'pages')))
    """,
    "data by its name, beside other data": """
        --- tests/data/prices.csv
        EDIT
        --- tests/data/names.csv
        --- tests/test_yes.py
        def test(): HERE / "data" / "prices.csv"
        --- tests/test_yes_computed.py
        def test(name): HERE / "data" / name
        --- tests/test_names.py
        def test(): HERE / "data" / "names.csv"
    """,
    "data that nothing names concerns the tests around it": """
        --- tests/unit/golden/a.out
        EDIT
        --- tests/unit/test_yes.py
        --- tests/system/test_apart.py
    """,
    "data that nothing names concerns its project": """
        --- api/pyproject.toml
        --- api/rates.dat
        EDIT
        --- api/test_yes.py
        --- api/rates.py
        --- test_yes_importer.py
        import api.rates
    """,
    "a template that is included": """
        --- templates/row.html
        EDIT
        --- templates/page.html
        {% include "row.html" %}
        --- templates/mail.html
        --- views.py
        def page(): return render("page.html")
        def mail(): return render("mail.html")
        --- test_yes.py
        from views import page
        def test(): page()
        --- test_mail.py
        from views import mail
        def test(): mail()
    """,
    "imported data": """
        --- src/words.json
        "EDIT"
        --- src/greet.js
        import words from './words.json'
        export const greet = () => words
        --- yes.test.js
        import { greet } from './src/greet.js'
        it('greets', () => greet())
    """,
    "embedded data": """
        --- go.mod
        module example.invalid/m
        --- a/sql/schema.sql
        EDIT
        --- a/a.go
        package a
        //go:embed sql/*.sql
        var files embed.FS
        --- a/yes_test.go
        package a
        --- b/no_test.go
        package b
    """,
    "a snapshot": """
        --- __snapshots__/yes.test.js.snap
        EDIT
        --- yes.test.js
        it('matches', () => {})
    """,
    "a folder that is named like its test": """
        --- tests/test_yes/expected.yml
        EDIT
        --- tests/test_yes.py
        --- tests/test_apart.py
    """,
    "a manual mock": """
        --- src/clock.js
        exports.now = () => Date.now()
        --- src/__mocks__/clock.js
        exports.now = () => 'EDIT'
        --- yes.test.js
        jest.mock('./src/clock')
        it('is mocked', () => {})
        --- real.test.js
        it('is real', () => require('./src/clock').now())
    """,
    "the mock of a package": """
        --- __mocks__/axios.js
        exports.get = () => 'EDIT'
        --- yes.test.js
        import axios from 'axios'
        it('gets', () => axios.get())
    """,
    "a project that a test takes as its input": """
        --- tests/fixtures/demo/pyproject.toml
        [project]
        description = "EDIT"
        --- tests/test_yes.py
        def test(): build("fixtures/demo")
    """,
    "a style sheet concerns only a browser": """
        --- static/site.css
        EDIT
        --- yes.spec.js
        import { test } from '@playwright/test'
    """,
    "a container concerns only what runs outside": """
        --- compose.yml
        EDIT
        --- yes.spec.js
        import { test } from '@playwright/test'
    """,
    "a shell script": """
        --- bin/pack.sh
        echo EDIT
        --- test_yes.py
        import subprocess
        def test(): subprocess.run(command)
    """,
    "notes that a release script reads": """
        --- news.md
        EDIT
        --- scripts/stamp.py
        print(open("news.md").read())
        --- home.spec.js
        import { test } from '@playwright/test'
    """,
    "a runner's settings concern its own language and project": """
        --- web/package.json
        {"jest": {"testEnvironment": "EDIT"}}
        --- web/yes.test.js
        --- web/test_apart.py
    """,
    "the settings of a project whose folder another serves": """
        --- web/package.json
        {"type": "EDIT"}
        --- web/yes.test.js
        --- api/pyproject.toml
        --- api/main.py
        def app(): serve("web")
        --- api/test_main.py
        from main import app
        def test(): app()
    """,
    "a document in a folder that a runner searches for tests": """
        --- packages/docs/guide.md
        EDIT
        --- vitest.config.js
        export default { test: { projects: ['packages/*'] } }
    """,
    "a version, where code has the name of its package": """
        --- packages/kit/package.json
        {"version": "EDIT"}
        --- packages/kit/about.js
        export const vendor = () => 'kit'
        --- packages/kit/about.test.js
        import { vendor } from './about.js'
        it('has a name', () => vendor())
    """,
    "a linter's settings": """
        --- .golangci.yml
        EDIT
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_selects(cli, make_repo, text):
    files = {**PYTHON, **SCRIPT, **project(text)}
    repo = make_repo(files)
    mutate(repo)
    tests = (path for path in files if path.endswith((".py", ".js", ".go")))
    assert selected(cli, repo) == {path for path in tests if "yes" in path}


TESTS = {
    "pyproject.toml": ("test_a.py", ""),
    "setup.cfg": ("test_a.py", ""),
    "package.json": ("a.test.js", ""),
    "Cargo.toml": ("tests/a.rs", "#[test] fn a() {}"),
    "pom.xml": ("src/test/java/ATest.java", "class ATest {}"),
}


@pytest.mark.parametrize(
    ("name", "text", "matters"),
    [
        ("pyproject.toml", '[project]\nversion = "EDIT"', False),
        ("pyproject.toml", '[tool.ruff.lint]\nselect = ["EDIT"]', False),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "EDIT"', True),
        ("pyproject.toml", "[project\nEDIT", True),
        ("setup.cfg", "[mypy-a]\nstrict = EDIT", False),
        ("setup.cfg", "[tool:pytest]\naddopts = EDIT", True),
        ("package.json", '{"description": "EDIT"}', False),
        ("package.json", '{"scripts": {"lint": "EDIT"}}', False),
        ("package.json", '{"scripts": {"test": "EDIT"}}', True),
        ("Cargo.toml", '[package]\nversion = "EDIT"', False),
        ("Cargo.toml", '[features]\ndefault = ["EDIT"]', True),
        ("pom.xml", "<project><parent></parent><version>EDIT</version></project>", False),
        ("pom.xml", "<project><parent><version>EDIT</version></parent></project>", True),
        ("pom.xml", "<project><build><version>EDIT</version></build></project>", True),
        ("pyproject.toml", '[project]\ndependencies = ["a[EDIT]"]', True),
        ("Cargo.toml", '[dependencies]\na = {version = "1", features = ["EDIT"]}', True),
    ],
)
def test_a_manifest_selects_only_for_what_tests_can_notice(cli, make_repo, name, text, matters):
    test, code = TESTS[name]
    repo = make_repo({name: text, test: code})
    mutate(repo)
    assert selected(cli, repo) == ({test} if matters else set())


INSTALLED = project("""
    --- api/pyproject.toml
    [project]
    dependencies = ["httpx", "ruff", "pytest", "driver"]
    --- api/uv.lock
    package = [
        { name = "httpx", version = "1", dependencies = [{ name = "idna" }] },
        { name = "idna", version = "1" },
        { name = "ruff", version = "1" },
        { name = "pytest", version = "1", dependencies = [{ name = "pluggy" }] },
        { name = "pluggy", version = "1" },
        { name = "driver", version = "1" },
    ]
    --- api/fetch.py
    import httpx
    --- api/test_fetch.py
    import fetch
    --- api/test_sums.py
    --- other/requirements.txt
    httpx==1
    --- other/test_other.py
    import httpx
    --- web/package.json
    {"dependencies": {"left-pad": "1"}, "devDependencies": {"eslint": "1", "vitest": "1"}}
    --- web/pad.test.js
    import pad from 'left-pad'
    --- web/sums.test.js
    --- svc/go.mod
    module example.invalid/m
    go 1
    require example.invalid/direct v1
    require example.invalid/inner v1 // indirect
    --- svc/a/a_test.go
    package a
    import _ "example.invalid/direct"
    --- svc/b/b_test.go
    package b
""")
API = {"api/test_fetch.py", "api/test_sums.py"}


@pytest.mark.parametrize(
    ("path", "old", "expected"),
    [
        ("api/uv.lock", '"httpx", version = "1', {"api/test_fetch.py"}),
        ("api/uv.lock", '"idna", version = "1', {"api/test_fetch.py"}),
        ("api/uv.lock", '"ruff", version = "1', set()),
        ("api/uv.lock", '"pluggy", version = "1', API),
        ("api/uv.lock", '"driver", version = "1', API),
        ("other/requirements.txt", "httpx==1", {"other/test_other.py"}),
        ("web/package.json", '"left-pad": "1', {"web/pad.test.js"}),
        ("web/package.json", '"eslint": "1', set()),
        ("web/package.json", '"vitest": "1', {"web/pad.test.js", "web/sums.test.js"}),
        ("svc/go.mod", "direct v1", {"svc/a/a_test.go"}),
        ("svc/go.mod", "inner v1", {"svc/a/a_test.go"}),
        ("svc/go.mod", "go 1", {"svc/a/a_test.go", "svc/b/b_test.go"}),
    ],
)
def test_an_upgrade_selects_the_tests_that_reach_the_package(cli, make_repo, path, old, expected):
    repo = make_repo(INSTALLED)
    replace(repo, path, old, f"{old}.2")
    assert selected(cli, repo) == expected


def test_a_new_file_that_new_code_names(cli, make_repo):
    repo = make_repo(
        {**PYTHON, "lib.py": "def load(): pass\n", "test_a.py": "import lib\nlib.load()\n"}
    )
    repo.write({"rates.dat": "1\n", "lib.py": 'def load(): open("rates.dat")\n'})
    assert selected(cli, repo) == {"test_a.py"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"*.dat" = []', set()),
        ('"rates.*" = ["checks/"]', {"checks/test_a.py"}),
        ('"other.dat" = []', {"checks/test_a.py", "test_no.py"}),
    ],
)
def test_the_settings_map_paths_to_tests(cli, make_repo, entry, expected):
    files = {
        "rates.dat": "1\n",
        "checks/test_a.py": "",
        "freshgraph.toml": f"[test_map]\n{entry}\n",
    }
    repo = make_repo({**PYTHON, **files})
    replace(repo, "rates.dat", "1", "2")
    assert selected(cli, repo) == expected
    reason = cli(repo, "tests", "--json").json["all_tests"]
    assert ("`test_map`" in (reason or "")) == (len(expected) == 2)


@pytest.mark.parametrize("value", ["[]", '{"a" = 1}', '{"a" = [1]}'])
def test_a_wrong_map_is_refused(cli, make_repo, value):
    repo = make_repo({**PYTHON, "freshgraph.toml": f"test_map = {value}\n"})
    assert "test_map in freshgraph.toml" in cli(repo, "tests", code=2).err


def test_the_report_says_where_selection_is_blind(cli, make_repo):
    files = {
        "a.js": "export const a = 'EDIT'\n",
        "load.js": "\nexport const load = (n) => import(n)\n",
    }
    repo = make_repo(
        {**SCRIPT, **files, "yes.test.js": "import { load } from './load.js'\nload()\n"}
    )
    mutate(repo)
    report = cli(repo, "affected", "--json").json
    assert {"path": "load.js", "line": 2, "reason": "it imports a computed name"} in report["blind"]
    assert [test["path"] for test in report["tests"]] == ["yes.test.js"]


def test_the_test_that_names_a_file_comes_first(cli, make_repo):
    files = project("""
        --- data/prices.csv
        EDIT
        --- test_a.py
        def test(name): Path("data") / name
        --- test_z.py
        def test(): open("data/prices.csv")
    """)
    repo = make_repo(files)
    mutate(repo)
    tests = cli(repo, "tests", "--json").json["tests"]
    assert [(t["path"], t["likely"]) for t in tests] == [("test_z.py", True), ("test_a.py", False)]


def test_imported_data_has_dependents_and_tests(cli, make_repo):
    repo = make_repo({**SCRIPT, **project(CASES["imported data"])})
    mutate(repo)
    report = cli(repo, "affected", "--json").json
    assert ("src/greet.js", "greet") in dependents(report)
    assert [row["tests"] for row in report["changed"]] == [["yes.test.js"]]
