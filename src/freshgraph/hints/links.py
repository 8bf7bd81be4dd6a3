"""Which file depends on which. An edit that keeps a file's dependencies changes nothing here."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of, level_of
from freshgraph.languages.target import Target
from freshgraph.outline import Import, Outline
from freshgraph.outline.model import SELF, SUPER, UNKNOWN
from freshgraph.paths import folder_of

# Graphify reads these, though no outline does.
_ONLY_IN_GRAPH = (".vue", ".svelte", ".astro", ".dart", ".razor", ".tf", ".pas")


class Links:
    def __init__(self, program: CodeIndex, paths: Iterable[str]) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)  # files, and packages ending in "/"
        self.outside: dict[str, set[str]] = defaultdict(set)
        # Of a file: who depends on it, and on which of its top-level names.
        self.users: dict[str, dict[str, set[str]]] = defaultdict(dict)
        self._program, self._paths = program, set(paths)
        for path in sorted(self._paths):
            if level_of(path) == "full":
                self._from_outline(path, program.outline(path))
        self._from_graph(sorted(filter(needs_graph, self._paths)))

    def _link(self, user: str, path: str, name: str = "") -> None:
        if path != user and path in self._paths:
            self.users[path].setdefault(user, set()).update([name] if name else ())

    def _link_target(self, user: str, target: Target) -> None:
        for path, definition in target.symbols:
            self._link(user, path, definition.name.partition(".")[0])

    def _from_outline(self, path: str, source: Outline) -> None:
        program = self._program
        for found in source.imports:
            self._import(path, found)
        worth_resolving = _reaches_out(path, source)
        seen = set()
        for definition in source.code():
            for use in definition.uses:
                chain = use.chain
                if chain not in seen and worth_resolving(chain):
                    target = program.lookup(path, definition, chain)
                    self._link_target(path, target)
                    if target.found and not chain.startswith((SELF, SUPER)):
                        seen.add(chain)

    def _import(self, path: str, found: Import) -> None:
        files = self._program.import_files(path, found)
        family = family_of(path)
        target = self._program.imported(path, found)
        if not files:
            if target.kind == "foreign" and (name := _package(family, found)):
                self.outside[path].add(name)
        elif family == "go" or (family == "java" and found.name == "*"):
            self.imports[path].add(f"{folder_of(files[0]) or '.'}/")
        else:
            # `from package import module` is about the module.
            for file in files[-1:] if family == "python" else files:
                self.imports[path].add(file)
                self._link(path, file)
            self._link_target(path, target)

    def _from_graph(self, paths: list[str]) -> None:
        if not paths:
            return
        snapshot = self._program.ws.snapshot(self._program.tree)
        snapshot.load(paths)
        for path in paths:
            for edge in snapshot.edges_in(path):
                node = snapshot.node(edge.target) if edge.confidence != "AMBIGUOUS" else None
                if node and node.path != path and node.path in self._paths:
                    self._link(path, node.path, node.label.removesuffix("()"))
                    if edge.relation.startswith("import"):
                        self.imports[path].add(node.path)


def needs_graph(path: str) -> bool:
    """Whether only the graph knows its dependencies. A stray script is not worth a build."""
    basic = level_of(path) == "basic" and family_of(path) not in ("markdown", "bash")
    return basic or path.endswith(_ONLY_IN_GRAPH)


def _reaches_out(path: str, source: Outline) -> Callable[[str], bool]:
    """A test for chains that may name another file's symbol beyond what the imports say."""
    if family_of(path) not in ("python", "javascript"):
        return lambda chain: not chain.startswith(UNKNOWN)  # a package's files need no import
    bound = {found.bound for found in source.imports}
    stars = any(found.name == "*" for found in source.imports)

    def test(chain: str) -> bool:
        first, dot, _ = chain.partition(".")
        return first in bound and "()" not in chain if dot else stars

    return test


def _package(family: str | None, found: Import) -> str:
    module = found.module or found.name
    if module.startswith((".", "/")) or module == "__future__":
        return ""
    if family == "javascript":
        return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return module.partition(".")[0] if family in ("python", "rust") else module
