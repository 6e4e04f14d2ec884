"""SQLAlchemy and SQLModel: a query or a relationship gives instances of its model."""

from pathlib import Path

from contextshrinker.core import Framework, Term, means
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import model_modules

_STUBS = Path(__file__).with_name("stubs")


class SqlAlchemy(Framework):
    name = "sqlalchemy"
    languages = ("python",)
    stubs = {
        library: _STUBS / f"{library}.pyi.stub"
        for library in ("sqlalchemy", "sqlmodel", "flask_sqlalchemy")
    }

    @means("{sqlalchemy,flask_sqlalchemy}*.relationship")
    def relationship(self, field: Term) -> v.Value:
        """One of the model that it names, or many: only the foreign keys would tell which."""
        resolver, named = field.resolver, field.argument(0, "argument")
        model = named.value
        if named.texts:
            name = named.text.rpartition(".")[2]
            paths = resolver.may_export(tuple(model_modules(resolver) or ()), name)
            elsewhere = (resolver.exported(path, name) for path in paths)
            model = resolver.own_name(field.unit, name) or next(filter(None, elsewhere), None)
        if not (one := resolver.instantiate(model)):
            return None
        many = resolver.instantiate(resolver.library("sqlalchemy", "Relatives"), (one,))
        return v.either([one, many])
