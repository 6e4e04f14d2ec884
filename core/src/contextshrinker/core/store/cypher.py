"""A user's Cypher: what it may say, and how it runs in a worker.

Kùzu's read-only mode still loads and writes files and installs extensions. So a query is never
passed on as typed. It is rebuilt from its tokens, with every word that is not a reading keyword in
backticks, where it can only be a name. No other clause can be spelt, known to us or not.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.store.engine import engine, open_database, preload
from contextshrinker.core.store.errors import unopenable
from contextshrinker.core.store.graph import address_space
from contextshrinker.core.store.schema import NODES, RELATIONS

MOST_CHARACTERS = 20_000
MOST_BYTES = 10_000_000  # of a result
_BUFFER_BYTES = 512 << 20

_CLAUSES = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN")
_KEYWORDS = """
    WHERE ORDER BY ASC ASCENDING DESC DESCENDING SKIP LIMIT UNION ALL DISTINCT AS AND OR XOR NOT IN
    IS NULL TRUE FALSE STARTS ENDS CONTAINS CASE WHEN THEN ELSE END EXISTS COUNT ANY NONE SINGLE
    SHORTEST TRAIL ACYCLIC CAST
"""
_TYPES = "STRING BOOLEAN INT32 INT64 FLOAT DOUBLE"
_FUNCTIONS = """
    avg collect max min sum
    id label labels keys length nodes rels relationships properties start_node end_node is_trail
    is_acyclic coalesce ifnull nullif greatest least typeof to_string to_int64 to_double
    abs ceil floor round sign sqrt pow ln log log2 log10
    size concat concat_ws lower upper tolower toupper trim ltrim rtrim left right lpad rpad repeat
    reverse substring substr starts_with ends_with split_part string_split levenshtein
    regexp_matches regexp_full_match regexp_extract regexp_extract_all regexp_replace
    range list_append list_prepend list_concat list_contains list_distinct list_element list_extract
    list_filter list_position list_reduce list_reverse list_reverse_sort list_slice list_sort
    list_sum list_to_string list_transform list_unique
"""
KEYWORDS = frozenset([*_CLAUSES, *_KEYWORDS.split()])
FUNCTIONS = frozenset(_FUNCTIONS.split())
_SPELLINGS = {"!=": "<>", "type": "label"}  # habits from other dialects

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\r\n]*|/\*.*?\*/)
      | (?P<name>[^\W\d]\w*|`[^`\0]+`)
      | (?P<string>'(?:[^'\\\0]|\\[\\'"bfnrt])*'|"(?:[^"\\\0]|\\[\\'"bfnrt])*")
      | (?P<number>[0-9]+(?:\.[0-9]+)?(?:[eE]-?[0-9]+)?)
      | (?P<mark>!=|(?!/\*)[-+*/%^=<>~|.,:()\[\]{}])""",
    re.VERBOSE | re.DOTALL,
)
_ONLY_READING = (
    "Only one query that reads the graph is allowed, made of MATCH, OPTIONAL MATCH, WHERE, WITH, "
    "UNWIND, RETURN, ORDER BY, SKIP, LIMIT and UNION."
)
SCHEMA = (
    f"Nodes: Symbol({', '.join(NODES['Symbol'])}), Name(id). Edges: "
    + ", ".join(
        f"{name}{'->Name' * (table.target == 'Name')}({', '.join(table.columns)})"
        for name, table in RELATIONS.items()
    )
    + "."
)


@frozen
class QueryResult:
    """Values are those of JSON. A node or an edge is a mapping of its properties."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    total: int  # more than there are rows, if a limit cut them


def guarded(cypher: str) -> str:
    """The query in a form that can only read the graph."""
    if len(cypher) > MOST_CHARACTERS:
        raise ContextShrinkerError(f"The query is longer than {MOST_CHARACTERS:,} characters.")
    text = cypher.encode(errors="replace").decode().lstrip("\ufeff").rstrip().removesuffix(";")
    tokens = list(_tokens(text))
    solid = [number for number, (kind, _) in enumerate(tokens) if kind != "space"]
    if not solid or tokens[solid[0]][1].upper() not in _CLAUSES:
        raise ContextShrinkerError(f"{_ONLY_READING} {SCHEMA}")
    parts = [" " if kind == "space" else _SPELLINGS.get(token, token) for kind, token in tokens]
    written = ["", *(tokens[number][1] for number in solid), ""]
    for number, before, after in zip(solid, written, written[2:], strict=False):
        if tokens[number][0] == "name":
            parts[number] = _word(tokens[number][1], before, after)
    return "".join(parts)


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            hint = _ONLY_READING
            if text[position] in "'\"`":
                hint = "Close the quotes, and write a backslash as two."
            raise ContextShrinkerError(f"Cannot read {text[position:][:30]!r}. {hint}")
        yield token.lastgroup or "", token[0]
        position = token.end()


def _word(word: str, before: str, after: str) -> str:
    is_type = before.upper() == "AS" and word.upper() in _TYPES.split()
    if word.isascii() and (word.upper() in KEYWORDS or is_type):
        return word
    name = word.strip("`")
    if after != "(":
        return f"`{name}`"
    name = _SPELLINGS.get(name.lower(), name)
    if name.isascii() and name.lower() in FUNCTIONS:
        return name
    raise ContextShrinkerError(f"{name} is not a clause or function that we allow. {_ONLY_READING}")


class Ask(msgspec.Struct):
    """A job for a worker of its own, which can be ended whatever Kùzu is doing."""

    graph: Path
    query: str
    rows: int

    def __call__(self, _: Sequence[object]) -> QueryResult:
        preload()
        try:
            database = open_database(
                self.graph,
                read_only=True,
                buffer_pool_size=_BUFFER_BYTES,
                max_db_size=address_space(self.graph.stat().st_size),
                max_num_threads=1,
            )
        except (RuntimeError, OSError) as error:
            raise unopenable(error) from error
        try:
            result: Any = engine().Connection(database).execute(self.query)
            rows, size = [], 0
            for row in islice(result, self.rows):
                size += len(data := msgspec.json.encode(_plain(row)))
                if size > MOST_BYTES:
                    break
                rows.append(tuple(msgspec.json.decode(data)))
        except (RuntimeError, UnicodeError, TypeError) as error:
            raise ContextShrinkerError(_explained(str(error))) from None
        columns = tuple(name.replace("`", "") for name in result.get_column_names())
        return QueryResult(columns, tuple(rows), result.get_num_tuples())


def _plain(value: Any) -> Any:
    """Without Kùzu's row numbers, or the empty properties of other tables."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {
            str(key).lower() if key in ("_LABEL", "_NODES", "_RELS") else str(key): _plain(each)
            for key, each in value.items()
            if each is not None and str(key).lower() not in ("_id", "_src", "_dst")
        }
    return value


def _explained(message: str) -> str:
    cause = message.replace("`", "").partition("\n")[0].rstrip(".")
    cause = cause if len(cause) < 300 else f"{cause[:100]} … {cause[-150:]}"
    if message.startswith("Parser"):
        return f"{cause}. {_ONLY_READING}"
    if message.startswith("Buffer manager"):
        return "The query was stopped: it needs too much memory. Match fewer or shorter paths."
    return f"{cause}. {SCHEMA}" if message.startswith("Binder") else f"{cause}."
