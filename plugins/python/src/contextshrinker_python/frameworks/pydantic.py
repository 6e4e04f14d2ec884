"""Pydantic: whatever makes or dumps a model runs its validators and serializers."""

from contextshrinker.core import EdgeKind, Found, Framework, Link, Site, on_annotation

_HOOKS = "{field,model}_{validator,serializer},validator,root_validator"


class Pydantic(Framework):
    name = "pydantic"
    languages = ("python",)

    @on_annotation("pydantic*.{field,model}_{validator,serializer}", "pydantic*.{,root_}validator")
    def hook(self, decorator: Site) -> Found:
        if model := decorator.target.owner.id:
            yield Link(EdgeKind.REFERENCES, model, decorator.target.id, (decorator.line,), "")
