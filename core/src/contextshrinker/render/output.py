"""Writes a finished document to a file, a device or a pipe."""

import os
from pathlib import Path

from contextshrinker.core.errors import ContextShrinkerError

_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def write_document(path: Path, text: str) -> None:
    data = text.encode(errors="replace")
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(path, data)
    except OSError as error:
        raise ContextShrinkerError(
            f"Cannot write {path}: {error.strerror}. Name another file with --output."
        ) from error


def _is_stream(path: Path) -> bool:
    """A link such as /dev/stdout is one. A link that a repository may have put there is not."""
    if path.is_symlink():
        return path.absolute().parent in _STREAM_FOLDERS
    return path.exists() and not path.is_file()


def _replace(path: Path, data: bytes) -> None:
    """In one step, and for this user alone, since it tells of files that others may not read."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.touch(0o600, exist_ok=False)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
