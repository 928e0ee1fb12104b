"""Warnings about a grasp."""

from sograb_ros.caveats.kind import Kind


class GraspWarning(Kind):
    """A grasp's score and surface map."""

    FLAT_BASE = (
        "the object has a wide, flat base, which is measured with it",
        "if that is a stand or the table, crop it away",
    )
    SEVERAL_THINGS = (
        "several things are in view, and the largest was taken for the object",
        "check with sograb preview, and crop to the right one",
    )
    NOT_ALONE = (
        "the object touches the frame's edge or something else before the grasp, so its outline "
        "is a guess",
        "check with sograb preview, and give a mask if it is wrong",
    )
    NOT_IN_VIEW = (
        "view {number} does not show the object where the others do, so that camera is left out",
        "check its pose, and that nothing hides the object",
    )
    MASK_EMPTY = (
        "the mask of view {number} is black wherever it has a point, so that camera is left out",
        "check the mask",
    )
    NO_OBJECT = "no object was found in the capture {when} the grasp", "crop to it, or give a mask"
    LOW_OVERLAP = (
        "doubtful alignment: the scans overlap by only {overlap:.0%}",
        "scan the same side of the object both times",
    )
    FAR_FROM_ESTIMATE = (
        "doubtful alignment: it ended {degrees:.0f} degrees and {mm:.0f} mm from the initial pose",
        "check that pose, and whether the object slipped",
    )
    LARGE_TURN = (
        "doubtful alignment: it turned AFTER by {degrees:.0f} degrees with no initial pose",
        "give one with --init",
    )
    SURFACES_APART = (
        "doubtful alignment: the surfaces stay {share:.0%} of the object's size apart, which is a "
        "very large squeeze, a wrong pose or a different object",
        "check with sograb preview",
    )
    LARGE_GAP = (
        "doubtful alignment: a gap of {mm:.0f} mm is more than the object's radius",
        "check with sograb preview",
    )
    LOW_COVERAGE = (
        "low coverage: only {coverage:.0%} of the surface is in both scans",
        "add a camera, or move one so that the fingers hide less",
    )
    FOREIGN_SURFACE = (
        "{share:.0%} of AFTER is no part of BEFORE",
        "check for fingers of the object's own colour, and for different objects",
    )
    VANISHED_SURFACE = "{share:.0%} of BEFORE is gone from AFTER", "check for different objects"
    NOISY = (
        "the scans' noise hides the deformation, at {mm:.2f} mm",
        "move the cameras closer, or average several frames",
        False,  # the gentlest grasps are the ones that noise hides
    )
    OTHER_FLOOR = (
        "no corrected DCD: the floor holds for the {metric} metric at alpha {alpha:g}",
        "calibrate again with these settings",
        False,
    )
    NOT_RISEN = "part of the scan did not rise", "check whether the table is in it"
    DROP_UNTIMED = (
        "nothing timed the drop, so t_dropped is midway between {first:.1f} and {last:.1f} s",
        "correct it",
    )
    JAWS_SHUT = (
        "the jaws shut, so the object was held with {felt}, not {force:g} N",
        "lower the force, or use a stiffer object",
    )
    CUT_SHORT = "the trial was cut short, so nothing says how the object moved", "run it again"
    NOT_SCORED = "not scored: {cause}", "mend that, and score it again"


class BodyWarning(Kind):
    """The whole-body fit. These say nothing against the score."""

    BODY_REFUSED = "whole body: {cause}", "check the mesh and the scans", False
    BODY_NOT_SQUEEZED = (
        "whole body: fitted to the grasped scan, since the squeezed one {cause}",
        "check with sograb preview",
        False,
    )
    BODY_NOT_JOINED = (
        "whole body: the look at the object turned over is left out, as it does not fit the first",
        "look from a slant, so that both show one side of the object",
        False,
    )
    BODY_UNLIKE_MESH = (
        "whole body: the ungrasped scan lies {mm:.1f} mm from the mesh, and {stray:.0%} of it is "
        "on no part of it",
        "check that this is the object's mesh, at its size",
        False,
    )
    BODY_SCALE = (
        "whole body: the object is {scale:.2f} times the size of its mesh",
        "scale the mesh to the object",
        False,
    )
    BODY_TWO_POSES = (
        "whole body: the ungrasped scan fits the mesh in two unlike poses",
        "stand the object so that the cameras see what tells them apart",
        False,
    )
    BODY_POOR_FIT = (
        "whole body: a poor fit: the grasped scan lies {mm:.2f} mm from the elastic model, and "
        "{stray:.0%} of it is on no part of it",
        "check for different objects, and whether it folded, tore or flowed",
        False,
    )
    BODY_LITTLE_SEEN = "whole body: only {seen:.0%} of the surface was seen", "add a camera", False
    BODY_LARGE_STRAIN = (
        "whole body: a strain of {strain:.0%} is beyond the elastic model",
        "check for different objects and whether the material flowed, or grasp more gently",
        False,
    )
    BODY_WIDE_MARGIN = (
        "whole body: the mean is known only to ± {mm:.2f} mm",
        "capture the squeezed object before it moves, give its mesh, or add a camera",
        False,
    )
