"""Components with templates, as callers and as things that a change affects."""

from support import callers, write

FILES = {
    "weights.ts": "export function kilos(frames: number) { return frames }",
    "hive-card.vue": """<script setup>
import { kilos } from "./weights"
const total = computed(() => kilos(8))
function shown() {}
function forgotten() {}
</script>
<template><p :title="shown">{{ total }}</p></template>
""",
    "Yard.svelte": '<script>import Card from "./hive-card.vue"</script>\n<Card />\n',
    "yard.test.ts": 'import Yard from "./Yard.svelte"\nit("shows hives", () => { render(Yard) })',
}


def test_a_change_reaches_the_test_of_an_outer_component(project):
    impact = project(FILES).get_impact(["kilos"])
    assert {"HiveCard", "Yard"} <= {reached.symbol.name for reached in impact.affected}
    assert [reached.symbol.name for reached in impact.tests] == ["shows hives"]


def test_a_function_is_dead_only_if_the_template_does_not_use_it(project):
    dead = project(FILES).get_architecture_report().dead_code
    assert [symbol.name for symbol in dead] == ["forgotten"]


def test_nothing_is_dead_beside_a_template_that_is_not_read(project):
    pug = '<script setup>import "x"\nfunction go() {}</script>'
    pug += '<template lang="pug">a(@click="go")</template>'
    assert not project({"A.vue": pug}).get_architecture_report().dead_code


def test_a_template_follows_the_class_that_names_it(project):
    component = (
        'import {{ Component }} from "@angular/core"\n'
        '@Component({{ templateUrl: "{}" }}) export class Dock {{ raise() {{}} }}'
    )
    opened = project(
        {
            "dock.ts": component.format("old.html"),
            "dock.component.html": '<a (click)="raise()"></a>',
        }
    )
    assert callers(opened, "raise") == set()
    write(opened.root, {"dock.ts": component.format("dock.component.html")})
    assert callers(opened, "raise") == {"dock.component.html::DockComponentTemplate"}


def test_half_typed_templates_are_read_as_far_as_they_go(project):
    script = "<script>import { kilos } from './weights'</script>\n"
    halves = {
        "A.svelte": script + "{kilos(1)} {#each } {#snippet } {:then} {/if} <B a={ {kilos(`",
        "B.vue": script + '<template>{{ kilos(1) }} </b> <a v-for="" :b="(" @c <d {{',
        "C.astro": "---\nimport { kilos } from './weights'\n---\n{kilos(1)} {} {",
    }
    found = callers(project({"weights.ts": FILES["weights.ts"], **halves}), "kilos")
    assert found == {"A.svelte::A", "B.vue::B", "C.astro::C"}


def test_a_component_that_needs_no_import_is_found_when_its_file_comes(project):
    opened = project(
        {
            "nuxt/package.json": '{"dependencies": {"nuxt": "4"}}',
            "vite/package.json": '{"devDependencies": {"unplugin-vue-components": "28"}}',
            "nuxt/app.vue": "<template><HiveCard /></template>",
            "vite/src/App.vue": "<template><hive-card /></template>",
        }
    )
    assert not [edge for edge in opened.edges() if edge.kind == "calls"]
    cards = ["nuxt/components/hive/Card.vue", "vite/src/components/HiveCard.vue"]
    write(opened.root, dict.fromkeys(cards, "<template><p /></template>"))
    calls = {(edge.source.file, edge.target.file) for edge in opened.edges()}
    assert calls == {("nuxt/app.vue", cards[0]), ("vite/src/App.vue", cards[1])}


def test_a_function_that_needs_no_import_is_found_when_it_comes(project):
    files = {"package.json": '{"dependencies": {"nuxt": "4"}}', "utils/a.ts": "", "utils/b.ts": ""}
    opened = project(files | {"app.vue": "<script setup>tidy()</script>"})
    for path, other in ("utils/a.ts", "utils/b.ts"), ("utils/b.ts", "utils/a.ts"):
        write(opened.root, {path: "export function tidy() {}", other: ""})
        assert [edge.target.file for edge in opened.edges() if edge.kind == "calls"] == [path]


def test_a_template_that_is_not_read_is_still_accounted_for(project):
    pug = '<script setup>function go() {}</script>\n<template lang="pug">a(@click="go")</template>'
    uses = project({"A.vue": pug}).get_uses("go")
    assert [use.line for use in uses.possible] == [2]
