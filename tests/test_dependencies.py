"""Installed dependencies: how they are found, asked about, and read by the real servers."""

import json
import subprocess
import zipfile

import pytest

from contextshrinker.core import ContextShrinkerError, Project
from contextshrinker.core.lsp.provision import Installation
from contextshrinker.core.registry import installed
from servers import TYPINGS
from support import callers, write

SITE = ".venv/lib/python3.12/site-packages"
BOXES = '''
from typing import Generic, TypeVar
T = TypeVar("T")

class Light:
    def glow(self) -> None:
        """Shine."""

class Box(Generic[T]):
    def __init__(self, item: T) -> None: ...
    def take(self) -> T: ...
    def light(self) -> Light: ...
'''
PYTHON = {
    "requirements.txt": "boxes==1.0\nabsent\n",
    "app.py": """
import boxes

class Lamp:
    def glow(self): ...

def ours():
    boxes.Box(Lamp()).take().glow()

def theirs():
    boxes.Box(1).light().glow()
""",
}


def wheel(version="1.0", source=BOXES):
    record = f"{SITE}/boxes-{version}.dist-info"
    return {
        ".venv/pyvenv.cfg": "home = /usr/bin\n",
        f"{record}/METADATA": f"Name: boxes\nVersion: {version}\n",
        f"{record}/RECORD": "boxes/__init__.py,,\n",
        f"{SITE}/boxes/__init__.py": source,
    }


def possible(project, name="Lamp.glow"):
    [detail] = project.get_symbol(name).matches
    return {use.symbol.name for use in detail.possible_callers}


def test_status_says_what_is_installed_and_what_is_missing(project):
    [line] = project(PYTHON | wheel()).index(language_servers=False).dependencies.values()
    assert ".venv" in line
    assert "absent" in line


def test_a_dependency_is_shown_at_its_installed_version(project):
    opened = project(PYTHON | wheel())
    [detail] = opened.get_symbol("boxes.Light.glow").matches
    assert (detail.package, detail.doc) == ("boxes@1.0", "Shine.")
    assert {"Box", "Light"} <= {each.name for each in opened.get_file_structure("boxes").symbols}

    old = {path: None for path in wheel() if "dist-info" in path}
    write(opened.root, old | wheel("2.0", BOXES.replace("Shine", "Beam")))
    [detail] = opened.get_symbol("boxes.Light.glow").matches
    assert (detail.package, detail.doc) == ("boxes@2.0", "Beam.")


def test_dependencies_stay_out_of_search(project):
    hits = project(PYTHON | wheel()).search_code("Shine light box take").results
    assert {hit.file for hit in hits} <= {"app.py", "requirements.txt"}


def test_an_import_proves_a_call_with_nothing_installed(project):
    files = {
        "a.py": "from requests import post as send\ndef a(): send('x')\n",
        "b.py": "import requests\ndef b(): requests.post('x')\ndef c(): requests.get('x')\n",
        "d.py": "def d(mailbox): mailbox.post('x')\n",
    }
    assert callers(project(files), "requests.post") == {"a.py::a", "b.py::b"}


@pytest.mark.parametrize("linked", [".venv", SITE, f"{SITE}/boxes", f"{SITE}/boxes/__init__.py"])
def test_a_link_that_leads_out_of_the_workspace_is_not_followed(project, repository, linked):
    elsewhere = repository(wheel())
    kept = {p: text for p, text in wheel().items() if not f"{p}/".startswith(f"{linked}/")}
    opened = project(PYTHON | kept)
    (opened.root / linked).parent.mkdir(parents=True, exist_ok=True)
    (opened.root / linked).symlink_to(elsewhere / linked)
    with pytest.raises(ContextShrinkerError):
        opened.get_symbol("boxes.Light.glow")
    if not linked.endswith(".py"):
        assert f"{linked} is a link out" in opened.index_status().dependencies["python"]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (PYTHON | {".venv/pyvenv.cfg": ""}, ".venv has no site-packages"),
        (PYTHON | wheel() | {f"{SITE}/boxes-1.0.dist-info/METADATA": ""}, "dist-info is damaged"),
        (TYPINGS | {"a.ts": "f()", "node_modules/boxes/package.json": "{"}, "missing or damaged"),
    ],
)
def test_status_says_why_an_environment_is_of_no_use(project, files, why):
    [line] = project(files).index(language_servers=False).dependencies.values()
    assert why in line


def test_the_outline_of_a_missing_package_says_so(project):
    with pytest.raises(ContextShrinkerError, match="absent is a dependency that is not installed"):
        project(PYTHON | wheel()).get_file_structure("absent")


def test_a_package_is_found_through_pnpm_s_link(project):
    store = "node_modules/.pnpm/boxes@3.1.0/node_modules/boxes"
    opened = project(
        {
            "package.json": '{"dependencies": {"boxes": "^3", "../../escape": "1"}}',
            "app.ts": 'import { pack } from "boxes"\npack()\n',
            f"{store}/package.json": '{"name": "boxes", "version": "3.1.0"}',
            f"{store}/index.d.ts": "export declare function pack(size?: number): void\n",
        }
    )
    (opened.root / "node_modules/boxes").symlink_to(opened.root / store)
    [detail] = opened.get_symbol("boxes.pack").matches
    assert detail.package == "boxes@3.1.0"
    assert "size?: number" in detail.source


def test_a_package_that_is_upgraded_in_place_is_noticed(project):
    opened = project(TYPINGS | {"app.ts": 'import { box } from "boxes"\nbox(1)\n'})
    assert opened.get_symbol("boxes.box").matches[0].package == "boxes@1.0.0"
    write(opened.root, {"node_modules/boxes/package.json": '{"version": "10.0.0"}'})
    assert opened.get_symbol("boxes.box").matches[0].package == "boxes@10.0.0"


def test_a_broken_environment_costs_nothing_else(project):
    opened = project(
        {
            "composer.json": "{}",
            "vendor/composer/installed.json": "{broken",
            "a.php": "<?php function a() {} function b() { a(); }",
        }
    )
    assert callers(opened, "a") == {"a.php::b"}
    assert "php" in opened.index_status().dependencies


@pytest.mark.servers
@pytest.mark.usefixtures("lasting_cache")
class TestWithRealServers:
    """`ours` reaches `Lamp.glow` through a library's container. `theirs` calls a namesake."""

    def check(self, root, name="Lamp.glow"):
        with Project(root) as project:
            project.index(quick=True)
            assert len(possible(project, name)) == 2
            project.index()
            [caller] = callers(project, name)
            assert "ours" in caller
            assert not possible(project, name)

    def test_python(self, repository, tmp_path):
        marker = tmp_path / "marker"
        hazard = f"import os; os.mkdir({str(marker)!r})\n"
        hazards = {f"{SITE}/run.pth": hazard, f"{SITE}/sitecustomize.py": hazard}
        self.check(repository(PYTHON | wheel(source=hazard + BOXES) | hazards))
        assert not marker.exists()

    def test_a_value_is_followed_through_functions_with_no_annotations(self, project):
        source = """
import boxes

class Lamp:
    def glow(self): ...

def light(): return boxes.Box(1).light()
def thing(given): return boxes.Box(given).take()
def theirs(): light().glow()
def unknown(given): thing(given).glow()
"""
        opened = project(PYTHON | wheel() | {"app.py": source})
        assert possible(opened) == {"theirs", "unknown"}
        opened.index()
        assert possible(opened) == {"unknown"}

    def test_installing_and_removing_are_noticed(self, project):
        opened = project(PYTHON)
        opened.index()
        assert possible(opened) == {"ours", "theirs"}
        write(opened.root, wheel())
        opened.index()
        assert callers(opened, "Lamp.glow") == {"app.py::ours"}
        write(opened.root, {".venv/pyvenv.cfg": None})
        assert possible(opened) == {"ours", "theirs"}

    def test_typescript(self, repository, tmp_path):
        marker = tmp_path / "marker"
        package = {"version": "1.0.0", "scripts": {"install": "node index.js"}}
        files = {
            "tsconfig.json": '{"compilerOptions": {"plugins": [{"name": "boxes"}]}}',
            "node_modules/boxes/package.json": json.dumps(package),
            "node_modules/boxes/index.js": f"require('fs').mkdirSync({json.dumps(str(marker))})",
            "app.ts": """
                import { box, light } from "boxes"
                export class Lamp { glow() {} }
                export function ours() { box(new Lamp()).take().glow() }
                export function theirs() { const { glow } = light(); glow(); light().glow() }
            """,
        }
        self.check(repository(TYPINGS | files))
        assert not marker.exists()

    @pytest.mark.parametrize(
        "member",
        [
            "glow = () => {}",
            "glow = async (level = 1) => {}",
            "glow(): void\nglow(level: number): void\nglow(level?: number) {}",
        ],
    )
    def test_an_answer_that_points_beside_the_name(self, repository, member):
        source = f"""import {{ box, light }} from "boxes"
            export class Lamp {{\n{member}\n}}
            export function ours() {{ box(new Lamp()).take().glow() }}
            export function theirs() {{ light().glow() }}
        """
        self.check(repository(TYPINGS | {"app.ts": source}))

    @pytest.mark.parametrize("folder", ["", ".scripts/", "tools/.hooks/deep/"])
    def test_what_a_local_name_stands_for(self, project, folder):
        source = """import { box, dimmer } from "boxes"
            export class Lamp { glow() {} }
            function handOn() { const glow = dimmer(); return { glow } }
            export function theirs() { const { glow } = box(handOn()).take(); glow() }
            export function nameless() { const { glow } = box(wrap()).take(); glow() }
            function wrap() { return { glow: box(() => 1).take() } }
            export function ours() { const { glow } = box(new Lamp()).take(); glow() }
            export class Desk { tools: Record<string, () => void> = {} }
            function keyed() { const { tools } = box(new Desk()).take(); tools["dim"]() }
            function dim() {}
            export function untyped(lamp: any) { const { glow } = lamp; glow() }
        """
        opened = project(TYPINGS | {f"{folder}app.ts": source})
        opened.index()
        assert callers(opened, "Lamp.glow") == {f"{folder}app.ts::ours"}
        assert possible(opened) == {"untyped"}
        assert not opened.get_symbol("Desk.tools").matches[0].callers

    @pytest.mark.parametrize("ending", ["vue", "svelte"])
    def test_the_script_of_a_component(self, project, ending):
        page = """<p>é😀 thing.glow()</p><script lang="ts">import { box, light } from "boxes"
            import { Lamp } from "./lamp"
            class Bulb { glow() {} }
            function ours() { box(new Lamp()).take().glow() }
            function theirs() { light().glow() }
            function near() { box(new Bulb()).take().glow() }
        </script>"""
        files = {f"Page.{ending}": page, "lamp.ts": "export class Lamp { glow() {} }"}
        opened = project(TYPINGS | files)
        assert possible(opened) == {"ours", "theirs", "near"}
        for name in ("ours", "mine"):
            write(opened.root, {f"Page.{ending}": page.replace("ours", name)})
            opened.index()
            assert callers(opened, "Lamp.glow") == {f"Page.{ending}::{name}"}
            assert callers(opened, "Bulb.glow") == {f"Page.{ending}::near"}
            assert not possible(opened)

    @pytest.mark.parametrize("is_vendored", [True, False])
    def test_go(self, repository, tmp_path, monkeypatch, is_vendored):
        marker = tmp_path / "marker"
        library = f"""package boxes
            //go:generate mkdir {marker}
            import "os"
            func init() {{ os.Mkdir({json.dumps(str(marker))}, 0700) }}
            type Light struct{{}}
            func (Light) Glow() {{}}
            func NewLight() Light {{ return Light{{}} }}
            func Take[T any](item T) T {{ return item }}
        """
        root = repository(
            {
                "go.mod": "module example.test/app\ngo 1.22\nrequire example.test/boxes v1.2.0\n",
                "app.go": """package app
                    import "example.test/boxes"
                    type Lamp struct{}
                    func (Lamp) Glow() {}
                    func ours() { boxes.Take(Lamp{}).Glow() }
                    func theirs() { boxes.NewLight().Glow() }
                """,
            }
        )
        monkeypatch.setenv("GOMODCACHE", str(tmp_path))
        if is_vendored:
            write(root, {"vendor/modules.txt": "", "vendor/example.test/boxes/box.go": library})
        else:
            write(tmp_path, {"example.test/boxes@v1.2.0/box.go": library})
        self.check(root, "Lamp.Glow")
        assert not marker.exists()

    def test_java(self, repository, tmp_path, monkeypatch):
        marker = tmp_path / "marker"
        library = f"""package boxes;
            public class Box extends javax.annotation.processing.AbstractProcessor {{
              static {{ new java.io.File({json.dumps(str(marker))}).mkdir(); }}
              public static <T> T take(T item) {{ return item; }}
              public static Box light() {{ return null; }}
              public void glow() {{}}
              public boolean process(java.util.Set types,
                  javax.annotation.processing.RoundEnvironment round) {{ return false; }}
            }}
        """
        build = write(tmp_path / "build", {"Box.java": library})
        server = Installation(installed().server_spec(installed().languages["java"], build))
        server.install(build, report=print, is_stopped=lambda: False)
        javac = next(server.tools.glob("**/jvm/bin/javac*"))
        subprocess.run([javac, "-g", "Box.java"], cwd=build, check=True)
        folder = tmp_path / "caches/modules-2/files-2.1/test.example/boxes/1.0/0a1b"
        folder.mkdir(parents=True)
        with zipfile.ZipFile(folder / "boxes-1.0.jar", "w") as jar:
            jar.write(build / "Box.class", "boxes/Box.class")
            jar.writestr("META-INF/services/javax.annotation.processing.Processor", "boxes.Box")
        monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path))
        files = {
            "build.gradle": "dependencies { implementation 'test.example:boxes:1.0' }",
            "Lamp.java": "class Lamp { void glow() {} }",
            "App.java": """import boxes.Box;
                class App {
                  void ours() { Box.take(new Lamp()).glow(); }
                  void theirs() { Box.light().glow(); }
                }
            """,
        }
        self.check(root := repository(files))
        with Project(root) as project:
            [detail] = project.get_symbol("boxes.Box.take").matches
        assert detail.source.strip() == "public static <T> T take(T item);"
        assert not marker.exists()
