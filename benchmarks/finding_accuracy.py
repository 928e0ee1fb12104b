"""How well the object is found, given only a pixel on it.

python benchmarks/finding_accuracy.py real FOLDER      # which holds pairs.csv and masks/
python benchmarks/finding_accuracy.py scenes FIRST COUNT
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from grasp import real_pairs
from grasp.judging import Verdict, real_overlaps
from grasp.scenes import scene


def real(folder: Path) -> None:
    """Print each real pair's overlap with its masks, and the share kept that is foreign."""
    for row in real_pairs.pairs(folder):
        overlaps, scans = real_overlaps(folder, row)
        codes = [warning.kind.code for scan in scans for warning in scan.warnings]
        shares = [f"{each.iou:.0%} ({each.foreign:.1%} foreign)" for each in overlaps]
        print(row["object"], row["after"], *shares, *codes)


def judged(seed: int) -> list[str]:
    """Measure one simulated scene, and return what was amiss."""
    verdict = Verdict.of(made := scene(seed))
    if verdict.refusal:
        print(f"refused: {made.description}: {verdict.refusal}", flush=True)
        return ["refused"]
    faults = []
    if not verdict.found_right:
        faults.append(f"wrongly found, {'warned' if verdict.doubts_the_finding else 'silently'}")
    if not verdict.holds:
        faults.append(f"outside its interval, {'warned' if verdict.codes else 'silently'}")
    if faults:
        print(f"{faults}: {made.description}: {verdict}", flush=True)
    faults += ["warned"] * bool(verdict.codes)
    return ["measured", *faults, *(f"warning {code}" for code in verdict.codes)]


if __name__ == "__main__":
    if sys.argv[1] == "real":
        real(Path(sys.argv[2]))
    else:
        first, count = map(int, sys.argv[2:])
        with ProcessPoolExecutor() as pool:
            found = Counter(
                key for keys in pool.map(judged, range(first, first + count)) for key in keys
            )
        print("\n".join(f"{key}: {number}" for key, number in sorted(found.items())))
