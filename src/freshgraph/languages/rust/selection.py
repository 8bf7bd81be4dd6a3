"""Rust's rules for test selection: a crate is built whole, and its files hold their own tests."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from freshgraph.languages.manifests import drop, read_toml, table
from freshgraph.languages.nodes import CallGraph, Node, member_event, name_event, node_of
from freshgraph.languages.rust.doctests import has_doctest
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.outline.name_index import words_of
from freshgraph.paths import nearest
from freshgraph.text import word_set

_METADATA = word_set("""
    authors categories description documentation exclude homepage include keywords license metadata
    publish readme repository version
""")
_DOC_LINE = re.compile(r"^[ \t]*//[/!](.*)", re.MULTILINE)
_WITH_MODULE = re.compile(r'\bwith ?= ?"')
# Derived code turns documentation into help texts, schemas and messages.
_READS_DOCS = re.compile(
    r"derive\(.*\b(?:Args|Display|FromArgs|JsonSchema|Parser|StructOpt|Subcommand|ToSchema"
    r"|ValueEnum)\b"
)


class RustSelection(SelectionRules):
    LISTING = word_set("WalkDir glob include_dir read_dir")
    OWN_PLACE_WORDS = word_set("CARGO_MANIFEST_DIR")
    ENVIRONMENT_LOADERS = word_set("dotenv dotenvy")
    PROCESS_MODULES = r"std\.process|assert_cmd|snapbox|trycmd"

    def test_roots(self, test: str) -> Iterator[Node]:
        if self.program.looks_like_test(test):
            yield from super().test_roots(test)
            return
        code = list(self.program.outline(test).code())
        documented = [each for each in code if has_doctest(each)]
        yield from ((test, each.name) for each in code if each.test or each in documented)
        if documented:
            docs = "\n".join(_DOC_LINE.findall(self.program.text(test)))
            for word in set(words_of(" ".join(docs.split("```")[1::2]))):
                yield from (name_event(word), member_event(word))

    def test_settings(self, name: str, text: str) -> object:
        if name != "Cargo.toml" or not (document := read_toml(text)):
            return text
        for around in ((), ("workspace",)):
            drop(document, _METADATA, *around, "package")
            drop(document, ("badges", "lints", "metadata"), *around)
            for key in ("dependencies", "dev-dependencies", "build-dependencies"):
                needs = table(document, *around, key)
                for package in list(needs):  # what is left of each is its features and its place
                    drop(needs, ["version"], package)
                drop(document, (), *around, key)
        return document

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        # `#[serde(with = "module")]` calls functions of the module that nothing names.
        if any(_WITH_MODULE.search(text) for text in symbol.definition.decorators):
            for name in ("serialize", "deserialize"):
                graph.edge(node_of(symbol), name_event(name))

    def compiled_with(self, path: str) -> Sequence[str]:
        return self._crates.get(nearest(self.program.files, path, "Cargo.toml"), ())

    @cached_property
    def _crates(self) -> dict[str | None, list[str]]:
        """The source files of each manifest."""
        crates: dict[str | None, list[str]] = {}
        for path in self.program.files:
            if path.endswith(".rs") and not self.program.looks_like_test(path):
                crates.setdefault(nearest(self.program.files, path, "Cargo.toml"), []).append(path)
        return crates

    def comes_with_class(self, owner: Symbol, member: Definition) -> bool:
        # A trait's methods are called by operators, by macros and through `dyn`.
        return member.kind != "method" or bool(member.bases)

    def active_doc(self, symbol: Symbol) -> str | None:
        definition = symbol.definition
        around = self.program.names(symbol.path).definitions(definition.parent)
        decorators = (text for each in (definition, *around) for text in each.decorators)
        if has_doctest(definition) or any(map(_READS_DOCS.match, decorators)):
            return definition.docs_hash
        return None
