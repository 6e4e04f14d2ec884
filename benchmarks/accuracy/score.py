#!/usr/bin/env python3
"""Score a tool's call graph against an oracle's truth file. README.md gives formats and rules."""

from __future__ import annotations

import argparse
import gzip
import json
import random
import re
import sys
from collections import Counter, defaultdict
from typing import Any, NamedTuple

Edge = tuple[int, int]  # (from, to): declaration indexes; ~file stands for a file's top level
CALLABLE = {"function", "method", "constructor"}
TYPES = {"class", "interface", "type"}


class Decl(NamedTuple):
    file: int
    name: str
    line: int
    start: int
    end: int
    kind: str
    nested: int


def closure(links: dict[Any, set[Any]], start: Any) -> set[Any]:
    seen: set[Any] = set()
    todo = [start]
    while todo:
        fresh = links.get(todo.pop(), set()) - seen
        seen |= fresh
        todo += fresh
    return seen


class Truth:
    def __init__(self, path: str) -> None:
        with gzip.open(path, "rt", encoding="utf-8") as stream:
            self.raw = raw = json.load(stream)
        self.files: list[str] = raw["files"]
        self.file_ids = {name: i for i, name in enumerate(self.files)}
        self.decls = [Decl(*row) for row in raw["decls"]]
        self.in_file: dict[int, list[int]] = defaultdict(list)  # widest first
        self.owner: dict[tuple[int, int], int] = {}  # (file, line) -> outermost function
        for i, d in sorted(enumerate(self.decls), key=lambda p: p[1].start - p[1].end):
            self.in_file[d.file].append(i)
            if d.kind in CALLABLE and not d.nested:
                for line in range(d.start, d.end + 1):
                    self.owner.setdefault((d.file, line), i)
        self.bases: dict[int, set[int | str]] = defaultdict(set)
        for method, base in raw["overrides"]:
            self.bases[method].add(base)
        self.calls: dict[Edge, int] = {}  # required edge -> line of its first site
        self.accepts: dict[Edge, set[Edge]] = defaultdict(set)  # spelling -> required edges
        self.resolved: dict[int, set[int | str]] = defaultdict(set)
        self.checked: set[Edge] = set()  # required edges that the type checker alone resolves
        self.names: set[tuple[int, str]] = set()  # (caller, callee name) of every site
        self.open_names: set[tuple[int, str]] = set()  # the same, of sites not fully resolved
        for file, line, name, outcome, found in raw["sites"]:
            callers = self.callers(file, line)
            if outcome == "repo":
                self.checked.update((callers[0], group[0]) for group in found)
            for caller in callers:
                self.names.add((caller, name))
                if outcome in ("unknown", "observed"):
                    self.open_names.add((caller, name))
                for group in found:
                    self.resolved[caller].update([group] if outcome == "external" else group)
                    if outcome != "external":
                        self.calls.setdefault((callers[0], group[0]), line)
                        for target in group:
                            self.accepts[caller, target].add((callers[0], group[0]))
        self.implicit = {(c, to) for f, line, to in raw["implicit"] for c in self.callers(f, line)}

    def callers(self, file: int, line: int) -> list[int]:
        """The caller at a line; a decorator belongs equally to its function and to the file."""
        i = self.owner.get((file, line), ~file)
        return [i, ~file] if i >= 0 and line < self.decls[i].line else [i]

    def find(self, end: dict[str, Any], kinds: set[str] | None = None) -> int | None:
        """The declaration an edge's end means: by name and span, else by its exact name line."""
        line, name = end["line"], simple(end)
        pool = [(i, self.decls[i]) for i in reversed(self.in_file[self.file_ids[end["file"]]])]
        pool = [(i, d) for i, d in pool if kinds is None or d.kind in kinds]
        named = [
            (i, d)
            for i, d in pool
            if name in (d.name.lstrip("#"), d.kind == "constructor" and "<init>")
        ]
        # In `const A = memo(function A() {})`, the function is the one with a qualified name.
        is_nested = "." in (end.get("name") or "")
        named.sort(key=lambda pair: pair[1].line == line and bool(pair[1].nested) != is_nested)
        hits = (
            [i for i, d in named if d.line == line]
            or [i for i, d in named if d.start <= line <= d.end]
            or [i for i, d in pool if d.line == line]
            or [i for i, d in named if 0 < d.start - line <= 2]
        )
        return hits[0] if hits else None

    def judge_call(self, row: dict[str, Any]) -> tuple[Any, str, set[Edge]]:
        source, target = self.find(row["from"]), self.find(row["to"])
        line = row["from"]["line"]
        line = self.decls[source].line if line and source is not None else line
        caller = self.callers(self.file_ids[row["from"]["file"]], line)[0]
        if target is None:
            unknown = (caller, simple(row["to"])) in self.open_names
            return (caller, *sorted(row["to"].items())), "unjudged" if unknown else "wrong", set()
        edge, d = (caller, target), self.decls[target]
        if edge in self.accepts:
            return min(self.accepts[edge]), "right", self.accepts[edge]
        bases = closure(self.bases, target)
        bridge = caller in bases and (caller, d.name) not in self.names  # method -> its override
        if bridge or bases & self.resolved[caller]:
            return edge, "dispatch", set()
        names = {d.name}
        if d.kind == "constructor":
            around = [self.decls[i] for i in self.in_file[d.file]]
            names.update(
                [c.name for c in around if c.kind in TYPES and c.start <= d.line <= c.end][-1:]
            )
        if d.kind in ("constructor", "class"):
            names |= {"super", "this", "cls"}
        unknown = edge in self.implicit or any((caller, n) in self.open_names for n in names)
        return edge, "unjudged" if unknown else "wrong", set()

    def show(self, i: Any) -> str:
        if not isinstance(i, int):
            return str(i)
        if i < 0:
            return f"{self.files[~i]}:0"
        return f"{self.files[self.decls[i].file]}:{self.decls[i].line} {self.decls[i].name}"


def simple(end: dict[str, Any]) -> str:
    return re.split(r"[.:#]", re.sub(r"(?<=\w)[(<\[][^.]*$", "", end.get("name") or ""))[-1]


def summary(verdicts: dict[Any, str], found: set[Edge], wanted: set[Edge]) -> dict[str, Any]:
    n = Counter(verdicts.values())
    p = n["right"] / (n["right"] + n["wrong"]) if n["right"] + n["wrong"] else None
    r = len(found) / len(wanted) if wanted else None
    f1 = 2 * p * r / (p + r) if p and r else 0.0 if wanted else None
    rates = {k: v and round(v, 4) for k, v in {"precision": p, "recall": r, "f1": f1}.items()}
    counts = {k: n[k] for k in ("right", "wrong", "unjudged", "dispatch")}
    return {
        **rates,
        "truth": len(wanted),
        "found": len(found),
        "missed": len(wanted - found),
        **counts,
    }


def score(truth: Truth, rows: list[dict[str, Any]], explain: int = 0) -> dict[str, Any]:
    wanted = {"calls": set(truth.calls), "inheritance": set()}
    parents: dict[int, set[int]] = defaultdict(set)
    for kind, sub, base in truth.raw["inherits"]:
        parents[sub].add(base)
        if kind != "optional":
            wanted["inheritance"].add((sub, base))
    verdicts: dict[str, dict[Any, str]] = {part: {} for part in wanted}
    found: dict[str, set[Edge]] = {part: set() for part in wanted}
    left_out = 0
    for row in rows:
        if not {row["from"]["file"], row["to"]["file"]} <= truth.file_ids.keys():
            left_out += 1
        elif row["kind"] == "calls":
            key, verdict, hits = truth.judge_call(row)
            verdicts["calls"][key] = verdict
            found["calls"] |= hits
        elif row["kind"] in ("extends", "implements"):
            ends = [
                (truth.find(row[e], TYPES), truth.find(row[e]), str(row[e])) for e in ("from", "to")
            ]
            key = tuple(next(i for i in end if i is not None) for end in ends)
            unsure = key[1] in closure(parents, key[0]) or isinstance(key[0], str)
            right = key in wanted["inheritance"]
            verdicts["inheritance"][key] = "right" if right else "unjudged" if unsure else "wrong"
            found["inheritance"] |= {key} if right else set()
    result: dict[str, Any] = {
        part: summary(verdicts[part], found[part], wanted[part]) for part in wanted
    }
    total, hit = (Counter(truth.decls[to].kind for _, to in s["calls"]) for s in (wanted, found))
    result["calls"]["found_by_target_kind"] = {k: [hit[k], total[k]] for k in sorted(total)}
    result["calls"]["found_of_checked"] = [len(found["calls"] & truth.checked), len(truth.checked)]
    for part in wanted if explain else ():
        wrong = [key for key, verdict in verdicts[part].items() if verdict == "wrong"]
        for label, keys in (("MISS", sorted(wanted[part] - found[part])), ("WRONG", wrong)):
            for key in random.Random(0).sample(keys, min(explain, len(keys))):
                at = f" (site at line {truth.calls[key]})" if key in truth.calls else ""
                print(
                    label,
                    part,
                    truth.show(key[0]),
                    "->",
                    *map(truth.show, key[1:]),
                    at,
                    file=sys.stderr,
                )
    return {**result, "left_out": left_out}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth")
    parser.add_argument("edges")
    parser.add_argument("--explain", type=int, default=0, metavar="N", help="samples, on stderr")
    args = parser.parse_args()
    with open(args.edges, encoding="utf-8") as stream:
        rows = [json.loads(line) for line in stream if line.strip()]
    print(json.dumps(score(Truth(args.truth), rows, args.explain)))


if __name__ == "__main__":
    main()
