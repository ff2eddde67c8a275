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

RHO, BATCH = 0.1, 256
STRONG, WEAK = (3.0, 3e-3), (1.0, 1e-4)  # β and λ
SHARED = Path(__file__).parents[2] / "shared" / "data"
RATES = (0.003, 0.01, 0.02, 0.05)


def pytorch(X, k, penalties, epochs, rate, helped=False):
    """``helped`` lends it our starting biases and a falling learning rate."""
    torch.manual_seed(0)
    X, (beta, lam) = torch.from_numpy(X), penalties
    encoder, decoder = (nn.Linear(*s, dtype=X.dtype) for s in [(X.shape[1], k), (k, X.shape[1])])
    groups = [
        {"params": [encoder.weight, decoder.weight], "weight_decay": lam},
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
            (error / (2 * len(x)) + beta * kl.sum()).backward()
            adam.step()
            if helped:
                fall.step()
    W = [layer.weight.detach().numpy().T for layer in (encoder, decoder)]
    return W, [layer.bias.detach().numpy() for layer in (encoder, decoder)]


def ours(X, k, penalties, epochs, rate=None):
    model = ml.SparseAutoencoder(k, RHO, *penalties, epochs, BATCH, rate, random_state=0).fit(X)
    return model.coefs_, model.intercepts_


def J(X, penalties, weights):
    beta, lam = penalties
    net = Network.of(*weights, ["sigmoid"] * 2)
    return objective(net, X[:10_000], X[:10_000], rho=RHO, beta=beta, lam=lam)[0].total


def autoencoder_race(work, X, k, penalties, our_run, their_run, goal):
    def check(*results):
        mine, theirs = (J(X, penalties, weights) for weights in results)
        assert mine <= theirs, (mine, theirs)
        return f"J {mine:.2f} against {theirs:.2f}"

    return race(
        f"Sparse autoencoder {X.shape[1]}-{k}, {len(X):,} rows, {X.dtype}: {work}",
        lambda: ours(X, k, penalties, *our_run),
        "PyTorch, fused Adam",
        lambda: pytorch(X, k, penalties, *their_run),
        check=check,
        goal=goal,
        repeats=5,
    )


def race_to_the_objective(X, penalties, helped):
    """Each side gets the best of the same rates. We win by centring, a better algorithm."""

    def reached(train, *plan):
        return J(X, penalties, train(X, 196, penalties, *plan))

    target, best = min((reached(pytorch, 20, rate, helped), rate) for rate in RATES)
    plans = ((epochs, rate) for epochs in range(1, 41) for rate in RATES[1:])
    plan = next(plan for plan in plans if reached(ours, *plan) <= target)
    work = "β {:g}, λ {:g}, ".format(*penalties)
    work += f"to the peer's 20-epoch objective, which we reach in {plan[0]}"
    if helped:
        work += ", when it is lent our starting biases and annealing"
    goal = None if helped else 10
    return autoencoder_race(work, X, 196, penalties, plan, (20, best, helped), goal)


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
        goal=3,
    )


def rows(options):
    mnist, fashion = (ml.load_dataset(name).split()[0] for name in ("mnist-10k", "fashion-10k"))
    digits = ml.load_dataset("digits")
    X = mnist.X
    best = 0.01
    yield autoencoder_race("5 epochs", X, 196, STRONG, (5,), (5, best), 2)
    with threads(1):
        yield autoencoder_race("5 epochs on one thread", X, 196, STRONG, (5,), (5, best), 2)
    yield race_to_the_objective(X, STRONG, helped=False)
    yield race_to_the_objective(X, WEAK, helped=False)
    yield race_to_the_objective(X, STRONG, helped=True)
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
