"""Hand-made descriptions of an image's colours and textures. Each gives one row an image."""

import numpy as np

HUES, SATURATIONS, VALUES = 12, 4, 4
RING = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]  # a pixel's neighbours
EDGE_STRENGTHS = (0.02, 0.05, 0.12, 0.3)

# The 58 rings with at most one run of ones are spots, edges and corners. The rest share a bin.
_IS_SIMPLE = np.array([(c ^ (c >> 1 | c % 2 << 7)).bit_count() <= 2 for c in range(256)])
PATTERN_BIN = np.where(_IS_SIMPLE, _IS_SIMPLE.cumsum() - 1, 58)


def root_histogram(bins: np.ndarray, n_bins: int) -> np.ndarray:
    """The square root of the share of each image's pixels that falls in each bin."""
    counts = np.array([np.bincount(image.ravel(), minlength=n_bins) for image in bins])
    return np.sqrt(counts / bins[0].size)


def color_histogram(hsv: np.ndarray) -> np.ndarray:
    """Which colours occur, from bytes (n, h, w, 3) of hue, saturation and value."""
    h, s, v = np.moveaxis(hsv, -1, 0).astype(np.uint16)
    hue = (h + 128 // HUES) % 256 * HUES // 256  # turned half a bin, so that red is not cut in two
    saturation, value = s * SATURATIONS // 256, v * VALUES // 256
    bins = (hue * SATURATIONS + saturation) * VALUES + value
    return root_histogram(bins, HUES * SATURATIONS * VALUES)


def local_patterns(grey: np.ndarray, margin: float) -> np.ndarray:
    """For each inner pixel, a byte that says which of its eight neighbours are brighter."""
    centre = grey[:, 1:-1, 1:-1] + margin
    _, h, w = centre.shape
    pattern = np.zeros(centre.shape, np.uint8)
    for bit, (i, j) in enumerate(RING):
        pattern += (grey[:, i : i + h, j : j + w] > centre) * np.uint8(2**bit)
    return pattern


def texture_histogram(grey: np.ndarray) -> np.ndarray:
    """Which patterns of clearly brighter neighbours occur, and which of clearly darker ones."""
    both = [root_histogram(PATTERN_BIN[local_patterns(g, 0.03)], 59) for g in (grey, -grey)]
    return np.hstack(both) / np.sqrt(2)


def slopes(channel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change across and down each inner pixel."""
    across = channel[:, 1:-1, 2:] - channel[:, 1:-1, :-2]
    return across, channel[:, 2:, 1:-1] - channel[:, :-2, 1:-1]


def edge_histogram(grey: np.ndarray) -> np.ndarray:
    """Edges by 8 directions and 5 strengths, in the top, the middle and the bottom third."""
    across, down = slopes(grey)
    direction = np.round(np.arctan2(down, across) * (8 / np.pi)).astype(np.int8) & 7
    squares = across**2 + down**2
    bins = direction + sum((squares > step**2) * np.int8(8) for step in EDGE_STRENGTHS)
    thirds = [root_histogram(third, 40) for third in np.array_split(bins, 3, axis=1)]
    return np.hstack(thirds) / np.sqrt(3)


def pixel_measures(grey: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """17 numbers for each inner pixel, (n, 17, pixels): its colour, its slopes and its place."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    channels = grey, red - green, blue - (red + green) / 2
    colour = [channel[:, 1:-1, 1:-1] for channel in channels]
    changes = [slope for channel in channels for slope in slopes(channel)]
    changes += [changes[0] + changes[1], changes[0] - changes[1]]  # along the diagonals
    changes += [np.diff(grey[:, 1:-1], 2, axis=2), np.diff(grey[:, :, 1:-1], 2, axis=1)]
    n, h, w = colour[0].shape
    y, x = (np.linspace(-0.3, 0.3, side, dtype=grey.dtype) for side in (h, w))
    place = [y[:, None], abs(y[:, None]), abs(x), np.array(0.3, grey.dtype)]
    return np.stack(np.broadcast_arrays(*colour, *map(abs, changes), *place), 1).reshape(n, 17, -1)


def log_moments(measures: np.ndarray) -> np.ndarray:
    """What goes with what: the matrix logarithm of the mean products of the measures."""
    moments = measures @ measures.mT / measures.shape[2]
    eigenvalues, Q = np.linalg.eigh(moments.astype(float))
    logarithm = (Q * np.log(eigenvalues.clip(0) + 1e-5)[:, None]) @ Q.mT
    i, j = np.triu_indices(len(Q[0]))
    return logarithm[:, i, j] * np.where(i == j, 1, np.sqrt(2))  # each pair stands for two
