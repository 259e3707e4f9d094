//! The model file.

use std::ops::ControlFlow;

use atlas_core::{AtlasParams, Matrix};
use atlas_geometry::{Shape, ShapeParams};
use atlas_io::Features;
use atlas_kernel::{ClassifierParams, Labels, Method};
use atlas_model::{Model, ModelError, ModelParams, Saved};

fn model(points: &Matrix<f64>, params: &AtlasParams) -> Saved {
    Model::new(params.fit(points.view()).unwrap(), Features::unnamed(points.columns()))
        .unwrap()
        .into()
}

fn small_file() -> Vec<u8> {
    let circle = ShapeParams::new(Shape::Circle, 40).generate().unwrap().points;
    model(&circle, &AtlasParams::new().dim(1).chart_cost(0.5)).to_bytes().unwrap()
}

#[test]
fn the_same_seed_gives_the_same_file_on_any_number_of_threads() {
    let roll = |points| ShapeParams::new(Shape::SwissRoll, points).noise(0.2);
    let grid = Matrix::from_fn(1600, 3, |row, at| {
        [row % 40, row / 40, (row % 40).abs_diff(20)][at] as f64
    });
    let cases = [
        (
            roll(32_000).generate().unwrap().points,
            AtlasParams::new().dim(2).chart_cost(40.0).proposals(60),
        ),
        (roll(9000).ambient(120).nonlinear(true).generate().unwrap().points, AtlasParams::new()),
        (grid, AtlasParams::new()),
    ];
    for (points, params) in cases {
        let file = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| model(&points, &params.clone().seed(5)).to_bytes().unwrap())
        };
        let expected = file(1);
        assert!(file(2) == expected && file(5) == expected);
    }
}

#[test]
fn every_truncation_and_changed_byte_is_refused() {
    let file = small_file();
    assert_eq!(Saved::read(&file[..]).unwrap().to_bytes().unwrap(), file);
    for at in 0..file.len() {
        let cut = Saved::read(&file[..at]).unwrap_err();
        assert!(matches!((at, cut), (..8, ModelError::NotAModel) | (8.., ModelError::Truncated)));
        let mut changed = file.clone();
        changed[at] ^= 0x10;
        assert!(Saved::read(&changed[..]).is_err(), "byte {at}");
    }
}

#[test]
fn a_newer_version_is_named() {
    let mut file = small_file();
    file[8] = 99;
    assert!(matches!(Saved::read(&file[..]), Err(ModelError::Newer(99))));
}

/// The file with one byte of its body changed, and its checksum mended.
fn forgeries(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (24..file.len()).flat_map(|at| [0, 7, 0xfd, 0xff].map(|byte| (at, byte))).map(|(at, byte)| {
        let mut changed = file.to_vec();
        changed[at] = byte;
        let checksum = crc32fast::hash(&changed[24..]);
        changed[20..24].copy_from_slice(&checksum.to_le_bytes());
        changed
    })
}

#[test]
fn a_wrong_body_with_a_right_checksum_is_refused_or_usable() {
    for changed in forgeries(&small_file()) {
        match Saved::read(&changed[..]).and_then(Saved::into_model) {
            Ok(model) => {
                assert_eq!(model.atlas().chart_graph().node_count(), model.atlas().charts().len())
            }
            Err(error) => assert!(matches!(error, ModelError::Inconsistent)),
        }
    }
}

#[test]
fn a_classifier_with_a_wrong_body_is_refused_or_usable() {
    let points = ShapeParams::new(Shape::Circle, 24).generate().unwrap().points;
    let labels = Labels::new((0..24).map(|row| (row % 2 == 0).then_some(row % 3))).unwrap();
    for method in [Method::AtlasRbf, Method::Linear, Method::Nearest, Method::Propagation] {
        let reduce = (method == Method::Linear).then_some(2);
        let params = ModelParams { atlas: AtlasParams::new().dim(1).chart_cost(1.0), reduce };
        let (classifier, go_on) =
            (ClassifierParams::new().method(method), &mut |_| ControlFlow::Continue(()));
        let predictor =
            params.train(classifier, points.view(), Features::unnamed(2), &labels, go_on).unwrap();
        let file = Saved::Classifier(predictor).to_bytes().unwrap();
        let mut refused = 0;
        for changed in forgeries(&file) {
            match Saved::read(&changed[..]).and_then(Saved::into_predictor) {
                Ok(classifier) => {
                    let classes =
                        classifier.predict(points.view().block(0, 2)).map(|found| found.classes);
                    assert!(classes.unwrap_or_default().iter().all(|&class| class < 3));
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100);
    }
}
