//! Asking for scattered rows before they are needed, which nearly halves the wait for each.

use crate::MatrixView;

const LINE_BYTES: usize = 64;
/// A matrix below this size is in the cache already.
const CACHED_BYTES: usize = 1 << 21;
/// Rows are asked for this many bytes ahead, within a limit on their number.
const BYTES_AHEAD: usize = 2048;
const MOST_ROWS_AHEAD: usize = 8;

/// Starts to move `values` into the processor's second cache.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V1::try_new() {
        for line in values.chunks(LINE_BYTES.div_ceil(size_of::<T>().max(1))) {
            simd.sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line.as_ptr().cast());
        }
    }
    _ = (values, LINE_BYTES);
}

impl<'a, T: Copy> MatrixView<'a, T> {
    pub(crate) fn exceeds_cache(self) -> bool {
        size_of_val(self.values()) > CACHED_BYTES
    }

    /// The given rows, in that order.
    #[inline(always)]
    pub fn pick(self, rows: &[u32]) -> impl ExactSizeIterator<Item = &'a [T]> {
        let row_bytes = (self.columns() * size_of::<T>()).max(1);
        let ahead = (BYTES_AHEAD / row_bytes).clamp(1, MOST_ROWS_AHEAD);
        let upcoming = rows.get(ahead..).filter(|_| self.exceeds_cache()).unwrap_or_default();
        rows.iter().enumerate().map(
            #[inline(always)]
            move |(at, &row)| {
                if let Some(&next) = upcoming.get(at) {
                    prefetch(self.row(next as usize));
                }
                self.row(row as usize)
            },
        )
    }
}
