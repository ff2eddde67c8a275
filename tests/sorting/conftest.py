import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def _in_a_work_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photos(tmp_path):
    """Eight red, eight green and eight blue images, named r0.png and so on, with no labels."""
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    folder.mkdir()
    for channel, letter in enumerate("rgb"):
        for i in range(8):
            pixels = rng.integers(0, 60, (16, 16, 3), np.uint8)
            pixels[..., channel] += 180
            Image.fromarray(pixels).save(folder / f"{letter}{i}.png")
    return folder
