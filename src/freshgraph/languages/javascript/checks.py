"""Whether TypeScript and JavaScript fit together.

TypeScript is held to what its compiler demands. JavaScript is held only to what fails when it runs.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from freshgraph.languages.checks import Checks, Fault
from freshgraph.languages.javascript import overrides, promises, shapes
from freshgraph.languages.javascript.absent_files import is_absent
from freshgraph.languages.javascript.breaks import is_declared_elsewhere
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.javascript.narrowing import may_be_narrowed
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.javascript.typecheck.checker import Checker
from freshgraph.languages.javascript.values import is_declaration_file
from freshgraph.languages.program import Program
from freshgraph.languages.target import Module, Symbol, Target
from freshgraph.outline import Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.name_index import words_of
from freshgraph.paths import folder_of, stem_of

_EXCUSE = re.compile(r"@ts-(?:expect-error|ignore)")
_UNCHECKED = re.compile(r"^\s*// ?@ts-nocheck", re.MULTILINE)
_DECLARES_GLOBALS = re.compile(r"/\* ?globals? |eslint-env |no-undef|/// <reference ")
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]")
_AUTO_IMPORTS = re.compile(r'"(?:nuxt|nitro(?:pack)?|wxt|[\w@/-]*auto-?import[\w-]*)"')


class JavaScriptChecks(Checks):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._files = ScriptFiles(program)

    # Imports

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        if target.found or not is_absent(self.program, self._files, path, imported.module):
            return None
        # The compiler's row, and so the comment that excuses it, is where the module is named.
        lines = self.program.text(path).split("\n")[imported.line - 1 :]
        rows = enumerate(lines, imported.line)
        line = next((number for number, text in rows if imported.module in text), imported.line)
        reason = f"`{imported.module}` names no file that git tracks."
        return Fault("missing", imported.module, line, reason)

    # Uses

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        if target.kind == "foreign":
            fault = promises.member_of_promise(self.program, user, use)
            return fault if fault and not self.may_be_narrowed(user, use) else None
        if use.receiver and target.symbols and use.name != "constructor":
            getters = [s for s in target.symbols if _is_getter(s) and use.kind != "write"]
            return self._hidden(user, getters or list(target.symbols), use.line)
        return None

    def _hidden(self, user: Symbol, members: list[Symbol], line: int) -> Fault | None:
        for word in ("private", "protected"):
            if is_typed(user.path) and all(each.definition.has(word) for each in members):
                owner = self.program.owner(members[0])
                if owner and not self._may_see(user, owner, word):
                    name = members[0].definition.name
                    return Fault("missing", name, line, f"`{name}` is {word}.")
        return None

    def _may_see(self, user: Symbol, owner: Symbol, visibility: str) -> bool:
        around = self.program.owner(user)
        if around and around.key == owner.key:
            return True
        if visibility == "private":
            return False
        if any(each.name == "this" for each in user.definition.parameters):
            return True
        if any(self._local_classes(user)):
            return True
        if around is None:
            return False
        ancestors, has_foreign = self.program.ancestors(around)
        return has_foreign or any(each.key == owner.key for each in ancestors)

    def may_be_narrowed(self, user: Symbol, use: Use) -> bool:
        return bool(use.receiver) and may_be_narrowed(self.program, user, use.receiver)

    # Calls

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        if call.has("excused") or call.has("instanceof"):
            return None
        fault = promises.misused_result(self.program, caller, call, target)
        if fault is None or not call.receiver:
            return fault
        owner = self.program.owner(target.symbols[0])
        if owner and is_declared_elsewhere(self.program, owner, call.name):
            return None
        if may_be_narrowed(self.program, caller, call.receiver) and self._is_overridden(target):
            return None
        return fault

    def _is_overridden(self, target: Target) -> bool:
        member = target.symbols[0]
        owner = self.program.owner(member)
        resolver = self.program.resolver(member.path)
        heirs = self.program.descendants(owner) if owner else []
        return any(resolver.own_members(heir, member.definition.short) for heir in heirs)

    # Definitions

    def definition(self, symbol: Symbol) -> Iterable[Fault]:
        classes = [symbol] if symbol.definition.kind == "class" else self._local_classes(symbol)
        for each in classes:
            yield from shapes.unimplemented(self.program, each)
            yield from overrides.misfits(self.program, each, self._types.refuses_promise)

    def inside(self, symbol: Symbol, touched: set[str]) -> Iterable[Fault]:
        return self._types.faults(symbol, touched) if is_typed(symbol.path) else ()

    @cached_property
    def _types(self) -> Checker:
        return Checker(self.program)

    def _local_classes(self, holder: Symbol) -> Iterator[Symbol]:
        outline = self.program.outline(holder.path)
        for each in self.program.names(holder.path).members(holder.definition.name):
            if each.kind == "class" and each.local and outline.holder(each) == holder.definition:
                yield Symbol(holder.path, each)

    # Names that never existed

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        path = user.path
        if missing.module:
            return self._lists_all(path, missing.module, missing.name) and (
                self._is_checked(path, missing.module, use) or self._is_called(user, use, missing)
            )
        if missing.owner is None:
            return use is not None and (self._is_unimported(user, use) or self._is_typo(user, use))
        if is_typed(path):
            return is_typed(missing.owner.path)
        return (
            missing.owner.definition.kind == "class"
            and self._is_called(user, use, missing)
            and self._is_unheard_of(missing.owner, missing.name)
        )

    def _lists_all(self, path: str, module: Module, name: str) -> bool:
        """Whether the module that we found is surely the one meant, and shows all its exports."""
        for imported in self.program.outline(path).imports:
            if not self._files.is_certain(folder_of(path), imported.module):
                found = self.program.resolver(path).module(path, imported)
                if found and found.place == module.place:
                    return False
        place = module.place
        names = self.program.names(place)
        if is_declaration_file(place):  # all in it may be exported, and a default be made up
            return name != "default" and not names.called(name) and bool(names.outline.exports)
        siblings = self.program.folders[folder_of(place)]
        if any(is_declaration_file(each) and stem_of(each) == stem_of(place) for each in siblings):
            return False
        return is_typed(place) or bool(names.outline.exports)

    def _is_checked(self, path: str, module: Module, use: Use | None) -> bool:
        """Whether a compiler or the linking of modules refuses a missing export."""
        if "commonjs" in self.program.outline(module.place).flags:
            return False
        if any(each.has("require") for each in self.program.outline(path).imports):
            return False
        return use is None or is_typed(path)

    def _is_called(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        """Whether the name is called with no test before: to read it only gives `undefined`."""
        if use is None:
            uses = [each for _, each in self.program.names(user.path).uses_of(missing.name)]
        else:
            uses = user.definition.uses_of(use.name)
        return bool(uses) and all(each.kind == "call" and not each.guarded for each in uses)

    def _is_unheard_of(self, owner: Symbol, name: str) -> bool:
        """Whether no mixin can bring a member: no code defines it, or takes the prototype."""
        for path in self.program.mentioning([name], owner.path):
            for each in self.program.outline(path).code():
                if name == each.short or name in (*each.strings, *each.fields):
                    return False
        for path in self.program.mentioning([owner.definition.short], owner.path):
            if any(self.program.names(path).uses_of("prototype")):
                return False
        return "Proxy" not in words_of(self.program.text(owner.path))

    def is_probable(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        # A package can declare a global function, so a bare name alone proves nothing.
        if use is None or use.receiver or not self._may_be_unbound(user.path, use.name):
            return False
        return (use.kind == "call" and use.name[0].islower()) or any(
            self.program.names(other).imports(use.name)
            for other in self.program.mentioning([use.name], user.path)
        )

    def _is_unimported(self, user: Symbol, use: Use) -> bool:
        """Whether a bare name is an export of ours, or of a module that this file imports from."""
        if not self._may_be_unbound(user.path, use.name):
            return False
        modules = {each.module for each in self.program.outline(user.path).imports if each.name}
        for other in self.program.mentioning([use.name], user.path):
            names = self.program.names(other)
            if use.name in names.exports:
                return True
            if any(each.module in modules and each.name for each in names.imports(use.name)):
                return True
        return False

    def _is_typo(self, user: Symbol, use: Use) -> bool:
        """Whether a bare name of several words is nearly one that its file defines or imports."""
        from difflib import get_close_matches

        if not _SEVERAL_WORDS.search(use.name) or not self._may_be_unbound(user.path, use.name):
            return False
        outline = self.program.outline(user.path)
        bound = [each.bound for each in outline.imports]
        bound += (each.short for each in outline.definitions if not each.parent)
        return bool(get_close_matches(use.name, bound, 1, 0.85))

    def _may_be_unbound(self, path: str, name: str) -> bool:
        """False where there are signs that something makes the name a global one."""
        outline = self.program.outline(path)
        if is_declaration_file(path) or not (outline.imports or outline.exports):
            return False
        if self._has_auto_imports or _DECLARES_GLOBALS.search(self.program.text(path)):
            return False
        for other in self.program.mentioning([name], path):
            for code, use in self.program.names(other).uses_of(name) if other != path else ():
                if not use.receiver and self.program.resolve(other, code, use).kind == "missing":
                    return False
        return True

    @cached_property
    def _has_auto_imports(self) -> bool:
        texts = self.program.texts(self.program.called("package.json"))
        return any(map(_AUTO_IMPORTS.search, texts))

    # Faults on purpose

    def is_expected(self, path: str, line: int) -> bool:
        text = self.program.text(path)
        if "@ts-" not in text:
            return False
        if _UNCHECKED.search(text):
            return True
        for above in reversed(text.split("\n")[: line - 1]):
            if _EXCUSE.search(above):
                return True
            if above.strip() and not above.lstrip().startswith("//"):
                break
        return False


def _is_getter(member: Symbol) -> bool:
    return member.definition.has("accessor") and not member.definition.parameters
