"""Print call-graph truth for the Python under a directory: mypy's view, and run-time traces.

python py_oracle.py DIR [TRACE.json...] | gzip -n > truth.json.gz      (needs mypy 1.18)
"""

import ast
import gc
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mypy import build, nodes, types
from mypy.modulefinder import BuildSource
from mypy.options import Options
from mypy.server.subexpr import get_subexpressions

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MYPY_FUNCTIONS = (nodes.FuncDef, nodes.Decorator, nodes.OverloadedFuncDef)
SKIP = {"node_modules", "venv", "site-packages"}


def discover(root: Path) -> dict[str, tuple[Path, ast.Module]]:
    """Module name -> source. A name starts at the topmost directory with an __init__.py."""
    found: dict[str, tuple[Path, ast.Module]] = {}
    for path in sorted(
        root.rglob("*.py"), key=lambda p: (p.name != "__init__.py", len(p.parts), p)
    ):
        if any(part in SKIP or part.startswith(".") for part in path.relative_to(root).parts):
            continue
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):
            continue
        packages = [
            d for d in path.parents if d.is_relative_to(root) and (d / "__init__.py").exists()
        ]
        parts = (
            path.relative_to(packages[-1].parent if packages else path.parent).with_suffix("").parts
        )
        if any(isinstance(n, ast.ImportFrom) and n.level >= len(parts) for n in ast.walk(tree)):
            continue  # mypy stops at a relative import that has no parent package
        name = ".".join(p.replace(".", "_") for p in parts).removesuffix(".__init__")
        while name in found or name in sys.stdlib_module_names:
            name += "_"
        found[name] = (path, tree)
    return found


def last_name(node: ast.expr) -> str | None:
    return (
        node.id
        if isinstance(node, ast.Name)
        else node.attr
        if isinstance(node, ast.Attribute)
        else None
    )


class Oracle:
    def __init__(self, root: Path, traces: list[str]) -> None:
        self.sources = discover(root)
        self.modules = {name: i for i, name in enumerate(self.sources)}
        self.files = [path.relative_to(root).as_posix() for path, _ in self.sources.values()]
        self.decls: list[list[Any]] = []
        self.named: dict[tuple[int, str], list[int]] = defaultdict(list)
        self.sites: list[list[Any]] = []
        self.implicit: set[tuple[int, int, int]] = set()
        self.inherits: set[tuple[str, int, int]] = set()
        self.overrides: dict[int, set[int | str]] = defaultdict(set)
        self.constructors: dict[int, list[int]] = {}
        self.properties: dict[str, list[int]] = defaultdict(list)
        for file, (_, tree) in enumerate(self.sources.values()):
            self.declare(file, tree, tree, 0)
        options = Options()
        options.check_untyped_defs = options.export_types = options.preserve_asts = True
        options.ignore_errors = options.ignore_missing_imports = options.follow_untyped_imports = (
            True
        )
        options.incremental, options.cache_dir, options.strict_optional = False, os.devnull, False
        self.result = build.build(
            [BuildSource(str(p), m) for m, (p, _) in self.sources.items()], options
        )
        index = {name: i for i, name in enumerate(self.files)}
        self.traced: dict[tuple[str, int, int], set[int]] = defaultdict(set)
        for trace in traces:
            for caller, end_line, end_column, file, line, name in json.loads(
                Path(trace).read_text()
            ):
                if (target := self.at(index.get(file, -1), name, line)) is not None:
                    self.traced[caller, end_line, end_column].add(target)

    def declare(self, file: int, parent: ast.AST, scope: ast.AST, nested: int) -> None:
        def add(name: str, node: ast.stmt, kind: str) -> None:
            start = min([node.lineno] + [d.lineno for d in getattr(node, "decorator_list", [])])
            self.named[file, name].append(len(self.decls))
            self.decls.append([file, name, node.lineno, start, node.end_lineno, kind, nested])

        overloaded = None
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, FUNCTIONS):
                if node.name == overloaded:  # overload signatures make one declaration
                    row = self.decls[self.named[file, node.name][-1]]
                    row[2], row[4] = node.lineno, node.end_lineno
                else:
                    member = "constructor" if node.name in ("__init__", "__new__") else "method"
                    add(node.name, node, member if isinstance(scope, ast.ClassDef) else "function")
                if any(
                    (last_name(d) or "").endswith(("property", "setter"))
                    for d in node.decorator_list
                ):
                    self.properties[node.name].append(len(self.decls) - 1)
                overloaded = (
                    node.name if "overload" in map(last_name, node.decorator_list) else None
                )
                self.declare(file, node, node, 1)
            elif isinstance(node, ast.ClassDef):
                add(node.name, node, "class")
                self.declare(file, node, node, nested)
            elif isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(scope, ast.Module):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        add(target.id, node, "variable")
            elif not isinstance(node, ast.expr):
                self.declare(file, node, scope, nested)

    def at(self, file: int, name: str, line: int) -> int | None:
        hits = [
            i
            for i in self.named.get((file, name), ())
            if self.decls[i][3] <= line <= self.decls[i][4]
        ]
        return hits[-1] if hits else None

    def decl(self, node: Any, here: int) -> int | str | None:
        """A declaration index; the full name if outside the repository; None for a mere value."""
        module = node.fullname
        while module and module not in self.result.files:
            module = module.rpartition(".")[0]
        if module and module not in self.modules:
            return node.fullname
        line = node.defn.line if isinstance(node, nodes.TypeInfo) else node.line
        return self.at(self.modules.get(module, here), node.name.partition("@")[0], line)

    def members(self, receiver: types.Type | None, name: str) -> Iterator[Any]:
        t = types.get_proper_type(receiver)
        if isinstance(t, types.UnionType):
            for item in t.items:
                yield from self.members(item, name)
        elif isinstance(t, types.Instance):
            yield getattr(t.type.get(name), "node", None)
        elif isinstance(t, types.FunctionLike) and t.is_type_obj():
            yield getattr(t.type_object().get(name), "node", None)
        elif isinstance(t, types.TypeType):
            yield from self.members(t.item, name)
        elif isinstance(t, types.TypeVarType):
            yield from self.members(t.upper_bound, name)
        elif isinstance(t, types.TupleType):
            yield from self.members(t.partial_fallback, name)
        elif isinstance(t, (types.LiteralType, types.TypedDictType)):
            yield from self.members(t.fallback, name)
        elif not isinstance(t, types.NoneType):
            yield None

    def referents(self, expr: Any) -> list[Any]:
        if isinstance(expr, nodes.SuperExpr):
            mro = expr.info.mro[1:] if expr.info else []
            found = [c.names[expr.name].node for c in mro if expr.name in c.names][:1]
            # Reaching `object` means a mixin, whose next class depends on the subclass.
            return [n for n in found if n and not n.fullname.startswith("builtins.object.")]
        if isinstance(expr, nodes.MemberExpr) and expr.node is None:
            return list(self.members(self.result.types.get(expr.expr), expr.name))
        return [getattr(expr, "node", None)]

    def relate(self, info: nodes.TypeInfo, file: int) -> None:
        sub = self.decl(info, file)
        if not isinstance(sub, int) or sub in self.constructors:
            return
        makers = [
            self.decl(s.node, file)
            for n in ("__init__", "__new__")
            if (s := info.get(n)) and s.node
        ]
        self.constructors[sub] = [i for i in makers if isinstance(i, int)]
        for base in info.bases:
            if isinstance(i := self.decl(base.type, file), int):
                self.inherits.add(("extends", sub, i))
        for name, symbol in info.names.items():
            if not isinstance(symbol.node, MYPY_FUNCTIONS) or name in ("__init__", "__new__"):
                continue
            if isinstance(method := self.decl(symbol.node, file), int):
                above = [
                    self.decl(c.names[name].node, file)
                    for c in info.mro[1:]
                    if name in c.names and c.names[name].node
                ]
                self.overrides[method].update(b for b in above if b is not None)

    def classes(self, statements: list[Any]) -> Iterator[nodes.TypeInfo]:
        for s in statements:
            if isinstance(s, list):
                yield from self.classes(s)
            elif s is not None and not isinstance(s, nodes.Expression):
                if isinstance(s, nodes.ClassDef) and s.info:
                    yield s.info
                fields = (
                    "defs",
                    "func",
                    "impl",
                    "body",
                    "bodies",
                    "else_body",
                    "handlers",
                    "finally_body",
                )
                yield from self.classes([getattr(s, field, None) for field in fields])

    def site(self, file: int, callee: ast.expr, call: ast.expr, expr: Any) -> None:
        name, line = last_name(callee), callee.end_lineno
        if name == "super":
            return
        static: list[int | str | None] = []
        aliases: list[int] = []
        for node in self.referents(expr) or [None]:
            if isinstance(node, nodes.TypeAlias) and isinstance(
                t := types.get_proper_type(node.target), types.Instance
            ):
                aliases += [i for i in [self.decl(node, file)] if isinstance(i, int)]
                node = t.type
            if isinstance(node, nodes.Var) and node.is_suppressed_import:
                node = None
            static.append(node and self.decl(node, file))
        own = sorted({t for t in static if isinstance(t, int)})
        outcome = "unknown" if None in static else "repo" if own else "external"
        held = types.get_proper_type(self.result.types.get(expr))
        held = types.get_proper_type(held.item) if isinstance(held, types.TypeType) else held
        info = (
            held.type_object()
            if isinstance(held, types.FunctionLike) and held.is_type_obj()
            else getattr(held, "type", None)
        )
        indirect = (
            {self.decl(info, file)} if isinstance(info, nodes.TypeInfo) else set()
        )  # cls(), self.form_class()
        traced = sorted(
            self.traced.get((self.files[file], call.end_lineno, call.end_col_offset), ())
        )
        traced = [
            t for t in traced if not self.overrides.get(t, set()) & set(static)
        ]  # the rest is dispatch
        indirect.update(
            traced
        )  # a callback, an alias or a stand-in: real, but not demanded of a tool
        if outcome != "repo":
            own += [t for t in traced if self.decls[t][1] == name]
            own += sorted({b for t in own for b in self.overrides.get(t, ()) if isinstance(b, int)})
        for target in indirect - set(own):
            if isinstance(target, int):
                self.implicit.update(
                    (file, line, t) for t in [target, *self.constructors.get(target, [])]
                )
        if name and own:
            # One group: where a site has several possible targets, any one of them will do.
            group = [
                i
                for t in own
                for i in (t, *self.constructors.get(t, []), *self.class_of(t), *aliases)
            ]
            self.sites.append(
                [
                    file,
                    line,
                    name,
                    "repo" if outcome == "repo" else "observed",
                    [list(dict.fromkeys(group))],
                ]
            )
        elif name:
            keys = (
                sorted({t for t in static if t in self.overridden}) if outcome == "external" else []
            )
            self.sites.append([file, line, name, outcome, keys])

    def class_of(self, target: int) -> list[int]:
        file, _, line, _, _, kind, _ = self.decls[target]
        if kind == "constructor":
            for i in range(target, -1, -1):
                if (
                    self.decls[i][5] == "class"
                    and self.decls[i][0] == file
                    and self.decls[i][4] >= line
                ):
                    return [i]
        return []

    def run(self) -> dict[str, Any]:
        for module, file in self.modules.items():
            for info in self.classes(self.result.files[module].defs):
                self.relate(info, file)
        self.overridden = set().union(*self.overrides.values())
        for module, file in self.modules.items():
            refs = [
                e
                for e in get_subexpressions(self.result.files[module])
                if isinstance(e, (nodes.RefExpr, nodes.SuperExpr))
            ]
            by_end = {(e.end_line, e.end_column, e.name): e for e in refs}
            for node in ast.walk(self.sources[module][1]):
                bare = [
                    (d, d)
                    for d in getattr(node, "decorator_list", [])
                    if not isinstance(d, ast.Call)
                ]
                for callee, call in [(node.func, node)] if isinstance(node, ast.Call) else bare:
                    if isinstance(callee, ast.Subscript) and (base := last_name(callee.value)):
                        # `Box[int]()` constructs a Box, but `table[key]()` calls no table.
                        end = callee.value.end_lineno, callee.value.end_col_offset, base
                        if isinstance(getattr(by_end.get(end), "node", None), nodes.TypeInfo):
                            callee = callee.value
                    self.site(
                        file,
                        callee,
                        call,
                        by_end.get((callee.end_lineno, callee.end_col_offset, last_name(callee))),
                    )
            for e in (
                refs
            ):  # reading a property runs it; on an unknown receiver it may be any of that name
                if isinstance(e, (nodes.MemberExpr, nodes.SuperExpr)) and e.name in self.properties:
                    known = [n and self.decl(n, file) for n in self.referents(e)] or [None]
                    homes = {self.decls[i][0] for i in known if isinstance(i, int)}
                    targets = [
                        t
                        for t in self.properties[e.name]
                        if None in known or self.decls[t][0] in homes
                    ]
                    self.implicit.update((file, e.end_line or e.line, t) for t in targets)
        overrides = [
            [m, b] for m, bases in sorted(self.overrides.items()) for b in sorted(bases, key=str)
        ]
        return {
            "language": "python",
            "files": self.files,
            "decls": self.decls,
            "sites": self.sites,
            "implicit": sorted(self.implicit),
            "inherits": sorted(self.inherits),
            "overrides": overrides,
        }


if __name__ == "__main__":
    gc.disable()
    sys.setrecursionlimit(20000)
    print(
        json.dumps(Oracle(Path(sys.argv[1]).resolve(), sys.argv[2:]).run(), separators=(",", ":")),
        flush=True,
    )
    os._exit(0)  # freeing mypy's trees takes long
