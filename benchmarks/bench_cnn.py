"""Our wrappers of a pretrained ResNet beside plain loops over timm's, on 80×80 colour crops."""

from functools import partial

import timm
import torch
from torch.nn import functional as F

import mossae_lab as ml
from benchmarks.harness import as_accurate, race, same
from benchmarks.inputs import crops
from mossae_lab.models.images.cnn import NETWORKS


def inputs(network, images):
    mean, std = (torch.tensor(network.pretrained_cfg[name]) for name in ("mean", "std"))
    return ((torch.from_numpy(images) / 255 - mean) / std).permute(0, 3, 1, 2)


def resnet(n_classes):
    network = timm.create_model(NETWORKS["resnet"], pretrained=True, num_classes=n_classes)
    return network.eval().to(memory_format=torch.channels_last)


@torch.inference_mode()
def outputs(network, images):
    return torch.cat([network(x) for x in inputs(network, images).split(32)])


def fine_tuned_answers(train, test):
    torch.manual_seed(0)
    network, y = resnet(len(train.class_names)), torch.from_numpy(train.y)
    adam, x = (
        torch.optim.AdamW(network.parameters(), 1e-4, fused=True),
        inputs(network, train.images),
    )
    for rows in torch.randperm(len(y)).split(16):
        adam.zero_grad()
        F.cross_entropy(network(x[rows]), y[rows]).backward()
        adam.step()
    return outputs(network, test.images).argmax(1).numpy()


def rows(options):
    train, test = (part[:200].resized(80) for part in crops(200, 12_288))
    network = resnet(0)
    yield race(
        "`CNNFeatures`, 200 images, with no cache",
        partial(ml.CNNFeatures(device="cpu", cache=False).transform, test.images),
        "timm",
        lambda: F.normalize(outputs(network, test.images)).numpy(),
        check=partial(same, 1e-4),
    )
    model = ml.CNNClassifier(epochs=1, device="cpu", random_state=0)
    yield race(
        "`CNNClassifier`, one epoch of 200 images, and predict 200",
        lambda: model.fit(train.images, train.y).predict(test.images),
        "timm, fused AdamW",
        partial(fine_tuned_answers, train, test),
        check=partial(as_accurate, test.y),
    )
