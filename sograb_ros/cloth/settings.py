"""Settings for measuring cloth in photos."""

from typing import Literal

from pydantic import PositiveFloat

from sograb_ros.settings import Settings


class PhotoSettings(Settings):
    """How cloth and markers are found."""

    method: Literal["auto", "opencv", "sam"] = "auto"  # auto takes the model if it is installed
    model: str = "facebook/sam2.1-hiera-tiny"  # a SAM 2 name on the Hugging Face Hub, or a folder
    marker_cm: PositiveFloat = 5.0  # the side of a marker's black square
