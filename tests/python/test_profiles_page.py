"""The page of profiles and choices says what the library has."""

import re
from pathlib import Path

from halfpixel import _native

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "profiles.md").read_text(encoding="utf-8")


def test_each_key_and_each_named_value_is_described():
    choices = PAGE.partition("\n## Choices\n")[2]
    keys = _native.choice_keys()
    attributes = {
        "mode",
        "coordinate_transformation_mode",
        "nearest_mode",
        "keep_aspect_ratio_policy",
    }
    names = [key for key, _, _ in keys]
    for key, allowed, _ in keys:
        if key not in attributes and not re.match("a |axes ", allowed):
            names += re.split(r", |;? or ", allowed)
    assert [name for name in names if f"`{name}`" not in choices] == []
    assert set(re.findall(r"^\| `(\w+_(?:bits|rounding))`", choices, re.MULTILINE)) <= set(names)


def test_each_profile_has_its_release():
    for profile in _native.profiles():
        assert f"(#{profile.name}) | {', '.join(profile.checked_against)} |" in PAGE
