"""What the attributes above an item say of it."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from contextshrinker.core import text_of

_TEST = re.compile(r"(\w+::)*(test|rstest|test_case|bench|quickcheck|proptest|\w+_test)\b(?!::)")
_ONLY_IN_TESTS = re.compile(r"cfg\s*\(\s*(all\s*\(([^()]*,)?\s*)?test\b")
_PATH = re.compile(r'\bpath\s*=\s*"([^"\n]*)"')
_INERT = re.compile(r"(cfg|cfg_attr|inline|must_use|cold|doc|deprecated|track_caller|derive)\b")


def marks_a_test(attributes: Sequence[Node]) -> bool:
    return any(_TEST.match(text_of(attribute)) for attribute in attributes)


def limits_to_tests(attributes: Sequence[Node]) -> bool:
    return any(_ONLY_IN_TESTS.match(text_of(attribute)) for attribute in attributes)


def module_paths(attributes: Sequence[Node]) -> list[str]:
    """The files that `#[path]` names, also inside a `cfg_attr`."""
    return [path for attribute in attributes for path in _PATH.findall(text_of(attribute))]


def active(attributes: Sequence[Node]) -> list[Node]:
    """Those that may register a function somewhere, or say that it need not be called."""
    return [attribute for attribute in attributes if not _INERT.match(text_of(attribute))]
