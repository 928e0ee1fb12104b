"""The manipulation primitives. Each is a function from a flat cloth's outline to a stroke."""

from collections.abc import Callable

from sograb_ros.cloth.primitives.drag import drag
from sograb_ros.cloth.primitives.fold import fold
from sograb_ros.cloth.primitives.lift import lift
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.pull import pull
from sograb_ros.cloth.primitives.push import push
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke

PRIMITIVES: dict[str, Callable[[Outline, PrimitiveSettings], Stroke]] = {
    "lift": lift,
    "drag": drag,
    "fold": fold,
    "pull": pull,
    "push": push,
}
