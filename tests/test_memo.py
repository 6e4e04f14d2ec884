"""The memo gives the same answers, resting on the same lookups, in whatever order it is asked."""

import itertools
import random

import pytest

from contextshrinker.core.resolve.memo import MAX_DEPTH, Memo, TooComplexError, remembered


class Graph:
    """Each node is a lookup, and its answer spells out all that its successors answered."""

    def __init__(self, successors):
        self.memo = Memo()
        self.successors = successors
        self.computed = []

    @remembered
    def answer(self, node):
        self.computed.append(node)
        self.memo.record(node)
        return node, *map(self.answer, self.successors.get(node, ()))

    def ask(self, node):
        return self.answer(node), self.memo.take_lookups()[0]


def test_an_answer_is_worked_out_once_and_still_gives_its_lookups():
    graph = Graph({1: [2, 3], 2: [3], 4: [2]})
    assert graph.ask(1) == ((1, (2, (3,)), (3,)), {1, 2, 3})
    assert graph.ask(4) == ((4, (2, (3,))), {2, 3, 4})
    assert graph.computed == [1, 2, 3, 4]


def test_many_lookups_come_back_whole():
    graph = Graph({0: [1, 2], 1: range(10, 40), 2: range(30, 60)})
    assert graph.ask(0)[1] == graph.ask(0)[1] == {0, 1, 2, *range(10, 60)}


def test_a_cycle_is_cut_where_a_question_meets_itself():
    graph = Graph({1: [2], 2: [1]})
    assert graph.ask(1) == ((1, (2, None)), {1, 2})
    assert graph.ask(2) == ((2, (1, None)), {1, 2})


def test_an_answer_inside_a_cycle_is_reused_until_the_cycle_closes():
    graph = Graph({1: [2, 2], 2: [1]})
    graph.ask(1)
    assert graph.computed == [1, 2]
    graph.ask(1)
    graph.ask(2)
    assert graph.computed == [1, 2, 2, 1]


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_questions_changes_nothing(seed):
    chance, nodes = random.Random(seed), range(5)
    successors = {node: chance.sample(nodes, chance.randint(0, 3)) for node in nodes}
    alone = {node: Graph(successors).ask(node) for node in nodes}
    for order in itertools.permutations(nodes):
        graph = Graph(successors)
        assert {node: graph.ask(node) for node in order} == alone, order


@pytest.mark.parametrize("known", [[], [MAX_DEPTH // 2], range(MAX_DEPTH, 0, -1)])
def test_the_limit_of_depth_falls_in_the_same_place_whatever_is_known(known):
    graph = Graph({node: [node + 1] for node in range(MAX_DEPTH)})
    for node in known:
        graph.ask(node)
    with pytest.raises(TooComplexError):
        graph.ask(0)
    assert graph.ask(1)[0][0] == 1


def test_a_failure_keeps_its_lookups_and_leaves_nothing_half_done():
    graph = Graph({1: [2, 3], 2: [1], 3: None})
    with pytest.raises(TypeError):
        graph.answer(1)
    assert graph.memo.take_lookups() == ({1, 2, 3}, [])
    graph.successors[3] = []
    assert graph.ask(2)[0] == (2, (1, None, (3,)))


def test_a_large_basis_is_given_apart_and_whole():
    graph = Graph({0: range(1, 1000), 2000: [0], 2001: [0]})
    for asked in (2000, 2001):
        graph.answer(asked)
        own, (shared,) = graph.memo.take_lookups()
        assert own == {asked}
        assert set(memoryview(shared).cast("I")) == set(range(1000))
