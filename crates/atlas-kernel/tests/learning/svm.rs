use atlas_core::Matrix;
use atlas_kernel::{ClassWeight, ClassifierParams, KernelParams, Method};

use crate::{DIGITS, error, labels_where};

/// Too many rows for the solver to hold their whole kernel matrix.
const MANY: usize = 4200;

fn jittered(rows: usize, columns: usize) -> (Matrix<f64>, Vec<usize>) {
    let cell = |row: usize, at: usize| {
        DIGITS.rows[(row % 1797, at % 64)] + ((row * 131 + at) as f64).powi(2).sin()
    };
    (Matrix::from_fn(rows, columns, cell), (0..rows).map(|row| DIGITS.truth[row % 1797]).collect())
}

#[test]
fn a_class_that_surrounds_another_is_learnt() {
    let shells = |first: usize| {
        Matrix::from_fn(600, 20, |row, at| {
            (1 + row % 2) as f64 * (((first + row) * 131 + at) as f64).powi(2).sin()
        })
    };
    let truth: Vec<usize> = (0..600).map(|row| row % 2).collect();
    let params = ClassifierParams::new().method(Method::Rbf);
    let classifier = params.train(shells(0).view(), &labels_where(&truth, |_| true)).unwrap();
    assert!(error(&classifier, &shells(1000), &truth) < 0.01);
}

#[test]
fn copies_of_a_row_do_not_vouch_for_it() {
    let rows = Matrix::from_fn(600, 64, |row, at| DIGITS.rows[(row % 200, at)]);
    let random: Vec<usize> =
        (0..600).map(|row| usize::from((((row % 200) * 131) as f64).powi(2).sin() > 0.0)).collect();
    let classifier = ClassifierParams::new()
        .method(Method::Rbf)
        .train(rows.view(), &labels_where(&random, |_| true))
        .unwrap();
    assert!(classifier.report().tried[0].1 > Some(0.3));
}

#[test]
fn solutions_meet_the_optimality_conditions() {
    let cases = [
        (Method::AtlasRbf, 10, 1100),
        (Method::AtlasRbf, 4, MANY),
        (Method::AtlasLinear, 10, MANY),
        (Method::Rbf, 2, MANY),
        (Method::Linear, 3, 1100),
    ];
    for (method, classes, count) in cases {
        let (rows, truth) = jittered(count, 64);
        let (rows, truth, cost) =
            (rows.view(), truth.iter().map(|digit| digit % classes).collect::<Vec<_>>(), 0.5);
        let params = ClassifierParams::new()
            .atlas(DIGITS.atlas.clone())
            .method(method)
            .cost(cost)
            .tolerance(1e-3);
        let params =
            params.max_sweeps(5000).class_weight(ClassWeight::Given(vec![("1".to_owned(), 3.0)]));
        let classifier = params.train(rows, &labels_where(&truth, |_| true)).unwrap();
        assert!(classifier.converged());
        let (support, coefficients) = classifier.support().unwrap();
        let gram = classifier.kernel().unwrap().matrix(rows, rows.select(support).view()).unwrap();
        let scores = atlas_linalg::dense::product(
            gram.view().map(f64::from).view(),
            coefficients.view().map(f64::from).view(),
        );
        let (predicted, mut at_bound) = (classifier.predict(rows).unwrap().scores, 0);
        for (row, class) in (0..count).flat_map(|row| (0..classes).map(move |class| (row, class))) {
            let sign = if truth[row] == class { 1.0 } else { -1.0 };
            let margin = sign * (scores[(row, class)] - 1.0 + 2.0 / classes as f64);
            let found = support.binary_search(&(row as u32));
            let alpha = found.map_or(0.0, |at| sign * f64::from(coefficients[(at, class)]));
            let limit = if truth[row] == 1 { 3.0 * cost } else { cost };
            assert!((0.0..=limit).contains(&alpha));
            assert!(alpha == limit || margin > 1.0 - 2e-3, "{method}: {alpha} at {margin}");
            assert!(alpha == 0.0 || margin < 1.0 + 2e-3, "{method}: {alpha} at {margin}");
            assert!((f64::from(predicted[(row, class)]) - scores[(row, class)]).abs() < 1e-3);
            at_bound += usize::from(alpha == limit);
        }
        assert!(at_bound > 0 && support.len() < count);
    }
}

#[test]
fn neither_threads_nor_the_cache_change_the_result() {
    // Wide enough to be cached.
    let (rows, truth) = jittered(MANY, 128);
    let labels = labels_where(&truth, |row| row > 20);
    for method in [Method::Rbf, Method::AtlasRbf, Method::Propagation] {
        let scores = |threads, cache| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let params = ClassifierParams::new().method(method).cache_bytes(cache);
            let params = if method.local().is_some() {
                params.cost(3.0).kernel(KernelParams::new().sigma(50.0))
            } else {
                params
            };
            pool.install(|| {
                params
                    .train(rows.view(), &labels)
                    .unwrap()
                    .predict(rows.view())
                    .unwrap()
                    .probabilities
            })
        };
        let first = scores(1, 0);
        assert!(first == scores(3, 1 << 30) && first == scores(2, 200_000), "{method}");
    }
}

#[test]
fn balanced_weights_favour_the_rare_class() {
    // Two classes that overlap everywhere, one with a tenth of the rows.
    let rows = Matrix::from_fn(600, 2, |row, at| {
        (row as f64 * [1.3, 0.71][at]).sin() + f64::from(row % 10 == 0) * 0.5
    });
    let truth: Vec<usize> = (0..600).map(|row| usize::from(row % 10 == 0)).collect();
    let found = |weights: Option<ClassWeight>| {
        let params = ClassifierParams::new()
            .method(Method::Rbf)
            .kernel(KernelParams::new().sigma(2.0))
            .cost(1.0);
        let classifier = params
            .class_weight(weights)
            .train(rows.view(), &labels_where(&truth, |_| true))
            .unwrap();
        classifier.predict(rows.view()).unwrap().classes.iter().step_by(10).sum::<usize>()
    };
    assert!(found(None) < 20 && found(Some(ClassWeight::Balanced)) > 30);
}

#[test]
fn running_out_of_sweeps_is_reported() {
    let params = ClassifierParams::new().method(Method::Linear).cost(1e4).max_sweeps(1);
    assert!(
        !params
            .train(DIGITS.rows.view(), &labels_where(&DIGITS.truth, |_| true))
            .unwrap()
            .converged()
    );
}
