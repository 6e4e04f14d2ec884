"""What the tests of the pages share.

A page draws when its answers come, so a test asserts with `expect`, which waits. It may read the
graph directly only after an `expect` has seen the view, since a view is drawn in one step.
"""

import os
import re
import shutil
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest

from contextshrinker.dashboard import address
from contextshrinker.dashboard.server import Dashboard

PATIENCE_SECONDS = 180  # only a test that fails waits this long
MARKUP = "</script><img src=x onerror=alert(1)><!--"
ODD_FILE = "shop/a&amp;b #1.py" if os.name == "nt" else "shop/<img src=x onerror=alert(1)> #1.py"
TOKEN = "ghp_" + "a1B2" * 9
SHOP = {
    "shop/prices.py": f'def tax():\n    """{MARKUP}"""\n    return 2\ndef price(): tax()\n',
    "web/views.py": f"from shop.prices import price\nKEY = '{TOKEN}'\ndef checkout(): price()\n",
    ODD_FILE: "def _odd(): pass\n",
    "tests/test_shop.py": "from shop.prices import tax\ndef test_tax(): tax()\n",
}


@contextmanager
def running_chromium(program):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    quiet = "quic", "background-networking", "component-update", "sync", "gpu"
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


@pytest.fixture(scope="module")  # Playwright's event loop must end before other tests start theirs
def chromium():
    program = shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    with running_chromium(program) as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """A page that fails its test on an error, a dialog or a request to anywhere but our server."""
    context, faults = chromium.new_context(), []
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    elsewhere = re.compile(r"^(?!file:|http://127\.0\.0\.1:)")
    context.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def served(project, monkeypatch):
    """Starts a project's dashboard, until the test ends.

    It takes the first free port of a few that the system gives to no other program, so that a port
    that a test frees stays free.
    """
    first = 10_000 + os.getpid() % 2000 * 10
    monkeypatch.setattr(address, "ports", lambda _: range(first, first + 10))
    with ExitStack() as running:
        yield lambda opened: running.enter_context(Dashboard(opened))


def expect(subject):
    from playwright.sync_api import expect

    return expect(subject)


def open_graph(page, url, **view):
    """Loads the graph page afresh at a view, and waits until that is drawn."""
    page.goto("about:blank")
    page.goto(f"{url}#{urlencode(view)}")
    expect(page.locator("body[aria-busy=false]")).to_be_attached()


def drawn(page):
    return sorted(page.evaluate("drawn.nodes.map((node) => node.id)"))


def listed(page, title):
    """The names in a section of the card."""
    heading = page.locator("h3", has_text=re.compile(f"^{re.escape(title)} · "))
    return page.locator("section", has=heading).locator(".row > span:not(.dot, .soft)")


def column(page, heading):
    """The names in a column of the picture."""
    return page.locator(".column", has=page.get_by_text(heading, exact=True)).locator(".box > span")
