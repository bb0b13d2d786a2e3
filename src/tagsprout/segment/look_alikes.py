"""Spellings of one word that differ only in characters that look the same."""

import unicodedata
from collections import Counter, defaultdict

from tagsprout.core.characters import APOSTROPHES

# Each line's characters are mistaken for its first.
_CONFUSED = f"""
{APOSTROPHES}ʼʻʽꞌˈ׳
-‐‑֊
:ː꞉։
!ǃ
|ǀ
aаα cсϲ eе hһ iіι jј oоο pрρ sѕ xхχ yу
AАΑ BВΒ CС EЕΕ HНΗ IІΙӀ KКΚ MМΜ OОΟ PРΡ TТΤ XХΧ
əǝә ɛεԑ ɣγ ʔɂˀ gɡ ĐƉÐ
یيى کك
\u0327\u0326 \u0323\u0329 \u0331\u0332\u0320 \u0306\u030c
"""
_INVISIBLE = "\xad\u200c\u200d\u200e\u200f\u2060\ufeff\u0640"  # The last stretches Arabic words.
_SKELETON = str.maketrans(
    {other: group[0] for group in _CONFUSED.split() for other in group[1:]}
    | dict.fromkeys(_INVISIBLE, "")
)


def look_alike_groups(words: Counter[str]) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """Pairs of a rarer and a commoner spelling, by the characters in which they first differ."""
    spellings = defaultdict(list)
    for word, _ in words.most_common():
        if len(word) > 1 and any(map(str.isalpha, word)):
            spellings[_decomposed(word).translate(_SKELETON)].append(word)
    groups = defaultdict(list)
    for usual, *rarer in spellings.values():
        for rare in rarer:
            groups[_difference(_decomposed(rare), _decomposed(usual))].append((rare, usual))
    merged: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for (rare, usual), pairs in sorted(groups.items(), key=lambda group: -len(group[1])):
        key = (usual, rare) if (usual, rare) in merged or not rare else (rare, usual)
        merged.setdefault(key, []).extend(pairs)
    return merged


def _decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word)


def _difference(rare: str, usual: str) -> tuple[str, str]:
    at = next((i for i, (a, b) in enumerate(zip(rare, usual, strict=False)) if a != b), None)
    at = min(len(rare), len(usual)) if at is None else at
    one, other = rare[at : at + 1], usual[at : at + 1]
    if one and one in _INVISIBLE:
        return one, ""
    return ("", other) if other in _INVISIBLE else (one, other)
