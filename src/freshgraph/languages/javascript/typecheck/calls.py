"""Calls: which overloads they may mean, their type arguments and their results."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from freshgraph.languages.javascript.typecheck.declared import signatures_of
from freshgraph.languages.javascript.typecheck.guards import Guards
from freshgraph.languages.javascript.typecheck.scopes import (
    CLASSES,
    FUNCTION_VALUES,
    Scope,
    is_exact,
    parameters_of,
)
from freshgraph.languages.javascript.typecheck.signatures import Signature
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    Object,
    Type,
    Variable,
    is_promise,
    present,
    subtype,
    union,
    widened,
)
from freshgraph.languages.javascript.typecheck.utilities import awaited
from freshgraph.outline.name_index import words_of
from freshgraph.outline.nodes import field, parts

_DEEPEST_PATTERN = 4
_NEED_NO_CONTEXT = ("identifier", "member_expression", "number", "string", "template_string")

Candidates = dict[str, list[Type]]


class Site(NamedTuple):
    """A call or a `new`."""

    callee: Node | None
    signatures: list[Signature]
    is_exact: bool  # the callee has no signatures but these
    arguments: list[Node]  # those before the first spread
    has_spread: bool
    type_arguments: list[Type]

    def bound(self, signature: Signature) -> Scope:
        """The signature's scope with the type arguments that are written."""
        return signature.bind(dict(zip(signature.variables, self.type_arguments, strict=False)))

    def fitting_in_number(self) -> list[Signature]:
        count = len(self.arguments)
        return [each for each in self.signatures if self.has_spread or each.takes(count)]


class Calls(Guards):
    def site(self, node: Node, scope: Scope) -> Site:
        is_new = node.type == "new_expression"
        callee, listed = (
            field(node, "constructor" if is_new else "function"),
            field(node, "arguments"),
        )
        if callee and callee.type == "await_expression":
            callee = parts(callee)[0]
        called: Type = ANY
        if callee and callee.type == "super":
            code = next((each for each in scope.outward() if each.node.type in CLASSES), None)
            signatures = self.constructors(self.declaration_of(code), True) if code else []
        elif listed and listed.type != "arguments":  # a tagged template
            signatures = []
        else:
            called = self.value(callee, scope)
            signatures = signatures_of(called, is_new)
        arguments = parts(listed)
        spreads = [i for i, each in enumerate(arguments) if each.type == "spread_element"]
        return Site(
            callee,
            signatures,
            is_exact(called, scope),
            arguments[: spreads[0]] if spreads else arguments,
            bool(spreads),
            [self.written(each, scope) for each in parts(field(node, "type_arguments"))],
        )

    def prepare(self, site: Site, scope: Scope, expected: Type) -> list[tuple[Signature, Scope]]:
        """Give the arguments their context, and return the signatures that may be meant."""
        signatures = site.fitting_in_number()
        if len(signatures) == 1:
            return [(signatures[0], self._infer(signatures[0], site, scope, expected))]
        bound = [(each, site.bound(each)) for each in signatures]
        for position, argument in enumerate(site.arguments if bound else ()):
            if argument.type not in _NEED_NO_CONTEXT:
                self.value(argument, scope, union(e.parameter(position, b) for e, b in bound))
        return bound

    def result_of_call(self, node: Node, scope: Scope, expected: Type) -> Type:
        site = self.site(node, scope)
        meant = self.prepare(site, scope, expected)
        if not meant:
            return ANY
        first, result = meant[0][0], union(each.result(bound) for each, bound in meant)
        if not site.is_exact:
            return subtype(result)
        # The grammar reads `await f<T>()` as a call of `await f`.
        if site.callee not in node.children:
            return awaited(result)
        if isinstance(result, Object) and is_promise(result) and first.is_ours:
            return replace(result, source=first.name or scope.text(site.callee))
        return result

    def _infer(self, signature: Signature, site: Site, scope: Scope, expected: Type) -> Scope:
        """Work out the arguments, and from them the type arguments that are not written."""
        written = site.bound(signature)
        if site.type_arguments or not signature.variables:
            for position, argument in enumerate(site.arguments):
                self.value(argument, scope, signature.parameter(position, written))
            return written
        pattern = signature.bind({name: Variable(name) for name in signature.variables})
        candidates: Candidates = defaultdict(list)
        callbacks = []
        for position, argument in enumerate(site.arguments):
            if argument.type in FUNCTION_VALUES:
                callbacks.append((position, argument))
                # A parameter's annotation is a candidate too, and one that we do not match.
                annotated = [i for i, e in enumerate(parameters_of(argument)) if field(e, "type")]
                for taken in signatures_of(signature.parameter(position)) if annotated else ():
                    words = words_of(" ".join(map(taken.written, annotated)))
                    for name in signature.variables.keys() & words:
                        candidates[name].append(ANY)
                continue
            found: Candidates = defaultdict(list)
            given = self.value(argument, scope, signature.parameter(position))
            _match(signature.parameter(position, pattern), given, found)
            words = words_of(signature.written(position))
            for name in signature.variables:
                # A place that we could not match may give any other candidate.
                candidates[name] += found[name] + [ANY] * (words.count(name) - len(found[name]))
        from_context: Candidates = defaultdict(list)
        if expected is not ANY and (signature.node is None or field(signature.node, "return_type")):
            _match(signature.result(pattern), expected, from_context)
        early = _agreed(signature, from_context | {k: v for k, v in candidates.items() if v})
        for position, argument in callbacks:
            given = self.value(argument, scope, signature.parameter(position, early))
            _match(signature.parameter(position, pattern), given, candidates)
        return written if site.has_spread else _agreed(signature, candidates)


def _agreed(signature: Signature, candidates: Candidates) -> Scope:
    """The compiler chooses among several candidates in ways that we do not follow."""
    given = {}
    for name, types in candidates.items():
        if len(set(types)) == 1 and types[0] is not ANY:
            keeps_literals = field(signature.variables[name], "constraint") is not None
            given[name] = types[0] if keeps_literals else widened(types[0])
    return signature.bind(given)


def _match(pattern: Type, given: Type, found: Candidates, depth: int = 0) -> None:
    """Note what stands in `given` where `pattern` has a variable."""
    patterns, types = present(pattern), present(given)
    if len(patterns) != 1 or depth > _DEEPEST_PATTERN:
        return
    wanted = patterns[0]
    if isinstance(wanted, Variable):
        found[wanted.name].append(given)
    elif isinstance(wanted, Object) and len(types) == 1 and isinstance(types[0], Object):
        actual = types[0]
        if wanted.origin is not None:
            for each in (actual, *actual.body.ancestors):
                if each.origin == wanted.origin:
                    for pair in zip(wanted.arguments, each.arguments, strict=True):
                        _match(*pair, found, depth + 1)
                    return
        if wanted.library:
            return
        for listed in ("calls", "constructors"):
            ours, theirs = getattr(wanted.body, listed), getattr(actual.body, listed)
            if len(ours) == len(theirs) == 1 and _has_variable(result := ours[0].result()):
                _match(result, theirs[0].result(), found, depth + 1)
        # A parameter's type is a weak candidate, but for an option in the library the only one.
        ours, theirs = wanted.body.calls, actual.body.calls
        is_known = len(ours) == len(theirs) == 1 and depth and not ours[0].is_ours
        if is_known and theirs[0].parameters:
            _match(ours[0].parameter(0), theirs[0].parameter(0), found, depth + 1)
        for name in wanted.body.members.keys() & actual.body.members if not wanted.name else ():
            one, other = wanted.body.members[name], actual.body.members[name]
            _match(one.type(wanted), other.type(actual), found, depth + 1)


def _has_variable(type_: Type) -> bool:
    inner = [each for option in present(type_) for each in getattr(option, "arguments", [option])]
    return any(isinstance(each, Variable) for each in inner)
