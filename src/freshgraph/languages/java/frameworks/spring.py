"""Spring: the routes of its controllers, its scheduled tasks, and the beans that it injects."""

import re
from collections.abc import Iterator
from itertools import product

from freshgraph.languages.framework import EntryPoint
from freshgraph.languages.routing.annotations import Group, Word
from freshgraph.languages.routing.controllers import ControllerFramework
from freshgraph.languages.routing.labels import ANY, http_label
from freshgraph.languages.target import Symbol
from freshgraph.text import word_set

_MAPPINGS = {
    **{f"{each}Mapping": each.upper() for each in ("Get", "Post", "Put", "Patch", "Delete")},
    "RequestMapping": "",
}
_CONTROLLERS = ("Controller", "RestController")
_AROUND_HANDLERS = word_set("ExceptionHandler InitBinder ModelAttribute")
_SETTINGS = ("application.properties", "application.yml", "application.yaml")
_CONTEXT_PATH = re.compile(
    r"""^\s*(?:server\.)?(?:servlet\.)?context-path\s*[:=]\s*["']?([^\s"']+)""", re.MULTILINE
)


class Spring(ControllerFramework):
    PACKAGES = ("org.springframework", "jakarta.inject", "javax.inject")
    COMPONENTS = word_set("Component Configuration Controller Repository RestController Service")
    INJECTING = word_set("Autowired Inject Resource")
    STARTING = word_set("PostConstruct afterPropertiesSet")
    FACTORIES = word_set("Bean")

    def entry_points(self) -> Iterator[EntryPoint]:
        if not self.program.mentions.using("springframework"):
            return
        for controller in self.marked(*_CONTROLLERS):
            if controller.definition.kind == "class" and not controller.definition.has("abstract"):
                yield from self._routes(controller)
        for task in self.marked("Scheduled"):
            yield self.entry("task", task.definition.name, task)

    def _routes(self, controller: Symbol) -> Iterator[EntryPoint]:
        members = self.program.all_members(controller)
        around = [each for each in members if _AROUND_HANDLERS & self.annotations(each).keys()]
        lineage = (controller, *self.program.ancestors(controller)[0])
        outer_methods, prefixes = next(filter(None, map(self._mapping, lineage)), ([], [""]))
        root = self._context_path(controller)
        for handler, *overridden in _by_signature(members):
            # A method takes the mapping of the one that it overrides, as of a generated interface.
            mapping = next(filter(None, map(self._mapping, (handler, *overridden))), None)
            methods, paths = mapping or ([], [])
            for method, prefix, path in product(
                [*methods, *outer_methods] or [ANY], prefixes, paths
            ):
                whole = re.sub("//+", "/", "/".join(filter(None, (root, prefix, path))))
                yield self.entry("http", http_label(method, whole), handler, [*overridden, *around])

    def _mapping(self, symbol: Symbol) -> tuple[list[str], list[str]] | None:
        """The methods and the paths that a class or a method is mapped to."""
        annotations = self.annotations(symbol)
        for name in _MAPPINGS.keys() & annotations.keys():
            paths = self.texts(symbol, annotations[name].get("", "value", "path"))
            return [_MAPPINGS[name]] if _MAPPINGS[name] else _methods(annotations[name]), paths or [
                ""
            ]
        return None

    def _context_path(self, controller: Symbol) -> str:
        module = controller.path.partition("src/main/")[0]
        for name in _SETTINGS:
            if match := _CONTEXT_PATH.search(
                self.program.text(f"{module}src/main/resources/{name}")
            ):
                return self.texts(controller, [match[1]])[0]
        return ""


def _methods(mapping: Group) -> list[str]:
    words = (each for each in mapping.get("method") if isinstance(each, Word))
    return [word.chain.rpartition(".")[2] for word in words]


def _by_signature(members: list[Symbol]) -> list[list[Symbol]]:
    """Each method, followed by those of its class's ancestors that it overrides."""
    groups: list[list[Symbol]] = []
    for member in (each for each in members if each.definition.kind == "method"):
        own = next((group for group in groups if _overrides(group, member)), None)
        if own is None:
            groups.append([member])
        else:
            own.append(member)
    return groups


def _overrides(group: list[Symbol], member: Symbol) -> bool:
    first, other = group[0].definition, member.definition
    if first.short != other.short or any(each.key == member.key for each in group):
        return False
    return len(first.parameters) == len(other.parameters)
