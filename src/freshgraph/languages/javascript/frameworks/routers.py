"""JavaScript's frameworks that only add entry points."""

from freshgraph.languages.javascript.frameworks.express import Express
from freshgraph.languages.javascript.frameworks.hono import Hono
from freshgraph.languages.javascript.frameworks.next import Next

ROUTERS = (Express, Hono, Next)
