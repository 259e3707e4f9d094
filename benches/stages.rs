//! The stages of a fit on generated data: `cargo bench -p atlas-benches`.

use std::hint::black_box;

use atlas_core::AtlasParams;
use atlas_geometry::{Shape, ShapeParams};
use atlas_linalg::{Matrix, Sample};
use atlas_neighbours::{Method, Search};
use criterion::Criterion;

fn roll(points: usize, features: usize) -> Matrix<f32> {
    let shape = ShapeParams::new(Shape::SwissRoll, points)
        .noise(0.1)
        .ambient(features)
        .nonlinear(features > 3);
    shape.generate().expect("the shape is valid").points.view().map(|x| x as f32)
}

fn linear_algebra(criterion: &mut Criterion) {
    let points = roll(2000, 784);
    let rows: Vec<u32> = (0..2000).collect();
    for (name, count) in [("pca/wide", 150), ("pca/large", 2000)] {
        let sample = Sample::new(points.view(), &rows[..count]);
        criterion.bench_function(name, |bench| bench.iter(|| sample.quick_pca(30, None, 2)));
    }
}

fn neighbours(criterion: &mut Criterion) {
    let cases = [
        ("tree", 3, Method::Exact),
        ("products", 200, Method::Exact),
        ("approximate", 200, Method::Approximate),
    ];
    for (name, features, method) in cases {
        let points = roll(20_000, features);
        let search = Search::new(10).method(method);
        criterion.bench_function(&format!("neighbours/{name}"), |bench| {
            bench.iter(|| search.graph(points.view()))
        });
    }
}

fn fit(criterion: &mut Criterion) {
    let points = roll(10_000, 3);
    let params = AtlasParams::new().dim(2).neighbours(6).chart_cost(5.0).proposals(200);
    criterion.bench_function("fit/swiss roll", |bench| {
        bench.iter(|| params.fit(black_box(points.view())))
    });
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for group in [linear_algebra, neighbours, fit] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
