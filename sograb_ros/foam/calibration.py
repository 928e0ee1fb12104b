"""Refit a gripper's force formula from a log beside a reference sensor."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import correlate, correlation_lags

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam import columns
from sograb_ros.foam.columns import CURRENT, FORCE, Quantity
from sograb_ros.foam.exports import Layout, read_export, read_time
from sograb_ros.foam.log import OVERFLOW
from sograb_ros.foam.regression import r_squared
from sograb_ros.foam.settings import Formula
from sograb_ros.foam.signals import remove_spikes
from sograb_ros.geometry import Array
from sograb_ros.limits import MAX_ROWS
from sograb_ros.tables import Column, Table

_SIGNAL = ("signal", "current", "target force", "commanded force", "command", "target", "f_rg6")
_REFERENCE = ("reference", "reference force", "ref", "real force", "f_real", "measured force")
_STREAM = 50  # readings; a longer log is a stream, whose current spikes, and not a typed sheet
_UNRELATED, _LOOSE = 0.5, 0.95  # R²; the wrong column, and a fit looser than a gripper's noise
_BEYOND = 1.5  # times the largest signal, up to which a later squeeze may use the formula


class Calibration(NamedTuple):
    """A fitted formula and the readings behind it."""

    formula: Formula
    signal: Array
    reference: Array  # N
    warnings: list[Caveat]

    def residuals(self, formula: Formula | None = None) -> Array:
        """Return the reference less this formula, or another (N)."""
        return np.asarray(self.reference - np.polyval(formula or self.formula, self.signal))

    def rmse(self, formula: Formula | None = None) -> float:
        """Return the root mean square of the residuals (N)."""
        return float(np.sqrt(np.mean(self.residuals(formula) ** 2)))

    @property
    def rig_line(self) -> str:
        """The rig file's setting. YAML reads 1e-05 as text, so each coefficient is written out."""
        terms = (np.format_float_positional(c, 6, fractional=False, trim="0") for c in self.formula)
        return f"calibration: [{', '.join(terms)}]"

    @property
    def r_squared(self) -> float:
        """The share of the reference's variance that the formula explains."""
        return r_squared(self.reference, self.residuals())


def refit(signal: Array, reference: Array, degree: int) -> Calibration:
    """Fit the reference force, of either sign, as a polynomial of the signal."""
    usable = (np.abs([signal, reference]) < OVERFLOW).all(axis=0)
    signal, reference = signal[usable], reference[usable]
    if len(np.unique(signal)) < degree + 2 or np.ptp(reference) == 0:
        raise InputError(f"a calibration needs {degree + 2} or more different loads")
    reference = reference * np.sign(np.corrcoef(signal, reference)[0, 1])
    warnings = []
    if len(signal) > _STREAM:
        steady = remove_spikes(signal)[0] == signal
        if not steady.all() and len(np.unique(signal[steady])) >= degree + 2:
            warnings.append(FoamWarning.CALIBRATION_SPIKES(count=(~steady).sum()))
            signal, reference = signal[steady], reference[steady]
    formula = tuple(np.polyfit(signal, reference, degree).tolist())
    calibration = Calibration(formula, signal, reference, warnings)
    if calibration.r_squared < _UNRELATED:
        raise InputError("the reference does not follow the signal; check the two columns")
    if calibration.r_squared < _LOOSE:
        warnings.append(FoamWarning.CALIBRATION_LOOSE(share=calibration.r_squared))
    slope = np.polyval(np.polyder(formula), np.linspace(signal.min(), _BEYOND * signal.max()))
    if slope.min() <= 0:
        warnings.append(FoamWarning.CALIBRATION_FALLS())
    return calibration


def read_pairs(log: Path, sensor_log: Path | None, layout: Layout) -> tuple[Array, Array]:
    """Return the signal and the reference force, from one table or from two with own clocks.

    The layout's `current` names the signal's column, and its `force` the reference's.
    """
    table = read_export(log, layout, [])
    sensor = read_export(sensor_log, layout, []) if sensor_log else table
    column = _pick(table, layout.current, _SIGNAL, CURRENT, "signal")
    other = _pick(sensor, layout.force, _REFERENCE, FORCE, "reference")
    if sensor is table and other.index == column.index:
        raise InputError(f"{log}: name the reference sensor's column with --reference")
    signal = column.numbers(missing=True) * CURRENT.units.get(columns.unit_of(column), 1.0)
    reference = other.numbers(missing=True) * (columns.factor(other, FORCE) or 1.0)
    if sensor is table:
        return signal, reference
    return _line_up(*_timed(table, signal), *_timed(sensor, reference))


def _pick(
    table: Table, name: str | None, usual: Sequence[str], kind: Quantity, role: str
) -> Column:
    suffixed = [f"{each} {unit}" for each in usual for unit in ("", "n", "a", "ma")]
    if column := (None if name else table.find(*suffixed)) or columns.find(table, name, kind):
        return column
    raise InputError(f"{table.path}: no column is clearly the {role}; name it with --{role}")


def _timed(table: Table, values: Array) -> tuple[Array, Array]:
    time = read_time(table, Layout(), [])
    if time is not None:
        usable = np.isfinite(time) & np.isfinite(values)
        time, values = time[usable], values[usable]
    if time is None or len(time) < 8 or np.diff(time).min() < 0 or np.ptp(time) == 0:
        raise InputError(f"{table.path}: needs a rising time (s), to line up the two logs")
    return time - time[0], values


def _line_up(time: Array, signal: Array, sensor_time: Array, force: Array) -> tuple[Array, Array]:
    """Shift the sensor's clock to where the two signals agree best, and resample the force."""
    step = max(time[-1] / len(time) / 2, max(time[-1], sensor_time[-1]) / MAX_ROWS)
    ours, theirs = (
        np.abs(np.interp(np.arange(0, t[-1], step), t, values) - np.median(values[:5]))
        for t, values in ((time, remove_spikes(signal)[0]), (sensor_time, force))
    )
    lag = step * correlation_lags(len(theirs), len(ours))[correlate(theirs, ours).argmax()]
    return signal, np.interp(time + lag, sensor_time, force, left=np.nan, right=np.nan)
