"""The signals of Django and Blinker: whoever sends one calls its receivers."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.python.frameworks.django_models import DjangoModels
from freshgraph.languages.target import Symbol
from freshgraph.outline.calls import Call

_PACKAGES = ("django.", "blinker.", "flask.signals.")
_CONNECTING = ("receiver", "connect", "connect_via")
_SENDING = ("send", "send_robust", "asend", "asend_robust", "send_async")
_SAVING = ("save", "create", "get_or_create", "update_or_create")
_SAVING_ANY_WAY = (*_SAVING, *(f"a{name}" for name in _SAVING))
# The methods of a model or a query that make Django send each of its own signals.
_SENT_BY = {
    "django.db.models.signals.pre_save": _SAVING_ANY_WAY,
    "django.db.models.signals.post_save": _SAVING_ANY_WAY,
    "django.db.models.signals.pre_delete": ("delete", "adelete"),
    "django.db.models.signals.post_delete": ("delete", "adelete"),
}
_MAY_SEND = frozenset(_SENDING).union(*_SENT_BY.values())


class _Connection(NamedTuple):
    signal: str  # the key of our variable, or the full name of another package's
    sender: str  # the unqualified name of the model that it is limited to, or ""
    receiver: Symbol

    @property
    def methods(self) -> tuple[str, ...]:
        return _SENT_BY.get(self.signal, _SENDING)


class Signals(Framework):
    CAN_BREAK = False

    def links(self, symbol: Symbol) -> Iterator[Link]:
        for call in symbol.definition.calls:
            if call.name not in _MAY_SEND:
                continue  # which spares most answers the search for every connection
            for each in self._connections:
                if call.name in each.methods and self._sends(symbol, call, each):
                    yield link_to([each.receiver], call.line, "calls")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        for each in self._connections if self._may_receive(target) else ():
            if each.receiver.key == target.key:
                yield from self.code_using(*each.methods, like=target.path)

    def _may_receive(self, symbol: Symbol) -> bool:
        """A quick test, which spares most answers the search for every connection."""
        mentions, definition = self.program.mentions, symbol.definition
        if definition.kind not in ("function", "method"):
            return False
        if any(name.rpartition(".")[2] in _CONNECTING for name in definition.decorator_names):
            return True
        paths = (
            path for path in mentions.using(definition.short) if mentions.uses(path, "connect")
        )
        for path in paths:
            outline = self.program.outline(path)
            names = {
                definition.short,
                *(i.bound for i in outline.imports if i.name == definition.short),
            }
            if any(
                "connect" in each.attributes and any(map(each.may_use, names))
                for each in outline.code()
            ):
                return True
        return False

    def _sends(self, caller: Symbol, call: Call, connection: _Connection) -> bool:
        if connection.signal not in _SENT_BY:
            return self._signal(caller, call.receiver) == connection.signal
        model = DjangoModels(self.program).model_in(caller, call.receiver)
        return model is not None and connection.sender in ("", model.definition.short)

    def _signal(self, user: Symbol, chain: str) -> str:
        name = self.program.outside_name(user, chain)
        if not name.startswith(_PACKAGES):
            return ""
        return next((each.key for each in self.program.lookup(*user, chain).symbols), name)

    @cached_property
    def _connections(self) -> list[_Connection]:
        mentions = self.program.mentions
        if not any(map(mentions.using, ("dispatch", "signals", "blinker"))):
            return []
        users = self.code_using(*_CONNECTING)
        users = (each for each in users if not self.program.looks_like_test(each.path))
        return [connection for user in users for connection in self._made_by(user)]

    def _made_by(self, user: Symbol) -> Iterator[_Connection]:
        definition = user.definition
        for use in definition.uses:  # a decorator such as `@signal.connect` makes no call
            is_decorator = use.name == "connect" and use.line < definition.line
            if is_decorator and (signal := self._signal(user, use.receiver)):
                yield _Connection(signal, "", user)
        for call in definition.calls:
            if call.name not in _CONNECTING:
                continue
            given, chains, receivers = call.argument(0, "receiver"), [call.receiver], [user]
            if call.name == "receiver":
                # The signals may be in a list, and on lines of their own.
                chains = [u.chain for u in definition.uses if call.line <= u.line < definition.line]
            elif call.name == "connect":
                receivers = [*self.program.lookup(*user, given.chain).symbols] if given else []
            sender = call.argument(None, "sender")
            model = (sender.text or sender.chain).rpartition(".")[2] if sender else ""
            for signal in filter(None, (self._signal(user, chain) for chain in chains)):
                # A setting such as AUTH_USER_MODEL may name any model.
                yield from (
                    _Connection(signal, "" if model.isupper() else model, r) for r in receivers
                )
