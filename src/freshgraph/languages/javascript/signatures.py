"""TypeScript: whether the arguments of a call fit a function's parameters."""

import re
from collections.abc import Iterator

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.breaks import is_declared_elsewhere
from freshgraph.languages.javascript.promises import gives_promise, refuses_promise
from freshgraph.languages.javascript.shapes import OBJECT_MEMBERS, Shape, shape_of, shape_written
from freshgraph.languages.javascript.values import is_typed
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Parameter
from freshgraph.outline.calls import SPREAD, SPREAD_KEYWORDS, Argument, Call

_COMPONENT = re.compile(r"(?:React\.)?(?:FC|FunctionComponent)<(.+)>")
_ANNOTATION = re.compile(r"[^:=]*: (.*?) = ")
# Attributes that the JSX library takes for itself, or fills in.
_RESERVED = ("children", "key", "ref")
_PRIMITIVES = ("boolean", "number", "string")


def callable_signatures(program: Program, call: Call, target: Target) -> list[Symbol]:
    """Those that a call may mean, one for each overload; none if they are not all known."""
    symbols = [each for each in target.symbols if each.definition.kind not in ("interface", "type")]
    if call.has("new") and len(symbols) == 1 and symbols[0].definition.kind == "class":
        if symbols[0].definition.has("annotated"):
            return []
        symbols = list(program.member(symbols[0], "constructor").symbols)
    for path, definition in symbols:
        if definition.kind not in ("function", "method") or definition.has("accessor"):
            return []
        if not is_typed(path) or program.outline(path).problem:
            return []
        if definition.has("annotated") and not call.has("jsx"):
            return []
    # Callers do not see the signature of the implementation behind overloads.
    return [each for each in symbols if each.definition.has("bodiless")] or symbols


def misfit(program: Program, caller: Symbol, call: Call, function: Symbol) -> Fault | None:
    """Why a call does not fit one signature; None if it may."""
    if call.has("jsx"):
        return _component_misfit(program, caller, call, function)
    if call.spreads(SPREAD):
        return None
    name = display_name(function.definition)
    parameters = [each for each in function.definition.parameters if each.name != "this"]
    given = len(call.positional)
    if given > len(parameters) and all(each.kind != "rest" for each in parameters):
        reason = f"`{name}` takes {_arguments(len(parameters))}, but is given {given}."
        return Fault("call", name, call.line, reason)
    for parameter in parameters[given:]:
        if parameter.required and not _may_be_void(program, function, parameter):
            reason = f"`{name}` requires `{parameter.name}`, which this call does not pass."
            return Fault("call", name, call.line, reason)
    for position, (argument, properties) in enumerate(_grouped(call)):
        if position >= len(parameters) or parameters[position].kind == "rest":
            break
        written = parameters[position].type
        if call.has(f"object:{position}"):
            shape = shape_written(program, function, written)
            if shape is None and call.has("new"):
                shape = _type_argument(program, caller, call, function, written)
            if shape and (fault := literal_misfit(program, caller, call, properties, shape)):
                return fault
        elif gives_promise(program, caller, argument.chain) and (
            written in _PRIMITIVES or refuses_promise(shape_written(program, function, written))
        ):
            source = argument.chain.removesuffix("()").rpartition(".")[2]
            reason = f"`{source}` returns a promise, but `{name}` takes `{written}` here."
            return Fault("call", source, call.line, reason)
    return None


def _type_argument(
    program: Program, caller: Symbol, call: Call, constructor: Symbol, written: str
) -> Shape | None:
    """What `class Card extends Base<Props>` makes of a type parameter of `Base`'s constructor."""
    base = program.owner(constructor)
    for heir in program.lookup(*caller, call.chain).symbols[:1]:
        parents = [each for target in program.bases(heir)[:1] for each in target.symbols]
        if base and parents == [base]:
            declared = _listed(base.definition.signature, f"class {base.definition.short}<")
            given = _listed(heir.definition.signature, f" extends {heir.definition.bases[0]}<")
            names = [each.partition(" ")[0] for each in declared]
            arguments = dict(zip(names, given, strict=False))
            return shape_written(program, heir, arguments.get(written, ""))
    return None


def _listed(signature: str, opening: str) -> list[str]:
    """The items between the last `opening` and the `>` that closes it."""
    _, found, rest = signature.replace("=>", "→").rpartition(opening)
    items, depth = [""], 0
    for letter in rest if found else "":
        depth += (letter in "<([{") - (letter in ">)]}")
        if depth < 0:
            return [each.strip() for each in items]
        if letter == "," and not depth:
            items.append("")
        else:
            items[-1] += letter
    return []


def declared_misfit(program: Program, caller: Symbol, call: Call) -> Fault | None:
    """Why an object literal does not fit the type that is declared for it."""
    named = program.lookup(*caller, call.chain)
    resolver = program.resolver(caller.path)
    is_type = not named.instance and any(each.kind in TYPES for _, each in named.symbols)
    types = resolver.value(caller, f"{call.chain}()" if is_type else call.chain).symbols
    if shape := shape_of(program, list(types)):
        if len(types) > 1 or not (options := _options(program, types[0])):
            return literal_misfit(program, caller, call, call.arguments, shape)
        # A key of any option is allowed beside those of another.
        faults = [
            literal_misfit(program, caller, call, call.arguments, each._replace(allowed=None))
            for each in options
        ]
        if all(faults):
            reason = f"This object lacks a required member of each type in `{shape.name}`."
            return Fault("call", shape.name, call.line, reason)
    return None


def _options(program: Program, alias: Symbol) -> list[Shape]:
    """The shapes in a union of named object types; none for any other type."""
    flags = alias.definition.flags.split()
    chains = [flag.removeprefix("or=") for flag in flags if flag.startswith("or=")]
    shapes = [shape_of(program, list(program.lookup(*alias, each).symbols)) for each in chains]
    return [each for each in shapes if each] if all(shapes) else []


def literal_misfit(
    program: Program, caller: Symbol, call: Call, properties: list[Argument], shape: Shape
) -> Fault | None:
    """Why an object literal, or the attributes of an element, do not fit a type."""
    keys = [each.keyword for each in properties if each.keyword not in ("", SPREAD_KEYWORDS)]
    exempt = OBJECT_MEMBERS.union(_RESERVED if call.has("jsx") else ())
    for key in keys:
        if shape.allowed is None or key in shape.allowed or key in exempt:
            continue
        if call.has("jsx") and not key.isidentifier():  # such as `data-id`
            continue
        if not any(is_declared_elsewhere(program, each, key) for each in shape.types):
            line = _line_of_key(program, caller, call, key)
            return Fault("call", f"{shape.name}.{key}", line, f"`{shape.name}` takes no `{key}`.")
    if any(each.keyword == SPREAD_KEYWORDS for each in properties):
        return None
    for name in shape.required:
        if name not in keys and name not in exempt:
            reason = f"`{shape.name}` requires `{name}`, which is not given here."
            return Fault("call", f"{shape.name}.{name}", call.line, reason)
    return None


def display_name(function: Definition) -> str:
    return function.name.removesuffix(".constructor")


def _component_misfit(
    program: Program, caller: Symbol, call: Call, component: Symbol
) -> Fault | None:
    definition = component.definition
    written = next((each.type for each in definition.parameters), "")
    if definition.has("annotated"):
        annotation = _ANNOTATION.match(definition.signature)
        props = _COMPONENT.fullmatch(annotation[1]) if annotation else None
        written = props[1] if props else ""
    shape = shape_written(program, component, written)
    if shape is None or "defaultProps" in program.text(component.path):
        return None
    # A library may let every element take further attributes, as Emotion does with `css`.
    properties = [each for each in call.arguments if each.keyword not in ("css", "sx", "tw")]
    if len(properties) < len(call.arguments):
        properties.append(Argument(SPREAD_KEYWORDS, "?"))
    return literal_misfit(program, caller, call, properties, shape)


def _grouped(call: Call) -> Iterator[tuple[Argument, list[Argument]]]:
    """Each argument, with its properties if it is an object literal."""
    groups: list[tuple[Argument, list[Argument]]] = []
    for argument in call.arguments:
        if argument.keyword:
            groups[-1][1].append(argument)
        else:
            groups.append((argument, []))
    return iter(groups)


def _may_be_void(program: Program, function: Symbol, parameter: Parameter) -> bool:
    """A parameter whose type is or may become `void` can be left out."""
    if "=>" in parameter.type or parameter.type.startswith("{"):
        return False
    for option in parameter.type.split(" | "):
        if option == "void" or " extends " in option or re.search(r"\[[^\]]", option):
            return True
        name = option.partition("<")[0]
        if not name[:1].isupper() or option.endswith("]"):
            continue
        is_type_parameter = name.partition(".")[0] not in function.definition.names
        if is_type_parameter and name not in re.findall(
            r"[\w$]+", function.definition.signature.partition("(")[0]
        ):
            return True
        for path, alias in program.lookup(*function, name).symbols:
            if alias.kind == "type" and alias.has("dynamic"):
                source = program.text(path).split("\n")[alias.line - 1 : alias.end]
                if re.search(r"(?<!=> )(?<!Promise<)\bvoid\b", "\n".join(source)):
                    return True
    return False


def _line_of_key(program: Program, caller: Symbol, call: Call, key: str) -> int:
    lines = program.text(caller.path).split("\n")[call.line - 1 : caller.definition.end]
    pattern = re.compile(rf"(?<![\w$.]){re.escape(key)}(?![\w$.])")
    numbers = (number for number, line in enumerate(lines, call.line) if pattern.search(line))
    return next(numbers, call.line)


def _arguments(count: int) -> str:
    if count == 0:
        return "no arguments"
    return "at most 1 argument" if count == 1 else f"at most {count} arguments"
