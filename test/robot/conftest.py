import numpy as np
import pytest
import yaml
from PIL import Image


@pytest.fixture
def save_map(tmp_path):
    """Two rooms of 4 by 5 m. The wall between them, at x = 4, has a gap from y = `door[0]` on."""

    def write(door=(3.5, 4.4), resolution=0.05, name="map.pgm", change=np.asarray, **keys):
        x, y = (np.mgrid[: round(10 / resolution), : round(7 / resolution)] + 0.5) * resolution - 1
        grey = np.where((x > -0.1) & (x < 8.1) & (y > -0.1) & (y < 5.1), 0, 205)
        wall = (abs(x - 4) < 0.06) & ((y < door[0]) | (y > door[1]))
        grey[(x > 0) & (x < 8) & (y > 0) & (y < 5) & ~wall] = 254
        Image.fromarray(change(grey.T[::-1].astype("u1"))).save(tmp_path / name)
        values = {"image": name, "resolution": resolution, "origin": [-1, -1, 0], "negate": 0}
        values |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
        (path := tmp_path / "map.yaml").write_text(yaml.safe_dump(values | keys))
        return path

    return write
