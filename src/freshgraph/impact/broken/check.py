"""References that a change leaves pointing at nothing.

A gate rests on this, so a reference is reported only when it certainly finds nothing in the
head, and the same look-up in the base finds something. A call that fails only because its
import does is left to that import's row.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from freshgraph.git.tree import completed, differences, of_staged_change
from freshgraph.impact.broken import removed_names as losses
from freshgraph.impact.broken.local import LocalIndex
from freshgraph.impact.broken.suppressions import lives_on
from freshgraph.impact.changes.matching import Pairing
from freshgraph.impact.model import Broken, Unknown
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import, Outline
from freshgraph.outline.name_index import words_of
from freshgraph.paths import folder_of
from freshgraph.workspace import Workspace


def broken(base: CodeIndex, head: CodeIndex, paths: Iterable[str] | None = None) -> list[Broken]:
    """What the change to `paths`, by default every file that differs, leaves broken."""
    return _Check(base, head, paths).findings()


def staged(ws: Workspace, parent: str = "HEAD") -> tuple[list[Broken], list[Unknown]]:
    """What committing the index would break, and the changed files that could not be checked."""
    before, after = of_staged_change(ws.repo, parent)
    base = LocalIndex(ws, before)
    head = LocalIndex(ws, after, base)
    paths, found = differences(base.files, head.files), []
    settings: dict[str, str] = {}
    # Most commits take nothing away, and for those the size of the repository does not matter.
    if losses.may_lose(base, head):
        base, head = (LocalIndex(ws, tree, base) for tree in completed(before, after))
        found = broken(base, head, paths)
        settings = head.unreadable_settings(paths)
    code = (
        p for p in paths if p in head.files and level_of(p) == "full" and ws.settings.in_scope(p)
    )
    problems = ((path, head.outline(path).problem) for path in code)
    unchecked = [Unknown(path, problem) for path, problem in problems if problem]
    unchecked += [Unknown(path, problem) for path, problem in settings.items()]
    if absent := sum(level_of(path) == "full" for path in head.absent):
        unchecked.append(Unknown(".", f"this partial clone lacks {absent:,} of the source files"))
    return found, unchecked


class _Check:
    def __init__(self, base: CodeIndex, head: CodeIndex, paths: Iterable[str] | None) -> None:
        self._base, self._head = base, head
        self._paths = differences(base.files, head.files) if paths is None else list(paths)
        self._pairing = Pairing(base, head, (p for p in self._paths if level_of(p) == "full"))
        self._rules_by_language: dict[str, BreakRules] = {}
        self._was = {new: old for old, new in self._pairing.files if old and new}

    def _rules(self, path: str) -> BreakRules:
        language = language_of(path)
        if language.name not in self._rules_by_language:
            self._rules_by_language[language.name] = language.break_rules(self._base, self._head)
        return self._rules_by_language[language.name]

    def _lives_on(self, like: str, files: Iterable[str]) -> bool:
        return any(lives_on(self._head, path, self._rules(like).GENERATED_FROM) for path in files)

    def findings(self) -> list[Broken]:
        lost = self._lost_names()
        moved = [new for new, old in self._was.items() if new != old]
        if not lost and not moved:
            return []
        found: dict[tuple[str, int, str], Broken] = {}
        for path in dict.fromkeys([*self._head.mentioning(lost), *self._was]):
            outline = self._head.outline(path)
            if outline.level == "full" and self._head.ws.settings.in_scope(path):
                for row in self._in_file(path, outline, lost):
                    found.setdefault((row.path, row.line, row.name), row)
        return [found[key] for key in sorted(found)]

    def _lost_names(self) -> set[str]:
        """Every word that a reference to something that went away would have to hold."""
        lost: set[str] = set()
        for path in self._paths:
            if path in self._base.files and path not in self._head.files:
                lost.update(losses.file_words(path))
            if path not in self._base.files or path not in self._pairing.paths:
                continue
            old, new = self._base.outline(path), self._head.outline(path)
            lost.update(losses.gone(old, new))
            lost.update(self._lost_through(path, old, new))
        return lost - {""}

    def _lost_through(self, path: str, old: Outline, new: Outline) -> Iterator[str]:
        """What came by a star import or from a base class that is no longer there."""
        for star in losses.dropped_stars(old, new):
            for origin in self._base.import_files(path, star):
                yield from (name for name, _ in losses.provided(self._base.outline(origin)))
                yield from self._base.exports(origin)
        for found in losses.rebased(old, new):
            for ancestor in self._base.ancestors(Symbol(path, found))[0]:
                members = self._base.outline(ancestor.path).definitions
                yield from (d.short for d in members if d.parent == ancestor.definition.name)

    def _in_file(self, path: str, outline: Outline, lost: set[str]) -> Iterator[Broken]:
        for found in outline.imports:
            concerned = path in self._was or found.name in lost or _names_one(found.module, lost)
            if concerned and not found.guarded and (row := self._import(path, found)):
                yield row
        # After a syntax error, a local variable can look like a name of the file.
        if outline.problem:
            return
        for definition in outline.code():
            for name in lost.intersection((*definition.names, *definition.attributes)):
                yield from self._uses(path, definition, name)
        for export in outline.exports:
            if export.local in lost and self._rules(path).checks_exports(path):
                target = self._head.lookup(path, outline.module, export.local)
                yield from self._row(path, outline.module, target, export.line, "exports")

    def _uses(self, path: str, definition: Definition, name: str) -> Iterator[Broken]:
        for use in definition.uses_of(name):
            creates = use.kind == "write" and self._rules(path).ASSIGNMENT_CREATES
            if not use.guarded and not creates:
                target = self._head.resolve(path, definition, use)
                verb = "calls" if use.kind == "call" else "uses"
                yield from self._row(path, definition, target, use.line, verb)

    def _import(self, path: str, found: Import) -> Broken | None:
        target = self._head.imported(path, found)
        module = self._head.outline(path).module
        if self._head.resolver(path).module(path, found) is None and target.kind != "missing":
            return self._lost_file(path, found)
        if target.kind == "missing" and self._rules(path).may_be_installed(found):
            return None
        return next(self._row(path, module, target, found.line, "imports"), None)

    def _lost_file(self, path: str, found: Import) -> Broken | None:
        old_path = self._was.get(path, path)
        module = self._base.resolver(path).module(path, found)
        carried = old_path != path and any(
            i.origin == found.origin for i in self._base.outline(old_path).imports
        )
        if module and not module.files:  # a namespace package that lost its last module
            module = self._base.imported(path, found).module
        if carried:
            module = self._base.resolver(old_path).module(old_path, found)
        if (
            not module
            or not module.files
            or module.guessed
            or self._rules(path).may_be_installed(found)
        ):
            return None
        if self._lives_on(path, module.files):
            return None
        name = found.name if found.name not in ("", "*", "default") else found.module
        if not any(file in self._head.files for file in module.files):
            fate = self._file_fate(module.files)
            return Broken(name, path, found.line, _reason(fate, path, found.line, "imports"))
        if carried and (found.module.startswith(".") or found.has("mod")):
            reason = f"`{old_path}` moved to `{path}`, where `{found.module}` names no file."
            return Broken(name, path, found.line, reason)
        return None

    def _row(
        self, path: str, definition: Definition, target: Target, line: int, verb: str
    ) -> Iterator[Broken]:
        if target.kind != "missing":
            return
        was = self._in_base(path, definition, target)
        files = [*(each.path for each in was.symbols), *(was.module.files if was.module else ())]
        if not self._was_there(path, target, was) or self._lives_on(path, files):
            return
        if self._rules(path).may_exist(path, target, was):
            return
        name = was.symbols[0].definition.name if target.owner and was.symbols else target.name
        if target.name == "default" and was.symbols:
            name = was.symbols[0].definition.name
        yield Broken(name, path, line, _reason(self._fate(name, target, was), path, line, verb))

    def _in_base(self, path: str, definition: Definition, missing: Target) -> Target:
        """The look-up that failed in the head, made in the base."""
        if missing.module:
            resolver = self._base.resolver(path)
            module = resolver.relocated(missing.module)
            if module.place in self._was and module.place not in self._base.files:
                old = self._was[module.place]
                module = module._replace(place=old, files=(old,))
            return resolver.module_member(module, missing.name)
        home, around = missing.owner or Symbol(path, definition)
        old_path = self._was.get(home, home)
        names = self._base.names(old_path)
        twin = next(iter(names.named(around.name)), None)
        scope = twin or names.outline.module
        if missing.owner is None:
            return self._base.lookup(old_path, scope, missing.name)
        if twin and (member := self._base.member(Symbol(old_path, twin), missing.name)).found:
            return member
        return self._rules(path).in_enclosing_scope(old_path, scope, missing.name)

    def _was_there(self, path: str, missing: Target, was: Target) -> bool:
        if was.kind == "foreign" and not (missing.module or missing.owner):
            return not self._rules(path).may_be_global(missing.name)
        return was.kind in ("symbol", "module") or (was.kind == "foreign" and bool(missing.module))

    # Words

    @cached_property
    def _successors(self) -> dict[str, Symbol | None]:
        return {pair.before.key: pair.after for pair in self._pairing.pairs if pair.before}

    def _fate(self, name: str, missing: Target, was: Target) -> str:
        if was.module and was.module.files and was.module.files[0] not in self._head.files:
            return self._file_fate(was.module.files)
        before = next(iter(was.symbols), None)
        after = self._successors.get(before.key, before) if before else None
        if before and after is None:
            return f"`{name}` was removed"
        if before and after and after.definition.name != before.definition.name:
            where = "" if after.path == before.path else f" in `{after.path}`"
            return f"`{name}` was renamed `{after.definition.name}`{where}"
        if before and after and after.path != before.path:
            return f"`{name}` moved to `{after.path}`"
        if missing.owner:
            return f"`{missing.owner.definition.name}` no longer has `{missing.name}`"
        if missing.module:
            return f"`{missing.module.place or '.'}` no longer provides `{name}`"
        return f"`{name}` is no longer imported"

    def _file_fate(self, files: tuple[str, ...]) -> str:
        now = next((new for new, old in self._was.items() if old == files[0]), None)
        old, now = (
            (folder_of(files[0]), now and folder_of(now))
            if language_of(files[0]).folder_is_module
            else (files[0], now)
        )
        return f"`{old}` moved to `{now}`" if now else f"`{old}` was removed"


def _reason(fate: str, path: str, line: int, verb: str) -> str:
    return f"{fate}, but `{path}:{line}` still {verb} it."


def _names_one(module: str, lost: set[str]) -> bool:
    return any(word in lost for word in words_of(module))
