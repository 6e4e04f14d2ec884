"""Rails' views: the name that each is rendered by, and what the code in one can call.

`app/views/books/show.html.erb` is `books/show`. It sees the instance variables of
`BooksController`, the methods of every helper, and those that `helper_method` names.
"""

import re
from typing import NamedTuple

from contextshrinker.core import CALLABLE_KINDS, Resolver
from contextshrinker.core import values as v
from contextshrinker_ruby.constants import visible
from contextshrinker_ruby.rails.inflection import class_name
from contextshrinker_ruby.terms import FULL_NAME, HELPER

_IN_APP = re.compile(r"((?:.*/)?)app/(views|controllers|mailers|components)/((?:.*/)?[^./]+)")


class Place(NamedTuple):
    """Where a file stands in an application."""

    root: str
    layer: str  # the folder below `app`
    name: str  # the rest of its path, with no extension

    @property
    def folder(self) -> str:
        """That of the views which it renders by their simple names."""
        if self.layer == "views":
            return self.name.rpartition("/")[0]
        return self.name.removesuffix("_controller")


def place_of(path: str) -> Place | None:
    found = _IN_APP.match(path)
    return Place(*found.groups()) if found else None


def is_helper(path: str) -> bool:
    return "/app/helpers/" in f"/{path}"


def member(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    """A method or an instance variable, if the file is a view or a component's template."""
    place = place_of(unit.path)
    if place is None or unit.path.endswith(".rb"):
        return None
    if place.layer == "components":
        owners = [class_name(place.name)]
    elif name.startswith("@"):
        folder = class_name(place.folder)
        owners = [f"{folder}Controller", folder, "ApplicationController"]
    else:
        return helper(resolver, unit, name)
    for owner in owners:
        for class_ in visible(resolver, FULL_NAME + owner, unit)[:1]:
            return resolver.find_member(v.Instance(class_), name)
    return None


def helper(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    """Of several helpers of one name, none is proved."""
    found = [
        v.Entity((symbol,))
        if symbol.kind in CALLABLE_KINDS
        else resolver.find_member(v.Instance(symbol), name)
        for symbol in visible(resolver, HELPER + name, unit)
    ]
    return found[0] if len(found) == 1 else None
