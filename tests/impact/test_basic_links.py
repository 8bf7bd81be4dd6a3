"""Changes and dependents in components, in Dart, and in files that only Graphify reads."""

import pytest

from tests.support.change import project, replace

SAVE = "function save() {\n  return persist(label())\n}\n"
MIX = project(f"""
--- tsconfig.json
{{"compilerOptions": {{"paths": {{"@/*": ["./*"]}}}}}}
--- money.ts
export function format(n) {{ return n.toFixed(2) }}
export function useTax() {{ return 20 }}
--- Cart.vue
<template>
  <price-tag>{{{{ label() }}}}</price-tag>
</template>
<script setup lang="ts">
import PriceTag from './PriceTag'
import {{ format as show }} from '@/money'
function label() {{
  return show(1)
}}
{SAVE}</script>
<style>p {{ color: red }}</style>
--- PriceTag.vue
<script>
export default {{ methods: {{
  rate() {{ return useTax() * 7 }},
  gross() {{ return this.rate() }},
}} }}
</script>
--- Count.svelte
<script>
  import {{ zero }} from '$lib/zero.js'
  function format() {{ return zero }}
</script>
<p>{{format()}}</p>
--- src/lib/zero.js
export const zero = 0
--- main.ts
import Cart from './Cart.vue'
export function start() {{ return mount(Cart) }}
export function stray() {{ return save() }}
--- store.py
def persist(items): return label() + format(items)
--- lib/shape.dart
class Shape {{
  double area() => 1;
}}
class Circle extends Shape {{
  double area() => 3;
}}
String format(double n) {{
  return n.toStringAsFixed(2);
}}
--- lib/main.dart
import 'package:app/shape.dart';
void main() {{ print(format(0)); }}
--- lib/apart.dart
String format() => '';
String apart() => format();
""")

# The edit, the changed rows, and the dependents up to two steps away.
EDITS = {
    "blank lines": (("Cart.vue", "function label", "\n\nfunction label"), [], []),
    "a body": (
        ("Cart.vue", "show(1)", "show(2)"),
        ["body label"],
        ["Cart.vue:2 <module>", "Cart.vue:11 save", "main.ts:2 start"],
    ),
    "no caller without an import": (("Cart.vue", "persist(", "persist(1, "), ["body save"], []),
    "styles": (("Cart.vue", "red", "blue"), ["body <module>"], ["main.ts:2 start"]),
    "markup after the script": (("Count.svelte", "<p>", "<p id=a>"), ["body <module>"], []),
    "added": (("Cart.vue", SAVE, "function extra() {}\n" + SAVE), ["added extra"], []),
    "removed": (("Cart.vue", SAVE, ""), ["removed save"], []),
    "renamed, and still used": (
        ("Cart.vue", "function label", "\nfunction caption"),
        ["renamed caption"],
        ["Cart.vue:2 <module>", "Cart.vue:12 save", "main.ts:2 start"],
    ),
    "a script's function, through aliases": (
        ("money.ts", "(2)", "(3)"),
        ["body format"],
        ["Cart.vue:8 label", "Cart.vue:2 <module>", "Cart.vue:11 save"],
    ),
    "an automatic import, and options": (
        ("money.ts", "20", "21"),
        ["body useTax"],
        ["PriceTag.vue:3 rate", "PriceTag.vue:4 gross"],
    ),
    "a framework's alias": (
        ("src/lib/zero.js", "0", "1"),
        ["body zero"],
        ["Count.svelte:3 format", "Count.svelte:5 <module>"],
    ),
    "a component as a tag": (
        ("PriceTag.vue", "{ methods", "{ name: 'a', methods"),
        ["body <module>"],
        ["Cart.vue:2 <module>", "main.ts:2 start"],
    ),
    "another language": (("store.py", "+", "-"), ["body persist"], []),
    "an override in Dart": (("lib/shape.dart", "3", "4"), ["body Circle.area"], []),
    "a call in Dart is no symbol": (
        ("lib/shape.dart", "(2)", "(3)"),
        ["body format"],
        ["lib/main.dart:2 main"],
    ),
}


def rows(report):
    changed = [f"{row['change']} {row['name']}" for row in report["changed"]]
    return changed, [f"{row['path']}:{row['line']} {row['name']}" for row in report["affected"]]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_reported_with_no_build(cli, own_store, make_repo, edit):
    repo = make_repo(MIX)
    replace(repo, *EDITS[edit][0])
    report = cli(repo, "affected", "--depth", 2, "--json").json
    assert (rows(report), report["unknown"]) == (EDITS[edit][1:], [])
    with repo.workspace() as ws:
        assert ws.store.keys() == []


def test_a_component_selects_the_tests_that_load_it_and_breaks_no_import(cli, make_repo):
    named = "import { label } from './Cart.vue'\nit('works', () => label())\n"
    repo = make_repo({**MIX, "cart.test.ts": named})
    replace(repo, "Cart.vue", "function label", "function caption")
    report = cli(repo, "affected", "--json").json
    assert (report["levels"], report["broken"]) == ({"vue": "basic"}, [])
    assert [test["path"] for test in report["tests"]] == ["cart.test.ts"]


BY_GRAPH = project("""
    --- Shapes.pas
    unit Shapes;
    interface
    type
      TShape = class
        Size: Integer;
      end;
    implementation
    end.
    --- Squares.pas
    unit Squares;
    interface
    type
      TSquare = class(TShape)
      end;
    implementation
    function Twice: Integer;
    begin
      Result := Area() * 2;
    end;
    end.
    --- Plot.cls
    public class Plot {
      public Integer area() { return 1; }
    }
""")


@pytest.mark.parametrize("built", [False, True])
def test_a_file_that_only_the_graph_reads_changes_as_a_whole(cli, own_store, make_repo, built):
    repo = make_repo(BY_GRAPH)
    replace(repo, "Shapes.pas", "type\n", "type\n\n  ")
    assert cli(repo, "affected", "--json").json["changed"] == []
    replace(repo, "Shapes.pas", "Integer", "Real")
    if built:
        cli(repo, "sync")
    report = cli(repo, "affected", "--json").json
    assert rows(report) == (["body <module>"], ["Squares.pas:4 TSquare"])
    assert (report["changed"][0]["line"], report["unknown"]) == (6, [])


def test_an_edge_from_another_language_is_no_dependent(cli, make_repo):
    repo = make_repo(BY_GRAPH)
    cli(repo, "sync")
    calls = [link for link in repo.graph()["links"] if link["relation"] == "calls"]
    assert [(link["source"], link["target"]) for link in calls] == [
        ("squares_twice", "plot_plot_area")
    ]
    replace(repo, "Plot.cls", "1", "2")
    assert rows(cli(repo, "affected", "--json").json) == (["body <module>"], [])


def test_explain_knows_the_same_users(cli, make_repo):
    repo = make_repo(MIX)
    for target, user in (("lib/shape.dart::format", "main"), ("useTax", "rate")):
        callers = cli(repo, "explain", target, "--json").json["callers"]
        assert [row["source"]["name"] for row in callers] == [user]
    cli(repo, "explain", "toStringAsFixed", code=4)


def test_kotlin_depends_on_java(cli, make_repo):
    files = {
        "Shape.java": "public class Shape { int sides = 1; }\n",
        "Box.kt": "class Box : Shape()\n",
    }
    assert rows(cli(make_repo(files), "affected", "Shape", "--json").json)[1] == ["Box.kt:1 Box"]
