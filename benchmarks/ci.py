"""`freshgraph ci` on a one-file pull request with the base's store cached, against a clean build.

    python benchmarks/ci.py ~/src/django --file django/utils/text.py

Each job starts as on a runner: a new checkout of the merge commit, one commit deep, and a copy of
the store that the push to the default branch left. Installing and commenting are not measured.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from common import FRESHGRAPH, GRAPHIFY, Cost, clone, commit, git, measure, median, print_table

from freshgraph.languages.registry import dialect_of, read_outline

SOURCES = (".py", ".ts", ".js")


def edit(origin: Path, wanted: str | None) -> str:
    """Rename a function, which breaks its callers in other files."""
    listed = git(origin, "ls-files", "-z").split("\0")
    files = [name for name in listed if name.endswith(SOURCES) and "test" not in name]
    files.sort(key=lambda name: (origin / name).stat().st_size)
    for name in [wanted] if wanted else files[len(files) * 3 // 4 :]:
        data = (origin / name).read_bytes()
        found = read_outline(name, data).definitions if dialect_of(name) else []
        for definition in (each for each in found if each.kind == "function"):
            call = definition.name.encode() + b"("
            if call in data:
                (origin / name).write_bytes(data.replace(call, b"renamed_" + call))
                return f"{name}::{definition.name}"
    raise SystemExit("Found no function to edit; name a file with --file.")


def job(origin: Path, name: str, ref: str, event: dict, store: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=origin.parent) as temp:
        checkout, payload = Path(temp, "checkout"), Path(temp, "event.json")
        git(Path(temp), "init", "--quiet", checkout)
        git(checkout, "remote", "add", "origin", origin.as_uri())
        git(checkout, "fetch", "--quiet", "--depth=1", "origin", ref)
        git(checkout, "switch", "--quiet", "--detach", "FETCH_HEAD")
        payload.write_text(json.dumps({"repository": {"default_branch": "base"}, **event}))
        env = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(payload),
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": "owner/name",
            "GITHUB_OUTPUT": f"{temp}/output",
            "GITHUB_STEP_SUMMARY": f"{temp}/summary",
            "RUNNER_TEMP": temp,
            "FRESHGRAPH_STORE": str(store),
        }
        return measure([*FRESHGRAPH, "ci", "--comment=false", "--json"], checkout, env=env)


def compare(source: Path, folder: Path, file: str | None, repeats: int) -> list[list[object]]:
    origin, cache = clone(source, folder / "origin"), folder / "cache"
    git(origin, "switch", "--quiet", "--force-create", "base")
    base = git(origin, "rev-parse", "HEAD")
    git(origin, "switch", "--quiet", "--force-create", "topic")
    edited = edit(origin, file)
    commit(origin, "Edit")
    head = git(origin, "rev-parse", "HEAD")
    git(origin, "switch", "--quiet", "--force-create", "merge", base)
    git(origin, "-c", "commit.gpgsign=false", "merge", "--quiet", "--no-ff", "-m", "Merge", head)
    pull = {"pull_request": {"number": 1, "base": {"sha": base}, "head": {"sha": head}}}

    seed = job(origin, "push", "refs/heads/base", {"before": "0" * 40, "after": base}, cache)
    ours, clean = [], []
    for _ in range(repeats):
        restored = shutil.copytree(cache, folder / "restored")
        ours.append(job(origin, "pull_request", "refs/heads/merge", pull, restored))
        clean.append(measure([*GRAPHIFY, "update", "."], clone(origin, folder / "clean")))
        shutil.rmtree(restored)
        shutil.rmtree(folder / "clean")
    outputs = json.loads(ours[0].output)["outputs"]
    if not outputs["changed-count"]:
        raise SystemExit(f"The report missed the edit of {edited}.")
    counts = ", ".join(f"{outputs[f'{kind}-count']} {kind}" for kind in ("broken", "affected"))
    build = median(clean)
    costs = {
        "clean Graphify build": build,
        "ci: push, empty cache": seed,
        f"ci: pull request, {edited} ({counts})": median(ours),
    }
    return [
        [source.name, work, cost.wall, cost.cpu, cost.peak, cost.wall / build.wall]
        for work, cost in costs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--file", help="The file to edit; default: one of the larger ones.")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            rows += compare(source.resolve(), Path(folder), options.file, options.repeats)
    print_table(["Repository", "Work", "Wall s", "CPU s", "Peak MiB", "Of a clean build"], rows)


if __name__ == "__main__":
    main()
