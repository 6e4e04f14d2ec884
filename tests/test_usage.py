"""The history of questions, and the hook that adds the agent's own reads."""

import json
import subprocess
import sys
import time

import pytest

from contextshrinker.usage import hook
from contextshrinker.usage.history import history_folder, recent, record, summarize
from support import not_under_wine


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / "user"))


def note(root, tool="get_symbol", **fields):
    defaults = {"client": "cli", "arguments": {"name": "x"}, "seconds": 0.5, "tokens": 100}
    record(root, tool=tool, **defaults | fields)


def run_hook(root, event):
    command = [sys.executable, "-I", "-S", hook.__file__, history_folder(root)]
    data = event if isinstance(event, bytes) else json.dumps(event).encode()
    done = subprocess.run(command, input=data, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_savings_follow_the_measured_share_whatever_a_release_stored(tmp_path):
    note(tmp_path)
    (file,) = history_folder(tmp_path).iterdir()
    released = json.loads(file.read_text()) | {"source_bytes": 10**9}
    file.write_text(f"{file.read_text()}{json.dumps(released)}\n")
    summary = summarize(tmp_path)
    (row,) = summary.by_tool
    assert (row.key, row.calls, row.tokens) == ("get_symbol", 2, 200)
    assert f"{row.saved / (row.saved + row.tokens):.0%} fewer" in summary.method


def test_projects_and_days_are_kept_apart(tmp_path, monkeypatch):
    note(tmp_path / "a" / "app")
    note(tmp_path / "b" / "app")
    with monkeypatch.context() as patch:
        long_ago = time.time() - 40 * 86400
        patch.setattr(time, "time", lambda: long_ago)
        note(tmp_path / "a" / "app")
    assert summarize(tmp_path / "a" / "app").total.calls == 1
    assert len(summarize(tmp_path / "a" / "app", days=60).by_day) == 2
    assert summarize(None).total.calls == 2


def test_the_feed_gives_the_latest_events_in_order(tmp_path):
    for number in range(5):
        note(tmp_path, arguments={"query": f"é\n{number}\ud800", "path": ""})
    events = recent(tmp_path, limit=3)
    assert [event.arguments for event in events] == [f"query=é\n{n}?" for n in (2, 3, 4)]
    assert recent(tmp_path, since=events[-1].time) == []


@not_under_wine("Wine appends in two steps, where Windows takes one")
def test_many_processes_lose_no_event(tmp_path):
    script = (
        "import sys, pathlib; from contextshrinker.usage.history import record\n"
        "for _ in range(300): record(pathlib.Path(sys.argv[1]), tool='t', client='c',"
        " arguments={'q': 'x' * 500}, seconds=0, tokens=1)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert summarize(tmp_path).total.tokens == 900


def test_damaged_and_later_lines_are_passed_over(tmp_path):
    note(tmp_path)
    [file] = history_folder(tmp_path).iterdir()
    good = file.read_bytes()
    file.write_bytes(good + good.replace(b'"format": 1', b'"format": 2') + b"\xff\n" + good[:40])
    note(tmp_path)
    assert summarize(tmp_path).total.calls == 2


def test_a_history_that_cannot_be_written_fails_nothing(tmp_path):
    (tmp_path / "user").write_text("a file, where the folder should be")
    note(tmp_path)
    run_hook(tmp_path, {"tool_name": "Grep", "tool_input": {"pattern": "x"}, "tool_response": ""})
    assert summarize(tmp_path).total.calls == 0


def test_the_hook_counts_reads_and_searches_alone(tmp_path):
    for tool, given, response in [
        ("Read", {"file_path": "a.py"}, {"file": {"content": "x" * 400, "numLines": 9}}),
        ("Read", {"file_path": "a.png"}, {"type": "image", "file": {"base64": "x" * 4000}}),
        ("Bash", {"command": "cd src && rg secret | head"}, {"stdout": "x" * 80}),
        ("Bash", {"command": "pytest"}, {"stdout": "x" * 4000}),
    ]:
        run_hook(tmp_path, {"tool_name": tool, "tool_input": given, "tool_response": response})
    for nonsense in (b"", b"\xff", b"[]", b'{"tool_name": "Read"}'):
        run_hook(tmp_path, nonsense)
    summary = summarize(tmp_path)
    assert [(row.key, row.calls, row.tokens) for row in summary.agent] == [
        ("Bash", 1, 20),
        ("Read", 2, 100),
    ]
    assert summary.total.calls == 0
    assert "secret" not in str(recent(tmp_path))


@pytest.mark.slow
def test_the_command_counts_questions_across_a_reindex(repository, cli):
    root = repository({"a.py": "def run():\n    pass\n"})
    assert "No questions" in cli(root, "usage").stdout
    cli(root, "symbol", "run")
    cli(root, "--reindex", "symbol", "run")
    summary = json.loads(cli(root, "usage", "--json").stdout)
    assert [(row["key"], row["calls"]) for row in summary["by_tool"]] == [("get_symbol", 2)]
    assert summary["method"] in cli(root, "usage").stdout
