import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.search.declarations import search_declarations
from contextshrinker.render.budget import tokens
from contextshrinker.render.code_search import render_code_search
from searching import SHOP, Searchable


@pytest.fixture(scope="module")
def shop():
    return Searchable(SHOP)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("how are signatures verified?", "verify_signature"),
        ("charging credit cards", "Invoice.charge_card"),
        ("chargeCard", "Invoice.charge_card"),
        ("Invoice.total", "Invoice.total"),
        ("resizing images", "Pictures.resize_image"),
        ("the test of verify signature", "test_verify_signature"),
    ],
)
def test_the_best_hit_is_the_definition(shop, query, name):
    assert shop.names(query)[0] == name


def test_a_hit_holds_its_lines_and_its_comment(shop):
    hit = shop.search("shrink photo").results[0]
    assert (hit.file, hit.start_line, hit.end_line) == ("lib/pictures.jl", 2, 5)
    assert hit.source.split("\n") == SHOP[hit.file].split("\n")[1:5]


def test_a_hit_in_a_long_function_is_the_whole_function():
    text = "\n".join(["def work", *["  step"] * 100, "  flush_cache", "end"])
    (hit,) = Searchable({"a.rb": text}).search("step and flush").results
    assert (hit.start_line, hit.end_line, hit.matched_lines[0]) == (1, 103, 102)


def test_what_matches_nothing_says_so(shop):
    assert render_code_search(shop.search("quantum zebra")).startswith("No code matches")
    assert "nowhere" in render_code_search(shop.search("webhook", path="nowhere"))
    assert Searchable({}).names("webhook") == Searchable({"empty.py": ""}).names("webhook") == []


def test_min_score_cuts_on_evidence_and_not_on_the_best_hit():
    strict = Searchable(SHOP, search={"minScore": 0.6})
    assert Searchable(SHOP).names("rotate zebra") == ["Pictures.rotate_image"]
    assert (
        Searchable(SHOP).search("rotate zebra gnu").note == "Weak matches. No code has: zebra, gnu."
    )
    assert strict.names("rotate zebra") == []
    assert strict.names("rotate") == ["Pictures.rotate_image"]


def test_paths_and_top_k_narrow_the_results(shop):
    for path in ("tests", "tests/test_hooks.py", "**/test_*.py", "test_hooks.py", "test_*.{py,rb}"):
        assert shop.names("webhook", path=path) == ["test_verify_signature"]
    assert shop.names("webhook", path="test") == []
    assert len(shop.names("webhook", top_k=-3)) == 1
    assert len(Searchable(SHOP, search={"topK": 2}).names("webhook")) == 2


@pytest.mark.parametrize("query", ["", " \n", "x" * 100_001], ids=["empty", "blank", "long"])
def test_a_bad_query_is_refused(shop, query):
    with pytest.raises(ContextShrinkerError, match="query"):
        shop.search(query)


@pytest.mark.parametrize(
    ("comment", "query"),
    [
        ("사용자의 비밀번호를 검증한다", "비밀번호 검증은 어떻게"),
        ("验证用户的密码", "密码验证"),
        ("パスワードを検証する", "パスワード"),
        ("ПроверитьПароль", "пароль"),
        ("पासवर्ड की जाँच", "पासवर्ड"),
        (unicodedata.normalize("NFD", "Vérifie l’accès"), "accès"),
        ("Vérifie l’accès", "ACCES"),
    ],
)
def test_any_script_is_searched(comment, query):
    project = Searchable(SHOP | {"a.rb": f"# {comment}\ndef check\nend\n"})
    assert project.names(query) == ["check"]


@pytest.mark.parametrize(
    ("path", "text", "name", "span"),
    [
        (
            "a.rs",
            "impl<T> Show for Lamp<T> {\n    /// Glows.\n    #[inline]\n"
            "    pub async fn glow<A>(\n        a: A,\n    ) -> u8\n    where\n        A: Copy,\n"
            "    {\n        1\n    }\n}\n",
            "Lamp.glow",
            (2, 11),
        ),
        (
            "a.php",
            "<?php\nclass Lamp\n{\n    public function glow(): int\n    {\n        return 1;\n"
            "    }\n}\n",
            "Lamp.glow",
            (4, 7),
        ),
        ("a.c", "static int glow(int a)\n{\n  return a;\n}\n", "glow", (1, 4)),
        ("a.md", "# Lamp\nOn.\n\n## Glow\n```\n# no heading\n```\n", "Glow", (4, 7)),
        ("a.sql", "CREATE TABLE glow (\n  id int\n);\n", "glow", (1, 3)),
        ("a.yml", "lamp:\n  glow: true\n", "", (1, 2)),
    ],
)
def test_definitions_are_guessed_without_a_plugin(path, text, name, span):
    hit = Searchable({path: text}).search("glow").results[0]
    assert (hit.name, (hit.start_line, hit.end_line)) == (name, span)


def test_declarations_come_exact_name_first(shop):
    def found(query, **options):
        ids, _ = search_declarations(shop.index, query, **options)
        return [each.partition("::")[2] for each in ids]

    assert found("verify_signature") == ["verify_signature", "test_verify_signature"]
    assert found("currency") == ["Invoice.currency"]
    assert found("tax") == ["TAX_RATE", "Invoice.total"]
    assert found("credit payment") == ["Invoice.charge_card"]
    assert found("nvoic") == ["Invoice"]
    assert found("signature", path="tests") == ["test_verify_signature"]
    assert found("resize_image") == []  # a guess is no declaration
    assert search_declarations(shop.index, "signature", limit=1)[1] == 2


def test_the_reply_shows_source_and_the_calls_between_hits(shop):
    edges = [
        ("shop/hooks.py::receive_webhook", "shop/hooks.py::verify_signature", 2),
        ("shop/hooks.py::verify_signature", "shop/audit.py::unrelated", 9),
    ]
    result = shop.search("webhook", calls=lambda ids: [each for each in edges if each[0] in ids])
    reply = render_code_search(result)
    assert "shop/hooks.py:1-3 receive_webhook\n1 def receive_webhook(request):\n" in reply
    assert [call.line for call in result.calls] == [2]
    assert "\n2     verify_signature(request)\n" in reply
    assert "unrelated" not in reply


@pytest.mark.parametrize("budget", [150, 400, 1500])
def test_a_long_function_is_cut_around_its_match_within_the_budget(budget):
    body = [f"  total += weigh(items[{number}], scale)" for number in range(55)]
    body[40] = "  flush_cache!"
    text = "\n".join(["def work", *body, "end"])
    project = Searchable({f"lib/job{number}.rb": text for number in range(5)})
    reply = render_code_search(project.search("flush the cache"), budget)
    assert tokens(reply) <= budget
    assert "1 def work" in reply
    assert "42   flush_cache!" in reply


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", 'def retry(job):\n    """Try again.\n{doc}    """\n    return queue(job)\n'),
        ("a.js", "/** Try again.\n{doc}*/\nfunction retry(job) {{\n{body}  return queue(job)\n}}"),
    ],
)
def test_a_long_doc_does_not_crowd_out_the_code(path, source):
    text = source.format(doc="    More on how to retry.\n" * 40, body="  prepare()\n" * 6)
    reply = render_code_search(Searchable({path: text}).search("retry"), 130)
    assert "return queue(job)" in reply


WORDS = ["lamp", "glow", "door", "open", "cache", "flush", "wire", "cut"]


def random_source(rng):
    lines = []
    for _ in range(rng.randint(0, 6)):
        lines += [f"def {'_'.join(rng.sample(WORDS, 2))}():"]
        lines += [rng.choice(["", f"    {rng.choice(WORDS)}()"]) for _ in range(rng.randrange(150))]
        lines += ["    pass", f"{rng.choice(WORDS)} = 1"]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(5))
def test_an_updated_index_answers_as_a_fresh_one(seed):
    rng, project = random.Random(seed), Searchable({})
    for _ in range(15):
        path = rng.choice(WORDS) + rng.choice([".py", ".rb"])
        if rng.random() < 0.3 and project.files:
            del project.files[rng.choice(list(project.files))]
        else:
            project.files[path] = random_source(rng)
        project.refresh()
        fresh, query = Searchable(sorted(project.files.items())), " ".join(rng.sample(WORDS, 2))
        assert project.search(query) == fresh.search(query)
        assert search_declarations(project.index, query) == search_declarations(fresh.index, query)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("path", ["a.py", "a.rb", "a.md", "a.json"])
def test_every_line_with_a_word_is_in_a_chunk(path, seed):
    text = random_source(random.Random(seed))
    spans = Searchable({path: text}).index.spans.tolist()
    covered = {number for first, last in spans for number in range(first, last + 1)}
    assert covered >= {number for number, line in enumerate(text.split("\n"), 1) if line}
    assert all(last - first < 65 for first, last in spans)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(), st.text(min_size=1).filter(lambda query: query.replace("\0", "").strip()))
def test_any_text_and_query_give_a_reply(text, query):
    project = Searchable({"a.rb": text + query, "b.md": f"# {text}", "c.py": f"def f(): {text!r}"})
    assert render_code_search(project.search(query))
    assert search_declarations(project.index, query)[1] in (0, 1)
