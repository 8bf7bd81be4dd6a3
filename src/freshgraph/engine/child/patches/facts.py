"""Remembers each Python, JS and TS file's imports, exports and uses, to save parsing it again."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.observed import ObservedMount, ObservedSet
from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative

Rows = dict[str, list[list[Any]]]

_CLASSES = {
    "declarations": "_SymbolDeclarationFact",
    "imports": "_SymbolImportFact",
    "aliases": "_SymbolAliasFact",
    "exports": "_SymbolExportFact",
    "star_exports": "_StarExportFact",
    "namespace_exports": "_NamespaceExportFact",
    "uses": "_SymbolUseFact",
}
# Where a row holds the path of another file. Its own comes first, and is not stored.
_TARGET = {"imports": 1, "exports": 3, "star_exports": 0, "namespace_exports": 1}
_TARGET["module_imports"] = 0
# Where a row holds its line.
LINE_COLUMNS = {
    "declarations": 1,
    "imports": 3,
    "aliases": 2,
    "exports": 1,
    "star_exports": 1,
    "namespace_exports": 2,
    "uses": 4,
    "module_imports": 1,
}


def remember_facts(steps: Steps, mount: ObservedMount, ambiguous: set[str]) -> None:
    """`ambiguous` is filled with the Python module names that Graphify finds to be so."""
    resolution = module("extractors.resolution")
    collect_js = resolution._collect_js_symbol_resolution_facts
    collect_python = resolution._collect_python_symbol_resolution_facts

    observed = ObservedSet(mount, "ambiguous", ambiguous)

    def js_facts(path: str) -> Rows:
        found = resolution._SymbolResolutionFacts()
        collect_js([ROOT / path], found)
        return _rows(found)

    def python_facts(path: str) -> Rows:
        found = resolution._SymbolResolutionFacts()
        collect_python([ROOT / path], ROOT, found, observed)
        return _rows(found)

    def of_js(paths: list[Path], facts: Any) -> None:
        suffixes = resolution._JS_CACHE_BYPASS_SUFFIXES
        paths = [path for path in paths if resolution.effective_suffix(path) in suffixes]
        _add(facts, paths, steps.run("js_facts", [relative(path) for path in paths]))
        # Given many files, Graphify lists the calls of all before the class members of any.
        facts.uses.sort(key=lambda use: use.relation != "calls")

    def of_python(
        paths: list[Path], root: Path, facts: Any, ambiguous_python_modules: Collection[str] | None
    ) -> None:
        ambiguous.clear()
        ambiguous.update(ambiguous_python_modules or ())
        paths = [path for path in paths if resolution.effective_suffix(path) == ".py"]
        _add(facts, paths, steps.run("python_facts", [relative(path) for path in paths]))

    steps.define(js_facts)
    steps.define(python_facts)
    resolution._collect_js_symbol_resolution_facts = of_js
    resolution._collect_python_symbol_resolution_facts = of_python


def imported_names(rows: Rows) -> set[str]:
    """The local names of a file's imports, and every alias that leads to one."""
    aliases_of: dict[str, list[str]] = {}
    for alias, target, _ in rows.get("aliases", ()):
        aliases_of.setdefault(target, []).append(alias)
    names = [row[0] for row in rows.get("imports", ())]
    for name in names:  # which grows meanwhile
        names += aliases_of.pop(name, ())
    return set(names)


def may_resolve(use: list[Any], imported: Collection[str]) -> bool:
    """Whether Graphify looks a use up. Most are of names that the file does not import."""
    _, name, relation, *_ = use
    return name in imported or relation in ("inherits", "implements")


def _rows(facts: Any) -> Rows:
    rows = {
        field: [_row(fact if type(fact) is tuple else vars(fact).values()) for fact in found]
        for field, found in vars(facts).items()
        if found
    }
    if uses := rows.get("uses"):
        imported = imported_names(rows)
        # The first stays, since having no fact at all takes another branch.
        uses[1:] = [use for use in uses[1:] if may_resolve(use, imported)]
    return rows


def _row(values: Collection[object]) -> list[object]:
    return [str(value) if isinstance(value, Path) else value for value in values][1:]


def _add(facts: Any, paths: list[Path], results: list[Rows]) -> None:
    models = module("extractors.models")
    makers = {field: getattr(models, name) for field, name in _CLASSES.items()}
    makers["module_imports"] = lambda *values: values
    for path, rows_by_field in zip(paths, results, strict=True):
        for field, rows in rows_by_field.items():
            if (column := _TARGET.get(field)) is not None:
                for row in rows:
                    row[column] = row[column] and models.Path(row[column])
            getattr(facts, field).extend([makers[field](path, *row) for row in rows])
