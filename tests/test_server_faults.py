"""A server that is missing, slow, crashing or talking nonsense costs only its own answers."""

import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from contextshrinker.core.lsp.answers import Answer, Definition, Failure, Site
from contextshrinker.core.lsp.pool import ServerPool
from contextshrinker.core.registry import installed
from servers import ask, eventually, fake_command, site, starts, write

SITES = [Site("a.py", line, 0) for line in range(1, 6)]


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", {"a.py": "run()\n" * 5})


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def pool_of(root, command, **options):
    return ServerPool(root, installed(), commands={"python": command}, **options)


def is_gone(start):
    """The server, its child and its sandbox."""
    for pid in start["pids"]:
        try:
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            pass
    return not Path(start["cwd"]).exists()


@pytest.mark.parametrize(
    ("mode", "answers", "reason"),
    [
        ("crashing", 2, "stopped unexpectedly: out of cheese"),
        ("babbling", 0, "does not speak the language server protocol"),
        ("nonsense", 0, "not a location"),
        ("refusing", 0, "no licence"),
        ("unable", 0, "cannot find definitions"),
    ],
)
def test_a_broken_server_is_one_failure_after_its_answers(root, log, mode, answers, reason):
    with pool_of(root, fake_command(mode, log)) as pool:
        *given, failure = ask(pool, root, "python", SITES)
        assert [answer.site for answer in given] == SITES[:answers]
        assert reason in failure.reason
        assert "languageServers.commands.python" in failure.remedy
        eventually(lambda: is_gone(starts(log)[0]))


def test_a_server_that_never_answers_fails_when_the_budget_ends(root, log):
    with pool_of(root, fake_command("deaf", log)) as pool:
        [failure] = ask(pool, root, "python", SITES, budget=0.2)
    assert "gave no answer in 0.2 s" in failure.reason


def test_stopping_keeps_the_answers_and_leaves_the_rest_unasked(root, log):
    stop, given = threading.Event(), []
    with pool_of(root, fake_command("stalling", log)) as pool:
        language = installed().languages["python"]
        for answer in pool.definitions(language, {"a.py": 1}, SITES, 120, stop):
            given.append(answer.site)
            if len(given) == 2:
                stop.set()
    assert given == SITES[:2]


def test_a_crash_keeps_an_answer_that_was_being_followed_up(root, log):
    write(root, {"a.py": "def run(): ...\nrun()\n"})
    with pool_of(root, fake_command("aliasing", log)) as pool:
        answer, failure = ask(pool, root, "python", SITES[1:2])
    assert answer == Answer(SITES[1], (Definition("a.py", 1, "run"),), is_partial=True)
    assert "out of cheese" in failure.reason


def test_an_error_reply_is_no_answer(root, log):
    with pool_of(root, fake_command("erring", log)) as pool:
        assert ask(pool, root, "python", SITES) == [Answer(each) for each in SITES]


def test_a_question_that_was_put_off_is_asked_again(root, log):
    with pool_of(root, fake_command("busy", log)) as pool:
        answers = ask(pool, root, "python", SITES)
    assert {answer.site for answer in answers if answer.definitions} == set(SITES)


def test_a_missing_program_is_named(root):
    with pool_of(root, ["no-such-server"]) as pool:
        [failure] = ask(pool, root, "python", SITES)
    assert failure.reason == "no-such-server was not found"


@pytest.mark.parametrize("program", ["server", "./server", "{root}/server"])
def test_a_program_in_the_repository_never_runs(root, log, monkeypatch, program):
    write(root, {"server": f"#!/bin/sh\necho > {log}\n"})
    (root / "server").chmod(0o755)
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", os.pathsep.join([str(root), ".", ""]))
    with pool_of(root, [program.format(root=root)]) as pool:
        [failure] = ask(pool, root, "python", SITES)
    assert isinstance(failure, Failure)
    assert not log.exists()


def test_a_server_learns_nothing_of_the_user_or_the_repository(root, log, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    with pool_of(root, fake_command("echo", log)) as pool:
        ask(pool, root, "python", SITES)
    [start] = starts(log)
    assert "OPENAI_API_KEY" not in start["environment"]
    assert start["environment"]["HOME"] == start["cwd"]
    assert str(root) not in str(start)


def test_no_sites_start_no_server(root, log):
    with pool_of(root, fake_command("echo", log)) as pool:
        assert ask(pool, root, "python", []) == []
    assert starts(log) == []


def test_a_server_is_reused_and_replaced_once_it_has_died(root, log):
    with pool_of(root, fake_command("crashing", log)) as pool:
        ask(pool, root, "python", SITES[:1])
        ask(pool, root, "python", SITES)
        assert len(starts(log)) == 1
        assert ask(pool, root, "python", SITES[:1])[0].definitions
        assert len(starts(log)) == 2


def test_an_idle_server_stops_and_starts_again_on_demand(root, log):
    with pool_of(root, fake_command("echo", log), idle_seconds=0.05) as pool:
        first = ask(pool, root, "python", SITES)
        eventually(lambda: is_gone(starts(log)[0]))
        assert ask(pool, root, "python", SITES) == first


def test_a_server_dies_with_a_parent_that_is_killed(root, log):
    script = f"""
from pathlib import Path
from contextshrinker.core.lsp.answers import Site
from contextshrinker.core.lsp.pool import ServerPool
from contextshrinker.core.registry import installed
commands = {{"python": {fake_command("deaf", log)!r}}}
pool = ServerPool(Path({str(root)!r}), installed(), commands=commands)
list(pool.definitions(installed().languages["python"], {{"a.py": 1}}, [Site("a.py", 1, 0)], 120))
"""
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        eventually(lambda: starts(log))
        parent.kill()
    eventually(lambda: is_gone(starts(log)[0]))


def test_positions_survive_any_text_and_file_name(tmp_path, log):
    generator = random.Random(4)
    files = {}
    for number in range(40):
        noise = "".join(generator.choices("aé漢😀\t \u2028\f", k=generator.randrange(12)))
        newline = generator.choice(["\n", "\r\n", "\r"])
        source = generator.choice(["", "\ufeff"]) + newline * (number % 3) + f"'{noise}'.größe()"
        files[f"d é/{number} #%41.py"] = source
    root = write(tmp_path / "project", files)
    sites = [site(root, path, "größe") for path in files]
    with pool_of(root, fake_command("echo", log)) as pool:
        answers = ask(pool, root, "python", sites)
    assert set(answers) == {Answer(at, (Definition(at.path, at.line, "größe"),)) for at in sites}
