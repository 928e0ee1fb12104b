"""An arm from a URDF, against Universal Robots' published DH parameters."""

import re
from contextlib import suppress
from math import pi

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from trimesh.transformations import rotation_matrix, translation_matrix

from sograb_ros.arm.body import covering
from sograb_ros.arm.safety import check_moves
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import top_down
from sograb_ros.paths import CONFIG

URDF = CONFIG / "arms" / "ur5e.urdf"
HOME = (0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0)
ANYWHERE = {"low": (-1, -1, -1), "high": (1, 1, 2)}
DH = [  # d, a and alpha
    (0.1625, 0, pi / 2),
    (0, -0.425, 0),
    (0, -0.3922, 0),
    (0.1333, 0, pi / 2),
    (0.0997, 0, -pi / 2),
    (0.0996, 0, 0),
]


def ur5e(file=URDF, **changes):
    return ArmSettings(**{"urdf": {"file": file, "tcp": (0, 0, 0.14)}, "home": HOME} | changes)


def published(joints):
    pose = rotation_matrix(pi, (0, 0, 1))  # ROS's base_link faces away from the controller's base
    for angle, (d, a, alpha) in zip(joints, DH, strict=True):
        turn, twist = rotation_matrix(angle, (0, 0, 1)), rotation_matrix(alpha, (1, 0, 0))
        pose = pose @ turn @ translation_matrix((a, 0, d)) @ twist
    return pose @ translation_matrix((0, 0, 0.14))


def to(*position, yaw=0.0, **options):
    return Move(poses=(top_down(position, yaw),), **options)


@settings(max_examples=10)
@given(st.floats(0.35, 0.7), st.floats(-0.3, 0.3), st.floats(0, 0.2), st.floats(-pi, pi))
def test_it_reaches_each_grasp_with_its_elbow_up_and_keeps_to_its_lines(x, y, z, yaw):
    moves = [to(x, y, z + 0.1, yaw=yaw), to(x, y, z, yaw=yaw, straight=True)]
    _, descent = check_moves(moves, ur5e(speed=1))
    np.testing.assert_allclose(published(descent.positions[-1]), moves[1].poses[0], atol=1e-4)
    tips = np.array([published(joints)[:2, 3] for joints in descent.positions[::10]])
    assert np.abs(tips - (x, y)).max() < 2.5e-4
    assert (descent.positions[:, 2] > 0).all() and abs(descent.positions[-1, 5]) < pi + 1e-3


@pytest.mark.parametrize(
    ("move", "changes", "reason"),
    [
        (to(0.5, 0, 0.005), {"fingertip": 0.01}, "fingers would be 5.0 mm too low"),
        (to(1.1, 0, 0.1), {}, "out of the arm's reach"),
        (Move(joints=(0, -pi / 2, 3.13, 0, 0, 0)), {}, "joint 3 would be at 3.130"),
        (Move(joints=(0, -pi / 2, 2.5, -0.93, -pi / 2, 0)), {}, "too near the arm's own"),
        (Move(joints=(0, 0.6, -1.5, -0.7, -pi / 2, 0)), {}, "too low for the table"),
        (Move(joints=(*HOME, 0)), {}, "needs 6 joints"),
        (
            to(0.5, 0, 0.1),
            {"keep_out": {"lamp": {"low": (0.2, 0, 0.55), "high": (0.21, 0.01, 0.56)}}},
            "forearm_link would be .* keep-out box 'lamp'",
        ),
    ],
)
def test_each_safety_check_applies(move, changes, reason):
    with pytest.raises(InputError, match=reason):
        check_moves([move], ur5e(workspace=ANYWHERE, **changes))


@pytest.mark.parametrize("height", [-0.3, 0.2])
def test_the_table_may_be_below_the_base_or_above_the_shoulder(height):
    arm = ur5e(table_height=height, workspace={"low": (0.3, -0.4, -1), "high": (0.8, 0.4, 1)})
    (down,) = check_moves([to(0.55, 0, 0.001)], arm)
    assert published(down.positions[-1])[2, 3] == pytest.approx(height + 0.001, abs=1e-4)
    with pytest.raises(InputError, match=r"2\.0 mm too low"):
        check_moves([to(0.55, 0, -0.002)], arm)


def test_the_arm_may_not_cut_through_a_raised_table():
    arm = ur5e(table_height=0.25, workspace={"low": (0.12, -0.4, 0), "high": (0.9, 0.4, 1)})
    with pytest.raises(InputError, match=r"upper_arm_link .* raised table"):
        check_moves([to(0.75, 0, 0.02)], arm)


@settings(max_examples=8)
@given(st.tuples(*[st.floats(0.01, 0.4)] * 3), st.integers(0, 99))
def test_the_spheres_hold_all_of_a_shape(size, seed):
    corners = np.random.default_rng(seed).uniform(-0.5, 0.5, (12, 3)) * size
    hull = trimesh.convex.convex_hull(corners)
    body = covering("link", 1, hull.vertices, hull.edges_unique)
    inside = np.random.default_rng(seed).dirichlet(np.full(12, 0.1), 300) @ corners
    assert (cdist(inside, body.offsets) - body.radii).min(axis=1).max() < 1e-9


def with_mesh_finger(tmp_path, suffix):
    """Return the URDF of an arm with a sliding finger, and the finger's mesh file."""
    (tmp_path / "hand" / "meshes").mkdir(parents=True)
    mesh = tmp_path / "hand" / "meshes" / f"tip.{suffix}"
    trimesh.creation.box((10, 10, 40)).export(mesh)  # mm
    finger = f"""<link name="tip"><collision><geometry>
      <mesh filename="package://hand/meshes/{mesh.name}" scale="0.001 0.001 0.001"/>
      </geometry></collision></link>
      <joint name="slide" type="prismatic"><parent link="tool0"/><child link="tip"/>
      <origin xyz="0 0 0.12"/><axis xyz="0 0 1"/><limit lower="0" upper="0.03" velocity="1"/>
      </joint></robot>"""
    (file := tmp_path / "arm.urdf").write_text(URDF.read_text().replace("</robot>", finger))
    return file, mesh


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae", "glb", "gltf"])
def test_a_mesh_finger_counts_over_its_whole_stroke(tmp_path, suffix):
    file, _ = with_mesh_finger(tmp_path, suffix)
    with pytest.raises(InputError, match=r"the tip would be 10\.0 mm too low"):
        check_moves([to(0.5, 0, 0.02)], ur5e(file))


@pytest.mark.parametrize("suffix", ["stl", "off", "dae", "glb"])
def test_a_collision_mesh_that_was_cut_short_is_refused(tmp_path, suffix):
    file, mesh = with_mesh_finger(tmp_path, suffix)
    mesh.write_bytes(mesh.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"its mesh .*tip.{suffix}"):
        check_moves([], ur5e(file))


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        ("<collision>.*</collision>", "", "no collision shapes for upper_arm_link, forearm_link"),
        ('"tool0"', '"flange"', "no link 'tool0'"),
        ('(elbow_joint" type=)"revolute"', r'\1"fixed"', "six or seven revolute joints"),
        (' velocity="3.1416"', "", "shoulder_pan_joint needs an axis, a range and a velocity"),
        (
            '<cylinder radius="0.075"[^>]*>',
            '<mesh filename="package://ur/a.stl"/>',
            "a.stl is miss",
        ),
        ('radius="0.075"', 'radius="75"', "is its scale right"),
        ("</robot>", "", "not a URDF"),
        ('<axis xyz="0 0 1"', '<axis xyz="0 0 nan"', "axis of the joint .* three numbers"),
        ('<axis xyz="0 0 1"', '<axis xyz="0 1"', "axis of the joint .* three numbers"),
        ("0 0 0.1625", "0 0 0 1625", "origin of the joint shoulder_pan_joint needs three"),
        ("0 0 0.1625", "0 0 162.5", "in millimetres"),
        ("</robot>", '<x:if xmlns:x="http://ros.org/wiki/xacro"/></robot>', "xacro file"),
        ('<child link="wrist_1_link"/>', '<child link="gone"/>', "one tree"),
    ],
)
def test_an_unusable_urdf_gets_one_line(tmp_path, pattern, replacement, reason):
    (file := tmp_path / "arm.urdf").write_text(re.sub(pattern, replacement, URDF.read_text()))
    with pytest.raises(InputError, match=f"^{file}: [^\n]*{reason}"):
        check_moves([], ur5e(file))


@given(st.floats(0, 1), st.sampled_from(["", " ", "nan", "e99", " 1 ", '"']), st.integers(0, 9))
def test_a_mangled_urdf_gives_a_finite_arm_or_one_line(tmp_path_factory, share, junk, cut):
    text = URDF.read_text()
    numbers = [match.start() for match in re.finditer(r'(?<=[" ])-?\d', text)]
    place = numbers[round(share * (len(numbers) - 1))]
    file = tmp_path_factory.mktemp("urdf") / "arm.urdf"
    file.write_text(text[:place] + junk + text[place + cut :])
    with suppress(InputError):
        assert np.isfinite(ur5e(file).robot.chain.forward(np.ones(6))).all()


def cell(tmp_path, **places):
    """Return a URDF in which boxes, each a size and a centre, are fixed beside the arm."""
    parts = "".join(
        f"""<link name="{name}"><collision><geometry><box size="{size}"/></geometry></collision>
        </link><joint name="to_{name}" type="fixed"><parent link="base_link"/>
        <child link="{name}"/><origin xyz="{centre}"/></joint>"""
        for name, (size, centre) in places.items()
    )
    (file := tmp_path / "cell.urdf").write_text(
        URDF.read_text().replace("</robot>", parts + "</robot>")
    )
    return file


def test_a_wall_in_the_urdf_is_kept_clear_of_but_not_the_table_or_the_arms_stand(tmp_path):
    file = cell(
        tmp_path,
        wall=("4 0.02 2", "0 0.4 1"),
        floor=("5 5 0.01", "0 0 -0.8"),
        table=("0.6 0.6 0.04", "0.6 0 -0.12"),
        stand=("0.1 0.1 0.8", "0 0 -0.4"),
    )
    arm = ur5e(file, table_height=-0.1)
    assert list(arm.obstacles) == ["wall"]
    assert (*arm.obstacles["wall"].low, *arm.obstacles["wall"].high) == pytest.approx(
        (-2, 0.39, 0.1, 2, 0.41, 2.1), abs=1e-5
    )
    check_moves([to(0.5, 0, 0.02)], arm)
    with pytest.raises(InputError, match="keep-out box 'wall'"):
        check_moves([to(0.5, 0.36, 0.2)], arm)
    further = {"wall": {"low": (-2, 0.7, 0), "high": (2, 0.72, 2)}}
    check_moves([to(0.5, 0.36, 0.2)], ur5e(file, table_height=-0.1, keep_out=further))
