"""The classes that xUnit, NUnit and MSTest run."""

from collections.abc import Iterator, Sequence

from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol


def find_tests(program: Program, paths: Sequence[str]) -> Iterator[str]:
    """The files with tests, and those with a class that inherits some."""
    holders = {path for path in paths if program.mentions.holds_tests(path)}
    yield from holders
    projects = resolver_of(program).projects
    testing = {projects.of(path) for path in holders}
    others = [
        path
        for path in paths
        if path not in holders and (program.looks_like_test(path) or projects.of(path) in testing)
    ]
    program.load(others)
    for path in others:
        # Its tests may come from a base in a package, or have attributes that we do not know.
        is_named = path.endswith(("Tests.cs", "Test.cs")) and program.looks_like_test(path)
        classes = _classes(program, path)
        if (is_named and classes) or any(_inherits_tests(program, each) for each in classes):
            yield path


def running_classes(program: Program, path: str) -> list[str]:
    """The full names of the classes through which the tests of a file run."""
    resolver = resolver_of(program)
    names: list[str] = []
    for definition in program.outline(path).definitions:
        if definition.kind in ("class", "interface"):
            owner = Symbol(path, definition)
            for each in (owner, *program.descendants(owner)):
                outermost = each.definition.name.partition(".")[0]
                names += (
                    f"{place}.{outermost}".lstrip(".") for place in resolver.namespaces.of(each)
                )
    return list(dict.fromkeys(names))


def _classes(program: Program, path: str) -> list[Symbol]:
    definitions = program.outline(path).definitions
    return [
        Symbol(path, each)
        for each in definitions
        if each.kind == "class" and not each.has("abstract")
    ]


def _inherits_tests(program: Program, owner: Symbol) -> bool:
    resolver = resolver_of(program)
    bases = resolver.hierarchy(owner)[0][1:]
    return any(each.definition.test for base in bases for each in resolver.declared_members(base))
