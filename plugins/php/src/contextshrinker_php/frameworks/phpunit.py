"""PHPUnit: a class of tests refers to the set-up methods that run for it."""

from contextshrinker.core import Code, Found, Framework, on_file

_METHODS = ("setUp()", "setUpBeforeClass()", "tearDown()", "tearDownAfterClass()")


class PhpUnit(Framework):
    name = "phpunit"
    languages = ("php",)

    @on_file()
    def set_up(self, code: Code) -> Found:
        return code.set_up_links(*_METHODS)
