"""What we read of other tools' files, in every form that people save them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.git.repo import Repo
from freshgraph.hooks import graphify_hooks
from freshgraph.hooks.managers import pre_commit_lists
from tests.support.hooked import script

LINE_ENDS = st.sampled_from(["\n", "\r\n"])


@pytest.fixture
def found(repo):
    return Repo.discover(repo.root)


@given(
    entry=st.sampled_from(["- id: {}", '- id: "{}"', "- {{id: '{}'}}", "-   id:  {}  # why"]),
    end=LINE_ENDS,
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    commented_out=st.booleans(),
)
def test_our_hooks_among_pre_commits_settings(found, entry, end, encoding, commented_out):
    lines = ["repos:", "- hooks:", f"  {'# ' * commented_out}{entry.format('freshgraph-sync')}", ""]
    (found.root / ".pre-commit-config.yaml").write_bytes(end.join(lines).encode(encoding))
    assert pre_commit_lists(found, "freshgraph-sync") != commented_out
    assert not pre_commit_lists(found, "freshgraph-broken")


@given(
    before=st.lists(st.sampled_from(["make", "# graphify", "echo é"]), min_size=1, max_size=3),
    after=st.lists(st.sampled_from(["true", "", "# graphify-hook-end"]), max_size=3),
    kind=st.sampled_from(["", "checkout-", "merge-", "rewrite-"]),
    end=LINE_ENDS,
)
def test_only_graphifys_block_is_taken_out(found, before, after, kind, end):
    block = ["", f"# graphify-{kind}hook-start", "rebuild", "", f"# graphify-{kind}hook-end"]
    path = found.common_dir / "hooks/post-commit"
    script(path, end.join(["#!/bin/sh", *before, *block, *after, ""]))
    assert graphify_hooks.remove(found) == [path]
    assert path.read_bytes().decode() == end.join(["#!/bin/sh", *before, *after, ""])
