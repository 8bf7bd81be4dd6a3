"""Every command takes a symbol's users and tests from the same index."""

from collections import Counter

import pytest

from benchmarks.agreement import verdicts
from tests.support.change import project

MIXED = project("""
    --- app/__init__.py
    from app.shapes import Tri as Triangle
    --- app/shapes.py
    class Base:
        def __init__(self): self.sides = 0
        def area(self): return 0
        def describe(self): return self.area()
    class Tri(Base):
        def area(self): return 3
    class Square(Base):
        def __init__(self): super().__init__()
        def area(self): return 4
        @property
        def edge_length(self): return 2
    def only_tri(): return Tri().area()
    def measure(thing): return thing.edge_length
    --- app/clock.py
    def on_tick(): pass
    class Clock:
        def __init__(self): self.handler = on_tick
        def fire(self): self.handler()
    --- app/deep.py
    def bottom(): return 1
    --- app/mid.py
    import app
    from app import deep
    def middle(): return deep.bottom(), app.Triangle()
    --- tests/test_mid.py
    from app.mid import middle
    def test_middle(): middle()
    --- tests/test_shapes.py
    from app.shapes import Square, only_tri
    def test_area(): only_tri(), Square().describe()
    --- go.mod
    module x.org/m
    --- store/disk.go
    package store
    type Disk struct{}
    type Saver interface{ Save() }
    --- store/save.go
    package store
    func (d Disk) Save() {}
    func Persist(s Saver) { s.Save() }
    --- store/save_test.go
    package store
    func TestPersist(t *T) { Persist(Disk{}) }
    --- main.go
    package main
    import "x.org/m/store"
    func main() { d := store.Disk{}; d.Save() }
    --- web/price.ts
    export default function formatPrice(n: number) { return `${n}` }
    --- web/page.ts
    import show from './price'
    export function page() { return show(1) }
    --- web/Cart.vue
    <script setup>
    import { page } from './page'
    page()
    </script>
    --- web/page.test.ts
    import { page } from './page'
    it('shows', () => page())
    --- Cargo.toml
    [package]
    name = "m"
    --- src/lib.rs
    mod sum;
    pub fn all() { sum::sum() }
    --- src/sum.rs
    pub fn sum() {}
    #[test]
    fn adds() { sum() }
    --- p/Sum.java
    package p;
    public class Sum { Sum() {} static void go() {} }
    --- p/Use.java
    package p;
    class Use { void run() { Sum.go(); new Sum(); } }
    --- lib/greet.dart
    String greet() => 'hi';
    --- lib/main.dart
    import 'greet.dart';
    void start() { greet(); }
    --- c/twice.h
    int twice(int n) { return 2 * n; }
    --- c/use.c
    #include "twice.h"
    int four(void) { return twice(2); }
    --- README.md
    # Shapes
    Call `only_tri` for a triangle.
""")


@pytest.fixture
def mixed(make_repo):
    return make_repo(MIXED)


def test_all_commands_agree_on_every_symbol(mixed):
    with mixed.workspace() as ws:
        answers = list(verdicts(ws))
    assert [answer for answer in answers if answer[2] != answer[3]] == []
    not_empty = Counter(check for check, _, one, _ in answers if one)
    assert len(not_empty) == 7 and min(not_empty.values()) >= 5


@pytest.mark.parametrize(
    ("target", "users"),
    [
        ("Square.area", {"Base.describe"}),  # `only_tri` has a `Tri`
        ("Base.area", {"Base.describe", "Tri.area", "Square.area"}),
        ("on_tick", {"Clock.__init__", "Clock.fire"}),
        ("Disk.Save", {"Persist", "main"}),
        ("edge_length", {"measure"}),
        ("twice", {"four"}),
    ],
)
def test_the_users_that_they_agree_on(mixed, cli, target, users):
    callers = cli(mixed, "explain", target, "--json").json["callers"]
    assert {row["source"]["name"] for row in callers} == users
    affected = cli(mixed, "affected", target, "--depth", 1, "--json").json["affected"]
    assert {row["name"] for row in affected} == users


def test_a_file_that_is_tested_through_its_user(mixed, cli):
    assert cli(mixed, "explain", "app/deep.py", "--json").json["tests"] == ["tests/test_mid.py"]


def test_naming_an_interface_is_no_call_of_a_method_of_the_same_name(make_repo, cli):
    source = "package a\ntype Run interface{ Run() }\ntype Job struct{}\nfunc (Job) Run() {}\n"
    repo = make_repo({"a.go": source + "func Make() Run { return nil }\n"})
    assert cli(repo, "explain", "Job.Run", "--json").json["callers"] == []
