//! The paper's back-projection onto charts, and its PCA and k-NN baselines.

use atlas_core::{QueryError, SettingError};
use atlas_linalg::{Matrix, MatrixView, Sample, dense};
use atlas_neighbours::Search;

use super::Lifting;
use crate::{MocapError, MotionModel, View};

/// A mean, as one row, and orthonormal axes.
type Plane = (Matrix<f64>, Matrix<f64>);

/// Lifts complete, centred images in centimetres.
pub(super) fn lift(
    model: &MotionModel,
    lifting: Lifting,
    view: View,
    images: MatrixView<'_, f64>,
) -> Result<Matrix<f64>, MocapError> {
    let (camera, poses) = (view.matrix(model.features.count()), model.poses.view());
    let counts = (1.0..=poses.rows() as f64, "from 1 to the number of complete training poses");
    let check =
        |name, count: usize| SettingError::check([(name, Some(count as f64), counts.clone())]);
    let single = |row: &[f64]| Matrix::from_fn(1, row.len(), |_, at| row[at]);
    match lifting {
        Lifting::Neighbours(count) => {
            check("the number of neighbours", count)?;
            let seen = dense::row_products(poses, camera.view().map(|x| x as f32).view());
            let nearest = Search::new(count)
                .among(seen.view(), images.map(|x| x as f32).view())
                .map_err(QueryError::from)?;
            Ok(Matrix::par_from_rows(images.rows(), poses.columns(), |frame, out| {
                out.iter_mut()
                    .zip(Sample::new(poses, nearest.neighbours(frame as u32)).mean())
                    .for_each(|(out, x)| *out = x.into());
            }))
        }
        Lifting::Pca { dim, least_squares } => {
            check("the dimension", dim)?;
            let plane =
                Sample::new(poses, &(0..poses.rows() as u32).collect::<Vec<_>>()).pca(dim).subspace;
            let mean = Matrix::from_fn(1, poses.columns(), |_, at| plane.mean()[at].into());
            Ok(onto_nearest([(mean, plane.axes().map(f64::from))], &camera, images, least_squares))
        }
        _ => {
            let planes = model
                .atlas
                .charts()
                .map(|(id, _)| (single(&model.atlas.origin(id)), model.atlas.tangent_basis(id)));
            Ok(onto_nearest(
                planes,
                &camera,
                images,
                lifting == Lifting::Charts { least_squares: true },
            ))
        }
    }
}

/// For each image, its point on the plane where that point's own image lies closest.
fn onto_nearest(
    planes: impl IntoIterator<Item = Plane>,
    camera: &Matrix<f64>,
    images: MatrixView<'_, f64>,
    least_squares: bool,
) -> Matrix<f64> {
    let (mut poses, mut least) =
        (Matrix::zeros(images.rows(), camera.columns()), vec![f64::INFINITY; images.rows()]);
    for (mean, mut axes) in planes {
        let (seen_mean, mut seen_axes) = (
            dense::row_products(mean.view(), camera.view()),
            dense::row_products(axes.view(), camera.view()),
        );
        if least_squares {
            // Once the seen axes are orthonormal, their transpose solves least squares.
            let mixes = dense::orthonormalising_mixes(seen_axes.view());
            (axes, seen_axes) = (
                dense::product(mixes.view(), axes.view()),
                dense::product(mixes.view(), seen_axes.view()),
            );
        }
        let offsets = Matrix::from_fn(images.rows(), images.columns(), |frame, at| {
            images.row(frame)[at] - seen_mean[(0, at)]
        });
        let along = dense::row_products(offsets.view(), seen_axes.view());
        let (explained, lifted) = (
            dense::product(along.view(), seen_axes.view()),
            dense::product(along.view(), axes.view()),
        );
        for (frame, least) in least.iter_mut().enumerate() {
            let miss: f64 = offsets
                .row(frame)
                .iter()
                .zip(explained.row(frame))
                .map(|(a, b)| (a - b).powi(2))
                .sum();
            if miss < *least {
                *least = miss;
                poses
                    .row_mut(frame)
                    .iter_mut()
                    .zip(lifted.row(frame).iter().zip(mean.values()))
                    .for_each(|(out, (a, b))| *out = a + b);
            }
        }
    }
    poses
}
