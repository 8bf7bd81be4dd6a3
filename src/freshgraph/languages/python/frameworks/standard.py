"""Base classes of the standard library whose members are known."""

import collections.abc
import re

from freshgraph.languages.framework import Framework
from freshgraph.languages.target import FOREIGN, Symbol, Target
from freshgraph.text import word_set

_ENUM = word_set("name value")
_TUPLE = word_set("count index")
_TEST_CASE = re.compile(
    r"assert\w*|fail\w*|(?:add|do)\w*Cleanups?|addTypeEqualityFunc|countTestCases|debug|enter\w*"
    r"|defaultTestResult|id|longMessage|maxDiff|run|s[eu]\w+|shortDescription|skipTest|tearDown\w*"
    r"|async(?:SetUp|TearDown)"
)
_MIXED_IN: dict[str, type] = {"IntEnum": int, "IntFlag": int, "StrEnum": str}


class Standard(Framework):
    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None:
        module, _, short = base.rpartition(".")
        if module == "enum":
            brings = name in _ENUM or hasattr(_MIXED_IN.get(short, object), name)
        elif short == "NamedTuple" and module in ("typing", "typing_extensions"):
            brings = name in _TUPLE
        elif module in ("collections.abc", "typing") and short in collections.abc.__all__:
            brings = hasattr(getattr(collections.abc, short), name)
        elif module == "unittest" and short.endswith("TestCase"):
            brings = is_test_case_member(name)
        else:
            return None
        return FOREIGN if brings or name.startswith("_") else Target("missing")

    def value_of(self, symbol: Symbol) -> Target | None:
        """A member of an enum is an instance of it, whatever it is assigned."""
        definition = symbol.definition
        owner = self.program.owner(symbol) if definition.kind == "attribute" else None
        if owner is None or definition.short.startswith("_") or not definition.body_hash:
            return None
        bases = (self.program.outside_name(owner, base) for base in owner.definition.bases)
        if any(base.startswith("enum.") or base.endswith("Choices") for base in bases):
            return Target("symbol", (owner,), instance=True)
        return None


def is_test_case_member(name: str) -> bool:
    return _TEST_CASE.fullmatch(name) is not None
