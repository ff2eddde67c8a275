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
        "file;label\n1.jpg;big cat\n2.jpg;dog\n3.jpg;#NV\nsub/é x.JPG;dog\n",
        "file,class_id,class_name\n3.jpg,,\n1.jpg,0,big cat\n2.jpg,1,dog\né x.JPG,1,dog\n",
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
        ("1.jpg,cat\n2.jpg,#BEZUG!", "Line 2 has '#BEZUG!'"),
        ("1.jpg,cat\n2.jpg,dog\n3.jpg,cat dog", "'cat dog' seems to be several classes"),
        ('1.jpg,1\n2.jpg,2\n3.jpg,"1,2"', "'1,2' seems to be several classes"),
        ("1.jpg,cat,test\n1.jpg,cat,train", "Line 2 puts 1.jpg in train, after test"),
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


def test_a_full_path_into_another_folder_means_no_namesake(folder_of):
    text = "C:\\old\\2\\a.jpg,cat\n/old/2/b.jpg,dog\n/data/upload/1/0a1b2c3d-c.jpg,dog"
    folder = folder_of("1/a.jpg", "2/b.jpg", "2/c.jpg")
    (folder / "t.csv").write_text(text)
    with pytest.warns(UserWarning, match="a.jpg: t.csv lists it"):
        assert ml.load_dataset(folder, labels="t.csv").labels.tolist() == [None, "dog", "dog"]


def test_no_other_column_stands_in_for_an_empty_one_of_labels(folder_of):
    with pytest.warns(UserWarning, match="no column of classes"):
        found = labels_from(folder_of(*FILES), "file,label,site\n1.jpg,,north\n2.jpg,,south")
    assert found == [None] * 4


def test_a_first_name_that_looks_like_a_heading_keeps_its_label(folder_of):
    folder = folder_of("photo_a.jpg", "photo_b.jpg")
    assert labels_from(folder, "photo_a,cat\nphoto_b,dog") == ["cat", "dog"]


@pytest.mark.parametrize("column", [1, "1"])
def test_a_column_without_a_heading_is_chosen_by_number_and_taken_as_it_is(folder_of, column):
    folder = folder_of("a.jpg", "b.jpg", "c.jpg")
    (folder / "labels.csv").write_text("a.jpg,ball,x\nb.jpg,room,y\nc.jpg,ball room,z")
    assert ml.load_dataset(folder, label=column).labels.tolist() == ["ball", "room", "ball room"]


@pytest.mark.parametrize(
    ("column", "message"), [("Tags", "no column label='Tags'"), ("tags", "lists or regions")]
)
def test_folders_do_not_stand_in_for_a_chosen_column(folder_of, column, message):
    folder = folder_of("x/a.jpg", "y/b.jpg")
    (folder / "export.json").write_text('[{"file": "a.jpg", "tags": ["cat"]}]')
    with pytest.raises(ValueError, match=message):
        ml.load_dataset(folder, label=column)


def test_cvats_folder_of_images_without_a_label_is_no_class(folder_of):
    folder = folder_of("cat/a.jpg", "dog/b.jpg", "no_label/c.jpg")
    assert ml.load_dataset(folder).labels.tolist() == ["cat", "dog", None]


def test_every_column_of_paths_stays_a_path(tmp_path):
    write_table(tmp_path / "t.csv", ["file", "copy", "copy_of", "label"], [["=a"] * 4])
    assert (tmp_path / "t.csv").read_text("utf-8").split()[1] == "./=a,./=a,./=a,'=a"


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
