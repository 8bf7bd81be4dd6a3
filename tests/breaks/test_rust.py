"""Rust: names, visibility, calls, struct expressions and traits."""

import pytest

from tests.support.breaks import breaks_after, marked, places

SHOP = """
    --- Cargo.toml
    [package]
    name = "shop"
    edition = "2021"
    --- src/lib.rs
    pub mod cart;
    pub mod pay;
    --- src/pay.rs
    pub struct Order { pub total: u8, note: u8 }
    pub struct Point { pub x: u8, #[cfg(windows)] pub y: u8 }
    pub struct Name(pub String);
    pub enum Mode { Card(Order), Cash { coins: u8 }, Free }
    pub trait Store {
        fn get(&self, key: u8) -> u8;
        fn size(&self) -> u8 { 0 }
    }
    impl Order {
        pub fn open() -> Result<Self, ()> { Ok(Self { total: 0, note: 0 }) }
        pub fn add(&mut self, count: u8) {}
        pub fn note(&self) -> u8 { self.note }
        fn audit(&self) {}
    }
    impl std::ops::Deref for Name {
        type Target = String;
        fn deref(&self) -> &String { &self.0 }
    }
    pub fn charge(amount: u8) -> u8 { amount }
    pub async fn fetch() -> Result<u8, ()> { Ok(1) }
    fn secret() {}
    impl std::ops::AddAssign for Order { fn add_assign(&mut self, other: Self) {} }
    trait Other { fn add(&self, count: u8); fn remove(&self); }
    mod inner { pub fn deep() {} }
    --- src/cart.rs
    use crate::pay::{self, Order, Point, Store};
    struct Disk;
    impl Store for Disk {
        fn get(&self, key: u8) -> u8 { key }
    }
    fn due() -> Result<u8, ()> {
        let mut order = Order::open()?;
        order.add(1);
        let point = Point { x: order.note() };
        assert_eq!(pay::charge(order.total), 1);
        Ok(1)
    }
"""

NEW = """use shop::pay::{self, Mode, Name, Order, Point, Store};
use shop::pay::refund; // missing refund
use shop::pay::inner::deep; // missing inner
mod absent; // missing absent
async fn run(mut order: Order, all: Vec<Order>, mode: Mode, name: Name) -> Result<(), ()> {
    pay::charge(1);
    pay::charge(); // call charge
    assert!(pay::charge(1, 2) > 0); // call charge
    pay::secret(); // missing secret
    order.add(1);
    Order::add(&mut order, 1);
    Order::add(1); // call Order.add
    order.remove(); // missing Order.remove
    order.audit(); // missing Order.audit
    order.note();
    order.note; // missing Order.note
    order.total(); // missing Order.total
    name.trim();
    Point { x: 1 };
    Point {}; // call Point
    Point { z: 1 }; // missing Point.z
    Mode::Cash { notes: 1 }; // call Mode.Cash
    Mode::Cheque; // missing Mode.Cheque
    match mode {
        Mode::Card(paid) => paid.void(), // missing Order.void
        Mode::Card(_, _) => {} // call Mode.Card
        Mode::Cash { .. } | Mode::Free => {}
    }
    for each in &all {
        each.price; // missing Order.price
    }
    let N = 1;
    pay::charge(N);
    pay::fetch().await?;
    pay::fetch()?; // call fetch
    helper(); // missing helper
    Ok(())
}
struct Tape;
impl Store for Tape {} // unimplemented Store.get
fn main() {}
"""


def test_new_code_is_checked_in_full(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("src/main.rs", None, NEW))
    assert places(breaks.broken) == marked("src/main.rs", NEW)
    assert breaks.suspect == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("amount: u8)", "amount: u8, unit: u8)", ["cart.rs:10 call charge"]),
        ("pub fn add", "fn add", ["cart.rs:8 missing Order.add"]),
        ("pub fn add", "pub(super) fn add", []),
        ("pub total", "total", ["cart.rs:10 missing Order.total"]),
        ("pub x: u8,", "pub x: u8, pub z: u8,", ["cart.rs:9 call Point"]),
        ("note: u8 }", "note: u8, tax: u8 }", ["pay.rs:10 call Order"]),
        (
            "fn size(&self) -> u8 { 0 }",
            "fn size(&self) -> u8;",
            ["cart.rs:3 unimplemented Store.size"],
        ),
        ("fn size", "fn clear(&self) {} fn size", []),
        ("key: u8) -> u8;", ") -> u8;", ["cart.rs:4 unimplemented Disk.get"]),
        ("fn get(&self, key: u8) -> u8;", "", ["cart.rs:4 missing Disk.get"]),
    ],
)
def test_a_change_breaks_code_that_it_did_not_touch(make_repo, old, new, expected):
    breaks = breaks_after(make_repo, SHOP, ("src/pay.rs", old, new))
    assert places(breaks.broken) == [f"src/{place}" for place in expected]


@pytest.mark.parametrize(
    "code",
    [
        "#[derive(builder::Builder)] struct Job; fn f() { JobBuilder::new(); }",
        "use paint::Colorize; fn f(order: shop::pay::Order) { order.red(); }",
        "fn f() { lazy_static! { static ref A: u8 = 1; } make!(); B.get(); }",
        "#[other::inject] fn g(a: u8) {} fn f() { g(); }",
        "struct Id(u8); impl Id { fn new() -> Self { Self(1) } }",
        "mod ids { use shop::pay::*; } use ids::*;",
        "use shop::pay; check! { fn f(pay: Other) { pay.anything() } }",
        "struct Error; trait A { fn a(&self); }\n"
        "impl A for std::io::Error { fn a(&self) { self.kind(); Self::other(1); } }",
        "#[cfg(vendor)] mod private_build;",
        "use shop::pay::Order; trait A { fn add(&self) {} } impl<T> A for T {}\n"
        "fn f(order: Order) { order.add(); }",
    ],
)
def test_macros_and_traits_may_provide_a_name(make_repo, code):
    assert breaks_after(make_repo, SHOP, ("src/main.rs", None, code)).broken == []


@pytest.mark.parametrize(
    ("source", "is_certain"), [('path = "../pay"', True), ('version = "1"', False)]
)
def test_a_dependency_under_another_name(make_repo, source, is_certain):
    text = f"""
        --- pay/Cargo.toml
        package.name = "shop-pay"
        --- pay/src/lib.rs
        pub fn charge(amount: u8) {{}}
        --- app/Cargo.toml
        package.name = "app"
        dependencies.money = {{ package = "shop-pay", {source} }}
        --- app/src/main.rs
        fn main() {{ money::charge(1) }}
    """
    breaks = breaks_after(make_repo, text, ("pay/src/lib.rs", "amount: u8", ""))
    rows = ["app/src/main.rs:1 call charge"]
    expected = (rows, []) if is_certain else ([], rows)
    assert (places(breaks.broken), places(breaks.suspect)) == expected


def test_a_reexport_that_is_narrowed_breaks_other_crates(make_repo):
    text = SHOP.replace("pub mod pay;", "pub mod pay; pub use pay::charge;")
    text += "    --- tests/pay.rs\n    use shop::charge;\n"
    breaks = breaks_after(make_repo, text, ("src/lib.rs", "pub use", "pub(crate) use"))
    assert places(breaks.broken) == ["tests/pay.rs:1 missing charge"]


INFERRED = """use std::fmt;
#[derive(Clone)] pub struct Line { pub sku: u8 }
impl Line { pub fn sku(&self) -> u8 { self.sku } pub fn new() -> Line { Line { sku: 1 } } }
pub struct Order(Line, Vec<Line>);
pub struct Lines;
impl Iterator for Lines { type Item = Line; fn next(&mut self) -> Option<Line> { None } }
type Row = Line;
fn a(order: Order) { order.0.price(); } // missing Line.price
fn b(order: Order) { order.1.iter().filter(|line| line.is_free()); } // missing Line.is_free
fn c(lines: Lines) { lines.skip(1).any(|line| line.is_paid()); } // missing Line.is_paid
fn d(line: Option<Line>) { line.map(|line| line.clone().cost()); } // missing Line.cost
fn e() { Row::new(); Row::empty(); } // missing Line.empty
fn f(order: Order) { order.1.iter().map(|line| line.sku()).map(|sku| sku.pow(2)); }
impl fmt::Display for Line { fn fmt(&self) -> fmt::Result { Ok(()) } } // unimplemented Line.fmt
#[test] fn g(size: u8) {} // unimplemented g
"""


def test_types_through_tuples_closures_and_aliases(make_repo):
    project = '--- Cargo.toml\npackage.name = "shop"'
    breaks = breaks_after(make_repo, project, ("src/lib.rs", None, INFERRED))
    assert places(breaks.broken) == marked("src/lib.rs", INFERRED)
