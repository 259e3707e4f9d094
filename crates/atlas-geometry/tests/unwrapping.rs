//! Layouts and paths against the true geometry of generated shapes.

use atlas_core::{Atlas, AtlasParams, Matrix};
use atlas_geometry::{Generated, GeometryError, Shape, ShapeParams, Unwrapping, path};
use atlas_linalg::dense;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn fitted(params: ShapeParams) -> (Generated, Atlas) {
    let generated = params.generate().unwrap();
    let atlas = AtlasParams::new().fit(generated.points.view()).unwrap();
    (generated, atlas)
}

fn flatten(atlas: &Atlas, points: &Matrix<f64>) -> Matrix<f64> {
    Unwrapping::new(atlas, 2).unwrap().transform(points.view()).unwrap()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// Procrustes disparity, as SciPy defines it.
fn disparity(a: &Matrix<f64>, b: &Matrix<f64>) -> f64 {
    let [a, b] = [a, b].map(|points| {
        let mean = [0, 1]
            .map(|at| points.iter_rows().map(|row| row[at]).sum::<f64>() / points.rows() as f64);
        let centred = Matrix::from_fn(points.rows(), 2, |row, at| points[(row, at)] - mean[at]);
        let size = centred.values().iter().map(|x| x * x).sum::<f64>().sqrt();
        centred.view().map(|x| x / size)
    });
    1.0 - dense::svd(dense::column_products(a.view(), b.view()).view())
        .1
        .iter()
        .sum::<f64>()
        .powi(2)
}

/// How far the 10 nearest in `picture` are near in `truth`; with the two exchanged, continuity.
fn trustworthiness(truth: &Matrix<f64>, picture: &Matrix<f64>) -> f64 {
    let count = truth.rows();
    let ranked = |points: &Matrix<f64>, row: usize| {
        let mut others: Vec<usize> = (0..count).filter(|&other| other != row).collect();
        others.sort_by_cached_key(|&other| distance(points.row(row), points.row(other)).to_bits());
        others
    };
    let excess = |row: usize| {
        let truly = ranked(truth, row);
        let rank = |other: &usize| truly.iter().position(|found| found == other).unwrap() + 1;
        ranked(picture, row)[..10].iter().map(|other| rank(other).saturating_sub(10)).sum::<usize>()
    };
    let audited = (0..count).step_by(4);
    1.0 - 2.0 * audited.clone().map(excess).sum::<usize>() as f64
        / (audited.count() * 10 * (2 * count - 31)) as f64
}

#[test]
fn noisy_swiss_rolls_unroll_to_their_true_coordinates() {
    for (noise, limit) in [(0.5, 0.0015), (0.8, 0.01)] {
        let disparities = (0..10).map(|seed| {
            let (roll, atlas) =
                fitted(ShapeParams::new(Shape::SwissRoll, 2000).noise(noise).seed(seed));
            disparity(&roll.truth, &flatten(&atlas, &roll.points))
        });
        let disparities: Vec<f64> = disparities.collect();
        assert!(
            disparities.iter().filter(|&&found| found <= limit).count() >= 9,
            "{disparities:?}"
        );
    }
}

#[test]
fn no_shape_is_folded_and_closed_ones_say_what_glues() {
    for (shape, seed) in Shape::ALL.into_iter().flat_map(|shape| [(shape, 0), (shape, 1)]) {
        let (generated, atlas) =
            fitted(ShapeParams::new(shape, 2000).noise(0.02 * seed as f64).seed(seed));
        let unwrapping = Unwrapping::new(&atlas, 2).unwrap();
        let flat = unwrapping.transform(generated.points.view()).unwrap();
        let (trust, continuity) =
            (trustworthiness(&generated.points, &flat), trustworthiness(&flat, &generated.points));
        assert!(trust >= 0.99 && continuity >= 0.95, "{shape:?} {seed}: {trust}, {continuity}");
        assert!(unwrapping.pieces() == 1 && unwrapping.is_isometric());
        if shape != Shape::Gaussian {
            assert_eq!(
                unwrapping.cuts().is_empty(),
                matches!(shape, Shape::SwissRoll | Shape::SwissRollHole)
            );
        }
        let gaps = unwrapping.cuts().iter().map(|cut| {
            let sides = unwrapping
                .inverse_transform(Matrix::new(cut.sides.concat(), 2).unwrap().view())
                .unwrap();
            distance(sides.row(0), sides.row(1))
        });
        assert!(
            10 * gaps.filter(|&gap| gap > 0.5).count() <= unwrapping.cuts().len(),
            "{shape:?} {seed}"
        );
    }
}

#[test]
fn distances_are_true_for_new_rows_and_places_map_back() {
    let params =
        ShapeParams::new(Shape::SwissRollHole, 4000).ambient(30).noise(0.05).generate().unwrap();
    let (old, new) = (params.points.view().block(0, 3000), params.points.view().block(3000, 1000));
    let atlas = AtlasParams::new().fit(old).unwrap();
    let unwrapping = Unwrapping::new(&atlas, 2).unwrap();
    let flat = unwrapping.transform(new).unwrap();
    let back = unwrapping.inverse_transform(flat.view()).unwrap();
    assert!(unwrapping.distortion() < 0.05);
    for row in 1..1000 {
        let truly = distance(params.truth.row(3000 + row), params.truth.row(2999 + row));
        assert!((distance(flat.row(row), flat.row(row - 1)) - truly).abs() < 0.5 + 0.02 * truly);
        assert!(distance(back.row(row), params.clean.row(3000 + row)) < 1.0);
    }
}

#[test]
fn separate_pieces_lie_side_by_side_and_have_no_path() {
    let roll = ShapeParams::new(Shape::SwissRoll, 1500).generate().unwrap().points;
    let mut both = roll.clone();
    both.append(roll.view().map(|x| x + 200.0).view());
    let atlas = AtlasParams::new().fit(both.view()).unwrap();
    assert_eq!(Unwrapping::new(&atlas, 2).unwrap().pieces(), 2);
    assert!(trustworthiness(&both, &flatten(&atlas, &both)) > 0.999);
    assert!(matches!(
        path(&atlas, both.row(0), both.row(2000), 10),
        Err(GeometryError::Disconnected)
    ));
}

#[test]
fn paths_are_as_long_as_geodesics_and_stay_on_the_manifold() {
    for (shape, noise) in [
        (Shape::Sphere, 0.0),
        (Shape::Sphere, 0.02),
        (Shape::SwissRoll, 0.0),
        (Shape::SwissRoll, 0.3),
    ] {
        let (generated, atlas) = fitted(ShapeParams::new(shape, 2000).noise(noise));
        for row in 0..12 {
            // The ends are taken without noise, which would move them along the manifold.
            let (from, to) = (generated.clean.row(row), generated.clean.row(row + 100));
            let found = path(&atlas, from, to, 30).unwrap();
            let truly = match shape {
                Shape::Sphere => 2.0 * (0.5 * distance(from, to)).asin(),
                _ => distance(generated.truth.row(row), generated.truth.row(row + 100)),
            };
            assert!(
                (found.length / truly - 1.0).abs() <= 0.03,
                "{shape:?} {noise} {row}: {} against {truly}",
                found.length
            );
            let is_on_sphere = |point: &[f64]| (distance(point, &[0.0; 3]) - 1.0).abs() < 0.05;
            assert!(shape != Shape::Sphere || found.points.iter_rows().all(is_on_sphere));
        }
    }
}

#[test]
fn a_path_goes_round_a_hole() {
    let (roll, atlas) = fitted(ShapeParams::new(Shape::SwissRollHole, 4000));
    // The hole runs from 7 to 14 in height, and lies between these two arc lengths.
    let near = |arc_length: f64| {
        (0..4000)
            .min_by_key(|&row| distance(roll.truth.row(row), &[arc_length, 10.5]).to_bits())
            .unwrap()
    };
    let found = path(&atlas, roll.points.row(near(30.0)), roll.points.row(near(68.0)), 20).unwrap();
    assert!((found.points[(10, 1)] - 10.5).abs() > 1.5, "{}", found.points[(10, 1)]);
}

#[test]
fn a_solid_is_not_pressed_flat() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let points = Matrix::from_fn(2000, 6, |_, at| {
        [1.0, 1.0, 1.0, 0.1, 0.0, 0.0][at] * random.random::<f64>()
    });
    let atlas = AtlasParams::new().dim(4).fit(points.view()).unwrap();
    let shadow = Matrix::from_fn(2000, 2, |row, at| points[(row, at)]);
    let [ours, pressed] =
        [flatten(&atlas, &points), shadow].map(|flat| trustworthiness(&points, &flat));
    assert!(ours > pressed + 0.08, "{ours} against {pressed}");
}

#[test]
fn a_handful_of_rows_keep_their_distances() {
    let points = Matrix::from_fn(5, 6, |row, at| ((row * row * 7 + row * at * at) as f64).sin());
    let atlas = AtlasParams::new().dim(4).fit(points.view()).unwrap();
    let flat = Unwrapping::new(&atlas, 4).unwrap().transform(points.view()).unwrap();
    assert!((1..5).all(|row| {
        (distance(flat.row(0), flat.row(row)) - distance(points.row(0), points.row(row))).abs()
            < 1e-4
    }));
}

#[test]
fn degenerate_atlases_give_finite_layouts_and_paths() {
    let cloud =
        ShapeParams::new(Shape::Sphere, 300).ambient(9).noise(1.0).generate().unwrap().points;
    let mut outlier = ShapeParams::new(Shape::Torus, 300).generate().unwrap().points;
    outlier[(7, 0)] = 1e9;
    let tiny =
        ShapeParams::new(Shape::Torus, 300).generate().unwrap().points.view().map(|x| x * 1e-30);
    let cases = [
        Matrix::from_fn(20, 6, |_, _| 3.0),
        Matrix::from_fn(2, 6, |row, at| (row * at) as f64),
        cloud,
        outlier,
        tiny,
    ];
    for (points, dim) in
        cases.iter().flat_map(|points| [1, 3, points.columns()].map(|dim| (points, dim)))
    {
        let atlas = AtlasParams::new().dim(dim).fit(points.view()).unwrap();
        for components in [1, 2, 5] {
            let unwrapping = Unwrapping::new(&atlas, components).unwrap();
            let flat = unwrapping.transform(points.view()).unwrap();
            let back = unwrapping.inverse_transform(flat.view()).unwrap();
            let figures =
                flat.values().iter().chain(back.values()).copied().chain([unwrapping.distortion()]);
            assert!(
                figures.into_iter().all(f64::is_finite),
                "{} rows, {dim}, {components}",
                points.rows()
            );
        }
        let found = path(&atlas, points.row(0), points.row(1), 4).unwrap();
        assert!(found.points.values().iter().all(|x| x.is_finite()) && found.length.is_finite());
    }
}
