import os

import pytest
from filelock import FileLock
from nodes.quick import write_job

from sograb_ros.cli.main import main


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """An unbroken run of three trials, which all workers share. Tests leave it as it is."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "recorded"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            folder.mkdir()
            plan, rig = write_job(folder, repeats=3)
            assert main(["run", str(plan), "--rig", str(rig), "--out", str(folder / "run")]) == 0
    return folder / "run"
