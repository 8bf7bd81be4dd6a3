"""Seeing which of the repository's functions start: `sys.monitoring`, or before 3.12 a profiler.

Neither takes the trace function, so coverage.py and debuggers work as usual.
"""

import os
import sys
import threading
from operator import attrgetter
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .caches import Source
from .journal import LOADED, MEMOISED, MEMOISED_PROPERTY, OPENED, Journal, Scope

_TOOL_IDS = (4, 3)  # those that Python has not set aside for a kind of tool
_MUTED_AFTER = 100
# It tells objects apart as `id` does, which would call our audit hook each time.
_identity = object.__hash__
# These read a template once and keep it. For each: its function, and the path of its result.
_TEMPLATE_LOADERS = {
    "django/template/loaders/cached.py": ("get_template", attrgetter("origin.name")),
    "jinja2/environment.py": ("_load_template", attrgetter("filename")),
}


class _Function(NamedTuple):
    event: str
    holds: bool  # a scope is open while it runs; without an event, it loads a template


class _File(NamedTuple):
    path: str  # "" for a template loader
    source: Source
    functions: dict[tuple[int, str], _Function | None]


class Calls:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._files: dict[str, _File | None] = {}
        self._monitoring: Any = getattr(sys, "monitoring", None)
        self._tool = 0
        self._by_code: dict[int, _Function] = {}
        self._kept: list[CodeType] = []
        self._muted: list[CodeType] = []
        self._starts_by_code: dict[int, int] = {}  # since a scope was last opened

    def start(self) -> bool:
        """False if other tools leave no room."""
        monitoring = self._monitoring
        if monitoring is None:
            self._profiler = self._profile
            self._journal.is_intact = self._is_profiling
            threading.setprofile(self._profiler)
            sys.setprofile(self._profiler)
            return True
        free = [tool for tool in _TOOL_IDS if monitoring.get_tool(tool) is None]
        if not free:
            return False
        self._tool, events = free[0], monitoring.events
        monitoring.use_tool_id(self._tool, "freshgraph")
        self._starts = events.PY_START | events.PY_RESUME
        self._ends = events.PY_RETURN | events.PY_YIELD
        for event in (events.PY_START, events.PY_RESUME):
            monitoring.register_callback(self._tool, event, self._on_start)
        for event in (events.PY_RETURN, events.PY_YIELD, events.PY_UNWIND):
            monitoring.register_callback(self._tool, event, self._on_end)
        monitoring.set_events(self._tool, events.PY_UNWIND)  # it cannot be had for single functions
        self._journal.on_new_scope = self._unmute
        return True

    def watch(self, code: CodeType) -> None:
        """Code that is about to be loaded. Other code than the repository's is not slowed."""
        if self._monitoring and (file := self._file(code.co_filename)):
            if file.path or self._function(code):
                self._monitoring.set_local_events(self._tool, code, self._starts)
            for inner in code.co_consts:
                if isinstance(inner, CodeType):
                    self.watch(inner)

    def _on_start(self, code: CodeType, offset: int) -> None:
        starts = self._starts_by_code  # another thread may change the scope meanwhile
        count = starts.get(key := _identity(code), 0)
        if count:
            # It has nothing more to tell until a scope opens. To switch it off and on again
            # costs as much as many calls, so only one that is called often is muted.
            starts[key] = count + 1
            if count == _MUTED_AFTER:
                self._monitoring.set_local_events(self._tool, code, 0)
                self._muted.append(code)
                if starts is not self._starts_by_code:
                    self._unmute()
            return
        function = self._by_code.get(key) or self._remember(code)
        if function is None:
            return
        if not function.holds:
            starts[key] = 1
            self._journal.note(function.event)
            return
        if self._monitoring.get_local_events(self._tool, code) == self._starts:
            self._monitoring.set_local_events(self._tool, code, self._starts | self._ends)
        self._started(function)

    def _remember(self, code: CodeType) -> _Function | None:
        """By identity, since code's own hash is slow. The code is kept, so no other gets that."""
        if function := self._function(code):
            self._by_code[_identity(code)] = function
            self._kept.append(code)
        return function

    def _unmute(self) -> None:
        self._starts_by_code = {}
        muted, self._muted = self._muted, []
        for code in muted:
            self._monitoring.set_local_events(self._tool, code, self._starts)

    def _on_end(self, code: CodeType, offset: int, result: object) -> None:
        if not self._journal.holders:
            return
        function = self._by_code.get(_identity(code)) or self._function(code)
        if function and function.holds:
            scope = self._journal.release(function.event)
            if scope and not function.event:
                self._template_loaded(code, result, scope)

    def _profile(self, frame: FrameType, event: str, result: object) -> None:
        if event == "call":
            if function := self._function(frame.f_code):
                self._started(function)
        elif event == "return" and self._journal.holders:
            self._on_end(frame.f_code, 0, result)

    def _is_profiling(self) -> bool:
        """Another profiler may have taken our place, and a `RecursionError` removes us."""
        current = sys.getprofile()
        if current is None:
            self._journal.holders.clear()
            sys.setprofile(self._profiler)
        return current is self._profiler

    def _started(self, function: _Function) -> None:
        journal = self._journal
        if function.event:
            journal.note(function.event)
        if function.holds:
            journal.hold(journal.scope(function.event) if function.event else Scope(""))

    def _template_loaded(self, code: CodeType, template: object, scope: Scope) -> None:
        journal = self._journal
        try:
            file = _loader_in(code.co_filename)[1](template)
        except AttributeError:  # it raised an exception
            return
        if isinstance(file, str) and (path := journal.inside(os.path.abspath(file))):
            journal.note(f"{OPENED}:{path}")
            compiled = journal.scope(f"{OPENED}:{path}")
            for event in scope.seen - compiled.seen:
                journal.note_for(compiled, event)

    def _function(self, code: CodeType) -> _Function | None:
        name = code.co_filename
        file = self._files[name] if name in self._files else self._file(name)
        if file is None:
            return None
        key = code.co_firstlineno, code.co_name
        if key not in file.functions:
            file.functions[key] = self._describe(file, code)
        return file.functions[key]

    def _file(self, name: str) -> _File | None:
        if name not in self._files:
            path = None if name.startswith("<") else self._journal.inside(os.path.abspath(name))
            is_source = path and path.endswith((".py", ".pyw"))
            is_watched = is_source or _loader_in(name)[0]
            file = _File(path if path and is_source else "", Source(name), {})
            self._files[name] = file if is_watched else None
        return self._files[name]

    def _describe(self, file: _File, code: CodeType) -> _Function | None:
        if not file.path:
            return _Function("", True) if code.co_name == _loader_in(code.co_filename)[0] else None
        if code.co_name == "<module>":
            main = getattr(sys.modules.get("__main__"), "__file__", None)
            is_script = main and self._journal.inside(os.path.abspath(main)) == file.path
            return _Function(f"{LOADED}:{file.path}", not is_script)
        event = f"{code.co_firstlineno}:{file.path}"
        if wrapper := file.source.wrapper(code):
            kind = MEMOISED_PROPERTY if wrapper.endswith(("property", "reify")) else MEMOISED
            self._journal.note_for(self._journal.scope(event), kind)
            return _Function(event, True)
        return _Function(event, file.source.keeps_result(code))


def _loader_in(file: str) -> tuple[str, Any]:
    file = file.replace(os.sep, "/")
    return next((it for end, it in _TEMPLATE_LOADERS.items() if file.endswith(end)), ("", None))
