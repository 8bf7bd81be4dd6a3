"""Vue, Svelte and Astro: the script's outline, with the markup as the file's own code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from freshgraph.languages.javascript import reader as script
from freshgraph.languages.javascript.grammars import GRAMMARS
from freshgraph.outline.draft import Draft, digest
from freshgraph.outline.model import MODULE, Outline
from freshgraph.outline.nodes import field, parts
from freshgraph.outline.parse import parse

_FRONT_MATTER = re.compile(r"\s*---\n(?P<body>.*?)^---", re.DOTALL | re.MULTILINE)
_BLOCK = re.compile(
    r"""<!--.*?(?:-->|\Z)
    |<(?P<tag>script|style)(?P<about>\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?(?<!/)>
        (?P<body>.*?)(?:</(?P=tag)\s*>|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_JSX = re.compile(r"""\blang=["']?[jt]sx""")
_MARKUP = re.compile(
    r"""<(?P<tag>[A-Za-z][\w-]*)
    |\s(?:[:@\#]|v-)[\w:.\[\]-]*+\s*=\s*(?P<value>"[^"]*"|'[^']*')
    |\s(?:use|transition|in|out|animate|bind):(?P<directive>\w++)(?!=)
    |(?P<brace>[{}])""",
    re.VERBOSE,
)
_NAME = re.compile(r"""'[^'\n]*'|(?<![\w$])(?<![\w)\]?]\.)\$?((?:[^\W\d])[\w$]*)(\()?""")


class Reader(script.Reader):
    def export_value(self, name: str, value: Node, span: Node) -> None:
        """Vue's options are the file's own code, and the markup calls their methods by name."""
        options = next(iter(parts(field(value, "arguments"))), value)
        if name != "default" or options.type != "object":
            super().export_value(name, value, span)
            return
        self.each(value if options != value else None, options.parent)
        self.each(options.parent if options != value else None, options)
        for part in options.named_children:
            group = field(part, "value")
            key = self.text(field(part, "key"))
            if group and group.type == "object" and key in ("methods", "computed"):
                self._methods(key, group)
            else:
                self.visit(part)

    def _methods(self, key: str, group: Node) -> None:
        for part in group.named_children:
            if part.type == "method_definition":
                with self.define(field(part, "name") or part, "function", part) as draft:
                    draft.flags.add("option")
                    self.tokens.append(key)
                    self.read_function(part, part)
            else:
                self.visit(part)


def read(language: str, text: str) -> Outline:
    """Every part keeps its line numbers."""
    code, markup, rest, notes = _parts(language, text)
    dialect = "tsx" if _JSX.search(" ".join(rest)) else "typescript"
    found = parse(Reader, GRAMMARS[dialect], dialect, code)
    if found.level == "none":
        return found._replace(language=language)
    own = Draft(MODULE, MODULE, "", "module", 1, 1, text.rstrip().count("\n") + 1)
    own.uses = {(use.name, use.receiver, use.line): use.kind[0] for use in found.module.uses}
    own.strings = set(found.module.strings)
    line, offset = 1, 0
    for start, name, kind in sorted(_names(markup)):
        line, offset = line + markup.count("\n", offset, start), start
        own.uses.setdefault((name, "", line), kind)
    layout_free = re.findall(r"\w+|\S", " ".join([markup, *rest]))
    module = own.finish()._replace(
        doc=found.doc,
        body_hash=digest([found.module.body_hash, *layout_free]),
        docs_hash=digest([found.module.docs_hash, *" ".join(notes).split()]),
    )
    # The compiler decides what a component exports, so an import of it is never called broken.
    return Outline(
        language, "basic", "", found.problem, "open", module, found.definitions, found.imports, []
    )


def _parts(language: str, text: str) -> tuple[str, str, list[str], list[str]]:
    """The script, the markup, the styles with the blocks' attributes, and the comments."""
    code, markup, rest = [], [], []
    notes: list[str] = []
    end = 0
    if language == "astro" and (matter := _FRONT_MATTER.match(text)):
        code += [_blank(text[: matter.start("body")]), matter["body"]]
        markup.append(_blank(matter[0]))
        end = matter.end()
    for block in _BLOCK.finditer(text, end):
        markup += [text[end : block.start()], _blank(block[0])]
        if block["tag"] == "script" and "json" not in (block["about"] or ""):
            code += [_blank(text[end : block.start("body")]), block["body"]]
            code.append(_blank(text[block.end("body") : block.end()]) or ";")
            rest.append(block["about"] or "")
        else:
            code.append(_blank(text[end : block.end()]))
            (rest if block["tag"] else notes).append(block[0])
        end = block.end()
    return "".join(code), "".join([*markup, text[end:]]), rest, notes


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _names(markup: str) -> Iterator[tuple[int, str, str]]:
    """Each name in a tag or an expression, with its offset and its kind of use."""
    depth = start = 0
    for match in _MARKUP.finditer(markup):
        if tag := match["tag"]:
            if not tag.islower() or "-" in tag:  # the rest are HTML's own
                yield match.start(), "".join(p[:1].upper() + p[1:] for p in tag.split("-")), "r"
        elif match["directive"]:
            yield match.start("directive"), match["directive"], "c"
        elif match["value"]:
            yield from _in_expression(markup, match.start("value") + 1, match.end("value") - 1)
        elif match["brace"] == "{":
            start, depth = start if depth else match.end(), depth + 1
        elif depth:
            depth -= 1
            yield from () if depth else _in_expression(markup, start, match.start())


def _in_expression(markup: str, start: int, end: int) -> Iterator[tuple[int, str, str]]:
    for match in _NAME.finditer(markup, start, end):
        if match[1]:
            yield match.start(), match[1], "c" if match[2] else "r"
