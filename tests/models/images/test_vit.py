import shutil
import subprocess
import sys

import joblib
import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.models.images import vit, vit_weights
from mossae_lab.progress import reporting_to


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def images():
    return ml.load_dataset("clipart").sample(6).resized(56).images


@pytest.fixture
def batches(monkeypatch):
    """The shape of each batch of images that reaches the network."""
    seen, run = [], vit._run_batch
    monkeypatch.setattr(vit, "_run_batch", lambda *job: seen.append(job[1].shape) or run(*job))
    return seen


def test_tokens_and_attention_match_timms(images):
    timm, torch = pytest.importorskip("timm"), pytest.importorskip("torch")
    name = vit_weights.REPOSITORY.removeprefix("timm/")
    network = timm.create_model(name, pretrained=True, img_size=56).eval()
    mean, std = (torch.tensor(network.pretrained_cfg[key]) for key in ("mean", "std"))
    x, seen = ((torch.tensor(images) / 255 - mean) / std).permute(0, 3, 1, 2), []
    network.blocks[2].attn.fused_attn = False
    network.blocks[2].attn.attn_drop.register_forward_hook(lambda _, __, A: seen.append(A))
    ours = ml.ViTFeatures(size=56)
    with torch.inference_mode():
        published = network.forward_features(x)
        assert np.linalg.norm(ours.tokens(images) - published.numpy()) < 0.01 * published.norm()
        for block in network.blocks:  # the tanh form of GELU is the only difference
            block.mlp.act = torch.nn.GELU("tanh")
        last, (fourth,) = network.forward_intermediates(x, [3], norm=True)
    assert np.allclose(ours.patch_tokens(images, 4), fourth.permute(0, 2, 3, 1), atol=1e-3)
    assert np.allclose(ours.attention(images, 3), seen[1][:, :, 0, 5:].view(6, 6, 4, 4), atol=1e-4)
    assert np.allclose(ours.transform(images), torch.nn.functional.normalize(last[:, 0]), atol=1e-4)


def test_layers_are_joined_in_the_order_given(images):
    first, last, token = np.split(ml.ViTFeatures([0, 12, "class"], size=28).transform(images), 3, 1)
    assert np.allclose(token, ml.ViTFeatures(size=28).transform(images), atol=1e-5)
    assert np.allclose(first, ml.ViTFeatures(0, size=28).transform(images), atol=1e-5)
    assert np.allclose(np.linalg.norm(last, axis=1), 1) and not np.allclose(first, last, atol=0.01)


def test_photos_are_read_at_the_networks_size_once_even_if_moved(tmp_path, images, batches):
    (tmp_path / "a").mkdir()
    for i, image in enumerate(images[:2]):
        Image.fromarray(image).resize((300, 200)).save(tmp_path / "a" / f"{i}.jpg")
    features = ml.ViTFeatures().transform(tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert np.array_equal(ml.ViTFeatures().transform(tmp_path / "b"), features)
    ml.ViTFeatures((4, 8)).transform(tmp_path / "b")
    assert batches == [(2, 168, 168, 3)]
    Image.fromarray(images[2]).resize((300, 200)).save(tmp_path / "b" / "0.jpg")
    changed = ml.ViTFeatures().transform(tmp_path / "b")
    assert (changed != features).any(axis=1).tolist() == [True, False]


def test_a_large_picture_in_memory_keeps_its_detail(images, batches):
    ml.ViTFeatures().transform(Image.fromarray(images[0]).resize((500, 400)))
    assert batches[0][:3] == (1, 168, 168)


def test_an_interrupted_run_resumes(images, batches, monkeypatch):
    monkeypatch.setattr(vit, "_images_at_once", lambda: 2)

    def interrupt(description, fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), reporting_to(interrupt):
        ml.ViTFeatures(size=28).transform(images)
    assert len(batches) == 2
    resumed = ml.ViTFeatures(size=28).transform(images)
    assert len(batches) == 3
    assert np.allclose(resumed, ml.ViTFeatures(size=28, cache=False).transform(images))


def test_batches_go_to_a_dask_scheduler(images):
    distributed, model = pytest.importorskip("distributed"), ml.ViTFeatures(size=28, cache=False)
    options = {"processes": False, "n_workers": 1, "dashboard_address": None}
    options |= {"protocol": "tcp://", "host": "127.0.0.1"}
    with distributed.Client(**options) as client, joblib.parallel_config(backend="dask"):
        features = model.transform(images)
        assert client.cluster.scheduler.n_tasks > 0
    assert np.allclose(features, model.transform(images), atol=1e-5)


def test_offline_the_message_says_what_to_fetch_and_where_to_put_it(tmp_path, monkeypatch):
    real = vit_weights.weights_file()

    def unreachable(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(OSError, match="Fetch https://.*model.safetensors") as caught:
        vit_weights.weights_file()
    assert str(home := tmp_path / "cache" / "dinov2") in str(caught.value)
    shutil.copy(real, home / "model.safetensors")
    assert vit_weights.weights_file() == home / "model.safetensors"


def test_weights_come_from_a_named_folder(tmp_path, images):
    model, file = ml.ViTFeatures(size=28, folder=tmp_path), tmp_path / "model.safetensors"
    with pytest.raises(FileNotFoundError, match="no model.safetensors in"):
        model.transform(images)
    file.write_text("<html>Sign in</html>")
    with pytest.raises(ValueError, match="damaged"):
        model.transform(images)
    shutil.copy(vit_weights.weights_file(), file)
    assert np.allclose(model.transform(images), ml.ViTFeatures(size=28).transform(images))


@pytest.mark.parametrize("bad", [{"size": 100}, {"layers": 13}, {"layers": []}, {"layers": "cls"}])
def test_bad_settings_are_named(bad, images):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ml.ViTFeatures(**bad).transform(images)


def test_the_classifier_works_and_is_saved_without_torch_or_the_weights(tmp_path):
    script = """if True:
        import sys, os, mossae_lab as ml
        data = ml.load_dataset("digits")
        data = data[data.y < 2][:8]
        ml.save(ml.ImageClassifier("dino").fit(data[:4]), sys.argv[1])
        assert ml.load(sys.argv[1]).score(data[4:]) == 1
        assert os.path.getsize(sys.argv[1]) < 2e6 and "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.mossae"], check=True)
