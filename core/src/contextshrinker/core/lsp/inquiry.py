"""Asks a running server for the definitions of many sites, in order and pipelined.

An answer in the site's own file may be a mere alias, as `t` is after

    const { t } = useTranslation()

So that place is asked about in turn, once for all the sites that lead to it.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve
from lsprotocol import types

from contextshrinker.core.lsp.answers import Answer, Site
from contextshrinker.core.lsp.connection import CONVERTER, Connection, Message
from contextshrinker.core.lsp.mirror import Mirror
from contextshrinker.core.lsp.process import ServerError

_IN_FLIGHT = 32  # more gains little, and makes servers reject requests
_TRY_AGAIN = {
    types.LSPErrorCodes.ContentModified,
    types.LSPErrorCodes.RequestCancelled,
    types.LSPErrorCodes.ServerCancelled,
}


class Inquiry:
    def __init__(
        self, connection: Connection, mirror: Mirror, next_reply: Callable[[], Message | None]
    ) -> None:
        self._connection = connection
        self._mirror = mirror
        self._next_reply = next_reply
        self._waiting: deque[Site] = deque()
        self._retried: set[Site] = set()
        self._pending: dict[int, Site] = {}  # by the number of the request
        self._pending_aliases: dict[int, Site] = {}
        self._behind: dict[Site, list[Answer]] = {}  # the answers that wait for an alias's own
        self._origins: dict[Site, Answer | None] = {}  # of each alias; None if it was put off

    def answers(self, sites: Sequence[Site], is_over: Callable[[], bool]) -> Iterator[Answer]:
        self._waiting += sites
        try:
            while (self._waiting or self._pending or self._pending_aliases) and not is_over():
                if self._waiting and len(self._pending) + len(self._pending_aliases) < _IN_FLIGHT:
                    self._ask(self._waiting.popleft(), self._pending)
                elif reply := self._next_reply():
                    yield from self._take(reply)
        except ServerError:
            yield from self._unfinished()
            raise
        else:
            yield from self._unfinished()
        finally:
            for number in (*self._pending, *self._pending_aliases):
                self._connection.notify(types.CANCEL_REQUEST, types.CancelParams(number))

    def _ask(self, site: Site, pending: dict[int, Site]) -> None:
        if position := self._mirror.position(site):
            document = types.TextDocumentIdentifier(self._mirror.uri(site.path))
            params = types.DefinitionParams(document, position)
            pending[self._connection.request(types.TEXT_DOCUMENT_DEFINITION, params)] = site

    def _take(self, reply: Message) -> Iterator[Answer]:
        if alias := self._pending_aliases.pop(reply["id"], None):
            origin = self._origins[alias] = self._read(alias, reply)
            yield from (_followed(answer, origin) for answer in self._behind.pop(alias))
        elif site := self._pending.pop(reply["id"], None):
            if answer := self._read(site, reply):
                yield from self._follow(answer)
            elif site not in self._retried:
                self._retried.add(site)
                self._waiting.append(site)

    def _follow(self, answer: Answer) -> Iterator[Answer]:
        alias = _possible_alias(answer)
        if alias is None:
            yield answer
        elif alias in self._origins:
            yield _followed(answer, self._origins[alias])
        else:
            if alias not in self._behind:
                self._ask(alias, self._pending_aliases)
            self._behind.setdefault(alias, []).append(answer)

    def _unfinished(self) -> list[Answer]:
        return [_followed(answer, None) for behind in self._behind.values() for answer in behind]

    def _read(self, site: Site, reply: Message) -> Answer | None:
        """None means that the server put the question off."""
        try:
            if error := reply.get("error"):
                if error["code"] == types.ErrorCodes.MethodNotFound:
                    raise ServerError("cannot find definitions")
                return None if error["code"] in _TRY_AGAIN else Answer(site)
            found = _locations(reply)
            paths = [self._mirror.path(location.uri) for location in found]
        except ServerError:
            raise
        except Exception:  # whatever shape the nonsense takes
            raise ServerError("gave an answer that is not a location") from None
        definitions = [
            self._mirror.definition(path, location.range.start)
            for path, location in zip(paths, found, strict=True)
            if path
        ]
        # Beside a variable, TypeScript gives the signature that is called. A member of one of our
        # types is not settled by that, since our own functions may implement it.
        external = None in paths and (not definitions or self._mirror.is_bare(site))
        return Answer(site, tuple(dict.fromkeys(filter(None, definitions))), external)


def _possible_alias(answer: Answer) -> Site | None:
    """The answer's one place in the workspace, if that is elsewhere in the site's file."""
    if [place.path for place in answer.definitions] != [answer.site.path]:
        return None
    alias = answer.definitions[0].site
    return None if alias == answer.site else alias


def _followed(answer: Answer, origin: Answer | None) -> Answer:
    if origin is None:
        return evolve(answer, external=False, is_partial=True)
    origins = tuple(place for place in origin.definitions if place not in answer.definitions)
    return evolve(answer, origins=origins, external=answer.external or origin.external)


def _locations(reply: Message) -> list[types.Location]:
    result = reply["result"] or []
    return [_location(item) for item in (result if isinstance(result, list) else [result])]


def _location(item: Message) -> types.Location:
    if "targetUri" in item:
        link = CONVERTER.structure(item, types.LocationLink)
        return types.Location(link.target_uri, link.target_selection_range)
    return CONVERTER.structure(item, types.Location)
