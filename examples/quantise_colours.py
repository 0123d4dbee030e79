"""Reduce a photo to 64 colours, and time scikit-learn on the same task.

Usage: python examples/quantise_colours.py [OUTPUT.png]
"""

import sys
import time

import numpy as np
import sklearn.cluster
from PIL import Image
from sklearn.datasets import load_sample_image

import centroidal

COLOURS = 64


def main(output: str = "colours.png") -> None:
    centroidal.show_config()
    photo = load_sample_image("china.jpg")
    pixels = photo.reshape(-1, 3).astype(np.float32)
    print(f"\nReducing {len(pixels):,} pixels to {COLOURS} colours, with default settings:")

    ours = centroidal.KMeans(COLOURS, random_state=0)
    theirs = sklearn.cluster.KMeans(COLOURS, random_state=0)
    for name, model in [("centroidal", ours), ("scikit-learn", theirs)]:
        began = time.perf_counter()
        model.fit(pixels)
        seconds, error = time.perf_counter() - began, model.inertia_ / len(pixels)
        print(f"  {name:13}{seconds:6.2f} s   squared error per pixel {error:.1f}")

    palette = ours.cluster_centers_.round().astype(np.uint8)
    reduced = palette[ours.labels_].reshape(photo.shape)
    Image.fromarray(np.hstack([photo, reduced])).save(output)
    print(f"\nWrote {output}: the photo on the left, {COLOURS} colours on the right.")


if __name__ == "__main__":
    main(*sys.argv[1:])
