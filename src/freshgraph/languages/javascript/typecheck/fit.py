"""Why a value does not fit a type. None means that it may."""

from collections.abc import Container
from typing import Literal, NamedTuple

from tree_sitter import Node

from freshgraph.languages.javascript.shapes import OBJECT_MEMBERS
from freshgraph.languages.javascript.typecheck.calls import Calls
from freshgraph.languages.javascript.typecheck.scopes import Scope
from freshgraph.languages.javascript.typecheck.signatures import Signature, item_of
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    OUTSIDE,
    VOID,
    Body,
    Object,
    Primitive,
    Subtype,
    Type,
    Union,
    is_promise,
    object_of,
    options_of,
    present,
    union,
)
from freshgraph.languages.javascript.typecheck.values import property_of
from freshgraph.outline.nodes import field, parts

_DEEPEST = 3  # members of members, where no literal spells them out
_PROMISE_MEMBERS = ("catch", "finally", "then")


class Misfit(NamedTuple):
    """A mismatch such as a string for a number is "other". It only rules an option out."""

    kind: Literal["excess", "lacks", "no option", "promise", "parameters", "other"]
    owner: str = ""  # the name of the type that is wanted; for a promise, of its source
    member: str = ""
    node: Node | None = None
    places: tuple[tuple[str, str], ...] = ()  # of the declarations that may be added to
    is_certain: bool = True
    is_remote: bool = False  # there is an "other" mismatch too


_OTHER = Misfit("other", is_remote=True)


class ObjectLiteral(NamedTuple):
    """An object literal at the place where it is written."""

    type: Object
    node: Node
    scope: Scope
    limits_keys: bool = True  # not where the compiler takes the keys of several types together
    exempt: frozenset[str] = OBJECT_MEMBERS


class Fit(Calls):
    touched: Container[str] = ()

    def is_touched(self, bodies: list[Body], member: str) -> bool:
        """Whether the change is about this very member. If not, an uncertain fault is noise."""
        return any(f"{name}.{member}" in self.touched for e in bodies for _, name in e.places)

    def misfit(
        self, node: Node, scope: Scope, wanted: Type, limits_keys: bool = True
    ) -> Misfit | None:
        """That of an expression."""
        given = self.value(node, scope, wanted)
        if not _is_known(wanted):
            return None
        if branches := _branches(node, scope):
            return _first([self.misfit(each, scope, wanted, limits_keys) for each in branches])
        if node.type == "object" and isinstance(given, Object):
            return self.literal_misfit(ObjectLiteral(given, node, scope, limits_keys), wanted)
        if node.type == "array":
            return _of_options(
                [self._array_misfit(node, scope, each, limits_keys) for each in present(wanted)],
                wanted,
            )
        found = self.type_misfit(given, wanted, 0)
        return found._replace(node=node) if found else None

    def _array_misfit(
        self, node: Node, scope: Scope, wanted: Type, limits_keys: bool
    ) -> Misfit | None:
        if not isinstance(wanted, Object) or wanted.library != "Array":
            return self.type_misfit(self.from_library("Array", ANY), wanted, 0)
        misfits = []
        for position, item in enumerate(parts(node)):
            if item.type == "spread_element":
                break
            misfits.append(self.misfit(item, scope, item_of(wanted, position), limits_keys))
        return _first(misfits)

    # Object literals

    def literal_misfit(self, literal: ObjectLiteral, wanted: Type) -> Misfit | None:
        options = present(wanted)
        if not _is_known(wanted):
            return None
        objects = [each for each in options if object_of(each) and not _is_special(each)]
        misfits = [self._literal(literal, each, is_alone=len(objects) == 1) for each in options]
        found = self._about_the_change(misfits, options) or _of_options(misfits, wanted)
        name = wanted.name if isinstance(wanted, Union) and objects[1:] else ""
        if literal.limits_keys:
            found = _first([self._excess(literal, objects, name), found])
        return found._replace(node=found.node or literal.node) if found else None

    def _about_the_change(self, misfits: list[Misfit | None], options: list[Type]) -> Misfit | None:
        """Where no option fits, the one that the change made stricter is the one that was meant."""
        if not all(each and each.is_certain for each in misfits):
            return None
        for misfit, option in zip(misfits, map(object_of, options), strict=True):
            if misfit is None or option is None or misfit.is_remote:
                continue
            if self.is_touched([option.body], misfit.member):
                return misfit
        return None

    def _literal(self, literal: ObjectLiteral, option: Type, is_alone: bool) -> Misfit | None:
        wanted = object_of(option)
        if wanted is None or _is_special(option):
            return _OTHER
        given, body = literal.type.body, wanted.body
        misfits = [self._lacking(given, wanted, literal.exempt)]
        for name, member in given.members.items():
            declared = body.members.get(name)
            held = declared.type(wanted) if declared else body.index
            if held is None or name in literal.exempt:
                continue
            if declared and declared.node:  # an inferred type, whose literals the compiler widens
                held = union(
                    Primitive(e.name) if isinstance(e, Primitive) else e for e in options_of(held)
                )
            value = property_of(member.node, literal.scope)[1] if member.node else None
            if value and not _is_accessor(value):
                limits_keys = literal.limits_keys and is_alone and wanted is option
                misfits.append(self.misfit(value, literal.scope, held, limits_keys))
            elif found := self.type_misfit(member.type(literal.type), held, 0):
                misfits.append(found._replace(node=member.node))
        found = _first(misfits)
        return found._replace(is_certain=False) if found and given.may_be_any else found

    def _excess(self, literal: ObjectLiteral, options: list[Type], name: str) -> Misfit | None:
        """A key of any option is allowed beside those of another."""
        objects = [found for each in options if (found := object_of(each))]
        bodies = [each.body for each in objects]
        if not objects or any(each.index is not None or not each.members for each in bodies):
            return None
        given = literal.type.body
        is_certain = objects == options and not given.may_be_any
        is_certain = is_certain and not any(each.is_open for each in bodies)
        for key, member in given.members.items():
            is_allowed = key in literal.exempt or any(key in each.members for each in bodies)
            if member.node and not is_allowed and (is_certain or self.is_touched(bodies, key)):
                places = tuple(place for each in bodies for place in each.places)
                owner = name or objects[0].name
                return Misfit("excess", owner, key, member.node, places, is_certain)
        return None

    # Other values

    def type_misfit(self, given: Type, wanted: Type, depth: int) -> Misfit | None:
        self.steps_left -= 1
        if given is wanted or depth > _DEEPEST or self.steps_left < 0 or not _is_known(wanted):
            return None
        # A variable may be narrowed to any of its options.
        misfits = []
        for value in present(given):
            options = present(wanted)
            if is_promise(value):
                options = list(filter(is_promise, options)) or options
            tried = [self._pair(value, each, depth) for each in options]
            found = self._about_the_change(tried, options) or _of_options(tried, wanted)
            if found is None:
                return None
            misfits.append(found)
        return _first(misfits)

    def _pair(self, given: Type, option: Type, depth: int) -> Misfit | None:
        wanted = object_of(option)
        if isinstance(given, Primitive):
            if not isinstance(option, Primitive):
                return _OTHER if _is_special(option) else None
            literals = {given.literal, option.literal} - {None}
            return _OTHER if given.name != option.name or len(literals) > 1 else None
        if isinstance(given, Subtype):
            found = self._pair(given.bound, option, depth)
            is_likely = found and wanted and self.is_touched([wanted.body], found.member)
            return found._replace(is_certain=False) if found and is_likely else None
        if not isinstance(given, Object):
            return None
        if is_promise(given) and (wanted is None or _refuses_promises(wanted)):
            return Misfit("promise", given.source)
        if wanted is None:
            return _OTHER
        if wanted.origin is not None and wanted.origin == given.origin:
            if wanted.library in ("Array", "Promise"):
                return self.type_misfit(given.arguments[0], wanted.arguments[0], depth + 1)
            return None
        if given.library or wanted.library in ("Array", "Promise"):
            is_other = bool(wanted.library) and wanted.library != "Error"
            return _OTHER if is_other and given.library in ("Array", "Promise") else None
        if wanted.origin is not None and any(
            wanted.origin == e.origin for e in given.body.ancestors
        ):
            return None
        return self._structure(given, wanted, depth)

    def _structure(self, given: Object, wanted: Object, depth: int) -> Misfit | None:
        ours, theirs = given.body, wanted.body
        misfits = [] if wanted.library else [self._lacking(ours, wanted, OBJECT_MEMBERS)]
        for own, needed in ((ours.calls, theirs.calls), (ours.constructors, theirs.constructors)):
            if len(own) == len(needed) == 1:
                misfits.append(self._function(own[0], needed[0], wanted.name, depth))
            elif needed and not own and not ours.is_open:
                return _OTHER
        if ours.calls and not theirs.calls and not theirs.constructors:
            return _OTHER if wanted.library or _required(theirs, _FUNCTION_MEMBERS) else None
        for name, member in theirs.members.items() if not wanted.library else ():
            if (held := ours.members.get(name)) and not (member.node or ours.calls):
                misfits.append(self.type_misfit(held.type(given), member.type(wanted), depth + 1))
        return _first(misfits)

    def _lacking(self, given: Body, wanted: Object, exempt: frozenset[str]) -> Misfit | None:
        required = [] if wanted.library else _required(wanted.body, exempt)
        absent = [name for name in required if name not in given.members]
        if not absent or given.index is not None:
            return None
        if given.is_open and not self._likely_lacks(absent, required, wanted.body):
            return None
        owner = wanted.name or wanted.body.members[absent[0]].owner
        return Misfit("lacks", owner, absent[0], None, tuple(given.places), not given.is_open)

    def _likely_lacks(self, absent: list[str], required: list[str], wanted: Body) -> bool:
        """Whether the part of an object that we cannot see is unlikely to hold what is absent.

        It is, for the one member that is left, and for one that no other file names.
        """
        if len(absent) > 1 or not self.is_touched([wanted], absent[0]):
            return False
        homes = sorted({path for path, _ in wanted.places})
        return len(required) > 1 or {*self.program.mentioning(absent, homes[0])} <= {*homes}

    def _function(self, own: Signature, needed: Signature, name: str, depth: int) -> Misfit | None:
        if needed.most is not None and own.lacking(needed.most):
            return Misfit("parameters", name, own.name)
        # A function that must return whatever type its caller chooses cannot return a promise.
        declared = needed.scope.text(field(needed.node, "return_type")).lstrip(": ")
        if declared in needed.variables and needed.node == needed.generic and own.is_async:
            return Misfit("promise", own.name)
        result = needed.result()
        if VOID in options_of(result) or not _is_known(result) or own.variables:
            return None
        return self.type_misfit(own.result(), result, depth + 1)


_FUNCTION_MEMBERS = OBJECT_MEMBERS | {"apply", "bind", "call", "length", "name", "prototype"}


def _is_known(wanted: Type) -> bool:
    options = present(wanted)
    return bool(options) and all(isinstance(e, Primitive) or object_of(e) for e in options)


def _is_special(type_: Type) -> bool:
    """Whether it is a function, an array or the like, which no object literal can be."""
    found = object_of(type_)
    if found is None:
        return False
    body = found.body
    return bool(body.calls or body.constructors) or found.library not in ("", "Error")


def _is_accessor(value: Node) -> bool:
    return value.type == "method_definition" and value.children[0].type in ("get", "set")


def _refuses_promises(wanted: Object) -> bool:
    body = wanted.body
    if is_promise(wanted) or "then" in body.members:
        return False
    if wanted.library or _is_special(wanted) or _required(body, OBJECT_MEMBERS):
        return True
    # The compiler also refuses a value that shares no member with a type of optional ones.
    is_weak = bool(body.members) and not body.is_open and body.index is None
    is_weak = is_weak and body.members.keys().isdisjoint([*_PROMISE_MEMBERS, *OBJECT_MEMBERS])
    return is_weak or body.index not in (None, ANY, OUTSIDE)


def _required(body: Body, exempt: frozenset[str]) -> list[str]:
    names = (name for name, each in body.members.items() if not each.is_optional)
    return [name for name in names if name not in exempt]


def _branches(node: Node, scope: Scope) -> list[Node]:
    """The parts of an expression that must each fit where the whole does."""
    if node.type in ("parenthesized_expression", "jsx_expression"):
        return parts(node)[-1:]
    if node.type == "ternary_expression":
        return parts(node)[1:]
    if node.type == "binary_expression" and scope.text(field(node, "operator")) in ("||", "??"):
        return parts(node)
    return []


def _first(misfits: list[Misfit | None] | list[Misfit]) -> Misfit | None:
    """The one to report of a value's several misfits."""
    found = [each for each in misfits if each]
    if not found:
        return None
    best = min(found, key=lambda each: (each.kind == "other", not each.is_certain))
    return best._replace(is_remote=any(each.is_remote for each in found))


def _of_options(misfits: list[Misfit | None], wanted: Type) -> Misfit | None:
    """A value fits a union if it fits any option."""
    found = [each for each in misfits if each]
    if not found or len(found) < len(misfits):
        return None
    near = [each for each in found if not each.is_remote]
    others = [each for each in found if each.kind != "other"]
    if not near:
        return others[0] if len(others) == 1 else _OTHER
    if not all(each.is_certain for each in found):
        return near[0]._replace(is_certain=False)
    # An option that only a part of the value does not fit is the one that was meant.
    if nested := [each for each in near if each.node]:
        return nested[0]
    lack_several = {each.kind for each in near} == {"lacks"} and len({e.member for e in near}) > 1
    if lack_several and isinstance(wanted, Union) and wanted.name:
        return Misfit("no option", wanted.name)
    return near[0]
