//! The estimated dimension of known manifolds.

use atlas_core::{AtlasParams, Matrix};
use atlas_geometry::{Shape, ShapeParams};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn estimate(points: &Matrix<f64>) -> usize {
    AtlasParams::new().max_rounds(1).fit(points.view()).unwrap().dim()
}

#[test]
fn every_shape_has_its_dimension_also_lifted_and_noisy() {
    let mut wrong = Vec::new();
    for shape in Shape::ALL {
        let radius =
            if matches!(shape, Shape::SwissRoll | Shape::SwissRollHole) { 10.0 } else { 1.0 };
        for (points, seed) in [(1000, 1), (4000, 2)] {
            let plain = ShapeParams::new(shape, points).seed(seed);
            let lifted = [false, true].map(|nonlinear| plain.ambient(100).nonlinear(nonlinear));
            for params in [plain].into_iter().chain(lifted) {
                for params in [0.0, 0.01, 0.05].map(|share| params.noise(share * radius)) {
                    let found = estimate(&params.generate().unwrap().points);
                    if found != shape.coordinate_names().len() {
                        wrong.push(format!("{found} for {params:?}"));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn spheres_have_their_dimension() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for (dim, noise) in (1..=5).flat_map(|dim| [(dim, 0.0), (dim, 0.03)]) {
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let cloud = Matrix::from_fn(2000, dim + 1, |_, _| normal());
        let length = |row: usize| cloud.row(row).iter().map(|x| x * x).sum::<f64>().sqrt();
        let sphere = Matrix::from_fn(2000, dim + 1, |row, at| {
            cloud[(row, at)] / length(row) + noise * normal()
        });
        assert_eq!(estimate(&sphere), dim, "noise {noise}");
    }
}
