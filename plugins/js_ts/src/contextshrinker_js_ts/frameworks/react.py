"""React's hooks and wrappers, and Zustand's stores. Stubs say all that is needed of them."""

from contextshrinker_js_ts.frameworks.common import ScriptFramework, stubs

_ZUSTAND = ("", "/middleware", "/middleware/immer", "/react/shallow", "/traditional", "/vanilla")


class React(ScriptFramework):
    name = "react"
    stubs = stubs("react", "react", "react.default", "preact", "preact/compat", "preact/hooks")


class Zustand(ScriptFramework):
    name = "zustand"
    stubs = stubs("zustand", *[f"zustand{module}" for module in _ZUSTAND])
