"""Narrowing a static selection to the tests that were seen to run the code or open the file.

The masks here extend those of `Reach`: a low bit stands for a whole test file of the base, and
each bit above `Reach`'s own for one test of the record.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

from freshgraph.git.tree import differences
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.recorder import LISTED, OPENED, WATCHED, Key
from freshgraph.languages.registry import level_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Definition
from freshgraph.paths import ancestors, base_name, folder_of
from freshgraph.selection.fingerprints import EXPORT, HEADER, IMPORT, fingerprints
from freshgraph.selection.observed import Record, RecordedTest, as_shared
from freshgraph.selection.other_files import OtherFiles
from freshgraph.selection.static import StaticReach, union

FUNCTIONS = ("function", "method")


class Narrowing:
    def __init__(self, record: Record, static: StaticReach, head: CodeIndex) -> None:
        self.record = record
        self._static, self._base, self._head = static, static.index, head
        self._files = self._base.tests
        self._shift = len(self._files) + 2
        self._all = ((1 << len(record.tests)) - 1) << self._shift
        self._of_file: dict[str, int] = {}
        for bit, test in enumerate(record.tests, self._shift):
            self._of_file[test.path] = self._of_file.get(test.path, 0) | 1 << bit

    # Masks

    def where(self, condition: Callable[[RecordedTest], bool]) -> int:
        return self.record.mask(map(condition, self.record.tests)) << self._shift

    def met(self, key: Key) -> int:
        return self.record.met.get(key, 0) << self._shift

    def _sharing(self, keys: list[Key]) -> int:
        return union(self.met(as_shared(key)) for key in keys)

    def files(self, mask: int) -> list[str]:
        """The test files of which a mask has any part."""
        single = (path for path, tests in self._of_file.items() if tests & mask)
        return list(dict.fromkeys([*self._whole_files(mask), *single]))

    def ids(self, mask: int, path: str) -> list[str]:
        """The tests that a mask has of a file. None are named if all of the file is to run."""
        tests = self._of_file.get(path, 0)
        if mask & self._static.bits([path]) or mask & tests == tests:
            return []
        ids = [test.id for test in self.record.tests_in((mask & tests) >> self._shift)]
        return [f"{path}::{each}" for each in ids] if all(ids) else []

    def has_every_test_of(self, path: str) -> bool:
        """Whether the record's ids are those that a test file has in the head."""
        if path not in self.record.complete or self.outdated & self._static.bits([path]):
            return False
        if self.record.files.get(path) == self._head.files[path]:
            return True
        then, now = self.record.fingerprints.get(path, {}), fingerprints(self._head, path)
        return then.keys() == now.keys()

    def split(self, mask: int) -> tuple[list[str], int]:
        """A mask's whole files, and its single tests as a mask of the record."""
        return self._whole_files(mask), mask >> self._shift

    def _whole_files(self, mask: int) -> list[str]:
        flags = f"{mask & ((1 << len(self._files)) - 1):b}"[::-1]
        return [path for path, flag in zip(self._files, flags, strict=False) if flag == "1"]

    def _stand_in(self, static: int, doubtful: int) -> int:
        """The part of a static set for which the record is not to be believed."""
        tests = union(self._of_file.get(path, 0) for path in self._whole_files(static))
        return (static | tests) & (doubtful | self._unknown)

    @cached_property
    def _unknown(self) -> int:
        reach = self._static.reach
        missing = self._static.bits(set(self._files) - self.record.complete)
        # A pool of processes may outlive the test that started it, and a browser or a test in
        # another language may talk to a server that we did not start.
        apart = reach.event("forks") | self._static.browsing
        return missing | apart | self.where(lambda test: test.outcome != "passed")

    # What a change concerns

    def of(self, holder: Symbol, name: str) -> int:
        """The tests to run for a changed function, which is `holder` or nested in it."""
        return self._of_function(holder, name, self.outdated)

    def of_file(self, path: str, static: int) -> int | None:
        """The same for a file that is not code. None if the record cannot tell."""
        return self._of_data(path, static, self.outdated, path not in self._base.files)

    def _of_function(self, holder: Symbol, name: str, doubtful: int) -> int:
        record, static, (path, definition) = self.record, self._static, holder
        whole, rules = static.of(path, definition.name), self._base.selection_rules(path)
        keys = [(path, name)]
        if self._base.names(path).named(name)[0].kind not in FUNCTIONS:
            keys = [(path, each.name) for each in self._inside(holder)]  # such as a local class
        ran = union(map(self.met, keys))
        doubtful |= self._sharing(keys)
        is_set_up = static.reach.of(path, definition.name) & static.reach.shared
        if rules.is_memoised(definition) or (is_set_up and not record.in_setup.isdisjoint(keys)):
            doubtful |= self._untraced  # one test ran it for all the others
        spawning = static.reach.event("spawns")
        if rules.FOLLOWS_PROCESSES:
            spawning = static.spawning(path, definition.name)
        unwatched = self._all & ~self.met((path, WATCHED))
        unseen = self._stand_in(whole & spawning, self._untraced)
        return ran | unseen | self._stand_in(whole, doubtful | unwatched)

    def _inside(self, holder: Symbol) -> Iterator[Definition]:
        outline = self._base.outline(holder.path)
        return (each for each in outline.definitions if outline.holder(each) == holder.definition)

    @cached_property
    def _untraced(self) -> int:
        return self.where(lambda test: not test.is_traced)

    def _of_data(self, path: str, static: int, doubtful: int, is_new: bool) -> int | None:
        is_settings = file_kinds.configured_language(path) or file_kinds.is_environment(path)
        if is_settings or file_kinds.is_code(path) or self._blind_to_files == self._all:
            return None
        keys = [(path, OPENED)]
        if is_new:  # it may take the place of a template of the same name
            namesakes = self._base.called(base_name(path))
            keys += ((other, OPENED) for other in namesakes)
        if is_new or path not in self._head.files:
            keys += ((folder, LISTED) for folder in ancestors(path))
        if self._sharing(keys):
            return None
        tests = union(map(self.met, keys))
        if not self.met((path, OPENED)):
            # No test was seen to open it. It may be a build's input, or be opened by C code.
            kinds = (file_kinds.is_template, file_kinds.is_asset, file_kinds.is_prose)
            if file_kinds.test_folder_of(path) or not any(is_kind(path) for is_kind in kinds):
                return None
            readers = self._static.paths.readers(path).symbols
            tests |= union(self.met((other, each.name)) for other, each in readers)
        return tests | self._stand_in(static, doubtful | self._blind_to_files)

    @cached_property
    def _blind_to_files(self) -> int:
        return self.where(lambda test: not test.sees_files)

    # What has changed since the record

    @cached_property
    def outdated(self) -> int:
        """The tests that meet something which the record has in another form than either side.

        Where it agrees with one side, the difference is a part of the change itself.
        """
        then = self.record.files
        paths = [
            p for p in differences(then, self._base.files) if then.get(p) != self._head.files.get(p)
        ]
        self._base.load(path for path in paths if path in self._base.files)
        return union(mask for path in paths for mask in self._meeting(path))

    def _meeting(self, path: str) -> Iterator[int]:
        static, then = self._static, self.record.fingerprints.get(path)
        yield self.met((path, OPENED))
        if level_of(path) != "full" or file_kinds.configured_language(path):
            tests, project, _ = self._others.dependents(path)
            narrowed = self._of_data(path, tests | project, 0, path not in self.record.files)
            yield tests | project if narrowed is None else narrowed
        elif path not in self._base.files:
            yield from (self.met((path, name)) for name in then or ())
            yield self._under_harness(path)
        elif path not in self.record.files:
            yield self._meeting_new_file(path)
        elif then is None or self._base.outline(path).problem:
            yield static.of(path, MODULE) | static.bits([path])
        else:
            base, head = (fingerprints(side, path) for side in (self._base, self._head))
            for name in differences(then, base):
                if then.get(name) != head.get(name):
                    yield self._meeting_name(path, name, name in then)

    @cached_property
    def _others(self) -> OtherFiles:
        return OtherFiles(self._static, self._base)  # with one side, any setting may have changed

    def _under_harness(self, path: str) -> int:
        is_harness = self._base.selection_rules(path).is_harness(path)
        return self._static.inside(folder_of(path)) if is_harness else 0

    def _meeting_new_file(self, path: str) -> int:
        """Code that imports it has changed too, so only other ways of loading it count."""
        if self._base.is_test(path):
            return self._static.bits([path])
        module = Symbol(path, self._base.outline(path).module)
        if self._base.references_to(module, graph=False):
            return self._under_harness(path)
        return self._static.of(path, MODULE)

    def _meeting_name(self, path: str, key: str, is_recorded: bool) -> int:
        base, static = self._base, self._static
        if key.startswith((IMPORT, EXPORT)):
            name = key.removeprefix(IMPORT).removeprefix(EXPORT)
            users = {use.source for use in base.outline_references.to_binding(path, name)}
            if users:
                return union(self._meeting_symbol(user, user.definition.name) for user in users)
            return static.of(path, MODULE) if key in fingerprints(base, path) else 0
        name = key.removeprefix(HEADER)
        own = static.bits([path])  # the list of a test file's tests may be another
        if not (symbols := base.symbols(path, name)):
            parent = base.symbols(path, name.rpartition(".")[0])
            is_member = parent and HEADER + name not in self.record.fingerprints[path]
            around = self._meeting_symbol(parent[0], parent[0].definition.name) if is_member else 0
            ran = self.met((path, name))
            if base.looks_like_test(path):  # other files may have inherited it as a test
                own |= static.bits(self.files(ran))
            return ran | own | around
        symbol = symbols[0]
        if not is_recorded:
            return own | self._meeting_added(symbol, name)
        if key.startswith(HEADER):
            return static.of(path, symbol.definition.name) | self.met((path, name))
        return self._meeting_symbol(symbol, name)

    def _meeting_added(self, symbol: Symbol, name: str) -> int:
        """Code that uses it has changed too, unless it overrides or registers itself."""
        if symbol.definition.name != name:  # it is nested in a function
            return self._meeting_symbol(symbol, symbol.definition.name)
        if symbol.definition.parent and (owner := self._base.owner(symbol)):
            return self._static.of(owner.path, owner.definition.name)
        rules = self._base.selection_rules(symbol.path)
        is_active = any(rules.triggers(symbol)) or rules.runs_on_import(symbol)
        return self._static.of(symbol.path, MODULE) if is_active else 0

    def _meeting_symbol(self, symbol: Symbol, name: str) -> int:
        if symbol.definition.kind in FUNCTIONS:
            return self._of_function(symbol, name, 0)
        whole = MODULE if symbol.definition.kind == "attribute" else symbol.definition.name
        return self._static.of(symbol.path, whole)
