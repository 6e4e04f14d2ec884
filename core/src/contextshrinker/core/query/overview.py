"""What an application is made of, for someone who has not seen it before."""

import re
from collections import Counter, defaultdict

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Overview, Symbol
from contextshrinker.core.query.routes import all_routes
from contextshrinker.core.query.symbols import columns, in_order, to_symbol, top_level
from contextshrinker.core.registry import installed
from contextshrinker.core.resolve.lookups import folders

_PROJECT_FILE = re.compile(
    r"(package\.json|pyproject\.toml|requirements[\w-]*\.txt|setup\.py|go\.mod|pom\.xml"
    r"|build\.gradle(\.kts)?|composer\.json|Cargo\.toml|Gemfile|.*\.csproj|CMakeLists\.txt)"
)
_ENTRY_FILE = re.compile(r"(.*/)?(main|__main__|manage|[wa]sgi|server|artisan|Program)(\.\w+)?")
_MAINS = f"""
MATCH (s:Symbol)-[:NAMED]->(n:Name) WHERE n.id IN ['main', 'Main'] AND NOT s.is_test
    AND s.kind IN ['function', 'method'] AND s.is_entry
RETURN {columns("s")}
"""
_TASKS = f"""
MATCH (:Symbol)-[r:SENDS]->(s:Symbol) WHERE r.evidence <> 'http' AND NOT s.is_test
RETURN DISTINCT {columns("s")}
"""
_MODELS = f"""
MATCH (s:Symbol) WHERE s.kind IN ['class', 'struct'] AND NOT s.is_test AND NOT s.is_generated
    AND s.name = s.qualified_name AND regexp_matches(s.file, $place)
OPTIONAL MATCH (s)<-[:CALLS|REFERENCES]-(user:Symbol) WHERE NOT user.is_test
RETURN count(DISTINCT user.file), {columns("s")}
"""
MODEL_PLACE = r"(?i)(^|/)(models?|entity|entities|domain)(/|\.\w+$)|[._](model|entity)\.\w+$"


def overview(snapshot: Snapshot) -> Overview:
    graph, entries = snapshot.graph(), snapshot.entries
    mains = sorted(map(to_symbol, graph.run(_MAINS)), key=in_order)
    scripts = [
        top_level(snapshot, path)
        for path, entry in entries.items()
        if entry.is_source and not entry.is_test and _ENTRY_FILE.fullmatch(path)
    ]
    starts = mains + [each for each in scripts if all(each.file != main.file for main in mains)]
    models = sorted(graph.run(_MODELS, place=MODEL_PLACE), key=lambda row: (-row[0], row[1]))
    return Overview(
        _parts(snapshot),
        tuple(sorted(starts, key=_shallowest)),
        tuple(route for route in all_routes(snapshot) if not entries[route.file].is_test),
        tuple(sorted(map(to_symbol, graph.run(_TASKS)), key=in_order)),
        tuple(to_symbol(row[1:]) for row in models),
    )


def _shallowest(symbol: Symbol) -> tuple[int, str]:
    return symbol.file.count("/"), symbol.file


def _parts(snapshot: Snapshot) -> dict[str, tuple[str, ...]]:
    """Each folder with a project file, largest first. Its frameworks are those that it requires."""
    manifests = defaultdict(list)
    for path, entry in snapshot.entries.items():
        if _PROJECT_FILE.fullmatch(path.rpartition("/")[2]) and not entry.skipped:
            manifests[folders(path)[0]].append(path)
    languages: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path, entry in snapshot.entries.items():
        if entry.is_source and not entry.is_test:
            part = next((each for each in folders(path) if each in manifests), "")
            languages[part][entry.language] += 1
    parts = {}
    for part, counts in sorted(languages.items(), key=lambda item: -item[1].total()):
        required = " ".join(map(snapshot.text, manifests[part])).lower()
        frameworks = {
            framework.name: None
            for language in counts
            for framework in installed().frameworks_for(language).frameworks
            if re.search(rf"(?<![a-z]){re.escape(framework.name.lower())}(js)?(?![a-z])", required)
        }
        parts[part or "./"] = *(language for language, _ in counts.most_common()), *frameworks
    return parts
