import os
import random
import shutil
import threading
import time

import msgspec
import pytest

import support
from contextshrinker.core.errors import ContextShrinkerError, UnreadableFileError
from contextshrinker.core.registry import installed
from contextshrinker.core.workspace.folders import project_dir
from contextshrinker.core.workspace.git import GitError, resolve_revision, run_git
from contextshrinker.core.workspace.kinds import read_source
from contextshrinker.core.workspace.root import find_root, relative_path, sibling_worktrees
from contextshrinker.core.workspace.scan import Scan, explain, scan
from contextshrinker.core.workspace.settings import CONFIG, DEFAULT_CONFIG, Settings, load_settings
from contextshrinker.core.workspace.watch import Watcher


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("CLAUDE_PROJECT_DIR", "CONTEXTSHRINKER_EMBEDDINGS"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "home").mkdir()
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


def write(root, files):
    for path, text in (files if isinstance(files, dict) else dict.fromkeys(files, "x")).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def git(root, *arguments):
    return support.git(root, *arguments).decode()


def commit(root):
    git(root, "init")
    git(root, "add", "-A")
    git(root, "commit", "-m", "all")


def listed(root, previous=None):
    return set(scan(root, installed(), previous).files)


def settled(root, state=None):
    while (again := scan(root, installed(), state)) is not state:
        state = again
        time.sleep(0.01)
    return state


def test_root_is_the_option_then_the_variable_then_the_enclosing_project(root, monkeypatch):
    write(root, ["a/b/c.py", "other/d.py", ".git/HEAD"])
    monkeypatch.chdir(root / "a/b")
    assert find_root() == root
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(root / "other"))
    assert find_root() == root
    write(root, {f"other/{CONFIG}": "{}"})
    assert find_root() == root / "other"
    assert find_root("..") == root / "a"


@pytest.mark.parametrize("sign", [".git/HEAD", "pyproject.toml", ".contextshrinker/db/index"])
def test_an_index_left_in_a_subfolder_does_not_shrink_the_workspace(root, monkeypatch, sign):
    write(root, [sign, "pkg/.contextshrinker/db/index", "pkg/package.json"])
    monkeypatch.chdir(root / "pkg")
    assert find_root() == root


def test_a_name_is_found_however_its_accents_are_stored(root):
    write(root, ["re\u0301sume\u0301.py"])
    assert relative_path(root, "r\u00e9sum\u00e9.py") == "re\u0301sume\u0301.py"


@pytest.mark.parametrize(
    "pattern",
    ["[[:digit:]]*", "[[:upper:]]*", "[\\]]*", "***/b", "a\\  ", "a\t", "?", "??", "[![:alpha:]]a"],
)
def test_odd_patterns_agree_with_git(root, pattern):
    write(root, ["1a", "Aa", "]a", "x/y/b", "a ", "a\t", "a", "é", "ab"])
    write(root, {".gitignore": pattern})
    git(root, "init")
    kept = git(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0")
    assert listed(root) == set(kept) - {""}


def test_an_environment_made_among_tracked_source_does_not_hide_it(root):
    write(root, ["backend/app.py"])
    commit(root)
    write(root, ["backend/pyvenv.cfg", "backend/new.py", "env/pyvenv.cfg", "env/lib/x.py"])
    assert listed(root) == {"backend/app.py", "backend/new.py", "backend/pyvenv.cfg"}


@pytest.mark.parametrize("folder", ["~", "/", "no/such/folder", __file__])
def test_what_is_no_project_is_refused(root, folder):
    with pytest.raises(ContextShrinkerError, match="--workspace"):
        find_root(folder)


def test_paths_stay_inside_the_workspace(root):
    assert relative_path(root, str(root / "a/../b.py")) == relative_path(root, "./b.py") == "b.py"
    assert relative_path(root, ".") == ""
    with pytest.raises(ContextShrinkerError, match="outside"):
        relative_path(root, "../home")


NAMES = ["a", "b", "é c", "ab"]
GLOBS = [*NAMES, "*", "**", "a*", "?", "[ab]", "[!a]", "*.rb", "a.rb", "b.*"]


def random_path(rng):
    return "/".join(rng.choices(NAMES, k=rng.randint(1, 3)))


def random_rules(rng):
    return "\n".join(
        rng.choice(["", "", "!"])
        + rng.choice(["", "", "/"])
        + "/".join(rng.choices(GLOBS, k=rng.choice([1, 1, 2, 3])))
        + rng.choice(["", "", "/"])
        for _ in range(rng.randint(1, 5))
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_filter_agrees_with_git(root, seed):
    rng = random.Random(seed)
    paths = sorted({random_path(rng) + ".rb" for _ in range(40)})
    write(root, [*paths, "a/a.rb"])
    git(root, "init")
    git(root, "add", *rng.sample(paths, 4))
    for file in (".gitignore", "a/.gitignore", "b/a/.gitignore", ".git/info/exclude"):
        write(root, {file: random_rules(rng)})
    kept = git(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0")
    expected = set(kept) - {""}
    assert listed(root) == expected
    for path in rng.sample(paths, 2):
        assert explain(root, installed(), path).included == (path in expected)


@pytest.mark.parametrize("seed", range(10))
def test_a_rescan_equals_a_fresh_scan(root, seed):
    rng = random.Random(seed)
    write(root, [random_path(rng) + ".rb" for _ in range(20)])
    state = settled(root)
    for step in range(30):
        path, other = random_path(rng), random_path(rng)
        try:
            match rng.randrange(9):
                case 0:
                    shutil.rmtree(root / path)
                case 1 | 2:
                    os.rename(root / path, root / other)
                case 3:
                    os.remove(root / f"{path}.rb")
                case 4:
                    write(root, {f"{path}/.gitignore": random_rules(rng)})
                case 5:
                    write(root, [f"{path}/{rng.choice(['pyvenv.cfg', 'node_modules/a.js'])}"])
                case 6:
                    os.rename(root / path, root / f"moved{step}")
                    os.symlink(root / f"moved{step}", root / path)
                case _:
                    write(root, [f"{path}.rb", f"{other}/secrets.yml"])
        except OSError:
            continue
        stored = msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=Scan)
        state = settled(root, stored) if step % 5 == 0 else scan(root, installed(), stored)
        fresh = scan(root, installed())
        assert state.files.keys() == fresh.files.keys()
        assert state.folders.keys() == fresh.folders.keys()
        assert (state.skipped, state.ignored) == (fresh.skipped, fresh.ignored)


def test_every_write_is_noticed_however_soon_it_follows(root):
    write(root, ["a.rb", "b.rb"])
    state = settled(root)
    assert scan(root, installed(), state) is state
    for number in range(100):
        write(root, {"a.rb": str(number % 10)})
        if os.name != "nt":  # which keeps no time of the last change, apart from this one
            os.utime(root / "a.rb", ns=(1, 1))
        old, state = state, scan(root, installed(), state)
        assert state.changed_since(old) == {"a.rb"}


def test_changed_rules_and_newly_tracked_files_are_noticed(root):
    write(root, {"a.rb": "", "b.rb": "", "c.bin": "", "out/d.rb": "", ".gitignore": "out"})
    commit(root)
    state = settled(root)
    git(root, "add", "-f", "out/d.rb")
    assert listed(root, state) == {".gitignore", "a.rb", "b.rb", "out/d.rb"}
    state = settled(root, state)
    write(root, {CONFIG: '{"ignore": ["a.rb"], "extensions": ["bin"]}'})
    assert listed(root, state) == {".gitignore", "b.rb", "c.bin", "out/d.rb"}


def test_defaults_skip_dependencies_and_rules_bring_them_back(root):
    kept = ["build/make.rb", "shop/vendor/model.rb", "src/secrets.rb"]
    out = ["node_modules/a/i.js", "node_modules/b/i.js", "env/pyvenv.cfg", "env/x.rb", "a.min.js"]
    write(root, [*kept, *out, "dist/a.js", "config/secrets.yml", "logo.png"])
    assert listed(root) == set(kept)
    assert "node_modules/" in explain(root, installed(), out[0]).reason
    assert "virtual environment" in explain(root, installed(), "env/x.rb").reason
    assert "binary" in explain(root, installed(), "logo.png").reason
    write(root, {".csignore": "\ufeff!node_modules/a/\r\nbuild/\r\n!config/secrets.yml\r\n"})
    assert listed(root) == {*kept[1:], out[0], ".csignore"}
    assert ".csignore, line 2" in explain(root, installed(), kept[0]).reason
    assert "secrets" in explain(root, installed(), "config/secrets.yml").reason


def test_links_are_reported_and_never_read(root):
    write(root.parent, ["outside/a.rb"])
    (root / "folder").symlink_to(root.parent / "outside")
    (root / "file.rb").symlink_to(root.parent / "outside/a.rb")
    (root / "loop").symlink_to(root)
    state = scan(root, installed())
    assert (state.files, set(state.skipped)) == ({}, {"folder", "file.rb", "loop"})
    assert "link" in explain(root, installed(), "folder/a.rb").reason
    (root / ".contextshrinker").symlink_to(root.parent / "outside")
    with pytest.raises(ContextShrinkerError, match="link"):
        project_dir(root)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.rb", "x\n" * 2_000_001, "limit"),
        ("a.ts", "\0\1" * 50, "binary"),
        ("a.js", "f();" * 9000, "minified"),
        ("a.json", '{"k": "-----BEGIN PRIVATE KEY-----"}', "private key"),
    ],
    ids=range(4),
)
def test_contents_can_rule_a_file_out(root, name, text, reason):
    write(root, {name: text})
    with pytest.raises(UnreadableFileError, match=reason):
        read_source(root, name)
    assert reason in explain(root, installed(), name).reason


def test_nested_repositories_are_in_and_worktrees_are_out(root):
    write(root, {"a.rb": "", ".gitignore": "gen.rb\n"})
    commit(root)
    git(root, "worktree", "add", "trees/one")
    write(root, {"inner/gen.rb": "", "inner/b.rb": "", "inner/.gitignore": "b.rb"})
    git(root / "inner", "init")
    assert listed(root) == {"a.rb", ".gitignore", "inner/gen.rb", "inner/.gitignore"}
    assert listed(root / "trees/one") == {"a.rb", ".gitignore"}
    assert sibling_worktrees(root / "trees/one") == [root]
    assert sibling_worktrees(root) == [root / "trees/one"]


def test_a_workspace_inside_a_checkout_keeps_its_rules_unless_it_is_ignored(root):
    write(root, ["app/web/a.rb", "app/web/gen.rb", "tmp/x/gen.rb"])
    write(root, {".gitignore": "gen.rb\n/tmp\n"})
    commit(root)
    assert listed(root / "app/web") == {"a.rb"}
    assert listed(root / "tmp/x") == {"gen.rb"}


def test_ignore_files_apply_when_git_is_not_installed(root, monkeypatch):
    write(root, {"a.rb": "", "b.rb": "", ".gitignore": "b.rb"})
    commit(root)
    monkeypatch.setenv("PATH", "")
    assert listed(root) == {"a.rb", ".gitignore"}


def test_outside_git_an_ignored_manifest_is_still_read(root):
    write(root, ["package.json", "a.js", "out/package.json"])
    write(root, {".gitignore": "package.json\na.js\nout\n"})
    assert listed(root) == {"package.json", ".gitignore"}
    git(root, "init")
    assert listed(root) == {".gitignore"}


def test_our_folder_leaves_git_status_clean(root):
    git(root, "init")
    write(project_dir(root), ["db/index"])
    assert git(root, "status", "--porcelain") == ""


def test_git_runs_nothing_that_the_repository_names(root):
    write(root, {"a.rb": "one\n", ".gitattributes": "*.rb filter=x=y diff=x\n"})
    commit(root)
    marker = root / "ran"
    for key in ("core.fsmonitor", "filter.x=y.clean", "diff.x.textconv", "diff.external"):
        git(root, "config", key, f"touch '{marker}'; cat")
    write(root, {"a.rb": "two\n"})
    assert b"+two" in run_git(root, "diff", resolve_revision(root, "HEAD"))
    assert listed(root) == {"a.rb", ".gitattributes"}
    assert not marker.exists()
    with pytest.raises(GitError, match="Cannot find the commit"):
        resolve_revision(root, "--output=x")


def test_settings_read_alike_with_a_bom_and_crlf(root):
    write(root, {CONFIG: "\ufeff" + DEFAULT_CONFIG.replace("\n", "\r\n")})
    assert load_settings(root) == Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"search": {\n"topK": 5,\n}}', r"line \d: not valid JSON"),
        ('{"ignore": ["topK"],\n"search": {\n"topK": "5"}}', "line 3: Expected `int`"),
        ('{\n\n"serch": {}}', "line 3: .*unknown field `serch`"),
        ('{"ignore": [\n"a",\n3]}', "line 3: Expected `str`"),
        ('{\n"embeddings": {"provider": "olama"}}', "line 2: .*olama"),
        ('{\n"contextual": {"enabled": true}}', "line 2: `model`"),
    ],
)
def test_malformed_settings_name_the_file_line_and_cause(root, text, message):
    write(root, {CONFIG: text})
    with pytest.raises(ContextShrinkerError, match=rf"config\.json, {message}"):
        scan(root, installed())


@support.not_under_wine("Wine reports no change in a folder that was there before")
def test_the_watcher_reports_kept_folders_only(root):
    write(root, ["web/src/a.js", "web/node_modules/b/i.js"])
    called = threading.Event()
    watcher = Watcher(root, called.set, delay=0.01)
    try:
        watcher.follow(scan(root, installed()))
        write(root, ["web/node_modules/b/new.js"])
        assert not called.wait(0.2)
        write(root, {"web/src/a.js": "changed"})
        assert called.wait(60)
    finally:
        watcher.close()


def test_a_file_that_is_known_by_its_content_names_its_plugin(tmp_path):
    write(tmp_path, {"deploy.sh": "#!/bin/sh\nship() { :; }\n"})
    assert explain(tmp_path, installed(), "deploy.sh").reason.startswith("read by the ")
