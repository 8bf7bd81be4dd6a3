"""Go: whether calls, struct literals and the values given to interfaces fit."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import cast

from freshgraph.languages.arity import arity_of, wrong_count
from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.go.resolver import GoResolver
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol, Target
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF
from freshgraph.paths import ancestors, base_name, folder_of, join
from freshgraph.text import count

_FUNCTIONS = ("function", "method")
_NOT_BUILT = re.compile(r"(?:^|/)(?:testdata/|vendor/|[_.])")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_BASIC_TYPE = re.compile(r"(?:\[\]|\*)*(?:string|bool|u?int(?:16|64)?|float(?:32|64)|error)")


class GoChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = cast(GoResolver, program.resolver("any.go"))
        self._built: dict[str, bool] = {}

    def is_expected(self, path: str, line: int) -> bool:
        return "/testdata/" in f"/{path}"

    # Names

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        folder = self._resolver.modules.folder(path, imported.module)
        if folder is None or not self._is_ours(path, imported):
            return None
        name = imported.module
        if not target.found and not self._may_be_generated(folder) and not folder.startswith(".."):
            return Fault("missing", name, imported.line, f"`{folder or '.'}` holds no Go package.")
        parent, internal, _ = f"/{folder}/".rpartition("/internal/")
        if target.found and internal and not f"/{path}".startswith(f"{parent}/"):
            reason = f"`{folder}` is internal to `{parent[1:]}`."
            return Fault("missing", name, imported.line, reason, self._share_module(path, folder))
        return None

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        if use.name == "_" or not target.symbols or not self._is_built(user.path):
            return None
        name = target.symbols[0].definition.name
        paths = [each.path for each in target.symbols]
        folders = set(map(folder_of, paths))
        if use.receiver and not use.name[0].isupper() and folder_of(user.path) not in folders:
            return Fault("missing", name, use.line, f"`{name}` is not exported.")
        if all(map(_is_test, paths)) and not _is_test(user.path):
            reason = f"`{name}` is defined only in a test file."
            if not any(map(self._may_be_generated, folders)):
                return Fault("missing", name, use.line, reason)
        return None

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        if use is None or not self._is_built(user.path):
            return False
        if missing.owner:
            if use.kind == "write" and missing.owner.definition.kind != "class":
                return False  # the key of a map or an array
            if self._is_on_an_alias(missing.owner, use.name):
                return False
            homes = [each.path for each in self._resolver.hierarchy(missing.owner)[0]]
        elif missing.module:
            homes = list(missing.module.files[:1])
        elif self._may_name_a_package(user, use):
            return False
        else:
            homes = [user.path]
        if any(self._may_be_generated(folder_of(home)) for home in homes):
            return False
        return all(self._is_current(user.path, home) for home in homes)

    def _is_on_an_alias(self, owner: Symbol, name: str) -> bool:
        """Whether the method is declared on an alias, which may be one of this type."""
        for path in self.program.mentioning([name], owner.path):
            if folder_of(path) == folder_of(owner.path):
                for method in self.program.names(path).called(name):
                    holder = self.program.owner(Symbol(path, method))
                    if holder and holder.definition.has("alias"):
                        return True
        return False

    def _may_name_a_package(self, user: Symbol, use: Use) -> bool:
        """An outside package can have any name, whatever its path. Go forbids unused imports."""
        outline = self.program.outline(user.path)
        used = {name for each in outline.code() for name in each.names}
        unmatched = any(each.has("guessed") and each.bound not in used for each in outline.imports)
        return unmatched and any(each.receiver == use.name for each in user.definition.uses)

    # What the compiler sees

    def _is_built(self, path: str) -> bool:
        if path not in self._built:
            is_skipped = _NOT_BUILT.search(path) or "ignored" in self.program.outline(path).flags
            self._built[path] = not is_skipped and self._resolver.modules.around(path) is not None
        return self._built[path]

    def _is_ours(self, path: str, imported: Import) -> bool:
        return self._is_built(path) and self._resolver.modules.is_built_from_tree(
            path, imported.module
        )

    def _share_module(self, path: str, folder: str) -> bool:
        modules = self._resolver.modules
        return modules.around(path) == modules.around(join(folder, "go.mod"))

    def _is_current(self, user: str, definer: str) -> bool:
        """Whether one file is compiled against the other as it is here, not as last published."""
        modules = self._resolver.modules
        home = modules.around(definer)
        return home is not None and modules.is_built_from_tree(user, home.name)

    def _may_be_generated(self, folder: str) -> bool:
        """Whether a build may put Go files in the folder that the tree lacks."""
        program, sample = self.program, join(folder, "generated.go")
        if lives_on(program, sample, ()):
            return True
        beside = [base_name(path) for path in program.folders.get(folder, ())]
        if any(name.startswith("BUILD") or name.endswith((".swig", ".swigcxx")) for name in beside):
            return True
        for above in ancestors(sample):
            for rule in program.text(join(above, ".gitignore")).split():
                place, _, name = rule.rpartition("/")
                is_near = not place or "**" in place
                is_here = fnmatchcase(folder, join(above, place.lstrip("/")))
                if re.search(r"\.go$|gen.*\*|\.pb\.", name) and (is_near or is_here):
                    return True
        return False

    # Calls

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if call.has("assigns") or not self._is_built(caller.path):
            return None
        if call.has("literal"):
            fault = self._literal(call, target)
        elif all(each.definition.kind in _FUNCTIONS for each in target.symbols):
            fault = self._arguments(caller, call, target) or _results(call, target)
        else:
            return None
        if fault and not self._is_current(caller.path, target.symbols[0].path):
            return fault._replace(certain=False)
        return fault

    def _arguments(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        given = len(call.arguments) - self._is_method_expression(caller, call)
        if call.has("forwards"):  # f(g()) passes all that g returns
            inner = self.program.lookup(*caller, call.arguments[0].chain.removesuffix("()"))
            counts = {_result_count(each.definition) for each in inner.symbols}
            if len(counts) == 1 and inner.symbols[0].definition.kind in _FUNCTIONS:
                given += counts.pop() - 1
            elif any(each.definition.parameters for each in target.symbols):
                return None
        arities = [arity_of(each.definition) for each in target.symbols]
        name = target.symbols[0].definition.name
        if not any(arity.takes(given) for arity in arities):
            return Fault("call", name, call.line, wrong_count(name, arities, given))
        if call.spreads() and not any(arity.is_open for arity in arities):
            return Fault("call", name, call.line, f"`{name}` is not variadic, but is given `...`.")
        return None

    def _callbacks(self, caller: Symbol, call: Call) -> Fault | None:
        """Whether each function that is passed has as many parameters as its place asks for."""
        target = self.program.lookup(*caller, call.chain)
        if len(target.symbols) != 1 or self._is_method_expression(caller, call):
            return None
        parameters = target.symbols[0].definition.parameters
        for parameter, argument in zip(parameters, call.arguments, strict=False):
            is_name = not argument.chain.endswith(("?", ")", ">"))
            if not is_name or not parameter.type.startswith("func("):
                continue
            symbols = self.program.lookup(*caller, argument.chain).symbols
            passed = [each.definition for each in symbols]
            paths = [each.path for each in (*symbols, *target.symbols)]
            if len(passed) == 1 and passed[0].kind == "function":
                wanted = parameter.type.removeprefix("func(").partition(")")[0]
                if "(" not in wanted and len(passed[0].parameters) != _item_count(wanted):
                    reason = f"`{passed[0].name}` is passed as `{parameter.type}`, which it is not."
                    certain = all(self._is_current(caller.path, each) for each in paths)
                    return Fault("call", passed[0].name, call.line, reason, certain)
        return None

    def _is_method_expression(self, caller: Symbol, call: Call) -> bool:
        """Whether it is written `Type.Method(value)`, with the receiver as an argument."""
        if call.receiver in ("", SELF):
            return False
        receiver = self.program.lookup(*caller, call.receiver)
        if receiver.instance or not any(each.definition.kind in TYPES for each in receiver.symbols):
            return False
        qualifier = call.receiver.rpartition(".")[0]
        return not qualifier or self.program.lookup(*caller, qualifier).kind == "module"

    def _literal(self, call: Call, target: Target) -> Fault | None:
        """A struct literal without keys must give every field."""
        if call.keywords or not call.arguments or len(target.symbols) > 1:
            return None
        path, struct = target.symbols[0]
        if struct.kind != "class" or struct.has("unparsed"):
            return None
        members = self.program.names(path).members(struct.name)
        fields = len(struct.bases) + sum(each.kind == "attribute" for each in members)
        if fields == len(call.arguments):
            return None
        given = len(call.arguments)
        reason = f"`{struct.name}` has {count(fields, 'field')}, but this literal gives {given}."
        return Fault("call", struct.name, call.line, reason)

    # Interfaces

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        if not self._is_built(symbol.path):
            return
        for call in symbol.definition.calls:
            if fault := self._callbacks(symbol, call):
                yield fault
            for wanted, chain in self._conversions(symbol, call):
                interface = _only_type(wanted)
                if interface is None or interface.definition.kind != "interface":
                    continue
                value = self._resolver.value(symbol, chain)
                owner = _only_type(value) if value.instance or chain == SELF else None
                if owner and owner != interface:
                    yield from self._unimplemented(symbol.path, owner, interface, call.line)

    def _conversions(self, user: Symbol, call: Call) -> Iterator[tuple[Target, str]]:
        """The type that each argument of a call must have, with the argument's chain."""
        known = [each for each in call.arguments if each.chain != "?"]
        if not known or call.spreads():
            return
        target = self._resolver.value(user, call.chain)
        if len(target.symbols) != 1:
            return
        callee = target.symbols[0]
        if call.has("literal"):
            for argument in known:
                if argument.keyword and callee.definition.kind == "class":
                    place = f"{call.chain}().{argument.keyword}"
                    yield self._resolver.value(user, place), argument.chain
        elif call.has("assigns") or (callee.definition.kind in TYPES and not target.instance):
            yield from ((target, argument.chain) for argument in known)
        elif callee.definition.kind in _FUNCTIONS and not self._is_method_expression(user, call):
            parameters = callee.definition.parameters
            if parameters and arity_of(callee.definition).takes(len(call.arguments)):
                for index, argument in enumerate(call.arguments):
                    written = parameters[min(index, len(parameters) - 1)].type
                    # A type parameter is local, so it is not among the names that are used.
                    if written.partition(".")[0] in callee.definition.names:
                        yield (
                            self.program.lookup(*callee, written.partition("[")[0]),
                            argument.chain,
                        )

    def _unimplemented(
        self, user: str, owner: Symbol, interface: Symbol, line: int
    ) -> Iterator[Fault]:
        start = f"`{owner.definition.name}` is used as `{interface.definition.name}`, but"
        for required in self._resolver.methods_of(interface):
            short = required.definition.short
            found = self.program.member(owner, short)
            if found.kind == "missing" and not self._is_on_an_alias(owner, short):
                reason = f"{start} has no method `{short}`."
            elif found.symbols and all(_differs(required.definition, d) for _, d in found.symbols):
                reason = f"{start} its `{short}` does not match `{required.definition.signature}`."
            else:
                continue
            if not self._may_be_generated(folder_of(owner.path)):
                certain = all(self._is_current(user, each.path) for each in (owner, required))
                name = f"{owner.definition.name}.{short}"
                yield Fault("unimplemented", name, line, reason, certain)


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")


def _only_type(target: Target) -> Symbol | None:
    """The type, unless it has variants for several platforms."""
    is_type = len(target.symbols) == 1 and target.symbols[0].definition.kind in TYPES
    return target.symbols[0] if is_type else None


def _results(call: Call, target: Target) -> Fault | None:
    """Whether the call's place takes as many values as the function returns."""
    wanted = re.search(r"values=(\d+)", call.flags)
    counts = [_result_count(each.definition) for each in target.symbols]
    if not wanted or int(wanted[1]) in counts:
        return None
    name = target.symbols[0].definition.name
    reason = f"`{name}` returns {count(counts[0], 'value')}, but this line takes {wanted[1]}."
    return Fault("call", name, call.line, reason)


def _result_count(function: Definition) -> int:
    text = function.returns
    if not text.startswith("("):
        return 1 if text else 0
    return _item_count(text[1:-1])


def _item_count(text: str) -> int:
    while (shorter := _BRACKETS.sub("_", text)) != text:
        text = shorter
    return text.count(",") + 1 if text else 0


def _differs(required: Definition, found: Definition) -> bool:
    """Whether a member surely is not the method that an interface asks for."""
    if found.kind != "method" or found.has("unparsed") or required.has("unparsed"):
        return False
    if arity_of(required) != arity_of(found) or _result_count(required) != _result_count(found):
        return True
    types = [(a.type, b.type) for a, b in zip(required.parameters, found.parameters, strict=True)]
    types.append((required.returns, found.returns))
    return any(a != b and _BASIC_TYPE.fullmatch(a) and _BASIC_TYPE.fullmatch(b) for a, b in types)
