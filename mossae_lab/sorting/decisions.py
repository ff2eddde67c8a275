"""Which class each image is sorted into, why, and what deserves a second look."""

import itertools
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.naming import respell
from mossae_lab.experiments.labelling import propose_groups, suggest
from mossae_lab.models.images.audit import ODD, audit_features
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.parallel import slices
from mossae_lab.sorting.estimate import cross_validate, fair_sample
from mossae_lab.sorting.output import Output

LEAST_CONFIDENCE = 0.5
N_SUGGESTED = 20
LEAST_AUDITED = 8  # labels in a class, for one of them to be judged by the others
# Why an image is where it is. The last three go to the folder "unsure".
GIVEN, MOVED, GUESSED, GROUPED = "labelled", "placed by you", "guessed", "grouped"
DOUBTED, UNFAMILIAR, LEFT_OUT = "unsure", "none of these", "left out by you"
NOT_SORTED = (DOUBTED, UNFAMILIAR, LEFT_OUT)


@dataclass
class Decisions:
    """``table`` has a row for each image: the columns of docs/sorting.md, except ``copy``."""

    table: pd.DataFrame
    to_label: np.ndarray  # rows, the most useful first
    groups: list[str] = field(default_factory=list)  # classes that still need a name
    model: ImageClassifier | None = None  # None where there were too few labels to train one
    checked: np.ndarray = field(default_factory=lambda: np.array([], bool))

    @property
    def classes(self) -> list[str | None]:
        """Each image's class, or ``None`` where it is not sorted into one."""
        pairs = zip(self.table["label"], self.table["why"], strict=True)
        return [None if why in NOT_SORTED else label for label, why in pairs]


def gather_labels(
    data: Dataset, output: Output, left_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each image's label or ``None``, and why: the set's own, then the user's moves in ``output``.

    Once a group has been renamed, the others stay as classes: their images would fit no other.
    """
    labels = data.labels
    why = np.where(left_out, LEFT_OUT, np.where(data.y >= 0, GIVEN, "")).astype(object)
    moved = output.moved()
    named = respell({str(row): y for row, y in moved.items() if y}, set(data.class_names))
    for row in moved:
        labels[row] = named.get(str(row))
        why[row] = MOVED if labels[row] else LEFT_OUT
    n_named = len(set(labels) - {None, *output.record.groups})
    keeps_groups = output.renamed_groups() or (named and n_named < 2)
    for row, group in output.in_groups().items() if keeps_groups else ():
        if not why[row]:
            labels[row], why[row] = group, GROUPED
    labels[why == LEFT_OUT] = None
    return labels, why


def findings_in(data: Dataset, features: np.ndarray) -> pd.DataFrame:
    """The audit, with no doubt about a class of few labels: those were chosen to be unalike."""
    table = audit_features(data, features)
    counts = np.bincount(data.y + 1)[data.y + 1]
    return table.assign(label_doubt=table["label_doubt"].where(counts >= LEAST_AUDITED))


def classify(
    data: Dataset, why: np.ndarray, model: ImageClassifier, features: np.ndarray, least: float
) -> Decisions:
    """Train on ``data``'s labels. A guess whose confidence is under ``least`` is unsure."""
    known, why = data.y >= 0, why.copy()
    model.fit_head(features, data)
    blocks = slices(len(data), 4000)
    guesses = pd.concat([model.head_table(features[block]) for block in blocks])
    P = np.vstack([model.head_proba(features[block]) for block in blocks])
    confidence, is_open = guesses["confidence"].to_numpy(float), why == ""
    why[is_open] = GUESSED
    why[is_open & (confidence < least)] = DOUBTED
    why[is_open & guesses["unfamiliar"].to_numpy()] = UNFAMILIAR
    labels = np.where(known, data.labels, guesses["label"].to_numpy(object))
    labels[why == LEFT_OUT] = None
    table = _table(findings_in(data, features), labels, why, np.where(is_open, confidence, np.nan))
    # A copy that was moved, perhaps with its whole folder, may still carry the model's own guess.
    independent = data.labelled(np.where(why == GIVEN, data.labels, np.array(None)))
    checked = cross_validate(model, features, data, fair_sample(independent, why == LEFT_OUT))
    passed_over = ~is_open | (table["oddness"].to_numpy() > ODD)  # an odd image stands for no other
    return Decisions(table, suggest(features, passed_over, P, N_SUGGESTED), [], model, checked)


def group(data: Dataset, why: np.ndarray, features: np.ndarray, count: int | None) -> Decisions:
    """Propose groups for the images that have no label. One that fits another as well is unsure."""
    labels, why = data.labels, why.copy()
    rows, names = np.flatnonzero(why == ""), []
    to_label = suggest(features, why != "", None, N_SUGGESTED)
    if len(rows):
        numbers = propose_groups(features if len(rows) == len(data) else features[rows], count)
        free = (f"group-{number:02}" for number in itertools.count(1))
        free = (name for name in free if name not in data.class_names)
        names = list(itertools.islice(free, numbers.max() + 1))
        labels[rows], why[rows] = np.array(names, object)[numbers], GROUPED
    findings = findings_in(data.labelled(labels), features)
    why[(why == GROUPED) & (findings["label_doubt"] > 0.5)] = DOUBTED
    findings["label_doubt"] = np.nan
    return Decisions(_table(findings, labels, why, np.nan), to_label, names)


def _table(
    findings: pd.DataFrame, labels: np.ndarray, why: np.ndarray, confidence: np.ndarray | float
) -> pd.DataFrame:
    table = findings.assign(label=pd.Series(labels, dtype=object))
    table["suggested"] = table["suggested"].where(table["label_doubt"] > 0.5, None)
    table.insert(2, "why", why)
    table.insert(3, "confidence", confidence)
    return table
