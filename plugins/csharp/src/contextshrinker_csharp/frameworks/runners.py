"""What xUnit, NUnit and MSTest run around each test of a class."""

from contextshrinker.core import Code, EdgeKind, Found, Framework, Link, Term, Trait, on_file
from contextshrinker.core import values as v
from contextshrinker_csharp.frameworks.common import ancestry, attribute, classes, methods

_FIXTURES = attribute(
    *("SetUp", "TearDown", "OneTimeSetUp", "OneTimeTearDown"),
    *("TestInitialize", "TestCleanup", "ClassInitialize", "ClassCleanup"),
)
_LIFETIME = ("InitializeAsync", "DisposeAsync", "Dispose")


class TestRunners(Framework):
    name = "dotnet-tests"
    languages = ("csharp",)

    @on_file()
    def set_up(self, code: Code) -> Found:
        for suite in classes(code) if code.unit.is_test else ():
            members = [method for part in ancestry(suite) for method in methods(part)]
            if not any(Trait.TEST in method.declaration.traits for method in members):
                continue
            run = [m for m in members if m.name in _LIFETIME or Term.of(m).annotation(_FIXTURES)]
            if constructors := code.resolver.constructors(v.Entity((suite,))):
                run += constructors.symbols
            for method in run:
                yield Link(EdgeKind.REFERENCES, suite.id, method.id, (suite.declaration.line,), "")
