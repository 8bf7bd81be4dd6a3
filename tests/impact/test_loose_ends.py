"""What a change leaves unused, where its chains cannot be followed, and which rows are false."""

import pytest

from tests.support.change import dependents, mutate, project, replace


def report(cli, repo, *args):
    return cli(repo, "affected", "--json", *args).json


LAST_USES = {
    "a.py": "def _fmt(n):\n    return n\ndef show(n):\n    return _fmt(n)\n",
    "a.ts": "function _fmt(n) { return n }\nexport function show(n) { return _fmt(n) }\n",
    "a.go": "package a\nfunc _fmt(n int) int { return n }\nfunc Show(n int) int { return _fmt(n) }",
    "src/lib.rs": "fn _fmt(n: u8) -> u8 { n }\npub fn show(n: u8) -> u8 { return _fmt(n) }\n",
    "A.java": "class A {\nprivate int _fmt(int n) { return n; }\n"
    "int show(int n) { return _fmt(n); }\n}\n",
}


def test_a_private_symbol_whose_last_use_went_is_unused(cli, make_repo):
    plain = LAST_USES["a.py"]
    still_in_use = {
        "twice.py": plain + "def other(n):\n    return _fmt(1)\n",
        "by_name.py": plain + "HOOKS = ['_fmt']\n",
        "registered.py": "import atexit\n@atexit.register\n" + plain,
    }
    repo = make_repo(LAST_USES | still_in_use | {"public.py": plain.replace("_fmt", "fmt")})
    for path in (*LAST_USES, *still_in_use):
        replace(repo, path, "return _fmt(n)", "return n")
    replace(repo, "public.py", "return fmt(n)", "return n")
    assert {row["path"] for row in report(cli, repo)["unused"]} == set(LAST_USES)


BLIND = {
    "own member": """
        --- a.py
        class Visitor:
            def visit(self, node):
                getattr(self, "leave_" + node.kind)()
                return getattr(self, f"visit_{node.kind}")()  # HERE
            def visit_name(self):
                return "EDIT"
    """,
    "module": """
        --- handlers.py
        def ping():
            return "EDIT"
        --- main.py
        import handlers, os
        def run(name):
            getattr(os, name), getattr(handlers, "pong", None)
            return getattr(handlers, name)()  # HERE
    """,
    "import": """
        --- app/plugins/csv.py
        def export():
            return "EDIT"
        --- app/main.py
        import importlib
        def run(name):
            importlib.import_module(f"app.themes.{name}")
            return importlib.import_module(f"app.plugins.{name}").export()  # HERE
    """,
    "unknown receiver": """
        --- a.py
        class Disk:
            def save(self):
                return "EDIT"
        class Cloud:
            def save(self):
                pass
        def keep(store):
            store.save()  # HERE
    """,
    "receiver named after the class": """
        --- a.py
        class MailBox:
            def save(self):
                return "EDIT"
        class Cloud:
            def save(self):
                pass
        def keep(mail_box, other):
            MailBox().save()
            other.save()
            mail_box.save()  # HERE
    """,
    "script import": """
        --- locales/fr.js
        export function hello() { return "EDIT" }
        --- main.js
        export function theme(name) { return import(`./themes/${name}.js`) }
        export function load(name) { return import(`./locales/${name}.js`) } // HERE
    """,
    "script member": """
        --- ops.js
        export function add() { return "EDIT" }
        --- main.js
        import * as ops from "./ops.js"
        export function run(name) { return ops[name]() } // HERE
    """,
}


@pytest.mark.parametrize("case", BLIND)
def test_a_chain_that_may_go_on_names_the_line(cli, make_repo, case):
    repo = make_repo(project(BLIND[case]))
    mutate(repo)
    places = [f"{row['path']}:{row['line']}" for row in report(cli, repo)["blind"]]
    assert places == [":".join(repo.git("grep", "-n", "HERE").split(":")[:2])]
    assert "in full, except as listed" in cli(repo, "affected").out


RENDERERS = project("""
    --- go.mod
    module x.test/web
    --- render/render.go
    package render
    type Renderer interface{ Render() string }
    var (
        _ Renderer = HTML{}
    )
    type HTML struct{}
    func (HTML) Render() string { return "html" }
    type BSON struct{}
    func (BSON) Render() string { return "EDIT" }
    --- web.go
    package web
    import "x.test/web/render"
    func Send(r render.Renderer) string { return r.Render() }
    func Forward(r render.Renderer) string { return Send(r) }
    func Page() string { return Forward(render.HTML{}) }
    func Data() string { return Forward(render.BSON{}) }
    var Usual render.Renderer = render.HTML{}
    func Home() string { return Send(Usual) }
    func Drop() { _ = Page() }
""")


def test_a_chain_passes_a_dispatch_only_with_a_fitting_value(cli, make_repo):
    repo = make_repo(RENDERERS)
    mutate(repo)
    assert {name for _, name in dependents(report(cli, repo))} == {"Send", "Forward", "Data"}
    replace(repo, "render/render.go", '"html"', '"xhtml"')
    assert {"Data", "Page"} <= {name for _, name in dependents(report(cli, repo))}


def test_a_sibling_class_does_not_run_an_override(cli, make_repo):
    repo = make_repo(
        project("""
            --- a.py
            class Job:
                def run(self):
                    return self.step()
                def step(self):
                    pass
            class Mail(Job):
                def step(self):
                    return "EDIT"
            class Backup(Job):
                pass
            def mail():
                Mail().run()
            def backup():
                Backup().run()
            def any_job(job: Job):
                job.run()
        """)
    )
    mutate(repo)
    assert {name for _, name in dependents(report(cli, repo))} == {"Job.run", "mail", "any_job"}


def test_a_blank_name_and_an_unused_file_affect_nobody(cli, make_repo):
    repo = make_repo(RENDERERS)
    replace(repo, "render/render.go", "= HTML{}\n", "= HTML{}\n    _ Renderer = BSON{}\n")
    repo.write({"render/new.go": 'package render\nimport "os"\nfunc Stop() { os.Exit(1) }\n'})
    result = report(cli, repo)
    assert "_" not in {row["name"] for row in result["changed"]}
    assert result["affected"] == []
    repo.write({"render/new.go": 'package render\nimport "os"\nfunc init() { os.Exit(1) }\n'})
    assert set(dependents(report(cli, repo))) == {("web.go", "<module>")}


def test_a_new_method_of_an_interface_affects_its_implementers(cli, make_repo):
    repo = make_repo(RENDERERS)
    replace(repo, "render/render.go", "Render() string }", "Render() string; Close() }")
    assert {"HTML", "BSON", "Page", "Data"} <= {name for _, name in dependents(report(cli, repo))}


def test_a_basic_language_follows_the_dispatch_that_graphify_found(cli, own_store, make_repo):
    repo = make_repo(
        project("""
            --- Store.swift
            protocol Store {
                func save() -> String
            }
            --- Disk.swift
            struct Disk: Store {
                func save() -> String { return "EDIT" }
            }
            --- Shop.swift
            class Shop {
                let store: Store
                func close() { store.save() }
            }
        """)
    )
    mutate(repo)
    assert dependents(report(cli, repo))["Shop.swift", "Shop.close"]["evidence"] == "inferred"


def test_new_fields_and_top_level_code_say_what_they_are(cli, make_repo):
    start = "from pydantic import BaseModel, Field\nclass User(BaseModel):\n    active: bool\n"
    repo = make_repo({"a.py": f"{start}class Update(User):\n    pass\nprint(1)\n"})
    fields = "    url: str = Field(min_length=1)\n    age: int = Field(0)\n    tag: str = ''\n"
    update = "class Update(BaseModel):\n    active: bool | None = None\n"
    repo.write({"a.py": f"{start}{fields}{update}print(2)\n"})
    rows = {row["name"]: row for row in report(cli, repo)["changed"]}
    assert rows["User.url"]["how"] == "new required field"
    assert rows["User.age"]["how"] == rows["User.tag"]["how"] == ""
    assert rows["Update.active"]["how"] == "type `bool` → `bool | None`; was inherited from `User`"
    assert (rows["<module>"]["line"], rows["<module>"]["how"]) == (
        9,
        "top-level code at `print(2)`",
    )


def test_headers_and_attributes_tell_generated_code(cli, make_repo):
    files = {
        "api.go": "// Code generated by a tool. DO NOT EDIT.\npackage a\nvar A = 1\n",
        "stub.py": '"""This file is auto-generated."""\nA = 1\n',
        "sdk/a.py": "A = 1\n",
        "lib/a.py": "A = 1\n",
        "dist/a.py": "A = 1\n",
        "0001.py": "# Generated by Django 5.0\nA = 1\n",
        "plain.py": "# Tokens are generated here.\nA = 1\n",
    }
    marks = "sdk/** linguist-generated\nlib/* linguist-vendored=true\ndist/* -linguist-generated\n"
    repo = make_repo(files | {".gitattributes": marks})
    for path in files:
        replace(repo, path, "A = 1", "A = 2")
    generated = dict.fromkeys(["api.go", "stub.py", "sdk/a.py"], "generated")
    assert report(cli, repo)["kinds"] == generated | {"lib/a.py": "vendored"}


def test_a_new_cycle_trips_its_gate_and_an_old_one_does_not(cli, make_repo):
    repo = make_repo({"a.py": "import b\n", "b.py": "B = 1\n"})
    repo.write({"b.py": "import a\nB = 1\n"})
    assert "b.py → a.py → b.py" in cli(repo, "affected", "--fail-on", "cycle", code=1).err
    repo.git("commit", "-qam", "Close the cycle")
    repo.write({"b.py": "import a\nimport os\nB = 2\n"})
    cli(repo, "affected", "--fail-on", "cycle")


def test_a_callback_that_is_given_more_breaks_no_caller(cli, make_repo):
    old = "export function NAME(fn: (a: string) => void) {}\n"
    repo = make_repo({"a.ts": old.replace("NAME", "more") + old.replace("NAME", "other")})
    replace(repo, "a.ts", "more(fn: (a: string", "more(fn: (a: string, b: number")
    replace(repo, "a.ts", "other(fn: (a: string", "other(fn: (a: number")
    rows = report(cli, repo)["changed"]
    assert {row["name"]: row["breaks_api"] for row in rows} == {"more": False, "other": True}
