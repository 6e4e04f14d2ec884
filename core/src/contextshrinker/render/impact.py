"""What a change can break."""

from collections import Counter, defaultdict
from itertools import chain, groupby

from contextshrinker.core.model import DECLARES, AffectedSymbol, Impact
from contextshrinker.render import words
from contextshrinker.render.budget import fit
from contextshrinker.render.uses import render_account

_TEST_NAMES, _TEST_NAMES_WIDTH = 2, 140  # of a file; more are counted, and `--json` has all
_TOKENS_PER_FURTHER = 120  # of the budget, for each symbol that is not affected directly


def render_impact(impact: Impact, max_tokens: int) -> str:
    notes = [words.listing(impact.notes, 3, "\n")] if impact.notes else []
    if not (impact.changed or impact.removed or impact.other_files):
        nothing = "Nothing has changed. Name some symbols, or a commit to compare with."
        return "\n".join([*notes, nothing])

    ids = dict.fromkeys(f"{each.file}::{each.name}" for each in impact.removed)
    removed = [id for id in ids if id.rpartition(".")[0] not in ids]  # members go with their owner
    users = dict.fromkeys(user for each in impact.removed for user in each.possible_users)
    possible = [each for each in impact.possible if each not in users]
    # The top level of a file of tests only imports it, and the file is listed with the tests.
    test_files = {each.symbol.file for each in impact.tests}
    helpers = [
        (each.symbol.file, _entry(each))
        for each in impact.test_helpers
        if each.symbol.id not in test_files
    ]

    def render(most: int) -> str:
        few = 3 + most // 5
        text = notes + words.definitions("Changed", impact.changed, few)
        if impact.removed:
            text.append(f"Removed: {words.listing(removed, few)}")
            text += words.uses("Still using a removed name", list(users), max(few, most))
        if impact.other_files:
            text.append(f"Changed outside the graph: {words.listing(impact.other_files, few)}")
        # Beside the users of a removed name, to say that nothing is affected would mislead.
        if impact.affected or (impact.changed and not users):
            text += _affected(impact, most, max_tokens // _TOKENS_PER_FURTHER)
        text += words.possible(possible, few + most // 2)
        if impact.unfollowed:
            callers = words.count(impact.unfollowed, "unlikely possible caller")
            text.append(f"Not followed further out: {callers}.")
        if routes := [f"{each.method} {each.path}".lstrip() for each in impact.routes]:
            text.append(f"Routes ({len(routes)}): {words.listing(routes, min(few, 8))}")
        if helpers:
            text += [f"Used by test helpers ({len(helpers)}):", *words.by_file(helpers[:few])]
        if impact.tests or (impact.changed and not users):
            text += _tests(impact, 1 + most // 10)
        return "\n".join(text + render_account(impact.account, min(most, 5)))

    named = len(impact.changed + impact.removed + impact.other_files)
    sizes = (
        len(impact.affected),
        len(users),
        2 * len(possible),
        5,
        10 * len(impact.tests),
        5 * named,
    )
    return fit(render, min(max(sizes), max_tokens // 20), max_tokens)


def _affected(impact: Impact, most: int, most_further: int) -> list[str]:
    """A change must suit its direct users. Those further out are listed only while they are few."""
    if not impact.affected:
        return ["No proven use outside tests."]
    totals = Counter(each.distance for each in impact.affected)
    wanted = [totals[1]]
    for distance in sorted(totals.keys() - {1}):
        wanted.append(wanted[-1] + totals[distance])
    most = min(most, max(count for count in wanted if count <= totals[1] + most_further))
    text = []
    for distance, level in groupby(impact.affected[:most], key=lambda each: each.distance):
        title = "Affected directly" if distance == 1 else f"{distance} steps away"
        text.append(f"{title} ({totals[distance]}):")
        text += words.by_file((each.symbol.file, _entry(each)) for each in level)
    if (left := len(impact.affected) - most) > 0:
        text.append(f"+{left} more within {words.count(impact.depth, 'step')} (raise max_tokens)")
    return text + ([] if impact.complete else ["Too many to go further."])


def _entry(each: AffectedSymbol) -> str:
    verb = "" if each.relation in ("calls", "references", "sends") else f" ({each.relation})"
    if each.relation == DECLARES:
        verb = " (its callback)"
    return f"{words.name(each.symbol)} :{words.numbers(each.lines)}{verb}{words.by(each.via)}"


def _tests(impact: Impact, most: int) -> list[str]:
    proven = [each for each in impact.tests if not each.is_possible]
    possible = [each for each in impact.tests if each.is_possible]
    text = _test_files("Tests that reach it", proven, most, impact)
    title = "Tests that may reach it, through a possible caller"
    text += _test_files(title, possible, most, impact)
    if not impact.has_all_tests:
        return [*text, "More tests may lie further out: `impact --test-files` finds them all."]
    return text or ["No test is known to reach it."]


def _test_files(title: str, tests: list[AffectedSymbol], most: int, impact: Impact) -> list[str]:
    if not tests:
        return []
    files = defaultdict(list)
    for test in tests:
        files[test.symbol.file].append(test)
    lines = []
    for file, found in list(files.items())[:most]:
        names = ", ".join(words.name(test.symbol) for test in found[:_TEST_NAMES])
        if len(found) > _TEST_NAMES or len(names) > _TEST_NAMES_WIDTH:
            names = words.count(len(found), "test")
        lines.append(f" {file}{_nearest_way(found, impact)}: {names}")
    # A path is all that a runner needs. A part of a long list would be of no use to it.
    if len(further := list(files)[most:]) > 2 * most:
        lines.append(f" +{len(further)} files further out (raise max_tokens, or --test-files)")
    elif further:
        lines.append(f" Also: {', '.join(further)}")
    return [f"{title} ({len(tests)} in {words.count(len(files), 'file')}):", *lines]


def _nearest_way(tests: list[AffectedSymbol], impact: Impact) -> str:
    """Whether a file uses the changed code itself, or else what it calls on the way there."""
    entries = {test.entry.id: test.entry for test in tests if test.entry}
    if not entries:
        return ""
    has_helper = any(each.symbol.file == tests[0].symbol.file for each in impact.test_helpers)
    if has_helper or any(symbol.id in entries for symbol in impact.changed):
        return " (directly)"
    nearest_first = (each.symbol for each in impact.affected if each.symbol.id in entries)
    return f" (through {words.name(next(chain(nearest_first, entries.values())))})"


def render_test_files(impact: Impact) -> str:
    return "\n".join(dict.fromkeys(each.symbol.file for each in impact.tests))


def doubts(impact: Impact) -> list[str]:
    """Why other tests than those listed may be affected too."""
    text = [f"Not read: {place}" for place in impact.account.unread]
    if impact.other_files:
        files = words.listing(impact.other_files, 5)
        text.append(f"Which tests depend on these changed files is not known: {files}")
    return text
