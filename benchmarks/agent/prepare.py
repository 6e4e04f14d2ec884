"""Make the folder of one run, with the prompt to give a fresh agent.

    python prepare.py RUN CHECKOUTS ARM SPLIT [--bin DIR]

CHECKOUTS holds a folder for each repository of `tasks.json`, at its commit and without `.git`,
indexed by the arm's tool. `--bin` is the folder that holds that tool.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from contextshrinker.clients.guidance import GUIDANCE

HERE = Path(__file__).resolve().parent
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}
GUIDES = {
    "shell": "Use ripgrep (`rg`), `sed -n` and other ordinary commands.",
    "contextshrinker": f"Start each task with contextshrinker, then use anything.\n\n{GUIDANCE}",
    "codegraph": """Start each task with codegraph, and then use anything. It has indexed the code.

- `codegraph explore "QUESTION or NAMES"`: the relevant source and call paths in one reply
- `codegraph node NAME`: one symbol's source, with its callers and callees
- `codegraph query NAME`, `codegraph callers NAME`, `codegraph callees NAME`
- `codegraph impact NAME`, `codegraph affected FILE`: what a change reaches, and its tests""",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("arm", choices=list(GUIDES))
    parser.add_argument("split", help="of the tasks, such as tuning-1 or aside")
    parser.add_argument("--bin", default="")
    options = parser.parse_args()
    tasks = json.loads((HERE / "tasks.json").read_text(encoding="utf-8"))["tasks"]
    tasks = [task for task in tasks if task["split"] == options.split]
    kept = ("HOME", "CONTEXTSHRINKER_", "PYTHONPYCACHEPREFIX", "LANG")
    environment = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    environment |= NO_TELEMETRY
    environment["PATH"] = os.pathsep.join(filter(None, [options.bin, os.environ["PATH"]]))
    folders = {task["id"]: str(options.checkouts.resolve() / task["repository"]) for task in tasks}
    setup = {"arm": options.arm, "folders": folders, "environment": environment}
    options.run.mkdir(parents=True)
    (options.run / "setup.json").write_text(json.dumps(setup), encoding="utf-8")
    prompt = (HERE / "prompt.md").read_text(encoding="utf-8")
    prompt = prompt.format(
        step=f"{sys.executable} {HERE / 'step.py'} {options.run.resolve()}",
        guide=GUIDES[options.arm],
        tasks="\n".join(f"- {t['id']} ({t['repository']}): {t['ask']}" for t in tasks),
    )
    (options.run / "prompt.md").write_text(prompt, encoding="utf-8")


if __name__ == "__main__":
    main()
