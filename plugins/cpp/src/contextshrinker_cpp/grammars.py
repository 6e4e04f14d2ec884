"""The two grammars, each loaded when a file first needs it. A header is read as C++."""

from collections.abc import Callable

from contextshrinker_cpp.terms import is_c


def grammar_for(path: str) -> Callable[[], object]:
    if is_c(path):
        import tree_sitter_c

        return tree_sitter_c.language
    import tree_sitter_cpp

    return tree_sitter_cpp.language
