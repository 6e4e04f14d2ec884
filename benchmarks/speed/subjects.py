"""The two programs that are timed, each on its own copy of a repository."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

ENVIRONMENT = os.environ | {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DAEMON": "1",  # so that its server is a child process, whose memory is counted
    "CODEGRAPH_MCP_TOOLS": "explore,search,callers",
}
_FUNCTIONS = {
    ".py": "\ndef {}():\n    pass\n",
    ".go": "\nfunc {}() {{}}\n",
    ".java": "\nclass {} {{ void run() {{}} }}\n",
    ".ts": "\nexport function {}() {{}}\n",
    ".js": "\nfunction {}() {{}}\n",
    ".rs": "\nfn {}() {{}}\n",
    ".cs": "\nclass {} {{ void Run() {{}} }}\n",
    ".c": "\nvoid {}(void) {{}}\n",
    ".cc": "\nvoid {}() {{}}\n",
    ".kt": "\nfun {}() {{}}\n",
    ".rb": "\ndef {}\nend\n",
}


class Subject:
    folder = ""  # of its index

    def __init__(self, program: list[str], repository: Path, copy: Path) -> None:
        self.program = program
        left_out = shutil.ignore_patterns(".git", ".contextshrinker", ".codegraph")
        self.root = shutil.copytree(repository, copy, symlinks=True, ignore=left_out)
        self.file = central_file(self.root)

    def start(self, *arguments: str) -> subprocess.Popen:
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen(
            [*self.program, *arguments], cwd=self.root, env=ENVIRONMENT, **quiet
        )

    def seconds(self, *arguments: str) -> float:
        started = time.perf_counter()
        if status := self.start(*arguments).wait():
            raise RuntimeError(f"{[*self.program, *arguments]} exited with {status}")
        return time.perf_counter() - started

    def peak_megabytes(self, *arguments: str) -> float:
        """Sampling takes a share of a core, so this run is not the timed one."""
        process, peak = self.start(*arguments), 0.0
        while process.poll() is None:
            peak = max(peak, megabytes_of_children())
            time.sleep(0.02)
        return peak

    def forget(self) -> None:
        shutil.rmtree(self.root / self.folder, ignore_errors=True)

    def disk_megabytes(self) -> float:
        files = [path for path in (self.root / self.folder).rglob("*") if path.is_file()]
        return sum(path.stat().st_size for path in files) / 1e6

    def add_function(self, name: str) -> None:
        with self.file.open("a", encoding="utf-8") as file:
            file.write(_FUNCTIONS[self.file.suffix].format(name))

    def client(self) -> Client:
        command, *arguments = (*self.program, *self.serve)
        server = StdioServerParameters(
            command=command, args=arguments, env=ENVIRONMENT, cwd=self.root
        )
        return Client(server, mode="legacy")


class Ours(Subject):
    folder = ".contextshrinker"
    first = again = ("index", "--quick")
    serve = ("start", "--no-lsp")
    find, explore = "search_codebase", "search_code"

    def __init__(self, repository: Path, copy: Path) -> None:
        super().__init__([str(Path(sys.executable).with_name("contextshrinker"))], repository, copy)


class Codegraph(Subject):
    folder = ".codegraph"
    first, again = ("init", "."), ("sync",)
    serve = ("serve", "--mcp", "--path", ".")
    find, explore = "codegraph_search", "codegraph_explore"


def central_file(root: Path) -> Path:
    """A large production file: the one at the 95th percentile by size, in the main language."""
    by_ending = [
        [
            path
            for path in root.rglob(f"*{ending}")
            if "test" not in str(path.relative_to(root)).lower()
        ]
        for ending in _FUNCTIONS
    ]
    files = sorted(max(by_ending, key=len), key=lambda path: (path.stat().st_size, path))
    return files[len(files) * 95 // 100]


def megabytes_of_children() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e6
