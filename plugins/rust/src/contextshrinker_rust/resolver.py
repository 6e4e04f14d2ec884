"""Rust's rules. `modules` has those for names, and `members` those for methods and fields."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from contextshrinker.core import (
    TYPE_KINDS,
    Call,
    Frame,
    Kind,
    Op,
    Ref,
    Resolver,
    Targets,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_rust import members, modules
from contextshrinker_rust.cargo import crate_named
from contextshrinker_rust.macros import macro_named
from contextshrinker_rust.terms import (
    DEFAULTED,
    METHOD,
    TYPE,
    Custom,
    Flag,
    bare,
    trait_member_label,
)

_PRELUDE = re.compile(
    r"Option|Some|None|Result|Ok|Err|Vec|Box|String|str|Future|AsRef|AsMut|Into|From|Default|Clone"
    r"|(Into|DoubleEnded|ExactSize)?Iterator"
)
_OUTSIDE_PRELUDE = re.compile(
    r"drop|Copy|Send|Sync|Sized|Unpin|Drop|(Partial)?(Eq|Ord)|Extend|ToString|ToOwned|TryFrom"
    r"|TryInto|FromIterator|bool|char|f32|f64|[iu](size|8|16|32|64|128)"
)
# Other crates' types that behave as a stub does.
_LIKE_STANDARD = re.compile(
    r"Result|Mutex|RwLock|Lazy|OnceCell|(Index|FxHash|AHash|Hash)(Map|Set)|SmallVec|(Box)?Future"
    r"|Sender|Receiver|State|Data|Json|Extension|Query|Form"
)


class RustResolver(Resolver):
    is_dynamic = False
    has_extensions = True

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        """A specifier is a word, and then the module that it is written in or the files to try."""
        word, *details = specifier.split("\n")
        if word == "mod":
            path = next(filter(self.exists, details), None)
            return v.Module(path) if path else None
        if word == "extern":
            return crate_named(self, unit, details[0])
        scope: modules.Scope | None = (unit, details[0])
        if word == "crate":
            scope = modules.root(self, unit)
        elif word == "super":
            scope = modules.parent(self, (unit, details[0]))
        return modules.as_value(self, scope) if scope else None

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        return modules.lookup(self, (unit, ""), name)

    def passes_on(self, unit: v.Unit) -> bool:
        return bool(modules.globs(self, (unit, ""), only_public=True))

    def has_only_its_names(self, module: v.Module) -> bool:
        return True

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        word = bare(name)
        if _PRELUDE.fullmatch(word):
            return self.builtin(word)
        if _OUTSIDE_PRELUDE.fullmatch(word):
            return v.External(word)
        if crate := crate_named(self, unit, word):
            return crate
        # Every module sees the root's `extern crate` items, and in the 2015 edition all of them.
        return modules.lookup(self, modules.root(self, unit), name) if word != name else None

    def external(self, name: str, distance: v.Distance) -> v.Value:
        owner, _, last = name.rpartition(".")
        word = bare(last)
        if last.endswith(METHOD):
            if found := members.find(self, v.External(owner, (), v.Distance.VALUE), last):
                return found
            if owner.startswith(v.OUTSIDE.name) and self.paths_of(trait_member_label(word)):
                return None  # one of our traits may be implemented for whatever this is
        is_standard = owner.partition(".")[0] == "std"
        if is_standard and owner.endswith("_map") and word in ("Iter", "IterMut", "IntoIter"):
            stub = self.builtin("Pairs")
        elif word[:1].isupper() and (is_standard or _LIKE_STANDARD.fullmatch(word)):
            stub = self.builtin(word)
        else:
            stub = self.builtin(f"{owner.rpartition('.')[2]}_{word}") if is_standard else None
        is_path = last.endswith(TYPE) and distance is v.Distance.VALUE
        return stub or v.External(f"{owner}.{word}", (), v.Distance.NAME if is_path else distance)

    # Members

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if isinstance(owner, v.Module | v.Entity):
            if scopes := modules.scopes_of(self, owner):
                return modules.known(*[self._in_module(scope, name) for scope in scopes])
            owner = self._as_prefix(owner)
        found = members.find(self, owner, name)
        if found is None and owner is not None and name.endswith(METHOD):
            anything = self.builtin_instance("Anything")
            if type(anything) is v.Instance:
                shared = self.own_members(anything.symbol, bare(name))
                return v.Entity(shared, ((anything.symbol, owner),)) if shared else None
        return found

    def _in_module(self, scope: modules.Scope, name: str) -> v.Value:
        if bare(name) == "super":
            outer = modules.parent(self, scope)
            return modules.as_value(self, outer) if outer else None
        return modules.lookup(self, scope, name)

    def _as_prefix(self, named: v.Value) -> v.Value:
        """The type before a `::`, whose arguments are left for the call to decide."""
        if type(named) is v.Entity and named.symbols[0].kind in TYPE_KINDS:
            symbol = named.symbols[0]
            if symbol.kind is not Kind.ALIAS and not named.bindings:
                return v.Instance(symbol)
        return self.instantiate(named)

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        """What our own types lack may come from a derive or a macro, and so stays unknown."""
        if self.paths_of(trait_member_label(bare(name))) or name.endswith(TYPE):
            return None
        *_, last = None, *members.dereferenced(self, self._as_prefix(owner))
        if type(last) is v.External:
            return self.member(last, name)
        is_stub = type(last) is v.Instance and last.symbol.unit.is_builtin
        if is_stub and not self.ancestor(last, self._stub_type("Deref")):
            return v.External(v.OUTSIDE.name, (None,), v.Distance.OPAQUE)
        return None

    def _stub_type(self, name: str) -> v.Symbol:
        stub = self.builtin(name)
        assert type(stub) is v.Entity
        return stub.symbols[0]

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return ()  # a method of an `impl` names the trait's method itself

    # Types

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if isinstance(named, v.Instance | v.Tuple | v.Signature | v.Intersection):
            return named  # an associated type
        return super().instantiate(named, arguments)

    def default(self, variable: v.Variable, bindings: v.Bindings) -> v.Value:
        """A bound does not say whose `impl` runs, so only a written default counts."""
        return super().default(variable, bindings) if variable.name.endswith(DEFAULTED) else None

    def unify(
        self,
        pattern: v.Value,
        actual: v.Value,
        solved: dict[v.Variable | v.Symbol, v.Value],
        depth: int = 0,
    ) -> None:
        if type(pattern) is v.Variable and pattern not in solved:
            if type(actual) is v.Entity and actual.symbols[0].kind is Kind.STRUCT:
                actual = self.instantiate(actual)  # a unit struct
            super().unify(pattern, actual, solved, depth)
            pattern, depth = self.bound(pattern), depth + 1  # `I: Iterator<Item = T>` tells `T`
        elif type(pattern) is v.Instance:
            steps = members.dereferenced(self, actual)
            actual = next((step for step in steps if self.ancestor(step, pattern.symbol)), None)
        super().unify(pattern, actual, solved, depth)

    def awaited(self, value: v.Value) -> v.Value:
        """An `async fn` is taken to give its result at once."""
        for step in members.dereferenced(self, value):
            if future := self.ancestor(step, self._stub_type("Future")):
                return future.arguments[0]
        return value

    # Calls

    def signatures(self, value: v.Value, *, is_new: bool = False) -> list[v.Signature]:
        if type(value) is v.Entity and value.symbols[0].kind is Kind.STRUCT:
            struct = value.symbols[0]
            value = self.content(struct.unit, struct.declaration.type, value.bindings)
        return super().signatures(value, is_new=is_new)

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        steps = members.dereferenced(self, value)
        return next((step for step in steps if type(step) is v.Signature), None)

    def choose(self, signatures: Sequence[v.Signature], call: Call) -> Sequence[v.Signature]:
        """The arguments tell `From<A>` from `From<B>`."""
        return [signature for signature in signatures if self._accepts(signature, call)]

    def _accepts(self, signature: v.Signature, call: Call) -> bool:
        skipped = call.count - len(signature.arities)  # a receiver that is passed as an argument
        return skipped in (0, 1) and all(
            members.may_match(
                self.parameter(signature, index - skipped), self._argument(call, index)
            )
            for index in range(skipped, call.count)
        )

    def _argument(self, call: Call, index: int) -> v.Value:
        """The name of a struct with no fields is its one value."""
        given = call.argument(index)
        is_struct = type(given) is v.Entity and given.symbols[0].kind is Kind.STRUCT
        is_unit = is_struct and not any(each.arities for each in self.signatures(given))
        return self._as_prefix(given) if is_unit else given

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        owner, _, name = callee.name.rpartition(".")
        if name in ("new", "default") and owner.rpartition(".")[2][:1].isupper():
            arguments = (None,) if call.count else callee.arguments  # it may wrap one of ours
            return v.External(owner, arguments, v.Distance.VALUE)
        return super().external_result(callee, call)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        """In `Trait::method(value)`, the value picks the `impl`."""
        op, name, operands = call.frame.unit.expressions[call.operands[0]] if call else (0, "", ())
        if call and op == Op.MEMBER:
            prefix = call.frame.lookup(operands[0])
            trait = members.trait_name(prefix)
            if trait and type(callee) is not v.Entity:
                callee = self._implementation(trait, name, call) or callee
            elif trait and type(prefix) is v.Entity and type(callee) is v.Entity:
                method = callee.symbols[0]
                if method.unit.is_builtin:
                    callee = self._implementation(trait, name, call) or callee
                elif Flag.TAKES_SELF in method.declaration.flags:
                    callee = self._implementation(trait, name, call)
                elif members.is_trait(self.owner_of(method)):
                    callee = None  # the type that is wanted of it decides
        return super().called(callee, call)

    def _implementation(self, trait: str, name: str, call: Call) -> v.Value:
        receiver = call.argument(0) if call.count else None
        found = members.implementation(self, trait, bare(name), receiver)
        flags = found.symbols[0].declaration.flags if type(found) is v.Entity else ()
        return found if Flag.TAKES_SELF in flags else None

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Targets:
        """Namesakes in one `impl` or module are the variants of a `cfg`, and all are called."""
        symbols = super().overloads_called(callee, call)
        if len(symbols) < 2 or members.are_variants(self, callee.symbols):
            return symbols
        chosen = self.choose(self._candidates(callee, call), call) if call else ()
        return [chosen[0].symbol] if len(chosen) == 1 else [None]

    def _candidates(self, callee: v.Entity, call: Call) -> list[v.Signature]:
        """An error type may have hundreds of `From` blocks, so they are found by name."""
        given = self._argument(call, call.count - 1) if call.count else None
        name = members.type_name(given) if given != v.OUTSIDE else ""
        if name and (by_name := self._by_last_parameter(callee)):
            return [*by_name.get(name, ()), *by_name.get("", ())]
        return self.signatures(callee)

    @remembered
    def _by_last_parameter(self, callee: v.Entity) -> dict[str, list[v.Signature]]:
        by_name: dict[str, list[v.Signature]] = {}
        for signature in self.signatures(callee):
            count = len(signature.arities)
            wanted = self.parameter(signature, count - 1) if count else None
            by_name.setdefault(members.type_name(wanted), []).append(signature)
        return by_name

    def is_alias(self, holder: v.Symbol) -> bool:
        return False

    # What only Rust has

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        operation, _, detail = name.partition(" ")
        written = frame.unit.expressions[operands[0]][1]
        match operation:
            case Custom.SCOPED:
                for key in detail.split(" "):
                    if found := modules.lookup(self, (frame.unit, key), written):
                        return found
                return self.free_name(frame.unit, written)
            case Custom.MACRO:
                return macro_named(self, frame.unit, written, frame.lookup(operands[1]))
            case Custom.WITH:
                return self._with(detail, *frame.values(operands))
            case Custom.PART:
                return self._part(detail, *frame.values(operands))
            case Custom.FILLED:
                return _merged(frame.values(operands)) or frame.value(operands[0])
            case Custom.QUALIFIED:
                owner = frame.value(operands[1])
                return members.implementation(self, detail, bare(written), owner)
        return _merged(frame.values(operands))

    def _with(self, name: str, trait: v.Value, associated: v.Value) -> v.Value:
        if type(trait) is v.Instance:
            index = members.parameter_index(self, trait.symbol, name)
            if index is not None:
                arguments = *trait.arguments[:index], associated, *trait.arguments[index + 1 :]
                return v.Instance(trait.symbol, arguments)
        return trait

    def _part(self, field: str, shape: v.Value, whole: v.Value) -> v.Value:
        if v.is_builtin(whole, "Extracted", "Locked"):
            return self.member(whole, "Target" + TYPE)
        for signature in self.signatures(shape)[:1]:
            solved: dict[v.Variable | v.Symbol, v.Value] = {}
            self.unify(self.returned(signature), whole, solved)
            bindings = [(variable, solved.get(variable)) for variable in self.variables(signature)]
            expressions = signature.unit.expressions
            fields = expressions[signature.ref][2][1 : len(signature.arities) + 1]
            for position, ref in enumerate(fields):
                if field in (str(position), expressions[ref][1]):
                    return self.content(signature.unit, ref, tuple(bindings))
        return None


def _merged(options: Sequence[v.Value]) -> v.Value:
    """What some values of one type tell of it together. Two that differ were coerced to a third."""
    known = list(dict.fromkeys(filter(None, options)))
    if len(known) < 2:
        return next(iter(known), None)
    instances = [option for option in known if type(option) is v.Instance]
    if len(instances) == len(known) and len({instance.symbol for instance in instances}) == 1:
        columns = zip_longest(*[instance.arguments for instance in instances])
        return v.Instance(instances[0].symbol, tuple(map(_merged, columns)))
    if all(type(option) is v.Tuple for option in known):
        rows = [option.items for option in known if type(option) is v.Tuple]
        return v.Tuple(tuple(map(_merged, zip(*rows, strict=False))))
    return None
