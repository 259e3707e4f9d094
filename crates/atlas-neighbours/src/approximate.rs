//! Approximate search: a sketch of the points in few dimensions is cut into cells, each query
//! shortlists from its nearest cells, and the shortlist is ranked by true distance.
//!
//! The width of the sketch, the length of the shortlist and the number of cells to probe are all
//! set from the neighbours of a few audited points, so recall holds on any data and hard data
//! costs time instead.

use atlas_linalg::vector::{squared_distance, squared_norm};
use atlas_linalg::{Matrix, MatrixView, Sample, dense};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::best::{Best, Pile};
use crate::products::Targets;

const AUDITED_POINTS: usize = 512;
/// So many of them are searched exactly. The others take the best of a very long shortlist.
const EXACTLY_AUDITED: usize = 48;
const AUDIT_SHORTLIST: usize = 2 * LONGEST_SHORTLIST;
/// The shares of true neighbours that the shortlist and the probed cells must each hold.
const SHORTLIST_RECALL: f64 = 0.994;
const PROBE_RECALL: f64 = 0.992;
const SKETCH_WIDTHS: [usize; 2] = [64, 192];
const SKETCH_SAMPLE: usize = 3000;
/// A sketch that needs a shortlist longer than this, for each neighbour, is too narrow.
const LONGEST_SHORTLIST: usize = 10;
const CELL_POINTS: usize = 192;
const CLUSTERING_ROUNDS: usize = 4;
const CLUSTERING_POINTS_PER_CELL: usize = 40;
const RANKED_QUERIES: usize = 128;
const RANKED_TARGETS: usize = 1024;

pub(crate) struct Index<'a> {
    points: MatrixView<'a, f32>,
    /// The rows cell by cell, where each cell starts among them, and each row's place.
    order: Vec<u32>,
    cell_starts: Vec<usize>,
    places: Vec<u32>,
    /// The sketch and its halved squared norms, by place.
    sketch: Matrix<f32>,
    half_norms: Vec<f32>,
    centres: Matrix<f32>,
    probes: usize,
    shortlist: usize,
}

impl<'a> Index<'a> {
    /// Queries in one task. Neighbouring queries probe the same cells, which makes products large.
    pub(crate) const BLOCK: usize = 1024;

    /// `None` if an index would save too little over the exact search.
    pub(crate) fn new(points: MatrixView<'a, f32>, neighbours: usize, seed: u64) -> Option<Self> {
        let count = points.rows();
        if neighbours == 0 || count <= 2 * CELL_POINTS.max(LONGEST_SHORTLIST * neighbours) {
            return None;
        }
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut draw = |amount: usize| -> Vec<u32> {
            let drawn = rand::seq::index::sample(&mut random, count, amount.min(count));
            drawn.into_iter().map(|row| row as u32).collect()
        };
        let mut audit = Audit::new(points, draw(AUDITED_POINTS), neighbours);
        let (sketch, shortlist) = choose_sketch(points, &draw(SKETCH_SAMPLE), &mut audit)?;

        let cells = count / CELL_POINTS.max(count.isqrt() / 2);
        let centres = cluster(sketch.view(), &draw(cells * CLUSTERING_POINTS_PER_CELL), cells);
        let cell_of = nearest_centres(centres.view(), sketch.view());
        let probes = audit.probes_needed(sketch.view(), centres.view(), &cell_of);
        if 2 * probes * sketch.columns() > cells * points.columns() {
            return None;
        }

        let mut order: Vec<u32> = (0..count as u32).collect();
        order.sort_by_key(|&row| cell_of[row as usize]);
        let start_of = |cell| order.partition_point(|&row| (cell_of[row as usize] as usize) < cell);
        let cell_starts = (0..=cells).map(start_of).collect();
        let mut places = vec![0; count];
        (0..).zip(&order).for_each(|(place, &row)| places[row as usize] = place);
        let sketch = sketch.view().select(&order);
        let half_norms = half_norms(sketch.view());
        Some(Self {
            points,
            order,
            cell_starts,
            places,
            sketch,
            half_norms,
            centres,
            probes,
            shortlist,
        })
    }

    /// The rows, cell by cell.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// About the `count` nearest other rows of each of `rows`.
    pub(crate) fn nearest(&self, rows: &[u32], count: usize) -> Vec<Best> {
        let rank = |(&row, mut shortlist): (&u32, Vec<u32>)| {
            // An outlier's cells can be nearly empty.
            if shortlist.len() <= count {
                shortlist = (0..self.points.rows() as u32).collect();
            }
            best_of(self.points, row, &shortlist, count)
        };
        rows.iter().zip(self.shortlists(rows)).map(rank).collect()
    }

    fn shortlists(&self, rows: &[u32]) -> impl Iterator<Item = Vec<u32>> {
        let places: Vec<u32> = rows.iter().map(|&row| self.places[row as usize]).collect();
        let queries = self.sketch.view().select(&places);
        let probed = ranked(self.centres.view(), queries.view(), self.probes);
        // One more, since each query finds itself.
        let mut shortlists = vec![Pile::new(self.shortlist + 1); rows.len()];
        let mut visitors = vec![Vec::new(); self.centres.rows()];
        let mut products = Vec::new();
        // The nearest cells go first: their tight bounds let the rest be skimmed.
        for (skipped, taken) in [(0, 1), (1, 3), (4, usize::MAX)] {
            for (query, cells) in (0..).zip(&probed) {
                let cells = cells.iter().skip(skipped).take(taken);
                cells.for_each(|&cell| visitors[cell as usize].push(query));
            }
            for (visitors, bounds) in visitors.iter_mut().zip(self.cell_starts.windows(2)) {
                let (start, size) = (bounds[0], bounds[1] - bounds[0]);
                if visitors.is_empty() || size == 0 {
                    visitors.clear();
                    continue;
                }
                products.resize(products.len().max(visitors.len() * size), 0.0);
                let products = &mut products[..visitors.len() * size];
                let cell = self.sketch.view().block(start, size);
                dense::row_products_into(products, queries.view().select(visitors).view(), cell);
                for (query, products) in visitors.drain(..).zip(products.chunks(size)) {
                    let own = self.half_norms[places[query as usize] as usize];
                    let half_norms = &self.half_norms[start..][..size];
                    shortlists[query as usize]
                        .offer_all(own, half_norms, products, |at| self.order[start + at]);
                }
            }
        }
        shortlists.into_iter().map(Pile::into_rows)
    }
}

/// Some rows and their true neighbours.
struct Audit<'a> {
    points: MatrixView<'a, f32>,
    rows: Vec<u32>,
    truth: Vec<Best>,
    neighbours: usize,
}

impl<'a> Audit<'a> {
    fn new(points: MatrixView<'a, f32>, rows: Vec<u32>, neighbours: usize) -> Self {
        let targets = Targets::new(points);
        let search = |rows| targets.nearest(points.select(rows).view(), Some(rows), neighbours);
        let halves = rows[..EXACTLY_AUDITED].par_chunks(EXACTLY_AUDITED / 2);
        Self { points, truth: halves.flat_map_iter(search).collect(), rows, neighbours }
    }

    /// How far down the `ranked` lists one must go to meet a `share` of the true neighbours, when
    /// a list names a neighbour by its `key`.
    fn depth_needed(&self, ranked: &[Vec<u32>], key: impl Fn(u32) -> u32, share: f64) -> usize {
        let mut depths = Vec::new();
        for (truth, ranked) in self.truth.iter().zip(ranked) {
            let depth = |row| ranked.iter().position(|&entry| entry == key(row));
            depths.extend(truth.rows().map(|row| depth(row).map_or(usize::MAX, |place| place + 1)));
        }
        depths.sort_unstable();
        depths[((depths.len() - 1) as f64 * share).ceil() as usize]
    }

    /// `None` if even the longest shortlist from `sketch` misses too many.
    fn shortlist_needed(&mut self, sketch: MatrixView<'_, f32>) -> Option<usize> {
        let longest = LONGEST_SHORTLIST * self.neighbours;
        // Ranked by products, as the index will, so that their rounding is audited too.
        let queries = sketch.select(&self.rows);
        let ranked = ranked(sketch, queries.view(), AUDIT_SHORTLIST * self.neighbours);
        let best =
            |(&row, list): (&u32, &Vec<u32>)| best_of(self.points, row, list, self.neighbours);
        self.truth.truncate(EXACTLY_AUDITED);
        self.truth.par_extend(self.rows.par_iter().zip(&ranked).skip(EXACTLY_AUDITED).map(best));
        let depth = self.depth_needed(&ranked, |row| row, SHORTLIST_RECALL);
        (depth <= longest).then(|| depth.max(self.neighbours))
    }

    fn probes_needed(
        &self,
        sketch: MatrixView<'_, f32>,
        centres: MatrixView<'_, f32>,
        cell_of: &[u32],
    ) -> usize {
        let queries = sketch.select(&self.rows);
        let ranked = ranked(centres, queries.view(), centres.rows());
        self.depth_needed(&ranked, |row| cell_of[row as usize], PROBE_RECALL)
    }
}

/// The `count` of `others` that are nearest to `row`, itself apart.
fn best_of(points: MatrixView<'_, f32>, row: u32, others: &[u32], count: usize) -> Best {
    let (query, mut best) = (points.row(row as usize), Best::new(count));
    for (&other, point) in others.iter().zip(points.pick(others)) {
        if other != row {
            best.offer(squared_distance(query, point), other);
        }
    }
    best
}

/// The narrowest sketch that passes the audit, with the shortlist that it needs.
fn choose_sketch(
    points: MatrixView<'_, f32>,
    sample: &[u32],
    audit: &mut Audit<'_>,
) -> Option<(Matrix<f32>, usize)> {
    let sample = Sample::new(points, sample);
    let project = |width| sample.quick_pca(width, None, 2).subspace.all_coordinates(points);
    let centre = || {
        let mean = sample.mean();
        Matrix::from_fn(points.rows(), mean.len(), |row, at| points.row(row)[at] - mean[at])
    };
    let widths = SKETCH_WIDTHS.into_iter().filter(|width| 3 * width < 2 * points.columns());
    let mut sketches = widths.map(project).chain(std::iter::once_with(centre));
    sketches.find_map(|sketch| audit.shortlist_needed(sketch.view()).map(|length| (sketch, length)))
}

/// k-means centres of `sample`, starting from its first rows.
fn cluster(points: MatrixView<'_, f32>, sample: &[u32], cells: usize) -> Matrix<f32> {
    let mut centres = points.select(&sample[..cells]);
    let sample = points.select(sample);
    for _ in 0..CLUSTERING_ROUNDS {
        let mut members = vec![Vec::new(); cells];
        for (row, cell) in (0..).zip(nearest_centres(centres.view(), sample.view())) {
            members[cell as usize].push(row);
        }
        for (cell, members) in members.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            centres.row_mut(cell).copy_from_slice(&Sample::new(sample.view(), members).mean());
        }
    }
    centres
}

fn nearest_centres(centres: MatrixView<'_, f32>, points: MatrixView<'_, f32>) -> Vec<u32> {
    ranked(centres, points, 1).concat()
}

fn half_norms(rows: MatrixView<'_, f32>) -> Vec<f32> {
    rows.iter_rows().map(|row| 0.5 * squared_norm(row)).collect()
}

/// The `count` targets nearest to each query by products alone, nearest first.
fn ranked(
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
