"""Cycles, recursive types, long chains and broken syntax end, and cost only what they touch."""

import gc
import random
import tomllib
from pathlib import Path

import pytest

from contextshrinker.core.index.jobs.linking import Link
from contextshrinker.core.resolve.values import Unit

LINKS = 1500
HARD = {
    "import cycle": {
        "a.py": "from b import *\nfrom b import ghost\ndef f(): ghost(); other()\n",
        "b.py": "from a import *\nfrom a import ghost\n",
        "a.ts": 'export * from "./b"; import { ghost } from "./b"; ghost();',
        "b.ts": 'export * from "./a";',
        "tsconfig.json": '{"extends": "./tsconfig.json"}',
    },
    "inheritance cycle": {
        "a.py": "class A(B): ...\nclass B(A): ...\nA().gone()\n",
        "A.java": "class A extends B { void f() { gone(); } } class B extends A {}",
        "a.go": "package a\ntype A struct{ *B }\ntype B struct{ *A }\nfunc f(a A) { a.gone() }\n",
    },
    "recursive types": {
        "a.ts": "type Deep<T> = Deep<T[]>; type Loop = Loop['x'];\n"
        "interface Grow<T> extends Grow<[T, T]> {}\n"
        "function f(a: Deep<1>, b: Loop, c: Grow<1>) { a.x(); b.x(); c.x(); }",
        "a.py": "def f(): return g()\ndef g(): return f()\nf().x()\n",
    },
    "types that double": {
        "a.ts": "".join(f"type T{i}<X> = T{i + 1}<[X, 1]> | T{i + 1}<[X]>;\n" for i in range(60))
        + "function f(a: T0<string>) { a.x(); }"
    },
    "conditions that never end": {
        "a.ts": "type Open<T> = T extends Gone ? { [K in keyof T]: T[K] } : Open<{ a: T; b: T }>"
        " | Open<{ c: T }>;\nfunction f(a: Open<{}>, b: Open<{}>) { a.x.y(); b.x.y(); }"
    },
    "long alias chain": {
        "a.py": "".join(f"def f{i}(): return f{i + 1}()\n" for i in range(LINKS)) + "f0().x()\n"
    },
    "tangle of functions": {
        "a.py": "".join(
            f"def f{i}(c):\n" + "".join(f"    if c: return f{j}(c)\n" for j in range(25))
            for i in range(25)
        )
        + "f0(1).x()\n"
    },
}


def calls(opened):
    return {(e.source.name, e.target.name) for e in opened.edges() if e.kind == "calls"}


@pytest.mark.parametrize("name", HARD)
def test_the_rest_is_linked(project, name):
    opened = project(HARD[name] | {"fine.py": "def leaf(): ...\ndef root(): leaf()\n"})
    assert ("root", "leaf") in calls(opened)
    assert not opened.index_status().skipped


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class B:\n  def on(self): return self\n  def end(self): ...\ndef f(): B()%s"),
        ("a.ts", "class B { on(): this {} end() {} }\nfunction f() { new B()%s }"),
        ("B.java", "class B { B on() {} void end() {} void f() { new B()%s; } }"),
        ("a.go", "package a\ntype B int\nfunc (B) on() B\nfunc (B) end()\nfunc f(b B) { b%s }"),
    ],
)
def test_a_long_chain_is_followed_to_its_end(project, path, source):
    opened = project({path: source % (".on()" * LINKS + ".end()")})
    assert "B.end" in {target for _, target in calls(opened)}


def test_damaged_source_is_never_skipped(project):
    chance, files = random.Random(3), {}
    for case in sorted(Path(__file__).with_name("cases").glob("*.toml")):
        for name, text in tomllib.loads(case.read_text(encoding="utf-8"))["files"].items():
            for copy in range(3):
                at = chance.randrange(len(text) + 1)
                junk = chance.choice(["", "(", "}", ",", "/* c */", "\n"])
                files[f"{case.stem}{copy}/{name}"] = (
                    text[:at] + junk + text[at + chance.randrange(9) :]
                )
    opened = project(files)
    assert len(opened.symbols()) > 1000
    assert not opened.index_status().skipped


@pytest.mark.parametrize(
    "files",
    [
        {
            "kit/gone.py": "def stop(): ...",
            "kit/a.py": "from kit.gone import stop\ndef f(): stop()",
        },
        {
            "kit/Gone.java": "package kit; class Gone { static void stop() {} }",
            "kit/A.java": "package kit; class A { void f() { Gone.stop(); } }",
        },
        {
            "kit/Gone.java": "package kit; public class Gone { public static void stop() {} }",
            "kit/Rest.java": "package kit; class Rest {}",
            "app/A.java": "package app; import kit.Gone; class A { void f() { Gone.stop(); } }",
        },
    ],
)
def test_a_call_into_a_deleted_file_is_kept_by_name(project, files):
    opened = project(files)
    unresolved = "MATCH ()-[:UNRESOLVED {role: 'call'}]->(n) RETURN n.id"
    assert not opened.query_graph(unresolved).rows
    (opened.root / next(iter(files))).unlink()
    assert opened.query_graph(unresolved).rows == (("stop",),)


def test_a_file_cannot_hold_the_index(repository, cli):
    root = repository({"a.py": "", "notes.txt": "mine"})
    done = cli(root, "--db", root / "notes.txt", "status")
    assert (done.returncode, (root / "notes.txt").read_text()) == (1, "mine")
    assert "is not a folder" in done.stderr


def test_a_linker_that_is_replaced_is_freed(project):
    """A struct that the collector does not track would keep its whole cycle alive."""
    source = "class A:\n    def f(self): return self.g()\n    def g(self): return A().f()\n"
    opened = project({"a.py": source})
    opened.index(quick=True)
    snapshot = opened._indexer.current()

    def units():
        gc.collect()
        return sum(isinstance(each, Unit) for each in gc.get_objects())

    before, job = units(), Link(snapshot.folder, snapshot.entries)
    job(["a.py"])
    assert units() > before
    del job
    assert units() == before


@pytest.mark.parametrize(
    ("path", "line", "rest"),
    [
        (
            "A.cs",
            "class T§ {} static class E§ { public static void Run(this T§ t) {} }",
            "class Heir : T7 {} class User { void Go(Heir heir) { heir.Run(); } }",
        ),
        (
            "A.kt",
            "open class T§\nfun T§.run() {}",
            "class Heir : T7()\nfun go(h: Heir) { h.run() }",
        ),
    ],
)
def test_among_many_extensions_that_of_a_parent_is_called(project, path, line, rest):
    lines = [line.replace("§", str(number)) for number in range(30)]
    opened = project({path: "\n".join([*lines, rest, ""])})
    (call,) = [
        e for e in opened.edges() if e.kind == "calls" and e.source.name.lower().endswith("go")
    ]
    assert "T7" in call.target.signature
