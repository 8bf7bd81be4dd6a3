"""Which hint pairs go into the model's context."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from freshgraph.git.tree import HINT_FILES
from freshgraph.hints import Pair
from freshgraph.text import one_line, printable

MAP, INDEX = HINT_FILES
# A reply's JSON holds 256 KiB. A pair that is left out comes when its folder is worked in.
REPLY_BYTES = 200_000
_BYTES_PER_TOKEN = 4


def tokens_allowed(percent: float, most: int, window: int | None) -> int:
    return min(most, int(window * percent / 100)) if window else most


def choose(pairs: Sequence[Pair], given: Mapping[str, str], budget: int) -> list[Pair]:
    """The root pair, then others in their order up to the first that does not fit.

    Pairs that the model has already count against the budget, and are not chosen again.
    """
    spent = sum(tokens(pair) for pair in pairs if pair.folder in given)
    chosen: list[Pair] = []
    size = 0
    for pair in pairs:
        weight = len(json.dumps([pair.folder, shown(pair)]))
        if pair.folder in given or weight > REPLY_BYTES:
            continue
        spent, size = spent + tokens(pair), size + weight
        if pair.folder and (spent > budget or size > REPLY_BYTES):
            break
        chosen.append(pair)
    return chosen


def shown(pair: Pair) -> str:
    prefix = f"{one_line(pair.folder)}/" if pair.folder else ""
    files = ((INDEX, pair.index), (MAP, pair.map))
    return "\n".join(
        f'<hint path="{prefix}{name}">\n{printable(text).strip()}\n</hint>' for name, text in files
    )


def tokens(pair: Pair) -> int:
    return len(shown(pair).encode()) // _BYTES_PER_TOKEN + 1


def digest(pair: Pair) -> str:
    return hashlib.sha256(shown(pair).encode()).hexdigest()[:12]
