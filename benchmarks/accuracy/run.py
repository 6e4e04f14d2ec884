"""Index each corpus that has a truth file, and print its call and inheritance scores."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from score import Truth, score

COLUMNS = "Corpus|Precision|Recall|Recall of checked|Wrong|Unjudged|Inheritance F1|Seconds"
COLUMNS += "|Precision without frameworks' edges"
WRITTEN = "static", "super", "lsp"  # the evidence of a call that the source spells out


def measure(corpus: Path, truth: Path, *, quick: bool) -> list[object]:
    with tempfile.TemporaryDirectory() as db:
        command = [sys.executable, "-m", "contextshrinker", "--workspace", corpus, "--db", db]
        start = time.perf_counter()
        subprocess.run([*command, "index", *["--quick"] * quick], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        exported = subprocess.check_output([*command, "export", "edges"], encoding="utf-8")
    edges, known = [json.loads(line) for line in exported.splitlines()], Truth(str(truth))
    result = score(known, edges)
    written = score(known, [edge for edge in edges if edge["evidence"] in WRITTEN])["calls"]
    calls, (found, checked) = result["calls"], result["calls"]["found_of_checked"]
    rates = [f"{rate:.2%}" for rate in (calls["precision"], calls["recall"], found / checked)]
    inheritance = f"{result['inheritance']['f1'] or 0:.1%}"
    counts = calls["wrong"], calls["unjudged"]
    return [
        corpus.name,
        *rates,
        *counts,
        inheritance,
        f"{seconds:.1f}",
        f"{written['precision']:.2%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with one checkout for each corpus")
    parser.add_argument("truth", type=Path, help="a folder of NAME.json.gz, made by the oracles")
    parser.add_argument("names", nargs="*", help="only these corpora")
    parser.add_argument("--second-pass", action="store_true", help="ask language servers too")
    arguments = parser.parse_args()
    print(f"| {COLUMNS.replace('|', ' | ')} |\n|---|{'--:|' * COLUMNS.count('|')}")
    for truth in sorted(arguments.truth.glob("*.json.gz")):
        name = truth.name.removesuffix(".json.gz")
        if name in arguments.names or not arguments.names:
            row = measure(arguments.corpora / name, truth, quick=not arguments.second_pass)
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
