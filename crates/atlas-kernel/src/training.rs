//! The course of a training: the atlas, the choice of method, and the classifier.

use std::sync::Arc;

use atlas_core::{Atlas, FitError, Observer};
use atlas_linalg::{Matrix, Points, check_memory};

use crate::anchors::Anchors;
use crate::classifier::Rule;
use crate::nearest::{Membership, NearestInChart};
use crate::propagation::Spreader;
use crate::space::Space;
use crate::svm::Tuned;
use crate::validation::{Folds, Verdict};
use crate::{
    ClassWeight, Classifier, ClassifierParams, Labels, Local, Method, TrainError, TrainReport,
};

/// The plain kernel's work grows with the square of the labelled rows, so it is tried up to here.
const MOST_PLAIN_ROWS: usize = 20_000;
/// With this many unlabelled rows for each labelled one, spreading is the favourite.
const FEW_LABELS: usize = 10;
/// A method must beat the favourite by this many standard errors.
const EVIDENCE: f64 = 1.0;

/// What every stage of a training needs.
pub(crate) struct Job<'a> {
    pub(crate) params: &'a ClassifierParams,
    pub(crate) space: Space,
    /// All rows in working coordinates, without gaps.
    pub(crate) rows: Matrix<f32>,
    pub(crate) labels: &'a Labels,
    pub(crate) folds: Folds,
    /// The weight of each class.
    pub(crate) factors: Vec<f64>,
    /// Whether the atlas was fitted on these rows.
    is_own: bool,
}

/// A method with its settings chosen, yet to learn from all the labels.
enum Candidate {
    Svm(Box<Tuned>),
    Propagation(Box<Spreader>, Verdict),
    Nearest(NearestInChart, Verdict),
}

impl Candidate {
    fn verdict(&self) -> &Verdict {
        match self {
            Self::Svm(tuned) => tuned.verdict(),
            Self::Propagation(_, verdict) | Self::Nearest(_, verdict) => verdict,
        }
    }
}

pub(crate) fn train(
    params: &ClassifierParams,
    rows: impl Points,
    labels: &Labels,
    observer: &mut dyn Observer,
) -> Result<Classifier, TrainError> {
    let factors = ClassWeight::of(params.class_weight.as_ref(), labels)?;
    check_memory(8.0 * rows.shape().0 as f64 * rows.shape().1 as f64).map_err(FitError::from)?;
    let space = match &params.atlas {
        Some(atlas) => Space::Atlas(Arc::clone(atlas)),
        None if params.method.is_some_and(Method::is_plain) => {
            Space::Plain(params.fitting.scaling(&rows)?)
        }
        None => Space::Atlas(Arc::new(params.fitting.fit_observed(&rows, observer)?)),
    };
    let rows = space.enter(rows)?;
    let is_own = space.atlas().is_some_and(|atlas| atlas.was_fitted_on(rows.view()));
    let folds = Folds::new(rows.view(), labels, params.seed);
    let job = Job { params, rows: space.fill_gaps(rows), space, labels, folds, factors, is_own };

    let (favourite, rivals) = job.methods();
    let (mut method, mut best) = (favourite, job.candidate(favourite, None, observer)?);
    let mut tried = vec![(method, best.verdict().error)];
    for rival in rivals {
        let candidate = job.candidate(rival, Some(best.verdict()), observer)?;
        tried.push((rival, candidate.verdict().error));
        if candidate.verdict().beats(best.verdict(), EVIDENCE) {
            (method, best) = (rival, candidate);
        }
    }
    let sharpness = best.verdict().sharpness;
    let rule = match best {
        Candidate::Svm(tuned) => Rule::Svm(tuned.train(&job, observer)?),
        Candidate::Propagation(spreader, _) => Rule::Propagation(spreader.train(labels, observer)?),
        Candidate::Nearest(nearest, _) => Rule::Nearest(nearest),
    };
    let report =
        TrainReport { method, points: labels.all_rows, labelled: labels.labelled(), tried };
    let anchors = Anchors::sample(job.rows.view(), labels);
    Ok(Classifier {
        classes: labels.classes.clone(),
        space: job.space,
        rule,
        anchors,
        sharpness,
        report,
    })
}

impl Job<'_> {
    /// The cost of each labelled row.
    pub(crate) fn costs(&self, labels: &Labels, cost: f64) -> Vec<f32> {
        labels.of_rows.iter().map(|&class| (cost * self.factors[class as usize]) as f32).collect()
    }

    /// The method to use unless cross-validation speaks against it, and the others to try.
    fn methods(&self) -> (Method, Vec<Method>) {
        if let Some(method) = self.params.method {
            return (method, Vec::new());
        }
        let (labelled, unlabelled) =
            (self.labels.labelled(), self.labels.all_rows - self.labels.labelled());
        let mut methods = vec![Method::AtlasRbf];
        if unlabelled >= labelled {
            methods.insert(usize::from(unlabelled < FEW_LABELS * labelled), Method::Propagation);
        }
        // σ means something else without charts.
        if labelled <= MOST_PLAIN_ROWS && self.params.kernel.sigma.is_none() {
            methods.push(Method::Rbf);
        }
        methods.retain(|&method| {
            method == Method::AtlasRbf || self.params.unused_by(method).is_none()
        });
        let favourite = methods.remove(0);
        (favourite, if self.folds.can_choose() { methods } else { Vec::new() })
    }

    fn candidate(
        &self,
        method: Method,
        leader: Option<&Verdict>,
        observer: &mut dyn Observer,
    ) -> Result<Candidate, TrainError> {
        match (method.local(), self.space.atlas()) {
            (None, Some(atlas)) if method == Method::Propagation => {
                let spreader = Spreader::new(atlas, self.rows.view(), self.labels, observer)?;
                let verdict = self
                    .folds
                    .judge_by_labels(|kept, held_out| spreader.scores(kept, held_out, observer))?;
                Ok(Candidate::Propagation(Box::new(spreader), verdict))
            }
            (None, Some(atlas)) => self.nearest(atlas, method == Method::NearestMember),
            (local, _) => Ok(Candidate::Svm(Box::new(Tuned::find(
                self,
                method,
                local.unwrap_or(Local::Rbf),
                leader,
                observer,
            )?))),
        }
    }

    fn nearest(&self, atlas: &Atlas, all_members: bool) -> Result<Candidate, TrainError> {
        let rows = self.rows.view();
        let membership = Membership::new(atlas, self.is_own, rows, self.labels, all_members)?;
        let nearest = NearestInChart::new(atlas, rows, self.labels, &membership);
        let verdict = self
            .folds
            .judge_by_labels(|kept, held_out| membership.scores(&nearest, kept, held_out))?;
        Ok(Candidate::Nearest(nearest, verdict))
    }
}
