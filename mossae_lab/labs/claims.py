"""Lesson 11: the papers' claims on trial, and three ways to fake a win."""

import sys
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from mossae_lab.experiments.claim import Finding
from mossae_lab.experiments.claim_runs import failed_rows
from mossae_lab.experiments.evidence import in_words, weigh
from mossae_lab.experiments.false_wins import TWINS, best, leads, twin_attempts
from mossae_lab.experiments.paper_claims import CLAIMS
from mossae_lab.labs.controls import choice, slider, tick
from mossae_lab.labs.frame import Lab, Source, remembered
from mossae_lab.labs.parts.listing import variable_holding
from mossae_lab.labs.parts.panel import Picture, Pictures, Pointer
from mossae_lab.labs.parts.scoring import LabelledLab
from mossae_lab.plots import charts, verdicts
from mossae_lab.plots.text import Html, note

HEADLINES = {
    "mossae-accuracy": "MOSSAE is the best",
    "mossae-fusion": "Fusion beats depth",
    "mossae-linear": "Autoencoder beats linear",
    "mossae-time": "MOSSAE speeds the SVM",
    "saesr-accuracy": "SAESR is the best",
    "saesr-time": "SAESR is the quickest",
    "kelm-wine": "Wine: multi-scale wins",
    "kelm-plain": "Wine: plain ELM keeps up",
    "kelm-best": "Photos: multi-scale wins",
    "kelm-elm": "ELM beats SVM",
    "kelm-svm": "Few labels: SVM is worst",
    "kelm-time": "KELM is quicker than SVM",
    "kelm-scale": "Any scale will do",
    "kelm-far": "Wavelets see far",
    "cotraining-gain": "Co-training helps",
    "cotraining-few": "Five labels nearly suffice",
}
SLOW = ("mossae-accuracy", "mossae-linear", "saesr-accuracy")  # each network is tuned


class TrialLab(Lab):
    title = "Claims on trial"
    panels = {"claim_list": "Click a claim to test it", "claim": "", "evidence": "The evidence"}
    grid, columns, rows = "claim_list claim / claim_list evidence", "200px 1fr", "84px 1fr"
    listens = {"claim_list": "click"}
    default_dataset = "digits"  # on this, each claim gets the bundled set that suits it
    presets = {
        "Two seeds": {"seeds": 2},
        "Few images": {"images": 100},
        "No tuning": {"budget": 0},
    }
    keeps = ("claim",)
    opening: tuple[str, ...] = ("kelm-far", "kelm-plain", "mossae-linear")

    def __init__(self, dataset: Source | None = None, seed: int = 0, n_train: int = 1000):
        """``n_train`` is only where the slider starts: each claim draws its own images."""
        self.findings: dict[tuple, Finding] = {}
        self.first_images = n_train
        super().__init__(dataset, seed, sys.maxsize)

    def controls(self) -> dict[str, w.Widget]:
        n_images = self.first_images
        return {
            "claim": w.Text(self.opening[-1], layout={"display": "none"}),
            "seeds": slider("seeds, J", (2, 3, 5, 10), 5),
            "images": slider("images", sorted({100, 300, 1000, 3000, n_images}), n_images),
            "budget": slider("settings to try", (0, 3, 12), 12),
        }

    def prepare(self) -> None:
        if not self.findings and self.view.source != self.default_dataset:
            # On photos the autoencoder's trial takes a minute, so it waits to be asked for.
            self.opening = (*self.opening[:-1], "kelm-elm")
            self.values.claim = self.opening[-1]
            self.view.move({"claim": self.values.claim})

    def arguments(self) -> dict[str, Any]:
        v = self.values
        data = None if self.dataset == self.default_dataset else self.dataset
        seeds, n_images = range(self.seed, self.seed + v.seeds), v.images
        return {"datasets": data, "seeds": seeds, "n_images": n_images, "budget": v.budget}

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        if pointer.index is not None:
            self.widgets["claim"].value = list(CLAIMS)[pointer.index]
        return {}

    def draw(self) -> Iterator[Pictures]:
        arguments, chosen, is_open = self.arguments(), self.values.claim, bool(self.findings)
        setting = tuple(arguments.values())
        if self.dataset in self.given_datasets:
            arguments["datasets"] = {self.dataset: self.given_datasets[self.dataset]}
        for name in (*(() if is_open else self.opening), chosen):
            if (name, setting) not in self.findings:
                yield self.pictures(setting)
                if is_open and name in SLOW and arguments["budget"]:
                    quick = arguments | {"seeds": arguments["seeds"][:2], "budget": 0}
                    yield self.pictures(setting, first_look=_tested(name, quick))
                self.findings[name, setting] = _tested(name, arguments)
        self.found = self.findings[chosen, setting]
        yield self.pictures(setting)

    def pictures(self, setting: tuple, first_look: Finding | None = None) -> Pictures:
        claim = CLAIMS[self.values.claim]
        tested = {name: found for (name, s), found in self.findings.items() if s == setting}
        claim_list = {HEADLINES[n]: tested[n].verdict if n in tested else "" for n in CLAIMS}
        pictures = {"claim_list": verdicts.claim_list(claim_list, HEADLINES[claim.name])}
        if (found := tested.get(claim.name)) is None:
            waiting: Picture = "Gathering evidence…"
            heading = "A first look: two seeds, and no tuning yet" if first_look else "The evidence"
            return pictures | {
                "claim": ("On trial…", note(claim.statement, claim.experiment.name)),
                "evidence": (heading, _evidence(first_look) if first_look else waiting),
            }
        words = Html(
            f"<b>{escape(claim.statement)}</b> {verdicts.badge(found.verdict)}"
            + note(claim.experiment.name).markup
        )
        return pictures | {
            "claim": (f"On {found.results.dataset.iloc[0]}", words),
            "evidence": ("The evidence", _evidence(found)),
        }

    def status(self) -> str:
        rows = self.found.results
        if self.found.failures:
            return "This claim could not be tested. Pick other data, or another claim"
        n_train, n_test = rows.iloc[0][["n_train", "n_test"]]
        fewer = ""
        if n_train + n_test < self.values.images:
            fewer = f"This experiment has only {n_train + n_test:,} rows · "
        return (
            f"{fewer}{n_train:,} train and {n_test:,} test in a turn; "
            f"settings tried: at most {rows.n_settings.max():.0f}"
        )

    def as_code(self) -> str:
        shown = {name: repr(value) for name, value in self.arguments().items()}
        if self.dataset in self.given_datasets:
            shown["datasets"] = variable_holding(self.given_datasets[self.dataset], "my_dataset")
        given = ", ".join(f"{name}={value}" for name, value in shown.items())
        return (
            "import mossae_lab.experiments.paper_claims as papers\n\n"
            f"finding = papers.CLAIMS[{self.values.claim!r}].test({given})\nprint(finding)\n"
        )


def _tested(name: str, arguments: dict[str, Any]) -> Finding:
    claim = CLAIMS[name]
    try:
        return claim.test(**arguments)
    except (ValueError, ImportError) as error:
        dataset = [*claim.experiment.sources(arguments["datasets"])][0]
        return Finding(claim, failed_rows(claim.experiment, error).assign(dataset=dataset))


def _evidence(found: Finding) -> Picture:
    if found.failures:
        return note(*found.failures)
    return verdicts.forest(found.evidence, found.claim.measure, found.claim.support)


TRICKS = {"a lucky seed": "seed", "tuning on test data": "leak", "an untuned rival": "lazy"}
MOST_TRIES = 20


class FalseWinLab(LabelledLab):
    title = "Beat your own twin"
    panels = {"printed": "", "seeds": "", "verdict": ""}
    grid, columns, rows = "printed seeds / printed verdict", "2fr 5fr", "3fr 2fr"
    default_dataset = "digits"
    presets = {name.capitalize(): {"trick": t, "tries": MOST_TRIES} for name, t in TRICKS.items()}

    def controls(self) -> dict[str, w.Widget]:
        return {
            "trick": choice("trick", TRICKS, "seed"),
            "tries": slider("tries", (2, 3, 5, 10, MOST_TRIES), 2),
            "fair": tick("play fair", False),
        }

    def plan(self, trick: str) -> tuple[Sequence[int], range]:
        """The hidden layers that each twin may try, and the seeds."""
        sizes = {"seed": [40], "leak": [40] * MOST_TRIES, "lazy": range(40, 40 + 5 * MOST_TRIES, 5)}
        return sizes[trick], range(self.seed, self.seed + MOST_TRIES)

    def rules(self) -> dict[str, tuple[int, str]]:
        """For each twin, how many attempts it has, and what chooses among them."""
        v = self.values
        leak, lazy = (v.trick == trick and not v.fair for trick in ("leak", "lazy"))
        return {
            "ours": (v.tries, "accuracy" if leak else "validation_accuracy"),
            "rival": (1 if lazy else v.tries, "validation_accuracy"),
        }

    @remembered
    def attempts(self, trick: str) -> pd.DataFrame:
        return twin_attempts(self.known, *self.plan(trick))

    def draw(self) -> Pictures:
        v, attempts = self.values, self.attempts(self.values.trick)
        results = pd.concat([best(attempts, twin, *rule) for twin, rule in self.rules().items()])
        if v.trick == "seed":
            results = results[results.seed < self.seed + v.tries]
        lead, hidden = leads(results), v.trick == "seed" and not v.fair
        shown = results[results.seed == lead.idxmax()] if hidden else results
        means = shown.groupby("method").accuracy.mean()
        self.lead, self.evidence = means.ours - means.rival, weigh(results, [TWINS])
        bars = charts.bars(TWINS, means, "", "accuracy", ".1%", yaxis_tickformat=".0%")
        each = charts.bars(lead.index, 100 * lead, "seed", "our lead, in points", "")
        each.update_traces(marker_opacity=[1 if s in set(shown.seed) else 0.3 for s in lead.index])
        return {
            "printed": (f"In print: {in_words(self.lead, 'accuracy')} points", bars),
            "seeds": ("Each seed; only the best is printed" if hidden else "Each seed", each),
            "verdict": (
                f"“Ours is better”, on all these seeds: {self.evidence.verdict[0]}",
                verdicts.forest(self.evidence),
            ),
        }

    def status(self) -> str:
        v = self.values
        said = {
            "seed": ("seeds, and the best is reported", "seeds, and all are reported"),
            "leak": ("tries each; ours is chosen by its test score", "tries each, by validation"),
            "lazy": ("sizes tried for ours, and one for the rival", "sizes tried for each"),
        }
        return f"{v.tries} {said[v.trick][v.fair]}"

    def code(self) -> str:
        sizes, seeds = self.plan(self.values.trick)
        seeds = seeds[: self.values.tries] if self.values.trick == "seed" else seeds
        return (
            "import pandas as pd\n"
            "from mossae_lab.experiments.false_wins import best, leads, twin_attempts\n\n"
            f"attempts = twin_attempts(train[train.y >= 0], {sizes}, {seeds})\n"
            f"rules = {self.rules()}\n"
            "results = pd.concat([best(attempts, twin, *rules[twin]) for twin in rules])\n"
            "print(leads(results))\n"
        )
