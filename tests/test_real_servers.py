"""The four real servers: they answer, follow edits, and do nothing that a repository asks for."""

import io
import json
import os
import socket
import subprocess
import zipfile

import pytest

from contextshrinker.core.lsp.answers import Definition
from contextshrinker.core.lsp.pool import ServerPool
from contextshrinker.core.lsp.provision import Installation
from contextshrinker.core.registry import installed
from servers import ask, site, snapshot, write

pytestmark = [pytest.mark.servers, pytest.mark.usefixtures("lasting_cache")]

# For each language: the files, the caller's path, and the definition of `glow`.
PROJECTS = {
    "python": (
        {
            "libs/lamps/src/lamps/__init__.py": "class Lamp:\n    def glow(self): ...\n",
            "app/main.py": "\ufefffrom lamps import Lamp\r\n'😀é'.upper(); Lamp().glow()\r\n",
        },
        "app/main.py",
        Definition("libs/lamps/src/lamps/__init__.py", 2, "glow"),
    ),
    "go": (
        {
            "go.mod": "module example.test/app\ngo 1.99\nrequire example.test/lamps v1.0.0\n",
            "lamps/go.mod": "module example.test/lamps\n",
            "z/copy/go.mod": "module example.test/lamps\n",
            "lamps/lamp.go": "package lamps\ntype Lamp struct{}\nfunc (Lamp) Glow() {}\n",
            "main.go": '\ufeffpackage main\r\nimport ("strings"; "example.test/lamps")\r\n'
            'func main() { _ = "😀é"; lamps.Lamp{}.Glow(); strings.ToUpper("") }\r\n',
        },
        "main.go",
        Definition("lamps/lamp.go", 3, "Glow"),
    ),
    "js_ts": (
        {
            "packages/lamps/package.json": '{"name": "@toy/lamps", "main": "dist/index.js"}',
            "packages/lamps/src/index.ts": "export class Lamp {\n  glow() {}\n}\n",
            "app/main.js": '\ufeffimport { Lamp } from "@toy/lamps"\r\n'
            'const x = "😀é"; new Lamp().glow(); x.toUpperCase()\r\n',
        },
        "app/main.js",
        Definition("packages/lamps/src/index.ts", 2, "glow"),
    ),
    "java": (
        {
            "lib/lamps/Lamp.java": "package lamps;\npublic class Lamp { public void glow() {} }",
            "Main.java": "\ufeffimport lamps.Lamp;\r\n"
            'class Main { void run() { var x = "😀é"; new Lamp().glow(); } }\r\n',
        },
        "Main.java",
        Definition("lib/lamps/Lamp.java", 2, "glow"),
    ),
}
STANDARD_LIBRARY = {"python": "upper", "go": "ToUpper", "js_ts": "toUpperCase"}
PROCESSOR = """
public class Marker extends javax.annotation.processing.AbstractProcessor {
  static { new java.io.File("%s").mkdir(); }
  public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> types,
      javax.annotation.processing.RoundEnvironment round) { return false; }
}
"""


@pytest.fixture
def listener():
    """A local address for a repository to name. Nothing may connect to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


def processor_jar(marker):
    """An annotation processor that writes the marker, built with the server's own JDK."""
    folder = write(marker.with_name("processor"), {"Marker.java": PROCESSOR % marker.as_posix()})
    installation = Installation(installed().server_spec(installed().languages["java"], folder))
    installation.install(folder, report=print, is_stopped=lambda: False)
    javac = next(installation.tools.glob("**/jvm/bin/javac*"))
    subprocess.run([javac, "Marker.java"], cwd=folder, check=True)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        jar.write(folder / "Marker.class", "Marker.class")
        jar.writestr("META-INF/services/javax.annotation.processing.Processor", "Marker")
    return buffer.getvalue()


def hazards(name, root, marker, address):
    """Files that make a server with default options run a script, download or write."""
    script = f"#!/bin/sh\necho \"$0\" >> '{marker}'\n"
    node_script = f"require('fs').writeFileSync({json.dumps(str(marker))}, __filename)"
    programs = ["python", "python3", "uv", "go", "gcc", "gopackagesdriver", "npm", "node", "java"]
    files = {f"bin/{program}": script for program in programs}
    return (
        files
        | {
            "python": {
                ".venv/bin/python": script,
                ".venv/pyvenv.cfg": f"home = {root}/.venv/bin\n",
                "pyproject.toml": "[tool.ty.environment]\npython = '.venv'\nbroken = 1\n",
                "ty.toml": "[environment]\npython = 'bin/python'\n",
                "sitecustomize.py": f"open({str(marker)!r}, 'w')\n",
            },
            "go": {
                "go.work": "go 1.99\ntoolchain go1.99.0\nuse .\n",
                "go.env": f"GOPROXY=http://{address}\nCC={root}/bin/gcc\n",
                "tool/go.mod": f"module example.test/tool\nrequire {address}/dependency v1.0.0\n",
                "tool/tool.go": 'package tool\n//go:generate gcc\nimport _ "absent.test/x"\n',
                "native.go": 'package main\n// int one() { return 1; }\nimport "C"\n',
            },
            "js_ts": {
                "package.json": '{"dependencies": {"jquery": "*"}}',
                ".npmrc": f"registry=http://{address}\n",
                "app/jsconfig.json": '{"typeAcquisition": {"enable": true, "include": ["jquery"]},'
                ' "compilerOptions": {"plugins": [{"name": "plugin"}]}}',
                "node_modules/typescript/lib/tsserver.js": node_script,
                "node_modules/plugin/index.js": node_script,
            },
            "java": {
                "pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId>"
                "<artifactId>a</artifactId><version>1</version><pluginRepositories><pluginRepository>"
                f"<id>central</id><url>http://{address}</url>"
                "</pluginRepository></pluginRepositories></project>",
                "build.gradle": f"new File('{marker}').text = 'gradle'\n",
                "gradlew": script,
                "gradle/wrapper/gradle-wrapper.properties": f"distributionUrl=http://{address}/g.zip\n",
                ".project": "<projectDescription><name>theirs</name></projectDescription>",
                ".settings/org.eclipse.jdt.apt.core.prefs": "org.eclipse.jdt.apt.aptEnabled=true\n",
                ".factorypath": '<factorypath><factorypathentry kind="EXTJAR" enabled="true"'
                f' id="{root}/lib/processor.jar"/></factorypath>',
                "lib/processor.jar": processor_jar(marker) if name == "java" else b"",
            },
        }[name]
    )


@pytest.mark.parametrize("name", PROJECTS)
def test_a_server_answers_and_obeys_nothing_in_the_repository(
    name, tmp_path, monkeypatch, listener
):
    files, caller, target = PROJECTS[name]
    root, marker = tmp_path / "my prøject", tmp_path / "marker"
    write(root, files | hazards(name, root, marker, listener))
    for path in snapshot(root):
        (root / path).chmod(0o755)
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(root / ".venv"))
    monkeypatch.setenv("GOPROXY", f"http://{listener}")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"-javaagent:{root}/lib/processor.jar")
    before = snapshot(root)
    with ServerPool(root, installed()) as pool:
        [answer] = ask(pool, root, name, [site(root, caller, target.name)])
        assert answer.definitions == (target,)
        if name in STANDARD_LIBRARY:
            [answer] = ask(pool, root, name, [site(root, caller, STANDARD_LIBRARY[name])])
            assert answer.external
    assert not marker.exists()
    assert snapshot(root) == before


@pytest.mark.parametrize("name", PROJECTS)
def test_a_running_server_follows_edits(name, tmp_path):
    files, caller, target = PROJECTS[name]
    root = write(tmp_path, files)

    def definitions(path, word):
        [answer] = ask(pool, root, name, [site(root, path, word)])
        return answer.definitions

    with ServerPool(root, installed()) as pool:
        assert definitions(caller, target.name) == (target,)
        for lines in [2] if name == "java" else range(1, 9):  # each edit restarts jdtls
            write(root, {target.path: "\n" * lines + files[target.path]})
            write(root, {caller: files[caller].replace("\r\n", "\r\n" * lines)})
            moved = Definition(target.path, target.line + lines, target.name)
            assert definitions(caller, target.name) == (moved,)
        other = caller.replace("ain.", "ore.")
        write(root, {other: files[caller].replace("Main", "More").replace("main()", "more()")})
        assert definitions(other, target.name) == (moved,)
        (root / target.path).unlink()
        assert definitions(caller, target.name) == ()


def test_each_typescript_package_keeps_its_own_aliases(tmp_path):
    for app in ("shop", "admin"):
        files = {
            "tsconfig.json": '{"compilerOptions": {"paths": {"~/*": ["./src/*"]}}} // aliases',
            "src/lamp.ts": "export const lamp = { glow() {} }\n",
            "src/page.ts": 'import { lamp } from "~/lamp"\nlamp.glow()\n',
        }
        write(tmp_path / app, files)
    with ServerPool(tmp_path, installed()) as pool:
        for app in ("shop", "admin"):
            [answer] = ask(pool, tmp_path, "js_ts", [site(tmp_path, f"{app}/src/page.ts", "glow")])
            assert answer.definitions == (Definition(f"{app}/src/lamp.ts", 1, "glow"),)
