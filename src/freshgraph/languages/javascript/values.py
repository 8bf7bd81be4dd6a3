"""TypeScript and JavaScript: what a value is, and which members its type surely lacks."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target, wrapped
from freshgraph.outline import Definition
from freshgraph.text import word_set

FUNCTION_MEMBERS = word_set("apply bind call length name prototype")

_ERRORS = word_set("Error RangeError SyntaxError TypeError")
_ERROR_MEMBERS = word_set("""
    captureStackTrace cause isError message name prepareStackTrace stack stackTraceLimit
""")
_EXTENDERS = word_set("__proto__ assign defineProperties defineProperty inherits setPrototypeOf")


def is_declaration_file(path: str) -> bool:
    return path.endswith((".d.ts", ".d.mts", ".d.cts"))


class ValueResolver(Resolver):
    PLAIN_TYPES = frozenset({"string", "number", "boolean", "RegExp", "Date", "URL", "Promise"})
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "list": {
            **dict.fromkeys(("<item>", "<index>"), ""),
            **dict.fromkeys(("at", "find", "findLast", "pop", "shift"), "call"),
            **dict.fromkeys(("filter", "reverse", "slice", "sort", "toSorted"), "call list"),
        },
        "set": {"<item>": "", "values": "call set"},
        "map": {"get": "call", "values": "call set"},
        "record": {"<index>": ""},
        "awaitable": {"<awaited>": ""},
    }

    # Values

    def holds_value(self, definition: Definition) -> bool:
        return super().holds_value(definition) or definition.has("accessor")

    def _value(self, target: Target) -> Target:
        if target.instance:
            return target
        if len(target.symbols) == 1 and self._is_object(target.symbols[0]):
            return target._replace(instance=True)
        return super()._value(target)

    def _is_object(self, symbol: Symbol) -> bool:
        """Whether a variable is an object of its own: a literal, or one that is given methods."""
        path, definition = symbol
        if definition.kind != "variable" or definition.result:
            return False
        return definition.has("literal") or bool(self.sources.names(path).members(definition.name))

    def _call(self, target: Target, name: str) -> Target:
        # A type and a value often share a name. What the value makes is then of that type.
        types = tuple(each for each in target.symbols if each.definition.kind in TYPES)
        if types and not target.instance:
            return self._instance(types)
        called = self._value(target)
        if len(called.symbols) == 1 and not called.instance:
            function = called.symbols[0]
            if function.definition.has("annotated") and not function.definition.returns:
                return UNKNOWN
            if function.definition.has("literal") or self._is_constructor(function):
                return wrapped(function, "awaitable" if function.definition.has("async") else "")
            if function.definition.has("async") and not function.definition.has("generator"):
                return self._promise(super()._call(called, name))
        return super()._call(called, name)

    def _promise(self, declared: Target) -> Target:
        return declared if declared.kind == "wrapped" else FOREIGN

    def _instance(self, types: tuple[Symbol, ...]) -> Target:
        first = types[0]
        if first.definition.has("enum"):  # its values are strings or numbers
            return FOREIGN
        if first.definition.kind == "type" and first.definition.result:
            return self._follow(first, first.definition.result)
        return Target("symbol", types, instance=True)

    def _is_constructor(self, function: Symbol) -> bool:
        members = self.sources.names(function.path).members(function.definition.name)
        return any(each.has("prototype") for each in members)

    def member(self, target: Target, name: str) -> Target:
        target = self._value(target)
        if target.kind == "wrapped" and target.name.startswith("awaitable") and name[0] != "<":
            return FOREIGN
        if target.instance or not target.symbols:
            return super().member(target, name)
        if any(each.definition.kind in ("function", "method") for each in target.symbols):
            # Its `fields` are those of what it returns, so only members that are assigned count.
            own = [each for symbol in target.symbols for each in self.own_members(symbol, name)]
            return Target("symbol", tuple(own)) if own else UNKNOWN
        found = super().member(target, name)
        return UNKNOWN if found.kind == "missing" and name in FUNCTION_MEMBERS else found

    # Types

    def bases(self, symbol: Symbol) -> list[Target]:
        bases: list[Target] = []
        for written in symbol.definition.bases:
            base = self.chain(symbol, written)
            types = tuple(each for each in base.symbols if each.definition.kind in TYPES)
            is_superclass = not bases and symbol.definition.has("extends")
            if types and (not is_superclass or len(types) == len(base.symbols)):
                bases.append(Target("symbol", types))
            else:
                bases.append(self._value(base))
        return bases

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        found = super()._in_type(owner, name, inherited)
        if found.kind == "field" and owner.definition.has("literal"):
            held = self._follow(owner, owner.definition.fields.get(name, ""))
            if held.symbols and not held.instance:
                return held
        return found

    def is_open(self, owner: Symbol) -> bool:
        path, definition = owner
        if definition.has("dynamic") or definition.has("annotated"):
            return True
        if is_typed(path):
            return self._is_open_in_types(owner)
        if definition.kind == "class":
            return bool(definition.decorators) or self._is_extended(owner)
        is_made_here = definition.has("literal") or self._is_constructor(owner)
        if not is_made_here and not definition.signature.endswith("= {}"):
            return True
        return self._is_extended(owner) or self._is_handed_over(owner)

    def _is_open_in_types(self, owner: Symbol) -> bool:
        path, definition = owner
        if definition.kind not in (*TYPES, "module") and not definition.has("literal"):
            return True
        # What is declared globally may add to a type of the host or of a package.
        if any(each.has("ambient") for each in self.lineage(owner)):
            return True
        outline = self.sources.outline(path)
        return not outline.imports and not outline.exports and definition.kind != "class"

    def _is_extended(self, owner: Symbol) -> bool:
        """Whether code that handles the object also calls something that adds members."""
        for code in self.sources.outline(owner.path).code():
            if code.parent == owner.definition.name or owner.definition.short in code.names:
                if not _EXTENDERS.isdisjoint([*code.names, *code.attributes]):
                    return True
                if any(use.kind == "write" for use in code.uses_of("prototype")):
                    return True
        return False

    def _is_handed_over(self, owner: Symbol) -> bool:
        """Whether its file passes it to a function, which may mix members into it."""
        name = owner.definition.name
        calls = self.sources.outline(owner.path).module.calls
        passed = {argument.chain for call in calls for argument in call.arguments}
        return not passed.isdisjoint((name, f"{name}.prototype"))

    def may_inherit(self, types: list[Symbol], name: str) -> bool:
        for each in types:
            for written, base in zip(each.definition.bases, self.bases(each), strict=True):
                is_error = written in _ERRORS and not self.sources.names(each.path).imports(written)
                if base.kind != "symbol" and not (is_error and is_typed(each.path)):
                    return True
        return name in _ERROR_MEMBERS

    def satisfies(self, owner: Symbol, interface: Symbol) -> bool:
        if (
            interface.definition.kind not in ("interface", "type")
            or owner.definition.kind != "class"
        ):
            return False
        members = self.sources.names(interface.path).members(interface.definition.name)
        required = [each.short for each in members if not each.has("optional")]
        return bool(required) and all(self.in_type(owner, name).found for name in required)
