"""A feature that is described in words gives its chain of calls."""

import pytest

from contextshrinker import questions
from contextshrinker.core import ContextShrinkerError

NOISE = "\n".join(f"def chore_{n}():\n    return {n}\n" for n in range(12))
SHOP = {
    "server.py": """
from fastapi import FastAPI
from billing import refund_order
app = FastAPI()

@app.post("/orders/{key}/cancel")
def cancel(key):
    '''Cancel an order.'''
    refund_order(key)
""",
    "billing.py": """
from ledger import persist

def refund_order(key):
    '''Give the money back for a cancelled order.'''
    return settle(key)

def settle(key):
    persist(key)
    return mail_receipt(key)

def mail_receipt(key):
    '''Mail the customer a receipt for the refund.'''
""",
    "ledger.py": "def persist(key):\n    a = 1\n    b = 2\n    c = 3\n    return a + b + c\n",
    "chores.py": NOISE,
    "page.ts": 'export function onClick(id) { fetch(`/orders/${id}/cancel`, {method: "POST"}) }',
    "test_billing.py": "from billing import *\ndef test_refund_order(): refund_order(1)\n",
}


def test_words_give_the_way_from_the_page_through_steps_that_no_word_names(project):
    reply = questions.get_call_chain(project(SHOP), "cancel order refund mail receipt").render()
    assert reply.split("\n")[1:] == [
        "onClick page.ts:1",
        " 1: cancel server.py:7 (by POST /orders/{key}/cancel)",
        "  9: refund_order billing.py:4",
        "   6: settle :8",
        "    also calls persist ledger.py:1",
        "    10: mail_receipt :12",
    ]


def test_words_that_fit_nothing_give_no_chain(project):
    assert not project(SHOP).get_call_chain("zebra quartz xylophone").trees


@pytest.mark.parametrize("name", ["def absent(a, b):", "at absent (billing.py:99:1) x", "absent"])
def test_a_signature_or_a_frame_is_not_taken_for_words(project, name):
    try:
        assert not project(SHOP).get_call_chain(name).words
    except ContextShrinkerError as error:
        assert "absent" in str(error) or "99" in str(error)


def test_a_word_that_is_answered_brings_in_no_namesake(project):
    jobs = "".join(f"class {name}:\n    def schedule(self): ...\n" for name in ("Backup", "Purge"))
    files = {
        "jobs.py": jobs,
        "report.py": "class Report:\n    def schedule(self): send_weekly()\ndef send_weekly(): ...",
        "main.py": "from jobs import *\nfrom report import Report\n"
        "def main():\n    Backup().schedule()\n    Purge().schedule()\n    Report().schedule()\n",
        "chores.py": NOISE,
    }
    reply = questions.get_call_chain(project(files), "report schedule send weekly").render()
    assert "Report.schedule" in reply
    assert "send_weekly" in reply
    assert ": Backup" not in reply


def test_each_of_a_few_overrides_is_shown(project):
    source = """package shop
type Store interface {
    Lower(id string)
}
type Redis struct{}
func (Redis) Lower(id string) {
}
type Sqlite struct{}
func (Sqlite) Lower(id string) {
}
func ServeDownload(store Store) {
    store.Lower("a")
}
"""
    shop = project({"go.mod": "module shop", "shop.go": source})
    reply = questions.get_call_chain(shop, "ServeDownload lower sqlite count").render()
    assert "12: Redis.Lower :6 (by dispatch)" in reply
    assert "12: Sqlite.Lower :9 (by dispatch)" in reply


def test_the_way_from_a_route_is_shown_even_if_a_script_fits_the_words_better(project):
    script = "from billing import refund_order\ndef refund_all_orders(): refund_order(1)\n"
    shop = project(SHOP | {"script.py": script})
    reply = questions.get_call_chain(shop, "refund_all_orders refund_order key receipt").render()
    assert "refund_all_orders script.py:2" in reply
    assert "cancel server.py:7" in reply
    assert reply.count("refund_order") == 2


def test_the_two_ends_of_an_unknown_queue_are_not_joined_by_a_detour(project):
    files = {
        "main.py": "from a import *\nfrom z import *\ndef main():\n    post_comment()\n    one()\n",
        "a.py": "def post_comment():\n    store_comment()\ndef store_comment(): ...\n",
        "z.py": "def one(): two()\ndef two(): three()\ndef three(): four()\n"
        "def four(): mail_digest()\ndef mail_digest(): ...\n",
        "chores.py": NOISE,
    }
    trees = project(files).get_call_chain("post_comment store_comment mail_digest").trees
    assert len(trees) == 2


def test_a_function_that_only_a_test_calls_is_reached_from_where_it_is_passed(project):
    files = {
        "jobs.py": "def alert(): ...\ndef digest(later):\n    later(alert)\n",
        "test_jobs.py": "from jobs import alert\ndef test_alert(): alert()\n",
    }
    (tree,) = project(files).get_call_chain("alert").trees
    assert {node.symbol.name for node in tree.children} == {"digest", "test_alert"}


def test_a_chain_that_does_not_fit_loses_whole_lines_and_counts_them(project):
    shop, words = project(SHOP), "cancel order refund mail receipt"
    whole = questions.get_call_chain(shop, words).render().split("\n")
    *kept, last = questions.get_call_chain(shop, words, max_tokens=70).render().split("\n")
    assert 1 < len(kept) < len(whole)
    assert kept == whole[: len(kept)]
    assert last == f"+{len(whole) - len(kept)} lines (raise max_tokens)"


@pytest.mark.parametrize(
    "noise",
    ["\udcff", "a(" * 49_000, "::" * 49_000, " ".join(f"foo{n}Bar" for n in range(8000))],
    ids=["undecodable", "brackets", "colons", "names"],
)
def test_words_give_their_chain_whatever_is_pasted_after_them(project, noise):
    arguments = {"target_function": f"cancel order refund mail receipt {noise}"}
    reply = questions.respond(project(SHOP), questions.get_call_chain, arguments, "test", True)
    assert "billing.py::refund_order" in reply


def test_a_chain_that_lacks_most_of_the_words_says_so(project):
    shop = project(SHOP)
    assert shop.get_call_chain("refund_order zebra quartz xylophone").is_weak
    assert not shop.get_call_chain("cancel order refund mail receipt").is_weak


def test_a_name_that_no_function_bears_is_quoted_where_the_chain_uses_it(project):
    billing = SHOP["billing.py"].replace("    persist(key)", "    key.lockRow()\n    persist(key)")
    shop = project(SHOP | {"billing.py": billing})
    reply = questions.get_call_chain(shop, "cancel order refund lockRow mail receipt").render()
    assert "6: settle :8 | 9 key.lockRow()" in reply


def test_no_path_leads_through_a_type(project):
    source = """function heat() {}
const table = { heat }
type Table = typeof table
export const client = connect<Table>()
export function page() { client.cool() }
"""
    assert not project({"app.ts": source}).get_call_paths("page", "heat").paths
