import numpy as np
import pytest
from PIL import Image

from avlen_core import photos
from avlen_core.errors import UserError
from avlen_core.photos import read_photo

GREYS = np.kron(np.array([[0, 85, 170], [255, 170, 85]], "u1"), np.ones((16, 16), "u1"))


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.png", Image.fromarray(GREYS)),
        ("deep.png", Image.fromarray(GREYS.astype("u2") * 257)),
        ("palette.gif", Image.fromarray(GREYS).convert("P")),
        ("print.jpg", Image.fromarray(GREYS).convert("CMYK")),
        (
            "cut-out.png",
            Image.fromarray(np.dstack([GREYS % 255, 255 * (GREYS < 255)]).astype("u1")),
        ),
    ],
)
def test_any_mode_gives_what_a_viewer_shows(tmp_path, name, image):
    image.save(tmp_path / name)
    read, size = read_photo(tmp_path / name, 1000)
    assert size == (48, 32) and np.abs(np.asarray(read, int) - GREYS[..., None]).mean() < 2


def test_a_picture_that_is_cut_short_or_too_large_is_refused(tmp_path, monkeypatch):
    Image.effect_noise((200, 200), 50).save(file := tmp_path / "a.png")
    file.write_bytes(file.read_bytes()[:2000])
    with pytest.raises(UserError, match="truncated"):
        read_photo(file, 1)
    monkeypatch.setattr(photos, "MOST_PIXELS", 30_000)
    with pytest.raises(UserError, match="over 30,000 pixels"):
        read_photo(file, 1)
