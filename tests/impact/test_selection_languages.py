"""The safe set in the other languages: changing EDIT selects the files with `yes` in their path."""

import pytest

from tests.support.change import mutate, project, selected

CASES = {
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
