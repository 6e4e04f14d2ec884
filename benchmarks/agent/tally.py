"""Count the right answers, steps and tokens (o200k_base) of some runs.

    python tally.py RUN... [--tasks]

An answer is right if it holds every `truth` of its task, and none of the lookalikes in `wrong`.
Each is `file::function` or `file:line`, and `|` parts its alternatives. The first reply is enough
if it holds each `shows`.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from rs_bpe.bpe import openai

count_tokens = openai.o200k_base().count


def holds(answer: str, truth: str) -> bool:
    for alternative in truth.split("|"):
        path, _, detail = alternative.replace("::", ":").partition(":")
        has_detail = re.search(rf"(?<!\w){re.escape(detail.rpartition('.')[2])}(?!\w)", answer)
        if path.rpartition("/")[2] in answer and (has_detail or not detail):
            return True
    return False


def score(task: dict[str, Any], entries: list[dict[str, str]]) -> tuple[bool, bool, int, int]:
    steps = [each for each in entries if "command" in each]
    answer = next((each["answer"] for each in reversed(entries) if "answer" in each), "")
    first = " ".join(steps[0]["output"].split()) if steps else ""
    return (
        all(holds(answer, truth) for truth in task["truth"])
        and not any(holds(answer, lookalike) for lookalike in task.get("wrong", ())),
        all(any(" ".join(text.split()) in first for text in shown) for shown in task["shows"]),
        len(steps),
        sum(count_tokens(each["command"]) + count_tokens(each["output"]) for each in steps),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--tasks", action="store_true", help="give a row for each task too")
    options = parser.parse_args()
    listed = json.loads(Path(__file__).with_name("tasks.json").read_text(encoding="utf-8"))
    tasks = {task["id"]: task for task in listed["tasks"]}
    print("| Run | Right | First reply enough | Steps | Tokens |\n|---|--:|--:|--:|--:|")
    for run in options.runs:
        asked = json.loads((run / "setup.json").read_text(encoding="utf-8"))["folders"]
        entries = defaultdict(list)
        for entry in map(json.loads, (run / "log.jsonl").read_bytes().splitlines()):
            entries[entry["task"]].append(entry)
        scores = {id: score(tasks[id], entries[id]) for id in asked}
        rows = {run.name: tuple(map(sum, zip(*scores.values(), strict=True)))}
        if options.tasks:
            rows |= {f"{id}, {tasks[id]['kind']}": row for id, row in scores.items()}
        for label, row in rows.items():
            print(f"| {label} | {' | '.join(f'{int(number):,}' for number in row)} |")


if __name__ == "__main__":
    main()
