"""Chains from a route to the store, through fields, objects and factories."""

import pytest

from support import write

SERVER = """package main
import "net/http"
type Server struct{ persist func() }
func (s *Server) create() { s.persist() }
func insert() {}
func other() {}
func main() {
\ts := &Server{persist: insert}
\thttp.HandleFunc("POST /orders/{id}", s.create)
\thttp.HandleFunc("POST /orders/{id}/notes", other)
}
"""
FACTORY = {
    "orders.ts": (
        "function load() {}\nfunction save() {}\nfunction unused() {}\n"
        "export function createOrders() { return { load, save, unused } }\n"
    ),
    "app.ts": (
        'import { createOrders } from "./orders"\n'
        "function show() { createOrders().load() }\nfunction edit() { createOrders().save() }\n"
    ),
}


def ways(project, start, end):
    return [
        [step.symbol.name for step in path] for path in project.get_call_paths(start, end).paths
    ]


@pytest.mark.parametrize("route", ["POST /orders/{id}", "POST /orders/42", "/orders/:key"])
def test_a_route_leads_through_a_field_to_its_function(project, route):
    found = project({"main.go": SERVER})
    assert ways(found, route, "insert") == [["Server.create", "Server.persist", "insert"]]
    assert [tree.symbol.name for tree in found.get_call_chain(route).trees] == ["Server.create"]


def test_a_function_is_not_renamed_with_the_field_that_holds_it(project):
    uses = project({"main.go": SERVER}).get_uses("Server.persist")
    assert [site.line for site in uses.sites] == [3, 4, 8]


def test_an_edit_to_a_constructor_moves_what_its_callers_pass(project):
    server = "package a\ntype S struct{ one, two func() }\n"
    server += "func New(f func()) S { return S{one: f} }\n"
    found = project({"s.go": server, "main.go": "package a\nfunc run() {}\nvar s = New(run)\n"})
    assert ways(found, "S.one", "run")
    write(found.root, {"s.go": server.replace("{one:", "{two:")})
    assert ways(found, "S.two", "run") == [["S.two", "run"]]
    assert not ways(found, "S.one", "run")


def test_to_make_an_object_is_not_to_call_its_functions(project):
    found = project(FACTORY)
    assert ways(found, "show", "load") == [["show", "load"]]
    assert ways(found, "show", "save") == []
    assert ways(found, "show", "unused") == [["show", "createOrders", "unused"]]
    affected = {each.symbol.name for each in found.get_impact(["save"]).affected}
    assert affected == {"createOrders", "edit"}


def test_a_receiver_that_is_named_after_a_file_makes_a_call_likely(project):
    found = project(
        {
            "tags.repository.ts": "export function create() {}\n",
            "users.repository.ts": "export function create() {}\n",
            "app.ts": "function add(tagsRepository) { tagsRepository.create() }\n",
        }
    )
    for file, is_likely in ("tags", True), ("users", False):
        (tree,) = found.get_call_chain(f"{file}.repository.ts::create").trees
        assert [use.is_likely for use in tree.possible] == [is_likely]


def test_a_static_call_does_not_run_the_override_of_a_sibling(project):
    source = """<?php
class Service { static function make() {} }
class Chores extends Service {}
class Texts extends Service { static function make() {} }
function chores() { Chores::make(); }
"""
    found = project({"services.php": source})
    assert ways(found, "chores", "Service.make")
    assert not ways(found, "chores", "Texts.make")


def test_a_route_may_be_a_regular_expression_of_javascript(project):
    source = 'const app = require("express")()\n'
    source += r"app.get(/^\/posts\/(\d+)$/, function show() {})"
    assert [route.path for route in project({"app.js": source}).routes()] == ["/posts/<int:value>"]
