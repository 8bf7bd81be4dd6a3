"""Whether the code still fits together after a change.

New code is checked in full. Other code is checked where it names something that the change took
away or reshaped. A fault that the base has too is not reported, and a use that fails only because
its import does is left to that import's row.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from freshgraph.git.tree import differences
from freshgraph.impact.broken.missing import Missing
from freshgraph.impact.broken.model import Broken
from freshgraph.impact.broken.scope import Scope
from freshgraph.impact.broken.suspects import Suspects
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_meant_to_work
from freshgraph.languages.checks import Fault
from freshgraph.languages.framework import Link
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.name_index import words_of


class Breaks(NamedTuple):
    broken: list[Broken]  # certain
    suspect: list[Broken]  # probable


def find_breaks(base: CodeIndex, head: CodeIndex, paths: Iterable[str] | None = None) -> Breaks:
    """What the change to `paths`, by default every file that differs, breaks."""
    changed = differences(base.files, head.files) if paths is None else list(paths)
    faults: dict[tuple[str, int, str], Fault] = {}
    for path, fault in _Check(base, head, changed).faults():
        key = path, fault.line, fault.name
        if key not in faults or fault.certain > faults[key].certain:
            faults[key] = fault
    breaks = Breaks([], [])
    for (path, line, name), fault in sorted(faults.items()):
        rows = breaks.broken if fault.certain else breaks.suspect
        rows.append(Broken(name, path, line, fault.reason, fault.kind))
    return breaks


class _Check:
    def __init__(self, base: CodeIndex, head: CodeIndex, paths: list[str]) -> None:
        self._base, self._head = base, head
        self._scope = Scope(base, head, paths)
        self._missing = Missing(base, head, self._scope)
        self._suspects = Suspects(base, head, self._scope, self._missing)
        self._reshaped = self._scope.reshaped_names()
        self._touched = self._scope.lost_names() | self._reshaped
        self._concerned = set(self._scope.holders_of_edited_locals())
        for symbol in self._scope.altered():
            rules = self._missing.rules(symbol.path)
            self._touched.update(rules.names_resting_on(symbol))
            self._concerned.update(rules.code_resting_on(symbol))
        for path in filter(base.files.__contains__, paths):
            self._touched.update(self._missing.rules(path).names_resting_on_file(path))

    def faults(self) -> Iterator[tuple[str, Fault]]:
        head = self._head
        changed = [path for path in self._scope.paths if path in head.files]
        concerned = sorted({each.path for each in self._concerned})
        for path in dict.fromkeys([*changed, *self._users(), *concerned]):
            if head.outline(path).level == "full" and head.ws.settings.in_scope(path):
                for fault in self._in_file(path):
                    if not head.checks(path).is_expected(path, fault.line):
                        yield path, fault
        yield from self._in_data_files(changed)

    def _users(self) -> list[str]:
        """The files that mention a touched name. Names that pass one on are touched too."""
        paths: dict[str, None] = {}
        pending = set(self._touched)
        while pending:
            new = self._head.mentioning(pending)
            paths.update(dict.fromkeys(new))
            exported = {
                alias.bound if isinstance(alias, Import) else alias.name
                for path in new
                for name in pending.intersection(self._head.names(path).aliases)
                for alias in self._head.names(path).aliases[name]
                if name != "default" and (not isinstance(alias, Import) or alias.reexport)
            }
            pending = exported - self._touched
            self._touched |= pending
        return list(paths)

    def _in_file(self, path: str) -> Iterator[Fault]:
        names = self._head.names(path)
        outline = names.outline
        touched = set(self._touched)
        for name in self._touched.intersection(names.aliases):
            touched.update(each.bound for each in names.aliases[name] if isinstance(each, Import))
        for imported in outline.imports:
            if not imported.guarded and (fault := self._import(path, imported)):
                yield fault
        for definition in outline.code():
            # After a syntax error, a local variable can look like a name of the file.
            if not definition.has("unparsed"):
                yield from self._in_definition(Symbol(path, definition), touched)
        if self._missing.rules(path).checks_exports(path) and not outline.problem:
            module = Symbol(path, outline.module)
            for export in outline.exports:
                if export.local in touched:
                    target = self._head.lookup(*module, export.local)
                    if target.kind == "missing" and (
                        fault := self._missing.lost_name(module, target, export.line, "exports")
                    ):
                        yield fault

    # Imports

    def _import(self, path: str, imported: Import) -> Fault | None:
        head, old_path = self._head, self._scope.old_paths.get(path, path)
        bindings = self._base.names(old_path).imports(
            imported.bound or imported.name, imported.scope
        )
        twin = next((each for each in bindings if each.origin == imported.origin), None)
        words = {imported.name, *words_of(imported.module)}
        if twin and old_path == path and self._touched.isdisjoint(words):
            return None
        target = head.imported(path, imported)
        if target.kind == "missing":
            if self._missing.rules(path).may_be_installed(imported):
                return None
            user = Symbol(path, head.outline(path).module)
            lost = self._missing.lost_name(user, target, imported.line, "imports")
            if lost or (twin and not self._base.imported(old_path, twin).found):
                return lost
            return self._missing.unknown_name(user, None, target, imported.line)
        names_no_file = head.resolver(path).module(path, imported) is None
        if names_no_file and (lost := self._missing.lost_file(path, imported)):
            return lost
        fault = head.checks(path).imported(path, imported, target)
        if fault is None or not is_meant_to_work(path):
            return None
        if self._missing.rules(path).may_be_installed(imported):
            return None
        if twin:
            was = self._base.imported(old_path, twin)
            return None if self._base.checks(path).imported(old_path, twin, was) else fault
        return fault

    # Definitions

    def _in_definition(self, user: Symbol, touched: set[str]) -> Iterator[Fault]:
        twin = self._scope.twin(user)
        is_edited = twin is None or _is_edited(twin.definition, user.definition)
        is_concerned = bool(touched) and not touched.isdisjoint(_words(user))
        is_concerned = is_concerned or user in self._concerned
        if is_edited or is_concerned:
            found = [*self._uses(user, twin, touched), *self._calls(user, twin, touched)]
            if is_meant_to_work(user.path) if is_edited else self._may_mean_ours(user, touched):
                found = _without_repeats([*found, *self._inside(user, twin)])
            yield from found
            yield from self._links(user, twin)
        if not is_meant_to_work(user.path):
            return
        if is_edited or is_concerned or user.path in self._scope.old_paths:
            faults = list(self._head.checks(user.path).definition(user))
            if faults and twin:
                old = {_identity(each) for each in self._base.checks(twin.path).definition(twin)}
                faults = [fault for fault in faults if _identity(fault) not in old]
            # A new type may be left incomplete on purpose.
            yield from (fault for fault in faults if fault.certain or twin)

    def _may_mean_ours(self, user: Symbol, touched: set[str]) -> bool:
        """False if each touched name that it has is a namesake from outside, such as `Response`."""
        if user in self._concerned or not touched.isdisjoint(user.definition.attributes):
            return True
        names = touched.intersection(_words(user))
        return any(self._head.lookup(*user, name).kind != "foreign" for name in names)

    def _inside(self, user: Symbol, twin: Symbol | None) -> list[Fault]:
        faults = list(self._head.checks(user.path).inside(user, self._touched))
        if not faults or twin is None:
            return faults
        old = {_identity(each) for each in self._base.checks(twin.path).inside(twin, self._touched)}
        return [fault for fault in faults if _identity(fault) not in old]

    def _uses(self, user: Symbol, twin: Symbol | None, touched: set[str]) -> Iterator[Fault]:
        old = {use.chain: use for use in twin.definition.uses} if twin else {}
        creates = self._missing.rules(user.path).assignment_creates(user.path)
        for use in user.definition.uses:
            if use.guarded or (use.kind == "write" and creates):
                continue
            if use.chain in old and touched.isdisjoint(words_of(use.chain)):
                continue
            if fault := self._use(user, use, twin, old.get(use.chain)):
                yield fault

    def _use(self, user: Symbol, use: Use, twin: Symbol | None, old: Use | None) -> Fault | None:
        target = self._head.resolve(*user, use)
        was = self._base.resolve(*twin, old) if twin and old else None
        if target.kind == "unknown":
            stale = self._suspects.stale_use(user, use, was) if use.receiver else None
            if stale and was and self._missing.rules(user.path).is_surely_lost(user, use, was):
                return stale._replace(certain=True)
            return stale
        if target.kind == "missing":
            verb = "calls" if use.kind == "call" else "uses"
            lost = self._missing.lost_name(user, target, use.line, verb)
            if self._head.checks(user.path).may_be_narrowed(user, use):
                return lost._replace(certain=False) if lost and was and was.found else None
            if lost or (was and not was.found):
                return lost
            unknown = self._missing.unknown_name(user, use, target, use.line)
            return unknown or self._suspects.renamed_member(use, was)
        fault = self._head.checks(user.path).use(user, use, target)
        if fault and twin and old and was and self._base.checks(twin.path).use(twin, old, was):
            return None
        return fault

    def _calls(self, user: Symbol, twin: Symbol | None, touched: set[str]) -> Iterator[Fault]:
        old = {call.shape: call for call in twin.definition.calls} if twin else {}
        for call in user.definition.calls:
            before = old.get(call.shape)
            if call.has("guarded") or (before and touched.isdisjoint(_call_words(call))):
                continue
            fault = self._call(self._head, user, call)
            if fault is None:
                continue
            if twin and before:
                is_new = self._fitted(twin, before, fault)
            else:
                # Only a change to what it calls makes a new call suspect.
                is_worth_a_row = fault.certain or call.name in self._reshaped
                is_new = is_worth_a_row and is_meant_to_work(user.path)
            if is_new:
                yield fault

    def _call(self, side: CodeIndex, caller: Symbol, call: Call) -> Fault | None:
        checks = side.checks(caller.path)
        target = side.lookup(*caller, call.chain)
        if target.kind != "unknown" or not call.receiver:
            return checks.call(caller, call, target) if target.symbols else None
        if call.name not in self._touched:
            return None
        members = self._suspects.only_member(side, call.name, caller.path)
        fault = checks.call(caller, call, members) if members else None
        return fault._replace(certain=False) if fault else None

    def _fitted(self, caller: Symbol, call: Call, fault: Fault) -> bool:
        """Whether the base shows that a call which now has this fault was sound."""
        if fault.certain and not self._base.lookup(*caller, call.chain).symbols:
            return False
        return self._call(self._base, caller, call) is None

    # Names in strings, and other links of frameworks

    def _links(self, user: Symbol, twin: Symbol | None) -> Iterator[Fault]:
        dangling = [
            link for link in self._head.links(user, can_break=True) if link.target.kind == "missing"
        ]
        old = (
            {link.text: link.target for link in self._base.links(twin, can_break=True)}
            if dangling and twin
            else {}
        )
        rules = self._missing.rules(user.path)
        for link in dangling:
            was, missing = old.get(link.text), link.target
            if was is None and not is_meant_to_work(user.path):
                continue
            is_member = missing.module or missing.owner
            if (
                is_member
                and link.may_be_assigned
                and rules.may_exist(user.path, missing, was or UNKNOWN)
            ):
                continue
            if fault := self._link(link, was):
                yield fault

    def _link(self, link: Link, was: Target | None) -> Fault | None:
        if was is not None and was.found:
            fate = self._missing.fate_of(link.text, was.symbols[0]) if was.symbols else ""
            reason = f"{fate}, but is still named here." if fate else f"{_capital(link.absence)}."
            return Fault("string", link.text, link.line, reason)
        # What it named may have been a library's, as when a test patches an import.
        if link.conclusive and (was is None or was.kind == "foreign"):
            return Fault("string", link.text, link.line, f"{_capital(link.absence)}.")
        return None

    def _in_data_files(self, changed: list[str]) -> Iterator[tuple[str, Fault]]:
        head, base = self._head, self._base
        edited = {path for path in changed if not language_of(path).is_document}
        if not self._touched and all(head.outline(path).level == "full" for path in edited):
            return
        paths = [path for path in head.data_files if self._touched or path in edited]
        for path, text in zip(paths, head.texts(paths), strict=True):
            if path in edited or not self._touched.isdisjoint(words_of(text)):
                user = Symbol(path, head.outline(path).module)
                twin = user if path in base.files else None
                for fault in self._links(user, twin):
                    yield path, fault


def _is_edited(old: Definition, new: Definition) -> bool:
    return old != new and _code(old) != _code(new)


def _code(definition: Definition) -> tuple[object, ...]:
    # Its hashes leave out the functions inside it, but their uses and calls are its own.
    inner = [use.chain for use in definition.uses], [call.shape for call in definition.calls]
    return definition.short, definition.signature_hash, definition.body_hash, inner


def _words(symbol: Symbol) -> list[str]:
    """Every word by which a definition may refer to other code."""
    return [*symbol.definition.words, *language_of(symbol.path).implicit_words(symbol.definition)]


def _call_words(call: Call) -> list[str]:
    return [*words_of(call.chain), *call.keywords]


def _identity(fault: Fault) -> tuple[str, str]:
    return fault.kind, fault.name


def _last_name(fault: Fault) -> str:
    return fault.name.rpartition(".")[2]


def _without_repeats(faults: list[Fault]) -> list[Fault]:
    """Two checks may find one fault under two names. The first certain one stays."""
    kept: dict[tuple[int, str], Fault] = {}
    for fault in faults:
        first = kept.setdefault(key := (fault.line, _last_name(fault)), fault)
        if fault.certain > first.certain:
            kept[key] = fault
    return list(kept.values())


def _capital(clause: str) -> str:
    return clause[:1].upper() + clause[1:]
