"""Pydantic: whatever makes or dumps a model runs its validators and serializers."""

from contextshrinker.core import EdgeKind, Found, Framework, Link, Site, on_annotation

_HOOKS = (
    "field_validator,model_validator,validator,root_validator,field_serializer,model_serializer"
)


class Pydantic(Framework):
    name = "pydantic"
    languages = ("python",)

    @on_annotation(f"pydantic*.{{{_HOOKS}}}")
    def hook(self, decorator: Site) -> Found:
        if model := decorator.target.owner.id:
            yield Link(EdgeKind.CALLS, model, decorator.target.id, (decorator.line,), "")
