import subprocess
import sys

import pytest

import mossae_lab as ml
from mossae_lab.data.label_book import LabelBook


@pytest.fixture(autouse=True)
def _in_a_work_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_labels_belong_to_the_folder_however_it_is_spelled(folder_of):
    folder, other = folder_of("a/1.png", "b/2.png", "3.png"), folder_of("3.png", at="x/photos")
    LabelBook("photos/").toggle("3.png", "=b")
    LabelBook(folder).toggle("b/2.png", "c")
    assert LabelBook("./photos").apply(ml.load_dataset(folder)).labels.tolist() == ["=b", "a", "c"]
    assert LabelBook(other).read() == {}


def test_a_file_edited_in_a_spreadsheet_is_kept_or_left_alone():
    book = LabelBook("digits")
    book.toggle("1", "a")
    book.file.write_text("Mine\r\nLabel;File\r\nb, c;gone.jpg\r\n;\r\n")
    book.toggle("2", "a")
    assert book.read() == {"gone.jpg": "b, c", "2": "a"}
    book.file.write_text(with_notes := "file,label,notes\n1,a,blurred\n")
    with pytest.raises(ValueError, match="just the columns"):
        book.toggle("2", "a")
    assert book.file.read_text() == with_notes


def clicked(folder, **labels):
    book, data = LabelBook(folder), ml.load_dataset(folder, labels="none")
    for name, label in zip(data.names, labels.values(), strict=False):
        book.toggle(name, label, data)
    return book


def by_grey(folder):
    data = LabelBook(folder).apply(ml.load_dataset(folder, labels="none"))
    return dict(zip(data.images[:, 0, 0].tolist(), data.labels, strict=True))


def test_labels_follow_their_images(folder_of):
    folder = folder_of("x/y/1.png", "x/y/2.png", "x/y/3.png")
    clicked(folder, first="a", second="b", third="c")
    (folder / "z").mkdir()
    (folder / "x/y/1.png").rename(folder / "z/new.png")
    (folder / "x/y/2.png").rename(folder / "x/y/1.png")
    assert by_grey(folder) == {0: "a", 10: "b", 20: "c"}
    moved = folder.rename(folder.with_name("moved"))
    assert by_grey(moved) == {0: "a", 10: "b", 20: "c"}


def test_a_label_without_its_image_is_counted_and_kept(folder_of):
    folder = folder_of("1.png", "2.png", "3.png")
    book = clicked(folder, first="a")
    first = (folder / "1.png").read_bytes()
    (folder / "3.png").replace(folder / "1.png")
    data = ml.load_dataset(folder)
    assert book.apply(data).class_names == []
    assert "1 whose image is not here" in book.apply(data).describe()
    book.toggle("1.png", "b", data)
    (folder / "back.png").write_bytes(first)
    assert by_grey(folder) == {0: "a", 10: None, 20: "b"}


def test_a_book_without_fingerprints_applies_and_gains_them(folder_of):
    folder = folder_of("x/-1.png", "x/2.png", "y/3.png")
    book = LabelBook(folder)
    book.folder.mkdir(parents=True)
    book.file.write_text("\ufefffile,label\n'-1.png,'-1\nx/2.png,0\n", encoding="utf-8")
    book.toggle("y/3.png", "odd", ml.load_dataset(folder))
    (folder / "x/2.png").rename(folder / "4.png")
    assert by_grey(folder) == {0: "-1", 10: "0", 20: "odd"}


@pytest.mark.parametrize(("row", "cause"), [("2,Cat", "one way"), ("2,#REF!", "#REF!")])
def test_slips_made_by_hand_are_refused(row, cause):
    book = LabelBook("digits")
    book.toggle("1", "cat")
    book.file.write_text(f"file,label\n1,cat\n{row}\n")
    with pytest.raises(ValueError, match=f"my-labels.csv. Line 3.*{cause}"):
        book.read()


def test_two_kernels_lose_no_click():
    script = (
        "import sys; from mossae_lab.data.label_book import LabelBook; print(flush=True); input()\n"
        "for i in range(40): LabelBook('digits').toggle(sys.argv[1] + str(i), 'a')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    kernels = [subprocess.Popen([sys.executable, "-c", script, n], **pipes) for n in "12"]
    for kernel in kernels:
        kernel.stdout.readline()
    for kernel in kernels:
        kernel.stdin.write(b"\n")
        kernel.stdin.flush()
    for kernel in kernels:
        kernel.communicate()
    assert len(LabelBook("digits").read()) == 80
