"""A page for each paper: its claims' verdicts, and the accuracies behind them."""

from dataclasses import replace

import mossae_lab as ml
from mossae_lab.experiments import kernel_paper
from mossae_lab.experiments.claim_runs import assign_data, claims_named, run_claims
from mossae_lab.experiments.paper_claims import CLAIMS, pool
from mossae_lab.experiments.summary import accuracy_tables, verdict_table
from mossae_lab.experiments.tables import markdown_table

SMALL_IMAGES = ("Yale", "ORL", "COIL-20", "USPS")
TIMED = ("COIL-20", "USPS")  # where the folder has one of these, smaller sets are not timed
PHOTOS = ("EuroSAT", "Caltech-256", "CUB", "Flowers")


def among(sets, names):
    if found := {name: path for name, path in sets.items() if name in names}:
        return found
    raise SystemExit(f"This page needs one of {', '.join(names)}, and the folder has none.")


def claims_page(title, paper, sets):
    claims = claims_named(list(CLAIMS.values()), paper)
    timed = [path for name, path in sets.items() if name in TIMED]
    routes = [(claim.name, *timed) for claim in claims if claim.is_timed and timed]
    data = assign_data(claims, list(sets.values()), routes)
    findings = list(run_claims(data, names={path: name for name, path in sets.items()}))
    if failures := [failure for found in findings for failure in found.failures]:
        raise SystemExit("\n".join(failures))
    return f"# {title}\n\n{verdict_table(findings)}\n{accuracy_tables(findings)}"


def mossae(sets):
    return claims_page("MOSSAE", "mossae", among(sets, SMALL_IMAGES))


def saesr(sets):
    return claims_page("SAESR", "saesr", among(sets, SMALL_IMAGES))


def kernel_elm(sets):
    corel = f"corel:{among(sets, ['Corel'])['Corel']}"
    quality = kernel_paper.retrieval_quality(*kernel_paper.corel_split(ml.load_dataset(corel)))
    rows = [
        (pool_, by, f"{row.precision:.3f}", f"{quality.precision[pool_, by, True]:.3f}")
        for (pool_, by, query_counts), row in quality.iterrows()
        if not query_counts
    ]
    retrieval = markdown_table(["Among", "Ranked by", "Precision at 20", "With the query"], rows)
    claims = claims_page("The wavelet kernel ELM", "kelm", {"Corel": corel})
    return (
        f"{claims}\n## Retrieval on Corel, with the first 40 of each class to train\n\n{retrieval}"
    )


def cotraining(sets):
    sets = among(sets, PHOTOS)
    two_labels = replace(pool, options={"labels_per_class": 2})
    table = ml.results_table(
        two_labels.run(sets, only=["vote of three", "paper's rule", "balanced rule"])
    )
    claims = claims_page("Co-training", "cotraining", sets)
    return f"{claims}\n## With two labels a class\n\n{table.markdown}"
