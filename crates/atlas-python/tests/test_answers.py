"""What the estimators give, against closed forms and the command line."""

import html
import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.svm import SVC

from atlas_manifold import (
    Atlas,
    AtlasClassifier,
    AtlasEmbedding,
    AtlasLabelPropagation,
    chart_kernel,
    make_shape,
    mocap,
    plot,
)

matplotlib.use("Agg")


def test_coordinates_and_residuals_follow_from_the_charts(atlas, roll):
    charts, (found, residuals, coordinates) = atlas.charts(), atlas.locate(roll)
    for row in range(0, len(roll), 50):
        chart = charts[found[row]]
        offset = roll[row] - chart.origin
        assert coordinates[row] == pytest.approx(chart.basis @ offset, abs=1e-4)
        assert residuals[row] == pytest.approx(
            offset @ offset - sum(coordinates[row] ** 2), abs=1e-3
        )
    graph = atlas.chart_graph()
    first, second = np.transpose(graph.nonzero())[0]
    assert graph[second, first] == len(
        np.intersect1d(charts[first].members, charts[second].members)
    )
    assert connected_components(graph)[0] == 1


def test_a_sphere_is_sampled_and_walked_along():
    atlas = Atlas().fit(make_shape("sphere", 3000, noise=0.01)[0])
    drawn = atlas.sample(500, noise=False, random_state=1)
    assert drawn.shape == (500, 3) and np.abs(np.linalg.norm(drawn, axis=1) - 1).mean() < 0.02
    points, length = atlas.path([1, 0, 0], [0, 1, 0], steps=10)
    assert len(points) == 11 and length == pytest.approx(np.pi / 2, rel=0.05)


def test_flat_coordinates_map_back(roll):
    embedding = AtlasEmbedding().fit(roll)
    back = embedding.inverse_transform(embedding.embedding_)
    assert embedding.isometric_ and np.median(np.linalg.norm(back - roll, axis=1)) < 0.4


@pytest.mark.parametrize("reduce", [None, 10])
def test_model_files_are_the_command_lines(command, digits, reduce):
    frame = pd.DataFrame(digits[0]).add_prefix("p")
    frame.to_csv("rows.csv", index=False)
    command("fit rows.csv -o theirs" + (f" --reduce {reduce}" if reduce else ""))
    Atlas(reduce=reduce).fit(frame).save("ours")
    with open("ours", "rb") as ours, open("theirs", "rb") as theirs:
        assert ours.read() == theirs.read()
    command("unwrap rows.csv --model ours -o flat.npy")
    assert np.array_equal(AtlasEmbedding.load("theirs").transform(frame), np.load("flat.npy"))
    assert Atlas.load("theirs").summary_ == command.summary("info ours")
    with pytest.raises(ValueError, match="not an Atlas model"):
        Atlas.load("rows.csv")
    with pytest.raises(ValueError, match="where a classifier is needed"):
        AtlasClassifier.load("ours")
    with pytest.raises(FileNotFoundError):
        Atlas.load("ours").save("absent/model")


@pytest.mark.parametrize("names", [[10, 9, -1], ["10", "9", "b"], [2.0, 1.0, 30.0]])
def test_classes_keep_their_type_and_their_columns(command, digits, names):
    rows, labels = digits[0][digits[1] < 3], np.array(names)[digits[1][digits[1] < 3]]
    classifier = AtlasClassifier().fit(rows, labels)
    assert np.array_equal(classifier.predict(rows), labels)
    assert np.array_equal(classifier.classes_[classifier.decision_function(rows).argmax(1)], labels)
    classifier.save("classifier")
    assert np.array_equal(AtlasClassifier.load("classifier").predict(rows), labels)


def test_each_way_to_give_unlabelled_rows_is_the_same(digits):
    rows, labels = digits
    expected = AtlasClassifier().fit(rows[:40], labels[:40], X_unlabeled=rows[40:])
    assert expected.method_ == "propagation" and expected.score(rows, labels) > 0.85
    few = np.where(np.arange(len(rows)) < 40, labels, np.nan)
    texts = [np.nan if np.isnan(label) else f"d{label:.0f}" for label in few]
    fits = [
        *(AtlasClassifier().fit(rows, y) for y in (few, texts, pd.Series(texts, dtype="string"))),
        AtlasClassifier().fit(rows, few, atlas=Atlas().fit(rows)),
        AtlasLabelPropagation().fit(rows, np.nan_to_num(few, nan=-1).astype(int)),
    ]
    for fitted in fits:
        assert np.array_equal(fitted.predict_proba(rows), expected.predict_proba(rows))
    assert np.array_equal(fits[-1].transduction_, expected.predict(rows))


@pytest.mark.parametrize("kind", [AtlasClassifier, AtlasLabelPropagation, AtlasEmbedding])
@pytest.mark.parametrize("columns", [slice(None), slice(18, 22)])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_row_gets_the_answer_that_it_has_among_many(digits, kind, columns):
    rows = digits[0][:, columns]
    fitted = kind().fit(rows[:500], digits[1][:500])
    ask = getattr(fitted, "predict_proba", None) or fitted.transform
    assert np.array_equal(np.vstack([ask(row[None]) for row in rows[500:]]), ask(rows[500:]))


def test_the_kernel_serves_svc(digits):
    (train, test), (known, truth) = (np.split(part, [450]) for part in digits)
    atlas = Atlas().fit(train)
    gram = chart_kernel(train, atlas=atlas)
    assert np.linalg.eigvalsh(gram).min() > -1e-4
    assert np.allclose(chart_kernel(train[:9], train, atlas=atlas), gram[:9], atol=1e-5)
    svm = SVC(kernel="precomputed", C=10).fit(gram, known)
    assert svm.score(chart_kernel(test, train, atlas=atlas), truth) > 0.85


def test_a_report_is_shown_in_a_frame_and_keeps_text_as_text(digits, tmp_path):
    atlas = Atlas(reduce=10).fit(digits[0])
    report = atlas.report(digits[0], ['"></iframe><b>'] * 600, image_shape=(8, 8))
    inline = report._repr_html_()
    assert inline.count("<") == 2 and html.unescape(inline.split('"')[-2]) == report.html
    report.save(tmp_path / "page.html")
    assert "<b>" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_motion_is_lifted_as_by_the_command(command):
    first, second, truth = (mocap.make_walk(300, random_state=seed) for seed in (1, 2, 3))
    model, tracks = mocap.MotionModel().fit([first, second]), mocap.project(truth, (65, 15))
    tracks.points[::3, 4] = np.nan
    found = pickle.loads(pickle.dumps(model)).reconstruct(tracks, (65, 15))
    assert found.error(truth) < 2 and found.motion.joints == truth.joints
    assert "<canvas" in found.report(truth).html
    assert model.reconstruct(tracks, "auto").summary["azimuth"] == pytest.approx(65, abs=10)

    model.save("poses")
    np.save("tracks.npy", tracks.points)
    command("mocap reconstruct poses tracks.npy --view 65,15 --rate 60 -o lifted.npy")
    assert np.array_equal(np.load("lifted.npy"), found.motion.points)
    mocap.write_motion(truth, "truth.trc")
    assert np.allclose(mocap.read_motion("truth.trc").points, truth.points, atol=1e-3)
    with pytest.raises(ValueError, match="frames × joints × 2"):
        model.reconstruct(truth, (65, 15))


def test_motion_in_metres_with_z_up_gives_the_same_model():
    walk = mocap.make_walk(300).points
    tracks = mocap.project(walk, (90, 0))
    with pytest.warns(UserWarning) as said:
        model = mocap.MotionModel().fit(walk[:, :, [2, 0, 1]] / 100)
    assert {note.filename for note in said} == {__file__}
    assert "suggests m (unit overrides)" in " ".join(str(note.message) for note in said)
    assert model.reconstruct(tracks, (90, 0)).error(walk) < 1


def test_plots_show_the_data(atlas, roll, digits):
    assert len(plot.charts(atlas, roll).collections[0].get_offsets()) == len(roll)
    assert 2 * len(plot.chart_graph(atlas).collections[0].get_segments()) == atlas.chart_graph().nnz
    assert plot.energy(atlas).lines[0].get_ydata()[-1] == atlas.summary_["energy"]
    embedding = AtlasEmbedding().fit(digits[0])
    ax = plot.embedding(embedding, color=digits[1])
    assert np.array_equal(ax.collections[0].get_offsets(), embedding.embedding_)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list("0123456789")
    walk = mocap.make_walk(1)
    assert len(plot.pose(walk).lines) == len(walk.bones)
