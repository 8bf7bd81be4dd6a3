"""Whether a Python call fits what it calls."""

import re
from collections.abc import Iterator

from freshgraph.languages.checks import Fault
from freshgraph.languages.program import Program
from freshgraph.languages.python.signatures import constructor_parameters, misfit, without_receiver
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Parameter
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF, SUPER
from freshgraph.text import word_set

# Decorators that leave a function's parameters as they are, and its being async.
_TRANSPARENT = word_set("abstractmethod classmethod final override staticmethod")
_SAME_PARAMETERS = _TRANSPARENT | word_set("asynccontextmanager cache contextmanager lru_cache")
# Libraries' decorators that pass every argument on unchanged, by the start of their full name.
_PASSING_ON = (
    "backoff.on_",
    "django.contrib.auth.decorators.",
    "django.db.transaction.atomic",
    "django.views.decorators.",
    "flask_login.login_required",
    "tenacity.retry",
    "typing_extensions.deprecated",
    "warnings.deprecated",
)
_PLAIN_TYPES = word_set("None bool bytes dict float int list set str tuple")
_RUNS_COROUTINES = re.compile(
    r"(?i)anyio|trio|wait|task|future|gather|run|loop|sync|coro|spawn|shield|append|add|iter|mock"
)
_COROUTINE_MEMBERS = ("close", "send", "throw", "cr_", "__", "<")


def check_call(program: Program, caller: Symbol, call: Call, target: Target) -> Fault | None:
    callees = [each for each in target.symbols if "overload" not in _decorators(each.definition)]
    if not callees or target.instance or call.has("expected"):
        return None
    if any(
        each.definition.has("conditional") or each.definition.has("unparsed") for each in callees
    ):
        return None
    if len(callees) == 1 and callees[0].definition.kind == "class":
        parameters = constructor_parameters(program, callees[0])
        problem = "" if parameters is None else misfit(call, parameters)
        return _fault(callees[0], call, problem, certain=True)
    if not all(_is_function(each.definition) for each in callees):
        return None
    fault = _check_functions(program, caller, call, callees)
    if fault and callees[0].definition.kind == "method":
        # The value may be of a subclass, whose own method may fit.
        if _may_be_replaced(program, caller, call, callees[0]):
            return None
        for override in _overrides(program, caller, callees[0]):
            if not _check_functions(program, caller, call, [override]):
                # Of a method that is only a stub, the overrides are all that runs.
                is_stub = not callees[0].definition.has("acts")
                return fault._replace(certain=False) if is_stub else None
    return fault


def overrides_that_refuse(program: Program, method: Symbol) -> Iterator[Fault]:
    """A call that is meant for a base's method may come to this one, which must take it too."""
    path, definition = method
    owner = program.owner(method) if definition.kind == "method" else None
    if owner is None or definition.short.startswith("__") or definition.decorators:
        return
    own = without_receiver(definition.parameters)
    bases = (program.member(each, definition.short) for each in program.ancestors(owner)[0][:1])
    for base in (each for target in bases for each in target.symbols):
        theirs = without_receiver(base.definition.parameters)
        if [(p.name, p.required) for p in own] == [(p.name, p.required) for p in theirs]:
            return
        for other in program.mentioning([definition.short], path):
            for user, _ in program.names(other).uses_of(definition.short):
                for call in (each for each in user.calls if each.name == definition.short):
                    problem = "" if misfit(call, theirs) else misfit(call, own)
                    if not problem or call.receiver == SUPER:
                        continue
                    receivers = program.value(Symbol(other, user), call.receiver or "?").symbols
                    if program.owner(base) in receivers:
                        reason = f"`{definition.name}` {problem}, as `{user.name}` calls it."
                        yield Fault("call", definition.name, definition.line, reason, certain=False)
                        return


def _check_functions(
    program: Program, caller: Symbol, call: Call, callees: list[Symbol]
) -> Fault | None:
    faults = [_check_function(program, caller, call, callee) for callee in callees]
    return faults[0] if all(faults) else None


def _check_function(program: Program, caller: Symbol, call: Call, callee: Symbol) -> Fault | None:
    decorators = _opaque_decorators(program, callee)
    problems = [misfit(call, each) for each in _readings(program, caller, call, callee.definition)]
    if all(problems):
        return _fault(callee, call, problems[0], certain=decorators <= _SAME_PARAMETERS)
    if not _decorators(callee.definition) <= _TRANSPARENT:
        return None
    problem, certain = _misuse(program, caller, call, callee.definition)
    return _fault(callee, call, problem, certain)


def _readings(
    program: Program, caller: Symbol, call: Call, callee: Definition
) -> list[list[Parameter]]:
    """The parameters that the call has to fill: with `self`, without it, or either."""
    decorators, parameters = _decorators(callee), callee.parameters
    bound = without_receiver(parameters)
    if callee.kind != "method" or "staticmethod" in decorators:
        return [parameters]
    if "classmethod" in decorators or callee.short == "__init_subclass__":
        return [bound]
    user = caller.definition
    in_instance_method = user.kind == "method" and call.line > user.line and not user.has("static")
    if call.receiver in (SELF, SUPER):
        is_sure = in_instance_method and "__new__" not in (user.short, callee.short)
        return [bound] if is_sure else [bound, parameters]
    if program.value(caller, call.receiver).instance:
        return [bound]
    receivers = program.lookup(*caller, call.receiver).symbols
    if not call.receiver.endswith("()") and receivers and receivers[0].definition.kind == "class":
        return [parameters]
    return [bound, parameters]


def _misuse(program: Program, caller: Symbol, call: Call, callee: Definition) -> tuple[str, bool]:
    """Why the result is used the wrong way, if it is, and whether that is certain."""
    is_stub = callee.has("abstract") or not callee.has("acts")
    if callee.has("async") and not callee.has("generator"):
        if call.has("awaited"):
            return "", False
        uses = (use for use in caller.definition.uses if use.receiver == f"{call.chain}()")
        takes_member = any(not use.name.startswith(_COROUTINE_MEMBERS) for use in uses)
        certain = call.has("dropped") or call.has("operand")
        certain = certain or (takes_member and not call.has("argument"))
        result = f"{call.chain}()"
        takers = [c for c in caller.definition.calls if any(a.chain == result for a in c.arguments)]
        certain = certain or any(_wants_a_value(program, caller, each, result) for each in takers)
        if call.has("returned") and not caller.definition.decorators:
            certain = certain or _is_plain_type(program, caller, caller.definition.returns)
        names = (f"{each.chain.partition('.')[0]}.{each.name}" for each in takers)
        is_passed = call.has("argument") and not any(map(_RUNS_COROUTINES.search, names))
        if certain or call.has("assigned") or call.has("returned") or (takers and is_passed):
            return "is async, but its result is not awaited", certain
    elif call.has("awaited") and not callee.has("async") and not is_stub:
        may_await = callee.has("computes") or callee.has("generator")
        plain_type = callee.returns in ("None", "bool", "bytes", "float", "int", "str")
        return "is not async, but its result is awaited", plain_type or not may_await
    return "", False


def _wants_a_value(program: Program, caller: Symbol, taker: Call, chain: str) -> bool:
    """Whether a function of ours declares a type that no coroutine has for this argument."""
    callees = program.lookup(*caller, taker.chain).symbols
    if len(callees) == 1 and callees[0].definition.kind == "class":
        names = (each.keyword for each in taker.arguments if each.keyword and each.chain == chain)
        fields = (field for name in names for field in program.member(callees[0], name).symbols)
        return any(_is_plain_type(program, each, each.definition.returns) for each in fields)
    if len(callees) != 1 or not _is_function(callees[0].definition) or taker.spreads():
        return False
    readings = _readings(program, caller, taker, callees[0].definition)
    for position, parameter in enumerate(readings[0] if len(readings) == 1 else ()):
        is_positional = parameter.kind in ("plain", "positional")
        argument = taker.argument(position if is_positional else None, parameter.name)
        if argument and argument.chain == chain:
            return _is_plain_type(program, callees[0], parameter.type)
    return False


def _is_plain_type(program: Program, function: Symbol, annotation: str) -> bool:
    """Whether an annotation names built-in values, or classes of ours that are no protocols."""
    for option in annotation.strip("\"'").split("|"):
        name = option.strip().partition("[")[0]
        if name in _PLAIN_TYPES:
            continue
        is_name = all(map(str.isidentifier, name.split(".")))
        classes = program.lookup(*function, name).symbols if is_name else ()
        if not classes or any(each.definition.kind != "class" for each in classes):
            return False
        if any(base.endswith("Protocol") for each in classes for base in each.definition.bases):
            return False
    return True


def _may_be_replaced(program: Program, caller: Symbol, call: Call, method: Symbol) -> bool:
    """Whether an attribute of the instance, or a foreign mixin, may come before the method."""
    for owner in program.value(caller, SELF if call.receiver == SUPER else call.receiver).symbols:
        for each in (owner, *program.ancestors(owner)[0]):
            if call.name in each.definition.fields:
                return True
            if each.definition.name == method.definition.parent and call.receiver != SUPER:
                break
            if len(each.definition.bases) > 1 and program.ancestors(each)[1]:
                return True
    return False


def _overrides(program: Program, caller: Symbol, method: Symbol) -> list[Symbol]:
    owner, name = program.owner(method), method.definition.short
    heirs = program.heirs_seen_from(caller.path, owner) if owner and name != "__init__" else []
    return [each for heir in heirs for each in program.member(heir, name).symbols]


def _is_function(definition: Definition) -> bool:
    is_property = any(name.endswith(("property", "setter")) for name in _decorators(definition))
    return definition.kind in ("function", "method") and not is_property


def _opaque_decorators(program: Program, callee: Symbol) -> set[str]:
    """Its decorators, but for those that are known, or declare, to keep what they wrap."""
    names = set()
    for name in callee.definition.decorator_names:
        if program.outside_name(callee, name).startswith(_PASSING_ON):
            continue
        found = program.lookup(*callee, name).symbols
        if not found or not all(_keeps_type(program, each) for each in found):
            names.add(name.rpartition(".")[2])
    return names


def _keeps_type(program: Program, decorator: Symbol) -> bool:
    definition = decorator.definition
    if [each.type for each in definition.parameters] != [definition.returns]:
        return False
    # Only a type variable ties the result to the argument; `Callable[..., Any]` does not.
    declared = f"{definition.short}[{definition.returns}" in definition.signature
    return declared or program.outside_name(decorator, definition.returns).endswith("TypeVar()")


def _decorators(definition: Definition) -> set[str]:
    return {name.rpartition(".")[2] for name in definition.decorator_names}


def _fault(callee: Symbol, call: Call, problem: str, certain: bool) -> Fault | None:
    name = callee.definition.name
    return Fault("call", name, call.line, f"`{name}` {problem}.", certain) if problem else None
