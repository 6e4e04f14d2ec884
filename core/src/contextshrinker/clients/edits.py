"""What `init` adds to each kind of file. `add` and `remove` change nothing the second time."""

import hashlib
import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from attrs import frozen

from contextshrinker.clients import jsonc, toml
from contextshrinker.clients.guidance import GUIDANCE, VERSION_1
from contextshrinker.clients.table import AGENTS, Client
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.usage import hook
from contextshrinker.usage.history import history_folder

_NAME = "contextshrinker"
_OPTIONS_WITH_VALUE = ("--workspace", "--db")
_OPTIONS = (*_OPTIONS_WITH_VALUE, "--no-lsp", "--no-dashboard", "--reindex")
_BEGIN, _END = f"<!-- {_NAME}:begin -->", f"<!-- {_NAME}:end -->"
IMPORT_OF_AGENTS = f"@{AGENTS}"


class Edit(Protocol):
    """An absent file is the empty text. Text that cannot be edited raises `ValueError`."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...


@frozen
class ServerEntry:
    """Our entry among a client's MCP servers."""

    client: Client
    root: Path
    db: Path | None = None
    absolute: bool = False
    """Name the program by its path, even in a file of the project."""

    @property
    def is_by_path(self) -> bool:
        """An entry that must hold the project's path may as well need no PATH."""
        return self.absolute or not (self.client.knows_project or self.client.project_variable)

    @property
    def names_this_machine(self) -> bool:
        return self.is_by_path or self.db is not None

    def add(self, text: str) -> str:
        document = self._format.load(text)
        path = self._path(document)
        old = _dig(document, path)
        if not isinstance(old, dict):
            return str(self._format.put(text, path, self._fields({})))
        for key, value in self._fields(old).items():  # other keys, such as `env`, are the user's
            if old.get(key) != value:
                text = self._format.put(text, (*path, key), value)
        return text

    def remove(self, text: str) -> str:
        if _NAME not in text:
            return text  # whether it parses is then no concern of ours
        for key in self.client.keys:
            if _dig(self._format.load(text), (*key, self._name)) is not None:
                text = self._format.remove(text, (*key, self._name))
        return text

    def registered(self, text: str) -> dict[str, Any] | None:
        """The entry as it stands in a client's file."""
        document = self._format.load(text)
        entry = _dig(document, self._path(document))
        return entry if isinstance(entry, dict) else None

    @property
    def _format(self) -> ModuleType:
        return toml if self.client.files[0].endswith(".toml") else jsonc

    @property
    def _name(self) -> str:
        if not self.client.is_per_user:
            return _NAME
        folder = re.sub(r"[^A-Za-z0-9]+", "-", self.root.name)[:16]  # one entry for each project
        return f"{_NAME}-{folder}-{hashlib.sha256(os.fsencode(self.root)).hexdigest()[:4]}"

    def _path(self, document: dict[str, Any]) -> tuple[str, ...]:
        present = (key for key in self.client.keys if _dig(document, key) is not None)
        return (*next(present, self.client.keys[-1]), self._name)

    def _fields(self, old: dict[str, Any]) -> dict[str, object]:
        options = _own_options(old.get("args", old.get("command")))
        if not self.client.knows_project:
            options = _with_option(
                options, "--workspace", self.client.project_variable or self.root
            )
        if self.db:
            options = _with_option(options, "--db", self.db)
        command = [_program() if self.is_by_path else _NAME, "start", *options]
        if " " in command[0] and not self.client.allows_spaces:
            # Without `call`, cmd strips the first and the last quote of the line.
            command[:0] = ["cmd", "/c", "call"] if sys.platform == "win32" else ["/usr/bin/env"]
        if self.client.command_is_list:
            return {**self.client.fields, "command": command}
        fields = {**self.client.fields, "command": command[0], "args": command[1:]}
        if passed := self.client.passed_variables:
            listed = old["env_vars"] if isinstance(old.get("env_vars"), list) else []
            fields["env_vars"] = listed + [name for name in passed if name not in listed]
        return fields


@frozen
class UsageHook:
    """The Claude Code hook that records the agent's own reads and searches."""

    root: Path

    def add(self, text: str) -> str:
        paths = (Path(sys.executable), Path(hook.__file__), history_folder(self.root))
        python, script, folder = (each.as_posix() for each in paths)
        arguments = ["-I", "-S", script, folder]
        # `|| true` keeps the agent working after we are uninstalled.
        fields: dict[str, object] = {"command": f"{shlex.join([python, *arguments])} || true"}
        if sys.platform == "win32":  # where the shell may be either Bash or PowerShell
            fields = {"command": python, "args": arguments}
        if path := self._find(text):
            for key, value in fields.items():
                if _dig(jsonc.load(text), (*path, key)) != value:
                    text = jsonc.put(text, (*path, key), value)
            return text
        group = {"matcher": hook.MATCHER, "hooks": [{"type": "command", **fields}]}
        return jsonc.put(text, ("hooks", "PostToolUse", sys.maxsize), group)

    def remove(self, text: str) -> str:
        if _NAME in text and (path := self._find(text)):
            is_alone = len(_dig(jsonc.load(text), path[:-1])) == 1
            return jsonc.remove(text, path[:-2] if is_alone else path)
        return text

    @staticmethod
    def _find(text: str) -> tuple[jsonc.Key, ...]:
        document = jsonc.load(text)
        with suppress(LookupError, TypeError):
            for outer, group in enumerate(document["hooks"]["PostToolUse"]):
                for inner, each in enumerate(_dig(group, ("hooks",)) or ()):
                    if f"{_NAME}/usage/hook.py" in str(
                        [_dig(each, (k,)) for k in ("command", "args")]
                    ):
                        return ("hooks", "PostToolUse", outer, "hooks", inner)
        return ()


@frozen
class Guidance:
    """A few lines in the agent's instructions. What others write between the markers is kept."""

    lines: str = GUIDANCE

    def add(self, text: str) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        if _BEGIN in text:
            return text.replace(VERSION_1.replace("\n", newline), GUIDANCE.replace("\n", newline))
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + f"{_BEGIN}\n{self.lines}\n{_END}\n".replace("\n", newline)

    def remove(self, text: str) -> str:
        before, begin, rest = text.partition(_BEGIN)
        inside, end, after = rest.partition(_END)
        if not end:
            return text
        written = _BEGIN, IMPORT_OF_AGENTS, *GUIDANCE.splitlines(), *VERSION_1.splitlines()
        ours = {line.strip() for line in written} - {""}
        lines = (begin + inside).splitlines(keepends=True)
        foreign = "".join(line for line in lines if line.strip() not in ours).strip("\r\n")
        if foreign:
            return before + foreign + after
        return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)


@frozen
class IgnoreRule:
    """Keeps a file that names this machine's paths out of git, from the `.gitignore` beside it."""

    name: str

    def add(self, text: str) -> str:
        if self.remove(text) != text:
            return text
        gap = "\n" if text and not text.endswith("\n") else ""
        return text + gap + self._lines

    def remove(self, text: str) -> str:
        return text.replace(self._lines, "").replace(self._lines.replace("\n", "\r\n"), "")

    @property
    def _lines(self) -> str:
        return f"# {_NAME}: this names paths of one machine\n/{self.name}\n"


@frozen
class StarterFile:
    """A file for the user to fill in. Once edited, it is theirs."""

    content: str

    def add(self, text: str) -> str:
        return text or self.content

    def remove(self, text: str) -> str:
        return "" if text == self.content else text


def is_on_path() -> bool:
    """Whether a client will find the command by name, with no environment activated for it."""
    program, activated = shutil.which(_NAME), os.environ.get("VIRTUAL_ENV")
    return program is not None and not (activated and Path(program).is_relative_to(activated))


def _program() -> str:
    """This installation's own command, by a path that needs no PATH."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    name = f"{_NAME}.exe" if sys.platform == "win32" else _NAME
    for folder in (sysconfig.get_path("scripts", scheme) for scheme in schemes):
        if program := shutil.which(os.path.join(folder, name)):
            return program
    raise ContextShrinkerError(
        f"The {_NAME} command is not installed for {sys.executable}. Install it with pip or uv."
    )


def _own_options(arguments: object) -> list[str]:
    """The options that the user gave us, on either side of `start` and after any launcher's."""
    words = list(map(str, arguments)) if isinstance(arguments, list) else []
    kept: list[str] = []
    for before, word in pairwise(["", *words]):
        if before in _OPTIONS_WITH_VALUE or word.partition("=")[0] in _OPTIONS:
            kept.append(word)
    return kept


def _with_option(options: list[str], name: str, value: Path | str) -> list[str]:
    if name in options[:-1]:
        at = options.index(name) + 1
        return [*options[:at], str(value), *options[at + 1 :]]
    return [*(each for each in options if each.partition("=")[0] != name), name, str(value)]


def _dig(value: Any, path: tuple[jsonc.Key, ...]) -> Any:
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
