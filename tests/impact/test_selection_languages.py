"""The safe set in the other languages: changing EDIT selects the files with `yes` in their path."""

import pytest

from tests.support.change import mutate, project, selected

_KOTLIN = """
    --- src/main/kotlin/Money.kt
    package shop
    class Money(val cents: Int)
    fun other() = 1
    {code}
    --- src/test/kotlin/yes/MoneyTest.kt
    package shop
    class MoneyTest {{ @Test fun works() {{ {use} }} }}
    --- src/test/kotlin/OtherTest.kt
    package shop
    class OtherTest {{ @Test fun works() {{ other() }} }}
"""

CASES = {
    **{
        f"kotlin: {use}": _KOTLIN.format(code=code, use=use)
        for code, use in [
            ("fun String.shout() = EDIT", "library().name.shout()"),
            ("val Money.euros get() = EDIT", "with(library()) { euros }"),
            ("fun tax() = EDIT", "library { tax() }"),
            ("fun tax() = EDIT", "val tax = 1; tax()"),
            ("fun tax() = EDIT", "library(::tax)"),
            ("object Rates { val tax = EDIT }", 'print("${Rates.tax}")'),
            ("class Bill(val due: Int = EDIT)", "library<Bill>(1)"),
            ("class Bill { companion object { operator fun invoke(a: Int) = EDIT } }", "Bill(1)"),
        ]
    },
    "kotlin: an operator that is imported": """
        --- src/main/kotlin/Money.kt
        package shop.sums
        operator fun String.minus(other: Int) = EDIT
        --- src/test/kotlin/yes/SumTest.kt
        import shop.sums.*
        class SumTest { @Test fun works() { "a" - 1 } }
        --- src/test/kotlin/OtherTest.kt
        class OtherTest { @Test fun works() {} }
    """,
    "java through kotlin to java": """
        --- src/main/java/shop/Scale.java
        package shop;
        public class Scale { public static int tare() { return EDIT; } }
        --- src/main/kotlin/weigh.kt
        package shop
        val net: Int get() = Scale.tare()
        --- src/test/java/shop/yes/NetTest.java
        package shop.yes;
        import static shop.WeighKt.getNet;
        class NetTest { @Test void works() { getNet(); } }
        --- src/test/java/shop/OtherTest.java
        package shop;
        class OtherTest { @Test void works() {} }
    """,
    "typescript through a barrel": """
        --- a.ts
        export const work = () => 'EDIT'
        export const rest = () => 1
        --- index.ts
        export * from './a'
        --- data.json
        {}
        --- yes.test.ts
        import { work } from './index'
        it('works', () => { work() })
        --- rest.test.ts
        import { rest } from './index'
        import data from './data.json'
        it('rests', () => { rest(data) })
    """,
    "a method that anyone may call": """
        --- a.js
        export class Box { toJSON() { return 'EDIT' } }
        --- yes.test.js
        import { Box } from './a.js'
        it('prints', () => { JSON.stringify(new Box()) })
        --- no.test.js
        it('is apart', () => {})
    """,
    "a dynamic import and a component": """
        --- a.js
        export function work() { return 'EDIT' }
        --- View.vue
        <script>import { work } from './a.js'</script>
        --- yes.test.js
        it('loads', () => import('./a.js').then((m) => m.work()))
        --- view-yes.test.js
        import View from './View.vue'
        it('shows', () => { mount(View) })
        --- alias-yes.test.js
        import { thing } from '@/unknown'
        it('may', () => { thing() })
        --- no.test.js
        import './missing.css'
        it('is apart', () => {})
    """,
    **{
        f"a computed import: {code}": f"""
            --- package.json
            {{}}
            --- src/parts/de.js
            export const word = () => 'EDIT'
            --- src/other/de.js
            export const word = () => 1
            --- src/load.js
            export const load = (name) => {code}
            export const other = (name) => import(`./other/${{name}}.js`)
            --- yes.test.js
            import {{ load }} from './src/load.js'
            it('loads', () => load('de'))
            --- no.test.js
            import {{ other }} from './src/load.js'
            it('loads', () => other('de'))
        """
        for code in (
            "import(`./parts/${name}.js`)",
            "import(/* @vite-ignore */ '@/parts/' + name)",
            "require('./parts/' + name)",
            "require(path.join(__dirname, 'parts', name))",
            "require.context('./parts', true)",
            "import.meta.glob(['./none/*.js', '/src/parts/**/*.js'])",
            "import(name)",
        )
    },
    "what JSX is compiled into": """
        --- ui/make.js
        export const make = () => 'EDIT'
        --- ui/jsx-runtime.js
        export { make as jsx } from './make.js'
        --- by-comment-yes.test.jsx
        /** @jsxImportSource ./ui */
        it('renders', () => <p />)
        --- by-settings-yes.test.jsx
        it('renders', () => <p>a</p>)
        --- by-factory-yes.test.jsx
        /** @jsxImportSource preact */
        import { make } from './ui/make.js'
        it('renders', () => <p />)
        --- no.test.jsx
        /** @jsxImportSource preact */
        it('renders', () => <p />)
        --- plain.test.jsx
        it('has no tags', () => {})
    """,
    "an import of a constant": """
        --- package.json
        {}
        --- part.js
        export const word = () => 'EDIT'
        --- yes.test.js
        const part = './part.js'
        it('loads', () => import(part))
        --- shadowed-yes.test.js
        const name = 'node:fs'
        it.each(names)('loads', (name) => import(name))
        --- no.test.js
        const name = 'cloudflare:workers'
        it('loads', () => import(name))
    """,
    "a package of the workspace under another name": """
        --- text/package.json
        {"name": "@shop/text"}
        --- text/index.js
        exports.shout = () => 'EDIT'
        --- web/package.json
        {"dependencies": {"strings": "file:../text", "words": "workspace:@shop/text@*"}}
        --- web/file-yes.test.js
        const { shout } = require('strings')
        it('shouts', () => shout())
        --- web/named-yes.test.js
        import { shout } from 'words'
        it('shouts', () => shout())
        --- web/no.test.js
        it('is apart', () => {})
    """,
    "a blind test stays in its own process, unless it drives a browser": """
        --- api/a.py
        def work(): return "EDIT"
        --- web/no.test.js
        it('loads', () => import(name))
        --- web/yes.spec.js
        import { test } from '@playwright/test'
        test('opens', () => {})
    """,
    "an edit to a test concerns no blind test": """
        --- yes.test.js
        it('runs', () => 'EDIT')
        --- no.spec.js
        import { test } from '@playwright/test'
        test('opens', () => import(name))
    """,
    "the output of a go example": """
        --- go.mod
        module example.invalid/m
        --- yes_test.go
        package m
        func Example() {
            // Output: EDIT
        }
        --- no_test.go
        package m
    """,
    **{
        f"rust, by an attribute: {attribute}": f"""
            --- Cargo.toml
            [package]
            name = "m"
            --- src/lib.rs
            mod codec;
            pub struct Config {{ #[serde({attribute})] pub tries: u8 }}
            pub fn rest() {{}}
            --- src/codec.rs
            pub fn deserialize() {{ "EDIT"; }}
            --- tests/yes.rs
            #[test] fn parses() {{ let _: m::Config = parse(); }}
            --- tests/no.rs
            #[test] fn apart() {{ m::rest() }}
        """
        for attribute in ('deserialize_with = "crate::codec::deserialize"', 'with = "codec"')
    },
    "rust, by a doctest and a renamed dependency": """
        --- base/Cargo.toml
        [package]
        name = "shop-base"
        --- base/src/lib.rs
        pub fn fee() { "EDIT"; }
        --- shop/Cargo.toml
        [package]
        name = "shop"
        [dependencies]
        kernel = { package = "shop-base", path = "../base" }
        --- shop/src/lib.rs
        pub mod yes;
        /// ```text
        /// total()
        /// ```
        pub fn total() { kernel::fee() }
        --- shop/src/yes.rs
        /// ```
        /// shop::total();
        /// ```
        pub fn shown() {}
    """,
    "a set-up file": """
        --- p/vitest.config.ts
        export default { test: { setupFiles: ['./boot.ts'] } }
        --- p/boot.ts
        beforeEach(() => 'EDIT')
        --- p/yes.test.ts
        it('runs', () => {})
        --- q/vitest.config.ts
        export default { test: { exclude: ['../p/boot.ts'] } }
        --- q/no.test.ts
        it('runs', () => {})
    """,
    "go across packages, by an interface": """
        --- go.mod
        module example.invalid/m
        --- a/type.go
        package a
        type Box struct{}
        func Rest() int { return 1 }
        --- a/print.go
        package a
        func (Box) String() string { return "EDIT" }
        --- b/yes_test.go
        package b
        import ("fmt"; "testing"; "example.invalid/m/a")
        func TestPrint(t *testing.T) { fmt.Sprint(a.Box{}) }
        --- b/rest_test.go
        package b
        import ("testing"; "example.invalid/m/a")
        func TestRest(t *testing.T) { a.Rest() }
    """,
    "go's init": """
        --- go.mod
        module example.invalid/m
        --- a/a.go
        package a
        func init() { println("EDIT") }
        --- a/yes_test.go
        package a
        --- b/no_test.go
        package b
    """,
    "rust inline, by a trait, and through the binary": """
        --- Cargo.toml
        [package]
        name = "m"
        --- src/lib.rs
        pub mod shape;
        mod yes;
        --- src/shape.rs
        pub struct Shape;
        impl std::fmt::Display for Shape {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "EDIT") }
        }
        #[cfg(test)]
        mod tests { #[test] fn apart() { assert!(true) } }
        --- src/yes.rs
        #[cfg(test)]
        mod tests { #[test] fn prints() { crate::shape::Shape.to_string(); } }
        --- tests/yes.rs
        use std::process::Command;
        #[test] fn runs() { Command::new("m"); }
        --- tests/no.rs
        #[test] fn apart() {}
    """,
    "java, with reflection and a container": """
        --- src/main/java/a/Work.java
        package a;
        public class Work {
            public String run() { return inner(); }
            private String inner() { return "EDIT"; }
        }
        --- src/test/java/a/yesTest.java
        package a;
        class yesTest { @Test void runs() { new Work().run(); } }
        --- src/test/java/a/yesByNameTest.java
        package a;
        class yesByNameTest { @Test void runs() { Class.forName(name()); } }
        --- src/test/java/a/yesSpringTest.java
        package a;
        import org.springframework.boot.test.context.SpringBootTest;
        @SpringBootTest class yesSpringTest { @Test void starts() {} }
        --- src/test/java/a/NoTest.java
        package a;
        import org.junit.jupiter.api.Test;
        class NoTest { @Test void apart() {} }
    """,
    "a test in a language that is not followed": """
        --- a.py
        def work(): return "EDIT"
        --- yes_test.sh
        python a.py
        --- test_no.py
        def test(): pass
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_selects(cli, make_repo, text):
    files = project(text)
    repo = make_repo(files)
    mutate(repo)
    assert selected(cli, repo) == {path for path in files if "yes" in path}


def test_a_new_go_file_with_an_init(cli, make_repo):
    repo = make_repo(project(CASES["go's init"]))
    repo.write({"b/b.go": "package b\nfunc init() { panic(1) }\n"})
    assert selected(cli, repo) == {"b/no_test.go"}


def test_a_new_file_that_a_glob_imports(cli, make_repo):
    repo = make_repo(project(CASES["a computed import: require.context('./parts', true)"]))
    repo.write({"src/parts/fr.js": "export const word = () => 2\n"})
    assert selected(cli, repo) == {"yes.test.js"}
