from tagsprout.annotate.events import Event
from tagsprout.core.lexicon import Entry
from tagsprout.project.answer_log import AnswerLog


def test_an_events_details_come_back_from_the_log(tmp_path):
    log = AnswerLog(tmp_path / "answers.sqlite")
    log.create()
    events = [Event("note", {"ka": Entry(())}, details={"text": "“Ask”\nAwa"}), Event("skip")]
    log.append(events)
    assert log.read() == events
