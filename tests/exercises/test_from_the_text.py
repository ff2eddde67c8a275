"""Second answers, written from each lesson's words alone: the checks must accept other routes."""

import math
from collections import Counter
from functools import reduce

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mossae_lab.maths.activations import sigmoid, softmax
from tests.exercises.test_every_exercise import EXERCISES


def through(x, layers):
    return reduce(lambda a, layer: sigmoid(a @ layer[0] + layer[1]), layers, x)


def penalty(h, rho, beta):
    terms = (rho * math.log(rho / q) + (1 - rho) * math.log((1 - rho) / (1 - q)) for q in h.mean(0))
    return beta * sum(terms)


def hidden_delta(h, delta2, W2, rho, beta):
    q = h.mean(0)
    return (delta2 @ W2.T + beta / len(h) * ((1 - rho) / (1 - q) - rho / q)) * h * (1 - h)


def out_of_fold(X, y, folds, fit_predict):
    return [fit_predict(X[folds != f], y[folds != f], X[[i]])[0] for i, f in enumerate(folds)]


def left_out_scores(K, T, C):
    """By the hat matrix, less each row's own share in its fitted scores."""
    hat = np.linalg.solve(K + np.eye(len(K)) / C, K)
    own = np.diag(hat)[:, None]
    return (hat @ T - own * T) / (1 - own)


def weighted_sums(image, kernel):
    p = len(kernel)
    rows, columns = (range(side - p + 1) for side in image.shape)
    return [[np.sum(image[i : i + p, j : j + p] * kernel) for j in columns] for i in rows]


def backpropagate(x, layers, error, push=lambda h: 0, lam=0):
    """By recursion, where the solutions loop. ``error(z)`` is δ at the output."""

    def from_layer(a, layers, first):
        (W, b), *rest = layers
        if rest:
            h = sigmoid(a @ W + b)
            dJ_dh, later = from_layer(h, rest, False)
            delta = (dJ_dh + (push(h) if first else 0)) * (h - h**2)
        else:
            delta, later = error(a @ W + b), []
        return delta @ W.T, [(a.T @ delta + lam * W, sum(delta)), *later]

    return from_layer(x, layers, True)[1]


def deep_gradients(x, layers, **terms):
    def error(z):
        return (sigmoid(z) - x) * sigmoid(z) * sigmoid(-z) / len(x)

    return backpropagate(x, layers, error, **terms)


def sparse_gradients(x, W1, b1, W2, b2, rho=0.5, beta=0, lam=0):
    def push(h):
        return beta * (h.mean(0) - rho) / (h.mean(0) * (1 - h.mean(0))) / len(h)

    first, second = deep_gradients(x, [(W1, b1), (W2, b2)], push=push, lam=lam)
    return *first, *second


def joint_gradients(X, y, W1, b1, W2, b2, lam):
    def error(z):
        return (softmax(z) - (y[:, None] == np.arange(len(b2))).astype(z.dtype)) / len(y)

    first, second = backpropagate(X, [(W1, b1), (W2, b2)], error, lam=lam)
    return *first, *second


def greedy(x, sizes, train):
    if not sizes:
        return []
    W1, b1, W2, b2 = train(x, sizes[0])
    return [(W1, b1), *greedy(through(x, [(W1, b1)]), sizes[1:], train), (W2, b2)]


def mixed_order(train_codes, codes, weights):
    logs = [[np.log(h + 1e-6) for h in part] for part in (train_codes, codes)]
    layers = zip(*logs, weights, strict=True)
    return np.column_stack([w * (h - t.mean(0)) / np.linalg.norm(t.std(0)) for t, h, w in layers])


def pseudo_labels(opinions, share):
    labels, doubtful = np.full(opinions.shape[1], -1), []
    for row, three in enumerate(opinions.transpose(1, 0, 2)):
        ((label, votes),) = Counter(three.argmax(axis=1)).most_common(1)
        if votes == 3:
            labels[row] = label
        elif votes == 2:
            doubtful.append((three[:, label].mean(), row, label))
    for _, row, label in sorted(doubtful, reverse=True)[: round(share * len(doubtful))]:
        labels[row] = label
    return labels


def error_signals(h, x_hat, x, W2):
    delta2 = (x_hat - x) * (x_hat - x_hat**2) / len(x)
    return np.where(h == 0, 0, delta2 @ W2.T), delta2


def code_gradients(dJ_dh, mu, s, epsilon, beta):
    n = len(mu)
    return dJ_dh + beta / n * mu, (dJ_dh * np.exp(s) ** 0.5 * epsilon + beta / n * np.expm1(s)) / 2


def partner_probabilities(u, tau):
    weights = np.exp((1 - cdist(u, u, "cosine")) / tau) * (1 - np.eye(len(u)))
    return weights / weights.sum(axis=1)[:, None]


def pair_gradient(u, p, partner, tau):
    n = len(u)
    return (p @ u + p.T @ u - 2 * u[partner]) / (n * tau)


def through_length(h, dJ_du):
    squares = np.vecdot(h, h)[:, None]
    return dJ_du / squares**0.5 - h * np.vecdot(h, dJ_du)[:, None] / squares**1.5


def top_k_gradients(x, h, D):
    e = (h @ D - x) / len(x)
    return x.T @ np.where(h > 0, e @ D.T, 0), (e.T @ h).T


def group_penalty(h):
    r = np.hypot(0.1, np.linalg.norm(h, axis=0) / len(h) ** 0.5)
    return sum(r), h / r / len(h)


ANSWERS = {
    "your_own_variant.swish_slope": lambda z: sigmoid(z) * (1 + z * sigmoid(-z)),
    "your_own_variant.log_penalty": lambda h: (
        np.log1p(h * h).sum(axis=1).mean(),
        2 / len(h) / (h + 1 / h),
    ),
    "your_own_variant.group_penalty": group_penalty,
    "repair.hide": lambda x, hidden, mean: x + hidden * (mean - x),
    "repair.error_signals": error_signals,
    "repair.auc": lambda odd, usual: np.mean(
        [(np.sign(a - b) + 1) / 2 for a in odd for b in usual]
    ),
    "variational.kl": lambda mu, s: np.mean([sum(row) / 2 for row in mu * mu + np.expm1(s) - s]),
    "variational.draw_code": lambda mu, s, epsilon: mu + np.sqrt(np.exp(s)) * epsilon,
    "variational.code_gradients": code_gradients,
    "contrastive.probabilities": partner_probabilities,
    "contrastive.pair_gradient": pair_gradient,
    "contrastive.through_length": through_length,
    "transformer.attend": lambda Q, K, V: [
        np.average(V, axis=0, weights=np.exp(K @ q / math.sqrt(len(q)))) for q in Q
    ],
    "transformer.keep_top": lambda z, k: z.clip(0) * (z >= np.partition(z, -k)[:, -k, None]),
    "transformer.gradients": top_k_gradients,
    "autoencoder.gradients": sparse_gradients,
    "sparse.gradients": sparse_gradients,
    "stacked.greedy": greedy,
    "stacked.deep_gradients": deep_gradients,
    "fusion.mixed_order": mixed_order,
    "saesr.joint_gradients": joint_gradients,
    "kernel_elm.gram_matrix": lambda A, B, gamma: np.exp(-gamma * cdist(A, B, "sqeuclidean")),
    "kernel_elm.coefficients": lambda K, T, C: C * np.linalg.inv(C * K + np.eye(len(T))) @ T,
    "cotraining.pseudo_labels": pseudo_labels,
    "start_here.to_rows": lambda images: np.array([image.ravel() / 255 for image in images]),
    "start_here.nearest_label": lambda x, X, y: y[np.linalg.norm(X - x, axis=1).argmin()],
    "autoencoder.rebuild": lambda x, W1, b1, W2, b2: through(x, [(W1, b1), (W2, b2)]),
    "autoencoder.loss": lambda x_hat, x: np.mean(np.linalg.norm(x_hat - x, axis=1) ** 2) / 2,
    "autoencoder.decoder_gradient": lambda x, h, out: h.T @ ((out - x) / len(x) * (out - out**2)),
    "autoencoder.encoder_gradient": lambda x, h, delta2, W2: x.T @ (delta2 @ W2.T * (h - h**2)),
    "sparse.penalty": penalty,
    "sparse.hidden_delta": hidden_delta,
    "sparse.count_dead": lambda h, threshold: sum(all(unit < threshold) for unit in h.T),
    "stacked.deepest_code": through,
    "stacked.decode": lambda code, decoders: through(code, decoders[::-1]),
    "stacked.keep_labels": lambda y, k: [c if sum(y[:i] == c) < k else -1 for i, c in enumerate(y)],
    "fusion.fuse": lambda codes, layers: np.concatenate([codes[i - 1] for i in layers], axis=1),
    "fusion.standardise": lambda train, test: (test - train.mean(0)) / train.var(0).sum() ** 0.5,
    "fusion.gaussian_kernel": lambda A, B, gamma: np.exp(-gamma * cdist(A, B) ** 2),
    "saesr.probabilities": lambda z: np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True)),
    "saesr.gradient": lambda X, y, W, b, lam: (
        X.T @ (softmax(X @ W + b) - np.eye(len(b))[y]) / len(X) + lam * W
    ),
    "saesr.out_of_fold": out_of_fold,
    "kernel_elm.output_weights": lambda H, T, C: (
        np.linalg.inv(H.T @ H + np.eye(H.shape[1]) / C) @ H.T @ T
    ),
    "kernel_elm.wavelet": lambda x, y, a: math.prod(
        math.cos(1.75 * u) * math.exp(-u * u / 2) for u in (x - y) / a
    ),
    "kernel_elm.left_out_scores": left_out_scores,
    "retrieval.root_histogram": lambda bins, n: [np.mean(bins == b) ** 0.5 for b in range(n)],
    "retrieval.nearest": lambda query, X, k: sorted(
        range(len(X)), key=lambda i: math.dist(X[i], query)
    )[:k],
    "retrieval.average_precision": lambda relevant: np.mean(
        [np.mean(relevant[: rank + 1]) for rank in np.flatnonzero(relevant)]
    ),
    "cotraining.agreed": lambda votes: [
        a if a in (b, c) else b if b == c else -1 for a, b, c in votes.T
    ],
    "cotraining.error_when_unanimous": lambda votes, truth: np.mean(
        [a != t for a, b, c, t in zip(*votes, truth, strict=True) if a == b == c]
    ),
    "cotraining.surest": lambda labels, sure, quota: [
        np.sum(sure[labels == c] > s) < quota for c, s in zip(labels, sure, strict=True)
    ],
    "patches.weighted_sums": weighted_sums,
    "patches.box_pool": lambda a, g: [
        [block.mean() ** 0.5 for block in np.hsplit(band, g)] for band in np.vsplit(a, g)
    ],
    "patches.fuse": lambda *layers: np.hstack([F / F.var(0).sum() ** 0.5 for F in layers]),
    "own_images.most_doubtful": lambda P: np.argmin([np.diff(sorted(p))[-1] for p in P]),
    "own_images.labels_needed": lambda p, width: next(
        n for n in range(1, 10**6) if 1.96 * math.sqrt(p * (1 - p) / n) <= width
    ),
    "own_images.balanced_accuracy": lambda y, guess: np.mean(
        [np.mean(guess[y == c] == c) for c in set(y)]
    ),
    "claims.standard_error": lambda ours, theirs, n_train, n_test: (
        np.std(ours - theirs, ddof=1) * math.sqrt(1 / len(ours) + n_test / n_train)
    ),
    "claims.judge": lambda low, high, least, most: (
        1 if least < low and high < most else -1 if high < least or low > most else 0
    ),
    "claims.honest_score": lambda validation, test: np.mean(
        [scores[choice.argmax()] for choice, scores in zip(validation, test, strict=True)]
    ),
}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_second_answer_passes(name):
    verdict = EXERCISES[name].check(ANSWERS[name])
    assert verdict.passed, verdict
