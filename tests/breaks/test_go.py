"""Go: names, calls, literals and interfaces."""

import pytest

from tests.support.breaks import breaks_after, marked, places

SHOP = """
    --- go.mod
    module example.test/shop
    go 1.21
    --- pay/pay.go
    package pay
    import "bytes"
    type Order struct {
        Total int
        note string
    }
    type Point struct{ X, Y int }
    type Log struct{ bytes.Buffer }
    type Store interface{ Get(key string) int }
    type Disk struct{}
    func (Disk) Get(key string) int { return 1 }
    func (o *Order) Add(n int) {}
    func Charge(amount int) int { return amount }
    func Sum(first int, rest ...int) int { return first }
    func Pair() (int, int) { return 1, 2 }
    func Open(s Store) {}
    func Each(visit func(a, b int) int) {}
    func All() []Order { return nil }
    func Last[T any]() (n int, order *Order, other T) { return }
    --- pay/internal/key/key.go
    package key
    --- cart/cart.go
    package cart
    import "example.test/shop/pay"
    func Due() int {
        pay.Open(pay.Disk{})
        order := pay.Order{Total: 1}
        order.Add(1)
        return pay.Charge(2)
    }
"""

NEW = """package use
import (
    "example.test/shop/pay"
)
func use(order pay.Order, log pay.Log) {
    pay.Charge(1)
    pay.Charge() // call Charge
    pay.Charge(1, 2) // call Charge
    pay.Charge(pay.Pair()) // call Charge
    pay.Sum(pay.Pair())
    pay.Sum(1, 2, 3)
    pay.Sum() // call Sum
    _ = pay.Pair() // call Pair
    pay.Refund(1) // missing Refund
    order.Remove(1) // missing Order.Remove
    _ = order.note // missing Order.note
    (*pay.Order).Add(&order, 1)
    _ = pay.Order{Sum: 1} // missing Order.Sum
    _ = pay.Point{1, 2}
    _ = pay.Point{1} // call Point
    pay.Open(pay.Disk{})
    pay.Open(order) // unimplemented Order.Get
    log.WriteString("from the outside type that it embeds")
    for _, each := range pay.All() {
        _ = each.Price // missing Order.Price
    }
    _, last, other := pay.Last[pay.Disk]()
    last.Add(other.Get("key"))
    _, next, _ := pay.Last()
    next.Remove(1) // missing Order.Remove
    pay.Each(pay.Charge) // call Charge
    helper() // missing helper
}
"""


def test_new_code_is_checked_in_full(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("use/use.go", None, NEW))
    assert places(breaks.broken) == marked("use/use.go", NEW)
    assert breaks.suspect == []


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("amount int)", "amount int, unit string)", "7 call Charge"),
        ("Add(n int)", "Add()", "6 call Order.Add"),
        ("Total int", "Sum int", "5 missing Order.Total"),
        ("interface{ Get", "interface{ Put(); Get", "4 unimplemented Disk.Put"),
        ("(Disk) Get(key string)", "(Disk) Get(key int)", "4 unimplemented Disk.Get"),
    ],
)
def test_a_change_breaks_code_that_it_did_not_touch(make_repo, old, new, place):
    breaks = breaks_after(make_repo, SHOP, ("pay/pay.go", old, new))
    assert places(breaks.broken) == [f"cart/cart.go:{place}"]


def test_imports_of_absent_and_internal_packages(make_repo):
    text = """package use
    import _ "example.test/shop/tax" // missing example.test/shop/tax
    import _ "example.test/shop/pay/internal/key" // missing example.test/shop/pay/internal/key
    import _ "example.test/other/tax"
    """
    breaks = breaks_after(make_repo, SHOP, ("use/use.go", None, text))
    assert places(breaks.broken) == marked("use/use.go", text)


def test_generated_files_may_hold_a_name(make_repo):
    text = SHOP + "    --- .gitignore\n    *.pb.go\n"
    breaks = breaks_after(make_repo, text, ("cart/cart.go", "Charge(2)", "Refund(2)"))
    assert breaks.broken == []


@pytest.mark.parametrize(
    ("directive", "is_certain"), [("replace example.test/pay => ../lib", True), ("", False)]
)
def test_another_module_is_built_from_the_tree_only_if_replaced(make_repo, directive, is_certain):
    text = f"""
        --- lib/go.mod
        module example.test/pay
        --- lib/pay.go
        package pay
        func Charge(amount int) {{}}
        --- app/go.mod
        module example.test/app
        require example.test/pay v1.0.0
        {directive}
        --- app/main.go
        package main
        import "example.test/pay"
        func main() {{ pay.Charge(1) }}
    """
    breaks = breaks_after(make_repo, text, ("lib/pay.go", "amount int", ""))
    rows = ["app/main.go:3 call Charge"]
    expected = (rows, []) if is_certain else ([], rows)
    assert (places(breaks.broken), places(breaks.suspect)) == expected


def test_replace_gives_a_folder_another_name(make_repo):
    text = """
        --- go.mod
        module example.test/app
        replace (
            upstream.test/pay v1.0.0 => ./fork
        )
        --- fork/go.mod
        module example.test/fork
        --- fork/pay.go
        package pay
        func Charge() {}
        --- main.go
        package main
        import "upstream.test/pay"
        func main() { pay.Charge() }
    """
    breaks = breaks_after(make_repo, text, ("fork/pay.go", "Charge", "Bill"))
    assert places(breaks.broken) == ["main.go:3 missing Charge"]
