"""The architecture report."""

import json
import os
import random
from itertools import pairwise

import pytest

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.render.budget import tokens
from contextshrinker.render.report import render_report, report_markdown
from planted import PLANTED, PYTHON, RULES
from support import write

BOUNDARIES = ".contextshrinker/boundaries.json"


def dead(project):
    return sorted(each.id for each in project.get_architecture_report().dead_code)


@pytest.mark.parametrize("language", PLANTED)
def test_exactly_the_planted_faults_are_found(project, language):
    planted = PLANTED[language]
    report = project(planted.files | RULES).get_architecture_report()
    assert [each.symbol.id for each in report.god_objects] == [planted.god]
    assert [(each.symbol.id, each.callers) for each in report.black_holes] == [(planted.hole, 20)]
    assert [each.id for each in report.dead_code] == [planted.dead]
    assert [tuple(each.id for each in group) for group in report.clones] == [planted.clones]
    assert report.cycles == (planted.cycle,)
    page = planted.cycle[1]
    assert [(each.file, each.kind) for each in report.violations] == [
        (page, "imports"),
        (page, "calls"),
    ]
    assert report.abstractions == (language != "javascript")
    assert report.metrics.bvi == 2
    assert report.metrics.scr == round(2 / report.functions, 4)
    assert report.metrics.dcr == round(1 / report.functions, 4)
    assert report.notes == ()


def test_layout_and_encoding_change_nothing(project):
    files = PYTHON.files | RULES
    odd = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    assert project(odd).get_architecture_report() == project(files).get_architecture_report()


def test_a_sound_or_empty_project_gets_no_advice(project):
    for files in ({"README.md": "Hello"}, {"a.py": "def a(): b()\ndef b(): pass\n"}):
        report = project(files).get_architecture_report()
        assert (report.crossed, report.guidelines) == ((), ())
        assert "Guideline" not in report_markdown(report, "x")
        assert "Directives" not in render_report(report, 2400)


def test_what_may_be_called_by_name_is_not_dead(project):
    opened = project(
        {
            "a.py": '''
import threading
from typing import Protocol
class Visitor:
    """Mentions _prose() only here."""
    def visit(self, kind, other):
        other._on_unknown_receiver()
        getattr(self, "_visit_" + kind), getattr(self, f"_leave_{kind}"), getattr(self, "_exact")
        return getattr(self, "_get_%s_rule" % kind)
    def _visit_call(self): pass
    def _leave_call(self): pass
    def _get_first_rule(self): pass
    def _exact(self): pass
    def _on_unknown_receiver(self): pass
    def _repr_html_(self): pass
    def _load(self): pass
    def _prose(self): pass  # _prose is unused
class Loads(Protocol):
    def _load(self): ...
class Worker(threading.Thread):
    def _bootstrap(self): pass
def _in_settings(): pass
def _tested(): pass
def _recursive(): _recursive()
def _twin(): pass
if threading:
    def _either(): pass
else:
    def _either(): pass
_either()
''',
            "b.py": "def _twin(): pass\n_twin()\n",
            "ducks.py": "class Duck:\n    def _quack(self): pass\n"
            "class Decoy:\n    def _quack(self): pass\n",
            "pond.py": "from ducks import Duck\ndef hear(bird: Duck): bird._quack()\n",
            "tasks.yaml": "run: a._in_settings\n",
            "CHANGES.md": "Stop calling `_recursive`.\n",
            "tests/test_a.py": "from a import _tested\ndef test(): _tested()\n",
            "go.mod": "module m\n",
            "m.go": "package m\n//go:linkname linked runtime.x\nfunc linked() {}\n"
            "// spare is not used.\nfunc spare() {}\n",
            "A.java": 'class A {\n  @MethodSource("rows") void t() {}\n  private void rows() {}\n'
            "  private Object readResolve() { return this; }\n}\n",
            "a.ts": "export class A { #spare() {} #used() {} go() { `${this.#used()}`; } }\n",
        }
    )
    assert dead(opened) == [
        "a.py::Visitor._prose",
        "a.py::_recursive",
        "a.py::_twin",
        "a.ts::A.#spare",
        "m.go::spare",
    ]
    write(opened.root, {"c.py": "from a import _recursive\n_recursive()\n"})
    assert "a.py::_recursive" not in dead(opened)


def test_a_common_name_elsewhere_keeps_no_private_function_alive(project):
    files = {
        "a.ts": "export const a = 1;\nfunction parse() {}\nfunction twice(a: string): void;\n"
        "function twice(a: unknown) {}\nexport class A { private draw() {} private poked() {} }\n",
        "b.ts": "export interface B { draw(): void }\n"
        'export const b = (x: any) => [x.parse(), "parse", x.poked()];\n',
        "conf/c.json": '{"parse": true}',
        "p/A.java": "package p;\nclass A {\n  @Nonnull private String load() { return null; }\n"
        "  private void start(@Observes Object event) {}\n  private void reflected() {}\n}\n",
        "q/B.java": "package q;\ninterface B { String load(); }\n"
        'class C { void c() { Outside.get().load(); Outside.call("reflected"); } }\n',
        "go.mod": "module m\n",
        "m/m.go": "package m\ntype shape interface { area() }\ntype box struct{}\n"
        "func (box) area(unlike int) {}\nfunc pulled() {}\n",
        "n/n.go": "package n\n//go:linkname local m/m.pulled\nfunc local()\n",
        "w.py": "import threading\nclass W(threading.Thread):\n    def __own(self): pass\n",
    }
    assert dead(project(files)) == [
        "a.ts::A.draw",
        "a.ts::parse",
        "a.ts::twice",
        "p/A.java::A.load()",
        "w.py::W.__own",
    ]


def test_small_or_different_functions_are_no_clones(project):
    getters = "".join(f"def get{n}(self):\n    return self.x\n" for n in range(5))
    changed = PYTHON.files["app/sums.py"].replace("mass += item", "mass *= item")
    assert project({"a.py": getters + changed}).get_architecture_report().clones == ()


def test_imports_that_do_not_run_at_load_make_no_cycle(project):
    files = {
        "a.py": "import b, c\n",
        "b.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import a\n",
        "c.py": "def late():\n    import a\n",
        "x.ts": 'import { y } from "./y";\nexport interface X {}\ny();\n',
        "y.ts": 'import type { X } from "./x";\nexport function y(x?: X) {}\n',
        "u.ts": 'import { v } from "./v";\nexport interface U {}\nv();\n',
        "v.ts": 'import { U } from "./u";\nexport function v(u?: U) {}\n',
        "p/P.java": "package p;\nimport q.Q;\n/** See {@link Q}. */\npublic interface P {}\n",
        "q/Q.java": "package q;\nimport p.P;\npublic class Q implements P {}\n",
        "app/Main.kt": "package app\nimport app.ui.show\nfun main() { show() }\n",
        "app/Other.kt": "package app\nfun other() {}\n",
        "app/ui/Show.kt": "package app.ui\nimport app.R\nfun show() = R.string.title\n",
    }
    assert project(files).get_architecture_report().cycles == ()


def test_cycles_and_depths_agree_with_brute_force(project):
    pick, size = random.Random(7), 30
    edges = {n: set(pick.sample(range(size), pick.choice([0, 1, 1, 2]))) - {n} for n in range(size)}
    files = {
        f"m{n}.py": "".join(f"import m{m}\n" for m in out)
        + "def f():\n    pass\n"
        + "".join(f"    m{m}.f()\n" for m in out)
        for n, out in edges.items()
    }
    files["tests/test_m.py"] = "".join(f"import m{n}\nm{n}.f()\n" for n in edges)
    reach = {n: set(out) for n, out in edges.items()}
    for middle in edges:
        reach = {n: seen | reach[middle] if middle in seen else seen for n, seen in reach.items()}
    group = {n: frozenset({n} | {m for m in reach[n] if n in reach[m]}) for n in edges}

    def depth(members):
        onward = {group[m] for n in members for m in edges[n]} - {members}
        return max((1 + depth(each) for each in onward), default=0)

    called = {group[m] for n in edges for m in edges[n] if group[m] != group[n]}
    depths = [depth(each) for each in set(group.values()) - called if depth(each)]

    report = project(files).get_architecture_report()
    cycles = [[int(path[1:-3]) for path in cycle] for cycle in report.cycles]
    assert cycles
    assert {n for cycle in cycles for n in cycle} == {n for n in edges if n in reach[n]}
    assert all(b in edges[a] for cycle in cycles for a, b in pairwise([*cycle, cycle[0]]))
    assert report.metrics.cdi == round(sum(depths) / len(depths), 2)
    assert report.deepest_chains[0].depth == len(report.deepest_chains[0].steps) - 1 == max(depths)


def test_a_chain_follows_dispatch_but_not_from_super(project):
    source = """
class Base:
    def run(self): leaf()
class Child(Base):
    def run(self): super().run()
def leaf(): pass
def main(job: Base): job.run()
"""
    (chain,) = project({"a.py": source}).get_architecture_report().deepest_chains
    assert chain.depth == 3
    assert [(step.symbol.name, step.dispatched, step.cycle) for step in chain.steps] == [
        ("main", False, 1),
        ("Base.run", False, 1),
        ("Child.run", True, 1),
        ("Base.run", False, 1),
        ("leaf", False, 1),
    ]


def test_two_clusters_are_two_candidate_modules(project):
    files = {
        f"{area}/m{n}.py": "".join(f"from {area}.m{m} import f{m}\n" for m in range(n))
        + f"def f{n}(): return [{', '.join(f'f{m}()' for m in range(n))}]\n"
        for area in ("billing", "mail")
        for n in range(4)
    }
    files["billing/m3.py"] += "from mail.m2 import f2 as send\ndef notify(): send()\n"
    billing, mail = project(files).get_architecture_report().modules
    assert (billing.folders, mail.folders) == (("billing",), ("mail",))
    assert (billing.boundary, [each.id for each in mail.boundary]) == ((), ["mail/m2.py::f2"])


@pytest.mark.parametrize(
    "pairs", ["04 12 13 14 15 16 23 24 26 45", "02 04 05 06 14 16 26 34 36 46"]
)
def test_files_that_fit_two_modules_equally_are_given_one(project, cli, pairs):
    """With rounding, they went back and forth for ever."""
    files = {f"m{n}.py": f"def f{n}(): ...\n" for n in range(7)}
    for a, b in pairs.split():
        files[f"m{a}.py"] += f"import m{b}\ndef use{b}(): m{b}.f{b}()\n"
    done = cli(project(files).root, "analyze", "--json", timeout=60)
    listed = [file for module in json.loads(done.stdout)["modules"] for file in module["files"]]
    assert listed
    assert len(listed) == len(set(listed))


def test_bad_rules_are_reported(project):
    opened = project({"a.py": "", BOUNDARIES: '[\n{"from": "a"}]'})
    with pytest.raises(ContextShrinkerError, match=r"boundaries\.json, line 2.*from_pattern"):
        opened.get_architecture_report()
    write(opened.root, {BOUNDARIES: '[{"from_pattern": "src/*", "to_pattern": "a.py"}]'})
    (note,) = opened.get_architecture_report().notes
    assert 'No path holds "src/*"' in note


def test_the_summary_keeps_to_its_budget(project):
    many = "".join(f"def _unused_{n}(): pass\n" for n in range(500))
    report = project(PYTHON.files | {"many.py": many}).get_architecture_report()
    for budget in (50, 300, 2400):
        assert tokens(render_report(report, budget)) <= budget
    assert "Dead private functions (501)" in render_report(report, 600)
    assert report_markdown(report, "x").count("- `_unused") == 501


def test_analyze_writes_checks_and_prints_json(repository, cli):
    root = repository(PYTHON.files | RULES)
    written = root / "contextshrinker-report.md"
    done = cli(root, "analyze", "--json", "--check")
    report = json.loads(done.stdout)
    assert (done.returncode, written.exists()) == (1, False)
    assert report["metrics"].keys() == {"scr", "dcr", "bvi", "aoi", "cdi"}
    assert report["dead_code"][0].keys() >= {"file", "line", "end_line", "name"}
    assert report["cycles"] == [list(PYTHON.cycle)]

    done = cli(root, "analyze", "--check", "--threshold", "bvi=2", "--threshold", "AOI=100%")
    assert done.returncode == 0
    assert "BVI 2, within 2" in done.stdout
    assert "`db/store.py` > `ui/page.py` > `db/store.py`" in written.read_text(encoding="utf-8")
    assert cli(root, "analyze", "--threshold", "speed=1").returncode == 2
    assert "domain-driven" in cli(root, "prompt", "architect").stdout


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_no_document_is_written_through_a_link(repository, cli, tmp_path):
    root, kept = repository({"a.py": "", ".contextshrinker/ignore": ""}), tmp_path / "kept"
    kept.write_text("mine")
    (root / "contextshrinker-report.md").symlink_to(kept)
    (root / ".contextshrinker/contextshrinker_graph.html").symlink_to(kept)
    assert [cli(root, name).returncode for name in ("analyze", "visualize")] == [0, 0]
    assert kept.read_text() == "mine"


def test_migrations_and_components_get_no_advice(project):
    body = "".join(f"    table.add('c{n}', kind=Text(size={n}))\n" for n in range(6))
    files = {
        f"app/{folder}/m{n}.py": f"def up(table):\n{body}"
        for n in (1, 2)
        for folder in ("migrations", "jobs")
    }
    files["kit.tsx"] = "export function Button() {}\nexport function format() {}\n"
    pages = "".join(f"export const P{n} = () => <Button>{{format()}}</Button>\n" for n in range(20))
    files["pages.tsx"] = f'import {{ Button, format }} from "./kit"\n{pages}'
    report = project(files).get_architecture_report()
    assert [[each.file for each in group] for group in report.clones] == [
        ["app/jobs/m1.py", "app/jobs/m2.py"]
    ]
    assert [each.symbol.name for each in report.black_holes] == ["format"]


def test_an_inline_handler_is_production_code(project):
    files = {
        "app.js": 'import express from "express"\nimport { load } from "./db.js"\n'
        'const app = express()\napp.get("/rows", (req, res) => {\n  load()\n})\n',
        "db.js": "export function load() {}\n",
    }
    (chain,) = project(files).get_architecture_report().deepest_chains
    assert [step.symbol.name for step in chain.steps] == ["GET /rows", "load"]


def test_accessors_constructors_and_hooks_are_no_black_holes(project):
    shared = """
export class Fault { constructor() {} }
export function title() { return settings.title }
export function getId() { return id }
export function info(text) { logger.write(text) }
export function useTheme() { watch() }
export function check(user) { if (!user) return fail(); audit(user) }
"""
    body = "{ new Fault(); title(); getId(); info(); useTheme(); check() }"
    users = "".join(f"export function use{n}() {body}\n" for n in range(15))
    imports = 'import { Fault, title, getId, info, useTheme, check } from "./shared"\n'
    report = project({"shared.ts": shared, "users.ts": imports + users}).get_architecture_report()
    assert [each.symbol.name for each in report.black_holes] == ["check"]


def test_an_idiom_is_no_clone_and_a_clone_is_found_once(project):
    idiom = """
def remove_{0}(request, code, *, force=False):
    found = find_{0}(request.user, code)
    owner = found.owner or request.user
    found.delete(force=force)
    return redirect(owner.page, code=code)
"""
    body = PYTHON.files["app/sums.py"].split("\n")[1:9]
    nested = "def {0}():\n" + "".join(f"    {line}\n" for line in body) + "    return Price\n"
    files = {
        "idioms.py": idiom.format("check") + idiom.format("channel"),
        "copy.py": idiom.format("check"),
        "nested.py": nested.format("first") + nested.format("second"),
    }
    groups = project(files).get_architecture_report().clones
    assert sorted([each.id for each in group] for group in groups) == [
        ["copy.py::remove_check", "idioms.py::remove_check"],
        ["nested.py::first", "nested.py::second"],
    ]


def test_entities_vendored_scripts_and_end_to_end_tests_get_no_advice(project):
    files = {
        "a/User.java": "package a;\nimport b.Job;\n@Entity\npublic class User { Job job; }\n",
        "b/Job.java": "package b;\nimport a.User;\n@Entity\npublic class Job { User user; }\n",
        "static/js/libs/tree.js": "export const tree = 1\nfunction unused() {}\n",
        "js/kit.js": "/*! Kit 2.0 */\nexport const kit = 1\nfunction unused() {}" + "\n" * 1000,
        "docs/_static/search.js": "export const search = 1\nfunction unused() {}\n",
        "public/tabs.js": "/*! Tabs 1.0 */\nexport const tabs = 1\nfunction unused() {}\n",
        "static/rules.js": "export const umd = define.amd\nfunction unused() {}\n",
        "src/editor/LICENSE": "MIT",
        "src/editor/nodes/text.py": "# Copyright (c) Others\ndef _unused(): ...\n",
        "tests_e2e/helpers.py": "def _unused(): ...\n",
    }
    report = project(files).get_architecture_report()
    assert (report.files, report.cycles, report.dead_code) == (2, (), ())


def test_a_method_that_may_replace_a_librarys_is_not_dead(project):
    hook = "  private\n  def hook; end\nend\n"
    files = {
        "lib/fetcher.rb": f"module Net\nclass HTTP\n{hook}end\n",
        "lib/core_ext/string.rb": f"class String\n{hook}",
        "lib/retrying.rb": "module Retrying\n  private\n  def again; end\nend\n",
        "lib/line_item.rb": "class LineItem\n  private\n  def spare; end\nend\n",
        "Kernel.php": "<?php class Kernel { use \\Micro; private function routes() {} }",
        "Plain.php": "<?php class Plain extends \\Base { private function idle() {} }",
        "mixins.py": "import threading\nclass Quiet:\n    def _bootstrap(self): pass\n"
        "class Worker(Quiet, threading.Thread): pass\n",
    }
    assert dead(project(files)) == ["Plain.php::Plain.idle", "lib/line_item.rb::LineItem.spare"]


def test_a_function_that_carries_an_apis_documentation_is_not_dead(project):
    source = "package m\n\n// @Summary List\n// @Router /rows [get]\nfunc rows() {}\n\n"
    source += "// spare does nothing.\nfunc spare() {}\n"
    assert dead(project({"go.mod": "module m\n", "m.go": source})) == ["m.go::spare"]


def test_in_a_large_project_only_what_has_substance_is_a_god_or_a_black_hole(project):
    def service(name, padding):
        jobs = (f"    def job{n}(self):\n{padding}        filler{n}()\n" for n in range(20))
        return f"class {name}:\n{''.join(jobs)}"

    steps = "".join(f"    if n > {n}:\n        n -= {n}\n" for n in range(5))
    calls = "".join(
        f"def use{n}(): tiny(); logger({n}); build({n}); weigh({n})\n" for n in range(5)
    )
    files = {
        f"user{n}.py": f"from shared import build, logger, tiny, weigh\n{calls}" for n in range(3)
    }
    files["shared.py"] = f"def tiny(): pass\ndef weigh(n):\n{steps}def local(n):\n{steps}"
    files["shared.py"] += f"def logger(n):\n{steps}def build(n):\n{steps}"
    files["shared.py"] += "".join(f"def near{n}(): local({n})\n" for n in range(15))
    files["rest.py"] = "".join(f"def filler{n}(): pass\n" for n in range(200))
    padding = "        self.n += 1\n" * 25
    files["rest.py"] += service("Thin", "") + service("Heavy", padding)
    for name in ("UserRepository", "Redis(Thin)", "Sqlite(Thin)"):
        files["rest.py"] += service(name, padding)
    report = project(files).get_architecture_report()
    assert [each.symbol.name for each in report.black_holes] == ["weigh"]
    assert [each.symbol.name for each in report.god_objects] == ["Heavy"]


def test_tables_sample_data_and_migrations_get_no_advice(project):
    table = (
        'import {{ {1} }} from "./{1}"\nexport const {0} = pgTable("{0}", {{ to: () => {1} }})\n'
    )
    files = {
        "cards.ts": table.format("cards", "lists"),
        "lists.ts": table.format("lists", "cards"),
        "db/seeds/sums.py": PYTHON.files["app/sums.py"],
        "db/mysql/sums.py": PYTHON.files["app/sums.py"],
    }
    for folder in ("migrations", "billing"):
        files[f"{folder}/runner.py"] = "def run(): pass\n"
        files[f"{folder}/first.py"] = f"from {folder}.runner import run\ndef up(): run()\n"
    report = project(files).get_architecture_report()
    assert (report.cycles, report.clones) == ((), ())
    assert [each.folders for each in report.modules] == [("billing",), (".",)]
    assert "Candidate modules (2), for orientation:" in render_report(report, 2400)


def test_the_summary_shows_one_of_the_cycles_through_a_file(project):
    files = {"hub.py": "import a, b\n", "a.py": "import hub\n", "b.py": "import hub\n"}
    report = project(files).get_architecture_report()
    summary = render_report(report, 2400)
    assert "Import cycles (2):\n a.py > hub.py > a.py\nD" in summary
    assert "`b.py` > `hub.py`" in report_markdown(report, "x")


def test_tables_overloads_and_previews_are_no_clones(project):
    def table(name, marks):
        cases = "".join(f"    if kind == {n}: return '{mark}'\n" for n, mark in enumerate(marks))
        return f"def {name}(kind):\n{cases}"

    body = "{\n var c = a * b + a;\n c = c * c - b;\n c = c / a + b;\n c = c * a - b;\n}\n"
    overloads = "".join(f"void Mix({kind} a, {kind} b) {body}" for kind in ("int", "long"))
    previews = "".join(f"@Preview\nfun {name}(a: Int, b: Int) {body}" for name in ("Day", "Night"))
    files = {
        "marks.py": table("opening", "([{<ab") + table("closing", ")]}>cd"),
        "copy.py": table("left", "([{<ab"),
        "Sums.cs": f"class Sums {{\n{overloads}}}\n",
        "Screen.kt": previews,
    }
    groups = project(files).get_architecture_report().clones
    assert [[each.name for each in group] for group in groups] == [["left", "opening"]]


def test_components_with_one_script_are_clones_only_with_one_template(project):
    script = "".join(f"const a{n} = ref(props.size * {n} + 1)\n" for n in range(8))
    files = {
        f"{name}.vue": f"<template><{tag} /></template>\n<script setup>\n{script}</script>"
        for name, tag in (("Tags", "ul"), ("Labels", "ul"), ("Chart", "svg"))
    }
    groups = project(files).get_architecture_report().clones
    assert [[each.file for each in group] for group in groups] == [["Labels.vue", "Tags.vue"]]
