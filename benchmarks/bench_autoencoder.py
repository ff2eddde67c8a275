"""The sparse autoencoder beside PyTorch, and softmax regression beside scikit-learn."""

from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

import mossae_lab as ml
from benchmarks.harness import race, timed
from benchmarks.peers import on_its_best_threads, threads
from mossae_lab.maths.losses import cross_entropy, objective
from mossae_lab.maths.network import Network
from mossae_lab.maths.optimisers import rate_factor

RHO, BETA, LAMBDA, BATCH = 0.1, 3.0, 3e-3, 256
SHARED = Path(__file__).parents[2] / "shared" / "data"
RATES = (0.001, 0.003, 0.01, 0.03)


def pytorch(X, k, epochs, rate, helped=False):
    """``helped`` lends it our starting biases and a falling learning rate."""
    torch.manual_seed(0)
    X = torch.from_numpy(X)
    encoder, decoder = (nn.Linear(*s, dtype=X.dtype) for s in [(X.shape[1], k), (k, X.shape[1])])
    groups = [
        {"params": [encoder.weight, decoder.weight], "weight_decay": LAMBDA},
        {"params": [encoder.bias, decoder.bias]},
    ]
    adam = torch.optim.Adam(groups, lr=rate, fused=True)
    batches = -(-len(X) // BATCH)
    if helped:
        with torch.no_grad():
            encoder.bias[:] = torch.logit(torch.tensor(RHO)) - encoder.weight @ X.mean(0)
            decoder.bias[:] = torch.logit(X.mean(0), 1e-3) - RHO * decoder.weight.sum(1)
        fall = LambdaLR(adam, lambda t: rate_factor(t + 1, epochs * batches, anneal=True))
    for _ in range(epochs):
        for rows in torch.randperm(len(X)).tensor_split(batches):
            x = X.index_select(0, rows)
            h = torch.sigmoid(encoder(x))
            error = nn.functional.mse_loss(torch.sigmoid(decoder(h)), x, reduction="sum")
            mean = h.mean(0).clamp(1e-6, 1 - 1e-6)
            kl = RHO * torch.log(RHO / mean) + (1 - RHO) * torch.log((1 - RHO) / (1 - mean))
            adam.zero_grad()
            (error / (2 * len(x)) + BETA * kl.sum()).backward()
            adam.step()
            if helped:
                fall.step()
    W = [layer.weight.detach().numpy().T for layer in (encoder, decoder)]
    return W, [layer.bias.detach().numpy() for layer in (encoder, decoder)]


def ours(X, k, epochs, rate=None):
    model = ml.SparseAutoencoder(k, RHO, BETA, LAMBDA, epochs, BATCH, rate, random_state=0).fit(X)
    return model.coefs_, model.intercepts_


def J(X, weights):
    net = Network.of(*weights, ["sigmoid"] * 2)
    return objective(net, X[:10_000], X[:10_000], rho=RHO, beta=BETA, lam=LAMBDA)[0].total


def autoencoder_race(work, X, k, our_run, their_run, goal):
    def check(*results):
        mine, theirs = (J(X, weights) for weights in results)
        assert mine <= theirs, (mine, theirs)
        return f"J {mine:.2f} against {theirs:.2f}"

    return race(
        f"Sparse autoencoder {X.shape[1]}-{k}, {len(X):,} rows, {X.dtype}: {work}",
        lambda: ours(X, k, *our_run),
        "PyTorch, fused Adam",
        lambda: pytorch(X, k, *their_run),
        check=check,
        goal=goal,
        repeats=5,
    )


def race_to_the_objective(X, helped):
    """The peer gets the best of four rates. We win by centring, a better algorithm."""
    reached = {rate: J(X, pytorch(X, 196, 20, rate, helped)) for rate in RATES}
    best = min(reached, key=reached.get)
    plans = ((epochs, rate) for epochs in range(1, 41) for rate in RATES[2:])
    plan = next(plan for plan in plans if J(X, ours(X, 196, *plan)) <= reached[best])
    work = f"to the peer's 20-epoch objective, which we reach in {plan[0]}"
    work += ", when it is lent our starting biases and annealing" * helped
    return autoencoder_race(work, X, 196, plan, (20, best, helped), None if helped else 10)


def softmax_race(name, X, y, lam=1e-3):
    def loss(model):
        z = X.astype(float) @ model.coef_.T + model.intercept_
        return cross_entropy(z, y)[0] + lam / 2 * np.square(model.coef_).sum()

    def check(*models):
        mine, theirs = map(loss, models)
        assert mine <= theirs * (1 + 1e-5), (mine, theirs)
        return f"J {mine:.5f} against {theirs:.5f}"

    peer = LogisticRegression(C=1 / (len(X) * lam), max_iter=5000)
    return race(
        f"Softmax regression, {name}, {len(X):,}×{X.shape[1]}",
        lambda: ml.SoftmaxRegression(lam).fit(X, y),
        "`LogisticRegression`, on its best number of threads",
        on_its_best_threads(peer, X, y),
        check=check,
        goal=2,
    )


def rows(options):
    mnist, fashion = (ml.load_dataset(name).split()[0] for name in ("mnist-10k", "fashion-10k"))
    digits = ml.load_dataset("digits")
    X = mnist.X
    best = 0.01
    yield autoencoder_race("5 epochs", X, 196, (5,), (5, best), 2)
    with threads(1):
        yield autoencoder_race("5 epochs on one thread", X, 196, (5,), (5, best), 2)
    yield race_to_the_objective(X, helped=False)
    yield race_to_the_objective(X, helped=True)
    for name, data in {"digits": digits, "MNIST": mnist, "Fashion": fashion}.items():
        yield softmax_race(name, data.X, data.y)

    if (SHARED / "mnist").is_dir():
        train, test = ml.load_dataset(SHARED / "mnist").split()
        model = ml.StackedAutoencoderClassifier((200, 200), random_state=0)
        took = timed(lambda: model.fit(train.X, train.y))[0]
        yield (
            f"`StackedAutoencoderClassifier((200, 200))` fits all of MNIST in {took:.0f} s, and "
            f"scores {model.score(test.X, test.y):.2%}."
        )
