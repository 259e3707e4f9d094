//! The nearest candidates seen so far.

use atlas_linalg::vector::for_each_within;
use rayon::prelude::*;

/// Up to `capacity` candidates, sorted by squared distance and then by row.
#[derive(Clone, Debug)]
pub(crate) struct Best {
    keys: Vec<u64>,
}

const VACANT: u64 = (f32::INFINITY.to_bits() as u64) << 32 | u32::MAX as u64;

/// The bits of a non-negative float sort as it does, so one integer holds distance and row.
#[inline]
fn key(distance: f32, row: u32) -> u64 {
    u64::from((if distance > 0.0 { distance } else { 0.0 }).to_bits()) << 32 | u64::from(row)
}

fn distance(key: u64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

impl Best {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { keys: vec![VACANT; capacity] }
    }

    /// No candidate farther than this can enter.
    #[inline]
    pub(crate) fn bound(&self) -> f32 {
        self.keys.last().map_or(f32::NEG_INFINITY, |&key| distance(key))
    }

    /// Considers a row that has not been offered before.
    #[inline]
    pub(crate) fn offer(&mut self, distance: f32, row: u32) {
        let key = key(distance, row);
        if self.keys.last().is_some_and(|&worst| key < worst) {
            // An insertion without a branch to mispredict.
            let mut before = 0;
            for slot in &mut self.keys {
                (*slot, before) = (before.max(key).min(*slot), *slot);
            }
        }
    }

    /// The candidates' rows, nearest first.
    pub(crate) fn rows(&self) -> impl Iterator<Item = u32> {
        self.keys.iter().take_while(|&&key| key != VACANT).map(|&key| key as u32)
    }
}

/// Offers each row to those on its own list. An approximate search seldom misses a pair both ways.
pub(crate) fn made_mutual(mut lists: Vec<Best>) -> Vec<Best> {
    let missed_by_others = |row: usize| {
        let (list, row, lists) = (&lists[row], row as u32, &lists);
        let found = list.keys.iter().zip(list.rows()).map(|(&key, other)| (distance(key), other));
        let is_missed = move |&(distance, other): &(f32, u32)| {
            let theirs = &lists[other as usize];
            distance < theirs.bound() && theirs.rows().all(|listed| listed != row)
        };
        found.filter(is_missed).map(move |(distance, other)| (other, distance, row))
    };
    let missed: Vec<_> = (0..lists.len()).into_par_iter().flat_map_iter(missed_by_others).collect();
    for (other, distance, row) in missed {
        lists[other as usize].offer(distance, row);
    }
    lists
}

/// Like [`Best`], for long lists: candidates pile up in no order, and are thinned now and then.
#[derive(Clone, Debug)]
pub(crate) struct Pile {
    keys: Vec<u64>,
    capacity: usize,
    bound: f32,
}

impl Pile {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { keys: Vec::new(), capacity, bound: f32::INFINITY }
    }

    /// Considers `row(i)` at the halved squared distance `own + half_norms[i] - products[i]`.
    pub(crate) fn offer_all(
        &mut self,
        own: f32,
        half_norms: &[f32],
        products: &[f32],
        row: impl Fn(usize) -> u32,
    ) {
        for_each_within(half_norms, products, self.bound - own, |at, score| {
            self.keys.push(key(score + own, row(at)));
            if self.keys.len() >= 2 * self.capacity {
                self.thin();
            }
            self.bound - own
        });
        if self.bound == f32::INFINITY {
            self.thin();
        }
    }

    fn thin(&mut self) {
        if self.keys.len() > self.capacity {
            self.bound = distance(*self.keys.select_nth_unstable(self.capacity - 1).1);
            self.keys.truncate(self.capacity);
        }
    }

    /// The best rows, nearest first.
    pub(crate) fn into_rows(mut self) -> Vec<u32> {
        self.thin();
        self.keys.sort_unstable();
        self.keys.iter().map(|&key| key as u32).collect()
    }
}
