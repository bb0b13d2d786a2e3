"""Rules in plain words, one a line, as a linguist reads and writes them.

change NOUN to VERB if the word can be VERB and the previous word is "to"  # fixed 9, broke 1
narrow NOUN or VERB to NOUN if the previous tag is DET
"""

import re
from collections.abc import Iterable
from pathlib import Path

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.taggers.brill.rules import MAX_REACH, Grade, Question, Transformation, Trigger
from tagsprout.taggers.guessers.cues import LONG, SHAPES, Cue, quote

GRADES = {Grade.CAN: "can be", Grade.SOMETIMES: "is sometimes", Grade.OFTEN: "is often"}
EDGES = {
    Trigger(Question(None, -1, -1), None): "the word starts the sentence",
    Trigger(Question(None, 1, 1), None): "the word ends the sentence",
}
OUTSIDE = "is outside the sentence"
EXAMPLE = 'change NOUN to VERB if the previous word is "to" and the next tag is DET'

# Quoted text, which word processors give curly quotes; a comment; or a bare word.
_PIECE = re.compile(r'"((?:[^"]|"")+)"(?![^\s#])|[“„](.+?)[”“](?![^\s#])|#(.*)|(\S+)')


def _place(noun: str, first: int, last: int) -> str:
    side, way = ("previous", "before") if first < 0 else ("next", "after")
    if first != last:
        return f"one of the {side} {last - first + 1} {noun}s"
    return {0: f"the {noun}", 1: f"the {side} {noun}"}.get(
        abs(first), f"the {noun} {abs(first)} {way}"
    )


def _tag_name(name: str) -> str:
    return quote(name) if re.search(r'[\s"“„#]', name) or name.lower() == "any" else name


def _describe_condition(condition: Trigger) -> str:
    (cue, first, last), value = condition
    if value is None:
        return EDGES.get(condition, f"{_place('word', first, last)} {OUTSIDE}")
    if cue is None:
        return f"{_place('tag', first, last)} is {_tag_name(value)}"
    return f"{_place('word', first, last)} {cue.describe(value)}"


def describe(rule: Transformation) -> str:
    old, new = " or ".join(map(_tag_name, rule.old)) or "any tag", _tag_name(rule.new)
    clauses = [f"the word {GRADES[rule.grade]} {new}"] if rule.grade in GRADES else []
    clauses += map(_describe_condition, rule.conditions)
    line = f"{'narrow' if rule.narrows else 'change'} {old} to {new}"
    if clauses:
        line += f" if {' and '.join(clauses)}"
    return f"{line}  # {rule.note}" if rule.note else line


def parse_rules(
    lines: Iterable[str], tagset: Tagset, path: Path | None = None
) -> tuple[Transformation, ...]:
    """Blank lines and comments are skipped. `path` is only for messages."""
    rules: list[Transformation] = []
    for number, text in enumerate(lines, 1):
        line = _Line(text, tagset, path, number)
        if not line.pieces:
            continue
        rule = line.rule()
        if rule.narrows and rules and not rules[-1].narrows:
            raise line.error("A narrow rule follows a change rule.", "Put narrow rules first.")
        rules.append(rule)
    return tuple(rules)


_SPANS = [(offset, offset) for offset in range(-MAX_REACH, MAX_REACH + 1)] + [
    span for size in range(2, MAX_REACH + 1) for span in ((-size, -1), (1, size))
]
# Longest first, so that "the word 2 before" is not read as "the word".
_PLACES = sorted(
    ((_place(noun, *span), noun, span) for noun in ("tag", "word") for span in _SPANS),
    key=lambda place: -len(place[0]),
)
_FIXED_CUES = {
    cue.describe(value): (cue, value)
    for cue, values in ((Cue("shape"), SHAPES), (Cue("length"), map(str, range(1, LONG + 1))))
    for value in values
}


class _Line:
    """Reads one rule from left to right. `pieces` holds what is left, each as (text, quoted)."""

    def __init__(self, text: str, tagset: Tagset, path: Path | None, number: int) -> None:
        self._tagset, self._where = tagset, (path, number)
        found = _PIECE.findall(text)
        self._note = "".join(comment for _, _, comment, _ in found).strip()
        self.pieces = [
            (straight.replace('""', '"') or curly or bare, not bare)
            for straight, curly, _, bare in found
            if straight or curly or bare
        ]

    def rule(self) -> Transformation:
        old = self._old_tags()
        self._expect("to")
        new = self._tag()
        if len(old) > 1 and new not in old:
            raise self.error(f"{new} is not among the tags to narrow.", "Narrow to one of them.")
        grade, conditions = Grade.ANY, []
        joiner = "if"
        while self.pieces:
            self._expect(joiner)
            joiner = "and"
            if asked := self._grade(new):
                grade = max(grade, asked)
            else:
                conditions.append(self._condition())
        return Transformation(old, new, tuple(conditions), grade, self._note)

    def _old_tags(self) -> tuple[str, ...]:
        if self._take("change"):
            return () if self._take("any tag") else (self._tag(),)
        if not self._take("narrow"):
            raise self._unexpected('"change" or "narrow"')
        old = [self._tag()]
        while self._take("or"):
            old.append(self._tag())
        if len(set(old)) < 2:
            raise self._unexpected('"or" and another tag')
        return tuple(dict.fromkeys(old))

    def _grade(self, new: str) -> Grade | None:
        for grade, phrase in GRADES.items():
            if self._take(f"the word {phrase}"):
                if self._tag() != new:
                    cause = f'"The word {phrase}" can ask only about the rule\'s new tag.'
                    raise self.error(cause, f'Write "the word {phrase} {new}".')
                return grade
        return None

    def _condition(self) -> Trigger:
        for edge, phrase in EDGES.items():
            if self._take(phrase):
                return edge
        noun, span = self._place()
        if self._take(OUTSIDE):
            return Trigger(Question(None, *span), None)
        if noun == "tag":
            self._expect("is")
            return Trigger(Question(None, *span), self._tag())
        cue, value = self._cue()
        return Trigger(Question(cue, *span), value)

    def _place(self) -> tuple[str, tuple[int, int]]:
        ahead = " ".join(text.lower() for text, _ in self.pieces[:7])
        for phrase, noun, span in _PLACES:
            if ahead.startswith(phrase) and not ahead[len(phrase) :].lstrip()[:1].isdigit():
                self._expect(phrase)
                return noun, span
        raise self._unexpected(
            f'a place at most {MAX_REACH} words away, such as "the word", "the next tag", '
            '"the tag 2 before" or "one of the previous 3 words"'
        )

    def _cue(self) -> tuple[Cue, str]:
        if self._take("ends in"):
            return Cue("suffix", len(value := self._letters())), value
        if self._take("starts with"):
            return Cue("prefix", len(value := self._letters())), value
        if self.pieces[1:2] and self.pieces[1][1] and self._take("is"):
            return Cue("word"), self._letters()
        for phrase, answer in _FIXED_CUES.items():
            if self._take(phrase):
                return answer
        raise self._unexpected(
            'is "word" in double quotes, ends in "...", starts with "...", has 3 letters, '
            f"or is {' / '.join(SHAPES)}"
        )

    def _letters(self) -> str:
        if not self.pieces or not self.pieces[0][1]:
            raise self._unexpected("letters in double quotes")
        return word_key(self.pieces.pop(0)[0])

    def _tag(self) -> str:
        if not self.pieces:
            raise self._unexpected("a tag")
        typed = self.pieces.pop(0)[0]
        name = self._tagset.match(typed) or self._tagset.match(word_key(typed))
        if name is None:
            remedy = f"The nearest is {self._tagset.nearest(typed)}."
            raise self.error(f"The tagger has no tag {typed}.", remedy)
        return name

    def _take(self, phrase: str) -> bool:
        words = phrase.split()
        found = words == [text.lower() for text, quoted in self.pieces[: len(words)] if not quoted]
        if found:
            del self.pieces[: len(words)]
        return found

    def _expect(self, phrase: str) -> None:
        if not self._take(phrase):
            raise self._unexpected(f'"{phrase}"')

    def _unexpected(self, wanted: str) -> TagsproutError:
        rest = " ".join(text for text, _ in self.pieces[:6])[:80]
        where = f'At "{rest}"' if rest else "At the end of the line"
        return self.error(f"{where}, expected {wanted}.", f"A rule reads like this: {EXAMPLE}")

    def error(self, cause: str, remedy: str) -> TagsproutError:
        return TagsproutError(cause, remedy, *self._where)
