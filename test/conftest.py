"""Fixtures that every test may use."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from sograb_ros.cli.main import main
from sograb_ros.nodes.core import network

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def ros_domain():
    """Keep ROS traffic on loopback, and apart from that of other test processes."""
    return network.isolate()


@pytest.fixture(scope="session", autouse=True)
def model_cache(tmp_path_factory):
    """Keep elastic models and records of outputs out of the user's home. Workers share models."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        patch.setenv("XDG_STATE_HOME", str(base / "state"))
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_guesses():
    """Build the model of each guessed shape once, since many tests begin with the same scan."""
    from sograb_ros.grasp.body import reference

    build, models = reference.build_model, {}

    def once(mesh, *others):
        key = mesh.vertices.tobytes(), mesh.faces.tobytes(), *others
        models[key] = model = models.pop(key, None) or build(mesh, *others)
        if len(models) > 12:
            del models[next(iter(models))]
        return model

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "build_model", once)
        yield


@pytest.fixture
def host():
    """A ROS context for nodes in this process. They close when the test ends."""
    from sograb_ros.nodes.core.host import Host

    with Host() as host:
        yield host


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def no_reports(monkeypatch):
    """Skip drawing each run's report, which takes longer than a small run."""
    monkeypatch.setattr("sograb_ros.report.write.write_report", lambda *_: [])


@pytest.fixture
def undrawn(monkeypatch):
    """Build each chart but save a blank, for tests of a report's words. Others draw them all."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    monkeypatch.setattr("sograb_ros.report.export.narrow", lambda *_: None)


@pytest.fixture
def sograb(capfd):
    """Run the command line in this process; return its status, output and errors."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return (status, *capfd.readouterr())

    return run
