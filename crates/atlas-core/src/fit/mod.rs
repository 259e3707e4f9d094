//! The stages of a fit, in order.

mod assembly;
mod completion;
mod descent;
mod dimension;
mod landmarks;
mod neighbourhoods;
mod optimiser;
mod outliers;
mod patches;
mod proposals;
mod reduction;
mod region;
mod reshape;
mod seams;
mod spreads;
mod training;
mod tuning;

use atlas_linalg::{Matrix, Scaling};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::assembly::Layout;
use self::neighbourhoods::Neighbourhoods;
use self::proposals::draw;
use self::reduction::Reduction;
use self::training::Training;
use self::tuning::{Fixed, Tuned, tune};
use crate::columns::Survey;
use crate::mixture::{Discarded, Mixture};
use crate::skeleton::{MOST_SEAM_DIM, Skeleton};
use crate::{Atlas, AtlasParams, FitError, FitReport, Observer, Recipe, Settings};

/// When nothing is tuned, the fit starts with a proposal for this many points for each axis.
const POINTS_PER_AXIS: usize = 10;
const MOST_UNTUNED_PROPOSALS: usize = 1000;
const PAPER_PROPOSALS: usize = 100;

/// The training rows in working coordinates, and how they got there.
pub(crate) struct Prepared {
    pub(crate) rows: Matrix<f32>,
    pub(crate) scaling: Scaling,
    pub(crate) survey: Survey,
    pub(crate) standardised: bool,
}

/// What every stage of a fit needs.
pub(crate) struct Job<'a> {
    params: &'a AtlasParams,
    settings: Settings,
    /// In working units; absent if it is to be found from the first charts.
    chart_cost: Option<f64>,
    /// The user's squared units in one squared working unit.
    squared_extent: f64,
    random: ChaCha8Rng,
    observer: &'a mut dyn Observer,
}

pub(crate) fn fit(
    params: &AtlasParams,
    data: Prepared,
    observer: &mut dyn Observer,
) -> Result<Atlas, FitError> {
    let Prepared { mut rows, scaling, survey, standardised } = data;
    let digest = crate::projections::digest(rows.view());
    let mut random = ChaCha8Rng::seed_from_u64(params.seed);
    if survey.missing_cells > 0 {
        rows = completion::complete(&rows, params, &mut random, observer)?;
    }
    let mut training = Training::new(rows);
    let may_set_aside = params.is_free_to_choose_units() && params.graph.is_none();
    let set_aside = if may_set_aside { training.set_outliers_aside()? } else { Vec::new() };
    let order = draw(&mut random, training.len(), training.len());
    let reduce = || Reduction::find(training.points.view(), &order, params.dim.unwrap_or(1));
    let reduction = params.is_free_to_choose_units().then(reduce).flatten();
    if let Some(reduction) = &reduction {
        training.points = reduction.basis.all_coordinates(training.points.view());
    }
    let discarded =
        reduction.as_ref().map_or(Discarded::default(), |reduction| reduction.discarded);
    let dim =
        params.dim.unwrap_or_else(|| dimension::estimate_dimension(training.points.view(), &order));
    let tuned = choose(params, &training, &order, dim, discarded, observer)?;
    let proposals = params
        .proposals
        .or((params.recipe == Recipe::Paper).then(|| paper_proposals(params, training.len())));
    let settings = Settings {
        dim,
        neighbours: tuned.neighbours.min(training.len() - 1),
        chart_cost: 0.0,
        smoothness: params.smoothness,
        smoothness_neighbours: params.smoothness_neighbours.unwrap_or(tuned.neighbours),
        proposals: proposals.unwrap_or(tuned.charts).min(training.len()),
        spare_axes: tuned.spare_axes,
        standardised,
        signal_dim: reduction.as_ref().map(|reduction| reduction.basis.dim()),
        recipe: params.recipe,
        exhaustive: params.exhaustive,
        seed: params.seed,
    };

    let squared_extent = scaling.extent().powi(2);
    let chart_cost = params.chart_cost.map(|cost| (cost / squared_extent).min(1e250));
    let mut job = Job { params, settings, chart_cost, squared_extent, random, observer };
    let neighbourhoods = Neighbourhoods::new(&mut job, &training, params.graph.as_deref())?;
    if chart_cost.is_none() && proposals.is_some() {
        job.chart_cost = Some(job.pilot_chart_cost(&training, &neighbourhoods, tuned.charts)?);
    }
    let mut optimiser = job.start(&training, &neighbourhoods, 1.0)?;
    let (rounds, converged) = job.descend(&mut optimiser, true)?;
    let chart_cost = params.chart_cost.unwrap_or(optimiser.labelling.label_cost() * squared_extent);
    let settings = Settings { chart_cost, ..settings };

    let layout = Layout::new(&optimiser);
    let spreads = layout.spreads(&optimiser, settings.spare_axes, job.observer)?;
    let mut mixture = Mixture::estimate(&spreads, dim, settings.spare_axes, discarded);
    drop(spreads);
    if let Some(reduction) = &reduction {
        mixture.lift(&reduction.basis);
    }
    let skeleton = if dim <= MOST_SEAM_DIM && mixture.is_flat() {
        Skeleton::Seams(seams::seams(&optimiser, &layout, &neighbourhoods.graph, scaling.extent()))
    } else {
        let mut landmarks =
            landmarks::landmarks(&training, &neighbourhoods.graph, scaling.extent());
        if let Some(reduction) = &reduction {
            landmarks.centres = reduction.basis.points_at(landmarks.centres.view());
        }
        Skeleton::Landmarks(landmarks)
    };
    let report =
        FitReport { settings, rounds, converged, set_aside, missing_cells: survey.missing_cells };
    let Layout { charts, interior, .. } = layout;
    Ok(Atlas {
        scaling,
        domains: survey.domains(),
        charts,
        mixture,
        skeleton,
        interior,
        digest,
        report,
    })
}

/// The paper asks only for an excess. Without the Potts term, λ rarely removes a chart that has
/// found points of its own, so the excess must be modest; with it, every point can be a seed.
fn paper_proposals(params: &AtlasParams, points: usize) -> usize {
    const MOST_OFFERS: usize = 10_000_000;
    if params.smoothness > 0.0 {
        (MOST_OFFERS / points).max(PAPER_PROPOSALS)
    } else {
        PAPER_PROPOSALS
    }
}

/// The settings that the user left open: tuned, unless the energy is fully given.
fn choose(
    params: &AtlasParams,
    training: &Training,
    order: &[u32],
    dim: usize,
    discarded: Discarded,
    observer: &mut dyn Observer,
) -> Result<Tuned, FitError> {
    let given_degree =
        params.graph.as_ref().map(|graph| graph.edges().count().div_ceil(graph.points()));
    let fixed =
        Fixed { neighbours: params.neighbours.or(given_degree), spare_axes: params.spare_axes };
    let tuned = match (params.dim, params.chart_cost, fixed.neighbours) {
        (Some(_), Some(_), Some(neighbours)) => Tuned {
            charts: (training.len() / (POINTS_PER_AXIS * (dim + 1)))
                .clamp(1, MOST_UNTUNED_PROPOSALS),
            neighbours,
            // Many axes already take up the curvature.
            spare_axes: fixed
                .spare_axes
                .unwrap_or(if dim <= 10 { 3 } else { 0 })
                .min(tuning::room_for_spare_axes(training, dim, discarded)),
        },
        _ => tune(training, order, dim, discarded, fixed, observer)?,
    };
    Ok(tuned)
}
