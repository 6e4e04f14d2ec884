"""Asking about a dependency by name, in each kind of place where one is installed."""

import base64
import hashlib
import io
import json
import os
import subprocess
import zipfile

import pytest

from contextshrinker.core import ContextShrinkerError, Project
from servers import snapshot
from support import callers, write

MARKER = "@MARKER@"  # stands for the path of a folder that only a dependency's own code makes
SHELL = f"#!/bin/sh\nmkdir '{MARKER}'\n"
PYTHON = f"import os; os.mkdir(r'{MARKER}')\n"
TOOLS = "cargo composer conda dotnet go gradle mvn node npm php pnpm poetry python rustc"
DOCUMENTATION = """<doc><members>
  <member name="T:Boxes.Box`1"><summary>Holds one.</summary></member>
  <member name="M:Boxes.Box`1.Pack(System.Collections.Generic.Dictionary{System.String,`0},System.Int32@)">
    <summary>Packs a <see cref="T:Boxes.Box`1"/>.</summary><param name="items"/><param name="size"/>
  </member>
</members></doc>"""  # noqa: E501


def jar(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return buffer.getvalue()


def site(folder, name, files, requires=""):
    """A distribution in a Python environment."""
    record = f"{folder}/lib/python3.12/site-packages/{name}-1.0.dist-info"
    return {
        f"{record}/METADATA": f"Name: {name}\nVersion: 1.0\n{requires}",
        f"{record}/RECORD": "".join(f"{path},,\n" for path in files),
    } | {f"{folder}/lib/python3.12/site-packages/{path}": text for path, text in files.items()}


def python_in(environment):
    source = PYTHON + 'class Box:\n    def pack(self):\n        """Packs."""\n'
    hazards = {"run.pth": PYTHON, "sitecustomize.py": PYTHON}
    return site(environment, "boxes", {"boxes.py": source} | hazards) | {
        f"{environment}/bin/python": SHELL,
        f"{environment}/etc/conda/activate.d/run.sh": SHELL,
        "app/app.py": "import boxes\ndef run(box: boxes.Box): box.pack()\n",
    }


def conda(top):
    listed = {"home/.conda/environments.txt": f"{top}/conda\n{top}/conda/envs/shop\n"}
    return python_in("conda/envs/shop") | listed | {"app/environment.yml": "name: shop\n"}


def poetry(top):
    digest = hashlib.sha256(os.path.normcase(top / "app").encode()).digest()
    name = f"app-{base64.urlsafe_b64encode(digest).decode()[:8]}-py3.12"
    manifest = '[tool.poetry.dependencies]\npython = "3"\nboxes = "1"\n'
    return python_in(f"poetry/virtualenvs/{name}") | {"app/pyproject.toml": manifest}


def npm(top):
    return {
        "app/package.json": '{"dependencies": {"boxes": "1"}}',
        "app/.pnpmfile.cjs": f"require('fs').mkdirSync('{MARKER}')",
        "app/app.ts": "import { Box } from 'boxes'\nfunction run(box: Box) { box.pack() }\n",
        "app/node_modules/boxes/package.json": '{"version": "1.0", "scripts": {"install": "./x"}}',
        "app/node_modules/boxes/x": SHELL,
        "app/node_modules/boxes/index.d.ts": "export class Box {\n/** Packs. */\npack(): void }\n",
    }


def go(top):
    return {
        "app/go.mod": "module app\nrequire example.test/boxes v1.0\n",
        "app/app.go": 'package a\nimport "example.test/boxes"\nfunc run(b boxes.Box) { b.Pack() }',
        "go/example.test/boxes@v1.0/box.go": f"package boxes\n//go:generate mkdir {MARKER}\n\n"
        "type Box struct {\nlid\n}\ntype lid struct{}\n// Packs.\nfunc (lid) Pack() {}\n",
    }


def go_fork(top):
    manifest = """module app
        require (
            example.test/boxes v0.9
            example.test/own v0.0.0
        )
        replace example.test/boxes => example.test/Fork v1.0
        replace example.test/own v0.0.0 => ./own
    """
    files = {path.replace("boxes@", "!fork@"): text for path, text in go(top).items()}
    return files | {"app/go.mod": manifest}


JAVA = {"app/App.java": "import boxes.Box; class App { void run(Box box) { box.pack(); } }"}
GRADLE_FOLDER = "home/.gradle/caches/modules-2/files-2.1/example/boxes/1.0/0a1b"


def java_in(folder, build):
    sources = {
        "boxes/Box.java": "package boxes; public class Box extends Crate {}",
        "boxes/Crate.java": "package boxes; class Crate {\n/** Packs. */\npublic void pack() {} }",
    }
    return build | {
        "app/gradlew": SHELL,
        "app/mvnw": SHELL,
        f"{folder}/boxes-1.0.jar": jar({"boxes/Box.class": ""}),
        f"{folder}/boxes-1.0-sources.jar": jar(sources),
        "home/.m2/repository/example/boxes/2.0/boxes-2.0.jar": jar({}),  # another project's
    }


def maven(top):
    dependency = "<groupId>example</groupId><artifactId>boxes</artifactId><version>1.0</version>"
    pom = f"<project><dependencies><dependency>{dependency}</dependency></dependencies></project>"
    return java_in("home/.m2/repository/example/boxes/1.0", JAVA | {"app/pom.xml": pom})


def managed(top):
    """The version comes from a property of a BOM that the parent imports."""

    def names(name, version=""):
        return (
            f"<groupId>example</groupId><artifactId>{name}</artifactId><version>{version}</version>"
        )

    def needs(dependency):
        return f"<dependencies><dependency>{dependency}</dependency></dependencies>"

    def manages(dependency):
        return f"<dependencyManagement>{needs(dependency)}</dependencyManagement>"

    cache = "home/.m2/repository/example"
    poms = {
        "app/pom.xml": f"<parent>{names('parent', '3')}</parent>{needs(names('boxes'))}",
        f"{cache}/parent/3/parent-3.pom": manages(names("bom", "4") + "<scope>import</scope>"),
        f"{cache}/bom/4/bom-4.pom": "<properties><v>1.0</v></properties>"
        + manages(names("boxes", "${v}")),
    }
    files = {path: f"<project>{text}</project>" for path, text in poms.items()}
    return java_in(f"{cache}/boxes/1.0", JAVA | files)


def gradle(top):
    script = f"new File('{MARKER}').mkdir()\ndependencies {{ implementation 'example:boxes:1.0' }}"
    return java_in(GRADLE_FOLDER, JAVA | {"app/build.gradle": script})


def kotlin_with_a_catalog(top):
    catalog = """
        versions.box = "1.0"
        libraries.all-boxes = { group = "example", name = "boxes", version.ref = "box" }
        libraries.unused = "example:absent:1"
    """
    files = {
        "app/build.gradle.kts": "dependencies { implementation(libs.all.boxes) }\n",
        "app/gradle/libs.versions.toml": catalog,
        "app/App.kt": "import boxes.Box\nfun run(box: Box) { box.pack() }\n",
    }
    return java_in(GRADLE_FOLDER, files)


def composer(top, loading=None):
    autoload = (loading or {"psr-4": {"Boxes\\": "src"}}) | {"files": ["run.php"]}
    package = {"name": "a/boxes", "version": "1.0", "type": "composer-plugin", "autoload": autoload}
    return {
        "app/composer.json": '{"require": {"a/boxes": "1"}}',
        "app/app.php": "<?php use Boxes\\Box; function run(Box $box) { $box->pack(); }",
        "app/vendor/autoload.php": f"<?php mkdir('{MARKER}');",
        "app/vendor/composer/installed.json": json.dumps({"packages": [package]}),
        "app/vendor/a/boxes/run.php": f"<?php mkdir('{MARKER}');",
        "app/vendor/a/boxes/src/Box.php": "<?php namespace Boxes;\n"
        "class Box {\n/** Packs. */\nfunction pack() {} }",
    }


def class_map(top):
    return composer(top, {"classmap": ["src/"]})


def cargo(top):
    crate = "home/.cargo/registry/src/index/boxes-1.0"
    return {
        "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nboxes = "1"\n',
        "app/Cargo.lock": '[[package]]\nname = "boxes"\nversion = "1.0"\nsource = "registry"\n',
        "app/src/main.rs": "use boxes::Crate;\nfn run(given: Crate) { given.pack(); }\n",
        f"{crate}/build.rs": f'fn main() {{ std::fs::create_dir(r"{MARKER}").unwrap(); }}',
        f"{crate}/src/lib.rs": "pub struct Crate;\n"
        "impl Crate {\n/// Packs.\npub fn pack(&self) {} }",
    }


def nuget(top):
    package = "home/.nuget/packages/boxes.core/1.0"
    restored = {"libraries": {"Boxes.Core/1.0": {"type": "package"}}}
    return {
        "app/App.csproj": '<Project><PackageReference Include="Boxes.Core" Version="*"/></Project>',
        "app/obj/project.assets.json": json.dumps(restored),
        "app/App.cs": "using Boxes; class App { void run(Box<int> box) { box.Pack(null, 1); } }",
        f"{package}/lib/net8.0/Boxes.Core.xml": DOCUMENTATION,
        f"{package}/lib/net472/Boxes.Core.xml": DOCUMENTATION.replace("Packs", "Packed"),
        f"{package}/build/a.targets": f'<Project><MakeDir Directories="{MARKER}"/></Project>',
    }


@pytest.fixture
def top(tmp_path, monkeypatch):
    """A folder that holds the user's home and caches, and the workspace `app`."""
    top = tmp_path.resolve() / "top"
    for name in ("CARGO_HOME", "GRADLE_USER_HOME", "NUGET_PACKAGES", "POETRY_VIRTUALENVS_PATH"):
        monkeypatch.delenv(name, raising=False)
    folders = {"HOME": "home", "USERPROFILE": "home", "GOMODCACHE": "go"}
    for name, folder in (folders | {"POETRY_CACHE_DIR": "poetry"}).items():
        monkeypatch.setenv(name, str(top / folder))
    monkeypatch.setenv("PATH", f"{top / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return top


@pytest.mark.parametrize(
    ("install", "name"),
    [
        (conda, "boxes.Box.pack"),
        (poetry, "boxes.Box.pack"),
        (npm, "boxes.Box.pack"),
        (go, "boxes.Box.Pack"),
        (go_fork, "boxes.Box.Pack"),
        (maven, "boxes.Box.pack"),
        (managed, "boxes.Box.pack"),
        (gradle, "Box.pack"),
        (kotlin_with_a_catalog, "Box.pack"),
        (class_map, "Box::pack"),
        (composer, "Boxes\\Box::pack"),
        (cargo, "boxes::Crate::pack"),
        (nuget, "Boxes.Box.Pack"),
    ],
)
def test_it_is_read_but_neither_run_nor_changed(top, tmp_path, install, name):
    marker = tmp_path / "marker"
    files = install(top) | {f"bin/{tool}": SHELL for tool in TOOLS.split()}
    for path, content in files.items():
        if isinstance(content, str):
            content = content.replace(MARKER, marker.as_posix())
        write(top, {path: content})
        (top / path).chmod(0o755)
    before = snapshot(top)
    with Project(top / "app", tmp_path / "db") as project:
        [line] = project.index(language_servers=False).dependencies.values()
        [detail] = project.get_symbol(name).matches
        assert (line[:5], "missing" in line) == ("1 in ", False)
        assert detail.package.endswith("1.0")
        assert "Packs" in detail.source
        assert [caller.symbol.name.rpartition(".")[2] for caller in detail.callers] == ["run"]
        assert len(project.get_uses(name).sites) == 1
    assert snapshot(top) == before
    assert not marker.exists()
    if os.name == "posix":  # the marker would have shown
        subprocess.run(["cargo"], check=True)
        assert marker.exists()


def test_documentation_stands_in_for_an_assembly_s_source(top, tmp_path):
    with Project(write(top, nuget(top)) / "app") as project:
        [detail] = project.get_symbol("Boxes.Box.Pack").matches
    assert "Pack(Dictionary<String,T0> items, ref Int32 size)" in detail.source
    assert detail.doc == "Packs a Box."


def package(name, files, **manifest):
    listed = {"package.json": json.dumps({"name": name, "version": "1.0.0"} | manifest)} | files
    return {f"node_modules/{name}/{path}": text for path, text in listed.items()}


def declared(project, name):
    [detail] = project.get_symbol(name).matches
    return detail.symbol.id.replace("@1.0.0", "")


class TestExports:
    @pytest.fixture
    def shop(self, project):
        needs = dict.fromkeys(["boxes", "@types/boxes", "plain", "@types/plain", "@a/kit"], "1")
        boxes = {
            "out/index.d.ts": "import * as b from './old'\nexport * from './old'\nexport { b }",
            "out/old.d.ts": "export { Lid } from 'lids'\nexport { make as box }\n"
            "declare function make(): import('lids').Lid",
            "next.d.ts": "export declare function box(): void",
        }
        blocks = """
            declare module "@a/kit" { export function run(): void }
            declare module "@a/kit/cli" { export function run(): void }
        """
        return project(
            {
                "package.json": json.dumps({"dependencies": needs}),
                "app.ts": "import { b } from 'boxes'\nexport function pack() { b.box().shut() }\n",
                **package("boxes", boxes, types="out/index.d.ts", dependencies={"lids": "1"}),
                **package("lids", {"index.d.ts": "export class Lid { shut(): void }"}),
                **package("@types/boxes", {"index.d.ts": "export function box(): void"}),
                **package("plain", {"index.js": "exports.run = function () {}"}),
                **package("@types/plain", {"index.d.ts": "export function run(): void"}),
                **package("@a/kit", {"index.d.ts": blocks}),
            }
        )

    def test_a_name_means_what_an_import_of_it_would(self, shop):
        assert declared(shop, "boxes.box") == declared(shop, "b.box")
        assert declared(shop, "boxes.box") == "boxes/boxes/out/old.d.ts::make"
        assert declared(shop, "boxes/next.box") == "boxes/boxes/next.d.ts::box"
        assert declared(shop, "boxes.Lid.shut") == "lids/lids/index.d.ts::Lid.shut"
        assert declared(shop, "plain.run") == "@types/plain/plain/index.d.ts::run"
        assert declared(shop, "@a/kit/cli.run") == "@a/kit/kit/index.d.ts::@a/kit/cli.run"
        offered = {symbol.name for symbol in shop.get_file_structure("boxes").symbols}
        assert offered >= {"box", "Lid"}

    def test_a_call_is_proven_however_it_is_spelt(self, shop):
        assert callers(shop, "boxes.box") == callers(shop, "lids.Lid.shut") == {"app.ts::pack"}
        assert not shop.get_uses("boxes/next.box").sites

    def test_an_unknown_name_says_what_is_installed(self, shop):
        with pytest.raises(ContextShrinkerError, match=r"boxes@1\.0\.0 is installed"):
            shop.get_symbol("boxes.Nothing.box")


@pytest.mark.parametrize("name", ["belt.wait", "belt/wait", "_.wait"])
def test_a_member_that_another_file_adds_is_found(project, name):
    typings = {
        "index.d.ts": "export = _\ndeclare const _: _.Belt\n"
        "declare namespace _ { interface Belt {} }",
        "more.d.ts": "import _ = require('./index')\n"
        "declare module './index' { interface Belt { wait(ms: number): void } }",
        "wait.d.ts": "import { wait } from './index'\nexport = wait",
    }
    files = {
        "package.json": '{"dependencies": {"belt": "1"}}',
        "a.ts": "import _ from 'belt'\nexport function a() { _.wait(1) }",
        "b.ts": "import wait from 'belt/wait'\nexport function b() { wait(1) }",
    }
    [detail] = project(files | package("belt", typings)).get_symbol(name).matches
    assert detail.source.endswith("wait(ms: number): void } }")
    assert {caller.symbol.name for caller in detail.callers} == {"a", "b"}


def test_a_name_may_start_with_an_alias(project):
    opened = project({"a.py": "import numbers_kit as nk\ndef run(): nk.array()\n"})
    assert callers(opened, "nk.array") == {"a.py::run"}


def test_a_name_that_is_imported_and_not_installed_points_to_its_uses(project):
    with pytest.raises(ContextShrinkerError, match="is not installed"):
        project({"a.py": "import web\nweb.fetch()\n"}).get_symbol("web.fetch")


def test_a_python_name_is_followed_into_another_package(project):
    web = {"web/__init__.py": "from base import Client as _C\nclass Client(_C): ...\n"}
    web["web/old.py"] = "class Client:\n    def get(self): ...\n"
    base = {"base.py": "class Client:\n    def get(self): ...\n"}
    files = {".venv/pyvenv.cfg": "", "app.py": "import web\ndef run(): web.Client().get()\n"}
    files |= site(".venv", "Web-Kit", web, "Requires-Dist: base\n") | site(".venv", "base", base)
    opened = project(files)
    assert declared(opened, "web.Client.get") == "base@1.0/base.py::Client.get"
    assert callers(opened, "base.Client.get") == {"app.py::run"}
    with pytest.raises(ContextShrinkerError, match="imported as web"):
        opened.get_uses("Web_Kit")


def test_a_member_of_a_library_s_result_is_possible_and_no_call_of_the_function(project):
    source = 'package a\nimport "example.test/web"\nfunc run() {\nr := web.New()\nr.Get()\n}\n'
    opened = project({"go.mod": "module a\n", "a.go": source})
    assert [use.line for use in opened.get_uses("web.New").sites] == [4]
    assert [use.line for use in opened.get_uses("web.Router.Get").possible] == [5]
    [tree] = opened.get_call_chain("web.Router.Get").trees
    assert (tree.children, [node.symbol.name for node in tree.likely]) == ((), ["run"])


@pytest.mark.parametrize("package", ["boxes", "@shop/box-kit"])
def test_a_package_s_uses_include_those_of_the_values_that_our_files_hand_on(project, package):
    opened = project(
        {
            "store.ts": f'import {{ Shelf }} from "{package}";\nexport const shelf = new Shelf();',
            "index.ts": 'export * from "./store";\n',
            "rows.ts": 'import { shelf } from "./index";\nexport const row = shelf.row(1);\n',
            "app.ts": 'import { row } from "./rows";\nrow.clear();\nconsole.clear();\n',
        }
    )
    sites = {(use.file, use.line) for use in opened.get_uses(package).sites}
    assert sites >= {("store.ts", 2), ("rows.ts", 2), ("app.ts", 2)}
    assert ("app.ts", 3) not in sites


def test_a_variable_does_not_hide_the_package_that_it_is_named_after(project):
    opened = project(
        {
            "jobs.py": "from tasks import Tasks\ntasks = Tasks()\n",
            "app.py": "from tasks import retry\n@retry\ndef send(): ...\n",
            "main.py": "from jobs import tasks\n",
        }
    )
    uses = opened.get_uses("tasks")
    targets = {(use.file, use.line): use.target for use in uses.sites}
    assert targets == {
        ("jobs.py", 1): "dependency::tasks",
        ("jobs.py", 2): "jobs.py::tasks",
        ("app.py", 1): "dependency::tasks",
        ("app.py", 2): "dependency::tasks",
        ("main.py", 1): "jobs.py::tasks",
    }
    assert [symbol.id for symbol in opened.get_uses("jobs.py::tasks").symbols] == ["jobs.py::tasks"]


RENAMED = {
    "boxes.get": {
        "net.ts": 'export { get as fetchIt } from "boxes";\n',
        "more.ts": 'export * from "./net";\nexport const size = 1;\n',
        "index.ts": 'export { fetchIt as default } from "./more";\n',
        "app.ts": 'import load from "./index";\nexport function run() { load(); }\n',
    },
    "requests.post": {
        "net.py": "from requests import post as send\n",
        "more.py": "from net import *\nsize = 1\n",
        "app.py": "import more\ndef run(): more.send()  # no post\n",
    },
    "http.Post": {
        "go.mod": "module a\n",
        "net.go": 'package a\nimport "net/http"\nvar send = http.Post\n',
        "app.go": "package a\nfunc run() { send() }\n",
    },
}


@pytest.mark.parametrize("name", RENAMED)
def test_a_library_s_name_is_followed_through_files_that_rename_it(project, name):
    sites = project(RENAMED[name]).get_uses(name).sites
    assert [use.line for use in sites if use.file.startswith("app.")][-1:] == [2]


def test_a_name_may_start_at_an_imported_member_with_nothing_installed(project):
    source = 'import { b } from "boxes";\nb.box();\nb.make().b.box();\n'
    assert [use.line for use in project({"app.ts": source}).get_uses("b.box").sites] == [2]


def lines(listed):
    return [(use.file, use.line) for use in listed]


@pytest.mark.parametrize(
    ("name", "path", "source"),
    [
        ("java.lang.String", "A.java", "class A {\nString name;\n}"),
        ("java.lang.String.format", "A.java", 'class A {\nObject name = String.format("");\n}'),
        ("kotlin.collections.listOf", "A.kt", "fun a() {\nlistOf(1)\n}"),
        ("builtins.len", "a.py", "def a(b):\n    len(b)\n"),
        ("globalThis.fetch", "a.ts", "function a() {\nfetch('')\n}"),
        ("System.Console.WriteLine", "A.cs", "class A { void B() {\nConsole.WriteLine(1);\n} }"),
        ("std::vec::Vec", "a.rs", "struct A {\nb: Vec<u8>\n}"),
    ],
)
def test_a_name_that_needs_no_import_is_known_by_its_full_name(project, name, path, source):
    assert lines(project({path: source}).get_uses(name).sites) == [(path, 2)]


def test_a_file_s_imports_say_which_type_it_means(project):
    opened = project(
        {
            "A.java": "import a.Box;\nclass A {\nBox<Box> one() {}\nvoid two() { one(); }\n"
            'char c = \'"\'; String d = "\\"Box";\n/* a\nBox */\nString e = """\nBox""";\n}',
            "B.java": "import b.Box;\nclass B {\nBox one;\na.Box two;\n}",
            "C.java": "import a.*;\nclass C {\nBox one;\n}",
            "D.kt": "import a.Box as Crate\nval one = Crate()\n",
            "E.kt": 'import a.Box\nval one = "${Box()}"\n/* a /* b */\nBox */\n',
            "own/Box.java": "package own;\nclass Box {\nBox one;\n}",
        }
    )
    uses = opened.get_uses("a.Box")
    assert lines(uses.sites) == [
        *[("A.java", 1), ("A.java", 3), ("B.java", 4), ("C.java", 3)],
        *[("D.kt", 1), ("D.kt", 2), ("E.kt", 1), ("E.kt", 2)],
    ]
    assert [use.kind for use in uses.mentions] == ["string", "comment", "string", "comment"]
    assert {use.file for use in uses.others} == {"B.java", "own/Box.java"}
    assert not uses.possible


def test_a_member_does_not_hide_the_library_s_type_of_its_name(project):
    opened = project(
        {
            "Shape.java": "enum Shape { String }",
            "A.java": "class A {\nShape shape = Shape.String;\nString a;\nString b;\n"
            "java.util.Map<String, String> c;\n}",
        }
    )
    uses = opened.get_uses("String")
    assert [use.line for use in uses.sites if use.target == "dependency::String"] == [3, 4, 5]
    ours = opened.get_uses("Shape.String")
    assert (lines(ours.sites), ours.possible) == ([("A.java", 2), ("Shape.java", 1)], ())


def test_a_call_of_ours_on_the_same_line_does_not_hide_a_library_s(project):
    source = 'class A {\nString format() {}\nvoid b() { String.format("", format()); }\n}'
    [symbol] = project({"A.java": source}).get_uses("String.format").symbols
    assert symbol.kind == "library"


def test_a_member_of_what_a_result_holds_is_no_function_of_the_package(project):
    source = """import requests
def direct(): return requests.get("")
def header(): requests.post("").headers.get("")
def body(): requests.post("").json().get("")
def session(): requests.Session().get("")
"""
    opened = project({"a.py": source})
    [tree] = opened.get_call_chain("requests.get").trees
    assert [node.symbol.name for node in (*tree.children, *tree.likely)] == ["direct", "session"]
    possible = opened.get_uses("requests.get").possible
    assert [use.line for use in possible if use.is_likely] == [5]


def test_a_type_s_later_mentions_in_a_function_are_sites_under_its_full_name(project):
    source = "using System;\nclass A { void B(Guid one,\nGuid two) {} }"
    uses = project({"A.cs": source}).get_uses("System.Guid")
    assert lines(uses.sites) == [("A.cs", 2), ("A.cs", 3)]


@pytest.mark.parametrize(
    ("giver", "use"),
    [
        ("def make(): return boxes.Box()", "make().shut()"),
        ("class make(boxes.Box): ...", "make().shut()"),
        ("@boxes.task\ndef make(): ...", "make.delay()"),
    ],
)
def test_a_package_s_values_are_followed_through_functions_and_classes(project, giver, use):
    opened = project({"a.py": f"import boxes\n{giver}\n", "b.py": f"from a import make\n{use}\n"})
    assert ("b.py", 2) in lines(opened.get_uses("boxes").sites)


def test_a_package_s_values_are_followed_inside_an_exported_object(project):
    files = {
        "a.ts": 'import { open } from "boxes";\nexport const all = { rows: open() };\n',
        "b.ts": 'import { all } from "./a";\nall.rows.clear();\n',
    }
    assert ("b.ts", 2) in lines(project(files).get_uses("boxes").sites)


@pytest.mark.parametrize(
    "template", ['"${f("}")}"', '"${f("{")}"', """"${f('"')}\"""", '"${f(/* }" */)}"']
)
def test_a_literal_inside_a_template_does_not_end_it(project, template):
    source = f'import a.Box\nval one = {template}\nval two = Box()\nval three = ""\n'
    uses = project({"A.kt": source}).get_uses("a.Box")
    assert lines(uses.sites) == [("A.kt", 1), ("A.kt", 3)]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("B.java", "class B<Key, Value> {\nValue one;\n}"),
        ("B.java", "class B {\nstatic <Value extends B> void one(\nValue two) {}\n}"),
        ("B.kt", "fun <Value> one(\ntwo: Value) {}\n"),
    ],
)
def test_a_type_parameter_is_no_type_of_a_library(project, path, source):
    opened = project({"A.java": "import lombok.Value;\n@Value class A {}", path: source})
    assert lines(opened.get_uses("Value").sites) == [("A.java", 1), ("A.java", 2)]


@pytest.mark.parametrize(
    "start", ["import a.Outcome as Result", "\ufeffimport a.Result", "package b; import a.Result"]
)
def test_any_import_hides_a_name_that_needs_none(project, start):
    files = {
        "A.kt": f"{start}\nval one: Result? = null\n",
        "B.kt": "val two: Result<Int>? = null\n",
    }
    assert lines(project(files).get_uses("kotlin.Result").sites) == [("B.kt", 1)]


def test_a_variable_before_a_member_with_a_capital_is_no_package(project):
    source = "import a.Kernel;\nclass A { void b(Kernel kernel) {\nkernel.GetLastError();\n} }"
    other = "class B { void b() { a.Kernel.GetLastError(); } }"
    uses = project({"A.java": source, "B.java": other}).get_uses("a.Kernel.GetLastError")
    assert lines(uses.sites) == [("A.java", 3), ("B.java", 1)]


def test_a_variable_before_an_imported_extension_is_no_package(project):
    source = "import a.Item\nfun b(scope: a.Row) {\nscope.Item { }\n}\n"
    uses = project({"A.kt": source}).get_uses("a.Item")
    assert ("A.kt", 3) in lines(uses.sites + uses.possible)
