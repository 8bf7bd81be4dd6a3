"""Valid TypeScript that the pinned grammar rejects, rewritten in place so that offsets hold."""

import re

_COMMENTS = rb"(?:[ \t]*(?://[^\n]*|/\*(?:[^*]|\*(?!/)){0,4000}\*/)?[ \t]*\n)"
# A generic call signature after a member with no semicolon is read as its type arguments.
_SIGNATURE = re.compile(rb"([\w>\])}'\"]" + _COMMENTS + rb"{1,200}+[ \t]*)[ \t](?=<[\w\s])")
_EXPORT_TYPE_STAR = re.compile(rb"(?<=\bexport )type(?= \*)")
_VARIANCE = re.compile(rb"(?<=[<,])\s*(?:in out|in|out) (?=[A-Z])")


def repaired(source: bytes) -> bytes:
    source = _SIGNATURE.sub(rb"\1;", source)
    for pattern in (_EXPORT_TYPE_STAR, _VARIANCE):
        source = pattern.sub(lambda match: re.sub(rb"\w", b" ", match[0]), source)
    return source
