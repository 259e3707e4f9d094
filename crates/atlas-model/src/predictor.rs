//! A classifier that is asked in the user's columns.

use std::sync::Arc;

use atlas_core::{Points, QueryError};
use atlas_io::Examples;
use atlas_kernel::{Classifier, Prediction};
use serde::{Deserialize, Serialize};

use crate::{Intake, Model};

/// A trained classifier with its [`Intake`]. It is cheap to clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub(crate) classifier: Arc<Classifier>,
    pub(crate) intake: Intake,
}

impl Predictor {
    /// The classifier. With a reducer it is one of principal coordinates.
    pub fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// The way from the user's rows to the classifier.
    pub fn intake(&self) -> &Intake {
        &self.intake
    }

    /// Its atlas, unless a plain kernel was asked for.
    pub fn model(&self) -> Option<Model> {
        Some(Model { atlas: Arc::clone(self.classifier.atlas()?), intake: self.intake.clone() })
    }

    /// See [`Model::examples`].
    pub fn examples(&self) -> Option<Examples> {
        let Self { classifier, intake } = self;
        let rows = intake.leave(classifier.training_rows(Examples::wanted(intake.features())?));
        let units =
            intake.reducer().map_or(classifier.column_units(), |reducer| reducer.column_units());
        Some(Examples { rows, units: units.to_vec() })
    }

    /// See [`Classifier::predict`].
    pub fn predict(&self, rows: impl Points) -> Result<Prediction, QueryError> {
        self.classifier.predict(self.intake.enter(rows)?)
    }
}
