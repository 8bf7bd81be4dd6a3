"""Rust: whether names are there and visible, calls and patterns fit, and impls are complete."""

import re
from collections.abc import Iterator
from typing import cast

from freshgraph.languages.arity import Arity, wrong_count
from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.program import Program
from freshgraph.languages.rust.generated import Generated, is_conditional, is_rewritten
from freshgraph.languages.rust.library import PARAMETERS_OF, UNIVERSAL_MEMBERS
from freshgraph.languages.rust.resolver import RustResolver, is_variant
from freshgraph.languages.rust.visibility import Visibility
from freshgraph.languages.target import Module, Symbol, Target
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF
from freshgraph.text import count

_FUNCTIONS = ("function", "method")
_MEANT_TO_FAIL = re.compile(r"(?:^|/)tests?/(?:.*/)?(?:ui|[\w-]*fail[\w-]*)/")
_NO_FUTURE = re.compile(r"|bool|String|[iu](?:\d+|size)|(?:Option|Vec|(?:\w+::)?Result)<.*")


class RustChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = cast(RustResolver, program.resolver("any.rs"))
        self._crates = self._resolver.crates
        self._visibility = Visibility(self._resolver)
        self._generated = Generated(program, self._resolver)

    def is_expected(self, path: str, line: int) -> bool:
        is_compile_test = _MEANT_TO_FAIL.search(path) is not None
        return is_compile_test or f"{path.removesuffix('.rs')}.stderr" in self.program.files

    def _fault_in(self, user: str, definer: str, fault: Fault) -> Fault | None:
        """A fault is certain only if the compiler reads both files as they are here."""
        if not self._crates.is_placed(user):
            return None
        return fault._replace(certain=self._crates.is_built_from_tree(user, definer))

    # Names that never existed

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        if not self.is_probable(user, use, missing):
            return False
        return not (missing.owner and use and self._generated.may_import_trait(user))

    def is_probable(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        path, definition = user
        home = missing.module or self._home(user)
        definer = missing.owner.path if missing.owner else home.place
        if not all(map(self._crates.is_placed, (path, definer))):
            return False
        if not self._crates.is_built_from_tree(path, definer):
            return False
        if any(map(is_rewritten, self._resolver.lineage(user))) and not definition.test:
            return False
        if use and self._is_a_token(user, use):
            return False
        if missing.owner:
            if missing.owner.definition.kind != "class" or not missing.name.isidentifier():
                return False
            return not self._generated.may_add_member(missing.owner, missing.name)
        if use and not use.receiver and not self._needs_a_definition(definition, use):
            return False
        return not self._generated.may_add_items(home)

    def _is_a_token(self, user: Symbol, use: Use) -> bool:
        """Whether it may stand in a macro call that does not take it for code, such as `quote!`."""
        has_macro = user.definition.has("expands") or user.definition.has("dynamic")
        return has_macro and not any(
            (call.name, call.line) == (use.name, use.line) for call in user.definition.calls
        )

    def _needs_a_definition(self, user: Definition, use: Use) -> bool:
        """Whether a bare name can be neither a crate, a macro, nor made by a macro or a pattern."""
        if user.has("expands") or any(each.guarded for each in user.uses_of(use.name)):
            return False
        if use.name[:1].isupper():
            return True
        return any((call.chain, call.line) == (use.name, use.line) for call in user.calls)

    def _home(self, user: Symbol) -> Module:
        return self._resolver.home(user.path, user.definition.name)

    # Names that are there

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        if imported.has("mod"):
            return None if target.found else self._absent_file(path, imported)
        user = self._resolver.home(path, imported.scope)
        names = [*imported.module.split("."), imported.name]
        for index in range(1, len(names) - (imported.name == "*")):
            start = imported._replace(module=".".join(names[:index]), name=names[index])
            module = self._resolver.start_of(path, start).module
            if module and (how := self._visibility.in_module(user, module, names[index])):
                fault = Fault("missing", names[index], imported.line, f"`{names[index]}` is {how}.")
                return self._fault_in(path, module.place, fault)
        return None

    def _absent_file(self, path: str, declared: Import) -> Fault | None:
        # `cfg` may leave a module to another build, and an attribute may say where it is.
        if declared.has("attributed") or declared.scope or not self._crates.is_placed(path):
            return None
        options = self._crates.places_of(path, declared)
        if any(
            each.startswith(("..", "/")) or lives_on(self.program, each, ()) for each in options
        ):
            return None
        if self._crates.may_generate(path, declared.bound):
            return None
        name = declared.bound
        return Fault("missing", name, declared.line, f"The module `{name}` has no file.")

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        if not use.receiver or not target.found:
            return None
        receiver = self._resolver.qualifier(user, use.receiver)
        if receiver.module:
            how = self._visibility.in_module(self._home(user), receiver.module, use.name)
            name, definer = use.name, receiver.module.place
        elif target.symbols and not self._has_rivals(user, use, target):
            members = self._meant(user, use, target)
            definer, first = (members or target.symbols)[0]
            name = first.name
            if not members:
                noun = "method" if use.kind == "call" else "field"
                reason = f"`{first.parent.rpartition('.')[2]}` has no {noun} `{use.name}`."
                return self._fault_in(user.path, definer, Fault("missing", name, use.line, reason))
            how = self._visibility.of_members(self._home(user), members)
        else:
            return None
        if not how or self._is_a_token(user, use):
            return None
        fault = Fault("missing", name, use.line, f"`{name}` is {how}.")
        return self._fault_in(user.path, definer, fault)

    def _meant(self, user: Symbol, use: Use, target: Target) -> list[Symbol]:
        """The members that a use can mean, since fields and methods are named apart."""
        fields = [each for each in target.symbols if _is_field(each.definition)]
        if use.kind == "call":
            return [each for each in target.symbols if each not in fields]
        line = self.program.text(user.path).split("\n")[use.line - 1]
        is_dotted = re.search(rf"(?<!\.)\.{re.escape(use.name)}\b(?! ?[(:!])", line)
        is_field = is_dotted and f"::{use.name}" not in line
        return fields if is_field or use.kind == "write" else list(target.symbols)

    def _has_rivals(self, user: Symbol, use: Use, target: Target) -> bool:
        """Whether a trait, a macro or `Deref` may offer another member of this name."""
        owner = self.program.owner(target.symbols[0])
        if owner is None or self._resolver.is_open(owner):
            return True
        if use.kind == "call" and use.name in UNIVERSAL_MEMBERS:
            return True
        if self._resolver.may_inherit(self._resolver.hierarchy(owner)[0], use.name):
            return True
        if self._meant(user, use, target) == list(target.symbols) and all(
            each.definition.has("pub") for each in target.symbols
        ):
            return False
        if use.kind == "call" and self._trait_methods(user, owner, use.name):
            return True
        return self._generated.may_add_member(owner, use.name)

    def _trait_methods(self, user: Symbol, owner: Symbol, name: str) -> list[Symbol]:
        methods = self._generated.trait_methods(owner, name)
        # The bounds of a type parameter or a `dyn` need no import.
        is_concrete = owner.definition.kind == "class"
        return self._generated.in_scope(user, methods) if is_concrete else methods

    # Calls, struct expressions and patterns

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if call.has("conditional") or any(
            each.definition.has("variadic") for each in target.symbols
        ):
            return None
        if any(is_rewritten(each) or each.has("unparsed") for _, each in target.symbols):
            return None
        functions = [each for each in target.symbols if each.definition.kind in _FUNCTIONS]
        if functions and not call.has("pattern") and not call.has("literal"):
            fault = self._arguments(caller, call, functions) or _result(call, functions)
        elif len(target.symbols) == 1 and not call.has("method"):
            fault = self._construction(caller, call, target.symbols[0])
        else:
            return None
        return fault and self._fault_in(caller.path, target.symbols[0].path, fault)

    def _arguments(self, caller: Symbol, call: Call, functions: list[Symbol]) -> Fault | None:
        given, first = len(call.arguments), functions[0].definition
        arities = [_arity(each, call) for _, each in functions]
        if Arity(given) in arities:
            return None
        if not call.receiver and self._is_shadowed(caller, call):
            return None
        if first.kind == "method" and self._may_mean_another(caller, call, functions):
            return None
        if min(arities).least < 0 or (call.has("method") and not any(map(_has_self, functions))):
            return Fault("call", first.name, call.line, f"`{first.name}` takes no `self`.")
        return Fault("call", first.name, call.line, wrong_count(first.name, arities, given))

    def _is_shadowed(self, caller: Symbol, call: Call) -> bool:
        """Whether a function inside the caller has the name, which it may use above that."""
        definitions = self.program.outline(caller.path).definitions
        return any(each.local and each.short == call.name for each in definitions)

    def _may_mean_another(self, caller: Symbol, call: Call, methods: list[Symbol]) -> bool:
        """Whether a trait may have a method of this name that takes these arguments."""
        owner = self.program.owner(methods[0])
        if owner is None or call.name in UNIVERSAL_MEMBERS:
            return True
        given = Arity(len(call.arguments))
        if any(
            _arity(each, call) == given for _, each in self._trait_methods(caller, owner, call.name)
        ):
            return True
        is_inherent = owner.definition.kind == "class" and not methods[0].definition.bases
        if is_inherent and not call.has("method"):
            return False
        return self._resolver.may_inherit(self._resolver.hierarchy(owner)[0], call.name)

    def _construction(self, caller: Symbol, call: Call, made: Symbol) -> Fault | None:
        path, definition = made
        name = definition.name
        if not is_variant(definition) and definition.kind != "class":
            return None
        if definition.has("enum") or definition.has("union"):
            return None
        if definition.has("tuple"):
            wanted, given = len(definition.parameters), len(call.arguments)
            is_open = call.has("rest") and given < wanted
            if call.has("literal") or call.keywords or given == wanted or is_open:
                return None
            reason = f"`{name}` has {count(wanted, 'field')}, but is given {given} here."
            return Fault("call", name, call.line, reason)
        if not call.has("literal") and not call.has("pattern"):
            return None
        if is_variant(definition):
            fields = [each.name for each in definition.parameters]
            if unknown := [each for each in call.keywords if each not in fields]:
                return Fault("call", name, call.line, f"`{name}` has no field `{unknown[0]}`.")
        else:
            members = [each for each in self.program.names(path).members(name) if _is_field(each)]
            for key in call.keywords:
                if all(each.short != key for each in members):
                    line = self.program.line_with(caller, key, call.line)
                    return Fault(
                        "missing", f"{name}.{key}", line, f"`{name}` has no field `{key}`."
                    )
            fields = [each.short for each in members if not is_conditional(each)]
        lacking = [each for each in fields if each not in call.keywords]
        if lacking and not call.has("rest"):
            return Fault("call", name, call.line, f"`{name}` needs the field `{lacking[0]}`.")
        return None

    # Traits

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        path, block = symbol
        if reason := self._unexpected_parameters(symbol):
            yield Fault("unimplemented", block.name, block.line, reason)
        if block.kind != "impl" or not block.bases or block.has("negative"):
            return
        traits = self.program.lookup(path, block, block.bases[0]).symbols
        if len(traits) != 1 or traits[0].definition.kind != "interface":
            return
        parts = block, traits[0].definition
        if not any(is_rewritten(each) or each.has("unparsed") for each in parts):
            for fault in self._differences(symbol, traits[0]):
                if placed := self._fault_in(path, traits[0].path, fault):
                    yield placed

    def _unexpected_parameters(self, function: Symbol) -> str:
        """Why a test, or a method of a standard trait, cannot be called as it will be."""
        path, definition = function
        if definition.kind not in _FUNCTIONS or not self._crates.is_placed(path):
            return ""
        if is_rewritten(definition) or definition.has("variadic") or definition.has("unparsed"):
            return ""
        given = len(definition.parameters)
        if "test" in definition.decorators and not self.program.names(path).imports("test"):
            return f"The test `{definition.short}` cannot take arguments." if given else ""
        for base in definition.bases:
            trait = base.rpartition(".")[2]
            wanted = PARAMETERS_OF.get(f"{trait}::{definition.short}", given)
            if wanted != given and self._resolver.is_standard(function, base):
                return (
                    f"`{trait}::{definition.short}` has {count(wanted, 'parameter')}, not {given}."
                )
        return ""

    def _differences(self, impl: Symbol, trait: Symbol) -> Iterator[Fault]:
        block, name = impl.definition, trait.definition.short
        given = self._items_of(impl, block.parent)
        offered = self._items_of(trait, trait.definition.name)
        for required in offered if not block.has("dynamic") else ():
            is_needed = required.has("bodiless") and not is_conditional(required)
            # An `impl` for a type with no size may leave out what asks for one.
            is_needed = is_needed and "Self: Sized" not in required.signature
            if is_needed and all(each.short != required.short for each in given):
                reason = f"`{block.parent}` does not implement `{name}::{required.short}`."
                yield Fault("unimplemented", required.name, block.line, reason)
        for item in given if not trait.definition.has("dynamic") else ():
            twins = [each for each in offered if each.short == item.short]
            if is_rewritten(item) or any(map(is_rewritten, twins)):
                continue
            if not twins:
                yield Fault("missing", item.name, item.line, f"`{name}` has no `{item.short}`.")
            elif not any(_may_match(item, each) for each in twins):
                reason = f"`{item.name}` does not match `{twins[0].signature}`."
                yield Fault("unimplemented", item.name, item.line, reason)

    def _items_of(self, holder: Symbol, parent: str) -> list[Definition]:
        path, block = holder
        return [
            each
            for each in self.program.names(path).members(parent)
            if block.line <= each.line <= block.end
            and each.kind != "impl"
            and (block.kind != "impl" or each.kind == "type" or each.bases == block.bases)
        ]


def _is_field(definition: Definition) -> bool:
    is_constant = re.search(r"\b(?:const|static) \w+ ?:", definition.signature)
    return definition.kind == "attribute" and not is_variant(definition) and not is_constant


def _has_self(function: Symbol) -> bool:
    parameters = function.definition.parameters
    return bool(parameters) and re.split(r"[ &]", parameters[0].name)[-1] == SELF


def _arity(function: Definition, call: Call) -> Arity:
    return Arity(len(function.parameters) - call.has("method"))


def _may_match(one: Definition, other: Definition) -> bool:
    if one.has("variadic") or other.has("variadic"):
        return True
    return len(one.parameters) == len(other.parameters)


def _result(call: Call, functions: list[Symbol]) -> Fault | None:
    """Whether the result is used as if the function were async, or were not."""
    name = functions[0].definition.name
    if call.has("tried") and all(each.has("async") for _, each in functions):
        return Fault("call", name, call.line, f"`{name}` is async, but is not awaited before `?`.")
    is_plain = all(not f.has("async") and _NO_FUTURE.fullmatch(f.returns) for _, f in functions)
    if call.has("awaited") and is_plain:
        return Fault("call", name, call.line, f"`{name}` is not async, but is awaited.")
    return None
