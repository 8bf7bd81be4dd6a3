"""A file's remembered result is dropped when anything that it read or looked for changes."""

import json
import subprocess
import sys

import pytest

from freshgraph.engine.child.patches.pipeline import CACHES
from tests.support.clean import as_graph, clean_build, differences

EXPORT = "export function f() {}\n"
DEFINE = "def f():\n    pass\n"


def twice(name, text):
    """The second file finds Graphify's caches filled by the first."""
    return {name.format(number): text for number in (1, 2)}


def importing(specifier):
    return twice("use{}.ts", f"import {{ f }} from '{specifier}'\nexport const g = () => f()\n")


def options(**values):
    return json.dumps({"compilerOptions": values})


TARGETS = {"x/t.ts": EXPORT, "y/t.ts": EXPORT}
CASES = {
    "a module appears": (importing("./t"), {"t/index.ts": EXPORT}),
    "a module is shadowed": ({**importing("./t"), "t/index.ts": EXPORT}, {"t.ts": EXPORT}),
    "an extended tsconfig": (
        {
            **importing("@/t"),
            **TARGETS,
            "tsconfig.json": '{"extends": "./base.json"}',
            "base.json": options(paths={"@/*": ["x/*"]}),
        },
        {"base.json": options(paths={"@/*": ["y/*"]})},
    ),
    "baseUrl": (
        {**importing("t"), **TARGETS, "tsconfig.json": options(baseUrl="x")},
        {"tsconfig.json": options(baseUrl="y")},
    ),
    "subpath imports": (
        {**importing("#t"), **TARGETS, "package.json": '{"imports": {"#t": "./x/t.ts"}}'},
        {"package.json": '{"imports": {"#t": "./y/t.ts"}}'},
    ),
    "a workspace package appears": (
        {**importing("ui"), "package.json": '{"workspaces": ["p/*"]}', "p/old/a.ts": EXPORT},
        {"p/ui/package.json": '{"name": "ui"}', "p/ui/index.ts": EXPORT},
    ),
    "go.mod": (
        {"p/use2.go": "package p\n\ntype T struct{}\n", "go.mod": "module one/app\n"},
        {"go.mod": "module two/app\n"},
    ),
    "a Python module appears": (
        twice("p/use{}.py", "from q import t\n\n\ndef g():\n    t.f()\n"),
        {"q/__init__.py": "", "q/t.py": DEFINE},
    ),
    "a Python module becomes ambiguous": (
        {
            **twice("x/use{}.py", "from t import f\n\n\ndef g():\n    f()\n"),
            "x/t.py": DEFINE,
        },
        {"y/t.py": DEFINE},
    ),
    "a wiki link finds its page": (twice("use{}.md", "# Use\n\n[[t]]\n"), {"far/t.md": "# T\n"}),
    "a Pascal unit appears": (
        twice("use{}.pas", "unit Use;\ninterface\nuses T;\nimplementation\nend.\n"),
        {"sub/T.pas": "unit T;\ninterface\nimplementation\nend.\n"},
    ),
    "a language override": (twice("use{}.inc", DEFINE), {".graphifyrc": "language.inc=python\n"}),
    "an ignore rule": (twice("use{}.py", DEFINE), {".graphifyignore": "use2.py\n"}),
}


@pytest.mark.parametrize("case", CASES)
def test_an_unchanged_file_follows_its_inputs(case, make_repo, build):
    def second_file(result):
        return [shard for shard in result.shards if "use2." in shard.path]

    files, change = CASES[case]
    repo = make_repo(files)
    before = build(repo)
    repo.commit(change)
    after = build(repo)
    assert second_file(after) != second_file(before)
    assert after == build(repo, plain=True)


def test_other_languages_equal_a_clean_build_when_remembered(make_repo, build):
    files = {
        "j/A.java": "package j;\nimport k.B;\npublic class A extends B { void a() { b(); } }\n",
        "k/B.java": "package k;\npublic class B { public void b() {} }\n",
        "c/a.c": '#include "a.h"\nint a(void) { return b(); }\n',
        "c/a.h": "int b(void);\n",
        "c/w.cpp": '#include "w.hpp"\nvoid W::run() { stop(); }\n',
        "c/w.hpp": "class W { public: void run(); void stop() {} };\n",
        "n/App.csproj": '<Project Sdk="Microsoft.NET.Sdk"></Project>\n',
        "n/MainViewModel.cs": "namespace N { public class MainViewModel { void Go() {} } }\n",
        "n/MainView.xaml": '<Window x:Class="N.MainView" xmlns:x="x"><Button/></Window>\n',
        "r/Cargo.toml": '[package]\nname = "r"\n',
        "r/src/lib.rs": "mod m;\nuse crate::m::h;\npub fn top() { m::h(); }\n",
        "r/src/m.rs": "pub fn h() {}\n",
        "s/a.rb": "require_relative 'b'\nclass Ra < Rb\n  def x; y; end\nend\n",
        "s/b.rb": "class Rb\n  def y; end\nend\n",
        "s/a.php": "<?php\nnamespace P;\nclass Pa extends Pb { function x() { $this->y(); } }\n",
        "s/run": "#!/bin/bash\nsource ./lib.sh\nmain() { helper; }\n",
        "s/lib.sh": "helper() { :; }\n",
        "s/A.kt": "package s\nclass Ka { fun x() = kb() }\nfun kb() = 1\n",
        "s/A.swift": "class Sa {}\nextension Sa { func x() {} }\n",
        "s/App.vue": "<script setup>\nimport { f } from './t'\nf()\n</script>\n",
        "s/t.js": "function f() {}\nmodule.exports = { f }\n",
        "s/m.F90": "#define N 2\nmodule m\ncontains\nsubroutine s()\nend subroutine\nend module\n",
        "s/é ü.py": b"\xef\xbb\xbfclass Caf\xc3\xa9:\r\n    pass\r\n",
        "s/latin.py": b"# coding: latin-1\nfrom x import Caf\xe9\ndef \xe9(): Caf\xe9\n",
        "compose.yaml": "services:\n  web:\n    image: x\n",
        **{f"many/m{n}.py": f"from m{n + 1} import C\nclass D(C): pass\n" for n in range(30)},
    }
    repo = make_repo(files)
    first = build(repo)
    assert differences(as_graph(first), clean_build(repo.root)) == []
    assert build(repo) == first


def test_workers_hand_back_the_questions_that_files_share(make_repo, build):
    files, change = CASES["an extended tsconfig"]
    repo = make_repo({**files, **{f"more/m{n}.ts": files["use1.ts"] for n in range(30)}})
    before = build(repo)
    (memo,) = build.memo.iterdir()
    written = memo.stat().st_mtime_ns
    assert build(repo) == before
    assert memo.stat().st_mtime_ns == written
    repo.commit(change)
    assert before != build(repo) == build(repo, plain=True)


def test_only_the_changed_file_is_extracted_again(repo, build, in_child, tmp_path):
    log = tmp_path / "read"
    build(repo)
    repo.commit({"a.py": "def f():\n    return 2\n"})
    in_child(
        "from freshgraph.git.checkout import Checkout\n"
        f"log, read = open({str(log)!r}, 'w', 1), Checkout.read\n"
        "Checkout.read = lambda self, path: print(path, file=log) or read(self, path)\n"
    )
    build(repo)
    assert log.read_text().split() == ["a.py"]


def test_every_cache_of_graphify_is_accounted_for():
    listing = (
        "import sys, graphify.extract\n"
        "for name, module in list(sys.modules.items()):\n"
        "    for key, value in vars(module).items() if name.startswith('graphify.') else ():\n"
        "        if hasattr(value, 'cache_clear') or (type(value) in (dict, list) and not value):\n"
        "            print(key)\n"
    )
    found = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True).stdout
    pure = {"_parent_parts", "_cached_realpath", "_cached_source_key", "_PARSED_PATTERN_CACHE"}
    outside_steps = {"_prompt_fp_cache", "_stat_index", "_rust_crate_root"}
    observed = {name for names in CACHES.values() for name in names}
    assert set(found.split()) - {"__annotations__"} == observed | pure | outside_steps


def test_modules_and_labels_found_by_index_are_those_that_graphify_finds(make_repo, build):
    defines = "class Thing:\n    pass\n"
    imports = [
        "from a.models import Thing",  # one path ends so
        "from models import Thing",  # several do, so the first of that name is taken
        "from nowhere import only, Thing",  # an imported name is tried as the module
        "from dotted import Thing",
        "from empty import Thing",
    ]
    files = {
        **dict.fromkeys(["x/a/models.py", "x/b/models.py", "y/x/b/models.py"], defines),
        **dict.fromkeys(["z/only.py", "v1.2/dotted.py", "z/empty.py"], defines),
        "x/empty.py": "def f():\n    pass\n",
        **{f"use/u{n}.py": f"{line}\ndef use():\n    Thing.x\n" for n, line in enumerate(imports)},
        "use/old.js": "import 'models'\nimport 'z.only'\n",
        "use/alias.py": "import b.models\nimport only\n",
    }
    repo = make_repo(files)
    quick = build(repo)
    assert sum(link["relation"] == "uses" for link in as_graph(quick)["links"]) >= 3
    assert quick == build(repo, plain=True)
