"""Why a name that TypeScript or JavaScript seems to have lost may be there after all."""

import re
from collections.abc import Iterator

from freshgraph.languages.break_rules import DynamicBreakRules
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.javascript.host_globals import NODE_MODULES
from freshgraph.languages.javascript.shapes import OBJECT_MEMBERS
from freshgraph.languages.javascript.values import FUNCTION_MEMBERS
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import
from freshgraph.outline.name_index import words_of

GENERATED_FROM = (".in", ".proto", ".vue", ".svelte", ".wasm")


class JavaScriptBreaks(DynamicBreakRules):
    MANIFESTS = r"package\.json"
    UNIVERSAL_MEMBERS = OBJECT_MEMBERS | FUNCTION_MEMBERS
    GENERATED_FROM = GENERATED_FROM
    SETTERS = frozenset({"defineProperty"})

    def __init__(self, base: Program, head: Program) -> None:
        super().__init__(base, head)
        self._takers: dict[str, set[str]] = {}  # by file, the types whose takers were listed

    def may_be_installed(self, imported: Import) -> bool:
        if imported.module.startswith((".", "@/", "~/", "#")):
            return False
        parts = re.split(r"[./]", imported.module)
        package = parts[1] if imported.module.startswith("@") and parts[1:] else parts[0]
        return package in NODE_MODULES or self.is_new_dependency(package)

    def checks_exports(self, path: str) -> bool:
        return True

    def assignment_creates(self, path: str) -> bool:
        return not is_typed(path)

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """The functions that take an object of a changed type, whose callers spell out its keys."""
        path, definition = changed
        sides = self.base, self.head
        if definition.has("bodiless"):  # an overload
            yield definition.short
        owners = self.head.names(path).named(definition.parent or definition.name)
        for owner in (each for each in owners if each.kind in ("interface", "type")):
            if owner.name not in self._takers.setdefault(path, set()):
                self._takers[path].add(owner.name)
                for each in (Symbol(path, owner), *self.head.descendants(Symbol(path, owner))):
                    yield from self._taking(each)
        if definition.kind in ("function", "method"):
            yield from self._other_names(changed)
        # With its owner, a member's name says which uncertain faults are worth a warning.
        if definition.parent and all(s.names(path).named(definition.parent) for s in sides):
            yield f"{definition.parent.rpartition('.')[2]}.{definition.short}"

    def _other_names(self, function: Symbol) -> Iterator[str]:
        """As after `export const string = StringSchema.create`."""
        name = function.definition.short
        for path in self.head.mentioning([name], function.path):
            for each, use in self.head.names(path).uses_of(name):
                is_alias = each.kind == "variable" and each.result == use.chain
                if is_alias and self.head.resolve(path, each, use).holds(function):
                    yield each.short

    def code_resting_on(self, changed: Symbol) -> Iterator[Symbol]:
        """Each literal of a type spells its required keys, however deep in a call it lies."""
        path, member = changed
        if member.has("optional") or member.kind not in ("attribute", "method"):
            return
        for owner in self.base.names(path).definitions(member.parent):
            if owner.kind in ("interface", "type") and (keys := self._required(path, owner)):
                longest = max(sorted(keys), key=len)
                for other in self.head.mentioning([longest], path):
                    for each in self.head.outline(other).code():
                        if not each.may_use(longest):
                            continue
                        if 2 * len(keys.intersection(each.keywords)) >= len(keys):
                            yield Symbol(other, each)

    def _required(self, path: str, owner: Definition) -> set[str]:
        members = (each.definition for each in self.base.all_members(Symbol(path, owner)))
        return {each.short for each in members if not each.has("optional")}

    def _taking(self, owner: Symbol) -> Iterator[str]:
        name = owner.definition.short
        for path in self.head.mentioning([name], owner.path):
            for each in self.head.outline(path).code():
                uses = each.uses_of(name)
                if not any(self.head.resolve(path, each, use).holds(owner) for use in uses):
                    continue
                types = " ".join(parameter.type for parameter in each.parameters)
                is_taken = name in words_of(types) or each.has("annotated")
                if each.kind == "variable" and each.makes_calls:  # such as `memo<Props>(…)`
                    is_taken = True
                # A literal with no required key shows its type only by the key that holds it.
                is_holder = each.kind == "attribute" and not self._required(
                    owner.path, owner.definition
                )
                if is_taken or is_holder or each.kind in ("class", "type"):
                    yield each.name.removesuffix(".constructor").rpartition(".")[2]
                # What takes an alias of the type takes the type.
                is_alias = each.kind == "type" and each.has("dynamic")
                if is_alias and each.name not in self._takers.setdefault(path, set()):
                    self._takers[path].add(each.name)
                    yield from self._taking(Symbol(path, each))

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        name, owner = missing.name, missing.owner
        if owner and is_typed(path) and is_typed(owner.path):
            # Assignments and subclasses add nothing to a declared type.
            if name in OBJECT_MEMBERS:
                return True
        elif not self._is_sealed(missing) and super().may_exist(path, missing, was):
            return True
        if owner:
            types = [owner, *self.head.ancestors(owner)[0]]
            return any(is_declared_elsewhere(self.head, each, name) for each in types)
        if missing.module:
            return self._is_added_to_a_module(path, name, was)
        return self.is_hoisted(path, missing) or self._is_ambient(path, name)

    def _is_sealed(self, missing: Target) -> bool:
        """Whether it was looked for in an ES module, to which no assignment can add."""
        if missing.module is None:
            return False
        outline = self.head.outline(missing.module.place)
        return bool(outline.exports or outline.imports) and "commonjs" not in outline.flags

    def _is_added_to_a_module(self, like: str, name: str, was: Target) -> bool:
        # A test that still adds to a lost type is stale itself, and supplies no shipped code.
        skips_tests = was.found and not self.head.looks_like_test(like)
        for path in self.head.mentioning([name], like):
            if skips_tests and self.head.looks_like_test(path):
                continue
            names = self.head.names(path)
            for each in names.called(name):
                if any(around.has("ambient") for around in names.definitions(each.parent)):
                    return True
        return False

    def _is_ambient(self, like: str, name: str) -> bool:
        """Whether a script with no imports or exports, or `declare global`, defines it."""
        for path in self.head.mentioning([name], like):
            names = self.head.names(path)
            is_script = not names.outline.imports and not names.outline.exports
            if is_script and names.named(name):
                return True
            if any(each.parent.endswith("global") for each in names.called(name)):
                return True
        return False


def is_declared_elsewhere(program: Program, owner: Symbol, name: str) -> bool:
    """Whether a `declare module`, or another declaration in its file, gives a type the member."""
    for path in program.mentioning([name], owner.path):
        names = program.names(path)
        for member in names.called(name):
            if member.parent.rpartition(".")[2] != owner.definition.short:
                continue
            if member.has("assigned"):
                return True
            if path == owner.path and member.parent == owner.definition.name:
                if not owner.definition.start <= member.line <= owner.definition.end:
                    return True
                continue
            around = program.resolver(path).lineage(Symbol(path, member))
            if any(each.has("ambient") for each in around):
                return True
    return False
