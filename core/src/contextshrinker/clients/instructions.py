"""Where guidance can go without hiding what the user has written.

Several clients read only the first instruction file that exists. So guidance joins the file that
a client reads now, and a new file is made only if no client would prefer it to the user's.
"""

from contextlib import suppress
from pathlib import Path

from contextshrinker.clients.edits import IMPORT_OF_AGENTS, Guidance
from contextshrinker.clients.table import AGENTS, CLIENTS, Client

NAMES = tuple(dict.fromkeys(name for client in CLIENTS.values() for name in client.instructions))


class Instructions:
    """The instruction files of one project, as they are now."""

    def __init__(self, root: Path) -> None:
        self._texts: dict[str, str] = {}
        for name in NAMES:
            with suppress(OSError):
                if (root / name).is_file():
                    self._texts[name] = (root / name).read_text("utf-8-sig", "replace")

    def file_for(self, client: Client) -> str:
        """The file that the client reads now, or else its usual one."""
        name = next(filter(self._is_the_users, client.instructions), client.guidance)
        return AGENTS if self._imports_agents(name) else name

    def hidden_by(self, name: str) -> str | None:
        """A file of the user's that some client would stop reading, if ours had this name."""
        if self._is_the_users(name) or self._imports_agents(name):
            return None
        for client in CLIENTS.values():
            order = client.instructions
            read_now = next(filter(self._is_the_users, order), None)
            if read_now and name in order[: order.index(read_now)]:
                return read_now
        return None

    def exists(self, name: str) -> bool:
        return name in self._texts

    def with_guidance(self) -> list[str]:
        return [name for name, text in self._texts.items() if Guidance().remove(text) != text]

    def _is_the_users(self, name: str) -> bool:
        """Whether a file exists, and not only to hold our guidance."""
        if name not in self._texts:
            return False
        rest = Guidance().remove(self._texts[name])
        return bool(rest.strip()) or rest == self._texts[name]

    def _imports_agents(self, name: str) -> bool:
        return IMPORT_OF_AGENTS in self._texts.get(name, "").split()
