"""A column of results, declared once for the files that hold it and for the manual."""

from typing import NamedTuple


class Figure(NamedTuple):
    """One named value of a result."""

    name: str
    unit: str  # empty for a ratio or a text
    meaning: str


SHARED = (
    Figure("trial", "", "The trial's id, which is also its folder's name."),
    Figure(
        "trial_uid", "", "The trial's identity among all runs. Rescoring and replaying keep it."
    ),
    Figure("repeat", "", "Counts the trials of one condition, from 1."),
    Figure("warnings", "", "Each warning's sentence and remedy, for people to read."),
    Figure("warning_codes", "", "Their [codes](warnings.md), between semicolons, for programs."),
    Figure("simulated", "", "Whether no hardware took part."),
    Figure("benchmark", "", "`grasp`, `cloth` or `foam`."),
    Figure("rig", "", "The rig's name."),
    Figure("rig_id", "", "A digest of the rig's settings and calibration files."),
    Figure("settings_id", "", "A digest of the motion's and the processing's settings."),
    Figure("version", "", "The release of sograb_ros that made the run."),
)
