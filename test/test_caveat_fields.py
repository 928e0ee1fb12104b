"""A rare warning that is raised with a wrong field would fail only on a user's data."""

import ast
from pathlib import Path
from string import Formatter

import pytest

from sograb_ros import caveats

SOURCE = [ast.parse(file.read_text()) for file in Path(caveats.__file__).parents[1].rglob("*.py")]
CALLS = [node for tree in SOURCE for node in ast.walk(tree) if isinstance(node, ast.Call)]


@pytest.mark.parametrize("family", [f for f in caveats.FAMILIES if f != caveats.RigWarning])
def test_every_kind_is_raised_with_the_fields_of_its_sentence(family):
    raised = {
        (call.func.attr, frozenset(keyword.arg for keyword in call.keywords))
        for call in CALLS
        if isinstance(call.func, ast.Attribute) and ast.unparse(call.func.value) == family.__name__
    }
    assert raised == {
        (name, frozenset(field for _, field, _, _ in Formatter().parse(kind.sentence) if field))
        for name, kind in family.__members__.items()
    }
    assert all(caveats.KINDS[kind.code] is kind for kind in family)
