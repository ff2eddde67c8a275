"""What our estimators race against, where no library has it ready."""

import copy
import warnings
from contextlib import contextmanager
from functools import partial
from unittest import mock

import numpy as np
import torch
from sklearn.base import clone
from threadpoolctl import threadpool_limits
from torch.nn import functional as F

from benchmarks.harness import timed
from mossae_lab.experiments.cotraining import OnView
from mossae_lab.maths.losses import Loss, squared_error
from mossae_lab.maths.optimisers import rate_factor
from mossae_lab.maths.patches import pooling_weights
from mossae_lab.models.networks import training


@contextmanager
def threads(count):
    before = torch.get_num_threads()
    with threadpool_limits(count):
        torch.set_num_threads(count)
        yield
    torch.set_num_threads(before)


def on_its_best_threads(model, X, y):
    """A call that fits a ``LogisticRegression``, which is often faster on one thread."""

    def fit(count, **settings):
        with threadpool_limits(count), warnings.catch_warnings(action="ignore"):
            return clone(model).set_params(**settings).fit(X, y)

    best = min((1, None), key=lambda count: timed(partial(fit, count, max_iter=20))[0])
    return partial(fit, best)


def torch_layers(x, W, b, activations):
    layers = []
    for weights, bias, name in zip(W, b, activations, strict=True):
        x = torch.addmm(torch.as_tensor(bias), x, torch.as_tensor(weights))
        layers.append(x := x.sigmoid_() if name == "sigmoid" else x)
    return layers


@torch.inference_mode()
def torch_codes(model, X, activations, input_range):
    """The fitted model's own layers, as far as ``activations`` go."""
    (low, high), x, depth = input_range, torch.from_numpy(X), len(activations)
    x = x if (low, high) == (0, 1) else (x - low).div_(high - low)
    return torch_layers(x, model.coefs_[:depth], model.intercepts_[:depth], activations)


def _torch_batches(net, task, stage, batches, total):
    plan, X, mean = stage(), torch.from_numpy(task.X), torch.from_numpy(task.mean)
    rho, lam = plan.sparsity_target, plan.weight_decay
    beta = plan.sparsity_weight if plan.penalty else 0
    default = plan.rate_scale * training.default_rate(task.X, plan.solver)
    W, b = ([torch.from_numpy(a).requires_grad_() for a in part] for part in (net.W, net.b))
    groups = [{"params": W, "weight_decay": lam}, {"params": b}]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    if plan.solver == "sgd":
        optimiser = torch.optim.SGD(groups, momentum=0.9, fused=True)
    epochs = (torch.randperm(len(X)).tensor_split(batches) for _ in range(total))
    for t, rows in enumerate((rows for epoch in epochs for rows in epoch), 1):
        x = X.index_select(0, rows)
        target = x if task.target is None else torch.from_numpy(task.target)[rows]
        if plan.noise:
            x = F.dropout(x - mean, plan.noise).add_(mean)
        layers = torch_layers(x, W, b, net.activations)
        if task.misfit is squared_error:
            loss = F.mse_loss(layers[-1], target, reduction="sum") / (2 * len(x))
        else:
            loss = F.cross_entropy(layers[-1], target)
        if beta:
            q = layers[0].mean(0).clamp(1e-6, 1 - 1e-6)
            loss += beta * (rho * (rho / q).log() + (1 - rho) * ((1 - rho) / (1 - q)).log()).sum()
        for group in optimiser.param_groups:
            group["lr"] = (plan.learning_rate or default) * rate_factor(t, total, plan.anneal)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield Loss(loss.item(), 0.0, 0.0)


def fit_by_torch(model, *data):
    """The same stages, first weights and steps, with PyTorch's autograd and fused optimisers."""
    torch.manual_seed(0)
    with mock.patch.object(training, "mini_batches", _torch_batches):
        return model.fit(*data)


@torch.inference_mode()
def torch_patch_features(model, images):
    """A one-layer ``PatchAutoencoder`` as convolutions, in batches that fit the cache."""
    filters, floor = torch.from_numpy(model.filters_[0]), model.contrast_floors_[0]
    filters = (filters - filters.mean((0, 1, 2))).permute(3, 2, 0, 1)
    box = torch.full((1, *filters.shape[1:]), 1 / filters[0].numel())
    sides = zip(images.shape[1:3], model._grid(0), strict=True)
    down, across = (torch.from_numpy(pooling_weights(*pair)) for pair in sides)
    bias, rows = torch.from_numpy(model.biases_[0])[:, None, None], []
    for batch in torch.from_numpy(images).split(max(2**15 // images.shape[1] ** 2, 1)):
        x = batch.reshape(*batch.shape[:3], -1).permute(0, 3, 1, 2) / 255
        x = F.pad(x, (1, 1, 1, 1), mode="replicate")
        spread = (F.conv2d(x * x, box) - F.conv2d(x, box) ** 2).clamp_(0).add_(floor**2).sqrt_()
        maps = F.conv2d(x, filters).div_(spread).add_(bias).sigmoid_()
        rows.append(torch.einsum("nkhw,ih,jw->nijk", maps, down, across).sqrt_().flatten(1))
    return torch.cat(rows).mul_(model.scales_[0]).numpy()


def torch_wavelet(X, scale):
    """The formula in blocks that fit the cache, with the Gaussian factor as a matrix product."""
    U, rows, columns = torch.from_numpy(X) / scale, 32, 2**15 // X.shape[1]
    gram, U = torch.exp(-(torch.cdist(U, U) ** 2) / 2), 1.75 * U
    for i in range(0, len(U), rows):
        for j in range(0, len(U), columns):
            gaps = U[i : i + rows, None] - U[None, j : j + columns]
            gram[i : i + rows, j : j + columns] *= gaps.cos_().prod(dim=2)
    return gram.numpy()


def hpelm_fit(X, y, n_hidden, seed=0):
    with warnings.catch_warnings(action="ignore"):
        import hpelm

    np.random.seed(seed)  # noqa: NPY002
    T = np.eye(y.max() + 1, dtype=X.dtype)[y]
    elm = hpelm.ELM(X.shape[1], T.shape[1], batch=10_000, precision=X.dtype.type, norm=1)
    elm.add_neurons(n_hidden, "tanh")
    elm.train(X, T, "c")
    return elm


def tri_training(columns, head, seed=None):
    from sslearn.wrapper import TriTraining

    class Cloneable(TriTraining):
        def __sklearn_clone__(self):  # sslearn's constructor alters its arguments
            return copy.deepcopy(self)

    return Cloneable([OnView(head, view) for view in columns], random_state=seed)
