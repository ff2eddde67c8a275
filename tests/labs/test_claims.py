"""Lesson 11's folded answers, checked by doing what the lesson asks."""

from contextlib import closing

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
    def interval(rival):
        return lab.found.evidence.set_index("rival").loc[rival]

    with closing(TrialLab(n_train=1000)) as lab:
        assert lab.screens["claim_list"].content.count("<b ") == 3
        pca, lda = interval("PCA"), interval("LDA")
        assert lda.verdict == "holds" and -0.02 < pca.low < 0 < pca.high < 0.02
        lab.apply("Few images")
        few = interval("LDA")
        assert few.low < 0 < few.difference and few.high - few.low > 3 * (lda.high - lda.low)
        assert lab.apply("Few labels of few").found.verdict == "no clear difference"
        assert lab.apply("Few labels of many").found.verdict == "contradicted"
        assert (
            lab.click("claim_list", index=list(CLAIMS).index("kelm-far")).found.claim.name
            == "kelm-far"
        )
