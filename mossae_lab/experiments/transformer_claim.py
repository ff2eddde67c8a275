"""MOSSAE's question, put to a transformer: do several layers together beat the last one?"""

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from mossae_lab.experiments.claim import Claim, Experiment
from mossae_lab.experiments.method import Method
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.images.vit_weights import WIDTH

FUSED = (4, 8, "class")


def on_layers(chosen: tuple, layers: tuple) -> Method:
    """A kernel ELM on the ``chosen`` parts of ``ViTFeatures(layers)``, each standardised."""
    standardise = make_pipeline(StandardScaler(with_std=False), Normalizer())
    columns = [WIDTH * layers.index(layer) + np.arange(WIDTH) for layer in chosen]
    joined = make_column_transformer(*[(standardise, part) for part in columns])
    return Method(KernelELM(C=100.0), joined, unlabelled="features")


def fusion_claim(layers: tuple = FUSED) -> Claim:
    """The claim, to be tested on pairs (``ViTFeatures(layers).transform(data)``, ``data.y``)."""
    methods = {"fused": on_layers(FUSED, layers), "class token": on_layers(("class",), layers)}
    return Claim(
        "With five labels a class, layers 4 and 8 joined to the class token beat it alone.",
        Experiment(methods, options={"labels_per_class": 5}),
    )
