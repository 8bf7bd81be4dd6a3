"""The rules of JavaScript's frameworks and tools."""

from freshgraph.languages.javascript.frameworks.assets import Assets
from freshgraph.languages.javascript.frameworks.manifest import PackageManifest
from freshgraph.languages.javascript.frameworks.mocks import Mocks
from freshgraph.languages.javascript.frameworks.nest import Nest
from freshgraph.languages.registries import Registries
from freshgraph.languages.views import Views

FRAMEWORKS = (Assets, Mocks, Nest, PackageManifest, Registries, Views)
