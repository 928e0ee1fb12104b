"""Time the foam fit against the length of a log, and measure its accuracy on synthetic cycles."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import numpy as np

from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.exports import read_log
from sograb_ros.foam.log import Log

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from foam import curves

_DRAWS = 300
_SERIES = range(1000, 1040)  # seeds that no test uses


def run() -> dict[str, object]:
    """Return CPU milliseconds, and the share of 95 % intervals that hold the truth."""
    figures = {"accuracy": _accuracy(), "prony": _prony(), "wide_xlsx": _wide_workbook()}
    return {"foam": {**_timings(), **figures}}


def _timings() -> dict[str, object]:
    fits, reads = {}, {}
    for cycles in 1, 10, 100:
        clean = curves.squeeze(curves.hunt_crossley(), 4000, cycles, air=0.004)
        log, repeats = curves.in_newton_steps(clean, seed=0), max(30 // cycles, 3)
        points = f"{4000 * cycles}_points"
        fits[points] = _milliseconds(lambda log=log: analyse(log, curves.BLOCK), repeats)
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            rows = np.transpose([log.time, log.position, log.force])
            np.savetxt(file.name, rows, "%.6g", ",", header="time_s,gap_m,force_N", comments="")
            reads[points] = _milliseconds(lambda: read_log(Path(file.name), curves.BLOCK), 3)
    return {"fit_ms": fits, "read_ms": reads}


def _accuracy() -> dict[str, object]:
    cases = {"gap": (0.004, False), "from_contact": (0.0, True), "from_the_air": (0.004, True)}
    found = {}
    for noisy in curves.as_2f85, curves.in_newton_steps:
        for case, (air, displacement) in cases.items():
            shares, worst = curves.coverage(noisy, _DRAWS, air, displacement)
            found[f"{noisy.__name__}_{case}"] = {
                "lowest_coverage": round(min(shares.values()), 3),
                "worst_modulus_error": round(float(worst), 3),
            }
    return found


def _prony() -> dict[str, object]:
    """Return the errors of known relaxation curves, and pyvisco's if it is installed."""
    errors: dict[str, list[float]] = {"ours": []}
    for seed in _SERIES:
        log, limit, terms = curves.random_relaxation(seed)
        (hold,) = analyse(log, curves.BLOCK).cycles[0].holds
        errors["ours"].append(curves.series_error(hold, limit, terms))
        if importlib.util.find_spec("pyvisco"):
            peer = SimpleNamespace(series=_pyvisco(log, *hold.step.hold), figures=hold.figures)
            errors.setdefault("pyvisco", []).append(curves.series_error(peer, limit, terms))
    return {
        name: {
            "median_error": round(median(each), 4),
            "worst_error": round(max(each), 4),
            "within_5_percent": f"{sum(error < 0.05 for error in each)} of {len(each)}",
        }
        for name, each in errors.items()
    }


def _pyvisco(log: Log, arrives: int, leaves: int) -> Callable[[np.ndarray], np.ndarray]:
    """Fit a hold by pyvisco's defaults. It takes a relaxation curve, and knows of no ramp."""
    import pandas as pd
    from pyvisco import prony

    rows = np.unique(np.geomspace(1, leaves - arrives, 200).astype(int)) + arrives
    since = log.time[rows] - log.time[arrives]
    modulus = log.force[rows] / curves.BLOCK.area / (1 - log.position[-1] / curves.BLOCK.height)
    columns = {"t": since, "f": 1 / since, "omega": 2 * np.pi / since, "E_relax_filt": modulus}
    with warnings.catch_warnings(action="ignore"):
        master = pd.DataFrame(columns)
        master.modul, master.domain, master.RefT = "E", "time", 20
        fit = prony.fit_time(prony.discretize(master), master)
    shares, times = (fit["df_terms"][key].to_numpy() for key in ("alpha_i", "tau_i"))
    return lambda t: fit["E_0"] * (1 + np.expm1(-t[:, None] / times) @ shares)


def _wide_workbook() -> dict[str, object]:
    """Return what it costs `sograb report` to refuse one row of 45 million empty cells."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wide.xlsx")
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("xl/worksheets/sheet1.xml", "w") as xml,
        ):
            xml.writelines([b"<worksheet><sheetData><row>", *[b"<c/>" * 100_000] * 450])
        # The peak is read inside the child, since getrusage would count this process's too.
        code = (
            "import sys, time; from sograb_ros.cli.main import main; status = main(sys.argv[1:]);"
            "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0];"
            "print(status, time.process_time(), peak)"
        )
        command = [sys.executable, "-c", code, "report", path, "--out", Path(folder, "a.html")]
        status, seconds, kilobytes = subprocess.run(command, capture_output=True).stdout.split()
    cost = {"cpu_s": round(float(seconds), 2), "peak_mb": int(kilobytes) // 1000}
    return {"refused": int(status) == 2, **cost}


def _milliseconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return round(1e3 * median(times), 1)


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
