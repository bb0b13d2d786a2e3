"""A folder of treebanks: one subfolder each, and an optional `treebanks.tsv` of families."""

import csv
import gzip
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagsprout.core.annotations import Annotations, Translation
from tagsprout.core.corpus import Corpus

SPLITS = ("train", "dev", "test")
# The comments that hold translations. Others look like them, and are not.
TRANSLATIONS = {
    "en": ("text_en", "text_eng", "text[eng]", "english"),
    "fr": ("text_fr", "text[fra]"),
    "es": ("text_spa", "text[spa]", "text_phrase-gls-es"),
    "pt": ("text_pt", "text_por", "text_port"),
    "ru": ("text_ru", "text_rus"),
}
GLOSSES = ("Gloss", "GE", "MGloss")


@dataclass(frozen=True)
class Sentence:
    """A gold sentence: its `# text`, and the ten columns of each word and range line."""

    text: str
    rows: list[list[str]]
    comments: dict[str, str] = field(default_factory=dict)

    def translation(self, language: str) -> str:
        return next(filter(None, map(self.comments.get, TRANSLATIONS[language])), "")

    def glosses(self) -> list[str]:
        """One for each word, or an empty one."""
        cells = (row[9].split("|") for row in self.rows if row[0].isdigit())
        miscs = (dict(part.partition("=")[::2] for part in cell) for cell in cells)
        return [next(filter(None, map(misc.get, GLOSSES)), "") for misc in miscs]

    def words(self) -> list[tuple[str, str | None]]:
        return [(row[1], _tag(row)) for row in self.rows if row[0].isdigit()]

    def surface_tokens(self) -> list[tuple[str, str | None]]:
        """The tokens as written. A multiword token takes the tag of its longest word."""
        words = {int(row[0]): row for row in self.rows if row[0].isdigit()}
        tokens = []
        covered = 0
        for row in self.rows:
            first, _, last = row[0].partition("-")
            if int(first) > covered:
                covered = int(last or first)
                parts = [words[index] for index in range(int(first), covered + 1)]
                tokens.append((row[1], _tag(max(parts, key=lambda part: len(part[1])))))
        return tokens


def _tag(row: list[str]) -> str | None:
    return None if row[3] == "_" else row[3]


def read_sentences(path: Path) -> Iterator[Sentence]:
    opener = gzip.open if path.suffix == ".gz" else open
    comments, rows = {}, []
    with opener(path, "rt", encoding="utf-8") as lines:
        for line in (*lines, "\n"):
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                comments[key.strip()] = value.strip()
            elif line[0].isdigit():
                row = line.rstrip("\n").split("\t")
                if "." not in row[0]:
                    rows.append(row)
            elif rows and not line.strip():
                yield Sentence(comments.get("text", ""), rows, comments)
                comments, rows = {}, []


def annotations_of(
    sentences: Sequence[Sentence], languages: Collection[str] = (), glossed: int = 0
) -> Annotations:
    """Their translations into those languages, and the glosses of the first `glossed` of them."""
    translations = {
        at: tuple(Translation(text, code) for code in languages if (text := s.translation(code)))
        for at, s in enumerate(sentences)
    }
    glosses = enumerate(gloss for sentence in sentences[:glossed] for gloss in sentence.glosses())
    return Annotations(
        references={at: str(at) for at in range(len(sentences))},
        translations={at: found for at, found in translations.items() if found},
        glosses={token: gloss for token, gloss in glosses if gloss not in ("", "_")},
    )


@dataclass(frozen=True)
class Treebank:
    name: str
    folder: Path
    family: str
    fold: int
    licence: str
    translations: tuple[str, ...] = ()  # The languages that `treebanks.tsv` lists.
    glosses: tuple[str, ...] = ()

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    @property
    def is_field(self) -> bool:
        """Whether it is of the kind that our users bring: small, and often spoken."""
        return self.folder.parent.name == "field"

    def files(self, *splits: str) -> list[Path]:
        """The files of those splits. With none named, all: train, dev, then test."""
        found = sorted(self.folder.glob("*.conllu*"))
        ranked = [path for split in splits or SPLITS for path in found if split in path.name]
        return list(dict.fromkeys(ranked if splits else ranked + found))

    def sentences(self, *splits: str) -> list[Sentence]:
        return [sentence for path in self.files(*splits) for sentence in read_sentences(path)]

    def gold(self, *splits: str) -> Corpus:
        return Corpus.from_tagged(sentence.words() for sentence in self.sentences(*splits))


def find_treebanks(folder: Path) -> list[Treebank]:
    """Without `treebanks.tsv`, each treebank is its own family."""
    index = folder / "treebanks.tsv"
    lines = index.read_text(encoding="utf-8").splitlines() if index.exists() else []
    listed = {row["treebank"]: row for row in csv.DictReader(lines, delimiter="\t")}
    names = sorted({path.parent.name for path in folder.glob("*/*.conllu*")})
    treebanks = []
    for position, name in enumerate(names):
        row = listed.get(name, {"family": name, "fold": str(position % 5), "licence": ""})
        languages = (tuple((row.get(key) or "").split()) for key in ("translations", "glosses"))
        about = row["family"], int(row["fold"]), row["licence"], *languages
        treebanks.append(Treebank(name, folder / name, *about))
    return treebanks


def may_ship(treebank: Treebank) -> bool:
    """Shipped weights are under CC BY-SA 4.0. A treebank with no stated licence is one's own."""
    return treebank.licence.split()[:2] in ([], ["CC", "BY"], ["CC", "BY-SA"])


def held_out_weights(fold: int) -> Path:
    """Where `training.namer --hold-out` puts the namer that has not seen that fold."""
    cache = Path(__file__).resolve().parents[1] / ".cache"
    return cache / "namers" / f"without-fold-{fold}.safetensors"


def held_out_combiner(fold: int) -> Path:
    """Where `training.combiner --folds` puts the combiner that has not seen that fold."""
    return held_out_weights(fold).parents[1] / "combiners" / f"without-fold-{fold}.safetensors"
