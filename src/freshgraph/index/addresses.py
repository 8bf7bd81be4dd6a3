"""Which routes serve an address, whichever way their framework spells parameters."""

import re
from collections.abc import Iterable

from freshgraph.languages.routing.labels import UNKNOWN_TEXT

_PARAMETER = re.compile(r"[{<:*(\[…]")
# A client's base URL often holds these, so that its calls leave them out.
_BASE = re.compile(r"api|rest|v\d+|…")


def serving(labels: Iterable[str], method: str, address: str, any_prefix: bool = False) -> set[str]:
    """The labels that fit best. `method` may be "", and the address may lack a prefix."""
    asked = _segments(address.removeprefix(UNKNOWN_TEXT))
    fits = {label: _fit(label, method, asked, any_prefix) for label in labels}
    best = max(fits.values(), default=0)
    return {label for label, fit in fits.items() if fit and fit == best}


def _segments(path: str) -> list[str]:
    # A regular expression's `[^/]` is no separator.
    return path.replace("[^/]", "[]").strip("/").split("/")


def _fit(label: str, method: str, asked: list[str], any_prefix: bool) -> int:
    """0 if the route does not serve the address. A segment that is spelled out counts most."""
    served, _, pattern = label.partition(" ")
    if not pattern.startswith(("/", UNKNOWN_TEXT)) or (method and served not in (method, "ANY")):
        return 0
    parts = _segments(pattern)
    if parts[0] == UNKNOWN_TEXT:
        parts = parts[1:]
        asked = asked[-len(parts) :]
    left_out = parts[: -len(asked)]
    if len(asked) > len(parts) or not (any_prefix or all(map(_BASE.fullmatch, left_out))):
        return 0
    same = 0
    for one, part in zip(asked, parts[len(left_out) :], strict=True):
        if _PARAMETER.search(part):
            continue
        if one.removesuffix(UNKNOWN_TEXT) != part:  # what is appended may be a query
            return 0
        same += 1
    return 2 * same + (not left_out) if same else 0
