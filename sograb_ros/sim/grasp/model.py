"""The MuJoCo model of a table, a hand and one object, stepped ten times longer than is usual."""

import mujoco
import numpy as np
import trimesh

from sograb_ros.geometry import Array
from sograb_ros.rig.simulation import SimSettings
from sograb_ros.sim.grasp.finger import RELAXATION, Finger, text
from sograb_ros.sim.hand import palm

POISSON = 0.4  # rubber's 0.5 would lock the cells
DRIVE_DAMPING = 1e6  # N s/m; the hand and the fingers follow a speed, whatever they touch
_SKIN = 0.00005  # m by which MuJoCo thickens the object's triangles
_TABLE_MARGIN = 0.005  # m above the table at which its contacts are found
_PAD_MASS = 0.002  # kg, of the lightest pad
_HARD = 1e9  # Pa, a hard plastic, which stands in for a rigid object
_SOFTNESS = 1e-4  # of contacts: MuJoCo's least; at its default, fingers pass through the object
_SOFTEST = 0.05  # MuJoCo's default near contact, which finely divided steps do not go past
_GAP_CLOSING = 2  # lets a gap close by three quarters in a step, where solref allows one quarter
_NO_CREEP = 50  # friction's stiffness over the normal's, so that a held object does not slide


def build_model(
    mesh: trimesh.Trimesh | None, modulus: float, finger: Finger, sim: SimSettings
) -> mujoco.MjModel:
    """Return the model. Its joints are the hand's, each finger's, and then the object's."""
    centre, half = palm(finger.size[2])
    friction = finger.settings.friction or sim.friction
    tolerance = 1e-8 if np.isinf(modulus) else 1e-5  # the looser saves a fifth of the time
    model = mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <option integrator="discrete" cone="elliptic" impratio="{_NO_CREEP}"
          tolerance="{tolerance}"/>
      <default>
        <geom type="box" contype="0" conaffinity="1" friction="{friction}"/>
      </default>
      <worldbody>
        <geom type="plane" size="1 1 1" margin="{_TABLE_MARGIN}"
            friction="{sim.table_friction}" priority="1"/>
        <body>
          <joint type="free" damping="{DRIVE_DAMPING}"/>
          <geom pos="{text(centre)}" size="{text(half)}" mass="0.7"/>
          <body>{_finger(finger, "a")}</body>
          <body euler="0 0 180">{_finger(finger, "b")}</body>
        </body>
        {"" if mesh is None else _object(mesh, modulus, sim)}
      </worldbody>
      <tendon>{finger.tendons("a")}{finger.tendons("b")}</tendon>
    </mujoco>""")
    # MuJoCo softens a contact by its bodies' lightness, so a Fin-Ray's nodes would sink in.
    touching = model.geom_bodyid
    model.body_invweight0[touching, 0] = model.body_invweight0[touching, 0].clip(max=1 / _PAD_MASS)
    return model


def step(model: mujoco.MjModel, data: mujoco.MjData, duration: float, parts: int) -> None:
    """Advance by `duration` (s) in equal `parts`. Contacts are as stiff however many there are."""
    model.opt.timestep = duration / parts
    # A quicker contact rattles. Stiffness goes as 1 / (softness · time constant²).
    model.geom_solref[:, 0] = model.flex_solref[:, 0] = 2 * model.opt.timestep
    model.geom_solimp[:, :2] = model.flex_solimp[:, :2] = 1 - min(_SOFTNESS * parts**2, _SOFTEST)
    for _ in range(parts):
        mujoco.mj_step1(model, data)
        # A contact found within its margin should only forbid passing through, and not push.
        # With no margin the object hops: it falls 4 mm in a step that starts out of contact.
        data.efc_margin[:] = -_GAP_CLOSING * data.efc_pos.clip(min=0)
        if parts > 1:
            data.efc_margin[::3] -= _parting(model, data)
        mujoco.mj_referenceConstraint(model, data)
        mujoco.mj_step2(model, data)


def _parting(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """Return the gap (m) that MuJoCo's convex friction opens at each sliding contact.

    Left in, it tightens a grip that slips. Taking it out is De Saxcé's correction.
    """
    sliding = np.linalg.norm(data.efc_vel.reshape(-1, 3)[:, 1:], axis=1)  # normal, two tangents
    friction = data.contact.friction[data.contact.efc_address >= 0, 0]
    return np.asarray(2 * model.geom_solref[0, 0] * friction * sliding)


def _finger(finger: Finger, side: str) -> str:
    spring = finger.settings.stiffness / finger.settings.pads
    pads = "".join(
        f"""<body>
          <joint type="slide" axis="0 1 0" stiffness="{spring}" damping="{spring * RELAXATION}"/>
          {face}
        </body>"""
        for face in finger.faces(side)
    )
    return f"""
      <inertial pos="0 0 0" mass="0.02" diaginertia="1e-6 1e-6 1e-6"/>
      <joint type="slide" axis="0 1 0" damping="{DRIVE_DAMPING}"/>{pads}"""


def _object(mesh: trimesh.Trimesh, modulus: float, sim: SimSettings) -> str:
    mass = (mesh if mesh.is_volume else mesh.convex_hull).volume * sim.density
    # One linear cell of a hard plastic is as good as rigid, and has 24 unknowns to solve for.
    dof, cells = ("trilinear", (1, 1, 1)) if np.isinf(modulus) else ("quadratic", sim.cells)
    return f"""
      <flexcomp name="object" type="direct" dim="2" radius="{_SKIN}" mass="{mass}"
          dof="{dof}" cellcount="{text(cells)}"
          point="{text(mesh.vertices)}" element="{text(mesh.faces)}">
        <elasticity young="{min(modulus, _HARD)}" poisson="{POISSON}" damping="{RELAXATION}"/>
        <contact selfcollide="none" friction="0"/>
      </flexcomp>"""
