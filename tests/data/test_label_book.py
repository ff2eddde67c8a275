import pytest

import mossae_lab as ml
from mossae_lab.data.label_book import LabelBook


@pytest.fixture(autouse=True)
def _in_a_work_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_labels_belong_to_the_folder_however_it_is_spelled(folder_of):
    folder, other = folder_of("a/1.png", "a/2.png", "3.png"), folder_of("3.png", at="x/photos")
    LabelBook("photos/").toggle("3.png", "=b")
    LabelBook(folder).toggle("a/2.png", "c")
    assert LabelBook("./photos").apply(ml.load_dataset(folder)).labels.tolist() == ["=b", "a", "c"]
    assert LabelBook(other).read() == {}


def test_a_file_edited_in_a_spreadsheet_is_kept_or_left_alone():
    book = LabelBook("digits")
    book.toggle("1", "a")
    book.file.write_text("file;label\r\ngone.jpg;b, c\r\n;\r\n")
    book.toggle("2", "a")
    assert book.read() == {"gone.jpg": "b, c", "2": "a"}
    book.file.write_text(with_notes := "file,label,notes\n1,a,blurred\n")
    with pytest.raises(ValueError, match="just two columns"):
        book.toggle("2", "a")
    assert book.file.read_text() == with_notes
