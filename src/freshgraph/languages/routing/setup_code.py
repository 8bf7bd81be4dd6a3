"""Which files and functions set up a framework's routes. Outlines decide, so little is parsed."""

from collections.abc import Callable, Collection, Iterable, Sequence

from freshgraph.languages.program import Program
from freshgraph.languages.routing.expressions import Syntax
from freshgraph.languages.routing.values import Router
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import longest_word


def importers(
    program: Program, packages: Sequence[str], signs: Sequence[str], syntax: type[Syntax]
) -> list[str]:
    """The source files with one of the signs that use one of the packages, if that is not ours."""
    words = signs or [longest_word(package) for package in packages]
    inside = tuple(package + separator for package in packages for separator in "./")
    paths = []
    for path in sorted({path for word in words for path in program.mentions.using(word)}):
        if program.kind(path) != "source" or program.outline(path).language not in syntax.GRAMMARS:
            continue
        imports = program.outline(path).imports
        imports = [i for i in imports if i.module in packages or i.module.startswith(inside)]
        if any(program.import_files(path, imported) for imported in imports):
            return []  # this is the framework's own repository
        if imports or syntax.NAMES_PACKAGES:
            paths.append(path)
    return paths


class SetupCode:
    def __init__(self, program: Program, sets_up_routes: Callable[[Symbol], bool]) -> None:
        self._program, self._sets_up_routes = program, sets_up_routes
        self._searched: set[str] = set()
        self._function_names: set[str] = set()  # of those known to set up routes

    def functions(self, paths: Collection[str]) -> list[Symbol]:
        """Those in some files that set up routes. The ones that nothing calls come first."""
        self._searched.update(paths)
        symbols = (symbol for path in paths for symbol in self._code(path))
        functions = [
            symbol
            for symbol in symbols
            if symbol.definition.kind in ("function", "method") and self._is_involved(symbol)
        ]
        self._function_names.update(each.definition.short for each in functions)
        return sorted(functions, key=self._has_caller)

    def _has_caller(self, function: Symbol) -> bool:
        users = self._program.mentions.using(function.definition.short)
        return any(self._program.kind(path) == "source" for path in users)

    def more_files(self, routers: Iterable[Router], like: str) -> list[str]:
        """Further files that may add to a router of another file, or call what does."""
        program, words = self._program, set(self._function_names)
        for router in routers:
            for path, variable in router.symbols:
                words |= {variable.short, longest_word(program.language(path).module_name(path))}
        paths = {path for word in words for path in program.mentions.using(word)} - self._searched
        language = program.language(like)
        candidates = [
            path
            for path in sorted(paths)
            if program.language(path) is language and program.kind(path) == "source"
        ]
        self._searched.update(candidates)
        program.load(candidates)
        return [path for path in candidates if self.is_involved(path)]

    def is_involved(self, path: str) -> bool:
        return any(map(self._is_involved, self._code(path)))

    def _is_involved(self, symbol: Symbol) -> bool:
        """Whether code sets up routes, or calls a function that does."""
        if self._sets_up_routes(symbol):
            return True
        calls = (call for call in symbol.definition.calls if call.name in self._function_names)
        targets = (self._program.lookup(*symbol, call.chain) for call in calls)
        return any(self._sets_up_routes(each) for target in targets for each in target.symbols)

    def _code(self, path: str) -> list[Symbol]:
        return [Symbol(path, definition) for definition in self._program.outline(path).code()]
