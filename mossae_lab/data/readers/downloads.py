"""Public sets that download on first use."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mossae_lab.folders import cache_folder
from mossae_lab.progress import progress

_MNIST = "https://storage.googleapis.com/cvdf-datasets/mnist"
_FASHION = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com"
_CALTECH = "https://data.caltech.edu/records"

# Each set's addresses, with their checksums (SHA-256 unless marked).
DOWNLOADS = {
    "mnist": {
        f"{_MNIST}/train-images-idx3-ubyte.gz": (
            "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"
        ),
        f"{_MNIST}/train-labels-idx1-ubyte.gz": (
            "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"
        ),
        f"{_MNIST}/t10k-images-idx3-ubyte.gz": (
            "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"
        ),
        f"{_MNIST}/t10k-labels-idx1-ubyte.gz": (
            "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"
        ),
    },
    "fashion-mnist": {
        f"{_FASHION}/train-images-idx3-ubyte.gz": (
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"
        ),
        f"{_FASHION}/train-labels-idx1-ubyte.gz": (
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"
        ),
        f"{_FASHION}/t10k-images-idx3-ubyte.gz": (
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"
        ),
        f"{_FASHION}/t10k-labels-idx1-ubyte.gz": (
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"
        ),
    },
    "eurosat": {
        "https://zenodo.org/records/7711810/files/EuroSAT_RGB.zip?download=1": (
            "b4f5b234ecb7d7ff9c6cddb046543b4717c53fd6e9815be6c0e80cc614f51b90"
        )
    },
    "flowers": {
        "https://storage.googleapis.com/download.tensorflow.org/example_images/flower_photos.tgz": (
            "4c54ace7911aaffe13a365c34f650e71dd5bf1be0a58b464e5a7183e3e595d9c"
        )
    },
    "cub200": {
        f"{_CALTECH}/65de6-vp158/files/CUB_200_2011.tgz?download=1": (
            "md5:97eceeb196236b17998738112f37df78"
        )
    },
    "caltech256": {
        f"{_CALTECH}/nyy15-4j048/files/256_ObjectCategories.tar?download=1": (
            "md5:67b4f42ca05d46448c6bb8ecd2220f6d"
        )
    },
}

FASHION_CLASSES = (
    *("T-shirt", "trousers", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
)
BLOCK_BYTES = 2**18


def download(name: str) -> Path:
    """A public set's one file, or the folder of its several, fetched unless the cache has it."""
    import pooch
    from requests.exceptions import ChunkedEncodingError

    folder = cache_folder("downloads") / name
    for url, checksum in DOWNLOADS[name].items():
        file = folder / Path(urlsplit(url).path).name
        try:
            pooch.retrieve(url, checksum, file.name, folder, downloader=_fetch)
        except (OSError, ValueError) as error:  # the second: a wrong checksum
            is_damaged = isinstance(error, ValueError | ChunkedEncodingError)
            cause = "it arrived cut short or changed" if is_damaged else error
            raise ConnectionError(
                f"Cannot download {name!r} ({cause}). If you are offline, use a bundled set such "
                f"as 'fashion-10k', or fetch {url} elsewhere and save it as {file}."
            ) from error
    return file if len(DOWNLOADS[name]) == 1 else folder


def _fetch(url: str, target: str, _pooch: Any) -> None:
    """Pooch's own downloader has a bar that a lab can neither show nor cancel.

    requests brings its own certificates, which urllib lacks in python.org's build for macOS.
    """
    import requests

    headers = {"User-Agent": "mossae-lab", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=30) as response:
        response.raise_for_status()
        n_blocks = math.ceil(int(response.headers.get("Content-Length", 0)) / BLOCK_BYTES)
        with Path(target).open("wb") as file:
            file.writelines(progress(response.iter_content(BLOCK_BYTES), "Downloading", n_blocks))
