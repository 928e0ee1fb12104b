import pytest
from cloth.photos import flower, paint
from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent, MouseButton, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg

from sograb_ros.cloth.photo import Photo
from sograb_ros.cloth.picking import pick
from sograb_ros.cloth.segmentation import Guidance, Segmentation, UnusablePhotoError
from sograb_ros.errors import InputError

PHOTO = Photo("$large$.jpg", paint(), (4800, 3600))


def find(guidance):
    found = Segmentation(PHOTO, flower(), "opencv")
    if not guidance.cloth:
        raise UnusablePhotoError(found, "no cloth in view")
    return found


@pytest.fixture(autouse=True)
def no_display():
    pyplot.switch_backend("agg")


def test_clicks_become_points_in_the_original_photos_pixels(monkeypatch):
    def user(block):
        canvas, axes = pyplot.gcf().canvas, pyplot.gca()

        def click(x, y, button):
            place = axes.transData.transform((x + 0.5, y + 0.5))
            MouseEvent("button_press_event", canvas, *place, button)._process()

        assert "no cloth in view" in axes.get_xlabel()
        click(2400, 1800, MouseButton.LEFT)
        click(100, 3000, MouseButton.RIGHT)
        click(7, 7, MouseButton.LEFT)
        KeyEvent("key_press_event", canvas, "backspace")._process()
        assert axes.get_xlabel() == ""

    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "headless")
    monkeypatch.setattr(pyplot, "show", user)
    picked = pick(PHOTO, Guidance(), find)
    assert (picked.cloth, picked.table) == ([(2400, 1800)], [(100, 3000)])


def test_without_a_display_the_flag_for_a_point_is_named():
    with pytest.raises(InputError, match=r"needs a display.*--point"):
        pick(PHOTO, Guidance(), find)
