import csv
import os
import unicodedata

import pytest

import mossae_lab as ml
from mossae_lab.data.readers.tables import write_table

FILES = ("1.jpg", "2.jpg", "3.jpg", "sub/é x.JPG")


def labels_from(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return ml.load_dataset(folder).labels.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "file,label\n1.jpg,big cat\n2.jpg,dog\nsub/é x.JPG,dog\n",
        "1.jpg,big cat\n2.jpg,dog\nsub/é x.JPG,dog",
        "\ufeffFile;Label\r\n1.jpg;big cat\r\n;\r\n2.jpg;dog\r\n3.jpg;\r\nsub\\é x.JPG;dog\r\n",
        "sep=;\nMy pets;\n\nphoto;animal\n1.jpg;big cat\n2.jpg;dog\né x.jpg;dog\n",
        'label\tfile\rbig\xa0cat \t1.jpg\r"dog"\t2.jpg\rdog\te\u0301 x.JPG\r#N/A\t3.jpg\r',
        ",file,notes,class\n0,1.jpg,blurred,big cat\n1,2.jpg,,dog\n2,é x.JPG,,dog\n",
        "id, label\n1, big cat\n2, dog\n2, dog\né x, dog\n",
        "C:\\pets\\1.jpg,big cat,,\n./2.jpg,dog,,\n/home/me/sub/é x.JPG,dog,,\n",
        "file,label\n1.jpg,big cat\nfile,label\n2.jpg,dog\nsub/é x.JPG,dog\n",
    ],
)
def test_every_ordinary_form_gives_the_same_labels(folder_of, text):
    assert labels_from(folder_of(*FILES), text) == ["big cat", "dog", None, "dog"]


@pytest.mark.parametrize(
    "text", ["2,1.jpg\n1,2.jpg\n", "1.jpg;2,0\n2.jpg;1,0\n3.jpg;NA", "id,label\n1,2.0\n2,1\n3,-1"]
)
def test_numbers_as_labels(folder_of, text):
    assert labels_from(folder_of(*FILES), text) == ["2", "1", None, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.jpg,cat\n1.jpg,dog", "Line 2 labels 1.jpg 'dog', after 'cat'"),
        ("1.jpg,cat\n2.jpg,Cat", "Line 2 has the label 'Cat', and line 1 has 'cat'"),
        ("1.jpg,cat\n2.jpg,#REF!", "Line 2 has '#REF!'"),
        ('1.jpg,"cat\n2.jpg,dog\n3.jpg,dog', "where a label belongs"),
        ("1.jpg,cat,0.9", "2 columns beside the file names"),
        ("file,label\n1.jpg,red, ripe", "Line 2 has more cells than the header"),
        ("a.jpg,cat\nb.jpg,dog", "No column names an image"),
        ("x.jpg,cat", "could be any of"),
    ],
)
def test_a_doubtful_table_is_refused(folder_of, text, message):
    with pytest.raises(ValueError, match=message):
        labels_from(folder_of(*FILES, "a/x.jpg", "b/x.jpg"), text)


def test_another_encoding_is_refused_with_the_remedy(folder_of):
    with pytest.raises(ValueError, match="CSV UTF-8"):
        labels_from(folder_of(*FILES), "1.jpg,émeu", "cp1252")


def test_a_listed_file_that_is_missing_is_reported(folder_of):
    with pytest.warns(UserWarning, match="gone.jpg: labels.csv lists it"):
        assert labels_from(folder_of(*FILES), "gone.jpg,a\n1.jpg,b") == ["b", None, None, None]


def test_a_table_in_a_folder_of_its_own(folder_of):
    folder = folder_of("images/1.jpg", "images/2.jpg", "notes/readme.txt")
    (folder / "notes" / "labels.csv").write_text("2.jpg,cat")
    assert ml.load_dataset(folder).labels.tolist() == [None, "cat"]


def test_written_labels_come_back_and_are_no_formulas(folder_of):
    folder = folder_of("-1.jpg", "2.jpg", "3.jpg", "4.jpg", "5.jpg")
    labels = ["=1+1", "<b>x</b>", "'=a", 'red, "ripe"; soft', "@$a$"]
    write_table(
        folder / "labels.csv",
        ["file", "label"],
        zip(ml.load_dataset(folder).names, labels, strict=True),
    )
    assert ml.load_dataset(folder).labels.tolist() == labels
    assert "'=1+1" in (folder / "labels.csv").read_text()


def test_another_encoding_is_read_when_named(folder_of):
    folder = folder_of("1.jpg")
    (folder / "labels.csv").write_text("1.jpg,émeu", encoding="cp1252")
    assert ml.load_dataset(folder, encoding="cp1252").class_names == ["émeu"]


def test_a_written_table_finds_every_file_and_runs_nothing(folder_of):
    names = ["+1.png", "-2.png", "=3.png", "@4.png", unicodedata.normalize("NFD", "é.png")]
    try:
        folder = folder_of(*names, os.fsdecode(b"caf\xe9.png"))
    except (OSError, UnicodeError):  # macOS and Windows have no such names
        folder = folder_of(*names, "cafe.png")
    labels = ["-1", "0", "1"] * 2
    rows = zip(ml.load_dataset(folder).names, labels, strict=True)
    write_table(folder / "labels.csv", ["file", "label"], rows)
    with (folder / "labels.csv").open(encoding="utf-8-sig", errors="surrogateescape") as file:
        files = [row["file"] for row in csv.DictReader(file)]
    assert [(folder / name).is_file() and name[0] not in "+-=@" for name in files] == [True] * 6
    assert ml.load_dataset(folder).labels.tolist() == labels
