"""``python -m benchmarks.kernel_elm_tables PATH`` prints the tables of the kernel ELM paper.

PATH is the folder of Corel's 1,000 numbered photos.
"""

import sys

import mossae_lab as ml
from mossae_lab.experiments import kernel_paper as paper


def percentages(table, by):
    accuracy = table.groupby(by, sort=False).accuracy
    return accuracy.agg(lambda values: f"{100 * values.mean():.1f} ± {100 * values.std():.1f}")


if __name__ == "__main__":
    train, test = paper.corel_split(ml.load_dataset(f"corel:{sys.argv[1]}"))
    curve = paper.five_classifiers(train, test, paper.TRAINING_SIZES, range(5))
    for table in (
        percentages(paper.kernels_on_wine(), "method"),
        paper.five_classifiers(train, test)[["method", "accuracy", "classification_time"]],
        percentages(curve, ["method", "per_class"]).unstack(sort=False),
        paper.retrieval_quality(train, test).round(3),
        paper.far_from_the_data(),
    ):
        print(table.to_string(), end="\n\n")
