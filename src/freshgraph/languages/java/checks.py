"""Java: whether names are there and visible, calls fit an overload, and classes are complete."""

import re
from collections.abc import Iterator
from typing import cast

from freshgraph.languages.arity import Arity, arity_of, wrong_count
from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.java.build import NOT_COMPILED, Build
from freshgraph.languages.java.library import OVERRIDABLE
from freshgraph.languages.java.resolver import JavaResolver, is_kotlin
from freshgraph.languages.java.types import Type, Types
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF
from freshgraph.paths import folder_of, stem_of

_ANONYMOUS_METHOD = re.compile(r"(defines|overrides)=([\w$]+)/(\d+)")


class JavaChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = cast(JavaResolver, program.resolver("Any.java"))
        self._types = Types(self._resolver)
        self._build = Build(program)

    def is_expected(self, path: str, line: int) -> bool:
        return NOT_COMPILED.search(path) is not None

    # Names

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        name, outline = missing.name, self.program.outline(user.path)
        if outline.problem or not self._is_in_place(user.path):
            return False
        if use and use.receiver and not self._resolver.is_exact(user, use.receiver):
            return False
        if use and self._starts_a_package(user, use):
            return False
        if missing.module:
            return not self._may_be_built(user, missing.module.place, name)
        if missing.owner and (use is None or use.receiver):
            return True
        # A bare name may be inherited, be a class of the package, or come through a wildcard.
        if not all(self._resolver.is_closed(each, name) for each in self._resolver.around(user)):
            return False
        if not name[:1].isupper() or (use and use.kind == "read" and name.isupper() and name[1:]):
            return True
        packages = [outline.package, *(each.module for each in outline.imports if each.name == "*")]
        return not any(self._may_be_built(user, package, name) for package in packages)

    def _starts_a_package(self, user: Symbol, use: Use) -> bool:
        """Whether it is the `org` of `org.other.Thing`."""
        if use.receiver or not use.name.islower():
            return False
        qualified = re.compile(rf"{re.escape(use.name)}(?:\.\w+)*\.[A-Z]")
        return any(qualified.match(each.chain) for each in user.definition.uses)

    def _is_in_place(self, path: str) -> bool:
        """Whether a file is in its package's folder. A loose snippet may rest on anything."""
        package = self.program.outline(path).package
        return bool(package) and f"/{folder_of(path)}".endswith("/" + package.replace(".", "/"))

    def _may_be_built(self, user: Symbol, package: str, name: str) -> bool:
        near = [stem_of(path) for path in self._resolver.files_of(package)]
        return self._build.may_add_class(user.path, package, name, [*near, stem_of(user.path)])

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        user = Symbol(path, self.program.outline(path).module)
        if imported.name == "*" or not all(
            each.definition.kind in TYPES for each in target.symbols
        ):
            return None
        return self._hidden(user, list(target.symbols), imported.line)

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        if not target.symbols:
            return None
        if any(each.definition.kind in TYPES for each in target.symbols):
            # A bare name of a class was checked where it was imported.
            return self._hidden(user, list(target.symbols), use.line) if use.receiver else None
        if use.kind == "type" or _is_after_new(user, use):
            return None
        is_call = use.kind == "call"
        kind = "method" if is_call else "attribute"
        if any(each.definition.kind == kind and self._sees(user, each) for each in target.symbols):
            return None
        members, is_closed = self._resolver.candidates(user, use.receiver, use.name, is_call)
        if not is_closed or not self._resolver.is_exact(user, use.receiver):
            return None
        if members:
            return self._hidden(user, members, use.line)
        if not is_call and (use.name[:1].isupper() or self._starts_a_package(user, use)):
            return None
        namesake = target.symbols[0].definition
        reason = f"`{namesake.parent}` has no {'method' if is_call else 'field'} `{use.name}`."
        return Fault("missing", namesake.name, use.line, reason)

    def _hidden(self, user: Symbol, options: list[Symbol], line: int) -> Fault | None:
        if not options or any(self._sees(user, each) for each in options):
            return None
        definition = options[0].definition
        words = [word for word in ("private", "protected") if definition.has(word)]
        access = words[0] if words else "package-private"
        name = definition.parent if definition.has("constructor") else definition.name
        subject = f"This constructor of `{name}`" if definition.has("constructor") else f"`{name}`"
        return Fault("missing", name, line, f"{subject} is {access}.")

    def _sees(self, user: Symbol, member: Symbol) -> bool:
        path, definition = member
        if path == user.path or (definition.has("pub") and not definition.has("protected")):
            return True
        if self._resolver.is_rewritten(path):
            return True
        if definition.has("private"):
            return False
        if self.program.outline(path).package == self.program.outline(user.path).package:
            return True
        if not definition.has("protected"):
            return False
        holder = self._resolver.around(member)[1 if definition.kind in TYPES else 0]
        for each in self._resolver.around(user):
            ancestors = self._resolver.hierarchy(each)[0]
            if holder in ancestors or not all(map(self._resolver.has_known_bases, ancestors)):
                return True
        return user.definition.kind == "module"

    # Calls

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if all(is_kotlin(each.path) for each in target.symbols):
            return self._of_kotlin(caller, call, target)
        if call.has("new") or call.has("delegates"):
            is_class = len(target.symbols) == 1 and target.symbols[0].definition.kind == "class"
            return self._construction(caller, call, target.symbols[0]) if is_class else None
        definitions = self.program.outline(caller.path).definitions
        if not call.receiver and any(
            each.local and each.short == call.name for each in definitions
        ):
            return None  # the body of an enum's constant may add an overload
        members, is_closed = self._resolver.candidates(caller, call.receiver, call.name, True)
        if not members or any(each.definition.has("unparsed") for each in members):
            return None
        if not any(self._sees(caller, each) for each in members):
            return None  # the use has the fault
        name = members[0].definition.name
        fault = self._overload(caller, call, name, members)
        if fault is None or not self._resolver.is_exact(caller, call.receiver):
            return None
        if is_closed:
            return fault
        # An outside base may have more overloads, but hardly of a name that we seem to have coined.
        is_coined = not call.name.islower() and not self._resolver.is_rewritten(members[0].path)
        if is_coined and not any(each.definition.has("override") for each in members):
            return fault._replace(certain=False)
        return None

    def _of_kotlin(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        is_class = target.symbols[0].definition.kind in TYPES
        if is_class != (call.has("new") or call.has("delegates")):
            return None
        # A bare name, or one of a Java subclass, may have further overloads.
        receivers = self._resolver.value(caller, call.receiver or "?").symbols
        if not is_class and (len(receivers) != 1 or not is_kotlin(receivers[0].path)):
            return None
        if not is_class and not self._resolver.is_exact(caller, call.receiver):
            return None
        kotlin = self._resolver.resolver_of(target.symbols[0].path)
        options = [kotlin.arities_in_java(each) for each in target.symbols]
        arities, given = [each for some in options for each in some], len(call.arguments)
        if not all(options) or any(each.takes(given) for each in arities):
            return None
        name = target.symbols[0].definition.name
        return Fault("call", name, call.line, wrong_count(name, arities, given))

    def _construction(self, caller: Symbol, call: Call, owner: Symbol) -> Fault | None:
        path, definition = owner
        name = definition.name
        if self._resolver.is_rewritten(path) or definition.has("unparsed"):
            return None
        if definition.has("abstract") and call.has("new") and not call.has("anonymous"):
            return Fault("call", name, call.line, f"`{name}` is abstract.")
        constructors = self._constructors(owner)
        if not constructors:
            given = len(call.arguments)
            reason = wrong_count(name, [Arity(0)], given)
            return Fault("call", name, call.line, reason) if given else None
        return self._overload(caller, call, name, constructors)

    def _constructors(self, owner: Symbol) -> list[Symbol]:
        """Those that are declared. A record stands for its canonical one."""
        path, definition = owner
        namesakes = self.program.names(path).definitions(definition.short, definition.name)
        found = [each for each in namesakes if each.has("constructor") and not each.has("compact")]
        return [Symbol(path, each) for each in found] + (
            [owner] if definition.has("record") else []
        )

    def _overload(
        self, caller: Symbol, call: Call, name: str, options: list[Symbol]
    ) -> Fault | None:
        given = len(call.arguments)
        counted = [each for each in options if arity_of(each.definition).takes(given)]
        if not counted:
            arities = [arity_of(each.definition) for each in options]
            return Fault("call", name, call.line, wrong_count(name, arities, given))
        values = [self._types.of(caller, argument.chain) for argument in call.arguments]
        fitting = [each for each in counted if self._accepts(each, values)]
        if not fitting:
            lists = " or ".join(dict.fromkeys(f"`({_types(each.definition)})`" for each in counted))
            reason = f"`{name}` takes {lists}, which these arguments do not fit."
            return Fault("call", name, call.line, reason)
        if self._needs_an_instance(caller, call, fitting):
            return Fault("call", name, call.line, f"`{name}` is not static.")
        if call.has("anonymous"):  # it is a subclass, so it may call a protected constructor
            fitting = [] if any(each.definition.has("protected") for each in fitting) else fitting
        return self._hidden(caller, fitting, call.line)

    def _accepts(self, method: Symbol, values: list[Type | None]) -> bool:
        parameters = method.definition.parameters
        for position, value in enumerate(values):
            parameter = parameters[min(position, len(parameters) - 1)]
            if value is None or (parameter.kind == "rest" and value.kind == "array"):
                continue
            if self._types.cannot_pass(value, self._types.taken(method, parameter.type)):
                return False
        return True

    def _needs_an_instance(self, caller: Symbol, call: Call, methods: list[Symbol]) -> bool:
        if call.receiver in ("", SELF) or call.has("new") or call.has("delegates"):
            return False
        if any(each.definition.has("static") for each in methods):
            return False
        receiver = self.program.lookup(*caller, call.receiver)
        kinds = {each.definition.kind for each in receiver.symbols}
        return not receiver.instance and bool(kinds) and kinds <= set(TYPES)

    # Classes

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        definition = symbol.definition
        for call in definition.calls:
            if call.has("anonymous") and not call.has("guarded"):
                yield from self._anonymous(symbol, call)
        if definition.kind not in TYPES or self._resolver.is_rewritten(symbol.path):
            return
        yield from self._stale_overrides(symbol)
        if "FunctionalInterface" in definition.decorators and self._types.cannot_be_a_lambda(
            symbol
        ):
            reason = f"`{definition.name}` is functional, but has several abstract methods."
            yield Fault("unimplemented", definition.name, definition.line, reason)
        if definition.kind == "class":
            yield from self._lacking(symbol)
            yield from self._implicit_super(symbol)

    def _lacking(self, owner: Symbol) -> Iterator[Fault]:
        definition = owner.definition
        if definition.has("abstract") or definition.has("specialised"):
            return
        for required in self._types.unimplemented(owner):
            if not self._may_inherit_body(owner, required.definition.short):
                yield _not_implemented(f"`{definition.name}`", required, definition.line)

    def _may_inherit_body(self, owner: Symbol, name: str) -> bool:
        """Whether an outside superclass may implement a method. An outside interface cannot."""
        for each in self._resolver.hierarchy(owner)[0]:
            if self._resolver.is_open(each) or self.program.outline(each.path).hides(name):
                return True
            superclass = each.definition.bases[0] if each.definition.has("extends") else ""
            if superclass and self._resolver.base_may_have(each, superclass, name):
                return True
        return False

    def _anonymous(self, user: Symbol, call: Call) -> Iterator[Fault]:
        bases = self.program.lookup(*user, call.chain).symbols
        if len(bases) != 1 or bases[0].definition.kind not in TYPES:
            return
        methods = _ANONYMOUS_METHOD.findall(call.flags)
        defined = {(name, int(count)) for _, name, count in methods}
        for required in self._types.unimplemented(bases[0]):
            name, count = required.definition.short, len(required.definition.parameters)
            if (name, count) not in defined and not self._may_inherit_body(bases[0], name):
                yield _not_implemented("This anonymous class", required, call.line)
        for verb, name, count in methods:
            if verb == "overrides" and self._resolver.is_closed(bases[0], name):
                inherited = self._resolver.all_members(bases[0], name, is_method=True)
                if all(len(each.definition.parameters) != int(count) for each in inherited):
                    yield _overrides_nothing(name, call.line)

    def _stale_overrides(self, owner: Symbol) -> Iterator[Fault]:
        if owner.definition.has("record"):  # there it may mark an accessor
            return
        for member in self.program.names(owner.path).members(owner.definition.name):
            if member.has("override") and not member.local:
                method = Symbol(owner.path, member)
                namesakes = self._resolver.all_members(owner, member.short, is_method=True)
                inherited = [
                    each
                    for each in namesakes
                    if (each.path, each.definition.parent) != (owner.path, member.parent)
                    and not each.definition.has("private")
                ]
                overrides = any(self._types.may_match(method, each) for each in inherited)
                wanted = OVERRIDABLE.get(member.short, len(member.parameters))
                may_be_implicit = wanted == len(member.parameters)
                if not overrides and self._resolver.is_closed(owner, member.short, may_be_implicit):
                    yield _overrides_nothing(
                        member.name, self.program.line_with(method, "@Override")
                    )

    def _implicit_super(self, owner: Symbol) -> Iterator[Fault]:
        """A constructor that calls no other calls `super()`, and so does the default one."""
        definition = owner.definition
        if not definition.has("extends"):
            return
        bases = self.program.lookup(*owner, definition.bases[0]).symbols
        if len(bases) != 1 or bases[0].definition.kind != "class":
            return
        for _, each in self._constructors(owner) or [owner]:
            if not each.has("delegating"):
                implied = Call(bases[0].definition.short, "", each.line, [], "delegates")
                if fault := self._construction(owner, implied, bases[0]):
                    reason = f"`{definition.name}` implies `super()`, which `{fault.name}` lacks."
                    yield Fault("call", fault.name, each.line, reason)


def _is_after_new(user: Symbol, use: Use) -> bool:
    """There a name means a class, even if a field has the name too."""
    if use.kind != "call" or not use.name[:1].isupper():
        return False
    return any(call.has("new") and call.chain == use.chain for call in user.definition.calls)


def _types(method: Definition) -> str:
    return ", ".join(
        each.type + ("..." if each.kind == "rest" else "") for each in method.parameters
    )


def _not_implemented(subject: str, required: Symbol, line: int) -> Fault:
    method = required.definition
    reason = f"{subject} does not implement `{method.name}({_types(method)})`."
    return Fault("unimplemented", method.name, line, reason)


def _overrides_nothing(name: str, line: int) -> Fault:
    return Fault("missing", name, line, f"`{name}` is marked `@Override`, but overrides nothing.")
