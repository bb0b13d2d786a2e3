"""Short forms that a hyphen or an apostrophe joins to many words that are also found alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from tagsprout.core.characters import APOSTROPHES
from tagsprout.core.settings import Orthography

_FAMILIES = (
    regex.compile(r"(?P<clitic>\p{L}{1,6}-)(?P<host>\w.*)"),
    regex.compile(rf"(?P<clitic>\p{{L}}{{1,6}}[{APOSTROPHES}])(?P<host>\w.*)"),
    regex.compile(rf"(?P<host>.*\w)(?P<clitic>[{APOSTROPHES}]\p{{L}}{{1,3}})"),
)
_ALONE = regex.compile(rf"\p{{L}}{{1,6}}[-{APOSTROPHES}]|[{APOSTROPHES}]\p{{L}}{{1,3}}")
_MIN_HOSTS, _MANY_HOSTS = 3, 20
_COMMON = 0.02  # Uses for each word of the text.


@dataclass(frozen=True)
class CliticFamily:
    """The clitics that one mark joins on one side."""

    forms: tuple[str, ...]
    productive: tuple[str, ...]  # Those with many hosts.
    is_clear: bool  # They are common, and are what this mark is mostly for.


def clitic_families(
    words: Iterable[tuple[str, int]], orthography: Orthography
) -> Iterator[CliticFamily]:
    counts = folded_counts(words, orthography)
    joined = [word for word in counts if not word.isalnum()]
    for pattern in _FAMILIES:
        hosts_of: dict[str, Counter[str]] = defaultdict(Counter)
        for found in filter(None, map(pattern.fullmatch, joined)):
            hosts_of[found["clitic"]][found["host"]] = counts[found[0]]
        forms = tuple(form for form, hosts in hosts_of.items() if _are_free(hosts, counts))
        productive = tuple(form for form in forms if len(hosts_of[form]) >= _MANY_HOSTS)
        uses = sum(hosts_of[form].total() for form in forms)
        enough = max(_COMMON * counts.total(), 0.7 * sum(map(Counter.total, hosts_of.values())))
        yield CliticFamily(forms, productive, bool(productive) and uses >= enough)


def split_off(counts: Counter[str]) -> set[str]:
    """The clitics that a tokenised text has as tokens, more often than as parts of words."""
    joined = [word for word in counts if not word.isalnum()]
    attached: Counter[str] = Counter()
    for pattern in _FAMILIES:
        for found in filter(None, map(pattern.fullmatch, joined)):
            attached[found["clitic"]] += counts[found[0]]
    alone = filter(_ALONE.fullmatch, joined)
    return {form for form in alone if counts[form] >= max(_MIN_HOSTS, 3 * attached[form])}


def folded_counts(words: Iterable[tuple[str, int]], orthography: Orthography) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words:
        counts[orthography.lower(word)] += count
    return counts


def _are_free(hosts: Counter[str], counts: Counter[str]) -> bool:
    free = sum(uses for host, uses in hosts.items() if host in counts)
    return len(hosts) >= _MIN_HOSTS and free >= 0.3 * hosts.total()
