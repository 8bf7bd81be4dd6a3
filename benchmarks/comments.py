"""The size of the pull request comment on merged commits of real projects.

    python benchmarks/comments.py CLONES [--keep FOLDER] [--only TEXT]

CLONES holds a clone of each project in COMMITS, under the name of its repository. A comment is
measured as the Action posts it, with a link to GitHub for each place. `--keep` saves them to read.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from common import git, print_table

from freshgraph.impact.analysis import analyse
from freshgraph.report import render
from freshgraph.workspace import Workspace

COMMITS = {
    "fastapi/full-stack-fastapi-template": (
        "32ab6dd0 d85803bf 77be7243 a8f1ba0e e80d9245 9a807a12 f369a277 00a6aa97"
    ),
    "healthchecks/healthchecks": "29b5ec25 17b60843 9d889b3f 1d8e6187 2e659f81 b1b865be 897e4957",
    "colinhacks/zod": "898c4461e 0135c85a4 28e1ebd89 555e5f46f 604464c30",
    "gin-gonic/gin": "052d1a79 ba093d19 96ece6a1 d9307dbc d75fcd4c",
    "Textualize/rich": "9992173c e9b0e191 13f87a40 1c5e03eb",
}


def comment(root: Path, project: str, commit: str, keep: Path | None) -> str:
    with Workspace.open(root) as ws:
        report = analyse(ws, ws.tree(f"{commit}~1"), ws.tree(commit))
    text = render(
        report, "markdown", links=lambda sha, *_: f"https://github.com/{project}/blob/{sha}"
    )
    if keep:
        (keep / f"{commit}.md").write_text(text)
        (keep / f"{commit}.json").write_text(render(report, "json"))
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    parser.add_argument("--only", default="", help="only these projects or commits")
    options = parser.parse_args()
    sizes: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for project, commits in COMMITS.items():
            name = project.partition("/")[2]
            for commit in commits.split():
                if options.only and {name, commit}.isdisjoint(options.only.split()):
                    continue
                if not (folder / name).exists():
                    git(folder, "clone", "--quiet", (options.clones / name).resolve(), name)
                text = comment(folder / name, project, commit, options.keep)
                sizes.setdefault(name, []).append(len(text.encode()) / 1000)
    sizes["all"] = [size for each in sizes.values() for size in each]
    rows = [[name, len(each), statistics.median(each), max(each)] for name, each in sizes.items()]
    print_table(["", "commits", "median, KB", "largest"], rows)


if __name__ == "__main__":
    main()
