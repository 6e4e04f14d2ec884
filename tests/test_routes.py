"""Searching for a path finds its handler, in each framework."""

import pytest

FRAMEWORKS = {
    "flask": (
        "views.py",
        'from flask import Blueprint\nbp = Blueprint("u", __name__, url_prefix="/users")\n'
        '@bp.route("/<int:id>", methods=["GET"])\ndef show(id): ...\n',
    ),
    "fastapi": (
        "api.py",
        "from fastapi import APIRouter\n"
        'router = APIRouter(prefix="/users")\n@router.get("/{id}")\nasync def show(id): ...\n',
    ),
    "django": (
        "urls.py",
        "from django.urls import path\n"
        'def show(request): ...\nurlpatterns = [path("users/<int:pk>/", show)]\n',
    ),
    "express": ("app.js", 'function show() {}\napp.get("/users/:id", auth, show);\n'),
    "express-chain": (
        "app.ts",
        'const show = () => {};\napp.route("/users/:id").put(x).get(show);\n',
    ),
    "spring": (
        "Users.java",
        '@RequestMapping("/users") class Users { @GetMapping(path = "/{id}") void show() {} }\n',
    ),
    "net/http": (
        "main.go",
        'package main\nimport "net/http"\nfunc show() {}\n'
        'func main() { http.HandleFunc("GET /users/{id}", show) }\n',
    ),
    "gin": (
        "main.go",
        'package main\nimport "github.com/gin-gonic/gin"\nfunc show() {}\n'
        'func main() {\n\tusers := gin.New().Group("/users")\n\tusers.GET("/:id", show)\n}\n',
    ),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_route_finds_its_handler(project, framework):
    path, source = FRAMEWORKS[framework]
    hits = project({path: source}).search_codebase("/users/{id}").results
    assert hits[0].symbol.name.endswith("show")
    assert "/users/" in hits[0].routes[0]


def test_a_path_narrows_routes_as_it_does_other_searches(project):
    found = project(dict.fromkeys(["api/views.py", "api2/views.py"], FRAMEWORKS["flask"][1]))
    for path in "api", "api/*.py":
        (hit,) = found.search_codebase("/users/{id}", path=path).results
        assert (hit.symbol.file, bool(hit.routes)) == ("api/views.py", True)


def test_a_request_is_no_route(project):
    source = 'const options = {};\nexport function load() { client.get("/orders", options); }\n'
    hits = project({"client.js": source}).search_codebase("/orders").results
    assert not [route for hit in hits for route in hit.routes]


def test_a_handler_of_several_methods_is_one_hit(project):
    source = "@app.route('/users', methods=['GET', 'POST'])\ndef users(): ...\n"
    (hit,) = project({"views.py": source}).search_codebase("/users").results
    assert hit.routes == ("GET /users", "POST /users")
