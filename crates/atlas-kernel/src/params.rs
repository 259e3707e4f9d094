//! The settings of a classifier.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use atlas_core::{Atlas, AtlasParams, Observer, Points, Progress, SettingError};
use serde::{Deserialize, Serialize};

use crate::svm::Limits;
use crate::{Classifier, KernelParams, Labels, Local, TrainError, Weights};

/// How rows are classified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// An SVM with an RBF kernel in each chart.
    AtlasRbf,
    /// An SVM with a linear kernel in each chart.
    AtlasLinear,
    /// The labels are spread over a neighbour graph of all rows, denoised by the atlas.
    Propagation,
    /// The nearest labelled row in the interior of a row's chart.
    Nearest,
    /// The nearest labelled row among all members of a row's chart.
    NearestMember,
    /// An SVM with a plain RBF kernel, and no atlas.
    Rbf,
    /// An SVM with a plain linear kernel, and no atlas.
    Linear,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 7] = [
        Self::AtlasRbf,
        Self::AtlasLinear,
        Self::Propagation,
        Self::Nearest,
        Self::NearestMember,
        Self::Rbf,
        Self::Linear,
    ];

    /// Its name on the command line and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::AtlasRbf => "atlas-rbf",
            Self::AtlasLinear => "atlas-linear",
            Self::Propagation => "propagation",
            Self::Nearest => "nearest",
            Self::NearestMember => "nearest-member",
            Self::Rbf => "rbf",
            Self::Linear => "linear",
        }
    }

    /// The kernel within a chart, if the method is an SVM.
    pub fn local(self) -> Option<Local> {
        match self {
            Self::AtlasRbf | Self::Rbf => Some(Local::Rbf),
            Self::AtlasLinear | Self::Linear => Some(Local::Linear),
            Self::Propagation | Self::Nearest | Self::NearestMember => None,
        }
    }

    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Rbf | Self::Linear)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// What an SVM multiplies each class's cost C by.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    /// The mean size of a class over the class's own size, so that all count alike.
    Balanced,
    /// These factors, and 1 for any other class.
    Given(Vec<(String, f64)>),
}

impl ClassWeight {
    pub(crate) fn of(weights: Option<&Self>, labels: &Labels) -> Result<Vec<f64>, TrainError> {
        let mut factors = vec![1.0; labels.classes.len()];
        match weights {
            None => {}
            Some(Self::Balanced) => {
                let mean = labels.labelled() as f64 / factors.len() as f64;
                factors =
                    labels.by_class().iter().map(|members| mean / members.len() as f64).collect();
            }
            Some(Self::Given(given)) => {
                for (name, factor) in given {
                    let class = labels.classes.iter().position(|class| class == name);
                    factors[class.ok_or_else(|| TrainError::UnknownClass(name.clone()))?] = *factor;
                }
            }
        }
        Ok(factors)
    }
}

/// The settings of a classifier. Those left unset are chosen by cross-validation on the labelled
/// rows; all are checked in [`train`](Self::train).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClassifierParams {
    pub(crate) method: Option<Method>,
    pub(crate) fitting: AtlasParams,
    pub(crate) atlas: Option<Arc<Atlas>>,
    pub(crate) kernel: KernelParams,
    pub(crate) cost: Option<f64>,
    pub(crate) class_weight: Option<ClassWeight>,
    max_sweeps: Option<usize>,
    tolerance: Option<f64>,
    cache_bytes: Option<usize>,
    pub(crate) seed: u64,
}

impl ClassifierParams {
    /// Every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// The method. By default the best of [`Method::AtlasRbf`], [`Method::Propagation`] and
    /// [`Method::Rbf`], among those that the other settings apply to.
    pub fn method(self, method: impl Into<Option<Method>>) -> Self {
        Self { method: method.into(), ..self }
    }

    /// How the atlas is fitted to the rows, labelled or not.
    pub fn fitting(self, fitting: AtlasParams) -> Self {
        Self { fitting, ..self }
    }

    /// Uses this atlas in place of fitting one. It may have been fitted on other rows.
    pub fn atlas(self, atlas: impl Into<Arc<Atlas>>) -> Self {
        Self { atlas: Some(atlas.into()), ..self }
    }

    /// The SVM's kernel.
    pub fn kernel(self, kernel: KernelParams) -> Self {
        Self { kernel, ..self }
    }

    /// The SVM's cost C of a row on the wrong side of the margin.
    pub fn cost(self, cost: impl Into<Option<f64>>) -> Self {
        Self { cost: cost.into(), ..self }
    }

    /// Makes the SVM's mistakes dearer in some classes.
    pub fn class_weight(self, weights: impl Into<Option<ClassWeight>>) -> Self {
        Self { class_weight: weights.into(), ..self }
    }

    /// The most sweeps of the SVM's solver; 300 by default. Running out still gives a classifier.
    pub fn max_sweeps(self, sweeps: impl Into<Option<usize>>) -> Self {
        Self { max_sweeps: sweeps.into(), ..self }
    }

    /// How far the SVM's optimality conditions may be broken, in margins; 0.05 by default.
    pub fn tolerance(self, tolerance: impl Into<Option<f64>>) -> Self {
        Self { tolerance: tolerance.into(), ..self }
    }

    /// The most memory for cached kernel values; 1 GiB by default. It changes no result.
    pub fn cache_bytes(self, bytes: impl Into<Option<usize>>) -> Self {
        Self { cache_bytes: bytes.into(), ..self }
    }

    /// The seed of the folds. The atlas has its own, in [`fitting`](Self::fitting).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Learns from `rows`, on rayon's current thread pool. NaN marks a missing cell.
    pub fn train(&self, rows: impl Points, labels: &Labels) -> Result<Classifier, TrainError> {
        self.train_observed(rows, labels, &mut |_: Progress| ControlFlow::Continue(()))
    }

    /// Like [`train`](Self::train), telling `observer` of the progress.
    pub fn train_observed(
        &self,
        rows: impl Points,
        labels: &Labels,
        observer: &mut dyn Observer,
    ) -> Result<Classifier, TrainError> {
        self.check_ranges()?;
        if labels.all_rows != rows.shape().0 {
            return Err(TrainError::LabelCount { labels: labels.all_rows, rows: rows.shape().0 });
        }
        crate::training::train(self, rows, labels, observer)
    }

    /// Checks the settings that are wrong whatever the data, so that a caller can refuse them
    /// before reading it.
    pub fn check_ranges(&self) -> Result<(), TrainError> {
        self.kernel.check_ranges()?;
        let positive = (1e-12..=1e12, "from 1e-12 to 1e12");
        SettingError::check([
            ("the cost", self.cost, positive.clone()),
            (
                "the number of sweeps",
                self.max_sweeps.map(|sweeps| sweeps as f64),
                (1.0..=f64::MAX, "at least 1"),
            ),
            ("the tolerance", self.tolerance, (1e-6..=0.5, "from 1e-6 to 0.5")),
        ])?;
        if let Some(ClassWeight::Given(given)) = &self.class_weight {
            SettingError::check(
                given
                    .iter()
                    .map(|(_, factor)| ("a class's weight", Some(*factor), positive.clone())),
            )?;
        }
        match self.method.and_then(|method| Some((self.unused_by(method)?, method))) {
            Some((setting, method)) => Err(TrainError::UnusedSetting { setting, method }),
            None => Ok(()),
        }
    }

    /// A setting that is given but means nothing to `method`.
    pub(crate) fn unused_by(&self, method: Method) -> Option<&'static str> {
        let (kernel, is_svm) = (&self.kernel, method.local().is_some());
        let has_charts = is_svm && !method.is_plain();
        let is_soft = has_charts && kernel.weights != Some(Weights::Hard);
        let settings = [
            ("the choice of weights", kernel.weights.is_some(), has_charts),
            ("the number of axes", kernel.axes.is_some(), has_charts),
            ("whitening", kernel.whitening.is_some(), has_charts),
            ("the number of nearest charts", kernel.nearest_charts.is_some(), is_soft),
            ("γ", kernel.gamma.is_some(), is_soft),
            ("σ", kernel.sigma.is_some(), is_svm),
            ("the cost", self.cost.is_some(), is_svm),
            ("weighting the classes", self.class_weight.is_some(), is_svm),
        ];
        settings
            .into_iter()
            .find(|&(_, is_given, applies)| is_given && !applies)
            .map(|(name, ..)| name)
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            tolerance: self.tolerance.unwrap_or(0.05) as f32,
            sweeps: self.max_sweeps.unwrap_or(300),
            cache_bytes: self.cache_bytes.unwrap_or(1 << 30),
        }
    }
}
