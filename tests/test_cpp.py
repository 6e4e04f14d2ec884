"""What C and C++ need beyond edges: prototypes in answers, tests, and dead code."""

from contextshrinker import questions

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


def test_a_stand_in_for_a_library_function_has_possible_callers(project):
    shim = "#ifdef _WIN32\nint setenv(char *name) { return 0; }\n#endif\n"
    found = project({"env.c": shim + 'void start(void) { setenv("HOME"); }\n'})
    text = questions.get_symbol(found, "setenv").render()
    assert "by name only: env.c:4" in text


def test_a_body_under_a_bare_macro_is_a_function(project):
    found = project({"scan.c": "void step(void) {}\nSCAN_HEAD\n{\n  step();\n}\n"})
    calls = [(e.source.name, e.target.name) for e in found.edges() if e.kind == "calls"]
    assert calls == [("SCAN_HEAD", "step")]


def test_a_function_that_only_an_unread_branch_names_is_possibly_used(project):
    code = """static int fast(void) { return 1; }
        static int slow(void) { return 2; }
        int pick(void) {
          return choose(
        #if FAST
            fast
        #else
            slow
        #endif
          );
        }
    """
    assert "by name only" in questions.get_symbol(project({"pick.c": code}), "slow").render()


def test_common_macros_and_pointers_to_members_are_no_syntax_errors(project):
    code = """struct Door { void (Door::*act)(int); void open(int wide, Key key = {}); };
        void log(Door* door, va_list more) {
          printf("%" PRIu64 "\\n", va_arg(more, const char *));
          (door->*(door->act))(1);
        }
    """
    assert "syntax error" not in questions.get_symbol(project({"a.cc": code}), "log").render()
