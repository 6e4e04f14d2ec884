"""Pairing the ports that frameworks find: full paths, requests, and keys."""

import pytest

from contextshrinker.core.frameworks.join import join
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.ports import Demand, Endpoint, Mount, Offer, Request, Router, route_named


def routes(*ports):
    return sorted(route.route for route in join({"app": ports})["app"].routes)


def reached(served, port, others=None, **options):
    """The targets that a port surely reaches, and those that it may."""
    joined = join({"server/app": served, "web/page": [port], **(others or {})}, **options)
    share = joined.get("web/page")
    sides = (share.links, share.possible) if share else ([], [])
    return tuple(sorted(link.target for link in links) for links in sides)


def serving(*lines):
    pairs = [line.rpartition(" ")[::2] for line in lines]
    return [Endpoint("", method, path, f"{method} {path}".strip()) for method, path in pairs]


def test_a_path_runs_through_every_mount():
    ports = Endpoint("items", "get", "/{id}", "show"), Router("items", "/items")
    mounts = Mount("api", "items"), Mount("", "api", "/v1/"), Mount("", "api", "^v2/")
    assert routes(*ports, *mounts) == ["GET /v1/items/{id}", "GET /v2/items/{id}"]


def test_a_mount_can_replace_a_routers_own_prefix():
    ports = Endpoint("r", "", "a$", "show"), Router("r", "/own")
    assert routes(*ports, Mount("", "r", "/given", replaces=True)) == ["/given/a"]
    assert routes(*ports, Mount("", "r", replaces=True)) == ["/own/a"]


def test_cycles_and_repeated_mounts_stay_bounded():
    assert routes(Endpoint("a", "", "x", "h"), Mount("a", "b", "b"), Mount("b", "a", "a"))
    ladder = [Mount(f"{step + 1}", f"{step}", side) for step in range(40) for side in "lr"]
    assert len(routes(Endpoint("0", "", "x", "h"), *ladder)) == 64


@pytest.mark.parametrize(
    "path",
    [
        "/pots/{id}/lid",
        "/pots/:id/lid/",
        "/pots/<int:id>/lid",
        "/pots/[id]/lid",
        r"/pots/(?P<id>[^/.]+)/lid/?",
        r"/pots/:id(\d+)/lid",
        r"/pots/{id:\d{1,4}}/lid",
        "/pots/{id}/lid/{side?}",
        "/pots/<path:rest>",
        "/pots/[...rest]",
        "/pots/*rest",
        "/{}/pots/{id}/lid",
    ],
)
@pytest.mark.parametrize(
    "url", ["/pots/4/lid", "/pots/{}/lid?a=/b", "http://localhost:80/pots/4/lid"]
)
def test_every_spelling_of_a_parameter_fits(path, url):
    assert reached(serving(path, "/pans/{id}/lid"), Request("GET", url)) == ([path], [])


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (r"^posts/(?P<id>\d+)/(?P<slug>[-\w]+)\.html$", "/posts/<int:id>/<slug>.html"),
        (r"^files/(?P<name>.+)/?$", "/files/<path:name>/"),
        (r"^feed\.(?P<format>rss|atom)", "/feed.{format:rss|atom}"),
        (r"^list/(?:page-(?P<n>[0-9]{1,3})/)?", "/list/(page-<int:n>/)?"),
        (r"^tags/([^/)]+)/(?P<side>\w+)?", "/tags/<value>/{side?}"),
        (r"^app/.*", "/app/*"),
        (r"/users/{id:\d{1,4}}/{name:[a-z]+}/{rest:.*}", "/users/{id:int}/{name}/{rest:path}"),
        (r"/users/:id(\d+)/:rest(.*)", "/users/:id/:rest*"),
        ("/a/{id:int:min(1)}/[...rest]/(:locale)(.:format)", None),
    ],
)
def test_a_regular_expression_is_spelt_as_other_routes_are(path, shown):
    assert routes(Endpoint("", "", path, "show")) == [shown or path]


SHOP = serving(
    "GET /api/pots",
    "POST /api/pots",
    "GET /api/pots/new",
    "GET /api/pots/<int:id>",
    "GET /api/pots/<int:id>.<format>",
    "GET /api/help/fees",
    "GET /api/help/hours",
    "GET /*",
)


@pytest.mark.parametrize(
    ("method", "url", "sure", "possible"),
    [
        ("post", "/api/pots/", ["POST /api/pots"], []),
        ("HEAD", "/api/pots", ["GET /api/pots"], []),
        ("", "/api/pots", [], ["GET /api/pots", "POST /api/pots"]),
        ("GET", "/api/pots/new", ["GET /api/pots/new"], []),
        ("GET", "/api/pots/{}", ["GET /api/pots/<int:id>"], []),
        ("GET", "/api/pots/{}.csv", ["GET /api/pots/<int:id>.<format>"], []),
        ("GET", "/api/pots/new{}", ["GET /api/pots/new"], []),
        ("GET", "/api/help/{}", [], ["GET /api/help/fees", "GET /api/help/hours"]),
        ("GET", "{}/pots/3", ["GET /api/pots/<int:id>"], []),
        ("GET", "pots/3", ["GET /api/pots/<int:id>"], []),
        ("GET", "/pots/3", [], ["GET /api/pots/<int:id>"]),
        ("GET", "/api/pots/blue", [], ["GET /*"]),
        ("DELETE", "/api/pots", [], []),
        ("GET", "https://example.org/api/pots", [], []),
        ("GET", "https://{}.example.org/api/pots", [], []),
        ("GET", "{}", [], []),
        ("GET", "{}/{}", [], []),
    ],
)
def test_a_request_is_proven_only_if_one_route_fits_best(method, url, sure, possible):
    assert reached(SHOP, Request(method, url)) == (sure, possible)


def test_a_route_is_found_by_its_name_under_its_namespace():
    served = [
        Mount("", "shop", "shop", "shop:"),
        Endpoint("shop", "GET", "cart/", "show", "cart"),
        Endpoint("shop", "POST", "cart/", "add", "cart"),
        Endpoint("shop", "GET", "cart/total", "total"),
    ]
    cart = route_named("shop:cart")
    assert reached(served, Request("POST", cart + "?next={}")) == (["add"], [])
    assert reached(served, Request("GET", cart + "total")) == (["total"], [])
    assert reached(served, Request("", cart, EdgeKind.REFERENCES)) == (["add", "show"], [])
    assert reached(served, Request("GET", route_named("cart"))) == ([], [])


def test_the_nearest_application_answers_and_a_tests_route_only_tests():
    near = {"web/server": [Endpoint("", "GET", "/api/pots", "near")]}
    request = Request("GET", "/api/pots")
    assert reached(SHOP, request, near) == (["near"], [])
    assert reached(SHOP, request, near, tests={"web/server"}) == (["GET /api/pots"], [])


def test_keys_pair_offers_with_demands():
    offers = [
        Offer("mail", key, target) for key, target in (("a.1", "x"), ("a.1", "y"), ("b", "z"))
    ]
    assert reached(offers, Demand("mail", "b")) == (["z"], [])
    assert reached(offers, Demand("task", "b")) == ([], [])
    assert reached(offers, Demand("mail", "a.1")) == ([], ["x", "y"])
    assert reached(offers, Demand("mail", "a.1", reaches_all=True)) == (["x", "y"], [])
    assert reached(offers, Demand("mail", "a.{}")) == ([], ["x", "y"])
    assert reached(offers, Demand("mail", "{}")) == ([], [])
    assert reached([Offer("mail", "a.{}", "w")], Demand("mail", "a.2")) == ([], ["w"])


def test_a_rare_event_of_another_emitter_is_possible_and_a_plain_one_is_not():
    def possible(key):
        offer = Offer(source="b::listen", line=1, channel="event", key=key, target="", scope="Bus")
        demand = Demand(
            source="a::tell", line=1, channel="event", key=key, reaches_all=True, scope="other"
        )
        joined = join({"a": [demand], "b": [offer]}).get("a")
        assert not (joined and joined.links)
        return [link.target for link in joined.possible] if joined else []

    assert possible("playFound") == ["b::listen"]
    assert possible("error") == []
