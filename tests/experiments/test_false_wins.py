from itertools import product

import pandas as pd

from mossae_lab.experiments.false_wins import best, leads


def test_each_seed_keeps_its_best_allowed_attempt():
    attempts = pd.DataFrame(
        product(["ours", "rival"], [0, 1], range(3)),
        columns=["method", "seed", "attempt"],
    ).assign(accuracy=[1, 5, 9, 4, 3, 9, 2, 9, 9, 7, 9, 9], validation_accuracy=[2, 1, 3] * 4)
    rival = best(attempts, "rival", 1, "accuracy")
    assert leads(pd.concat([best(attempts, "ours", 2, "accuracy"), rival])).tolist() == [3, -3]
    assert best(attempts, "ours", 2, "validation_accuracy").accuracy.tolist() == [1, 4]
