"""unittest, and pytest's classes: a class of tests refers to the set-up methods that run for it."""

from contextshrinker.core import Code, EdgeKind, Found, Framework, Link, Trait, on_file
from contextshrinker.core import values as v

_METHODS = (
    *("setUp", "asyncSetUp", "setUpClass", "setUpTestData", "setup_method", "setup_class"),
    *("tearDown", "asyncTearDown", "tearDownClass", "teardown_method", "teardown_class"),
)


class Unittest(Framework):
    name = "unittest"
    languages = ("python",)

    @on_file()
    def set_up(self, code: Code) -> Found:
        if not code.unit.is_test:
            return
        declarations = code.unit.facts.declarations
        owners = {test.owner for test in declarations if Trait.TEST in test.traits}
        for owner in sorted(owners - {""}):
            class_ = code.unit.symbols[owner]
            for name in _METHODS:
                if method := code.term(code.resolver.find_member(v.Instance(class_), name)):
                    yield Link(
                        EdgeKind.REFERENCES, class_.id, method.id, (class_.declaration.line,), ""
                    )
