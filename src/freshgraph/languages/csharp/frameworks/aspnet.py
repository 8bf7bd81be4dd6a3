"""What ASP.NET Core's two kinds of routes share."""

import re

from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol

ELLIPSIS = "…"


def serves(program: Program, path: str) -> bool:
    """Whether a file is shipped code that has ASP.NET Core in view."""
    if program.language(path).name != "csharp" or program.kind(path) == "test":
        return False
    resolver = resolver_of(program)
    if any(
        each.module.startswith("Microsoft.AspNetCore") for each in resolver.namespaces.usings(path)
    ):
        return True
    return resolver.projects.of(path).sdk.startswith("Microsoft.NET.Sdk.Web")


def constant(program: Program, user: Symbol, chain: str) -> str:
    """The value of a constant that is a plain string, or else an ellipsis."""
    for _, definition in program.lookup(*user, chain).symbols:
        pattern = rf'\b{re.escape(definition.short)} ?= ?@?"([^"]*)"(?:,|$)'
        if match := re.search(pattern, definition.signature):
            return match[1]
    return ELLIPSIS


def label(method: str, *templates: str) -> str:
    path = "/".join(filter(None, (each.strip("/") for each in templates)))
    return f"{method} {'' if path.startswith(ELLIPSIS) else '/'}{path}"
