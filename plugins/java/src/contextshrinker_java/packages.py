"""What a qualified name means: a class of ours, a package, a stub, or something outside."""

import re

from contextshrinker.core import Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_java.terms import CALLABLE_MARK, PACKAGE_PREFIX, package_of

_JAVA_LANG = re.compile(
    r"\w+(Exception|Error)|Class\w+|Deprecated|FunctionalInterface|InheritableThreadLocal|Module"
    r"|IO|Override|Package|Process\w*|Record|Runtime|SafeVarargs|SecurityManager|Stack\w+"
    r"|StrictMath|SuppressWarnings|Thread\w+|Void"
)
_UNSTUBBED = ("java.sql", "java.awt")  # they reuse the simple names of other JDK classes


@remembered
def qualified(resolver: Resolver, name: str) -> v.Value:
    outer, _, last = name.rpartition(".")
    owner: v.Value = v.Module(package_of(outer))
    if outer and not resolver.paths_of(package_of(outer)):  # a package may be spelt like a class
        owner = qualified(resolver, outer)
    found = owner and resolver.member(owner, last)
    if not isinstance(found, v.Entity) and resolver.paths_of(package_of(name)):
        return v.Module(package_of(name))
    return found


def free_name(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    if name.endswith(CALLABLE_MARK):  # from a static import or a parent that is outside
        return v.External(name, (), v.Distance.OPAQUE)
    if name[:1].islower():
        return v.Module(package_of(name))
    if stub := resolver.builtin(name):
        return stub
    wildcards = resolver.wildcards_of(unit)
    for source in [resolver.content(unit, ref, ()) for ref in wildcards]:
        if isinstance(source, v.Module) and (stub := resolver.library(_name_of(source), name)):
            return stub
    # With nowhere else to come from, it is a class of ours that was deleted or is generated.
    if wildcards or unit.is_builtin or _JAVA_LANG.fullmatch(name):
        return resolver.external(name, v.Distance.NAME)
    return None


def missing_in(resolver: Resolver, owner: v.Module, name: str) -> v.Value:
    """A name in a package, which no file of ours declares."""
    package = _name_of(owner)
    full_name = f"{package}.{name}".removeprefix(".")
    if name[:1].islower() and not name.endswith(CALLABLE_MARK):
        return v.Module(package_of(full_name))
    if stub := resolver.library(package, name):
        return stub
    if resolver.paths_of(owner.key):  # it is deleted, generated or written in another language
        return None
    if package.startswith(_UNSTUBBED):
        return v.External(full_name)
    if package.startswith("java.") and (stub := resolver.builtin(name)):
        return stub
    return resolver.external(name, v.Distance.NAME)


def _name_of(package: v.Module) -> str:
    return package.key.removeprefix(PACKAGE_PREFIX)
