//! Order statistics.

use rayon::prelude::*;

use crate::MatrixView;

/// Columns gathered at a time: one cache line of each row.
const BAND: usize = 8;

fn rank(count: usize, share: f64) -> Option<usize> {
    Some((count.checked_sub(1)? as f64 * share).round() as usize)
}

/// The value that a `share` of `values` lies below, or `None` if there are none. Reorders them.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    Some(*values.select_nth_unstable_by(rank(values.len(), share)?, f64::total_cmp).1)
}

/// Each column's [`quantile`] at each of these rising `shares`, NaN apart.
pub fn column_quantiles<const N: usize>(
    rows: MatrixView<'_, f64>,
    shares: [f64; N],
) -> Vec<Option<[f64; N]>> {
    let of_band = |first: usize| {
        let width = BAND.min(rows.columns() - first);
        let mut columns = Vec::from_fn(width, |_| Vec::with_capacity(rows.rows()));
        for row in rows.iter_rows() {
            let cells = columns.iter_mut().zip(&row[first..]).filter(|(_, x)| !x.is_nan());
            cells.for_each(|(keys, x)| keys.push(flip(x.to_bits() as i64)));
        }
        columns.into_iter().map(move |mut keys| {
            let count = keys.len();
            let ranks = (count > 0).then(|| shares.map(|share| rank(count, share).unwrap_or(0)))?;
            put_in_place(&mut keys, 0, &ranks);
            Some(ranks.map(|rank| f64::from_bits(flip(keys[rank]) as u64)))
        })
    };
    (0..rows.columns()).into_par_iter().step_by(BAND).flat_map_iter(of_band).collect()
}

/// Between a float's bits and an integer that sorts as it does.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// Gives these rising `ranks` their sorted values. The first of `keys` has the rank `first`.
fn put_in_place(keys: &mut [i64], first: usize, ranks: &[usize]) {
    if let Some(&middle) = ranks.get(ranks.len() / 2) {
        let (below, _, above) = keys.select_nth_unstable(middle - first);
        put_in_place(below, first, &ranks[..ranks.partition_point(|&rank| rank < middle)]);
        put_in_place(above, middle + 1, &ranks[ranks.partition_point(|&rank| rank <= middle)..]);
    }
}
