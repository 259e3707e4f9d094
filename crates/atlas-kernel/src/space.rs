//! The working coordinates that a classifier lives in.

use std::sync::Arc;

use atlas_core::{Atlas, QueryError, to_working};
use atlas_linalg::vector::fingerprint;
use atlas_linalg::{Matrix, MatrixView, Points, Scaling};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Space {
    Atlas(Arc<Atlas>),
    /// For the plain kernels, which need no atlas and so cannot fill gaps.
    Plain(Scaling),
}

impl Space {
    pub(crate) fn atlas(&self) -> Option<&Arc<Atlas>> {
        match self {
            Self::Atlas(atlas) => Some(atlas),
            Self::Plain(_) => None,
        }
    }

    pub(crate) fn scaling(&self) -> &Scaling {
        match self {
            Self::Atlas(atlas) => atlas.scaling(),
            Self::Plain(scaling) => scaling,
        }
    }

    /// The rows in working coordinates, with their gaps.
    pub(crate) fn enter(&self, rows: impl Points) -> Result<Matrix<f32>, QueryError> {
        let working = to_working(self.scaling(), rows)?;
        match self
            .atlas()
            .is_none()
            .then(|| working.view().find_beyond(f32::INFINITY, true))
            .flatten()
        {
            Some((row, column)) => Err(QueryError::Gap { row, column }),
            None => Ok(working),
        }
    }

    pub(crate) fn fill_gaps(&self, working: Matrix<f32>) -> Matrix<f32> {
        match self {
            Self::Atlas(atlas) => atlas.fill_gaps(working),
            Self::Plain(_) => working,
        }
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        self.atlas().map_or_else(|| self.scaling().is_well_formed(), |atlas| atlas.is_well_formed())
    }
}

/// A number for each training row, found again by the row's content. A classifier thereby gives its
/// training rows what the whole set told of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KnownRows(Vec<(u64, u32)>);

impl KnownRows {
    /// Equal rows keep the least of their values.
    pub(crate) fn new(rows: MatrixView<'_, f32>, value: impl Fn(usize) -> u32 + Sync) -> Self {
        let entry = |row: usize| (fingerprint(rows.row(row)), value(row));
        let mut entries: Vec<(u64, u32)> = (0..rows.rows()).into_par_iter().map(entry).collect();
        entries.par_sort_unstable();
        entries.dedup_by_key(|entry| entry.0);
        Self(entries)
    }

    pub(crate) fn find(&self, rows: MatrixView<'_, f32>) -> Vec<Option<u32>> {
        let find = |row: usize| {
            let found = self.0.binary_search_by_key(&fingerprint(rows.row(row)), |entry| entry.0);
            found.ok().map(|at| self.0[at].1)
        };
        (0..rows.rows()).into_par_iter().with_min_len(64).map(find).collect()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.0.iter_mut().map(|entry| &mut entry.1)
    }

    pub(crate) fn are_below(&self, limit: usize) -> bool {
        self.0.iter().all(|entry| (entry.1 as usize) < limit)
    }
}

/// The positions of the `None`s.
pub(crate) fn unknown<T>(values: &[Option<T>]) -> Vec<u32> {
    (0..).zip(values).filter(|(_, value)| value.is_none()).map(|(at, _)| at).collect()
}
