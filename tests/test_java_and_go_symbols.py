"""What the Java and Go plugins say of declarations and routes."""

from contextshrinker.core import Project
from support import write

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


def test_one_of_many_overloads_is_chosen(project):
    classes = "".join(f"class T{number} {{}}" for number in range(20))
    overloads = "".join(f"void visit(T{number} node) {{}}" for number in range(19))
    source = f"""{classes} class Heir extends T3 {{}}
    class V {{
        {overloads} void visit(T19... nodes) {{}} void visit(Object any) {{}}
        void heir(Heir node) {{ visit(node); }}
        void array(T19[] nodes) {{ visit(nodes); }}
        void other(V visitor) {{ visit(visitor); }}
    }}"""
    calls = [edge for edge in project({"V.java": source}).edges() if edge.kind == "calls"]
    assert {(edge.source.name, edge.target.id) for edge in calls} == {
        ("V.heir", "V.java::V.visit(T3)"),
        ("V.array", "V.java::V.visit(T19[])"),
        ("V.other", "V.java::V.visit(Object)"),
    }


def test_an_edit_of_a_mount_or_a_setting_moves_the_routes(repository):
    main = """package main
    import "github.com/gin-gonic/gin"
    func main() { wire(gin.New().Group("/v1")) }"""
    wire = """package main
    import "github.com/gin-gonic/gin"
    func wire(g *gin.RouterGroup) { g.GET("/items", nil) }"""
    paths = """import org.springframework.web.servlet.config.annotation.*;
    class Paths implements WebMvcConfigurer {
        void set(PathMatchConfigurer paths) { paths.addPathPrefix("/v1", type -> true); }
    }"""
    settings, java = "src/main/resources/application.properties", "src/main/java/"
    controller = '@RestController class C { @GetMapping("/pets") void all() {} }'
    root = repository({"main.go": main, "wire.go": wire, f"{java}C.java": controller})

    def routes_after(edits):
        write(root, edits)
        with Project(root) as found:
            rows = found.query_graph("MATCH ()-[r:ROUTES]->() RETURN r.route").rows
        return {route for (route,) in rows}

    assert routes_after({}) == {"GET /v1/items", "GET /pets"}
    added = {settings: "server.servlet.context-path=/shop", f"{java}Paths.java": paths}
    assert routes_after(added) == {"GET /v1/items", "GET /shop/v1/pets"}
    moved = {"main.go": main.replace("v1", "v22"), f"{java}Paths.java": paths.replace("v1", "v22")}
    assert routes_after(moved) == {"GET /v22/items", "GET /shop/v22/pets"}
    assert routes_after({settings: ""}) == {"GET /v22/items", "GET /v22/pets"}
