//! The fit against equations 1 to 6 of the paper, evaluated directly.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use atlas_core::{Atlas, AtlasParams, FitError, Matrix, NeighbourGraph, PointId, Progress, Recipe};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A noisy wavy sheet.
fn sheet(rows: usize, features: usize, seed: u64) -> Matrix<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let places: Vec<[f64; 2]> = (0..rows).map(|_| random.random()).collect();
    Matrix::from_fn(rows, features, |row, column| {
        let (sin, cos) = (column as f64).sin_cos();
        let wave = (4.0 * (cos * places[row][0] + sin * places[row][1])).sin();
        50.0 + 3.0 * wave + 0.2 * random.random::<f64>()
    })
}

fn nearest(points: &Matrix<f64>, count: usize) -> Vec<Vec<u32>> {
    let around = |row: usize| {
        let distance = |other: u32| -> f64 {
            points
                .row(row)
                .iter()
                .zip(points.row(other as usize))
                .map(|(a, b)| (a - b).powi(2))
                .sum()
        };
        let mut others: Vec<u32> =
            (0..points.rows() as u32).filter(|&other| other != row as u32).collect();
        others.sort_by_cached_key(|&other| distance(other).to_bits());
        others[..count].to_vec()
    };
    (0..points.rows()).map(around).collect()
}

fn check(atlas: &Atlas, points: &Matrix<f64>, neighbours: &[Vec<u32>], smoothed: &[Vec<u32>]) {
    let (interior, settings) = (atlas.interior_charts(), atlas.report().settings());
    let mut energy = settings.chart_cost * interior.iter().collect::<BTreeSet<_>>().len() as f64;
    for (id, chart) in atlas.charts() {
        let inside = (0..points.rows()).filter(|&row| interior[row] == id);
        assert_eq!(inside.clone().count(), chart.interior_size());
        let members: BTreeSet<u32> =
            inside.flat_map(|row| [&neighbours[row][..], &[row as u32]].concat()).collect();
        assert!(members.iter().map(|&row| PointId::new(row)).eq(chart.members().iter().copied()));
        let (origin, axes) = (atlas.origin(id), atlas.tangent_basis(id));
        for &row in &members {
            let mut rest: Vec<f64> =
                points.row(row as usize).iter().zip(&origin).map(|(x, o)| x - o).collect();
            for axis in axes.iter_rows() {
                let along: f64 = rest.iter().zip(axis).map(|(x, a)| x * a).sum();
                rest.iter_mut().zip(axis).for_each(|(x, a)| *x -= along * a);
            }
            energy += rest.iter().map(|x| x * x).sum::<f64>();
        }
    }
    let edges = smoothed
        .iter()
        .enumerate()
        .flat_map(|(a, list)| list.iter().map(move |&b| (a, b as usize)));
    let edges: BTreeSet<_> = edges.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    energy += settings.smoothness
        * edges.iter().filter(|&&(a, b)| interior[a] != interior[b]).count() as f64;

    let report = atlas.report();
    assert!((report.energy() / energy - 1.0).abs() < 1e-4, "{} against {energy}", report.energy());
    assert!(report.rounds().windows(2).all(|pair| pair[1].energy <= pair[0].energy));
    assert_eq!(report.rounds().last().unwrap().charts, atlas.charts().len());
    assert!(atlas.is_well_formed());
}

#[test]
fn energy_and_memberships_follow_the_equations() {
    for seed in 0..32 {
        let (features, dim) = if seed & 1 == 0 { (3, 2) } else { (40, 3) };
        let points = sheet(400, features, seed);
        let atlas = AtlasParams::new()
            .dim(dim)
            .neighbours(3)
            .chart_cost(2.0)
            .proposals(if seed & 16 == 0 { 3 } else { 40 })
            .recipe(if seed & 2 == 0 { Recipe::Auto } else { Recipe::Paper })
            .exhaustive(seed & 4 != 0)
            .smoothness(if seed & 8 == 0 { 0.0 } else { 0.05 })
            .smoothness_neighbours(5)
            .seed(seed)
            .fit(points.view())
            .unwrap();
        check(&atlas, &points, &nearest(&points, 3), &nearest(&points, 5));
        assert!(atlas.report().energy() < atlas.report().rounds()[0].energy, "seed {seed}");
    }
}

#[test]
fn a_given_graph_sets_the_neighbourhoods() {
    let points = sheet(300, 4, 1);
    let mut lists = nearest(&points, 6);
    for (row, list) in lists.iter_mut().enumerate() {
        list.drain(..row % 7);
    }
    let graph = NeighbourGraph::from_lists(lists.clone()).unwrap();
    let params = AtlasParams::new().dim(2).chart_cost(1.0).smoothness(0.01).graph(graph);
    check(&params.fit(points.view()).unwrap(), &points, &lists, &lists);
    assert!(matches!(params.fit(sheet(20, 4, 1).view()), Err(FitError::GraphSize { .. })));
}

#[test]
fn copies_of_a_row_share_its_chart_and_each_pay() {
    let distinct = sheet(150, 12, 2);
    let originals: Vec<u32> = (0..150).chain([7; 30]).chain(100..150).collect();
    let points = distinct.view().select(&originals);
    let atlas = AtlasParams::new().dim(2).neighbours(4).chart_cost(3.0).fit(points.view()).unwrap();
    let lists = nearest(&distinct, 4);
    let copies_around = |&own: &u32| {
        let is_near = |original: u32| original == own || lists[own as usize].contains(&original);
        (0..points.rows() as u32).filter(|&row| is_near(originals[row as usize])).collect()
    };
    check(&atlas, &points, &originals.iter().map(copies_around).collect::<Vec<_>>(), &[]);
    let interior = atlas.interior_charts();
    assert!(
        originals
            .iter()
            .zip(interior)
            .all(|(&original, &chart)| interior[original as usize] == chart)
    );
}

#[test]
fn the_number_of_charts_does_not_follow_the_number_of_proposals() {
    let points = sheet(3000, 10, 3);
    let params = AtlasParams::new().dim(2).neighbours(4).chart_cost(10.0);
    let [few, many] =
        [1, 400].map(|count| params.clone().proposals(count).fit(points.view()).unwrap());
    let ratio = few.charts().len() as f64 / many.charts().len() as f64;
    assert!(few.charts().len() > 10 && (0.7..1.4).contains(&ratio), "{ratio}");
}

#[test]
fn degenerate_data_gives_a_sound_atlas() {
    let all_equal = Matrix::from_fn(30, 3, |_, _| 1e30);
    let one_column = Matrix::from_fn(30, 1, |row, _| row as f64);
    let two_rows = sheet(2, 5, 0);
    let mut far_outlier = sheet(200, 3, 0);
    far_outlier[(5, 1)] = 1e12;
    let tiny = sheet(200, 3, 0).view().map(|x| x * 1e-30);
    for points in [all_equal, one_column, two_rows, far_outlier, tiny] {
        for recipe in [Recipe::Auto, Recipe::Paper] {
            let atlas = AtlasParams::new().recipe(recipe).fit(points.view()).unwrap();
            assert!(atlas.is_well_formed() && atlas.report().energy().is_finite());
            assert_eq!(atlas.points(), points.rows());
        }
    }
}

#[test]
fn bad_data_and_settings_are_errors() {
    let mut points = sheet(10, 3, 0);
    let fit = |params: AtlasParams, points: &Matrix<f64>| params.fit(points.view()).unwrap_err();
    let params = AtlasParams::new;
    assert!(matches!(fit(params(), &sheet(1, 3, 0)), FitError::TooLittleData { .. }));
    assert!(matches!(fit(params().neighbours(10), &points), FitError::TooFewPoints { .. }));
    assert!(matches!(fit(params().dim(4), &points), FitError::DimTooLarge { .. }));
    assert!(matches!(fit(params().dim(0), &points), FitError::BadSetting(_)));
    assert!(matches!(fit(params().chart_cost(f64::NAN), &points), FitError::BadSetting(_)));
    assert!(matches!(fit(params(), &points.view().map(|x| x * 1e-170)), FitError::TooSmall { .. }));
    points[(4, 2)] = 9.97e36;
    assert!(matches!(
        fit(params().chart_cost(1.0), &points),
        FitError::FarValue { row: 4, column: 2, .. }
    ));
    points[(4, 2)] = f64::INFINITY;
    assert!(matches!(fit(params(), &points), FitError::BadValue { row: 4, column: 2, .. }));
}

#[test]
fn the_observer_sees_each_round_and_can_cancel_at_any_event() {
    let points = sheet(300, 3, 0);
    let params = AtlasParams::new().dim(2).neighbours(4).chart_cost(1.0).proposals(20);
    let mut events = Vec::new();
    let atlas = params.fit_observed(points.view(), &mut |event| {
        events.push(event);
        ControlFlow::Continue(())
    });
    let rounds = events.iter().filter_map(|event| match event {
        Progress::Round { round, .. } => Some(round),
        _ => None,
    });
    assert!(rounds.eq(atlas.unwrap().report().rounds()));
    for last in (1..=events.len()).step_by(3) {
        let mut seen = 0;
        let result = params.fit_observed(points.view(), &mut |_| {
            seen += 1;
            if seen < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert!(matches!(result, Err(FitError::Cancelled)) && seen == last);
    }
}
