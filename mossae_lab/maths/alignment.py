"""Whether two images are one picture, though one may have been resized or cropped."""

import numpy as np

BLURS = (0.08, 0.06, 0.04, 0.04, 0.025, 0.025, 0.015, 0.015)  # as shares of a side
GRID = np.linspace(-0.36, 0.36, 24, dtype=np.float32)  # the middle, which a light crop keeps


def aligned_correlation(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """For grey images (pairs, h, w): how well the edges of each pair match at best, up to 1.

    A is shifted and stretched along each axis to fit the middle of B, by Gauss–Newton steps from
    blurred to sharp (Lucas and Kanade 1981).
    """
    shift, stretch = np.zeros((2, len(A), 1), np.float32), np.ones((2, len(A), 1), np.float32)
    for blur in BLURS:
        rows, columns = shift + stretch * GRID
        a = _standardised(_sampled(A, rows, columns, blur))
        b = _standardised(_sampled(B, GRID, GRID, blur))
        down, across = np.gradient((a + b) / 2, GRID[1] - GRID[0], axis=(1, 2))
        # How each pixel changes with the two shifts and the two stretches, (pairs, 4, pixels)
        J = np.stack([down, across, down * GRID[:, None], across * GRID], 1).reshape(len(A), 4, -1)
        step = np.linalg.solve(
            J @ J.mT + np.eye(4, dtype=J.dtype), J @ (b - a).reshape(len(A), -1, 1)
        )
        step = step.swapaxes(0, 1).clip(-0.1, 0.1)
        shift, stretch = shift + stretch * step[:2], stretch * (1 + step[2:])
    # Any two objects on a plain ground are alike in outline, so only the detail counts.
    a, b = (_standardised(np.diff(np.diff(x, axis=1), axis=2)) for x in (a, b))
    return (a * b).mean(axis=(1, 2))


def _sampled(images: np.ndarray, rows: np.ndarray, columns: np.ndarray, blur: float) -> np.ndarray:
    """The blurred images at these places, where an image runs from −½ to ½."""

    def weights(places: np.ndarray, side: int) -> np.ndarray:
        pixels = (np.arange(side, dtype=np.float32) + 0.5) / side - 0.5
        gaps = (places.clip(-0.5, 0.5)[..., None] - pixels) / max(blur, 0.5 / side)
        W = np.exp(-np.minimum(gaps**2 / 2, 30))
        return W / W.sum(axis=-1, keepdims=True)

    return weights(rows, images.shape[1]) @ images @ weights(columns, images.shape[2]).mT


def _standardised(images: np.ndarray) -> np.ndarray:
    centred = images - images.mean(axis=(1, 2), keepdims=True)
    return centred / (centred.std(axis=(1, 2), keepdims=True) + 1e-3)
