"""Unless a setting says otherwise, Windows opens a path of over 260 characters by one spelling."""

from pathlib import Path

_PREFIX = "\\\\?\\"


def unlimited(path: Path) -> Path:
    """An absolute path with no `..` in it, spelt so that it may be of any length."""
    if not path.drive or path.drive.startswith(_PREFIX):
        return path
    if path.drive.startswith("\\\\"):
        return Path(f"{_PREFIX}UNC{str(path)[1:]}")
    return Path(f"{_PREFIX}{path}")
