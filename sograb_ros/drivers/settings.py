"""The names that every driver of a device must agree on."""


def optical_frame(camera: str) -> str:
    """Return the TF frame of a camera's clouds."""
    return f"{camera}_optical_frame"
