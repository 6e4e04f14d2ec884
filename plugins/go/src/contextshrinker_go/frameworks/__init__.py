"""Go's frameworks, a file for each."""

from contextshrinker_go.frameworks.channels import Channels
from contextshrinker_go.frameworks.chi import Chi
from contextshrinker_go.frameworks.clients import HttpClients
from contextshrinker_go.frameworks.echo import Echo
from contextshrinker_go.frameworks.fiber import Fiber
from contextshrinker_go.frameworks.gin import Gin
from contextshrinker_go.frameworks.gorilla import Gorilla
from contextshrinker_go.frameworks.net_http import NetHttp

FRAMEWORKS = [NetHttp(), Gin(), Chi(), Echo(), Fiber(), Gorilla(), HttpClients(), Channels()]
