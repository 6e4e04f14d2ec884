"""A language server's answers become edges, last across restarts, and go when they may be wrong."""

import pytest

from contextshrinker.core.project import Project
from servers import eventually
from support import callers, write

pytestmark = pytest.mark.servers

# Only a type checker knows this corner of the library: the plugin has no stub for it.
FILES = {
    "lamps.py": """\
from graphlib import TopologicalSorter


class Lamp:
    def glow(self): ...
    def upper(self): ...


def lamp() -> TopologicalSorter[Lamp]: ...


def text() -> TopologicalSorter[str]: ...
""",
    "room.py": """\
from lamps import lamp, text


def enter():
    for thing in lamp().get_ready():
        thing.glow()


def shout():
    for thing in text().get_ready():
        thing.upper()


def guess(thing):
    thing.glow()
""",
}


def possible(project, name):
    return {each.symbol.name for each in project.get_symbol(name).matches[0].possible_callers}


def test_answers_are_laid_over_the_first_pass_and_kept(project):
    found = project(FILES)
    assert (possible(found, "glow"), possible(found, "upper")) == ({"enter", "guess"}, {"shout"})
    assert found.index(language_servers=False).second_pass["python"] == "has not run"
    assert found.index().second_pass["python"].startswith("done")

    stages = []
    with Project(found.root, on_progress=lambda now: stages.append(now.stage)) as restarted:
        restarted.index()
        (caller,) = restarted.get_symbol("glow").matches[0].callers
        assert (caller.symbol.name, caller.lines, caller.evidence) == ("enter", (6,), "lsp")
        assert (possible(restarted, "glow"), possible(restarted, "upper")) == ({"guess"}, set())
    assert not any(stage.startswith("Asking") for stage in stages)


def test_an_edit_drops_the_answers_that_it_can_change(project):
    found = project(FILES)
    found.index()
    write(found.root, {"other.py": "def other(): ...\n", "lamps.py": "\n" + FILES["lamps.py"]})
    assert callers(found, "glow") == {"room.py::enter"}

    write(
        found.root,
        {
            "lamps.py": FILES["lamps.py"].replace(
                "TopologicalSorter[Lamp]", "TopologicalSorter[object]"
            )
        },
    )
    assert callers(found, "glow") == set()
    write(found.root, FILES)
    found.index()
    assert callers(found, "glow") == {"room.py::enter"}

    write(found.root, {"lamps.py": FILES["lamps.py"].replace("def glow", "def shine")})
    assert not [edge for edge in found.edges() if edge.evidence == "lsp"]
    write(found.root, FILES)
    assert possible(found, "glow") == {"enter", "guess"}


def test_an_edit_to_a_file_that_is_only_reached_through_another_drops_answers(project):
    found = project(
        FILES
        | {
            "shelves.py": "from lamps import Lamp\nclass Shelf:\n    item: Lamp\n",
            "store.py": "from graphlib import TopologicalSorter\nfrom shelves import Shelf\n"
            "def shelves() -> TopologicalSorter[Shelf]: ...\n",
            "hall.py": "from store import shelves\n"
            "def light():\n    shelves().get_ready()[0].item.glow()\n",
        }
    )
    found.index()
    assert callers(found, "glow") == {"room.py::enter", "hall.py::light"}
    write(found.root, {"shelves.py": "class Shelf:\n    item: int\n"})
    assert callers(found, "glow") == {"room.py::enter"}
    assert possible(found, "glow") == {"light", "guess"}


def test_a_watching_project_refines_in_the_background(project):
    found = project(FILES)
    found.watch()
    eventually(lambda: callers(found, "glow") == {"room.py::enter"})
    write(found.root, {"room.py": FILES["room.py"].replace("enter", "leave")})
    eventually(lambda: callers(found, "glow") == {"room.py::leave"})
