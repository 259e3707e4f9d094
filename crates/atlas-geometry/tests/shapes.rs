//! The generated shapes against their equations, and snapshots of their charts.

use atlas_core::{AtlasParams, Matrix};
use atlas_geometry::{Shape, ShapeParams};

fn distance(points: &Matrix<f64>, a: usize, b: usize) -> f64 {
    points.row(a).iter().zip(points.row(b)).map(|(x, y)| (x - y).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn points_lie_on_their_shapes() {
    for shape in Shape::ALL {
        let generated = ShapeParams::new(shape, 300).generate().unwrap();
        for (point, truth) in generated.points.iter_rows().zip(generated.truth.iter_rows()) {
            let radius = point[0].hypot(point[1]);
            let error = match shape {
                Shape::Circle => (point[0] - truth[0].cos()).hypot(radius - 1.0),
                Shape::SwissRoll | Shape::SwissRollHole => {
                    point[0].hypot(point[2]).cos() * point[0].hypot(point[2]) - point[0]
                }
                Shape::Gaussian => point[2] - 3.0 * (-truth[0].powi(2) - truth[1].powi(2)).exp(),
                Shape::Sphere => radius.hypot(point[2]) - 1.0,
                Shape::Torus => (radius - 2.0).hypot(point[2]) - 0.8,
                Shape::KleinBottle => (radius - 2.0).hypot(point[2]).hypot(point[3]) - 1.0,
            };
            assert!(error.abs() < 1e-9, "{shape:?}: {error}");
        }
    }
}

#[test]
fn the_rolls_true_coordinates_and_the_linear_lift_keep_distances() {
    let params = ShapeParams::new(Shape::SwissRoll, 1500);
    let (roll, lifted) = (params.generate().unwrap(), params.ambient(20).generate().unwrap());
    let close = (0..1500)
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .filter(|&(a, b)| distance(&roll.truth, a, b) < 0.3);
    assert!(close.clone().count() > 50);
    for (a, b) in close {
        assert!((distance(&roll.points, a, b) / distance(&roll.truth, a, b) - 1.0).abs() < 1e-3);
        assert!((distance(&roll.points, a, b) - distance(&lifted.points, a, b)).abs() < 1e-9);
    }
}

#[test]
fn chart_assignments_match_their_snapshots() {
    for shape in Shape::ALL {
        let points = ShapeParams::new(shape, 200).noise(0.01).seed(1).generate().unwrap().points;
        let is_roll = matches!(shape, Shape::SwissRoll | Shape::SwissRollHole);
        let params = AtlasParams::new()
            .dim(shape.coordinate_names().len())
            .neighbours(3)
            .chart_cost(if is_roll { 30.0 } else { 0.5 })
            .proposals(12);
        let assignment = |points: &Matrix<f64>| -> String {
            let atlas = params.fit(points.view()).unwrap();
            let letters: Vec<u8> =
                atlas.interior_charts().iter().map(|chart| b'A' + chart.index() as u8).collect();
            letters.chunks(50).map(|line| String::from_utf8_lossy(line) + "\n").collect()
        };
        let expected = assignment(&points);
        // Several times the rounding of f32 changes nothing, so neither can another processor.
        for frequency in [1e3, 1e4, 1e5] {
            let nudged = points.view().map(|x| x * (1.0 + 5e-7 * (frequency * x).sin()));
            assert_eq!(assignment(&nudged), expected, "{shape:?} is too close to a tie");
        }
        insta::assert_snapshot!(shape.name(), expected);
    }
}
