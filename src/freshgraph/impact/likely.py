"""The test files that are likeliest to run a symbol or a file."""

from collections.abc import Iterable

from freshgraph.impact.project import Project


def for_symbol(project: Project, path: str, name: str, most: int = 3) -> list[str]:
    """Best first. `name` is qualified in its file."""
    users = project.mentions.using(name.rpartition(".")[2])
    return [user for user in users if project.is_test(user)][:most]


def for_files(project: Project, paths: Iterable[str], most: int = 3) -> dict[str, list[str]]:
    """For each file, best first."""
    return {p: for_symbol(project, p, p.rpartition("/")[2].partition(".")[0], most) for p in paths}
