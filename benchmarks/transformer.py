"""``python -m benchmarks.transformer FOLDER`` writes ``docs/results/transformer.md``.

It puts the fusion of DINOv2's layers on trial. FOLDER is as for ``benchmarks.results``.
"""

import argparse
from pathlib import Path

import mossae_lab as ml
from benchmarks.results.__main__ import SETS
from mossae_lab.data.writing import replacing
from mossae_lab.experiments.evidence import in_words
from mossae_lab.experiments.tables import markdown_table
from mossae_lab.experiments.transformer_claim import FUSED, fusion_claim

KINDS = {"Caltech-256": "photos", "Flowers": "photos", "EuroSAT": "satellite", "ORL": "faces"}
MOST_IMAGES = 1200
PAGE = Path(__file__).parents[1] / "docs/results/transformer.md"
METHOD = f"""\
`python -m benchmarks.transformer FOLDER` writes this page, from at most {MOST_IMAGES:,} images
of each set. Each part of the features is centred and scaled to unit length, with equal weights,
and the classifier is an untuned kernel ELM. Lesson 16 runs the same claim on bundled images.

[Method and limits](../results.md)
"""


def page(sets):
    features = {}
    for name, path in sets.items():
        data = ml.load_dataset(path).sample(MOST_IMAGES)
        features[name] = ml.ViTFeatures(FUSED).transform(data), data.y
    found = fusion_claim().test(features)
    if found.failures:
        raise SystemExit("\n".join(found.failures))
    accuracy = 100 * found.results.groupby(["dataset", "method"]).accuracy.mean()
    rows = [
        (
            f"{row.dataset} ({KINDS[row.dataset]})",
            f"{accuracy[row.dataset, row.rival]:.1f}",
            f"{accuracy[row.dataset, row.method]:.1f}",
            "{} ({} to {})".format(
                *(in_words(x, "accuracy") for x in (row.difference, row.low, row.high))
            ),
            row.verdict,
        )
        for row in found.evidence.itertuples()
        if row.dataset in sets
    ]
    heads = ["Set", "Class token, %", "Fused, %", "Lead, and its interval", "Verdict"]
    claim = f"The claim: *{found.claim.statement}*"
    return f"# Fusing a transformer's layers\n\n{claim}\n\n{markdown_table(heads, rows)}\n{METHOD}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.transformer")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = {name: folder / SETS[name] for name in KINDS if (folder / SETS[name]).exists()}
    if not sets:
        parser.error(f"{folder} has none of {', '.join(SETS[name] for name in KINDS)}.")
    text = page(sets)
    with replacing(PAGE) as new:
        new.write_text(text, encoding="utf-8")
    print(PAGE)
