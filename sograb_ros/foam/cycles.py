"""Split a curve into cycles, and each cycle into loading and unloading."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.foam.log import Curve
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.signals import scatter, smooth
from sograb_ros.geometry import Array

MIN_POINTS = 6  # in contact, for a stroke to count


@dataclass(frozen=True)
class Stroke:
    """The samples of one motion in or out, while in contact and not at rest."""

    depth: Array  # m, smoothed
    force: Array  # N; not smoothed, since fits need independent errors
    smooth_force: Array  # N
    velocity: Array | None  # m/s, positive inwards
    speed: float | None  # m/s, the mean


@dataclass(frozen=True)
class Cycle:
    """One squeeze, and its release if that was recorded."""

    loading: Stroke
    unloading: Stroke | None
    depth: Array  # m, as logged from the shallowest point to the deepest, short pauses included
    force: Array  # N, likewise

    @property
    def peak_depth(self) -> float:
        """The deepest point (m)."""
        return float(self.depth.max())


@dataclass(frozen=True)
class Rows:
    """Where one cycle lies in a log."""

    inwards: slice  # in motion
    outwards: slice  # in motion
    whole_loading: slice


def find_cycles(depth: Array, min_cycle: float) -> list[Rows]:
    """Return the rows of each squeeze at least `min_cycle` as deep as the deepest."""
    jitter = scatter(depth)
    inside = np.maximum(depth, 0)
    swing = max(min_cycle * np.ptp(inside), min(8 * jitter, np.ptp(inside) / 2), 1e-9)
    edges = [0, *_peaks(inside, swing), len(depth) - 1]
    cycles = []
    for before, peak, after in zip(edges, edges[1:], edges[2:], strict=False):
        valley, leaves, arrives = _landmarks(depth[before : peak + 1], jitter)
        _, stops, starts = _landmarks(depth[peak : after + 1][::-1], jitter)
        pause = (arrives - leaves) // 4  # a longer one is a hold, and no part of the loading
        first = valley if leaves - valley <= pause else leaves
        last = peak if peak - before - arrives <= pause else before + arrives
        cycles.append(
            Rows(
                slice(before + leaves, before + arrives + 1),
                slice(after - starts, after - stops + 1),
                slice(before + first, last + 1),
            )
        )
    return cycles


def split_cycles(curve: Curve, settings: FitSettings) -> list[Cycle]:
    """Return the cycles in order. A squeeze with too few samples in contact is left out."""
    cycles = []
    for rows in find_cycles(curve.depth, settings.min_cycle):
        if loading := _stroke(curve, rows.inwards, settings.smoothing):
            unloading = _stroke(curve, rows.outwards, settings.smoothing)
            depth, force = curve.depth[rows.whole_loading], curve.force[rows.whole_loading]
            cycles.append(Cycle(loading, unloading, depth[depth >= 0], force[depth >= 0]))
    return cycles


def _peaks(depth: Array, swing: float) -> list[int]:
    """Return the first deepest row of each rise by `swing`, in one pass. The last need not fall."""
    peaks, rising, extreme, row = [], False, depth[0], 0
    for index, value in enumerate(depth.tolist()):
        if value > extreme if rising else value < extreme:
            extreme, row = value, index
        elif abs(value - extreme) >= swing:
            peaks += [row] * rising
            rising, extreme, row = not rising, value, index
    return peaks + [row] * rising


def _landmarks(rise: Array, jitter: float) -> tuple[int, int, int]:
    """Return where a rise is last at its lowest, starts to move, and first gets to its end."""
    valley = len(rise) - 1 - int(rise[::-1].argmin())
    tolerance = min(4 * jitter + 1e-3 * np.ptp(rise), np.ptp(rise) / 50)

    def ends(within: float) -> tuple[int, int]:
        arrives = valley + int(np.argmax(rise[valley:] >= rise[-1] - within))
        return int(np.flatnonzero(rise[: arrives + 1] <= rise[valley] + within)[-1]), arrives

    # Some machines pause just short of the turn. Even a sine spends less of its time so near it.
    (leaves, arrives), (early, late) = ends(tolerance), ends(0.015 * np.ptp(rise))
    pause = 0.09 * (arrives - leaves) + 1
    return (
        valley,
        early if early - leaves > pause else leaves,
        late if arrives - late > pause else arrives,
    )


def _stroke(curve: Curve, rows: slice, share: float) -> Stroke | None:
    touching = curve.depth[rows] >= 0
    depth, force = curve.depth[rows][touching], curve.force[rows][touching]
    if len(depth) < MIN_POINTS or depth[0] == depth[-1]:
        return None
    time = None if curve.time is None else curve.time[rows][touching]
    if time is None or np.ptp(time) == 0:
        return Stroke(smooth(depth, share), force, smooth(force, share), None, None)
    # Smooth only what a steady speed leaves over, so that uneven sampling does not blur depth.
    time = time - time[0]
    mean_velocity = (depth[-1] - depth[0]) / time[-1]
    rest = depth - mean_velocity * time
    smooth_rest, smooth_force = smooth(np.array([rest, force]), share)
    change, interval = smooth(np.array([rest, time]), share, derivative=1)
    velocity = mean_velocity + change / np.maximum(interval, time[-1] / len(time) / 10)
    steady = mean_velocity * time
    return Stroke(smooth_rest + steady, force, smooth_force, velocity, float(abs(mean_velocity)))
