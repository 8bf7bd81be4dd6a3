"""Prose through the Antigravity CLI. These send the named files to its model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from freshgraph.companions import bundle, profiles, prose
from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result, operation
from freshgraph.workspace import Workspace

_Sources = Annotated[list[str] | None, "Files of the project to draw on"]
_Affected = Annotated[bool, "Add the affected report as a source"]
_Base = Annotated[str | None, "That report's base revision"]
_Reader = Annotated[str | None, "Who will read it; default: the model decides"]
_Profile = Annotated[str, "A writing profile"]
_Model = Annotated[str | None, "An exact model name"]
_Timeout = Annotated[float, "Seconds for each run"]
_PREVIEW = 2000


@dataclass(frozen=True)
class Provenance:
    model: str
    agy: str
    reader: str
    reader_given: bool
    profile: str
    guide: str | None
    samples: list[str]
    sources: list[dict[str, str]]
    runs: list[dict[str, Any]]


@dataclass(frozen=True)
class Text(Result):
    prose: str  # only its start when `file` is set
    file: str | None
    notes: list[str]
    provenance: Provenance

    def text(self) -> str:
        return f"{self.prose}…\n\nThe whole text is in {self.file}" if self.file else self.prose


@operation(writes=True, mcp=False, outside="model")
def prose_draft(
    ws: Workspace,
    brief: Annotated[str, "What to write"] = "",
    sources: _Sources = None,
    affected: _Affected = False,
    base: _Base = None,
    reader: _Reader = None,
    profile: _Profile = profiles.DEFAULT,
    model: _Model = None,
    timeout: _Timeout = 300,
) -> Text:
    """Draft a text with agy, from a brief and named files."""
    if not (brief.strip() or affected):
        raise FreshgraphError("There is nothing to write.", "Give a brief, or --affected.")
    request = brief.strip() or "Write a pull request description for the change in the report."
    material = _material(ws, sources, affected, base)
    return _write(ws, request, material, reader, profile, model, timeout)


@operation(writes=True, mcp=False, outside="model")
def prose_edit(
    ws: Workspace,
    file: Annotated[str, "The file to edit; it is not changed"],
    instruction: Annotated[str, "How to edit it"] = "",
    sources: _Sources = None,
    affected: _Affected = False,
    base: _Base = None,
    reader: _Reader = None,
    profile: _Profile = profiles.DEFAULT,
    model: _Model = None,
    timeout: _Timeout = 300,
) -> Text:
    """Edit a file's text with agy, and return the new text."""
    request = instruction.strip() or "Edit the original so that it is clear and easy to read."
    material = [bundle.named_file(ws, file, "original"), *_material(ws, sources, affected, base)]
    return _write(ws, request, material, reader, profile, model, timeout)


def _material(
    ws: Workspace, paths: list[str] | None, with_report: bool, base: str | None
) -> list[bundle.Source]:
    material = [bundle.named_file(ws, path) for path in dict.fromkeys(paths or ())]
    if with_report:
        from freshgraph.operations.impact import affected

        report = affected(ws, base=base).text().encode(errors="replace")
        material.append(bundle.Source("affected-report.txt", "source", report))
    return material


def _write(
    ws: Workspace,
    request: str,
    material: list[bundle.Source],
    reader: str | None,
    profile: str,
    model: str | None,
    timeout: float,
) -> Text:
    voice, model = profiles.load(ws.root, profile), prose.model_named(model)
    written = prose.write(
        ws, request, material, reader=reader, profile=voice, model=model, timeout=timeout
    )
    provenance = Provenance(
        model=model,
        agy=written.version,
        reader=written.reader,
        reader_given=bool(reader),
        profile=profile,
        guide=str(voice.guide_file) if voice.guide_file else None,
        samples=[str(folder) for folder in voice.samples],
        sources=[source.about() for source in material],
        runs=[run._asdict() for run in written.runs],
    )
    text, notes = written.prose.prose, written.prose.notes
    if file := prose.set_aside(text):
        return Text(text[:_PREVIEW], str(file), notes, provenance)
    return Text(text, None, notes, provenance)


@dataclass(frozen=True)
class ProseCheck:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class ProseHealth(Result):
    checks: list[ProseCheck]

    @property
    def exit_code(self) -> int:
        return int(not all(check.ok for check in self.checks))

    def text(self) -> str:
        return "\n".join(
            f"{'ok' if c.ok else 'fault':<7}{c.name:<9}{c.detail}" for c in self.checks
        )


@operation(mcp=False, outside="network")
def prose_doctor(ws: Workspace, model: _Model = None) -> ProseHealth:
    """Check agy's binary, version, flags and model. Starts no inference."""
    name = prose.model_named(model)
    try:
        with prose.sealed_agy() as agy:
            checks = [
                ProseCheck("binary", True, str(agy.program)),
                _check("version", agy.version, ""),
                _check("flags", agy.check_flags, "all there"),
                _check("model", lambda: agy.check_model(name), name),
            ]
    except FreshgraphError as error:
        checks = [ProseCheck("binary", False, str(error))]
    return ProseHealth(checks)


def _check(name: str, probe: Callable[[], str | None], otherwise: str) -> ProseCheck:
    try:
        return ProseCheck(name, True, probe() or otherwise)
    except FreshgraphError as error:
        return ProseCheck(name, False, str(error))


@dataclass(frozen=True)
class Scaffolded(Result):
    folder: str
    created: bool

    def text(self) -> str:
        done = "Created" if self.created else "Kept"
        return f"{done} {self.folder}. Edit {profiles.GUIDE}; samples go in {profiles.SAMPLES}/."


@operation(writes=True, mcp=False)
def prose_init(
    ws: Workspace,
    profile: _Profile = profiles.DEFAULT,
    everywhere: Annotated[bool, "For all of this user's repositories"] = False,
) -> Scaffolded:
    """Scaffold a writing profile. Nothing is overwritten."""
    folder, created = profiles.scaffold(ws.root, profile, local=not everywhere)
    return Scaffolded(str(folder), created)
