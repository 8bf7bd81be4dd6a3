"""Kotlin: the names and parameters that its declarations have for Java."""

import re
from collections.abc import Iterator

from freshgraph.languages.arity import Arity
from freshgraph.languages.java.resolver import accessor_names, is_kotlin, property_names
from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import Definition, Outline
from freshgraph.paths import stem_of

_JVM_NAME = re.compile(r'JvmName\((?:name ?= ?)?"(\w+)"')


def facade(path: str, outline: Outline) -> str:
    """The class that holds a file's top-level functions and properties."""
    if named := _JVM_NAME.search(" ".join(outline.module.decorators)):
        return named[1]
    stem = re.sub(r"\W", "_", stem_of(path))
    return f"{stem[:1].upper()}{stem[1:]}Kt"


def jvm_names(member: Definition) -> list[str]:
    """All that Java may call a member."""
    if member.has("constructor") or member.local:
        return []
    names = [member.short, *_JVM_NAME.findall(" ".join(member.decorators))]
    if member.kind in ("attribute", "variable"):
        names += accessor_names(member.short)
        if "JvmName" in member.names:  # on an accessor
            names += member.strings
    return names


def is_generated(name: str) -> bool:
    """Whether the compiler or one of its plugins may add a member of this name to a class."""
    return "$" in name or name in ("CREATOR", "Companion", "DefaultImpls")


def arities(function: Definition) -> list[Arity]:
    """None for a property, and for what the compiler reshapes."""
    if function.kind not in ("function", "method") or function.has("unparsed"):
        return []
    if function.has("suspend") or any(
        "Jvm" in text and "Static" not in text for text in function.decorators
    ):
        return []
    parameters = function.parameters
    count = len(parameters) + function.has("extension")
    if any(each.kind == "rest" for each in parameters):
        return [Arity(count - 1, is_open=True)]
    if function.has("constructor") and not any(each.required for each in parameters):
        return [Arity(0), Arity(count)]
    return [Arity(count)]


def accessor_references(program: Program, symbol: Symbol) -> Iterator[Reference]:
    """The uses from the other language that spell a member in another way."""
    path, definition = symbol
    if is_kotlin(path):
        spellings = jvm_names(definition)[1:]
    else:
        spellings = property_names(definition.short) if definition.kind == "method" else []
    for other in program.mentioning(spellings, path):
        for name in spellings if is_kotlin(other) != is_kotlin(path) else ():
            for user, use in program.names(other).uses_of(name):
                if program.resolve(other, user, use).holds(symbol):
                    yield Reference(Symbol(other, user), symbol, use.line, "calls", "resolved")
