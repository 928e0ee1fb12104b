"""Warnings about a cloth's outline and figures."""

from sograb_ros.caveats.kind import Kind


class ClothWarning(Kind):
    """A cloth's outline, its drape and its final ratio."""

    # The outline in a photo.
    RIVAL_OUTLINE = "another outline (cyan) fits too", "look for a missed fold, a mat or a shadow"
    CROWDED_PHOTO = "another large object is in view", "if it is the cloth, give a point on it"
    SHADOW_LEFT_OUT = (
        "a part with the table's tint (cyan) was left out as a shadow",
        "if it is cloth, give a point on it",
    )
    CLOTH_TOUCHING = (
        "the cloth meets the table's edge or another thing, and was told from it by colour",
        "check that none of it is hidden or hangs down",
    )
    OUTLINE_FROM_POINTS = (
        "no table surrounds the cloth, so it was outlined from your points",
        "check that the overlay holds all of it",
    )
    LAYERED_THINGS = (
        "one thing lies on another, or is printed on it",
        "if the cyan one is the cloth, give a point that is on it alone",
    )
    FILLS_FRAME = (
        "the outline fills most of the frame, or follows it, so it may be the table or a border",
        "give a point on the cloth and one on the table",
    )
    TIP_ON_FRAME = "a tip of the cloth touches the {frame}", "show table all round it", False
    DEEP_GREY = (
        "the picture is grey, with more than 8 bits, and if it is a depth map, the area is wrong",
        "use the camera's colour picture",
    )
    EMPTY_PHOTO_MOVED = (
        "the empty table's photo does not line up with this one, so it was not used",
        "take both without moving the camera",
    )
    SAM_NOT_LOADED = "used OpenCV alone: {cause}", "mend that, or give --method opencv", False
    SAM_DISAGREES = (
        "the model's outline and OpenCV's (cyan) overlap by only {overlap:.0%}",
        "check the overlay, and if the cyan one is right, give --method opencv",
    )
    PHOTO_REFUSED = "{cause}", "mend that, and measure the sheet again"

    # The scale, and the camera.
    SCALE_GUESSED = (
        "no scale was given, so the largest circle inside the outline was taken for the plate. "
        "Stiff cloth stands out beyond its plate, so the stiffness is a lower bound",
        "photograph the bare plate for a true scale",
    )
    SCALES_DISAGREE = (
        "the markers give {markers:.0f} px²/cm² and the plate {plate:.0f}, so they are not at one "
        "height, or a size is wrong",
        "lay the markers at the plate's height, and check --plate-cm",
    )
    MARKERS_UNEVEN = "the markers differ in size", "lay them flat, with the camera straight above"
    TILTED_DRAPE = (
        "{sign}, so the camera is about {degrees:.0f}° from straight above. The scale allows for "
        "that, but hanging folds are seen from the side",
        "hold the camera straight above the plate",
    )
    OUT_OF_SQUARE = (
        "the {thing}'s edges are out of square. If the camera is tilted, near parts count for more",
        "hold it straight above, or correct a ratio with markers on the table",
    )
    TILT_UNCERTAIN = (
        "the camera is tilted, and the markers correct that only to ± {error:.0%}",
        "spread more of them round the cloth",
    )
    PHOTO_SIZES_DIFFER = (
        "the photo and {other} differ in size, so one is taken as resized if they have one shape, "
        "and as cropped if not",
        "use photos as the camera saved them",
    )

    # The drape test.
    ROUND_OUTLINE = "the outline is a circle", "check that it is the cloth's, and not the plate's"
    PLATE_NOT_STANDARD = (
        "the standard plate for this cloth is {diameter:.3g} cm, and with another the stiffness "
        "does not compare with other cloths'",
        "print one with sograb cloth plate",
    )
    FOLD_ASSUMED = (
        "the cloth is taken to have been folded to {short:g}x{long:g} cm, as its plate suggests",
        "to confirm or change that, give --folded-cm, or a column 'folded size'",
        False,
    )
    TWIN_MISSES = (
        "the twin's stiffness is {twin:.2f}, and the cloth's {cloth:.2f}",
        "check the drape, or fold a very limp cloth smaller and drape it again",
    )
    TWIN_FOLDED = "it was folded for its drape, so its twin may be too stiff", "drape one layer"
    TWIN_TYPICAL = "a typical {names} stands in", "measure that, and add it to the sheet"
    CLOTH_TOO_LONG = (
        "the standard test folds a cloth down to {length:g} cm",
        "fold it as sograb cloth plate says",
    )

    # A manipulation.
    CLOTH_NOT_FLAT = "the cloth does not lie flat", "smooth it, and redo the trial"
    NOT_RECTANGULAR = "the cloth's outline is not a rectangle", "fold it into one, or lay it square"
    TABLE_CHANGED = (
        "something other than the cloth differs from the empty table",
        "take it away, and redo the trial if masks.jpg counts it as cloth",
    )
    FAINT_CLOTH = (
        "the cloth barely differs from the table in height or colour",
        "use a table of another hue",
    )
    LIKE_SHADOW = "the cloth looks like a shadow on this table", "use a table of another hue"
    CLOTH_HIDDEN = "the arm hides much of the cloth", "tilt the camera further from vertical"
    CLOTH_SLIPPED = (
        "the cloth did not follow the arm, and may have slipped",
        "check the pinch or the tool's height, and redo the trial",
    )
    FOLD_OPENED = "the cloth did not stay folded", "if it slipped from the fingers, redo the trial"
    NOT_ONE_FOLD = (
        "the cloth does not have the shape of one fold",
        "check in the picture whether its bottom half or the camera moved",
    )
    FOLD_INFERRED = (
        "no depth shows the fold's layers, and its outline is {share:.0%} off a flat fold's, "
        "so the ratio may be off by as much or a little more",
        "check the top half in the picture, or use a camera with fine depth",
    )
