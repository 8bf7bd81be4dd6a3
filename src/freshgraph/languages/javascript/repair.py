"""Valid code that the pinned grammars reject, rewritten in place so that offsets hold.

The reader takes its text from the original, so a rewrite only has to give a tree of like shape.
"""

import re

_COMMENT = rb"(?://[^\n]*+|/\*(?:[^*]|\*(?!/)){0,4000}+\*/)"
_LINE_ENDS = rb"(?:[ \t]*+" + _COMMENT + rb"?[ \t]*+\n){1,200}+"
_GAP = rb"(?:\s|" + _COMMENT + rb"){0,400}+"
_QUOTED = rb"""(?:"[^"\n]{0,400}+"|'[^'\n]{0,400}+')"""
_IMPORT = rb"(import\(\s{0,80}+" + _QUOTED + rb"\s{0,80}+\))"
_KEYWORDS = rb"(?:catch|class|delete|enum|for|function|import|in|instanceof|new|null|typeof|void)"
_TYPE_WORDS = rb"(?:any|boolean|never|number|object|string|symbol|unknown)"

# In each pattern, the first group is overwritten with the text beside it, and then spaces.
_REWRITES = [
    # A generic call signature after a member with no semicolon is read as its type arguments.
    (rb"""(?:[\w\])}'"]|(?<!=)>)""" + _LINE_ENDS + rb"[ \t]*([ \t])(?=<[\w\s])", b";"),
    # So is a computed member as a subscript, and one whose name starts with "in" as an operator.
    (rb"\n[ \t]*+(?:#|let |var )\w++" + _LINE_ENDS + rb"[ \t]*([ \t])(?=\[)", b";"),
    (rb"[\n{;][ \t]*+(in|instanceof)(?=(?:[_\d]\w*+)?\??:)", b"_"),
    # Keywords as the names of members, and as the labels of a tuple.
    (rb"(?<![\w$.])(abstract|accessor)(?=\??:)", b"_"),
    (rb"[\[,]\s{0,80}+(" + _TYPE_WORDS + rb")(?=\??:)", b"_"),
    (rb"(?<![\w$.])(using)(?= =)", b"_"),
    (rb"[{,]\s{0,80}+[\w$]++ as (" + _KEYWORDS + rb")(?=\s*+[,}])", b"_"),
    (rb"\s(" + _KEYWORDS + rb""")(?==["'{])""", b"_"),
    (rb"\}(\?)(?=:)", b""),
    # Modifiers that say nothing of a name's meaning.
    (rb"\bexport (type)(?= \*)", b""),
    (rb"\bimport (defer)(?= \*)", b""),
    (rb"[<,]" + _GAP + rb"(?:const )?(in out|in|out) (?=[A-Za-z_$][\w$]*+\s*+[,>=e/])", b""),
    (rb"\b(?:static|override|abstract) (accessor)(?= [\w#])", b""),
    (rb"\babstract (override)(?= \w)", b""),
    (rb"\bkeyof (readonly)(?= )", b""),
    (rb"\bfor \(((?:await )?using)(?= \w++ of\b)", b"const"),
    (rb"\bfrom " + _QUOTED + rb" ((?:with|assert) \{[^{}]{0,200}+\})", b""),
    # `import("a")` in a type is read as a call, which no type arguments or brackets may follow.
    (rb"\b" + _IMPORT + rb"(?=\.[A-Z_$]|(?!\.then|\.catch)(?:\.\w++)++[<\[])", b"_"),
    (rb"\btypeof " + _IMPORT, b"_"),
    # The type arguments of a tagged template, as in styled components.
    (rb"[\w)](<\s{0,80}+\{[^`]{0,2000}?\}\s{0,80}+>)(?=`)", b""),
    (rb"\n[ \t]*?([ \t]{2}global)(?= \{)", b"module _"),
    (rb"\bexport (default function)(?= ?[(<])", b"function _"),
    (rb"(?:`|\$\{\w++\})(\\`)", b"_"),
]
_PATTERNS = [(re.compile(pattern), text) for pattern, text in _REWRITES]
# JSX text and attributes, where the grammars take every ampersand for the start of an entity.
_MARKUP_TEXT = re.compile(rb'(?<=\w=)"[^"\n]*+"|(?<=[>}])(?<!=>)[^<>{}=]*+(?=</|<\w++[ />]|\{)')


def repaired(source: bytes) -> bytes:
    result = bytearray(source)
    for pattern, text in _PATTERNS:
        for match in pattern.finditer(source):
            result[match.start(1) : match.end(1)] = _overwritten(match[1], text)
    if b"</" not in source and b"/>" not in source:
        return bytes(result)
    # Where this is code after all, `|` is as valid as `&`.
    return _MARKUP_TEXT.sub(lambda match: match[0].replace(b"&", b"|"), bytes(result))


def _overwritten(old: bytes, text: bytes) -> bytes:
    """`text` at the length of `old`, with its line breaks. "_" makes a name of the whole."""
    if text == b"_" and b"\n" not in old:
        return text * len(old)
    return text + re.sub(rb"[^\n]", b" ", old[len(text) :])
