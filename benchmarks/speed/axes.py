"""Projects that grow along one axis each. In a template, `§` is a number and `¶` is the next."""

from collections.abc import Callable
from typing import NamedTuple


class Axis(NamedTuple):
    size: int
    files: Callable[[int], dict[str, str]]
    question: tuple[str, ...] = ()  # what is timed, if not the first index


def numbered(template: str, number: int, size: int) -> str:
    return template.replace("§", str(number)).replace("¶", str((number + 1) % size))


def project(size: int, files: dict[str, str], *question: str) -> Axis:
    """A file whose path has a number is repeated. In any other, the text between « and » is."""

    def write(size: int) -> dict[str, str]:
        written = {}
        for path, text in files.items():
            if "§" in path:
                written |= {numbered(path, n, size): numbered(text, n, size) for n in range(size)}
                continue
            parts = text.replace("»", "«").split("«")
            parts[1::2] = ["".join(numbered(p, n, size) for n in range(size)) for p in parts[1::2]]
            written[path] = "".join(parts)
        return written

    return Axis(size, write, question)


_NAMESAKES = {"a.py": "«class C§:\n    def run(self): pass\ndef g§(x):\n    x.run()\n»"}
_HEIRS = {
    "a.py": "class B:\n    def run(self): pass\n"
    "«class C§(B):\n    def run(self): pass\nclass D§(B): pass\ndef g§(): D§().run()\n»"
}
_FASTAPI = (
    "from fastapi import FastAPI\napp = FastAPI()\n"
    "«@app.get('/items§/{id}')\ndef show§(id): pass\n»"
)
_CALLERS = {
    "store.py": "def save_order(order): pass\ndef unrelated(): pass\n",
    "m§.py": "from store import save_order\n# save_order\ndef place_order§(x): save_order(x)\n",
    "test_§.py": "from m§ import place_order§\ndef test_it(): place_order§(1)\n",
}
_SITE = ".venv/lib/python3.12/site-packages"
_INSTALLED = {
    ".venv/pyvenv.cfg": "",
    "requirements.txt": "remote\n«lib§\n»",
    f"{_SITE}/remote/__init__.py": "«from .part§ import f§\n»def fetch_all(): pass\n",
    f"{_SITE}/remote/part§.py": "def f§(): pass\n",
    f"{_SITE}/remote-1.0.dist-info/METADATA": "Name: remote\nVersion: 1.0\n",
    f"{_SITE}/remote-1.0.dist-info/RECORD": "remote/__init__.py,,\n«remote/part§.py,,\n»",
    f"{_SITE}/lib§.py": "",
    f"{_SITE}/lib§-1.0.dist-info/METADATA": "Name: lib§\nVersion: 1.0\n",
    f"{_SITE}/lib§-1.0.dist-info/RECORD": "lib§.py,,\n",
    "m§.py": "import lib§, remote\ndef g(): remote.fetch_all()\n",
}

AXES = {
    "ts-barrel": project(200, {
        "index.ts": '«export * from "./m§";\n»',
        "m§.ts": 'import { f¶ } from "./index";\nexport function f§() { f¶(); }\n',
    }),
    "python-star": project(200, {
        "p/__init__.py": "«from .m§ import *\n»",
        "p/m§.py": "def f§(): pass\n",
        "u§.py": "from p import *\ndef g():\n    print(f§())\n",
    }),
    "python-comments": project(2500, {"a.py": "def f():\n«    # x = §\n»    pass\n"}),
    "python-locals": project(500, {"a.py": "def f(g):\n«    x§ = g()\n    if x§: x§.run()\n»"}),
    "java-overloads": project(150, {
        "A.java": "«class T§ {}\n»class A {\n«void f(T§ t) {}\nvoid g§(T§ t) { f(t); }\n»}\n"
        "class B extends A {\n«void f(T§ t) { super.f(t); }\n»}\n",
    }),
    "go-interfaces": project(250, {
        "go.mod": "module x\n",
        "a.go": "package x\n«type I§ interface { Close() error; M§() }\ntype T§ struct{}\n"
        "func (T§) Close() error { return nil }\nfunc (T§) M§() {}\n»",
    }),
    "rust-impls": project(250, {
        "Cargo.toml": '[package]\nname = "x"\n',
        "src/lib.rs": "trait Run { fn run(&self); }\n«struct T§;\n"
        "impl T§ { fn new() -> Self { T§ } }\nimpl Run for T§ { fn run(&self) {} }\n"
        "fn g§() { T§::new().run(); }\n»",
    }),
    "csharp-extensions": project(200, {
        "T§.cs": "namespace N;\nclass T§ { void G() { this.Run(); } }\n"
        "static class E§ { public static void Run(this T§ t) {} }\n",
    }),
    "csharp-partials": project(200, {"P§.cs": "partial class P { void F§() { F¶(); } }\n"}),
    "kotlin-extensions": project(200, {
        "T§.kt": "package p\nclass T§\nfun T§.run() {}\nfun g§(t: T§) { t.run() }\n",
    }),
    "c-includes": project(200, {
        "all.h": '«#include "m§.h"\n»',
        "m§.h": "void f§(void);\n",
        "m§.c": '#include "all.h"\nstatic void own(void) {}\nvoid f§(void) { own(); f¶(); }\n',
    }),
    "cpp-overloads": project(100, {
        "a.cc": "«struct T§ {};\nvoid f(T§ t) {}\n»«void g§(T§ t) { f(t); }\n»",
    }),
    "cpp-prototypes": project(100, {
        "a.h": "«struct T§ {};\n»struct A {\n«void f(int n, const T§& t);\n»};\n",
        "a.cc": '#include "a.h"\n«void A::f(int n, const T§& t) { f(n, T¶()); }\n»',
    }),
    "cpp-virtuals": project(200, {
        "b.h": "struct B { virtual void run(); };\n",
        "m§.cc": '#include "b.h"\nstruct C§ : B { void run() override; };\n'
        "void C§::run() { B::run(); }\n",
    }),
    "ruby-reopened": project(200, {
        "lib/m§.rb": "module App\n  class Base\n    def f§; f¶; C¶.new.run; end\n  end\n"
        "  class C§ < Base\n    def run; f§; end\n  end\nend\n",
    }),
    "php-traits": project(200, {
        "T§.php": "<?php class T§ extends B { use M; function f() { $this->g§(); } }",
        "B.php": "<?php class B {} trait M { «function g§() {}\n» }",
    }),
    "routes-and-requests": project(300, {
        "api.py": _FASTAPI,
        "web.ts": "«export function load§(id) { return fetch(`/items§/${id}`); }\n»",
    }),
    "inline-handlers": project(300, {
        "app.ts": 'import express from "express";\nconst app = express();\nfunction save() {}\n'
        '«app.post("/items§", (request, reply) => { save(); reply.send(request.body); });\n»',
    }),
    "request-wrappers": project(300, {
        "web.ts": "function api(path) { return fetch('/api' + path); }\n"
        "«export function load§() { return api('/items§'); }\n»",
    }),
    "table-of-urls": project(500, {
        "web.ts": 'const urls = {\n«  u§: "/items§",\n»};\n'
        "«export function load§() { return fetch(urls.u§); }\n»",
    }),
    "django-urls": project(300, {
        "urls.py": "from django.urls import path, reverse\n«def v§(r): return reverse('n¶')\n»"
        "urlpatterns = [«path('p§/', v§, name='n§'),\n»]\n",
        "templates/t§.html": "{% include 't¶.html' %}{% url 'n§' %}",
    }),
    "events": project(300, {
        "bus.ts": 'import { EventEmitter } from "events";\nconst bus = new EventEmitter();\n'
        '«bus.on("e§", () => {});\nfunction g§() { bus.emit("e§"); }\n»',
    }),
    "pytest-fixtures": project(300, {
        "conftest.py": "import pytest\n«@pytest.fixture\ndef x§(): return §\n»",
        "test_§.py": "def test_it(x§): assert x§\n",
    }),
    "spring-beans": project(200, {
        "S.java": "interface S { void run(); }\n",
        "S§.java": "import org.springframework.stereotype.Service;\n"
        "@Service class S§ implements S { final S¶ next; S§(S¶ next) { this.next = next; }\n"
        "public void run() { next.run(); } }\n",
    }),
    "vue-template": project(300, {
        "A.vue": '<script setup>\n«function f§() {}\n»</script>\n'
        '<template>\n«<a @click="f§()">{{ f¶() }}</a>\n»</template>\n',
    }),
    "svelte-template": project(300, {
        "A.svelte": "<script>\n«function f§() {}\n»</script>\n«<a on:click={f§}>{f¶()}</a>\n»",
    }),
    "rails-routes-and-views": project(200, {
        "Gemfile": "gem 'rails'\n",
        "config/routes.rb": "Rails.application.routes.draw do\n«  resources :n§_items\n»end\n",
        "app/controllers/n§_items_controller.rb": "class N§ItemsController "
        "< ActionController::Base\n"
        "  def show; redirect_to n¶_items_path; end\nend\n",
        "app/helpers/n§_helper.rb": "module N§Helper\n  def label§; end\nend\n",
        "app/views/n§_items/show.html.erb": "<%= label¶ %><%= render 'n¶_items/show' %>\n",
    }),
    "laravel-routes-and-views": project(200, {
        "routes/web.php": "<?php use Illuminate\\Support\\Facades\\Route;\n"
        "«Route::get('/p§', [C§::class, 'show'])->name('n§');\n»",
        "app/C§.php": "<?php class C§ { function show() { return view('v§'); } }",
        "resources/views/v§.blade.php": "@include('v¶') {{ route('n¶') }}\n",
    }),
    "aspnet-routes": project(300, {
        "Program.cs": "using Microsoft.AspNetCore.Builder;\n"
        "var app = WebApplication.CreateBuilder(args).Build();\n"
        '«app.MapGet("/items§", () => §);\n»',
    }),
    "ktor-routes": project(300, {
        "App.kt": "import io.ktor.server.application.*\nimport io.ktor.server.routing.*\n"
        'fun Application.module() { routing {\n«get("/items§") { println(§) }\n»} }\n',
    }),
    "axum-routes": project(100, {
        "Cargo.toml": '[package]\nname = "x"\n[dependencies]\naxum = "0.7"\n',
        "src/lib.rs": "use axum::{routing::get, Router};\n«async fn show§() {}\n"
        'fn part§() -> Router { Router::new().route("/items§", get(show§)) }\n»',
    }),
    "outlines": project(500, {"a.sh": "«f§() { f¶; }\n»", "a.lua": "«function f§() f¶() end\n»"}),
    "secrets": project(1000, {
        "a.yaml": "«password§: k3J9x2Lm8Qw7§\n»",
        "a.py": "«token§ = 'k3J9x§'; »",
    }),
    "callers-of-namesakes": project(500, _NAMESAKES, "call-chain", "run"),
    "uses-of-namesakes": project(500, _NAMESAKES, "uses", "run"),
    "impact-of-namesakes": project(500, _NAMESAKES, "impact", "run"),
    "callers-of-overrides": project(300, _HEIRS, "call-chain", "run"),
    "impact-of-overrides": project(300, _HEIRS, "impact", "run"),
    "callees-of-namesakes": project(500, _NAMESAKES, "call-chain", "run", "--direction=callees"),
    "impact-of-a-change": project(300, _CALLERS, "impact"),
    "uses-in-files": project(300, _CALLERS, "uses", "save_order"),
    "uses-in-one-file": project(500, {
        "a.py": "def run(): pass\n«# run §\ndef g§(x):\n    print('run', x.run, run=1)\n»",
    }, "uses", "run"),
    "flow-from-words": project(300, _CALLERS, "call-chain", "how is an order saved"),
    "paths": project(300, _CALLERS, "call-chain", "save_order", "--to=unrelated"),
    "uses-of-a-dependency": project(300, _INSTALLED, "uses", "remote.fetch_all"),
    "symbol-of-a-dependency": project(300, _INSTALLED, "symbol", "remote.fetch_all"),
    "listed-routes": project(500, {"api.py": _FASTAPI}, "routes"),
    "analysis": project(300, {"m§.py": "import m¶\ndef f(): m¶.f()\ndef _g(): 1\n"}, "analyze"),
}  # fmt: skip
