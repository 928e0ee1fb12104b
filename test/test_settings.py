import codecs

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.limits import MAX_SETTINGS_BYTES
from sograb_ros.paths import safe_name
from sograb_ros.settings import parse_assignments, read_yaml
from sograb_ros.suites.registry import load_plan

CLEAN = """\
benchmark: grasp
objects:
  - name: O1
    seed: 1
hardnesses: [40, 60]
grippers: [FR]
order: shuffled
motion:
  force: 0.5
  grasp_height: 0.02
"""


def load(tmp_path, content, overrides=None):
    file = tmp_path / "plan.yaml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_plan(file, overrides)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("0.5", "0,5"),
        CLEAN.replace("0.5", "5e-1"),
        CLEAN.replace("[40, 60]", "[40A, 60 a]"),
        CLEAN.replace("[40, 60]", "[40; 60]"),
        CLEAN.replace("[FR]", "FR"),
        CLEAN.replace("[40, 60]", "40, 60"),
        CLEAN.replace("[40, 60]", "[040, 060]"),
        CLEAN.replace("motion", "MOTION").replace("grasp_height", "Grasp Height"),
        CLEAN.replace("shuffled", "Shuffled").replace("benchmark: grasp", "Benchmark : GRASP"),
        "# Our plan for May\n\n" + CLEAN,
        f"---\n{CLEAN}---\n",
    ],
)
def test_a_plan_as_typed_equals_the_clean_one(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("force", "forse"), "motion: unknown setting 'forse'; did you mean force"),
        (CLEAN.replace("0.5", "-1"), "motion.force: Input should be greater than 0, not -1"),
        (CLEAN.replace("0.5", ".nan"), "motion.force"),
        (CLEAN.replace("0.5", "1,500"), "1,500 is ambiguous"),
        (CLEAN + "Order: listed\n", "line 11: 'Order' is set twice"),
        (CLEAN.replace("[40, 60]", "[40, 40]"), "listed twice"),
        (CLEAN + "repeats: 20000\n", "limit of 20,000 trials"),
        (CLEAN.replace("benchmark: grasp", "benchmark: jelly"), "choose from grasp, cloth, foam"),
        *(
            (f"{line}\n\n{CLEAN}", "line 1: .* has no colon")
            for line in (
                "Repeats 3",
                "max_force 25",
                "Max force 25 N",
                "oder listed",
                "lift",
                "f 2",
                "repeats = 3",
                "Our plan for May",
                "\ufeffLab export 2024",
            )
        ),
        (CLEAN.replace("    seed: 1", "      seed 1"), "line 4: 'seed 1' has no colon"),
        (CLEAN.replace("[FR]", "FR\n  repeats 3"), "line 7: 'repeats 3' has no colon"),
        (CLEAN.replace("  force", "\tforce"), "line 9: .*spaces, not tabs"),
        (CLEAN + "---\nrepeats: 3\n", "2 documents"),
        (CLEAN + "repeats: 1:30\n", "repeats: .*not '1:30'"),
        (CLEAN.replace("[40, 60]", "40,60"), "40,60 is ambiguous"),
        (CLEAN + "seed: [1\n", "line 12"),
        ("", "key: value"),
        (b"\xff\xfa\x00", "not UTF-8"),
        ("a: &a [*a]", "not UTF-8 YAML|limit"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "limit",
        ),
        pytest.param("#" * (MAX_SETTINGS_BYTES + 1), "larger than the limit", id="huge"),
    ],
)
def test_a_bad_plan_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(tmp_path, content)
    assert "plan.yaml" in str(raised.value)
    assert "\n" not in str(raised.value)


def test_flags_fill_the_same_settings(tmp_path):
    overrides = parse_assignments(["Motion.force=2", "grippers=[F4, F6]"])
    plan = load(tmp_path, CLEAN, overrides)
    assert (plan.motion.force, plan.motion.grasp_height, plan.grippers) == (2, 0.02, ("F4", "F6"))


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 8), st.text(":-[]{},;&*!|#'\" \n\t0aé", max_size=6)
)
def test_a_mangled_plan_loads_or_is_refused_cleanly(tmp_path_factory, at, cut, junk):
    try:
        plan = load(tmp_path_factory.getbasetemp(), CLEAN[:at] + junk + CLEAN[at + cut :])
    except InputError as error:
        assert "plan.yaml" in str(error)
    else:
        assert plan.trials()


@given(st.text())
def test_a_safe_name_is_one_plain_path_component(text):
    name = safe_name(text)
    assert name.replace("-", "").isalnum()
    assert name.isascii()


@given(st.lists(st.text("abc", min_size=1, max_size=12), min_size=1, max_size=40).map(" ".join))
def test_a_long_text_that_a_program_wrapped_is_read_whole(tmp_path_factory, text):
    data = {"objects": [{"mesh": text}], "note": text}
    (file := tmp_path_factory.getbasetemp() / "dumped.yaml").write_text(yaml.safe_dump(data))
    assert read_yaml(file) == data


def test_values_keep_the_meaning_that_they_were_typed_with(tmp_path):
    flags = ["hardnesses=[00-30, 040]", "motion.grasp_height=1e-3", "objects=[{name: 007}]"]
    plan = load(tmp_path, CLEAN, parse_assignments(flags))
    assert (plan.hardnesses, plan.motion.grasp_height) == (("00-30", 40), 0.001)
    assert plan.objects[0].name == "007"


def test_a_no_break_space_from_a_web_page_is_named(tmp_path):
    (file := tmp_path / "rig.yaml").write_text(
        "arm:\n  speed:\xa00.1\n  tool_speed: 0.1\n", "utf-8"
    )
    with pytest.raises(InputError, match="no-break space"):
        read_yaml(file)


def test_a_no_break_space_elsewhere_is_not_blamed(tmp_path):
    (file := tmp_path / "rig.yaml").write_text("# note:\xa0mine\na: 1\nb: 2\nc: d: e\n", "utf-8")
    with pytest.raises(InputError, match=r"line 4: .*a title or note"):
        read_yaml(file)
