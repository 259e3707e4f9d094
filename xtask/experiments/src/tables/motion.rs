//! Table 3 and Figure 7: 3D poses from their images.

use anyhow::Result;
use atlas_core::Recipe;
use atlas_mocap::{ImageY, Lifting, Motion, MotionModel, MotionParams, ReconstructParams, View};

use super::Output;
use super::motion_figures::{DIMS, NOISES, PUBLISHED};
use crate::lab::{Bench, Lab, each_fold};
use crate::plot::{Panel, Series};
use crate::sets::Set;
use crate::sets::load::trials;
use crate::table::{Entry, Table, mean};

const VIEWS: [(&str, View); 2] = [
    ("side", View { azimuth: 90.0, elevation: 0.0 }),
    ("generic", View { azimuth: 65.0, elevation: 15.0 }),
];
/// Each data set's name and its trials for training, validation and testing. The validating subject
/// is in neither of the others.
const DATA: [[&str; 4]; 2] = [
    [
        "I",
        "16_31 16_32 16_47 16_58",
        "02_01 02_02",
        "07_01 07_02 07_03 07_06 35_01 35_02 35_03 35_04",
    ],
    [
        "II",
        "07_01 07_02 07_03 07_06 09_01 09_02 09_03 09_04",
        "02_01 02_02 02_03",
        "16_31 16_32 16_47 16_58 16_35 16_36 16_45 16_46 35_01 35_02 35_03 35_04 35_17 35_18 35_19 35_20",
    ],
];
const DRAWS: u64 = 3;
const COSTS: [f64; 5] = [1e2, 1e3, 1e4, 1e5, 1e6];
const NEIGHBOURS: [usize; 2] = [5, 20];
/// As in the paper, one setting serves every noise, so it is validated on a low one and a high one.
const VALIDATED_NOISES: [f64; 2] = [0.0, 3.5];

struct Study<'a> {
    lab: &'a Lab,
    bench: &'a Bench<'a>,
    name: &'static str,
    training: Vec<Motion>,
    validation: Vec<Motion>,
    test: Vec<Motion>,
}

/// One way to lift, and the share of joints that are hidden from it.
type Way = (ReconstructParams, f64);

fn as_in_paper(lifting: Lifting) -> Way {
    (ReconstructParams::new().method(lifting).scale(1.0).image_y(ImageY::Up), 0.0)
}

/// The mean error over all frames.
fn error(
    model: &MotionModel,
    truths: &[Motion],
    view: View,
    (params, hidden): Way,
    noise: f64,
    seed: u64,
) -> Result<f64> {
    let mut errors = Vec::new();
    for (truth, seed) in truths.iter().zip(seed..) {
        errors.extend(
            params
                .view(view)
                .reconstruct(model, &truth.project(view).degraded(noise, hidden, seed))?
                .motion
                .errors(truth)?,
        );
    }
    Ok(mean(&errors))
}

impl<'a> Study<'a> {
    fn new(
        lab: &'a Lab,
        bench: &'a Bench<'a>,
        [name, training, validation, test]: [&'static str; 4],
    ) -> Result<Self> {
        let centred = |list| {
            Ok::<_, anyhow::Error>(trials(list, &lab.data)?.iter().map(Motion::centred).collect())
        };
        Ok(Self {
            lab,
            bench,
            name,
            training: centred(training)?,
            validation: centred(validation)?,
            test: centred(test)?,
        })
    }

    /// For each view and each way, the error in each draw of the noise.
    fn errors(
        &self,
        name: &str,
        params: MotionParams,
        ways: &[Way],
        noise: f64,
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        let draws = if noise == 0.0 || self.lab.is_quick { 1 } else { DRAWS };
        let figures = self.bench.cell(&format!("{}, {name}, noise {noise}", self.name), || {
            let mut figures = Vec::new();
            for seed in (0..draws).map(|draw| 1000 * draw) {
                let (model, _) = params.fit(&self.noisy(noise, seed))?;
                for ((_, view), &way) in
                    VIEWS.into_iter().flat_map(|view| ways.iter().map(move |way| (view, way)))
                {
                    figures.push(error(&model, &self.test, view, way, noise, seed + 100)?);
                }
            }
            Ok(figures)
        })?;
        let of = |view: usize, way: usize| {
            figures
                .iter()
                .copied()
                .skip(view * ways.len() + way)
                .step_by(VIEWS.len() * ways.len())
                .collect()
        };
        Ok((0..VIEWS.len()).map(|view| Vec::from_fn(ways.len(), |way| of(view, way))).collect())
    }

    fn noisy(&self, noise: f64, seed: u64) -> Vec<Motion> {
        self.training
            .iter()
            .zip(seed..)
            .map(|(motion, seed)| motion.degraded(noise, 0.0, seed))
            .collect()
    }

    fn paper(dim: usize, (neighbours, cost): (usize, f64)) -> MotionParams {
        MotionParams::new()
            .recipe(Recipe::Paper)
            .keep_heading(true)
            .dim(dim)
            .neighbours(neighbours)
            .chart_cost(cost)
    }

    /// For each view: Atlas and PCA as the paper's figures have them, then both by least squares.
    fn planes(&self, dim: usize, noise: f64) -> Result<Vec<Vec<Vec<f64>>>> {
        let grid: Vec<(usize, f64)> = NEIGHBOURS
            .into_iter()
            .flat_map(|neighbours| COSTS.map(|cost| (neighbours, cost)))
            .collect();
        let judge = |setting: u64| {
            let (params, way) = (
                Self::paper(dim, grid[setting as usize]),
                as_in_paper(Lifting::Charts { least_squares: false }),
            );
            let at = |noise: f64| {
                let (model, _) = params.fit(&self.noisy(noise, 500))?;
                VIEWS
                    .iter()
                    .map(|&(_, view)| error(&model, &self.validation, view, way, noise, 600))
                    .sum::<Result<f64>>()
            };
            VALIDATED_NOISES.into_iter().map(at).sum()
        };
        let validated = self.bench.cell(&format!("{}, k and λ for d {dim}", self.name), || {
            each_fold(grid.len() as u64, judge)
        })?;
        let best = validated
            .iter()
            .zip(&grid)
            .min_by(|a, b| a.0.total_cmp(b.0))
            .map_or(grid[0], |best| *best.1);
        let ways = [false, true].map(|least_squares| {
            [Lifting::Charts { least_squares }, Lifting::Pca { dim, least_squares }]
                .map(as_in_paper)
        });
        self.errors(&format!("d {dim}"), Self::paper(dim, best), ways.as_flattened(), noise)
    }

    fn nearest(&self, count: usize, noise: f64) -> Result<Vec<Vec<Vec<f64>>>> {
        self.errors(
            &format!("{count}-NN"),
            Self::paper(1, (1, 1e12)),
            &[as_in_paper(Lifting::Neighbours(count))],
            noise,
        )
    }

    /// For each view: as they are, smoothed, with 30% of the joints hidden, and with the heading given.
    fn defaults(&self, noise: f64) -> Result<Vec<Vec<Vec<f64>>>> {
        let params = ReconstructParams::new();
        self.errors(
            "defaults",
            MotionParams::new(),
            &[(params, 0.0), (params.smooth(true), 0.0), (params, 0.3), (params.heading(0.0), 0.0)],
            noise,
        )
    }
}

pub(super) fn table(lab: &Lab) -> Result<Option<Output>> {
    let Some(bench) = lab.bench(Set::CmuMocap)? else { return Ok(None) };
    let levels: &[usize] = if lab.is_quick { &[0, 5] } else { &[0, 1, 2, 3, 4, 5] };
    let dims = DIMS.into_iter().enumerate().step_by(if lab.is_quick { 2 } else { 1 });
    let mut squares = Table::new(
        "Table 3 by least squares, as the paper's text has it: no noise, error in cm",
        ["Method"],
    );
    squares.headings.extend(dims.clone().map(|(_, dim)| format!("d {dim}")));
    let mut tables = Vec::new();
    for (data, published) in DATA.into_iter().zip(PUBLISHED.chunks(2)) {
        let study = Study::new(lab, &bench, data)?;
        for (view, published) in published.iter().enumerate() {
            let case = format!("data set {}, {} view", study.name, VIEWS[view].0);
            let mut table = Table::new(format!("Table 3: {case}, error in cm"), ["Method"]);
            table.headings.extend(levels.iter().map(|&level| format!("Noise {}", NOISES[level])));
            let mut add = |name: String, entry: &dyn Fn(usize) -> Result<Entry>| {
                table
                    .rows
                    .push((name, levels.iter().map(|&level| entry(level)).collect::<Result<_>>()?));
                anyhow::Ok(())
            };
            for (way, name, figures) in [(1, "PCA", &published.pca), (0, "Atlas", &published.atlas)]
            {
                for (row, dim) in dims.clone() {
                    add(format!("{name}, d {dim}"), &|level| {
                        Ok(Entry::new(
                            study.planes(dim, NOISES[level])?[view][way].clone(),
                            figures[row][level],
                        ))
                    })?;
                }
                let solved = dims.clone().map(|(_, dim)| {
                    Ok(Entry::unpublished(study.planes(dim, 0.0)?[view][way + 2].clone()))
                });
                squares.rows.push((format!("{name}, {case}"), solved.collect::<Result<_>>()?));
            }
            let nearest = |(count, figure), level: usize| {
                Ok(Entry::new(study.nearest(count, NOISES[level])?[view][0].clone(), figure))
            };
            add(format!("{}-NN", published.fixed.0), &|level| {
                nearest((published.fixed.0, published.fixed.1[level]), level)
            })?;
            add("k-NN at the paper's best k".to_owned(), &|level| {
                nearest(published.best[level], level)
            })?;
            let best_atlas = |level: usize| {
                published.atlas.iter().map(|row| row[level]).fold(f64::MAX, f64::min)
            };
            let names = [
                "Our defaults (the paper's best Atlas)",
                "With `--smooth`",
                "With 30% of the joints hidden",
                "With the heading given",
            ];
            for (way, name) in names.into_iter().enumerate() {
                add(name.to_owned(), &|level| {
                    Ok(Entry::new(
                        study.defaults(NOISES[level])?[view][way].clone(),
                        if way == 0 { best_atlas(level) } else { f64::NAN },
                    ))
                })?;
            }
            tables.push(table);
        }
    }
    tables.push(squares);
    Ok(Some(Output { tables, svg: None }))
}

pub(super) fn figure(lab: &Lab) -> Result<Option<Output>> {
    const GENERIC: usize = 1;
    let Some(bench) = lab.bench(Set::CmuMocap)? else { return Ok(None) };
    let dims: Vec<usize> = if lab.is_quick { vec![1, 10, 20] } else { (1..=20).collect() };
    let headings =
        ["Method".to_owned()].into_iter().chain(dims.iter().map(|dim| format!("d {dim}")));
    let (mut table, mut panels) =
        (Table::new("Figure 7: the generic view, error in cm", headings), Vec::new());
    for (data, published) in DATA.into_iter().zip(PUBLISHED.chunks(2)) {
        let (study, published) = (Study::new(lab, &bench, data)?, &published[GENERIC]);
        for level in [0, if lab.is_quick { 5 } else { 3 }] {
            let (noise, mut series) = (NOISES[level], Vec::new());
            let title = format!("Data set {}, noise {noise} cm", study.name);
            let mut add = |name: &str,
                           errors: &dyn Fn(usize) -> Result<Vec<f64>>,
                           published: Vec<(f64, f64)>| {
                let entries = dims
                    .iter()
                    .map(|&dim| errors(dim).map(Entry::unpublished))
                    .collect::<Result<Vec<_>>>()?;
                series.push(Series {
                    published,
                    ..Series::new(
                        name,
                        dims.iter()
                            .zip(&entries)
                            .map(|(&dim, entry)| (dim as f64, mean(&entry.ours)))
                            .collect(),
                    )
                });
                table.rows.push((format!("{title}: {name}"), entries));
                anyhow::Ok(())
            };
            for (way, name, figures) in [(0, "Atlas", &published.atlas), (1, "PCA", &published.pca)]
            {
                add(
                    name,
                    &|dim| Ok(study.planes(dim, noise)?[GENERIC][way].clone()),
                    DIMS.iter().zip(figures).map(|(&dim, row)| (dim as f64, row[level])).collect(),
                )?;
            }
            add("Our defaults", &|_| Ok(study.defaults(noise)?[GENERIC][0].clone()), Vec::new())?;
            add(
                "k-NN",
                &|_| Ok(study.nearest(published.best[level].0, noise)?[GENERIC][0].clone()),
                vec![(20.0, published.best[level].1)],
            )?;
            panels.push(Panel::Lines { title, axes: ["d", "Error in cm"], series });
        }
    }
    Ok(Some(Output { tables: vec![table], svg: Some(crate::plot::figure(&panels, 2)?) }))
}
