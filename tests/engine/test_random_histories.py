"""Random edits and git operations. ENGINE_SEEDS=200 plays more histories than the usual three."""

import json
import os
import random
import sys

import pytest

from tests.engine.building import built, built_plainly
from tests.support.clean import assert_exact

STEPS = 9
SMALL_STEPS = 6
# Few names and paths, so that files collide, shadow each other and come to be what others import.
FUNCTIONS = ["load", "save", "parse", "render"]
CLASSES = ["Store", "Reader", "View"]
PYTHON_MODULES = ["a", "b", "pkg", "pkg.a", "pkg.sub", "pkg.sub.a", ".a", ".b", ".", "..a", "lib.a"]
TS_MODULES = ["./a", "./b", "../a", "./lib/a", "./c.js", "@/a", "@/b", "a", "@acme/ui", "#tools"]
GO_PACKAGES = ["example.com/app/util", "example.com/other/util", "example.com/app"]
LINKS = ["[a](a.md)", "[b](docs/a.md)", "[[note]]", "[[a]]", "[c](../README.md)", "[d](pkg/a.py)"]


def python(rng):
    pick = rng.choice
    lines = [f"from {pick(PYTHON_MODULES)} import {pick(FUNCTIONS)}, {pick(CLASSES)}" for _ in "12"]
    lines += [f"from {pick(PYTHON_MODULES)} import {pick([*CLASSES, 'a', 'sub'])} as other"]
    lines += ["import pkg.a, json", "# NOTE: read this first", *[""] * rng.randrange(3)]
    for name in rng.sample(FUNCTIONS, 2):
        lines += [f"def {name}(x: {pick(CLASSES)}):", f"    x.{pick(FUNCTIONS)}(other.load())"]
        lines += [f"    return {pick(FUNCTIONS)}({pick(CLASSES)}(), pkg.a.{pick(FUNCTIONS)}())"]
    lines += [
        f"class {pick(CLASSES)}({pick([*CLASSES, 'other'])}):",
        '    """Keeps things for as long as needed."""',
    ]
    lines += [f"    def {pick(FUNCTIONS)}(self):", f"        return {pick(FUNCTIONS)}(other)"]
    return "\n".join(lines) + pick(["\n", "\n", "\n", "\ndef broken(:\n"])


def typescript(rng):
    pick = rng.choice
    used, defined, also = rng.sample(FUNCTIONS, 3)
    base, own = rng.sample(CLASSES, 2)
    lines = [
        f"import {{ {used}, {base} }} from '{pick(TS_MODULES)}'",
        f"import * as all from '{pick(TS_MODULES)}'",
        f"import whole from '{pick(TS_MODULES)}'",
        f"export {pick(['*', '* as more', f'{{ {also} }}'])} from '{pick(TS_MODULES)}'",
        f"const alias = {used}",
        "// NOTE: read this first",
        f"export function {defined}() {{ all.{also}(); whole.{used}(); return alias() }}",
        f"export class {own} extends {base} {{ run() {{ return {used}(new {base}()) }} }}",
        f"export class User {{ part: {base}; go() {{ const {{ part }} = this; part.run() }} }}",
        f"export function outer({pick(FUNCTIONS)}) {{ return [1].map(() => {used}({also})) }}",
        f"export default {{ {defined}() {{ return 1 }} }}",
    ]
    return "\n".join(line for line in lines if rng.random() < 0.85) + "\n"


def go(rng):
    called, defined = (name.title() for name in rng.sample(FUNCTIONS, 2))
    own = rng.choice(CLASSES)
    return (
        f'package util\n\nimport "{rng.choice(GO_PACKAGES)}"\n\n'
        f"type {own} struct{{ next *util.{rng.choice(CLASSES)} }}\n\n"
        f"func {defined}() int {{ util.{called}(); return {called}() }}\n\n"
        f"func (self *{own}) {called}() int {{ return self.next.{defined}() }}\n"
    )


def rust(rng):
    called, defined = rng.sample(FUNCTIONS, 2)
    own, other = rng.sample(CLASSES, 2)
    return (
        f"mod a;\nuse crate::{rng.choice(['a', 'b'])}::{{{called}, {other}}};\n\n"
        f"pub struct {own};\n\nimpl {own} {{\n"
        f"    fn {defined}(&self) {{ return self.{called}(); }}\n}}\n\n"
        f"pub fn {defined}() {{ return {other}::{called}({called}()); }}\n"
    )


def java(rng):
    called, defined = rng.sample(FUNCTIONS, 2)
    own, other = rng.sample(CLASSES, 2)
    return (
        f"package {rng.choice('jk')};\n\nimport {rng.choice('jk')}.{other};\n\n"
        f"public class {own} extends {other} {{\n"
        f"  int {defined}({other} x) {{ return x.{called}(); }}\n"
        f"  int {defined}() {{ return {called}(); }}\n}}\n"
    )


def markdown(rng):
    mention = f"`{rng.choice(CLASSES)}` and `a.{rng.choice(FUNCTIONS)}()`"
    return f"# {rng.choice(CLASSES)}\n\n{' '.join(rng.sample(LINKS, 3))}\n\n## Use\n\n{mention}\n"


def tsconfig(rng):
    paths = {"@/*": [rng.choice(["web/*", "web/lib/*", "lib/*", "./*"])]}
    options = {"baseUrl": rng.choice([".", "web"]), "paths": paths}
    return json.dumps(rng.choice([{"compilerOptions": options}, {"extends": "./base.json"}]))


def package(rng):
    imports = {"#tools": rng.choice(["./web/a.ts", "./web/b.ts"])}
    name = rng.choice(["@acme/ui", "@acme/old"])
    return json.dumps({"name": name, "workspaces": ["packages/*"], "imports": imports})


def go_mod(rng):
    return f"module {rng.choice(['example.com/app', 'example.com/other'])}\n"


def ignore(rng):
    return "\n".join(rng.sample(["b.*", "sub/", "docs/deep", "!b.py", "*.tsx", "lib"], 2))


def call(rng):
    """A call that may link to something, or only look as if it could."""
    name = rng.choice([*FUNCTIONS, *CLASSES, "Load", "Save", "print", "unheard_of"])
    receivers = ["self.", "x.", "json.", "other.", "all.", "whole.", "pkg.a.", "list.", "Store."]
    return f"{rng.choice(['', '', *receivers])}{name}()"


def nudged(rng, path, text):
    """The text with lines added or removed at one place, or with one more call."""
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    returning = [number for number, line in enumerate(lines) if "return " in line]
    if returning and rng.random() < 0.5:
        at = rng.choice(returning)
        separator = "\n" + lines[at].partition("return")[0] if path.endswith(".py") else "; "
        lines[at] = lines[at].replace("return ", f"{call(rng)}{separator}return ", 1)
    elif "" in lines[:-1] and rng.random() < 0.3:
        lines.remove("")
    else:
        lines.insert(rng.choice([0, at]), "\n" * rng.choice([0, 1, 8, 90]))
    return "\n".join(lines)


WRITERS = {
    python: "a.py b.py pkg/__init__.py pkg/a.py pkg/b.py pkg/sub/__init__.py pkg/sub/a.py "
    "src/lib/a.py src/lib/__init__.py src/a.py tools/a.py tests/test_a.py",
    typescript: "web/a.ts web/a.tsx web/a/index.ts web/b.ts web/c.js web/lib/a.ts web/lib/b.ts "
    "packages/ui/index.ts",
    go: "main.go util/u.go util/v.go",
    rust: "src/lib.rs src/a.rs src/b.rs",
    java: "j/Store.java k/Store.java k/View.java",
    markdown: "README.md docs/a.md docs/note.md docs/deep/note.md",
    tsconfig: "tsconfig.json web/tsconfig.json base.json",
    package: "package.json packages/ui/package.json",
    go_mod: "go.mod util/go.mod",
    ignore: ".graphifyignore .gitignore web/.gitignore",
}
MOVABLE = (python, typescript, go, rust, java, markdown)
FILES = {path: writer for writer, paths in WRITERS.items() for path in paths.split()}


class History:
    def __init__(self, repo, rng):
        self.repo, self.rng = repo, rng
        self.commit({path: FILES[path](rng) for path in FILES if rng.random() < 0.65})
        repo.git("branch", "side")
        self.edit()

    def commit(self, files, *options):
        self.repo.write(files)
        self.repo.git("add", "--all", "--force", "--", ".", ":!graphify-out")
        self.repo.git("commit", "-q", "--allow-empty", "-m", "Change", *options)

    def some(self, count):
        present = [path for path in FILES if (self.repo.root / path).exists()]
        return self.rng.sample(present, min(count, len(present)))

    def new_texts(self):
        return {path: FILES[path](self.rng) for path in self.rng.sample(sorted(FILES), 3)}

    def edit(self):
        self.commit(self.new_texts())

    def small_edit(self):
        code = [path for path in self.some(len(FILES)) if FILES[path] in MOVABLE]
        texts = {path: (self.repo.root / path).read_text() for path in code[:2]}
        self.commit({path: nudged(self.rng, path, text) for path, text in texts.items()})

    def amend(self):
        self.commit(self.new_texts(), "--amend")

    def delete(self):
        self.commit(dict.fromkeys(self.some(2)))

    def rename(self):
        (old,) = self.some(1)
        new = self.rng.choice([p for p in FILES if FILES[p] is FILES[old] and p != old])
        self.commit({new: (self.repo.root / old).read_bytes(), old: None})

    def undo(self):
        self.repo.git("reset", "-q", "--hard", "HEAD~1", check=False)
        self.edit()

    def other_branch(self):
        return "side" if self.repo.git("branch", "--show-current") == "main" else "main"

    def switch(self):
        self.repo.git("switch", "-q", self.other_branch())
        self.edit()

    def join(self):
        verb = self.rng.choice(["merge", "rebase", "cherry-pick"])
        if self.repo.run("git", verb, "-Xtheirs", self.other_branch(), check=False).returncode:
            self.repo.git(verb, "--abort", check=False)
            self.edit()

    def step(self):
        moves = [self.edit, self.edit, self.amend, self.delete, self.delete, self.rename]
        self.rng.choice([*moves, self.small_edit, self.undo, self.switch, self.join])()


SEEDS = range(int(os.environ.get("ENGINE_SEEDS", "3")))


@pytest.mark.usefixtures("own_store")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_graph_is_exact_after_every_step(seed, make_repo, cli):
    repo = make_repo()
    history = History(repo, random.Random(seed))
    for _ in range(STEPS):
        assert built(repo)[0] == built_plainly(repo)
        cli(repo, "sync", "--rev", "HEAD")
        assert_exact(repo.root)
        history.step()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes the plain path")
@pytest.mark.usefixtures("own_store")
@pytest.mark.parametrize("seed", SEEDS)
def test_small_edits_are_exact_whether_or_not_the_build_stops_early(seed, make_repo):
    repo = make_repo()
    history = History(repo, random.Random(seed))
    built(repo)
    ways = []
    while len(ways) < SMALL_STEPS or len(set(ways)) < 2:
        assert len(ways) < 10 * SMALL_STEPS, "every build went the same way"
        history.small_edit()
        graph, stopped = built(repo)
        assert graph == built_plainly(repo)
        ways.append(stopped)
