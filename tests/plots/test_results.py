import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mossae_lab as ml

DATA = ml.load_dataset("digits").sample(40)


def test_curves_have_the_means_in_order_and_a_gap_for_a_failure():
    table = pd.DataFrame(
        {
            "dataset": "d",
            "m__beta": [1, 1, 0, 0] * 2,
            "m__f": ["<b>"] * 4 + [None] * 4,
            "accuracy": [0.9, 0.7, 0.5, 0.5, 0.3, np.nan, 0.2, 0.4],
        }
    ).astype({"m__f": object})
    chart = ml.sensitivity_curves(table, "m__beta")
    first, second = chart.data
    assert first.name == "f=&lt;b&gt;" and chart.layout.xaxis.ticktext == ("0", "1")
    np.testing.assert_allclose([first.y, second.y], [[50, 80], [30, np.nan]])
    np.testing.assert_allclose(first.error_y.array, [0, 200**0.5])
    with pytest.raises(ValueError, match="m__beta"):
        ml.sensitivity_curves(table, "beta")


def points(chart):
    rows = np.concatenate([trace.customdata for trace in chart.data])
    return np.concatenate([np.c_[trace.x, trace.y] for trace in chart.data])[np.argsort(rows)]


def test_a_map_shows_a_code_of_two_numbers_as_it_is():
    model = make_pipeline(PCA(2), SVC()).fit(DATA.X, DATA.y)
    np.testing.assert_allclose(points(ml.code_map(model, DATA)), model[0].transform(DATA.X))


@pytest.mark.parametrize(
    "model",
    [
        lambda: ml.MOSSAE((6, 4), epochs=1, finetune_epochs=0).fit(DATA.X),
        lambda: ml.ContrastiveEncoder((8, 4), epochs=1).fit(DATA.images),
        lambda: ml.ColorTextureFeatures(),
        lambda: DATA.X,
    ],
    ids=["rows", "images", "fixed", "codes"],
)
def test_any_model_has_a_map(model):
    assert np.ptp(points(ml.code_map(model(), DATA, "pca")), axis=0).all()


def test_tsne_copes_with_few_images_and_with_a_dead_code():
    assert points(ml.code_map(DATA.X[:8], DATA[:8])).shape == (8, 2)
    assert not points(ml.code_map(np.zeros((40, 5)), DATA)).any()


def test_a_map_takes_a_sets_name_and_explains_an_array():
    model, digits = PCA(2).fit(DATA.X), ml.load_dataset("digits")
    np.testing.assert_allclose(points(ml.code_map(model, "digits")), model.transform(digits.X))
    for arguments in [(DATA.X, DATA.y), (model, DATA.X)]:
        with pytest.raises(TypeError, match=r"ml.Dataset\(images, y\)"):
            ml.code_map(*arguments)
