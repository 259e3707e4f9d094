//! Exact search in many dimensions, by blocked matrix products.

use std::ops::ControlFlow;
use std::slice::Chunks;
use std::sync::{Mutex, PoisonError};

use atlas_linalg::vector::{for_each_within, squared_distance, squared_norm};
use atlas_linalg::{MatrixView, dense};
use rayon::prelude::*;

use crate::SearchError;
use crate::best::Best;

/// Targets multiplied at a time.
const TARGET_BLOCK: usize = 512;
/// Few points are cut smaller, so that threads can share them.
const FEWEST_BLOCKS: usize = 8;
const SMALLEST_BLOCK: usize = 64;

/// Points to be searched, with their norms.
///
/// ‖x‖² + ‖y‖² − 2x·y is quick but loses digits, so it only rules targets out, with a margin for
/// its rounding. The few that remain are measured directly.
pub(crate) struct Targets<'a> {
    points: MatrixView<'a, f32>,
    half_norms: Vec<f32>,
}

impl<'a> Targets<'a> {
    pub(crate) fn new(points: MatrixView<'a, f32>) -> Self {
        let half_norm = |row| low_half_norm(points.row(row));
        let rows = (0..points.rows()).into_par_iter().with_min_len(1024);
        Self { points, half_norms: rows.map(half_norm).collect() }
    }

    /// The `count` nearest rows of each query. `own_rows`, if given, are left out of their lists.
    pub(crate) fn nearest(
        &self,
        queries: MatrixView<'_, f32>,
        own_rows: Option<&[u32]>,
        count: usize,
    ) -> Vec<Best> {
        let mut lists = vec![Best::new(count); queries.rows()];
        let half_norms: Vec<f32> = queries.iter_rows().map(low_half_norm).collect();
        let mut products = Vec::new();
        for start in (0..self.points.rows()).step_by(TARGET_BLOCK) {
            let block = self.block(start, TARGET_BLOCK);
            let rows = block.products(queries, &mut products);
            for (index, (best, products)) in lists.iter_mut().zip(rows).enumerate() {
                let skip = own_rows.map_or(u32::MAX, |rows| rows[index]);
                block.offer_to(best, (queries.row(index), half_norms[index]), skip, products);
            }
        }
        lists
    }

    /// The `count` nearest others of each target. Each product serves both of its rows.
    pub(crate) fn among_themselves(
        &self,
        count: usize,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<Best>, SearchError> {
        let rows = self.points.rows();
        let size = (rows / FEWEST_BLOCKS).clamp(SMALLEST_BLOCK, TARGET_BLOCK).next_multiple_of(16);
        let with_lists = |start| {
            let block = self.block(start, size);
            (block, Mutex::new(vec![Best::new(count); block.points.rows()]))
        };
        let blocks: Vec<_> = (0..rows).step_by(size).map(with_lists).collect();
        let lists = |at: usize| blocks[at].1.lock().unwrap_or_else(PoisonError::into_inner);
        // The lists end the same in whatever order the blocks meet.
        let meet = |products: &mut Vec<f32>, (first, second): (usize, usize)| {
            let (left, right) = (blocks[first].0, blocks[second].0);
            let products = right.products(left.points, products);
            for (at, (best, products)) in lists(first).iter_mut().zip(products.clone()).enumerate()
            {
                right.offer_to(best, left.entry(at), (left.start + at) as u32, products);
            }
            if first != second {
                right.take_from(left, &mut lists(second), products);
            }
        };
        let total = blocks.len();
        for gap in 0..=total / 2 {
            observe(2 * gap * rows / (total + 1)).continue_value().ok_or(SearchError::Cancelled)?;
            let firsts = (0..if 2 * gap == total { gap } else { total }).into_par_iter();
            firsts.map(|first| (first, (first + gap) % total)).for_each_init(Vec::new, meet);
        }
        Ok((0..total).flat_map(|at| std::mem::take(&mut *lists(at))).collect())
    }

    fn block(&self, start: usize, most: usize) -> Block<'_> {
        let points = self.points.block(start, most);
        Block { start, points, half_norms: &self.half_norms[start..][..points.rows()] }
    }
}

/// Half the squared norm, less the most that rounding or underflow can add to a product.
fn low_half_norm(point: &[f32]) -> f32 {
    let terms = (point.len() as f32 + 8.0).min(4096.0);
    0.5 * (1.0 - terms * f32::EPSILON) * squared_norm(point) - terms * f32::MIN_POSITIVE
}

/// Consecutive targets.
#[derive(Clone, Copy)]
struct Block<'a> {
    start: usize,
    points: MatrixView<'a, f32>,
    half_norms: &'a [f32],
}

/// A point and half its squared norm.
type Entry<'a> = (&'a [f32], f32);

impl<'a> Block<'a> {
    fn entry(self, at: usize) -> Entry<'a> {
        (self.points.row(at), self.half_norms[at])
    }

    /// The products of each query with the block.
    fn products<'b>(self, queries: MatrixView<'_, f32>, room: &'b mut Vec<f32>) -> Chunks<'b, f32> {
        room.resize(queries.rows() * self.points.rows(), 0.0);
        dense::row_products_into(room, queries, self.points);
        room.chunks(self.points.rows())
    }

    /// Offers the block's rows, all but `skip`, to the list of one query.
    fn offer_to(self, best: &mut Best, (query, own): Entry<'_>, skip: u32, products: &[f32]) {
        for_each_within(self.half_norms, products, 0.5 * best.bound() - own, |at, _| {
            let row = (self.start + at) as u32;
            if row != skip {
                best.offer(squared_distance(query, self.points.row(at)), row);
            }
            0.5 * best.bound() - own
        });
    }

    /// Offers the rows of `others` to the block's own `lists`.
    fn take_from(self, others: Self, lists: &mut [Best], products: Chunks<'_, f32>) {
        let bar = |at: usize, best: &Best| self.half_norms[at] - 0.5 * best.bound();
        let mut bars: Vec<f32> = lists.iter().enumerate().map(|(at, best)| bar(at, best)).collect();
        let mut near = Vec::new();
        for (other, products) in products.enumerate() {
            let (point, own) = others.entry(other);
            for_each_within(&bars, products, -own, |at, _| {
                near.push(at);
                -own
            });
            for at in near.drain(..) {
                let distance = squared_distance(point, self.points.row(at));
                lists[at].offer(distance, (others.start + other) as u32);
                bars[at] = bar(at, &lists[at]);
            }
        }
    }
}
