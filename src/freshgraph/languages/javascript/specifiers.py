"""TypeScript and JavaScript: from a module specifier to a file."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from freshgraph.languages.javascript.bundler_aliases import Alias, read_aliases
from freshgraph.languages.sources import Sources
from freshgraph.paths import ancestors, base_name, folder_of, join

_EXTENSIONS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json")
_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_OUTPUT = re.compile(r"(?:dist|build|lib|out|esm|cjs|types)(?:/(?:esm?|cjs|types|src))*/")
# A string need not be closed: else each quote in an unclosed one would start a new search.
_NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[\]}])')
_PLATFORMS = ("ios", "android", "native", "web")
_BUNDLER_SETTINGS = re.compile(
    r"(?:vite|vitest|webpack|rspack|craco|babel|jest)\.[\w.]*(?:[jt]s|json)|\.babelrc|package\.json"
)
_LOCAL = re.compile(r"(?:file|link|portal):(.+)|workspace:(\..+)")
_RENAMED = re.compile(r"workspace:(@?[^@]+)@.*")
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_ENTRY_KEYS = ("source", "types", "typings", "module", "main")


class Aliases(NamedTuple):
    base: str | None = None  # the folder of `baseUrl`
    paths: dict[str, Any] | None = None
    home: str = ""  # the folder of the file that gave `paths`
    merges_folders: bool = False  # `rootDirs` lets a relative path lead into another folder


def loose_json(text: str) -> dict[str, Any]:
    """Return the object in JSON with comments and trailing commas, or raise ValueError."""
    for pattern in (_NOT_JSON, _LAST_COMMA):
        # Line breaks stay, so that an error names the right line.
        text = pattern.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    if not text.strip():
        return {}  # as the compiler reads it
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON at line {error.lineno}") from error
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


class ScriptFiles:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._aliases: dict[str, Aliases] = {}
        self._inherits: dict[str, list[str]] = {}  # the configurations that each one draws on
        self._problems: dict[str, str] = {}  # by settings file
        self._bundler_aliases: dict[str, list[Alias]] = {}  # by the folder of their settings

    def find(self, folder: str, specifier: str) -> str | None:
        specifier = specifier.partition("?")[0]
        if _is_relative(specifier):
            return self._file(join(folder, specifier))
        return next(filter(None, self._bare(folder, specifier)), None)

    def variants(self, file: str) -> tuple[str, ...]:
        """A file with those that stand for it on other platforms: `a.js`, `a.ios.js`."""
        stem = _COMPILED.sub("", file)
        if stem.rpartition(".")[2] in _PLATFORMS:
            stem = stem.rpartition(".")[0]
        options = (f"{stem}.{name}{end}" for name in _PLATFORMS for end in _EXTENSIONS[:5])
        others = (path for path in options if path in self._sources.files and path != file)
        return file, *others

    def places(self, folder: str, specifier: str) -> list[str]:
        """Where a specifier must lead if it is sound; nowhere if it may name a package."""
        specifier = specifier.partition("?")[0]
        aliases = self._aliases_of(self.nearest(folder, *_CONFIGS))
        if _is_relative(specifier):
            return [] if aliases.merges_folders else [join(folder, specifier)]
        if not specifier.startswith(("@/", "~/", "#", "src/")):
            return []
        start = aliases.home if aliases.base is None else aliases.base
        table = {key: value for key, value in (aliases.paths or {}).items() if key != "*"}
        places = [join(start, place) for place in _mapped(table, specifier)]
        return places + list(self._aliased(folder, specifier))

    def is_certain(self, folder: str, specifier: str) -> bool:
        """False where we find a file that is only likely the one: a package may be a release."""
        if self.places(folder, specifier) or _is_relative(specifier):
            return True
        if _mapped(self._aliases_of(self.nearest(folder, *_CONFIGS)).paths or {}, specifier):
            return True
        name = _package_of(specifier)
        if self._packages.get(name) == self.nearest(folder, "package.json"):
            return True
        return self._dependency(folder, name).startswith(("workspace:", "file:", "link:", "*"))

    def _bare(self, folder: str, specifier: str) -> Iterator[str | None]:
        aliases = self._aliases_of(self.nearest(folder, *_CONFIGS))
        start = aliases.home if aliases.base is None else aliases.base
        for place in _mapped(aliases.paths or {}, specifier):
            yield self._file(join(start, place))
        if aliases.base is not None:
            yield self._file(join(aliases.base, specifier))
        if specifier.startswith("#"):
            manifest = self.nearest(folder, "package.json")
            for place in _mapped(
                _table(self._manifests.get(manifest, {}).get("imports")), specifier
            ):
                yield self.source(folder_of(manifest), place)
        name = _package_of(specifier)
        if manifest := self._package(folder, name):
            yield self._entry(manifest, "." + specifier[len(name) :])
        yield from map(self._file, self._aliased(folder, specifier))

    def _package(self, folder: str, name: str) -> str:
        """The manifest of a package of ours, under the name that its user gives it."""
        manifest, version = self._declaring(folder, name)
        if local := _LOCAL.fullmatch(version):
            path = join(folder_of(manifest), local[1] or local[2], "package.json")
            return path if path in self._manifests else ""
        if version.startswith("npm:"):  # a release from the registry
            return ""
        renamed = _RENAMED.fullmatch(version)
        return self._packages.get(renamed[1] if renamed else name, "")

    def _dependency(self, folder: str, name: str) -> str:
        return self._declaring(folder, name)[1]

    def _declaring(self, folder: str, name: str) -> tuple[str, str]:
        """The nearest manifest that depends on a package, and the version that it asks for."""
        for above in ancestors(join(folder, "x")):
            manifest = join(above, "package.json")
            data = self._manifests.get(manifest, {})
            for key in ("dependencies", "devDependencies", "optionalDependencies"):
                if isinstance(version := _table(data.get(key)).get(name), str):
                    return manifest, version
        return "", ""

    def _aliased(self, folder: str, specifier: str) -> Iterator[str]:
        """Where the settings of bundlers and test runners send a specifier, nearest first."""
        for above in ancestors(join(folder, "x")):
            if above not in self._bundler_aliases:
                paths = self._sources.folders.get(above, [])
                settings = [path for path in paths if _BUNDLER_SETTINGS.fullmatch(base_name(path))]
                texts = self._sources.texts(settings)
                self._bundler_aliases[above] = [
                    each for text in texts for each in read_aliases(text)
                ]
            for alias in self._bundler_aliases[above]:
                if (place := alias.apply(specifier)) is not None:
                    yield join(above, place)

    def _file(self, place: str) -> str | None:
        files = self._sources.files
        if place in files:
            return place
        stems = (place, _COMPILED.sub("", place), join(place, "index"))
        options = (stem + extension for stem in stems for extension in _EXTENSIONS)
        if found := next((path for path in options if path in files), None):
            return found
        options = (
            f"{stem}.{name}{end}"
            for stem in stems
            for name in _PLATFORMS
            for end in _EXTENSIONS[:5]
        )
        if folder_of(place) in self._sources.folders and (
            found := next((path for path in options if path in files), None)
        ):
            return found
        main = self._manifests.get(join(place, "package.json"), {}).get("main")
        inner = join(place, main) if isinstance(main, str) else place
        return self._file(inner) if len(inner) > len(place) else None

    def source(self, folder: str, place: str) -> str | None:
        """The file that a package names, or the source that it is compiled from."""
        place = join(place)
        match = _OUTPUT.match(place)
        inner = place[match.end() :] if match else place
        options = (place, f"src/{inner}", inner)
        return next(filter(None, (self._file(join(folder, option)) for option in options)), None)

    def _entry(self, manifest: str, subpath: str) -> str | None:
        data, folder = self._manifests[manifest], folder_of(manifest)
        places = _mapped(_subpaths(data.get("exports")), subpath)
        if subpath == ".":
            places += [*_strings([data.get(key) for key in _ENTRY_KEYS]), "index"]
        else:
            places.append(subpath)
        return next(filter(None, (self.source(folder, place) for place in places)), None)

    def entry_places(self, manifest: str) -> list[str]:
        """The files that a manifest offers to importers or as commands, as it spells them."""
        data = self._manifests.get(manifest, {})
        return list(
            dict.fromkeys(_strings([data.get(key) for key in ("bin", "exports", *_ENTRY_KEYS)]))
        )

    def entries(self, manifest: str) -> list[str]:
        """The files that a package offers to its users; none if it does not say."""
        data, folder = self._manifests.get(manifest, {}), folder_of(manifest)
        found: list[str | None] = []
        for place in _strings([data.get(key) for key in ("exports", *_ENTRY_KEYS)]):
            if "*" not in place:
                found.append(self.source(folder, place))
                continue
            start = _OUTPUT.sub("src/", join(place).partition("*")[0], count=1)
            prefixes = tuple(
                f"{folder}/{s}".lstrip("/") for s in (start, join(place).partition("*")[0])
            )
            found += (
                p for p in self._sources.files if p.startswith(prefixes) and _COMPILED.search(p)
            )
        return list(dict.fromkeys(filter(None, found)))

    def nearest(self, folder: str, *names: str) -> str:
        options = (join(above, name) for above in ancestors(join(folder, "x")) for name in names)
        return next((path for path in options if path in self._sources.files), "")

    def unreadable_settings(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the settings files of these scripts that cannot be read, each with the reason."""
        files = self._sources.files
        configs = [path for path in files if "config." in path and path.endswith(".json")]
        self._sources.texts(configs)  # one read for them all
        for path in configs:
            if base_name(path) in _CONFIGS:
                self._aliases_of(path)
        _ = self._manifests
        if not self._problems:
            return {}
        in_use: set[str] = set()
        for folder in {folder_of(path) for path in paths}:
            pending = [self.nearest(folder, *_CONFIGS), self.nearest(folder, "package.json")]
            while pending:
                if (path := pending.pop()) not in in_use:
                    in_use.add(path)
                    pending += self._inherits.get(path, ())
        return {path: problem for path, problem in self._problems.items() if path in in_use}

    def _read_json(self, path: str) -> dict[str, Any]:
        try:
            return loose_json(self._sources.text(path))
        except ValueError as error:
            self._problems[path] = str(error)
            return {}

    @cached_property
    def _manifests(self) -> dict[str, dict[str, Any]]:
        paths = self._sources.called("package.json")
        self._sources.texts(paths)  # one read for them all
        return {path: self._read_json(path) for path in paths}

    @cached_property
    def _packages(self) -> dict[str, str]:
        deepest_first = sorted(self._manifests.items(), key=lambda item: -item[0].count("/"))
        return {name: path for path, data in deepest_first for name in _strings(data.get("name"))}

    def _aliases_of(self, path: str) -> Aliases:
        if path not in self._aliases:
            self._aliases[path] = Aliases()  # in case it extends itself
            self._aliases[path] = self._read_aliases(path)
        return self._aliases[path]

    def _read_aliases(self, path: str) -> Aliases:
        data, folder = self._read_json(path), folder_of(path)
        references = data.get("references")
        listed = [_table(r).get("path") for r in references] if isinstance(references, list) else []
        found = Aliases()
        # A solution file has no options: its sibling projects hold them, as Vite sets it up.
        siblings = [p for p in _strings(listed) if folder_of(join(folder, p)) == folder]
        others = [*siblings, *_strings(data.get("extends"))]
        self._inherits[path] = [self._config(folder, other) for other in others]
        for other in self._inherits[path]:
            inherited = self._aliases_of(other)
            found = found if inherited.base is None else found._replace(base=inherited.base)
            if inherited.paths:
                found = found._replace(paths=inherited.paths, home=inherited.home)
            if inherited.merges_folders:
                found = found._replace(merges_folders=True)
        options = _table(data.get("compilerOptions"))
        if isinstance(base := options.get("baseUrl"), str):
            found = found._replace(base=join(folder, base))
        if paths := _table(options.get("paths")):
            found = found._replace(paths=paths, home=folder)
        if "rootDirs" in options:
            found = found._replace(merges_folders=True)
        return found

    def _config(self, folder: str, name: str) -> str:
        package = _package_of(name)
        if package in self._packages:
            folder, name = folder_of(self._packages[package]), "." + name[len(package) :]
        place = join(folder, name)
        options = (place, place + ".json", join(place, "tsconfig.json"))
        return next((path for path in options if path in self._sources.files), "")


def _is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../")) or specifier in (".", "..")


def _package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def _mapped(table: dict[str, Any], specifier: str) -> list[str]:
    """What a table with `*` patterns makes of a specifier; the longest prefix wins."""
    if specifier in table:
        return _strings(table[specifier])
    for pattern in sorted(table, key=lambda key: -key.find("*")):
        start, star, end = pattern.partition("*")
        rest = specifier.removeprefix(start)
        if star and specifier.startswith(start) and rest.endswith(end):
            return [
                place.replace("*", rest.removesuffix(end)) for place in _strings(table[pattern])
            ]
    return []


def _subpaths(exports: object) -> dict[str, Any]:
    table = _table(exports)
    return table if any(key.startswith(".") for key in table) else {".": exports}


def _strings(value: object) -> list[str]:
    """Every string in a JSON value, in order."""
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)
    return found


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
