"""A file of named arrays to a ``Dataset``. Each array is used, listed in ``skipped`` or refused."""

import re
from pathlib import Path

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import Range
from mossae_lab.data.readers.array_formats import Arrays, read_arrays
from mossae_lab.data.readers.arrays import Shape, as_images, as_labels, assemble, is_one_hot

ROLES = {
    "images": {"x", "fea", "features", "image", "images", "data", "pixels", "arr0"},
    "labels": {"y", "gnd", "label", "labels", "target", "targets", "arr1"},
    "class_names": {"classnames", "classes", "targetnames", "labelnames", "listclasses"},
    "names": {"names"},
    "is_test": {"istest"},
}
PART = re.compile(r"(?P<train>train(ing)?)|(?P<val>val(id(ation)?)?)|(?P<test>(?<!is)test(ing)?)")
ASK = 'Give images="name" and labels="name" or "none"; for a split, "training,test" for each.'

Roles = dict[tuple[str, str | None], str]  # an array's name, by its role and its part of the split


def read_array_file(
    path: Path,
    shape: Shape | None,
    pixel_range: Range | None = None,
    images: str | None = None,
    labels: str | None = None,
) -> Dataset:
    """The images and labels among a file's arrays: those that are named, else by usual names."""
    matlab, arrays = path.suffix.lower() == ".mat", read_arrays(path)
    roles = _assign_roles(arrays, {"images": images, "labels": labels})
    found = {key: _readable(arrays, name) for key, name in roles.items()}
    unused = {name: values for name, values in arrays.items() if name not in roles.values()}
    parts = [part for part in ("train", None, "val", "test") if ("images", part) in roles]
    pixels, ys = [], []
    for part in parts:
        values = found["images", part]
        y = as_labels(found["labels", part]) if ("labels", part) in found else None
        is_cifar = "batch_label" in arrays and values.shape[1:] == (3072,)
        layout = (3, 32, 32) if is_cifar else shape
        pixels.append(as_images(values, y if y is None else len(y), layout, matlab))
        ys.append(np.full(len(pixels[-1]), None) if y is None else y.astype(object))
        for name, other in unused.items():
            if other is not None and images is None and _are_more_images(other, values):
                raise ValueError(f"{name!r} looks like more images, in no known part. {ASK}")
            if y is None and labels is None and _may_be_labels(name, other, values.shape):
                raise ValueError(f"{name!r} may hold the labels, but is not named so. {ASK}")
    held_out = "test" if "test" in parts else "val"
    is_test = np.repeat([part == held_out for part in parts], [*map(len, pixels)])
    label_arrays = [roles["labels", part] for part in parts if ("labels", part) in roles]
    test_array = roles.get(("is_test", None), roles.get(("images", held_out)))
    data = assemble(
        pixels,
        np.concatenate(ys),
        pixel_range,
        {
            "labels": f"the array {' and '.join(label_arrays)}" if label_arrays else "none",
            "split": f"the array {test_array}" if test_array else "none",
        },
        is_test=found.get(("is_test", None), is_test).ravel(),
        names=_texts(found["names", None]) if ("names", None) in found else None,
        skipped=dict.fromkeys(unused, "it was taken for neither images nor labels."),
    )
    if ("class_names", None) in found:
        in_columns = any(np.squeeze(_readable(arrays, name)).ndim == 2 for name in label_arrays)
        if not _name_classes(data, _texts(found["class_names", None]), matlab and not in_columns):
            data.skipped[roles["class_names", None]] = "the labels are not places in this list."
    return data


def _assign_roles(arrays: Arrays, given: dict[str, str | None]) -> Roles:
    """``x_train``, ``trainX`` and ``train/data`` all have the role ``("images", "train")``."""
    roles: Roles = {}
    for role, text in given.items():
        names = re.split(r",\s*", text) if text else []
        if names == ["none"]:
            continue
        if len(names) > 2 or not set(names) <= set(arrays):
            raise ValueError(f"{role}={text!r} is not among {list(arrays)}. {ASK}")
        parts = ("train", "test") if len(names) == 2 else (None,)
        roles |= {(role, part): name for part, name in zip(parts, names, strict=False)}
    for name in [name for name in arrays if name not in roles.values()]:
        plain = re.sub(r"[\W_]|set", "", name.lower())
        part, word = (match := PART.search(plain)) and match.lastgroup, PART.sub("", plain, 1)
        for role in (role for role, words in ROLES.items() if word in words):
            is_extra = role not in given and (part or arrays[name] is None)
            if not is_extra and given.get(role) is None:
                roles[role, part] = _one_of(arrays, roles.get((role, part), name), name, role)
    if not any(role == "images" for role, _ in roles):
        if len(arrays) != 1:
            raise ValueError(f"None of its arrays {list(arrays)} is named as images are. {ASK}")
        return {("images", None): next(iter(arrays))}
    for role, part in list(roles):
        if role == "labels" and ("images", part) not in roles:
            if given["images"] is None or given["labels"] is not None:
                raise ValueError(f"{roles[role, part]!r} goes with no array of images. {ASK}")
            del roles[role, part]
    return roles


def _one_of(arrays: Arrays, first: str, second: str, role: str) -> str:
    """Of two arrays in one role the one with more axes, if they hold the same values."""
    if first == second or role == "class_names":
        return first
    a, b = _readable(arrays, first), _readable(arrays, second)
    if not np.array_equal(a.ravel(), b.ravel()):
        raise ValueError(f"Both {first!r} and {second!r} are named as {role} are. {ASK}")
    return second if b.ndim > a.ndim else first


def _readable(arrays: Arrays, name: str) -> np.ndarray:
    if (values := arrays[name]) is None:
        raise ValueError(f"Object arrays such as {name!r} are not read. Save numbers or text.")
    return values


def _are_more_images(other: np.ndarray, images: np.ndarray) -> bool:
    """Of the same size as these, and more than one, such as their mean."""
    if other.ndim != images.ndim or other.dtype.kind not in "iuf" or 1 in other.shape[:2]:
        return False
    in_columns = other.shape[:-1] == images.shape[:-1] and images.ndim > 2 and other.shape[-1] > 1
    return in_columns or other.shape[1:] == images.shape[1:]


def _may_be_labels(name: str, values: np.ndarray | None, shape: Shape) -> bool:
    is_named_so = bool(re.search("label|class|target", name.lower()))
    if values is None:
        return is_named_so
    if values.size in (shape[0], shape[-1]) and values.squeeze().ndim < 2:
        return is_named_so or len(set(map(str, values.flat))) < values.size
    return values.dtype.kind in "biuf" and (is_one_hot(values) or is_one_hot(values.T))


def _name_classes(data: Dataset, names: list[str], usually_from_one: bool) -> bool:
    """Give numbered classes their names, counting from 0 or 1 as the numbers show."""
    for start in (1, 0) if usually_from_one else (0, 1):
        name_of = {str(number): name for number, name in enumerate(names, start)}
        if set(data.class_names) <= set(name_of):
            data.class_names = [name_of[number] for number in data.class_names]
            return True
    return False


def _texts(values: np.ndarray) -> list[str]:
    return [text.decode() if isinstance(text, bytes) else str(text) for text in values.flat]
