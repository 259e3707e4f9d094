//! Random points on known manifolds.

use std::f64::consts::{PI, TAU};

use atlas_linalg::{Matrix, dense};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const MOST_CELLS: usize = 500_000_000;

/// A manifold to draw points from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The unit circle.
    Circle,
    /// scikit-learn's Swiss roll: one and a half turns, 21 high.
    SwissRoll,
    /// The Swiss roll with a rectangle cut from its middle.
    SwissRollHole,
    /// A sharp Gaussian peak, sampled densely at the top and thinly in the tails.
    Gaussian,
    /// The unit sphere.
    Sphere,
    /// A torus of radii 2 and 0.8.
    Torus,
    /// A Klein bottle of radii 2 and 1, in four dimensions.
    KleinBottle,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 7] = [
        Self::Circle,
        Self::SwissRoll,
        Self::SwissRollHole,
        Self::Gaussian,
        Self::Sphere,
        Self::Torus,
        Self::KleinBottle,
    ];

    /// The shape's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Circle => "circle",
            Self::SwissRoll => "swiss-roll",
            Self::SwissRollHole => "swiss-roll-hole",
            Self::Gaussian => "gaussian",
            Self::Sphere => "sphere",
            Self::Torus => "torus",
            Self::KleinBottle => "klein-bottle",
        }
    }

    /// The names of the true coordinates, one for each dimension of the manifold.
    pub fn coordinate_names(self) -> &'static [&'static str] {
        match self {
            Self::Circle => &["angle"],
            Self::SwissRoll | Self::SwissRollHole => &["arc_length", "height"],
            Self::Gaussian => &["x", "y"],
            Self::Sphere => &["longitude", "latitude"],
            Self::Torus | Self::KleinBottle => &["ring_angle", "tube_angle"],
        }
    }

    /// The number of dimensions that the shape needs to lie in.
    pub fn features(self) -> usize {
        match self {
            Self::Circle => 2,
            Self::KleinBottle => 4,
            _ => 3,
        }
    }

    /// A point and its true coordinates, padded with zeros.
    fn draw(self, random: &mut ChaCha8Rng) -> ([f64; 4], [f64; 2]) {
        let (u, v): (f64, f64) = (random.random(), random.random());
        let (ring, tube) = (TAU * u, TAU * v);
        let around = |radius: f64, z: f64, w: f64| [radius * ring.cos(), radius * ring.sin(), z, w];
        match self {
            Self::Circle => (around(1.0, 0.0, 0.0), [ring, 0.0]),
            Self::SwissRollHole if (u - 0.5).abs().max((v - 0.5).abs()) < 1.0 / 6.0 => {
                self.draw(random)
            }
            Self::SwissRoll | Self::SwissRollHole => {
                let (turn, height) = (1.5 * PI * (1.0 + 2.0 * u), 21.0 * v);
                let arc_length = 0.5 * (turn * turn.hypot(1.0) + turn.asinh());
                ([turn * turn.cos(), height, turn * turn.sin(), 0.0], [arc_length, height])
            }
            Self::Gaussian => {
                // A standard normal in the plane, cut off at radius 3.
                let radius = (-2.0 * (1.0 - v * (1.0 - (-4.5_f64).exp())).ln()).sqrt();
                let point = around(radius, 3.0 * (-radius * radius).exp(), 0.0);
                (point, [point[0], point[1]])
            }
            Self::Sphere => {
                let latitude = (2.0 * v - 1.0).asin();
                (around(latitude.cos(), latitude.sin(), 0.0), [ring, latitude])
            }
            Self::Torus => (around(2.0 + 0.8 * tube.cos(), 0.8 * tube.sin(), 0.0), [ring, tube]),
            Self::KleinBottle => {
                let (sin, cos) = (0.5 * ring).sin_cos();
                (around(2.0 + tube.cos(), tube.sin() * cos, tube.sin() * sin), [ring, tube])
            }
        }
    }
}

/// Points cannot be generated as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum ShapeError {
    #[error("the shape needs {needed} dimensions, not {ambient}")]
    TooFewDimensions { needed: usize, ambient: usize },
    #[error("the noise is {0}; it must be finite and not negative")]
    BadNoise(f64),
    #[error("{points} points in {ambient} dimensions exceed the limit of {MOST_CELLS} values")]
    TooLarge { points: usize, ambient: usize },
}

/// Generated points.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The points with noise.
    pub points: Matrix<f64>,
    /// The same points without it.
    pub clean: Matrix<f64>,
    /// Their [true coordinates](Shape::coordinate_names).
    pub truth: Matrix<f64>,
}

/// What to generate.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ShapeParams {
    shape: Shape,
    points: usize,
    noise: f64,
    ambient: usize,
    nonlinear: bool,
    seed: u64,
}

impl ShapeParams {
    /// `points` points on `shape`, without noise.
    pub fn new(shape: Shape, points: usize) -> Self {
        Self { shape, points, noise: 0.0, ambient: shape.features(), nonlinear: false, seed: 0 }
    }

    /// The standard deviation of the Gaussian noise on each coordinate.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Puts the shape into this many dimensions before the noise is added, by a random rotation.
    pub fn ambient(self, ambient: impl Into<Option<usize>>) -> Self {
        Self { ambient: ambient.into().unwrap_or(self.shape.features()), ..self }
    }

    /// Uses sine waves along random directions in place of the rotation. They bend the shape out
    /// of every flat subspace, and keep short distances roughly.
    pub fn nonlinear(self, nonlinear: bool) -> Self {
        Self { nonlinear, ..self }
    }

    /// The seed of the points, the lift and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the points.
    pub fn generate(&self) -> Result<Generated, ShapeError> {
        let &Self { shape, points, noise, ambient, nonlinear, seed } = self;
        if ambient < shape.features() {
            return Err(ShapeError::TooFewDimensions { needed: shape.features(), ambient });
        }
        if !(noise.is_finite() && noise >= 0.0) {
            return Err(ShapeError::BadNoise(noise));
        }
        if points.max(1).saturating_mul(ambient) > MOST_CELLS {
            return Err(ShapeError::TooLarge { points, ambient });
        }
        let [mut for_points, mut for_lift, mut for_noise] = [0, 1, 2].map(|stream| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(stream);
            random
        });
        let drawn = Vec::from_fn(points, |_| shape.draw(&mut for_points));
        let truth =
            Matrix::from_fn(points, shape.coordinate_names().len(), |row, at| drawn[row].1[at]);
        let native = Matrix::from_fn(points, shape.features(), |row, at| drawn[row].0[at]);
        let clean = match nonlinear {
            false if ambient == shape.features() => native,
            false => rotate(&native, ambient, &mut for_lift),
            true => bend(&native, ambient, shape, &mut for_lift),
        };
        let points = clean.view().map(|x| x + noise * normal(&mut for_noise));
        Ok(Generated { points, clean, truth })
    }
}

fn normal(random: &mut ChaCha8Rng) -> f64 {
    random.sample(StandardNormal)
}

fn rotate(native: &Matrix<f64>, ambient: usize, random: &mut ChaCha8Rng) -> Matrix<f64> {
    let directions = Matrix::from_fn(native.columns(), ambient, |_, _| normal(random));
    let gram = dense::row_products(directions.view(), directions.view());
    let (lengths, mixes) = dense::symmetric_eigen(gram.view());
    let mixes = Matrix::from_fn(mixes.rows(), mixes.columns(), |row, at| {
        mixes[(row, at)] / lengths[row].sqrt()
    });
    dense::product(native.view(), dense::product(mixes.view(), directions.view()).view())
}

fn bend(
    native: &Matrix<f64>,
    ambient: usize,
    shape: Shape,
    random: &mut ChaCha8Rng,
) -> Matrix<f64> {
    // Waves about as long as the shape is wide.
    let length = match shape {
        Shape::SwissRoll | Shape::SwissRollHole => 8.0,
        Shape::Circle | Shape::Sphere => 0.7,
        Shape::Gaussian | Shape::Torus | Shape::KleinBottle => 1.5,
    };
    let waves = Matrix::from_fn(native.columns(), ambient, |_, _| normal(random) / length);
    let phases = Vec::from_fn(ambient, |_| TAU * random.random::<f64>());
    let angles = dense::product(native.view(), waves.view());
    let amplitude = length * (2.0 / ambient as f64).sqrt();
    Matrix::from_fn(native.rows(), ambient, |row, at| {
        amplitude * (angles[(row, at)] + phases[at]).sin()
    })
}
