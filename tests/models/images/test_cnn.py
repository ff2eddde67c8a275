import sys

import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.models.images import cnn
from mossae_lab.models.images.embedding_cache import cached_rows, digests


@pytest.fixture(scope="module")
def drawings():
    """Eight drawings each of two classes."""
    pytest.importorskip("timm")
    data = ml.load_dataset("clipart")
    return data[np.r_[np.flatnonzero(data.y == 0)[:8], np.flatnonzero(data.y == 4)[:8]]]


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    cnn._network.cache_clear()
    images = np.zeros((2, 8, 8))
    with pytest.raises(ImportError, match="pip install timm torch"):
        ml.CNNFeatures(cache=False).transform(images)
    with pytest.raises(ImportError, match="pip install timm torch"):
        ml.CNNClassifier().fit(images, [0, 1])


def test_the_cache_computes_each_row_once_and_resumes():
    asked = []

    def rows(keys, cache=True):
        def embed(places):
            if len(asked) == 4:
                asked.append("!")
                raise KeyboardInterrupt
            asked.extend(keys[i] for i in places)
            return np.array([[keys[i]] for i in places], np.float32)

        return cached_rows([*keys], embed, "test", 2, cache).ravel().tolist()

    with pytest.raises(KeyboardInterrupt):
        rows("012345")
    assert rows("50543") == [5, 0, 5, 4, 3] and rows("0", cache=False) == [0]
    assert "".join(asked) == "0123!540"
    assert digests(np.zeros((1, 2, 2))) != digests(np.zeros((1, 1, 4)))


def test_the_hubs_names_and_a_local_folder_give_the_same_network(drawings, tmp_path):
    from timm import create_model
    from timm.models._hub import save_for_hf

    save_for_hf(
        create_model("resnet18.a1_in1k", pretrained=True), tmp_path, safe_serialization=True
    )
    hub_name = "timm/resnet18.a1_in1k"
    names = ["resnet", hub_name, f"hf-hub:{hub_name}", f"local-dir:{tmp_path}"]
    usual, *others = (ml.CNNFeatures(n, device="cpu").transform(drawings[:1]) for n in names)
    assert np.allclose(others, usual, atol=1e-6)


@pytest.mark.parametrize("name", cnn.NETWORKS)
def test_features_match_timms_own_preprocessing(drawings, name):
    import timm
    import torch
    from PIL import Image

    network = cnn._network(name, True, "cpu")
    config = timm.data.resolve_model_data_config(network)
    config |= {"input_size": (3, 96, 96), "crop_pct": 1.0}
    batch = [timm.data.create_transform(**config)(Image.fromarray(i)) for i in drawings.images[:3]]
    with torch.no_grad():
        pooled = network.forward_features(torch.stack(batch)).mean(dim=(2, 3))
    features = ml.CNNFeatures(name, device="cpu").fit_transform(drawings.images[:3])
    assert features == pytest.approx(torch.nn.functional.normalize(pooled).numpy(), abs=1e-4)


def test_grey_small_and_float_images(drawings):
    grey = drawings.resized((20, 30), color=False).images[:2]
    features = ml.CNNFeatures("inception", device="cpu", cache=False)
    as_colour = np.repeat(grey[..., None], 3, axis=3) / 255
    assert features.transform(grey) == pytest.approx(features.transform(as_colour), abs=1e-5)


def test_bad_names_and_sizes(drawings):
    with pytest.raises(ValueError, match="no model named 'googlenet'"):
        ml.CNNFeatures("googlenet").transform(drawings.images)
    with pytest.raises(ValueError, match="75 or more"):
        ml.CNNFeatures("inception", size=64).transform(drawings.images)


def test_one_round_of_co_training_changes_all_three_networks(drawings):
    before = ml.CNNFeatures(size=80, device="cpu", cache=False).transform(drawings.images[:1])
    few = np.where(np.arange(16) % 8 < 2, drawings.labels, None)
    heads = [ml.CNNClassifier(name, size=80, epochs=1, device="cpu") for name in cnn.NETWORKS]
    model = ml.CoTrainingClassifier(heads, rule="paper", max_rounds=1, random_state=0)
    model.fit(drawings.images, few)
    assert len(model.history_) >= 6
    for first, last in zip(model.first_estimators_, model.estimators_, strict=True):
        pretrained = cnn._network(first.model, True, "cpu").named_parameters()
        for name, weight in pretrained:
            if weight.ndim == 4:  # every convolution, down to the first
                assert (first.weights_[name] != weight.detach().numpy()).any()
                assert (last.weights_[name] != first.weights_[name]).any()
    assert model.score(drawings.images, drawings.labels) > 0.8
    after = ml.CNNFeatures(size=80, device="cpu", cache=False).transform(drawings.images[:1])
    assert (before == after).all()


def test_a_fine_tuned_network_learns_repeats_and_is_saved(drawings, tmp_path):
    images, labels = drawings.images[5:11], ["a", "b", "c"] * 2
    parameters = {"size": 32, "epochs": 8, "learning_rate": 1e-4, "random_state": 0}
    model = ml.CNNClassifier(device="cpu", **parameters).fit(images, labels)
    assert model.loss_curve_[-1] < model.loss_curve_[0]
    ml.save(model, tmp_path / "model")
    for other in (
        ml.load(tmp_path / "model"),
        ml.CNNClassifier(device="cpu", **parameters).fit(images, labels),
    ):
        assert (other.predict_proba(images) == model.predict_proba(images)).all()
    with pytest.raises(ValueError, match="diverged with learning_rate=1000"):
        model.set_params(learning_rate=1000).fit(images, labels)
