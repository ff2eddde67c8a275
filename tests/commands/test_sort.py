import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.cli import main
from mossae_lab.data.label_book import LEFT_OUT, LabelBook

WITHOUT_TORCH = """
import sys
from mossae_lab.cli import main

status = main(sys.argv[1:])
assert not {"torch", "timm"} & sys.modules.keys()
sys.exit(status)
"""


@pytest.fixture
def truth(tmp_path, monkeypatch):
    """Writes drawings of two classes to photos/, and gives each one's class."""
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    data, truth = ml.load_dataset("clipart"), {}
    for label in ("flags", "smilies"):
        for image in data.images[data.labels == label][:8]:
            truth[name := f"{len(truth)}.png"] = label
            Image.fromarray(image).resize((168, 168)).save(f"photos/{name}")
    return truth


def test_clicks_and_real_weights_sort_a_folder_without_torch(truth):
    book = LabelBook("photos", home="mossae-lessons")
    clicks = {name: truth[name] for name in ("0.png", "1.png", "8.png", "9.png")}
    book.assign(clicks | {"2.png": LEFT_OUT}, ml.load_dataset("photos"))
    command = [sys.executable, "-c", WITHOUT_TORCH, "sort", "photos", "--out", "out"]
    subprocess.run(command, check=True)
    table = pd.read_csv("out/predictions.csv", index_col="file")
    assert table.loc["2.png", "copy"] == "unsure/2.png"
    assert table["label"].drop("2.png").to_dict().items() <= truth.items()
    assert all(Path("out", copy).is_file() for copy in table["copy"])
    model = ml.load("out/model.mossae")
    assert model.classes_.tolist() == ["flags", "smilies"]
    assert not hasattr(model, "loo_accuracy_")


def test_a_table_in_another_encoding_is_refused_until_it_is_named(truth, capsys, monkeypatch):
    Path("mine.csv").write_text("file,label\n0.png,drapé\n8.png,carte\n", encoding="cp1252")
    command = ["sort", "photos", "--out", "out", "--labels", "mine.csv", "--features", "auto"]
    assert main(command) == 2 and not Path("out").exists()
    assert '--encoding "cp1252"' in capsys.readouterr().err
    colours = [(ml.ColorTextureFeatures(), 1.0)]
    monkeypatch.setattr(
        "mossae_lab.models.images.image_classifier.course_mixture", lambda *_: colours
    )
    assert main([*command, "--encoding", "cp1252"]) == 0
    assert Path("out/drapé/0.png").is_file()
    assert ml.load("out/model.mossae").predict("photos/8.png").tolist() == ["carte"]
