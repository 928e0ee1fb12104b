"""The line above a ranking that says how far its trials can be trusted."""

from sograb_ros.pages.page import Caution, Text
from sograb_ros.suites.grasp.report import findings
from sograb_ros.suites.grasp.report.analysis import Analysis, analyse


def doubt_line(analysis: Analysis, missing: int) -> Caution | Text:
    """Count the doubtful and the `missing` trials, and rank again without the doubtful ones."""
    doubtful = sum(score.doubtful for score in analysis.scores)
    total = findings.count(len(analysis.scores) + missing, "trial")
    if not (doubtful or missing):
        return Text(f"Of {total}, none is doubtful or missing.")
    line = f"Of {total}, {_are(doubtful)} doubtful and {_are(missing)} missing."
    return Caution(f"{line} {_without_doubtful(analysis)}" if doubtful else line)


def _are(number: int) -> str:
    return {0: "none is", 1: "1 is"}.get(number, f"{number:,} are")


def _without_doubtful(analysis: Analysis) -> str:
    if not (sound := [score for score in analysis.scores if not score.doubtful]):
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
