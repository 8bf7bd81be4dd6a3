"""Django's settings: `settings.NAME` in code, and the dotted names that settings hold."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.python import modules
from freshgraph.languages.target import FOREIGN, UNKNOWN, Symbol, Target
from freshgraph.outline import MODULE, Import

# Django has a default for each of these.
_DEFAULTED = r"""(?x)
    (?:CSRF_COOKIE|DATA_UPLOAD|FILE_UPLOAD|LANGUAGE_COOKIE|SECURE|SESSION|CACHE_MIDDLEWARE)_\w+
    |\w+_(?:INPUT_FORMATS|TABLESPACE|SEPARATOR)|(?:SHORT_)?(?:DATE|DATETIME|TIME)_FORMAT
    |EMAIL_(?:BACKEND|HOST(?:_USER|_PASSWORD)?|PORT|SSL_\w+|SUBJECT_PREFIX|TIMEOUT|USE_\w+)
    |DEFAULT_(?:AUTO_FIELD|CHARSET|EXCEPTION_\w+|FILE_STORAGE|FROM_EMAIL)|(?:MEDIA|STATIC)_(?:ROOT|URL)
    |USE_(?:I18N|L10N|TZ|X_FORWARDED_\w+)|LOG(?:IN|OUT)_(?:REDIRECT_)?URL|LOGGING(?:_CONFIG)?
    |CSRF_(?:FAILURE_VIEW|HEADER_NAME|TRUSTED_ORIGINS|USE_SESSIONS)|STATICFILES_\w+|DEBUG\w*
    |AUTH_(?:PASSWORD_VALIDATORS|USER_MODEL)|PASSWORD_(?:HASHERS|RESET_TIMEOUT)|SECRET_KEY\w*
    |ABSOLUTE_URL_OVERRIDES|ADMINS|ALLOWED_HOSTS|APPEND_SLASH|AUTHENTICATION_BACKENDS|CACHES
    |DATABASES|DATABASE_ROUTERS|DISALLOWED_USER_AGENTS|FIRST_DAY_OF_WEEK|FIXTURE_DIRS|FORM\w+
    |FORCE_SCRIPT_NAME|IGNORABLE_404_URLS|INSTALLED_APPS|INTERNAL_IPS|LANGUAGES\w*|LANGUAGE_CODE
    |LOCALE_PATHS|MANAGERS|MESSAGE_STORAGE|MIDDLEWARE|MIGRATION_MODULES|MONTH_DAY_FORMAT|STORAGES
    |NUMBER_GROUPING|PREPEND_WWW|SERVER_EMAIL|SIGNING_BACKEND|SILENCED_SYSTEM_CHECKS|TEMPLATES
    |TEST_NON_SERIALIZED_APPS|TEST_RUNNER|TIME_ZONE|WSGI_APPLICATION|X_FRAME_OPTIONS
    |YEAR_MONTH_FORMAT"""
# Every dotted string in these is imported.
_IMPORTED = re.compile(
    r"INSTALLED_APPS|MIDDLEWARE|ROOT_URLCONF|[AW]SGI_APPLICATION|AUTHENTICATION_BACKENDS"
    r"|PASSWORD_HASHERS|DATABASE_ROUTERS|EMAIL_BACKEND|TEST_RUNNER|STATICFILES_FINDERS"
    r"|AUTH_PASSWORD_VALIDATORS|REST_FRAMEWORK|TEMPLATES"
)
_SIGNS = ("INSTALLED_APPS", "MIDDLEWARE", "SECRET_KEY", "ROOT_URLCONF", "DATABASES")
_SETTINGS_FILE = re.compile(r"(?:^|[/_])settings(?:/|[\w]*\.py$)")


class DjangoSettings(Framework):
    def links(self, symbol: Symbol) -> Iterator[Link]:
        path, definition = symbol
        if "settings" in definition.names:
            yield from self._reads(symbol)
        is_setting = definition.kind == "variable" and definition.short.isupper()
        if (
            is_setting
            and definition.strings
            and _SETTINGS_FILE.search(path)
            and path in self._files
        ):
            yield from self._dotted_names(symbol)
        if "include" in definition.names:
            yield from self._included(symbol)

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        path, definition = target
        if definition.parent or not self._files:
            return
        if path in self._files and definition.short.isupper():
            yield from self.code_using(definition.short, like=path)
        for other in self._files:
            if self.program.mentions.uses(other, definition.short):
                yield from (Symbol(other, each) for each in self.program.outline(other).code())

    def _reads(self, symbol: Symbol) -> Iterator[Link]:
        for use in symbol.definition.uses:
            if use.receiver != "settings" or not use.name.isupper():
                continue
            if use.kind == "write":
                continue
            if self.program.outside_name(symbol, "settings") == "django.conf.settings":
                absence = f"no settings file defines `{use.name}`"
                target = self._setting(use.name)
                if target.found or not use.guarded:
                    yield Link(f"settings.{use.name}", use.line, target, absence, kind="uses")
        for call in symbol.definition.calls if "getattr" in symbol.definition.names else ():
            owner, name = call.argument(0), call.argument(1)
            if call.name == "getattr" and owner and owner.chain == "settings" and name:
                yield link_to(self._setting(name.text or "").symbols, call.line, "uses")

    def _setting(self, name: str) -> Target:
        names = {path: self.program.names(path) for path in self._files}
        symbols = [Symbol(path, each) for path in names for each in names[path].definitions(name)]
        if symbols:
            return Target("symbol", tuple(symbols))
        if re.fullmatch(_DEFAULTED, name):
            return FOREIGN
        for path, each in names.items():
            if each.imports(name) or name in each.assigned or each.outline.hides(name):
                return UNKNOWN
            for star in each.imports("*"):
                origin = self.program.imported(path, star).module
                if origin is None and self._is_local_override(path, star):
                    continue
                if not star.guarded and (origin is None or origin.place not in names):
                    return UNKNOWN
        return Target("missing", name=name) if names else UNKNOWN

    def _is_local_override(self, path: str, star: Import) -> bool:
        """Whether it names a file of our own that git lacks, so that a fresh clone does without."""
        package = star.module.partition(".")[0]
        return not package or modules.module_named(self.program, path, package) is not None

    @cached_property
    def _files(self) -> list[str]:
        """The modules that look like settings, if any of them is clearly Django's."""
        paths = [p for p in self.program.files if p.endswith(".py") and _SETTINGS_FILE.search(p)]
        self.program.load(paths)
        names = map(self.program.names, paths)
        return paths if any(each.definitions(sign) for each in names for sign in _SIGNS) else []

    def _dotted_names(self, setting: Symbol) -> Iterator[Link]:
        name = setting.definition.short
        for text in setting.definition.strings:
            # A logger's name need not be a module, and a model's label is no dotted path.
            is_logger = name == "LOGGING" and text.rpartition(".")[2].islower()
            if "." in text and not is_logger and not name.endswith("_MODEL"):
                line = self.program.line_with(setting, text)
                yield self._dotted(setting.path, text, line, _IMPORTED.fullmatch(name) is not None)

    def _included(self, symbol: Symbol) -> Iterator[Link]:
        for call in symbol.definition.calls:
            argument = call.argument(0) if call.name == "include" else None
            if argument is None or not argument.text:
                continue
            if self.program.outside_name(symbol, call.chain).startswith("django."):
                yield self._dotted(symbol.path, argument.text, call.line, is_imported=True)

    def _dotted(self, path: str, text: str, line: int, is_imported: bool) -> Link:
        target = modules.dotted_target(self.program, path, text)
        conclusive = is_imported and modules.is_ours(target)
        is_definition = any(each.definition.name != MODULE for each in target.symbols)
        absence = modules.absence(target, text)
        return Link(text, line, target, absence, conclusive, kind="uses" if is_definition else "")
