"""Changes to what a file imports and exports."""

from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.impact.model import Change
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Module, Symbol
from freshgraph.outline import Import, Outline


class NameChange(NamedTuple):
    name: str
    line: int
    change: Change
    how: str
    scope: str = ""  # the inline module that holds it


def of_imports(old: Outline, new: Outline) -> Iterator[NameChange]:
    before, after = _imports(old), _imports(new)
    for key in {**before, **after}:
        scope, name = key
        was, now = before.get(key, []), after.get(key, [])
        if not now:
            yield NameChange(name, was[0].line, "removed", _origin(was[0]), scope)
        elif not was:
            yield NameChange(name, now[0].line, "added", _origin(now[0]), scope)
        elif {each.origin for each in was} != {each.origin for each in now}:
            how = f"now {_origin(now[0]) or 'a module'}, was {_origin(was[0]) or 'a module'}"
            yield NameChange(name, now[0].line, "body", how, scope)
        elif was[0].type_only != now[0].type_only:
            how = "now for types only" if now[0].type_only else "now imported at run time"
            yield NameChange(name, now[0].line, "body", how, scope)
        elif was[0].has("pub") != now[0].has("pub"):
            how = "now public" if now[0].has("pub") else "no longer public"
            yield NameChange(name, now[0].line, "signature", how, scope)


def of_exports(old: Outline, new: Outline) -> Iterator[NameChange]:
    before, after = ({export.name: export for export in side.exports} for side in (old, new))
    for name, export in {**before, **after}.items():
        if name not in after:
            yield NameChange(export.local or name, export.line, "removed", _as(name, export.local))
        elif name not in before:
            yield NameChange(export.local or name, export.line, "added", _as(name, export.local))
        elif before[name].local != export.local and before[name].local and export.local:
            yield NameChange(name, export.line, "body", f"now exports `{export.local}`")


def offered(program: CodeIndex, path: str) -> set[str]:
    """The names that users of the repository may import from a file."""
    resolver = program.resolver(path)
    if path not in program.files or language_of(path).package_scoped or level_of(path) != "full":
        return set()
    if not program.is_shipped(path) or not resolver.is_public_module(path):
        return set()
    if not program.is_published(path):
        return set()
    return set(resolver.exported_names(Module(path, (path,))))


def reexported(program: CodeIndex, path: str, change: NameChange) -> Iterator[Symbol]:
    """What a file passes on under a changed name."""
    for imported in program.outline(path).imports:
        if imported.reexport and imported.bound == change.name:
            yield from program.imported(path, imported).symbols


def _imports(outline: Outline) -> dict[tuple[str, str], list[Import]]:
    """Those inside a function are part of its body, and calls are part of the code."""
    modules = {"", *(found.name for found in outline.definitions if found.kind == "module")}
    table: dict[tuple[str, str], list[Import]] = {}
    for found in outline.imports:
        if found.scope in modules and not found.has("dynamic"):
            name = f"{found.module}.*" if found.name == "*" else found.bound or found.module
            table.setdefault((found.scope, name), []).append(found)
    return table


def _origin(found: Import) -> str:
    if found.has("mod"):
        return f"`mod {found.bound}`"
    if found.name not in ("", "*", "default", found.bound):
        return f"`{found.name}` from `{found.module}`"
    return "" if found.module == found.bound or not found.bound else f"from `{found.module}`"


def _as(name: str, local: str) -> str:
    return f" as `{name}`" if local and local != name else ""
