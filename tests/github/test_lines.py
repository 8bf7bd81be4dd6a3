from hypothesis import given, settings
from hypothesis import strategies as st

from freshgraph.git import orphan_commit
from freshgraph.git.lines import LineMap
from freshgraph.git.repo import Repo

# Each of these distinct lines is in the source, in the target, or in both.
sides = st.lists(st.sampled_from(["source", "target", "source target"]), max_size=14)


def test_a_line_is_followed_to_its_twin(repo):
    repo.git("config", "diff.interHunkContext", "5")
    repo.git("config", "color.ui", "always")
    git = Repo.discover(repo.root)

    @settings(max_examples=40)
    @given(sides)
    def check(lines):
        source, target = (
            [f"@@ -{n} +1 @@\n" for n, where in enumerate(lines) if side in where]
            for side in ("source", "target")
        )
        blobs = (
            orphan_commit.write_blob(git, "".join(text).encode()).id for text in (source, target)
        )
        follow = LineMap(git, *blobs).follow
        wanted = [target.index(line) + 1 if line in target else None for line in source]
        assert [follow(number + 1) for number in range(len(source))] == wanted

    check()
