"""Published figures to compare a lab's own cloths and results with."""

from typing import NamedTuple

CREDIT = (
    "I. Garcia-Camacho et al., Standardization of Cloth Objects and its Relevance in "
    "Robotic Manipulation"
)


class Sample(NamedTuple):
    """A row of the paper's Table I, measured on a Franka Panda. Properties are fractions."""

    name: str
    stiffness: float
    elasticity: float
    friction: float
    final_ratios: dict[str, tuple[float, float]]  # primitive -> mean, standard deviation


def _sample(name: str, properties: tuple[float, float, float], *ratios: float) -> Sample:
    pairs = zip(ratios[::2], ratios[1::2], strict=True)
    primitives = ("lift", "drag", "fold", "pull", "push")
    return Sample(name, *properties, dict(zip(primitives, pairs, strict=True)))


TABLE_I = (
    _sample("A", (0.85, 0.43, 0.53), 0.31, 0.01, 0.97, 0.01, 1.00, 0.00, 0.94, 0.02, 0.83, 0.00),
    _sample("B", (0.34, 0.07, 0.45), 0.23, 0.00, 0.96, 0.02, 0.63, 0.01, 0.97, 0.00, 0.84, 0.01),
    _sample("C", (0.36, 0.87, 0.52), 0.23, 0.02, 0.90, 0.01, 0.63, 0.00, 0.72, 0.07, 0.64, 0.03),
    _sample("D", (0.39, 0.35, 0.93), 0.20, 0.00, 0.84, 0.02, 0.63, 0.01, 0.90, 0.03, 0.69, 0.05),
    _sample("E", (0.59, 1.00, 0.60), 0.21, 0.01, 0.93, 0.00, 0.60, 0.02, 0.91, 0.01, 0.65, 0.02),
    _sample("F", (0.32, 0.64, 0.52), 0.20, 0.00, 0.79, 0.03, 0.60, 0.00, 0.88, 0.02, 0.66, 0.02),
)


class Axis(NamedTuple):
    """An axis of the radar chart: a range (largest less smallest) or a count of kinds."""

    name: str
    unit: str
    full_scale: float  # as in the paper's chart


AXES = (
    Axis("stiffness", "%", 100),
    Axis("elasticity", "%", 150),
    Axis("friction", "%", 100),
    Axis("size", "cm", 400),
    Axis("weight", "g", 1000),
    Axis("shape", "kinds", 10),
    Axis("colour", "kinds", 35),
    Axis("material", "kinds", 10),
    Axis("construction", "kinds", 3),
)

# The Elastic, Household Cloth and Dressing Object Sets, in the order of AXES.
_SPANS = {
    "EOS": (53, 106, 63, 31, 24, 1, 23, 7, 2),
    "HCOS": (71, 22, 31, 250, 704, 3, 5, 2, 2),
    "DOS": (67, 103, 14, 87, 442, 6, 4, 4, 2),
}
PUBLISHED_SETS = {k: {a.name: x for a, x in zip(AXES, v, strict=True)} for k, v in _SPANS.items()}
