use std::sync::LazyLock;

use atlas_core::Matrix;
use atlas_mocap::{
    ImageY, Joints, Lifting, MocapError, Motion, MotionModel, MotionParams, Note,
    ReconstructParams, Recording, Tracks, View, Walker,
};

const VIEW: View = View { azimuth: 65.0, elevation: 15.0 };

fn training() -> Vec<Motion> {
    (1..4).map(|person| Walker::new(person).walk(250)).collect()
}

static MODEL: LazyLock<MotionModel> =
    LazyLock::new(|| MotionParams::new().fit(&training()).unwrap().0);

fn stranger() -> Motion {
    Walker::new(9).walk(300)
}

fn known() -> ReconstructParams {
    ReconstructParams::new().view(VIEW)
}

fn error(params: ReconstructParams, model: &MotionModel, tracks: &Tracks, truth: &Motion) -> f64 {
    params.reconstruct(model, tracks).unwrap().motion.error(truth).unwrap().unwrap()
}

fn reversed_joints<const N: usize>(recording: &Recording<N>) -> Recording<N> {
    recording
        .matched_to(&Joints::named(
            recording.joints().names().iter().rev().map(|name| name.to_uppercase()),
        ))
        .unwrap()
}

#[test]
fn the_camera_follows_the_formula_of_the_protocol() {
    let point =
        Motion::new(Joints::unnamed(1), Matrix::new(vec![2.0, 3.0, 5.0], 3).unwrap()).unwrap();
    let ((sin_a, cos_a), (sin_e, cos_e)) =
        (65.0_f64.to_radians().sin_cos(), 15.0_f64.to_radians().sin_cos());
    let [x, y] = point.project(VIEW).frame(0)[0];
    assert!((x - 2.0 * cos_a - 5.0 * sin_a).abs() < 1e-12);
    assert!((y - 2.0 * sin_e * sin_a - 3.0 * cos_e + 5.0 * sin_e * cos_a).abs() < 1e-12);
}

#[test]
fn a_clean_image_is_kept_with_its_translation_and_noise_is_measured() {
    let (truth, tracks) = (stranger(), stranger().project(VIEW));
    let found = known().reconstruct(&MODEL, &tracks).unwrap();
    let again = found.motion.project(VIEW);
    assert!(
        again
            .values()
            .values()
            .iter()
            .zip(tracks.values().values())
            .all(|(a, b)| (a - b).abs() < 0.05)
    );
    assert!(found.notes.is_empty() && found.motion.error(&truth).unwrap() < Some(1.0));
    for noise in [1.0, 4.0] {
        let noisy = tracks.degraded(noise, 0.0, 1);
        // Frames in no order leave only the spectrum to tell the noise by.
        let order: Vec<u32> = (0..300).map(|frame| frame * 113 % 300).collect();
        let shuffled =
            Tracks::new(noisy.joints().clone(), noisy.values().view().select(&order)).unwrap();
        for tracks in [&noisy, &shuffled] {
            assert!((known().reconstruct(&MODEL, tracks).unwrap().noise / noise - 1.0).abs() < 0.2);
        }
        assert!(
            error(known().smooth(true), &MODEL, &noisy, &truth)
                < error(known(), &MODEL, &noisy, &truth)
        );
        assert!(
            error(known(), &MODEL, &noisy, &truth)
                < error(known().noise(0.0), &MODEL, &noisy, &truth)
        );
    }
}

#[test]
fn conventions_do_not_change_the_result() {
    let (truth, tracks) = (stranger(), stranger().project(VIEW).degraded(1.0, 0.1, 0));
    let expected = known().reconstruct(&MODEL, &tracks).unwrap().motion;
    let differs = |model: &MotionModel, tracks: &Tracks| error(known(), model, tracks, &expected);
    assert!(differs(&MODEL, &reversed_joints(&tracks)) < 1e-9);
    assert!(differs(&MODEL, &tracks.map(|_, [x, y]| [x + 1e4, 500.0 - y])) < 1e-3);
    let recorded: Vec<Motion> = training()
        .iter()
        .zip([180.0, 35.0, -90.0])
        .map(|(walk, turn)| reversed_joints(&walk.turned(turn)))
        .collect();
    assert!(differs(&MotionParams::new().fit(&recorded).unwrap().0, &tracks) < 0.02);

    let pixels = known().reconstruct(&MODEL, &tracks.map(|_, [x, y]| [4.0 * x, -4.0 * y])).unwrap();
    assert!(
        pixels.image_y == ImageY::Down
            && (4.0 * pixels.scale - 1.0).abs() < 0.1
            && pixels.notes.contains(&Note::ScaleBySize(pixels.scale))
    );
    assert!(
        error(
            known().scale(0.25),
            &MODEL,
            &tracks.map(|_, point| point.map(|x| 4.0 * x)),
            &expected
        ) < 1e-3
    );
    let back = View { azimuth: VIEW.azimuth - 180.0, ..VIEW };
    let seen = truth.turned(180.0).project(back).degraded(1.0, 0.1, 0);
    assert!(error(known().view(back), &MODEL, &seen, &expected.turned(180.0)) < 1e-3);
}

#[test]
fn an_unknown_view_is_found_and_a_turning_walk_is_followed() {
    for (azimuth, elevation) in [(0.0, 0.0), (90.0, 0.0), (-130.0, 35.0), (172.0, 10.0)] {
        let tracks = stranger().project(View { azimuth, elevation }).degraded(1.0, 0.2, 0);
        let found = ReconstructParams::new().reconstruct(&MODEL, &tracks).unwrap().view;
        assert!(
            (found.azimuth - azimuth).abs() < 10.0 && (found.elevation - elevation).abs() < 10.0,
            "{found:?}"
        );
    }
    let circling = |walk: Motion| {
        walk.centred().map(|frame, [x, y, z]| {
            let (sin, cos) = (0.01 * frame as f64).sin_cos();
            [cos * x + sin * z, y, cos * z - sin * x]
        })
    };
    let model = MotionParams::new()
        .fit(&training().into_iter().map(circling).collect::<Vec<_>>())
        .unwrap()
        .0;
    let truth = circling(Walker::new(9).walk(700));
    for model in [&model, &MODEL] {
        let error = error(known(), model, &truth.project(VIEW), &truth);
        assert!(error < 2.0, "{error}");
    }
}

#[test]
fn gaps_are_learnt_around_and_filled() {
    let gapped: Vec<Motion> = training().iter().map(|walk| walk.degraded(0.5, 0.2, 3)).collect();
    let (model, truth) = (MotionParams::new().fit(&gapped).unwrap().0, stranger());
    let legless = truth.project(VIEW).map(|frame, point| {
        if frame == 7 || (frame > 99 && point[1] < 40.0) { [f64::NAN; 2] } else { point }
    });
    let found = known().reconstruct(&model, &legless).unwrap();
    assert_eq!((found.motion.gaps(), &found.notes[..]), (18, &[Note::SparseFrames(1)][..]));
    assert!(found.motion.error(&truth).unwrap() < Some(2.5));
    assert!(matches!(
        known().method(Lifting::Neighbours(3)).reconstruct(&model, &legless),
        Err(MocapError::HiddenJoints)
    ));
    let one = Walker::new(9).walk(1);
    assert!(error(known(), &MODEL, &one.project(VIEW), &one) < 2.0);
}

#[test]
fn the_baselines_give_back_what_they_were_fitted_on() {
    let walk = Walker::new(1).walk(300);
    let model = MotionParams::new()
        .keep_heading(true)
        .dim(12)
        .recipe(atlas_core::Recipe::Paper)
        .fit(std::slice::from_ref(&walk))
        .unwrap()
        .0;
    let error = |lifting| error(known().method(lifting), &model, &walk.project(VIEW), &walk);
    assert!(error(Lifting::Neighbours(1)) < 1e-4);
    assert!(
        error(Lifting::Pca { dim: 12, least_squares: true }) < 0.1
            && error(Lifting::Charts { least_squares: true }) < 0.1
    );
    // The transpose shrinks what the camera foreshortens.
    assert!((0.2..3.0).contains(&error(Lifting::Pca { dim: 12, least_squares: false })));
}

#[test]
fn recordings_that_cannot_be_right_are_pointed_out() {
    let notes = |walks: &[Motion]| MotionParams::new().fit(walks).unwrap().1;
    assert_eq!(notes(&[stranger().map(|_, [x, y, z]| [x, y, -z])]), [Note::Backwards]);
    let scrambled =
        Motion::new(stranger().joints().clone(), reversed_joints(&stranger()).values().clone())
            .unwrap();
    assert!(notes(&[stranger(), scrambled]).contains(&Note::UnlikeFirst { recording: 2 }));
    let bare = Motion::new(Joints::unnamed(18), stranger().centred().values().clone()).unwrap();
    assert!(
        bare.upright(None).is_ok() && bare.map(|_, [x, y, z]| [-x, -y, z]).upright(None).is_err()
    );
}

#[test]
fn strange_joints_are_refused_until_they_are_mapped() {
    let tracks = stranger().project(VIEW);
    let names: Vec<(String, String)> = tracks
        .joints()
        .names()
        .iter()
        .map(|name| (name.replace('e', "3").replace('i', "1"), name.clone()))
        .collect();
    let strange = Tracks::new(
        Joints::named(names.iter().map(|pair| pair.0.clone())),
        tracks.values().clone(),
    )
    .unwrap();
    assert!(matches!(known().reconstruct(&MODEL, &strange), Err(MocapError::JointNames { .. })));
    assert!(error(known(), &MODEL, &strange.renamed(&names).unwrap(), &stranger()) < 1.0);
    let few = Tracks::new(Joints::unnamed(3), Matrix::from_fn(5, 6, |row, at| (row * at) as f64))
        .unwrap();
    assert!(matches!(known().reconstruct(&MODEL, &few), Err(MocapError::JointCount { .. })));
    assert!(known().reconstruct(&MODEL, &tracks.map(|_, _| [1.0, 1.0])).is_err());
}
