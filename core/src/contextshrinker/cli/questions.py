"""The questions, as commands. Each option has the name of the tool's parameter."""

from collections.abc import Callable
from typing import Any

import click

from contextshrinker import questions
from contextshrinker.cli.options import ProgressLine, command, project
from contextshrinker.render.impact import doubts, render_test_files


def answer(question: questions.Question, arguments: dict[str, Any], as_json: bool) -> None:
    progress = ProgressLine()
    given = {name: value for name, value in arguments.items() if value is not None}
    reply = questions.respond(project(progress), question, given, "cli", as_json)
    progress.clear()
    click.echo(reply)


def as_command(
    question: questions.Question, summary: str, *options: Callable[..., Any]
) -> click.Command:
    def run(as_json: bool, **arguments: Any) -> None:
        answer(question, arguments, as_json)

    run.__doc__ = summary
    for option in reversed([*options, _MAX_TOKENS, _JSON]):
        option(run)
    return command()(run)


_MAX_TOKENS = click.option("--max-tokens", type=int, help="The reply's budget.")
_JSON = click.option("--json", "as_json", is_flag=True, help="Print one complete JSON object.")
_PATH = click.option("--path", help="Only this file, folder or glob.")
_DEPTH = click.option("--depth", type=int, help="From 1 to 5. Default: 3.")

search_code = as_command(
    questions.search_code,
    "Show the code that answers a question in plain words.",
    click.argument("query"),
    click.option("--top-k", type=int, help="How many pieces. Default: 5."),
    _PATH,
)
search = as_command(
    questions.search_codebase,
    "Find declarations by name or doc, or a handler by its route.",
    click.argument("query"),
    click.option("--limit", type=int, help="How many. Default: 10."),
    _PATH,
)
symbol = as_command(
    questions.get_symbol,
    "Show the source, callers, callees and types of some declarations.",
    click.argument("name", metavar="NAME...", nargs=-1, required=True),
)
uses = as_command(
    questions.get_uses,
    "List every line that a rename or a change of signature must touch.",
    click.argument("name"),
)
call_chain = as_command(
    questions.get_call_chain,
    "Show who calls a function, or what it calls.",
    click.argument("target_function", metavar="NAME"),
    _DEPTH,
    click.option(
        "--direction", type=click.Choice(["callers", "callees"]), help="Default: callers."
    ),
    click.option("--to", metavar="NAME", help="Show the shortest paths to this function."),
    click.option("--tests", is_flag=True, help="List every test and every possible caller."),
)
routes = as_command(
    questions.list_routes,
    "List the HTTP routes, with their full paths and handlers.",
    click.argument("text", required=False),
)
structure = as_command(
    questions.get_file_structure,
    "Outline a file, or map a folder.",
    click.argument("file_path", metavar="[PATH]", default="."),
)


@command()
@click.argument("symbols", metavar="[NAME]...", nargs=-1)
@click.option("--diff", metavar="REF", help="Use the changes since a commit. Default: HEAD.")
@_DEPTH
@click.option("--test-files", is_flag=True, help="Print only the test files to run, one a line.")
@click.option("--markdown", is_flag=True, help="Print a review to post on a pull request.")
@_MAX_TOKENS
@_JSON
def impact(test_files: bool, markdown: bool, as_json: bool, **arguments: Any) -> None:
    """Show what a change can break, and the tests that reach it."""
    if test_files + markdown + as_json > 1:
        raise click.UsageError("Give only one of --test-files, --markdown and --json.")
    change = arguments["symbols"], arguments["diff"], arguments["depth"] or 3
    if markdown:
        from contextshrinker.render.review import render_review

        click.echo(render_review(project().get_review(*change)))
    elif test_files:
        found = project().get_impact(*change)
        for note in [*found.notes, *doubts(found)]:
            click.echo(note, err=True)
        if paths := render_test_files(found):
            click.echo(paths)
    else:
        answer(questions.get_impact, arguments, as_json)


status = as_command(
    questions.index_status,
    "Show the state of the index, or why a path is in or out.",
    click.argument("path", required=False),
)
