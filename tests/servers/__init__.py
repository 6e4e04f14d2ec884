"""What the tests of language servers share."""

import json
import sys
import time
from pathlib import Path

from contextshrinker.core import text
from contextshrinker.core.lsp.answers import Site
from contextshrinker.core.registry import installed

FAKE_SERVER = Path(__file__).with_name("fake_server.py")
# An installed package. Only a server knows what its functions give back.
TYPINGS = {
    "package.json": '{"dependencies": {"boxes": "1"}}',
    "node_modules/boxes/package.json": '{"version": "1.0.0"}',
    "node_modules/boxes/index.d.ts": """
        export declare function box<T>(item: T): { take(): T }
        export declare function dimmer(): { (): void }
        export declare function light(): { glow: () => void }
    """,
}


def fake_command(mode, log):
    return [sys.executable, str(FAKE_SERVER), mode, str(log)]


def starts(log):
    """What each fake server noted as it started."""
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def site(root, path, needle):
    """The site at the start of the last `needle` in a file."""
    before = text.decode((root / path).read_bytes()).rpartition(needle)[0]
    return Site(path, before.count("\n") + 1, len(before.rpartition("\n")[2].encode()))


def ask(pool, root, name, sites, budget=120, stop=None):
    registry = installed()
    language = registry.languages[name]
    files = {
        path: content
        for path, content in snapshot(root).items()
        if registry.language_for(path) is language
    }
    return list(pool.definitions(language, files, sites, budget, stop))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
