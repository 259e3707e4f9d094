//! What each column's values are like: their units, and the limits that they keep to.

use atlas_linalg::{Matrix, Points, Scaling, column_quantiles};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{FitError, QueryError};

/// Rows that the spread of a column is judged from.
const SPREAD_ROWS: usize = 1500;
/// Columns are taken to be in different units if the widest has this many times the spread of the
/// one at the lower quartile.
const UNIT_RATIO: f64 = 15.0;
/// Squares of larger values, summed, could overflow `f64`.
const LARGEST_VALUE: f64 = 1e100;
const WIDEST_RANGE: f64 = 1e14;
const LEAST_EXTENT: f64 = 1e-100;
const FEWEST_PIXELS: usize = 64;
/// An extreme value is a hard limit if at least this share of the rows, and this many, have it.
const LIMIT_SHARE: f64 = 0.01;
const LIMIT_ROWS: usize = 5;

/// The values that a column can take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Domain {
    /// This whole number or the next, as in 0/1.
    Binary(f64),
    Between(f64, f64),
}

/// Moves each cell to the nearest value that its column can take.
pub(crate) fn confine(domains: &[Domain], mut points: Matrix<f64>) -> Matrix<f64> {
    let cells = points.values_mut().iter_mut().zip(domains.iter().cycle());
    cells.for_each(|(cell, domain)| *cell = domain.nearest(*cell));
    points
}

/// The rows, with the gaps in them filled from what `expect` gives for the rows that have some.
pub(crate) fn fill_in(
    domains: &[Domain],
    rows: impl Points,
    expect: impl FnOnce(&[u32]) -> Result<Matrix<f64>, QueryError>,
) -> Result<Matrix<f64>, QueryError> {
    let mut filled = rows.gather(&(0..rows.shape().0 as u32).collect::<Vec<_>>());
    let has_gap = |&row: &u32| filled.row(row as usize).iter().any(|x| x.is_nan());
    let gapped: Vec<u32> = (0..filled.rows() as u32).filter(has_gap).collect();
    for (&row, expected) in gapped.iter().zip(confine(domains, expect(&gapped)?).iter_rows()) {
        let cells = filled.row_mut(row as usize).iter_mut().zip(expected);
        cells.filter(|(cell, _)| cell.is_nan()).for_each(|(cell, &x)| *cell = x);
    }
    Ok(filled)
}

impl Domain {
    fn nearest(self, value: f64) -> f64 {
        match self {
            Self::Binary(low) => low + f64::from(value >= low + 0.5),
            Self::Between(low, high) => value.max(low).min(high),
        }
    }
}

/// The extremes of one column, and how often each occurs.
#[derive(Clone, Copy)]
struct Tally {
    low: f64,
    high: f64,
    given: usize,
    at_low: usize,
    at_high: usize,
}

/// A look at every column of the training data.
pub(crate) struct Survey {
    tallies: Vec<Tally>,
    /// A robust standard deviation; zero for a constant column.
    spreads: Vec<f64>,
    /// The quartiles of each column.
    quartiles: Vec<[f64; 2]>,
    medians: Vec<Option<f64>>,
    pub(crate) missing_cells: usize,
}

impl Survey {
    pub(crate) fn new(points: &impl Points) -> Result<Self, FitError> {
        let (rows, columns) = points.shape();
        let (lows, highs) = points.extremes();
        let is_bad = |x: f64| x.abs() > LARGEST_VALUE;
        if lows.iter().chain(&highs).any(|&x| is_bad(x))
            && let Some((row, column, value)) = points.find(is_bad)
        {
            return Err(FitError::BadValue { row, column, value });
        }
        let count = |(mut counts, mut cells): ([Vec<u32>; 3], Vec<f64>), row| {
            points.read_row(row, &mut cells);
            let [given, at_low, at_high] = &mut counts;
            given.iter_mut().zip(&cells).for_each(|(count, x)| *count += u32::from(!x.is_nan()));
            for (counts, limits) in [(at_low, &lows), (at_high, &highs)] {
                counts
                    .iter_mut()
                    .zip(&cells)
                    .zip(limits)
                    .for_each(|((count, x), limit)| *count += u32::from(x == limit));
            }
            (counts, cells)
        };
        let zeros = || [(); 3].map(|()| vec![0_u32; columns]);
        let [mut given, mut at_low, mut at_high] = (0..rows)
            .into_par_iter()
            .filter(|&row| points.sparse_row(row).is_none())
            .fold(|| (zeros(), vec![0.0; columns]), count)
            .map(|(counts, _)| counts)
            .reduce(zeros, |mut all, part| {
                all.iter_mut()
                    .flatten()
                    .zip(part.iter().flatten())
                    .for_each(|(all, part)| *all += part);
                all
            });
        let mut add = |at: usize, x: f64, times: u32| {
            given[at] += times * u32::from(!x.is_nan());
            at_low[at] += times * u32::from(x == lows[at]);
            at_high[at] += times * u32::from(x == highs[at]);
        };
        let unstored = points.visit_stored(&mut |at, x| add(at, x, 1));
        unstored.into_iter().enumerate().for_each(|(at, zeros)| add(at, 0.0, zeros as u32));
        if let Some(column) = given.iter().position(|&given| given == 0) {
            return Err(FitError::EmptyColumn { column });
        }
        let tally = |at: usize| {
            let [given, at_low, at_high] =
                [&given, &at_low, &at_high].map(|counts| counts[at] as usize);
            Tally { low: lows[at], high: highs[at], given, at_low, at_high }
        };
        let tallies = Vec::from_fn(columns, tally);

        let probed = points.spaced_rows(SPREAD_ROWS);
        let quantiles = column_quantiles(probed.view(), [0.02, 0.25, 0.5, 0.75, 0.98]);
        let spread = |(found, tally): (&Option<[f64; 5]>, &Tally)| {
            let [low, lower, _, upper, high] = found.unwrap_or_default();
            // These quantiles of a normal distribution lie about four deviations apart.
            (0.25 * if high > low { high - low } else { tally.high - tally.low }, [lower, upper])
        };
        let (spreads, quartiles) = quantiles.iter().zip(&tallies).map(spread).unzip();
        let medians = quantiles.into_iter().map(|found| Some(found?[2])).collect();
        let missing_cells = tallies.iter().map(|tally| rows - tally.given).sum();
        Ok(Self { tallies, spreads, quartiles, medians, missing_cells })
    }

    /// With `standardised`, all columns count alike.
    pub(crate) fn scaling(&self, standardised: bool) -> Scaling {
        let unit = |&spread: &f64| if standardised && spread > 1e-200 { spread } else { 1.0 };
        let (lows, highs): (Vec<f64>, Vec<f64>) =
            self.tallies.iter().map(|tally| (tally.low, tally.high)).unzip();
        Scaling::from_summary(
            &self.medians,
            (&lows, &highs),
            self.spreads.iter().map(unit).collect(),
        )
    }

    pub(crate) fn domains(&self) -> Vec<Domain> {
        let domain = |tally: &Tally| {
            let is_limit = |count: usize| {
                count >= LIMIT_ROWS && count as f64 >= LIMIT_SHARE * tally.given as f64
            };
            if tally.low.fract() == 0.0
                && tally.high == tally.low + 1.0
                && tally.at_low + tally.at_high == tally.given
            {
                return Domain::Binary(tally.low);
            }
            let floor = if tally.low >= 0.0 { 0.0 } else { f64::MIN };
            let low = if is_limit(tally.at_low) { tally.low } else { floor };
            Domain::Between(low, if is_limit(tally.at_high) { tally.high } else { f64::MAX })
        };
        self.tallies.iter().map(domain).collect()
    }

    /// Refuses data whose ordinary variation would be lost in `f32` beside its farthest cell, or
    /// whose squares would be lost in `f64`.
    pub(crate) fn check_precision(
        &self,
        points: &impl Points,
        scaling: &Scaling,
    ) -> Result<(), FitError> {
        if scaling.extent() < LEAST_EXTENT {
            return Err(FitError::TooSmall { extent: scaling.extent() });
        }
        let columns = || self.quartiles.iter().zip(&self.tallies).zip(scaling.units());
        let ordinary =
            columns().map(|(([lower, upper], _), unit)| (upper - lower) / unit).fold(0.0, f64::max);
        for (([lower, _], tally), unit) in columns().filter(|_| ordinary > 0.0) {
            let is_lost = |value: &f64| (value - lower).abs() / unit > WIDEST_RANGE * ordinary;
            if let Some(far) = [tally.low, tally.high].into_iter().find(is_lost)
                && let Some((row, column, value)) = points.find(|x| x == far)
            {
                return Err(FitError::FarValue { row, column, value });
            }
        }
        Ok(())
    }

    /// Whether a few columns would drown the rest.
    pub(crate) fn has_mixed_units(&self) -> bool {
        let mut spreads: Vec<f64> =
            self.spreads.iter().copied().filter(|&spread| spread > 0.0).collect();
        spreads.sort_by(f64::total_cmp);
        let Some(&widest) = spreads.last() else { return false };
        widest > UNIT_RATIO * spreads[(spreads.len() - 1) / 4] && !self.looks_like_pixels(widest)
    }

    /// Pixels near the border vary little, but most run over the same range. Or, on a plain
    /// background, many reach the same ceiling and the others fade out from it by degrees.
    fn looks_like_pixels(&self, widest_spread: f64) -> bool {
        let ranges: Vec<f64> = self
            .tallies
            .iter()
            .map(|tally| tally.high - tally.low)
            .filter(|&range| range > 0.0)
            .collect();
        let share = |low: f64, high: f64| {
            ranges.iter().filter(|&&range| (low..=high).contains(&range)).count() as f64
                / ranges.len() as f64
        };
        let full = ranges.iter().copied().fold(0.0, f64::max);
        let fades_out = share(0.85 * full, full) >= 0.08 && share(0.05 * full, 0.6 * full) >= 0.04;
        share(2.0 * widest_spread, full) >= 0.6 || (ranges.len() >= FEWEST_PIXELS && fades_out)
    }
}
