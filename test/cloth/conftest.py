import hashlib

import pytest

from sograb_ros.cloth import segmentation
from sograb_ros.cloth.finder import find_cloth

OUTLINES = {}


@pytest.fixture(autouse=True)
def each_picture_outlined_once(monkeypatch):
    """Many tests draw the same picture, and the same pixels and hints give the same outline."""

    def remembered(rgb, hints):
        key = hashlib.sha256(rgb.tobytes()).digest(), rgb.shape, repr(hints)
        if key not in OUTLINES:
            OUTLINES[key] = find_cloth(rgb, hints)
        return OUTLINES[key]

    monkeypatch.setattr(segmentation, "find_cloth", remembered)
