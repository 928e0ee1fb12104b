"""The columns of a grasp's results. Messages, sheets, reports and the manual all follow these."""

from sograb_ros.figures import Figure

LABELS = (
    Figure("object", "", "The object's name."),
    Figure("hardness", "Shore", "A number on the A scale, where 100 is rigid, or such as 00-30."),
    Figure("gripper", "", "The gripper's name."),
)
SCORED = (
    Figure("score", "", "The SoGraB score, from 0 to 1."),
    Figure("dcd", "", "The density-aware Chamfer distance between the aligned scans."),
    Figure("dcd_corrected", "", "The DCD with the rig's noise floor taken out; needs a floor."),
    Figure("deformation_mean_mm", "mm", "The mean distance between the surfaces that both saw."),
    Figure("deformation_p95_mm", "mm", "The 95th percentile of that distance."),
    Figure("deformation_max_mm", "mm", "The largest such distance."),
    Figure("coverage", "", "The lesser share of one scan's surface that the other saw."),
    Figure("overlap", "", "The share of the smaller scan that the alignment matched."),
    Figure("noise_mm", "mm", "The noisier scan's scatter about its own surface."),
    Figure("camera_error_mm", "mm", "The most that a camera was off the first, at the object."),
    Figure("camera_error_deg", "°", "The most that one was turned from it. Both were mended."),
)
JUDGED = (
    Figure("outcome", "", "`success`, `partial` or `unsuccessful`."),
    Figure("below_detection", "", "Whether the deformation is within the noise floor, if any."),
    Figure("alignment", "", "How the scans were aligned: `icp`, `axes` or `none`."),
)
GRIPPED = (
    Figure("reason", "", "Why the grasp has its outcome."),
    Figure("t_dropped", "s", "From the start of the lift to the drop."),
    Figure("t_cycle", "s", "From the start of the lift to the planned placing."),
    Figure("force", "N", "The grip force that was set."),
    Figure("peak_force", "N", "The most that it reached."),
    Figure("force_source", "", "`measured`, `calibrated`, `commanded` or `none`."),
    Figure("squeezed_force", "N", "The gripper's force at the capture before the lift."),
    Figure("squeezed_width", "m", "Its opening at that capture."),
    Figure("grasped_force", "N", "The gripper's force at the capture after the lift."),
    Figure("grasped_width", "m", "Its opening at that capture."),
)
BODY = (
    Figure("mean_mm", "mm", "The whole surface's mean displacement, less the rigid motion."),
    Figure("max_mm", "mm", "The largest such displacement."),
    Figure("strain_rms", "", "The RMS strain through the volume."),
    Figure("energy_mj", "mJ", "The elastic energy that the body stores."),
    Figure("stress_p99_kpa", "kPa", "The 99th percentile of von Mises stress."),
    Figure("force_n", "N", "The force of each finger, from the fit."),
    Figure("squeeze_mm", "mm", "The most that two points of the object came closer."),
)
BODY_COLUMNS = (
    *(Figure(f"body_{name}", unit, meaning) for name, unit, meaning in BODY),
    *(
        Figure(f"body_{name}_uncertainty", unit, f"Half the 95 % interval of `body_{name}`.")
        for name, unit, _ in BODY
    ),
    Figure("body_shape", "", "`mesh`, or `scan` if the shape was built from the first scan."),
    Figure("body_seen", "", "The share of the surface that both scans show."),
    Figure("body_residual_mm", "mm", "The second one's scatter about the fitted surface."),
    Figure("body_missing", "", "Why any whole-body figure is empty."),
)
LISTED = (
    Figure("before", "", "A sheet's file of the object before the grasp."),
    Figure("after", "", "A sheet's file of the object in the gripper."),
    Figure("squeezed", "", "A sheet's file of the object in the gripper, before the lift."),
    Figure("at", "", "A sheet's pixel on the object, as its column and row."),
    Figure("mesh", "", "A sheet's file of the object's shape."),
    Figure("modulus_kpa", "kPa", "A sheet's Young's modulus for the object."),
    Figure("name", "", "A sheet's own `trial` or `id`."),
    Figure("control", "", "A sheet's kind of control: `untouched` or `rigid`."),
    Figure("stop_looks", "", "How often a plan with `stop_early` may test its grippers."),
    Figure("original_outcome", "", "The outcome before an operator corrected it."),
    Figure("metric", "", "The form of the DCD: `paper` or `released`."),
    Figure("alpha", "1/mm", "The DCD's sensitivity; for `released` it is per mm²."),
)
MEASURED = (*SCORED, *JUDGED, *BODY_COLUMNS)  # what `measure` finds
FIGURES = (*SCORED, *JUDGED, *GRIPPED, *BODY_COLUMNS, *LISTED)
