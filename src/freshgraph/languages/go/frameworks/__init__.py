"""Go's routers."""

from freshgraph.languages.go.frameworks.chi import Chi
from freshgraph.languages.go.frameworks.gin import Gin
from freshgraph.languages.go.frameworks.net_http import NetHTTP
from freshgraph.languages.views import Views

FRAMEWORKS = (Chi, Gin, NetHTTP, Views)
