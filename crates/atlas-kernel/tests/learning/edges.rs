use std::ops::ControlFlow;

use atlas_core::{Matrix, Progress};
use atlas_kernel::{ClassifierParams, KernelParams, Labels, Method, TrainError, Weights};

use crate::{DIGITS, error, labels_where};

fn every_method() -> impl Iterator<Item = ClassifierParams> {
    let hard = ClassifierParams::new().kernel(KernelParams::new().weights(Weights::Hard));
    let slides = ClassifierParams::new().kernel(KernelParams::new().weights(Weights::Slides));
    Method::ALL.map(|method| ClassifierParams::new().method(method)).into_iter().chain([
        ClassifierParams::new(),
        hard,
        slides,
    ])
}

/// Three far blobs, one after the other along the diagonal.
fn blobs() -> (Matrix<f64>, Vec<usize>) {
    let jitter = |row: usize, at: usize| ((row * 7 + at * 131) as f64).powi(2).sin();
    let rows = Matrix::from_fn(300, 4, |row, at| jitter(row, at) + 30.0 * (row % 3) as f64);
    (rows, (0..300).map(|row| row % 3).collect())
}

#[test]
fn degenerate_rows_give_a_result() {
    let twice = Matrix::from_fn(80, 64, |row, at| DIGITS.rows[(row / 2, at)]);
    let pair = Matrix::new(vec![0.0, 1.0], 1).unwrap();
    for rows in [twice, Matrix::zeros(40, 3), pair] {
        let opposite: Vec<usize> = (0..rows.rows()).map(|row| row % 2).collect();
        for params in every_method().chain([ClassifierParams::new().cost(1e12)]) {
            let classifier = params.train(rows.view(), &labels_where(&opposite, |_| true)).unwrap();
            assert!(classifier.is_well_formed());
            assert!(
                classifier
                    .predict(rows.view())
                    .unwrap()
                    .probabilities
                    .values()
                    .iter()
                    .all(|p| (0.0..=1.0).contains(p))
            );
        }
    }
}

#[test]
fn a_class_with_one_label_and_charts_with_none_are_learnt() {
    let (rows, truth) = blobs();
    for is_given in [|row| row < 3, |row| row == 2 || row % 3 < 2] {
        for params in every_method() {
            let classifier = params.train(rows.view(), &labels_where(&truth, is_given)).unwrap();
            let predicted = classifier.predict(rows.view()).unwrap().classes;
            // A soft margin may give up one row for a plane that suits 200.
            assert!(
                predicted[2] == 2 || classifier.report().method == Method::Linear,
                "{:?}",
                classifier.report()
            );
            assert!(error(&classifier, &rows, &truth) < 0.34, "{:?}", classifier.report());
        }
    }
}

#[test]
fn a_far_row_gets_the_class_on_its_side() {
    let (rows, truth) = blobs();
    let far =
        Matrix::new([1e6, -1e6, 1e12, 300.0].iter().flat_map(|&x| [x, x, 0.0, x]).collect(), 4)
            .unwrap();
    for params in every_method() {
        let classifier = params.train(rows.view(), &labels_where(&truth, |_| true)).unwrap();
        let prediction = classifier.predict(far.view()).unwrap();
        assert!(prediction.probabilities.values().iter().all(|p| p.is_finite()));
        assert_eq!(prediction.classes, [2, 0, 2, 2], "{:?}", classifier.report());
    }
}

#[test]
fn what_cannot_be_learnt_is_refused() {
    assert!(matches!(Labels::new([Some("a"), None, Some("a")]), Err(TrainError::OneClass(_))));
    assert!(matches!(Labels::new([None::<u8>; 3]), Err(TrainError::NoLabels)));
    assert!(matches!(Labels::new((0..2000).map(Some)), Err(TrainError::TooManyClasses { .. })));
    let (rows, truth) = blobs();
    let (labels, params) = (labels_where(&truth, |_| true), ClassifierParams::new());
    assert!(matches!(
        params.train(rows.view().block(0, 9), &labels),
        Err(TrainError::LabelCount { .. })
    ));
    let narrow =
        params.clone().kernel(KernelParams::new().weights(Weights::Slides).axes(1).gamma(1e-6));
    assert!(matches!(narrow.train(rows.view(), &labels), Err(TrainError::VanishingWeights)));
    let (as_in_svc, both) =
        (KernelParams::new().gamma(1e-6), KernelParams::new().gamma(1e-6).sigma(1.0));
    let in_charts = params.clone().fitting(atlas_core::AtlasParams::new().dim(1).chart_cost(1e-3));
    let train = |kernel| in_charts.clone().kernel(kernel).train(rows.view(), &labels).map(drop);
    std::assert_matches!(train(as_in_svc), Err(TrainError::NarrowWeights { .. }));
    std::assert_matches!(train(both), Ok(()));
    let costly = params.clone().method(Method::Nearest).cost(1.0);
    assert!(matches!(costly.train(rows.view(), &labels), Err(TrainError::UnusedSetting { .. })));
    // With nothing to choose, there is no validation, and the solver starts from nothing.
    let given = params.clone().method(Method::Rbf).cost(1.0).kernel(KernelParams::new().sigma(1.0));
    for (params, stage) in [
        (params, Progress::Validating { done: 0, total: 0 }),
        (given, Progress::Solving { done: 0, total: 0 }),
    ] {
        let stop = &mut |event: Progress| {
            if event.stage().0 == stage.stage().0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        assert!(matches!(
            params.train_observed(rows.view(), &labels, stop),
            Err(TrainError::Cancelled)
        ));
    }
}
