"""The file routes of Next.js, in `app/` and in `pages/`."""

import re

from contextshrinker.core import Code, Endpoint, Found, on_file
from contextshrinker_js_ts.frameworks.common import (
    VERBS,
    ScriptFramework,
    file_route,
    handler_id,
    path_of_folders,
)

# A folder or a file whose name starts with an underscore is no route.
_APP = re.compile(r"(?:src/)?app/(?P<route>(?:[^_/][^/]*/)*)(?P<kind>route|page)\.[jt]sx?")
_PAGES = re.compile(r"(?:src/)?pages/(?!_)(?P<route>.*?)(?:\bindex)?\.[jt]sx?")


class Next(ScriptFramework):
    name = "nextjs"

    @on_file(r"(^|/)app/(.*/)?(route|page)\.[jt]sx?$")
    def app_router(self, code: Code) -> Found:
        found = file_route(code, "next", _APP)
        if found is None:
            return
        path = path_of_folders(found["route"], unseen=("(", "@"))  # groups and slots
        if found["kind"] == "page":
            yield Endpoint("", "GET", path, code.named("default").id, is_page=True)
            return
        for method in map(str.upper, VERBS):
            if handler := code.named(method):
                yield Endpoint("", method, path, handler_id(handler))

    @on_file(r"(^|/)pages/")
    def pages_router(self, code: Code) -> Found:
        found = None if code.unit.is_test else file_route(code, "next", _PAGES)
        if found and (handler := code.named("default")):
            path = path_of_folders(found["route"])
            is_page = not f"{path}/".startswith("/api/")
            yield Endpoint("", "GET" if is_page else "", path, handler_id(handler), is_page=is_page)
