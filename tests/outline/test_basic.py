import pytest

from freshgraph.languages.registry import LANGUAGES, read_outline

# Each holds the number 41 in the body of its last definition.
SAMPLES = {
    "a.sh": ("# Greets.\ngreet() {\n  echo 41\n}\n", ["greet"]),
    "a.c": (
        "#define MAX 1\ntypedef int id;\nstruct point { int x; };\nstruct point origin;\n"
        "static char *name(struct point *p) {\n  return 41;\n}\n",
        ["MAX", "id", "point", "name"],
    ),
    "a.cpp": (
        "namespace geo {\nclass Box {\n  int area() { return 1; }\n};\n}\n"
        "int &Box::side(int n) {\n  return 41;\n}\n",
        ["geo", "geo.Box", "geo.Box.area", "Box.side"],
    ),
    "a.m": (
        "@implementation Box\n- (NSString *)name:(int)n {\n  return 41;\n}\n@end\n",
        ["Box", "Box.name"],
    ),
    "a.ex": (
        "defmodule Geo.Box do\n  defp side(n) when n > 0, do: n\n"
        "  def area(n) do\n    41\n  end\nend\n",
        ["Geo.Box", "Geo.Box.side", "Geo.Box.area"],
    ),
    "a.f90": (
        "module geo\ncontains\n  integer function area(n)\n    area = 41\n"
        "  end function area\nend module geo\n",
        ["geo", "geo.area"],
    ),
    "a.groovy": ("class Box {\n  int area() {\n    return 41;\n  }\n}\n", ["Box", "Box.area"]),
    "a.jl": (
        "module Geo\nstruct Box\n  n\nend\nfunction area(b::Box)\n  41\nend\nend\n",
        ["Geo", "Geo.Box", "Geo.area"],
    ),
    "a.kts": ("class Box {\n  fun area(): Int {\n    return 41\n  }\n}\n", ["Box", "Box.area"]),
    "a.lua": (
        "local function side() end\nfunction M.area(n)\n  return 41\nend\n",
        ["side", "M.area"],
    ),
    "a.dart": (
        "class Box {\n  int area() {\n    return 41;\n  }\n}\n",
        ["Box", "Box.area"],
    ),
    "a.astro": ("---\nfunction area() {\n  return 41\n}\n---\n<p>{area()}</p>\n", ["area"]),
    "a.svelte": ("<script>\n  const area = () => 41\n</script>\n<p>{area()}</p>\n", ["area"]),
    "a.vue": (
        "<template>\n  <p>{{ area }}</p>\n</template>\n<script>\n"
        "export default define({ computed: {\n  area() { return 41 },\n} })\n</script>\n",
        ["area"],
    ),
    "a.php": (
        "<?php\nclass Box {\n  public function area() {\n    return 41;\n  }\n}\n",
        ["Box", "Box.area"],
    ),
    "a.ps1": ("function Get-Area {\n  return 41\n}\n", ["Get-Area"]),
    "a.rb": (
        "module Geo\n  class Box\n    def big?\n      41\n    end\n  end\nend\n",
        ["Geo", "Geo.Box", "Geo.Box.big?"],
    ),
    "a.scala": ("object Box {\n  def area(n: Int): Int = {\n    41\n  }\n}\n", ["Box", "Box.area"]),
    "a.swift": (
        "struct Box {\n  func area() -> Int {\n    return 41\n  }\n}\n",
        ["Box", "Box.area"],
    ),
    "a.sv": (
        "module box;\n  function int area(int n);\n    return 41;\n  endfunction\nendmodule\n",
        ["box", "box.area"],
    ),
    "a.zig": ("pub fn area(n: u8) u8 {\n    return 41;\n}\n", ["area"]),
}


def hashes(path, text):
    found = read_outline(path, text.encode())
    return {d.name: (d.signature_hash, d.body_hash) for d in [found.module, *found.definitions]}


def test_every_basic_language_has_a_sample():
    basic = {name for each in LANGUAGES if each.level == "basic" for name in each.dialects}
    assert {read_outline(path, b"").language for path in [*SAMPLES, "a.md"]} == basic


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_are_found(path):
    text, names = SAMPLES[path]
    found = read_outline(path, text.encode())
    assert (found.level, found.problem) == ("basic", "")
    assert [definition.name for definition in found.definitions] == names
    assert found.at(text[: text.index("41")].count("\n") + 1).name == names[-1]


@pytest.mark.parametrize("path", SAMPLES)
def test_an_edit_changes_one_body_and_indentation_none(path):
    text, names = SAMPLES[path]
    before, after = hashes(path, text), hashes(path, text.replace("41", "42"))
    assert [name for name in before if before[name] != after[name]] == names[-1:]
    assert before[names[-1]][0] == after[names[-1]][0]
    assert hashes(path, text.replace("\n  ", "\n\n\t")) == before


def test_words_comments_and_strings_are_kept():
    text = '# Says hello.\ndef greet\n  puts helper("a b", "views/hello")\nend\n'
    (greet,) = read_outline("a.rb", text.encode()).definitions
    assert (greet.doc, greet.names, greet.strings) == (
        "Says hello.",
        ["helper", "puts"],
        ["views/hello"],
    )
    assert hashes("a.rb", text) != hashes("a.rb", text.replace("a b", "a  b"))


DART = r"""
import 'package:a/b.dart' as b;
typedef Done<T> = void Function(T);
const table = {1: 2};
final void Function(int) hook = (x) { go(); };
enum Color { red, green; String get label => name; }
extension on String { int size() => 1; }
(int, int) pair() => (1, 2);
/// A box.
@Meta.of('x')
abstract class Box<T extends Base<T>> extends Shape with Paint {
  final Map<String, List<int>> parts = {};
  Box.named(this.x) : parts = {}, super() { go(); }
  const Box({required this.x});
  bool operator <(Box other) { return true; }
  Future<void> show<U>() async { print('${parts['k']} } $title' r'\'); }
  void hide();
}
"""


def test_darts_declarations():
    found = read_outline("a.dart", DART.encode())
    assert (found.problem, found.imports[0].module) == ("", "package:a/b.dart")
    assert ", ".join(each.name for each in found.definitions) == (
        "Done, table, hook, Color, Color.label, on String, on String.size, pair, Box, Box.parts,"
        " Box.named, Box.Box, Box.operator<, Box.show, Box.hide"
    )
    assert found.named("Box")[0].doc == "A box."
    assert {"parts", "title"} <= {*found.named("Box.show")[0].names}
    assert read_outline("a.dart", b"\nvoid f() {\n").problem == "syntax error at line 2"


@pytest.mark.parametrize(
    ("path", "markup", "names"),
    [
        (
            "a.vue",
            '<my-list :a="x.y" @click="go(z)" b="no">no {{ w }}</my-list>',
            "MyList go w x z",
        ),
        ("a.vue", "<!-- {{ no }} --><style>a { color: red }</style>", ""),
        ("a.svelte", "<p use:tip>it's {f(g({}), 'no')} {...$rest}</p>", "f g rest tip"),
    ],
)
def test_markup_uses_the_names_in_its_tags_and_expressions(path, markup, names):
    assert read_outline(path, markup.encode()).module.names == names.split()
