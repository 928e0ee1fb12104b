"""Warnings about the rig or a recording, which a trial of any benchmark can carry."""

from sograb_ros.caveats.kind import Kind


class RigWarning(Kind):
    """The rig and the recording."""

    PAUSED = "the run was paused during this trial", "redo it if the object may have crept"
    NODE_UNWELL = "{node}: {message}", "mend that, and redo the trial"
    OVERSHOT = (
        "the closing touched {peak:.2g} N, and eased off to the set {force:g} N",
        "lower gripper.max_step if the object keeps a dent",
        False,
    )
    HELD_TOO_HARD = (
        "the object was held with {felt:.2g} N, not {force:g} N",
        "the gripper cannot move finely enough for it, so use softer fingers or a higher force",
    )
    BAG_DAMAGED = "{damage}", "use a whole copy of the bag"
    ONE_CAMERA_TWICE = "/{first} and /{second} seem to be one camera's", "give --topic only one"
    FRAMES_APART = (
        "the frames of capture {number} are {seconds:.1f} s apart, and may belong to two captures",
        "if no frame was lost, give --set bag.pair_by=order",
    )
    NOT_REFITTED = (
        "no figures: the stored moduli may be 13 % too high, and cannot be refitted: {cause}",
        "run sograb foam fit on the trial's samples.csv",
    )
    OTHER = "{text}", "it came with no code, from another program or an earlier release"
    OTHER_NOTE = "{text}", "it came from an earlier release, and says nothing of the score", False
