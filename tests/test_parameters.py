import inspect

import pytest
from sklearn.base import BaseEstimator

import mossae_lab as ml

PUBLIC = [getattr(module, name) for module in (ml, ml.baselines) for name in module.__all__]
FLAGS = [
    (model, name)
    for model in PUBLIC
    if isinstance(model, type) and issubclass(model, BaseEstimator)
    for name, parameter in inspect.signature(model).parameters.items()
    if "bool" in str(parameter.annotation)
]


@pytest.mark.parametrize(("model", "name"), FLAGS)
@pytest.mark.parametrize("value", [(1, 1), "False"])
def test_a_flag_must_be_true_or_false(model, name, value):
    data = ml.load_dataset("digits")[:30]
    of_images = ("Image", "Patch", "Features", "SIFT", "Contrastive")
    takes_images = any(word in model.__name__ for word in of_images)
    with pytest.raises(ValueError, match=f"{name} must be True or False"):
        model(**{name: value}).fit(data.images if takes_images else data.X, data.y)
