"""Programs that follow release 0.1.0 keep running. ``lessons/`` has its notebooks' code cells."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.cli import main

HERE = Path(__file__).parent
SECTIONS = (HERE / "examples.md").read_text(encoding="utf-8").split("\n## ")[1:]
PROGRAMS = {
    section.split()[0]: blocks
    for section in SECTIONS
    if (blocks := re.findall(r"```python\n(?!>>>)(.*?)```", section, re.S))
}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", sorted(HERE.glob("lessons/*.ipynb")), ids=lambda p: p.stem)
def test_a_released_lesson_runs_unchanged(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = "clipart" if lesson.name[:2] in ("07", "10") else "digits"
    assert main(["run", str(lesson), "-p", "dataset", dataset, "-p", "n_train", "250"]) == 0


@pytest.mark.parametrize("page", PROGRAMS)
def test_a_released_example_runs_unchanged(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    digits = ml.load_dataset("digits")
    data = digits[digits.y < 2][:24]
    for row, (image, label) in enumerate(zip(data.images, data.labels, strict=True)):
        Path("photos", label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"photos/{label}/{row}.png")
    Path("new").mkdir()
    Image.fromarray(data.images[0]).save("new/cat.jpg")
    train, test = data.split()
    names = {"ml": ml, "train": train, "test": test, "labels": data.labels}
    for block in PROGRAMS[page]:
        if "CNNClassifier" in block:  # three networks are fine-tuned, so they get few images
            pytest.importorskip("timm")
            names |= {"data": data[:3], "y": np.array([0, 1, 0])}
        exec(block, names := {"data": data} | names)
