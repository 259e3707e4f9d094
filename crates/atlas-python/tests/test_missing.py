"""Every spelling of "missing" is missing, with pandas 2 and 3."""

import decimal
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.impute import KNNImputer
from sklearn.svm import SVC

from atlas_manifold import (
    Atlas,
    AtlasClassifier,
    AtlasEmbedding,
    AtlasImputer,
    AtlasLabelPropagation,
    mocap,
)

ROWS, KINDS = make_blobs(90, 3, centers=3, cluster_std=20, center_box=(0, 900), random_state=0)
ROWS = ROWS.round()
HIDDEN = np.arange(ROWS.size).reshape(ROWS.shape) % 17 == 0
GAPPED = np.where(HIDDEN, np.nan, ROWS)
MARKS = [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT"), np.ma.masked, decimal.Decimal("NaN")]


def marked(cells, hidden, mark):
    cells = cells.astype(object)
    for place in zip(*np.nonzero(hidden), strict=True):
        cells[place] = mark
    return cells


TYPES = ["Int64", "Float32", "category", "string", "double[pyarrow]", "Sparse[float]"]
FORMS = {
    **{f"objects-{mark!r}": marked(ROWS, HIDDEN, mark) for mark in MARKS},
    **{kind: pd.DataFrame(GAPPED).astype(kind) for kind in TYPES},
    "lists": marked(ROWS, HIDDEN, pd.NA).tolist(),
    "object-columns": pd.DataFrame(marked(ROWS, HIDDEN, pd.NA)),
    "masked-integers": np.ma.array(ROWS.astype(int), mask=HIDDEN),
    "masked-objects": np.ma.array(marked(ROWS, HIDDEN, "none"), mask=HIDDEN),
    "masked-rows": list(np.ma.array(ROWS, mask=HIDDEN)),
}


@pytest.mark.filterwarnings("ignore:pandas.DataFrame with sparse")
@pytest.mark.parametrize("form", FORMS)
def test_cells(form):
    before = repr(FORMS[form])
    assert np.array_equal(
        AtlasImputer().fit_transform(FORMS[form]), AtlasImputer().fit_transform(GAPPED)
    )
    assert repr(FORMS[form]) == before


@pytest.mark.parametrize(
    "kind",
    [
        "datetime64[ns]",
        "datetime64[s]",
        "datetime64[us, UTC]",
        "timedelta64[ms]",
        "timestamp[us][pyarrow]",
    ],
)
def test_times_are_nanoseconds_in_any_resolution(kind):
    times = pd.Series(GAPPED[:, 0]).pipe(pd.to_timedelta, unit="s")
    times = (
        times if "delta" in kind else pd.Timestamp(0, tz="UTC" if "UTC" in kind else None) + times
    )
    frame = pd.DataFrame({"when": times.astype(kind), "b": GAPPED[:, 1], "c": GAPPED[:, 2]})
    expected = AtlasImputer().fit_transform(GAPPED * [1e9, 1, 1])
    assert np.array_equal(AtlasImputer().fit_transform(frame), expected)


def test_brief_categorical_and_arrow_times():
    brief = pd.to_timedelta(pd.Series(GAPPED[:, 0]), unit="ns")
    days = pd.Timestamp(0) + pd.to_timedelta(pd.Series(GAPPED[:, 1]), unit="D")
    for dates in (
        days.astype("category"),
        days.astype("timestamp[s][pyarrow]").astype("date32[pyarrow]"),
    ):
        frame = pd.DataFrame({"a": brief, "b": dates, "c": GAPPED[:, 2]})
        expected = AtlasImputer().fit_transform(GAPPED * [1, 86_400e9, 1])
        assert np.array_equal(AtlasImputer().fit_transform(frame), expected)


def test_an_array_of_dates():
    days = np.where(HIDDEN, np.datetime64("NaT"), ROWS.astype(int).astype("datetime64[D]"))
    expected = AtlasImputer().fit_transform(GAPPED * 86_400e9)
    assert np.array_equal(AtlasImputer().fit_transform(days), expected)


UNKNOWN = np.arange(90) % 4 > 0
NAMES = np.array(list("abc"))[KINDS]
LABELS = {
    **{f"objects-{mark!r}": (marked(KINDS, UNKNOWN, mark), KINDS) for mark in MARKS},
    "masked": (np.ma.array(np.where(UNKNOWN, 0, KINDS), mask=UNKNOWN), KINDS),
    "masked-text": (np.ma.array(NAMES, mask=UNKNOWN), NAMES),
    "text": (np.where(UNKNOWN, "nan", NAMES), NAMES),
    "strings": (
        np.array(marked(NAMES, UNKNOWN, None), np.dtypes.StringDType(na_object=None)),
        NAMES,
    ),
    "list": (marked(NAMES, UNKNOWN, np.nan).tolist(), NAMES),
    **{
        f"{kind}-{truth.dtype}": (pd.Series(marked(truth, UNKNOWN, None), dtype=kind), truth)
        for kind, truth in [
            ("Int64", KINDS),
            ("boolean", KINDS == 1),
            ("string", NAMES),
            (None, NAMES),
            ("category", NAMES),
            ("category", KINDS),
        ]
    },
}


@pytest.mark.parametrize("kind", [AtlasClassifier, AtlasLabelPropagation])
@pytest.mark.parametrize("form", LABELS)
def test_labels(kind, form):
    given, truth = LABELS[form]
    classifier = kind().fit(ROWS, given)
    assert classifier.summary_["labelled"] == 23
    assert repr(classifier.predict(ROWS).tolist()) == repr(truth.tolist())
    assert classifier.score(ROWS, given) == 1


@pytest.mark.parametrize("labels", [KINDS == 1, KINDS - 1, NAMES, pd.array(KINDS == 1)])
def test_classes_keep_their_type_in_a_file(labels, tmp_path):
    AtlasClassifier().fit(ROWS, labels).save(tmp_path / "c")
    found = AtlasClassifier.load(tmp_path / "c").predict(ROWS)
    assert repr(found.tolist()) == repr(np.asarray(labels).tolist())


def test_weights_for_an_absent_class_are_treated_as_svc_does():
    rows, labels = ROWS[KINDS < 2], KINDS[KINDS < 2]
    for kind in (SVC, AtlasClassifier):
        assert kind(class_weight={0: 1, 1: 2, 2: 5}).fit(rows, labels).score(rows, labels) == 1
        with pytest.raises(ValueError):
            kind(class_weight={0: 1, "1": 5, 7: 2}).fit(rows, labels)


def test_the_gamma_of_svc_is_refused(digits):
    with pytest.raises(ValueError, match=r"not the gamma of SVC.*sigma to 31\.6"):
        AtlasClassifier(gamma=0.001).fit(*digits)


def test_an_empty_column_is_left_out_and_changes_nothing(tmp_path):
    wide = pd.DataFrame(np.insert(GAPPED, 1, np.nan, axis=1), columns=list("wxyz"))
    later = wide.assign(x=1e6)
    with pytest.warns(UserWarning, match=r"no values, and are left out: \['x'\]"):
        imputer, atlas = AtlasImputer().fit(wide), pickle.loads(pickle.dumps(Atlas().fit(wide)))
        kept = AtlasImputer(keep_empty_features=True).fit(wide)
        embedding, classifier = AtlasEmbedding().fit(wide), AtlasClassifier().fit(wide, KINDS)
    plain, filled = Atlas().fit(GAPPED), AtlasImputer().fit_transform(GAPPED)
    assert np.array_equal(imputer.transform(later), filled)
    assert list(imputer.get_feature_names_out()) == list(
        KNNImputer().fit(wide).get_feature_names_out()
    )
    imputer.save(tmp_path / "m")
    assert np.array_equal(AtlasImputer.load(tmp_path / "m").transform(wide), filled)
    assert np.array_equal(kept.transform(wide), np.insert(filled, 1, 0, axis=1))
    assert np.array_equal(atlas.impute(later), np.insert(filled, 1, 1e6, axis=1))
    assert np.array_equal(atlas.score_samples(later), plain.score_samples(GAPPED))
    assert np.array_equal(
        atlas.sample(3), np.insert(plain.sample(3), 1, np.nan, axis=1), equal_nan=True
    )
    assert np.array_equal(embedding.transform(later), AtlasEmbedding().fit_transform(GAPPED))
    assert np.array_equal(classifier.predict(later), KINDS)


def test_a_mask_hides_a_joint():
    walk = mocap.make_walk(5).points
    hidden = np.zeros(walk.shape, dtype=bool)
    hidden[2, 3] = True
    seen = mocap.project(np.ma.array(walk, mask=hidden), (0, 0), up="y").points
    assert np.array_equal(np.isnan(seen), hidden[..., :2])
