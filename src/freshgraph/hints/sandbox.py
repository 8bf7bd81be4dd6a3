"""The hint templates. A repository may override them, and then they run in Jinja's sandbox."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateError, nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from freshgraph.errors import FreshgraphError
from freshgraph.hints import template_budget
from freshgraph.hints.disk import Disk
from freshgraph.hints.markers import INDEX, MAP, inside
from freshgraph.limits import MIB
from freshgraph.settings import plain_path, read_small
from freshgraph.text import printable
from freshgraph.workspace import Workspace

NAMES = {INDEX: "index.md.j2", MAP: "map.md.j2"}

_OURS = Path(__file__).with_name("templates")
_FAULTS = (TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        raise SecurityError(f"the operator {operator} is not available")

    def compile(self, source: str | nodes.Template, *args: Any, **kwargs: Any) -> Any:
        parsed = self.parse(source) if isinstance(source, str) else source
        metered = template_budget.Meter().visit(parsed).set_environment(self)
        return super().compile(metered, *args, **kwargs)


class Templates:
    def __init__(self, ws: Workspace, files: int) -> None:
        self._folder = plain_path(ws.settings.hint_templates)
        self._theirs = ws.root / self._folder if ws.settings.hint_templates else None
        if self._theirs and not Disk(ws.root).has_folder(self._folder):
            raise FreshgraphError(
                f"hint_templates names {self._folder!r}, which is not a plain folder.",
                f"Create it, with {' or '.join(NAMES.values())} in it.",
            )
        self._environment = (_Sandbox if self._theirs else Environment)(
            loader=FunctionLoader(self._source),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        # Hints are the same on every run, and a template loops only over what it is given.
        self._environment.globals.clear()
        del self._environment.filters["random"]
        self._environment.filters[template_budget.FILTER] = template_budget.Budget(files).spend

    def render(self, hint: str, **values: object) -> str:
        parts, length = [], 0
        try:
            for part in self._environment.get_template(NAMES[hint]).generate(values):
                parts.append(part)
                if (length := length + len(part)) > MIB:
                    break  # far past any cap
        except (*_FAULTS, MemoryError, RecursionError) as error:
            if self._theirs is None:
                raise
            line = f" at line {number}" if (number := getattr(error, "lineno", 0)) else ""
            why = str(error).rstrip(".") or type(error).__name__
            raise FreshgraphError(
                f"{inside(self._folder, NAMES[hint])} failed{line}: {why}.",
                "Correct the template, or take `hint_templates` out of the settings.",
            ) from error
        return printable("".join(parts))

    def _source(self, name: str) -> str | None:
        if name not in NAMES.values():
            return None
        if self._theirs and (self._theirs / name).is_symlink():
            raise SecurityError("it is a symlink")
        own = self._theirs and (self._theirs / name).is_file()
        return read_small((self._theirs if self._theirs and own else _OURS) / name)
