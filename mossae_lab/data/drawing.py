"""A drawing made with a mouse, prepared as MNIST's digits were."""

import numpy as np
from PIL import Image
from scipy import ndimage

from mossae_lab.data.pixels import resize_all


def drawing_to_image(ink: np.ndarray, shape: tuple[int, ...], centre: bool = True) -> np.ndarray:
    """Bytes of the given image shape, from a square of bytes in which 255 is ink.

    MNIST's makers scaled each digit to fit 20 of its 28 pixels, and moved its centre of mass to
    the middle. A model has seen nothing else, so ``centre`` does the same.
    """
    if centre and ink.any():
        picture = Image.fromarray(ink)
        left, top, right, bottom = picture.getbbox() or (0, 0, 1, 1)
        # Images as small as scikit-learn's digits have no margin.
        half = max(right - left, bottom - top) * (0.7 if min(shape[:2]) > 16 else 0.5)
        y, x = np.add(ndimage.center_of_mass(ink), 0.5)
        ink = np.asarray(picture.crop((x - half, y - half, x + half + 1, y + half + 1)))
    return resize_all(ink[None], (shape[0], shape[1]), len(shape) == 3)[0]
