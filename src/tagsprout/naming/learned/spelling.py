"""What a word's spelling says in any language: its shape, its length and its relatives."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from tagsprout.core.arrays import Floats, Ints, group_ids

SHAPES = {
    "punctuation": regex.compile(r"^\p{P}+$"),
    "symbol": regex.compile(r"^\p{P}*[\p{S}%‰#§][\p{P}\p{S}]*$"),
    "terminal": regex.compile(r"^\p{Sentence_Terminal}+$"),
    "pause": regex.compile(r"^[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]+$", regex.V1),
    "question": regex.compile(r"^[?؟？፧]+$"),
    "bracket": regex.compile(r"^[\p{Ps}\p{Pe}\p{Quotation_Mark}]+$"),
    "number": regex.compile(r"^\P{L}*\p{N}\P{L}*$"),
    "digit": regex.compile(r"\p{N}"),
    "numeral": regex.compile(r"^\P{Numeric_Type=None}"),
    "capital": regex.compile(r"^\P{L}*[\p{Lu}\p{Lt}]"),
    "capitals": regex.compile(r"^\p{Lu}{2}"),
    "compound": regex.compile(r"\w[\p{Pd} ]\w"),
    "mark first": regex.compile(r"^\p{P}+\p{L}"),
    "mark last": regex.compile(r"\p{L}\p{P}+$"),
}
SHORTEST_STEM = 3


def plain_spellings(words: Sequence[str]) -> list[str]:
    """Lower case and decomposed, so that endings show inside accented letters and syllables."""
    return [unicodedata.normalize("NFD", word.lower()) for word in words]


def spelling_statistics(words: Sequence[str], counts: Ints) -> dict[str, Floats]:
    plain = plain_spellings(words)
    shapes = {
        name: np.array([pattern.search(word) is not None for word in words], np.float32)
        for name, pattern in SHAPES.items()
    }
    twins = group_ids(plain)
    capitalised = np.bincount(twins, counts * shapes["capital"]) / np.bincount(twins, counts)
    return {
        **shapes,
        "capital share": capitalised[twins],
        **_letters(plain, counts),
        **_relatives(plain, "stem"),
        **_relatives([word[::-1] for word in plain], "ending"),
    }


def _letters(plain: Sequence[str], counts: Ints) -> dict[str, Floats]:
    """Length and oddness, against this text's own, since scripts differ in both."""
    letters = Counter("".join(plain))
    surprise = {letter: -np.log(count / letters.total()) for letter, count in letters.items()}
    script = {letter: unicodedata.name(letter, "?").split()[0] for letter in letters}
    main_script = Counter(script[word[0]] for word in plain).most_common(1)[0][0]
    lengths = np.array([len(word) for word in plain], np.float64)
    information = np.array([sum(map(surprise.__getitem__, word)) for word in plain]) + 1
    oddness = information / lengths
    foreign = [word[0].isalpha() and script[word[0]] != main_script for word in plain]
    return {
        "length among words": np.log(lengths / lengths.mean()),
        "length among tokens": np.log(lengths / np.average(lengths, weights=counts)),
        "information": np.log(information / np.median(information)),
        "oddness": np.log(oddness / np.median(oddness)),
        "other script": np.array(foreign, np.float32),
    }


def _relatives(plain: Sequence[str], part: str) -> dict[str, Floats]:
    """How many words start as each word does. On reversed words, how many end as it does."""
    longest = 20
    known = set(plain)
    starts = Counter(word[:end] for word in known for end in range(1, min(len(word), longest) + 1))
    rows = []
    for whole in plain:
        word = whole[:longest]
        size = len(word)
        cuts = range(size, SHORTEST_STEM - 1, -1)
        shared = next((end for end in cuts if starts[word[:end]] > 1), 0)
        base = next((end for end in cuts if end < size and word[:end] in known), 0)
        rows.append(
            (
                starts[word],
                starts[word[: max(SHORTEST_STEM, size - 2)]],
                starts[word[: max(SHORTEST_STEM, (size + 1) // 2)]],
                starts[word[:2]] / len(known),
                starts[word[:3]] / len(known),
                shared / size,
                base / size,
            )
        )
    columns = np.array(rows, np.float64).T
    names = ("whole", "most", "half", "two letters", "three letters")
    return {
        **{f"{part} {name}": np.log(column) for name, column in zip(names, columns, strict=False)},
        f"{part} shared": columns[5],
        f"{part} is a word": columns[6],
    }
