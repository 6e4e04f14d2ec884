"""What JavaScript and TypeScript declare beside functions and types: tests, and decorators."""

from pathlib import Path

from support import callers

CART = """
export class Cart { add() {} empty() {} }
export function stock() {}
export function total() {}
"""
TESTS = """
import { Cart, stock, total } from "./cart"
describe("Cart", () => {
  let cart
  it("adds an item (v1.2)", () => { cart.add() })
  beforeEach(() => { stock() })
  describe.each([1, 2])("with %i items", () => {
    before(() => { cart = new Cart() })
    test.concurrent.each([[1]])(`can be emptied`, async () => { cart.empty() })
  })
})
test("total", total)
test.describe("in a browser", () => {
  test.skip(({ isMobile }) => isMobile, "too small")
  test("sums", async ({ page }) => { await test.step("look", () => total()) })
})
"""


def reaching(project, name):
    return {reached.symbol.name for reached in project.get_impact([name]).tests}


def test_a_test_is_a_symbol_named_by_its_title(project):
    opened = project({"cart.js": CART, "cart.test.js": TESTS})
    assert callers(opened, "Cart.empty") == {"cart.test.js::Cart.with %i items.can be emptied"}
    assert reaching(opened, "total") >= {"total", "in a browser.sums"}


def test_a_hook_leads_to_the_tests_of_its_suite(project):
    found = reaching(project({"cart.js": CART, "cart.test.js": TESTS}), "stock")
    assert found >= {"Cart.adds an item v1 2", "Cart.with %i items.can be emptied"}
    assert found.isdisjoint({"total", "in a browser.sums"})


def test_a_title_is_no_namesake_of_what_it_tests(project):
    chain = project({"cart.js": CART, "cart.test.js": TESTS}).get_call_chain("total")
    assert [tree.symbol.id for tree in chain.trees] == ["cart.js::total"]


def test_outside_test_files_these_names_declare_nothing(project):
    symbols = project({"rules.js": 'test("is long", (text) => text.length > 9)'}).symbols()
    assert [symbol.name for symbol in symbols if symbol.name] == []


def test_decorators_belong_to_what_they_decorate(project):
    source = """
    class Guard {}
    class Ledger {}
    @Module({ providers: [Ledger] })
    export class Vault {
      /** Empties it. */
      @UseGuards(Guard)
      @Delete(":id")
      empty() {}
    }
    """
    opened = project({"vault.ts": source})
    (method,) = [symbol for symbol in opened.symbols() if symbol.name == "Vault.empty"]
    assert (method.start_line, method.line) == (6, 9)
    references = {(e.source.name, e.target.name) for e in opened.edges() if e.kind == "references"}
    assert references == {("Vault.empty", "Guard"), ("Vault", "Ledger")}


def test_current_syntax_is_no_syntax_error(project):
    program = Path(__file__).with_name("marked").joinpath("script-flow.txt").read_text("utf-8")
    files = dict(part.split("\n", 1) for part in program.split("## ")[1:])
    opened = project(files | {"half.ts": "function half( {"})
    opened.symbols()
    assert list(opened.index_status().syntax_errors) == ["half.ts"]
