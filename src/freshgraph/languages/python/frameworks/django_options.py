"""The lists of field names in Django's admin classes, and in the `Meta` of models and forms."""

from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.python.frameworks.django_models import DjangoModels
from freshgraph.languages.target import Symbol
from freshgraph.text import word_set

# `exclude` is left out, since Django accepts any name in it.
_OF_ADMIN = word_set("""
    autocomplete_fields date_hierarchy fields filter_horizontal filter_vertical list_display
    list_display_links list_editable list_filter list_select_related ordering raw_id_fields
    readonly_fields search_fields
""")
_OF_META = word_set("fields get_latest_by ordering unique_together")


class DjangoOptions(Framework):
    def links(self, symbol: Symbol) -> Iterator[Link]:
        """None is conclusive, since a query or a library's base may add any name."""
        definition = symbol.definition
        is_meta = definition.parent.endswith(".Meta")
        if definition.short not in (_OF_META if is_meta else _OF_ADMIN) or definition.makes_calls:
            return
        around = self.program.resolver(symbol.path).lineage(symbol)[1:]
        classes = [Symbol(symbol.path, each) for each in around if each.kind == "class"]
        if definition.kind != "attribute" or len(classes) < (2 if is_meta else 1):
            return
        owner = classes[1] if is_meta else classes[0]
        if (model := self._model(classes[0], owner)) is None:
            return
        for text in definition.strings:
            lookup = text.lstrip("-")
            # An admin's own method, or a form's own field, comes before the model's.
            if owner == model or not self.program.member(owner, lookup).symbols:
                line = self.program.line_with(symbol, lookup)
                for link in DjangoModels(self.program).follow(symbol, model, lookup, line):
                    yield link._replace(conclusive=False)

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        return DjangoModels(self.program).link_sources(target)

    def _model(self, holder: Symbol, owner: Symbol) -> Symbol | None:
        """`holder` has the list, and is either `owner` or its `Meta`."""
        if holder == owner and not self._is_admin(owner):
            return None
        named = self.program.member(holder, "model").symbols
        places = [(each, each.definition.result) for each in named]
        if holder != owner and not places:
            places = [(owner, owner.definition.name)]  # the model's own `Meta`
        places += self._registrations(owner)
        found = {DjangoModels(self.program).model_in(*place) for place in places}
        return found.pop() if len(found) == 1 else None

    def _is_admin(self, owner: Symbol) -> bool:
        bases = self.program.outside_bases(owner)
        return any(base.startswith("django.contrib.admin.") for base in bases)

    def _registrations(self, admin: Symbol) -> Iterator[tuple[Symbol, str]]:
        """The models in `@admin.register(Order)` and `admin.site.register(Order, OrderAdmin)`."""
        module = Symbol(admin.path, self.program.outline(admin.path).module)
        for caller in (admin, module):
            for call in (each for each in caller.definition.calls if each.name == "register"):
                chains = [each.chain for each in call.positional]
                if caller == admin:
                    yield from ((caller, chain) for chain in chains)
                elif chains[1:] == [admin.definition.name]:
                    yield caller, chains[0]
