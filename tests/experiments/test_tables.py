import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import mossae_lab as ml


def rows(errors, dataset="d"):
    """A comparison in which each method gets its first few of 200 test images wrong."""
    return pd.DataFrame(
        {"dataset": dataset, "method": method, "seed": seed, "accuracy": 1 - count / 200}
        | {"n_train": 800, "n_test": 200, "n_tested": 600, "mistakes": list(range(count))}
        for method, counts in errors.items()
        for seed, count in enumerate(counts)
    )


RESULTS = rows({"near": [9, 13, 14], "best": [8, 10, 12], "far": [60, 62, 64]})


def test_the_best_is_bold_and_only_a_clear_loser_is_marked():
    assert ml.results_table(RESULTS).markdown.splitlines()[2:] == [
        "| near | 94.0 ± 1.3 |",
        "| best | **95.0 ± 1.0** |",
        "| far | 69.0 ± 1.0† |",
    ]
    assert r"best & \textbf{95.0 $\pm$ 1.0} \\" in ml.results_table(RESULTS).latex


def test_failures_gaps_and_single_seeds():
    table = pd.concat([RESULTS, rows({"far": [20]}, "e")], ignore_index=True)
    table.loc[3, "accuracy"] = np.nan
    assert ml.results_table(table).markdown.splitlines()[2:] == [
        "| near | **94.0 ± 1.3** | – |",
        "| best | failed | – |",
        "| far | 69.0 ± 1.0† | **90.0** |",
    ]
    with pytest.raises(ValueError, match="mix experiments"):
        ml.results_table(pd.concat([RESULTS, RESULTS]))


@pytest.mark.slow
def test_latex_compiles_whatever_the_names(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    names = [r"\input{nothing} 50% & $x_1^2$ #~", "[β=0.1, λ × 2]", "*é <|>\n\nJ", "ο − ∞"]
    names += ["".join(map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]))]
    names += ["ϵϕϑµ ρ̂ x̄ x̃ e\u0301 üñçøåß λ₃₀ x²⁻¹ Wᵀ\u2009±×·−≤≥≈≠→∞√∑∂∇∈⊙‖ℓ′†"]
    results = rows({name: [i * 20, i * 20 + 1] for i, name in enumerate(names)}, "my_set%")
    ml.results_table(results).save(tmp_path / "table.tex")
    paper = r"\documentclass{article}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0 and (tmp_path / "paper.pdf").exists(), run.stdout


def test_symbols_become_latex_commands():
    latex = ml.results_table(rows({"ρ̂ ≈ ℓ₃ Ψ x̄": [1, 2]})).latex
    assert r"$\hat{\rho}$ $\approx$ $\ell$$_3$ $\Psi$ $\bar{x}$ & " in latex


def test_markdown_keeps_names_in_their_cells(tmp_path):
    table = ml.results_table(rows({"a|b\n<img src=x> *c*": [1, 2]}))
    text = table.save(tmp_path / "t.md").read_text(encoding="utf-8")
    assert r"| a\|b &lt;img src=x&gt; \*c\* | " in text
    with pytest.raises(ValueError, match=".tex or .md"):
        table.save(tmp_path / "t.docx")
