"""Finds the calls and uses in a file that cannot add anything to the graph.

Each rule follows the passes of Graphify's that read such a call. Where a rule is unsure, the call
counts as able to add something, which costs only time.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from freshgraph.engine.child.patches.facts import Rows, imported_names, may_resolve
from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.recorder import SALTED_ID, name_key
from freshgraph.engine.child.patches.virtual_fs import ROOT
from freshgraph.engine.trace import Trace
from freshgraph.graph import Json

JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_WITH_RULES = (".py", ".go", ".rs", *JAVASCRIPT)
_TYPED_IN_PYTHON = ("receiver_type", "_python_receiver_factory", "_python_fixture_param")


class CallFilter:
    """For one file, given its extraction and facts."""

    def __init__(
        self, path: str, extraction: Json, facts: Rows, names: Collection[str], trace: Trace
    ) -> None:
        """`names` is the trace's, as a set."""
        self._suffix = module("rcfile").effective_suffix(ROOT / path)
        self._builtins = module("extract")._LANGUAGE_BUILTIN_GLOBALS
        self._extraction, self._facts = extraction, facts
        self._names = names
        self._modules = {"", *trace.modules.get(path, "").split()}
        self._is_pinned = path in trace.pinned
        self._imported = imported_names(facts)

    def aliases(self) -> list[list[Any]]:
        """The rows of aliases that lead to an import. Graphify follows no others."""
        return [row for row in self._facts.get("aliases", ()) if row[1] in self._imported]

    def calls(self) -> list[Json]:
        """The raw calls that could add something, in their order."""
        calls: list[Json] = self._extraction.get("raw_calls") or []
        if self._suffix not in _WITH_RULES:
            return calls
        calls = [call for call in _number_call_sites(calls) if self._may_link(call)]
        return _first_of_each(calls, lambda call: {**call, "source_location": None})

    def uses(self) -> list[list[Any]]:
        """The rows of uses that could add something, in their order."""
        uses = [use for use in self._facts.get("uses", ()) if may_resolve(use, self._imported)]
        if self._is_pinned or self._has_salted_id():
            return uses  # the line may decide which symbol a use belongs to
        return _first_of_each(uses, lambda use: use[:-1])

    def _has_salted_id(self) -> bool:
        ids = [node["id"] for node in self._extraction.get("nodes", ())]
        for field in ("declarations", "namespace_exports"):  # which can become nodes
            ids += [module("ids").make_id("file", row[0]) for row in self._facts.get(field, ())]
        return any(map(SALTED_ID.search, ids))

    def _may_link(self, call: Json) -> bool:
        is_defined = name_key(call.get("callee", "")) in self._names
        if not call.get("is_member_call"):
            is_builtin = call.get("callee") in self._builtins and not call.get("rust_self_type")
            return is_defined and not is_builtin
        if self._suffix == ".py":
            return self._python_member_may_link(call, is_defined)
        if self._suffix in JAVASCRIPT:
            return self._javascript_member_may_link(call, is_defined)
        if is_defined and (call.get("receiver") or "")[:1].isupper():
            return True  # the pass for TypeScript looks at such calls in every language
        if self._suffix == ".go":
            return bool(call.get("member_receiver"))
        return is_defined and bool(call.get("rust_self_type"))

    def _python_member_may_link(self, call: Json, is_defined: bool) -> bool:
        receiver = call.get("receiver") or ""
        if receiver and name_key(receiver) in self._modules:
            return True  # any call on a module from outside the tree links to that module
        has_class = (
            receiver in ("self", "cls", "super")
            or receiver[:1].isupper()
            or call.get("_python_self_attr_type")
            or any(call.get(key) for key in _TYPED_IN_PYTHON)
        )
        return is_defined and bool(has_class)

    def _javascript_member_may_link(self, call: Json, is_defined: bool) -> bool:
        receiver = call.get("receiver") or ""
        if receiver in self._imported and not call.get("_js_receiver_shadowed"):
            return True  # an export's name need not be a label
        if receiver[:1].isupper():
            return is_defined and receiver not in self._builtins
        # A call on a receiver of known type is listed on its caller even if it finds no method.
        if call.get("ts_this_field"):
            return True
        types = (self._extraction.get("ts_type_table") or {}).get("table", {})
        return receiver in types and types[receiver] not in self._builtins


def _number_call_sites(calls: list[Json]) -> list[Json]:
    """The calls with numbers for byte ranges, which only tie `x = f()` to a later `x.m()`."""
    numbers: dict[tuple[int, ...], int] = {}
    for call in calls:
        if site := call.get("_python_receiver_factory"):
            numbers.setdefault(tuple(site), len(numbers) + 1)
    numbered = [dict(call) for call in calls]
    for call in numbered:
        for key in ("_python_call_site", "_python_receiver_factory"):
            if call.get(key):
                call[key] = numbers.get(tuple(call[key]))
    return numbered


def _first_of_each(items: Iterable[Any], identity: Callable[[Any], object]) -> list[Any]:
    """Graphify links a pair once, so what repeats on a later line adds nothing."""
    first: dict[str, Any] = {}
    for item in items:
        first.setdefault(repr(identity(item)), item)
    return list(first.values())
