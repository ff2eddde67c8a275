import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml

TRAIN, TEST = ml.load_dataset("digits").split()
X, y = TRAIN.X, TRAIN.y


def classifier(**settings):
    quick = {"epochs": 10, "finetune_epochs": 20, "random_state": 0}
    return ml.StackedAutoencoderClassifier((32,), **quick | settings)


@parametrize_with_checks(
    [ml.StackedAutoencoderClassifier((8, 6), epochs=20, finetune_epochs=100)],
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_each_layer_reads_the_one_before():
    stack = ml.StackedSparseAutoencoder((12, 8, 4), epochs=2, finetune_epochs=2).fit(X)
    a = [X]
    for W, b in zip(stack.coefs_, stack.intercepts_, strict=True):
        a.append(expit(a[-1] @ W + b))
    assert [layer.shape[1] for layer in a] == [64, 12, 8, 4, 8, 12, 64]
    for got, expected in zip([*stack.codes(X), stack.reconstruct(X)], a[1:4] + a[-1:], strict=True):
        assert_allclose(got, expected, rtol=1e-4)


def test_greedy_layers_stay_fixed_and_fine_tuning_improves_them_all():
    one, greedy, tuned = (
        ml.StackedSparseAutoencoder(sizes, finetune_epochs=epochs, random_state=0).fit(X)
        for sizes, epochs in [((32,), 0), ((32, 8), 0), ((32, 8), None)]
    )
    assert_array_equal(one.coefs_[0], greedy.coefs_[0])
    assert not any(np.allclose(a, b) for a, b in zip(greedy.coefs_, tuned.coefs_, strict=True))
    assert tuned.score(TEST.X) > 0.9 * greedy.score(TEST.X)


def test_unlabelled_rows_pretrain_and_are_never_a_class():
    hidden = np.where(np.arange(len(y)) < 100, y, -1)
    semi, full = (classifier(finetune_epochs=0).fit(X, labels) for labels in (hidden, y))
    assert_array_equal(semi.coefs_[0], full.coefs_[0])
    assert_array_equal(semi.classes_, range(10))
    assert semi.score(X, hidden) == semi.score(X[:100], y[:100])


@pytest.mark.parametrize("gap", [-1, None, np.nan])
def test_predictions_are_in_the_callers_labels(gap):
    numbers = np.where(np.arange(len(y)) % 2, y, -1)
    expected = classifier().fit(X, numbers).predict(TEST.X)
    words = [gap if label < 0 else f"digit {label}" for label in numbers]
    for labels in (words, np.array(words, object)):
        predicted = classifier().fit(X, labels).predict(TEST.X)
        assert list(predicted) == [f"digit {label}" for label in expected]
    gaps = np.where(numbers < 0, -1, 3 * numbers + 1)
    assert_array_equal(classifier().fit(X, gaps).predict(TEST.X), 3 * expected + 1)


def test_one_image_a_class_and_no_labels_at_all():
    few = TRAIN.split(per_class=1)[0]
    assert classifier(finetune_epochs=None).fit(few.X, few.y).score(few.X, few.y) == 1
    with pytest.raises(ValueError, match="None of the 10 rows has a label"):
        classifier().fit(few.X, [-1] * 10)


def test_bytes_give_the_same_predictions():
    as_bytes = classifier().fit(TRAIN.images.reshape(len(X), -1), y)
    expected = classifier().fit(X, y).predict_proba(TEST.X)
    assert_allclose(as_bytes.predict_proba(TEST.images.reshape(len(TEST), -1)), expected, atol=1e-3)


def test_a_given_stack_is_used_and_left_unchanged():
    stack = ml.StackedSparseAutoencoder((32,), epochs=3, finetune_epochs=0).fit(X)
    before = stack.coefs_[0].copy()
    assert_array_equal(classifier(finetune_epochs=0).fit(X, y, stack=stack).coefs_[0], before)
    assert not np.allclose(classifier().fit(X, y, stack=stack).coefs_[0], before)
    assert_array_equal(stack.coefs_[0], before)
    with pytest.raises(ValueError, match=r"\(64, 5\).*\(64, 32\)"):
        ml.StackedAutoencoderClassifier((5,)).fit(X, y, stack=stack)


@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
def test_each_solver_classifies_digits(solver):
    model = ml.StackedAutoencoderClassifier((48, 32), solver=solver, random_state=0).fit(X, y)
    assert model.score(TEST.X, TEST.y) > 0.93


def test_all_of_mnist_with_the_defaults(shared_data):
    train, test = ml.load_dataset(shared_data / "mnist").split()
    model = ml.StackedAutoencoderClassifier(layer_sizes=(200, 200), random_state=0)
    assert model.fit(train.X, train.y).score(test.X, test.y) >= 0.983


def test_the_classifier_can_be_used_between_any_two_steps():
    data = ml.load_dataset("digits")[:100]
    model = ml.StackedAutoencoderClassifier((8, 6), epochs=2, finetune_epochs=2, random_state=0)
    seen = []
    for step in model.fit_steps(data.X, data.y):
        np.testing.assert_allclose(model.predict_proba(data.X[:3]).sum(axis=1), 1, 1e-5)
        seen.append(step.stage)
    assert [*dict.fromkeys(seen)] == [stage.name for stage in model.stages(100)]
