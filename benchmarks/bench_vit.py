"""DINOv2 in NumPy beside timm's, and the audit of given features beside cleanlab's."""

from functools import partial

import numpy as np
import timm
import torch
from sklearn.preprocessing import normalize

import mossae_lab as ml
from benchmarks.audit_trials import cleanlab_audit
from benchmarks.bench_cnn import outputs
from benchmarks.harness import race, same
from mossae_lab.models.gradient_features import HOGFeatures
from mossae_lab.models.images.audit import audit_features
from mossae_lab.models.images.vit import SIDE
from mossae_lab.models.images.vit_weights import REPOSITORY

FLIPS = 500


def flips_found(ours, theirs):
    mine, peer = (np.sum(np.argsort(-doubt)[:FLIPS] < FLIPS) for doubt in (ours, theirs))
    verdict = "fewer" if mine < peer else "as many"
    return f"finds {verdict}: {mine} against {peer} of {FLIPS} flipped labels"


def features_row():
    images = ml.load_dataset("clipart").sample(64).resized(SIDE).images
    network = timm.create_model(REPOSITORY.removeprefix("timm/"), pretrained=True, img_size=SIDE)
    ours = ml.ViTFeatures(cache=False)
    ours.transform(images[:1])  # so that both have their weights loaded
    return race(
        f"`ViTFeatures`, 64 images of {SIDE}×{SIDE}, with no cache",
        partial(ours.transform, images),
        "timm",
        lambda: torch.nn.functional.normalize(outputs(network.eval(), images)).numpy(),
        check=partial(same, 3e-3),
        goal=2,
    )


def audit_row():
    data = ml.load_dataset("fashion-10k").split()[0]
    features, y = normalize(HOGFeatures().fit_transform(data.images)), data.y.copy()
    y[:FLIPS] = (y[:FLIPS] + np.random.default_rng(0).integers(1, 10, FLIPS)) % 10
    data = data.labelled(y)
    return race(
        f"Auditing 10,000 images of 28×28, given {features.shape[1]} features",
        lambda: audit_features(data, features)["label_doubt"].to_numpy(),
        "cleanlab",
        lambda: cleanlab_audit(features, y)[0],
        check=flips_found,
        goal=5,
    )


def rows(options):
    yield features_row()
    yield audit_row()
