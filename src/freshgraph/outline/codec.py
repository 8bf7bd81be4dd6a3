"""Outlines as JSON. Stores travel through CI caches, so the format holds data only."""

import json

from freshgraph.outline.model import Definition, Export, Import, Outline

FORMAT = 1


def dumps(outline: Outline) -> bytes:
    return json.dumps([FORMAT, *outline], separators=(",", ":")).encode("ascii")


def loads(data: bytes) -> Outline:
    """Raises ValueError for anything that `dumps` did not write."""
    try:
        version, *head, module, definitions, imports, exports, unparsed_words = json.loads(data)
        if version != FORMAT:
            raise ValueError(f"outline format {version!r} is not {FORMAT}")
        return Outline._make(
            [
                *head,
                Definition._make(module),
                list(map(Definition._make, definitions)),
                list(map(Import._make, imports)),
                list(map(Export._make, exports)),
                unparsed_words,
            ]
        )
    except (TypeError, RecursionError) as error:
        raise ValueError(f"not an outline: {error}") from error
