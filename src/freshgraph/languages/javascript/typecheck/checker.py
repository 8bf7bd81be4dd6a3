"""The walk through a definition, and the faults that it finds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from tree_sitter import Node

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.breaks import is_declared_elsewhere
from freshgraph.languages.javascript.shapes import OBJECT_MEMBERS
from freshgraph.languages.javascript.typecheck import words
from freshgraph.languages.javascript.typecheck.calls import Site
from freshgraph.languages.javascript.typecheck.declared import key_of, signatures_of
from freshgraph.languages.javascript.typecheck.fit import Fit, Misfit, ObjectLiteral
from freshgraph.languages.javascript.typecheck.names import Declared
from freshgraph.languages.javascript.typecheck.scopes import (
    SCOPES,
    WITH_BODIES,
    Scope,
    is_exact,
    pattern_of,
)
from freshgraph.languages.javascript.typecheck.signatures import Signature
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    Object,
    Primitive,
    Type,
    is_promise,
    literal_keys,
    object_of,
    present,
    union,
)
from freshgraph.languages.javascript.typecheck.values import ends_of
from freshgraph.languages.javascript.values import FUNCTION_MEMBERS
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.nodes import field, last_line_of, line_of, parts
from freshgraph.text import word_set

_STEPS, _STEPS_PER_LINE = 20_000, 200  # for one definition; past them, every type is unknown
_EXCUSE = re.compile(rb"@ts-(?:expect-error|ignore)")
_NOT_FOLLOWED = word_set("comment conditional_type import_statement index_signature string")
_ARITHMETIC = word_set("- * / % ** << >> >>> & | ^ < <= > >=")
# Attributes that a JSX library takes for itself, or fills in.
_RESERVED = OBJECT_MEMBERS | word_set("children class css key ref slot sx tw")

Faults = Iterable[Fault | None]


class Checker(Fit):
    def faults(self, symbol: Symbol, touched: set[str]) -> list[Fault]:
        """Those in a definition's own lines, without the definitions that have their own turn."""
        file, self.touched = self.file(symbol.path), touched
        if file is None:
            return []
        own = self._own_lines(symbol)
        self.steps_left = _STEPS + _STEPS_PER_LINE * len(own)
        faults = self._walk(file.top.node, file.top, own, min(own, default=0), max(own, default=0))
        try:
            found = [each for each in faults if each and each.line in own]
        except RecursionError:
            return []
        names = {name.rpartition(".")[2] for name in touched} if found else set()
        return [each for each in found if each.certain or each.name.rpartition(".")[2] in names]

    def refuses_promise(self, method: Symbol) -> bool:
        """Whether a method's declared result rules a promise out. `void` admits anything."""
        file = self.file(method.path)
        owner = self.meaning(method.definition.parent, file.top, is_type=True) if file else None
        if not isinstance(owner, Declared) or not method.definition.returns:
            return False
        self.steps_left = _STEPS
        unknown = [ANY for _ in parts(field(owner.nodes[0], "type_parameters"))]
        signatures = signatures_of(
            self.member(self.instance(owner, unknown), method.definition.short)
        )
        wanted = union(each.result() for each in signatures)
        misfit = self.type_misfit(self.from_library("Promise", ANY), wanted, 0)
        return misfit is not None and misfit.kind == "promise"

    def _own_lines(self, symbol: Symbol) -> set[int]:
        path, definition = symbol
        is_file = definition.name == MODULE
        lines = set(range(definition.start, definition.end + 1))
        for each in self.program.names(path).members("" if is_file else definition.name):
            if not each.local:
                lines.difference_update(range(each.line, each.end + 1))
        return lines if is_file else lines | {definition.line}

    def _walk(self, root: Node, top: Scope, own: set[int], first: int, last: int) -> Faults:
        pending = [(root, top)]
        while pending:
            node, scope = pending.pop()
            start, end = line_of(node), last_line_of(node)
            if own.isdisjoint(range(max(start, first), end + 1)):
                continue
            kind = node.type
            if kind in SCOPES:
                scope = scope.enter(node)
            check: Callable[[Node, Scope], Faults] | None = getattr(self, f"on_{kind}", None)
            if check and not node.has_error:
                # The faults must be worked out even so, to give the functions inside their context.
                faults = list(check(node, scope))
                if any(faults) and not _EXCUSE.search(scope.file.source, *node.byte_range):
                    yield from faults
            if kind not in _NOT_FOLLOWED:
                inner = node.named_children
                low = bisect_left(inner, first, key=last_line_of)
                inner = inner[low : bisect_right(inner, last, low, key=line_of)][::-1]
                pending += ((each, scope) for each in inner if each.child_count)

    # Members

    def on_member_expression(self, node: Node, scope: Scope) -> Faults:
        owner, name = ends_of(node)
        yield self._member_fault(self.value(owner, scope), name, scope, scope.text(owner))

    def _member_fault(self, type_: Type, key: Node, scope: Scope, holder: str = "") -> Fault | None:
        name, options = key_of(key, scope) or "", present(type_)
        objects = [found for each in options if (found := self.apparent(each))]
        if not options or len(objects) < len(options) or name in OBJECT_MEMBERS:
            return None
        members = [each.body.members[name] for each in objects if name in each.body.members]
        if members:
            classes = {each.node.id for each in scope.outward()}
            if all(each.private_to and each.private_to not in classes for each in members):
                whole = f"{members[0].owner}.{name}"
                reason = f"`{whole}` is private."
                return Fault("missing", whole, line_of(key), reason, is_exact(type_, scope))
            return None
        if all(map(is_promise, options)):
            source = objects[0].source
            subject = f"`{source}` returns" if source else "This is"
            reason = f"{subject} a promise, which has no `{name}`. It needs `await`."
            return Fault("call", source or name, line_of(key), reason)
        fault = self._absent(options, name, line_of(key), holder)
        if fault is None or is_exact(type_, scope):
            return fault
        is_likely = self.is_touched([each.body for each in objects], name)
        return fault._replace(certain=False) if is_likely else None

    def _absent(self, options: list[Type], name: str, line: int, holder: str) -> Fault | None:
        objects = [found for each in options if (found := object_of(each)) and not found.library]
        bodies = [each.body for each in objects]
        if not objects or any(each.index is not None for each in bodies):
            return None
        if name in FUNCTION_MEMBERS and any(each.calls or each.constructors for each in bodies):
            return None
        is_certain = len(objects) == len(options) and not any(each.is_open for each in bodies)
        if not is_certain and not self.is_touched(bodies, name):
            return None
        if any(self._may_be_added(each.places, name) for each in bodies):
            return None
        owner = objects[0].name or words.last_name(holder)
        reason = f"`{owner}` has no `{name}`." if owner else f"This object has no `{name}`."
        return Fault("missing", f"{owner}.{name}".lstrip("."), line, reason, is_certain)

    def _may_be_added(self, places: Iterable[tuple[str, str]], name: str) -> bool:
        """Whether a `declare module` may give one of these types the member, or a signature."""
        for path, type_name in set(places):
            for each in self.program.names(path).called(type_name):
                is_type = name and each.kind in TYPES
                if is_type and is_declared_elsewhere(self.program, Symbol(path, each), name):
                    return True
            for other in self.program.mentioning([type_name], path):
                for each in self.program.names(other).called(type_name):
                    around = self.program.resolver(other).lineage(Symbol(other, each))
                    is_ambient = any(outer.has("ambient") for outer in around)
                    if is_ambient and (each.bases or each.has("dynamic")):
                        return True
        return False

    def on_lookup_type(self, node: Node, scope: Scope) -> Faults:
        owner, key = ends_of(node)
        return self._keys(self.written(owner, scope), key, scope)

    def on_generic_type(self, node: Node, scope: Scope) -> Faults:
        arguments = parts(field(node, "type_arguments"))
        is_pick = scope.text(field(node, "name")) == "Pick" and len(arguments) == 2
        if is_pick and self.meaning("Pick", scope, is_type=True) is None:
            yield from self._keys(self.written(arguments[0], scope), arguments[1], scope)
        generic = self.dotted(field(node, "name"), scope, is_type=True)
        if not isinstance(generic, Declared) or not generic.nodes:
            return
        given = [self.written(each, scope) for each in arguments]
        bound = self.with_arguments(generic.nodes[0], generic.scope, given)
        variables = parts(field(generic.nodes[0], "type_parameters"))
        for variable, argument, type_ in zip(variables, arguments, given, strict=False):
            misfit = self.type_misfit(type_, self.written(field(variable, "constraint"), bound), 0)
            if misfit and misfit.kind == "lacks":
                yield self._fault(misfit, argument, generic.name, "")

    def _keys(self, type_: Type, keys: Node, scope: Scope) -> Faults:
        owner = object_of(type_) if is_exact(type_, scope) else None
        if owner and keys.type in ("literal_type", "union_type"):
            for name in literal_keys(self.written(keys, scope)) or ():
                if name not in owner.body.members and name not in OBJECT_MEMBERS:
                    yield self._absent([owner], name, line_of(keys), "")

    # Declarations and assignments

    def on_variable_declarator(self, node: Node, scope: Scope) -> Faults:
        value, pattern = field(node, "value"), pattern_of(node)
        if value and (declared := field(node, "type")):
            wanted = self.written(declared, scope)
            yield self._expect(value, scope, wanted, scope.text(pattern), scope.text(declared))
        if pattern and pattern.type in ("object_pattern", "array_pattern"):
            given = self.given_to(node, scope)
            if pattern.type == "array_pattern":
                yield words.promise_as_value(given, pattern)
            for _, read, _ in self.bindings(pattern, given, scope):
                if read and not _has_default(read[0]):
                    yield self._member_fault(read[1], read[0], scope, scope.text(value))

    on_required_parameter = on_optional_parameter = on_variable_declarator
    on_public_field_definition = on_variable_declarator

    def on_for_in_statement(self, node: Node, scope: Scope) -> Faults:
        right = field(node, "right")
        if right and scope.parent and scope.text(field(node, "operator")) == "of":
            yield words.promise_as_value(self.value(right, scope.parent), right)
        yield from self.on_variable_declarator(node, scope)

    def on_assignment_expression(self, node: Node, scope: Scope) -> Faults:
        left, right = field(node, "left"), field(node, "right")
        if left and right and left.type in ("identifier", "member_expression"):
            wanted = self.referred(left, scope)
            yield self._expect(right, scope, wanted, words.last_name(scope.text(left)), "")

    def on_return_statement(self, node: Node, scope: Scope) -> Faults:
        function = next((each for each in scope.outward() if each.node.type in WITH_BODIES), None)
        for value in parts(node) if function else ():
            yield self._returned(value, scope, function or scope)

    def on_arrow_function(self, node: Node, scope: Scope) -> Faults:
        body = field(node, "body")
        if body and body.type != "statement_block":
            yield self._returned(body, scope, scope)

    def _returned(self, value: Node, scope: Scope, function: Scope) -> Fault | None:
        wanted, declared = self.wanted_result(function), field(function.node, "return_type")
        if declared is None:  # its context is checked where the function is passed
            self.value(value, scope, wanted)
            return None
        name = scope.text(field(function.node, "name"))
        return self._expect(value, scope, wanted, name, scope.text(declared))

    def on_satisfies_expression(self, node: Node, scope: Scope) -> Faults:
        value, stated = ends_of(node)
        yield self._expect(value, scope, self.written(stated, scope), "", scope.text(stated))

    def on_as_expression(self, node: Node, scope: Scope) -> Faults:
        value, stated = ends_of(node)
        wanted, given = self.value(node, scope), self.value(value, scope)
        # A cast is allowed if either type fits the other, so a type that may hide a `then` is.
        if value != stated and is_promise(given) and all(map(_is_unlike_promise, present(wanted))):
            yield self._expect(value, scope, wanted, "", scope.text(stated))

    # Promises as operands

    def on_binary_expression(self, node: Node, scope: Scope) -> Faults:
        self.value(node, scope)
        operator = scope.text(field(node, "operator"))
        if operator in _ARITHMETIC:
            yield from (
                words.promise_as_value(self.value(each, scope), each) for each in parts(node)
            )
        elif operator in ("&&", "||"):
            yield self._as_condition(parts(node)[0], scope)

    def on_if_statement(self, node: Node, scope: Scope) -> Faults:
        yield self._as_condition(parts(node)[0], scope)

    on_ternary_expression = on_if_statement

    def _as_condition(self, node: Node, scope: Scope) -> Fault | None:
        """A promise that is kept may be tested for being there, but not one that was just made."""
        tested = self.value(node, scope)
        return (
            words.promise_as_value(tested, node)
            if isinstance(tested, Object) and tested.source
            else None
        )

    def on_subscript_expression(self, node: Node, scope: Scope) -> Faults:
        owner, index = ends_of(node)
        if index.type != "string":
            yield words.promise_as_value(self.value(owner, scope), owner)

    def on_spread_element(self, node: Node, scope: Scope) -> Faults:
        value = parts(node)[0]
        if node.parent and node.parent.type in ("array", "arguments"):
            yield words.promise_as_value(self.value(value, scope), value)

    # Calls

    def on_call_expression(self, node: Node, scope: Scope) -> Faults:
        site = self.site(node, scope)
        if node.id not in scope.file.values:
            self.prepare(site, scope, ANY)
        if not site.signatures or site.callee is None:
            return
        if site.callee.type == "parenthesized_expression":  # it may leave its arguments out
            return
        name = site.signatures[0].name or words.last_name(scope.text(site.callee))
        line = last_line_of(site.callee)
        hidden = {each.private_to for each in site.signatures}
        if 0 not in hidden and hidden.isdisjoint(each.node.id for each in scope.outward()):
            yield Fault("missing", f"{name}.constructor", line, f"`{name}.constructor` is private.")
            return
        fitting = site.fitting_in_number()
        found = []
        for each in fitting:
            if (fault := self._arguments(site, each, scope, name)) is None:
                return
            found.append(fault)
        if not fitting and site.signatures[0].is_ours:
            found = [words.wrong_count(e, len(site.arguments), name, line) for e in site.signatures]
        if not found or self._may_have_more_overloads(site, scope):
            return
        fault = found[0]
        if len({each.name for each in found}) > 1 or (found[1:] and not fitting):
            fault = Fault("call", name, line, f"No overload of `{name}` fits this call.")
        yield fault._replace(certain=site.is_exact and all(each.certain for each in found))

    on_new_expression = on_call_expression

    def _arguments(self, site: Site, signature: Signature, scope: Scope, name: str) -> Fault | None:
        bound = site.bound(signature)
        faults = [
            self._expect(each, scope, signature.parameter(i, bound), name, signature.written(i))
            for i, each in enumerate(site.arguments)
            if each.type not in ("number", "string")
        ]
        return max(filter(None, faults), key=lambda each: each.certain, default=None)

    def _may_have_more_overloads(self, site: Site, scope: Scope) -> bool:
        asked = [(self.value(site.callee, scope), "")]
        if site.callee and site.callee.type == "member_expression":
            owner, name = ends_of(site.callee)
            asked.append((self.value(owner, scope), scope.text(name)))
        for type_, member in asked:
            for found in filter(None, map(object_of, present(type_))):
                # An outside base of an interface may have further call signatures.
                if not member and found.origin and found.body.is_open:
                    return True
                if self._may_be_added(found.body.places, member):
                    return True
        return False

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> Faults:
        tag = field(node, "name")
        name = scope.text(tag)
        if tag is None or (name[:1].islower() and "." not in name):
            return
        component = self.value(tag, scope)
        signatures = signatures_of(component)
        props = [each.parameter(0) for each in signatures]
        if not signatures:
            signatures = signatures_of(component, new=True)
            props = [self.member(each.result(), "props") for each in signatures]
        wanted = union(props) if props else ANY
        attributes = node.children_by_field_name("attribute")
        given = self.literal(attributes, scope, wanted)
        if any(b"defaultProps" in each.source for each in signatures):
            return
        if not all(isinstance(each, Object) for each in present(component)):
            return
        exempt = _RESERVED.union(key for key in given.body.members if not key.isidentifier())
        misfit = self.literal_misfit(ObjectLiteral(given, node, scope, exempt=exempt), wanted)
        if present(wanted) and all(isinstance(each, Primitive) for each in present(wanted)):
            taken = signatures[0].written(0)
            reason = f"`{name}` takes `{taken}`, but an element passes its props."
            yield Fault("call", name, line_of(node), reason)
        elif misfit:
            yield self._fault(misfit, node, signatures[0].name or name, "")
        elif len(signatures) == 1 and signatures[0].is_ours and signatures[0].lacking(1):
            # Preact and older versions of React pass a context after the props.
            fault = words.wrong_count(signatures[0], 1, signatures[0].name or name, line_of(node))
            yield fault._replace(certain=False)

    on_jsx_self_closing_element = on_jsx_opening_element

    # Values that must fit

    def _expect(
        self, node: Node, scope: Scope, wanted: Type, taker: str, written: str
    ) -> Fault | None:
        """`taker` is the function or the variable that wants the type, as it is `written`."""
        misfit = self.misfit(node, scope, wanted)
        if misfit and misfit.node != node and misfit.kind == "promise":
            written = ""
        return self._fault(misfit, node, taker, written) if misfit else None

    def _fault(self, misfit: Misfit, node: Node, taker: str, written: str) -> Fault | None:
        if misfit.kind == "other" or self._may_be_added(misfit.places, misfit.member):
            return None
        return words.of_misfit(misfit, node, taker, written)


def _is_unlike_promise(type_: Type) -> bool:
    if not isinstance(type_, Object):
        return isinstance(type_, Primitive)
    if type_.library or type_.body.calls:
        return True
    return not type_.body.is_open and any(not e.is_optional for e in type_.body.members.values())


def _has_default(key: Node) -> bool:
    """The compiler lets a pattern with a default read what an object literal lacks."""
    holder = key.parent
    inner = field(holder, "value") or holder
    return inner is not None and inner.type.endswith("assignment_pattern")
