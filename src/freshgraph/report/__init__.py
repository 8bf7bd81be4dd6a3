"""The affected report in each of its formats."""

from importlib import import_module

from freshgraph.errors import FreshgraphError
from freshgraph.git.tree import Tree
from freshgraph.impact.model import Report
from freshgraph.report.options import Links, Options

_MODULES = {
    "text": "terminal",
    "markdown": "markdown",
    "json": "document",
    "html": "page",
    "sarif": "sarif",
}
FORMATS = tuple(_MODULES)

__all__ = ["FORMATS", "render"]


def render(
    report: Report,
    format: str,
    *,
    links: Links = None,
    limit: int | None = None,
    color: bool = False,
    everything: bool = False,
    for_tool: bool = False,
    head: Tree | None = None,
) -> str:
    """The report as text that is safe to show, ending in a newline.

    `limit` caps the bytes, and so the characters, of text and Markdown.
    They show the first rows of each long list unless they are asked for `everything`.
    SARIF reads the lines of its findings from `head`, for their fingerprints.
    """
    if format not in _MODULES:
        raise FreshgraphError(f"There is no format {format!r}.", f"Use {', '.join(FORMATS)}.")
    # Only the chosen format is imported: text is on the fast path, and HTML needs Jinja.
    module = import_module(f"{__name__}.{_MODULES[format]}")
    text: str = module.render(report, Options(links, limit, color, everything, for_tool, head))
    return text
