"""unittest, and pytest's classes: a class of tests refers to the set-up methods that run for it."""

from contextshrinker.core import Code, Found, Framework, on_file

_METHODS = (
    *("setUp", "asyncSetUp", "setUpClass", "setUpTestData", "setup_method", "setup_class"),
    *("tearDown", "asyncTearDown", "tearDownClass", "teardown_method", "teardown_class"),
)


class Unittest(Framework):
    name = "unittest"
    languages = ("python",)

    @on_file()
    def set_up(self, code: Code) -> Found:
        return code.set_up_links(*_METHODS)
