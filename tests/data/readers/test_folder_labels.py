"""Exports in the forms that labelling tools and data sites give them."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import mossae_lab as ml

FLAT = ("0.png", "1.png", "2.png", "3.png")
IN_PARTS = ("test/0.png", "test/1.png", "train/0.png", "train/1.png")
ABBA = ["ash", "box", "box", "ash"]


def rows(form, header=""):
    return header + "".join(form.format(i=i, y=y, n=9 - i) + "\n" for i, y in enumerate(ABBA))


def load(folder_of, images, tables, **options):
    folder = folder_of(*images)
    for name, text in tables.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return ml.load_dataset(folder, **options)


@pytest.mark.parametrize(
    "tables",
    [
        {"metadata.csv": rows("{i}.png,{y}", "file_name,label\n")},
        {"metadata.jsonl": rows('{{"file_name": "{i}.png", "text": "x", "label": "{y}"}}')},
        {"species.csv": rows("{i},{y}", "id,species\n")},
        {"list.txt": rows("{i}.png {y}")},
        {"labels.json": json.dumps(dict(zip(FLAT, ABBA, strict=True)))},
        {"_classes.csv": "filename, ash, box\n0.png, 1, 0\n1.png, 0, 1\n2.png, 0, 1\n3.png, 1, 0"},
        {
            "project-1.csv": rows(
                "{n},1,{y},2024-01-01,{n},/data/upload/1/0a1b2c3d-{i}.png,1.5",
                "annotation_id,annotator,choice,created_at,id,image,lead_time\n",
            )
        },
        {"export.csv": rows("TRAINING,gs://bucket/trees/{i}.png,{y}")},
        {"labels.csv": ",sample,label\n0,3,ash\n1,2,box\n2,0,ash\n3,1,box\n"},
        {"labels.csv": rows("{i};{y}", "Bild;Klasse\n")},
        {"labels.csv": rows("{i}.png,{y}", "0,1\n")},
        {"labels.csv": rows("{i},{i}.png,{y}", ",0,1\n")},
        {"labels.csv": rows("{i},2,{y}", "id,image_quality,label\n")},
        {"labels.csv": ",id,label\n0,3,ash\n1,2,box\n2,0,ash\n3,1,box\n"},
        {"labels.csv": '"id","label"\n"1",3,"ash"\n"2",2,"box"\n"3",0,"ash"\n"4",1,"box"\n'},
        {"labels.csv": "file,class_id,class_name\n0.png,0,ash\n1.png,1,box\n2.png,1,box\n3,0,ash"},
        {"a.csv": "0.png,ash\n1.png,box", "b.csv": "1.png,box\n2.png,box\n3.png,ash"},
        {
            "train.csv": rows("{i},{y}", "id,label\n"),
            "sample_submission.csv": rows("{i},ash", "id,label\n"),
            "classes.txt": "0 ash\n1 box\n",
        },
    ],
)
def test_exports_give_their_labels(folder_of, tables):
    with warnings.catch_warnings(action="ignore"):
        data = load(folder_of, FLAT, tables)
    assert data.labels.tolist() == ABBA
    assert all(name in data.origin["labels"] or name in data.skipped for name in tables)


@pytest.mark.parametrize(
    "tables",
    [
        {"_annotations.csv": rows("{i}.png,{y},1,1,3,3", "filename,class,xmin,ymin,xmax,ymax\n")},
        {"coco.json": '{"images": [{"id": 0, "file_name": "0.png"}], "annotations": []}'},
        {"tasks.json": '[{"id": 1, "data": {"image": "0.png"}, "annotations": [{"result": []}]}]'},
        {"0.txt": "1 0.5 0.5 0.2 0.2\n", "1.txt": "0 0.5 0.5 0.2 0.2\n"},
        {"_classes.csv": "filename, ash, box\n0.png, 1, 1\n1.png, 0, 1"},
        {"metadata.csv": rows("{i}.png,a photo of {y}", "file_name,text\n")},
        {"ages.csv": rows("{i}.png,{n}.5", "file,age\n")},
        {"classes.txt": "0 ash\n1 box\n"},
        {"0.png.json": '{"title": "0.png", "views": "3"}'},
        {"settings.json": '{"cover": "0.png"}'},
        {"labels.xlsx": "PK"},
    ],
)
def test_what_gives_no_classes_is_announced(folder_of, tables):
    with pytest.warns(UserWarning, match=next(iter(tables))):
        data = load(folder_of, FLAT, tables)
    assert data.class_names == []
    assert set(tables) == set(data.skipped)


@pytest.mark.parametrize(
    ("tables", "labels"),
    [
        ({"train.csv": "id,label\n0,a\n1,b", "test.csv": "id\n0\n1"}, [None, None, "a", "b"]),
        ({"trainLabels.csv": "id,label\n0,a\n1,b"}, [None, None, "a", "b"]),
        ({"train/m.csv": "0.png,a\n1.png,b", "test/m.csv": "0.png,b\n1.png,a"}, list("baab")),
    ],
)
def test_each_table_speaks_of_its_own_part(folder_of, tables, labels):
    data = load(folder_of, IN_PARTS, tables)
    assert (data.labels.tolist(), data.is_test.tolist()) == (labels, [True, True, False, False])


@pytest.mark.parametrize(
    "tables",
    [
        {"train.txt": "0.png 0\n1.png 1", "val.txt": "2.png 1\n3.png 0"},
        {"a.csv": "file,split,label\n0.png,train,0\n1.png,,1\n2.png,TEST,1\n3.png,test,0"},
    ],
)
def test_tables_give_a_split(folder_of, tables):
    train, test = load(folder_of, FLAT, tables).split()
    assert (train.labels.tolist(), test.names) == (["0", "1"], ["2.png", "3.png"])


def test_a_one_hot_class_may_be_named_like_a_heading(folder_of):
    table = {"_classes.csv": "filename,X,Y,date\n0.png,1,0,0\n1.png,0,1,0\n2.png,0,0,1"}
    assert load(folder_of, FLAT, table).labels.tolist() == ["X", "Y", "date", None]


def test_numbers_in_a_list_stand_for_the_class_folders_or_are_refused(folder_of):
    images = ("train/a/0.png", "train/b/1.png", "val/2.png", "val/3.png")
    with pytest.raises(ValueError, match="folders say .'a', 'b'. where val.txt says .'0', '1'."):
        load(folder_of, images, {"val.txt": "2.png 1\n3.png 0"})
    data = load(folder_of, images, {"train.txt": "a/0.png 1\nb/1.png 0"})
    assert data.labels.tolist() == list("abab")


def test_tables_that_disagree_ask_which(folder_of):
    tables = {"ann.csv": "0.png,a\n1.png,b", "bob.csv": "0.png,b\n1.png,a"}
    with pytest.raises(ValueError, match="ann.csv.*bob.csv.*labels="):
        load(folder_of, FLAT, tables)
    data = load(folder_of, FLAT, tables, labels="bob.csv")
    assert (data.labels.tolist(), list(data.skipped)) == (["b", "a", None, None], ["ann.csv"])


def test_columns_that_disagree_are_refused_and_label_chooses(folder_of):
    with pytest.raises(ValueError, match="both name images, and disagree"):
        load(folder_of, FLAT, {"labels.csv": "left,right,label\n0.png,1.png,a\n1.png,0.png,b"})
    table = {"labels.csv": "file,genus,leaf\n0.png,ash,long\n1.png,box,round"}
    assert load(folder_of, FLAT, table, label="leaf").class_names == ["long", "round"]


def test_a_table_adds_to_class_folders_unless_it_speaks_of_other_classes(folder_of):
    images = ("a/1.png", "a/2.png", "b/3.png", "c.png")
    assert list(load(folder_of, images, {"labels.csv": "c.png,c"}).labels) == list("aabc")
    assert list(load(folder_of, images, {"labels.csv": "2.png,B"}).labels) == [*"abb", None]
    with pytest.raises(ValueError, match="labels='labels.csv'"):
        load(folder_of, images, {"labels.csv": "1.png,x\n2.png,y"})
    both = load(folder_of, images, {}, labels=["folders", "labels.csv"])
    assert list(both.labels) == [*"xyb", None]


@pytest.mark.parametrize("seed", range(120))
def test_many_layouts_give_the_true_labels_or_a_refusal(folder_of, seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    classes = pick(["ash", "red oak"], ["0", "1", "2"], ["猫", "é", "-1"], ["bus", "train", "car"])
    parts = pick(["", ""], ["train/", "test/"], ["x_train/x_train/", "x_test/"], ["Train/", "dev/"])
    truth = rng.permutation(np.resize(classes, 12)).tolist() + classes
    is_test = [bool(parts[0]) and i >= 12 for i in range(len(truth))]
    stem = pick("{}", "{:03}", "IMG {}")
    stems = [stem.format(i) for i in rng.permutation(len(truth))]
    source, is_ordinary = pick("folders", "table", "table", "both"), rng.random() < 0.7
    inner = pick("", "images/", "2024-01-0{}/", "10{}CANON/") if is_ordinary else "batch{}/"
    paths = [
        f"{parts[t]}{inner.format(i % 2 + 1) if source == 'table' else y + '/'}{s}.png"
        for i, (t, y, s) in enumerate(zip(is_test, truth, stems, strict=True))
    ]
    folder = folder_of(*paths, at=pick("photos", "photos/set"))
    if source != "folders":
        cells = pick(paths, stems, [f"{s}.png" for s in stems], [f"C:\\set\\{p}" for p in paths])
        table = pd.DataFrame({pick("id", "file", "image_id"): cells, "label": truth})
        if pick(True, False):
            table["width"] = rng.permutation(len(table))
        if not is_ordinary:  # a short table, or a second column of numbers that fits
            table = pick(table[:-3], table.assign(row_id=rng.permutation(len(table))))
        table = table.sample(frac=1, random_state=seed).reset_index(drop=True)
        table[rng.permutation(table.columns)].to_csv(
            folder / pick("labels.csv", "metadata.csv"),
            sep=pick(",", ";", "\t"),
            index=pick(True, False),
            encoding=pick("utf-8", "utf-8-sig"),
        )
    try:
        data = ml.load_dataset(pick(folder, folder.parent))
    except ValueError:
        assert not is_ordinary
        return
    order = (data.images[:, 0, 0] // 10).tolist()
    assert sorted(order) == list(range(len(truth)))
    assert data.labels.tolist() == [truth[i] for i in order]
    assert data.is_test.tolist() == [is_test[i] for i in order]
