"""Vilain's line interface: numbered lines of a word's uses, and one typed reply."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
from rich.cells import cell_len

from tagsprout.annotate.concordance import Order
from tagsprout.annotate.estimate import FEWEST_CHECKS
from tagsprout.annotate.events import Event
from tagsprout.annotate.notes import standing_notes
from tagsprout.annotate.outlook import describe_outlook
from tagsprout.annotate.replies import Reply, find_tag, parse_reply
from tagsprout.core.arrays import Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.session import asking
from tagsprout.session.questions import QueuedQuestion
from tagsprout.session.session import Aside, Session
from tagsprout.session.submissions import StaleError, Submission
from tagsprout.session.tally import USUAL_TARGET

PAGE = 20
SIDE = 34  # Columns of context on each side.

HELP = """\
  NOUN VERB         the word's tags, main tag first; the start of a name is enough
  NOUN              where only some uses are asked about, the tag of those lines
  DET 4 7-9 ADP     lines 4 and 7 to 9 are DET, and every other line is ADP
  Enter             accept the tags in brackets; 1 to 6 accepts that suggestion
  :skip  :unsure    leave the question for later
  :more             show more lines
  :sort ORDER       similar, before, after or text
  :word WORD        go to any word, to answer or revise it
  :accept           change a word's main tag, when that is offered
  :note TEXT        leave a note on the word
  :undo  :redo      take back the last answer, or give it again
  :check            tag one random token blind, to measure the accuracy
  :progress [N]     the work done, and what an accuracy of N% will take
  :tags  :help  :quit"""


class Terminal:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.order: Order = "similar"
        self.question: QueuedQuestion | None = None
        self.better: asking.BetterTags | None = None
        self.target = USUAL_TARGET
        self.told = 0  # The position in the log up to which the answers' effects were told.
        self.undone: list[str] = []
        self.shown_at = Submission()
        self.commands: dict[str, Callable[[str], object]] = {
            "skip": lambda _: self._set_aside("skip"),
            "unsure": lambda _: self._set_aside("unsure"),
            "more": lambda _: self._show_lines(),
            "sort": self._sort,
            "word": lambda name: self._open(asking.about_word(session.word_id(name))),
            "accept": lambda _: self._accept(),
            "undo": lambda _: self._undo(),
            "redo": lambda _: self._redo(),
            "note": self._note,
            "check": lambda _: self._check(),
            "tags": lambda _: self._show_tags(),
            "progress": self._show_progress,
            "help": lambda _: _say(HELP),
            "quit": _quit,
        }

    def run(self) -> None:
        _say(HELP)
        self._open(None)
        try:
            while True:
                self._tell_effects()
                typed = input(_printable(f"[{' '.join(self.offered)}] > ")).strip()
                try:
                    with self.session.submitting(self.shown_at):
                        self._obey(typed)
                except TagsproutError as error:
                    _say(f"Nothing was saved. {error}")
                    if isinstance(error, StaleError):
                        self._reopen()
        except (EOFError, KeyboardInterrupt):
            _say("")
        if self.session.trainer.checkpoint.position < self.session.state.position:
            self.session.trainer.wait()
        self._tell_effects()
        self._show_progress()

    def _tell_effects(self) -> None:
        for effect in self.session.trainer.effects:
            if effect.end > self.told:
                later = self.session.answers.events[effect.end :]
                last = all(self.session.answers.subject(e).kind != "answer" for e in later)
                _say(f"{effect.describe(last)}.")
                self.told = effect.end

    def _obey(self, typed: str) -> None:
        name, _, argument = typed[1:].partition(" ")
        if not typed.startswith(":") or typed.split()[0] in self.session.tagset:
            return self._answer(typed)
        matches = [command for command in self.commands if command.startswith(name)]
        if len(matches) != 1:
            raise TagsproutError(f"There is no command :{name}.", "Type :help for the list.")
        self.commands[matches[0]](argument.strip())
        return None

    @property
    def asked(self) -> QueuedQuestion:
        if self.question is None:
            raise TagsproutError("The queue is done.", "Type :word WORD, or :quit.")
        return self.question

    @property
    def name(self) -> str:
        return self.session.analysis.folded.vocabulary.words[self.asked.word]

    def _next(self) -> QueuedQuestion | None:
        if (question := next(asking.questions(self.session), None)) is None:
            self.session.trainer.wait_for_questions()
        return question or next(asking.questions(self.session), None)

    def _open(self, question: QueuedQuestion | None) -> None:
        """With `None`, the queue's next."""
        session = self.session
        version = self.shown_at.version
        session.sync()
        if question and version != session.version:  # Its words may have other numbers now.
            question = None
        self.shown_at = Submission(seen=len(session.answers.events), version=session.version)
        self.opened, self.better = "", None
        self.offered: tuple[str, ...] = ()
        self.by_key: dict[str, tuple[str, ...]] = {}
        self.begun: set[int] = set()  # The uses in question that have had their answer.
        self.question = question = question or self._next()
        if question is None:
            return _say("\nThe queue is done.")
        self.opened, self.shown = self.name, 0
        self.tokens = question.tokens if question.kind == "uses" else self._arranged(question.word)
        count = session.analysis.folded.counts[question.word]
        some = f"{len(self.tokens):,} of " * (question.kind == "uses")
        _say(f"\n{self.name}  ({some}{count:,} use{'s' * int(count > 1)})")
        if why := asking.describe(session, question):
            _say("".join(f"“{part}”" if at % 2 else part for at, part in enumerate(why)))
        for note in standing_notes(session.answers):
            if note.word == self.name and not note.mark:
                _say(f"Note: {note.text}")
        self._show_lines()
        return self._show_offers(question)

    def _arranged(self, word: int) -> Ints:
        concordance = self.session.concordance
        tags = self.session.trainer.checkpoint.fitted.tagging.tags
        tokens, groups = concordance.arrange(word, self.order, tags)
        if not groups:
            return tokens
        first = np.concatenate(concordance.samples(tokens, groups))  # A few lines of every kind.
        return np.append(first, tokens[~np.isin(tokens, first)])

    def _show_offers(self, question: QueuedQuestion) -> None:
        session, offers = self.session, asking.offers(self.session, question)
        _say(" | ".join(map(str, offers)))
        if second := asking.second_tag(session, question):
            tags = second.offer.tags
            _say(f"{second.uses:,} of its uses behave like {tags[-1]}, such as:")
            for token in second.examples.tolist():
                self._show_line(int(np.flatnonzero(self.tokens == token)[0]))
            _say(f"{second.offer.key} gives it the tags {' '.join(tags)}")
            offers.append(second.offer)
        self.by_key = {one.key: one.tags for one in offers if one.key not in session.tagset}
        given = session.state.entry(question.word) if question.kind == "word" else None
        self.offered = given[0].tags if given else offers[0].tags
        if question.kind == "word" and not question.again:
            self._offer_better()

    def _offer_better(self) -> None:
        self.better = better = asking.better_tags(self.session, self.asked.word)
        if better:
            _say(
                f"Your corrections suggest that {better.word} is mostly {better.tags[0]}, and not"
                f" {better.standing}. Type :accept to make it {' '.join(better.tags)}"
                + f", or {' '.join(better.both)} if it has both"
                * (better.standing not in better.tags)
                + "."
            )

    def _accept(self) -> None:
        if not self.better:
            raise TagsproutError("No change is on offer.", "Type the word's tags.")
        self._answer(" ".join(self.better.tags))

    def _show_lines(self) -> None:
        """All of the uses in question, since a reply tags them all, or a page of a word's."""
        end = self.shown + PAGE if self.asked.kind == "word" else len(self.tokens)
        for number in range(self.shown, min(end, len(self.tokens))):
            self._show_line(number)
            self.shown += 1
        if left_over := len(self.tokens) - self.shown:
            _say(f"{'':{SIDE}} {left_over:,} more: type :more")

    def _show_line(self, number: int) -> None:
        token = int(self.tokens[number])
        before, word, after = self.session.concordance.line(token)
        while cell_len(before) > SIDE:
            before = before.partition(" ")[2]
        while cell_len(after) > SIDE:
            after = after.rpartition(" ")[0]
        origin = self.session.answers.anchors.cite(token)
        left, gloss = " " * (SIDE - cell_len(before)) + before, origin.gloss
        _say(f"{left} {word} {f'({number})':<4} {after}" + f"  ‘{gloss}’" * bool(gloss))
        if origin.translation and self.asked.kind == "uses":
            _say(f"    “{' '.join(origin.translation.split())}”")

    def _answer(self, typed: str) -> None:
        session, name, question = self.session, self.name, self.asked
        given = session.answers.by_word.get(name, [])
        if not typed and question.kind == "word" and len(given) == 1 and given[0].marks:
            _say(f"Kept: {name} and the tags of its lines")
            return self._open(None)
        accepted = self.by_key.get(typed, ()) if typed else self.offered
        reply = parse_reply(" ".join(accepted) or typed, session.tagset, len(self.tokens))
        exceptions = {int(self.tokens[line]): tag for line, tag in reply.by_line.items()}
        if question.kind == "uses":
            return self._answer_uses(reply, exceptions, keeping=not typed)
        if not reply.tags:
            session.answer_tokens(exceptions)
            self._saw_own()
            _say("Saved those lines. The word's other lines still need a tag.")
            return self._offer_better()
        if exceptions:
            session.answer_lines(name, reply.tags[0], exceptions, question.again)
        else:
            session.answer_words({name: reply.tags}, question.again)
        _say(f"Saved: {name} {' '.join(dict.fromkeys([*reply.tags, *exceptions.values()]))}")
        return self._open(None)

    def _answer_uses(self, reply: Reply, exceptions: dict[int, str], keeping: bool) -> None:
        """With `keeping`, a line that has a tag of its own keeps it."""
        session, name, question = self.session, self.name, self.asked
        # Several tags can only be the word's, and do not say which line has which.
        if len(reply.tags) > 1:
            session.set_uses_aside(name, self._left(), "skip", question.group, question.again)
            session.answer_words({name: reply.tags})
            _say(f"Saved: {name} {' '.join(reply.tags)}, for the word. These lines were skipped.")
            return self._open(None)
        rest = self._left() if reply.tags else []
        tags = (dict.fromkeys(rest, reply.tags[0]) if rest else {}) | exceptions
        if keeping and len(own := np.array([t for t in rest if session.state.fixed[t]], int)):
            names = [session.tagset.names[tag] for tag in session.tags_of(own).tags]
            tags |= dict(zip(own.tolist(), names, strict=True))
        session.answer_uses(name, tags, question.group, question.again, bool(self.begun))
        self.begun.update(tags)
        if self._left():
            self._saw_own()
            return _say("Saved those lines. The other lines still need a tag.")
        lines = f"{len(tags):,} line{'s' * (len(tags) > 1)}"
        _say(f"Saved: {name} {' '.join(dict.fromkeys(tags.values()))}, on {lines}")
        return self._open(None)

    def _left(self) -> list[int]:
        return [token for token in self.tokens.tolist() if token not in self.begun]

    def _set_aside(self, kind: Aside) -> None:
        question = self.asked
        if question.kind == "uses":
            self.session.set_uses_aside(
                self.name, self._left(), kind, question.group, question.again
            )
        else:
            self.session.set_aside(self.name, kind)
        self._open(None)

    def _sort(self, typed: str) -> None:
        orders = [order for order in get_args(Order) if order.startswith(typed)]
        if len(orders) != 1:
            raise TagsproutError("That is no order.", f"Give one of {', '.join(get_args(Order))}.")
        self.order = orders[0]
        if self.question and self.question.kind == "uses":
            return _say("That is the order for whole words from now on.")
        return self._open(self.question)

    def _undo(self) -> None:
        event = self.session.undo()
        if event is None:
            return _say("There is nothing to undo.")
        self.undone.append(event.id)
        return self._show_again("Undone", event)

    def _redo(self) -> None:
        event = self.session.redo(self.undone.pop()) if self.undone else None
        return self._show_again("Redone", event) if event else _say("There is nothing to redo.")

    def _show_again(self, verb: str, event: Event) -> None:
        word = next(iter(event.entries), None)
        _say(f"{verb}: {word or (event.marks[0].spelling if event.marks else event.kind)}")
        self._reopen(word, event.id)

    def _reopen(self, name: str | None = None, reply: str = "") -> None:
        """The question behind a reply, the named word, or else what was on screen as it is now."""
        session = self.session
        session.sync()
        self.shown_at = replace(self.shown_at, version=session.version)
        whole = self.question and self.question.kind == "word" and not self.question.again
        word = session.analysis.folded.vocabulary.ids.get(name or self.opened * bool(whole))
        named = None if word is None else asking.about_word(word)
        self._open(asking.question_behind(session, reply) or named)

    def _saw_own(self) -> None:
        self.shown_at = replace(self.shown_at, seen=len(self.session.answers.events))

    def _note(self, text: str) -> None:
        self.session.note(self.name, text)
        _say("Saved.")

    def _check(self) -> None:
        token = self.session.next_check()
        if token is None:
            return _say("There is nothing left to check.")
        _say("{} [[ {} ]] {}".format(*self.session.concordance.line(token)))
        typed = input("Its tag, or Enter if you are not sure > ").strip()
        self.session.check(token, find_tag(typed, self.session.tagset) if typed else None)
        return _say("Saved.")

    def _show_tags(self) -> None:
        for tag in self.session.tagset.tags:
            _say(f"  {tag.name:<8} {tag.description}")

    def _show_progress(self, typed: str = "") -> None:
        if typed and not re.fullmatch(r"[1-9]\d(\.\d+)? ?%?", typed):
            raise TagsproutError("That is no accuracy.", "Give a percentage, as in :progress 98.")
        self.target = float(typed.rstrip("%")) / 100 if typed else self.target
        session = self.session
        effort, estimate = session.effort(), session.estimate()
        _say(f"{effort.answers:,} answers. {session.state.coverage:.0%} of the text is covered.")
        if effort.answers_an_hour is not None:
            _say(
                f"An hour: {effort.answers_an_hour:,.0f} answers,"
                f" {effort.words_an_hour:,.0f} words."
            )
        if estimate and estimate.checked < FEWEST_CHECKS:
            _say(f"{estimate.checked} of the {FEWEST_CHECKS} checks for a first estimate.")
        elif estimate:
            _say(
                f"{estimate.accuracy:.0%} of tags are right (95% interval {estimate.low:.0%} to"
                f" {estimate.high:.0%}, from {estimate.checked:,} checks)."
            )
            for caveat in estimate.caveats:
                _say(caveat)
        for left in session.tally.outlooks([self.target], estimate):
            basis = "the checks" if left.measured else "the model's own confidence"
            _say(f"A rough estimate, from {basis}: {describe_outlook(left.target, left.answers)}.")


def _quit(_: str) -> None:
    raise EOFError


def _say(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A corpus's control characters must not command the terminal."""
    return "".join("\ufffd" if c != "\n" and unicodedata.category(c) == "Cc" else c for c in text)
