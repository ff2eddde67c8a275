"""The variational, contrastive and top-k models, each beside the same network in PyTorch.

PyTorch gets fused Adam, centred inputs, our falling learning rate and the best of three rates. We
keep our default rate, and take the fewest epochs that reach its result on held-out images.
"""

import copy
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from torch.optim.lr_scheduler import LambdaLR

import mossae_lab as ml
from benchmarks.harness import race
from mossae_lab.maths.augmentations import KNOTS, augment
from mossae_lab.maths.contrastive import info_nce
from mossae_lab.maths.optimisers import rate_factor

RATES = (0.002, 0.005, 0.01)
EPOCHS, BATCH = 10, 128


def train(parameters, loss_of, X, rate, epochs=EPOCHS, batch=BATCH, after_step=lambda: None):
    adam, batches = torch.optim.Adam(parameters, lr=rate, fused=True), -(-len(X) // batch)
    fall = LambdaLR(adam, lambda t: rate_factor(t + 1, epochs * batches, anneal=True))
    for _ in range(epochs):
        for rows in torch.randperm(len(X)).tensor_split(batches):
            adam.zero_grad()
            loss_of(X.index_select(0, rows)).backward()
            adam.step()
            fall.step()
            after_step()


def chain(*sizes):
    layers = [part for shape in pairwise(sizes) for part in (nn.Linear(*shape), nn.ReLU(True))]
    return nn.Sequential(*layers[:-1])


def with_weights(model, data, mean, *chains):
    """Our estimator holding PyTorch's weights, so that one function scores both."""
    model.fit_steps(data)
    layers = [layer for each in chains for layer in each[::2]]
    model.coefs_ = [layer.weight.detach().numpy().T for layer in layers]
    model.intercepts_ = [layer.bias.detach().numpy() for layer in layers]
    model.intercepts_[0] = model.intercepts_[0] - mean.numpy().ravel() @ model.coefs_[0]
    return model


def torch_variational(data, rate):
    torch.manual_seed(0)
    model, X = ml.VariationalAutoencoder(), torch.from_numpy(data)
    sizes, k, mean = [X.shape[1], *model.layer_sizes], model.n_hidden, X.mean(0)
    encoder, decoder = chain(*sizes, 2 * k), chain(k, *sizes[::-1])

    def loss_of(x):
        mu, log_var = encoder(x - mean).chunk(2, dim=1)
        z = decoder(mu + (log_var / 2).exp() * torch.randn_like(mu))
        kl = (mu**2 + log_var.exp() - 1 - log_var).sum() / 2
        return (F.binary_cross_entropy_with_logits(z, x, reduction="sum") + kl) / len(x)

    train([*encoder.parameters(), *decoder.parameters()], loss_of, X, rate)
    return with_weights(model, data[:2], mean, encoder, decoder)


def torch_views(images, most):
    """``maths.augmentations.augment``, for square grey images (n, 1, side, side)."""
    n, side = len(images), images.shape[-1]

    def draw(limit, *shape):
        return torch.empty(n, *shape).uniform_(-limit, limit)

    angle, slant = draw(most.rotation).deg2rad(), draw(most.shear)
    tall, wide, unit = 1 + draw(most.zoom), 1 + draw(most.zoom), 2 * side / (side - 1)
    cos, sin = angle.cos(), angle.sin()
    to_x = [wide * cos, tall * (sin + slant), unit * draw(most.shift)]
    to_y = [-wide * sin, tall * cos, unit * draw(most.shift)]
    grid = F.affine_grid(torch.stack(to_x + to_y, 1).view(n, 2, 3), images.shape, True)
    knots = unit * draw(most.elastic, 2, KNOTS, KNOTS)
    grid += F.interpolate(knots, side, mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
    views = F.grid_sample(images, grid, padding_mode="border", align_corners=True)
    return views * (1 + draw(most.brightness, 1, 1, 1))


def torch_contrastive(images, rate):
    torch.manual_seed(0)
    model, X = ml.ContrastiveEncoder(), torch.from_numpy(images)[:, None] / 255
    net, most, mean = chain(X[0].numel(), *model.layer_sizes), model.augmentations(), X.mean(0)

    def loss_of(x):
        u = F.normalize(net((torch_views(torch.cat([x, x]), most) - mean).flatten(1)))
        similarity = (u @ u.T / model.temperature).fill_diagonal_(-torch.inf)
        return F.cross_entropy(similarity, torch.arange(len(u)).roll(len(x)))

    train(net.parameters(), loss_of, X, rate)
    return with_weights(model, images[:2], mean, net)


def held_out_info_nce(images, model):
    rng, partner = np.random.default_rng(0), np.roll(np.arange(2 * BATCH), BATCH)
    losses = []
    for batch in np.split(images[: len(images) // BATCH * BATCH] / 255, len(images) // BATCH):
        h = augment(np.vstack([batch, batch]), model.augmentations(), rng).reshape(2 * BATCH, -1)
        for W, b in zip(model.coefs_, model.intercepts_, strict=True):
            z = h @ W + b
            h = z.clip(0)
        losses.append(info_nce(z, partner, model.temperature)[0])
    return np.mean(losses)


def race_to_the_result(work, kind, peer, data, loss):
    def ours(epochs):
        return kind(epochs=epochs, random_state=0).fit(data)

    def check(*models):
        mine, theirs = map(loss, models)
        assert mine <= theirs, (mine, theirs)
        return f"held-out J {mine:.3f} against {theirs:.3f}"

    target, rate = min((loss(peer(data, rate)), rate) for rate in RATES)
    epochs = next(n for n in range(EPOCHS // 3, 3 * EPOCHS) if loss(ours(n)) <= target)
    return race(
        f"{work}, to the peer's {EPOCHS}-epoch result, which we reach in {epochs}",
        lambda: ours(epochs),
        "PyTorch, fused Adam",
        lambda: peer(data, rate),
        check=check,
        goal=2,
    )


def torch_top_k(X, start, k, batch):
    """One epoch from our first weights. The decoder is an ``embedding_bag``."""
    torch.manual_seed(0)
    W, D, b = (torch.tensor(a, requires_grad=True) for a in (*start.coefs_, start.intercepts_[0]))
    X, mean = torch.from_numpy(X) / start.input_range_[1], torch.from_numpy(start.intercepts_[1])

    def loss_of(x):
        values, units = torch.addmm(b, x, W).topk(k, sorted=False)
        x_hat = F.embedding_bag(units, D, per_sample_weights=values.relu(), mode="sum") + mean
        return F.mse_loss(x_hat, x, reduction="sum") / (2 * len(x))

    @torch.no_grad()
    def unit_rows():
        D.div_(D.norm(dim=1, keepdim=True))

    train([W, D, b], loss_of, X, 0.005, 1, batch, unit_rows)
    start.coefs_, start.intercepts_[0] = (
        [W.detach().numpy(), D.detach().numpy()],
        b.detach().numpy(),
    )
    return start


def top_k_race(n_hidden, k=8, batch=1024, steps=20):
    """On rows that are each a sum of k of 1,000 random directions."""
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((1000, 384), np.float32)
    X = sum(directions[rng.integers(1000, size=steps * batch)] for _ in range(k))

    def model():
        settings = {"epochs": 1, "batch_size": batch, "learning_rate": 0.005, "random_state": 0}
        return ml.TopKAutoencoder(n_hidden, k, **settings)

    def check(*models):
        mine, theirs = (each.explained_variance(X[:2000]) for each in models)
        assert mine > theirs - 0.005, (mine, theirs)
        return f"{mine:.1%} of the variance against {theirs:.1%}"

    (start := model()).fit_steps(X)
    return race(
        f"Top-k autoencoder 384-{n_hidden:,}, k = {k}: {steps} steps of {batch:,} rows",
        lambda: model().fit(X),
        "PyTorch, `embedding_bag`, fused Adam",
        lambda: torch_top_k(X, copy.deepcopy(start), k, batch),
        check=check,
        goal=2,
    )


def rows(options):
    seen, unseen = ml.load_dataset("mnist-10k").split()
    yield race_to_the_result(
        "Variational autoencoder 784-192-128-5 on MNIST",
        ml.VariationalAutoencoder,
        torch_variational,
        seen.X,
        lambda model: -model.score(unseen.X),
    )
    small = unseen.resized(14).images
    yield race_to_the_result(
        "Contrastive encoder 196-256-128-32 on MNIST",
        ml.ContrastiveEncoder,
        torch_contrastive,
        seen.resized(14).images,
        lambda model: held_out_info_nce(small, model),
    )
    yield top_k_race(512)
    yield top_k_race(4096)
