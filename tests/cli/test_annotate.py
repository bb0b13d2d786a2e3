import re

from tests.annotating import make_project, text, written_tags


def test_the_papers_line_interface(run, tmp_path):
    project = make_project(tmp_path, text() + "mi \x1b[2Jka .\n")
    replies = [
        *(":word ti", "DET PRON"),
        *(":word lo", ":sort text", "PRON 400 DET", "PRON 1 3-4 DET"),
        *(":word lo", ":note Two words?", "", ":word su", "X", ":undo", ":redo"),
        *(":word mi", "nuon", "X", ":undo", ":skip"),
        *(":word \x1b[2Jka", ":check", "sym", ":quit"),
    ]
    done = run("annotate", project.path, "--terminal", stdin="\n".join(replies) + "\n")
    assert re.search(r" lo \(4\) ", done.stdout)
    assert "There is no line 400." in done.stdout and "Did you mean NOUN?" in done.stdout
    assert "\x1b" not in done.stdout
    written = written_tags(project)
    los = [tag for word, tag, _ in written if word == "lo"]
    assert los[:6] == ["DET", "PRON", "DET", "PRON", "PRON", "DET"]
    assert {source for word, _, source in written if word == "ti"} >= {"WordAnswer"}
    assert "WordAnswer" not in {source for word, _, source in written if word == "mi"}

    assert (
        "D\tDET\tArticle"
        in run("tagset", project.path, "rename", "DET", "D", "--description", "Article").stdout
    )
    listed = run("answers", project.path).stdout
    assert "word\tti\tD PRON" in listed and "word\tsu\tX" in listed and "\tTwo words?\n" in listed


def test_a_folder_that_is_no_project_is_refused(run, tmp_path):
    assert "not a Tagsprout project" in run("annotate", tmp_path, fails=True).stderr
