"""An MSBuild file, of which only the global usings and the projects that it references are read."""

import posixpath
import re

from contextshrinker.core import FileFacts, Lowering, Op, ParsedFile
from contextshrinker_csharp.terms import SHARED, USINGS, type_name

_COMMENT = re.compile(r"(?s)<!--.*?-->")
_ITEM = re.compile(r"<(Using|ProjectReference)\s([^<>]*)>")
_ATTRIBUTE = re.compile(r'(\w+)\s*=\s*"([^"]*)"')


class ProjectFile(Lowering):
    """Its imports are the folders of the projects that it references."""

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source, SHARED)

    def run(self) -> FileFacts:
        usings = []
        for item, written in _ITEM.findall(_COMMENT.sub("", self.file.source.decode())):
            attributes = dict(_ATTRIBUTE.findall(written))
            included = attributes.get("Include", "")
            if item == "ProjectReference":
                self._reference(included)
                continue
            namespace, _, name = included.rpartition(".")
            named = self.member(self.module(namespace), type_name(name))
            if alias := attributes.get("Alias"):
                usings.append(self.named(alias, named))
            elif attributes.get("Static", "").lower() == "true":
                usings.append(named)
            elif included:
                usings.append(self.module(included))
        self.facts.notes[USINGS] = self.add(Op.TUPLE, "", tuple(usings))
        return self.finish()

    def _reference(self, relative: str) -> None:
        path = posixpath.join(posixpath.dirname(self.file.path), relative.replace("\\", "/"))
        folder = posixpath.dirname(posixpath.normpath(path))
        self.facts.imports[folder and f"{folder}/"] = self.module(folder)
