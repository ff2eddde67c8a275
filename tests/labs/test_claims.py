"""Lesson 11's folded answers, checked by doing what the lesson asks."""

from contextlib import closing

import pytest

import mossae_lab as ml
from mossae_lab.experiments.paper_claims import CLAIMS
from mossae_lab.labs.claims import FalseWinLab, TrialLab


def test_each_trick_wins_and_only_bias_fools_the_interval():
    with closing(FalseWinLab(n_train=1000)) as lab:
        for preset, fools in zip(lab.presets, [False, True, True], strict=True):
            cheating = lab.apply(preset).lead
            assert cheating > 0.03 and (lab.evidence.verdict[0] == "holds") == fools
            assert lab.set(fair=True).lead < cheating / 2
            assert lab.evidence.verdict[0] == "no clear difference"


def test_few_images_shelter_a_claim():
    with closing(TrialLab(n_train=1000)) as lab:
        assert lab.screens["claim_list"].content.count("<b ") == 3
        many = lab.found.evidence
        assert dict(zip(many.rival, many.verdict, strict=True)) == {"PCA": "tie", "LDA": "holds"}
        few = lab.apply("Few images").found.evidence
        assert set(few.verdict) == {"no clear difference"}
        assert (few.high - few.low > 3 * (many.high - many.low)).all()
        assert choose(lab, "cotraining-few").found.verdict == "no clear difference"
        lab.reset()
        assert lab.wait().found.verdict == "contradicted"


@pytest.fixture
def lab(monkeypatch):
    monkeypatch.setattr(TrialLab, "opening", ("kelm-far",))
    with closing(TrialLab(n_train=60)) as lab:
        yield lab


def choose(lab, claim):
    return lab.click("claim_list", index=list(CLAIMS).index(claim))


def test_the_slider_says_how_many_images_are_used_and_presets_keep_the_claim(lab):
    row = lab.set(claim="cotraining-few", seeds=2, images=3000).found.results.iloc[0]
    assert row.n_train + row.n_test == 1500 and "has only 1,500" in lab.status()
    assert lab.apply("Two seeds").found.claim.name == "cotraining-few"


def test_a_missing_library_is_reported_beside_the_list(lab, monkeypatch):
    def without_torch(data):
        raise ImportError("This network needs torch.")

    monkeypatch.setattr("mossae_lab.experiments.views.network_views", without_torch)
    choose(lab, "cotraining-gain")
    assert lab.screens["evidence"].content.count("needs torch") == 1
    assert "not tested" in lab.screens["claim_list"].content and not lab.view.error.value


def test_a_slow_claim_gets_a_first_look(lab, monkeypatch):
    monkeypatch.setattr("mossae_lab.labs.claims.SLOW", ["cotraining-few"])
    headings = []
    lab.screens["evidence"].observe(lambda change: headings.append(change.new), "title")
    assert choose(lab, "cotraining-few").found.results.seed.nunique() == 5
    assert [heading[:12] for heading in headings] == ["A first look", "The evidence"]


def test_a_dataset_from_the_notebook_can_be_put_on_trial(lab):
    lab.set(dataset=ml.load_dataset("digits")[:50], claim="kelm-time", seeds=2)
    assert not lab.found.failures and lab.found.results.n_tested.max() <= 50
    assert "datasets=my_dataset" in lab.as_code()
