"""A Claude Code `PostToolUse` hook that records what the agent spends on its own reads.

It is a new process after each tool call, so it runs as a script and uses only the standard library.
"""

import json
import os
import sys
import time

FORMAT = 1
BYTES_PER_TOKEN = 4
AGENT = "agent"
MATCHER = "Read|Grep|Glob|Bash|PowerShell"

_READERS = {"ag", "awk", "cat", "fd", "find", "grep", "head", "ls", "rg", "sed", "tail", "tree"}
_READERS |= {"Get-ChildItem", "Get-Content", "Select-String"}


def append(folder: str, fields: dict[str, object]) -> None:
    """Add one event to today's file, in a single appending write so that no lock is needed."""
    now = time.time()
    # The leading line feed parts this event from one that a full disk cut short.
    line = "\n" + json.dumps({"format": FORMAT, "time": now, **fields}) + "\n"
    name = time.strftime("%Y-%m-%d.jsonl", time.gmtime(now))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(os.path.join(folder, name), "ab", buffering=0, opener=_private) as file:
        file.write(line.encode())


def _private(path: str, flags: int) -> int:
    if sys.platform == "win32":  # where O_APPEND is a seek and a write, which others come between
        import _winapi
        import msvcrt

        append_only, shared, open_or_create = 0x100084, 7, 4
        handle = _winapi.CreateFile(path, append_only, shared, 0, open_or_create, 0, 0)
        return msvcrt.open_osfhandle(handle, os.O_WRONLY)
    return os.open(path, flags, 0o600)


def _size(response: object) -> int:
    """The bytes of text in a tool's response. An image is not text."""
    if isinstance(response, dict):
        return 0 if response.get("type") == "image" else _size(list(response.values()))
    if isinstance(response, list):
        return sum(map(_size, response))
    return len(response.encode(errors="replace")) if isinstance(response, str) else 0


def _reader_in(command: str) -> str:
    """The program with which a shell command reads or searches, if that is what it does."""
    steps = [step.split() for step in command.replace("&&", ";").split(";")]
    words = next((step for step in steps if step and step[0] != "cd"), [""])
    if words[:2] == ["git", "grep"]:
        return "git grep"
    return words[0] if words[0] in _READERS else ""


def main(folder: str) -> None:
    event = json.load(sys.stdin.buffer)
    tool, given = event["tool_name"], event["tool_input"]
    # The rest of a shell command, or what is searched for, may hold a secret.
    if tool in ("Bash", "PowerShell"):
        subject = _reader_in(given["command"])
    elif tool == "Grep":
        subject = given.get("path") or "."
    else:
        subject = given.get("file_path") or given["pattern"]
    if subject:
        fields = {
            "kind": AGENT,
            "tool": tool,
            "client": "claude-code",
            "arguments": subject[:200],
            "seconds": (event.get("duration_ms") or 0) / 1000,
            "tokens": _size(event["tool_response"]) // BYTES_PER_TOKEN,
        }
        append(folder, fields)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Exception:  # the agent's call must never fail because of us
        sys.exit(0)
