"""React's hooks and wrappers, and Zustand's stores. Stubs say most of what is needed of them."""

from contextshrinker.core import Code, Found, on_file
from contextshrinker_js_ts.frameworks.common import ScriptFramework, stubs
from contextshrinker_js_ts.frameworks.components import wrapped_components

_ZUSTAND = ("", "/middleware", "/middleware/immer", "/react/shallow", "/traditional", "/vanilla")


class React(ScriptFramework):
    name = "react"
    stubs = stubs("react", "react", "react.default", "preact", "preact/compat", "preact/hooks")

    @on_file(r"\.([jt]sx|m?js|astro)$")
    def elements(self, code: Code) -> Found:
        return wrapped_components(code)


class Zustand(ScriptFramework):
    name = "zustand"
    stubs = stubs("zustand", *[f"zustand{module}" for module in _ZUSTAND])
