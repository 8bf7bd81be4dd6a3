"""Graphify walks a JS function again for each call in it, which takes minutes on a bundle."""

import re
from functools import lru_cache
from typing import Any

from freshgraph.engine.child.patches.patching import module, replace


def walk_scopes_once() -> None:
    engine = module("extractors.engine")
    bound_names, lexical_names = engine._js_local_bound_names, engine._js_direct_lexical_names
    destructured_field = engine._ts_field_destructured_from_this

    def known_bound_names(node: Any, source: bytes) -> set[str]:
        return set(_once(bound_names, node, source))  # a copy, since callers add to it

    def known_lexical_names(node: Any, source: bytes) -> Any:
        return _once(lexical_names, node, source)

    def field_if_any(node: Any, name: str, source: bytes) -> Any:
        root = node
        while (parent := root.parent) is not None:
            root = parent
        possible = _once(_destructures_this, root, source)
        return destructured_field(node, name, source) if possible else None

    replace(
        [
            (bound_names, known_bound_names),
            (lexical_names, known_lexical_names),
            (destructured_field, field_if_any),
        ]
    )


@lru_cache(maxsize=1)
def _known(source: bytes) -> dict[object, Any]:
    """What has been worked out about the file at hand."""
    return {}


def _once(function: Any, node: Any, source: bytes) -> Any:
    known = _known(source)
    if (function, node) not in known:
        known[function, node] = function(node, source)
    return known[function, node]


def _destructures_this(root: Any, source: bytes) -> bool:
    """Whether the file holds a `const {…} = this`. Few do."""
    for found in re.finditer(rb"this", source):
        word = root.descendant_for_byte_range(*found.span())
        if word.type == "this" and word.parent.type == "variable_declarator":
            name = word.parent.child_by_field_name("name")
            if name is not None and name.type == "object_pattern":
                return True
    return False
