"""OpenAPI documents, from which a build may generate the interfaces that controllers implement."""

import re
from collections.abc import Iterator
from typing import Any

from contextshrinker.core import HTTP_METHODS, Resolver, remembered
from contextshrinker_java import claims


@remembered
def operations(resolver: Resolver, root: str) -> dict[str, list[tuple[str, str]]]:
    """The method and the path of each operation in a module's documents, by its `key`."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path in resolver.paths_under(f"{root}/src/main/".removeprefix("/")):
        text = resolver.manifest(path) if re.search(claims.OPENAPI_PATH, path) else None
        if text and claims.openapi(path, text):
            for name, method, route in _operations_in(first_document(text)):
                found.setdefault(key(name), []).append((method, route))
    return found


def key(name: str) -> str:
    """Generators write the operation `list-pets` as the method `listPets`."""
    return re.sub(r"[\W_]", "", name).lower()


def first_document(text: str) -> Any:
    """YAML as plain strings, lists and dictionaries. None if it is malformed."""
    import yaml

    try:
        return next(yaml.load_all(text, yaml.BaseLoader), None)
    except (yaml.YAMLError, RecursionError):
        return None


def _operations_in(document: Any) -> Iterator[tuple[str, str, str]]:
    for route, item in _entries(_entries(document).get("paths")).items():
        for method, operation in _entries(item).items():
            name = _entries(operation).get("operationId")
            if method in HTTP_METHODS and isinstance(name, str):
                yield name, method.upper(), route


def _entries(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}
