//! Queries against closed forms and against each other.

use std::f64::consts::TAU;

use atlas_core::{Atlas, AtlasParams, Matrix, Observation, QueryError, Scale};
use atlas_linalg::dense;
use faer::linalg::solvers::DenseSolveCore;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const MIXING: [[f64; 5]; 2] = [[3.0, 1.0, -2.0, 0.5, 0.0], [0.0, 2.0, 1.0, -1.0, 1.5]];
const NOISE: f64 = 0.3;
const MEAN: f64 = 20.0;

fn normals(rows: usize, columns: usize, seed: u64) -> Matrix<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| random.sample(StandardNormal))
}

/// Points of a probabilistic PCA model, whose posteriors have closed forms.
fn gaussian(rows: usize, seed: u64) -> Matrix<f64> {
    let z = normals(rows, 7, seed);
    Matrix::from_fn(rows, 5, |row, at| {
        MEAN + z[(row, 5)] * MIXING[0][at] + z[(row, 6)] * MIXING[1][at] + NOISE * z[(row, at)]
    })
}

/// The expected noiseless point and the log-density, given `matrix` · `point`.
fn closed_form(matrix: &Matrix<f64>, point: &[f64]) -> (Vec<f64>, f64) {
    let signal =
        faer::Mat::from_fn(5, 5, |a, b| MIXING.iter().map(|axis| axis[a] * axis[b]).sum::<f64>());
    let seen = faer::Mat::from_fn(matrix.rows(), 5, |row, at| matrix[(row, at)]);
    let covariance =
        &seen * (&signal + faer::Mat::<f64>::identity(5, 5) * NOISE.powi(2)) * seen.transpose();
    let offset = &seen * faer::Col::from_fn(5, |at| point[at] - MEAN);
    let solved = covariance.partial_piv_lu().inverse() * &offset;
    let expected = &signal * seen.transpose() * &solved;
    let log_volume = matrix.rows() as f64 * TAU.ln() + covariance.determinant().ln();
    (
        expected.iter().map(|x| x + MEAN).collect(),
        -0.5 * (offset.transpose() * &solved + log_volume),
    )
}

fn hide(points: &Matrix<f64>, share: f64) -> Matrix<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(9);
    points.view().map(|x| if random.random_bool(share) { f64::NAN } else { x })
}

fn rmse(a: &Matrix<f64>, b: &Matrix<f64>) -> f64 {
    (a.values().iter().zip(b.values()).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        / a.values().len() as f64)
        .sqrt()
}

/// A curved sheet without noise and with it.
fn sheet(rows: usize, features: usize, seed: u64) -> (Matrix<f64>, Matrix<f64>) {
    let angles = dense::product(normals(rows, 2, seed).view(), normals(2, features, 0).view());
    let clean = Matrix::from_fn(rows, features, |row, at| (angles[(row, at)] + at as f64).sin());
    let noise = normals(rows, features, seed + 100);
    (
        clean.clone(),
        Matrix::from_fn(rows, features, |row, at| clean[(row, at)] + 0.05 * noise[(row, at)]),
    )
}

fn fit(points: &Matrix<f64>) -> Atlas {
    AtlasParams::new().fit(points.view()).unwrap()
}

#[test]
fn one_chart_gives_the_gaussians_own_answers() {
    let params = AtlasParams::new().dim(2).neighbours(3).chart_cost(1e9).proposals(1);
    let atlas = params.fit(gaussian(60_000, 1).view()).unwrap();
    let points = gaussian(200, 2);
    let gapped = hide(&points, 0.3);
    let (denoised, scores) =
        (atlas.denoise(gapped.view()).unwrap(), atlas.score(gapped.view()).unwrap());
    let imputed = atlas.impute(gapped.view()).unwrap();
    let camera = normals(3, 5, 3);
    let lift = |observation, seen: &Matrix<f64>| {
        atlas.conditioner(observation).unwrap().expected_points(seen.view()).unwrap()
    };
    let lifted =
        lift(Observation::new(camera.view()), &dense::row_products(points.view(), camera.view()));
    // An unknown shift of the first cell hides it, and a gap hides the second.
    let (all, first) = (
        Matrix::from_fn(5, 5, |a, b| f64::from(a == b)),
        Matrix::from_fn(1, 5, |_, b| f64::from(b == 0)),
    );
    let seen =
        Matrix::from_fn(200, 5, |row, at| points[(row, at)] + [3.0, f64::NAN, 0.0, 0.0, 0.0][at]);
    let shifted = lift(Observation::new(all.view()).offsets(first.view()).noise(0.0), &seen);
    let swamped = lift(Observation::new(all.view()).noise(1e3), &points);
    assert!(swamped.values().iter().all(|x| (x - MEAN).abs() < 0.08));
    for (row, point) in points.iter_rows().enumerate() {
        let given: Vec<usize> = (0..5).filter(|&at| !gapped[(row, at)].is_nan()).collect();
        let (expected, score) =
            closed_form(&Matrix::from_fn(given.len(), 5, |a, b| f64::from(given[a] == b)), point);
        assert!((scores[row] - score).abs() < 0.1, "{} against {score}", scores[row]);
        for at in 0..5 {
            assert!((denoised[(row, at)] - expected[at]).abs() < 0.08);
            assert!(given.contains(&at) || (imputed[(row, at)] - expected[at]).abs() < 0.08);
            assert!(!given.contains(&at) || imputed[(row, at)] == point[at]);
            assert!(
                (shifted[(row, at)] - closed_form(&all.view().select(&[2, 3, 4]), point).0[at])
                    .abs()
                    < 0.08
            );
            assert!((lifted[(row, at)] - closed_form(&camera, point).0[at]).abs() < 0.08);
        }
    }
    let drawn = atlas.sample(0..20_000, true, 1).view().map(|x| x - MEAN);
    let scatter = dense::column_products(drawn.view(), drawn.view());
    for (a, b) in (0..5).flat_map(|a| (0..5).map(move |b| (a, b))) {
        let expected = MIXING.iter().map(|axis| axis[a] * axis[b]).sum::<f64>()
            + f64::from(a == b) * NOISE * NOISE;
        assert!((scatter[(a, b)] / 20_000.0 - expected).abs() < 0.25);
    }
    assert_eq!(atlas.sample(5..9, true, 1).values(), &atlas.sample(0..9, true, 1).values()[25..]);
}

#[test]
fn the_likelihood_of_a_curved_atlas_integrates_to_one() {
    let z = normals(2000, 3, 4);
    let arc = Matrix::from_fn(2000, 2, |row, at| {
        100.0 * (z[(row, 2)] + at as f64 * TAU / 4.0).sin() + 5.0 * z[(row, at)]
    });
    let grid =
        Matrix::from_fn(160 * 160, 2, |row, at| 2.0 * [row / 160, row % 160][at] as f64 - 160.0);
    let atlas = fit(&arc);
    let mass: f64 = atlas.score(grid.view()).unwrap().iter().map(|score| 4.0 * score.exp()).sum();
    assert_eq!(atlas.dim(), 1);
    assert!(atlas.charts().len() > 3 && (mass - 1.0).abs() < 0.02, "{mass}");
}

#[test]
fn a_rows_answer_does_not_depend_on_its_batch() {
    let atlas = fit(&sheet(2000, 45, 1).1);
    let mut batch = hide(&sheet(300, 45, 2).1, 0.02);
    batch.row_mut(7).fill(f64::NAN);
    batch.row_mut(8).fill(1e6);
    let answers = |rows: atlas_core::MatrixView<'_, f64>, row: usize| {
        let located = atlas.locate(rows).unwrap();
        let filled =
            [atlas.denoise(rows).unwrap().row(row), atlas.impute(rows).unwrap().row(row)].concat();
        let figures = [
            located.charts[row].index() as f64,
            located.residuals[row],
            atlas.score(rows).unwrap()[row],
        ];
        [&filled, located.coordinates.row(row), &figures].concat()
    };
    for row in (0..12).chain([150, 299]) {
        let alone = answers(batch.view().block(row, 1), 0);
        assert!(alone.iter().all(|x| x.is_finite()));
        assert_eq!(answers(batch.view(), row), alone);
    }
}

#[test]
fn coordinates_residuals_and_transitions_agree() {
    let points = sheet(3000, 12, 1).1;
    let atlas = fit(&points);
    let located = atlas.locate(points.view()).unwrap();
    let graph = atlas.chart_graph();
    for row in (0..3000).step_by(50) {
        let (chart, coordinates) = (located.charts[row], located.coordinates.view().block(row, 1));
        let on_chart = atlas.to_data(chart, coordinates);
        let residual: f64 =
            on_chart.values().iter().zip(points.row(row)).map(|(a, b)| (a - b).powi(2)).sum();
        assert!((residual / located.residuals[row] - 1.0).abs() < 1e-3);
        for other in graph.neighbors((chart.index() as u32).into()).map(|node| graph[node]) {
            let offset =
                Matrix::from_fn(1, 12, |_, at| on_chart[(0, at)] - atlas.origin(other)[at]);
            let expected = dense::row_products(offset.view(), atlas.tangent_basis(other).view());
            let found = atlas.transition(chart, other).apply(coordinates.values());
            assert!(found.iter().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}

#[test]
fn scaling_by_a_power_of_two_changes_nothing_and_an_offset_little() {
    let ((_, train), (clean, test)) = (sheet(2000, 30, 1), sheet(500, 30, 2));
    let atlas = fit(&train);
    for factor in [1024.0, 1.0 / 1024.0] {
        assert_eq!(
            fit(&train.view().map(|x| x * factor)).interior_charts(),
            atlas.interior_charts()
        );
    }
    let shift = |points: &Matrix<f64>| points.view().map(|x| x + 10_000.0);
    let error = rmse(&atlas.denoise(test.view()).unwrap(), &clean);
    let shifted_error =
        rmse(&fit(&shift(&train)).denoise(shift(&test).view()).unwrap(), &shift(&clean));
    assert!(error < 0.03 && (shifted_error / error - 1.0).abs() < 0.05, "{error} {shifted_error}");
}

#[test]
fn mixed_units_are_standardised_and_restored_but_pixels_are_not() {
    let (clean, noisy) = sheet(2000, 10, 1);
    let unit = |at: usize| 10_f64.powi(at as i32 - 3);
    let mixed = Matrix::from_fn(2000, 10, |row, at| noisy[(row, at)] * unit(at));
    let atlas = fit(&mixed);
    let denoised = atlas.denoise(mixed.view()).unwrap();
    assert!(atlas.report().settings().standardised);
    assert!(
        rmse(&Matrix::from_fn(2000, 10, |row, at| denoised[(row, at)] / unit(at)), &clean) < 0.04
    );

    let pixels = Matrix::from_fn(2000, 10, |row, at| {
        (noisy[(row, at)] * if at < 3 { 2.0 } else { 300.0 }).clamp(0.0, 255.0)
    });
    let is_standardised = |params: AtlasParams, points: &Matrix<f64>| {
        params.fit(points.view()).unwrap().report().settings().standardised
    };
    assert!(!is_standardised(AtlasParams::new(), &pixels));
    let spots = Matrix::from_fn(500, 400, |row, at| {
        let [x, y] = [(at % 20, 0), (at / 20, 1)]
            .map(|(pixel, axis)| pixel as f64 - 10.0 - 4.0 * clean[(row, axis)]);
        (-(x * x + y * y) / 4.0).exp()
    });
    assert!(!is_standardised(AtlasParams::new(), &spots));
    assert!(!is_standardised(AtlasParams::new().chart_cost(1e12), &mixed));
    assert!(is_standardised(AtlasParams::new().scale(Scale::Standard), &pixels));
}

#[test]
fn a_table_with_no_complete_row_is_fitted_and_filled_within_its_domains() {
    let mut table = sheet(3000, 20, 1).1;
    for row in 0..3000 {
        table[(row, 0)] = f64::from(table[(row, 0)] > 0.0);
        table[(row, 1)] = table[(row, 1)].max(0.0);
    }
    let mut gapped = hide(&table, 0.2);
    (0..3000).for_each(|row| gapped[(row, row % 20)] = f64::NAN);
    let copy = gapped.row(1).to_vec();
    gapped.append(Matrix::new(copy, 20).unwrap().view());
    let atlas = fit(&gapped);
    assert_eq!(atlas.interior_charts()[1], atlas.interior_charts()[3000]);
    let mut filled = atlas.impute(gapped.view()).unwrap();
    filled.truncate(3000);
    assert!(filled.iter_rows().all(|row| (row[0] == 0.0 || row[0] == 1.0) && row[1] >= 0.0));
    // A quarter of the cells are hidden, and their spread is 0.6.
    assert!(2.0 * rmse(&filled, &table) < 0.13, "{}", 2.0 * rmse(&filled, &table));
}

#[test]
fn a_typo_in_training_scores_lowest_and_spoils_no_other_row() {
    let table = sheet(300, 10, 1).1;
    for (row, value) in [(3, 8.0), (100, -20.0), (250, 14_000.0)] {
        let mut gapped = hide(&table, 0.05);
        gapped[(row, 4)] = value;
        let atlas = fit(&gapped);
        let scores = atlas.score(gapped.view()).unwrap();
        assert!(scores.iter().all(|&score| score >= scores[row]));
        assert!(atlas.report().set_aside().iter().any(|aside| aside.index() == row));
        let filled = atlas.impute(gapped.view()).unwrap();
        assert!(
            (0..300)
                .all(|other| other == row || (filled[(other, 4)] - table[(other, 4)]).abs() < 1.0)
        );
    }
}

#[test]
fn a_rare_group_outside_the_main_subspace_is_kept() {
    let flat = dense::product(normals(30_000, 3, 1).view(), normals(3, 24, 2).view());
    let points = Matrix::from_fn(30_000, 24, |row, at| {
        if at > 0 { flat[(row, at)] } else { 3.0 * f64::from(row % 15_000 == 77) }
    });
    for seed in 0..3 {
        let atlas = AtlasParams::new().seed(seed).fit(points.view()).unwrap();
        let report = atlas.report();
        assert!(
            report.settings().signal_dim != Some(3)
                || report.set_aside().iter().any(|row| row.index() == 77)
        );
    }
}

#[test]
fn bad_queries_are_errors() {
    let atlas = fit(&gaussian(100, 1));
    assert!(matches!(atlas.score(normals(2, 4, 0).view()), Err(QueryError::WrongWidth { .. })));
    let mut rows = gaussian(3, 2);
    rows[(2, 1)] = 1e60;
    assert!(matches!(atlas.denoise(rows.view()), Err(QueryError::TooFar { row: 2 })));
    rows[(1, 4)] = f64::INFINITY;
    assert!(matches!(
        atlas.impute(rows.view()),
        Err(QueryError::BadValue { row: 1, column: 4, .. })
    ));
    assert!(atlas.locate(Matrix::<f64>::zeros(0, 5).view()).unwrap().charts.is_empty());
}
