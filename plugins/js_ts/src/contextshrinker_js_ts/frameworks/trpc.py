"""tRPC. A procedure is offered under its path through the routers, such as `card.update`."""

from collections.abc import Iterator

from contextshrinker.core import Demand, Found, Offer, Site, Term, on_call
from contextshrinker_js_ts.frameworks.common import ScriptFramework

_CHANNEL = "rpc"
_ROUTER = "@trpc/server*.router"
_CLIENTS = "{@trpc/client,@trpc/next,@trpc/react-query,@trpc/tanstack-react-query,trpc-}*"
_REQUESTS = """
    query mutate subscribe fetch prefetch useQuery useSuspenseQuery useInfiniteQuery useMutation
    useSuspenseInfiniteQuery useSubscription queryOptions infiniteQueryOptions mutationOptions
    mutation createQuery createInfiniteQuery createMutation
"""
_DEEPEST = 6


class Trpc(ScriptFramework):
    name = "trpc"

    @on_call(_ROUTER)
    def router(self, call: Site) -> Found:
        return [Offer(_CHANNEL, path, id) for path, id in _procedures(call.argument(0), _DEEPEST)]

    @on_call(f"{_CLIENTS}.{{{','.join(_REQUESTS.split())}}}")
    def request(self, call: Site) -> Found:
        steps, term = [], call.receiver
        while term.member_name:
            steps.append(term.member_name)
            term = term.receiver
        yield Demand(_CHANNEL, ".".join(reversed(steps)))


def _procedures(table: Term, depth: int) -> Iterator[tuple[str, str]]:
    for name, entry in table.entries.items() if depth else ():
        if entry.invokes(_ROUTER) or entry.entries:
            inner = entry if entry.entries else entry.argument(0)
            yield from ((f"{name}.{path}", id) for path, id in _procedures(inner, depth - 1))
        elif entry.id:
            yield name, entry.id
