"""Django's request and its user, which a view gets with no type written."""

from contextshrinker.core import Framework, Resolver, Term, means
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import imports
from contextshrinker_python.frameworks.django_models import user_model

_PACKAGES = "django", "rest_framework"


class DjangoRequests(Framework):
    name = "django-requests"
    languages = ("python",)

    def argument(self, function: Term, name: str, default: Term) -> v.Value:
        if name == "request" and not function.unit.is_test and imports(function.unit, *_PACKAGES):
            return _request(function.resolver)
        return None

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        if name not in ("request", "user") or not isinstance(owner, v.Instance):
            return None
        if name == "user":
            return user_model(resolver) if resolver.is_a(owner, _request(resolver)) else None
        return _request(resolver) if any(map(_is_view, resolver.lineage(owner))) else None

    @means("django.contrib.auth.get_user_model")
    def user_class(self, call: Term) -> v.Value:
        return call.resolver.class_of(user_model(call.resolver))


def _request(resolver: Resolver) -> v.Value:
    return resolver.instantiate(resolver.library("django", "HttpRequest"))


def _is_view(ancestor: v.Value) -> bool:
    if not isinstance(ancestor, v.External) or not ancestor.name.startswith(_PACKAGES):
        return False
    return ancestor.name.endswith(("View", "ViewSet", "Mixin"))
