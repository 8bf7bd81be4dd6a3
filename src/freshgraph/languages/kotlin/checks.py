"""Kotlin: whether names are there and visible, and calls fit."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import cast

from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.java.build import NOT_COMPILED, Build
from freshgraph.languages.java.resolver import is_kotlin
from freshgraph.languages.kotlin.arguments import misfit
from freshgraph.languages.kotlin.inheritance import Inheritance
from freshgraph.languages.kotlin.resolver import KotlinResolver
from freshgraph.languages.kotlin.types import Types
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Import, Parameter, Use
from freshgraph.outline.calls import Argument, Call
from freshgraph.outline.model import SELF, SUPER
from freshgraph.paths import nearest, stem_of

_FUNCTIONS = ("function", "method")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_SHARES_INTERNALS = re.compile(r"friend|associateWith|srcDir|sourceDir")
# The source sets of other platforms have further default imports, such as `js`.
_OTHER_PLATFORM = re.compile(r"src/(?!android|common|desktop|jvm)\w+(?:Main|Test)/")
_NEVER_CALLED = re.compile(r"(?:Boolean|Int|Long|String|(?:Mutable)?(?:List|Map|Set)<.*>)\??")


class KotlinChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = cast(KotlinResolver, program.resolver("Any.kt"))
        self._build = Build(program)
        self._types = Types(self._resolver)
        self._inheritance = Inheritance(program, self._resolver)

    def is_expected(self, path: str, line: int) -> bool:
        return NOT_COMPILED.search(path) is not None

    # Names

    def may_be_narrowed(self, user: Symbol, use: Use) -> bool:
        return self._is_narrowed(user, use.receiver) or not self._resolver.is_exact(
            user, use.receiver
        )

    def _is_narrowed(self, user: Symbol, receiver: str) -> bool:
        """Whether a smart cast may have changed the type of a link of the chain."""
        for key, chain in user.definition.fields.items():
            if not key.startswith("<is") or chain == "?":
                continue
            # After a cast of `this`, any bare name may be a member of the new type.
            if chain == SELF or chain.endswith(".this"):
                return True
            if _without_key(receiver).startswith(_without_key(chain)):
                return True
        return False

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        name, outline = missing.name, self.program.outline(user.path)
        if outline.problem or "src/" not in user.path:
            return False
        if use and (
            self._starts_a_package(user, use) or _defines_locally(self.program, user, name)
        ):
            return False
        if use and not all(level.is_closed for level in self._resolver.levels(user, use.chain)):
            # A receiver's nested classes are out of reach, but a base's are not.
            bases = self._resolver.levels(user, name)
            if use.kind != "type" or not all(level.is_closed for level in bases):
                return False
        if missing.owner:
            return not self._build.generates_for(user.path)
        if not missing.module and _OTHER_PLATFORM.search(user.path):
            return False
        packages = [outline.package, *(each.module for each in outline.imports if each.name == "*")]
        for package in [missing.module.place] if missing.module else packages:
            near = [
                *self._resolver.top_level(package),
                *map(stem_of, self._resolver.files_of(package)),
            ]
            is_class = name[:1].isupper()
            if self._build.may_add_class(user.path, package, name, near if is_class else []):
                return False
        return True

    def _starts_a_package(self, user: Symbol, use: Use) -> bool:
        """Whether it is the `org` of `org.other.Thing`."""
        if use.kind == "call" or not use.name.islower():
            return False
        qualified = re.compile(rf"{re.escape(use.chain)}\.(?:\w+\.\w|[A-Z])")
        return any(qualified.match(each.chain) for each in user.definition.uses)

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        user = Symbol(path, self.program.outline(path).module)
        return self._hidden(user, list(target.symbols), imported.line)

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        wanted = self._wanted(use, list(target.symbols))
        if not target.symbols or any(self._sees(user, each) for each in wanted):
            return None
        options = self._all_options(user, use.chain)
        if options is None or use.receiver == SUPER or self._is_narrowed(user, use.receiver):
            return None
        return self._hidden(user, self._wanted(use, options), use.line)

    def _wanted(self, use: Use, symbols: list[Symbol]) -> list[Symbol]:
        """Those of some namesakes that a use of this kind can mean."""
        if use.kind != "call":
            return symbols
        functions = [each for each in symbols if each.definition.kind in (*_FUNCTIONS, *TYPES)]
        values = (each for each in symbols if each not in functions)
        return functions if all(map(self._is_never_called, values)) else symbols

    def _all_options(self, user: Symbol, chain: str) -> list[Symbol] | None:
        """All that a chain's last name can mean; None if there may be more."""
        receiver, _, name = chain.rpartition(".")
        levels = self._resolver.levels(user, chain)
        options = list(dict.fromkeys(each for level in levels for each in level.symbols))
        if any(each.definition.kind in TYPES for each in options) and name[:1].isupper():
            levels = [level for level in levels if level.symbols][:1]
        if not all(level.is_closed for level in levels):
            return None
        if _defines_locally(self.program, user, name) or not self._resolver.is_exact(
            user, receiver
        ):
            return None
        return options

    def _hidden(self, user: Symbol, options: list[Symbol], line: int) -> Fault | None:
        if not options or any(self._sees(user, each) for each in options):
            return None
        definition = options[0].definition
        access = next(word for word in ("private", "protected", "internal") if definition.has(word))
        name = definition.parent if definition.has("constructor") else definition.name
        subject = f"This constructor of `{name}`" if definition.has("constructor") else f"`{name}`"
        return Fault("missing", name, line, f"{subject} is {access}.")

    def _sees(self, user: Symbol, member: Symbol) -> bool:
        path, definition = member
        if not any(map(definition.has, ("private", "protected", "internal"))):
            return True
        if (
            "INVISIBLE_" in self.program.text(user.path)
            or "lombok" in self.program.outline(path).flags
        ):
            return True
        if definition.has("private"):
            # A class sees into its companion.
            holder = re.sub(r"\.Companion$", "", definition.parent)
            is_inside = f"{user.definition.name}.".startswith(
                f"{holder}."
            ) or self._is_in_companion(member)
            return path == user.path and (
                is_inside or not holder or user.definition.kind == "module"
            )
        if definition.has("internal"):
            return not self._is_another_module(user.path, path)
        return self._may_be_heir(user, member)

    def _is_in_companion(self, member: Symbol) -> bool:
        return any(each.has("companion") for each in self._resolver.lineage(member)[1:2])

    def _is_another_module(self, user: str, definer: str) -> bool:
        builds = [nearest(self.program.files, path, *_BUILD_FILES) for path in (user, definer)]
        if None in builds or builds[0] == builds[1]:
            return False
        # A build can make two modules friends, or compile the files of one into another.
        return not self._build.mentions(_SHARES_INTERNALS)

    def _may_be_heir(self, user: Symbol, member: Symbol) -> bool:
        if (
            member.path == user.path
            or not is_kotlin(member.path)
            or user.definition.kind == "module"
        ):
            return True
        if any(value.startswith("base:") for value in user.definition.fields.values()):
            return True
        holders = set(self._resolver.around(member))
        for each in self._resolver.around(user):
            ancestors = self._resolver.hierarchy(each)[0]
            if holders.intersection(ancestors) or not all(
                map(self._resolver.has_known_bases, ancestors)
            ):
                return True
        return False

    # Calls

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if call.has("partial") or call.has("anonymous"):
            return None
        options = self._all_options(caller, call.chain)
        is_certain = options is not None and not self._is_narrowed(caller, call.receiver)
        # A library may have an overload, but hardly of a name that we seem to have coined.
        if not is_certain and (call.name.islower() or call.receiver == SUPER):
            return None
        functions = self._callables(call, options or list(target.symbols))
        if not functions or any(each.definition.has("unparsed") for each in functions):
            return None
        if not is_certain and any(each.definition.has("override") for each in functions):
            return None
        is_half = any(each.definition.has("actual") for each in functions)
        if is_half and not any(each.definition.has("expect") for each in functions):
            return None  # the half that we do not see has the defaults
        first = functions[0].definition
        name = first.parent if first.has("constructor") else first.name
        reasons = [
            misfit(name, self._parameters(each, functions), call, self._refusal(caller, each))
            for each in functions
        ]
        fitting = [each for each, reason in zip(functions, reasons, strict=True) if not reason]
        if fitting:
            is_checked = is_certain and not call.has("delegates")
            return (
                self._hidden(caller, fitting, call.line)
                if is_checked and self._is_own_row(caller, functions)
                else None
            )
        reason = (
            reasons[0]
            if len(set(reasons)) == 1
            else f"No overload of `{name}` takes these arguments."
        )
        return Fault("call", name, call.line, reason, is_certain)

    def _refusal(self, caller: Symbol, function: Symbol) -> Callable[[Parameter, Argument], bool]:
        def refuses(parameter: Parameter, argument: Argument) -> bool:
            if not is_kotlin(function.path):
                return False
            wanted = self._types.written(function, parameter.type)
            if wanted == UNKNOWN or self._is_narrowed(caller, argument.chain):
                return False
            return self._types.are_disjoint(self._types.held(caller, argument.chain), wanted)

        return refuses

    def _is_own_row(self, caller: Symbol, functions: list[Symbol]) -> bool:
        """Whether a hidden overload is left to the call, as the use of the name is in order."""
        return any(f.definition.has("constructor") or self._sees(caller, f) for f in functions)

    def _callables(self, call: Call, options: list[Symbol]) -> list[Symbol]:
        """The functions and constructors among them; none if something else can be called too."""
        functions = []
        for option in options:
            path, definition = option
            if definition.kind in _FUNCTIONS:
                functions.append(option)
            elif definition.kind == "class" and not self._has_invoke(option):
                members = self.program.names(path).definitions(definition.short, definition.name)
                declared = [
                    each for each in members if each.has("constructor") and not each.has("compact")
                ]
                if definition.has("record") or not declared:
                    declared.append(
                        definition._replace(flags="constructor", parent=definition.name)
                    )
                functions += (Symbol(path, each) for each in declared)
            elif definition.kind in TYPES or not self._is_never_called(option):
                return []
        return functions

    def _has_invoke(self, owner: Symbol) -> bool:
        """Whether calling the class's name may be something other than its constructor."""
        if owner.definition.has("object") or owner.definition.has("unparsed"):
            return True
        if "lombok" in self.program.outline(owner.path).flags or owner.definition.has("expect"):
            return True
        members = self.program.names(owner.path).members(owner.definition.name)
        companions = [each for each in members if each.has("companion")]
        if not companions:
            return False
        if any(each.bases for each in companions):
            return True
        return bool(self._resolver.in_class(owner, "invoke").symbols) or self._has_invoke_extension

    @cached_property
    def _has_invoke_extension(self) -> bool:
        paths = self.program.mentions.defining("invoke")
        defined = (each for path in paths for each in self.program.names(path).called("invoke"))
        return any(each.has("extension") for each in defined)

    def _is_never_called(self, value: Symbol) -> bool:
        if self._has_invoke_extension:
            return False
        if _NEVER_CALLED.fullmatch(value.definition.returns):
            return True
        held = self._resolver.value(value, value.definition.result or "?")
        if held.kind == "wrapped" or held.element is None:
            return held.kind == "wrapped"
        invoke = self._resolver.in_class(held.element, "invoke")
        return invoke.is_closed and not invoke.symbols

    def _parameters(self, function: Symbol, namesakes: list[Symbol]) -> list[Parameter]:
        """With the defaults that an override or an `actual` takes from its declaration."""
        parameters = function.definition.parameters
        others = [each.definition for each in namesakes]
        if function.definition.has("override"):
            for owner in self._resolver.hierarchy(self._resolver.around(function)[0])[0]:
                others += (
                    m for _, m in self._resolver.own_members(owner, function.definition.short)
                )
        elif not function.definition.has("actual"):
            return parameters
        lists = [each.parameters for each in others if len(each.parameters) == len(parameters)]
        return [
            each._replace(default=max(other[index].default for other in lists))
            for index, each in enumerate(parameters)
        ]

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        return self._inheritance.faults(symbol)


def _without_key(chain: str) -> str:
    return re.sub(r"^<[\d/]+>\.", "", chain)


def _defines_locally(program: Program, user: Symbol, name: str) -> bool:
    return any(each.local and each.short == name for each in program.outline(user.path).definitions)
