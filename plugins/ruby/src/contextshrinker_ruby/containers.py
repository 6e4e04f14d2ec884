"""What the methods of arrays and of Active Record's relations give.

Such a value is an `External` whose one type argument is its element.
"""

from contextshrinker.core import values as v
from contextshrinker_ruby.terms import ARRAY, RELATION


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


YIELDING = words(
    "all? any? collect count detect each each_with_index each_with_object filter filter_map find"
    " find_each flat_map group_by index_by map max_by min_by none? one? partition reject"
    " reverse_each select sort_by sum uniq"
)
"""The methods that pass each element to their block."""
FINDERS = words(
    "build create create! create_or_find_by find find_by find_by! find_or_create_by"
    " find_or_create_by! find_or_initialize_by first first! first_or_create first_or_initialize"
    " last last! new sole take take!"
)
QUERIES = words(
    "all and distinct eager_load from group having includes joins left_joins left_outer_joins"
    " limit lock merge none not offset or order preload readonly references reload reorder select"
    " unscope unscoped where"
)
_PICKING = words("detect find first last max_by min_by pop sample shift")
_KEEPING = words("compact dup each filter freeze reject reverse select sort sort_by to_a uniq")


def holding(container: str, element: v.Value) -> v.External:
    return v.External(container, (element,), v.Distance.VALUE)


def element_of(value: v.Value) -> v.Value:
    if isinstance(value, v.Union):
        return v.either(map(element_of, value.items))
    if isinstance(value, v.External) and value.name in (ARRAY, RELATION) and value.arguments:
        return value.arguments[0]
    return None


def result(container: str, method: str, element: v.Value, *, has_arguments: bool) -> v.Value:
    if container not in (ARRAY, RELATION):
        return None
    if has_arguments and method in ("first", "last", "take", "pop", "sample", "shift"):
        return holding(ARRAY, element)
    if container == RELATION and method in QUERIES:
        return holding(RELATION, element)
    if method in _PICKING or (container == RELATION and method in FINDERS):
        return element
    return holding(ARRAY, element) if method in _KEEPING else None
