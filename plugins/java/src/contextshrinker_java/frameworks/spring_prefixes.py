"""What a Spring application puts before its routes: in its settings, or in its configuration."""

from collections.abc import Iterator
from typing import NamedTuple

from contextshrinker.core import HOLE, Code, Resolver, Term, remembered
from contextshrinker.core import values as v
from contextshrinker_java.frameworks.common import ancestry, full_name, joined
from contextshrinker_java.frameworks.settings import configured, module_root, setting
from contextshrinker_java.terms import heir_of

_CONFIGURERS = ("WebMvcConfigurer", "WebMvcConfigurationSupport", "WebFluxConfigurer")
_HANDLER_MAPPING = "RequestMappingHandlerMapping"
_CLASS_TESTS = "{*.,}{hasAnnotation,isAnnotated,findAnnotation,isAnnotationPresent}"


class _Prefix(NamedTuple):
    """A path for the controllers that have one of some annotations, parents or packages."""

    path: str
    classes: frozenset[str] = frozenset()  # by their simple names
    packages: tuple[str, ...] = ()


def context_path(near: Term) -> str:
    """What the settings put before every route."""
    keys = "server.servlet.context-path", "server.context-path", "spring.webflux.base-path"
    return joined(setting(near, *keys), setting(near, "spring.mvc.servlet.path"))


def configured_prefix(controller: Term) -> str:
    """The first prefix whose predicate holds for a controller."""
    prefixes = _prefixes(controller.resolver, module_root(controller.unit.path))
    if not prefixes or controller.symbol is None:
        return ""
    names = set(_class_names(controller))
    for path, classes, packages in prefixes:
        if classes & names or full_name(controller.symbol).startswith(packages):
            return path
    return ""


def _class_names(controller: Term) -> Iterator[str]:
    for ancestor in ancestry(controller):
        yield ancestor.name
        for mark in ancestor.annotations():
            yield mark.name
            yield from (meta.name for meta in (mark.callee or mark).annotations())


@remembered
def _prefixes(resolver: Resolver, root: str) -> list[_Prefix]:
    prefixes = []
    for code in _files_of_heirs(resolver, root, *_CONFIGURERS):
        for call in code.calls("org.springframework.*.addPathPrefix"):
            path = next(iter(configured(call.argument(0))), HOLE)
            prefixes.append(_predicated(path, call.argument(1), code))
    for code in _files_of_heirs(resolver, root, _HANDLER_MAPPING):
        for call in code.calls("org.springframework.*.RequestMappingInfo.paths"):
            path = next(iter(configured(call.argument(0))), HOLE)
            prefixes.append(_Prefix(path, _tested_classes(code)))
    return prefixes


def _files_of_heirs(resolver: Resolver, root: str, *parents: str) -> Iterator[Code]:
    heirs = [heir for parent in parents for heir in resolver.labelled(heir_of(parent))]
    for unit in dict.fromkeys(heir.unit for heir in heirs):
        if not unit.is_test and module_root(unit.path) == root:
            yield Code.of(unit)


def _predicated(path: str, predicate: Term, code: Code) -> _Prefix:
    if predicate.name in ("forAnnotation", "forAssignableType"):
        return _Prefix(path, _literal_names(predicate.arguments))
    if predicate.name == "forBasePackage":
        packages = [f"{package.text.removesuffix('.')}." for package in predicate.arguments]
        return _Prefix(path, packages=tuple(packages))
    if classes := _tested_classes(code):
        return _Prefix(path, classes)
    holds_for_all = predicate.name == "forAnyHandlerType" or not code.calls("{*.,}getPackageName")
    return _Prefix(path if holds_for_all else HOLE, packages=("",))


def _tested_classes(code: Code) -> frozenset[str]:
    """The annotations that a file asks a class about."""
    return _literal_names([call.argument(-1) for call in code.calls(_CLASS_TESTS)])


def _literal_names(literals: list[Term]) -> frozenset[str]:
    names = []
    for literal in literals:
        match literal.value:
            case v.Instance(_, (v.Instance(symbol),)):
                names.append(symbol.name)
            case v.Instance(_, (v.External(name),)):
                names.append(name)
    return frozenset(names)
