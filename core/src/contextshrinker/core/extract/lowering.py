"""The base of a plugin's extractor: one walk of the tree that lowers syntax to facts.

Local variables never reach the facts. While the walk goes on, `locals` maps each one to the
expression that it holds at that point, so shadowing and narrowing are settled here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from inspect import cleandoc
from operator import attrgetter
from typing import TYPE_CHECKING

from contextshrinker.core.extract.comments import MAX_DOC, comment_above, one_line
from contextshrinker.core.extract.expressions import Expressions
from contextshrinker.core.extract.flow import Condition, Flow
from contextshrinker.core.extract.nodes import handlers_of, text_of
from contextshrinker.core.extract.parsing import Span, load_grammar, parse_spans
from contextshrinker.core.extract.routes import describe_route
from contextshrinker.core.extract.scope import Deferred, Scope
from contextshrinker.core.extract.states import Locals
from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    KEPT_IN,
    LAMBDA,
    UNKNOWN,
    Annotation,
    CallSite,
    Declaration,
    FileFacts,
    Kind,
    Op,
    Ref,
    Repeat,
    Role,
    Trait,
    Use,
)
from contextshrinker.core.language import ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node

Point = tuple[int, int]  # a row and a column from 0, for text that has no node
_MAX_SHOWN_VALUE = 70  # bytes of a value that a signature still shows
_CALL, _READ = Role.CALL, Role.READ
_NAMING = frozenset({Op.NAME, Op.MEMBER, Op.DECLARED, Op.MODULE, Op.CLASS_OF, Op.SUPER, Op.EITHER})
_MAY_HOLD_FUNCTIONS = frozenset(
    {Op.NAME, Op.MEMBER, Op.DECLARED, Op.LAMBDA, Op.CALL, Op.NEW, Op.OBJECT, Op.BOTH, Op.AWAIT}
) | {Op.GIVEN}
_NO_HOLDERS = frozenset({Op.BUILTIN, Op.EXTERNAL, Op.TYPE_VARIABLE})


class Lowering(Expressions):
    """Subclass it with a method `on_<node type>` for each kind of node that matters.

    A method gives the node's expression, or None for a statement. Other nodes are walked through.
    """

    line_comment = b"//"
    lambdas: frozenset[str] = frozenset()
    """The nodes whose meaning depends on the type expected of them, kept in `expected`."""

    def __init__(self, source: ParsedFile, module: str | None = None) -> None:
        super().__init__()
        self.file = source
        self.facts = FileFacts(source.path, source.language.name, module or source.path)
        self.facts.expressions = self.table
        self.locals: Locals = {}
        self.scope = Scope(self, None, None, "")
        self.flow = Flow(self)
        self.deferred = Deferred(self)
        self.expected = UNKNOWN
        self._parts: list[object] = [self]
        self._handlers = handlers_of(self._parts, source.grammar)
        self.lines = source.source.split(b"\n")
        self._ids: dict[str, int] = {}
        self._declarations: dict[str, Declaration] = {}
        self._calls: dict[Ref, int] = {}
        self._lambdas: dict[int, str] = {}
        self._read: dict[tuple[str, Ref], Use] = {}

    def run(self) -> FileFacts:
        with self.deferring():
            self.visit(self.file.root)
        return self.finish()

    def finish(self) -> FileFacts:
        facts = self.facts
        facts.declarations.sort(key=attrgetter("line"))
        vars(self).clear()  # scopes point back here, which would keep the whole tree alive
        return facts

    # Walking

    def delegate(self, *parts: object) -> None:
        """Let other objects' `on_<node type>` methods handle nodes too."""
        self._parts += parts
        self._handlers |= handlers_of(parts, self.file.grammar)

    def visit(self, node: Node | None) -> Ref:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.kind_id)
        if handler is not None:
            try:
                return handler(node) or UNKNOWN
            except (IndexError, ValueError):
                if not node.has_error:  # only broken syntax may lack the parts that a handler takes
                    raise
        for child in node.named_children:
            self.visit(child)
        return UNKNOWN

    def field(self, node: Node, name: str) -> Ref:
        """Visit the child in a field, if there is one."""
        return self.visit(node.child_by_field_name(name))

    def each(self, node: Node | None) -> list[Ref]:
        """Visit the children, comments aside."""
        if node is None:
            return []
        return [self.visit(child) for child in node.named_children if not child.is_extra]

    def last(self, node: Node) -> Ref:
        """A handler for a wrapper, such as parentheses, that stands for its last child."""
        refs = self.each(node)
        return refs[-1] if refs else UNKNOWN

    def skip(self, node: Node) -> None:
        """A handler for nodes that hold nothing of interest."""

    def block(self, node: Node) -> None:
        """A handler for nodes whose local variables end with them."""
        outer, self.locals = self.locals, self.locals.copy()
        for child in node.named_children:
            self.visit(child)
        self.locals = outer

    def optional(self, node: Node) -> None:
        """A handler for nodes that may not run."""
        self.flow.branch(Condition(), node.named_children)

    def choice(self, arms: Iterable[tuple[Locals, Node | None]]) -> None:
        """Visit branches of which one runs, each with what its test proved. None is empty."""
        self.flow.choose(arms)

    def condition(self, node: Node) -> Condition:
        """Visit a test. Override it to say what the language's tests prove."""
        return Condition(self.visit(node))

    def scoped(self) -> AbstractContextManager[None]:
        """A block. What `flow.let` declares in it ends with it; other assignments outlive it."""
        return self.flow

    def deferring(self) -> AbstractContextManager[None]:
        """A block at whose end the bodies that `defer` was given are walked. The file is one."""
        return Deferred(self)

    def defer(self, body: Callable[[], object], known: Locals | None = None) -> None:
        """Walk a function's body later, in this scope, with `known` or else these variables."""
        self.deferred.add(body, self.locals if known is None else known)

    @contextmanager
    def embedded(self, grammar: Callable[[], object], *spans: Span) -> Iterator[Node]:
        """Parse spans of the file in another grammar, whose nodes `visit` takes meanwhile."""
        loaded = load_grammar(grammar)
        outer, self._handlers = self._handlers, handlers_of(self._parts, loaded)
        try:
            yield parse_spans(loaded, self.file.source, spans)
        finally:
            self._handlers = outer

    def expecting(self, node: Node | None, expected: Ref) -> Ref:
        """Visit a node where a value of a known type is wanted, which types a lambda."""
        if node is None or node.type not in self.lambdas:
            return self.visit(node)
        self.expected = expected
        ref = self.visit(node)
        self.expected = UNKNOWN
        return ref

    def take_expected(self) -> Ref:
        expected, self.expected = self.expected, UNKNOWN
        return expected

    # Declarations

    def declare(
        self,
        kind: Kind,
        name: Node,
        whole: Node,
        body: Node | None = None,
        *,
        traits: Iterable[Trait] = (),
        owner: str | None = None,
        named: str | None = None,
        suffix: str = "",
        head: Node | None = None,
        value: Node | None = None,
        top: Node | None = None,
    ) -> Declaration:
        """Add a declaration that spans `whole`, or starts at `top`, such as a decorator above it.

        Its signature runs from `head` to `body`. It shows a variable's `value` if that is short.
        """
        if value is not None and value.end_byte - value.start_byte > _MAX_SHOWN_VALUE:
            body = value
        owner = self.scope.id if owner is None else owner
        simple = named or text_of(name) or "?"  # half-typed code can lack the name
        first, doc = comment_above(self.lines, (top or whole).start_point[0], self.line_comment)
        start = (head or whole).start_byte
        end = min(body.start_byte if body else whole.end_byte, start + 2000)
        last_row, last_column = whole.end_point
        declaration = Declaration(
            f"{owner}.{simple}{suffix}" if owner else simple + suffix,
            simple,
            owner,
            kind,
            name.start_point[0] + 1,
            first + 1,
            last_row + (last_column > 0),
            one_line(self.file.source[start:end], self.line_comment),
            doc,
            tuple(traits),
        )
        return self.add_declaration(declaration)

    def add_declaration(self, declaration: Declaration) -> Declaration:
        """Add one that has no node. If its id is taken, it gets an ordinal."""
        count = self._ids[declaration.id] = self._ids.get(declaration.id, 0) + 1
        if count > 1:
            declaration.id += f"#{count}"
        self.facts.declarations.append(declaration)
        self._declarations[declaration.id] = declaration
        return declaration

    def document(self, declaration: Declaration, doc: str) -> None:
        """Give a declaration a doc that is not the comment above it, such as a docstring."""
        declaration.doc = cleandoc(doc[: 2 * MAX_DOC])[:MAX_DOC]

    def inferred_result(self, iterator: str = "Iterator", future: str = "") -> Ref:
        """What the function just walked gives, going by its `yield` and `return` statements.

        The names are those of stubs: a generator's type, and for an async function its future's.
        """
        if self.scope.yields:
            return self.builtin(iterator, self.either(self.scope.yields))
        result = self.either(self.scope.returns)
        return self.builtin(future, self.unary(Op.AWAIT, result)) if future else result

    def sign(self, function: Declaration, signature: Ref, *, is_overload: bool = False) -> None:
        """Give a function its type. An implementation leaves that of its overloads as it is."""
        if function.kind is Kind.PROPERTY:
            function.type = self.table[signature][2][0]
        elif is_overload:
            function.type = self.overloaded(function.type, signature)
        elif not function.type:
            function.type = signature

    def inherit(self, declaration: Declaration, parent: Ref, at: Node) -> Ref:
        """Record a parent of the type that the walk is inside, and give a value of it."""
        declaration.bases += (self.instance(self.use(Role.BASE, parent, at)),)
        return declaration.bases[-1]

    def is_declared(self, declaration_id: str) -> bool:
        return declaration_id in self._declarations

    def declaration(self, declaration_id: str) -> Declaration | None:
        return self._declarations.get(declaration_id)

    def extend(self, declaration: Declaration, name: Node, whole: Node, body: Node | None) -> None:
        """Stretch a declaration over one more of its overload signatures, or over its body."""
        declaration.line = name.start_point[0] + 1
        declaration.end_line = whole.end_point[0] + 1
        end = body.start_byte if body else whole.end_byte
        declaration.signature = one_line(
            self.file.source[whole.start_byte : end], self.line_comment
        )

    def inside(self, declaration: Declaration | None = None) -> Scope:
        """The scope of a declaration's body, or with no argument that of a lambda."""
        if declaration is None:
            outer = self.scope.declaration  # a top-level variable names the lambda that it holds
            holder = outer.id if outer and outer.kind == Kind.VARIABLE else ""
            return Scope(self, self.scope, outer, self.scope.caller or holder)
        caller = declaration.id if declaration.kind in CALLABLE_KINDS else self.scope.caller
        return Scope(self, self.scope, declaration, caller)

    def type_variables(
        self, variables: Iterable[tuple[str, Node | None, Node | None]], key: str = "{}"
    ) -> tuple[Ref, ...]:
        """Bring into scope some type variables: each a name, a bound and a default."""
        listed = [(key.format(name), name, bound, default) for name, bound, default in variables]
        unique: dict[str, str] = {}
        for local, name, _, _ in listed:  # first without bounds, which may mention them
            count = self._ids[f"{self.scope.id}<{name}"] = (
                self._ids.get(f"{self.scope.id}<{name}", 0) + 1
            )
            unique[name] = f"{self.scope.id}<{name}>{count}"
            self.locals[local] = self.add(Op.TYPE_VARIABLE, unique[name], (UNKNOWN, UNKNOWN))
        for local, name, bound, default in listed:
            limits = (self.annotation(bound), self.annotation(default))
            self.locals[local] = self.add(Op.TYPE_VARIABLE, unique[name], limits)
        return tuple([self.locals[local] for local, _, _, _ in listed])

    def annotation(self, node: Node | None) -> Ref:
        """A value of a written type. Override it if types share their syntax with expressions."""
        return self.visit(node)

    # Uses

    def use(self, role: Role, ref: Ref, at: Node | Point, detail: str = "") -> Ref:
        """Record that the name at `at` is used."""
        if ref:
            row, column = at if isinstance(at, tuple) else at.start_point
            source = self.scope.caller if role is _CALL else self.scope.id
            self.facts.uses.append(Use(role, source, ref, row + 1, column, detail))
        return ref

    def read(self, ref: Ref, at: Node) -> Ref:
        """Record a mention that is no call. Only the first in each declaration is linked."""
        if ref:
            key, (row, column) = (self.scope.id, ref), at.start_point
            if first := self._read.get(key):
                self.facts.repeats.append(Repeat(row + 1, column, first.line, first.column))
            else:
                first = self._read[key] = Use(_READ, self.scope.id, ref, row + 1, column)
                self.facts.uses.append(first)
        return ref

    def import_(self, ref: Ref, at: Node, name: str = "", *, only_types: bool = False) -> Ref:
        """Record an import, and bind it to `name`: for the file, or for the declaration around."""
        if only_types:
            self.use(Role.TYPE_IMPORT, ref, at)
        else:
            self.use(Role.LATE_IMPORT if self.scope.caller else Role.IMPORT, ref, at)
        if name:
            self.bind_import(name, ref)
        return ref

    def bind_import(self, name: str, ref: Ref) -> None:
        """Of two imports of one name at the top level, either may be meant."""
        if self.scope.id:
            self.locals[name] = ref
        elif earlier := self.facts.imports.get(name):
            self.facts.imports[name] = self.either((earlier, ref))
        else:
            self.facts.imports[name] = ref

    def forget_uses(self, count: int) -> None:
        """Drop the uses after the first `count`, for a walk over text that is not in the file."""
        for each in self.facts.uses[count:]:
            self._read.pop((each.source, each.expression), None)
        del self.facts.uses[count:]

    def route(self, method: str, path: str, handler: Ref, at: Node) -> None:
        """Record an HTTP route. It is dropped if the handler proves to be no function or class."""
        self.use(Role.ROUTE, handler, at, describe_route(method, "", path))

    def assigned(self, holder: Ref, value: Ref) -> Ref:
        """Record that a field, or a place with a written type, is given the value returned."""
        op, text, operands = self.table[value]
        if not holder or self.table[holder][0] in _NO_HOLDERS:
            return value
        if op == Op.ARGUMENT:
            notes, key = self.facts.notes, KEPT_IN + text.rpartition("\n")[0]
            notes[key] = self.either((notes[key], holder)) if key in notes else holder
        elif op == Op.EITHER:
            for option in operands:
                self.assigned(holder, option)
        elif op in _MAY_HOLD_FUNCTIONS:
            self.facts.assignments.append((holder, value))
        return value

    def arguments(self, op: int, callee: Ref, nodes: Sequence[Node]) -> Ref:
        """A call or a construction. Lambdas go last, as the other arguments decide their types."""
        refs, late, lambdas = [callee], [], self.lambdas
        for node in nodes:
            ref = self.placeholder(node) if node.type in lambdas else None
            if ref is None:
                refs.append(self.visit(node))
            else:
                late.append((len(refs), node))
                refs.append(ref)
        for position, node in late:
            call = callee and self.add(op, "", tuple(refs))
            expected = call and self.add(Op.EXPECTED, str(position - 1), (call,))
            refs[position] = self.expecting(node, expected)
        return callee and self.add(op, "", tuple(refs))

    def call_site(self, call: Ref, at: Node | Point) -> Ref:
        """Record a whole call for frameworks. Go on with the `Ref` that this gives.

        Two calls such as `Router()` make two objects, so a repeated one gets an ordinal.
        """
        op, _, operands = self.table[call]
        if op != Op.CALL and op != Op.NEW:
            return call
        repeats = self._calls[call] = self._calls.get(call, -1) + 1
        if repeats and self._is_named(operands[0]):
            call = self.add(op, str(repeats), operands)
        row, column = at if isinstance(at, tuple) else at.start_point
        self.facts.calls.append(CallSite(self.scope.caller, call, row + 1, column))
        return call

    def _is_named(self, callee: Ref) -> bool:
        """Whether a callee is a dotted name, and not a method of some value."""
        op, _, operands = self.table[callee]
        while op == Op.MEMBER:
            op, _, operands = self.table[operands[0]]
        return op == Op.NAME or op == Op.MODULE

    def annotate(
        self, declaration: Declaration, expression: Ref, at: Node, parameter: str = ""
    ) -> None:
        """Record a decorator or an annotation: what it names, or a call of that."""
        if expression:
            declaration.annotations += (Annotation(expression, at.start_point[0] + 1, parameter),)

    def argument(
        self,
        function: Declaration | Node,
        index: int,
        name: str,
        value: Ref,
        default: Ref = UNKNOWN,
    ) -> Ref:
        """What a parameter holds inside a declared function or a lambda, given its type.

        `index` is the position of its argument in a call, so a receiver has none.
        """
        key = function.id if isinstance(function, Declaration) else self._lambda_key(function)
        return self.add(Op.ARGUMENT, f"{key}\n{index}\n{name}", (value, default))

    def anonymous(self, node: Node, function: Ref) -> Ref:
        """A lambda, given its function type. A framework can make it a symbol."""
        return self.add(Op.LAMBDA, self._lambda_key(node), (function,))

    def _lambda_key(self, node: Node) -> str:
        """A key without a line in it, so that moving a lambda relinks no other file."""
        if node.start_byte not in self._lambdas:
            owner = self.scope.id + LAMBDA
            count = self._ids[owner] = self._ids.get(owner, 0) + 1
            key = self._lambdas[node.start_byte] = f"{owner}{count}"
            (row, column), (last_row, last_column) = node.start_point, node.end_point
            self.facts.lambdas[key] = row + 1, column, last_row + 1, last_column
        return self._lambdas[node.start_byte]

    def call_use(self, callee: Ref, at: Node) -> Ref:
        """Record a call, unless the callee is a mere value, such as a parameter."""
        return self.use(_CALL, callee, at) if self.table[callee][0] in _NAMING else callee

    def held_by(self, name: str, ref: Ref) -> Ref:
        """What a local variable holds, as a callee. It is marked if it renames a member."""
        op, member, _ = self.table[ref]
        return self.add(Op.EITHER, "", (ref,)) if op == Op.MEMBER and member != name else ref

    def placeholder(self, node: Node) -> Ref | None:
        """What is known of a lambda before its parameters have types. None if it need not wait."""
        return UNKNOWN
