"""Tells test code from production code by where a file lies.

A folder named `tests` or `__tests__` holds tests. So does `test` beside the sources or at their
top. Deeper among them it is as often a feature, as in `app/test/[id]/page.tsx` or
`src/main/java/acme/test/Quiz.java`, and there the file's own words decide.
"""

import re

_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|__tests__|testdata|e2e|tests[_-]\w+|(?:e2e|integration|unit)[_-]tests?)/"
)
_MOCK_PATH = re.compile(r"(^|/)(mocks?|fakes?)/|_mock\.\w+$")
_NEVER_A_FEATURE = re.compile(r"(^|/)(__tests__|testdata)/")
_SOURCE_ROOT = re.compile(r"(^|/)(src/[^/]+|app|pages|routes)(/|$)")
_SHIPPED = re.compile(
    r"(^|/)src/main/(java|kotlin|scala)/"
    r"|(^|/)(app|routes)/(.*/)?\+?(page|layout|route|server)(\.server)?\.(svelte|[jt]sx?)$"
)
_TESTING = re.compile(
    r"(?i)\b(?:pytest|unittest|jest|vitest|mocha|playwright|cypress|junit|phpunit|faker|factory"
    r"|fixtures?|mock\w*|assert\w*|testing|testcase)\b|\b(?:expect|describe)\("
)


def lies_among_mocks(path: str) -> bool:
    """Whether a file stands in for real code, though it may be built with it."""
    return _MOCK_PATH.search(path) is not None


def lies_among_tests(path: str, text: str = "") -> bool:
    """Whether a file's folder makes it test code. Without its text, a doubt counts as yes."""
    folder = _TEST_FOLDER.search(path)
    if folder is None:
        return False
    if _NEVER_A_FEATURE.search(path) or not _SOURCE_ROOT.search(path[: folder.start()]):
        return True
    if _SHIPPED.search(path):
        return False
    return not text or folder[2] != "test" or bool(_TESTING.search(text))
