"""Python's frameworks, and the parts of its standard library that work like one."""

from freshgraph.languages.python.frameworks.django_models import DjangoModels
from freshgraph.languages.python.frameworks.django_options import DjangoOptions
from freshgraph.languages.python.frameworks.django_settings import DjangoSettings
from freshgraph.languages.python.frameworks.fastapi_injection import FastAPIInjection
from freshgraph.languages.python.frameworks.mock import Mock
from freshgraph.languages.python.frameworks.packaging import Packaging
from freshgraph.languages.python.frameworks.pydantic import Pydantic
from freshgraph.languages.python.frameworks.pytest import Pytest
from freshgraph.languages.python.frameworks.signals import Signals
from freshgraph.languages.python.frameworks.sqlalchemy import SQLAlchemy
from freshgraph.languages.python.frameworks.standard import Standard
from freshgraph.languages.python.frameworks.template_code import TemplateCode
from freshgraph.languages.python.frameworks.templates import Templates
from freshgraph.languages.registries import Registries

FRAMEWORKS = (
    DjangoModels,
    DjangoOptions,
    DjangoSettings,
    FastAPIInjection,
    Mock,
    Packaging,
    Pydantic,
    Pytest,
    Registries,
    Signals,
    SQLAlchemy,
    Standard,
    TemplateCode,
    Templates,
)
