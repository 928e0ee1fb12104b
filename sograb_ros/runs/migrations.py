"""Bring what an earlier release stored up to date as it is read. The files never change.

Each step goes by what a file holds, not by its run's format, since an old run may be resumed.
"""

import functools
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sograb_ros import caveats
from sograb_ros.caveats.kind import Caveat
from sograb_ros.caveats.rig import RigWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.figures import FIGURES, result_fields, result_row
from sograb_ros.foam.settings import FitSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.decode import cloud_fields
from sograb_ros.runs.plan import Plan
from sograb_ros.settings import parse_settings

RIG_WARNINGS = "rig_warnings"  # those that no bag holds, kept apart so that a replay has them too
_OWN = "sograb_ros/msg/"
_SCORE, _BODY = f"{_OWN}GraspScore", f"{_OWN}GraspBody"
_FOAM_RESULT, _SQUEEZE, _TRIAL = f"{_OWN}FoamResult", f"{_OWN}FoamSqueeze", f"{_OWN}Trial"
NEEDS = {_SCORE: {_BODY}, _FOAM_RESULT: {_SQUEEZE, _TRIAL}}  # to complete an old message of a type

# Warnings were joined by "; ", which some also hold. So a text is cut only where one must end.
_NOTES = ("no corrected DCD", "whole body: ")
_STARTS = (*_NOTES, "doubtful alignment: ", "low coverage: ", "not scored: ", "the run was paused")
_BETWEEN = re.compile(rf"; (?={'|'.join(_STARTS)})|(?<=\?); ")
_WHOLE_NOTE = re.compile(r"no corrected DCD[^;]*|whole body: [^;]*(; did the [^;]*\?)?")


def manifest(stored: Mapping[str, Any], kind: type[Plan]) -> dict[str, Any]:
    """Return a run's manifest with the settings that were added since, as a resume has them."""
    read: dict[str, Any] = {}
    with suppress(InputError):  # whoever needs a group that cannot be read says what is wrong
        if stored.get("rig"):
            read["rig"] = parse_settings(Rig, stored["rig"], "rig")
        settings = stored.get("settings") or {}
        if "rig" in read and stored.get("plan"):
            read["plan"] = parse_settings(kind, stored["plan"], "plan")
            settings = read["plan"].processing(read["rig"]).model_dump(mode="json") | settings
        if group := kind.model_fields.get("settings"):
            read["settings"] = parse_settings(type(group.default), settings, "settings")
    return {**stored, **{key: value.model_dump(mode="json") for key, value in read.items()}}


def caveats_in(text: str) -> list[Caveat]:
    """Read warnings that were joined with no codes. Any that cannot be told apart stay as one."""
    found = []
    for part in filter(None, _BETWEEN.split(text.strip())):
        # This note holds no "; ", so what follows one is another warning.
        for each in part.split("; ", 1) if part.startswith(_NOTES[0]) else [part]:
            kind = RigWarning.OTHER_NOTE if _WHOLE_NOTE.fullmatch(each) else RigWarning.OTHER
            found.append(kind.worded(each))
    return found


def row(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a trial's result with its warnings as values."""
    if "warnings" not in stored or isinstance(stored.get(caveats.STORED), dict):
        return stored
    listed = stored.get(RIG_WARNINGS)
    rig = [_uncoded(str(text)) for text in listed] if isinstance(listed, list) else []
    columns = caveats.columns([*_caveats_but(stored["warnings"], rig), *rig])
    return stored | columns | ({RIG_WARNINGS: caveats.fields(rig)} if rig else {})


def has_biased_moduli(result: Mapping[str, Any]) -> bool:
    """Say whether a row is of a fit that weighed each sample alike, and so gave no energy."""
    fitted = "linear_modulus_kpa" in result and result.get("cycle")
    return bool(fitted) and result.get("absorbed_energy_kj_m3") is None


def refitted(
    result: dict[str, Any], stored_fit: Mapping[str, Any], message: Any | None
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return such a row and its fit anew, from its bag's migrated `FoamResult` if there is one."""
    fit = json.loads(message.fit_json) if message and message.fit_json else None
    unread = RigWarning.NOT_REFITTED(cause="its bag cannot be read")
    own = caveats.of_message(message) if message else [unread]
    rest = _caveats_but(result.get("warnings"), [*stored_fit.get("warnings", ()), *own])
    blank = {figure.name: None for figure in FIGURES if figure.name != "force_source"}
    figures = result_row(message) if message else blank
    return result | figures | caveats.columns([*own, *rest]), fit


@functools.cache
def old_types(name: str, definition: str, today: Typestore) -> Typestore | None:
    """Return the types with which a bag defines one of our messages, if they are not today's."""
    if not (name.startswith(_OWN) and name in today.types and definition):
        return None
    types = get_types_from_msg(definition, name)
    if all(fields == today.fielddefs.get(key, ((), ()))[1] for key, (_, fields) in types.items()):
        return None
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return store


def message(old: Any, today: Typestore, others: Sequence[Any]) -> Any:
    """Return an old message with today's fields. `others` are its bag's of the types in `NEEDS`."""
    new = _filled(old, (Nodetype.NAME, old.__msgtype__), today)
    beside = {other.__msgtype__: other for other in others if other.tag == new.tag}
    if old.__msgtype__ == _SCORE and not hasattr(old, "body"):
        if any(field.name == "noise" for field in old.deformation.fields):
            noise = float(cloud_fields(old.deformation)["noise"][0, 0])  # m, in single precision
            new.noise_mm = round(1000 * noise, 4)
        new.body = beside.get(_BODY, new.body)
        new.body.tag = new.tag
        _warn(new, [*caveats.of_message(new), *caveats.of_message(new.body)])
    elif old.__msgtype__ == _FOAM_RESULT and old.fit_json and '"weighting"' not in old.fit_json:
        _refit(new, beside)
    return new


def _filled(value: Any, description: Any, today: Typestore) -> Any:
    """Copy a field into today's type. One that is new is None, and becomes empty or NaN."""
    node, detail = description
    if node == Nodetype.BASE:
        blanks = {"string": "", "bool": False, "float32": math.nan, "float64": math.nan}
        return blanks.get(detail[0], 0) if value is None else value
    if node == Nodetype.NAME:
        fields = today.fielddefs[detail][1]
        new = today.types[detail](*(_filled(getattr(value, n, None), d, today) for n, d in fields))
        if hasattr(new, "warning_codes") and not hasattr(value, "warning_codes"):
            _warn(new, map(_uncoded, getattr(value, "warnings", ())))
        return new
    if isinstance(value, np.ndarray):
        return value
    item, length = detail
    blank = [None] * length if node == Nodetype.ARRAY else []
    items = [_filled(each, item, today) for each in value or blank]
    is_number = item[0] == Nodetype.BASE and item[1][0] != "string"
    return np.array(items, item[1][0]) if is_number else items


def _refit(result: Any, beside: Mapping[str, Any]) -> None:
    """Fit the samples again. Weighing each alike made a modulus up to 13 % too high."""
    from sograb_ros.foam.summary import fit_squeeze  # SciPy's solvers load slowly

    replaced = json.loads(result.fit_json)["warnings"]
    kept = [each for each in caveats.of_message(result) if each not in replaced]
    fit: dict[str, Any] | None = None
    try:
        if beside.keys() != NEEDS[_FOAM_RESULT]:
            raise InputError("its bag lacks the sample's size or the settings")
        given, lines = json.loads(beside[_TRIAL].settings_json), result.log_csv.splitlines()
        settings = parse_settings(FitSettings, given, "its settings")
        samples = np.loadtxt(lines, delimiter=",", skiprows=1, usecols=range(4))
        fit = fit_squeeze(samples, result.force_source, beside[_SQUEEZE], settings)
        own = caveats.of_fields(fit["warnings"], fit["warning_codes"])
    except InputError as refusal:
        own = [RigWarning.NOT_REFITTED(cause=refusal)]
    vars(result).update(result_fields(fit))
    _warn(result, [*own, *kept])


def _uncoded(text: str) -> Caveat:
    return (RigWarning.OTHER_NOTE if text.startswith(_NOTES) else RigWarning.OTHER).worded(text)


def _warn(target: Any, found: Iterable[Caveat]) -> None:
    listed = caveats.fields(found)
    target.warnings, target.warning_codes = listed["warnings"], listed["warning_codes"]


def _caveats_but(joined: object, known: Iterable[str]) -> list[Caveat]:
    """Read the warnings in a joined text, other than those that are `known` one by one."""
    text = f"; {joined or ''}; "
    for each in known:
        text = text.replace(f"; {each}; ", "; ")
    return caveats_in(text[2:-2])
