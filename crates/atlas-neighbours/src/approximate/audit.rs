//! Measuring, on a few points, how hard an index must search.

use atlas_linalg::MatrixView;
use rayon::prelude::*;

use super::ranking::{best_of, ranked};
use crate::best::Best;
use crate::products::Targets;

pub(super) const AUDITED_POINTS: usize = 512;
/// So many of them are searched exactly. The others take the best of a very long shortlist.
const EXACTLY_AUDITED: usize = 48;
const AUDIT_SHORTLIST: usize = 2 * LONGEST_SHORTLIST;
/// The shares of true neighbours that the shortlist and the probed cells must each hold.
const SHORTLIST_RECALL: f64 = 0.994;
const PROBE_RECALL: f64 = 0.992;
/// A sketch that needs a shortlist longer than this, for each neighbour, is too narrow.
pub(super) const LONGEST_SHORTLIST: usize = 10;

/// Some rows and their true neighbours.
pub(super) struct Audit<'a> {
    points: MatrixView<'a, f32>,
    rows: Vec<u32>,
    truth: Vec<Best>,
    neighbours: usize,
}

impl<'a> Audit<'a> {
    pub(super) fn new(points: MatrixView<'a, f32>, rows: Vec<u32>, neighbours: usize) -> Self {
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
    pub(super) fn shortlist_needed(&mut self, sketch: MatrixView<'_, f32>) -> Option<usize> {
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

    pub(super) fn probes_needed(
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
