"""The pages of profiles and choices say what the library has."""

import re

from halfpixel import _native
from manual import DOCS

PAGE = (DOCS / "profiles.md").read_text(encoding="utf-8")


def choices_in(page):
    return page.read_text(encoding="utf-8").split("\n## Choices\n")[1].partition("\n## ")[0]


def test_each_key_and_each_named_value_is_described():
    choices = "".join(map(choices_in, [DOCS / "conventions.md", *DOCS.glob("operators/*.md")]))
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
    assert set(re.findall(r"`(\w+_(?:bits|rounding))`", choices)) <= set(names)


def test_each_profile_has_its_release():
    for profile in _native.profiles():
        releases = ", ".join(profile.checked_against) or "no package"
        assert re.search(rf"`{profile.name}`\]\(#\w+\) \| {releases} \|", PAGE)
