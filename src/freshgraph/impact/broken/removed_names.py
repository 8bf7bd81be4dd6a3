"""What a change takes away, as far as the changed files alone can tell."""

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.outline import Definition, Import, Outline
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import stem_of


def may_lose(base: CodeIndex, head: CodeIndex) -> bool:
    """Whether a reference anywhere could break. The programs need hold only the changed files."""
    if base.files.keys() - head.files.keys():
        return True
    paths = [path for path in base.files if level_of(path) == "full"]
    base.load(paths)
    head.load(paths)
    pairs = ((base.outline(path), head.outline(path)) for path in paths)
    return any(gone(*pair) or dropped_stars(*pair) or rebased(*pair) for pair in pairs)


def gone(old: Outline, new: Outline) -> set[str]:
    kept = provided(new) if old.package == new.package else set()
    return {name for name, _ in provided(old) - kept}


def dropped_stars(old: Outline, new: Outline) -> list[Import]:
    kept = {found.module for found in new.imports if found.name == "*"}
    return [found for found in old.imports if found.name == "*" and found.module not in kept]


def rebased(old: Outline, new: Outline) -> list[Definition]:
    """The classes that no longer have the bases that they had."""
    kept = {(found.name, *found.bases) for found in new.definitions}
    heirs = (found for found in old.definitions if found.kind == "class" and found.bases)
    return [found for found in heirs if (found.name, *found.bases) not in kept]


def provided(outline: Outline) -> set[tuple[str, str]]:
    """Each name that a file gives to others or to itself, with where it is."""
    return {
        *((found.short, found.name) for found in outline.code() if found.kind != "suite"),
        *((found.bound, f"import {found.scope}") for found in outline.imports),
        *((export.name, "export") for export in outline.exports),
    }


def file_words(path: str) -> list[str]:
    """What an import of a file would say."""
    return [longest_word(name) for name in (stem_of(path), language_of(path).module_name(path))]
