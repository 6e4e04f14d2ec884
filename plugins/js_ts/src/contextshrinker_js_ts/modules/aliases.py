"""Which bundlers' aliases hold for an importer."""

from collections.abc import Iterator

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker_js_ts.modules.bundlers import SETTINGS_FILES, Aliases, aliases_in
from contextshrinker_js_ts.modules.files import Importer, nearest
from contextshrinker_js_ts.modules.packages import package_home

# SvelteKit and Nuxt write these into a generated `tsconfig`, which a fresh checkout lacks.
_SVELTEKIT = {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}
_NUXT = {
    "~/*": ["app/*", "*", "src/*"],
    "@/*": ["app/*", "*", "src/*"],
    "~~/*": ["*"],
    "@@/*": ["*"],
    "#shared/*": ["shared/*"],
}


def aliases_for(resolver: Resolver, importer: Importer) -> Iterator[tuple[str, Aliases]]:
    """The tables of aliases around an importer, nearest first, each with its folder."""
    by_home = _aliases(resolver, importer.is_test) or {}
    for home in folders(importer.folder):
        yield from ((home, aliases) for aliases in by_home.get(home, ()))
    if project := nearest(resolver, importer.folder, "package.json", "tsconfig.json"):
        yield folders(project)[0], _SVELTEKIT


@remembered
def _aliases(resolver: Resolver, for_tests: bool) -> dict[str, list[Aliases]]:
    by_home: dict[str, list[Aliases]] = {}
    for name in (*SETTINGS_FILES, "package.json"):
        for path in resolver.paths_ending(name):
            # Webpack's settings often stand in a folder below their project's.
            home = package_home(resolver, path) if name.startswith("webpack") else folders(path)[0]
            aliases = aliases_in(path, resolver.manifest(path) or "", home)
            if name.startswith(("jest", "vitest", "package")) and not for_tests:
                # A test runner that replaces one whole module is putting a mock in its place.
                aliases = {key: aliases[key] for key in aliases if "*" in key}
            if name.startswith("nuxt"):
                aliases = _NUXT | aliases
            if aliases:
                by_home.setdefault(home, []).append(aliases)
    return by_home
