"""Java: names, visibility, overloads and abstract methods."""

import pytest

from tests.support.breaks import breaks_after, marked, places

SHOP = """
    --- pom.xml
    <project><artifactId>shop</artifactId></project>
    --- src/pay/Till.java
    package pay;
    import java.util.List;
    public class Till {
        public int size;
        int secret;
        public Till(int size) {}
        public static String pad(String s) { return s; }
        public static String pad(String s, int width) { return s; }
        public static void log(String format, Object... values) {}
        public void ring(long cents) {}
        public List<Line> lines() { return null; }
        private void audit() {}
        public record Line(String sku) {}
        public enum Mode { OPEN, SHUT }
    }
    --- src/pay/Store.java
    package pay;
    public interface Store {
        int get(String key);
    }
    --- src/pay/Names.java
    package pay;
    public class Names extends java.util.Stack<String> {}
    --- src/cart/Disk.java
    package cart;
    import pay.*;
    class Disk implements Store {
        @Override public int get(String key) {
            Till till = new Till(1);
            till.ring(2);
            return Till.pad("a").length();
        }
    }
"""

NEW = """package cart;
import pay.Names;
import pay.Store;
import pay.Till;
class Use {
    void use(Till till, Names names) {
        Till.pad("a", 1);
        Till.pad(); // call Till.pad
        Till.pad("a", "b"); // call Till.pad
        Till.log("a");
        Till.log("a", 1, 2);
        till.ring(1);
        Till.ring(1); // call Till.ring
        new Till(); // call Till
        new Till.Line("a").sku();
        till.close(); // missing Till.close
        till.audit(); // missing Till.audit
        int secret = till.secret; // missing Till.secret
        till.toString();
        names.add("from the outside base");
        Till.Mode.valueOf("OPEN");
        Object mode = Till.Mode.AJAR; // missing Till.Mode.AJAR
        for (var line : till.lines()) {
            line.price(); // missing Till.Line.price
        }
        Store store = new Store() {}; // unimplemented Store.get
        helper(); // missing Use.helper
    }
    class Tape implements Store {} // unimplemented Store.get
    abstract class Partial implements Store {}
    static final String Disk = "a field with the name of a class";
    enum Step { FIRST { void run(Till till) { till.ring(); } } } // call Till.ring
    Tills all; // missing Tills
    Object disk = new Disk();
}
"""


def test_new_code_is_checked_in_full(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("src/cart/Use.java", None, NEW))
    assert places(breaks.broken) == marked("src/cart/Use.java", NEW)
    assert breaks.suspect == []


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("Till", "public static String pad(String s) { return s; }", "", ["7 call Till.pad"]),
        ("Till", "Till(int size)", "Till(int size, int drawers)", ["5 call Till"]),
        ("Till", "ring(long cents)", "ring(String cents)", ["6 call Till.ring"]),
        ("Till", "ring(long cents)", "ring(double cents)", []),
        ("Till", "public void ring", "void ring", ["6 missing Till.ring"]),
        ("Store", "int get", "void put(); int get", ["3 unimplemented Store.put"]),
        ("Store", "int get", "default void put() {} int get", []),
        ("Store", "int get(String key);", "", ["4 missing Disk.get"]),
    ],
)
def test_a_change_breaks_code_that_it_did_not_touch(make_repo, name, old, new, expected):
    breaks = breaks_after(make_repo, SHOP, (f"src/pay/{name}.java", old, new))
    assert places(breaks.broken) == [f"src/cart/Disk.java:{place}" for place in expected]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("notes.txt", "", ["src/cart/Disk.java:2 missing Receipt"]),
        ("src/receipt.proto", "message Receipt {}", []),
    ],
)
def test_a_class_that_was_never_added(make_repo, path, text, expected):
    edit = "src/cart/Disk.java", "import pay.*;", "import pay.*; import pay.Receipt;"
    assert places(breaks_after(make_repo, SHOP, edit, (path, None, text)).broken) == expected


def test_lombok_adds_members(make_repo):
    breaks = breaks_after(
        make_repo,
        SHOP,
        ("src/pay/Till.java", "public class", "@lombok.Data public class"),
        ("src/cart/Disk.java", "till.ring(2)", "till.getSize()"),
    )
    assert breaks.broken == []


LIBRARY = """package cart;
import java.util.*;
class Base<T extends Base> {
    Base(Collection<T> items) {}
    Base(T... items) {}
    static void join(Iterator<?> items) {}
    static void all(Collection<?> items) {}
    static void some(List<?> items) {}
}
class Use extends Base<Use> {
    Collection<String> names;
    Use(int size) { super(size); } // call Base
    Use(List<Use> items) { super(items); }
    Use(Use one, Use two) { super(one, two); }
    void use(Set<String> set) {
        join(set); // call Base.join
        all(set);
        all(names);
        all("a"); // call Base.all
    }
    @Override public String toString(int width) { return ""; } // missing Use.toString
    @Override public boolean equals(Object other) { return true; }
}
"""


def test_overloads_that_differ_in_the_library_s_types(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("src/cart/Use.java", None, LIBRARY))
    assert places(breaks.broken) == marked("src/cart/Use.java", LIBRARY)


def test_a_method_made_private_cannot_be_overridden_or_called_through_super(make_repo):
    heir = """
    --- src/cart/Fast.java
    package cart;
    class Fast extends pay.Till {
        Fast() { super(1); }
        @Override public void ring(long cents) {
            super.ring(cents);
        }
    }"""
    edit = "src/pay/Till.java", "public void ring", "private void ring"
    rows = places(breaks_after(make_repo, SHOP + heir, edit).broken)
    assert [row for row in rows if "Fast" in row.split()[0]] == [
        "src/cart/Fast.java:4 missing Fast.ring",
        "src/cart/Fast.java:5 missing Till.ring",
    ]
