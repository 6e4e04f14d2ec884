"""The installed plugins. One that is broken is reported and stops nothing else."""

import fnmatch
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, entry_points, version
from typing import Any

import pluggy
from attrs import frozen

from contextshrinker.core import hookspecs
from contextshrinker.core.language import Language


@frozen
class Plugin:
    """An installed plugin, with the reason if it could not be loaded."""

    name: str
    version: str
    languages: tuple[Language, ...] = ()
    error: str | None = None


class Registry:
    """Finds the language of a file, and the hooks of that language's plugin."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(hookspecs.PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._owners: dict[str, object] = {}
        self._hooks: dict[tuple[str, str], Callable[..., Any]] = {}
        self._by_extension: dict[str, Language] = {}
        self._by_manifest: list[tuple[re.Pattern[str], Language]] = []
        self._distributions: dict[str, Distribution | None] = {}
        self.languages: dict[str, Language] = {}
        self.plugins: list[Plugin] = []
        for entry in sorted(entry_points(group=hookspecs.PROJECT)):
            release = entry.dist.version if entry.dist else ""
            try:
                languages = self._register(entry.name, entry.load())
            except (Exception, SystemExit) as error:
                self._manager.unregister(name=entry.name)
                self.plugins.append(Plugin(entry.name, release, error=describe(error)))
            else:
                self.plugins.append(Plugin(entry.name, release, languages))
                self._distributions |= {each.name: entry.dist for each in languages}

    def language_for(self, path: str, text: str = "") -> Language | None:
        """The language that reads a file as a source or a manifest: by its name, else its text."""
        name = path.rpartition("/")[2]
        if language := self._by_extension.get(name[name.rfind(".") :]):
            return language
        for pattern, language in self._by_manifest:
            if pattern.match(name):
                return language
        for language in self.languages.values():
            if text and language.recognises and language.recognises(path, text):
                return language
        return None

    def hook(self, name: str, language: Language) -> Callable[..., Any]:
        """A hook that reaches only the language's own plugin, and gives None if it has none."""
        if (name, language.name) not in self._hooks:
            others = self._manager.get_plugins() - {self._owners[language.name]}
            self._hooks[name, language.name] = self._manager.subset_hook_caller(name, others)
        return self._hooks[name, language.name]

    def release(self, language: Language) -> str:
        """The versions of the language's plugin and of what it requires, such as its grammar."""
        plugin = self._distributions[language.name]
        if plugin is None:
            return ""
        required = [re.split(r"[^\w.-]", each, maxsplit=1)[0] for each in plugin.requires or ()]
        return " ".join([plugin.version, *map(_version, required)])

    def _register(self, name: str, plugin: object) -> tuple[Language, ...]:
        others = self._manager.get_plugins()
        self._manager.register(plugin, name)
        self._manager.check_pending()  # a misspelt hook would pass in silence
        answers = self._manager.subset_hook_caller("register_languages", others)()
        languages = tuple(language for answer in answers for language in answer)
        for language in languages:
            claimed = self._by_extension.keys() & language.extensions
            if claimed or language.name in self.languages:
                raise ValueError(f"another plugin already reads {min(claimed or [language.name])}")
        for language in languages:
            self.languages[language.name] = language
            self._owners[language.name] = plugin
            self._by_extension |= dict.fromkeys(language.extensions, language)
            for pattern in language.manifests:
                self._by_manifest.append((re.compile(fnmatch.translate(pattern)), language))
        return languages


@cache
def installed() -> Registry:
    """The plugins of this environment, loaded once."""
    return Registry()


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return ""
