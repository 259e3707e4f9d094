//! The rows of a kernel matrix, found when a solver first needs them and kept while there is room.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use atlas_linalg::Matrix;
use atlas_linalg::check_memory;
use atlas_linalg::vector::add_scaled;
use rayon::prelude::*;

use crate::Local;
use crate::kernel::{Columns, Kernel};
use crate::placement::Placement;

/// Up to this many rows, the matrix stays in the processor's cache, and is always worth having.
const FEW_ROWS: usize = 4096;
/// Up to this many, it is if a value takes this many multiplications. Beyond, only a plain
/// kernel's is, at twice as many.
const MANY_ROWS: usize = 16_384;
const DEAR_WORK: f64 = 60.0;
/// The multiplications that an exponential and its bookkeeping are worth.
const TERM_WORK: usize = 17;
const TASK_ROWS: usize = 16;
/// A row is stored whole unless fewer than one of its values in this many are there.
const SPARSE: usize = 8;

#[derive(Clone)]
pub(super) enum KernelRow {
    Dense(Box<[f32]>),
    Sparse(Box<[(u32, f32)]>),
}

impl KernelRow {
    fn new(values: &[f32]) -> Self {
        let count = values.iter().map(|&value| u32::from(value != 0.0)).sum::<u32>() as usize;
        if SPARSE * count >= values.len() {
            return Self::Dense(values.into());
        }
        let (mut stored, mut next) = (vec![(0, 0.0); count + 1], 0);
        for (at, &value) in (0..).zip(values) {
            stored[next] = (at, value);
            next += usize::from(value != 0.0);
        }
        Self::Sparse(stored[..count].into())
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Dense(values) => size_of_val(&**values),
            Self::Sparse(values) => size_of_val(&**values),
        }
    }

    /// Adds its values from column `first` on to the rows of `sums`, each times its factor.
    #[inline]
    pub(super) fn add_to(&self, sums: &mut Matrix<f32>, first: usize, factors: &[(usize, f32)]) {
        let end = first + sums.columns();
        match self {
            Self::Dense(values) => {
                let values = &values[first..end];
                factors
                    .iter()
                    .for_each(|&(row, factor)| add_scaled(sums.row_mut(row), factor, values));
            }
            Self::Sparse(values) => {
                let [from, to] = [first, end]
                    .map(|column| values.partition_point(|value| (value.0 as usize) < column));
                for &(row, factor) in factors {
                    let sums = sums.row_mut(row);
                    values[from..to]
                        .iter()
                        .for_each(|&(at, x)| sums[at as usize - first] += factor * x);
                }
            }
        }
    }

    /// Writes its values in the `picked` columns over zeros. `places` says where among those each
    /// column is, and for any other names a spare place after them.
    fn pick(&self, picked: &[u32], places: &[u32], out: &mut [f32]) {
        match self {
            Self::Dense(values) => {
                out.iter_mut().zip(picked).for_each(|(out, &at)| *out = values[at as usize])
            }
            Self::Sparse(values) => {
                values.iter().for_each(|&(at, x)| out[places[at as usize] as usize] = x)
            }
        }
    }
}

/// A kernel on the training rows. What it keeps changes no value, and solvers can share it.
pub(super) struct Gram {
    pub(super) kernel: Kernel,
    pub(super) placement: Placement,
    /// Absent if whole rows are not worth having.
    columns: Option<Columns>,
    rows: Vec<OnceLock<KernelRow>>,
    /// The bytes that more rows may take.
    room: AtomicUsize,
}

impl Gram {
    pub(super) fn new(kernel: Kernel, placement: Placement, cache_bytes: usize) -> Self {
        let (count, sizes) = (placement.rows(), placement.chart_sizes());
        let terms: f64 = sizes.iter().map(|&size| (size as f64 / count as f64).powi(2)).sum();
        // A linear kernel's terms add up before they meet the rows.
        let work =
            terms * (placement.axes() + TERM_WORK) as f64 * f64::from(kernel.local == Local::Rbf);
        let has_rows = match count {
            ..=FEW_ROWS => true,
            _ if count <= MANY_ROWS => work >= DEAR_WORK,
            _ => work >= 2.0 * DEAR_WORK && sizes.len() == 1,
        };
        let columns =
            has_rows.then(|| kernel.columns((&placement, &(0..count as u32).collect::<Vec<_>>())));
        let rows = vec![OnceLock::new(); if has_rows { count } else { 0 }];
        // The cache only saves time, so it takes no more than half of what is free.
        let mut room = cache_bytes;
        while check_memory(2.0 * (room as f64).min(4.0 * rows.len() as f64 * count as f64)).is_err()
        {
            room /= 2;
        }
        Self { kernel, placement, columns, rows, room: room.into() }
    }

    pub(super) fn has_rows(&self) -> bool {
        self.columns.is_some()
    }

    /// These rows of the matrix, if it [has rows](Self::has_rows).
    pub(super) fn rows(&self, rows: &[u32]) -> Vec<Cow<'_, KernelRow>> {
        let Some(columns) = &self.columns else { return Vec::new() };
        let (placement, count) = (&self.placement, self.placement.rows());
        let mut found: Vec<_> =
            rows.iter().map(|&row| self.rows[row as usize].get().map(Cow::Borrowed)).collect();
        let mut absent: Vec<_> =
            rows.iter().zip(&mut found).filter(|(_, slot)| slot.is_none()).collect();
        // Neighbours share their charts' products.
        absent.sort_by_key(|&(&row, _)| placement.0.charts[(row as usize, 0)]);
        absent.par_chunks_mut(TASK_ROWS).for_each(|absent| {
            let rows: Vec<u32> = absent.iter().map(|&(&row, _)| row).collect();
            let mut values = vec![0.0; rows.len() * count];
            self.kernel.add_rows(&mut values, (placement, &rows), columns);
            for ((row, slot), values) in absent.iter_mut().zip(values.chunks(count)) {
                **slot = Some(self.keep(**row, KernelRow::new(values)));
            }
        });
        found.into_iter().flatten().collect()
    }

    fn keep(&self, row: u32, values: KernelRow) -> Cow<'_, KernelRow> {
        let take = |room: usize| room.checked_sub(values.bytes());
        match self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            Ok(_) => {
                let kept = &self.rows[row as usize];
                // Another fold may have found it meanwhile.
                if let Err(twin) = kept.set(values) {
                    self.room.fetch_add(twin.bytes(), Ordering::Relaxed);
                }
                Cow::Borrowed(kept.wait())
            }
            Err(_) => Cow::Owned(values),
        }
    }

    /// The kernel among `rows`. There may be a spare column.
    pub(super) fn among(&self, rows: &[u32]) -> Matrix<f32> {
        let count = self.placement.rows();
        let is_full = self.room.load(Ordering::Relaxed) < size_of::<f32>() * count * rows.len();
        if !self.has_rows() || is_full {
            return self.kernel.matrix((&self.placement, rows), (&self.placement, rows));
        }
        let (whole, mut places) = (self.rows(rows), vec![rows.len() as u32; count]);
        (0..).zip(rows).for_each(|(place, &row)| places[row as usize] = place);
        Matrix::par_from_rows(rows.len(), rows.len() + 1, |at, out| {
            whole[at].pick(rows, &places, out)
        })
    }
}
