"""What a paper would say of how a cloth run was made."""

from sograb_ros.pages.methods import SOFTWARE, Citation, Methods, labels
from sograb_ros.runs.folder import Run

_STANDARD = Citation(
    "garciacamacho2024cloth",
    "Garcia-Camacho, I. and others",
    "Standardization of Cloth Objects and its Relevance in Robotic Manipulation",
    "IEEE International Conference on Robotics and Automation (ICRA), arXiv:2403.04608",
    2024,
)
SET_METHODS = Methods(
    f"The cloths were described as Garcia-Camacho et al. [{_STANDARD.key}] propose: stiffness by "
    "the drape over a round plate, elasticity under a pull of 0.5 kg, and friction on an incline. "
    "Intervals are 95 % t intervals over repeats. Pairs of cloths were compared by Banerjee's test "
    f"with Holm's correction, in sograb_ros [{SOFTWARE.key}].",
    [_STANDARD, SOFTWARE],
)


def methods(run: Run) -> Methods:
    """Describe the primitives and their measure."""
    text = (
        f"The primitives {labels(run, 'primitive')} of Garcia-Camacho et al. [{_STANDARD.key}] "
        f"were applied to the cloths {labels(run, 'cloth')}. Each result is a ratio of the "
        "cloth's areas after and before the primitive, as one camera above the table saw them."
    )
    return Methods(text, [_STANDARD])
