"""What a linguist's own files come back as, and what FLEx would make of them."""

import io
import json
import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tagsprout
from tagsprout.annotate.events import Event
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry
from tagsprout.core.tagset import UPOS
from tagsprout.formats.table import WRITABLE
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tests.fieldwork import eaf, flextext, item, words

GUESS = "guessByStatisticalAnalysis"


def word(form, gloss="", category="", status=""):
    pos = item("pos", category, status) if category else ""
    return item("txt", form) + (item("gls", gloss) if gloss else "") + pos


STORY = flextext(
    words(word("ki", "dog", "n"), word("bola", "see", "vt"), word("sun", "go", "vi")),
    words(word("mato", "cat"), word("tiri", "run"), word("ruka", "eat", "NOUN", GUESS)),
    words(word("mato"), word("wela", "here"), word("ki"), word("hu", "?", "xyz")),
)
LIFT = """<lift version="0.13"><entry><lexical-unit><form lang="abc"><text>pano</text></form>
</lexical-unit><sense><grammatical-info value="Noun"/></sense></entry></lift>"""
FILES = {
    "story.flextext": STORY,
    "talk.eaf": eaf(("tx", "", "", [("a1", (0, 1), "mato tiri ruka.")])),
    "words.tsv": "mato\tNOUN\ntiri\tVERB\nwela\tADV\nzumo\tNOUN VERB\npano\tNOUN\n",
    "words.lift": LIFT,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fieldwork")
    for name, content in FILES.items():
        (folder / name).write_text(content, encoding="utf-8")
    texts = [folder / "story.flextext", folder / "talk.eaf"]
    given = {"lexicon": folder / "words.tsv", "dictionary": folder / "words.lift"}
    return tagsprout.induce(texts, folder / "project", **given).path


def exported(project, to, **options):
    tagsprout.export(project, stream := io.BytesIO(), to, **options)
    return stream.getvalue().decode()


def categories(flex):
    found = []
    for each in ElementTree.fromstring(flex).iter("word"):
        pos = [(p.text, p.get("analysisStatus")) for p in each.iterfind("item[@type='pos']")]
        found.append(each[0].text + "".join(f"/{name}{'?' * bool(mark)}" for name, mark in pos))
    return " ".join(found)


def validate(conllu, tmp_path):
    """The errors of levels 1 and 2, but for those about the trees that we do not write."""
    (path := tmp_path / "checked.conllu").write_bytes(conllu.encode())
    validator = shutil.which("udvalidate", path=Path(sys.executable).parent)
    command = [validator, "--level", "2", "--lang", "ud", "--max-err", "0", path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    errors = re.findall(r"\[L\d (\w+) ([\w-]+)\]", done.stdout + done.stderr)
    assert errors
    return {name for _, name in errors if not re.search("head|deprel", name)}


def test_flex_gets_no_guess_that_it_would_approve(project, caplog):
    with caplog.at_level(logging.INFO, "tagsprout"):
        flex = exported(project, "flex")
    assert categories(flex) == (
        "ki/n bola/vt sun/vi mato/n tiri/v ruka mato/n wela/adv ki/n? hu/xyz"
    )
    assert '<item type="pos" lang="xx">n<' in flex and '<item type="pos" lang="en">adv<' in flex
    assert "FLEx will take 3 of the 6 tags" in caplog.text
    assert "categories that it lacks: adv, v." in caplog.text


def test_elan_gets_no_universal_tag_beside_the_users_own(project):
    values = re.findall(r"<ANNOTATION_VALUE>(.*?)<", exported(project, "elan"))
    assert values[5:7] == ["n", "v"]
    assert not any(value.rstrip("?") in UPOS for value in values)


def test_lift_has_the_answers_that_the_dictionary_lacks(project, tmp_path):
    tagsprout.export(project, path := tmp_path / "answers.lift")
    assert [each[:2] for each in read_dictionary(path).headwords] == [
        *(("mato", "n"), ("tiri", "Verb"), ("wela", "Adverb"), ("zumo", "n"), ("zumo", "Verb"))
    ]
    assert {form.get("lang") for form in ElementTree.parse(path).iter("form")} == {"abc"}
    assert path.read_text("utf-8") == exported(project, "lift")  # The GUIDs too.
    assert 'lang="xyz"' in exported(project, "lift", writing_system="xyz")


@pytest.mark.parametrize("to", [name for name in WRITABLE if name != "toolbox"])
def test_tag_writes_what_export_does(project, tmp_path, to):
    text = project.parent / ("talk.eaf" if to == "elan" else "story.flextext")
    output = tmp_path / {"xlsx": "out.xlsx"}.get(to, "out")
    tagsprout.tag_files(project, text, output, tagsprout.TagOptions(to))
    if to in ("xlsx", "tsv"):
        assert read_lexicon(output, UPOS).entries["tiri"].tags == ("VERB",)
    elif to == "flex":
        assert " mato/n tiri/v ruka " in categories(output.read_text("utf-8"))
    elif to == "elan":
        assert output.read_text("utf-8") == exported(project, "elan")
    elif to == "lift":
        assert {each.form for each in read_dictionary(output).headwords} == {"mato", "tiri", "wela"}
    else:
        assert re.search(r"tiri\W+(_\t|tag\W+)?VERB", output.read_text("utf-8"))


def test_tag_writes_back_only_into_that_format(project, tmp_path):
    with pytest.raises(TagsproutError, match=r"talk\.eaf: Tags are written back only into FLEx"):
        tagsprout.tag_files(project, project.parent / "talk.eaf", tmp_path / "out.flextext")
    assert not list(tmp_path.iterdir())


def test_the_files_categories_become_the_tagset_and_answers_follow(project, tmp_path):
    copy = Path(shutil.copytree(project, tmp_path / "copy"))
    tagsprout.Project.open(copy).log.append([Event("answer", {"ruka": Entry(("NOUN",))})])
    (tree := tmp_path / "tree.conllu").write_text(
        "# sent_id = t1\n# text = zo\n1\tzo\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
    )
    tagset = tagsprout.induce(tree, copy, tagset="input").settings.tagset
    assert {tag.name: tag.upos for tag in tagset.tags} == {
        **{"n": "NOUN", "vt": "VERB", "vi": "VERB", "xyz": "X", "ADV": "ADV", "PUNCT": "PUNCT"}
    }
    conllu = exported(copy, "conllu")
    rows = {row[1]: row for row in (line.split("\t") for line in conllu.split("\n")) if row[1:]}
    assert [rows[form][3:5] for form in ("bola", "ruka", "zo")] == [
        *(["VERB", "vt"], ["NOUN", "n"], ["NOUN", "n"])
    ]
    assert "TagSource=WordAnswer" in rows["ruka"][9] and "TagSource=Input" in rows["zo"][9]
    assert validate(conllu, tmp_path) == set()
    assert "tiri ruka/n " in categories(exported(copy, "flex"))  # `vt` or `vi` is a guess.

    tagsprout.change_tagset(copy, "merge", ["vt", "vi", "v"])
    again = tagsprout.induce([], copy, tagset="input").settings.tagset
    assert again.names == ("n", "v", "xyz", "ADV", "PUNCT")


def test_a_choice_among_a_categorys_tags_is_never_a_persons(shared, tmp_path):
    made = tagsprout.induce(shared / "cases/guess-unmarked.flextext", tmp_path / "p").path
    assert set(re.findall(r"/(\S+)", categories(exported(made, "flex")))) == {"dem", "n", "v"}
    tokens = [
        t for line in exported(made, "jsonl").splitlines() for t in json.loads(line)["tokens"]
    ]
    sure = {
        token["category"] for token in tokens if "category" in token and token["confidence"] == 1
    }
    assert sure == {"n"}


def test_all_that_a_linguist_cites_reaches_the_exports(shared, tmp_path):
    made = tagsprout.induce(shared / "cases/own-categories.flextext", tmp_path / "p").path
    conllu = exported(made, "conllu")
    assert conllu.split("\n")[:7] == [
        *("# newdoc id = Dog story", "# sent_id = own-categories-Dog_story-7", "# text = ki bola"),
        *(
            "# text_en = The dog sees.",
            "# reference = 7",
            "# speaker = A",
            "# sent_timecode = 0, 900",
        ),
    ]
    assert "2\tbola\tbol\tVERB\tvt\t_\t_\t_\t_\tGloss=see|TagSource=Input" in conllu
    assert "# newdoc id = Second story\n# sent_id = own-categories-Second_story-1\n" in conllu
    assert validate(conllu, tmp_path) == set()

    first = json.loads(exported(made, "jsonl").split("\n")[0])
    keys = ("title", "reference", "speaker", "start_ms", "end_ms", "translation")
    assert [first[key] for key in keys] == ["Dog story", "7", "A", 0, 900, "The dog sees."]
    assert [first["tokens"][1][key] for key in ("category", "lemma", "gloss")] == [
        "vt",
        "bol",
        "see",
    ]

    dog, second = ElementTree.fromstring(f"<all>{exported(made, 'vertical')}</all>")
    assert (dog.get("title"), second.get("title")) == ("Dog story", "Second story")
    assert (dog[0].get("speaker"), dog[0].get("translation")) == ("A", "The dog sees.")
    assert dog[0].text.endswith("\tdog\nbola\tVERB\tbol\tsee\n")
    assert re.fullmatch(r"ki/n bola/vt ki/(n|vt)\?", categories(exported(made, "flex")))
