"""What a Python function or class takes, and whether a call fits that."""

import re

from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition, Parameter
from freshgraph.outline.calls import SPREAD_KEYWORDS, Call
from freshgraph.text import count, word_set

# Decorators that write a constructor from a class's annotated fields.
DATA_CLASSES = word_set("""
    dataclasses.dataclass attr.define attr.dataclass attr.frozen attr.mutable attrs.define
    attrs.frozen attrs.mutable
""")
_FIELD_CALLS = word_set("dataclasses.field() attr.field() attr.ib() attrs.field()")
# The constructors of outside bases, whose parameters are all optional.
_FORM = "data files auto_id prefix initial error_class label_suffix empty_permitted"
_OF_FRAMEWORKS = {
    "django.forms.Form": f"{_FORM} field_order use_required_attribute renderer bound_field_class",
    "django.forms.ModelForm": f"{_FORM} instance use_required_attribute renderer",
}
_NOT_IN_INIT = "<not in init>"
_POSITIONAL = ("plain", "positional")


def misfit(call: Call, parameters: list[Parameter]) -> str:
    """Why a call does not fit, as a clause about the callee; "" if it may fit."""
    kinds = {parameter.kind for parameter in parameters}
    places = [parameter for parameter in parameters if parameter.kind in _POSITIONAL]
    by_name = {each.name for each in parameters if each.kind in ("plain", "keyword")}
    given = len(call.positional)
    for keyword in call.keywords:
        if keyword not in by_name and "keywords" not in kinds:
            return f"has no parameter `{keyword}`"
    if given > len(places) and "rest" not in kinds:
        return f"takes {count(len(places), 'positional argument')}, but is given {given}"
    for parameter in places[:given]:
        if parameter.kind == "plain" and parameter.name in call.keywords:
            return f"is given `{parameter.name}` twice"
    if call.spreads(SPREAD_KEYWORDS):
        return ""
    passed = {
        *(each.name for each in (places if call.spreads() else places[:given])),
        *call.keywords,
    }
    for parameter in parameters:
        if parameter.required and parameter.name not in passed:
            return f"needs the argument `{parameter.name}`"
    return ""


def without_receiver(parameters: list[Parameter]) -> list[Parameter]:
    return parameters[1:] if parameters and parameters[0].kind in _POSITIONAL else parameters


def constructor_parameters(program: Program, owner: Symbol) -> list[Parameter] | None:
    """What calling a class takes; None if that cannot be told."""
    ancestors, has_foreign = program.ancestors(owner)
    lineage = [owner, *ancestors]
    if any(each.definition.has("metaclass") for each in lineage):
        return None
    if any(program.names(path).definitions("__new__", each.name) for path, each in lineage):
        return None
    for each in lineage:
        own = program.names(each.path).definitions("__init__", each.definition.name)
        if own:
            is_plain = len(own) == 1 and own[0].kind == "method" and not own[0].decorators
            return without_receiver(own[0].parameters) if is_plain else None
        if _is_named_tuple(program, each):
            return _fields(program, [each])
        if _is_data_class(program, each):
            rest = [each, *program.ancestors(each)[0]]
            return None if has_foreign else _fields(program, rest[::-1])
        if each.definition.decorators or (has_foreign and len(each.definition.bases) > 1):
            return None  # a decorator or a foreign mixin may bring the constructor
    for base in program.outside_bases(owner):
        if base in _OF_FRAMEWORKS:
            return [Parameter(name, "", "...") for name in _OF_FRAMEWORKS[base].split()]
    bases = (base.rpartition(".")[2] for each in lineage for base in each.definition.bases)
    return None if has_foreign or "Protocol" in bases else []


def _is_named_tuple(program: Program, owner: Symbol) -> bool:
    bases = (program.outside_name(owner, base) for base in owner.definition.bases)
    return any(base.endswith(".NamedTuple") for base in bases)


def _is_data_class(program: Program, owner: Symbol) -> bool:
    decorators = owner.definition.decorator_names
    return len(decorators) == 1 and program.outside_name(owner, decorators[0]) in DATA_CLASSES


def _fields(program: Program, classes: list[Symbol]) -> list[Parameter] | None:
    """The parameters that the annotated fields of these classes make, ancestors first."""
    parameters: dict[str, Parameter] = {}
    for owner in classes:
        if not _is_data_class(program, owner) and not _is_named_tuple(program, owner):
            continue
        options = "".join(owner.definition.decorators)
        if "init=" in options or "auto_attribs=" in options or "field_transformer" in options:
            return None
        keyword_only = "kw_only=True" in options
        is_attrs = (
            bool(options) and program.outside_name(owner, options.partition("(")[0])[:4] == "attr"
        )
        for member in program.names(owner.path).members(owner.definition.name):
            field = Symbol(owner.path, member)
            if member.kind != "attribute" or "ClassVar" in member.returns:
                continue
            if member.returns.endswith("KW_ONLY"):
                keyword_only = True
            elif member.has("conditional") or (is_attrs and not _is_simple_for_attrs(member)):
                return None
            elif member.returns:
                parameter = _field(program, field, keyword_only)
                if parameter is None:
                    return None
                name = member.short.lstrip("_") if is_attrs else member.short
                parameters[name] = parameter._replace(name=name)
    return [each for each in parameters.values() if each.type != _NOT_IN_INIT]


def _is_simple_for_attrs(field: Definition) -> bool:
    """attrs also takes fields with no annotation, other names, and defaults from methods."""
    makes_field = any(call.name in ("field", "ib", "attrib") for call in field.calls)
    keywords = {keyword for call in field.calls for keyword in call.keywords}
    if not makes_field:
        return True
    return (
        bool(field.returns) and "alias" not in keywords and bool(keywords & {"default", "factory"})
    )


def _field(program: Program, field: Symbol, keyword_only: bool) -> Parameter | None:
    definition = field.definition
    default = "..." if definition.body_hash else ""
    calls = [
        c for c in definition.calls if program.outside_name(field, f"{c.chain}()") in _FIELD_CALLS
    ]
    if calls:
        if definition.signature.endswith("…") or calls[0].spreads(SPREAD_KEYWORDS):
            return None
        has_default = {"default", "default_factory", "factory"}.intersection(calls[0].keywords)
        default = "..." if has_default else ""
        if re.search(r"\binit ?= ?False", definition.signature):
            return Parameter(definition.short, _NOT_IN_INIT)
        if "kw_only" in calls[0].keywords:
            keyword_only = re.search(r"\bkw_only ?= ?True", definition.signature) is not None
    elif any(call.name.lower().endswith("field") for call in definition.calls):
        return None  # a helper of ours that may set any option
    return Parameter(definition.short, "", default, "keyword" if keyword_only else "plain")
