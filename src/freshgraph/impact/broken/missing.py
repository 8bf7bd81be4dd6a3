"""Names and files that the head lacks: whether that is a break, and what became of them."""

from collections.abc import Iterable
from functools import cached_property

from freshgraph.impact.broken.scope import Scope
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_meant_to_work
from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.checks import Fault
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.languages.unlisted_files import lives_on
from freshgraph.outline import Import, Use
from freshgraph.paths import folder_of


class Missing:
    def __init__(self, base: CodeIndex, head: CodeIndex, scope: Scope) -> None:
        self._base, self._head, self._scope = base, head, scope
        self._rules: dict[str, BreakRules] = {}
        self._living: dict[str, bool] = {}

    def rules(self, path: str) -> BreakRules:
        language = language_of(path)
        if language.name not in self._rules:
            self._rules[language.name] = language.break_rules(self._base, self._head)
        return self._rules[language.name]

    def lost_name(self, user: Symbol, missing: Target, line: int, verb: str) -> Fault | None:
        """The fault in a failed look-up, if the same look-up found something in the base."""
        path = user.path
        was = self._in_base(user, missing)
        if not self._was_there(path, missing, was):
            return None
        files = [*(each.path for each in was.symbols), *(was.module.files if was.module else ())]
        if self._lives_on(path, files) or self.rules(path).may_exist(path, missing, was):
            return None
        name = missing.name
        if was.symbols and (missing.owner or name == "default"):
            name = was.symbols[0].definition.name
        elif was.owner:
            name = f"{was.owner.definition.name}.{name}"
        reason = _still_used(self._fate(name, missing, was), path, line, verb)
        is_in_doubt = self.rules(path).is_in_doubt(user, missing, was)
        return Fault("missing", name, line, reason, certain=not is_in_doubt)

    def unknown_name(
        self, user: Symbol, use: Use | None, missing: Target, line: int
    ) -> Fault | None:
        """The fault in a failed look-up of a name that the base did not have either."""
        path, name = user.path, missing.name
        if self._was_there(path, missing, self._in_base(user, missing)):
            return None
        if not is_meant_to_work(path):
            return None
        checks = self._head.checks(path)
        is_certain = checks.is_conclusive(user, use, missing)
        if not is_certain and not checks.is_probable(user, use, missing):
            return None
        if self.rules(path).may_exist(path, missing, UNKNOWN) or self._has_precedent(path, missing):
            return None
        reason = f"`{name}` is neither defined nor imported."
        if missing.owner:
            owner = missing.owner.definition.name
            name, reason = f"{owner}.{name}", f"`{owner}` has no `{name}`."
        elif missing.module:
            reason = f"`{missing.module.place or '.'}` has no `{name}`."
        return Fault("missing", name, line, reason, is_certain)

    def _has_precedent(self, path: str, missing: Target) -> bool:
        """Whether the base already relied on the name, which suggests that it is made somehow."""
        if not missing.owner and not missing.module:
            paths = [self._scope.old_paths[path]] if path in self._scope.old_paths else []
        else:
            paths = self._base.mentioning([missing.name], path)
        for other in paths:
            names = self._base.names(other)
            targets = [self._base.resolve(other, *site) for site in names.uses_of(missing.name)]
            imports = (each for each in names.outline.imports if each.name == missing.name)
            targets += (self._base.imported(other, each) for each in imports)
            if any(each.kind == "missing" and _place(each) == _place(missing) for each in targets):
                return True
        return False

    def lost_file(self, path: str, imported: Import) -> Fault | None:
        """The fault in an import that names no file of ours, if it did in the base."""
        old_path = self._scope.old_paths.get(path, path)
        old_imports = self._base.outline(old_path).imports
        carried = old_path != path and any(each.origin == imported.origin for each in old_imports)
        importer = old_path if carried else path
        module = self._base.resolver(importer).module(importer, imported)
        if module and not module.files:  # a namespace package that lost its last module
            module = self._base.imported(importer, imported).module
        if not module or not module.files or module.guessed:
            return None
        if self.rules(path).may_be_installed(imported) or self._lives_on(path, module.files):
            return None
        name = imported.name if imported.name not in ("", "*", "default") else imported.module
        if not any(file in self._head.files for file in module.files):
            reason = _still_used(self._file_fate(module.files[0]), path, imported.line, "imports")
            return Fault("missing", name, imported.line, reason)
        if carried and (imported.module.startswith(".") or imported.has("mod")):
            reason = f"`{old_path}` moved to `{path}`, where `{imported.module}` names no file."
            return Fault("missing", name, imported.line, reason)
        return None

    def _lives_on(self, like: str, files: Iterable[str]) -> bool:
        for path in files:
            if path not in self._living:
                rules = self.rules(like)
                is_aliased = path not in self._head.files and rules.may_be_aliased(path)
                self._living[path] = is_aliased or lives_on(self._head, path, rules.GENERATED_FROM)
            if self._living[path]:
                return True
        return False

    def _in_base(self, user: Symbol, missing: Target) -> Target:
        """The look-up that failed in the head, made in the base."""
        base, old_paths = self._base, self._scope.old_paths
        if missing.module:
            resolver = base.resolver(user.path)
            module = resolver.relocated(missing.module)
            if module.place in old_paths and module.place not in base.files:
                old = old_paths[module.place]
                module = module._replace(place=old, files=(old,))
            if any(file not in base.files for file in module.files):
                return UNKNOWN
            return resolver.module_member(module, missing.name)
        home, around = missing.owner or user
        old_path = old_paths.get(home, home)
        names = base.names(old_path)
        twin = next(iter(names.named(around.name)), None)
        definition = twin or names.outline.module
        if missing.owner is None:
            return (
                base.lookup(old_path, definition, missing.name)
                if old_path in base.files
                else UNKNOWN
            )
        if twin and (member := base.member(Symbol(old_path, twin), missing.name)).found:
            return member
        return self.rules(user.path).in_enclosing_scope(old_path, definition, missing.name)

    def _was_there(self, path: str, missing: Target, was: Target) -> bool:
        if was.kind != "foreign":
            return was.found
        if missing.module or missing.owner:
            return missing.module is not None
        return not self.rules(path).may_be_global(missing.name)

    # Words

    @cached_property
    def _successors(self) -> dict[str, Symbol | None]:
        return {pair.before.key: pair.after for pair in self._scope.pairing.pairs if pair.before}

    def fate_of(self, name: str, before: Symbol) -> str:
        """What became of a symbol, as a clause; "" if it is where it was."""
        if before.definition.kind == "module" and before.path not in self._head.files:
            return self._file_fate(before.path)
        after = self._successors.get(before.key, before)
        if after is None:
            return f"`{name}` was removed"
        if after.definition.name != before.definition.name:
            where = "" if after.path == before.path else f" in `{after.path}`"
            return f"`{name}` was renamed `{after.definition.name}`{where}"
        return f"`{name}` moved to `{after.path}`" if after.path != before.path else ""

    def _fate(self, name: str, missing: Target, was: Target) -> str:
        if was.module and was.module.files and was.module.files[0] not in self._head.files:
            return self._file_fate(was.module.files[0])
        if was.symbols and (fate := self.fate_of(name, was.symbols[0])):
            return fate
        if missing.owner:
            return f"`{missing.owner.definition.name}` no longer has `{missing.name}`"
        if missing.module:
            return f"`{missing.module.place or '.'}` no longer provides `{name}`"
        return f"`{name}` is no longer imported"

    def _file_fate(self, old: str) -> str:
        now = next((new for new, was in self._scope.old_paths.items() if was == old), None)
        if language_of(old).folder_is_module:
            old, now = folder_of(old), now and folder_of(now)
        return f"`{old}` moved to `{now}`" if now else f"`{old}` was removed"


def _place(missing: Target) -> str:
    if missing.owner:
        return missing.owner.key
    return missing.module.place if missing.module else ""


def _still_used(fate: str, path: str, line: int, verb: str) -> str:
    return f"{fate}, but `{path}:{line}` still {verb} it."
