"""What Rust needs beyond edges: tests beside the code, dead code, and Cargo's cache."""

from contextshrinker.core import Workspace
from contextshrinker_rust.dependencies import installed_packages
from support import write

LIBRARY = """
pub fn price() -> u8 { tax() }
fn tax() -> u8 { 1 }
fn unused() {}

#[cfg(test)]
mod tests {
    use super::*;
    fn checked() { price(); }
    #[test]
    fn totals() { checked() }
    #[tokio::test]
    async fn unrelated() {}
}
"""


def test_impact_finds_the_tests_of_an_inline_module(project):
    impact = project({"src/lib.rs": LIBRARY}).get_impact(["tax"])
    assert [test.symbol.name for test in impact.tests] == ["tests.totals"]
    assert [user.symbol.name for user in impact.affected] == ["price"]


def test_only_an_unused_private_function_is_dead(project):
    dead = project({"src/lib.rs": LIBRARY}).get_architecture_report().dead_code
    assert [function.name for function in dead] == ["unused"]


def test_a_long_chain_of_routes_keeps_them_all(project):
    chain = "".join(f'.route("/page{number}", get(show))\n' for number in range(120))
    source = "use axum::{routing::get, Router};\nfn show() {}\n"
    source += f"fn main() {{ Router::new(){chain}; }}"
    found = project({"src/main.rs": source}).query_graph("MATCH ()-[r:ROUTES]->() RETURN count(r)")
    assert found.rows[0][0] == 120


def test_locked_crates_are_found_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    lock = """
    [[package]]
    name = "app"
    dependencies = ["tiny-json", "absent 2.0.0"]
    [[package]]
    name = "tiny-json"
    version = "1.2.0"
    source = "registry"
    [[package]]
    name = "absent"
    version = "2.0.0"
    source = "registry"
    """
    source = "cargo/registry/src/index/tiny-json-1.2.0/src"
    write(tmp_path, {"app/Cargo.lock": lock, f"{source}/lib.rs": ""})
    (found,) = installed_packages(Workspace(tmp_path / "app", ["Cargo.toml"]))
    assert [package.modules for package in found.packages] == [{"tiny_json": tmp_path / source}]
    assert found.missing == ("absent",)


def test_an_alias_of_one_instance_gets_the_trait_that_is_implemented_for_it(project):
    code = "trait Show {}\nstruct Cell<T>(T);\ntype Count = Cell<u8>;\nimpl Show for Count {}\n"
    edges = project({"src/lib.rs": code}).edges()
    assert [e.source.name for e in edges if e.kind == "implements"] == ["Count"]


def test_a_name_is_followed_among_many_globs(project):
    files = {f"src/m{n}.rs": f"use crate::*;\npub fn f{n}() {{}}" for n in range(12)}
    root = "".join(f"mod m{n};\npub use m{n}::*;\n" for n in range(12))
    user = "use crate::*;\nfn main() { f3(); late(); }"
    found = project(files | {"src/lib.rs": f"{root}mod user;\nmod more;", "src/user.rs": user})

    def callees():
        return {edge.target.id for edge in found.edges() if edge.kind == "calls"}

    assert callees() == {"src/m3.rs::f3"}
    write(found.root, {"src/m5.rs": "pub fn late() {}", "src/m3.rs": "fn f3() {}"})
    assert callees() == {"src/m5.rs::late"}
    write(found.root, {"src/m5.rs": "pub use crate::more::*;", "src/more.rs": "pub fn f3() {}"})
    assert callees() == {"src/more.rs::f3"}
    write(found.root, {"src/m5.rs": "pub use crate::more::f3 as late;"})
    assert [edge.target.id for edge in found.edges() if edge.kind == "calls"] == ["src/more.rs::f3"]


def test_the_argument_picks_a_conversion(project):
    code = """struct Error; struct Empty; struct Coded(u8);
    impl From<Empty> for Error { fn from(_: Empty) -> Self { Error } }
    impl From<Coded> for Error { fn from(_: Coded) -> Self { Error } }
    impl From<std::io::Error> for Error { fn from(_: std::io::Error) -> Self { Error } }
    fn empty() { Error::from(Empty); }
    fn coded(cause: Coded) { Error::from(cause); }
    fn io(cause: std::io::Error) { Error::from(cause); }
    fn unknown() { Error::from(mystery!()); }
    """
    edges = project({"src/lib.rs": code}).edges()
    picked = {e.source.name: e.target.start_line for e in edges if e.kind == "calls"}
    assert picked == {"empty": 2, "coded": 3, "io": 4}
