import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from mossae_lab import ELMClassifier, KernelELM, load_dataset
from mossae_lab.kernels import multiscale_wavelet_kernel, wavelet_kernel

KERNELS = ["linear", "poly", "rbf", "wavelet", "multiscale_wavelet"]
X, y = make_blobs(40, 4, centers=3, cluster_std=5, random_state=0)
NEW = X[:10] + 1
T = np.eye(3)[y]
WEIGHTS = np.random.default_rng(0).uniform(0.2, 5, 40)
DIGITS, DIGIT = load_digits(return_X_y=True)


@parametrize_with_checks([KernelELM(), KernelELM("multiscale_wavelet"), KernelELM("linear")])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_matches_kernel_ridge(kernel):
    ours = KernelELM(kernel, C=5, gamma=0.01).fit(X, y, WEIGHTS)
    oracle = KernelRidge(alpha=1 / 5, kernel=kernel, gamma=0.01).fit(X, T, WEIGHTS)
    assert np.allclose(ours.decision_function(NEW), oracle.predict(NEW), 0, 1e-9)


@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("wavelet", lambda A: wavelet_kernel(A, X, 9)),
        ("multiscale_wavelet", lambda A: multiscale_wavelet_kernel(A, X, [9, 18, 36])),
    ],
)
def test_wavelets_match_kernel_ridge(name, kernel):
    expected = KernelRidge(alpha=1 / 5, kernel="precomputed").fit(kernel(X), T).predict(kernel(NEW))
    model = KernelELM(name, C=5, scale=9)
    assert np.allclose(model.fit(X, y).decision_function(NEW), expected, 0, 1e-10)
    precomputed = KernelELM("precomputed", C=5).fit(model.gram_matrix(X), y)
    assert np.allclose(precomputed.decision_function(kernel(NEW)), expected, 0, 1e-10)


def refitted(C, gamma, weights):
    oracle = KernelRidge(alpha=1 / C, kernel="rbf", gamma=gamma)
    others = ~np.eye(len(X), dtype=bool)
    return np.vstack([oracle.fit(X[o], T[o], weights[o]).predict(X[~o]) for o in others])


@pytest.mark.parametrize("weights", [np.ones(40), WEIGHTS])
def test_leave_one_out_matches_refitting_row_by_row(weights):
    model = KernelELM(C=[0.1, 3, 1000], gamma=[0.001, 0.01]).fit(X, y, weights)
    errors = {}
    for trial in model.leave_one_out_:
        scores = refitted(trial["C"], trial["gamma"], weights)
        error = np.average(((scores - T) ** 2).sum(axis=1), weights=weights)
        assert trial["squared_error"] == pytest.approx(error, rel=1e-8)
        assert trial["accuracy"] == pytest.approx(np.average(scores.argmax(1) == y, None, weights))
        errors[trial["C"], trial["gamma"]] = error
    assert len(errors) == 6
    assert (model.C_, model.gamma_) == min(errors, key=errors.get)
    expected = refitted(model.C_, model.gamma_, weights)[model.left_out_rows_]
    assert np.allclose(model.left_out_scores_, expected, 0, 1e-9)


@pytest.mark.parametrize(("dtype", "gamma"), [(np.float64, 0.15), (np.float32, 0.02)])
def test_a_very_narrow_kernel_is_left_out_as_a_nearest_neighbour(dtype, gamma):
    images, digit = DIGITS[:200].astype(dtype), DIGIT[:200]
    distances = np.linalg.norm(images[:, None] - images, axis=2) + np.diag([np.inf] * 200)
    expected = np.mean(digit[distances.argmin(axis=1)] == digit)
    model = KernelELM(C=[1, 100], gamma=gamma).fit(images, digit)
    final = np.mean(model.left_out_scores_.argmax(axis=1) == digit[model.left_out_rows_])
    for accuracy in (final, *(trial["accuracy"] for trial in model.leave_one_out_)):
        assert accuracy == pytest.approx(expected, abs=0.011)


def test_left_out_scores_of_a_large_fit_are_exact_and_span_sorted_classes():
    order = np.argsort(DIGIT[:1300])
    images, digit = DIGITS[order], DIGIT[order]
    model = KernelELM(C=10, gamma=1e-3).fit(images, digit)
    assert len(model.left_out_rows_) == 1000
    assert np.bincount(digit[model.left_out_rows_]).min() > 80
    others = np.arange(1300) != model.left_out_rows_[0]
    without = KernelELM(C=10, gamma=1e-3).fit(images[others], digit[others])
    assert np.allclose(without.class_scores(images[~others]), model.left_out_scores_[0])


@pytest.mark.parametrize("kernel", KERNELS)
def test_defaults_do_not_depend_on_the_units(kernel):
    scores = [KernelELM(kernel).fit(X * k, y).class_scores(NEW * k) for k in (1, 1000)]
    assert np.allclose(*scores, atol=1e-6)


def test_searching_the_scale_finds_fine_detail():
    points = np.random.default_rng(0).uniform(0, 5, (500, 2))
    square = points.astype(int).sum(axis=1) % 2
    plain, searched = (KernelELM("wavelet", scale=s).fit(points, square) for s in (None, "search"))
    assert searched.scale_ < plain.scale_
    assert searched.score(points + 0.01, square) > plain.score(points + 0.01, square) + 0.05


@pytest.mark.parametrize("n", [100, 1000])
def test_confidence_is_near_accuracy_on_new_rows(n):
    rows = np.random.default_rng(0).permutation(len(DIGITS))
    train, test = rows[:n], rows[n:]
    model = KernelELM().fit(DIGITS[train], DIGIT[train])
    confidence = model.predict_proba(DIGITS[test]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(DIGITS[test], DIGIT[test]), abs=0.05)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("C", [1e16, np.inf, [1e16, 1]])
def test_duplicates_and_a_huge_c_are_stable(kernel, dtype, C):
    points, blob = make_blobs(150, 2, centers=[[9, 0], [0, 9]], random_state=0)
    # Exact copies, copies within rounding, and a copy that disagrees about its label
    rows = np.vstack([points, points, points + 1e-9, points[:1]]).astype(dtype)
    model = KernelELM(kernel, C).fit(rows, np.r_[blob, blob, blob, 1 - blob[0]])
    assert np.abs(model.class_scores(rows)).max() < 2
    assert model.score(points[1:], blob[1:]) == 1


def test_one_shirt_and_one_t_shirt_support_little_confidence():
    fashion = load_dataset("fashion-10k")
    pairs = np.column_stack([np.flatnonzero(fashion.y == c)[:200] for c in (0, 6)])
    test, gaps = fashion[pairs[30:].ravel()], []
    for pair in pairs[:30]:
        model = KernelELM().fit(fashion[pair].X, [0, 6])
        gaps.append(model.predict_proba(test.X).max(axis=1).mean() - model.score(test.X, test.y))
    assert abs(np.mean(gaps)) < 0.1


@pytest.mark.parametrize(
    "model",
    [KernelELM(kernel) for kernel in KERNELS] + [ELMClassifier(k, random_state=0) for k in (2, 30)],
)
@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 1]])
def test_a_class_that_is_left_with_no_row_cannot_win(model, labels):
    model.fit([[-1, 0.1], [1, 0], [1.1, 0]][: len(labels)], labels)
    predicted = model.left_out_scores_[np.argsort(model.left_out_rows_)].argmax(axis=1)
    assert predicted.tolist() == {2: [1, 0], 3: [1, 1, 1]}[len(labels)]
    assert max(trial["accuracy"] for trial in model.leave_one_out_) == {2: 0, 3: 2 / 3}[len(labels)]


def test_a_matrix_that_is_no_kernels_is_refused():
    with pytest.raises(np.linalg.LinAlgError, match="negative eigenvalue"):
        KernelELM("precomputed", C=10).fit([[1.0, 3], [3, 1]], [0, 1])


def test_copies_do_not_vouch_for_each_other():
    noise = np.random.default_rng(0).normal(size=(100, 20))
    model = KernelELM().fit(np.vstack([noise, noise]), np.arange(200) % 2)
    assert max(trial["accuracy"] for trial in model.leave_one_out_) < 0.7


@pytest.mark.parametrize("kernel", KERNELS)
def test_one_image_a_class_and_blank_images(kernel):
    model = KernelELM(kernel).fit(DIGITS[:10], DIGIT[:10])
    assert model.score(DIGITS[:10], DIGIT[:10]) == 1
    assert model.predict_proba(DIGITS[:10]).max(axis=1).min() > 0.5
    blank = np.zeros((4, 5))
    assert np.allclose(KernelELM(kernel).fit(blank, [0, 0, 1, 1]).predict_proba(blank), 0.5)


@pytest.mark.parametrize("names", [["cat", "dog", "emu"], [1, 5, 9], ["-1", "0", "1"]])
def test_answers_in_the_callers_labels(names):
    expected = np.array(names)[KernelELM().fit(X, y).predict(NEW)]
    assert (KernelELM().fit(X, np.array(names)[y]).predict(NEW) == expected).all()


@pytest.mark.parametrize("gap", [None, -1])
def test_rows_without_a_label_are_left_out(gap):
    labels = np.array([*np.array(["a", "b", "c"])[y[:30]], *[gap] * 10], object)
    expected = KernelELM().fit(X[:30], y[:30]).class_scores(NEW)
    assert np.allclose(KernelELM().fit(X, labels).class_scores(NEW), expected)


def test_cells_come_close_to_the_exact_solution():
    train, test = slice(1400), slice(1400, None)
    exact = KernelELM(C=30).fit(DIGITS[train], DIGIT[train])
    local = KernelELM(C=30, max_exact_rows=500).fit(DIGITS[train], DIGIT[train])
    assert (exact.solver_, local.solver_) == ("exact", "local")
    assert np.mean(local.predict(DIGITS[test]) == exact.predict(DIGITS[test])) > 0.98
    assert np.abs(local.class_scores(DIGITS[test]) - exact.class_scores(DIGITS[test])).mean() < 0.02
    assert sorted(local.left_out_rows_) == sorted(local.support_[:1000])
    assert np.mean(local.left_out_scores_.argmax(1) == DIGIT[local.left_out_rows_]) > 0.95


def test_rows_unlike_the_near_copies_that_were_learned_get_a_global_answer():
    copies = np.repeat(DIGITS[:100], 30, axis=0)
    copies += np.random.default_rng(0).normal(0, 0.5, copies.shape)
    labels, new = np.repeat(DIGIT[:100], 30), DIGITS[1000:]
    model = KernelELM(C=10, max_exact_rows=600).fit(copies, labels)
    nystroem = Nystroem(gamma=model.gamma_, n_components=180).fit(model.X_fit_[:180])
    rows = model.support_[: 16 * 180]
    oracle = Ridge(1 / 10, fit_intercept=False)
    oracle.fit(nystroem.transform(copies[rows]), np.eye(10)[labels[rows]])
    assert np.allclose(model.class_scores(new), oracle.predict(nystroem.transform(new)), 0, 1e-3)
    more_copies = copies + np.random.default_rng(1).normal(0, 0.1, copies.shape)
    assert not model.cells_.outliers(more_copies, model.X_fit_).any()


@pytest.mark.parametrize("kernel", ["poly", "wavelet"])
@pytest.mark.parametrize("C", [1, np.inf])
def test_cells_take_any_kernel_and_c(kernel, C):
    model = KernelELM(kernel, C, max_exact_rows=200).fit(DIGITS[:600].astype("f"), DIGIT[:600])
    assert model.score(DIGITS[600:900], DIGIT[600:900]) > 0.85


def test_cells_use_every_row_however_uneven_the_data():
    points = np.random.default_rng(0).standard_cauchy((3000, 3))
    model = KernelELM(C=1, max_exact_rows=150).fit(points, points[:, 0] > 0)
    assert len(np.unique(model.cells_.rows)) == 3000


def test_a_large_linear_fit_stays_exact():
    primal = KernelELM("linear", C=2, max_exact_rows=10).fit(X, y, WEIGHTS)
    dual = KernelELM("linear", C=2).fit(X, y, WEIGHTS)
    assert primal.solver_ == "primal"
    assert np.allclose(primal.predict_proba(NEW), dual.predict_proba(NEW))
    assert np.allclose(primal.left_out_scores_, dual.left_out_scores_)


def test_60_000_rows_need_no_full_gram_matrix():
    points, moon = make_moons(60_000, noise=0.2, random_state=0)
    tracemalloc.start()
    model = KernelELM(C=1, cell_rows=1000).fit(points.astype(np.float32), moon)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert model.solver_ == "local"
    assert peak < 200e6
    assert model.score(*make_moons(1000, noise=0.2, random_state=1)) > 0.96


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "morlet"}, "Choose one of"),
        ({"C": 0}, "C must be"),
        ({"C": []}, "C must be"),
        ({"gamma": np.inf}, "gamma must be finite"),
        ({"gamma": "wide"}, "gamma must be"),
        ({"kernel": "wavelet", "scale": -1}, "scale must be"),
        ({"scale_weights": [1, 2]}, "3 scales and 2 weights"),
        ({"cell_rows": 0}, "cell_rows must be"),
        ({"kernel": "precomputed"}, "must be square"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        KernelELM(**settings).fit(X, y)
