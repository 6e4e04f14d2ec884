"""What a language server is asked, and what comes back."""

from attrs import field, frozen


@frozen
class Site:
    """The start of a name, in a file's text as `text.decode` gives it."""

    path: str
    line: int  # 1-based
    column: int  # in UTF-8 bytes from 0


@frozen
class Definition:
    """A place in the workspace where a server says that a name is defined."""

    path: str
    line: int  # 1-based
    name: str  # the identifier that starts there; empty if none does
    column: int = field(default=0, eq=False)  # as in `Site`

    @property
    def site(self) -> Site:
        return Site(self.path, self.line, self.column)


@frozen
class Answer:
    """A server's reply about one site. With no definitions and not `external`, it had no answer."""

    site: Site
    definitions: tuple[Definition, ...] = ()
    external: bool = False
    """What is used lies outside the workspace, unless a definition is one of our declarations."""
    origins: tuple[Definition, ...] = ()
    """What the definition stands for, if it is an alias."""
    is_partial: bool = False
    """The server stopped before it told whether the definition is an alias."""


@frozen
class Failure:
    """Why a server gave no more answers. The sites that are left were not asked."""

    language: str
    reason: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.reason}. {self.remedy}."
