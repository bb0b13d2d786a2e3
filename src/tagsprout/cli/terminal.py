"""Vilain's line interface: numbered lines of a word's uses, and one typed reply."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
from rich.cells import cell_len

from tagsprout.annotate.concordance import Order
from tagsprout.annotate.events import Event
from tagsprout.annotate.notes import standing_notes
from tagsprout.annotate.replies import find_tag, parse_reply
from tagsprout.core.errors import TagsproutError
from tagsprout.session.session import Aside, Session
from tagsprout.session.submissions import StaleError, Submission
from tagsprout.session.training import offer

PAGE = 20
SIDE = 34  # Columns of context on each side.

HELP = """\
  NOUN VERB         the word's tags, main tag first; the start of a name is enough
  DET 4 7-9 ADP     lines 4 and 7 to 9 are DET, and every other line is ADP
  Enter             accept the tags in brackets; 1 to 5 accepts that suggestion
  :skip  :unsure    leave the word for later
  :more             show more lines
  :sort ORDER       similar, before, after or text
  :word WORD        go to any word, to answer or revise it
  :note TEXT        leave a note on the word
  :undo  :redo      take back the last answer, or give it again
  :check            tag one random token blind, to measure the accuracy
  :tags  :progress  :help  :quit"""


class Terminal:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.order: Order = "similar"
        self.word: int | None = None
        self.undone: list[str] = []
        self.commands: dict[str, Callable[[str], object]] = {
            "skip": lambda _: self._set_aside("skip"),
            "unsure": lambda _: self._set_aside("unsure"),
            "more": lambda _: self._show_lines(),
            "sort": self._sort,
            "word": lambda name: self._open(session.word_id(name)),
            "undo": lambda _: self._undo(),
            "redo": lambda _: self._redo(),
            "note": self._note,
            "check": lambda _: self._check(),
            "tags": lambda _: self._show_tags(),
            "progress": lambda _: self._show_progress(),
            "help": lambda _: _say(HELP),
            "quit": _quit,
        }

    def run(self) -> None:
        _say(HELP)
        self._open(None)
        try:
            while True:
                typed = input(_printable(f"[{' '.join(self.offered)}] > ")).strip()
                try:
                    with self.session.submitting(self.shown_at):
                        self._obey(typed)
                except TagsproutError as error:
                    _say(f"Nothing was saved. {error}")
                    if isinstance(error, StaleError):
                        self._reopen(self.opened)
        except (EOFError, KeyboardInterrupt):
            _say("")
        self._show_progress()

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
    def name(self) -> str:
        if self.word is None:
            raise TagsproutError("The queue is done.", "Type :word WORD, or :quit.")
        return self.session.analysis.folded.vocabulary.words[self.word]

    def _open(self, word: int | None) -> None:
        """With `None`, the queue's next word."""
        session = self.session
        session.sync()
        self.shown_at = Submission(seen=len(session.answers.events), version=session.version)
        self.opened = ""
        self.offered: tuple[str, ...] = ()
        self.by_key: dict[str, tuple[str, ...]] = {}
        self.word = next(iter(session.queue().tolist()), None) if word is None else word
        if self.word is None:
            return _say("\nThe queue is done.")
        self.opened = self.name
        tags = session.trainer.checkpoint.fitted.tagging.tags
        self.tokens, groups = session.concordance.arrange(self.word, self.order, tags)
        if groups:  # The first page shows a few lines of every kind.
            first = np.concatenate(session.concordance.samples(self.tokens, groups))
            self.tokens = np.append(first, self.tokens[~np.isin(self.tokens, first)])
        self.shown = 0
        _say(f"\n{self.name}  ({len(self.tokens):,} uses)")
        for note in standing_notes(session.answers):
            if note.word == self.name and not note.mark:
                _say(f"Note: {note.text}")
        self._show_lines()
        offers = offer(session.trainer.suggestions, self.word, self.name, session.tagset)
        _say(" | ".join(map(str, offers)))
        self.by_key = {one.key: one.tags for one in offers if one.key not in session.tagset}
        given = session.state.entry(self.word)
        self.offered = given[0].tags if given else offers[0].tags
        return None

    def _show_lines(self) -> None:
        for number in range(self.shown, min(self.shown + PAGE, len(self.tokens))):
            token = int(self.tokens[number])
            before, word, after = self.session.concordance.line(token)
            while cell_len(before) > SIDE:
                before = before.partition(" ")[2]
            while cell_len(after) > SIDE:
                after = after.rpartition(" ")[0]
            gloss = self.session.answers.anchors.cite(token).gloss
            left = " " * (SIDE - cell_len(before)) + before
            _say(f"{left} {word} {f'({number})':<4} {after}" + f"  ‘{gloss}’" * bool(gloss))
            self.shown += 1
        if left_over := len(self.tokens) - self.shown:
            _say(f"{'':{SIDE}} {left_over:,} more: type :more")

    def _answer(self, typed: str) -> None:
        session, name = self.session, self.name
        given = session.answers.by_word.get(name, [])
        if not typed and len(given) == 1 and given[0].marks:
            _say(f"Kept: {name} and the tags of its lines")
            return self._open(None)
        accepted = self.by_key.get(typed, ()) if typed else self.offered
        reply = parse_reply(" ".join(accepted) or typed, session.tagset, len(self.tokens))
        exceptions = {int(self.tokens[line]): tag for line, tag in reply.by_line.items()}
        if not reply.tags:
            session.answer_tokens(exceptions)
            self._saw_own()
            return _say("Saved those lines. The word's other lines still need a tag.")
        if exceptions:
            session.answer_lines(name, reply.tags[0], exceptions)
        else:
            session.answer_words({name: reply.tags})
        _say(f"Saved: {name} {' '.join(dict.fromkeys([*reply.tags, *exceptions.values()]))}")
        return self._open(None)

    def _set_aside(self, kind: Aside) -> None:
        self.session.set_aside(self.name, kind)
        self._open(None)

    def _sort(self, typed: str) -> None:
        orders = [order for order in get_args(Order) if order.startswith(typed)]
        if len(orders) != 1:
            raise TagsproutError("That is no order.", f"Give one of {', '.join(get_args(Order))}.")
        self.order = orders[0]
        self._open(self.word)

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
        self._reopen(word or self.opened)

    def _reopen(self, name: str) -> None:
        self.session.sync()
        self._open(self.session.analysis.folded.vocabulary.ids.get(name))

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

    def _show_progress(self) -> None:
        session = self.session
        effort, estimate = session.effort(), session.estimate()
        _say(f"{effort.answers:,} answers. {session.state.coverage:.0%} of the text is covered.")
        if effort.answers_an_hour is not None:
            _say(
                f"An hour: {effort.answers_an_hour:,.0f} answers,"
                f" {effort.words_an_hour:,.0f} words."
            )
        if estimate:
            _say(
                f"{estimate.accuracy:.0%} of tags are right (95% interval {estimate.low:.0%} to"
                f" {estimate.high:.0%}, from {estimate.checked:,} checks)."
            )
            for caveat in estimate.caveats:
                _say(caveat)


def _quit(_: str) -> None:
    raise EOFError


def _say(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A corpus's control characters must not command the terminal."""
    return "".join("\ufffd" if c != "\n" and unicodedata.category(c) == "Cc" else c for c in text)
