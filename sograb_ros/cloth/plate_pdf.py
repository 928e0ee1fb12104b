"""A PDF to print at full size: the plate's template, and a sheet of markers."""

import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle, Wedge

from sograb_ros.cloth.perspective import marker_cells
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output

PAGE_CM = (21.0, 27.9)  # A4's width and Letter's height, so that it prints unscaled on both
_PRINTABLE_CM = 18.0
_MIDDLE_CM = np.array([10.5, 14.5])
_MARKER_GAP = 0.25  # of a marker's side


def write_plate_pdf(path: Path, plate_cm: float) -> None:
    """Write the pages. A plate too wide for one page comes as four quarters."""
    pages = sheet_pages(plate_cm)
    with PdfPages(file := io.BytesIO()) as pdf:
        for page in pages:
            pdf.savefig(page.figure)
    write_output(path, file.getvalue())


def sheet_pages(plate_cm: float) -> list[Axes]:
    """Draw the pages, in centimetres from the bottom left corner."""
    if plate_cm > 2 * _PRINTABLE_CM:
        raise InputError("the sheet holds a plate of up to 36 cm")
    if plate_cm <= _PRINTABLE_CM:
        page = _page(f"Drape plate, {plate_cm:g} cm", "Glue it to stiff card, and cut on the line.")
        page.add_patch(Circle(tuple(_MIDDLE_CM), plate_cm / 2, fill=False, linewidth=0.6))
        page.plot(*_MIDDLE_CM, "k+", markersize=14, markeredgewidth=0.6)
        return [page, _marker_page(PhotoSettings().marker_cm)]
    pages = []
    for quarter in range(1, 5):
        title = f"Drape plate, {plate_cm:g} cm: quarter {quarter} of 4"
        page = _page(title, "Cut out the quarters, and glue them edge to edge on stiff card.")
        corner = tuple(_MIDDLE_CM - plate_cm / 4)
        page.add_patch(Wedge(corner, plate_cm / 2, 0, 90, fill=False, linewidth=0.6))
        pages.append(page)
    return [*pages, _marker_page(PhotoSettings().marker_cm)]


def _marker_page(side: float) -> Axes:
    advice = "Lay this sheet on the plate, never on the table, and photograph it like the cloth."
    page = _page(f"Scale markers, {side:g} cm (ArUco DICT_4X4_50)", advice)
    for number, place in enumerate(np.ndindex(3, 3)):
        left, bottom = _MIDDLE_CM + side * (1 + _MARKER_GAP) * (np.array(place) - 1) - side / 2
        extent = (left, left + side, bottom, bottom + side)
        page.imshow(marker_cells(number), cmap="binary", interpolation="none", extent=extent)
    return page


def _page(title: str, advice: str) -> Axes:
    width, height = PAGE_CM
    page = Figure(figsize=(width / 2.54, height / 2.54)).add_axes((0, 0, 1, 1))
    page.set(xlim=(0, width), ylim=(0, height), autoscale_on=False)
    page.set_axis_off()
    page.text(width / 2, 25.8, title, ha="center", fontsize=15)
    page.text(width / 2, 25.0, advice, ha="center", fontsize=10)
    for centimetre in range(10):
        shade = "white" if centimetre % 2 else "black"
        page.add_patch(Rectangle((5.5 + centimetre, 3), 1, 0.2, fc=shade, ec="black", lw=0.3))
    page.text(width / 2, 2.3, "Print at 100 %: this bar must be 10 cm long.", ha="center")
    return page
