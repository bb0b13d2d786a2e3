import json

import pytest

import tagsprout
from tagsprout import TagsproutError

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
TABLES = {
    "lines.csv": "ID,Language_ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text\n"
    "1,abc,Mi kasu.,mi\\tka-su,1SG\\tgo-PST,I went.\n",
    "languages.csv": "ID,Name,Glottocode\nabc,Kedi,\n",
    "forms.csv": "ID,Language_ID,Parameter_ID,Form\n1,abc,go,ka\n",
}


def dataset(folder, name="Generic", **kinds):
    for table, content in TABLES.items():
        (folder / table).write_text(content)
    tables = [{"url": f"{url}.csv", "dc:conformsTo": TERMS + kind} for url, kind in kinds.items()]
    path = folder / f"{name}-metadata.json"
    path.write_text(json.dumps({"dc:conformsTo": TERMS + name, "tables": tables}))
    return path


def test_a_dataset_gives_its_examples_alone_by_its_folder_or_its_metadata(tmp_path, caplog):
    metadata = dataset(tmp_path, lines="ExampleTable", languages="LanguageTable")
    dataset(tmp_path, "Wordlist", forms="FormTable")
    for given in (tmp_path, metadata):
        (summary,) = tagsprout.read_files(given)
        assert summary.name.endswith("lines.csv")
        assert list(summary.sentences[0].glosses) == ["1SG", "go-PST", ""]
    assert not caplog.text


@pytest.mark.parametrize(
    ("kinds", "message"),
    [({"forms": "FormTable"}, "has no examples"), ({"gone": "ExampleTable"}, "gone.csv, is not")],
)
def test_a_dataset_with_no_text_says_so(tmp_path, kinds, message):
    for given in (dataset(tmp_path, **kinds), tmp_path):
        with pytest.raises(TagsproutError, match=message):
            tagsprout.read_files(given)


def test_metadata_never_leads_out_of_its_folder(tmp_path):
    (tmp_path / "private.csv").write_text("text\nMi kasu.\n")
    (tmp_path / "cldf").mkdir()
    with pytest.raises(TagsproutError, match="not in its folder"):
        tagsprout.read_files(dataset(tmp_path / "cldf", **{"../private": "ExampleTable"}))


@pytest.mark.parametrize("content", ["{", "[]", '{"title": "x"}', '{"tables": [1]}'])
def test_other_metadata_is_just_a_file_of_an_unknown_kind(tmp_path, content):
    (tmp_path / "metadata.json").write_text(content)
    (tmp_path / "a.txt").write_text("Mi kasu.")
    assert len(tagsprout.read_files(tmp_path)) == 1


def test_examples_of_several_languages_are_pointed_out(tmp_path, caplog):
    (tmp_path / "examples.csv").write_text(TABLES["lines.csv"] + "2,xyz,Lo pe.,,,You came.\n")
    tagsprout.read_files(tmp_path)
    assert "2 languages, such as 'abc' and 'xyz'" in caplog.text
