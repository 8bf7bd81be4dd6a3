"""References from components, and to them. Graphify has no edges for most of these."""

from collections.abc import Iterator

from freshgraph.languages.components.resolver import ComponentResolver
from freshgraph.languages.program import Program
from freshgraph.languages.target import Confidence, Reference, Symbol
from freshgraph.outline import MODULE, Definition, Import, Use
from freshgraph.outline.name_index import longest_word


def references_to(program: Program, symbol: Symbol) -> Iterator[Reference]:
    """Uses between two plain scripts are left to their own resolver."""
    language = program.language(symbol.path)
    words = symbol.definition.short, longest_word(language.module_name(symbol.path))
    candidates = {symbol.path, *(path for word in words for path in program.mentions.using(word))}
    paths = [path for path in sorted(candidates) if _concerns(program, path, symbol)]
    program.load(paths)
    finder = _Finder(program, symbol)
    for path in paths:
        yield from finder.in_file(path)


def _concerns(program: Program, path: str, symbol: Symbol) -> bool:
    if program.language(path).platform != "javascript":
        return False
    return _is_component(program, path) or _is_component(program, symbol.path)


def _is_component(program: Program, path: str) -> bool:
    return program.language(path).name == "components"


class _Finder:
    def __init__(self, program: Program, symbol: Symbol) -> None:
        self._program, self._symbol = program, symbol
        resolver = program.resolver(".vue")
        assert isinstance(resolver, ComponentResolver)
        self._resolver = resolver

    def in_file(self, path: str) -> Iterator[Reference]:
        symbol, outline = self._symbol, self._program.outline(path)
        imports = {each: how for each in outline.imports if (how := self._binds(path, each))}
        bound = {each.bound: confidence for each, confidence in imports.items()}
        used = set()
        for name in sorted({symbol.definition.short, *bound}):
            for user, use in self._program.names(path).uses_of(name):
                direct = None if use.receiver else bound.get(name)
                if confidence := direct or self._confidence(path, user, use):
                    kind = "calls" if use.kind == "call" else "uses"
                    used.add(name)
                    yield Reference(self._user(path, user), symbol, use.line, kind, confidence)
        for each, confidence in imports.items():
            if each.bound not in used:
                module = Symbol(path, outline.module)
                yield Reference(module, symbol, each.line, "imports", confidence)

    def _binds(self, path: str, imported: Import) -> Confidence | None:
        home, definition = self._symbol
        for module, confidence in self._resolver.readings(path, imported):
            if definition.name == MODULE or _is_component(self._program, home):
                binds = module.place == home and definition.name in (MODULE, imported.name)
            else:
                binds = self._resolver.imported(path, imported).holds(self._symbol)
            return confidence if binds else None
        return None

    def _confidence(self, path: str, user: Definition, use: Use) -> Confidence | None:
        home, definition = self._symbol
        target = self._resolver.chain(Symbol(path, user), use.chain)
        if target.holds(self._symbol):
            return "resolved"
        if target.kind not in ("missing", "unknown") or use.name != definition.short:
            return None
        if path == home:
            return "name" if definition.parent or definition.has("option") else None
        if not definition.exported or _is_component(self._program, home):
            return None
        if self._program.mentions.defining(use.name) != [home]:
            return None
        # Nuxt and its like import by name what a file does not bind.
        unbound = target.kind == "missing" and not use.receiver and not definition.parent
        untyped = use.receiver and use.kind == "call" and definition.kind == "method"
        return "name" if unbound or untyped else None

    def _user(self, path: str, user: Definition) -> Symbol:
        """Importers get a component's markup, so chains go on from it as from a function."""
        if user.name == MODULE and _is_component(self._program, path):
            user = user._replace(kind="function")
        return Symbol(path, user)
