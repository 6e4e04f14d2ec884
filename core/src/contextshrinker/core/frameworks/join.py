"""Pairs the ports of all files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from contextshrinker.core.extract.routes import describe_route
from contextshrinker.core.links import Route
from contextshrinker.core.ports import Endpoint, Joined, Port


def join(ports: Mapping[str, Sequence[Port]]) -> dict[str, Joined]:
    joined: defaultdict[str, Joined] = defaultdict(Joined)
    for path, found in ports.items():
        for port in found:
            if isinstance(port, Endpoint):
                route = describe_route(port.method, "", port.path)
                joined[path].routes.append(Route(port.handler, route, port.line))
    return joined
