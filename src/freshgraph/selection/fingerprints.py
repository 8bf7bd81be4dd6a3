"""What must stay the same in a file for its code to run as before."""

import hashlib

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import

# What starts the key of a name that is imported or exported, and not defined.
IMPORT, EXPORT = "<import>", "<export>"
HEADER = "<header>"  # decorators and signature, which matter also to tests that never call it


def fingerprints(index: CodeIndex, path: str) -> dict[str, str]:
    """A hash for each definition, for the module's own code and for each imported name."""
    outline, rules = index.outline(path), index.selection_rules(path)
    if outline.level == "none":
        return {}
    parts: dict[str, list[str]] = {}
    for each in (outline.module, *outline.definitions):
        header = HEADER + each.name if each.kind in ("function", "method") else each.name
        parts.setdefault(each.name, []).append(each.body_hash)
        parts.setdefault(header, []).append(each.signature_hash)
        if (doc := rules.active_doc(Symbol(path, each))) is not None:
            parts[header].append(doc)
        if each.kind == "attribute" and each.parent in parts:
            # The order of fields is that of a dataclass's parameters and of an enum's values.
            parts[each.parent].append(each.short)
    for imported in outline.imports:
        if not imported.scope:
            parts.setdefault(IMPORT + imported.bound, []).append(_source(imported))
    for export in outline.exports:
        if export.local != export.name or outline.lists_exports or not rules.EXPORTS_EVERY_NAME:
            parts.setdefault(EXPORT + export.name, []).append(export.local)
    return {name: _digest(texts) for name, texts in parts.items()}


def readable_docs(index: CodeIndex, path: str) -> dict[str, str]:
    """For each definition, what running code can read of its documentation."""
    rules, docs = index.selection_rules(path), dict[str, str]()
    outline = index.outline(path)
    for each in (outline.module, *outline.definitions):
        name = outline.holder(each).name
        docs[name] = docs.get(name, "") + rules.readable_doc(each)
    return docs


def _source(imported: Import) -> str:
    return f"{imported.module} {imported.name} {imported.flags}"


def _digest(texts: list[str]) -> str:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=6).hexdigest()
