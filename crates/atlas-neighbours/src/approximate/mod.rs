//! Approximate search: a sketch of the points in few dimensions is cut into cells, each query
//! shortlists from its nearest cells, and the shortlist is ranked by true distance.
//!
//! The width of the sketch, the length of the shortlist and the number of cells to probe are all
//! set from the neighbours of a few audited points, so recall holds on any data and hard data
//! costs time instead.

mod audit;
mod ranking;

use atlas_linalg::{Matrix, MatrixView, Sample, dense};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::audit::{AUDITED_POINTS, Audit, LONGEST_SHORTLIST};
use self::ranking::{best_of, half_norms, ranked};
use crate::best::{Best, Pile};

const SKETCH_WIDTHS: [usize; 2] = [64, 192];
const SKETCH_SAMPLE: usize = 3000;
const CELL_POINTS: usize = 192;
const CLUSTERING_ROUNDS: usize = 4;
const CLUSTERING_POINTS_PER_CELL: usize = 40;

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
