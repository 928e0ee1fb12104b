"""A program that follows the manual of any release keeps working.

`released/public.json` lists what those manuals show. Add to it; never take anything out.
"""

import json
import pkgutil
import re

import numpy as np
import public_surface as surface
import pytest
from cloth.photos import flower, paint, save
from foam import curves
from grasp import cloud_files, squeezes
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.cli.parser import build_parser
from sograb_ros.cloth import sam
from sograb_ros.nodes.core.host import executables
from sograb_ros.runs.rig import load_rig
from sograb_ros.suites.registry import load_plan

RELEASED = surface.ROOT / "test" / "released"
PROMISED = json.loads((RELEASED / "public.json").read_text())
PYTHON = PROMISED["python"]


def promised(kind):
    assert PROMISED[kind]
    return set(PROMISED[kind])


def settings_now():
    kinds = {name: type(load_plan(f"{name}_demo")) for name in ("grasp", "cloth", "foam")}
    kinds["rig"] = type(load_rig("sim"))
    return {key for name, kind in kinds.items() for key in surface.setting_keys(kind, name)}


def json_now(sograb, folder):
    """Run every command that has `--json` on a small input, in `folder`."""
    for name, depth, seed in ("before", 0, 0), ("again", 0, 1), ("after", 0.002, 2):
        mesh = squeezes.squeezed(squeezes.shape("egg"), depth) if depth else squeezes.shape("egg")
        cloud_files.save(folder / f"{name}.ply", squeezes.all_round(mesh, 3000, seed=seed).points)
    log = curves.squeeze(curves.hunt_crossley(), cycles=2)
    columns = np.transpose([log.time, log.position, log.force])
    np.savetxt("log.csv", columns, delimiter=",", header="time (s),gap (m),force (N)", comments="")
    tables = {
        "forces.csv": "Target force (N),ClipX (N)\n"
        + "".join(f"{f},{f - 3}\n" for f in range(25, 99)),
        "moduli.csv": "sample,modulus_kpa\nsoft,60\n",
        "scores.csv": "object,gripper,score\nO1,A,0.7\nO1,B,0.8\n",
        "cloths.csv": "name,size\ntowel,30x50\n",
    }
    for name, text in tables.items():
        (folder / name).write_text(text)
    save("drape.jpg", paint((flower(100), (170, 30, 50))))
    save("plate.jpg", paint((flower(75, 0), (150, 105, 50))))
    commands = {
        "score": "before.ply after.ply",
        "calibrate": "--untouched before.ply again.ply --jobs 1",
        "objects": "--seed 1",
        "doctor": "",
        "report": "scores.csv",
        "foam fit": "log.csv --area-mm2 1600 --height-mm 40 --known moduli.csv",
        "foam calibrate": "forces.csv --device onrobot_rg6",
        "foam compare": "foam_run moduli.csv",
        "cloth scale": "plate.jpg --plate-cm 15",
        "cloth drape": "drape.jpg --size-cm 25x30 --plate-cm 15 --px-per-cm2 100",
        "cloth ratio": "drape.jpg plate.jpg",
        "cloth plate": "--size-cm 17x23",
        "cloth elasticity": "--rest-cm 10 --stretched-cm 12",
        "cloth friction": "--height-cm 10 --length-cm 30",
        "cloth sets": "cloths.csv",
    }
    (folder / "foam_run").symlink_to(RELEASED / "format_1" / "foam")
    keys = set()
    for command, arguments in commands.items():
        status, output, errors = sograb(*command.split(), *arguments.split(), "--json")
        assert status == 0, errors
        keys |= set(surface.json_keys(json.loads(output), command))
    return keys


@pytest.mark.parametrize("name", PYTHON)
def test_a_python_name_takes_the_calls_that_it_took(name):
    assert surface.accepts(surface.parameters_of(name), PYTHON[name])


def test_commands_keep_their_flags():
    assert promised("commands") - set(surface.command_lines(build_parser())) == set()


def test_executables_keep_their_names():
    assert promised("executables") - set(executables()) == set()


def test_plans_and_rigs_keep_their_keys():
    assert promised("settings") - settings_now() == set()


@pytest.mark.usefixtures("undrawn")
def test_json_keeps_its_keys(sograb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sam, "installed", lambda: False)
    assert promised("json") - json_now(sograb, tmp_path) == set()


def test_the_manuals_examples_import_only_what_its_python_page_lists():
    page = (surface.ROOT / "docs" / "python.md").read_text()
    listed = [
        f"{module}.{name}"
        for module, names in re.findall(r"^\| `(sograb_ros[\w.]*)` \|([^|]*)\|", page, re.M)
        for name in re.findall(r"`(\w+)", names)
    ]
    objects = [pkgutil.resolve_name(name) for name in listed]
    modules = {name.rpartition(".")[0] for name in listed}
    assert surface.documented_imports() - {*listed, *modules} == set()
    top_level = [name for name in PYTHON if name.split(".")[-2].islower()]
    assert [name for name in top_level if pkgutil.resolve_name(name) not in objects] == []


@given(st.lists(st.sampled_from("abcde"), unique=True, min_size=2))
def test_only_an_optional_parameter_may_be_added(names):
    assert surface.accepts([*names, "z="], names)
    assert not surface.accepts([*names, "z"], names)
    assert not surface.accepts(names[1:], names)
    assert not surface.accepts(names[::-1], names)
    assert not surface.accepts(names, [*names[:-1], f"{names[-1]}="])
