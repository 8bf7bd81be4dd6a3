"""Evaluates the code that sets routers up, as far as strings, lists and routers go.

Every branch is taken. A file is evaluated when one of its values is first needed, and a function
of ours is followed only if it is given a router or works with one.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

from tree_sitter import Node

from freshgraph.languages.framework import Span
from freshgraph.languages.program import Program
from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.labels import UNKNOWN_TEXT
from freshgraph.languages.routing.values import (
    Applied,
    Attribute,
    Closure,
    Frame,
    Named,
    Outside,
    Router,
    Value,
)
from freshgraph.languages.target import Module, Symbol, Target
from freshgraph.outline import Definition
from freshgraph.outline.calls import SPREAD
from freshgraph.outline.parse import reparse

_DEEPEST_CALL = 12
_MOST_REPEATS = 20_000  # calls that are followed and rounds of loops, in all
_LONGEST = 5000  # characters of a string, or items of a list
_MOST_ALIASES = 20


class Rules(Protocol):
    """What a framework tells the interpreter."""

    def apply(self, call: Applied, decorated: Value) -> Value:
        """The result of a call that it knows, or else the call itself."""

    def sets_up_routes(self, symbol: Symbol) -> bool: ...

    def outside_value(self, name: str) -> Value:
        """What another package's name holds, where our code decides that."""

    def value_of_type(self, declared: Value) -> Value:
        """A stand-in for a parameter of this type whose argument is not known."""


class Interpreter:
    def __init__(self, program: Program, syntax: ex.Syntax, rules: Rules) -> None:
        self._program, self._syntax, self._rules = program, syntax, rules
        self.files: dict[str, Frame] = {}
        self.called: set[str] = set()  # the keys of the functions that were followed from a call
        # The key of the function that is being evaluated without a caller, or "". What it adds
        # is dropped if a caller turns up later, since that one knows the real arguments.
        self.trial = ""
        self._members: dict[str, Value] = {}  # methods and fields, by key
        self._stack: list[Closure] = []
        self._repeats = 0

    # Files and functions

    def file(self, path: str) -> Frame:
        """The variables of a file, once its statements have been evaluated."""
        if path not in self.files:
            outline = self._program.outline(path)
            frame = self.files[path] = Frame(Symbol(path, outline.module))
            grammar = self._syntax.GRAMMARS.get(outline.language)
            if grammar and outline.level == "full":
                outer = self.trial, self._stack
                self.trial, self._stack = "", []
                self._run_file(reparse(grammar, self._program.text(path)), frame)
                self.trial, self._stack = outer
        return self.files[path]

    def _run_file(self, root: Node | None, frame: Frame) -> None:
        code = self._syntax.expression(root)
        # A function may be called above its definition.
        for statement in code.statements if isinstance(code, ex.Block) else ():
            if isinstance(statement, ex.Function) and not statement.decorators:
                self._define(statement, frame)
        self.evaluate(code, frame)

    def try_out(self, symbol: Symbol) -> None:
        """Evaluate a function that no code which we followed has called."""
        closure = self.settle(Named(symbol))
        if isinstance(closure, Closure) and symbol.key not in self.called:
            self.trial = symbol.key
            self._enter(closure, [], {})
            self.trial = ""

    def follow(
        self, closure: Closure, arguments: list[Value], keywords: dict[str, Value] | None = None
    ) -> Value:
        """What a function of ours returns."""
        self._repeats += 1
        is_recursive = any(each.function is closure.function for each in self._stack)
        if is_recursive or len(self._stack) > _DEEPEST_CALL or self._repeats > _MOST_REPEATS:
            return None
        if closure.symbol:
            self.called.add(closure.symbol.key)
        return self._enter(closure, arguments, keywords or {})

    def _enter(self, closure: Closure, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        holder, outer = closure.frame.holder, closure.frame
        if closure.symbol and not closure.symbol.definition.local:
            holder = closure.symbol
        frame = Frame(holder, outer.parent if outer.is_class else outer)
        for position, parameter in enumerate(closure.function.parameters):
            value = arguments[position] if position < len(arguments) else None
            value = keywords.get(parameter.name, value)
            if value is None:
                value = self.evaluate(parameter.default, frame)
            if parameter.type and not isinstance(self.settle(value), Router):
                value = self._rules.value_of_type(self.evaluate(parameter.type, frame)) or value
            frame.variables[parameter.name] = value
        self._stack.append(closure)
        self.evaluate(closure.function.body(), frame)
        self._stack.pop()
        return frame.returned

    # Values

    def settle(self, value: Value) -> Value:
        """What a definition holds. Any other value, and a class, stays as it is."""
        for _ in range(_MOST_ALIASES):
            if not isinstance(value, Named):
                break
            path, definition = value.symbol
            if definition.kind not in ("variable", "attribute", "function", "method"):
                break
            variables = self.file(path).variables
            if definition.parent:
                held = self._members.get(value.symbol.key)
            else:
                held = variables.get(definition.name)
            if held is None:
                break
            value = held
        return value

    def text(self, value: Value) -> str:
        settled = self.settle(value)
        return settled if isinstance(settled, str) else UNKNOWN_TEXT

    def items(self, value: Value) -> list[Value]:
        """The items of a list; for another value that is known, that value alone."""
        settled = self.settle(value)
        if isinstance(settled, list):
            return settled
        return [] if value is None else [value]

    def of_target(self, target: Target) -> Value:
        if target.symbols:
            return Named(target.symbols[-1])
        if target.kind == "module":
            return target.module
        return self._members.get(_key_of(target))

    # Expressions

    def evaluate(self, expression: ex.Expression, frame: Frame) -> Value:
        if expression is None or isinstance(expression, str):
            return expression
        value: Value = getattr(self, f"_on_{type(expression).__name__.lower()}")(expression, frame)
        return value

    def _on_name(self, expression: ex.Name, frame: Frame) -> Value:
        name, (path, holder) = expression.name, frame.holder
        if declaring := frame.declaring(name):
            value = declaring.variables[name]
            # A variable of a file keeps its name, since a change to it is a change to a symbol.
            if declaring.parent or not isinstance(value, Applied | None):
                return value
        if value := self.of_target(self._program.lookup(path, holder, name)):
            return value
        if outside := self._program.outside_name(frame.holder, name):
            return Outside(outside)
        return Outside(name) if self._syntax.NAMES_PACKAGES else None

    def _on_member(self, expression: ex.Member, frame: Frame) -> Value:
        owner, name = self.evaluate(expression.owner, frame), expression.name
        if isinstance(owner, Outside):
            full_name = f"{owner.name}.{name}"
            return self._rules.outside_value(full_name) or Outside(full_name)
        if isinstance(owner, dict):
            return owner.get(name)
        if isinstance(owner, Named) and owner.symbol.definition.has("literal"):
            record = self.settle(owner)
            if isinstance(record, dict) and record.get(name) is not None:
                return record[name]
        attribute = Attribute(
            owner, name, Span(frame.holder.path, expression.line, expression.line)
        )
        if isinstance(owner, Router):
            return attribute
        if isinstance(owner, Module):
            target = self._program.resolver(frame.holder.path).module_member(owner, name)
        else:
            target = self._resolved(expression, frame)
        return self.of_target(target) or attribute

    def _resolved(self, member: ex.Member, frame: Frame) -> Target:
        """What the outline's use of a member resolves to, which takes declared types in."""
        path = frame.holder.path
        uses = self._program.names(path).uses_of(member.name)
        on_line = [(holder, use) for holder, use in uses if use.line == member.line]
        if len({use.receiver for _, use in on_line}) > 1 and isinstance(member.owner, ex.Name):
            on_line = [each for each in on_line if each[1].receiver == member.owner.name]
        if len({use.receiver for _, use in on_line}) != 1:
            return Target("unknown")
        return self._program.resolve(path, *on_line[0])

    def _on_loaded(self, expression: ex.Loaded, frame: Frame) -> Value:
        path = frame.holder.path
        for imported in self._program.outline(path).imports:
            if imported.module == expression.module:
                target = self._program.imported(path, imported._replace(name=""))
                return self.of_target(target) or Outside(expression.module)
        return None

    def _on_call(self, expression: ex.Call, frame: Frame, decorated: Value = None) -> Value:
        function = self.evaluate(expression.function, frame)
        arguments = self._spread(
            (each for each in expression.arguments if each[0] in ("", SPREAD)), frame
        )
        keywords = {
            keyword: self._given(argument, frame)
            for keyword, argument in expression.arguments
            if keyword not in ("", SPREAD)
        }
        span = Span(frame.holder.path, expression.first, expression.last)
        call = Applied(function, arguments, keywords, span)
        if decorated is None and isinstance(function, Applied) and _is_decorator_call(call):
            return self._rules.apply(function, arguments[0])
        result = self._rules.apply(call, decorated)
        if result is call and decorated is None and self._is_worth_following(call):
            closure = self.settle(function)
            returned = (
                self.follow(closure, arguments, keywords) if isinstance(closure, Closure) else None
            )
            if isinstance(self.settle(returned), Router | list | str | Closure):
                return returned
        return result

    def _given(self, argument: ex.Expression, frame: Frame) -> Value:
        """An argument that nothing is known of differs from one that is left out."""
        value = self.evaluate(argument, frame)
        return Outside("") if value is None and argument is not None else value

    def _is_worth_following(self, call: Applied) -> bool:
        function = call.function
        symbol = function.symbol if isinstance(function, Named | Closure) else None
        if symbol and self._rules.sets_up_routes(symbol):
            return True
        if isinstance(function, Closure) and (symbol is None or symbol.definition.local):
            return True
        given = (*call.arguments, *call.keywords.values())
        return symbol is not None and any(isinstance(each, Router) for each in given)

    def _spread(self, listed: Iterable[tuple[str, ex.Expression]], frame: Frame) -> list[Value]:
        values: list[Value] = []
        for keyword, expression in listed:
            value = self.evaluate(expression, frame)
            values += self.items(value) if keyword == SPREAD else [value]
        return values[:_LONGEST]

    def _on_items(self, expression: ex.Items, frame: Frame) -> Value:
        return self._spread(expression.items, frame)

    def _on_record(self, expression: ex.Record, frame: Frame) -> Value:
        fields = {name: self.evaluate(value, frame) for name, value in expression.fields}
        declared = self.evaluate(expression.type, frame)
        if declared is None:
            return fields
        for name, value in fields.items():
            if isinstance(declared, Named) and isinstance(value, Router):
                self._members[f"{declared.symbol.key}.{name}"] = value
        span = Span(frame.holder.path, expression.line, expression.line)
        return self._rules.apply(Applied(declared, [], fields, span), None)

    def _on_sum(self, expression: ex.Sum, frame: Frame) -> Value:
        operands = [self.evaluate(operand, frame) for operand in expression.operands]
        if any(isinstance(self.settle(operand), list) for operand in operands):
            return [item for operand in operands for item in self.items(operand)][:_LONGEST]
        return "".join(map(self.text, operands))[:_LONGEST]

    def _on_choice(self, expression: ex.Choice, frame: Frame) -> Value:
        options = [self.evaluate(option, frame) for option in expression.options]
        return max(options, key=lambda option: _certainty(self.settle(option)))

    # Statements

    def _on_block(self, block: ex.Block, frame: Frame) -> Value:
        before = frame.is_conditional
        frame.is_conditional = before or block.is_conditional
        for statement in block.statements:
            self.evaluate(statement, frame)
        frame.is_conditional = before
        return None

    def _on_return(self, statement: ex.Return, frame: Frame) -> Value:
        value = self.evaluate(statement.value, frame)
        frame.returned = max(value, frame.returned, key=_certainty)
        return None

    def _on_loop(self, loop: ex.Loop, frame: Frame) -> Value:
        items = self.settle(self.evaluate(loop.items, frame))
        results = []
        for item in items if isinstance(items, list) else [None]:
            self._repeats += 1
            if self._repeats > _MOST_REPEATS:
                break
            self._assign(loop.target, item, frame)
            results.append(self.evaluate(loop.body, frame))
        return results

    def _on_assignment(self, statement: ex.Assignment, frame: Frame) -> Value:
        value = self.evaluate(statement.value, frame)
        target = statement.target
        if frame.is_conditional and isinstance(target, ex.Name):
            # After `prefix = ""`, a branch that computes another prefix leaves the default.
            before = frame.variables.get(target.name)
            if isinstance(before, str) and UNKNOWN_TEXT in self.text(value):
                return before
        self._assign(target, value, frame)
        return value

    def _assign(self, target: ex.Expression, value: Value, frame: Frame) -> None:
        if isinstance(target, ex.Name):
            self._bind(target.name, value, frame)
        elif isinstance(target, ex.Items):
            values = value if isinstance(value, list) else [value]
            for position, (_, inner) in enumerate(target.items):
                self._assign(inner, values[position] if position < len(values) else None, frame)
        elif isinstance(target, ex.Member) and isinstance(value, Router | str):
            key = _key_of(self._resolved(target, frame))
            if key:
                self._members[key] = value

    def _bind(self, name: str, value: Value, frame: Frame) -> None:
        if frame.is_class:
            self._members[f"{frame.holder.key}.{name}"] = value
        elif isinstance(value, Router):
            # A function may fill in a variable that its file declared without a value.
            declaring = frame.declaring(name)
            if declaring and declaring.variables[name] is None:
                frame = declaring
            if frame.parent is None:
                value.symbols += self._program.symbols(frame.holder.path, name)
        frame.variables[name] = value

    def _on_class(self, statement: ex.Class, frame: Frame) -> Value:
        path, outer = frame.holder
        name = f"{outer.name}.{statement.name}" if frame.parent else statement.name
        for definition in self._program.names(path).named(name)[:1]:
            self.evaluate(statement.body, Frame(Symbol(path, definition), frame, is_class=True))
        return None

    def _on_function(self, function: ex.Function, frame: Frame) -> Value:
        closure = self._define(function, frame)
        value: Value = closure
        for decorator in reversed(function.decorators):
            if not isinstance(decorator, ex.Call):
                decorator = ex.Call(decorator, [], function.line, function.line)
            result = self._on_call(decorator, frame, decorated=value)
            if isinstance(result, Router):
                value = result
                self._bind(function.name, value, frame)
        return value

    def _define(self, function: ex.Function, frame: Frame) -> Closure:
        path = frame.holder.path
        definition = _defined_at(self._program.outline(path).definitions, function)
        closure = Closure(function, frame, Symbol(path, definition) if definition else None)
        if definition and definition.parent and not definition.local:
            self._members[f"{path}::{definition.name}"] = closure
        elif function.name:
            frame.variables[function.name] = closure
        return closure


def _defined_at(definitions: Sequence[Definition], function: ex.Function) -> Definition | None:
    if not function.name:
        return None
    namesakes = (each for each in definitions if each.short == function.name)
    return next((each for each in namesakes if each.start <= function.line <= each.end), None)


def _is_decorator_call(call: Applied) -> bool:
    """Whether it has the form `router.get("/")(handler)`."""
    inner = call.function
    if not isinstance(inner, Applied) or not inner.method or len(call.arguments) != 1:
        return False
    return isinstance(call.arguments[0], Named | Closure)


def _key_of(target: Target) -> str:
    """The key of a field, whether it is declared or only assigned; "" for another target."""
    if target.kind == "field" and target.owner:
        return f"{target.owner.key}.{target.name}"
    return target.symbols[0].key if target.symbols else ""


def _certainty(value: Value) -> int:
    """How much a value is preferred to the others that an expression may have."""
    if isinstance(value, str):
        return 1 if UNKNOWN_TEXT in value else 2
    if isinstance(value, Router | list | Closure):
        return 2
    return -1 if value is None else 0
