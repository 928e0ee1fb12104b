"""The line above a ranking that says how far its trials can be trusted."""

from collections.abc import Sequence

from sograb_ros.pages.page import Caution, Text
from sograb_ros.suites.grasp.report import findings
from sograb_ros.suites.grasp.report.analysis import Analysis, analyse
from sograb_ros.suites.grasp.report.scores import Score


def doubt_line(scores: Sequence[Score], missing: int, analysis: Analysis) -> Caution | Text:
    """Count the doubtful and the `missing` trials, and rank again without the doubtful ones."""
    sound = [score for score in scores if not score.doubtful]
    doubtful, total = len(scores) - len(sound), findings.count(len(scores) + missing, "trial")
    if not (doubtful or missing):
        return Text(f"Of {total}, none is doubtful or missing.")
    line = f"Of {total}, {_are(doubtful)} doubtful and {_are(missing)} missing."
    return Caution(f"{line} {_without_doubtful(sound, analysis)}" if doubtful else line)


def _are(number: int) -> str:
    return {0: "none is", 1: "1 is"}.get(number, f"{number:,} are")


def _without_doubtful(sound: Sequence[Score], analysis: Analysis) -> str:
    if not sound:
        return "Without the doubtful ones, nothing is left to rank."
    again = analyse(sound)
    if lost := [gripper for gripper in analysis.ranking if gripper not in again.ranking]:
        change = f"{findings.join(lost)} would have no score"
    elif list(again.ranking) != list(analysis.ranking):
        change = f"the order becomes {', '.join(again.ranking)}"
    elif _differences(again) != _differences(analysis):
        change = "the order stays, but the pairs that can be told apart are not the same"
    else:
        return "Leaving out the doubtful ones does not change the ranking."
    return f"Leaving out the doubtful ones changes the ranking: {change}."


def _differences(analysis: Analysis) -> set[tuple[str, str]]:
    return {(pair.higher, pair.lower) for pair in analysis.overall if pair.differs}
