"""A warning as a value."""

from enum import Enum


class Caveat(str):
    """One warning. As text it is its sentence and then its remedy; nothing parses that."""

    kind: "Kind"

    def about(self, subject: object) -> "Caveat":
        """Return the warning after the name of what it concerns, such as one of several files."""
        return self.kind.worded(f"{subject}: {self}")


class Kind(Enum):
    """A kind of warning: its sentence, its remedy, and whether it makes a trial doubtful."""

    def __init__(self, sentence: str, remedy: str, doubtful: bool = True) -> None:
        self.sentence, self.remedy, self.doubtful = sentence, remedy, doubtful

    @property
    def code(self) -> str:
        """The name that results store. It never changes, though the words may."""
        return self.name.lower()

    def __call__(self, **values: object) -> Caveat:
        """Return the warning, with `values` in the fields of its sentence."""
        return self.worded(f"{self.sentence.format(**values)}; {self.remedy}")

    def worded(self, text: str) -> Caveat:
        """Return the warning in the words that were stored or sent."""
        caveat = Caveat(text)
        caveat.kind = self
        return caveat
