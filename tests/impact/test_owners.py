import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.impact.owners import matches, parse
from tests.support.change import replace
from tests.support.repos import BASIC

RULES = "# Owners\n* @all\n/b.py @bee b@example.invalid # not @this\n!a.py @never\ntest_b.py\n"


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.js", "a/b.js", True),
        ("/build/logs/", "build/logs/a/b", True),
        ("/build/logs/", "x/build/logs/a", False),
        ("docs/*", "docs/a.md", True),
        ("docs/*", "docs/deep/a.md", False),
        ("apps/", "x/apps/a", True),
        ("apps/", "x/apps", False),
        ("**/logs", "a/b/logs/c", True),
        ("a/**/z", "a/z", True),
        ("a/**", "a/b/c", True),
        ("a/**", "a", False),
        ("[id].ts", "pages/[id].ts", True),
        ("[id].ts", "i.ts", False),
    ],
)
def test_patterns(pattern, path, expected):
    assert matches(pattern, path) is expected


@pytest.mark.parametrize(
    "saved",
    [RULES.encode(), RULES.replace("\n", "\r\n").encode("utf-8-sig"), RULES.encode("utf-16")],
)
def test_the_last_rule_owns_changed_and_affected_files(cli, make_repo, saved):
    repo = make_repo({**BASIC, ".github/CODEOWNERS": saved, "CODEOWNERS": "* @hidden\n"})
    replace(repo, "a.py", "1", "2")
    assert cli(repo, "affected", "--json").json["owners"] == [
        {"owner": "@all", "paths": ["a.py"]},
        {"owner": "@bee", "paths": ["b.py"]},
        {"owner": "b@example.invalid", "paths": ["b.py"]},
    ]


@given(st.lists(st.text("ab #é[", min_size=1), min_size=1, max_size=4), st.text("ab*/\\ @\n#"))
def test_a_written_path_matches_itself(parts, noise):
    path = "/".join(parts)
    escaped = path.replace(" ", "\\ ").replace("#", "\\#")
    *others, (pattern, names) = parse(f"{noise}\n/{escaped} @me")
    assert (matches(pattern, path), names) == (True, ["@me"])
    assert all(isinstance(matches(other, path), bool) for other, _ in others)
