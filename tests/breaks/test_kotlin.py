"""Kotlin: names, implicit receivers, calls, abstract members, and Java beside it."""

import pytest

from freshgraph.languages.registry import read_outline
from freshgraph.languages.sources import Names
from tests.support.breaks import breaks_after, marked, places

SHOP = """
    --- build.gradle.kts
    --- src/pay/Till.kt
    package pay
    class Till
    private constructor(val size: Int, private val secret: Int = 0) {
        val lines: List<Line> = emptyList()
        fun ring(cents: Int, note: String = "", vararg tags: String) = apply { audit() }
        private fun audit() {}
        companion object {
            @JvmStatic fun open(size: Int): Till = Till(size)
        }
    }
    data class Line(val sku: String, var count: Int = 1)
    enum class Mode { OPEN, SHUT }
    interface Store { fun get(key: String = ""): Int }
    sealed class Result { class Paid(val cents: Int) : Result() }
    fun charge(amount: Int, then: (Int) -> Unit = {}) = amount
    fun Till.total(): Int = size
    typealias Step = Line.(Int) -> Unit
    interface Named { fun name(line: Line): String; fun name(code: java.util.UUID) = "" }
    fun till(setup: Till.() -> Unit) {}
    @Target(AnnotationTarget.CLASS)
    annotation class Audited
    --- src/pay/Scale.java
    package pay;
    public class Scale {
        public int getWeight() { return 1; }
        public void tare(int grams) {}
    }
    --- src/cart/Disk.kt
    package cart
    import pay.*
    class Disk(private val till: Till, scale: Scale) : Store {
        val weight = scale.weight
        override fun get(key: String): Int {
            till.ring(cents = 1)
            till { ring(2) }
            return charge(till.total()) + Line("a").count
        }
    }
    --- src/cart/Legacy.java
    package cart;
    import pay.*;
    class Legacy {
        int run(Line line) {
            Till till = Till.open(1);
            return TillKt.total(till) + line.getCount();
        }
    }
"""

NEW = """package cart
import pay.*
import pay.refund // missing refund
@Audited
class Use(val till: Till, val result: Result) : Store by Disk(till, Scale()) {
    fun use(scale: Scale) {
        charge(1) { println(it) }
        charge(then = {}, amount = 1)
        charge() // call charge
        charge(1, {}, 3) // call charge
        charge(cents = 1) // call charge
        till.ring(1, "a", "b", "c").total()
        till.ring(1).close() // missing Till.close
        till.audit() // missing Till.audit
        Till(1) // missing Till
        Till.open(1).let { it.drawers } // missing Till.drawers
        till.lines.forEach { it.price } // missing Line.price
        till.apply { ring() } // call Till.ring
        with(till) { shut() } // missing shut
        buildString { append(size()) }
        Line("a").copy(count = 2)
        Line() // call Line
        Mode.valueOf("OPEN").ordinal
        Mode.AJAR // missing Mode.AJAR
        if (result is Result.Paid) result.cents
        scale.tare(scale.weight)
        scale.tare() // call Scale.tare
        Disk(till, scale).get()
        listOf<Line>(Line("a")).size
        object : Store {} // unimplemented Store.get
        Result.Paid.Paid(1) // missing Result.Paid.Paid
        Receipt() // missing Receipt
        charge("one") // call charge
        till.ring(1, Line("a")) // call Till.ring
        till.ring(*intArrayOf(1)) // call Till.ring
        Disk(Line("a"), scale) // call Disk
        Line(till.size) // call Line
        outer@ while (true) { continue@outer }
    }
    fun size() = 1
}
class Tape : Store // unimplemented Store.get
class Both(store: Store) : Store by store, Named // unimplemented Named.name
class Wrong : Store { // unimplemented Store.get
    override fun get(key: Line) = 1 // missing Wrong.get
}
class Loud : Named {
    override fun name(line: Line) = super.name() // call Loud.name
}
class Odd {
    override fun hashCode(seed: Int) = 1 // missing Odd.hashCode
    fun pay() = charge(this) // call charge
}
class Steps(val step: Step) { fun go() = Line("a").step(1) }
"""


def test_new_code_is_checked_in_full(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("src/cart/Use.kt", None, NEW))
    assert places(breaks.broken) == marked("src/cart/Use.kt", NEW)
    assert breaks.suspect == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("ring(cents:", "ring(amount:", ["Disk.kt:6 call Till.ring"]),
        (
            'note: String = ""',
            "note: String",
            ["Disk.kt:6 call Till.ring", "Disk.kt:7 call Till.ring"],
        ),
        ("fun charge", "private fun charge", ["Disk.kt:8 missing charge"]),
        ("Till.total", "Till.sum", ["Disk.kt:8 missing Till.total", "Legacy.java:6 missing total"]),
        (
            "var count",
            "var units",
            ["Disk.kt:8 missing Line.count", "Legacy.java:6 missing Line.getCount"],
        ),
        (
            "open(size: Int)",
            "open(size: Int, key: Int = 0)",
            ["Legacy.java:5 call Till.Companion.open"],
        ),
        ("Store { fun", "Store { val size: Int; fun", ["Disk.kt:3 unimplemented Store.size"]),
        ("Store { fun", "Store { fun put() {}; fun", []),
        (
            "fun get(",
            "fun load(",
            ["Disk.kt:3 unimplemented Store.load", "Disk.kt:5 missing Disk.get"],
        ),
    ],
)
def test_a_change_breaks_code_that_it_did_not_touch(make_repo, old, new, expected):
    breaks = breaks_after(make_repo, SHOP, ("src/pay/Till.kt", old, new))
    assert places(breaks.broken) == [f"src/cart/{place}" for place in expected]


def test_an_actual_class_takes_its_defaults_from_the_other_half(make_repo):
    code = """package pay
        actual class Bytes { actual fun slice(start: Int) = this }
        fun all(bytes: Bytes) = bytes.slice() to js("1")
    """
    assert breaks_after(make_repo, SHOP, ("src/jsMain/pay/Bytes.kt", None, code)) == ([], [])


def test_a_declaration_that_a_syntax_error_leaves_nameless_holds_nothing():
    outline = read_outline("Till.kt", b"class Till\nfun ring() = 1\n")
    till, ring = outline.definitions
    names = Names(outline._replace(definitions=[till, ring._replace(name="", short="")]))
    assert names.definitions(till.parent) == []


PLATFORMS = """
    --- build.gradle.kts
    --- src/commonMain/pay/Api.kt
    package pay
    class JsonTill(size: Int) { companion object }
    class Other { operator fun invoke() = 1 }
    expect fun Char.isCoin(): Boolean
    fun java.io.File.asReceipt() = name
    --- src/jvmMain/pay/Use.kt
    package pay
    import java.io.File
    actual fun Char.isCoin() = true
    fun till() = JsonTill(1)
    fun print(file: File) = file.asReceipt()
"""


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("isCoin", "isNote", "3 missing isCoin"),
        ("isCoin()", "isCoin(strict: Boolean)", "3 missing isCoin"),
        ("JsonTill", "XmlTill", "4 missing JsonTill"),
        ("size: Int", "size: Int, open: Boolean", "4 call JsonTill"),
        ("asReceipt", "asBill", "5 missing asReceipt"),
    ],
)
def test_a_change_to_common_code(make_repo, old, new, row):
    breaks = breaks_after(make_repo, PLATFORMS, ("src/commonMain/pay/Api.kt", old, new))
    assert places(breaks.broken) == [f"src/jvmMain/pay/Use.kt:{row}"]


def test_a_java_getter_is_a_property(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("src/pay/Scale.java", "getWeight", "getMass"))
    assert places(breaks.broken) == ["src/cart/Disk.kt:4 missing Scale.weight"]


@pytest.mark.parametrize(
    "code",
    [
        "import other.*\nfun f(till: pay.Till) = till.shouldBe(1) + helper()",
        "import other.close\nfun f(till: pay.Till) = till.close()",
        "import other.routing\nfun f() = routing { get(1) }",
        "class A : other.Base() { fun f() = inherited(LIMIT, Nested()) }",
        "fun f(till: pay.Till, step: pay.Till.() -> Unit) = till.step()",
        "class A { fun use(step: (pay.Till) -> Unit) {} }\nfun f(a: A) = a.use { it.size }",
        "class A { fun run(step: pay.Till.() -> Unit) {} }\nfun f(a: A) = a.run { ring(size) }",
        "fun <T : pay.Store> f(store: T) = store.get()",
        "fun pay.Result.f() = when (this) { is pay.Result.Paid -> cents }",
    ],
)
def test_what_a_library_or_a_cast_may_provide(make_repo, code):
    breaks = breaks_after(make_repo, SHOP, ("src/cart/Use.kt", None, f"package cart\n{code}\n"))
    assert breaks == ([], [])


@pytest.mark.parametrize(("path", "count"), [("build.gradle.kts", 0), ("tool/build.gradle.kts", 1)])
def test_a_processor_writes_extensions_for_its_own_module(make_repo, path, count):
    build = path, None, "dependencies { ksp(libs.optics) }"
    breaks = breaks_after(
        make_repo, SHOP, build, ("src/cart/Disk.kt", "till.total()", "till.lens()")
    )
    assert len(breaks.broken) == count
