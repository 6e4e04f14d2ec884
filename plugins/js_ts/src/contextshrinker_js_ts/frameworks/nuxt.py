"""Nuxt: file routes, and the names that need no import."""

import posixpath
import re
from itertools import starmap
from typing import NamedTuple

from contextshrinker.core import (
    Code,
    Endpoint,
    Found,
    Resolver,
    Site,
    folders,
    on_call,
    on_file,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_js_ts.casing import pascal_case
from contextshrinker_js_ts.frameworks.common import (
    VERBS,
    ScriptFramework,
    depends_on,
    file_route,
    handler_id,
    method_in,
    path_of_folders,
    requests,
)

_SERVER = re.compile(
    r"(?:src/)?server/(?:routes/|(?=api/))(?P<route>.*?)(?:(?<![^/])index)?"
    rf"(?:\.(?P<verb>{'|'.join(VERBS)}))?\.[jt]s"
)
_PAGES = re.compile(r"(?:app/|src/)?pages/(?P<route>.*?)(?:(?<![^/])index)?\.vue")
_SOURCE_FOLDERS = ("", "app/", "src/")
_FOR_THE_APP = ("composables/", "utils/", "stores/", "shared/utils/", "shared/types/")
_FOR_THE_SERVER = ("server/utils/", "shared/utils/", "shared/types/")


class Nuxt(ScriptFramework):
    name = "nuxt"

    @on_file(r"(^|/)server/(api|routes)/")
    def server_route(self, code: Code) -> Found:
        found = file_route(code, "nuxt", _SERVER)
        if found and (handler := code.named("default")):
            method = (found["verb"] or "").upper()
            yield Endpoint("", method, path_of_folders(found["route"]), handler_id(handler))

    @on_file(r"(^|/)pages/.*\.vue$")
    def page(self, code: Code) -> Found:
        if found := file_route(code, "nuxt", _PAGES):
            page = code.named("default").id
            yield Endpoint("", "GET", path_of_folders(found["route"]), page, is_page=True)

    @on_call("{$fetch,useFetch,useLazyFetch}", "ofetch.{$fetch,ofetch}", "$fetch.raw")
    def request(self, call: Site) -> Found:
        url, options = call.argument(0), call.argument(1)
        return requests(method_in(options), url.result or url, options.get("baseURL") or "")

    def free_name(self, resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
        root = _root(resolver, folders(unit.path)[0])
        if root is None:
            return None
        is_server = re.match(r"(src/)?server/", unit.path[len(root) :]) is not None
        if found := _auto_imported(resolver, root, is_server, name):
            return found
        components = _components(resolver, root) or {}
        if component := components.get(name) or components.get(name.removeprefix("Lazy")):
            return resolver.exported(component, "default")
        return resolver.library("vue", name) or resolver.library("pinia", name)


@remembered
def _root(resolver: Resolver, folder: str) -> str | None:
    """The folder of the Nuxt project that a folder is in."""
    if not depends_on(resolver, folder, "nuxt"):
        return None
    return next(
        (outer for outer in folders(folder) if resolver.exists(f"{outer}package.json")), None
    )


@remembered
def _auto_imported(resolver: Resolver, root: str, is_server: bool, name: str) -> v.Value:
    """An export of that name, or the default one of a file that is named so."""
    scanned = _scanned(resolver, root, is_server)
    if scanned is None:
        return None
    exports = [(path, name) for path in resolver.may_export(scanned.paths, name)]
    if name[0].islower():
        exports += [(path, "default") for path in scanned.by_stem.get(pascal_case(name), ())]
    exports.sort(key=lambda export: export[0].count("/"))
    return next(filter(None, starmap(resolver.exported, exports)), None)


class _Scanned(NamedTuple):
    paths: tuple[str, ...]
    by_stem: dict[str, list[str]]


@remembered
def _scanned(resolver: Resolver, root: str, is_server: bool) -> _Scanned:
    """The files whose exports are imported everywhere. Of namesakes, the least nested counts.

    Nuxt reads deeper folders only if its settings say so. But if they did not, a name that only
    such a file exports would be an error.
    """
    names = _FOR_THE_SERVER if is_server else _FOR_THE_APP
    scanned = [root + source + name for source in _SOURCE_FOLDERS for name in names]
    paths = [path for folder in scanned for path in resolver.paths_under(folder)]
    scripts = [path for path in paths if path.endswith((".js", ".mjs", ".ts", ".mts"))]
    by_stem: dict[str, list[str]] = {}
    for path in scripts:
        by_stem.setdefault(pascal_case(_stem(path)), []).append(path)
    return _Scanned(tuple(scripts), by_stem)


@remembered
def _components(resolver: Resolver, root: str) -> dict[str, str]:
    """`components/base/Button.vue` and `components/base/BaseButton.vue` are both `BaseButton`."""
    found = {}
    for folder in [f"{root}{source}components/" for source in _SOURCE_FOLDERS]:
        for path in resolver.paths_under(folder):
            inner = [pascal_case(name) for name in path.removeprefix(folder).split("/")[:-1]]
            own = pascal_case(_stem(path)).removesuffix("Index")
            kept = next(n for n in range(len(inner) + 1) if own.startswith("".join(inner[n:])))
            found["".join(inner[:kept]) + own] = path
    return found


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
