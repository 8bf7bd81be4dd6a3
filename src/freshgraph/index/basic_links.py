"""Dependents in components and in Dart, where Graphify's edges are missing or go by name alone."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph.index.code_index import Project
from freshgraph.index.file_kinds import nearest
from freshgraph.index.name_index import longest_word
from freshgraph.index.references import Link, Sureness
from freshgraph.languages.program import Symbol, Target
from freshgraph.languages.sources import base_name, folder_of, join, stem_of
from freshgraph.outline import MODULE, Definition, Import, Use, family_of

_COMPONENTS = ("vue", "svelte", "astro")
_ENDINGS = ("", ".vue", "/index.vue")
# Their settings are generated, or built into the bundler, so no tracked file has them.
_ALIASES = {"@": ("./src", "./app", "."), "~": ("./src", "./app", "."), "$lib": ("./src/lib",)}


class BasicLinks:
    def __init__(self, base: Project, head: Project) -> None:
        self._base, self._head = base, head

    def covers(self, path: str) -> bool:
        """Whether `users` can find any for a symbol of this file."""
        family = family_of(path)
        return family in ("dart", *_COMPONENTS) or (family == "script" and self._has_components)

    def users(self, symbol: Symbol) -> Iterator[Link]:
        """In the head. For a symbol that only the base has, those that still use its name."""
        base, head, (path, definition) = self._base, self._head, symbol
        find = _in_dart if family_of(path) == "dart" else _in_components
        if path in head.tree.files and head.program.outline(path).named(definition.name):
            yield from (link for _, link in find(head, symbol))
            return
        for word, link in find(base, symbol):
            other = link.user.path
            if base.tree.files[other] == head.tree.files.get(other):
                yield link
            elif other in head.tree.files:
                for user in head.program.outline(other).named(link.user.definition.name):
                    now = link._replace(user=_user(other, user))
                    yield from (now._replace(line=use.line) for use in user.uses_of(word))

    @cached_property
    def _has_components(self) -> bool:
        return any(family_of(path) in _COMPONENTS for path in self._head.visible.files)


def _in_components(project: Project, symbol: Symbol) -> Iterator[tuple[str, Link]]:
    """Each link with the word that makes it. Uses between scripts are not ours to find."""
    program, home, short = project.program, symbol.path, symbol.definition.short
    families = (*_COMPONENTS, "script") if family_of(home) in _COMPONENTS else _COMPONENTS
    stem = base_name(folder_of(home)) if stem_of(home) == "index" else stem_of(home)
    for path in _mentioning(project, symbol, families, stem):
        found = program.outline(path)
        imports = [
            (each, s) for each in found.imports if (s := _binds(project, path, each, symbol))
        ]
        bound = {each.bound: sure for each, sure in imports}
        used = set()
        for user in found.code():
            for use in (use for name in sorted({short, *bound}) for use in user.uses_of(name)):
                direct = None if use.receiver else bound.get(use.name)
                if sure := direct or _sureness(project, symbol, path, user, use):
                    relation = "calls" if use.kind == "call" else "uses"
                    used.add(use.name)
                    yield use.name, Link(_user(path, user), use.line, relation, sure)
        for each, sure in imports:
            if each.bound not in used:
                yield "", Link(Symbol(path, found.module), each.line, "imports", sure)


def _binds(project: Project, path: str, imported: Import, symbol: Symbol) -> Sureness | None:
    resolver = project.program.resolver(".ts")
    for importer, specifier, sure in _readings(project, path, imported.module):
        spelled = imported._replace(module=specifier)
        if module := resolver.module(importer, spelled):
            if symbol.definition.name != MODULE and family_of(symbol.path) == "script":
                return sure if _holds(resolver.imported(importer, spelled), symbol) else None
            named = symbol.definition.name in (MODULE, imported.name)
            return sure if named and module.place == symbol.path else None
    return None


def _readings(project: Project, path: str, specifier: str) -> Iterator[tuple[str, str, Sureness]]:
    """An importer and a specifier: as written, and then as the frameworks' bundlers take it."""
    for ending in _ENDINGS:
        yield path, specifier + ending, "resolved"
    alias, _, rest = specifier.partition("/")
    for folder in _ALIASES.get(alias, ()):
        manifest = nearest(project.tree, path, "package.json") or "package.json"
        yield from ((manifest, f"{folder}/{rest}{ending}", "inferred") for ending in _ENDINGS)


def _sureness(
    project: Project, symbol: Symbol, path: str, user: Definition, use: Use
) -> Sureness | None:
    target = project.program.resolver(".ts").chain(Symbol(path, user), use.chain)
    if _holds(target, symbol):
        return "resolved"
    definition = symbol.definition
    if target.kind not in ("missing", "unknown") or use.name != definition.short:
        return None
    if path == symbol.path:
        return "name" if definition.parent or definition.has("option") else None
    # Nuxt and its like import by name what a file does not bind.
    unbound = target.kind == "missing" and not (use.receiver or definition.parent)
    untyped = use.receiver and use.kind == "call" and definition.kind == "method"
    alone = project.mentions.defining(use.name) == [symbol.path]
    offered = definition.exported and family_of(symbol.path) == "script"
    return "name" if alone and offered and (unbound or untyped) else None


def _holds(target: Target, symbol: Symbol) -> bool:
    return any(each.key == symbol.key for each in target.symbols)


def _user(path: str, user: Definition) -> Symbol:
    """A component's markup is what its importers get, so the walk goes on as from a function."""
    renders = user.name == MODULE and family_of(path) in _COMPONENTS
    return Symbol(path, user._replace(kind="function") if renders else user)


def _in_dart(project: Project, symbol: Symbol) -> Iterator[tuple[str, Link]]:
    """A name counts in its own file and in those that import it; anywhere, if nothing shares it."""
    home, definition = symbol
    name, mentions = definition.short, project.mentions
    alone = [path for path in mentions.defining(name) if family_of(path) == "dart"] == [home]
    for path in _mentioning(project, symbol, ("dart",), stem_of(home)):
        found = project.program.outline(path)
        lines = [each.line for each in found.imports if _names_file(path, each.module, home)]
        if name == MODULE:
            yield from (("", Link(Symbol(path, found.module), n, "imports", "name")) for n in lines)
        in_sight = not definition.parent or mentions.uses(path, definition.parent)
        if path == home or (definition.exported and (lines or (alone and in_sight))):
            for user in found.code():
                for use in user.uses_of(name):
                    yield name, Link(Symbol(path, user), use.line, "uses", "name")


def _names_file(importer: str, uri: str, path: str) -> bool:
    if uri.startswith("package:"):
        return f"/{path}".endswith(f"/lib/{uri.partition('/')[2]}")
    return join(folder_of(importer), uri) == path


def _mentioning(
    project: Project, symbol: Symbol, families: tuple[str, ...], stem: str
) -> list[str]:
    """Its own file, and those that hold its name or its file's, loaded."""
    words = symbol.definition.short, longest_word(stem)
    found = {symbol.path, *(path for word in words for path in project.mentions.using(word))}
    paths = sorted(path for path in found if family_of(path) in families)
    project.program.load(paths)
    return paths
