import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from tagsprout.annotate.answers import Misfit
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.evidence.base import Section
from tagsprout.evidence.dictionary import DictionaryReach
from tagsprout.pipeline.combiner.blending import Trust
from tagsprout.pipeline.induction import analyse
from tagsprout.project.reading import read_string
from tagsprout.report.page import render_report
from tagsprout.report.word_map import embed

ATTACK = "<script>alert(1)</script><img/src=x>"
LATIN = {
    "DET": ["ta", "ni", ATTACK],
    "NOUN": [f"{stem}um" for stem in ("bal", "kor", "mis", "pel", "dug", "fen", "wos", "hir")],
    "VERB": [f"{stem}ez" for stem in ("lom", "rak", "sut", "gip", "nov", "tad")],
}
HEBREW = {"DET": ["זה", "כל"], "NOUN": ["ילד", "ספר", "בית"], "VERB": ["ראה", "קנה"]}


def text_of(language, sentences=80):
    choose = random.Random(0).choice
    pattern = ("DET", "NOUN", "VERB", "DET", "NOUN")
    lines = (" ".join(choose(language[tag]) for tag in pattern) for _ in range(sentences))
    return "".join(f"{line} .\n" for line in lines)


def inputs(text, tag_of, tagset=UPOS, doubtful=()):
    """A report's inputs, with tags and confidences that the test knows."""
    texts = read_string(text, name=f"{ATTACK.replace('/', '')}.txt", format="tokens")
    analysis = analyse(texts.corpus, Settings(tagset=tagset), threads=1)
    words, ids = analysis.folded.vocabulary.words, analysis.folded.word_ids
    tags = np.array([tagset.ids[tag_of(word)] for word in words], np.int16)
    confidence = np.where([word in doubtful for word in words], 0.4, 1).astype(np.float32)
    tagging = Tagging(tagset, tags[ids], confidence[ids], np.zeros(len(ids), np.int8))
    return texts, analysis, tagging, np.eye(len(tagset), dtype=np.float32)[tags]


def inputs_in(language, **options):
    tags = {word: tag for tag, words in language.items() for word in words}
    return inputs(text_of(language), lambda word: tags.get(word, "PUNCT"), **options)


@pytest.fixture(scope="module")
def latin():
    return inputs_in(LATIN, doubtful=["korum"])


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    page, path = browser.new_page(), tmp_path_factory.mktemp("report") / "report.html"
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def show_report(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        assert set(requests) == {path.as_uri()}
        return page

    yield show_report
    page.close()


def test_the_page_tells_what_the_tags_are(show, latin):
    page = show(render_report(*latin, expected=(0.48, 0.61, 0.72)))
    verdict = page.inner_text("#accuracy")
    assert "Expect about 61%" in verdict
    assert "between 48% and 72%" in verdict
    nouns = page.locator("article", has=page.locator("h3 .tag", has_text="NOUN"))
    assert "33.3% of the text · 8 words" in nouns.inner_text()
    assert "-um100%" in nouns.text_content()
    assert set(nouns.locator("mark").all_inner_texts()) <= set(LATIN["NOUN"])
    assert sorted(nouns.locator(".members .word").all_inner_texts()) == sorted(LATIN["NOUN"])
    assert all(nouns.locator(".because").all_inner_texts())
    assert page.locator("#doubts td:first-child").all_inner_texts() == ["korum"]
    assert "Word order" in page.inner_text("#profile")
    rows = [row.split() for row in page.locator(".steps tr").all_inner_texts()]
    assert rows[0] == ["DET", "NOUN", "PUNCT", "VERB", "end"]
    assert rows[2] == ["NOUN", "→", "·", "·", "50", "50", "·"]


def test_all_evidence_shows_and_stays_text(show, latin):
    texts, analysis, tagging, beliefs = latin
    sources = np.where(np.arange(len(tagging.tags)) < 120, Source.LEXICON, 0).astype(np.int8)
    categories = ((ATTACK, ("NOUN",), 3),)
    html = render_report(
        texts,
        analysis,
        replace(tagging, sources=sources),
        beliefs,
        expected=(0.48, 0.61, 0.72),
        trust=[Trust(ATTACK, 0.8, np.zeros(0), 1, None, 0.9, 0.7, 0.2, 0)],
        sections=[
            Section(
                "dictionary",
                "Dictionary",
                DictionaryReach(
                    ATTACK,
                    3,
                    9,
                    2,
                    1,
                    100,
                    40,
                    5,
                    ((ATTACK, 7),),
                    ((ATTACK, "a"),),
                    (ATTACK,),
                    categories,
                ),
            )
        ],
        misfits=[Misfit(None, ATTACK, (ATTACK,), "Its text was changed.")],
    )
    page = show(html)
    assert page.locator("script, img").count() == 0
    for part in ("#map", "#tags", "#misfits", "#dictionary"):
        assert ATTACK in page.text_content(part)
    assert "Your lexicon\t120\t25%" in page.inner_text("#sources")
    assert f"We trust {ATTACK} a great deal" in page.inner_text("#accuracy")
    assert "Expect about" not in page.inner_text("#accuracy")
    assert "lists 40% of the running words" in page.inner_text("#dictionary")


@pytest.mark.parametrize(
    ("kinds", "said"),
    [
        (["hints"], "no help,"),
        (["translations"], "no help but its translations,"),
        (["glosses", "glosses"], "no help but its glosses,"),
        (["glosses", "translations"], "no help but its translations and glosses,"),
    ],
)
def test_the_forecast_names_only_the_help_that_the_text_has(latin, kinds, said):
    trust = [Trust("it", 0.8, np.zeros(0), 1, None, 0.9, 0.7, 0.2, 0, kind) for kind in kinds]
    assert f"with {said} four" in render_report(*latin, expected=(0.5, 0.6, 0.7), trust=trust)


def test_right_to_left_lines_have_the_earlier_words_on_the_right(show):
    line = show(render_report(*inputs_in(HEBREW))).locator(".concordance").first
    before, keyword, after = (
        line.locator(part).first.bounding_box()["x"] for part in (".before", "mark", ".after")
    )
    assert after < keyword < before


def test_the_map_has_every_word_and_none_covers_another(show, latin):
    labels = show(render_report(*latin)).locator("#map text").all()
    assert len(labels) == sum(map(len, LATIN.values())) + 1
    for a, b in combinations([label.bounding_box() for label in labels], 2):
        across = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
        down = min(a["y"] + a["height"], b["y"] + b["height"]) - max(a["y"], b["y"])
        assert min(across, down) < 5


def test_the_layout_keeps_groups_apart():
    groups = np.repeat(np.arange(4), 15)
    points = embed(np.eye(4)[groups] + np.random.default_rng(0).normal(0, 0.1, (60, 4)))
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(60)
    assert (groups[distances.argmin(axis=1)] == groups).all()


@pytest.mark.parametrize("text", ["a", "a a a a a a", "a b c d e\n. , !", "x" * 5000 + " y"])
def test_the_least_text_still_has_a_report(text):
    html = render_report(*inputs(text, lambda word: "NOUN"))
    assert f"<b>{len(text.split())}</b> token" in html
    assert "nan" not in html.replace("dominant", "")
    assert "x" * 100 not in html


def test_a_large_tagset_of_ones_own_is_cut_short():
    tagset = Tagset.of(f"<t{number}>" for number in range(300))
    text = "\n".join(f"w{number} w{number + 1}" for number in range(0, 200, 2))
    html = render_report(*inputs(text, lambda word: f"<t{word[1:]}>", tagset))
    assert html.count("<article") == 60
    assert "&lt;t0&gt;" in html
    assert "<t0>" not in html


def test_the_same_input_gives_the_same_page(latin):
    assert render_report(*latin) == render_report(*inputs_in(LATIN, doubtful=["korum"]))
