"""Vue's reactive values and compiler macros, and Pinia's stores."""

from contextshrinker.core import Code, Found, Resolver, on_file
from contextshrinker.core import values as v
from contextshrinker_js_ts.casing import kebab_case
from contextshrinker_js_ts.frameworks.common import ScriptFramework, depends_on, stubs
from contextshrinker_js_ts.frameworks.components import wrapped_components

_MACROS = ("defineModel", "defineProps", "withDefaults")


class Vue(ScriptFramework):
    name = "vue"
    stubs = stubs("vue", "vue")

    def free_name(self, resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
        is_component = unit.path.endswith(".vue")
        if is_component and name in _MACROS:
            return resolver.library("vue", name)
        if is_component and name[0].isupper():
            return _imported_by_plugin(resolver, unit, name)
        return None

    @on_file(r"\.vue$")
    def elements(self, code: Code) -> Found:
        return wrapped_components(code)


class Pinia(ScriptFramework):
    name = "pinia"
    stubs = stubs("pinia", "pinia")


def _imported_by_plugin(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    """`unplugin-vue-components` imports each file under `components/` by its name."""
    if not depends_on(resolver, unit.path, "unplugin-vue-components"):
        return None
    stems = dict.fromkeys((name, kebab_case(name)))
    endings = [f"{stem}{ending}" for stem in stems for ending in (".vue", "/index.vue")]
    paths = [path for ending in endings for path in resolver.paths_ending(ending)]
    paths = [path for path in paths if "/components/" in f"/{path}"]
    return resolver.exported(paths[0], "default") if len(paths) == 1 else None
