"""Go's modules, embedding and predeclared names."""

import posixpath
import re
from collections.abc import Sequence

from contextshrinker.core import Call, Frame, Kind, Ref, Resolver, remembered, shared_depth
from contextshrinker.core import values as v

PACKAGE = "package"  # the key among a file's imports of its own package's name
INTERFACE = "interface:"  # with its first method's name, an interface's label
POINTER = "*"  # the text of an expression that wraps a parameter or a result
GENERIC = "generic"  # an `Op.CUSTOM`: the (callee) of `f[x]()`, unless it is a table of functions
_REPLACEMENT = re.compile(r"(?m)^\s*(?:replace\s+)?(\S+)(?: +v\S+)? +=> +(\.\S*)")
_MODULE_LINE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_PREDECLARED = re.compile(
    r"u?int(8|16|32|64|ptr)?|float(32|64)|complex(64|128)?|bool|string|byte|rune|any|comparable"
    r"|append|cap|clear|close|copy|delete|imag|len|make|new|panic|print|println|real|recover"
)
_HOLDERS = (Kind.VARIABLE, Kind.FIELD)
_SYNONYMS = {"byte": "uint8", "rune": "int32"}
# The standard packages whose generic functions hand a caller's own types back.
_GENERIC = (
    "cmp.",
    "errors.AsType",
    "iter.",
    "maps.",
    "reflect.TypeAssert",
    "slices.",
    "sync.Once",
    "unique.",
    "weak.",
)


def package_of(folder: str) -> str:
    return f"go:{folder}"


def default_name(path: str) -> str:
    """The name that an import most likely has."""
    return re.sub(r"^go-|-go$", "", re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2])


def is_flat(of: v.Symbol) -> bool:
    """Whether what a type embeds counts as its own. A stub embeds only to be short."""
    return of.kind is Kind.INTERFACE or of.unit.is_builtin


class GoResolver(Resolver):
    is_dynamic = False

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        folders = [] if unit.is_builtin else self._folders_of(specifier) or []
        if not folders:
            return v.External(specifier)
        return v.Module(package_of(max(folders, key=lambda each: shared_depth(each, unit.path))))

    @remembered
    def _folders_of(self, specifier: str) -> list[str]:
        modules = self._modules() or []
        folders = [
            f"{folder}{specifier[len(name) :]}/".lstrip("/").replace("//", "/")
            for name, folder in modules
            if f"{specifier}/".startswith(f"{name}/")
        ]
        if not modules and "." in specifier.partition("/")[0]:  # part of a module, or GOPATH
            steps = specifier.split("/")
            folders = ["/".join(steps[start:]) + "/" for start in range(len(steps))]
        return [each for each in folders if self.paths_of(package_of(each))]

    @remembered
    def _modules(self) -> list[tuple[str, str]]:
        """The name and the folder of each module, and of each that a folder replaces."""
        found = []
        for path in self.paths_ending("go.mod"):
            text, folder = self.manifest(path) or "", path.removesuffix("go.mod")
            found += [(name, folder) for name in _MODULE_LINE.findall(text)[:1]]
            for name, relative in _REPLACEMENT.findall(text):
                found.append((name, f"{posixpath.normpath(folder + relative)}/".removeprefix("./")))
        return list(dict.fromkeys(found))

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if _PREDECLARED.fullmatch(name):
            return v.OUTSIDE if name == "any" else v.External(_SYNONYMS.get(name, name))
        if name in ("error", "max", "min"):
            return self.builtin(name)
        for ref in self.imports_of(unit).values():  # a package that is not named like its folder
            imported = self.evaluate(unit, ref, ())
            if isinstance(imported, v.Module) and self._package_name(imported) == v.Literal(name):
                return imported
        return None

    def _package_name(self, package: v.Module) -> v.Value:
        unit = self.unit(self.paths_of(package.key)[0])
        return self.evaluate(unit, self.imported(unit, PACKAGE), ())

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        return None if named == v.OUTSIDE else super().instantiate(named, arguments)

    def external(self, name: str, distance: v.Distance) -> v.Value:
        is_standard = (
            distance is v.Distance.VALUE and "." not in name.rpartition(".")[0].partition("/")[0]
        )
        stub = is_standard and self.builtin(name.rpartition("/")[2].replace(".", "_"))
        return stub or v.External(name, (), distance)

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        is_standard = (
            "." not in callee.name.partition("/")[0].rpartition(".")[0]
            and "/" not in callee.name.partition(".")[2]
        )
        is_method = callee.distance is v.Distance.OPAQUE
        if callee.arguments or callee.name.startswith(_GENERIC) or not (is_standard or is_method):
            return None
        return v.OUTSIDE

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        symbols = super().own_members(owner, name)
        return symbols[:1] if symbols and symbols[0].kind == Kind.FIELD else symbols

    def lineage(self, instance: v.Instance) -> Sequence[v.Value]:
        return (instance.symbol.declaration.bases and self._by_depth(instance)) or (instance,)

    @remembered
    def _by_depth(self, instance: v.Instance) -> list[v.Value]:
        """The shallowest embedded type wins."""
        found: list[v.Value] = [instance]
        seen, queue = {instance.symbol}, [instance]
        for each in queue:
            for base in self.bases(each):
                if not isinstance(base, v.Instance):
                    found.append(base)
                elif base.symbol not in seen:
                    seen.add(base.symbol)
                    found += self.lineage(base) if is_flat(base.symbol) else [base]
                    queue += [] if is_flat(base.symbol) else [base]
        return list(dict.fromkeys(found))

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        """A named function type is called as what it is defined to be."""
        lineage = self.lineage(value) if isinstance(value, v.Instance) else ()
        return next((each for each in lineage if isinstance(each, v.Signature)), None)

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        found = super().find_member(owner, name)
        if found is None and name in ("_key", "_at"):  # ranging over a function
            for iterator in self.signatures(owner)[:1]:
                for step in self.signatures(self.parameter(iterator, 0))[:1]:
                    yielded = [self.parameter(step, index) for index in (0, 1)]
                    return super().find_member(self.builtin_instance("iter_Seq2", *yielded), name)
        return found

    def result(self, call: Call) -> v.Value:
        callee = call.callee()
        is_conversion = isinstance(callee, v.Variable) and not self.signatures(callee)
        return callee if is_conversion else super().result(call)

    def apply(self, generic: v.Value, arguments: tuple[v.Value, ...]) -> v.Value:
        if isinstance(generic, v.Instance):  # no generic after all, but a table of functions
            return next(map(self.returned, self.signatures(self.find_member(generic, "_at"))), None)
        return super().apply(generic, arguments)

    def unify(
        self,
        pattern: v.Value,
        actual: v.Value,
        solved: dict[v.Variable | v.Symbol, v.Value],
        depth: int = 0,
    ) -> None:
        if isinstance(pattern, v.Variable) and pattern not in solved:
            if isinstance(actual, v.Tuple):  # `Must(f())` passes on all that `f` gives
                actual = next(iter(actual.items), None)
            super().unify(pattern, actual, solved, depth)
            pattern, depth = self.bound(pattern), depth + 1  # `S ~[]E` tells `E` too
        super().unify(pattern, actual, solved, depth)

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        callee = frame.lookup(operands[0])
        is_table = isinstance(callee, v.Entity) and callee.symbols[0].kind in _HOLDERS
        return v.OUTSIDE if is_table else callee

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return ()  # embedding only hides; `resolve_edges` finds what interfaces dispatch to
