import gzip

import numpy as np
import pandas as pd
import pytest

import mossae_lab as ml
from mossae_lab.data import limits


@pytest.fixture
def table(digits):
    frame = pd.DataFrame(digits.X.round(4)).add_prefix("pixel")
    return pd.concat([pd.Series(digits.y, name="label"), frame], axis=1)


def load(tmp_path, text, **options):
    (tmp_path / "set.csv").write_text(text, newline="")
    return ml.load_dataset(tmp_path / "set.csv", **options)


def bare(frame, **options):
    return frame.to_csv(index=False, header=False, **options)


def label_last(frame):
    return frame[[*frame.columns[1:], "label"]]


def one_hot(frame):
    return pd.get_dummies(frame, columns=["label"], dtype=int)


FORMS = {
    "header": lambda t: t.to_csv(index=False),
    "index": lambda t: t.to_csv(),
    "bare": bare,
    "last": lambda t: bare(label_last(t)),
    "one-hot": lambda t: bare(one_hot(t)),
    "one-hot headed": lambda t: one_hot(t).to_csv(index=False),
    "numbered header": lambda t: t.set_axis(range(65), axis=1).to_csv(index=False),
    "reversed columns": lambda t: t.iloc[:, ::-1].to_csv(index=False),
    "notes": lambda t: t.assign(usage="training").to_csv(index=False),
    "spaces": lambda t: bare(t, sep=" ").replace(" ", "   ").replace("\n", " \n"),
    "tabs and decimal commas": lambda t: bare(t, sep="\t", decimal=","),
    "quoted decimal commas": lambda t: bare(t, decimal=","),
    "semicolons": lambda t: "\ufeff" + t.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "title": lambda t: "Digits, 2024" + "," * 63 + "\n\n" + t.to_csv(index=False),
    "empty rows and columns": lambda t: bare(t).replace("\n", ",,\n,,,\n\n"),
    "R": lambda t: t.to_csv(sep=" ", index_label=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_ordinary_form_gives_the_same_set(tmp_path, table, digits, assert_same, form):
    assert_same(load(tmp_path, FORMS[form](table)), digits)


def test_gzipped_words_as_labels(tmp_path, table):
    table["label"] = ["y", "big dog", ""] * 10
    (tmp_path / "set.gz").write_bytes(gzip.compress(bare(label_last(table)).encode()))
    assert ml.load_dataset(tmp_path / "set.gz").labels[:3].tolist() == ["y", "big dog", None]


@pytest.mark.parametrize("name", ["digits", "fashion-10k", "photo-patches"])
@pytest.mark.parametrize("n_classes", [1, 2, 10])
@pytest.mark.parametrize("n", [3, 100])
def test_a_label_among_whole_pixels_is_found_or_asked_for(tmp_path, name, n_classes, n):
    pixels = ml.load_dataset(name)[:n].images.reshape(n, -1)
    y = np.arange(n) % n_classes
    for place, values in {"first": np.c_[y, pixels], "last": np.c_[pixels, y]}.items():
        text = bare(pd.DataFrame(values))
        try:
            found = load(tmp_path, text)
        except ValueError as error:
            assert 'label="first"' in str(error)
            assert n_classes < 10 or n < 100
            found = load(tmp_path, text, label=place)
        np.testing.assert_array_equal(found.y, y)


def test_no_labels_and_oblong_images(tmp_path, table, digits):
    assert set(load(tmp_path, bare(table.iloc[:, 1:])).y) == {-1}
    text = bare(table.iloc[:, :49])
    with pytest.raises(ValueError, match="image_shape"):
        load(tmp_path, text)
    assert load(tmp_path, text, label="first").X.shape == (30, 48)
    np.testing.assert_array_equal(
        load(tmp_path, text, image_shape=(6, 8), label=0).images, digits.images[:, :6]
    )


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (5, "", "Line 4, column 6 holds ''"),
        (5, "n/a", "Line 4, column 6 holds 'n/a'"),
        (5, "inf", "Line 4, column 6 holds 'inf'"),
        (0, "Total", "Line 4 has the label 'Total'"),
        (0, "#DIV/0!", "Line 4 has '#DIV/0!'"),
    ],
)
def test_a_bad_cell_is_located(tmp_path, table, column, cell, message):
    table = table.astype(object)
    table.iloc[2, column] = cell
    with pytest.raises(ValueError, match=message):
        load(tmp_path, table.to_csv(index=False))


def test_other_refusals(tmp_path, table, monkeypatch):
    with pytest.raises(ValueError, match="Line 31 has 1 cells"):
        load(tmp_path, bare(table) + "7\n")
    for sep in ", ":
        with pytest.raises(ValueError, match="Line 61 has 66 cells"):
            load(tmp_path, bare(table, sep=sep) * 2 + bare(table.assign(more=1), sep=sep))
    with pytest.raises(ValueError, match="no rows of pixels"):
        load(tmp_path, "")
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 100)
    with pytest.raises(ValueError, match="limit of 100"):
        load(tmp_path, bare(table))


@pytest.mark.parametrize("summary", ["sum", "mean"])
@pytest.mark.parametrize("label", ["", "3", "All"])
def test_a_row_of_totals_is_refused(tmp_path, table, summary, label):
    last = ",".join([label, *table.iloc[:, 1:].agg(summary).round(3).astype(str)])
    with pytest.raises(ValueError, match=f"Line 32 holds the {summary}s"):
        load(tmp_path, table.to_csv(index=False) + last)


def test_what_is_unused_is_listed(tmp_path, table, digits, assert_same):
    header, *rows = table.assign(usage="training").to_csv().splitlines()
    data = load(tmp_path, "\n".join(["Digits", header, ",class" + ",grey" * 65, *rows]))
    assert_same(data, digits)
    assert list(data.skipped) == ["line 1", "line 3", "column 1", "column usage"]
    assert data.origin == {"labels": "column label", "split": "none"}


@pytest.mark.parametrize("line", [1, 2, 9, 31])
@pytest.mark.parametrize("cut", [3, 32, 60])
def test_a_wrapped_record_is_refused(tmp_path, table, line, cut):
    lines = table.to_csv(index=False).splitlines()
    cells = lines[line - 1].split(",")
    lines[line - 1] = ",".join(cells[:cut]) + "\n" + ",".join(cells[cut:])
    with pytest.raises(ValueError, match="header has" if line == 1 else f"Line {line} "):
        load(tmp_path, "\n".join(lines))


def test_bare_tables_give_their_labels_or_a_refusal(tmp_path):
    rng, n_read = np.random.default_rng(0), 0
    sets = [ml.load_dataset(name)[:200].resized(6).images for name in ("digits", "photo-patches")]
    for _ in range(80):
        n, levels = rng.choice([5, 30, 200]), rng.choice([1, 16, 128])
        pixels = sets[rng.integers(2)][:n].reshape(n, -1) // levels
        kinds = [[0], [0, 1], [0] * 12 + [1], [3, 8], range(10), [10, 20]][rng.integers(6)]
        y = rng.choice(kinds, n)
        values = np.c_[y, pixels] if rng.integers(2) else np.c_[pixels, y]
        try:
            found = load(tmp_path, bare(pd.DataFrame(values)))
        except ValueError as error:
            assert "label=" in str(error)
        else:
            assert found.labels.tolist() == y.astype(str).tolist()
            n_read += 1
    assert n_read > 10
