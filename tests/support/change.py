"""Small changes to small projects, for the tests of `affected` and `tests`."""

from textwrap import dedent


def project(text):
    """Files written one after the other, each under a line `--- path`."""
    parts = (part.partition("\n") for part in ("\n" + dedent(text).strip()).split("\n--- ")[1:])
    return {path: body.strip("\n") + "\n" for path, _, body in parts}


def replace(repo, path, old, new):
    text = (repo.root / path).read_text()
    assert old in text
    repo.write({path: text.replace(old, new, 1)})


def mutate(repo):
    """Change the one value that is marked as EDIT."""
    (path,) = repo.git("grep", "-l", "EDIT").split("\n")
    replace(repo, path, "EDIT", "EDITED")


def selected(cli, repo, *args):
    return {test["path"] for test in cli(repo, "tests", "--json", *args).json["tests"]}


def dependents(report):
    return {(row["path"], row["name"]): row for row in report["affected"]}
