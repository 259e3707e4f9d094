//! Laying out one connected piece: several drafts are tried, and the soundest is kept.

use atlas_linalg::spaced_indices;
use rayon::prelude::*;

use super::growth::{Closing, Draft, drafts};
use super::relaxation::relax;
use super::stress::spread_centres;
use crate::joints::{Frame, REAL_SEAM};
use crate::small::Square;

/// A short circuit that is trusted leads the growth astray, so several levels of trust are tried.
const TRUST_SHARES: [f64; 4] = [0.1, 0.3, 0.6, 1.0];
const CENTRES: usize = 3;
const CENTRES_IF_CUT: usize = 6;
/// Large atlases get fewer drafts, so that those hold about this many charts in all.
const DRAFTED_CHARTS: usize = 2000;
/// The charts that are checked for overlap.
const AUDITED_CHARTS: usize = 400;
/// What counts against a layout, beside its distortion: each share of it that overlaps, each share
/// of the seams that is cut, and being cut at all.
const OVERLAP_PENALTY: f64 = 20.0;
const CUT_PENALTY: f64 = 2.0;
const OPENING_PENALTY: f64 = 0.4;

pub(super) fn lay_out(frame: &Frame) -> Option<Draft> {
    let tried: Vec<Draft> = TRUST_SHARES
        .into_par_iter()
        .flat_map(|share| drafts(frame, share, Closing::ByPlace, CENTRES))
        .collect();
    let plain = relax(
        frame,
        tried.into_iter().min_by_key(|draft| draft.disagreement(frame).to_bits())?,
        None,
    );
    if cut_joints(frame, &plain).next().is_none() {
        return Some(plain);
    }
    let judge = |draft: Draft| (demerit(frame, &draft), draft);
    let mut judged = vec![judge(plain)];
    for closing in [Closing::ByPlace, Closing::ByAdjacency] {
        let drafts = drafts(
            frame,
            REAL_SEAM,
            closing,
            (DRAFTED_CHARTS / frame.patches.len()).clamp(2, CENTRES_IF_CUT),
        )
        .into_par_iter();
        let relaxed: Vec<_> = drafts.map(|draft| judge(relax(frame, draft, None))).collect();

        let overlapping = relaxed.par_iter().filter(|(_, draft)| overlap(frame, draft) > 0.0);
        judged.par_extend(overlapping.map(|(_, draft)| {
            judge(relax(frame, draft.clone(), Some(&spread_centres(frame, draft))))
        }));
        judged.extend(relaxed);
    }
    judged.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, draft)| draft)
}

/// The joints that are open, short circuits apart.
pub(super) fn cut_joints(frame: &Frame, draft: &Draft) -> impl Iterator<Item = usize> {
    let is_real = frame.trusted(REAL_SEAM);
    (0..frame.joints.len()).filter(move |&index| is_real[index] && !draft.is_closed[index])
}

fn demerit(frame: &Frame, draft: &Draft) -> f64 {
    let total: f64 = frame.joints.iter().map(|joint| joint.weight).sum();
    let cut = cut_joints(frame, draft).map(|index| frame.joints[index].weight).sum::<f64>() / total;
    let opening = if cut > 0.0 { OPENING_PENALTY } else { 0.0 };
    squared_distortion(frame, draft, frame.dim).sqrt()
        + OVERLAP_PENALTY * overlap(frame, draft)
        + CUT_PENALTY * cut
        + opening
}

/// The share of the points whose chart's centre lies on a chart that it does not touch.
fn overlap(frame: &Frame, draft: &Draft) -> f64 {
    let whiten = |chart: usize| {
        let spread = draft.poses[chart].spread(&frame.patches[chart], frame.dim);
        spread
            .decompose(frame.dim)
            .with_values(|_, variance| variance.max(f64::MIN_POSITIVE).recip())
    };
    let precisions = Vec::from_fn(frame.patches.len(), whiten);
    let is_covered = |&chart: &usize| {
        let touches = |other: usize| {
            frame.joints_of[chart].iter().any(|&index| frame.joints[index].charts.contains(&other))
        };
        (0..frame.patches.len()).any(|other| {
            let offset = draft.poses[chart].offset - draft.poses[other].offset;
            offset.dot(precisions[other] * offset) < frame.dim as f64 + 1.0 && !touches(other)
        })
    };
    let points = |chart: usize| frame.patches[chart].points;
    let audited =
        spaced_indices(precisions.len(), AUDITED_CHARTS).into_iter().map(|chart| chart as usize);
    weighted_mean(audited.map(|chart| (f64::from(is_covered(&chart)), points(chart))))
}

/// The mean square of the charts' stretch, plus that of the gaps left at closed seams.
pub(super) fn squared_distortion(frame: &Frame, draft: &Draft, components: usize) -> f64 {
    let dim = frame.dim;
    let stretches = draft.poses.iter().zip(&frame.patches).map(|(pose, patch)| {
        let values = (Square::identity(components) * pose.linear).decompose(dim).values;
        (
            values.0[..dim].iter().map(|value| (value - 1.0).powi(2)).sum::<f64>() / dim as f64,
            patch.points,
        )
    });
    let closed = frame.joints.iter().zip(&draft.is_closed).filter(|(_, is_closed)| **is_closed);
    let gaps = closed.map(|(joint, _)| {
        (draft.strain(frame, joint).min(super::pose::TEAR).powi(2), joint.weight)
    });
    weighted_mean(stretches) + weighted_mean(gaps)
}

pub(super) fn weighted_mean(terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) = terms
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / f64::max(total, f64::MIN_POSITIVE)
}
