"""The installed plugins. One that is broken is reported and stops nothing else."""

from __future__ import annotations

import fnmatch
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy
from attrs import evolve, frozen

from contextshrinker.core import hookspecs
from contextshrinker.core.discovery import entry_points
from contextshrinker.core.language import Language

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.framework import Framework
    from contextshrinker.core.lsp.spec import LspServerSpec


@frozen
class Plugin:
    """An installed plugin, with the reason if it could not be loaded."""

    name: str
    version: str
    languages: tuple[Language, ...] = ()
    error: str | None = None
    notes: tuple[str, ...] = ()  # the files that it claims and another plugin reads


class Claim(NamedTuple):
    """What a file is to its language. A bundler's configuration is both code and a manifest."""

    language: Language
    is_source: bool
    is_manifest: bool


class Frameworks(NamedTuple):
    """What is added to one language. Each hook is a `resolve_edges`, with who gives it."""

    frameworks: list[Framework]
    hooks: list[tuple[str, Callable[..., Any], Framework | None]]
    queries: list[tuple[str, str, str]]
    errors: list[str]


class Registry:
    """Finds the language of a file, and the hooks of that language's plugin."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(hookspecs.PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._owners: dict[str, object] = {}
        self._hooks: dict[tuple[str, str], Callable[..., Any]] = {}
        self._releases: dict[str, str] = {}
        self._frameworks: dict[str, tuple[list[Framework], str]] = {}
        self._additions: dict[str, Frameworks] = {}
        self.languages: dict[str, Language] = {}
        plugins = []
        for entry in entry_points():
            try:
                languages = self._register(entry.name, resolve_name(entry.target))
            except (Exception, SystemExit) as error:
                self._manager.unregister(name=entry.name)
                plugins.append(Plugin(entry.name, entry.version, error=describe(error)))
            else:
                plugins.append(Plugin(entry.name, entry.version, languages))
                self._releases |= {language.name: entry.release for language in languages}

        self._ranked = sorted(self.languages.values(), key=_precedence)
        self.sigils = "".join(language.sigils for language in self._ranked)
        self._by_ending: dict[str, Language] = {}
        for language in self._ranked:
            for ending in language.extensions:
                self._by_ending.setdefault(ending, language)
        self.plugins = [evolve(plugin, notes=tuple(self._losses(plugin))) for plugin in plugins]

    def claim(self, path: str, text: str = "") -> Claim | None:
        """Who reads a file, and as what. Without its text, only its name can tell."""
        name = path.rpartition("/")[2]
        if language := self._by_name(name):
            manifests = self._manifests.get(language)
            return Claim(language, True, bool(manifests and manifests.match(name)))
        for language, manifests in self._manifests.items():
            if manifests.match(name):
                return Claim(language, False, True)
        return self._by_text(path, text) if text else None

    def language_for(self, path: str, text: str = "") -> Language | None:
        """The language of a source file, or the one that reads it as a manifest."""
        claim = self.claim(path, text)
        return claim.language if claim else None

    def hook(self, name: str, language: Language) -> Callable[..., Any]:
        """A hook that reaches only the language's own plugin, and gives None if it has none."""
        if (name, language.name) not in self._hooks:
            self._hooks[name, language.name] = self._hook_of(name, self._owners[language.name])
        return self._hooks[name, language.name]

    def server_spec(self, language: Language, root: Path) -> LspServerSpec | None:
        hook = self.hook("lsp_server_spec", language)
        spec: LspServerSpec | None = hook(language=language, root=root)
        return spec

    def frameworks_of(self, plugin: Plugin) -> tuple[list[Framework], str]:
        """A plugin's frameworks, or why they cannot be loaded."""
        if plugin.name not in self._frameworks:
            try:
                hook = self._hook_of("register_frameworks", self._manager.get_plugin(plugin.name))
                self._frameworks[plugin.name] = [f for answer in hook() for f in answer], ""
            except (Exception, SystemExit) as error:
                reason = f"the frameworks of {plugin.name} cannot be loaded: {describe(error)}"
                self._frameworks[plugin.name] = [], reason
        return self._frameworks[plugin.name]

    def frameworks_for(self, language: str) -> Frameworks:
        if language not in self._additions:
            added = self._additions[language] = Frameworks([], [], [], [])
            for plugin in self._supporters(self.languages[language]):
                frameworks, error = self.frameworks_of(plugin)
                added.errors.extend(filter(None, [error]))
                for framework in frameworks:
                    if language in framework.languages:
                        added.frameworks.append(framework)
                        added.queries.extend(framework.queries)
                        hook = partial(_resolve_edges, framework)
                        added.hooks.append((framework.name, hook, framework))
                own = self._hook_of("resolve_edges", self._manager.get_plugin(plugin.name))
                if not plugin.languages and own.get_hookimpls():
                    added.hooks.append((plugin.name, own, None))
        return self._additions[language]

    def sources(self, language: Language) -> Iterator[Path]:
        """The modules or packages of the plugins that can have a say in a language's files."""
        for plugin in self._supporters(language):
            hooks = self._manager.get_hookcallers(module := self._manager.get_plugin(plugin.name))
            own = [i for hook in hooks or () for i in hook.get_hookimpls() if i.plugin is module]
            for path in sorted({Path(inspect.getfile(impl.function)) for impl in own}):
                yield path.parent if path.with_name("__init__.py").exists() else path

    def _supporters(self, language: Language) -> Iterator[Plugin]:
        """The plugins of a language's platform, and those that have no language."""
        for plugin in self.plugins:
            platforms = {own.platform for own in plugin.languages}
            if not plugin.error and (language.platform in platforms or not platforms):
                yield plugin

    def release(self, language: Language) -> str:
        """The versions of the language's plugin and of what it requires, such as its grammar."""
        return self._releases[language.name]

    @cached_property
    def _manifests(self) -> dict[Language, re.Pattern[str]]:
        return {
            language: re.compile("|".join(map(fnmatch.translate, language.manifests)))
            for language in self._ranked
            if language.manifests
        }

    def _register(self, name: str, plugin: object) -> tuple[Language, ...]:
        if (needed := getattr(plugin, "api_version", 1)) > hookspecs.API_VERSION:
            raise ValueError(
                f"it needs version {needed} of the plugin API, and this is version "
                f"{hookspecs.API_VERSION}; upgrade contextshrinker"
            )
        self._manager.register(plugin, name)
        self._manager.check_pending()  # a misspelt hook would pass in silence
        answers = self._hook_of("register_languages", plugin)()
        languages = tuple(language for answer in answers for language in answer)
        for language in languages:
            if language.name in self.languages:
                raise ValueError(f"another plugin already has a language named {language.name}")
        for language in languages:
            self.languages[language.name] = language
            self._owners[language.name] = plugin
        return languages

    def _hook_of(self, name: str, plugin: object) -> pluggy.HookCaller:
        return self._manager.subset_hook_caller(name, self._manager.get_plugins() - {plugin})

    def _by_name(self, name: str) -> Language | None:
        """The whole name counts first, then the longest extension, then that in lower case."""
        ending, dot = name, 0
        while dot >= 0:
            if language := self._by_ending.get(ending):
                return language
            if ending[:1] == "." and (language := self._by_ending.get(ending.lower())):
                return language
            dot = ending.find(".", 1)
            ending = ending[dot:]
        return None

    def _by_text(self, path: str, text: str) -> Claim | None:
        for language in self._ranked:
            if role := language.recognises and language.recognises(path, text):
                return Claim(language, role == "source", role == "manifest")
        return None

    def _losses(self, plugin: Plugin) -> Iterator[str]:
        for language in plugin.languages:
            for ending in language.extensions:
                if (reader := self._by_ending[ending]) is not language:
                    yield f"{reader.name} already reads {ending}"


def _resolve_edges(framework: Framework, **given: object) -> Any:
    return _hooks_of(framework).resolve_edges(**given)


@cache
def _hooks_of(framework: Framework) -> pluggy.HookRelay:
    """Made when a file first needs the framework, and for it alone, so a failure is its own."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(framework)
    return manager.hook


def _precedence(language: Language) -> tuple[object, ...]:
    """Of two that claim an extension, at equal priority the fuller plugin is the safer choice."""
    return -language.priority, language.resolver is None, -len(language.extensions), language.name


@cache
def installed() -> Registry:
    """The plugins of this environment, loaded once."""
    return Registry()


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
