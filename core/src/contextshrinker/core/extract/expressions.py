"""Builds a file's table of expressions. Equal expressions are stored, and later evaluated, once."""

from collections.abc import Iterable, Mapping, Sequence

from contextshrinker.core.facts import UNKNOWN, Expression, Op, Ref, plain

_MAX_ELEMENT_TYPES = 6
_LONGEST_STRING = 200  # a route, a key or a template's name is shorter


class Expressions:
    """Each method gives the `Ref` of an expression. `Op` says what they mean."""

    def __init__(self) -> None:
        self.table: list[Expression] = []
        self._refs: dict[Expression, Ref] = {}
        self.add(Op.UNKNOWN)
        self.add(Op.NULL)

    def add(self, op: int, text: str = "", operands: tuple[Ref, ...] = ()) -> Ref:
        expression = (op, text, operands)
        ref = self._refs.get(expression)
        if ref is None:
            ref = self._refs[expression] = len(self.table)
            self.table.append(expression)
        return ref

    def name(self, name: str) -> Ref:
        return self.add(Op.NAME, name)

    def module(self, specifier: str) -> Ref:
        return self.add(Op.MODULE, specifier)

    def declared(self, declaration_id: str) -> Ref:
        return self.add(Op.DECLARED, declaration_id)

    def member(self, owner: Ref, name: str) -> Ref:
        return self.add(Op.MEMBER, name, (owner,))

    def call(self, callee: Ref, *arguments: Ref) -> Ref:
        return callee and self.add(Op.CALL, "", (callee, *arguments))

    def with_callee(self, call: Ref, callee: Ref) -> Ref:
        """A call or a construction with the same arguments and another callee."""
        op, _, operands = self.table[call]
        return self.add(op, "", (callee, *operands[1:]))

    def invoke(self, receiver: Ref, method: str, *arguments: Ref) -> Ref:
        """What a method gives, for syntax that calls one without naming it."""
        return receiver and self.call(self.member(receiver, method), *arguments)

    def instance(self, of: Ref, *type_arguments: Ref) -> Ref:
        return of and self.add(Op.INSTANCE, "", (of, *type_arguments))

    def builtin(self, name: str, *type_arguments: Ref) -> Ref:
        """A value of a type from the language's stubs."""
        return self.add(Op.INSTANCE, "", (self.add(Op.BUILTIN, name), *type_arguments))

    def unary(self, op: int, operand: Ref) -> Ref:
        return operand and self.add(op, "", (operand,))

    def either(self, alternatives: Iterable[Ref]) -> Ref:
        return self._several(Op.EITHER, alternatives)

    def element_type(self, items: Iterable[Ref]) -> Ref:
        """The union of a literal's items, or `UNKNOWN` if they are of many types."""
        kinds: dict[object, Ref] = {}
        for item in items:
            kinds.setdefault(self._kind(item, depth=2), self.plain(item))
        return self.either(kinds.values()) if len(kinds) <= _MAX_ELEMENT_TYPES else UNKNOWN

    def _kind(self, ref: Ref, depth: int) -> object:
        """Equal for calls and tuples that differ only in what frameworks read, such as strings."""
        ref = self.plain(ref)
        op, _, operands = self.table[ref]
        if depth and op in (Op.CALL, Op.NEW, Op.TUPLE):
            typed = [operand for operand in operands if self.table[operand][0] != Op.NAMED]
            return op, *[self._kind(operand, depth - 1) for operand in typed]
        return ref

    def both(self, parts: Iterable[Ref]) -> Ref:
        return self._several(Op.BOTH, parts)

    def item(self, sequence: Ref, index: int, otherwise: Ref = UNKNOWN) -> Ref:
        return sequence and self.add(Op.ITEM, str(index), (sequence, otherwise))

    def function(
        self,
        result: Ref,
        parameters: Sequence[tuple[str, Ref]] = (),
        type_variables: Sequence[Ref] = (),
    ) -> Ref:
        """A function type or a lambda. A parameter is its `Arity` and its type."""
        arities, operands = "", [result]
        for arity, parameter_type in parameters:
            arities += arity
            operands.append(parameter_type)
        return self.add(Op.FUNCTION, arities, (*operands, *type_variables))

    def overloaded(self, earlier: Ref, signature: Ref) -> Ref:
        """A function's type with one more overload."""
        op, _, operands = self.table[earlier]
        return self.both([*(operands if op == Op.BOTH else filter(None, [earlier])), signature])

    def record(self, members: Mapping[str, Ref]) -> Ref:
        """An object literal, or a type that lists its members."""
        names = "\n".join([name.replace("\n", " ") for name in members])
        return self.add(Op.OBJECT, names, tuple(members.values()))

    def parameter(self, function_type: Ref, index: int) -> Ref:
        return function_type and self.add(Op.PARAMETER, str(index), (function_type,))

    # What frameworks read. Each of these evaluates to `value`, as if it were not wrapped.

    def string(self, text: str, value: Ref = UNKNOWN) -> Ref:
        """A string literal, without its quotes. Prose and data are not kept."""
        if len(text) > _LONGEST_STRING or "\n" in text:
            return value
        return self.add(Op.STRING, text, (value,))

    def concatenation(self, parts: Sequence[Ref], value: Ref = UNKNOWN) -> Ref:
        """A template, or a sum that may be one of strings."""
        return self.add(Op.CONCAT, "", (value, *parts)) if any(parts) else value

    def listing(self, items: Sequence[Ref], value: Ref = UNKNOWN) -> Ref:
        """A literal list, or with `named` items a literal map."""
        return self.add(Op.LIST, "", (value, *items))

    def named(self, name: str, value: Ref) -> Ref:
        """A named argument, which follows the positional ones, or a named item or parameter."""
        return self.add(Op.NAMED, name, (value,))

    def initialised(self, written: Ref, given: Ref) -> Ref:
        """What a variable with a written type holds, and the value that it was given."""
        return self.add(Op.GIVEN, "", (written, given)) if written and given else written or given

    def plain(self, ref: Ref) -> Ref:
        """An expression without these wrappers."""
        return plain(self.table, ref)

    def _several(self, op: int, operands: Iterable[Ref]) -> Ref:
        distinct = tuple(dict.fromkeys(operands))
        if len(distinct) < 2:
            return distinct[0] if distinct else UNKNOWN
        return self.add(op, "", distinct)
