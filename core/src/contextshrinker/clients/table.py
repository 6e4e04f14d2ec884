"""The MCP clients that `init` knows: how each is recognised, and where it lists its servers."""

import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

import platformdirs
from attrs import field, frozen

_APPS = "<apps>/"  # where desktop programs keep their settings
AGENTS = "AGENTS.md"


@frozen(kw_only=True)
class Client:
    """Paths are in the project, unless they start with `~/` or `<apps>/`."""

    name: str
    title: str
    files: tuple[str, ...]
    """The first that exists is edited; if none does, the first is made."""
    keys: tuple[tuple[str, ...], ...] = (("mcpServers",),)
    """Where the servers are listed: the first that exists, or else the last."""
    signs: tuple[str, ...]
    program: str = ""
    fields: Mapping[str, object] = field(factory=dict)
    knows_project: bool = False
    """It starts servers in the project, so the entry also serves a worktree or a moved folder."""
    project_variable: str = ""
    """Otherwise, what it replaces with the project's path."""
    passed_variables: tuple[str, ...] = ()
    """Of the environment, for a client that gives a server only those that are listed."""
    command_is_list: bool = False
    allows_spaces: bool = True
    guidance: str = AGENTS
    instructions: tuple[str, ...] = (AGENTS,)
    """It reads only the first of these that exists. `guidance` is the one to make."""
    note: str = ""

    def is_present(self, root: Path) -> bool:
        signs = (locate(each, root) for each in (*self.files, *self.signs))
        return any(map(Path.exists, signs)) or bool(self.program and shutil.which(self.program))

    def file(self, root: Path) -> Path:
        paths = [locate(each, root) for each in self.files]
        return next(filter(Path.exists, paths), paths[0])

    @property
    def is_per_user(self) -> bool:
        return self.files[0].startswith(("~/", _APPS))


def locate(path: str, root: Path) -> Path:
    if path.startswith(_APPS):
        return _application_file(path.removeprefix(_APPS))
    return root / Path(path).expanduser()


def _application_file(path: str) -> Path:
    if sys.platform == "darwin":  # where platformdirs follows XDG_CONFIG_HOME, and no app does
        return Path.home() / "Library/Application Support" / path
    folder = platformdirs.user_config_path(roaming=True)
    if sys.platform == "win32":  # an app from an MSIX package has a folder of its own
        packages = platformdirs.user_data_path() / "Packages"
        folder = next(packages.glob(f"{path.partition('/')[0]}_*/LocalCache/Roaming"), folder)
    return folder / path


_VARIABLES_WE_READ = """
    CONTEXTSHRINKER_HOME CONTEXTSHRINKER_EMBEDDINGS OPENAI_API_KEY HF_ENDPOINT CONDA_CHANNEL_ALIAS
    npm_config_registry HTTPS_PROXY https_proxy NO_PROXY no_proxy SSL_CERT_FILE
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
"""


_CLIENTS = (
    Client(
        name="claude-code",
        title="Claude Code",
        files=(".mcp.json",),
        signs=("~/.claude", ".claude"),
        program="claude",
        fields={"type": "stdio"},
        knows_project=True,
        guidance="CLAUDE.md",
        instructions=("CLAUDE.md", ".claude/CLAUDE.md", AGENTS),
        note="Approve the server when Claude Code next starts.",
    ),
    Client(
        name="claude-desktop",
        title="Claude Desktop",
        files=("<apps>/Claude/claude_desktop_config.json",),
        signs=("<apps>/Claude",),
        guidance="",
        instructions=(),
        note="Quit Claude Desktop and open it again.",
    ),
    Client(
        name="cursor",
        title="Cursor",
        files=(".cursor/mcp.json",),
        signs=("~/.cursor", ".cursor"),
        program="cursor",
        project_variable="${workspaceFolder}",
    ),
    Client(
        name="antigravity",
        title="Antigravity",
        files=(".agents/mcp_config.json",),
        signs=("~/.gemini/antigravity", "~/.gemini/antigravity-cli", "~/.antigravity"),
        program="agy",
        note="If Antigravity does not list it, copy the entry to ~/.gemini/config/mcp_config.json.",
    ),
    Client(
        name="windsurf",
        title="Windsurf",
        files=(".devin/mcp_config.json",),
        signs=("~/.codeium/windsurf", "~/.config/devin", "<apps>/devin", ".devin", ".windsurf"),
        program="windsurf",
        note="For Windsurf's Cascade agent, copy the entry to ~/.codeium/windsurf/mcp_config.json.",
    ),
    Client(
        name="trae",
        title="Trae",
        files=(".trae/mcp.json",),
        signs=("<apps>/Trae", "~/.trae", ".trae"),
        program="trae",
        allows_spaces=False,
        note="Turn on project-level MCP in Trae's settings.",
    ),
    Client(
        name="codex",
        title="Codex",
        files=(".codex/config.toml",),
        keys=(("mcp_servers",),),
        signs=("~/.codex", ".codex"),
        program="codex",
        passed_variables=tuple(_VARIABLES_WE_READ.split()),
        instructions=("AGENTS.override.md", AGENTS),
        knows_project=True,
        note="Codex reads this file only in a project that you have marked as trusted.",
    ),
    Client(
        name="vscode",
        title="VS Code",
        files=(".vscode/mcp.json",),
        keys=(("servers",),),
        signs=("<apps>/Code", "~/.vscode", "~/.vscode-server"),
        program="code",
        fields={"type": "stdio"},
        knows_project=True,
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        files=(".gemini/settings.json",),
        signs=("~/.gemini/settings.json",),
        program="gemini",
        knows_project=True,
        guidance="GEMINI.md",
        instructions=("GEMINI.md",),
        note="Gemini CLI starts the server only in a folder that you have marked as trusted.",
    ),
    Client(
        name="zed",
        title="Zed",
        files=(".zed/settings.json",),
        keys=(("context_servers",),),
        signs=("~/.config/zed", "<apps>/Zed"),
        program="zed",
        instructions=(
            *(".rules", ".cursorrules", ".windsurfrules", ".clinerules"),
            *(".github/copilot-instructions.md", "AGENT.md", AGENTS, "CLAUDE.md", "GEMINI.md"),
        ),
        knows_project=True,
    ),
    Client(
        name="opencode",
        title="OpenCode",
        files=("opencode.json", "opencode.jsonc"),
        keys=(("mcp", "servers"), ("mcp",)),  # version 2 reads both
        signs=("~/.config/opencode", ".opencode"),
        program="opencode",
        instructions=(AGENTS, "CLAUDE.md"),
        fields={"type": "local"},
        knows_project=True,
        command_is_list=True,
    ),
)
CLIENTS = {client.name: client for client in _CLIENTS}
