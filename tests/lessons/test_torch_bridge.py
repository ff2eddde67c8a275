"""Lesson 15 shows its model in PyTorch, as text. This runs that text."""

import re

import nbformat
import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.course import find_lesson
from mossae_lab.experiments.probing import probe
from mossae_lab.maths.augmentations import augment
from mossae_lab.maths.contrastive import info_nce, unit_length

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def shown():
    text = "\n".join(cell.source for cell in nbformat.read(find_lesson("15"), 4).cells)
    (code,) = re.findall(r"```python\n(import torch\n.*?)```", text, re.S)
    small = ml.load_dataset("mnist-10k")[:4000].within(14)
    most, rng = ml.ContrastiveEncoder().augmentations(), np.random.default_rng(0)
    names = {"np": np, "augment": augment, "small": small, "most": most, "rng": rng}
    torch.manual_seed(0)
    exec(code.replace("steps=1000", "steps=200"), names)
    return names


def test_its_loss_and_gradient_are_the_packages(shown):
    h = torch.randn(10, 4, dtype=torch.float64, requires_grad=True)
    loss = shown["torch_info_nce"](h, 0.3)
    loss.backward()
    J, dJ_dh = info_nce(h.detach().numpy(), np.roll(np.arange(10), 5), 0.3)
    assert loss.item() == pytest.approx(J)
    np.testing.assert_allclose(h.grad, dJ_dh, atol=1e-9)


def test_its_features_beat_the_pixels(shown):
    X, y = shown["small"].X, shown["small"].y
    F = unit_length(shown["net"](torch.from_numpy(X)).detach().numpy())[0]
    ours, pixels = (probe(rows[::2], y[::2], rows[1::2], y[1::2]) for rows in (F, X))
    assert ours > pixels + 0.05
