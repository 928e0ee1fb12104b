"""docs/settings.md against the settings classes."""

import re
import runpy
from pathlib import Path

import pytest
from pydantic import Field

from sograb_ros.settings import Settings

SCRIPT = Path(__file__).parents[1] / "scripts" / "settings_reference.py"


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(SCRIPT))


def test_the_page_is_current(reference):
    written = reference["PAGE"].read_text(encoding="utf-8")
    assert written == reference["page"](), f"run python {SCRIPT}"


def test_every_setting_has_a_meaning(reference):
    bare = re.findall(r"^\| `(\w+)` .*\| (?:|m|s|N|rad|m/s) \|$", reference["page"](), re.MULTILINE)
    assert not bare, "give each a comment that says more than its unit"


class Lamp(Settings):
    """A light."""

    colour: str = "#ffffff"
    # W, drawn from
    # the mains
    power: float = Field(40.0, gt=0)
    hours: int = 8  # of use a day


class Desk(Lamp):
    hours: int = 4
    spare: Lamp = Lamp()


def test_a_meaning_comes_from_a_comment_a_parent_or_a_group(reference):
    meanings = {name: reference["meaning"](Desk, name) for name in Desk.model_fields}
    assert meanings == {
        "colour": "",
        "power": "W, drawn from the mains",
        "hours": "of use a day",
        "spare": "A light",
    }


class Torch(Lamp):
    """A light to carry."""

    cells: int = Field(2, ge=1, le=4)  # in its handle


class Room(Settings):
    ceiling: Lamp = Lamp()
    torch: Torch = Torch()
    wall: Lamp = Lamp()


def test_a_group_and_the_keys_that_it_shares_are_listed_once(reference):
    page = "\n".join(reference["_tables"](Room, "", {Room: "a room"}, {}))
    assert page.count("W, drawn from the mains") == 1
    assert "| `wall` | group, as `ceiling` |" in page
    assert "The keys `colour`, `power` and `hours` are as in `ceiling`." in page
    assert "| `cells` | integer 1 to 4 | `2` | in its handle |" in page
