//! PCA and residuals against a full SVD and direct evaluation in `f64`.

use atlas_linalg::{Matrix, Pca, Sample, Scaling, Subspace, dense};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Points of the given rank whose spread decays from one direction to the next.
fn cloud(rows: usize, features: usize, rank: usize) -> Matrix<f32> {
    let mut random = ChaCha8Rng::seed_from_u64((rows * features) as u64);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let latent = Matrix::from_fn(rows, rank, |_, axis| normal() / (1.0 + axis as f64));
    let mixing = Matrix::from_fn(rank, features, |_, _| normal());
    dense::product(latent.view(), mixing.view()).view().map(|x| x as f32 + 1.0)
}

fn all_rows(points: &Matrix<f32>) -> Vec<u32> {
    (0..points.rows() as u32).collect()
}

fn svd_variances(points: &Matrix<f32>) -> Vec<f64> {
    let rows = points.rows() as f64;
    let mean: Vec<f64> = (0..points.columns())
        .map(|column| points.iter_rows().map(|row| f64::from(row[column])).sum::<f64>() / rows)
        .collect();
    let centred = faer::Mat::from_fn(points.rows(), points.columns(), |row, column| {
        f64::from(points[(row, column)]) - mean[column]
    });
    centred.singular_values().unwrap().iter().map(|value| value * value / rows).collect()
}

fn direct_residual(subspace: &Subspace, point: &[f32]) -> f64 {
    let offset: Vec<f64> =
        point.iter().zip(subspace.mean()).map(|(&x, &m)| f64::from(x) - f64::from(m)).collect();
    let mut rest = offset.clone();
    for axis in subspace.axes().iter_rows() {
        let along: f64 = offset.iter().zip(axis).map(|(x, &a)| x * f64::from(a)).sum();
        rest.iter_mut().zip(axis).for_each(|(x, &a)| *x -= along * f64::from(a));
    }
    rest.iter().map(|x| x * x).sum()
}

fn assert_orthonormal(pca: &Pca) {
    let gram = dense::row_products(pca.subspace.axes(), pca.subspace.axes());
    for (i, row) in gram.iter_rows().enumerate() {
        for (j, cell) in row.iter().enumerate() {
            assert!((cell - f32::from(i == j)).abs() < 1e-4, "axes {i} and {j}: {cell}");
        }
    }
}

#[test]
fn tall_wide_and_large_samples_match_the_svd() {
    for (rows, features, dim) in [(2000, 3, 2), (900, 40, 6), (20, 3000, 5), (400, 300, 7)] {
        let points = cloud(rows, features, rows.min(features));
        let pca = Sample::new(points.view(), &all_rows(&points)).pca(dim);
        let truth = svd_variances(&points);
        assert_eq!(pca.variances.len(), dim);
        assert_orthonormal(&pca);
        for (found, expected) in pca.variances.iter().zip(&truth) {
            assert!((found / expected - 1.0).abs() < 1e-4, "{rows}x{features}: {found} {expected}");
        }
        let least: f64 = truth[dim..].iter().sum();
        let reached: f64 = points.iter_rows().map(|row| direct_residual(&pca.subspace, row)).sum();
        assert!((reached / rows as f64 / least - 1.0).abs() < 1e-4);
        assert!((pca.residual / least - 1.0).abs() < 1e-4);
    }
}

#[test]
fn rank_deficient_samples_get_only_the_axes_they_span() {
    for (rows, features) in [(500, 50), (12, 400), (300, 300)] {
        let points = cloud(rows, features, 2);
        let pca = Sample::new(points.view(), &all_rows(&points)).pca(5);
        assert_eq!(pca.subspace.dim(), 2, "{rows}x{features}");
        assert_orthonormal(&pca);
        let residuals = pca.subspace.residuals(points.view(), &all_rows(&points));
        assert!(residuals.iter().all(|&residual| f64::from(residual) < 1e-9 * pca.variances[0]));
    }
}

#[test]
fn empty_single_and_equal_rows_have_no_axes() {
    let points = cloud(3, 20, 3);
    for rows in [&[][..], &[1], &[2, 2, 2]] {
        let pca = Sample::new(points.view(), rows).pca(3);
        assert_eq!((pca.subspace.dim(), pca.residual), (0, 0.0));
    }
}

#[test]
fn a_weight_counts_like_copies() {
    let points = cloud(5, 4, 4);
    let copies = Sample::new(points.view(), &[0, 1, 1, 1, 2, 3, 4, 4]).pca(2);
    let weights = [1.0, 3.0, 1.0, 1.0, 2.0];
    let weighted = Sample::new(points.view(), &[0, 1, 2, 3, 4]).weighted(&weights).pca(2);
    assert!((copies.variances[1] / weighted.variances[1] - 1.0).abs() < 1e-5);
    assert!((copies.residual / weighted.residual - 1.0).abs() < 1e-4);
}

#[test]
fn each_warm_step_fits_better_at_any_scale() {
    for scale in [1e-8, 1.0, 1e8] {
        let points = cloud(300, 200, 200).view().map(|x| scale * x);
        let rows = all_rows(&points);
        let total =
            |subspace: &Subspace| subspace.residuals(points.view(), &rows).iter().sum::<f32>();
        let mut subspace = Sample::new(points.view(), &rows[..5]).pca(10).subspace;
        for _ in 0..3 {
            let next = Sample::new(points.view(), &rows).quick_pca(10, Some(&subspace), 1).subspace;
            assert_eq!(next.dim(), 10);
            assert!(total(&next) < total(&subspace));
            subspace = next;
        }
    }
}

#[test]
fn batched_residuals_match_direct_evaluation_even_near_the_plane() {
    for (features, noise) in [(3, 1.0), (3, 1e-3), (70, 1.0), (70, 1e-3)] {
        let mut points = cloud(150, features, 2);
        let mut random = ChaCha8Rng::seed_from_u64(1);
        points.values_mut().iter_mut().for_each(|x| *x += noise * (random.random::<f32>() - 0.5));
        let rows: Vec<u32> = (0..150).rev().collect();
        let subspace = Sample::new(points.view(), &rows).pca(2).subspace;
        for (&row, found) in rows.iter().zip(subspace.residuals(points.view(), &rows)) {
            let expected = direct_residual(&subspace, points.row(row as usize));
            let tolerance = 1e-2 * f64::from(noise * noise);
            assert!((f64::from(found) - expected).abs() < tolerance, "{found} against {expected}");
        }
    }
}

#[test]
fn scaling_keeps_the_digits_of_any_offset_magnitude_or_outlier() {
    for (offset, step) in [(0.0, 1e-30), (0.0, 1e30), (1e9, 1e-3)] {
        let mut points = Matrix::from_fn(100, 1, |row, _| offset + step * row as f64);
        points[(99, 0)] += step * 1e12;
        let scaling = Scaling::with_units(points.view(), vec![1.0; points.columns()]);
        let working = scaling.apply(points.view());
        assert!(working.values().iter().all(|x| x.abs() <= 1.0));
        let restored = scaling.restore(working.view());
        assert!((0..99).all(|row| (restored[(row, 0)] - points[(row, 0)]).abs() < 1e-3 * step));
    }
}
