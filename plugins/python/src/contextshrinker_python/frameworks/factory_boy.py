"""factory_boy. Calling a factory's class gives an instance of the model that it names."""

from contextshrinker.core import Framework, Resolver, Term, remembered
from contextshrinker.core import values as v


class FactoryBoy(Framework):
    name = "factory-boy"
    languages = ("python",)

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        """The evaluator takes the result for a factory, so that is given the model's members."""
        if isinstance(owner, v.Instance) and (model := _model(resolver, owner.symbol)):
            return resolver.find_member(model, name)
        return None


@remembered
def _model(resolver: Resolver, class_: v.Symbol) -> v.Value:
    factory = Term.of(class_)
    if not (class_.declaration.bases and factory.matches("factory.*Factory")):
        return None
    return resolver.instantiate(factory.get("Meta").get("model").value)
