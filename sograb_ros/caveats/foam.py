"""Warnings about a foam's log and its fit."""

from sograb_ros.caveats.kind import Kind


class FoamWarning(Kind):
    """A foam's log, its fit, and a squeezer's calibration."""

    # Reading the log.
    SEVERAL_BLOCKS = (
        "the file has {count} blocks ({blocks}), and block {longest} is fitted",
        "choose with --block N, or join them with --block all",
    )
    TENSION_TITLE = (
        "the file's name or title says {word!r}, but the figures are for a squeeze",
        "check that it was one",
    )
    TIME_IS_INDEX = (
        "{column!r} looks like an index, not seconds, and is left out",
        "if it is a time, give --time-unit",
        False,
    )
    LENGTH_UNIT = "{column!r} has no unit, and {unit} fits the height", "give --length-unit"
    FORCE_UNIT = "{column!r} has no unit, and is taken as N", "give --force-unit"
    PAPER_FORMULA = (
        "the force is the paper's 2F-85 formula of the current",
        "give your own gripper's with --calibration",
    )
    ROWS_MISSING = "rows left out for a missing value: {count}", "check the export", False
    TIME_BACKWARDS = (
        "the time runs backwards in places, so the rows are taken in their order",
        "check that they are one test",
        False,
    )
    MANY_SPIKES = "{count} of {total} readings were spikes, and are replaced", "check the sensor"
    SPEED_DIFFERS = (
        "the speed is given as {given:.3g} mm/s, but the log moves at {logged:.3g}, which is used",
        "check the units",
    )

    # The contact.
    CONTACT_UNCERTAIN = (
        "the noise hides the contact by about {mm:.2g} mm, which moves stresses by {share:.0%}",
        "give it with --contact-mm or --preload-n, or --set contact=start if the test began on "
        "the sample",
    )
    TOE_UNCERTAIN = (
        "the soft start may be the material's or a toe; with a toe, the contact is at {mm:.4g} mm "
        "and stresses are about {share:.0%} higher",
        "if a face was tilted or rough, give that with --contact-mm; if not, --set toe=false",
    )
    CONTACT_OFF_HEIGHT = (
        "the force starts at a gap of {gap:.4g} mm, not at the height of {height:.4g} mm",
        "check the height and any pads, or --set contact=force",
    )
    ABOVE_PRELOAD = "the log starts at {force:.3g} N, above the preload", "log from the air"
    STARTS_LOADED = (
        "the force starts at {force:.3g} N, not at zero",
        "if the sensor was not zeroed, --set tare=start; if that is a preload, stresses include it",
    )

    # The fit.
    COARSE_LOG = (
        "each loading has fewer than {count} samples in contact, so the contact and the figures "
        "are rough",
        "log faster",
    )
    CYCLES_LEFT_OUT = (
        "motions left out, as their force does not rise or they miss --strain-percent: {count}",
        "check that --cycle counts the cycles as you do",
        False,
    )
    WINDOW_NOT_REACHED = (
        "the window is {low:.0%} to {high:.0%} strain, but the squeeze reaches only {reached:.0%}",
        "narrow --strain-percent, or squeeze deeper",
    )
    SAMPLE_BROKE = (
        "the sample breaks at {strain:.0%} strain and {stress:.3g} kPa, so the fit stops there",
        "if it only yields, --set fracture_drop=1",
    )
    SAMPLE_WEAKENED = (
        "the quoted cycle bears only {share:.0%} of the first cycle's force: the "
        "sample was damaged, or had not recovered",
        "quote it as new with --cycle 1",
    )
    WEAK_FORCE = (
        "the peak force is only {ratio:.0f} times the noise",
        "squeeze a larger area or deeper",
    )
    CURVED_LOADING = (
        "the loading is far from straight (R² {r_squared:.2f}), so its linear modulus depends on "
        "the range of strain",
        "choose that with --strain-percent",
    )
    MODEL_MISFIT = (
        "no stable hyperelastic model follows the loading, and the closest is {error:.0%} off",
        "fit less of it with --strain-percent, or a fresh sample with --cycle 1",
        False,
    )
    NOT_A_FOAM = "{kpa:.3g} kPa is outside flexible foams' range", "check the area and the units"
    ENERGY_GAINED = (
        "more energy comes back than went in",
        "check whether the force lags the position, or drifts",
    )
    RELAXED_IN_LOADING = (
        "the sample relaxes or creeps at {strain:.1%} strain, so the loading's fits stop there",
        "for deeper strains, quote the moduli of the holds, or squeeze in one ramp",
        False,
    )
    HOLD_TOO_SHORT = (
        "the force was still falling when a hold ended, so the equilibrium modulus may be lower",
        "hold for longer",
    )
    RAMP_TOO_SLOW = (
        "much of the force relaxed during a ramp, so the instantaneous modulus rests on the fit",
        "ramp faster",
    )
    NOT_FITTED = "no figures: {cause}", "mend that, and fit or squeeze the sample again"

    # A study of several logs.
    LOG_LEFT_OUT = "left out: {cause}", "mend that, or take the log off the list"
    UNLIKE_LOGS = (
        "cycle {cycle} is quoted to {strain:.1%} strain, which all logs of the sample reach",
        "to go further, take the shorter log off the list",
        False,
    )

    # A robot's squeeze.
    SQUEEZE_CUT_SHORT = "the squeeze was cut short: {cause}", "mend that, and redo the trial"
    SQUEEZED_IN_STEPS = (
        "the {device} cannot glide below {speed:g} mm/s, so it went in steps and gives no damping",
        "squeeze faster, or use a press",
        False,
    )
    PRESS_DEPTH_LIMIT = (
        "the press's depth limit came before the strain limit",
        "use a taller sample, or lower max_strain for all",
    )

    # A calibration.
    CALIBRATION_SPIKES = "spikes left out: {count}", "if they are many, check the signal", False
    CALIBRATION_LOOSE = (
        "the formula explains only {share:.0%} of the force",
        "squeeze the sensor more slowly, and check the two columns",
    )
    CALIBRATION_FALLS = "the formula falls at or just past these loads", "calibrate a wider range"
