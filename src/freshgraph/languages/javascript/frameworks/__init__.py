"""The rules of JavaScript's frameworks and tools."""

from freshgraph.languages.javascript.frameworks.assets import Assets
from freshgraph.languages.javascript.frameworks.express import Express
from freshgraph.languages.javascript.frameworks.hono import Hono
from freshgraph.languages.javascript.frameworks.manifest import PackageManifest
from freshgraph.languages.javascript.frameworks.mocks import Mocks
from freshgraph.languages.javascript.frameworks.nest import Nest
from freshgraph.languages.javascript.frameworks.next import Next
from freshgraph.languages.registries import Registries
from freshgraph.languages.views import Views

FRAMEWORKS = (Assets, Express, Hono, Mocks, Nest, Next, PackageManifest, Registries, Views)
