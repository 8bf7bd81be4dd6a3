"""Reasons why a name that seems to be missing may be there after all."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property

from freshgraph.languages.program import Program, Symbol, Target
from freshgraph.languages.resolver import words
from freshgraph.languages.sources import ancestors, base_name, folder_of, join, stem_of
from freshgraph.outline import Definition, Import, Use, family_of

_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(?:py|cfg)|.*requirements.*|Pipfile|package\.json|go\.mod|Cargo\.toml"
    r"|pom\.xml|build\.gradle(?:\.kts)?"
)
# What every object has, or gets from a trait that the language implements for it.
_UNIVERSAL = words("""
    as_mut as_ref borrow clone cmp constructor default eq equals fmt from from_str getClass
    hasOwnProperty hash hashCode into into_iter length name ne ordinal partial_cmp prototype
    to_owned to_string toString try_from try_into valueOf values
""")
_STANDARD: dict[str | None, frozenset[str]] = {
    "python": sys.stdlib_module_names,
    "script": words("assert buffer constants crypto events fs http os path stream url util"),
}
# Files from which a build makes a module of the same name.
_GENERATORS = (".pyx", ".c", ".cpp", ".so", ".pyd", ".in", ".proto", ".vue", ".svelte", ".wasm")


class Doubts:
    def __init__(self, base: Program, head: Program, paths: list[str]) -> None:
        self._base, self._head = base, head
        self._paths = paths
        self._living: dict[str, bool] = {}
        self._judged: dict[tuple[str, Target], bool] = {}

    def about_import(self, path: str, found: Import) -> bool:
        """Whether the standard library or a new dependency may provide what was our own."""
        if found.module.startswith((".", "crate", "self", "super")) or found.has("mod"):
            return False
        if family_of(path) == "java":
            return any("<artifactId>" in line or ":" in line for line in self._new_dependencies)
        parts = re.split(r"[./]", found.module)
        package = found.module if family_of(path) == "go" else parts[found.module[:1] == "@"]
        if package in _STANDARD.get(family_of(path), ()):
            return True
        wanted = package.lower().replace("-", "_")
        return any(
            word == wanted or wanted.startswith(f"{word}/")
            for line in self._new_dependencies
            for word in re.findall(r"[\w./]+" if "/" in wanted else r"\w+", line.replace("-", "_"))
        )

    @cached_property
    def _new_dependencies(self) -> list[str]:
        manifests = [path for path in self._paths if _MANIFEST.fullmatch(base_name(path))]
        lines = [
            {line.strip() for path in manifests for line in side.text(path).split("\n")}
            for side in (self._base, self._head)
        ]
        return [line if "<" in line else line.lower() for line in lines[1] - lines[0]]

    def about_files(self, files: Iterable[str]) -> bool:
        """Whether files that left the tree are still there in another form."""
        for path in files:
            if path not in self._living:
                self._living[path] = self._lives_on(path)
            if self._living[path]:
                return True
        return False

    def _lives_on(self, path: str) -> bool:
        if path in self._head.files:
            return False
        if any(place in self._head.tree.left_out for place in (path, *ancestors(path))):
            return True
        beside = self._head.folders.get(folder_of(path), ())
        made = (other for other in beside if other.endswith(_GENERATORS))
        return any(stem_of(other) == stem_of(path) for other in made) or self._is_ignored(path)

    def _is_ignored(self, path: str) -> bool:
        """A file that git now ignores is most likely generated."""
        rules = [
            (folder, self._head.text(join(folder, ".gitignore"))) for folder in ancestors(path)
        ]
        if not any(text for _, text in rules):
            return False
        from pathspec import GitIgnoreSpec

        try:
            specs = [
                (folder, GitIgnoreSpec.from_lines(text.splitlines())) for folder, text in rules
            ]
        except (ValueError, re.error):
            return True
        return any(spec.match_file(path[len(folder) :].lstrip("/")) for folder, spec in specs)

    def about_name(self, path: str, missing: Target, was: Target) -> bool:
        key = "" if missing.module and family_of(path) != "rust" else path, missing
        if key not in self._judged:
            self._judged[key] = self._about_name(path, missing, was)
        return self._judged[key]

    def _about_name(self, path: str, missing: Target, was: Target) -> bool:
        files = [symbol.path for symbol in was.symbols]
        if self.about_files([*files, *(was.module.files if was.module else ())]):
            return True
        family, name = family_of(path), missing.name
        if not missing.module and self._is_nested(path, name):
            return True
        others = self._head.mentioning([name], family)
        if any(symbol.definition.kind == "macro" for symbol in was.symbols):
            return self._may_import_macros(path)
        if family in ("python", "script") and self._is_assigned(missing, others):
            return True
        if missing.owner:
            special = name in _UNIVERSAL or (name.startswith("__") and name.endswith("__"))
            return special or self._is_supplied(missing.owner, name, others)
        return family == "script" and not missing.module and self._is_ambient(name, others)

    def _is_nested(self, path: str, name: str) -> bool:
        """Rust and Java let a function use what it defines further down."""
        definitions = self._head.outline(path).definitions
        hoists = family_of(path) in ("rust", "java")
        return hoists and any(found.local and found.short == name for found in definitions)

    def _may_import_macros(self, path: str) -> bool:
        roots = (join(folder, name) for folder in ancestors(path) for name in ("lib.rs", "main.rs"))
        outlines = (self._head.outline(root) for root in (path, *roots) if root in self._head.files)
        return any(found.has("crate") for outline in outlines for found in outline.imports)

    def _is_assigned(self, missing: Target, paths: list[str]) -> bool:
        """Whether any code sets an attribute of that name, on what may be the same thing."""
        for path in paths:
            for code in self._head.outline(path).code():
                setters = {"setattr", "defineProperty"} & {*code.names, *code.attributes}
                if (
                    setters
                    and missing.name in code.strings
                    and "monkeypatch" not in code.packed_parameters
                ):
                    return True
                for use in code.uses_of(missing.name):
                    if use.kind == "write" and use.receiver and not self._is_field(path, code, use):
                        return True
        return False

    def _is_field(self, path: str, code: Definition, use: Use) -> bool:
        """Whether it is set on a class that we know, where look-ups find it."""
        return use.receiver == "self" and self._head.resolve(path, code, use).found

    def _is_supplied(self, owner: Symbol, name: str, paths: list[str]) -> bool:
        """Whether a subclass, a trait or another declaration of the type has the member."""
        for path in paths:
            for found in self._head.outline(path).definitions:
                if found.short != name or not found.parent:
                    continue
                merged = found.parent.rpartition(".")[2] == owner.definition.short
                if (
                    merged
                    and family_of(path) in ("script", "rust")
                    and not self._is_other(path, found.parent, owner)
                ):
                    return True
                holders = self._head.names(path).definitions(found.parent)
                if family_of(path) == "rust" and any(h.kind == "interface" for h in holders):
                    return True
        if family_of(owner.path) not in ("python", "script"):
            return False
        heirs = self._head.descendants(owner)
        return any(
            self._head.member(heir, name).found or self._has_foreign_mixin(heir) for heir in heirs
        )

    def _has_foreign_mixin(self, heir: Symbol) -> bool:
        return any(not base.found for base in self._head.bases(heir))

    def _is_other(self, path: str, name: str, owner: Symbol) -> bool:
        """Whether the file has a class of its own by that name."""
        own = self._head.names(path).definitions(name)
        return path != owner.path and any(found.kind == "class" for found in own)

    def _is_ambient(self, name: str, paths: list[str]) -> bool:
        """Whether a script with no imports or exports, or `declare global`, defines it."""
        for path in paths:
            outline = self._head.outline(path)
            plain = not outline.imports and not outline.exports
            if outline.named(f"global.{name}") or (plain and outline.named(name)):
                return True
        return False
