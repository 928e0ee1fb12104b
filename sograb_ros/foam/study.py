"""Fit many logs: join those of one test, and fit those of one sample alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError, naming
from sograb_ros.foam.analysis import Analysis, analyse
from sograb_ros.foam.exports import read_log
from sograb_ros.foam.log import Log
from sograb_ros.foam.log_sheet import Entry
from sograb_ros.foam.settings import Specimen
from sograb_ros.tables.spelling import one_spelling

SAME_SPEED = 1.2  # a ratio; machines keep to a speed far better than this
SAME_DEPTH = 1.1  # a ratio of strains, beyond which two linear moduli do not compare


@dataclass
class Test:
    """One test of a sample, in one file or in several that follow on."""

    entries: list[Entry]
    specimen: Specimen
    log: Log
    warnings: list[Caveat]  # of the reading
    name: str
    sample: str

    def fit(self, **changes: object) -> Analysis:
        """Fit it by its first entry's settings, with any `changes`."""
        settings, warnings = self.entries[0].settings.model_copy(update=changes), self.warnings
        with naming(self.entries[0].path):
            is_titled = any(each.kind is FoamWarning.TENSION_TITLE for each in warnings)
            if is_titled and settings.refuse_tension and not self.log.is_gap:
                raise InputError("it is titled a tension test; if not, --set refuse_tension=false")
            analysis = analyse(self.log, self.specimen, settings)
        given, logged = settings.speed, analysis.cycles[analysis.quoted].cycle.loading.speed
        if given and logged and not 1 / SAME_SPEED < given / logged < SAME_SPEED:
            warnings = [
                *warnings,
                FoamWarning.SPEED_DIFFERS(given=given * 1e3, logged=logged * 1e3),
            ]
        return replace(analysis, warnings=warnings + analysis.warnings)


def fit_study(entries: Sequence[Entry]) -> tuple[list[tuple[Test, Analysis]], list[str]]:
    """Return each test with its fit, and why any other was refused."""
    fitted, refused, repeats = [], list[str](), dict[str, list[Analysis]]()
    for test in _read(entries, refused):
        try:
            fitted.append((test, test.fit()))
        except InputError as error:
            refused.append(str(error))
    if not fitted:
        raise InputError(refused[0] + "; no other log fits either" * (len(refused) > 1))
    for (test, fit), sample in zip(
        fitted, one_spelling([t.sample for t, _ in fitted]), strict=True
    ):
        test.sample = sample
        repeats.setdefault(sample, []).append(fit)
    return [(test, _alike(test, fit, repeats[test.sample])) for test, fit in fitted], refused


def _read(entries: Sequence[Entry], refused: list[str]) -> list[Test]:
    paths, tests = {entry.path for entry in entries}, list[Test]()
    is_clear = len({path.name for path in paths}) == len(paths)
    for entry in entries:
        try:
            if entry.area is None or entry.height is None:
                need = "--area-mm2 and --height-mm, or a sheet whose column `log` lists the files"
                raise InputError(f"{entry.path}: give {need}")
            specimen = Specimen(area=entry.area, height=entry.height)
            log, warnings = read_log(entry.path, specimen, entry.layout)
        except InputError as error:
            refused.append(str(error))
            continue
        # A log is named by its file, with its folder and its block where that is needed.
        name = entry.path.name if is_clear else str(entry.path)
        name += f", block {entry.layout.block}" if entry.layout.block else ""
        if tests and specimen == (last := tests[-1]).specimen and (whole := _joined(last.log, log)):
            last.log, last.name = whole, f"{last.name} + {name}"
            last.entries, last.warnings = [*last.entries, entry], last.warnings + warnings
        else:
            sample = entry.sample or name.replace(entry.path.name, entry.path.stem)
            tests.append(Test([entry], specimen, log, warnings, name, sample))
    return tests


def _joined(first: Log, then: Log) -> Log | None:
    """Join two logs if the second starts under the load, and at the place, where the first ends.

    Jaws that keep still may have been zeroed in between, and any clock may have been.
    """
    load, travel = first.force[-1] - first.force[0], np.ptp(first.position)
    follows_on = abs(load) > max(np.ptp(first.force) / 10, 2 * abs(then.force[0] - first.force[-1]))
    gap = then.position[0] - first.position[-1]
    if not (follows_on and min(abs(gap), np.ptp(then.position)) < travel / 50):
        return None
    time = None
    if first.time is not None and then.time is not None:
        # A new clock's 0 is a step after the last reading, unless it repeats that reading.
        is_later = 2 * abs(then.force[0] - first.force[-1]) > np.ptp(then.force[:2])
        start = first.time[-1] + np.ptp(then.time[:2]) * (is_later and then.time[0] == 0)
        time = np.append(first.time, then.time + start * (then.time[0] < first.time[-1]))
    position = np.append(first.position, then.position - gap * (abs(gap) >= travel / 50))
    return replace(first, position=position, force=np.append(first.force, then.force), time=time)


def _alike(test: Test, own: Analysis, repeats: Sequence[Analysis]) -> Analysis:
    """Fit a test again, if its sample's other logs end at an earlier cycle or a lower strain."""
    cycle = own.settings.cycle or min(each.quoted + 1 for each in repeats)
    top = min(each.cycles[each.quoted].linear.window[1] for each in repeats)
    low, high = own.cycles[own.quoted].linear.window
    is_deeper = high > SAME_DEPTH * top > SAME_DEPTH * low
    if cycle == own.quoted + 1 and not is_deeper:
        return own
    first, last = own.settings.strain_window
    again = test.fit(cycle=cycle, strain_window=(first, top if is_deeper else last))
    again.warnings.insert(
        0, FoamWarning.UNLIKE_LOGS(cycle=cycle, strain=top if is_deeper else high)
    )
    return again
