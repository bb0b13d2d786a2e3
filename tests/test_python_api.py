import re
import subprocess
import sys
from pathlib import Path

import pytest

import tagsprout
from tagsprout.commands.demo import demo_text

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    page.name: "\n".join(blocks)
    for page in PAGES
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.parametrize("page", sorted({"python.md", *EXAMPLES}))
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    """A page's examples run in order, in a folder with `texts/` and `gold.conllu`."""
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    Path("texts/help.txt").write_text(demo_text()[:8000], encoding="utf-8")
    rows = ["1\tmi\t_\tPRON", "2\tka\t_\tVERB"]
    Path("gold.conllu").write_text(("".join(row + "\t_" * 6 + "\n" for row in rows) + "\n") * 5)
    exec(EXAMPLES[page], {})


def test_the_manual_uses_only_exported_names():
    code = "\n".join(EXAMPLES.values())
    assert set(re.findall(r"\btagsprout\.(\w+)", code)) <= {*tagsprout.__all__, "adapters"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, tagsprout; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_type_checkers_see_the_names_that_exist():
    stub = Path(tagsprout.__file__).with_suffix(".pyi").read_text()
    typed = {"__package__": "tagsprout"}
    exec(stub, typed)
    public = {name: value for name, value in typed.items() if not name.startswith("_")}
    assert public == {name: getattr(tagsprout, name) for name in tagsprout.__all__}


def test_raw_text_is_split_with_the_models_settings(model_path):
    tagger = tagsprout.load(model_path)
    assert str(tagger.tag("'olu ka. 'olu")) == "'olu/N ka/V ./STOP\n'olu/N"
    assert len(tagger.tag("")) == 0
    assert [len(sentence) for sentence in tagger.tag_words([[], ["ka"], []])] == [0, 1, 0]
    with pytest.raises(TypeError, match="list of words"):
        tagger.tag_words(["mi ka"])
    with pytest.raises(TypeError, match="must be a string"):
        tagger.tag(["mi", "ka"])


def test_a_nul_in_raw_text_does_not_shift_the_later_tags(model_path):
    tagger = tagsprout.load(model_path)
    assert str(tagger.tag("'olu\0ka\0'olu ka.")) == "'olu/N ka/V 'olu/N ka/V ./STOP"
    assert str(tagger.tag("ka\0ka ka.")) == str(tagger.tag("ka ka ka."))


def test_the_table_has_what_the_tokens_have(model_path):
    tagger, given = tagsprout.load(model_path), [["'olu", "ka"], [], ["ka\u0301", "."]]
    for tagged in (tagger.tag_words(given), tagger.tag("'olu ka. 'olu"), tagger.tag("")):
        given[0].clear()  # The result does not depend on the caller's lists.
        table = tagged.table()
        assert list(table) == ["sentence", "form", "tag", "confidence", "source"]
        rows = [(at, *token[:4]) for at, tokens in enumerate(tagged) for token in tokens]
        assert list(zip(*(column.tolist() for column in table.values()), strict=True)) == rows
    assert tagger.tag_words([["ka"]]) == tagger.tag("ka") != tagger.tag("'olu")


def test_words_stay_text_in_a_notebook(model_path):
    tagger = tagsprout.load(model_path)
    assert "&lt;i&gt;a noun" in tagger._repr_html_()
    table = tagger.tag_words([["<script>"] * 1000])._repr_html_()
    assert "<script>" not in table
    assert table.count("&lt;script&gt;") == 200
