"""``mossae-lab sort``: copies of a folder's images, in a folder for each class."""

import argparse
import sys
import warnings
from pathlib import Path

from mossae_lab.commands.cluster import workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", metavar="PHOTOS", help="a folder of images, or an archive; it is only read")
    add("--out", type=Path, default="sorted", metavar="FOLDER", help="default: %(default)s")
    add("--features", default="dino", help="dino (the default) downloads 88 MB once; auto, nothing")
    add("--confidence", type=float, metavar="P", help="guesses below this are unsure (0.5)")
    add("--groups", type=int, metavar="N", help="how many to propose, if there are no labels")
    add(
        "--labels",
        action="append",
        metavar="WHERE",
        help="folders, subfolders, none or a table's path; if repeated, the later wins",
    )
    add("--label", metavar="COLUMN", help="the table's column of labels")
    add("--encoding", help="of tables, and of names in an archive, if it is not UTF-8")
    add(
        "--lessons",
        type=Path,
        metavar="FOLDER",
        help="where lesson 10 ran, for its clicks (default: here, or ./mossae-lessons)",
    )
    add("--scheduler", metavar="ADDRESS", help="compute the features on this Dask cluster")


def main(arguments: argparse.Namespace) -> int:
    from mossae_lab.data.thumbnail_cache import caching_thumbnails
    from mossae_lab.models.images.image_classifier import ImageClassifier
    from mossae_lab.models.images.vit import SIDE
    from mossae_lab.sorting.decisions import LEAST_CONFIDENCE
    from mossae_lab.sorting.output import REPORT, check_place
    from mossae_lab.sorting.photos import find_clicks, load_photos
    from mossae_lab.sorting.report import summary
    from mossae_lab.sorting.sort import sort_images

    confidence = LEAST_CONFIDENCE if arguments.confidence is None else arguments.confidence
    if not 0 <= confidence <= 1:
        raise ValueError(f"--confidence is {confidence:g}, but must be from 0 to 1.")
    if arguments.groups is not None and arguments.groups < 1:
        raise ValueError(f"--groups is {arguments.groups}, but must be at least 1.")
    out = arguments.out.expanduser()
    check_place(out, Path(arguments.photos).expanduser())
    book = find_clicks(arguments.photos, arguments.lessons)

    with workers(arguments.scheduler), caching_thumbnails(SIDE):
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # described below
            data = load_photos(
                arguments.photos, arguments.labels, arguments.label, arguments.encoding
            )
        left_out, data = book.left_out(data), book.apply(data)
        print(data.describe(), flush=True)
        try:
            result = sort_images(
                data,
                out,
                ImageClassifier(arguments.features),
                left_out=left_out,
                confidence=confidence,
                n_groups=arguments.groups,
            )
        except KeyboardInterrupt:
            print("\nStopped. The same command goes on from here.", file=sys.stderr)
            raise
    print("", *summary(result.decisions), f"Look at {result.files[REPORT]}", sep="\n")
    return 0
