"""`export`: the graph as JSON Lines."""

import sys

import click
import msgspec

from contextshrinker.cli.options import command, project
from contextshrinker.core.model import Edge, Route, Symbol


@command()
@click.argument("what", type=click.Choice(["symbols", "edges", "routes"]))
def export(what: str) -> None:
    """Print every symbol, edge or route, one JSON object a line."""
    opened = project()
    if what == "symbols":
        rows = [_symbol(symbol) for symbol in opened.symbols()]
    elif what == "edges":
        rows = [_edge(edge) for edge in opened.edges()]
    else:
        rows = [_route(route) for route in opened.routes()]
    sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
    sys.stdout.flush()


def _place(symbol: Symbol) -> dict[str, object]:
    return {
        "file": symbol.file,
        "line": symbol.line,
        "end_line": symbol.end_line,
        "name": symbol.name,
    }


def _symbol(symbol: Symbol) -> dict[str, object]:
    return _place(symbol) | {"kind": symbol.kind, "id": symbol.id, "signature": symbol.signature}


def _edge(edge: Edge) -> dict[str, object]:
    lines = edge.lines
    ends = {"from": _place(edge.source), "to": _place(edge.target)}
    row = {"kind": edge.kind, **ends, "line": lines[0], "lines": lines, "evidence": edge.evidence}
    return {**row, "via": edge.via} if edge.via else {**row}


def _route(route: Route) -> dict[str, object]:
    place = {"file": route.file, "line": route.line}
    return {"method": route.method, "path": route.path, "handler": _place(route.handler), **place}
