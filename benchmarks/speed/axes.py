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
    "rust-globs": project(200, {
        "Cargo.toml": '[package]\nname = "x"\n',
        "src/lib.rs": "use std::io::*;\n«mod m§;\npub use m§::*;\n»",
        "src/m§.rs": "use crate::*;\npub struct T§;\npub fn f§(next: Option<T¶>) { f¶(None); }\n",
    }),
    "rust-conversions": project(200, {
        "Cargo.toml": '[package]\nname = "x"\n',
        "src/lib.rs": "struct Error;\n«struct E§;\n"
        "impl From<E§> for Error { fn from(e: E§) -> Self { Error } }\n"
        "fn g§() { Error::from(E§); }\n»",
    }),
    "urls-with-holes": project(300, {
        "api.py": _FASTAPI + "«@app.get('/things§/page§')\ndef page§(): pass\n»",
        "m§.ts": "export const load = (kind) => fetch(`/${kind}/page§`);\n",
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
    "nuxt-imports": project(200, {
        "package.json": '{"dependencies": {"nuxt": "3"}}',
        "composables/useThing§.ts": "export function useThing§() {}\n",
        "components/Card§.vue": "<template><p /></template>\n",
        "pages/p§.vue": "<script setup>useThing§()</script>\n<template><Card§ /></template>\n",
    }),
    "next-routes": project(200, {
        "package.json": '{"dependencies": {"next": "14"}}',
        "app/api/r§/[id]/route.ts": "export function GET() {}\n",
        "app/p§/page.tsx": "export default function P({ id }) { fetch(`/api/r§/${id}`); "
        'return <a href="/p¶" />; }\n',
    }),
    "vue-global-components": project(200, {
        "package.json": '{"dependencies": {"vue": "3"}}',
        "main.js": 'import { createApp } from "vue";\n«import C§ from "./C§.vue";\n»'
        'const app = createApp({});\n«app.component("C§", C§);\n»',
        "C§.vue": "<template><C¶ /></template>\n",
    }),
    "angular-components": project(200, {
        "c§.ts": 'import { Component } from "@angular/core";\n'
        '@Component({ selector: "app-c§", templateUrl: "./c§.html" })\n'
        "export class C§ { save() {} }\n",
        "c§.html": '<app-c¶ (click)="save()"></app-c¶>\n',
    }),
    "nest-controllers": project(200, {
        "c§.ts": 'import { Controller, Get } from "@nestjs/common";\n'
        '@Controller("c§") export class C§ { @Get(":id") show() {} }\n',
        "app.ts": 'import { Module } from "@nestjs/common";\n«import { C§ } from "./c§";\n»'
        "@Module({ controllers: [«C§, »] }) export class App {}\n",
    }),
    "trpc-procedures": project(200, {
        "server.ts": 'import { initTRPC } from "@trpc/server";\nconst t = initTRPC.create();\n'
        "export const router = t.router({\n«  p§: t.procedure.query(() => §),\n»});\n",
        "client.ts": 'import { createTRPCClient } from "@trpc/client";\n'
        'import { router } from "./server";\nconst api = createTRPCClient<typeof router>({});\n'
        "«export function load§() { return api.p§.query(); }\n»",
    }),
    "workspace-packages": project(200, {
        "package.json": '{"workspaces": ["packages/*"]}',
        "tsconfig.json": '{"compilerOptions": {"paths": {\n'
        '«"@l§/*": ["./packages/p§/*"],\n»"x": []}}}',
        "packages/p§/package.json": '{"name": "p§", "main": "index.ts"}',
        "packages/p§/index.ts": 'import { f¶ } from "p¶";\nimport "@l¶/index";\nimport "far§";\n'
        "export function f§() { f¶(); }\n",
    }),
    "django-models": project(200, {
        "a§/models.py": "from django.db import models\nclass M§(models.Model):\n"
        "    next = models.ForeignKey('a¶.M¶', related_name='earlier')\n"
        "def load(): return M§.objects.filter(next__id=1).first().earlier.all()\n",
    }),
    "django-one-model": project(200, {
        "a/models.py": "from django.db import models\nclass User(models.Model): pass\n"
        "«class M§(models.Model):\n    user = models.ForeignKey(User, related_name='m§s')\n"
        "def load§(user: User): return user.m§s.all(), user.other§\n»",
    }),
    "celery-tasks": project(300, {
        "t§.py": "from celery import shared_task, current_app\n@shared_task\n"
        "def run(): current_app.send_task('t¶.run')\n",
    }),
    "python-projects": project(200, {
        "p§/pyproject.toml": '[project]\nname = "p§"\n',
        "p§/src/m§/__init__.py": "import m¶, far§\ndef f(): m¶.f()\n",
    }),
    "go-modules-and-routes": project(200, {
        "m§/go.mod": "module example.test/m§\n",
        "m§/a.go": 'package m§\nimport ("net/http"; "example.test/m¶")\n'
        'func Show(w http.ResponseWriter, r *http.Request) {}\n'
        'func init() { http.HandleFunc("/p§", m¶.Show) }\n',
    }),
    "spring-controllers-and-events": project(200, {
        "C§.java": "import org.springframework.web.bind.annotation.*;\n"
        "import org.springframework.context.*;\nimport org.springframework.context.event.*;\n"
        'class E§ {}\n@RestController class C§ { ApplicationEventPublisher events;\n'
        '@GetMapping("/c§") void show() { events.publishEvent(new E¶()); }\n'
        "@EventListener void on(E§ event) {} }\n",
    }),
    "rails-models": project(200, {
        "Gemfile": "gem 'rails'\n",
        "app/models/item§.rb": "class Item§ < ActiveRecord::Base\n  belongs_to :item¶\n"
        "  scope :open, -> { all }\n  def name; item¶.name; Item¶.open; end\nend\n",
    }),
    "symfony-controllers": project(200, {
        "src/C§.php": "<?php use Symfony\\Component\\Routing\\Attribute\\Route;\n"
        "class C§ extends Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController {\n"
        "#[Route('/c§', name: 'c§')] function show() { $this->render('v§.html.twig'); } }",
        "templates/v§.html.twig": "{% include 'v¶.html.twig' %}{{ path('c¶') }}\n",
    }),
    "slim-groups": project(200, {
        "app.php": "<?php $app = Slim\\Factory\\AppFactory::create();\n"
        "«$app->group('/g§', function ($group) { $group->get('/a', function () {}); });\n»",
    }),
    "cargo-workspace": project(100, {
        "Cargo.toml": '[workspace]\nmembers = ["c*"]\n',
        "c§/Cargo.toml": '[package]\nname = "c§"\n[dependencies]\nc¶ = { path = "../c¶" }\n',
        "c§/src/lib.rs": "pub fn f() { c¶::f(); }\n",
    }),
    "test-suites": project(300, {
        "a.test.ts": 'describe("a", () => {\n«  it("does §", () => { expect(§).toBe(1); });\n»});',
        "a_spec.rb": 'describe "a" do\n«  let(:x§) { § }\n  it("does §") { x§ }\n»end\n',
    }),
    "sqlalchemy-models": project(200, {
        "a§/models.py": "from sqlalchemy.orm import DeclarativeBase, relationship\n"
        "class M§(DeclarativeBase):\n    next = relationship('M¶')\n"
        "    def load(self): self.next.load()\n",
    }),
    "django-applications": project(200, {
        "settings.py": "INSTALLED_APPS = [«'a§',\n»]\nROOT_URLCONF = 'urls'\n",
        "urls.py": "from django.urls import include, path\n"
        "urlpatterns = [«path('a§/', include('a§.urls')),\n»]\n",
        "a§/__init__.py": "",
        "a§/urls.py": "from django.urls import path\nfrom django.shortcuts import render\n"
        "from django.core.management import call_command\n"
        "def index(r): call_command('c¶'); return render(r, 'a§/index.html')\n"
        "app_name = 'a§'\nurlpatterns = [path('', index, name='index')]\n",
        "a§/management/commands/c§.py": "class Command:\n    def handle(self): pass\n",
        "a§/templatetags/t§.py": "from django import template\nregister = template.Library()\n"
        "@register.filter\ndef f§(x): return x\n",
        "a§/templates/a§/index.html": "{% load t¶ %}{% extends 'a¶/index.html' %}"
        "{{ x|f¶ }}{% url 'a¶:index' %}\n",
    }),
    "flask-blueprints": project(200, {
        "app.py": "from flask import Flask\napp = Flask(__name__)\n"
        "«import b§\napp.register_blueprint(b§.b, url_prefix='/b§')\n»",
        "b§.py": "from flask import Blueprint, url_for\nb = Blueprint('b§', __name__)\n"
        "@b.get('/')\ndef index(): return url_for('b¶.index')\n",
    }),
    "python-namespace-packages": project(200, {
        "p§/pyproject.toml": '[project]\nname = "p§"\n',
        "p§/src/acme/m§/__init__.py": "import acme.m¶\nfrom acme import m¶\ndef f(): m¶.f()\n",
    }),
    "java-modules-with-namesakes": project(200, {
        "m§/pom.xml": "<project><artifactId>m§</artifactId></project>\n",
        "m§/src/main/java/app/Main.java": "package app;\nclass Main { Job job = new Job(); }\n",
        "m§/src/main/java/app/Job.java": "package app;\nclass Job { void run() { run(); } }\n",
    }),
    "spring-settings-and-views": project(200, {
        "src/main/resources/application.properties": "«app.key§=§\n»",
        "src/main/resources/templates/v§.html": '<a th:href="@{/c¶}" th:replace="~{v¶}"></a>\n',
        "src/main/java/C§.java": "import org.springframework.web.bind.annotation.*;\n"
        "import org.springframework.beans.factory.annotation.Value;\n"
        '@org.springframework.stereotype.Controller class C§ { @Value("${app.key§}") int key;\n'
        '@GetMapping("/c§") String show() { return "v§"; } }\n',
    }),
    "csharp-projects": project(200, {
        "p§/p§.csproj": '<Project><ItemGroup><ProjectReference Include="../p0/p0.csproj" />'
        "</ItemGroup></Project>\n",
        "p§/A.cs": "global using P0;\nnamespace P§;\n"
        "public class A§ { void Run() { new A0(); } }\nclass Program { Program self; }\n",
    }),
    "c-headers-of-one-name": project(200, {
        "d§/util.h": "static void help(void);\nvoid run§(void);\n",
        "d§/main.c": '#include "util.h"\n#include "d¶/util.h"\n#include <config.h>\n'
        "void run§(void) { help(); run¶(); }\nint main(void) { run§(); }\n",
    }),
    "laravel-models-and-events": project(200, {
        "app/Models/M§.php": "<?php namespace App\\Models;\n"
        "class M§ extends \\Illuminate\\Database\\Eloquent\\Model {\n"
        "function next() { return $this->belongsTo(M¶::class); }\n"
        "function run() { $this->next->run(); event(new M¶); config('c¶.key'); __('l§.a'); } }",
        "config/c§.php": "<?php return ['key' => env('K§')];",
    }),
    "express-routers": project(200, {
        "app.js": 'const app = require("express")();\n«app.use("/r§", require("./r§"));\n»',
        "r§.js": 'const r = require("express").Router();\n'
        'r.get("/:id", () => fetch("/r¶/1"));\nmodule.exports = r;\n',
    }),
    "global-scripts": project(300, {
        "s§.js": "function f§() { f¶(); init(); }\nfunction init() {}\n",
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
