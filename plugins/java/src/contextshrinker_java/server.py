"""jdtls, on a generated Eclipse project: no Maven, no Gradle and no annotation processors."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.sax.saxutils import quoteattr

from contextshrinker.core import CondaPackages, LspServerSpec, Sandbox, ServerSetup

_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_OFF = {"enabled": False}
_SETTINGS = {
    "import": {
        "maven": _OFF,
        "gradle": {**_OFF, "wrapper": _OFF, "annotationProcessing": _OFF},
        "exclusions": [],
    },
    "autobuild": _OFF,
    "telemetry": _OFF,
    "configuration": {"updateBuildConfiguration": "disabled"},
    "references": {"includeDecompiledSources": False},
    "project": {"referencedLibraries": []},
}
_PROJECT = """<?xml version="1.0" encoding="UTF-8"?>
<projectDescription>
  <name>source</name>
  <natures><nature>org.eclipse.jdt.core.javanature</nature></natures>
</projectDescription>
"""
_CLASSPATH = """<?xml version="1.0" encoding="UTF-8"?>
<classpath>
  {}
  <classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
  <classpathentry kind="output" path=".output"/>
</classpath>
"""
_PREFERENCES = """eclipse.preferences.version=1
org.eclipse.jdt.core.compiler.codegen.targetPlatform=21
org.eclipse.jdt.core.compiler.compliance=21
org.eclipse.jdt.core.compiler.source=21
"""


def server_spec(root: Path) -> LspServerSpec:
    return LspServerSpec(
        name="jdtls",
        version="1.57.0",
        download=CondaPackages(("openjdk==21.0.10", "jdtls==1.57.0"), megabytes=330),
        command=_command,
        guesses_overloads=True,
        setup=_setup,
        follows_edits=False,
        is_ready=lambda method, params: (
            method == "language/status" and params.get("type") == "ServiceReady"
        ),
    )


def _command(sandbox: Sandbox) -> list[str | Path]:
    java = "Library/lib/jvm/bin/java.exe" if sys.platform == "win32" else "lib/jvm/bin/java"
    jdtls = sandbox.tools / "libexec/jdtls"
    platform = {"win32": "win", "darwin": "mac"}.get(sys.platform, "linux")
    return [
        sandbox.tools / java,
        *("-Xmx2G", "-Xmn600m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"),
        "-Declipse.application=org.eclipse.jdt.ls.core.id1",
        "-Declipse.product=org.eclipse.jdt.ls.core.product",
        "-Dosgi.bundles.defaultStartLevel=4",
        f"-Dosgi.sharedConfiguration.area={jdtls / f'config_{platform}'}",
        "-Dosgi.sharedConfiguration.area.readOnly=true",
        "-Dosgi.configuration.cascaded=true",
        f"-Duser.home={sandbox.home}",
        f"-Djava.io.tmpdir={sandbox.home}",
        f"-Djdk.net.hosts.file={sandbox.home / 'hosts'}",
        "--add-modules=ALL-SYSTEM",
        *("--add-opens", "java.base/java.util=ALL-UNNAMED"),
        *("--add-opens", "java.base/java.lang=ALL-UNNAMED"),
        *("-jar", next(jdtls.glob("plugins/org.eclipse.equinox.launcher_*.jar"))),
        *("-configuration", sandbox.home / "configuration"),
        *("-data", sandbox.home / "data"),
    ]


def _setup(sandbox: Sandbox) -> ServerSetup:
    archives = [package.archive for found in sandbox.dependencies for package in found.packages]
    jars = {sandbox.home / f"jars/{number}.jar": jar for number, jar in enumerate(archives) if jar}
    entries = [f'<classpathentry kind="lib" path={quoteattr(jar.as_posix())}/>' for jar in jars]
    return ServerSetup(
        libraries=jars,
        library_files=(".jar",),
        generated={
            sandbox.source / ".project": _PROJECT,
            sandbox.source / ".classpath": _CLASSPATH.format(
                "\n  ".join([*_source_entries(sandbox), *entries])
            ),
            sandbox.source / ".settings/org.eclipse.jdt.core.prefs": _PREFERENCES,
            sandbox.home / "hosts": "",  # with no host names, its check for Gradle goes nowhere
        },
        options={
            "settings": {"java": _SETTINGS},
            # Without this, it gives no place for what a jar declares.
            "extendedClientCapabilities": {"classFileContentsSupport": True},
        },
    )


def _source_entries(sandbox: Sandbox) -> Iterator[str]:
    """One class path entry for each folder at which package names start."""
    classes: dict[PurePosixPath, set[PurePosixPath]] = {}
    for path in sandbox.files:
        file = PurePosixPath(path)
        package = _PACKAGE.search(sandbox.read(path))
        folders = tuple(package[1].split(".")) if package else ()
        if file.name != "module-info.java" and file.parts[-1 - len(folders) : -1] == folders:
            root = file.parents[len(folders)]
            classes.setdefault(root, set()).add(file.relative_to(root))
    counts = Counter(name for names in classes.values() for name in names)
    for root, names in classes.items():
        excluded = ["**/module-info.java"]
        excluded += [f"{each.relative_to(root)}/" for each in classes if root in each.parents]
        # Of two classes with one name, jdtls would always answer with the first.
        excluded += sorted(str(name) for name in names if counts[name] > 1)
        folder, patterns = quoteattr("/".join(root.parts)), quoteattr("|".join(excluded))
        yield f'<classpathentry kind="src" path={folder} excluding={patterns}/>'
