"""Many claims in one run: which data each gets, and each experiment run once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from mossae_lab.experiments.claim import Claim, Experiment, Finding
from mossae_lab.experiments.comparison import COLUMNS


def claims_named(claims: Sequence[Claim], name: str) -> list[Claim]:
    """The claim of this name, or those of this paper: ``kelm`` covers ``kelm-wine``."""
    if found := [claim for claim in claims if f"{claim.name}-".startswith(f"{name}-")]:
        return found
    raise ValueError(f"No claim is called {name!r}. They are {', '.join(c.name for c in claims)}.")


def assign_data(
    claims: Sequence[Claim], data: Sequence[str], routes: Iterable[Sequence[str]]
) -> dict[Claim, Sequence[str]]:
    """Each claim's data: that of the narrowest (name, *data) that covers it, or else ``data``."""
    sources = dict.fromkeys(claims, data)
    for name, *own in sorted(routes, key=lambda route: len(route[0])):
        covered = claims_named(claims, name)
        if not own:
            raise ValueError(f"No data is named for {name}. Write: --for {name} DATA.")
        sources |= dict.fromkeys(covered, own)
    return {claim: () if claim.experiment.own_data else own for claim, own in sources.items()}


def run_claims(
    data_by_claim: Mapping[Claim, Sequence[str]],
    n_images: int | None = None,
    quick_images: int | None = None,
    names: Mapping[str, str] | None = None,
    **options: Any,
) -> Iterator[Finding]:
    """Test each claim on its data. One that has none gets ``quick_images`` of its default set.

    Data that an experiment cannot use gives rows with an ``error``, as a method that fails does.
    ``names`` says what to call some of the sources.
    """

    @cache
    def run(experiment: Experiment, source: str, limit: int | None, alone: bool) -> pd.DataFrame:
        try:
            return experiment.run(source, n_images=limit, alone=alone, **options)
        except (ValueError, ImportError) as error:
            return failed_rows(experiment, error)

    for claim, sources in data_by_claim.items():
        limit = n_images or (None if sources else quick_images)
        sources = sources or [claim.experiment.dataset]
        called = {**_short_names(sources), **(names or {})}
        tables = [
            run(claim.experiment, source, limit, claim.is_timed).assign(dataset=called[source])
            for source in dict.fromkeys(sources)
        ]
        yield Finding(claim, pd.concat(tables, ignore_index=True))


def failed_rows(experiment: Experiment, error: Exception) -> pd.DataFrame:
    """A row with the ``error`` for each method of an experiment that could not start."""
    rows = {"method": list(experiment.methods), "seed": 0, "error": str(error)}
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def _short_names(sources: Sequence[str]) -> dict[str, str]:
    """The last part of each path, if those tell them apart."""
    names = {source: Path(source).name or source for source in sources}
    return names if len(set(names.values())) == len(names) else {s: s for s in sources}
