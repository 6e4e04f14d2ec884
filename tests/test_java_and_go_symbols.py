"""What the Java and Go plugins say of declarations."""

JUNIT = """
class CartTest {
    @BeforeEach void setUp() {}
    @Test void adds() {}
    @org.junit.jupiter.params.ParameterizedTest void removes(int count) {}
    void helper() {}
    @Nested class Empty { @RepeatedTest(2) void refuses() {} }
}
class OldTest extends TestCase {
    public void setUp() {}
    public void testTotal() {}
    public void testWith(int count) {}
}
@Test class NgTest {
    @BeforeTest public void prepare() {}
    public void pays() {}
}
"""
GO = """package cart
func TestMain(m *testing.M) {}
func TestAdds(t *testing.T) {}
func Testify() {}
func BenchmarkAdd(b *testing.B) {}
func FuzzAdd(f *testing.F) {}
func ExampleCart() {}
func (s *Suite) SetupTest() {}
func (s *Suite) TestPays() {}
"""


def runnable(found):
    rows = found.query_graph("MATCH (s:Symbol) WHERE s.is_runnable RETURN s.id").rows
    return {row[0].partition("::")[2].partition("(")[0] for row in rows}


def test_only_javas_tests_are_runnable(project):
    assert runnable(project({"src/test/java/CartTest.java": JUNIT})) == {
        "CartTest.adds",
        "CartTest.removes",
        "CartTest.Empty.refuses",
        "OldTest.testTotal",
        "NgTest.pays",
    }


def test_only_gos_tests_are_runnable(project):
    found = project({"cart_test.go": GO, "cart.go": "package cart\nfunc TestMode() {}\n"})
    assert runnable(found) == {
        "TestAdds",
        "BenchmarkAdd",
        "FuzzAdd",
        "ExampleCart",
        "Suite.TestPays",
    }


def test_repaired_syntax_is_shown_as_written(project):
    java = """class A extends B {
        /** Calls super(1) in case final checks pass. */
        A(String @Valid ... names) { check(); super(1); }
    }"""
    go = "package a\n// Map is like new(1).\nfunc (t T) Map[U any](u U) {}\n"
    found = project({"A.java": java, "a.go": go})
    (constructor,), (method,) = (found.get_symbol(name).matches for name in ("A.A", "T.Map"))
    assert constructor.symbol.signature == "A(String @Valid ... names)"
    assert "super(1) in case final checks" in constructor.doc
    assert method.symbol.signature == "func (t T) Map[U any](u U)"
    assert "new(1)" in method.doc
