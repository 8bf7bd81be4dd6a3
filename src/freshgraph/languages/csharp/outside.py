"""C#: whether .NET or a package can provide a type that a file names."""

import re

from freshgraph.languages.csharp import dotnet_types
from freshgraph.languages.csharp.projects import Project
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.target import Symbol
from freshgraph.text import word_set

# The frameworks that have no type which the list lacks.
_LISTED_FRAMEWORK = re.compile(r"netstandard[\d.]+|net(?:[5-9]|10)\.0")
# Parts of .NET that a project for an older framework has to ask for.
_OWN_PARTS = word_set("""
    Microsoft.CSharp System System.Buffers System.Collections.Immutable System.Core
    System.Diagnostics.DiagnosticSource System.Memory System.Net.Http System.Text.Json
    System.Threading.Channels System.Threading.Tasks.Extensions System.ValueTuple
""")


def is_out_of_view(resolver: CSharpResolver, user: Symbol, name: str) -> bool:
    """Whether each namespace that a definition sees is wholly ours, or is known to lack a type."""
    project = resolver.projects.of(user.path)
    if not any(map(_LISTED_FRAMEWORK.fullmatch, project.frameworks)) or project.may_generate:
        return False
    if not all(each.symbols for each in resolver.static_usings(user)):
        return False
    listed = dotnet_types.by_namespace()
    for place in filter(None, (e for level in resolver.namespaces.levels(user) for e in level)):
        if place in listed:
            if name in listed[place]:
                return False
        elif not resolver.projects.hold_all_of(user.path, place):
            return False
    return True


def has_no_packages(resolver: CSharpResolver, path: str) -> bool:
    """Any package may put a type in the global namespace, or in one of .NET's."""
    return all(map(_has_only_tools, resolver.projects.seen_from(path).values()))


def _has_only_tools(project: Project) -> bool:
    if project.sdk != "Microsoft.NET.Sdk" or project.items("FrameworkReference"):
        return False
    tools = ("Microsoft.SourceLink.", "Microsoft.NETFramework.ReferenceAssemblies", "PolySharp")
    return all(
        name in _OWN_PARTS or name.startswith(tools) or name.endswith(("Analyzers", "Annotator"))
        for name in project.packages
    )
