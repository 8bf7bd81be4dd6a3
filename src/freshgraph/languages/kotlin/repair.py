"""Kotlin: rewriting valid code that the grammar misreads, often without noticing.

Every offset and line number stays, and the reader takes its text from the original.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

_IN_CODE = re.compile(rb"//[^\n]*|/\*|\"\"\"|\"|'(?:\\.|[^'\\\n])+'|`[^`\n]*`|[{}]")
_IN_COMMENT = re.compile(rb"/\*|\*/")
_IN_STRING = {b'"': re.compile(rb'\\.|\$\{|["\n]'), b'"""': re.compile(rb'\$\{|"{3,}')}
_NOT_NEWLINE = re.compile(rb"[^\n]")

_ANNOTATION = rb"@(?:\w+:)?[\w.]+"
_ARGUMENTS = rb"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_LEADING_ANNOTATIONS = re.compile(
    rb"(?m)^(?!@file)(?:%b(?:%b)?(?: |$))+" % (_ANNOTATION, _ARGUMENTS)
)
_ONE_ANNOTATION = re.compile(rb"(@(?:\w+:)?)[\w.]+(?:%b)?( ?)" % _ARGUMENTS)
_DETACHED_CONSTRUCTOR = re.compile(
    rb"\bclass \w+(?:<[^(){}\n]*>)?"
    rb"((?:\s+(?:%b(?:%b)?|public|protected|internal|private|actual))*\s+constructor\s*\()"
    % (_ANNOTATION, _ARGUMENTS)
)
_DELEGATE_BEFORE_BODY = re.compile(
    rb"[:,]\s*[\w.]+(?:<[^(){}\n]*>)? (by) (?!lazy\b)[\w.<>]+(?:%b[\w.]*)*( )\{" % _ARGUMENTS
)
_PROPERTY_START = re.compile(rb"\bva[lr] [^=(){}]*$")
_MEMBER_BEFORE_BRACE = re.compile(rb"\b(?:fun|val|var|class|object|init|constructor)\b[^\n]*\}")
_MODIFIER_AS_NAME = re.compile(
    rb"\b(?:abstract|actual|annotation|const|data|enum|expect|external|final|infix|inline|inner"
    rb"|internal|open|operator|override|private|protected|public|sealed|value|where)\b"
    rb"(?=\(|\s*[.,:)=\[?!])"
)
_ACCESSOR_AS_NAME = re.compile(
    rb"(?<!@)\b(?:get(?!\s*\(\)\s*(?:[{:]|=(?!=)))"
    rb"|set(?!\s*\([\w :<>?.@]+\)\s*(?:[{:]|=(?!=))|\s*?[\n;]))\b"
)
# What the first group matches is replaced by the second item, and padded with spaces.
_REPLACED = (
    (re.compile(rb"\b(i)(?=[ns][\d_])"), b"I"),  # a name such as `in1`
    (re.compile(rb"(\$\$+)\""), b""),
    (re.compile(rb"= ?(\[\])"), b"0"),
    (re.compile(rb"(%b) +(?=[gs]et\()" % _ANNOTATION), b""),
    (re.compile(rb"\b(\w+\.)\(\w+:"), b""),  # a function type with a receiver and a named parameter
    (re.compile(rb"\(\w+(?:, ?\w+)+\)(: [\w.<>?, ]+) ->"), b""),
    (re.compile(rb"(?m)^ *(?:!?is [\w.<>*?]+|[\w.]+) (if) [^\n]*->"), b","),  # a guard in `when`
    (re.compile(rb"(?m)^ *(context\([^()]*\))(?=\s+(?:@|[a-z]+ ))"), b""),
)


def repair(source: bytes) -> bytes:
    code, repaired = code_of(source), bytearray(source)
    for start, end, text in _edits(code):
        lines = b"\n" * code.count(b"\n", start, end)
        repaired[start:end] = (text + lines).ljust(end - start)
    return bytes(repaired)


def unshown(source: bytes) -> list[str]:
    """The pieces of code that `repair` hides from the grammar."""
    code = code_of(source)
    spans = (match.span(1) for pattern, _ in _REPLACED for match in pattern.finditer(code))
    return [source[start:end].decode() for start, end in spans if end - start > 2]


def _edits(code: bytes) -> Iterator[tuple[int, int, bytes]]:
    for pattern, text in _REPLACED:
        yield from ((*match.span(1), text) for match in pattern.finditer(code))
    for pattern in (_MODIFIER_AS_NAME, _ACCESSOR_AS_NAME):
        yield from ((m.start(), m.start() + 1, m[0][:1].upper()) for m in pattern.finditer(code))
    # At the top of a file, an annotation becomes a statement of its own.
    for run in _LEADING_ANNOTATIONS.finditer(code):
        for match in _ONE_ANNOTATION.finditer(code, *run.span()):
            yield *match.span(1), b""
            if match[2]:
                yield *match.span(2), b";"
    for match in _DETACHED_CONSTRUCTOR.finditer(code):
        if b"\n" in match[1]:
            yield *match.span(1), b"("
    # `Store by disk {` would give the class's body to `disk` as a lambda.
    for match in _DELEGATE_BEFORE_BODY.finditer(code):
        if not _PROPERTY_START.search(code, code.rfind(b"\n", 0, match.start()) + 1, match.start()):
            yield *match.span(1), b"("
            yield *match.span(2), b")"
    # The grammar wants something between a class's last member and the closing brace.
    for match in _MEMBER_BEFORE_BRACE.finditer(code):
        for brace in re.finditer(rb"(?<![{; ]) \}", match[0]):
            yield match.start() + brace.start(), match.start() + brace.start() + 1, b";"


@lru_cache(maxsize=1)
def code_of(source: bytes) -> bytes:
    """The source with its comments and the insides of its strings blanked out."""
    code, position = bytearray(source), 0
    while match := _IN_CODE.search(source, position):
        start, position = match.start(), _end_of(source, match)
        if match[0] not in (b"{", b"}"):
            kept = 0 if match[0].startswith(b"/") else 1
            inside = slice(start + kept, position - kept)
            code[inside] = _NOT_NEWLINE.sub(b" ", source[inside])
    return bytes(code)


def _end_of(source: bytes, opening: re.Match[bytes]) -> int:
    position = opening.end()
    if opening[0] == b"/*":
        depth = 1
        while depth and (match := _IN_COMMENT.search(source, position)):
            depth, position = depth + (1 if match[0] == b"/*" else -1), match.end()
    elif opening[0] in _IN_STRING:
        while match := _IN_STRING[opening[0]].search(source, position):
            position = match.end()
            if match[0] == b"${":
                position = _end_of_template(source, position)
            elif not match[0].startswith(b"\\"):
                break
    return position


def _end_of_template(source: bytes, position: int) -> int:
    depth = 1
    while depth and (match := _IN_CODE.search(source, position)):
        depth += {b"{": 1, b"}": -1}.get(match[0], 0)
        position = _end_of(source, match)
    return position
