"""Resolving names, on one small project in each language."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.javascript.specifiers import loose_json
from freshgraph.languages.target import Symbol
from tests.support.repos import Repository

FILES = {
    "py/src/shop/__init__.py": "from ._core import Cart as Cart\nfrom .extra import *\n",
    "py/src/shop/_core.py": """
from .base import Base
class _Mixin:
    def mixed(self): ...
class Cart(_Mixin, Base):
    def __init__(self):
        self.till = Till()
    def add(self):
        super().save()
    @property
    def twin(self) -> "Cart": ...
class Till:
    def ring(self): ...
def hidden(): ...
def make():
    return Cart()
""",
    "py/src/shop/base.py": "class Base:\n    def save(self): ...\n    def _own(self): ...\n",
    "py/src/shop/extra.py": "__all__ = ['star']\ndef star(): ...\ndef unlisted(): ...\n",
    "py/src/shop/types.py": "import types\n",
    "py/src/shop/loop.py": "from .loop2 import x\nclass A(B): ...\nclass B(A): ...\n",
    "py/src/shop/loop2.py": "from .loop import x\n",
    "py/src/shop/space/deep.py": "def deep(): ...\n",
    "py/tests/helpers.py": "def helper(): ...\n",
    "py/tests/apps/one/hello.py": "def hi(): ...\n",
    "py/tests/test_cart.py": """
import os, shop.base, hello
from shop import Cart as Basket, star, _core
from shop.space import deep
from helpers import helper
class Foreign(os.PathLike): ...
""",
    "web/package.json": '{"name": "web", "imports": {"#db": "./src/db.js"}}',
    "web/tsconfig.json": '{"extends": "./base", /* c */ "references": [{"path": "./x.json"}],}',
    "web/base.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["lib/*"]}}}',
    "web/src/main.ts": """
import App, { one, two as deux, tools } from '@/all'
import { one as uno } from 'lib/one.js'
import { db } from '#db'
import { button } from '@acme/ui'
import { form } from '@acme/ui/form'
import { useState } from 'react'
const old = require('./old')
const whole = require('../whole')
namespace Space { export function a() { b() } function b() {} }
describe('one', () => {})
""",
    "web/src/db.ts": "export const db = 1",
    "web/src/old.js": "exports.legacy = () => 1",
    "web/whole/package.json": '{"main": "entry.js"}',
    "web/whole/entry.js": "module.exports = class Whole { run() {} }",
    "web/src/lib/one.ts": "export const one = () => 1\nexport class Base { go() {} }",
    "web/src/lib/all/index.ts": """
import { Base } from '../one'
export * from '../one'
export * as tools from '../one'
export { one as two } from '../one'
export default class App extends Base {}
""",
    "ui/package.json": """{"name": "@acme/ui",
        "exports": {".": {"import": "./dist/index.js"}, "./*": "./dist/parts/*.js"}}""",
    "ui/src/index.ts": "export { button } from './button'",
    "ui/src/button.ts": "export function button() {}\nexport function inner() {}",
    "ui/src/parts/form.ts": "export function form() {}",
    "go/go.mod": "module example.org/shop // c\n",
    "go/main.go": """package main
import ("fmt"
 "example.org/shop/go-store"
 . "example.org/shop/internal/dots")
func Main() {}
""",
    "go/go-store/a.go": "package keep\ntype Store struct{Base}\nfunc New() *Store { return nil }",
    "go/go-store/b.go": "package keep\ntype Base struct{}\nfunc (b Base) Close() {}\nfunc low() {}",
    "go/internal/dots/d.go": "package dots\nfunc Dot() {}",
    "rs/Cargo.toml": '[package]\nname = "my-lib"\n[target.x.dependencies]\nlog = "1"\n',
    "rs/bad/Cargo.toml": "not toml",
    "rs/src/lib.rs": """
mod walk;
pub mod open { pub use crate::walk::impls::*; }
#[path = "odd.rs"] mod plain;
pub use walk::{walk, Walk};
macro_rules! shout { () => {} }
""",
    "rs/src/odd.rs": "pub fn odd() {}",
    "rs/src/walk.rs": """pub mod impls;
pub struct Walk;
pub fn walk() {}
pub fn hidden() {}
pub trait Visit { fn visit(&self) {} }
""",
    "rs/src/walk/impls.rs": """use super::*;
impl Walk { pub fn new() -> Self { Walk } fn own(&self) {} }
impl Visit for Walk {}
pub fn globbed() { use crate::plain::odd; }
""",
    "rs/tests/all.rs": "use my_lib::Walk;\nmod util;",
    "rs/tests/util.rs": "pub fn helper() {}",
    "java/main/shop/Order.java": """package shop;
import shop.money.*;
import static shop.money.Money.round;
import java.util.List;
public class Order extends Base { public class Line { void f() {} } private Money sum; }
""",
    "java/main/shop/Base.java": "package shop; class Base { void save() {} } class Second {}",
    "java/loose/Money.java": "package shop.money; public class Money { static void round() {} }",
    "a.rb": "def greet\nend\n",
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    repository = Repository.create(tmp_path_factory.mktemp("program") / "repo", FILES)
    with repository.workspace() as ws:
        yield CodeIndex(ws, ws.head())


def symbol(program, key):
    path, _, name = key.partition("::")
    return Symbol(path, program.outline(path).named(name or "<module>")[0])


def shown(target):
    if target.kind == "module":
        return target.module.place
    return target.symbols[0].key.rpartition("/")[2] if target.symbols else target.kind


@pytest.mark.parametrize(
    ("where", "chain", "expected"),
    [
        ("py/tests/test_cart.py", "Basket", "_core.py::Cart"),
        ("py/tests/test_cart.py", "star", "extra.py::star"),
        ("py/tests/test_cart.py", "shop.unlisted", "missing"),
        ("py/tests/test_cart.py", "shop.base.Base", "base.py::Base"),
        ("py/tests/test_cart.py", "Basket().save", "base.py::Base.save"),
        ("py/tests/test_cart.py", "Basket().till", "field"),
        ("py/tests/test_cart.py", "Basket().twin.till.ring", "_core.py::Till.ring"),
        ("py/tests/test_cart.py", "_core.make().add", "_core.py::Cart.add"),
        ("py/tests/test_cart.py", "deep.deep", "deep.py::deep"),
        ("py/tests/test_cart.py", "helper", "helpers.py::helper"),
        ("py/tests/test_cart.py", "hello.hi", "hello.py::hi"),
        ("py/tests/test_cart.py", "hello.other", "unknown"),
        ("py/tests/test_cart.py", "os.path.join", "foreign"),
        ("py/tests/test_cart.py", "str().upper", "foreign"),
        ("py/tests/test_cart.py", "os.getcwd().save", "unknown"),
        ("py/tests/test_cart.py", "Foreign().save", "unknown"),
        ("py/tests/test_cart.py", "?.save", "unknown"),
        ("py/src/shop/_core.py::Cart.add", "super.save", "base.py::Base.save"),
        ("py/src/shop/_core.py::Cart.add", "self.mixed", "_core.py::_Mixin.mixed"),
        ("py/src/shop/types.py", "types.X", "foreign"),
        ("py/src/shop/loop.py", "x", "unknown"),
        ("py/src/shop/loop.py", "A.x", "missing"),
        ("web/src/main.ts", "App().go", "one.ts::Base.go"),
        ("web/src/main.ts", "one", "one.ts::one"),
        ("web/src/main.ts", "deux", "one.ts::one"),
        ("web/src/main.ts", "tools.one", "one.ts::one"),
        ("web/src/main.ts", "uno", "one.ts::one"),
        ("web/src/main.ts", "db", "db.ts::db"),
        ("web/src/main.ts", "button", "button.ts::button"),
        ("web/src/main.ts", "form", "form.ts::form"),
        ("web/src/main.ts", "useState", "foreign"),
        ("web/src/main.ts", "fetch", "foreign"),
        ("web/src/main.ts", "old.legacy", "old.js::legacy"),
        ("web/src/main.ts", "whole().run", "entry.js::default.run"),
        ("web/src/main.ts", "Space.a", "main.ts::Space.a"),
        ("web/src/main.ts::Space.a", "b", "main.ts::Space.b"),
        ("go/main.go", "keep", "go/go-store"),
        ("go/main.go", "keep.New().Close", "b.go::Base.Close"),
        ("go/main.go", "keep.New().Base", "b.go::Base"),
        ("go/main.go", "Dot", "d.go::Dot"),
        ("go/main.go", "fmt.Println", "foreign"),
        ("go/main.go", "len", "foreign"),
        ("go/go-store/a.go", "low", "b.go::low"),
        ("rs/tests/all.rs", "Walk.new().own", "impls.rs::Walk.own"),
        ("rs/tests/all.rs", "Walk().visit", "walk.rs::Visit.visit"),
        ("rs/tests/all.rs", "util.helper", "util.rs::helper"),
        ("rs/tests/all.rs", "my_lib.open.globbed", "impls.rs::globbed"),
        ("rs/tests/all.rs", "log.info", "foreign"),
        ("rs/src/lib.rs", "walk", "walk.rs::walk"),
        ("rs/src/lib.rs", "walk.hidden", "walk.rs::hidden"),
        ("rs/src/walk/impls.rs", "mod.super.super.plain.odd", "odd.rs::odd"),
        ("rs/src/walk/impls.rs", "shout", "lib.rs::shout"),
        ("rs/src/walk/impls.rs::globbed", "odd", "odd.rs::odd"),
        ("java/main/shop/Order.java::Order.Line.f", "save", "Base.java::Base.save"),
        ("java/main/shop/Order.java::Order.Line.f", "sum.round", "Money.java::Money.round"),
        ("java/main/shop/Order.java::Order", "round", "Money.java::Money.round"),
        ("java/main/shop/Order.java::Order", "Second", "Base.java::Second"),
        ("java/main/shop/Order.java::Order", "shop.money.Money", "Money.java::Money"),
        ("java/main/shop/Order.java::Order", "List", "foreign"),
        ("java/main/shop/Order.java::Order", "String", "foreign"),
        ("a.rb", "greet", "a.rb::greet"),
        ("a.rb", "other", "unknown"),
    ],
)
def test_a_name_leads_to_its_definition(program, where, chain, expected):
    assert shown(program.lookup(*symbol(program, where), chain)) == expected


@pytest.mark.parametrize(
    ("key", "public"),
    [
        ("py/src/shop/_core.py::Cart.add", True),
        ("py/src/shop/_core.py::_Mixin.mixed", True),
        ("py/src/shop/_core.py::hidden", False),
        ("py/src/shop/base.py::Base._own", False),
        ("py/src/shop/extra.py::star", True),
        ("py/src/shop/extra.py::unlisted", False),
        ("py/tests/helpers.py::helper", False),
        ("ui/src/button.ts::button", True),
        ("ui/src/button.ts::inner", False),
        ("ui/src/parts/form.ts::form", True),
        ("web/src/db.ts::db", True),
        ("go/go-store/b.go::Base.Close", True),
        ("go/go-store/b.go::low", False),
        ("go/internal/dots/d.go::Dot", False),
        ("go/main.go::Main", False),
        ("rs/src/walk.rs::walk", True),
        ("rs/src/walk.rs::hidden", False),
        ("rs/src/walk/impls.rs::globbed", True),
        ("rs/src/walk/impls.rs::Walk.new", True),
        ("rs/src/walk/impls.rs::Walk.own", False),
        ("java/main/shop/Order.java::Order.Line", True),
        ("java/main/shop/Base.java::Base.save", False),
        ("a.rb::greet", True),
    ],
)
def test_what_is_public_follows_re_exports(program, key, public):
    assert program.is_public(symbol(program, key)) is public


@pytest.mark.parametrize(
    ("path", "importers"),
    [
        ("py/src/shop/_core.py", ["py/src/shop/__init__.py", "py/tests/test_cart.py"]),
        ("web/src/lib/one.ts", ["web/src/lib/all/index.ts", "web/src/main.ts"]),
        ("go/go-store/b.go", ["go/main.go"]),
        ("rs/src/odd.rs", ["rs/src/lib.rs", "rs/src/walk/impls.rs"]),
        ("java/loose/Money.java", ["java/main/shop/Order.java"]),
    ],
)
def test_the_files_that_imports_name(program, path, importers):
    imports = ((other, each) for other in program.files for each in program.outline(other).imports)
    assert sorted({pair[0] for pair in imports if path in program.import_files(*pair)}) == importers


def test_exports_hold_what_stars_bring(program):
    assert list(program.exports("py/src/shop/__init__.py")) == ["Cart", "star"]
    assert {*program.exports("web/src/lib/all/index.ts")} == {
        "tools",
        "two",
        "default",
        "one",
        "Base",
    }
    assert list(program.exports("go/go-store/a.go")) == ["Store", "New"]


def test_inheritance_runs_both_ways(program):
    cart = symbol(program, "py/src/shop/_core.py::Cart")
    ancestors, foreign = program.ancestors(cart)
    assert ([found.definition.name for found in ancestors], foreign) == (["_Mixin", "Base"], False)
    assert program.ancestors(symbol(program, "py/tests/test_cart.py::Foreign")) == ([], True)
    assert program.descendants(ancestors[1]) == [cart]
    walk = symbol(program, "rs/src/walk.rs::Walk")
    assert program.descendants(symbol(program, "rs/src/walk.rs::Visit")) == [walk]
    assert program.owner(symbol(program, "rs/src/walk/impls.rs::Walk.new")) == walk


def test_an_absent_file_has_an_empty_outline(program):
    assert (program.outline("no.py").problem, program.text("no.py")) == ("no such file", "")


@given(st.dictionaries(st.text(), st.text() | st.lists(st.text()), min_size=1))
def test_loose_json_keeps_strings_and_drops_comments(data):
    assert loose_json("// c\n" + json.dumps(data)[:-1] + ", /* d */ }") == data


@given(st.text('{}[]",:/*\\\n a1'))
def test_loose_json_gives_an_object_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(loose_json(text), dict)
