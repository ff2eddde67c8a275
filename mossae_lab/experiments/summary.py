"""Findings as compact Markdown: the verdicts, and each experiment's accuracies."""

from collections.abc import Sequence

import pandas as pd

from mossae_lab.experiments.claim import Finding
from mossae_lab.experiments.evidence import in_words
from mossae_lab.experiments.tables import LEGEND, escape_markdown, markdown_table, results_table


def summary(findings: Sequence[Finding]) -> str:
    return (
        f"# Claims on trial\n\n{verdict_table(findings)}\n{accuracy_tables(findings)}\n{LEGEND}\n"
    )


def verdict_table(findings: Sequence[Finding]) -> str:
    """A row for each claim, with the least favourable of the pairs that give it its verdict."""
    rows = []
    for found in findings:
        overall = found.evidence[found.evidence.dataset == found.evidence.dataset.iloc[-1]]
        pair = overall[overall.verdict == found.verdict].sort_values("difference").iloc[0]
        numbers = (in_words(x, found.claim.measure) for x in (pair.difference, pair.low, pair.high))
        lead = "{}: {} ({} to {})".format(f"{pair.method} vs {pair.rival}", *numbers)
        rows.append(
            map(escape_markdown, (found.claim.statement, found.verdict, lead, by_set(found)))
        )
    return markdown_table(["Claim", "Verdict", "Deciding lead, and its interval", "Data"], rows)


def accuracy_tables(findings: Sequence[Finding]) -> str:
    """A titled table for each experiment that a claim about accuracy rests on."""
    tables = []
    untimed = [found for found in findings if not found.claim.is_timed]
    for experiment in dict.fromkeys(found.claim.experiment for found in untimed):
        own = [found for found in untimed if found.claim.experiment is experiment]
        rows = pd.concat(found.results for found in own)
        table = results_table(rows.drop_duplicates(["dataset", "method", "seed"]))
        title = escape_markdown(experiment.name or own[0].claim.statement)
        tables.append(f"## {title}\n\n{table.markdown}")
    return "\n".join(tables)


def by_set(found: Finding) -> str:
    """Such as "holds on a, b; contradicted on c"."""
    sets: dict[str, list[str]] = {}
    for name in found.results.dataset.unique():
        sets.setdefault(found.verdicts[name], []).append(name)
    if len(sets) == 1 and found.verdict in sets:
        return ", ".join(sets[found.verdict])
    return "; ".join(f"{verdict} on {', '.join(names)}" for verdict, names in sets.items())
