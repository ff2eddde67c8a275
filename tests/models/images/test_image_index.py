import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC

import mossae_lab as ml

TRAIN, TEST = ml.load_dataset("digits").sample(200).split()


def pixels(images):
    return images / 255


@pytest.fixture(scope="module")
def index():
    return ml.ImageIndex(pixels).fit(TRAIN).add(TEST)


def test_without_labels_it_is_a_nearest_neighbour_search():
    hits = ml.ImageIndex(pixels).fit(TRAIN.images).search(TEST.images[0], k=7)
    distances = np.linalg.norm(TRAIN.X - TEST.X[0], axis=1)
    assert hits.rows.tolist() == np.argsort(distances)[:7].tolist()
    assert np.allclose(hits.distances, np.sort(distances)[:7])
    assert (hits.images == TRAIN.images[hits.rows]).all()
    assert hits.query_class is None and (np.diff(hits.scores) < 0).all()


def test_with_labels_the_class_leads_and_distance_follows(index):
    hits = index.search(TEST.images[0], k=1000)
    assert len(hits) == 200
    assert (hits.names[0], hits.distances[0]) == (TEST.names[0], 0)
    assert hits.query_class == hits.labels[0] == TEST.labels[0]
    assert (np.diff(hits.scores) <= 0).all()
    assert (np.diff(hits.distances)[np.diff(hits.scores) == 0] > -1e-5).all()
    assert (np.diff(hits.distances) < -0.1).any()


def test_the_labels_of_added_images_never_move_a_rank(index):
    blind = ml.ImageIndex(pixels).fit(TRAIN).add(TEST.labelled(["x"] * len(TEST)))
    assert blind.search(TEST[3], 200).names == index.search(TEST[3], 200).names


def test_every_form_of_query_gives_the_same(index, tmp_path):
    image, file = TEST.images[1], tmp_path / "query.png"
    Image.fromarray(image).convert("RGB").save(file)
    forms = [file, str(file), file.read_bytes(), Image.fromarray(image), TEST.X[1], TEST[1]]
    for form in (*forms, image / 255, image.tolist()):
        assert index.search(form).names == index.search(image).names
    assert index.search(np.kron(image, np.ones((9, 5), np.uint8)), 1).names == [TEST.names[1]]


def test_adding_twice_adds_once_and_one_image_is_one(index):
    other = ml.ImageIndex(pixels).fit(TRAIN).add(TRAIN).add(TEST[:5]).add(TEST)
    assert other.search(TEST[0], 999).names == index.search(TEST[0], 999).names
    other.add(np.zeros((8, 8))).add(np.ones((30, 20, 3)))
    assert len(other.search(TEST[0], 999)) == 202


@pytest.mark.parametrize(
    "features",
    [None, PCA(10), ml.Autoencoder(8, epochs=1, random_state=0), ml.baselines.HOGFeatures(2)],
)
def test_takes_any_extractor_and_can_be_saved(features, tmp_path):
    index = ml.ImageIndex(features).fit(TRAIN)
    assert index.search(TRAIN[9], 1).names == [TRAIN.names[9]]
    ml.save(index, tmp_path / "index")
    loaded = ml.load(tmp_path / "index")
    assert loaded.add(TEST).search(TEST[0]).names == index.add(TEST).search(TEST[0]).names


@pytest.mark.parametrize("count_query", [False, True])
def test_measures_match_a_search_by_hand(count_query):
    index = ml.ImageIndex(pixels).fit(TRAIN, add=False).add(TEST)
    expected = []
    for x, label in zip(TEST.X, TEST.y, strict=True):
        order = np.argsort(np.linalg.norm(TEST.X - x, axis=1))[0 if count_query else 1 :]
        hit = TEST.y[order] == label
        mean_precision = average_precision_score(hit, -np.arange(len(hit)))
        expected.append((hit[:3].mean(), hit[:3].sum() / hit.sum(), mean_precision))
    measured = index.evaluate(TEST, 3, "distance", count_query)
    assert list(measured.values()) == pytest.approx(np.mean(expected, axis=0), abs=1e-3)


def test_one_class_or_some_labels_are_enough():
    assert ml.ImageIndex(pixels).fit(TRAIN[TRAIN.y == 3]).search(TEST[0]).query_class is None
    some = [label if label in ("4", "7") else None for label in TRAIN.labels]
    assert ml.ImageIndex(pixels).fit(TRAIN, some).search(TEST[TEST.y == 7][0]).query_class == "7"


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda index: ml.ImageIndex().search(TEST[0]), NotFittedError, "not fitted"),
        (lambda index: ml.ImageIndex().fit(TEST, add=False).search(TEST[0]), ValueError, "empty"),
        (lambda index: ml.ImageIndex(classifier=SVC()).fit(TEST), ValueError, "predict_proba"),
        (lambda index: index.search(TEST[0], k=0), ValueError, "k must be"),
        (lambda index: index.search(TEST[0], by="colour"), ValueError, "by must be"),
        (lambda index: index.search(TEST), ValueError, "one image"),
        (lambda index: index.search(b"not an image"), ValueError, "not an image"),
        (lambda index: index.search("missing.jpg"), FileNotFoundError, "missing.jpg"),
        (lambda index: index.evaluate(TEST.images), ValueError, "No query has a label"),
    ],
)
def test_bad_input(index, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(index)


def test_no_query_is_ranked_by_its_own_label():
    flips = TRAIN.labelled(np.random.default_rng(0).integers(2, size=len(TRAIN)))
    index = ml.ImageIndex(pixels).fit(flips)
    assert index.evaluate(flips, by="distance")["mAP"] < 0.6
    for queries in (flips, ml.Dataset(flips.images[5:], flips.y[5:])):
        with pytest.raises(ValueError, match="would flatter"):
            index.evaluate(queries)
    with pytest.raises(ValueError, match="would flatter"):
        ml.ImageIndex(LinearDiscriminantAnalysis()).fit(flips).evaluate(flips, by="distance")


def test_taught_queries_are_left_out_beside_new_ones(index):
    both = ml.Dataset(np.r_[TRAIN.images, TEST.images], np.r_[TRAIN.y, TEST.y])
    assert index.evaluate(both) == index.evaluate(TEST)


def test_a_query_never_finds_itself_or_a_copy():
    twice = ml.Dataset(np.r_[TEST.images, TEST.images], np.tile(np.arange(len(TEST)), 2))
    index = ml.ImageIndex(pixels).fit(TRAIN.images, add=False).add(twice)
    assert index.evaluate(ml.Dataset(twice.images[7:20], twice.y[7:20]), k=1)["precision"] == 0


def test_an_edited_photo_replaces_the_old_one(tmp_path):
    for row, name in enumerate(["a/x/0.png", "a/x/1.png", "a/y/2.png", "b/x/0.png", "b/y/2.png"]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(TEST.images[row]).save(tmp_path / name)
    index = ml.ImageIndex().fit(tmp_path / "a").add(tmp_path / "b")  # like names, other photos
    for row, given in [(8, "a"), (9, "a/x/0.png")]:
        Image.fromarray(TEST.images[row]).save(tmp_path / "a/x/0.png")
        ml.save(index, tmp_path / "index")
        index = ml.load(tmp_path / "index").add(tmp_path / given)
        hits = index.search(TEST[row], by="distance")
        assert (len(hits), hits.names[0], hits.labels[0]) == (5, "x/0.png", "x")
        assert {i.tobytes() for i in hits.images} == {
            i.tobytes() for i in TEST.images[[row, 1, 2, 3, 4]]
        }
    assert tmp_path.name.encode() not in (tmp_path / "index").read_bytes()
