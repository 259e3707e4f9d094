//! Bringing the frames of all recordings to one place, heading and size.

use atlas_linalg::Matrix;
use glam::DVec3;

use crate::camera::{wrapped, yaw};
use crate::comparison::turn_evidence;
use crate::smoothing::running_sums;
use crate::{Joints, Motion, Note};

const ROUNDS: usize = 3;
/// A body twists with each step, so its heading is taken over about a whole stride.
const HEADING_SECONDS: f64 = 1.2;
/// A body whose heading stays within this many degrees goes straight.
const STRAIGHT: f64 = 15.0;
pub(crate) const USUAL_RATE: f64 = 120.0;
/// A walk shows which way is forward once it covers this many centimetres.
const CLEAR_TRAVEL: f64 = 50.0;

/// Two people's mean poses differ by less than this share of their size.
const UNLIKE: f64 = 0.5;

pub(super) type Pose = Vec<[f64; 3]>;

/// The mean place of each joint, centred.
pub(super) fn mean_pose<'a>(motions: impl IntoIterator<Item = &'a Motion>, joints: usize) -> Pose {
    let mut sums = vec![(DVec3::ZERO, 0.0); joints];
    for motion in motions {
        let places = motion.values.values().as_chunks::<3>().0.iter().enumerate();
        for (at, &place) in places.filter(|(_, place)| !place[0].is_nan()) {
            sums[at % joints] =
                (sums[at % joints].0 + DVec3::from(place), sums[at % joints].1 + 1.0);
        }
    }
    let means: Vec<DVec3> = sums.iter().map(|&(sum, count)| sum / count).collect();
    let seen = means.iter().filter(|mean| !mean.is_nan());
    let centre = seen.clone().sum::<DVec3>() / seen.count() as f64;
    means.iter().map(|&mean| (mean - centre).into()).collect()
}

/// Centres each frame as if its hidden joints were where `template` has them.
fn centred_on(motion: &Motion, template: &Pose) -> Motion {
    let shift = |frame: usize| {
        let gaps = motion
            .frame(frame)
            .iter()
            .zip(template)
            .map(|(&a, &b)| DVec3::from(a) - DVec3::from(b))
            .filter(|gap| !gap.is_nan());
        gaps.clone().sum::<DVec3>() / gaps.count().max(1) as f64
    };
    let shifts = Vec::from_fn(motion.frames(), shift);
    motion.map(|frame, place| (DVec3::from(place) - shifts[frame]).into())
}

/// The turn of each frame that makes it face as `template` does: one for all, unless the body turns.
fn turns(motion: &Motion, template: &Pose) -> Vec<f64> {
    let frames = motion.frames();
    let (along, across): (Vec<f64>, Vec<f64>) = (0..frames)
        .map(|frame| turn_evidence(motion.frame(frame), template))
        .map(|[along, across]| (along, across))
        .collect();
    let overall = across.iter().sum::<f64>().atan2(along.iter().sum()).to_degrees();
    let reach = ((0.5 * HEADING_SECONDS * motion.rate.unwrap_or(USUAL_RATE)) as usize)
        .min((frames - 1) / 2);
    let [along, across] = [along, across].map(|evidence| running_sums(&evidence, reach));
    // At the ends the window stays whole, since half a stride is twisted.
    let turn = |frame: usize| frame.clamp(reach, frames - 1 - reach);
    let turns: Vec<f64> =
        (0..frames).map(turn).map(|at| across[at].atan2(along[at]).to_degrees()).collect();
    if turns.iter().all(|turn| wrapped(turn - overall).abs() < STRAIGHT) {
        vec![overall; frames]
    } else {
        turns
    }
}

fn turned(motion: &Motion, turns: &[f64]) -> Motion {
    let rotations: Vec<_> = turns.iter().map(|&turn| yaw(turn)).collect();
    motion.map(|frame, place| (rotations[frame] * DVec3::from(place)).into())
}

pub(super) fn align(motions: &[Motion], keep_heading: bool, notes: &mut Vec<Note>) -> Vec<Motion> {
    let (joints, mut aligned) =
        (motions[0].joints(), motions.iter().map(Motion::centred).collect::<Vec<_>>());
    // The mean of a recording that turns has no heading, so the start is its first moment.
    let moment = aligned[0]
        .frames()
        .min((HEADING_SECONDS * aligned[0].rate.unwrap_or(USUAL_RATE)) as usize + 1);
    let start = Motion {
        values: aligned[0].values.view().block(0, moment).map(|x| x),
        ..aligned[0].clone()
    };
    let mut template = mean_pose([&start], joints.count());
    let mut total_turns: Vec<Vec<f64>> =
        motions.iter().map(|motion| vec![0.0; motion.frames()]).collect();
    for _ in 0..ROUNDS {
        for (motion, total) in
            aligned.iter_mut().zip(total_turns.iter_mut()).filter(|_| !keep_heading)
        {
            let turns = turns(motion, &template);
            total.iter_mut().zip(&turns).for_each(|(total, turn)| *total += turn);
            *motion = turned(motion, &turns);
        }
        template = mean_pose(&aligned, joints.count());
        aligned.iter_mut().for_each(|motion| *motion = centred_on(motion, &template));
    }
    let means: Vec<Pose> =
        aligned.iter().map(|motion| mean_pose([motion], joints.count())).collect();
    let distance = |a: &Pose, b: &Pose| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| DVec3::from(a).distance_squared(b.into()))
            .filter(|x| !x.is_nan())
            .sum::<f64>()
            .sqrt()
    };
    let size = distance(&means[0], &vec![[0.0; 3]; joints.count()]);
    notes.extend(
        means
            .iter()
            .position(|mean| distance(mean, &means[0]) > UNLIKE * size)
            .map(|at| Note::UnlikeFirst { recording: at + 1 }),
    );
    if keep_heading {
        return aligned;
    }
    let travels: Vec<DVec3> =
        motions.iter().zip(&total_turns).map(|(motion, turns)| travel(motion, turns)).collect();
    let heading_of = |direction: DVec3| direction.x.atan2(direction.z).to_degrees();
    let clear =
        |travel: DVec3| (travel.with_y(0.0).length() > CLEAR_TRAVEL).then_some(heading_of(travel));
    let front =
        front_by_names(joints, &template).map(heading_of).or_else(|| clear(travels.iter().sum()));
    notes.extend(front.is_none().then_some(Note::UnknownFront));
    let is_backwards = front
        .zip(clear(travels.iter().sum()))
        .is_some_and(|(front, way)| wrapped(way - front).abs() > 135.0);
    notes.extend(is_backwards.then_some(Note::Backwards));
    let common =
        front.unwrap_or_else(|| total_turns[0].iter().sum::<f64>() / motions[0].frames() as f64);
    // People stand a little askew, so a walk's own direction is the better heading where they agree.
    let face_forward = |(motion, &travel): (&Motion, &DVec3)| {
        motion.turned(
            -clear(travel)
                .filter(|own| wrapped(own - common).abs() < 2.0 * STRAIGHT)
                .unwrap_or(common),
        )
    };
    aligned.iter().zip(&travels).map(face_forward).collect()
}

fn front_by_names(joints: &Joints, template: &Pose) -> Option<DVec3> {
    let spans: Vec<DVec3> = joints
        .sides()
        .iter()
        .map(|&[left, right]| DVec3::from(template[left]) - DVec3::from(template[right]))
        .collect();
    let leftwards: DVec3 = spans.iter().sum();
    let agree =
        leftwards.with_y(0.0).length() > 0.7 * spans.iter().map(|span| span.length()).sum::<f64>();
    (spans.len() >= 2 && agree).then(|| leftwards.cross(DVec3::Y))
}

/// The way that a body has come, in its own frame.
fn travel(motion: &Motion, turns: &[f64]) -> DVec3 {
    let step = |frame: usize| {
        let steps = motion
            .frame(frame)
            .iter()
            .zip(motion.frame(frame - 1))
            .map(|(&now, &before)| DVec3::from(now) - DVec3::from(before));
        let steps = steps.filter(|step| !step.is_nan());
        yaw(turns[frame]) * steps.clone().sum::<DVec3>() / steps.count().max(1) as f64
    };
    (1..motion.frames()).map(step).sum()
}

/// The frames of all motions, each motion scaled to the size of their mean.
pub(super) fn at_one_size(motions: &[Motion]) -> Matrix<f64> {
    let joints = motions[0].joints.count();
    let (template, mut all) = (mean_pose(motions, joints), Matrix::zeros(0, 3 * joints));
    for motion in motions {
        let own = mean_pose([motion], joints);
        let squares = own
            .iter()
            .zip(&template)
            .filter(|(own, _)| !own[0].is_nan())
            .map(|(own, common)| (own[1].powi(2), common[1].powi(2)));
        let (own, common) = squares.fold((0.0, 0.0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
        // A far lower figure is sitting or lying, not small.
        let factor = Some((common / own).sqrt())
            .filter(|factor| (0.8..1.25).contains(factor))
            .unwrap_or(1.0);
        all.append(motion.values.view().map(|x| x * factor).view());
    }
    all
}
