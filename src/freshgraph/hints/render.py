"""From facts to text, within each file's size cap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from freshgraph import __version__
from freshgraph.hints import answers, config, markers
from freshgraph.hints.facts import Facts
from freshgraph.hints.folder_facts import covered, survey
from freshgraph.hints.markers import INDEX, MAP
from freshgraph.hints.model import File, Folder
from freshgraph.hints.purpose import shorten
from freshgraph.hints.sandbox import Templates
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import Results
from freshgraph.paths import within
from freshgraph.report.markup import code
from freshgraph.report.options import fit, size
from freshgraph.store.database import digest

CAPS = {INDEX: 4000, MAP: 12_000}  # bytes
ROOT_CAP = 3990  # for each of the two, so that the pair is under 8 KB however that is counted

_SHARES = (1, 0.6, 0.3)  # lists get shorter before any entry goes
_CUT = "\n\nThe rest was left out to fit."


def render_all(index: CodeIndex, chosen: list[str], *, tracked: bool) -> dict[str, str]:
    """Tracked hints hold nothing model-written: every clone has to make the same bytes."""
    ws = index.ws
    settings, templates = config.load(ws.root), Templates(ws, len(index.files))
    facts = Facts(index, covered(ws, index.tree, settings), {} if tracked else answers.load(ws))
    style = __version__, markers.FORMAT, config.template_signatures(ws), chosen
    results = Results(index, "hints", None, (style, settings, facts.fingerprint))

    def render_changed(index: CodeIndex, _: None) -> dict[str, tuple[str, dict[str, str]]]:
        """For each folder, a digest of all that its templates are given, and its two hints."""
        last = results.last("pairs")
        known = dict(last.value().values()) if last else {}
        digests: dict[str, str] = {}
        pairs = {}
        for path, folder in survey(index, facts, settings).items():
            children = [digests[child.path] for child in folder.folders]
            key = digest(ascii((style, replace(folder, folders=[]), children)).encode())
            digests[path] = key
            if any(within(path, top) or within(top, path) for top in chosen):
                pairs[path] = key, known.get(key) or _pair(templates, folder, chosen)
        return pairs

    pairs = sorted(results.get("pairs", render_changed).value().items())
    return {path: text for _, (_, pair) in pairs for path, text in pair.items()}


def _pair(templates: Templates, folder: Folder, chosen: list[str]) -> dict[str, str]:
    return {
        markers.inside(folder.path, name): _hint(templates, name, folder, chosen)
        for name in (INDEX, MAP)
    }


def _hint(templates: Templates, name: str, folder: Folder, chosen: list[str]) -> str:
    cap = CAPS[name] if folder.path else ROOT_CAP
    wrap = partial(markers.wrap, name, root=not folder.path, folders=chosen)
    entries = _by_worth(folder, name)

    def body(share: float, count: int) -> str:
        kept = {entry.path for entry in entries[:count]}
        shown = replace(
            folder,
            files=[file for file in folder.files if file.path in kept],
            folders=[child for child in folder.folders if child.path in kept],
        )
        helpers = _helpers(folder.path, share)
        return templates.render(
            name, folder=shown, left_out=len(entries) - count, roomy=share == 1, **helpers
        )

    for share in _SHARES:
        if size(text := wrap(body(share, len(entries)))) <= cap:
            return text
    if fitted := fit(lambda count: wrap(body(share, count)), len(entries), cap):
        return fitted
    lines = body(share, 0).split("\n")
    cut = fit(lambda count: wrap("\n".join(lines[:count]) + _CUT), len(lines), cap)
    return cut or wrap(_CUT)


def _by_worth(folder: Folder, name: str) -> list[File | Folder]:
    """What a hint lists, in the order in which it is kept."""
    files = sorted(folder.files, key=lambda file: (not file.code, file.test, -file.weight))
    folders = sorted(folder.folders, key=lambda child: -child.weight)
    if name == MAP:
        linked = filter(_has_links, folders)
        return [*filter(_has_facts, files), *linked]
    return [*folders, *files]


def _has_links(folder: Folder) -> bool:
    links = folder.dependencies or folder.dependents or folder.requests
    return bool(links or folder.tested_in or folder.tags)


def _has_facts(file: File) -> bool:
    """Whether a map has more to say of a file than its name."""
    links = file.imports or file.outside or file.requests or file.dependents or file.tests
    return file.code and bool(
        links or file.covers or file.purpose or file.exports or file.entry_points
    )


def _helpers(folder: str, share: float) -> dict[str, Callable[..., object]]:
    def near(path: str) -> str:
        """A file of this folder goes by its name, so one of the root needs more than that."""
        parent, _, name = path.rpartition("/")
        if name and parent == folder:
            return name
        return path if parent else "../" * (folder.count("/") + 1) + name

    def scaled(most: int) -> int:
        return max(round(most * share), min(most, 2))

    def listed(write: Callable[[str], str], items: Sequence[str], most: int = 10) -> str:
        most = scaled(most)
        more = f" +{len(items) - most} more" if len(items) > most else ""
        return ", ".join(map(write, items[:most])) + more

    return {
        "code": code,
        "most": scaled,
        "names": partial(listed, code),
        "paths": partial(listed, lambda path: code(near(path))),
        "words": partial(listed, shorten),
    }
