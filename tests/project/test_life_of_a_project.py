"""Random sequences of all that a person does to a project, against a model of what they said.

After every step, a token has a person's tag exactly where the model has one, and it is that tag.
"""

import random
from contextlib import suppress
from pathlib import Path

import pytest

import tagsprout
from tagsprout.project.building import refresh
from tagsprout.project.folder import Project
from tagsprout.session.session import Session
from tests.annotating import text
from tests.remembering import add, relist, retag, rows, write


class Life:
    def __init__(self, project, seed):
        self.project, self.random, self.made = project, random.Random(seed), 0
        self.texts = {"a.txt": text(24).split()}
        self.own = {}  # The texts' own tags, by text and position.
        self.said = [("lexicon", "mi", "PRON"), ("word", "ti", "DET")]
        self.tags = ["INTJ", "SYM", "PART", "NOUN"]
        self.renamed, self.exports, self.read = {}, [], []

    def tokens(self):
        return [(name, at) for name, words in self.texts.items() for at in range(len(words))]

    def today(self, tag):
        return self.today(self.renamed[tag]) if tag in self.renamed else tag

    def standing(self):
        words, tokens = {}, {}
        for kind, about, tag in self.said:
            if kind in ("token", "file"):
                tokens[about] = kind, self.today(tag), about[2]
                continue
            words[about] = self.today(tag)
            for token, (how, was, word) in list(tokens.items()):
                if (how, word) == ("file", about) and was != self.today(tag):
                    del tokens[token]
        return words, {token[:2]: tag for token, (_, tag, _) in tokens.items()}

    def word(self, token):
        return self.texts[token[0]][token[1]]

    def check(self):
        refresh(Project.open(self.project))
        words, tokens = self.standing()
        expected = [
            (
                self.word(token),
                tokens.get(token) or self.today(self.own.get(token)) or words.get(self.word(token)),
            )
            for token in self.tokens()
        ]
        found = [(word, None if by == "Model" else tag) for word, tag, by in rows(self.project)]
        assert found == expected

    def new_text(self):
        """Its sentences are like no others, so an answer about one cannot pass to another."""
        self.made += 1
        lines = text(2, seed=100 + self.made).splitlines()
        mark = "z" + "abcdefghijklmnopqrstuvwxyz"[self.made % 26] * (1 + self.made // 26)
        return "".join(f"{mark} {line.replace(' ', f' {mark} ', 3)}\n" for line in lines)

    def add_text(self):
        content = self.new_text()
        add(self.project, write(Path(name := f"{self.made}.txt"), content))
        self.texts[name] = content.split()

    def add_tagged_text(self):
        words, tag = self.new_text().split(), self.random.choice(self.tags)
        content = " ".join(f"{word}/{tag if at == 0 else '_'}" for at, word in enumerate(words))
        add(self.project, write(Path(name := f"{self.made}.pos"), content))
        self.texts[name], self.own[name, 0] = words, tag

    def add_our_tagging(self):
        content, suffix = self.new_text(), self.random.choice([".conllu", ".pos", ".vrt"])
        name = f"{self.made}{suffix}"
        tagsprout.tag_files(self.project, write(Path("raw.txt"), content), name)
        add(self.project, name)
        self.texts[name] = content.split()

    def remove_text(self):
        if name := self.random.choice(list(self.texts)[1:] or [None]):
            tagsprout.remove_inputs(self.project, name)
            del self.texts[name]

    def answer(self):
        at, tag = self.random.randrange(len(self.tokens())), self.random.choice(self.tags)
        token = self.tokens()[at]
        corrected = [a for kind, a, _ in self.said if kind == "file" and a[0] in self.texts]
        with Session(self.project) as session:
            session.answer_tokens({at: tag})
            self.said.append(("token", (*token, self.word(token)), tag))
            word = self.word(self.random.choice(corrected or self.tokens()))
            session.answer_words({word: [tag]})
            self.said.append(("word", word, tag))

    def undo(self):
        with Session(self.project) as session:
            if given := [e for e in session.answers.counted.values() if e.kind == "answer"]:
                at = self.random.randrange(len(given))
                session.undo(given[-1].id if at % 2 else given[at].id)
                del self.said[-1 if at % 2 else at + 1]

    def rename_tag(self):
        at = self.random.randrange(len(self.tags))
        old, new = self.tags[at], f"T{len(self.renamed)}"
        tagsprout.change_tagset(self.project, "rename", [old, new])
        self.tags[at] = self.renamed[old] = new

    def export(self):
        self.made += 1
        path = Path(f"out{self.made}{self.random.choice(['.conllu', '.pos', '.vrt', '.tsv'])}")
        tagsprout.export(self.project, path)
        self.exports.append((path, self.tokens(), rows(self.project)))

    def read_back(self):
        """An export of any age, with one correction."""
        self.exports = [one for one in self.exports if {*one[1]} <= {*self.tokens()}]
        if not self.exports:
            self.export()
        path, tokens, written = self.exports.pop(self.random.randrange(len(self.exports)))
        token = tokens[at := self.random.randrange(len(tokens))]
        word = self.word(token)
        used = {self.today(tag) for form, tag, _ in written if form == word}
        used |= {self.today(tag) for kind, about, tag in self.said if about == word}
        tag = self.random.choice([*(tag for tag in self.tags if tag not in used), "X"][:2])
        if path.suffix == ".tsv":
            relist(path, word, tag)
            add(self.project, lexicon=path)
            self.said += [("word", word, tag)] * (self.standing()[0].get(word) != tag)
        else:
            retag(path, at, tag)
            add(self.project, path)
            self.said += [("file", (*token, word), tag)] * (self.standing()[1].get(token) != tag)
            self.read.append((path, tokens))

    def give_again(self):
        whole = [path for path, tokens in self.read if {*tokens} <= {*self.tokens()}]
        add(self.project, "texts", *whole, lexicon="known.tsv")

    def interrupt(self):
        stop = self.random.uniform(0, 0.85)

        def cancel(step, done):
            if done >= stop:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            add(self.project, write(Path("never.txt"), self.new_text()), progress=cancel)

    def live(self, rounds):
        steps = [self.add_text, self.add_tagged_text, self.add_our_tagging, self.remove_text]
        steps += [self.answer, self.undo, self.rename_tag, self.export, self.give_again]
        steps = [*steps, self.interrupt, self.answer, self.read_back, self.read_back] * rounds
        for step in self.random.sample(steps, len(steps)):
            print(step.__name__)
            step()
            self.check()


@pytest.mark.parametrize("seed", range(2))
def test_no_persons_tag_is_lost_or_invented(work, seed):
    Life(work, seed).live(rounds=1)
