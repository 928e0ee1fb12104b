import pytest
from nodes.quick import write_job

from sograb_ros.cli.main import main


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """An unbroken run of three trials. Tests leave it as it is."""
    folder = tmp_path_factory.mktemp("recorded")
    plan, rig = write_job(folder, repeats=3)
    assert main(["run", str(plan), "--rig", str(rig), "--out", str(folder / "run")]) == 0
    return folder / "run"
