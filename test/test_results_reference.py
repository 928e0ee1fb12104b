"""docs/columns.md and docs/warnings.md against what runs really hold."""

import runpy
from pathlib import Path

import pytest

from sograb_ros import caveats
from sograb_ros.runs.folder import Run

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / "scripts" / "results_reference.py"
REFERENCE = runpy.run_path(str(SCRIPT))


def test_the_pages_are_current():
    for page, text in REFERENCE["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, f"run python {SCRIPT}"


@pytest.mark.parametrize("benchmark", ["grasp", "cloth", "foam"])
def test_every_column_of_a_run_is_listed(benchmark):
    run, pages = Run.open(ROOT / "test" / "released" / "0a74533" / benchmark), REFERENCE["COLUMNS"]
    listed = {figure.name for figure in (*pages["Every benchmark"], *pages[benchmark.title()])}
    assert set(run.results()[0] | run.origin()) - listed == {caveats.STORED}


def test_no_two_warnings_share_a_code_or_lack_a_remedy():
    kinds = [kind for family in caveats.FAMILIES for kind in family.__members__.values()]
    assert len(caveats.KINDS) == len(kinds)
    assert all(kind.remedy for kind in kinds)
