"""``python -m benchmarks.fusion_tables FOLDER [TABLE ...]`` prints the tables of the fusion page.

FOLDER holds the published image sets. TABLE is mossae or saesr.
"""

import sys
from pathlib import Path

import mossae_lab as ml
from mossae_lab.experiments import lineups

FILES = {
    "Yale": "yale/Yale.mat",
    "ORL": "orl/ORL.mat",
    "COIL-20": "coil20/COIL20.mat",
    "USPS": "usps/usps.h5",
    "MNIST": "mnist",
}
MEASURES = {"dimension": "{:.0f}", "reduction_time": "{:.2g}", "classification_time": "{:.2g}"}


def run(name, folder):
    sets = {title: folder / file for title, file in FILES.items()}
    split = lineups.benchmark_split
    if name == "mossae":
        return ml.compare(lineups.reductions(), sets, range(5), split=split)
    del sets["Yale"]
    return ml.compare(lineups.feature_learners(), sets, range(5), split=split)


def markdown(table, column, cell):
    cells = table.groupby(["method", "dataset"], sort=False)[column].agg(cell)
    sets = table.dataset.unique()
    lines = [[column, *sets], ["---"] * (len(sets) + 1)]
    lines += [[method, *cells[method][sets]] for method in table.method.unique()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def percent(values):
    return f"{100 * values.mean():.1f}" + f" ± {100 * values.std():.1f}" * (len(values) > 1)


if __name__ == "__main__":
    for name in sys.argv[2:] or ("mossae", "saesr"):
        table = run(name, Path(sys.argv[1]))
        print(f"## {name}\n", markdown(table, "accuracy", percent), sep="\n")
        for column, form in MEASURES.items():
            print(markdown(table, column, lambda values, form=form: form.format(values.median())))
        print(table.groupby("dataset", sort=False)[["n_train", "n_test"]].max(), flush=True)
        print(*table.error[table.error != ""], sep="\n")
