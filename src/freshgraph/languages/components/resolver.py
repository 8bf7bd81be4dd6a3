"""A component's script resolves as TypeScript does, with what the frameworks' bundlers add."""

from collections.abc import Iterator

from freshgraph.languages.javascript.resolver import JavaScriptResolver
from freshgraph.languages.resolver import Resolver
from freshgraph.languages.target import Confidence, Module, Symbol
from freshgraph.outline import Import
from freshgraph.paths import nearest

_ENDINGS = ("", ".vue", "/index.vue")
# These are generated, or built into the bundler, so no tracked settings file has them.
_ALIASES = {"@": ("./src", "./app", "."), "~": ("./src", "./app", "."), "$lib": ("./src/lib",)}


class ComponentResolver(JavaScriptResolver):
    def is_public(self, symbol: Symbol) -> bool:
        return Resolver.is_public(self, symbol)

    def module(self, path: str, found: Import) -> Module | None:
        return next((module for module, _ in self.readings(path, found)), None)

    def readings(self, path: str, imported: Import) -> Iterator[tuple[Module, Confidence]]:
        """What an import names as it is written, and then in an alias's usual meaning."""
        spellings: list[tuple[str, str, Confidence]] = [(path, imported.module, "resolved")]
        alias, _, rest = imported.module.partition("/")
        for folder in _ALIASES.get(alias, ()):
            manifest = nearest(self.sources.files, path, "package.json") or "package.json"
            spellings.append((manifest, f"{folder}/{rest}", "inferred"))
        for importer, specifier, confidence in spellings:
            for ending in _ENDINGS:
                if module := super().module(importer, imported._replace(module=specifier + ending)):
                    yield module, confidence
