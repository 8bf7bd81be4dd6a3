"""Valid TypeScript and JavaScript that the pinned grammars reject as it stands."""

import pytest

from freshgraph.languages.javascript import JavaScript

TYPESCRIPT = [
    "interface A<\n  /** held */\n  out T = 1,\n  // taken\n  in U,\n> {}",
    "interface A {\n  a: string\n  <T>(b: T): T\n}",
    "interface A {\n  a: B\n  in_stock: boolean\n  abstract?: string\n}",
    'export type * from "a";',
    'export * from "a" with { type: "json" };',
    'import defer * as a from "a";',
    'let a: import("a").B<C>[];',
    'const a = await original<typeof import("./a")>();',
    "const a = styled.div<{\n  b: string\n}>`c`;",
    "export default function (a: string): { b: 1 };",
    'declare module "a" {\n  global {\n    interface B {}\n  }\n}',
    "class A extends B { static accessor a = 1; override accessor b = 1 }",
    "abstract class A extends B { abstract override f(): void }",
    "type A = [symbol: string, any?: 1];",
    "type A = ({ a }?: B) => keyof readonly C[];",
    "async function f() { for (await using a of b) {} }",
]
SCRIPTS = [
    'const a = <a href="/a?b=1&c=2" for="d">R&D & more &nbsp;</a>;',
    "class A {\n  #a\n\n  [b] = 1\n}",
    "export { a as instanceof, b as class };",
    'import a from "a" assert { type: "json" };',
]
CASES = [("typescript", text) for text in TYPESCRIPT]
CASES += [(dialect, text) for dialect in ("javascript", "tsx") for text in SCRIPTS]


@pytest.mark.parametrize(("dialect", "text"), CASES)
def test_it_is_no_syntax_error(dialect, text):
    outline = JavaScript().read(dialect, f"{text}\nexport function last() {{}}\n")
    assert outline.problem == ""
    assert outline.named("last")[0].line == text.count("\n") + 2


def test_a_real_error_beside_it_is_still_one():
    outline = JavaScript().read("typescript", f"{TYPESCRIPT[0]}\nfunction f() {{ a +* }}\n")
    assert outline.problem == "syntax error at line 7"
    assert not outline.named("A")[0].has("unparsed")
