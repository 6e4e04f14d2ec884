"""Which `macro_rules!` an invocation means. One is in sight throughout its crate, as a rule."""

import re

from contextshrinker.core import Resolver
from contextshrinker.core import values as v
from contextshrinker_rust import modules
from contextshrinker_rust.terms import Flag, macro_label

_STANDARD = re.compile(
    r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|vec|panic|todo|matches|dbg"
    r"|unreachable|unimplemented"
)


def macro_named(resolver: Resolver, unit: v.Unit, name: str, origin: v.Value) -> v.Value:
    """`origin` is the module that is written before the name, or what a `use` binds it to."""
    macros = resolver.labelled(macro_label(name))
    if not macros or isinstance(origin, v.External):
        return v.OUTSIDE
    homes = modules.scopes_of(resolver, origin)
    crate = modules.root(resolver, homes[0][0] if homes else unit)
    found = [macro for macro in macros if modules.root(resolver, macro.unit) == crate]
    if _STANDARD.fullmatch(name) and not homes:
        found = [macro for macro in found if macro.unit is unit]
    elif not found:
        found = [macro for macro in macros if Flag.EXPORTED in macro.declaration.flags]
    return v.Entity(resolver.closest(found, unit)) if found else v.OUTSIDE
