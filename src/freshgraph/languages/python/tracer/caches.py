"""Telling from its source whether a function keeps what it computes for later callers.

A false alarm only selects more tests, so a look at the text is enough.
"""

import re
from functools import cached_property
from io import FileIO
from itertools import takewhile
from opcode import opmap
from types import CodeType

_CO_OPTIMIZED = 1  # `inspect` has it, but is slow to import
_CACHE = r"(?i:cache|memo|lazy|\bonce|(?:run|call)_once|reify|singleton)"
_DECORATOR = re.compile(rf"\s*@([\w.]*{_CACHE}\w*)")
_HTTP_HEADERS = re.compile(r"(?:never|no)_?cache|cache_control")
_WRAPPED = re.compile(r"(?:cache|memo\w*)(?:\([^()]*\))?\(([\w.]+)\)")  # as in `f = cache(g)`
_HEADER = re.compile(r"\s*(?:async )?def ")
_STORE = re.compile(r"\b([A-Za-z_][\w.]*)(?:\[.*?\] = |\.setdefault\(| = |: [^=\n]+ = )")


class Source:
    def __init__(self, file: str) -> None:
        self._file = file

    def wrapper(self, code: CodeType) -> str:
        """The name of a decorator that may answer a call without running the function, or ""."""
        if not _is_function(code):
            return ""
        lines = self._lines[code.co_firstlineno - 1 :]
        for line in takewhile(lambda line: not _HEADER.match(line), lines):
            if (match := _DECORATOR.match(line)) and not _HTTP_HEADERS.search(match[1]):
                return match[1]
        return "cache" if code.co_name in self._wrapped else ""

    def keeps_result(self, code: CodeType) -> bool:
        """Whether it stores into something that outlives the call, and looks there first."""
        if not _is_function(code):
            return False
        if opmap["STORE_GLOBAL"] in code.co_code[::2]:
            return True
        numbers = {number for _, _, number in code.co_lines() if number}
        lines = [self._lines[n - 1].strip() for n in sorted(numbers) if n <= len(self._lines)]
        stores = (line for line in lines if " = " in line or ".setdefault(" in line)
        for target in set(_STORE.findall("\n".join(stores))):
            root, _, attribute = target.partition(".")
            name = rf"{re.escape(target)}(?![\w.])"
            reads = rf"return {name}|= {name}|{re.escape(target)}\.(?:get|setdefault)\("
            if root in ("self", "cls") and attribute:
                is_kept = any(line.startswith("return ") for line in lines)
            else:
                is_kept = root not in code.co_varnames + code.co_cellvars
                is_kept = is_kept and root in code.co_names + code.co_freevars
                reads += rf"|^if .*{name}"
            if is_kept and any(re.search(reads, line) for line in lines):
                return True
        return False

    @cached_property
    def _lines(self) -> list[str]:
        try:
            with FileIO(self._file) as file:  # tests replace `open`
                return [line.decode(errors="replace") for line in file.readall().splitlines()]
        except OSError:
            return []

    @cached_property
    def _wrapped(self) -> set[str]:
        lines = (line for line in self._lines if "cache" in line or "memo" in line)
        return {name.rpartition(".")[2] for line in lines for name in _WRAPPED.findall(line)}


def _is_function(code: CodeType) -> bool:
    """False for a class body, a lambda and a comprehension."""
    return bool(code.co_flags & _CO_OPTIMIZED) and not code.co_name.startswith("<")
