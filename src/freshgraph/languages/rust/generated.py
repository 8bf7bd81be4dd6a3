"""Rust: where a macro or an outside trait may provide a name that no definition shows."""

import re

from freshgraph.languages.program import Program
from freshgraph.languages.rust.library import (
    INERT_ATTRIBUTES,
    PLAIN_MACROS,
    SMALL_TRAITS,
    WITHOUT_BLANKET_TRAITS,
)
from freshgraph.languages.rust.resolver import RustResolver
from freshgraph.languages.target import Module, Symbol
from freshgraph.outline import Definition
from freshgraph.outline.name_index import words_of

_HARMLESS_CONDITION = re.compile(
    r"cfg_attr\(.*, ?(?:allow|derive|doc|inline|no_coverage|repr|serde)\b"
)


def is_rewritten(definition: Definition) -> bool:
    """Whether an attribute macro may turn the item into anything."""
    for text in definition.decorators:
        name = "".join(words_of(text)[:1])
        if name not in INERT_ATTRIBUTES and not _HARMLESS_CONDITION.match(text):
            return True
    return False


def is_conditional(definition: Definition) -> bool:
    return any(text.startswith("cfg") for text in definition.decorators)


def _derives_more(definition: Definition) -> bool:
    derives = re.findall(r"\bderive\(([^)]*)\)", " ".join(definition.decorators))
    traits = {name.strip().rpartition(":")[2] for text in derives for name in text.split(",")}
    return bool(traits - SMALL_TRAITS - {""})


class Generated:
    def __init__(self, program: Program, resolver: RustResolver) -> None:
        self._program, self._resolver = program, resolver

    def may_add_items(self, module: Module) -> bool:
        """Whether a derive or an attribute may write items that the module sees."""
        for each in self._with_globs(module):
            items = self._program.outline(each.place).definitions
            if any(is_rewritten(item) or _derives_more(item) for item in items if not item.test):
                return True
        return False

    def may_add_member(self, owner: Symbol, name: str) -> bool:
        """Whether an `impl` that is not followed may give a type this member."""
        program = self._program
        parts = (owner, *self._resolver.implemented(owner))
        if _derives_more(owner.definition) or any(is_rewritten(each) for _, each in parts):
            return True
        short = owner.definition.short
        # Beside a member of that name, a macro can only add a trait's, and must name the type.
        is_taken = bool(self._resolver.own_members(owner, name))
        wanted = {short} if is_taken else {name, short}
        for path in program.mentioning([name, short], owner.path):
            outline = program.outline(path)
            for each in outline.definitions:
                if each.short == name and each.kind != "function" and self._is_astray(path, each):
                    return True
            for each in outline.code():
                is_macro = each.kind == "macro" or each.has("dynamic")
                is_named = is_macro and not wanted.isdisjoint([*each.names, *each.attributes])
                if is_named and not self._writes_no_impl(Symbol(path, each)):
                    return True
        return False

    def _writes_no_impl(self, macro: Symbol) -> bool:
        """Whether it is a `macro_rules!` with no `impl`, that leaves none to another macro."""
        path, definition = macro
        lines = self._program.text(path).split("\n")[definition.line : definition.end]
        text = "\n".join(lines)
        others = set(re.findall(r"(\w+)! ?[(\[{]", text)) - PLAIN_MACROS - {definition.short}
        return definition.kind == "macro" and bool(lines) and not others and "impl" not in text

    def _is_astray(self, path: str, member: Definition) -> bool:
        """Whether it is in an `impl` inside a function, or in one for an alias or a pointer."""
        owner = self._program.owner(Symbol(path, member))
        return member.local or owner is None or owner.definition.kind == "type"

    def trait_methods(self, owner: Symbol, name: str) -> list[Symbol]:
        """The members of this name in those of our traits that a type may implement."""
        methods = self._in_any_trait(name, owner.path)
        if not methods or owner.definition.kind != "class" or self.may_add_member(owner, name):
            return methods
        traits = self._resolver.hierarchy(owner)[0]
        return [m for m in methods if self._program.owner(m) in traits or self._has_blanket_impl(m)]

    def in_scope(self, user: Symbol, methods: list[Symbol]) -> list[Symbol]:
        """A trait's methods can be called only where the trait is defined or imported."""
        modules = self._with_globs(self._resolver.home(user.path, user.definition.name))
        paths = {user.path, *(each.place for each in modules)}
        imported = {each.name for path in paths for each in self._program.outline(path).imports}
        traits = (each.definition.parent.rpartition(".")[2] for each in methods)
        pairs = zip(methods, traits, strict=True)
        return [method for method, trait in pairs if method.path in paths or trait in imported]

    def _in_any_trait(self, name: str, like: str) -> list[Symbol]:
        methods = []
        for path in self._program.mentioning([name], like):
            names = self._program.names(path)
            for each in names.called(name):
                if any(holder.kind == "interface" for holder in names.definitions(each.parent)):
                    methods.append(Symbol(path, each))
        return methods

    def _has_blanket_impl(self, method: Symbol) -> bool:
        """Whether a method's trait is implemented for types that no `impl` names."""
        trait = method.definition.parent.rpartition(".")[2]
        for path in self._program.mentioning([trait], method.path):
            for each in self._program.outline(path).definitions:
                # `impl<T: Sink> Sink for &T` gives the trait to no new type.
                is_given = each.kind == "impl" and words_of(each.signature).count(trait) == 1
                if is_given and self._is_astray(path, each):
                    return True
        return False

    def may_import_trait(self, user: Symbol) -> bool:
        """Whether an outside trait is in scope, which may be implemented for every type."""
        for module in self._with_globs(self._resolver.home(user.path, user.definition.name)):
            outline = self._program.outline(module.place)
            for imported in outline.imports:
                name = imported.name
                if (
                    imported.module.partition(".")[0] in WITHOUT_BLANKET_TRAITS
                    or name in SMALL_TRAITS
                ):
                    continue
                if (name == "*" or name[:1].isupper()) and not self._is_a_type(module.place, name):
                    target = self._program.imported(module.place, imported)
                    if not target.found:
                        return True
        return False

    def _is_a_type(self, path: str, name: str) -> bool:
        """Whether the file uses a name where no trait can stand."""
        for each in self._program.outline(path).code():
            for written in (each.returns, *(parameter.type for parameter in each.parameters)):
                words = words_of(written)
                if name in words and "dyn" not in words and "impl" not in words:
                    return True
        return False

    def _with_globs(self, module: Module) -> list[Module]:
        """A module, and those whose names it takes with `*`."""
        modules = [module]
        for each in modules:
            for star in self._program.outline(each.place).imports:
                origin = self._program.imported(each.place, star) if star.name == "*" else None
                if origin and origin.found and origin.module and origin.module not in modules:
                    modules.append(origin.module)
        return modules
