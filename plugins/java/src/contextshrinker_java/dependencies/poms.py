"""What a POM requires, with the properties and versions of its parents and of imported BOMs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from contextshrinker.core import Workspace
from contextshrinker_java.dependencies.caches import Artifact, Caches

_PROPERTY = re.compile(r"\$\{([^}]*)\}")
_MOST_NESTED = 8  # parents, and properties within properties
_LONGEST_VALUE = 200


class _Model(NamedTuple):
    lineage: list[Element]  # the POM, and then its parents
    properties: dict[str, str]

    def artifacts(self, path: str) -> Iterator[tuple[Artifact, Element]]:
        for pom in self.lineage:
            for element in pom.iterfind(path):
                yield Artifact(*map(self._filled, _coordinates(element))), element

    def _filled(self, text: str) -> str:
        for _ in range(_MOST_NESTED):
            text = _PROPERTY.sub(lambda name: self.properties.get(name[1], ""), text)
            text = text[:_LONGEST_VALUE]
        return text


class Poms:
    def __init__(self, workspace: Workspace, caches: Caches) -> None:
        self._workspace = workspace
        self._caches = caches
        self._parsed: dict[Artifact, Element | None] = {}
        self._boms: dict[Artifact, dict[str, str]] = {}
        self._own: list[Element] = []
        self._pinned: dict[str, str] = {}  # the project's managed versions, which win at any depth
        for path in workspace.files:
            if path.rpartition("/")[2] == "pom.xml":
                workspace.watch(workspace.root / path)
                if (pom := _parse(workspace.read(workspace.root / path))) is not None:
                    self._own.append(pom)
        self._own_by_name = {_text(pom, "artifactId"): pom for pom in self._own}

    def required(self) -> Iterator[Artifact]:
        """By the workspace's own modules, but for each other."""
        for model in map(self._model, self._own):
            managed = self._managed(model)
            self._pinned = managed | self._pinned
            for artifact, _ in model.artifacts("{*}dependencies/{*}dependency"):
                if artifact.name not in self._own_by_name:
                    yield artifact._replace(
                        version=artifact.version or managed.get(artifact.key, "")
                    )

    def passed_on(self, artifact: Artifact) -> Iterator[Artifact]:
        """What code that uses a cached artifact is compiled with too."""
        if (pom := self._cached(artifact)) is None:
            return
        model = self._model(pom)
        managed = self._managed(model)
        for needed, element in model.artifacts("{*}dependencies/{*}dependency"):
            if _text(element, "scope") in ("", "compile") and _text(element, "optional") != "true":
                version = self._pinned.get(needed.key) or needed.version
                yield needed._replace(version=version or managed.get(needed.key, ""))

    def _managed(self, model: _Model) -> dict[str, str]:
        """The first version that is written wins, and then the first that is imported."""
        written: dict[str, str] = {}
        imported: dict[str, str] = {}
        path = "{*}dependencyManagement/{*}dependencies/{*}dependency"
        for artifact, element in model.artifacts(path):
            if _text(element, "scope") == "import":
                imported = self._bom(artifact) | imported
            else:
                written.setdefault(artifact.key, artifact.version)
        return imported | written

    def _bom(self, artifact: Artifact) -> dict[str, str]:
        if artifact not in self._boms:
            self._boms[artifact] = {}  # in case it imports itself
            if (pom := self._named(artifact)) is not None:
                self._boms[artifact] = self._managed(self._model(pom))
        return self._boms[artifact]

    def _model(self, pom: Element) -> _Model:
        lineage = [pom]
        while len(lineage) < _MOST_NESTED and (named := lineage[-1].find("{*}parent")) is not None:
            if (parent := self._named(_coordinates(named))) is None:
                break
            lineage.append(parent)
        properties = {
            element.tag.rpartition("}")[2]: (element.text or "").strip()
            for ancestor in reversed(lineage)
            for element in ancestor.iterfind("{*}properties/*")
        }
        for tag in ("groupId", "version"):
            properties[f"project.parent.{tag}"] = inherited = _text(pom, f"parent/{{*}}{tag}")
            properties[f"project.{tag}"] = _text(pom, tag) or inherited
        return _Model(lineage, properties)

    def _named(self, artifact: Artifact) -> Element | None:
        own = self._own_by_name.get(artifact.name)
        return self._cached(artifact) if own is None else own

    def _cached(self, artifact: Artifact) -> Element | None:
        if artifact not in self._parsed:
            file = self._caches.file(artifact, ".pom")
            self._parsed[artifact] = (
                _parse(self._workspace.read(file, file.parent)) if file else None
            )
        return self._parsed[artifact]


def _parse(text: str) -> Element | None:
    with suppress(ParseError):
        return fromstring(text)
    return None


def _text(element: Element, tag: str) -> str:
    return element.findtext(f"{{*}}{tag}", "").strip()


def _coordinates(element: Element) -> Artifact:
    return Artifact(*[_text(element, tag) for tag in ("groupId", "artifactId", "version")])
