//! Ordering candidates, roughly by products or exactly by distances.

use atlas_linalg::vector::{squared_distance, squared_norm};
use atlas_linalg::{MatrixView, dense};
use rayon::prelude::*;

use crate::best::{Best, Pile};

const RANKED_QUERIES: usize = 128;
const RANKED_TARGETS: usize = 1024;

/// The `count` of `others` that are nearest to `row`, itself apart.
pub(super) fn best_of(points: MatrixView<'_, f32>, row: u32, others: &[u32], count: usize) -> Best {
    let (query, mut best) = (points.row(row as usize), Best::new(count));
    for (&other, point) in others.iter().zip(points.pick(others)) {
        if other != row {
            best.offer(squared_distance(query, point), other);
        }
    }
    best
}

pub(super) fn half_norms(rows: MatrixView<'_, f32>) -> Vec<f32> {
    rows.iter_rows().map(|row| 0.5 * squared_norm(row)).collect()
}

/// The `count` targets nearest to each query by products alone, nearest first.
pub(super) fn ranked(
    targets: MatrixView<'_, f32>,
    queries: MatrixView<'_, f32>,
    count: usize,
) -> Vec<Vec<u32>> {
    let norms = half_norms(targets);
    let rank = |first: usize| {
        let queries = queries.block(first, RANKED_QUERIES);
        let (own, mut piles) = (half_norms(queries), vec![Pile::new(count); queries.rows()]);
        for (start, norms) in (0..).step_by(RANKED_TARGETS).zip(norms.chunks(RANKED_TARGETS)) {
            let products = dense::row_products(queries, targets.block(start, RANKED_TARGETS));
            for ((pile, &own), products) in piles.iter_mut().zip(&own).zip(products.iter_rows()) {
                pile.offer_all(own, norms, products, |at| (start + at) as u32);
            }
        }
        piles.into_iter().map(Pile::into_rows)
    };
    (0..queries.rows()).into_par_iter().step_by(RANKED_QUERIES).flat_map_iter(rank).collect()
}
