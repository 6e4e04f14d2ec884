"""Lets a plugin name its heavy parts without importing them."""

from importlib import import_module
from typing import Any

from msgspec import Struct


def lazy(name: str) -> Any:
    """Stands for the class or function `module:name`, which is imported when it is first used.

    Every command loads every installed plugin, and most projects need few of them.
    """
    return _Lazy(*name.split(":"))


class _Lazy(Struct, frozen=True):
    _module: str
    _name: str

    def __call__(self, *arguments: object, **keywords: object) -> object:
        return self._target()(*arguments, **keywords)

    def __getattr__(self, attribute: str) -> object:
        return getattr(self._target(), attribute)

    def _target(self) -> Any:
        return getattr(import_module(self._module), self._name)
