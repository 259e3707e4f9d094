//! Sums of kernel terms, chart by chart. Training and prediction spend their time here.

use std::sync::OnceLock;

use atlas_linalg::vector::add_scaled;
use atlas_linalg::{Matrix, MatrixView, Panels};
use rayon::prelude::*;

use crate::kernel::{Kernel, Local, Side};
use crate::placement::{Block, Placement};

/// A strip's terms and scores should stay in the processor's cache.
const STRIP_ENTRIES: usize = 1024;
const SOURCES_AT_A_TIME: usize = 32;

/// Entries of one chart, each with a coefficient for each class.
#[derive(Clone, Debug)]
pub(super) struct Sources {
    chart: u32,
    lifted: Matrix<f32>,
    coefficients: Matrix<f32>,
    /// `lifted` again, for strips of one entry.
    panels: OnceLock<Panels>,
}

impl Sources {
    /// The entries of `rows`, which have these coefficients, in the order of their charts.
    pub(super) fn gather(
        kernel: &Kernel,
        placement: &Placement,
        rows: &[u32],
        coefficients: MatrixView<'_, f32>,
    ) -> Vec<Self> {
        let sources = |Block { chart, rows, entries }| {
            let (lifted, coefficients) =
                (kernel.lift(placement, &entries, Side::Left), coefficients.select(&rows));
            let classes = coefficients.columns();
            if kernel.local == Local::Rbf || rows.len() <= classes {
                return Self { chart, lifted, coefficients, panels: OnceLock::new() };
            }
            // A linear kernel's sources add up to one for each class.
            let lifted = atlas_linalg::dense::column_products(coefficients.view(), lifted.view());
            let coefficients =
                Matrix::from_fn(classes, classes, |row, class| f32::from(row == class));
            Self { chart, lifted, coefficients, panels: OnceLock::new() }
        };
        placement.blocks(rows.iter().copied()).into_par_iter().map(sources).collect()
    }
}

/// Some entries of one chart, and what that chart adds to the scores of their rows.
struct Strip {
    chart: u32,
    panels: Panels,
    /// The entry, if it is the only one.
    lone: Option<Matrix<f32>>,
    /// A row for each class.
    scores: Matrix<f32>,
}

impl Strip {
    fn add(&mut self, kernel: &Kernel, sources: &Sources) {
        let Self { panels, scores, .. } = self;
        if let Some(entry) = &self.lone {
            // The same sums in the same order, but with the sources in the vector lanes.
            let packed = sources.panels.get_or_init(|| Panels::new(sources.lifted.view()));
            let mut sums: Vec<f32> = scores.iter_rows().map(|class| class[0]).collect();
            for (term, coefficients) in kernel
                .terms(entry.view(), packed)
                .values()
                .iter()
                .zip(sources.coefficients.iter_rows())
            {
                sums.iter_mut()
                    .zip(coefficients)
                    .for_each(|(sum, coefficient)| *sum += coefficient * term);
            }
            sums.into_iter().enumerate().for_each(|(class, sum)| scores[(class, 0)] = sum);
            return;
        }
        for first in (0..sources.lifted.rows()).step_by(SOURCES_AT_A_TIME) {
            let terms = kernel.terms(sources.lifted.view().block(first, SOURCES_AT_A_TIME), panels);
            for (source, terms) in (first..).zip(terms.iter_rows()) {
                let coefficients = sources.coefficients.row(source).iter().enumerate();
                for (class, &coefficient) in coefficients.filter(|(_, factor)| **factor != 0.0) {
                    add_scaled(scores.row_mut(class), coefficient, terms);
                }
            }
        }
    }
}

/// Σ_x coefficient(x, class) K(x, y) for each row y of a placement, as sources x are added.
pub(super) struct Scores {
    kernel: Kernel,
    strips: Vec<Strip>,
    /// For each row, the strip and the place in it of each entry.
    places: Matrix<(u32, u32)>,
}

impl Scores {
    pub(super) fn new(kernel: Kernel, placement: &Placement, classes: usize) -> Self {
        let blocks = placement.blocks(0..placement.rows() as u32);
        let pieces: Vec<Block> =
            blocks.iter().flat_map(|block| block.pieces(STRIP_ENTRIES)).collect();
        let mut places = Matrix::zeros(placement.rows(), placement.nearest());
        for (strip, piece) in (0..).zip(&pieces) {
            for (slot, &entry) in (0..).zip(&piece.entries) {
                places.values_mut()[entry] = (strip, slot);
            }
        }
        let strip = |Block { chart, entries, .. }| {
            let panels = kernel.pack(placement, &entries);
            let lone = (entries.len() == 1).then(|| kernel.lift(placement, &entries, Side::Right));
            Strip { chart, scores: Matrix::zeros(classes, panels.stride()), panels, lone }
        };
        Self { kernel, strips: pieces.into_par_iter().map(strip).collect(), places }
    }

    pub(super) fn add(&mut self, sources: &[Sources]) {
        let find = |chart: u32| sources.binary_search_by_key(&chart, |sources| sources.chart).ok();
        let work: Vec<(&mut Strip, &Sources)> = self
            .strips
            .iter_mut()
            .filter_map(|strip| find(strip.chart).map(|found| (strip, &sources[found])))
            .collect();
        work.into_par_iter()
            .with_max_len(1)
            .for_each(|(strip, sources)| strip.add(&self.kernel, sources));
    }

    /// Adds one row's score for each class to `out`.
    pub(super) fn add_to(&self, out: &mut [f32], row: usize) {
        for &(strip, slot) in self.places.row(row) {
            let scores = self.strips[strip as usize].scores.iter_rows();
            out.iter_mut().zip(scores).for_each(|(out, scores)| *out += scores[slot as usize]);
        }
    }
}
