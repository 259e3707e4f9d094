"""Classification beside RBF SVMs and GraphLearning."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import datasets
from .harness import Array, atlas, show, show_times, timed

# Each was chosen on a fifth of the training rows, with pixels in [0, 1].
SHARED_SETTINGS = "--method atlas-rbf --max-rounds 1 --whitening 0.5 --cost 10"
SETTINGS = {
    "USPS": "--dim 30 --neighbours 3 --chart-cost 25 --proposals 100 --gamma 3 --sigma 3.75 "
    "--nearest-charts 4",
    "Letter": "--dim 5 --neighbours 6 --chart-cost 10 --proposals 100 --gamma 1.6 --sigma 3 "
    "--nearest-charts 6 --axes 16",
    "MNIST": "--dim 40 --neighbours 3 --chart-cost 100 --proposals 250 --gamma 2.1 --sigma 4.8",
}
DRAWS = 5


def ours(train: Array, labels: Array, test: Array, words: str = "") -> tuple[float, float, Array]:
    """Seconds, peak megabytes and predictions. A NaN label is none."""
    for name, values in {"train": train, "labels": labels, "test": test}.items():
        np.save(f"{name}.npy", values)
    runs = [
        atlas(f"train train.npy --labels labels.npy -o classifier {words}"),
        atlas("predict classifier test.npy -o classes.npy"),
    ]
    classes = np.load("classes.npy").ravel()
    return sum(run.seconds for run in runs), max(run.megabytes for run in runs), classes


def tuned_svm(rows: Array, labels: Array) -> Any:
    """An RBF SVM with the γ and C that do best on held-out training rows, yet to be fitted."""
    from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
    from sklearnex.svm import SVC

    scale = 1 / rows.var(axis=0).sum()
    grid = {"gamma": [scale * factor for factor in (0.5, 1, 2, 4, 8)], "C": [10]}
    size = min(len(rows), 12_000)
    folds = StratifiedShuffleSplit(
        min(5, 7200 // (size // 5)), train_size=size * 4 // 5, test_size=size // 5, random_state=0
    )
    return SVC(**GridSearchCV(SVC(), grid, cv=folds, refit=False).fit(rows, labels).best_params_)


def standard_splits() -> Iterator[tuple[str, tuple[Array, Array, Array, Array]]]:
    """Names, with the training rows and labels and then the test rows and labels."""

    def cut(rows: Array, labels: Array, at: int) -> tuple[Array, Array, Array, Array]:
        return rows[:at], labels[:at], rows[at:], labels[at:]

    yield "USPS", (*datasets.usps("train"), *datasets.usps("test"))
    yield "Letter", cut(*datasets.letter(), 16_000)
    yield "MNIST", cut(datasets.mnist(), datasets.mnist_labels(), 60_000)


def supervised() -> None:
    def compare(rows: Array, labels: Array, new: Array, truth: Array) -> list[float]:
        seconds, _, guessed = ours(rows, labels, new)
        tuning, peer = timed(lambda: tuned_svm(rows, labels))
        fitting, theirs = timed(lambda: peer.fit(rows, labels).predict(new))
        return [np.mean(guessed != truth), seconds, np.mean(theirs != truth), tuning + fitting]

    def tell(name: str, figures: Array | list[float]) -> None:
        show(name, "{:.2%} in {:.2g} s; tuned RBF SVM {:.2%} in {:.2g} s".format(*figures))

    for name, split in standard_splits():
        tell(name, compare(*split))
    rows, labels = datasets.semeion()
    splits = [np.split(np.random.default_rng(seed).permutation(1593), [796]) for seed in range(20)]
    runs = [compare(rows[a], labels[a], rows[b], labels[b]) for a, b in splits]
    tell("Semeion, 20 splits", np.mean(runs, axis=0))


def svm_speed() -> None:
    from sklearn.svm import SVC

    def compare(name: str, train: Array, known: Array, test: Array, truth: Array) -> None:
        is_large = len(train) > 20_000
        repeats = 1 if is_large else 3
        words = f"{SHARED_SETTINGS} {SETTINGS[name]}"
        runs = [ours(train, known, test, words) for _ in range(repeats)]
        seconds, megabytes, classes = min(runs, key=lambda run: run[0])
        show(name, f"{np.mean(classes != truth):.2%} wrong, in {megabytes:.0f} MB")
        tuned = tuned_svm(train, known)
        peers = {"scikit-learn-intelex": tuned}
        if not is_large:  # it would take minutes
            peers["scikit-learn"] = SVC(C=tuned.C, gamma=tuned.gamma)
        for peer, svm in peers.items():
            theirs, classes = timed(lambda: svm.fit(train, known).predict(test), repeats)  # noqa: B023
            show_times(
                f"  the peer has {np.mean(classes != truth):.2%} wrong", seconds, peer, theirs
            )

    for name, split in standard_splits():
        compare(name, *split)


def peer_graph(rows: Array) -> Any:
    """GraphLearning's weights on a 10-neighbour graph, from the fastest search that we know."""
    import graphlearning
    from pynndescent import NNDescent

    found = NNDescent(rows.astype(np.float32, copy=False), n_neighbors=11).neighbor_graph
    return graphlearning.weightmatrix.knn(None, 10, knn_data=found)


def compare_few(name: str, rows: Array, labels: Array, each: int) -> None:
    from graphlearning import ssl

    graphing, graph = timed(lambda: peer_graph(rows))
    sizes = np.bincount(labels) / len(labels)
    peers: dict[str, Callable[[], Any]] = {
        "Laplace": lambda: ssl.laplace(graph),
        "Poisson": lambda: ssl.poisson(graph),
        "PoissonMBO, told the sizes": lambda: ssl.poisson_mbo(graph, sizes),
    }
    runs: dict[str, list[tuple[float, float]]] = {method: [] for method in ["Atlas", *peers]}
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        picks = [random.permutation(np.flatnonzero(labels == c))[:each] for c in range(len(sizes))]
        given, partial = np.concatenate(picks), np.full(len(rows), np.nan)
        partial[given] = labels[given]
        hidden = np.isnan(partial)
        seconds, _, classes = ours(rows, partial, rows)
        runs["Atlas"].append((np.mean((classes != labels)[hidden]), seconds))
        for method, make in peers.items():
            seconds, classes = timed(lambda: make().fit_predict(given, labels[given]))  # noqa: B023
            runs[method].append((np.mean((classes != labels)[hidden]), graphing + seconds))
    for method, figures in runs.items():
        show(f"{name}, {each} a class: {method}", "{:.2%} in {:.3g} s".format(*np.mean(figures, 0)))


def few_labels() -> None:
    images, digits = datasets.mnist(), datasets.mnist_labels()
    peer_graph(images[:5000])  # compiles it
    compare_few("MNIST", images, digits, 10)
    compare_few("MNIST", images, digits, 100)
    # Each digit keeps 0.7 times the share of the one before, so the last has 4% of the first.
    kept = np.random.default_rng(0).random(len(digits)) < 0.7**digits
    compare_few("Skewed MNIST", images[kept], digits[kept], 10)
    parts = datasets.usps("train"), datasets.usps("test")
    compare_few("USPS", np.vstack([x for x, _ in parts]), np.hstack([y for _, y in parts]), 10)


COMPARISONS = {"supervised": supervised, "svm-speed": svm_speed, "few-labels": few_labels}
