"""A searchable project held in memory, for the tests of search."""

import msgspec

from contextshrinker.core.extract import extract
from contextshrinker.core.registry import installed
from contextshrinker.core.search.code import search_code
from contextshrinker.core.search.digest import digest
from contextshrinker.core.search.index import SearchIndex
from contextshrinker.core.search.semantics import Semantics
from contextshrinker.core.workspace.settings import Settings

SHOP = {
    "shop/billing.py": '''\
import stripe

TAX_RATE = 0.2


class Invoice:
    currency = "EUR"

    def total(self):
        """The sum of all lines, with tax."""
        return sum(self.lines) * (1 + TAX_RATE)

    def charge_card(self, card):
        """Take the payment from a credit card."""
        return stripe.charge(card, self.total())
''',
    "shop/hooks.py": '''\
def receive_webhook(request):
    verify_signature(request)
    return "ok"


def verify_signature(request):
    """Reject a webhook that the sender did not sign."""
    if request.signature != expected(request.body):
        raise Forbidden
''',
    "lib/pictures.jl": """\
module Pictures
  # Shrink a photo.
  def resize_image(image, width, height)
    image.scale(width, height)
  end

  def rotate_image(image)
    image.turn(90)
  end
end
""",
    "tests/test_hooks.py": "def test_verify_signature():\n    verify_signature(webhook)\n",
}


class Searchable:
    def __init__(self, files, folder=None, **settings):
        self.files = dict(files)
        self.index = SearchIndex()
        self.settings = msgspec.convert(settings, Settings)
        self.semantics = Semantics(folder, folder, self.settings) if folder else None
        self.refresh()

    def refresh(self):
        self.index = self.index.updated(self.files, lambda paths: map(self._digest, paths))

    def _digest(self, path):
        text, registry = self.files[path], installed()
        facts = extract(registry, path, text) if registry.language_for(path) else None
        return path, digest(path, text, facts)

    def catch_up(self, **options):
        self.refresh()
        self.semantics.catch_up(self.index, self.files.get, **options)
        return self.semantics.status(self.index)

    def search(self, query, **options):
        options |= {"read": self.files.get, "settings": self.settings, "semantics": self.semantics}
        return search_code(self.index, query, **options)

    def names(self, query, **options):
        return [hit.name for hit in self.search(query, **options).results]
