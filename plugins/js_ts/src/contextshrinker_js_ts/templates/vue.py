"""Vue's templates."""

import re

from contextshrinker.core import UNKNOWN, Ref
from contextshrinker_js_ts.casing import camel_case, pascal_case
from contextshrinker_js_ts.templates.markup import Attribute, Hole, Open
from contextshrinker_js_ts.templates.reader import Reader

_LOOP = re.compile(rb"\s*\(?(?P<variables>.*?)\)?\s+(?:in|of)\s+(?P<items>.*)", re.DOTALL)
_SLOTS = ("#", "v-slot", "slot-scope")
_HANDLERS = ("@", "v-on:")
_BINDINGS = (":", "v-bind:", ".")
# These stay elements of HTML or SVG even where the script has a `Button` or an `Image`.
_NATIVE = re.compile(
    "a|address|area|article|aside|audio|b|base|body|button|canvas|caption|circle|code|col|component"
    "|data|details|dialog|div|embed|fieldset|figure|filter|footer|form|head|header|html|i|iframe"
    "|image|input|label|legend|line|link|main|map|mark|marker|mask|menu|meta|meter|nav|object"
    "|option|output|p|path|pattern|picture|polygon|pre|progress|rect|script|search|section|select"
    "|slot|source|span|stop|style|summary|svg|switch|symbol|table|template|text|textarea|time|title"
    "|track|video|view"
)


class VueReader(Reader):
    def _is_in_template(self) -> bool:
        return bool(self.scopes) and self.scopes[0][0] == "template"

    def hole(self, hole: Hole) -> None:
        if self._is_in_template():
            self.expression(hole.start + 2, hole.end - 2)

    def tag(self, tag: Open) -> None:
        if not self._is_in_template():
            return
        if len(self.scopes) == 1:
            is_html = self.markup.value(tag, "lang") in ("", "html")
            self.is_complete = is_html and not self.markup.value(tag, "src")
            return
        self._child(tag)
        # A loop's variables reach the tag's other attributes, and a slot's only its children.
        for attribute in sorted(tag.attributes, key=_order):
            self._attribute(attribute)

    def _child(self, tag: Open) -> None:
        walk, name = self.walk, pascal_case(tag.name)
        if "." in tag.name:
            self.component(tag)
        elif _NATIVE.fullmatch(tag.name):
            return
        elif component := self._in_script(tag.name, camel_case(tag.name), name):
            walk.calls.render(component, tag.at)
        elif walk.component and name == walk.component.name:
            walk.calls.render(walk.declared(walk.component.id), tag.at)
        elif "-" in tag.name or tag.name[0].isupper():
            registered = walk.member(walk.member(walk.options, "components"), name)
            walk.calls.render(walk.implicit(registered, name), tag.at)

    def _in_script(self, *names: str) -> Ref:
        return next((self.walk.name(name) for name in names if self.walk.binds(name)), UNKNOWN)

    def _attribute(self, attribute: Attribute) -> None:
        walk, name, value = self.walk, attribute.name, attribute.value
        if name.startswith("v-"):
            directive = camel_case(re.split(r"[:.]", name)[0])
            walk.read(self._in_script(directive), attribute.at)
        if value is None:
            if name.startswith(_BINDINGS):  # `:song` is short for `:song="song"`
                variable = camel_case(name.rpartition(":")[2].strip(".").partition(".")[0])
                if variable not in walk.locals:
                    walk.read(walk.name(variable), attribute.at)
        elif name == "v-for":
            if loop := _LOOP.match(self.source, *value):
                items = self.expression(*loop.span("items"))
                self.bind(*loop.span("variables"), walk.element(items))
        elif name.startswith(_SLOTS):
            self.bind(*value)
        elif name.startswith(_HANDLERS):
            self.handler(*value)
        elif name.startswith(("v-", *_BINDINGS)):
            self.expression(*value)
        elif name == "ref":
            walk.read(self._in_script(self.source[slice(*value)].decode()), attribute.at)


def _order(attribute: Attribute) -> tuple[bool, bool]:
    return attribute.name != "v-for", attribute.name.startswith(_SLOTS)
