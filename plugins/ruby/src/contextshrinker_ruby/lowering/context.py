"""What `self` is at a point of the walk, and where a `def` there puts its method."""

from msgspec import Struct

from contextshrinker.core import UNKNOWN, Declaration, Ref


class Context(Struct):
    receiver: Ref = UNKNOWN
    owner: Declaration | None = None  # the class, module or suite; None at the top level
    nesting: tuple[str, ...] = ()  # the full names of the modules around, innermost first
    is_body: bool = False  # of the owner itself, where a call may declare something
    is_singleton: bool = False  # in `class << self` or a class method
    is_foreign: bool = False  # a `def` here goes to an object that is not known
    method: str = ""  # what `super` calls
    visibility: str = "public"  # or another word that changes the methods below it
    described: Ref = UNKNOWN  # the class that the suite around is about
    hooks: tuple[str, ...] = ()  # the ids of what runs for each test here
