"""A window in which to click on the cloth and on the table, and see the outline that follows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.backend_bases import MouseButton

from sograb_ros.cloth.photo import Photo
from sograb_ros.cloth.segmentation import Guidance, Segmentation, UnusablePhotoError
from sograb_ros.errors import InputError

_HELP = "Left click: cloth.   Right click: table.   Backspace: undo.   Enter: accept."


def pick(photo: Photo, given: Guidance, find: Callable[[Guidance], Segmentation]) -> Guidance:
    """Show what `find` outlines until the window is closed. Return `given` with the clicks."""
    history, (width, height) = [given], photo.size
    figure, axes = pyplot.subplots(num=photo.name, figsize=(10, 8))

    def draw() -> None:
        try:
            remarks = "\n".join((found := find(history[-1])).warnings)
        except UnusablePhotoError as error:
            found, remarks = error.found, str(error)
        axes.clear()
        axes.imshow(found.overlay(), extent=(0, width, height, 0))
        for points, style in ((history[-1].cloth, "wo"), (history[-1].table, "wX")):
            axes.plot(*np.reshape(points, (-1, 2)).T, style, ms=9, markeredgecolor="black")
        axes.set_title(_HELP)
        axes.set_xlabel(remarks.replace("$", r"\$"), wrap=True)
        figure.canvas.draw_idle()

    def respond(event: Any) -> None:
        left, top, right, bottom = given.crop or (0, 0, width, height)
        is_pick = event.inaxes is axes and not figure.canvas.widgetlock.locked()  # not a zoom
        if event.name == "key_press_event":
            if event.key == "enter":
                pyplot.close(figure)
            elif event.key == "backspace" and len(history) > 1:
                history.pop()
                draw()
        elif is_pick and left <= event.xdata < right and top <= event.ydata < bottom:
            kind = "cloth" if event.button == MouseButton.LEFT else "table"
            points: Any = [*getattr(history[-1], kind), (int(event.xdata), int(event.ydata))]
            history.append(replace(history[-1], **{kind: points}))
            draw()

    try:
        if figure.canvas.required_interactive_framework is None:
            raise InputError("--pick needs a display, and Tk (python3-tk) or Qt; or use --point")
        figure.canvas.mpl_connect("button_press_event", respond)
        figure.canvas.mpl_connect("key_press_event", respond)
        draw()
        pyplot.show(block=True)
    finally:
        pyplot.close(figure)
    return history[-1]
