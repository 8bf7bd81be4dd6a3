"""Whether C# fits together."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.csharp import library, outside
from freshgraph.languages.csharp.calls import Calls
from freshgraph.languages.csharp.conversions import TASK, Conversions
from freshgraph.languages.csharp.directives import conditions_at
from freshgraph.languages.csharp.inheritance import Inheritance
from freshgraph.languages.csharp.namespaces import ANY_FILE
from freshgraph.languages.csharp.resolver import CSharpResolver, constructs
from freshgraph.languages.csharp.visibility import Visibility
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF

# Those that have no extension methods for every type, and no static members to import.
_PLAIN_NAMESPACES = ("System", "Microsoft", "Xunit", "NUnit", "JetBrains", "BenchmarkDotNet")


def resolver_of(program: Program) -> CSharpResolver:
    return cast(CSharpResolver, program.resolver(ANY_FILE))


class CSharpChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = resolver = resolver_of(program)
        self._calls, self._inheritance = Calls(resolver), Inheritance(resolver)
        self._conversions, self._visibility = Conversions(resolver), Visibility(resolver)

    def is_expected(self, path: str, line: int) -> bool:
        project = self._resolver.projects.of(path)
        if self._lacks_files or not project.compiles(path):
            return True
        return not project.meets(conditions_at(self.program.text(path), line))

    @cached_property
    def _lacks_files(self) -> bool:
        """Any file that a partial clone lacks may hold a type or an extension method."""
        return any(path.endswith(".cs") for path in self.program.absent)

    # Names that never existed

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        resolver, name = self._resolver, missing.name
        if self.program.outline(user.path).problem or not resolver.projects.of(user.path).path:
            return False
        if missing.module:
            return resolver.projects.hold_all_of(user.path, missing.module.place)
        if use is None:
            return False
        if missing.owner:
            is_on_value = use.receiver == SELF or resolver.value(user, use.receiver).instance
            if not is_on_value or use.kind != "call":
                return True
            if resolver.has_outside_extensions(missing.owner, name):
                return False
            return self._has_plain_usings(user) and not self._shares_root(user)
        is_made = constructs(user.definition, name)
        is_member = (use.kind in ("call", "write") and not is_made) or name[0] == "_"
        if not is_member or use.kind == "type":
            return self._is_unknown_type(user, use) and outside.has_no_packages(resolver, user.path)
        if not all(each.symbols for each in resolver.static_usings(user)):
            return False
        if any(name.startswith(("LanguageExt", "Nuke")) for name in self._packages(user.path)):
            return False  # they bring static usings of their own
        return all(resolver.is_closed(each, name) for each in resolver.around(user))

    def _is_unknown_type(self, user: Symbol, use: Use) -> bool:
        """Whether a name must be a type, and none of that name is known to be in view."""
        is_made = constructs(user.definition, use.name)
        # A generator may bring the very attributes that it acts on.
        if use.receiver or not (is_made or use.kind == "type") or use.name.endswith("Attribute"):
            return False
        if any(each.receiver.startswith(f"{use.name}`") for each in user.definition.uses):
            return False  # it may be a namespace
        is_closed = all(self._resolver.is_closed(e, use.name) for e in self._resolver.around(user))
        return is_closed and outside.is_out_of_view(self._resolver, user, use.name)

    def is_probable(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        """A type that only a package could have, or one of ours whose namespace is not open."""
        if use and self._is_unknown_type(user, use):
            return True
        if use is None or use.receiver or use.kind == "read" or missing.name in library.TYPES:
            return False
        is_ours = any(
            self._resolver.projects.sees(user.path, each.path)
            for home, types in self._resolver.namespaces.types(missing.name).items()
            if home.partition(".")[0] not in library.BORROWED_NAMESPACES
            for each in types
        )
        if not is_ours or missing.name[1:].islower():
            return False
        usings = self._resolver.namespaces.usings(user.path)
        return all(
            each.has("implicit")
            or each.module.startswith(("System", "Xunit"))
            or self._resolver.imported(user.path, each).found
            for each in usings
        )

    def _has_plain_usings(self, user: Symbol) -> bool:
        resolver = self._resolver
        return all(
            each.module.partition(".")[0] in _PLAIN_NAMESPACES
            or resolver.imported(user.path, each).found
            for each in resolver.namespaces.usings(user.path)
        )

    def _packages(self, path: str) -> list[str]:
        projects = self._resolver.projects.seen_from(path).values()
        return [name for project in projects for name in project.packages]

    def _shares_root(self, user: Symbol) -> bool:
        """Whether a package may add to the namespaces that a definition sees."""
        places = (each for level in self._resolver.namespaces.levels(user) for each in level)
        roots = {each.partition(".")[0] for each in places} - set(_PLAIN_NAMESPACES)
        return any(name.partition(".")[0] in roots for name in self._packages(user.path))

    # Uses

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        resolver = self._resolver
        if not target.symbols:
            return None
        options = list(target.symbols)
        if options[0].definition.kind not in TYPES:
            members, is_closed = resolver.candidates(user, use.receiver, use.name)
            options = [*options, *members] if is_closed else []
        elif not use.receiver and use.name in library.TYPES:
            return None
        fault = self._visibility.fault(user, options, use.line) or self._unsettable(
            user, use, options
        )
        return fault if fault and resolver.is_exact(user, use.receiver) else None

    def _unsettable(self, user: Symbol, use: Use, members: list[Symbol]) -> Fault | None:
        if use.kind != "write" or not members:
            return None
        for each in members:
            if not each.definition.has("unsettable") or each.definition.has("variant"):
                return None
            if self._visibility.is_inside(user, self._resolver.around(each)[0]):
                return None
            if each.definition.has("override"):  # it may inherit a setter
                return None
        name = members[0].definition.name
        return Fault("missing", name, use.line, f"`{name}` has no setter that may be used here.")

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if call.has("new"):
            return self._calls.construction(caller, call, target)
        return self._calls.method(caller, call, target) or self._member_of_task(caller, call)

    def _member_of_task(self, caller: Symbol, call: Call) -> Fault | None:
        """A method counts only if it is the value's, as packages have many for tasks."""
        result = f"{call.chain}()"
        is_task = self._conversions.type_of(caller, result) == TASK
        for use in caller.definition.uses if is_task else ():
            if use.receiver != result or use.guarded:
                continue
            if use.kind == "call" and not self._is_method_of_value(caller, use):
                continue
            if use.name not in library.TASK_MEMBERS | library.NULLABLE_MEMBERS:
                name = self._resolver.chain(caller, call.chain).symbols[0].definition.name
                reason = f"`{name}` returns a task, which has no `{use.name}`. It needs `await`."
                return Fault("call", name, use.line, reason)
        return None

    def _is_method_of_value(self, user: Symbol, use: Use) -> bool:
        if self._resolver.extension_methods(use.name) or use.name in library.OBJECT_MEMBERS:
            return False
        method = self._resolver.chain(user, f"{use.receiver}.<awaited>.{use.name}")
        return method.found and self._has_plain_usings(user)

    # Types

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        definition = symbol.definition
        if definition.kind != "class" or definition.has("conditional"):
            return
        yield from self._inheritance.stale(symbol)
        if definition.bases:
            yield from self._inheritance.unimplemented(symbol)
            yield from self._inheritance.unimplemented_outside(symbol)
            yield from self._implied_base_call(symbol)

    def _implied_base_call(self, owner: Symbol) -> Iterator[Fault]:
        """A constructor that calls no other calls `base()`, and so does the default one."""
        resolver, definition = self._resolver, owner.definition
        base = resolver.chain(owner, definition.bases[0])
        if not base.symbols or definition.has("partial") or definition.has("variant"):
            return
        members = resolver.declared_members(owner, definition.short)
        constructors = [each.definition for each in members if not each.definition.has("static")]
        if definition.has("primary") or not constructors:
            constructors = [definition]
        for each in constructors:
            if not any(map(each.has, ("delegating", "variant", "conditional", "bodiless"))):
                implied = Call("", "", each.line, [], "delegates new")
                if fault := self._calls.construction(owner, implied, base):
                    reason = f"`{definition.name}` implies `base()`, which `{fault.name}` lacks."
                    yield Fault("call", fault.name, each.line, reason)
