"""What each language's reader finds in its sample."""

import functools

import pytest

from freshgraph.languages.registry import read_outline
from freshgraph.outline import MODULE
from tests.outline.samples import ALL


@functools.cache
def read(path):
    found = read_outline(path, ALL[path].encode())
    assert not found.problem
    return found


def one(key):
    path, _, name = key.partition("::")
    return read(path).named(name)[0]


def used(definition):
    return {f"{use.receiver}.{use.name}".lstrip(".") for use in definition.uses}


@pytest.mark.parametrize(
    ("key", "kind", "span", "flags", "signature"),
    [
        ("a.py::LIMIT", "variable", (26, 27, 27), "exported", "LIMIT: int = 30"),
        ("a.py::HIGH", "variable", (28, 28, 28), "exported", "LOW, HIGH = first = bounds()"),
        ("a.py::Pair", "type", (29, 29, 29), "exported", "type Pair[T] = tuple[T, T]"),
        ("a.py::Session.kind", "attribute", (36, 36, 36), "exported", 'kind = "plain"'),
        (
            "a.py::Session.size",
            "method",
            (43, 44, 45),
            "acts computes exported",
            "def size(self) -> int",
        ),
        (
            "a.py::open_session.inner",
            "function",
            (64, 64, 65),
            "acts computes local",
            "def inner(value)",
        ),
        ("a.ts::create", "function", (52, 52, 56), "exported", "const create = (env?: Env)"),
        ("a.ts::local", "function", (64, 64, 64), "exported plain", "function local()"),
        ("a.ts::App.#routes", "attribute", (32, 32, 32), "", "#routes = new Router()"),
        ("a.ts::App.hide", "method", (49, 49, 49), "private", "private hide = ()"),
        ("a.ts::Mode.Slow", "attribute", (20, 20, 20), "exported", "Slow = 2"),
        ("a.ts::Inner.deep", "function", (59, 59, 59), "exported", "function deep(): void"),
        ("a.ts::App > answers", "test", (69, 69, 71), "test", "it.each([1])('answers')"),
        ("a.jsx::close", "function", (14, 14, 14), "exported plain", "close()"),
        ("a.go::High", "variable", (16, 17, 17), "exported", "High"),
        ("a.go::Store", "class", (24, 25, 28), "exported", "type Store[T any] struct"),
        ("a.go::Saver.Save", "method", (32, 32, 32), "exported", "Save(key string) error"),
        ("a.go::spare", "variable", (20, 20, 20), "", "Default, spare = New(), 2"),
        ("a.rs::Walk", "class", (13, 14, 17), "exported pub", "pub struct Walk<'a, T>"),
        ("a.rs::Walk.root", "attribute", (15, 15, 15), "exported", "pub(crate) root: &'a T"),
        ("a.rs::Walk.new", "method", (27, 27, 38), "exported pub", "pub fn new(root: &T) -> Self"),
        ("a.rs::walk", "macro", (47, 48, 48), "exported pub", "macro_rules! walk"),
        ("a.rs::tests.walks", "function", (61, 62, 62), "expands test", "fn walks()"),
        ("A.java::Order.Line.item", "attribute", (35, 35, 35), "exported pub", "Item item"),
        (
            "A.java::Order.Listener.heard",
            "method",
            (36, 36, 36),
            "bodiless exported pub",
            "void heard()",
        ),
        ("A.java::Order.totals", "method", (38, 39, 39), "exported test", "void totals()"),
        (
            "a.kt::Audited",
            "class",
            (7, 8, 8),
            "annotation exported pub",
            "annotation class Audited",
        ),
        ("a.kt::Order.id", "attribute", (13, 13, 13), "exported pub", "val id: Int"),
        ("a.kt::Order.set", "attribute", (14, 14, 14), "private", "private var set = 0"),
        (
            "a.kt::Order.total",
            "method",
            (17, 17, 17),
            "exported pub",
            "fun total(tax: Int = 0): Int",
        ),
        (
            "a.kt::Order.Companion.LIMIT",
            "attribute",
            (19, 19, 19),
            "const exported pub",
            "const val LIMIT = 3",
        ),
        (
            "a.kt::label",
            "function",
            (24, 24, 30),
            "exported extension pub suspend",
            "suspend fun Order<*>.label(name: String?): String",
        ),
        ("a.md::Set up", "heading", (13, 13, 20), "", "Set up"),
    ],
)
def test_definitions(key, kind, span, flags, signature):
    found = one(key)
    assert (found.kind, (found.start, found.line, found.end)) == (kind, span)
    assert (found.flags, found.signature) == (flags, signature)


@pytest.mark.parametrize(
    ("key", "present", "absent"),
    [
        ("a.py::Session.label", "self.kind", "kind"),
        ("a.py::Session.__init__", "App super.__init__ self.store", "app options"),
        ("a.py::Session.save", "Key().check os.path.join ?.write x", "key handler sep"),
        ("a.py::open_session", "helper LIMIT counter Session().save", "inner item found across"),
        ("a.ts::App.fetch", "self.#routes.all url.getPath find LIMIT", "route seen error"),
        ("a.ts::Id", "", "T R K"),
        ("a.ts::create", "Map App", "later env"),
        ("a.ts::App > answers", "create().fetch", "app"),
        ("a.jsx::View.render", "View Page.Body", "div options"),
        ("a.go::Store.Save", "helper self.write kv.Key().Text Level().Set", "s i item v other T"),
        ("a.go::New", "Store().Name", ""),
        ("a.rs::Walk.new", "config.load self.empty check dir.Entry.new crate.fail DEPTH", "top x"),
        ("a.rs::inner.deep", "mod.super.native", ""),
        ("A.java::Order.total", "size Money().add Item.name Gift().wrap round", "sum a outer n"),
        ("a.md::The shop guide", "Order.total", "Later"),
        ("a.md::Set up", "make_order load_key", "heading"),
    ],
)
def test_uses_leave_out_local_names(key, present, absent):
    found = used(one(key))
    assert set(present.split()) <= found
    assert not set(absent.split()) & found


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a.py", ("os.path", "", "os", 8, "", "root")),
        ("a.py", ("..keys", "load_key", "load", 11, "", "")),
        ("a.py", (".shapes", "*", "", 12, "", "")),
        ("a.py", (".app", "App", "App", 15, "", "type")),
        ("a.py", ("fast", "", "fast", 19, "", "guarded root")),
        ("a.py", (".json", "loads", "loads", 49, "Session.parse", "")),
        ("a.py", ("plugins.extra", "", "", 74, "open_session", "dynamic guarded")),
        ("a.ts", ("../router", "default", "Router", 6, "", "")),
        ("a.ts", ("../router", "Route", "Route", 6, "", "type")),
        ("a.ts", ("./polyfill", "", "", 8, "", "")),
        ("a.ts", ("legacy", "", "legacy", 9, "", "")),
        ("a.ts", ("./parse", "parse", "read", 13, "", "reexport unbound")),
        ("a.ts", ("./late", "", "", 44, "App.fetch", "dynamic guarded")),
        ("a.jsx", ("./disk", "save", "store", 4, "", "require")),
        ("a.go", ("example.org/dots", "*", "", 9, "", "")),
        ("a.go", ("gopkg.in/yaml.v3", "", "yaml", 11, "", "guessed")),
        ("a.rs", ("crate", "dir", "dir", 3, "", "")),
        ("a.rs", ("crate.dir", "Entry", "Item", 3, "", "")),
        ("a.rs", ("other.rs", "", "errors", 7, "", "mod path pub reexport")),
        ("a.rs", ("super", "*", "", 60, "tests", "")),
        ("A.java", ("shop.Money", "round", "round", 6, "", "static")),
        ("A.java", ("shop.items", "*", "", 7, "", "")),
    ],
)
def test_imports(path, expected):
    assert expected in read(path).imports


@pytest.mark.parametrize(
    ("path", "doc", "exports"),
    [
        ("a.py", "Sessions, kept on disk.\n\nSecond paragraph.", "Session open_session LIMIT"),
        ("a.ts", "Routing for requests.", "tools read LIMIT Id Mode Get default create shared"),
        ("a.jsx", "Views for the shop.", "size View open close make"),
        ("a.go", "Package store keeps things.", "Low High Default Level Store Saver New"),
        ("a.rs", "Walks folders.", "DEPTH Items Walk Step Visit walk deep errors"),
        ("A.java", "Orders and their totals.", "Order"),
        ("a.md", "The shop guide\n\nSells things to people.", ""),
    ],
)
def test_purpose_and_exports(path, doc, exports):
    assert read(path).doc == doc
    assert [export.name for export in read(path).exports] == exports.split()


@pytest.mark.parametrize(
    ("key", "attribute", "expected"),
    [
        ("a.py::Session", "decorators", ['register("session")']),
        ("a.py::Session", "decorator_names", ["register"]),
        ("a.py::Session", "bases", ["Base", "t.Generic"]),
        ("a.py::Session", "fields", {"store": "Store()"}),
        ("a.py::Session", "doc", "One visit. Größe."),
        ("a.py::Session.save", "strings", ["ab", "save_", "templates/page.html"]),
        ("a.py::open_session", "result", "Session()"),
        ("a.ts::App", "bases", ["Server", "Get"]),
        ("a.ts::App", "fields", {"env": "Env()"}),  # an assignment declares none in TypeScript
        ("a.ts::App.fetch", "decorators", ["trace"]),
        ("a.ts::LIMIT", "doc", "How many."),
        ("a.ts::create", "result", "App()"),
        ("a.go::Store", "bases", ["kv.Base"]),
        ("a.go::New", "result", "Store()"),
        ("a.rs::Walk", "decorators", ["derive(Clone, Debug)"]),
        ("a.rs::Walk.next", "bases", ["Iterator"]),
        ("A.java::Order", "bases", ["Base", "Priced", "shop.Named"]),
        ("A.java::Order", "doc", "An order."),
        ("A.java::Order.total", "returns", "Money"),
    ],
)
def test_details(key, attribute, expected):
    assert getattr(one(key), attribute) == expected


@pytest.mark.parametrize(
    ("key", "index", "expected"),
    [
        ("a.py::Session.__init__", 2, ("args", "", "", "rest")),
        ("a.py::Session.__init__", 3, ("ttl", "t.Optional[int]", "None", "keyword")),
        ("a.py::Session.parse", 0, ("text", "", "", "positional")),
        ("a.ts::App.fetch", 1, ("limit", "", "LIMIT", "plain")),
        ("a.ts::create", 0, ("env", "Env", "undefined", "plain")),
        ("a.go::Store.Save", 1, ("more", "int", "", "rest")),
        ("a.rs::Walk.new", 0, ("root", "&T", "", "plain")),
        ("A.java::Order.Order", 1, ("notes", "String", "", "rest")),
    ],
)
def test_parameters(key, index, expected):
    assert one(key).parameters[index] == expected


def test_a_use_has_its_line_kind_and_guard():
    function = one("a.py::open_session")
    assert function.uses_of("save") == [("save", "Session()", 67, "call", False)]
    assert function.uses_of("fork") == [("fork", "os", 70, "call", True)]
    assert function.uses_of("absent") == []
    (value,) = read_outline("a.py", b"x: Foo = Foo()").definitions
    assert [use.kind for use in value.uses] == ["call"]


def test_lines_map_to_the_innermost_definition():
    found = read("a.py")
    assert [found.at(line).name for line in (8, 32, 45, 65)] == [
        MODULE,
        "Session",
        "Session.size",
        "open_session.inner",
    ]
    assert found.holder(found.at(65)).name == "open_session"
    assert found.at(65) not in list(found.code())


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "def __getattr__(name): ...", True),
        ("a.py", "globals().update(a=1)", True),
        ("a.py", "__all__ = other.__all__ + ['a']", False),
        ("a.js", "Object.assign(module.exports, more)", True),
        ("a.js", "module.exports = { ...more }", True),
        ("a.js", "module.exports = function () {}", True),
        ("a.ts", "export = thing", True),
        ("a.js", "function f(exports) { return exports }", False),
        ("a.rs", "make_things!(a, b);", True),
    ],
)
def test_a_file_that_may_provide_more_names_is_open(path, text, expected):
    assert read_outline(path, text.encode()).open is expected
