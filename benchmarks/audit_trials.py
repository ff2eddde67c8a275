"""Faults planted among 500 photos, and how many our audit, cleanlab and imagededup find."""

import numpy as np
from cleanlab.outlier import OutOfDistribution
from cleanlab.rank import get_label_quality_scores
from PIL import Image
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_predict

import mossae_lab as ml
from mossae_lab.models.images.image_input import as_dataset, files_of

OWN, STRANGERS, COPIES, FLIPS = 473, 12, 15, 25


def cleanlab_audit(features, y):
    """Each row's label doubt and oddness, by the steps of cleanlab's ``Datalab``."""
    model = LogisticRegression(C=10, max_iter=1000)
    P = cross_val_predict(model, features, y, cv=5, method="predict_proba")
    typicality = OutOfDistribution().fit_score(features=features, verbose=False)
    return -get_label_quality_scores(y, P), -typicality


def hash_links(files):
    from imagededup.methods import PHash

    hasher = PHash(verbose=False)
    hashes = [hasher.encode_image(image_file=file) for file in files]
    bits = np.unpackbits(np.array([list(bytes.fromhex(h)) for h in hashes], "u1"), axis=1)
    return (bits[:, None] != bits).sum(axis=2) <= 10  # find_duplicates' default threshold


def save_copy(file, kind, path, rng):
    image, quality = Image.open(file).convert("RGB"), 85
    size = np.array(image.size)
    if kind == 0:
        image = image.resize((size * rng.uniform(0.3, 0.7)).astype(int).tolist())
    elif kind == 1:
        quality = int(rng.integers(15, 51))
    else:
        near, far = rng.uniform(0, 0.12, (2, 2)) * size
        image = image.crop((*near, *(size - far)))
    image.save(path, quality=quality)
    return path


def count_copies(links, originals):
    """The planted copies that are linked to their originals, and the other images so linked."""
    n_groups, groups = connected_components(links)
    found = np.sum(groups[-COPIES:] == groups[originals])
    return found, len(groups) - n_groups - found


def audit_trial(data, other, folder, seed):
    rng, k = np.random.default_rng(seed), len(data.class_names)
    own = data[rng.permutation(len(data))[:OWN]]
    files = files_of(own) + files_of(other[rng.permutation(len(other))[:STRANGERS]])
    flipped, originals = np.arange(FLIPS), FLIPS + np.arange(COPIES)
    files += [save_copy(files[i], i % 3, folder / f"{seed}-{i}.jpg", rng) for i in originals]
    y = np.r_[own.y, rng.integers(k, size=STRANGERS), own.y[originals]]
    y[flipped] = (y[flipped] + rng.integers(1, k, FLIPS)) % k
    photos = as_dataset(files, data.image_shape).labelled(y)

    table, tokens = ml.audit(photos), ml.ViTFeatures().transform(photos)
    counts = {}
    scores = {
        "": table[["label_doubt", "oddness"]].to_numpy().T,
        ", cleanlab": cleanlab_audit(tokens, y),
    }
    for name, (doubt, _) in scores.items():
        counts[f"Flips in top 25{name}"] = np.isin(np.argsort(-doubt)[:FLIPS], flipped).sum()
    for name, (_, oddness) in scores.items():
        top = np.argsort(-oddness)[:20]
        counts[f"Strangers in top 20{name}"] = np.isin(top, OWN + np.arange(STRANGERS)).sum()
    links = {
        "": table["copy_of"].to_numpy(object)[:, None] == table["file"].to_numpy(object),
        ", hash": hash_links(files),
        ", cosine": cosine_similarity(tokens) >= 0.9,  # the default of imagededup's CNN method
    }
    for name, linked in links.items():
        found, others = count_copies(linked, originals)
        counts |= {f"Copies{name}": found, f"Other pairs{name}": others}
    return counts
