"""Astro's templates. The elements inside their code are JSX, which the script's grammar reads."""

from contextshrinker_js_ts.templates.markup import Hole, Open
from contextshrinker_js_ts.templates.reader import Reader


class AstroReader(Reader):
    def tag(self, tag: Open) -> None:
        if tag.name[:1].isupper() or "." in tag.name:
            self.component(tag)
        for attribute in tag.attributes:
            for hole in attribute.holes:
                self.hole(Hole(*hole))

    def hole(self, hole: Hole) -> None:
        is_spread = self.source.startswith(b"{...", hole.start)
        self.expression(hole.start + len("{..." if is_spread else "{"), hole.end - 1)
