"""What a project's files say that it needs on every platform."""

import re
import tomllib
from contextlib import suppress

PROJECT_FILE = re.compile(
    r"pyproject\.toml|setup\.py|Pipfile|requirements[\w-]*\.txt|environment\.ya?ml"
)
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


def requirements_in(path: str, text: str) -> set[str]:
    """Conda's own packages are left out, as many are not Python's or bear other names."""
    lines = text.split("\n") if path.endswith("requirements.txt") else []
    if path.endswith((".toml", "Pipfile")):
        with suppress(tomllib.TOMLDecodeError, AttributeError):
            settings = tomllib.loads(text)
            lines = settings.get("project", {}).get("dependencies", [])
            poetry = settings.get("tool", {}).get("poetry", {})
            table = poetry.get("dependencies") or settings.get("packages", {})
            lines += [name for name, limits in table.items() if _is_unconditional(name, limits)]
    return {normal(line) for line in lines if ";" not in line and "://" not in line} - {""}


def _is_unconditional(name: str, limits: object) -> bool:
    is_plain = isinstance(limits, dict) and limits.keys() <= {"version", "extras"}
    return name != "python" and (is_plain or isinstance(limits, str))


def normal(requirement: str) -> str:
    name = _NAME.match(requirement.strip())
    return re.sub(r"[-_.]+", "-", name[0]).lower() if name else ""
