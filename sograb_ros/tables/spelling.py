"""Tell when two typed names are one name."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

_UNSEEN = ("Cc", "Cf")  # controls and marks such as the zero-width space, which come with pasting


def spelling_key(name: str) -> str:
    """Return what is left of a name without its case, its spacing and its invisible marks."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    seen = (mark for mark in folded if mark.isspace() or unicodedata.category(mark) not in _UNSEEN)
    return " ".join("".join(seen).split())


def one_spelling(names: Sequence[str]) -> list[str]:
    """Return names, with those that share a `spelling_key` spelled the commonest way."""
    names = [" ".join(name.split()) for name in names]
    commonest: dict[str, str] = {}
    spellings = {
        name: commonest.setdefault(spelling_key(name), name)
        for name, _ in Counter(names).most_common()
    }
    return [spellings[name] for name in names]
