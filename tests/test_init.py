"""`init` changes only its own part of other people's files, and can take it out again."""

import json
import os
import subprocess
import sys
import tomllib

import anyio
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from contextshrinker.cli import contextshrinker
from contextshrinker.clients import jsonc
from contextshrinker.clients.edits import Guidance
from contextshrinker.clients.guidance import VERSION_1
from contextshrinker.clients.table import CLIENTS
from contextshrinker.usage.history import summarize
from servers import snapshot, write
from support import commit, git

USUAL_PATH = os.environ["PATH"]
OTHER = '"github": {"command": "npx", "args": ["-y", "server"], "env": {"TOKEN": "s3cret"}}'
PLAIN = f'{{\n  "mcpServers": {{\n    {OTHER}\n  }}\n}}\n'
EXISTING = {
    "claude-code": PLAIN,
    "claude-desktop": '{"globalShortcut":"Ctrl+Space","preferences":{"menuBarEnabled":false}}',
    "cursor": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "antigravity": "",
    "windsurf": '{\n  "mcpServers": {}\n}',
    "trae": PLAIN,
    "codex": '# mine\nmodel = "o3"\n\n[mcp_servers.docs] # keep\ncommand = "docs"\n\n'
    "# about the sandbox\n[sandbox_workspace_write]\nnetwork_access = true\n",
    "vscode": f'{{\n\t// mine\n\t"servers": {{\n\t\t{OTHER} // keep\n\t}},\n\t"inputs": []\n}}\n',
    "gemini": f'{{\n    /* mine */\n    "theme": "Café",\n    "mcpServers": {{{OTHER}}}\n}}\n',
    "zed": '// Folder settings\n{\n  "languages": {\n    "Go": {"tab_size": 4,},\n  },\n}\n',
    "opencode": '{\n  "$schema": "https://opencode.ai/config.json", // mine\n  "mcp": {\n'
    "    // none yet\n  }\n}\n",
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    return write(tmp_path / "my prøject", {"a.py": "def run():\n    pass\n"})


def init(root, *arguments, status=0):
    result = CliRunner().invoke(contextshrinker, ["--workspace", str(root), "init", *arguments])
    assert result.exit_code == status, (result.output, result.exception)
    return result.output


def visible(root):
    return {path: data for path, data in snapshot(root).items() if "/.gitignore" not in path}


def place(root, name, text):
    file = CLIENTS[name].file(root)
    write(file.parent, {file.name: text})
    return file


def parse(file):
    text = file.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if file.suffix == ".toml" else jsonc.load(text)


def registered_command(file):
    keys = {"mcpServers", "servers", "context_servers", "mcp", "mcp_servers"}
    [servers] = [value for key, value in parse(file).items() if key in keys]
    [entry] = [value for key, value in servers.items() if key.startswith("contextshrinker")]
    return [entry["command"], *entry["args"]] if "args" in entry else entry["command"]


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(each in rest for each in part)


@pytest.mark.parametrize("name", CLIENTS)
def test_registering_only_adds_and_undoing_restores_every_byte(root, name):
    file = place(root, name, EXISTING[name])
    before = visible(root)
    init(root, "--client", name, "--yes")
    registered = file.read_bytes()
    assert is_subsequence(EXISTING[name].encode(), registered)
    assert "changed" not in init(root, "--client", name, "--yes")
    assert file.read_bytes() == registered
    init(root, "--client", name, "--undo", "--yes")
    assert file.read_bytes() == EXISTING[name].encode()
    assert visible(root) == before


@pytest.mark.parametrize("name", CLIENTS)
def test_undoing_leaves_nothing_though_the_entry_has_changed(root, tmp_path, name):
    before = visible(root)
    init(root, "--client", name, "--yes")
    init(root, "--client", name, "--yes", "--db", str(tmp_path / "elsewhere"))
    init(root, "--undo", "--yes")
    assert visible(root) == before
    assert not CLIENTS[name].file(root).exists()


@pytest.mark.parametrize("name", CLIENTS)
def test_undoing_keeps_what_was_edited_since(root, name):
    file = place(root, name, EXISTING[name])
    before = parse(file)
    init(root, "--client", name, "--yes")
    comment = "# later" if name == "codex" else "// later"
    file.write_bytes(file.read_bytes() + f"\n{comment}\n".encode())
    init(root, "--undo", "--yes")
    text = file.read_text(encoding="utf-8")
    assert "contextshrinker" not in text
    for words in ("later", "mine", "keep", "none yet", "about the sandbox"):
        assert text.count(words) == (EXISTING[name] + comment).count(words)
    assert {k: v for k, v in parse(file).items() if v} == {k: v for k, v in before.items() if v}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLIENTS)
def test_the_registered_command_answers_with_a_bare_path(root, name):
    from mcp import Client, StdioServerParameters

    file = place(root, name, EXISTING[name])
    init(root, "--client", name, "--yes", "--absolute")
    program, *arguments = registered_command(file)
    arguments = [word.replace("${workspaceFolder}", str(root)) for word in arguments]
    server = StdioServerParameters(
        command=program,
        args=arguments,
        cwd=root if CLIENTS[name].knows_project else root.anchor,
        env={key: value for key, value in os.environ.items() if key.startswith("CONTEXTSHRINKER")},
    )

    async def question():
        async with Client(server) as client:
            return await client.call_tool("get_symbol", {"name": "run"})

    assert "def run" in anyio.run(question).content[0].text
    init(root, "--undo", "--yes")
    assert file.read_bytes() == EXISTING[name].encode()


@pytest.fixture
def with_git(monkeypatch, root):
    monkeypatch.setenv("PATH", USUAL_PATH)


@pytest.mark.usefixtures("with_git")
@pytest.mark.parametrize("options", [[], ["--absolute"]])
def test_no_path_of_this_machine_reaches_a_commit(root, tmp_path, options):
    init(root, *(f"--client={name}" for name in CLIENTS), "--yes", *options)
    commit(root)
    committed = git(root, "show").decode()
    assert ('"command": "contextshrinker"' in committed) == (not options)
    assert tmp_path.name not in committed
    assert json.dumps(sys.prefix).strip('"') not in committed
    init(root, "--undo", "--yes")
    assert set(os.listdir(root)) == {"a.py", ".git", ".contextshrinker"}


@pytest.mark.usefixtures("with_git")
def test_a_tracked_file_loses_a_path_and_gains_none(root):
    old = {"type": "stdio", "command": "/home/ada/bin/contextshrinker", "args": ["start"]}
    file = place(root, "claude-code", json.dumps({"mcpServers": {"contextshrinker": old}}))
    commit(root)
    init(root, "--client", "claude-code", "--yes")
    assert "git tracks it" in init(root, "--client", "claude-code", "--yes", "--absolute", status=1)
    assert registered_command(file) == ["contextshrinker", "start"]


def test_a_command_that_clients_would_not_find_is_pointed_out(root):
    assert "init --absolute" in init(root, "--client", "zed", "--yes")
    assert "init --absolute" not in init(root, "--client", "zed", "--yes", "--absolute")


def test_codex_is_told_which_variables_to_pass_on(root):
    file = place(root, "codex", '[mcp_servers.contextshrinker]\nenv_vars = ["MINE"]\n')
    init(root, "--client", "codex", "--yes")
    listed = parse(file)["mcp_servers"]["contextshrinker"]["env_vars"]
    assert {"MINE", "OPENAI_API_KEY", "CONTEXTSHRINKER_HOME", "HTTPS_PROXY"} <= set(listed)


@pytest.mark.parametrize(
    ("theirs", "name", "guided"),
    [
        ("AGENTS.md", "claude-code", True),
        (".claude/CLAUDE.md", "claude-code", True),
        ("CLAUDE.md", "opencode", True),
        (".cursorrules", "zed", True),
        ("GEMINI.md", "zed", True),
        ("CLAUDE.md", "codex", False),  # an AGENTS.md would hide it from OpenCode and Zed
    ],
)
def test_guidance_never_hides_the_users_instructions(root, theirs, name, guided):
    write(root, {theirs: "Use tabs.\n"})
    init(root, "--client", name, "--yes")
    assert {path for path in visible(root) if path.endswith(".md")} <= {theirs}
    assert ("search_code" in (root / theirs).read_text()) == guided
    init(root, "--undo", "--yes")
    assert (root / theirs).read_text() == "Use tabs.\n"


def test_a_new_claude_file_imports_a_new_agents_file(root):
    for _ in range(2):
        init(root, "--client", "claude-code", "--client", "codex", "--yes")
        assert "@AGENTS.md" in (root / "CLAUDE.md").read_text().splitlines()
        write(root, {"AGENTS.md": "Use tabs.\n" + (root / "AGENTS.md").read_text()})


def test_a_file_of_ours_that_hides_the_users_is_taken_back(root):
    init(root, "--client", "claude-code", "--yes")
    write(root, {"AGENTS.md": "Use tabs.\n"})
    init(root, "--client", "claude-code", "--yes")
    assert not (root / "CLAUDE.md").exists()
    assert "search_code" in (root / "AGENTS.md").read_text()


def test_installed_clients_are_found(root, tmp_path):
    write(tmp_path / "home", {".claude/settings.json": "{}", ".codex/config.toml": ""})
    init(root, "--yes")
    assert set(visible(root)) == {
        *("a.py", ".csignore", ".contextshrinker/config.json"),
        *(".mcp.json", "CLAUDE.md", ".codex/config.toml", "AGENTS.md"),
    }
    init(root, "--undo", "--yes", "--client", "codex")
    assert ".csignore" in visible(root)
    init(root, "--undo", "--yes")
    assert set(visible(root)) == {"a.py"}
    assert "Nothing to undo" in init(root, "--undo", "--yes")


def test_nothing_is_written_without_consent(root, tmp_path):
    place(root, "cursor", PLAIN)
    before = snapshot(tmp_path)
    assert '"contextshrinker": {' in init(root, "--dry-run")
    assert "--yes" in init(root, status=2)
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_about_each_file(root):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\nn\ny\nn\n")
    code = "from contextshrinker.cli import main; main()"
    command = [sys.executable, "-c", code, "init", "--client", "zed"]
    subprocess.run(command, stdin=terminal, cwd=root, check=True, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert set(visible(root)) == {"a.py", ".zed/settings.json"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{"mcpServers": {'),
        ("cursor", "[]"),
        ("cursor", '{"mcpServers": []}'),
        ("cursor", '{"a": 1} /* never closed'),
        ("cursor", "[" * 100_000),
        ("cursor", "{}".encode("utf-16")),
        ("codex", "[mcp_servers"),
        ("codex", "mcp_servers = 3"),
        ("codex", "[a]\nb = 1\nb = 2\n"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_file_that_does_not_parse_is_left_alone_and_stops_no_other(root, name, text):
    file = place(root, name, text)
    before = file.read_bytes()
    output = init(root, "--client", name, "--client", "zed", "--yes", status=1)
    assert file.read_bytes() == before
    assert "left alone" in output
    assert '"start"' in output
    assert registered_command(root / ".zed/settings.json")
    init(root, "--undo", "--yes", "--client", "zed")


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers = { docs = { command = 'docs' } }\n",
        "mcp_servers.docs.command = 'docs'\nmodel = 'o3'\n",
        "[mcp_servers.docs]\r\ncommand = 'docs'\r\n[other]\r\n[mcp_servers.more]\r\ncommand = 'm'",
    ],
)
def test_every_way_to_write_a_toml_table_is_understood(root, text):
    file = place(root, "codex", text)
    init(root, "--client", "codex", "--yes")
    assert registered_command(file)[1] == "start"
    file.write_bytes(b"# later\n" + file.read_bytes())
    init(root, "--undo", "--yes")
    assert parse(file) == tomllib.loads(text)


def test_an_old_entry_is_mended_and_keeps_the_users_additions(root, tmp_path):
    old = {"command": "gone", "args": ["start", "--workspace", "/old", "--no-lsp"], "env": {"A": 1}}
    file = place(root, "cursor", json.dumps({"mcpServers": {"contextshrinker": old}}))
    file.chmod(0o600)
    before, mode = file.read_bytes(), file.stat().st_mode
    init(root, "--client", "cursor", "--yes")
    assert registered_command(file)[1:] == [
        "start",
        "--workspace",
        "${workspaceFolder}",
        "--no-lsp",
    ]
    assert parse(file)["mcpServers"]["contextshrinker"]["env"] == {"A": 1}
    assert file.stat().st_mode == mode
    assert list(snapshot(tmp_path / "user/data/backups").values()) == [before]


def test_the_users_options_survive_wherever_they_stood(root):
    arguments = [
        "--from",
        "x",
        "contextshrinker",
        "--db",
        "/fast",
        "--workspace",
        "api",
        "--no-lsp",
    ]
    old = {"mcpServers": {"contextshrinker": {"command": "uvx", "args": arguments}}}
    file = place(root, "claude-code", json.dumps(old))
    init(root, "--client", "claude-code", "--yes")
    assert registered_command(file)[1:] == ["start", *arguments[3:]]


def test_the_server_is_registered_with_the_index_folder_that_init_was_given(root, tmp_path):
    for name in ("first", "second"):
        init(root, "--client", "vscode", "--yes", "--db", str(tmp_path / name))
    registered = registered_command(CLIENTS["vscode"].file(root))
    assert registered[1:] == ["start", "--db", str((tmp_path / "second").resolve())]


def test_undoing_ignores_a_broken_file_that_does_not_name_us(root):
    place(root, "cursor", "{broken")
    write(root, {".claude/settings.local.json": "{broken"})
    assert "Nothing to undo" in init(root, "--undo", "--yes")


def test_a_per_user_file_has_one_entry_for_each_project(root, tmp_path):
    namesake = write(tmp_path / "elsewhere" / root.name, {"b.py": ""})
    for project in (root, namesake):
        init(project, "--client", "claude-desktop", "--yes")
    init(root, "--undo", "--yes")
    assert registered_command(CLIENTS["claude-desktop"].file(root))[-1] == str(namesake)


def test_opencode_2_keeps_its_own_layout(root):
    write(root, {"opencode.jsonc": '{"mcp": {"servers": {}}}'})
    init(root, "--client", "opencode", "--yes")
    assert list(parse(root / "opencode.jsonc")["mcp"]["servers"]) == ["contextshrinker"]


def test_nothing_is_written_through_a_link_that_leaves_the_project(root, tmp_path):
    outside = write(tmp_path / "outside", {"notes.md": "mine\n"})
    (root / "AGENTS.md").symlink_to(outside / "notes.md")
    (root / ".cursor").symlink_to(outside)
    (root / ".contextshrinker").symlink_to(outside)
    assert init(root, "--client", "cursor", "--yes", status=1).count("is a link") == 3
    assert snapshot(outside) == {"notes.md": b"mine\n"}


def test_guidance_is_written_once_and_keeps_what_others_put_in_it(root):
    write(root, {"AGENTS.md": "# Rules\r\n"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    init(root, "--client", "claude-code", "--client", "zed", "--yes", "--no-guidance")
    assert (root / "AGENTS.md").read_bytes() == b"# Rules\r\n"
    init(root, "--client", "claude-code", "--client", "zed", "--yes")
    text = (root / "CLAUDE.md").read_bytes()
    assert text.count(b"contextshrinker symbol NAME") == 1
    write(root, {"AGENTS.md": text.replace(b"\n- ", b"\nTheirs.\r\n- ", 1)})
    write(root, {".csignore": "mine/\n"})
    init(root, "--client", "zed", "--yes")
    init(root, "--undo", "--yes")
    assert (root / "CLAUDE.md").is_symlink()
    assert (root / "AGENTS.md").read_bytes() == b"# Rules\r\n\r\nTheirs.\r\n"
    assert (root / ".csignore").read_text() == "mine/\n"


def test_the_hook_is_registered_beside_others_and_runs(root):
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "ruff format"}]}
    file = root / ".claude/settings.local.json"
    write(file.parent, {file.name: json.dumps({"hooks": {"PostToolUse": [theirs]}})})
    for _ in range(2):
        init(root, "--hook", "--yes")
    kept, ours = parse(file)["hooks"]["PostToolUse"]
    event = {"tool_name": "Grep", "tool_input": {"pattern": "x"}, "tool_response": "four" * 5}
    [hook] = ours["hooks"]
    command = [hook["command"], *hook["args"]] if "args" in hook else hook["command"]
    subprocess.run(
        command, shell="args" not in hook, input=json.dumps(event), text=True, check=True
    )
    assert (kept, summarize(root).agent[0].tokens) == (theirs, 5)
    file.write_text(file.read_text() + "\n")
    init(root, "--undo", "--yes")
    assert parse(file) == {"hooks": {"PostToolUse": [theirs]}}


TRICKY = st.text('ab"\\/*,}] é', max_size=4)
GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // a, "b }\n', "/* , } */"])
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | TRICKY,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TRICKY, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.dictionaries(TRICKY, VALUES, max_size=3), VALUES, st.data())
def test_jsonc_edits_change_one_value_and_no_comment(document, value, data):
    def gap():
        return data.draw(GAPS)

    members = [f"{gap()}{json.dumps(k)}:{json.dumps(v)}{gap()}" for k, v in document.items()]
    comma = "," if members and data.draw(st.booleans()) else ""
    text = f"{gap()}{{{','.join(members)}{comma}{gap()}}}{gap()}"
    added = jsonc.put(text, ("servers", "ours"), value)
    assert jsonc.load(added) == {**document, "servers": {"ours": value}}
    assert is_subsequence(text, added)
    for key in (*document, "servers"):
        removed = jsonc.remove(added, (key,))
        assert jsonc.load(removed) == {k: v for k, v in jsonc.load(added).items() if k != key}
        for comment in ('// a, "b }', "/* , } */"):
            assert removed.count(comment) == text.count(comment)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_guidance_of_format_version_1_is_upgraded_and_can_be_taken_out(newline):
    block = f"<!-- contextshrinker:begin -->\n{VERSION_1}\n<!-- contextshrinker:end -->\n"
    own, stored = (text.replace("\n", newline) for text in ("# Ours\n", f"# Ours\n\n{block}"))
    assert Guidance().remove(stored) == own
    assert Guidance().add(stored) == Guidance().add(own)


def test_guidance_is_taken_out_whole_from_a_file_that_was_edited_since():
    assert Guidance().remove(Guidance().add("# Ours\n") + "Use tabs.\n") == "# Ours\nUse tabs.\n"


def test_a_file_of_format_version_1_that_hides_the_users_is_deleted(root):
    block = f"<!-- contextshrinker:begin -->\n{VERSION_1}\n<!-- contextshrinker:end -->\n"
    write(root, {"CLAUDE.md": block, "AGENTS.md": "Use tabs.\n"})
    init(root, "--client", "claude-code", "--yes")
    assert not (root / "CLAUDE.md").exists()
