"""The page's pictures and listings show where an output differs."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from halfpixel._report.pictures import ABOVE, BELOW, NOT_A_NUMBER, SAME, pictures_of
from halfpixel._report.tensors import differing, listing_of


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(picture.uri.partition(",")[2]))))


def marked(picture):
    """The colour of each pixel that differs, by its place."""
    colours = pixels(picture)[..., :3]
    places = np.argwhere((colours != SAME).any(axis=2)).tolist()
    return {tuple(place): tuple(colours[*place].tolist()) for place in places}


def test_colours_give_the_sign():
    expected = np.uint8([[0, 9, 0], [0, 0, 18]])
    observed = np.float32([[4, 5, 0], [np.nan, 0, 18]])
    answer, output, difference = pictures_of(expected, observed)
    assert pixels(answer)[..., 0].tolist() == [[0, 128, 0], [0, 0, 255]]
    assert tuple(pixels(output)[1, 0, :3]) == NOT_A_NUMBER
    assert marked(difference) == {(0, 0): ABOVE, (0, 1): BELOW, (1, 0): NOT_A_NUMBER}
    assert difference.caption == "3 of these 6 differ"


def test_the_plane_has_the_resized_axes_and_the_worst_element():
    expected = np.zeros((2, 4, 6, 32), np.float32)
    observed = expected.copy()
    observed[0, 0, 0, 0], observed[1, 2, 3, 20] = 1, 2
    answer, _, difference = pictures_of(expected, observed, source=np.zeros((2, 2, 3, 32)))
    assert answer.caption == "answer [1,:,:,20]"
    assert marked(difference) == {(2, 3): ABOVE}


@pytest.mark.parametrize("shape", [(1080, 1920), (1, 1, 70001), (70001, 2), (7,), ()])
def test_one_difference_survives_at_any_size(shape):
    expected = np.zeros(shape, np.uint8)
    observed = expected.copy()
    observed.flat[-1] = 1
    difference = pictures_of(expected, observed)[2]
    assert list(marked(difference).values()) == [ABOVE]
    assert max(difference.width, difference.height) <= 240


@pytest.mark.parametrize(
    ("expected", "observed"),
    [
        (np.float32([np.nan, 0]), np.float32([-np.nan, -0.0])),
        (np.int64([5, 2**62]), np.int64([5, 2**62 + 1])),
        (np.float64([np.inf, -1e308]), np.float64([np.inf, 1e308])),
        (np.complex64([1, 1j]), np.complex64([1, -1j])),
        (np.array(["a", "b"], object), np.array([b"a", b"c"], object)),
    ],
)
def test_differences_are_those_of_the_verdict_exact(expected, observed):
    assert differing(expected, observed).tolist() == [False, True]
    assert list(marked(pictures_of(expected, observed)[2])) == [(0, 1)]


def test_outputs_of_another_shape_stand_side_by_side():
    pictures = pictures_of(np.zeros((3, 4)), np.zeros((3, 5)))
    assert [pixels(picture).shape[:2] for picture in pictures] == [(3, 4), (3, 5)]


def test_a_long_listing_keeps_the_first_difference():
    array = np.arange(1000)
    listing = listing_of("output", array, array == 700)
    assert [text for row in listing.rows for text, is_marked in row if is_marked] == ["700"]
    assert listing.part == "elements 672 to 767"
