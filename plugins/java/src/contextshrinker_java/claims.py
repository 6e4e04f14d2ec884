"""Tells which files beside Java's own are read, from their paths and texts."""

import re
from typing import Literal

TEMPLATE_PATH = r"(?:^|/)(?:resources|WEB-INF)/templates/(.*)\.html$"
OPENAPI_PATH = r"(^|/)src/main/.*\.(ya?ml|json)$"
_OPENAPI_VERSION = r"""(?m)^[\s{]*["']?(openapi|swagger)["']? ?: ?["']?[23]\."""
_MAPPER = r"<mapper\s[^>]*namespace\s*="


def openapi(path: str, text: str) -> Literal["manifest"] | None:
    is_document = re.search(OPENAPI_PATH, path) and re.search(_OPENAPI_VERSION, text[:2000])
    return "manifest" if is_document else None


def template(path: str, text: str) -> Literal["source"] | None:
    return "source" if re.search(TEMPLATE_PATH, path) else None


def mapper(path: str, text: str) -> Literal["source"] | None:
    return "source" if path.endswith(".xml") and re.search(_MAPPER, text[:4000]) else None
