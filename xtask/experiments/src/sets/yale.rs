//! The Extended Yale Face Database B, as the paper prepares it.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use atlas_linalg::{Matrix, MatrixView};
use image::ImageFormat;
use image::imageops::{FilterType, resize};

pub(super) const ORIGINALS: &str = "yaleb/CroppedYale.zip";
pub(super) const RESIZED: [&str; 2] = ["yaleb/images_32x28.npy", "yaleb/labels.npy"];

const PEOPLE: usize = 38;
const LIGHTS: usize = 64;
const HEIGHT: usize = 32;
const WIDTH: usize = 28;

/// Bicubic with antialiasing, which gives the paper's error for raw nearest neighbours.
fn shrink(pgm: &[u8]) -> Result<Vec<u8>> {
    let face = image::load_from_memory_with_format(pgm, ImageFormat::Pnm)?.into_luma8();
    ensure!(face.dimensions() == (168, 192), "it is not 168 × 192");
    Ok(resize(&face, WIDTH as u32, HEIGHT as u32, FilterType::CatmullRom).into_raw())
}

/// The resized faces in the archive, and their people. Those marked `.bad` count, as in the paper.
pub(super) fn from_originals(path: &Path) -> Result<(Matrix<f32>, Vec<String>)> {
    let mut archive = zip::ZipArchive::new(File::open(path)?)?;
    let is_face = |name: &Cow<'_, str>| {
        name.contains("_P00A")
            && !name.contains("/._")
            && (name.ends_with(".pgm") || name.ends_with(".pgm.bad"))
    };
    let mut names: Vec<String> =
        archive.file_names().flatten().filter(is_face).map(String::from).collect();
    names.sort();
    let people: Vec<String> =
        names.iter().filter_map(|name| name.rsplit(['/', '_']).nth(1)).map(String::from).collect();
    let is_whole = people.len() == PEOPLE * LIGHTS
        && people.chunk_by(|a, b| a == b).all(|lights| lights.len() == LIGHTS);
    ensure!(is_whole, "it has {} faces, not {LIGHTS} each of {PEOPLE} people", people.len());
    let mut pixels = Vec::new();
    for name in &names {
        let mut bytes = Vec::new();
        archive.by_name(name)?.take(1 << 20).read_to_end(&mut bytes)?;
        pixels.extend(shrink(&bytes).with_context(|| name.clone())?.into_iter().map(f32::from));
    }
    Ok((Matrix::new(pixels, HEIGHT * WIDTH)?, people))
}

/// For each pixel, whether each of its eight neighbours is darker. The border is repeated.
pub(super) fn features(faces: MatrixView<'_, f32>) -> Result<Matrix<f32>> {
    ensure!(
        (faces.rows(), faces.columns()) == (PEOPLE * LIGHTS, HEIGHT * WIDTH),
        "Yale B must be {} faces of {HEIGHT} × {WIDTH}",
        PEOPLE * LIGHTS
    );
    let steps = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
    Ok(Matrix::from_fn(faces.rows(), 8 * faces.columns(), |face, at| {
        let (pixel, (down, right)) = (at / 8, steps[at % 8]);
        let row = (pixel / WIDTH).saturating_add_signed(down).min(HEIGHT - 1);
        let column = (pixel % WIDTH).saturating_add_signed(right).min(WIDTH - 1);
        f32::from(faces.row(face)[row * WIDTH + column] < faces.row(face)[pixel])
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(not(has_data), ignore = "needs ATLAS_DATA")]
    fn resizing_agrees_with_the_copy_that_pillow_made() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../..")
            .join(std::env::var_os("ATLAS_DATA").unwrap());
        let copy = atlas_io::Table::read(&[folder.join(RESIZED[0])], &Default::default())
            .unwrap()
            .values
            .to_matrix();
        let ours =
            shrink(&std::fs::read(folder.join("yaleb/samples/yaleB01_P00A+000E+00.pgm")).unwrap())
                .unwrap();
        assert!(
            ours.iter()
                .zip(copy.row(0))
                .all(|(&ours, theirs)| (f64::from(ours) - theirs).abs() <= 1.0)
        );
    }
}
