"""Whether Python code fits together."""

import re
import sys
from collections.abc import Iterator

from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.program import Program
from freshgraph.languages.python import modules
from freshgraph.languages.python.call_checks import check_call, overrides_that_refuse
from freshgraph.languages.python.frameworks.pydantic import has_default, is_model
from freshgraph.languages.python.signatures import constructor_parameters
from freshgraph.languages.target import Module, Symbol, Target
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.outline import Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF, SUPER
from freshgraph.paths import ancestors, base_name, folder_of, join, stem_of
from freshgraph.text import some, word_set

# A comment that tells a checker to accept a missing name, or a call that does not fit.
_SILENCED = re.compile(
    r"# *(?:(?:type|ty|pyright): *ignore(?:$| |\[.*(?:attr|call|import|name|argument|unresolved))"
    r"|(?i:noqa)(?:$| |:.*F82)|pylint: *disable=.*(?:no-member|undefined|no-name|import-error))"
)
# Names that Python 2, a class body or a common host of scripts provides.
_AMBIENT = word_set("""
    StandardError basestring buffer cmp display execfile file get_ipython intern long ngettext
    raw_input reduce reload reveal_type unichr unicode xrange
""")
_INCOMPLETE = re.compile(r"Mixin|Base|Abstract|Protocol")
_NARROWING = frozenset({"cast", "hasattr", "isinstance", "issubclass", "setattr", "type"})
_ALIKE = 0.75  # of two names
_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.cfg", "setup.py", "Pipfile")


class PythonChecks(Checks):
    def _is_silenced(self, path: str, line: int) -> bool:
        lines = self.program.text(path).split("\n")[line - 1 : line]
        return any(_SILENCED.search(text) for text in lines)

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        if target.found and not imported.has("root"):
            return None
        if modules.module_named(self.program, path, imported.module):
            return None
        if name := modules.absent_module(self.program, path, imported.module):
            reason = f"There is no module `{imported.module}`: no file for `{name}` is in git."
        elif meant := self._misspelt_package(path, imported):
            reason = f"There is no package `{imported.module}`, but there is `{meant}`."
            line = self._line_of_module(path, imported)
            return Fault("missing", imported.module, line, reason, certain=False)
        elif untracked := self._untracked(path, imported.module):
            reason = f"`{untracked}` was never added to git."
        else:
            return None
        if modules.may_make_modules(self.program, path) or self._is_silenced(path, imported.line):
            return None
        return Fault("missing", imported.module, self._line_of_module(path, imported), reason)

    def _line_of_module(self, path: str, imported: Import) -> int:
        """The names of an import in brackets stand below it."""
        lines = self.program.text(path).split("\n")[: imported.line]
        numbers = (n for n in range(len(lines), 0, -1) if imported.module in lines[n - 1])
        return next(numbers, imported.line)

    def _misspelt_package(self, path: str, imported: Import) -> str:
        """The file's own package, if an import names one nearly like it, and what that has."""
        top, dot, rest = imported.module.partition(".")
        packages = [f for f in ancestors(path) if join(f, "__init__.py") in self.program.files]
        own = base_name(packages[-1]) if packages else ""
        if not (top and own) or own[0] != top[0] or top in sys.stdlib_module_names:
            return ""
        from difflib import SequenceMatcher

        if SequenceMatcher(None, top, own).ratio() < _ALIKE:
            return ""
        meant = imported._replace(module=own + dot + rest, flags="")
        if not (rest or imported.name) or not self.program.imported(path, meant).found:
            return ""
        return "" if self._is_declared(path, top) else own

    def _is_declared(self, path: str, package: str) -> bool:
        """Whether a manifest around a file names a package."""
        wanted = re.compile(rf"(?i)(?<![\w.-]){re.escape(package)}\b(?!:)")
        manifests = (join(folder, file) for folder in ancestors(path) for file in _MANIFESTS)
        return any(wanted.search(self.program.text(each)) for each in manifests)

    def _untracked(self, path: str, dotted: str) -> str:
        """The file on disk that an import of the index's code finds, though git lacks it."""
        if (
            self.program.tree.label != "staged"
            or dotted.partition(".")[0] in sys.stdlib_module_names
        ):
            return ""
        for folder in ancestors(path):
            if join(folder, "__init__.py") in self.program.files:
                continue
            for ending in (".py", "/__init__.py"):
                file = join(folder, dotted.replace(".", "/") + ending)
                if (
                    self.program.tree.repo.root / file
                ).is_file() and file not in self.program.files:
                    return "" if lives_on(self.program, file, ()) else file
        return ""

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        fault = check_call(self.program, caller, call, target)
        fault = fault or self._abstract_call(caller, call, target)
        if fault is None or self._is_silenced(caller.path, call.line):
            return None
        # In a call of several lines, a keyword that is refused has a line of its own.
        for keyword in call.keywords:
            if fault.reason.endswith(f"has no parameter `{keyword}`."):
                fault = fault._replace(line=self.program.line_with(caller, keyword, call.line))
        return None if self._is_silenced(caller.path, fault.line) else fault

    # Names that never existed

    def is_required_field(self, field: Symbol) -> bool:
        owner, definition = self.program.owner(field), field.definition
        if owner is None or not definition.returns or "ClassVar" in definition.returns:
            return False
        if is_model(self.program, owner):
            return not definition.short.startswith("_") and not has_default(definition)
        parameters = constructor_parameters(self.program, owner) or []
        is_generated = not self.program.member(owner, "__init__").symbols
        return is_generated and any(p.required and p.name == definition.short for p in parameters)

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        name = missing.name
        if user.path.endswith(".pyi") or name.startswith("__") or (use and use.kind == "type"):
            return False
        imports = [] if use else self.program.outline(user.path).imports
        lines = [use.line] if use else [each.line for each in imports if each.name == name]
        if any(self._is_silenced(user.path, line) for line in lines):
            return False
        if missing.module:
            return self._is_closed_module(user.path, missing.module, name)
        if missing.owner:
            return use is not None and self._is_closed_class(user, use, missing.owner)
        # The first iterable of a comprehension sees the names of the class around it.
        if self.program.names(user.path).called(name):
            return False
        return name not in _AMBIENT and not self._is_run_by_a_host(user)

    def is_probable(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        """A call on `self` in a class that nothing calls, as when a registry loads it by name."""
        if use is None or missing.owner is None or (use.receiver, use.kind) != (SELF, "call"):
            return False
        owner = missing.owner.definition
        if "__" in use.name or self._is_silenced(user.path, use.line):
            return False
        return bool(owner.bases) and not _INCOMPLETE.search(owner.short)

    def _is_closed_module(self, path: str, module: Module, name: str) -> bool:
        if not module.files or modules.may_make_modules(self.program, module.place):
            return False
        if stem_of(module.place) == "__init__":
            return not modules.may_be_built(self.program, module, name)
        if join(folder_of(module.place), "__init__.py") in self.program.files:
            return True
        # A lone file, such as `celery.py`, may only share its name with the library that is meant.
        return path != module.place and not self._is_declared(path, stem_of(module.place))

    def _is_closed_class(self, user: Symbol, use: Use, owner: Symbol) -> bool:
        if "__" in use.name:  # a mangled private name
            return False
        for setter, _ in self.program.names(owner.path).uses_of("setattr"):
            if setter.parent != owner.definition.name:  # it may fill instances from outside
                return False
        if self._is_read_from_class(user, use.receiver):
            return False
        if use.receiver == SUPER:
            return False  # a subclass may put a mixin there
        if use.receiver != SELF:
            return _NARROWING.isdisjoint(user.definition.names)
        family = [owner, *self.program.descendants(owner)]
        return not _INCOMPLETE.search(owner.definition.short) and any(map(self._is_used, family))

    def _is_read_from_class(self, user: Symbol, chain: str) -> bool:
        """Whether it is like `User.team`, which is a descriptor and not what instances hold."""
        holder = self.program.lookup(*user, chain.rpartition(".")[0])
        if chain.startswith(f"{SELF}.") or chain.endswith("()") or holder.instance:
            return False
        return any(each.definition.kind == "class" for each in holder.symbols)

    def _is_used(self, owner: Symbol) -> bool:
        """Whether a class is complete: it is called, or a framework makes its instances."""
        return is_called(self.program, owner) or self.program.ancestors(owner)[1]

    def _is_run_by_a_host(self, user: Symbol) -> bool:
        """Whether a tool may run the file with names of its own, as Sphinx and gunicorn do."""
        in_package = join(folder_of(user.path), "__init__.py") in self.program.files
        is_settings = re.search(r"conf|settings", user.path) is not None
        return is_settings and (not in_package or "settings" in folder_of(user.path))

    # Abstract methods

    def _abstract_call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        """A call, by its name, of a class that has an abstract method of its own."""
        if len(target.symbols) != 1 or target.instance or call.has("expected"):
            return None
        path, owner = symbol = target.symbols[0]
        if owner.kind != "class" or owner.short != call.name or owner.has("conditional"):
            return None
        lacking = [
            each for each in self.program.names(path).members(owner.name) if each.has("abstract")
        ]
        if not lacking or not any(map(_is_interface, (symbol, *self.program.ancestors(symbol)[0]))):
            return None
        # `__new__` may pick a subclass, and a test may empty the set of abstract methods.
        if self.program.member(
            symbol, "__new__"
        ).found or "__abstractmethods__" in self.program.text(caller.path):
            return None
        reason = f"`{owner.name}` cannot be called, since `{lacking[0].short}` is abstract."
        return Fault("unimplemented", lacking[0].name, call.line, reason)

    def definition(self, symbol: Symbol) -> Iterator[Fault]:
        yield from self._unimplemented(symbol)
        for each in self.program.names(symbol.path).members(symbol.definition.name):
            if each.local:
                yield from self._unimplemented(Symbol(symbol.path, each))

    def inside(self, symbol: Symbol, touched: set[str]) -> Iterator[Fault]:
        if symbol.definition.short in touched:
            yield from overrides_that_refuse(self.program, symbol)
        yield from self._stale_keys(symbol, touched)

    def _stale_keys(self, user: Symbol, touched: set[str]) -> Iterator[Fault]:
        """A key that a `TypedDict` lost, as a string in code that names the class."""
        for whole in sorted(each for each in touched if "." in each):
            name, _, key = whole.rpartition(".")
            if name not in user.definition.names or key not in user.definition.strings:
                continue
            owners = self.program.lookup(*user, name).symbols
            if owners and not any(self.program.member(each, key).found for each in owners):
                reason = f"`{name}` has no key `{key}`, which is still written here."
                line = self.program.line_with(user, key)
                yield Fault("string", whole, line, reason, certain=False)

    def _unimplemented(self, symbol: Symbol) -> Iterator[Fault]:
        owner = symbol.definition
        if owner.kind != "class" or not owner.bases or owner.decorators or _is_interface(symbol):
            return
        ancestors, has_foreign = self.program.ancestors(symbol)
        if has_foreign or any(self.program.outline(each.path).problem for each in ancestors):
            return
        if any(
            each.has("abstract") for each in self.program.names(symbol.path).members(owner.name)
        ):
            return
        lacking = [each for each in self._required(ancestors) if self._inherits(symbol, each)]
        if not lacking:
            return
        # Python objects only when such a class is called, and never to a protocol's stub.
        enforced = any(map(_is_interface, ancestors)) and lacking[0].definition.has("abstract")
        certain = enforced and is_called(self.program, symbol)
        heirs = self.program.heirs_seen_from(symbol.path, symbol)
        if certain or not (heirs or _INCOMPLETE.search(owner.short)):
            names = [f"`{each.definition.name}`" for each in lacking]
            reason = f"`{owner.name}` does not implement {some(names)}."
            if enforced or not lacking[0].definition.has("abstract"):
                yield Fault(
                    "unimplemented", lacking[0].definition.name, owner.line, reason, certain
                )

    def _required(self, ancestors: list[Symbol]) -> list[Symbol]:
        required = []
        for path, ancestor in ancestors:
            is_protocol = any(base.endswith("Protocol") for base in ancestor.bases)
            is_protocol = is_protocol and not self.program.ancestors(Symbol(path, ancestor))[0]
            for member in self.program.names(path).members(ancestor.name):
                is_stub = is_protocol and member.kind == "method" and not member.has("acts")
                if member.has("abstract") or (is_stub and member.returns not in ("", "None")):
                    required.append(Symbol(path, member))
        return sorted(required, key=lambda each: not each.definition.has("abstract"))

    def _inherits(self, owner: Symbol, member: Symbol) -> bool:
        meant = self.program.member(owner, member.definition.short).symbols
        return bool(meant) and meant[-1] == member


def is_called(program: Program, owner: Symbol) -> bool:
    name = owner.definition.short
    if owner.definition.local:  # an outline has no uses of local names
        holder = program.outline(owner.path).holder(owner.definition)
        rest = "\n".join(program.text(owner.path).split("\n")[owner.definition.end : holder.end])
        return re.search(rf"(?<![\w.]){name}\(", rest) is not None and "aises" not in rest
    for path in program.mentioning([name], owner.path):
        for user, use in program.names(path).uses_of(name):
            calls = (c for c in user.calls if (c.chain, c.line) == (use.chain, use.line))
            is_meant = any(not c.has("expected") and not c.has("guarded") for c in calls)
            if is_meant and program.resolve(path, user, use).holds(owner):
                return True
    return False


def _is_interface(symbol: Symbol) -> bool:
    """Whether a class says that it is abstract."""
    bases = {base.rpartition(".")[2] for base in symbol.definition.bases}
    return symbol.definition.has("abc") or not bases.isdisjoint(("ABC", "Protocol"))
