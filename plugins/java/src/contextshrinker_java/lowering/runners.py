"""Which methods a test runner can run by themselves."""

import re
from collections.abc import Sequence

from contextshrinker.core import Declaration, Trait

# JUnit's and TestNG's annotations, and those that projects compose of them, such as `@SlowTest`.
_MARKS_TEST = re.compile(r"(?!Before|After)\w*Test|TestFactory|TestTemplate|Theory|Property")
_MARKS_SUPPORT = re.compile(r"(Before|After)\w*|DataProvider|Factory")


def is_test(
    method: Declaration, marks: Sequence[str], owner: Declaration, owner_marks: Sequence[str]
) -> bool:
    """Marks are the simple names of annotations."""
    if Trait.PRIVATE in method.traits or Trait.STATIC in method.traits:
        return False
    if any(map(_MARKS_TEST.fullmatch, marks)):
        return True
    if not method.signature.startswith("public ") or any(map(_MARKS_SUPPORT.fullmatch, marks)):
        return False
    if "Test" in owner_marks:  # TestNG runs all the public methods of such a class
        return True
    # JUnit 3 goes by name, in heirs of `TestCase`.
    return bool(owner.bases) and method.name.startswith("test") and method.id.endswith("()")
