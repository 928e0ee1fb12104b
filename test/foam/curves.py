"""Synthetic squeezes with known answers, and how a gripper would have logged them."""

from dataclasses import replace

import numpy as np

from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import PAPER_2F85, Specimen

BLOCK = Specimen(area=0.0016, height=0.040)


def hunt_crossley(stiffness=8000.0, damping=40000.0, exponent=1.4):
    return lambda x, v: np.maximum(x, 0) ** exponent * (stiffness + damping * v)


def kelvin_voigt(stiffness=1500.0, damping=60.0):
    return lambda x, v: np.where(x >= 0, stiffness * x + damping * v, 0)


def squeeze(law, points=300, cycles=1.0, strain=0.6, speed=0.03, air=0.0, sine=False):
    """Return a gap log with `points` samples a cycle, starting `air` metres from the sample."""
    stroke = strain * BLOCK.height + air
    phase = np.arange(int(points * cycles) + 1) / points
    period = 2 * stroke / speed
    if sine:
        travel = stroke * (1 - np.cos(2 * np.pi * phase)) / 2
        velocity = stroke * np.pi / period * np.sin(2 * np.pi * phase)
    else:
        travel = stroke * (1 - np.abs(1 - 2 * (phase % 1)))
        velocity = np.where(phase % 1 <= 0.5, speed, -speed)
    depth = travel - air
    return Log(BLOCK.height - depth, law(depth, velocity), phase * period, is_gap=True)


def as_displacement(log):
    return replace(log, position=log.position[0] - log.position, is_gap=False)


def as_2f85(log, seed):
    """Add 0.01 A of noise, and round to 0.01 A and to the 0.37 mm of one count."""
    rng = np.random.default_rng(seed)
    amperes = np.linspace(0, 1.5, 3000)
    current = np.interp(log.force, np.polyval(PAPER_2F85, amperes), amperes)
    current = np.round(np.maximum(current + rng.normal(0, 0.01, len(current)), 0), 2)
    count, offset = 0.085 / 227, rng.uniform()
    position = (np.round(log.position / count + offset) - offset) * count
    return replace(log, position=position, force=np.polyval(PAPER_2F85, current))


def in_newton_steps(log, seed):
    """Add 0.5 N of noise, and round to 1 N and 0.1 mm."""
    noise = np.random.default_rng(seed).normal(0, 0.5, len(log.force))
    return replace(log, position=np.round(log.position, 4), force=np.round(log.force + noise))


def true_modulus(log):
    """Return the slope of a clean log's first loading, by NumPy's fit to evenly spaced strains."""
    depth = BLOCK.height - log.position[: log.position.argmin() + 1]
    force = log.force[: len(depth)]
    even = np.linspace(0, depth[-1], 10_000)
    return np.polyfit(even / BLOCK.height, np.interp(even, depth, force) / BLOCK.area, 1)[0]


def coverage(noisy, draws, air=0.004, displacement=False):
    """Return each figure's share of intervals that hold the truth, and the worst modulus error."""
    hits, errors = {}, []
    for seed in range(draws):
        clean = squeeze(hunt_crossley(), air=air)
        logs = [noisy(clean, seed), noisy(squeeze(kelvin_voigt(1500, 20), air=air), seed)]
        logs = [as_displacement(log) if displacement else log for log in logs]
        power, linear = (analyse(log, BLOCK).cycles[0] for log in logs)
        errors.append(abs(power.linear.modulus * 1e3 / true_modulus(clean) - 1))
        errors.append(abs(linear.linear.modulus * 1e3 / (1500 * BLOCK.height / BLOCK.area) - 1))
        found = {
            "modulus": (power.linear.interval, true_modulus(clean) / 1e3),
            "linear_modulus": (linear.linear.interval, 1.5 * BLOCK.height / BLOCK.area),
        }
        for fit, model, truths in [
            (power, "hunt_crossley", {"K": 8000, "B": 40000, "n": 1.4}),
            (linear, "kelvin_voigt", {"K": 1500, "B": 20}),
        ]:
            intervals = fit.figures[model]["intervals"]
            found |= {f"{model}_{key}": (intervals[key], truth) for key, truth in truths.items()}
        for name, ((low, high), truth) in found.items():
            hits.setdefault(name, []).append(low <= truth <= high)
    return {name: float(np.mean(hit)) for name, hit in hits.items()}, max(errors)


def joined(*logs):
    starts = np.cumsum([0, *(log.time[-1] + log.time[1] for log in logs[:-1])])
    return Log(
        np.concatenate([log.position for log in logs]),
        np.concatenate([log.force for log in logs]),
        np.concatenate([log.time + start for log, start in zip(logs, starts, strict=True)]),
        is_gap=True,
    )


def cellular(x, v):
    """A foam that bends, buckles onto a plateau and then densifies."""
    strain = np.maximum(x, 0) / BLOCK.height
    return 16 * (np.tanh(strain / 0.06) + 0.25 * (strain / (1 - strain)) ** 2) * (1 + 3 * v)


def resampled(log, time):
    columns = (np.interp(time, log.time, each) for each in (log.position, log.force))
    return Log(*columns, time, log.is_gap)


def with_dwell(log, row, rows, relaxes=0.0, jitter=0.0):
    """Stop the jaws at `row` for `rows` samples, in which the force falls by a share."""
    shake = np.random.default_rng(row).normal(0, jitter, rows)
    falling = log.force[row] * (1 + relaxes * np.expm1(-np.linspace(0.01, 4, rows)))
    position = np.insert(log.position, row + 1, log.position[row] + shake)
    force = np.insert(log.force, row + 1, falling)
    return Log(position, force, np.arange(len(force)) * log.time[1], log.is_gap)


def relaxation(limit, terms, ramp, hold, steps=1, rate=20, exponent=1, noise=0.0, seed=0):
    """Return ramps of 10 % strain, each with its hold, by convolution with a Prony series."""
    time = np.arange(-5, steps * (ramp + hold) * rate + 1) / rate
    starts = np.arange(steps)[:, None] * (ramp + hold)
    strain = 0.1 * np.clip((time - starts) / ramp, 0, 1).sum(axis=0)
    # Each ramp is cut into small steps of elastic stress, which then relax on their own.
    moments = (starts + ramp * (np.arange(200) + 0.5) / 200).ravel()
    sizes = np.diff(0.1 * np.linspace(0, steps, 200 * steps + 1) ** exponent)
    stress = limit * 0.1 * (strain / 0.1) ** exponent
    for modulus, constant in terms:
        for moment, size in zip(moments, sizes, strict=True):
            after = time >= moment
            stress[after] += modulus * size * np.exp((moment - time[after]) / constant)
    stress += np.random.default_rng(seed).normal(0, noise * stress.max(), len(time))
    return Log(BLOCK.height * (1 - strain), stress * BLOCK.area, time, is_gap=True)


def prony(limit, terms, time):
    return limit + sum(modulus * np.exp(-time / constant) for modulus, constant in terms)


def random_relaxation(seed):
    """Return a log of one to four terms that its ramp and hold can show, and their series."""
    rng = np.random.default_rng(seed)
    ramp, hold = rng.choice([0.2, 1, 3]), rng.choice([30, 100, 300])
    count = rng.integers(1, 5)
    times = np.exp(rng.uniform(np.log(ramp / 2), np.log(hold / 3), count))
    terms = list(zip(rng.uniform(5e3, 40e3, count), times, strict=True))
    limit, noise = rng.uniform(10e3, 60e3), rng.choice([0, 0.001, 0.003])
    shape = {"exponent": rng.choice([1, 1, 0.6, 2]), "noise": noise, "seed": seed}
    return relaxation(limit, terms, ramp, hold, **shape), limit, terms


def series_error(hold, limit, terms):
    """Return the worst relative error of a hold's relaxation curve, from 0 to its end."""
    time = np.append(0, np.geomspace(0.01, hold.figures["duration_s"], 60))
    return float(np.abs(hold.series(time) / prony(limit, terms, time) - 1).max())


def random_material(seed, is_gap=False):
    """Return a noisy loading of a rubber, a gel or a foam, and its true stress (kPa) at 25 %.

    Every other one has a tilted face, and its height is taken to the top of that.
    """
    rng = np.random.default_rng(seed)
    rate, knee = rng.uniform(1, 9), rng.uniform(0.06, 0.2)
    law = [
        lambda e: ((1 - e) ** -2 - (1 - e)) / 3,
        lambda e: np.expm1(rate * e) / rate,
        lambda e: knee * np.tanh(e / knee) + 0.04 * (e / (1 - e)) ** 2,
    ][seed % 3]
    tilt, air = rng.uniform(0.03, 0.12) * (seed % 2), rng.uniform(0.02, 0.15)
    travel = np.linspace(-air, rng.uniform(0.4, 0.6), rng.integers(300, 1500))
    force = 160 * law((travel[:, None] - np.linspace(0, tilt, 40)).clip(0)).mean(axis=1)
    force += rng.normal(0, rng.uniform(0, 0.003) * force.max(), len(force))
    position = BLOCK.height * (1 - travel if is_gap else travel + air)
    return Log(position, force, 0.02 * np.arange(len(force)), is_gap), 100 * law(0.25)
