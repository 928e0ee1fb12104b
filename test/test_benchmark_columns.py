"""The declared columns are those that a released run's results.csv has, in its order."""

from pathlib import Path

import pytest

from sograb_ros.cloth import figures as cloth
from sograb_ros.foam import figures as foam

RELEASED = Path(__file__).parent / "released" / "0a74533"


@pytest.mark.parametrize(("name", "declared"), [("cloth", cloth), ("foam", foam)])
def test_labels_and_figures_are_the_released_columns(name, declared):
    (results,) = RELEASED.glob(f"{name}*/results.csv")
    header = results.read_text().partition(",warnings")[0].split(",")
    labels, figures = ([f.name for f in group] for group in (declared.LABELS, declared.FIGURES))
    assert header == ["trial", *labels, "repeat", *figures]
