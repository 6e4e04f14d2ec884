"""What C and C++ need beyond edges: prototypes in answers, tests, and dead code."""

FILES = {
    "cart.h": "namespace shop { struct Cart { int total(); }; }",
    "cart.cc": """#include "cart.h"
        static int tax() { return 1; }
        static void unused() {}
        static void on_open() {}
        static void passed() {}
        #define HANDLE(event) on_##event()
        #define START run(passed)
        int shop::Cart::total() { return tax(); }
    """,
    "cart_test.cc": """#include "cart.h"
        TEST(Carts, Total) { shop::Cart().total(); }
        TEST(Carts, Other) {}
    """,
}


def test_a_name_means_the_definition_and_not_the_prototype(project):
    (match,) = project(FILES).get_symbol("shop::Cart::total").matches
    assert match.symbol.id == "cart.cc::Cart.total"


def test_impact_finds_the_tests_that_a_macro_defines(project):
    impact = project(FILES).get_impact(["tax"])
    assert [test.symbol.name for test in impact.tests] == ["Carts.Total"]


def test_what_a_macro_may_name_is_not_dead(project):
    dead = project(FILES).get_architecture_report().dead_code
    assert [function.name for function in dead] == ["unused"]
