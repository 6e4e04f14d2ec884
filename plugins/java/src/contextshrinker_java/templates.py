"""Thymeleaf templates: the fragments, links and members that one names in its attributes.

What a framework must look up is recorded as a call of one of the external functions below:
`th:href="@{/owners}"` is `thymeleaf.link("", "/owners")`.
"""

import re
from collections.abc import Iterator

import tree_sitter_html
from tree_sitter import Node

from contextshrinker.core import HOLE, UNKNOWN, FileFacts, Lowering, Op, Ref, Role, first, text_of
from contextshrinker_java.claims import TEMPLATE_PATH

INCLUDE, LINK = "thymeleaf.include", "thymeleaf.link"

_INCLUDING = frozenset({"insert", "replace", "include", "decorate"})
_FRAGMENT = re.compile(r"(?:~\{|^)\s*([\w/.-]+)\s*(?:::|[}(]|$)")
_LINK = re.compile(r"@\{\s*[|']?((?:[^(){}|']|\{[^{}]*\})*)('\s*\+)?")
_INTERPOLATED = re.compile(r"_*[$*]\{[^{}]*\}_*")
_EXPRESSION = re.compile(r"([$*])\{((?:[^{}]|\{[^{}]*\})*)\}")
_NAME = re.compile(r"'[^']*'|#[\w.]+|(\.)?([A-Za-z_]\w*)(\s*\()?")


def view_name(path: str) -> str:
    """The name by which a controller asks for a template."""
    found = re.search(TEMPLATE_PATH, path)
    return found[1] if found else path


class TemplateFile(Lowering):
    on_comment = Lowering.skip

    def run(self) -> FileFacts:
        """A template need not be valid HTML, so the grammar's errors are not the file's."""
        with self.embedded(tree_sitter_html.language, (0, len(self.file.source))) as root:
            self.visit(root)
        return self.finish()

    def on_text(self, node: Node) -> None:
        if b"[[" in (node.text or b"") or b"[(" in (node.text or b""):  # inlined expressions
            self._members(node)

    on_raw_text = on_text

    def on_start_tag(self, node: Node) -> None:
        attributes = dict(_attributes(node))
        for name, value in attributes.items():
            dialect, _, processor = name.removeprefix("data-").replace("-", ":").partition(":")
            if dialect not in ("th", "layout") or not processor:
                continue
            self._members(value)
            if processor in _INCLUDING:
                for template in _FRAGMENT.findall(text_of(value)):
                    self._record(INCLUDE, value, template)
            method = ""
            if processor == "action":
                written = attributes.get("th:method") or attributes.get("method")
                method = text_of(written).upper() or "GET"
            for path, continues in _LINK.findall(text_of(value)):
                url = _INTERPOLATED.sub(HOLE, path.strip()) + (continues and HOLE)
                self._record(LINK, value, method, url)

    on_self_closing_tag = on_start_tag

    def _record(self, function: str, at: Node, *texts: str) -> None:
        self.call_site(self.call(self.add(Op.EXTERNAL, function), *map(self.string, texts)), at)

    def _members(self, node: Node) -> None:
        """The type of a model's attribute is not known, so each member of one is only possible."""
        text, (row, column) = text_of(node), node.start_point
        for expression in _EXPRESSION.finditer(text):
            for name in _NAME.finditer(text, *expression.span(2)):
                is_selected = expression[1] == "*" and name.start() == expression.start(2)
                if name[2] and (name[1] or is_selected):
                    before = text[: name.start(2)]
                    line = before.rpartition("\n")[2]
                    start = len(line.encode()) + (column if line == before else 0)
                    for member in self._spellings(name[2], is_call=bool(name[3])):
                        self.use(Role.CALL, member, (row + before.count("\n"), start))

    def _spellings(self, name: str, *, is_call: bool) -> list[Ref]:
        """A property is a field, a record's accessor or a getter."""
        names = [name]
        if not is_call:
            names += [prefix + name[0].upper() + name[1:] for prefix in ("get", "is")]
        return [self.member(UNKNOWN, spelling) for spelling in names]


def _attributes(tag: Node) -> Iterator[tuple[str, Node]]:
    for attribute in tag.named_children:
        if attribute.type == "attribute" and attribute.named_child_count == 2:
            name, value = attribute.named_children
            yield text_of(name), first(value) or value
