"""``python -m benchmarks.results FOLDER [PAGE ...]`` measures and writes ``docs/results/PAGE.md``.

FOLDER holds the published image sets, as ``SETS`` lays them out; those that it lacks are left out.
The claims' rows are cached, so an interrupted run resumes.
"""

import argparse
from pathlib import Path

from benchmarks.results import classifier, guessing, papers
from mossae_lab.data.writing import replacing

SETS = {
    "Yale": "yale/Yale.mat",
    "ORL": "orl/ORL.mat",
    "COIL-20": "coil20/COIL20.mat",
    "USPS": "usps/usps.h5",
    "Corel": "corel1k/image.orig",
    "EuroSAT": "eurosat/EuroSAT_RGB",
    "Caltech-256": "caltech256/256_ObjectCategories",
    "CUB": "cub200/CUB_200_2011",
    "Flowers": "flowers/flower_photos",
}
PAGES = {
    "kernel-elm": papers.kernel_elm,
    "mossae": papers.mossae,
    "saesr": papers.saesr,
    "cotraining": papers.cotraining,
    "classifier": classifier.page,
    "guessing": guessing.page,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.results")
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", nargs="*", default=list(PAGES), help=", ".join(PAGES))
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/results")
    options = parser.parse_args()
    if unknown := set(options.pages) - set(PAGES):
        parser.error(f"No page is called {min(unknown)}. They are {', '.join(PAGES)}.")
    paths = {name: options.folder / path for name, path in SETS.items()}
    sets = {name: str(path) for name, path in paths.items() if path.exists()}
    for page in options.pages:
        text = f"{PAGES[page](sets)}\n[Method and limits](../results.md)\n"
        with replacing(options.out / f"{page}.md") as new:
            new.write_text(text, encoding="utf-8")
        print(options.out / f"{page}.md", flush=True)
