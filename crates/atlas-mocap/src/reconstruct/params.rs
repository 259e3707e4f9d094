//! The settings of a reconstruction.

use atlas_core::SettingError;

use crate::View;

/// How an image gets its depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Lifting {
    /// The atlas's posterior, moved towards the image as far as its noise allows.
    #[default]
    Posterior,
    /// The paper's search over charts, for the point whose image lies closest. Its text solves
    /// `least_squares`; its figures match z = (PB)ᵀ(y − Pμ).
    Charts { least_squares: bool },
    /// The same on the `dim` principal axes of all training poses.
    Pca { dim: usize, least_squares: bool },
    /// The mean of this many training poses, those with the nearest images.
    Neighbours(usize),
}

impl Lifting {
    /// The baselines' number of axes or of poses, where none is asked for.
    pub const USUAL_SIZE: usize = 10;
}

/// Which way an image's y grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageY {
    /// As in a graph.
    Up,
    /// As in a picture's pixels.
    Down,
}

/// The settings of a reconstruction. Those left unset are found from the tracks.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ReconstructParams {
    pub(super) view: Option<View>,
    pub(super) heading: Option<f64>,
    pub(super) scale: Option<f64>,
    pub(super) scale_by_size: bool,
    pub(super) image_y: Option<ImageY>,
    pub(super) noise: Option<f64>,
    pub(super) smooth: bool,
    pub(super) lifting: Lifting,
}

impl ReconstructParams {
    /// Every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// The direction of the camera.
    pub fn view(self, view: impl Into<Option<View>>) -> Self {
        Self { view: view.into(), ..self }
    }

    /// The direction that the body faces throughout, in degrees from +Z towards +X. By default it
    /// is found, and may change; for a model that keeps its heading it is 0.
    pub fn heading(self, degrees: impl Into<Option<f64>>) -> Self {
        Self { heading: degrees.into(), ..self }
    }

    /// The centimetres in an image unit. By default 1 if that gives a body of about the model's
    /// size, and else what gives just that size.
    pub fn scale(self, scale: impl Into<Option<f64>>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Unless a [`scale`](Self::scale) is given, takes the body to be just as large as the model's.
    pub fn scale_by_size(self) -> Self {
        Self { scale_by_size: true, ..self }
    }

    /// Which way the image's y grows.
    pub fn image_y(self, image_y: impl Into<Option<ImageY>>) -> Self {
        Self { image_y: image_y.into(), ..self }
    }

    /// The standard deviation of the image's noise, in its own units.
    pub fn noise(self, noise: impl Into<Option<f64>>) -> Self {
        Self { noise: noise.into(), ..self }
    }

    /// Smooths over time, as far as the noise calls for.
    pub fn smooth(self, smooth: bool) -> Self {
        Self { smooth, ..self }
    }

    /// How an image gets its depth.
    pub fn method(self, lifting: Lifting) -> Self {
        Self { lifting, ..self }
    }

    pub(super) fn check_ranges(&self) -> Result<(), SettingError> {
        let angle = (-360.0..=360.0, "from -360 to 360");
        SettingError::check([
            ("the azimuth", self.view.map(|view| view.azimuth), angle.clone()),
            (
                "the elevation",
                self.view.map(|view| view.elevation),
                (-90.0..=90.0, "from -90 to 90"),
            ),
            ("the heading", self.heading, angle),
            ("the scale", self.scale, (1e-9..=1e9, "from 1e-9 to 1e9")),
            ("the noise", self.noise, (0.0..=1e15, "from 0 to 1e15")),
        ])
    }
}
