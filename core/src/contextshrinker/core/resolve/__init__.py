"""Facts become links, through one type evaluator that every language shares. It opens no file.

docs/evaluator.md has a glossary, and follows one call from its source to its edge.

Each algorithm is a module of functions whose first argument is a `Resolver`: the rules of the
language at hand. A module imports only those before it in this list, and reaches the later ones
by asking that resolver, which is how a plugin's rule comes to run in place of the default.

    lookups, memo, values, catalog    what is known, and what each answer rests on
    types, hierarchy                  instances, type arguments and ancestors
    signatures, inference, overloads  functions, type variables and the choice among overloads
    extensions, members, names        what a name means
    calls, frame, targets             what an expression gives, and what a use reaches
    questions, resolver               the two halves of the class that plugins subclass
    fitting, forms, nominal           more rules, for nominal types with extension functions
    assigned                          the functions that a call of a field dispatches to
    engine, linker                    all files at once, and one file's edges
"""

from contextshrinker.core.resolve import values
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.lookups import affected_by, changed_lookups, folders, shared_depth
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.nominal import NominalResolver
from contextshrinker.core.resolve.overloads import Fit, most_specific
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.targets import Targets

__all__ = [
    "Call",
    "Fit",
    "Frame",
    "NominalResolver",
    "Resolver",
    "Targets",
    "affected_by",
    "changed_lookups",
    "folders",
    "most_specific",
    "remembered",
    "shared_depth",
    "values",
]
