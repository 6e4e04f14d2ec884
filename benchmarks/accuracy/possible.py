"""Count the calls that show as possible callers, after the first pass and after the servers."""

import argparse
import tempfile
import time
from pathlib import Path

from contextshrinker.core import Project

# Unproved calls of a name that production code of the same language declares.
POSSIBLE = """
MATCH (s:Symbol)-[:UNRESOLVED {role: 'call'}]->(n:Name)
WHERE EXISTS { MATCH (d:Symbol)-[:NAMED]->(n) WHERE d.language = s.language AND NOT d.is_test }
RETURN s.language, count(*)
"""


def measure(checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as db, Project(checkout, db) as project:
        project.index(quick=True)
        before = dict(project.query_graph(POSSIBLE).rows)
        start = time.perf_counter()
        status = project.index()
        seconds = time.perf_counter() - start
        after = dict(project.query_graph(POSSIBLE).rows)
    for language in sorted(before.keys() & status.second_pass.keys()):
        was, now = before[language], after.get(language, 0)
        print(f"| {checkout.name} | {language} | {was:,} | {now:,} | {1 - now / was:.0%} |", end="")
        print(f" {seconds:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+", help="with their dependencies installed")
    checkouts = parser.parse_args().checkouts
    print(f"| Application | Language | Before | After | Fall | Seconds |\n|---|---|{'--:|' * 4}")
    for checkout in checkouts:
        measure(checkout)


if __name__ == "__main__":
    main()
