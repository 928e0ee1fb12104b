import json
import os
import shutil

import numpy as np
import psutil
import pytest
from grasp.cloud_files import NO_BODY
from nodes.quick import finished, start_command, until

from sograb_ros.report.write import gaps_in
from sograb_ros.runs.folder import Run


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.usefixtures("no_reports")
def test_a_killed_rescore_leaves_no_worker_says_so_and_resumes_on_dask(sograb, clouds, tmp_path):
    distributed = pytest.importorskip("distributed", reason="Dask is an optional extra")
    sheet, out, slow = tmp_path / "sheet.csv", tmp_path / "out", tmp_path / "slow.ply"
    os.mkfifo(slow)  # the second trial waits on this for as long as the test likes
    (tmp_path / "views.json").write_text(
        json.dumps([{"file": slow.name, "pose": np.eye(4).tolist()}])
    )
    rows = (f"{clouds / 'before.ply'},{after},yes" for after in (clouds / "soft.ply", "views.json"))
    sheet.write_text("\n".join(["before,after,outcome", *rows]))

    rescore = "rescore", sheet, "--out", out, *NO_BODY
    with start_command(*rescore, "--jobs", 2) as command:
        try:
            until(lambda: finished(out) or command.poll())
            workers = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.kill()
    assert len(workers) >= 2
    until(lambda: not any(map(is_alive, workers)))
    assert gaps_in(Run.open(out)) == ["out is unfinished: 1 of 2 trials"]
    assert "other settings" in sograb(*rescore, "--alpha", 1)[2]

    slow.unlink()
    shutil.copy(clouds / "soft.ply", slow)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    # benchmarks/endurance.py uses workers in processes of their own, which are slow to start.
    with distributed.LocalCluster(
        n_workers=2, processes=False, protocol="tcp://", **local
    ) as cluster:
        address = cluster.scheduler_address
        assert sograb(*rescore, "--scheduler", address)[0] == 0
        assert cluster.scheduler.n_tasks == 1
    first, second = Run.open(out).results()
    assert second["score"] == pytest.approx(first["score"], abs=0.005)
    assert not (out / "superseded").exists()
    sheet.write_text(sheet.read_text().replace("yes", "no"))
    assert "other data" in sograb(*rescore)[2]
