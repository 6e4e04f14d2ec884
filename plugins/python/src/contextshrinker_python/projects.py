"""The source folders that a Python project's settings name."""

import configparser
import tomllib
from collections.abc import Iterator

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
SETTINGS_FILES = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini")

_TOML_KEYS = (
    ("pytest", "pythonpath"),
    ("pytest", "ini_options", "pythonpath"),
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "from"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
)
_INI_KEYS = (
    ("pytest", "pythonpath"),
    ("tool:pytest", "pythonpath"),
    ("options.packages.find", "where"),
)


def source_folders(file_name: str, text: str) -> list[str]:
    """The folders, relative to the file, that it puts on `sys.path`. A broken file names none."""
    try:
        if file_name.endswith(".toml"):
            tools = tomllib.loads(text).get("tool")
            values = [value for keys in _TOML_KEYS for value in _strings_at(tools, keys)]
        else:
            settings = configparser.ConfigParser(interpolation=None, strict=False)
            settings.read_string(text)
            values = [settings.get(section, key, fallback="") for section, key in _INI_KEYS]
    except (tomllib.TOMLDecodeError, configparser.Error):
        return []
    return [folder for value in values for folder in value.split()]


def _strings_at(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _strings_at(item, keys)
    elif isinstance(value, dict) and keys:
        yield from _strings_at(value.get(keys[0]), keys[1:])
    elif isinstance(value, str) and not keys:
        yield value
