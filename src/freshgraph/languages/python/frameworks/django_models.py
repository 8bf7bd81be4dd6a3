"""Django's models: what they inherit, their managers, and the field names in queries."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.python.frameworks.standard import is_test_case_member
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target, wrapped
from freshgraph.outline.calls import Call
from freshgraph.text import word_set

_MODELS = ("django.db.models.Model", "django.contrib.gis.db.models.Model")
_MANAGERS = ("django.db.models.Manager", "django.db.models.manager.Manager")
_MODEL_MEMBERS = word_set("""
    DoesNotExist Meta MultipleObjectsReturned NotUpdated adelete arefresh_from_db asave check clean
    clean_fields date_error_message delete from_db full_clean get_constraints get_deferred_fields
    id pk prepare_database_save refresh_from_db save save_base serializable_value
    unique_error_message validate_constraints validate_unique
""")
_TEST_CASE_MEMBERS = word_set("""
    async_client async_client_class available_apps captureOnCommitCallbacks client client_class
    databases ensure_connection_patch_method fixtures modify_settings multi_db reset_sequences
    serialized_rollback
""")
_CHOICES_MEMBERS = word_set("choices do_not_call_in_templates label labels name names value values")
_NARROWING = """
    alias all annotate defer distinct exclude filter none only order_by prefetch_related reverse
    select_for_update select_related using
"""
_SINGLE = "create earliest first get last latest"
_WITH_FIELD_KEYWORDS = word_set("""
    acreate aget aupdate create exclude filter get get_or_create update update_or_create
""")
_WITH_FIELD_STRINGS = word_set("""
    defer distinct earliest latest only order_by select_related values values_list
""")
_RELATED_LOOKUPS = word_set("exact gt gte in isnull lt lte")
_SHORTCUTS = ("django.shortcuts.get_object_or_404", "django.shortcuts.get_list_or_404")
_RELATIONS = {"ForeignKey": "", "OneToOneField": "", "ManyToManyField": "queryset"}
_MADE_FOR_FIELD = re.compile(r"get_(?:next_by_|previous_by_)(\w+)|get_(\w+)_display|(\w+)_id")
# Calls whose keywords add names to the rows of a query.
_ADDING = word_set("aggregate alias annotate values")
_ADDING_BY_STRING = word_set("add_to_class extra raw")


class DjangoModels(Framework):
    WRAPPERS = {  # noqa: RUF012
        "queryset": {
            **dict.fromkeys(_NARROWING.split(), "call queryset"),
            **dict.fromkeys(_SINGLE.split(), "call"),
            **dict.fromkeys((f"a{name}" for name in _SINGLE.split()), "call awaitable"),
            "<item>": "",
            "<index>": "",
        }
    }

    # Types

    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None:
        if base in _MODELS:
            return self._of_model(owner, name)
        if base in _MANAGERS:
            model = self._managed_by(owner)
            queries = wrapped(model, "queryset") if model else UNKNOWN
            return self.program.resolver(owner.path).member(queries, name)
        if base in ("django.db.models.TextChoices", "django.db.models.IntegerChoices"):
            brings = name in _CHOICES_MEMBERS or hasattr(str, name) or hasattr(int, name)
        elif re.fullmatch(r"django\.test\.(?:Simple|Transaction)?TestCase", base):
            brings = name in _TEST_CASE_MEMBERS or is_test_case_member(name)
        else:
            return None
        return FOREIGN if brings or name.startswith("_") else Target("missing")

    def _of_model(self, model: Symbol, name: str) -> Target:
        if name == "objects" and self._has_own_manager(model):
            return Target("missing")  # Django adds this one only where there is no other
        if name in ("objects", "_default_manager"):
            return wrapped(model, "queryset")
        if (
            name in _MODEL_MEMBERS
            or name.startswith("_")
            or name.endswith(("_ptr", "_ptr_id", "_order"))
        ):
            return FOREIGN
        made = _MADE_FOR_FIELD.fullmatch(name)
        if made and self.program.member(model, made[1] or made[2] or made[3]).kind != "missing":
            return FOREIGN
        if name.endswith("_set"):
            related = self._models_named(model, name.removesuffix("_set"))
            return wrapped(related[0], "queryset") if len(related) == 1 else UNKNOWN
        return UNKNOWN if self._may_be_added(model, name) else Target("missing")

    def _has_own_manager(self, model: Symbol) -> bool:
        """False for a model with a parent of ours, from which it may inherit `objects`."""
        if self.program.ancestors(model)[0]:
            return False
        for each in self.program.names(model.path).members(model.definition.name):
            if each.kind == "attribute" and each.result.endswith("Manager()"):
                field = Symbol(model.path, each)
                made = self.program.value(field, each.result).symbols
                kinds = [self.program.outside_name(field, each.result.removesuffix("()"))]
                kinds += (self.program.outside_name(s, b) for s in made for b in s.definition.bases)
                if any(kind in _MANAGERS for kind in kinds):
                    return True
        return False

    def _may_be_added(self, model: Symbol, name: str) -> bool:
        """Whether a relation from another model, a query or a field of a library adds the name."""
        if self._models_named(model, name):
            return True
        for owner in (model, *self.program.ancestors(model)[0]):
            for field in self.program.names(owner.path).members(owner.definition.name):
                kind = self.program.outside_name(Symbol(owner.path, field), field.result)
                is_foreign_field = field.kind == "attribute" and field.makes_calls
                if is_foreign_field and not kind.startswith("django.") and field.short in name:
                    return True
        for path in self.program.mentioning([name], model.path):
            for code in self.program.outline(path).code():
                if name in code.words and any(_adds(call, name) for call in code.calls):
                    return True
        return False

    def _models_named(self, like: Symbol, lower: str) -> list[Symbol]:
        """The classes that Django's default name for a reverse relation may stand for."""
        names = self.program.mentions.spellings(lower)
        paths = self.program.mentioning(names, like.path)
        symbols = (
            Symbol(p, d) for p in paths for n in names for d in self.program.names(p).called(n)
        )
        return [symbol for symbol in symbols if symbol.definition.kind == "class"]

    def _managed_by(self, manager: Symbol) -> Symbol | None:
        """The one model that a manager of ours belongs to."""
        name = manager.definition.short
        uses = (
            Symbol(path, user)
            for path in self.program.mentioning([name], manager.path)
            for user, _ in self.program.names(path).uses_of(name)
        )
        fields = [user for user in uses if user.definition.kind in ("attribute", "class")]
        model = self.program.owner(fields[0]) if len(fields) == 1 else None
        return model if model and self._is_model(model) else None

    def value_of(self, symbol: Symbol) -> Target | None:
        definition = symbol.definition
        if (
            definition.kind != "attribute"
            or definition.returns
            or not definition.result.endswith("()")
        ):
            return None
        made = self.program.outside_name(symbol, definition.result).removesuffix("()")
        owner = self.program.owner(symbol)
        if not made.startswith("django.db.") or owner is None:
            return None
        if made in _MANAGERS:
            return wrapped(owner, "queryset")
        wrappers = _RELATIONS.get(made.rpartition(".")[2])
        related = self._related(symbol, owner) if wrappers is not None else None
        return wrapped(related, wrappers or "") if related else None

    def _related(self, field: Symbol, owner: Symbol) -> Symbol | None:
        calls = (call for call in field.definition.calls if call.name in _RELATIONS)
        argument = next((call.argument(0, "to") for call in calls), None)
        if argument is None:
            return None
        if argument.text == "self":
            return owner
        if argument.text is None:
            models = list(self.program.lookup(*field, argument.chain).symbols)
        else:
            app, _, name = argument.text.rpartition(".")
            models = self._models_named(field, name.lower())
            models = [
                m for m in models if (f"/{app}/" in f"/{m.path}" if app else m.path == field.path)
            ]
        return models[0] if len(models) == 1 and self._is_model(models[0]) else None

    def fetched(self, owner: Symbol, function: str) -> Target | None:
        if function.endswith("_or_404") and self._is_model(owner):
            return wrapped(owner, "list" if "list" in function else "")
        return None

    def model_in(self, caller: Symbol, chain: str) -> Symbol | None:
        """The model that a chain is, or is a query of."""
        value = self.program.value(caller, chain)
        if value.kind == "wrapped":
            return value.owner if value.name == "queryset" else None
        for model in value.symbols[:1]:
            if self._is_model(model):
                return model
            if model.definition.kind == "class" and value.instance:
                return self._managed_by(model)
        return None

    def _is_model(self, symbol: Symbol) -> bool:
        if symbol.definition.kind != "class":
            return False
        return any(base in _MODELS for base in self.program.outside_bases(symbol))

    # Field names in queries

    def links(self, symbol: Symbol) -> Iterator[Link]:
        for call in symbol.definition.calls:
            if call.has("guarded") or call.has("expected"):
                continue
            model, lookups = self._lookups(symbol, call)
            if model is None:
                continue
            for lookup in lookups:
                yield from self.follow(symbol, model, lookup.lstrip("-"), call.line)

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        owner = self.program.owner(target) if target.definition.kind == "attribute" else None
        if owner and self._is_model(owner):
            yield from self.code_using(target.definition.short, like=target.path)

    def _lookups(self, caller: Symbol, call: Call) -> tuple[Symbol | None, list[str]]:
        """The model that a call is about, and the field names that it gives."""
        keywords = [name for name in call.keywords if not name.endswith("defaults")]
        if call.name in _WITH_FIELD_STRINGS:
            texts = [each.text for each in call.positional if each.text]
            return self._queried(caller, call) if texts else None, texts
        if not keywords:
            return None, []
        if call.name in _WITH_FIELD_KEYWORDS:
            return self._queried(caller, call), keywords
        if call.positional and self.program.outside_name(caller, call.chain) in _SHORTCUTS:
            return self.model_in(caller, call.positional[0].chain), keywords
        for model in self.program.lookup(*caller, call.chain).symbols:
            if self._is_model(model) and not self.program.member(model, "__init__").symbols:
                return model, keywords
        return None, []

    def _queried(self, caller: Symbol, call: Call) -> Symbol | None:
        if self.program.lookup(*caller, call.chain).symbols:
            return None  # a method of ours, which may take anything
        receiver = self.program.value(caller, call.receiver)
        if receiver.symbols and self._is_model(receiver.symbols[0]):
            return None
        return self.model_in(caller, call.receiver)

    def follow(self, caller: Symbol, model: Symbol, lookup: str, line: int) -> Iterator[Link]:
        """A link for each field on the way of `project__owner__email`."""
        for step, name in enumerate(lookup.split("__")):
            if not name.isidentifier() or (step and name in _RELATED_LOOKUPS):
                return
            target, owner = self.program.member(model, name), model.definition.name
            at = line if target.found else self.program.line_with(caller, lookup, line)
            absence = f"`{owner}` has no field `{name}`"
            yield Link(f"{owner}.{name}", at, target, absence, step == 0, kind="uses")
            related = (self.value_of(target.symbols[0]) or UNKNOWN) if target.symbols else UNKNOWN
            if related.element is None:
                return
            model = related.element


def _adds(call: Call, name: str) -> bool:
    """Whether a call, in code that mentions a name, may give a model an attribute of that name."""
    for keyword, _, text in call.arguments:
        if keyword.startswith("related_") and text and (text == name or "%(" in text):
            return True
    if call.name == "Prefetch":
        attribute = call.argument(2, "to_attr")
        return attribute is not None and attribute.text in (name, None)
    return call.name in _ADDING_BY_STRING or (call.name in _ADDING and name in call.keywords)
