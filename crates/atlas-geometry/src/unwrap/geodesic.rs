//! Placing landmarks by their distances along the links, as landmark Isomap does, then refining.

use atlas_linalg::{Matrix, dense, spaced_indices};

use super::stress::{majorise, squared_gap};
use crate::routes::{Network, nearest_first};

const PIVOTS: usize = 150;
/// The places are found in at least this many dimensions.
const FLAT_DIM: usize = 3;
/// Those that are shown must explain this share of the distances' variance, or the layout would
/// pile strangers on each other.
const FLAT_SHARE: f64 = 0.85;

/// `None` if the network is in pieces, or the layout cannot hold its distances.
pub(super) fn place_by_distances(network: &Network, components: usize) -> Option<Matrix<f64>> {
    let count = network.node_count();
    let pivots = spaced_indices(count, PIVOTS);
    let mut distances = Matrix::zeros(pivots.len(), count);
    for (row, &pivot) in pivots.iter().enumerate() {
        let reached = Some(nearest_first(network, pivot as usize))
            .filter(|reached| reached.len() == count)?;
        reached.into_iter().for_each(|(node, distance)| distances[(row, node)] = distance);
    }
    // Classical scaling of the pivots, from which every other node is triangulated.
    let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / pivots.len() as f64;
    let squared = |row: usize, node: usize| distances[(row, node)].powi(2);
    let row_means: Vec<f64> = (0..pivots.len())
        .map(|row| mean(&mut pivots.iter().map(|&node| squared(row, node as usize))))
        .collect();
    let offsets: Vec<f64> = (0..count)
        .map(|node| mean(&mut (0..pivots.len()).map(|row| row_means[row] - squared(row, node))))
        .collect();
    let products = Matrix::from_fn(count, pivots.len(), |node, row| {
        0.5 * (row_means[row] - squared(row, node) - offsets[node])
    });
    let (values, vectors) = dense::symmetric_eigen(products.view().select(&pivots).view());
    let axis = |index: usize, at: usize| match values.get(index) {
        Some(&value) if value > 1e-9 * values[0].abs() => vectors[(index, at)] / value.sqrt(),
        _ => 0.0,
    };
    let mut places = dense::row_products(
        products.view(),
        Matrix::from_fn(components.max(FLAT_DIM), pivots.len(), axis).view(),
    );

    let shown = |node: usize| &places.row(node)[..components.max(2)];
    let gap = |a: usize, b: usize| squared_gap(shown(a), shown(b)).sqrt();
    let pairs = pivots
        .iter()
        .enumerate()
        .flat_map(|(row, &pivot)| (0..count).map(move |node| (row, pivot as usize, node)));
    let lengths = Matrix::new(
        pairs
            .flat_map(|(row, pivot, node)| [1.0, distances[(row, node)], gap(pivot, node)])
            .collect(),
        3,
    )
    .ok()?;
    let sums = dense::column_products(lengths.view(), lengths.view());
    let covariance = |a: usize, b: usize| sums[(a, b)] - sums[(0, a)] * sums[(0, b)] / sums[(0, 0)];
    let explained = (covariance(1, 2) / covariance(1, 1)) * (covariance(1, 2) / covariance(2, 2));
    (explained >= FLAT_SHARE).then(|| {
        // In all the dimensions: squeezed into fewer, the distances would bend the layout.
        let to_pivots = |node: usize| {
            pivots
                .iter()
                .enumerate()
                .map(|(row, &pivot)| (pivot as usize, distances[(row, node)]))
                .collect()
        };
        majorise(&mut places, &Vec::from_fn(count, to_pivots));
        Matrix::from_fn(count, components, |node, at| places[(node, at)])
    })
}
