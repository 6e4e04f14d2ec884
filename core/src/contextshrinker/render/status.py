"""The state of the index."""

from collections import Counter
from collections.abc import Iterator

from contextshrinker.core.state import PathStatus, Status
from contextshrinker.render import words
from contextshrinker.render.budget import fit

# The extra that brings a plugin for files which are otherwise only searched as text.
_EXTRAS = {".py": "python", ".go": "go", ".java": "java", ".php": "php", ".rs": "rust"}
_EXTRAS |= dict.fromkeys((".swift", ".scala", ".ex", ".lua", ".zig", ".tf"), "more")
_EXTRAS |= {".rb": "ruby", ".cs": "csharp", ".kt": "kotlin"} | dict.fromkeys(
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"), "js-ts"
)


def render_status(status: Status, max_tokens: int) -> str:
    def render(most: int) -> str:
        lines = [f"Workspace: {status.root}", f"Index: {_state(status)}"]
        if status.index_bytes:
            lines[-1] += f" ({status.index_bytes / 1e6:.1f} MB in {status.db})"
            lines.append(f"Files: {files(status)}")
        if status.symbols and status.edges and status.unresolved is not None:
            edges = ", ".join(f"{number:,} {kind}" for kind, number in status.edges.items())
            lines.append(
                f"Graph: {words.count(status.symbols, 'symbol')}; {edges}; "
                f"{words.count(status.unresolved, 'unresolved call')}"
            )
        lines += [f"Dependencies of {name}: {text}" for name, text in status.dependencies.items()]
        return "\n".join([*lines, *second_pass(status), *warnings(status, most)])

    return fit(render, max_tokens // 240, max_tokens)


def render_path_status(status: PathStatus) -> str:
    return f"{status.path} is {'' if status.indexed else 'not '}indexed: {status.reason}."


def files(status: Status) -> str:
    kinds = [f"{number:,} {language}" for language, number in status.languages.items()]
    if texts := sum(status.text_files.values()):
        kinds.append(f"{texts:,} searched as text")
    return ", ".join(kinds) or "none that we read"


def second_pass(status: Status) -> Iterator[str]:
    notes = dict(status.second_pass)
    embeddings = notes.pop("embeddings", "")
    for language, note in notes.items():
        yield f"Language server for {language}: {note}"
    if embeddings:
        yield f"Embeddings: {embeddings}"
    if status.progress and status.state != "indexing":
        yield f"Second pass under way. {status.progress}"


def warnings(status: Status, most: int) -> Iterator[str]:
    yield from status.problems
    extras: Counter[str] = Counter()
    for extension in status.text_files.keys() & _EXTRAS:
        extras[_EXTRAS[extension]] += status.text_files[extension]
    for extra, number in sorted(extras.items()):
        yield f"No plugin reads {words.count(number, 'file')}: install contextshrinker[{extra}]"
    for title, reasons in (("Skipped", status.skipped), ("Not linked", status.unlinked)):
        if reasons:
            lines = [f"{path}: {reason}" for path, reason in sorted(reasons.items())]
            yield f"{title} ({len(lines)}):\n {words.listing(lines, most, chr(10) + ' ')}"
    if broken := status.syntax_errors:
        yield f"Read in part, for syntax errors ({len(broken)}): {words.listing(broken, most)}"


def _state(status: Status) -> str:
    match status.state:
        case "indexing":
            return f"being built. {status.progress}"
        case "outdated":
            return f"{words.count(status.changed_files, 'file')} behind; any question catches up"
        case "absent":
            return "not built yet; any question builds it"
    return status.state
