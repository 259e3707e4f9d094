//! Loops over `f32` vectors, with the instruction set chosen at run time.
//!
//! Sums run in a fixed number of lanes, so a result does not depend on where the data lies.

pub(crate) const LANES: usize = 16;

/// From place n on, a mask of the last n lanes.
static NEW_LANES: [u32; 2 * LANES] = {
    let mut masks = [0; 2 * LANES];
    masks.split_at_mut(LANES).1.copy_from_slice(&[u32::MAX; LANES]);
    masks
};

#[inline(always)]
fn total(lanes: [f32; LANES]) -> f32 {
    // Opaque, or the compiler splits the loop that led here into the narrow vectors of this sum.
    let lanes = std::hint::black_box(lanes);
    let half: [f32; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let quarter: [f32; 4] = std::array::from_fn(|lane| half[lane] + half[lane + 4]);
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    debug_assert_eq!(a.len(), b.len());
    if a.len() < LANES {
        return a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum();
    }
    vectorised(
        a.len(),
        #[inline(always)]
        || {
            let add = |sums: [f32; LANES], a: &[f32; LANES], b: &[f32; LANES]| -> [f32; LANES] {
                std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]))
            };
            let ((a_chunks, rest), b_chunks) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>().0);
            let (a_pairs, b_pairs) = (a_chunks.as_chunks::<2>(), b_chunks.as_chunks::<2>());
            // Two sums, so that neither waits for its last addition.
            let (mut even, mut odd) = ([0.0; LANES], [0.0; LANES]);
            for (a, b) in a_pairs.0.iter().zip(b_pairs.0) {
                (even, odd) = (add(even, &a[0], &b[0]), add(odd, &a[1], &b[1]));
            }
            if let ([a], [b]) = (a_pairs.1, b_pairs.1) {
                even = add(even, a, b);
            }
            // The last whole vector holds the rest, beside some values that are counted already.
            if let (Some(a), Some(b)) = (a.last_chunk::<LANES>(), b.last_chunk::<LANES>()) {
                let is_new = &NEW_LANES[rest.len()..][..LANES];
                let fresh = |lane: usize| term(a[lane], b[lane]).to_bits() & is_new[lane];
                odd = std::array::from_fn(|lane| odd[lane] + f32::from_bits(fresh(lane)));
            }
            total(std::array::from_fn(|lane| even[lane] + odd[lane]))
        },
    )
}

/// The dot product.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The squared Euclidean length.
#[inline]
pub fn squared_norm(a: &[f32]) -> f32 {
    dot(a, a)
}

/// The squared Euclidean distance.
#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// The squared distance over the cells that are not NaN.
#[inline]
pub fn squared_distance_over(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| if (a - b).is_nan() { 0.0 } else { (a - b) * (a - b) })
}

/// Runs a loop over `length` values in vector instructions, if it is long enough to gain.
#[inline(always)]
pub fn vectorised<R>(length: usize, body: impl FnOnce() -> R) -> R {
    if length < LANES { body() } else { pulp::Arch::new().dispatch(body) }
}

/// Adds `factor * source` to `target`.
#[inline]
pub fn add_scaled(target: &mut [f32], factor: f32, source: &[f32]) {
    vectorised(
        target.len(),
        #[inline(always)]
        || target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source),
    );
}

/// Writes `factor * (a - b)` to `target`.
#[inline]
pub fn scaled_difference(target: &mut [f32], factor: f32, a: &[f32], b: &[f32]) {
    vectorised(
        target.len(),
        #[inline(always)]
        || target.iter_mut().zip(a).zip(b).for_each(|((target, a), b)| *target = factor * (a - b)),
    );
}

/// Replaces each x by exp(min(x, 0)), to within 3e-7 of itself. Below e⁻⁶⁰ that is zero, so that no
/// later product is subnormal and slow.
pub fn decay(values: &mut [f32]) {
    use std::f32::consts::LOG2_E;
    // Adding this leaves the nearest integer in the low bits of the sum.
    const ROUNDER: f32 = (3 << 22) as f32;
    const LN_2: (f32, f32) = (0.693_359_4, -2.121_944_4e-4);
    vectorised(
        values.len(),
        #[inline(always)]
        || {
            for value in values.iter_mut() {
                let x = if *value < 0.0 { *value } else { 0.0 };
                let rounded = x * LOG2_E + ROUNDER;
                let twos = rounded - ROUNDER;
                let rest = x - twos * LN_2.0 - twos * LN_2.1;
                let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
                let series = terms.iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
                let bits = f32::to_bits(series).wrapping_add(rounded.to_bits() << 23);
                *value = if x < -60.0 { 0.0 } else { f32::from_bits(bits) };
            }
        },
    );
}

/// A hash by which equal vectors are known. It is the same in every release.
pub fn fingerprint(values: &[f32]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(values))
}

/// Calls `visit(i, score)` for each `score = offsets[i] - products[i]` that is at most `bound`.
/// `visit` returns the bound from there on; a few scores just above a new bound may still come.
#[inline]
pub fn for_each_within(
    offsets: &[f32],
    products: &[f32],
    mut bound: f32,
    mut visit: impl FnMut(usize, f32) -> f32,
) {
    vectorised(
        offsets.len(),
        #[inline(always)]
        || {
            let (offset_chunks, _) = offsets.as_chunks::<LANES>();
            let (product_chunks, _) = products.as_chunks::<LANES>();
            for (chunk, (offsets, products)) in offset_chunks.iter().zip(product_chunks).enumerate()
            {
                let mut hits = 0_u16;
                for lane in 0..LANES {
                    hits |= u16::from(offsets[lane] - products[lane] <= bound) << lane;
                }
                while hits != 0 {
                    let lane = hits.trailing_zeros() as usize;
                    hits &= hits - 1;
                    bound = visit(chunk * LANES + lane, offsets[lane] - products[lane]);
                }
            }
            for index in offset_chunks.len() * LANES..offsets.len() {
                let score = offsets[index] - products[index];
                if score <= bound {
                    bound = visit(index, score);
                }
            }
        },
    );
}
