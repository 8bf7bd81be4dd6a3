"""Files that repeat the code's words without being the code: tests, examples and documents."""

import re
from collections.abc import Set

# Each kind, with the words that ask for it.
_ASIDES = (
    (
        re.compile(
            r"(^|[/._-])(tests?|specs?|conftest|e2e|fixtures|testdata)[/._-]|[a-z]Tests?\.\w+$"
        ),
        {"test", "tests", "tested", "testing", "spec", "fixture", "fixtures"},
    ),
    (
        re.compile(r"(^|/)(examples?|samples?|demos?|bench(es|marks?)?)/"),
        {"example", "examples", "sample", "demo", "benchmark", "benchmarks"},
    ),
    (
        re.compile(r"(^|/)docs?/|\.(md|mdx|markdown|rst|txt|json|ya?ml|toml)$"),
        {"docs", "documentation", "documented", "readme", "guide", "changelog"},
    ),
)


def is_aside(path: str, asked: Set[str] = frozenset()) -> bool:
    """Whether it is of such a kind, and the question does not ask for that kind."""
    return any(pattern.search(path) and not asked & words for pattern, words in _ASIDES)
