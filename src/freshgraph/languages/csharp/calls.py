"""C#: whether a call fits one of the overloads that it may mean, and its result is used rightly."""

import re

from freshgraph.languages.checks import Fault
from freshgraph.languages.csharp import library
from freshgraph.languages.csharp.conversions import TASK, Conversions
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.csharp.visibility import Visibility
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Parameter
from freshgraph.outline.calls import Argument, Call
from freshgraph.outline.model import SELF, SUPER

_BOOL = Target("foreign", name="bool")
_TYPES = re.compile(r"types=\d+")
_INTO = re.compile(r"into=(\S+)")

_Options = list[tuple[Symbol, list[Parameter]]]  # each overload, with the parameters left to fill


class Calls:
    def __init__(self, resolver: CSharpResolver) -> None:
        self._resolver = resolver
        self._conversions, self._visibility = Conversions(resolver), Visibility(resolver)

    def method(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        resolver = self._resolver
        options, is_closed = resolver.candidates(caller, call.receiver, call.name)
        options = options or list(target.symbols)
        if not all(map(_is_plain_method, options)):
            return None
        if not any(self._visibility.sees(caller, each) for each in options):
            return None  # the use has the fault
        name = options[0].definition.name
        is_on_type = self._is_on_type(caller, call)
        lists = [
            each.definition.parameters[_takes_receiver(each, call, is_on_type) :]
            for each in options
        ]
        pairs = list(zip(options, lists, strict=True))
        fault = self._overload(caller, call, name, pairs)
        if is_on_type and not any(each.definition.has("static") for each in options):
            fault = Fault("call", name, call.line, f"`{name}` is not static.")
        is_exact = resolver.is_exact(caller, call.receiver)
        is_certain = is_exact and is_closed and not self._may_be_extended(caller, call)
        if fault is None:
            return self._result(caller, call, name, pairs if is_certain else [])
        if is_certain:
            return fault
        # Something outside may have more overloads, but hardly of a name that we coined.
        is_coined = re.search("[a-z][A-Z]", call.name) and call.name not in library.METHODS
        if is_coined and is_exact and not any(each.definition.has("override") for each in options):
            return fault._replace(certain=False)
        return None

    def _may_be_extended(self, caller: Symbol, call: Call) -> bool:
        """Whether an outside extension method may take over when no method of ours fits."""
        if not call.receiver or self._is_on_type(caller, call):
            return False
        owners = self._resolver.value(caller, call.receiver).symbols
        return any(self._resolver.has_outside_extensions(each, call.name) for each in owners)

    def _is_on_type(self, caller: Symbol, call: Call) -> bool:
        if call.receiver in ("", SELF, SUPER):
            return False
        receiver = self._resolver.qualifier(caller, call.receiver)
        kinds = {each.definition.kind for each in receiver.symbols}
        return not receiver.instance and bool(kinds) and kinds <= set(TYPES)

    def _result(self, caller: Symbol, call: Call, name: str, overloads: _Options) -> Fault | None:
        into = _INTO.search(call.flags)
        if not (into or call.has("tested") or call.has("awaited")):
            return None
        value = self._conversions.type_of(caller, f"{call.chain}()")
        fitting = [each[0] for each in overloads if not self._misfit(caller, call, *each)]
        if fitting and self._conversions.give_tasks(fitting):
            value = TASK
        if call.has("awaited"):
            is_plain = value.name in library.BUILT_IN or any(
                self._resolver.in_type(each, "GetAwaiter").kind == "missing"
                for each in value.symbols
            )
            if is_plain and not self._resolver.extension_methods("GetAwaiter"):
                return Fault("call", name, call.line, f"`{name}` returns no task to await.")
            return None
        wanted = self._conversions.type_of(caller, into[1]) if into else _BOOL
        if wanted.name == "void" or (value.symbols and not into):  # it may define `operator true`
            return None
        if not self._conversions.cannot_convert(value, wanted):
            return None
        reason = f"What `{name}` returns is not of the type that is needed here."
        if value == TASK:
            reason = f"`{name}` returns a task, which is used here as its value. It needs `await`."
        return Fault("call", name, call.line, reason)

    def construction(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        resolver, owner = self._resolver, target.symbols[0]
        parts = resolver.parts(owner)
        name, flags = owner.definition.name, " ".join(p.definition.flags for p in parts).split()
        if owner.definition.kind != "class" or not set(target.symbols) <= set(parts):
            return None
        if resolver.is_open(owner) or "unparsed" in flags:
            return None
        if "abstract" in flags and not call.has("delegates") and "conditional" not in flags:
            return Fault("call", name, call.line, f"`{name}` is abstract.")
        members = resolver.declared_members(owner, owner.definition.short)
        options = [each for each in members if not each.definition.has("static")]
        if any(each.definition.has("variant") for each in options):
            return None
        options += (each for each in parts if each.definition.has("primary"))
        pairs = [(each, each.definition.parameters) for each in options]
        has_default = all(each.definition.has("conditional") for each in options)
        if has_default or "struct" in flags or "enum" in flags:
            pairs.append((owner, []))
        if "record" in flags and call.has("delegates"):
            pairs.append((owner, [Parameter("original")]))
        return self._overload(caller, call, name, pairs) or self._unset(call, owner, options)

    def _unset(self, call: Call, owner: Symbol, constructors: list[Symbol]) -> Fault | None:
        """A required member that the initializer leaves out."""
        if call.has("delegates") or call.has("attribute"):
            return None
        if any("SetsRequiredMembers" in str(each.definition.decorators) for each in constructors):
            return None
        for holder in self._resolver.hierarchy(owner)[0]:
            for _, member in self._resolver.declared_members(holder):
                is_required = member.has("required") and not member.has("conditional")
                if is_required and not call.has(f"sets={member.short}"):
                    reason = f"`{member.name}` is required, but is not set here."
                    return Fault("call", member.name, call.line, reason)
        return None

    def _overload(self, caller: Symbol, call: Call, name: str, options: _Options) -> Fault | None:
        complaints = [self._misfit(caller, call, *option) for option in options]
        fitting = [each for (each, _), why in zip(options, complaints, strict=True) if not why]
        if fitting:
            is_member = all(each.definition.kind == "method" for each in fitting)
            return self._visibility.fault(caller, fitting, call.line) if is_member else None
        if len(set(complaints)) == 1:
            return Fault("call", name, call.line, f"`{name}` {complaints[0]}.")
        return Fault("call", name, call.line, f"No overload of `{name}` fits this call.")

    def _misfit(self, caller: Symbol, call: Call, method: Symbol, wanted: list[Parameter]) -> str:
        """Why the arguments do not fit some parameters, as a predicate; "" if they may."""
        if (types := _TYPES.search(call.flags)) and not method.definition.has(types[0]):
            return "does not take these type arguments"
        by_name = {each.name: each for each in wanted}
        given: dict[str, Argument] = {}
        for position, argument in enumerate(call.arguments):
            if argument.keyword and argument.keyword not in by_name:
                return f"has no parameter `{argument.keyword}`"
            if not argument.keyword and position >= len(wanted):
                if wanted and wanted[-1].kind == "rest":
                    continue
                noun = "argument" if len(wanted) == 1 else "arguments"
                return f"takes {len(wanted)} {noun}, but this call passes {len(call.arguments)}"
            name = argument.keyword or wanted[position].name
            if name in given:
                return f"is given `{name}` twice"
            given[name] = argument
        for parameter in wanted:
            if parameter.required and parameter.name not in given:
                return f"requires `{parameter.name}`, which this call does not pass"
        for name, argument in given.items():
            if self._refuses(method, by_name[name], caller, argument):
                return f"takes `{by_name[name].type}` as `{name}`, which this call does not pass"
        return ""

    def _refuses(
        self, method: Symbol, parameter: Parameter, caller: Symbol, argument: Argument
    ) -> bool:
        conversions = self._conversions
        if parameter.kind == "rest":
            return False
        if method.definition.has(f"struct={parameter.type.removesuffix('?')}"):
            return conversions.is_reference(conversions.type_of(caller, argument.chain))
        wanted = self._resolver.written_type(method, parameter.type)
        if wanted.kind == "unknown":
            return False
        return conversions.cannot_convert(conversions.type_of(caller, argument.chain), wanted)


def _is_plain_method(symbol: Symbol) -> bool:
    definition = symbol.definition
    return definition.kind == "method" and not (
        definition.has("variant") or definition.has("unparsed")
    )


def _takes_receiver(method: Symbol, call: Call, is_on_type: bool) -> bool:
    return method.definition.has("extension") and bool(call.receiver) and not is_on_type
