"""How JavaScript's imports find their files through the settings of tools."""

import pytest

from support import callers, write

LEDGER = {
    "web/package.json": '{"dependencies": {"lodash": "4"}}',
    "web/src/books/ledger.js": "export function balance() {}",
}
PATH = 'const path = require("path")\n'
SETTINGS = {
    "a URL": (
        "vite.config.ts",
        "export default defineConfig(() => ({ resolve: { alias: {"
        ' "%": fileURLToPath(new URL("./src", import.meta.url)) } } }))',
    ),
    "a list": (
        "vite.config.js",
        'export default { resolve: { alias: [{ find: "%", replacement: "/src" }] } }',
    ),
    "a pattern": (
        "vite.config.mjs",
        "const root = path.dirname(fileURLToPath(import.meta.url))\n"
        "const alias = [{ find: /^%\\//, replacement: `${root}/src/` }]\n"
        "export default { resolve: { alias } }",
    ),
    "a helper, in a folder below": (
        "build/webpack.base.conf.js",
        PATH + 'function at(dir) { return path.join(__dirname, "..", dir) }\n'
        'module.exports = { resolve: { alias: { "%": at("src") } } }',
    ),
    "a chain": (
        "vue.config.js",
        'module.exports = { chainWebpack: (c) => c.resolve.alias.set("%", path.resolve("src")) }',
    ),
    "an assignment": (
        "next.config.js",
        'module.exports = { webpack(c) { c.resolve.alias["%"] = __dirname + "/src" } }',
    ),
    "SvelteKit": ("svelte.config.js", 'export default { kit: { alias: { "%/*": "src/*" } } }'),
    "Babel": (".babelrc", '{"plugins": [["module-resolver", {"alias": {"%": "./src"}}]]}'),
    "Jest": (
        "jest.config.js",
        'module.exports = { moduleNameMapper: { "^%/(.*)$": "<rootDir>/src/$1" } }',
    ),
    "Jest in package.json": (
        "package.json",
        '{"jest": {"moduleNameMapper": {"^%/(.*)\\\\.js$": "<rootDir>/src/$1"}}}',
    ),
}


def importing(specifier):
    return f'import {{ balance }} from "{specifier}"\nexport function audit() {{ balance() }}'


def possible(project, name):
    (tree,) = project.get_call_chain(name, depth=1).trees
    return {user.symbol.id for user in tree.possible if user.symbol.name}


@pytest.mark.parametrize("form", SETTINGS)
def test_an_alias_is_read_from_a_tool_s_settings(project, form):
    name, text = SETTINGS[form]
    files = {**LEDGER, f"web/{name}": text, "web/src/audit.js": importing("%/books/ledger.js")}
    assert callers(project(files), "balance") == {"web/src/audit.js::audit"}


def test_an_edit_of_an_alias_is_seen(project):
    settings = 'export default {{ resolve: {{ alias: {{ books: "/{}" }} }} }}'
    opened = project(
        LEDGER
        | {"web/vite.config.js": settings.format("old"), "web/a.js": importing("books/ledger")}
    )
    assert callers(opened, "balance") == set()
    write(opened.root, {"web/vite.config.js": settings.format("src/books")})
    assert callers(opened, "balance") == {"web/a.js::audit"}


def test_a_test_runner_s_mock_replaces_a_module_only_in_tests(project):
    files = {
        **LEDGER,
        "web/jest.config.json": '{"moduleNameMapper": {"^bank$": "<rootDir>/src/books/ledger"}}',
        "web/a.js": importing("bank"),
        "web/a.test.js": importing("bank"),
    }
    assert callers(project(files), "balance") == {"web/a.test.js::audit"}


def test_settings_that_define_names_by_each_other_are_harmless(project):
    doubling = "".join(f"const n{i + 1} = n{i} + n{i}\n" for i in range(60))
    settings = (
        f"{doubling}const a = b, b = a\nexport default {{ alias: {{ x: a, y: n60, z: '/src' }} }}"
    )
    files = {**LEDGER, "web/vite.config.js": settings, "web/a.js": importing("z/books/ledger")}
    assert callers(project(files), "balance") == {"web/a.js::audit"}


def test_an_import_that_may_be_ours_gives_a_possible_caller(project):
    files = {
        **LEDGER,
        "web/vite.config.js": "export default { resolve: { alias: { made: lookUp() } } }",
        "web/unread.js": importing("made/things"),
        "web/undeclared.js": importing("@books/ledger"),
        "web/missing.js": importing("./generated"),
        "web/renamed.js": "import { balance as sum } from './made'\nfunction audit() { sum() }",
        "web/package.js": importing("lodash/ledger"),
        "web/platform.js": importing("node:fs"),
    }
    expected = {f"web/{name}.js::audit" for name in ("unread", "undeclared", "missing", "renamed")}
    assert possible(project(files), "balance") == expected


def test_a_script_is_known_by_its_shebang(project):
    script = "#!/usr/bin/env -S node --no-warnings\n" + importing("../web/src/books/ledger.js")
    opened = project({**LEDGER, "bin/audit.sh": script, "bin/other.sh": "#!/bin/sh\nbalance()"})
    assert callers(opened, "balance") == {"bin/audit.sh::audit"}


def test_an_edit_of_a_mount_moves_the_requests_that_reach_a_handler(project):
    server = (
        'import express from "express"\nimport books from "./books"\nexpress().use("{}", books)'
    )
    opened = project(
        {
            "server.js": server.format("/old"),
            "books.js": 'import { Router } from "express"\nfunction list() {}\n'
            'export default Router().get("/books", list)',
            "page.js": 'function load() { fetch("/new/books") }',
        }
    )
    assert "page.js::load" not in callers(opened, "list")
    write(opened.root, {"server.js": server.format("/new")})
    assert "page.js::load" in callers(opened, "list")
