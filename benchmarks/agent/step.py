"""Run one shell call of the agent under test in a task's repository, and log what it cost.

    python step.py RUN TASK COMMAND...
    python step.py RUN TASK --answer TEXT

RUN is a folder that `prepare.py` has made.
"""

import json
import subprocess
import sys
from pathlib import Path


def main() -> None:
    run, task, *words = sys.argv[1:]
    setup = json.loads(Path(run, "setup.json").read_text(encoding="utf-8"))
    if words[0] == "--answer":
        entry = {"answer": " ".join(words[1:])}
    else:
        command = " ".join(words)
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=setup["folders"][task],
            env=setup["environment"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        entry = {"command": command, "output": done.stdout.decode(errors="replace")[:30_000]}
        print(entry["output"], end="")
    with Path(run, "log.jsonl").open("a", encoding="utf-8") as log:
        log.write(json.dumps({"task": task, **entry}) + "\n")


if __name__ == "__main__":
    main()
