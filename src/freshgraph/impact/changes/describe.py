"""How a definition changed, in words, and whether a caller could break."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.languages.base import Language
from freshgraph.outline import Definition, Parameter
from freshgraph.text import clip

_SHORT = 40
_MOST_PHRASES = 4
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]}>])")
_VALUE = re.compile(r"(?<![=!<>])=(?![=>])")
_CALLBACK = re.compile(r"\((.*?)\)=>(.*)")
_WORD = re.compile(r"[\w']+")
_RESTRICTING = frozenset({"final", "sealed", "throws", "unsafe", "readonly"})
_POSITIONAL = ("plain", "positional")
_MODIFIERS = ("async", "static", "abstract")
_KIND_WORDS = {"keyword": "keyword-only", "positional": "positional-only", "rest": "variadic"}


class Phrase(NamedTuple):
    text: str
    breaks: bool = False


def sentence(phrases: list[Phrase]) -> str:
    texts = list(dict.fromkeys(phrase.text for phrase in phrases))
    more = [f"and {len(texts) - _MOST_PHRASES} more"] if len(texts) > _MOST_PHRASES + 1 else []
    return "; ".join([*texts[:_MOST_PHRASES], *more] if more else texts)


def signature(old: Definition, new: Definition, language: Language) -> list[Phrase]:
    """What differs between two signatures."""
    typed = language.checks_types
    if old.kind != new.kind and {old.kind, new.kind} != {"function", "method"}:
        return [Phrase(f"{old.kind} → {new.kind}", True)]
    phrases = list(_parameters(old.parameters, new.parameters, typed))
    if _differ(old.returns, new.returns):
        word = "type" if old.kind in ("variable", "attribute") else "returns"
        text = f"{word} {_arrow(old.returns, new.returns)}"
        phrases.append(Phrase(text.replace("returns changed", "return type changed"), typed))
    phrases += _modifiers(old, new)
    phrases += _decorators(old, new, language.decorator_format)
    was, now = old.base_names, new.base_names
    phrases += (Phrase(f"no longer extends `{base}`", True) for base in was if base not in now)
    phrases += (Phrase(f"now extends `{base}`") for base in now if base not in was)
    return phrases or list(_other_words(old, new)) or [Phrase("declaration changed")]


def _other_words(old: Definition, new: Definition) -> Iterator[Phrase]:
    """What no field of a definition holds: `final`, `throws`, type parameters."""
    before, after = (
        _WORD.findall(found.signature.replace(found.short, "")) for found in (old, new)
    )
    gone, come = (
        [w for w in one if w not in other] for one, other in ((before, after), (after, before))
    )
    if gone:
        yield Phrase(f"now without `{_short(' '.join(gone))}`")
    if come:
        yield Phrase(f"now with `{_short(' '.join(come))}`", not _RESTRICTING.isdisjoint(come))


def value(old: Definition, new: Definition) -> str:
    """The old and the new value of a constant, where both are short."""
    if old.kind not in ("variable", "attribute"):
        return ""
    before, after = (_VALUE.split(found.signature, 1)[1:] for found in (old, new))
    if not (before and after) or max(len(before[0]), len(after[0])) > _SHORT or before == after:
        return ""
    return f"value {before[0].strip()} → {after[0].strip()}"


def redeclared(inherited: Definition, own: Definition) -> Iterator[Phrase]:
    """How a class's new field differs from the one that it used to inherit."""
    if inherited.returns and own.returns and _differ(inherited.returns, own.returns):
        yield Phrase(f"type {_arrow(inherited.returns, own.returns)}")
    yield Phrase(f"was inherited from `{inherited.parent}`")


def top_level(line: str) -> str:
    return f"top-level code at `{_short(line.strip())}`" if line.strip() else ""


def _parameters(old: list[Parameter], new: list[Parameter], typed: bool) -> Iterator[Phrase]:
    old, new = _numbered(old), _numbered(new)
    before, after = {p.name: p for p in old}, {p.name: p for p in new}
    renamed = {
        was.name: now.name
        for was, now in zip(old, new, strict=False)
        if was.name not in after and now.name not in before and not _differ(was.type, now.type)
    }
    for was in old:
        now = after.get(renamed.get(was.name, was.name))
        if now is None:
            yield Phrase(f"removed `{_short(was.name)}`", True)
            continue
        if was.name != now.name:
            by_name = not typed and was.kind in ("plain", "keyword")
            yield Phrase(f"`{_short(was.name)}` renamed `{_short(now.name)}`", by_name)
        yield from _parameter(was, now, typed)
    kept = [renamed.get(p.name, p.name) for p in old if p.kind in _POSITIONAL]
    places = [p.name for p in new if p.kind in _POSITIONAL]
    kept = [name for name in kept if name in places]
    for now in new:
        if now.name not in before and now.name not in renamed.values():
            shifts = bool(kept) and now.name in places[: places.index(kept[-1])]
            word = "required" if now.required else "optional"
            yield Phrase(f"new {word} `{_short(now.name)}`", now.required or shifts)
    if kept != [name for name in places if name in kept]:
        yield Phrase("parameters reordered", True)


def _numbered(parameters: list[Parameter]) -> list[Parameter]:
    """Go and Rust let parameters go without a name."""
    return [
        found._replace(name=f"#{index}") if found.name in ("", "_") else found
        for index, found in enumerate(parameters, 1)
    ]


def _parameter(was: Parameter, now: Parameter, typed: bool) -> Iterator[Phrase]:
    name = f"`{_short(now.name)}`"
    if was.kind != now.kind:
        yield Phrase(f"{name} is now {_KIND_WORDS.get(now.kind, 'plain')}", now.kind != "plain")
    elif was.required != now.required:
        yield Phrase(f"{name} is now {'required' if now.required else 'optional'}", now.required)
    elif _differ(was.default, now.default):
        yield Phrase(f"default {name} {_short(was.default)} → {_short(now.default)}", True)
    if _differ(was.type, now.type):
        widened = _options(was.type) <= _options(now.type) or _passes_more(was.type, now.type)
        yield Phrase(f"type of {name} {_arrow(was.type, now.type)}", typed and not widened)


def _passes_more(old: str, new: str) -> bool:
    """Whether a callback's type only gained parameters, which an old callback may ignore."""
    before, after = (_CALLBACK.fullmatch(_plain(text)) for text in (old, new))
    if not (before and after) or before[2] != after[2]:
        return False
    return not before[1] or after[1].startswith(f"{before[1]},")


def _modifiers(old: Definition, new: Definition) -> Iterator[Phrase]:
    for word in _MODIFIERS:
        if old.has(word) != new.has(word):
            yield Phrase(f"{'now' if new.has(word) else 'no longer'} {word}", True)
    was, now = ((found.has("pub"), found.exported) for found in (old, new))
    # In the other languages the name or the file's exports say this, not the declaration.
    if was != now and old.short == new.short and (old.parent or was[0] or now[0]):
        word = "public" if was[0] != now[0] else "private"
        gained = was < now if word == "public" else was > now
        yield Phrase(f"{'now' if gained else 'no longer'} {word}", was > now)


def _decorators(old: Definition, new: Definition, form: str) -> Iterator[Phrase]:
    before, after = ({_plain(t): t for t in found.decorators} for found in (old, new))
    gone = {text.partition("(")[0]: text for key, text in before.items() if key not in after}
    for key, text in after.items():
        if key not in before:
            name = text.partition("(")[0]
            shown = f"`{form.format(_short(text))}`"
            if was := gone.pop(name, None):
                yield Phrase(f"`{form.format(_short(was))}` → {shown}")
            else:
                yield Phrase(f"new {shown}", name.endswith("property"))
    for name, text in gone.items():
        yield Phrase(f"removed `{form.format(_short(text))}`", name.endswith("property"))
    if before.keys() == after.keys() and list(before) != list(after):
        yield Phrase("decorators reordered")


def _arrow(old: str, new: str) -> str:
    if max(len(old), len(new)) > _SHORT:
        old, new = _without_common(old, new)
    if old and new and max(len(old), len(new)) > _SHORT:
        return "changed"
    return " → ".join(f"`{_short(text)}`" if text else "none" for text in (old, new))


def _without_common(old: str, new: str) -> tuple[str, str]:
    """Both texts from just before the first word in which they differ."""
    before, after = old.split(" "), new.split(" ")
    same = next((i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), None)
    start = min(len(before), len(after)) - 1 if same is None else same
    if not start:
        return old, new
    return "…" + " ".join(before[start:]), "…" + " ".join(after[start:])


def _options(written: str) -> set[str]:
    return set(_plain(written).split("|"))


def _plain(text: str) -> str:
    return _LAYOUT.sub("", text).replace("'", '"').lstrip("|")


def _differ(old: str, new: str) -> bool:
    return _plain(old) != _plain(new)


def _short(text: str) -> str:
    return clip(text.replace("`", "'"), _SHORT)
