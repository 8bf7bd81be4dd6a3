"""Examples in documentation, which `cargo test` runs."""

import re

from freshgraph.outline import Definition

_FENCE = re.compile(r"^ *```+(.*)", re.MULTILINE)
_COMPILED = re.compile(r"(?:rust|no_run|should_panic|compile_fail|edition\d+|[, ])*")


def has_doctest(definition: Definition) -> bool:
    """Whether its documentation has an example that `cargo test` compiles."""
    opening_fences = _FENCE.findall(definition.doc)[::2]
    return any(map(_COMPILED.fullmatch, opening_fences))
