"""``python -m benchmarks.fusion_defaults EUROSAT FASHION``: MOSSAE's defaults on further sets.

The arguments are the paths of EuroSAT and of all of Fashion-MNIST.
"""

import sys
from functools import partial

import mossae_lab as ml
from mossae_lab.experiments.lineups import benchmark_split, fusion_study
from mossae_lab.experiments.splits import holdout


def show(table):
    accuracy = table.pivot_table("accuracy", ["dataset", "n_train"], "method", sort=False)
    print((100 * accuracy).round(1), flush=True)


if __name__ == "__main__":
    eurosat, fashion = sys.argv[1:]
    small = {"digits": "digits", "clip art": "clipart", "EuroSAT": eurosat}
    sets = {name: ml.load_dataset(source).within(16) for name, source in small.items()}
    show(ml.compare(fusion_study(), sets, range(3), split=benchmark_split, budget=0))
    show(ml.compare(fusion_study(), fashion, [0], split=partial(holdout, n_test=5000), budget=0))
