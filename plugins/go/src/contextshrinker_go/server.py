"""gopls, on modules that are stripped of their toolchain, with copies of their dependencies."""

import json
import os
import posixpath
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from contextshrinker.core import CondaPackages, LspServerSpec, Sandbox, ServerSetup

_GO_LINE = "go 1.23\n"
_MODULE = re.compile(r'^\s*module\s+"?([\w.~/-]+)', re.MULTILINE)
_PACKAGE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_CONSTRAINT = re.compile(r'^//go:build |^import "C"', re.MULTILINE)
_PLATFORM_SUFFIX = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris"
    r"|wasip1|windows|zos|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)"
    r"(_test)?\.go$"
)
_OPTIONS = {"diagnosticsTrigger": "Save", "diagnosticsDelay": "1h", "staticcheck": False}
_CONFIG_FOLDER = {"win32": "", "darwin": "Library/Application Support"}.get(sys.platform, ".config")
# Each of these stops a download, a compiler or a helper program.
_OFFLINE = {
    "CGO_ENABLED": "0",
    "GOENV": "off",
    "GOFLAGS": "-mod=readonly",
    "GOPACKAGESDRIVER": "off",
    "GOPROXY": "off",
    "GOSUMDB": "off",
    "GOTOOLCHAIN": "local",
    "GOVCS": "*:off",
}


def server_spec(root: Path) -> LspServerSpec:
    return LspServerSpec(
        name="gopls",
        version="0.20.0",
        download=CondaPackages(("go-nocgo==1.26.3", "gopls==0.20.0"), megabytes=66),
        command=lambda sandbox: [next(sandbox.tools.glob("**/bin/gopls*")), "serve"],
        setup=_setup,
        is_ready=_has_loaded,
        language_id="go",
        to_open=_one_file_per_package,
    )


def _setup(sandbox: Sandbox) -> ServerSetup:
    modules = _modules(sandbox)
    packages = {p.name: p for found in sandbox.dependencies for p in found.packages}
    copies = {name: sandbox.home / "packages" / name for name in packages.keys() - modules.keys()}
    required = "".join(f"require {name} {packages[name].version}\n" for name in sorted(copies))
    replaced = "".join(f"replace {n} => {json.dumps(str(copies[n]))}\n" for n in sorted(copies))
    generated = {
        sandbox.source / folder / "go.mod": f"module {name}\n{_GO_LINE}{required}"
        for name, folder in modules.items()
    }
    generated |= {copy / "go.mod": f"module {name}\n{_GO_LINE}" for name, copy in copies.items()}
    uses = (json.dumps(f"./{folder}", ensure_ascii=False) for folder in modules.values())
    used = "".join(f"use {each}\n" for each in uses)
    generated[sandbox.source / "go.work"] = _GO_LINE + used + replaced
    generated[sandbox.home / _CONFIG_FOLDER / "go/telemetry/mode"] = "off"
    environment = {
        "PATH": os.pathsep.join(str(sandbox.tools / each) for each in ("go/bin", "bin")),
        "GOCACHE": str(sandbox.home / "build"),
        "GOMODCACHE": str(sandbox.home / "modules"),
        "GOPLSCACHE": str(sandbox.cache),
    }
    return ServerSetup(
        environment=environment | _OFFLINE,
        generated=generated,
        libraries={copy: packages[name].modules[name] for name, copy in copies.items()},
        library_files=(".go",),
        options=_OPTIONS,
        settings={"gopls": _OPTIONS},
    )


def _modules(sandbox: Sandbox) -> dict[str, str]:
    """The folder of each module. A go.work cannot use two of one name, so the outer one wins."""
    modules: dict[str, str] = {}
    for path in sorted(sandbox.manifests, key=len):
        folder, name = posixpath.split(path)
        if name == "go.mod" and (module := _MODULE.search(sandbox.manifests[path])):
            modules.setdefault(module[1], folder)
    return modules if "" in modules.values() else {**modules, "workspace.invalid": ""}


def _has_loaded(method: str, params: Mapping[str, object]) -> bool:
    value = params.get("value")
    return method == "$/progress" and isinstance(value, dict) and value.get("kind") == "end"


def _one_file_per_package(sandbox: Sandbox, paths: Sequence[str]) -> Iterable[str]:
    """gopls keeps only open packages in memory, and loads all anew for another platform's file."""
    chosen: dict[tuple[str, str, bool], str] = {}
    for path in paths:
        source = sandbox.read(path)
        package = _PACKAGE.search(source)
        if package and not _CONSTRAINT.search(source) and not _PLATFORM_SUFFIX.search(path):
            is_test = path.endswith("_test.go")
            chosen.setdefault((posixpath.dirname(path), package[1], is_test), path)
    return chosen.values()
