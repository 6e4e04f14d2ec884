"""Read the graph page in Chromium, and compare it with `call-chain` and `impact --diff`.

It works on a clone of each repository, and exits with 1 if a list differs.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from browsing import expect, open_graph, running_chromium
from contextshrinker.core.project import Project
from contextshrinker.dashboard.server import Dashboard

RUNNING = "calls", "sends"
# Each section of a panel, by its title, with the IDs of all its rows.
SECTIONS = """(panel) => {
  for (let more; (more = panel.querySelector(".more")); ) more.click();
  return Object.fromEntries([...panel.querySelectorAll("section")].map((section) => [
    section.querySelector("h3").textContent.split(" · ")[0],
    [...section.querySelectorAll(".row")].map((row) => row.title || row.textContent),
  ]));
}"""


def git(*arguments):
    return subprocess.check_output(["git", *map(str, arguments)], text=True).split()


def shown(sections, *titles):
    return {id for title in titles for id in sections.get(title, ())}


def callers(node):
    """Those that call it, and those that call what it overrides."""
    direct = {child.symbol.id for child in node.children if child.relation in RUNNING}
    bases = (child for child in node.children if child.relation == "overrides")
    return direct.union(*map(callers, bases))


def function_lists(page, project, id):
    page.evaluate("(id) => { location.hash = new URLSearchParams({ at: id }) }", id)
    expect(page.locator("#trail a").last).to_have_attribute("title", id)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    card = page.locator("#card").evaluate(SECTIONS)
    up, down = (
        {tree.symbol.id: tree for tree in project.get_call_chain(id, 1, way).trees}
        for way in ("callers", "callees")
    )
    yield "subject", {id}, {id} if id in up and id in down else set(up)
    if id not in up or id not in down:
        return
    up, down = up[id], down[id]
    proven = (
        call for call in down.children if call.relation in RUNNING and call.evidence != "name"
    )
    yield "callers", shown(card, "Callers", "Callers by dispatch", "Sent to by"), callers(up)
    yield "callees", shown(card, "Callees", "Sends to"), {call.symbol.id for call in proven}
    possible = {use.symbol.id for use in (*up.possible, *up.likely) if use.relation != "overrides"}
    yield "possible callers", shown(card, "Possible callers, by name only"), possible


def commit_lists(page, project, url):
    open_graph(page, url, ref="HEAD^")
    panel, impact = page.locator("#changes").evaluate(SECTIONS), project.get_impact(diff="HEAD^")
    yield "changed", shown(panel, "Changed"), {symbol.id for symbol in impact.changed}
    yield "affected", shown(panel, "Affected"), {user.symbol.id for user in impact.affected}
    yield "tests", shown(panel, "Tests that reach it"), {test.symbol.id for test in impact.tests}


def comparisons(page, root, functions, commits):
    """Each is a subject, the name of a list, what the page shows and what the question returns."""
    with Project(root) as project, Dashboard(project, 0) as dashboard:
        url = f"{dashboard.url}graph"
        ids = [s.id for s in project.symbols() if s.kind in ("function", "method", "constructor")]
        open_graph(page, url)
        for id in random.Random(0).sample(ids, functions):
            yield from ((id, *lists) for lists in function_lists(page, project, id))
        sources = sorted({s.file for s in project.symbols() if not s.is_test})
        log = "rev-list", "--first-parent", f"-{commits}", "HEAD", "--", *sources
        for commit in git("-C", root, *log):
            page.goto("about:blank")
            git("-C", root, "checkout", "--quiet", "--force", commit)
            yield from ((commit, *lists) for lists in commit_lists(page, project, url))
        page.goto("about:blank")


@click.command(help=__doc__)
@click.argument("git_repositories", nargs=-1, type=click.Path(exists=True, file_okay=False))
@click.option("--functions", default=125, help="To sample from each repository.")
@click.option("--commits", default=5, help="The latest of each that change production code.")
@click.option("--without", multiple=True, help="Do not check out files that match this pattern.")
def main(git_repositories, functions, commits, without):
    lists, equal, items = Counter(), Counter(), Counter()
    with running_chromium(shutil.which("chromium")) as browser:
        for repository in git_repositories:
            with tempfile.TemporaryDirectory() as folder:
                git("clone", "--quiet", "--shared", "--no-checkout", repository, folder)
                patterns = "/*", *(f"!{pattern}" for pattern in without)
                git("-C", folder, "sparse-checkout", "set", "--no-cone", *patterns)
                git("-C", folder, "checkout", "--quiet", "--force", "HEAD")
                found = comparisons(browser.new_page(), Path(folder), functions, commits)
                for subject, name, on_page, answered in found:
                    lists[name] += 1
                    equal[name] += on_page == answered
                    items[name] += len(answered)
                    if on_page != answered:
                        print(f"The {name} of {subject} differ:")
                        print(f"  only on the page: {sorted(on_page - answered)[:3]}")
                        print(f"  only in the answer: {sorted(answered - on_page)[:3]}")
    for name, count in lists.items():
        print(f"{name}: {equal[name]} of {count} lists equal, with {items[name]} items")
    sys.exit(equal != lists)


if __name__ == "__main__":
    main()
