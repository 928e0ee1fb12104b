import os
from dataclasses import replace
from importlib import import_module

import joblib
import pytest
from filelock import FileLock
from nodes.quick import write_job

from sograb_ros.cli.main import main
from sograb_ros.grasp.body import subject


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


@pytest.fixture
def shared_fits(monkeypatch):
    """Align and fit the same scans once. A route that hands over anything else gets its own."""
    stages, done = import_module("sograb_ros.grasp.measure"), {}
    register, fit_trial = stages.register, stages.fit_trial

    def once(key, work, *arguments):
        if key not in done:
            done[key] = work(*arguments), arguments  # which are kept, so that their ids stay theirs
        return done[key][0]

    def register_once(before, after, estimate, settings):
        scans = [replace(scan, masks=()) for scan in (before, after)]  # only drawn, and never sent
        key = joblib.hash([scans, estimate, settings.model_dump_json()])
        return once(key, register, before, after, estimate, settings)

    def fit_once(settings, labels, scans, *more):
        chosen = [
            subject.mesh_of(settings, labels),
            subject.material_of(settings, labels),
            subject.fingers_of(settings, labels, scans.before),
        ]
        key = id(scans), *map(id, more), joblib.hash([settings.model_dump_json(), chosen])
        return once(key, fit_trial, settings, labels, scans, *more)

    monkeypatch.setattr(stages, "register", register_once)
    monkeypatch.setattr(stages, "fit_trial", fit_once)
