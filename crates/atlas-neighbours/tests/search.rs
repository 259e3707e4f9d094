//! Searches against brute force.

use std::ops::ControlFlow;

use atlas_linalg::Matrix;
use atlas_neighbours::{Method, NeighbourGraph, Search, SearchError};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Small whole numbers: distances are exact, and ties and equal rows are common.
fn lattice(rows: usize, features: usize, offset: f32) -> Matrix<f32> {
    let mut random = ChaCha8Rng::seed_from_u64((rows + features) as u64);
    Matrix::from_fn(rows, features, |_, _| offset + f32::from(random.random_range(0..6_u8)))
}

fn by_distance(points: &Matrix<f32>, query: &[f32]) -> Vec<u32> {
    let distance = |row: u32| -> u64 {
        points.row(row as usize).iter().zip(query).map(|(a, b)| (a - b).powi(2) as u64).sum()
    };
    let mut rows: Vec<u32> = (0..points.rows() as u32).collect();
    rows.sort_by_cached_key(|&row| (distance(row), row));
    rows
}

#[test]
fn exact_search_equals_brute_force_with_ties_and_large_offsets() {
    for (rows, features) in [(2, 1), (700, 1), (900, 3), (600, 8), (700, 9), (600, 70)] {
        for offset in [0.0, 1e5] {
            let points = lattice(rows, features, offset);
            let queries = lattice(40, features, offset);
            let count = 7.min(rows - 1);
            let search = Search::new(count).method(Method::Exact);
            let graph = search.graph(points.view()).unwrap();
            for (row, point) in (0..).zip(points.iter_rows()) {
                let mut expected = by_distance(&points, point);
                expected.retain(|&other| other != row);
                assert_eq!(graph.neighbours(row), &expected[..count], "{rows}x{features}");
            }
            let found = search.among(points.view(), queries.view()).unwrap();
            for (row, query) in (0..).zip(queries.iter_rows()) {
                assert_eq!(found.neighbours(row), &by_distance(&points, query)[..count]);
            }
        }
    }
}

/// A curved sheet of `latent` dimensions, with one far outlier.
fn sheet(latent: usize, features: usize) -> Matrix<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut normal = |_, _| random.sample::<f32, _>(StandardNormal);
    let coordinates = Matrix::from_fn(6000, latent, &mut normal);
    let mixing = Matrix::from_fn(latent, features, &mut normal);
    let mixed = atlas_linalg::dense::product(coordinates.view(), mixing.view());
    let mut points = mixed.view().map(|x| (0.5 * x).sin());
    points[(17, 0)] = 1e4;
    points
}

#[test]
fn approximate_search_keeps_its_recall_on_easy_and_hard_data() {
    for (latent, features) in [(3, 20), (5, 200), (12, 300), (60, 120)] {
        let points = sheet(latent, features);
        let search = |method| Search::new(10).method(method).graph(points.view()).unwrap();
        let recall = search(Method::Approximate).recall(&search(Method::Exact));
        assert!(recall >= 0.98, "{latent} in {features}: {recall}");
    }
}

#[test]
fn neighbours_that_the_principal_components_hide_are_found() {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let mut normal = || random.sample::<f32, _>(StandardNormal);
    // Rows of a family share the quiet features, and differ in the loud ones.
    let families = Matrix::from_fn(400, 330, |_, _| 0.4 * normal());
    let points =
        Matrix::from_fn(
            4800,
            330,
            |row, at| if at < 70 { normal() } else { families[(row / 12, at)] },
        );
    let search = |method| Search::new(10).method(method).graph(points.view()).unwrap();
    assert!(search(Method::Approximate).recall(&search(Method::Exact)) >= 0.98);
}

#[test]
fn approximate_search_is_the_same_on_any_number_of_threads() {
    let points = sheet(5, 200);
    let search = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Search::new(5).method(Method::Approximate).graph(points.view()).unwrap())
    };
    assert_eq!(search(1), search(3));
}

#[test]
fn equal_rows_get_full_lists_from_every_method() {
    for (features, method) in [(2, Method::Exact), (200, Method::Exact), (200, Method::Approximate)]
    {
        let points = Matrix::from_fn(1000, features, |_, _| 1.0);
        let graph = Search::new(3).method(method).graph(points.view()).unwrap();
        assert_eq!((graph.neighbours(1), graph.neighbours(999)), (&[0, 2, 3][..], &[0, 1, 2][..]));
    }
}

#[test]
fn bad_requests_are_errors() {
    let mut points = lattice(5, 2, 0.0);
    assert!(matches!(Search::new(5).graph(points.view()), Err(SearchError::TooFewPoints { .. })));
    let cancelled = Search::new(2).graph_observed(points.view(), &mut |_| ControlFlow::Break(()));
    assert!(matches!(cancelled, Err(SearchError::Cancelled)));
    points[(3, 1)] = f32::NAN;
    let result = Search::new(2).graph(points.view());
    assert!(matches!(result, Err(SearchError::BadValue { row: 3, column: 1, .. })));
    let result = NeighbourGraph::from_lists([[1], [2]]);
    assert!(matches!(result, Err(SearchError::UnknownPoint { neighbour: 2, .. })));
}
