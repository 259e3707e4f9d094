"""The speed of lifting motion, which has no peer."""

from functools import partial

import numpy as np

from atlas_manifold import mocap

from . import datasets
from .harness import atlas, library, show, timed


def lifting_speed() -> None:
    trials = ["16_31", "16_32", "16_47", "16_58", "35_01"]
    files = [datasets.path(f"cmu-mocap/{trial[:2]}/{trial}.amc") for trial in trials]
    for case, rate in library("lifting", *files).items():
        show(case, f"{rate:,.0f} frames a second")


def through_front_ends() -> None:
    model = mocap.MotionModel().fit([mocap.make_walk(1000, random_state=seed) for seed in range(3)])
    model.save("poses")
    for frames in (2000, 100_000):
        seen = mocap.project(mocap.make_walk(frames, random_state=11), (65, 15)).points
        np.save("seen.npy", seen)
        seconds = timed(partial(model.reconstruct, seen, view=(65, 15)), repeats=3)[0]
        whole = atlas("mocap reconstruct poses seen.npy --view 65,15 -o out.npy", repeats=3).seconds
        show(f"a walk of {frames:,} frames", f"Python {seconds:.3g} s, command {whole:.3g} s")


COMPARISONS = {"lifting-speed": lifting_speed, "speed-lift": through_front_ends}
