"""All the rules for one language, by the last names of their patterns.

A file's callees have few of those names, so it is shown to few rules, however many there are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from contextshrinker.core.frameworks.framework import Framework, Rule, Trigger
from contextshrinker.core.frameworks.origins import last_name, spellings

_BY_NAME = (Trigger.CALL, Trigger.ANNOTATION, Trigger.MEANING)


class Rulebook:
    def __init__(self, frameworks: Sequence[Framework]) -> None:
        self._order: dict[Rule, int] = {}
        self._by_trigger: defaultdict[Trigger, list[Rule]] = defaultdict(list)
        self._by_name: defaultdict[Trigger, dict[str, list[Rule]]] = defaultdict(dict)
        for rule in [rule for framework in frameworks for rule in framework.rules]:
            self._order[rule] = len(self._order)
            self._by_trigger[rule.trigger].append(rule)
            for name in names_in(rule.patterns) if rule.trigger in _BY_NAME else ():
                self._by_name[rule.trigger].setdefault(name, []).append(rule)
        self._paths = [(re.compile(rule.patterns[0]), rule) for rule in self.all(Trigger.FILE)]

    def all(self, trigger: Trigger) -> list[Rule]:
        return self._by_trigger[trigger]

    def named(self, trigger: Trigger, names: Iterable[str]) -> list[Rule]:
        """The rules that something with one of some names may fit, in the order of the plugins."""
        table = self._by_name[trigger]
        found = [rule for name in names if name in table for rule in table[name]]
        return sorted(set(found), key=self._order.__getitem__) if len(found) > 1 else found

    def for_path(self, path: str) -> list[Rule]:
        return [rule for pattern, rule in self._paths if pattern.search(path)]


@cache
def names_in(patterns: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(last_name, spellings(patterns)))
