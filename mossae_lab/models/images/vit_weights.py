"""DINOv2's weights: where they come from, and the form in which the forward pass takes them."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from mossae_lab.folders import cache_folder
from mossae_lab.maths.transformer import PATCH_SIDE, Block, Dense, Transformer

REPOSITORY = "timm/vit_small_patch14_reg4_dinov2.lvd142m"
REVISION = "c04b5193082a8d5b0c4856c7937384a48136c5de"
FILE = "model.safetensors"
ADDRESS = f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE}"
DEPTH, WIDTH, TRAINED_GRID = 12, 384, 37

Folder = str | PathLike[str] | None


def weights_file(folder: Folder = None) -> Path:
    """The file in ``folder``; by default one put in the cache by hand, or else the hub's."""
    home = cache_folder("dinov2") if folder is None else Path(folder).expanduser()
    if (home / FILE).is_file():
        return home / FILE
    remedy = f"Fetch {ADDRESS} (88 MB) and put it in {home}."
    if folder is not None:
        raise FileNotFoundError(f"There is no {FILE} in {home}. {remedy}")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    except Exception as error:  # the hub's client and its transports raise many kinds
        raise OSError(f"DINOv2's weights could not be downloaded. {remedy}") from error


def weights_name(folder: Folder) -> str:
    """What tells these weights from any others, for the cache of features."""
    if folder is None:
        return f"DINOv2 {REVISION[:8]}"
    status = weights_file(folder).stat()
    return f"DINOv2 {status.st_size} {status.st_mtime_ns}"


def load_network(folder: Folder, side: int) -> Transformer:
    """The network for images of ``side`` × ``side`` pixels."""
    return _load(None if folder is None else Path(folder), side, weights_name(folder))


@lru_cache(maxsize=2)
def _load(folder: Path | None, side: int, name: str) -> Transformer:
    """``name`` changes with the file, so that replaced weights are read again."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    path = weights_file(folder)
    try:
        return _from_timm(load_file(path), side // PATCH_SIDE)
    except (SafetensorError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or another network's. Fetch {ADDRESS}.") from error


def _from_timm(stored: dict[str, np.ndarray], grid: int) -> Transformer:
    def after_norm(layer: str, norm: str) -> Dense:
        # (x g + s) W + b = x (g W) + (s W + b)
        W, b = stored[f"{layer}.weight"].T, stored[f"{layer}.bias"]
        return Dense(stored[f"{norm}.weight"][:, None] * W, stored[f"{norm}.bias"] @ W + b)

    def scaled(layer: str, scale: str) -> Dense:
        # (x W + b) γ = x (W γ) + b γ
        gamma = stored[f"{scale}.gamma"]
        return Dense(stored[f"{layer}.weight"].T * gamma, stored[f"{layer}.bias"] * gamma)

    blocks = [
        Block(
            after_norm(f"{name}.attn.qkv", f"{name}.norm1"),
            scaled(f"{name}.attn.proj", f"{name}.ls1"),
            after_norm(f"{name}.mlp.fc1", f"{name}.norm2"),
            scaled(f"{name}.mlp.fc2", f"{name}.ls2"),
        )
        for name in (f"blocks.{i}" for i in range(DEPTH))
    ]
    filters = stored["patch_embed.proj.weight"].transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    return Transformer(
        Dense(filters, stored["patch_embed.proj.bias"]),
        _resized(stored["pos_embed"].reshape(TRAINED_GRID, TRAINED_GRID, WIDTH), grid),
        np.concatenate([stored["cls_token"][0], stored["reg_token"][0]]),
        blocks,
        stored["norm.weight"],
        stored["norm.bias"],
    )


def _resized(positions: np.ndarray, grid: int) -> np.ndarray:
    """The position embeddings for another number of patches, (grid², d)."""
    # Resizing is linear, so resizing an identity gives its matrix.
    identity = Image.fromarray(np.eye(TRAINED_GRID, dtype=np.float32))
    R = np.asarray(identity.resize((TRAINED_GRID, grid), Image.Resampling.BICUBIC))
    return np.einsum("ri,cj,ijd->rcd", R, R, positions, optimize=True).reshape(-1, WIDTH)
