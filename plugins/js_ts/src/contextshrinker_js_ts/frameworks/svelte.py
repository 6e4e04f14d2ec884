"""Svelte's runes and stores, and SvelteKit's file routes."""

import re

from contextshrinker.core import Code, Endpoint, Found, Resolver, on_file
from contextshrinker.core import values as v
from contextshrinker_js_ts.frameworks.common import (
    VERBS,
    ScriptFramework,
    file_route,
    handler_id,
    path_of_folders,
    stubs,
)

_ROUTE = re.compile(
    r"src/routes/(?P<route>.*/|)\+(?P<kind>server|page\.server|page)(?:@[^/]*)?\.\w+"
)
_WITH_RUNES = (".svelte", ".svelte.js", ".svelte.ts")


class Svelte(ScriptFramework):
    name = "svelte"
    stubs = stubs("svelte", "svelte", "svelte/store")

    def free_name(self, resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
        is_rune = name.startswith("$") and unit.path.endswith(_WITH_RUNES)
        return resolver.library("svelte", name) if is_rune else None

    @on_file(r"/\+(server|page)\b")
    def route(self, code: Code) -> Found:
        found = file_route(code, "@sveltejs/kit", _ROUTE)
        if found is None:
            return
        path = path_of_folders(found["route"])
        if found["kind"] == "server":
            for method in [*map(str.upper, VERBS), "fallback"]:
                if handler := code.named(method):
                    yield Endpoint("", method.replace("fallback", ""), path, handler_id(handler))
        elif page := code.named("default") or code.named("load"):
            yield Endpoint("", "GET", path, handler_id(page), is_page=True)
        for action in code.named("actions").entries.values():
            yield Endpoint("", "POST", path, handler_id(action))
