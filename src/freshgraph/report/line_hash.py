"""The fingerprint by which GitHub's code scanning follows an alert from commit to commit.

`upload-sarif` computes it too and warns about any other value, so this is its algorithm: a
polynomial hash of the 100 UTF-16 units from the line's start on, without spaces and tabs.
"""

import re
import struct
from collections import Counter

_WINDOW = 100
_WEIGHTS = [pow(37, power, 2**64) for power in reversed(range(_WINDOW))]
_END_OF_FILE = "\uffff"


def line_hashes(source: bytes, last_line: int) -> list[str]:
    """Return the `primaryLocationLineHash` of each line up to `last_line`."""
    text = re.sub(r"\r\n?", "\n", source.decode(errors="replace"))
    data = (re.sub("[ \t]", "", text) + _END_OF_FILE).encode("utf-16-le")
    units = struct.unpack(f"<{len(data) // 2}H", data)
    starts = [0, *(index + 1 for index, unit in enumerate(units) if unit == ord("\n"))]
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts[:last_line]:
        window = units[start : start + _WINDOW]
        value = sum(unit * weight for unit, weight in zip(window, _WEIGHTS, strict=False)) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
