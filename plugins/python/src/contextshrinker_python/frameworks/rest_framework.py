"""Django REST framework: the routes that a router makes of a view set, and serializers' hooks."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    Endpoint,
    Found,
    Framework,
    Router,
    Site,
    Term,
    on_call,
    on_subclass,
)
from contextshrinker_python.frameworks.common import (
    all_members,
    default_text,
    hook_links,
    is_true,
)

ROUTERS = "rest_framework*Router()"
# Each action, with its method, whether it is on one object, and the library's classes that have it.
_ACTIONS = (
    ("list", "GET", False, "{ListModelMixin,ModelViewSet,ReadOnlyModelViewSet}"),
    ("create", "POST", False, "{CreateModelMixin,ModelViewSet}"),
    ("retrieve", "GET", True, "{RetrieveModelMixin,ModelViewSet,ReadOnlyModelViewSet}"),
    ("update", "PUT", True, "{UpdateModelMixin,ModelViewSet}"),
    ("partial_update", "PATCH", True, "{UpdateModelMixin,ModelViewSet}"),
    ("destroy", "DELETE", True, "{DestroyModelMixin,ModelViewSet}"),
)
_HOOKS = re.compile(
    r"validate\w*|create|update|get_\w+|to_representation|to_internal_value"
    r"|has_(object_)?permission|authenticate\w*|filter_\w+"
)
_MAX_CHAIN = 20


class RestFramework(Framework):
    name = "django-rest-framework"
    languages = ("python",)

    @on_call(f"{ROUTERS}.register")
    def register(self, call: Site) -> Found:
        router, viewset = call.receiver, call.argument(1, "viewset")
        prefix = default_text(call.argument(0, "prefix"))
        base = call.argument(2, "basename").text or _model_name(viewset)
        key = viewset.get("lookup_url_kwarg").text or viewset.get("lookup_field").text or "pk"
        slash = router.argument(None, "trailing_slash")
        ending = "/" if is_true(slash) or not slash else ""
        for method, is_detail, path, name, handler in _actions(viewset):
            parts = [prefix, f"<{key}>" if is_detail else "", path]
            whole = "/".join(filter(None, parts))
            yield Endpoint(
                router.identity, method, whole and whole + ending, handler.id, f"{base}-{name}"
            )

    @on_call("rest_framework_nested*.Nested{Simple,Default}Router")
    def nested(self, call: Site) -> Found:
        lookup = call.argument(None, "lookup").text or "nested"
        yield Router(call.identity, f"{call.argument(1, 'parent_prefix').text}/<{lookup}_pk>")

    @on_subclass(
        "rest_framework*.{*Serializer,*Field,*Permission*,*Authentication,*Filter*,*Pagination}",
        "django_filters*.FilterSet",
    )
    def hooks(self, class_: Site) -> Found:
        return hook_links(class_, _HOOKS)


def _actions(viewset: Term) -> Iterator[tuple[str, bool, str, str, Term]]:
    """The method of each, whether it is on one object, its own path, its name and its handler."""
    members = all_members(viewset)
    for action, method, is_detail, providers in _ACTIONS:
        if action in members or viewset.matches(f"rest_framework*.{providers}"):
            name = "detail" if is_detail else "list"
            yield method, is_detail, "", name, members.get(action, viewset)
    for action, handler in members.items():
        if mark := handler.annotation("rest_framework.decorators.action"):
            path = mark.argument(None, "url_path").text or action
            name = mark.argument(None, "url_name").text or action.replace("_", "-")
            for method in mark.argument(0, "methods").strings or ["GET"]:
                yield method, is_true(mark.argument(1, "detail")), path, name, handler


def _model_name(viewset: Term) -> str:
    """`song`, of `queryset = Song.objects.all()`."""
    term = viewset.get("queryset")
    for _ in range(_MAX_CHAIN):
        if term.receiver:
            term = term.receiver
    return term.name.lower()
