"""The cloth benchmark's own columns of `results.csv`."""

from sograb_ros.figures import Figure

LABELS = (
    Figure("cloth", "", "The cloth's name in the plan."),
    Figure("primitive", "", "The motion that was made, such as `lift` or `fold`."),
)
FIGURES = (
    Figure("final_ratio", "", "Af/Ai, or for a fold At/Af, where At is the top half's area."),
    Figure("ideal_ratio", "", "1, or for a fold what a flat crease in the same outline gives."),
    Figure("initial_area_cm2", "cm²", "Ai: the table that the flat cloth covers."),
    Figure("final_area_cm2", "cm²", "Af: the table that it covers afterwards, from the camera."),
    Figure("hidden_area_cm2", "cm²", "The part of Af that is inferred behind the arm."),
)
