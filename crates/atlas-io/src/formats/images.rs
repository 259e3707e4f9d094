//! Folders of images. Each is a row of values from 0 to 255, and its subfolder is its label.

use std::path::{Path, PathBuf};

use image::imageops::FilterType;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::{Opened, Shape, Source, check_shape};
use crate::columns::Origin;
use crate::{Cell, ColumnKind, Fault, Features, ReadOptions};

const MOST_IMAGE_BYTES: u64 = 1 << 29;
/// Enough to keep the threads busy, however large the rows.
const FEWEST_IMAGES: usize = 8;

/// Orders `img2` before `img10`.
fn natural_key(path: &Path) -> Vec<Vec<(usize, Vec<u8>)>> {
    let run =
        |run: &[u8]| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec());
    let runs = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .map(run)
            .collect()
    };
    path.iter().map(runs).collect()
}

/// The images under `folder` in order, and the other files that are not hidden.
pub(crate) fn image_files(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Fault> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(std::io::Error::from)?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    files.sort_by_cached_key(|file| natural_key(file));
    Ok(files.into_iter().partition(|file| ImageFormat::from_path(file).is_ok()))
}

fn decoder(path: &Path) -> ImageResult<impl ImageDecoder> {
    let decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_IMAGE_BYTES);
    limits.reserve(decoder.total_bytes())?;
    Ok(decoder)
}

struct ImageSource {
    folder: PathBuf,
    /// Each image's path within the folder, and the same as text.
    files: Vec<(PathBuf, String)>,
    others: Vec<PathBuf>,
    size: [u32; 2],
    may_resize: bool,
    channels: usize,
    batch: std::ops::Range<usize>,
    values: Vec<f64>,
}

impl ImageSource {
    fn width(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize * self.channels
    }

    fn load(&self, file: &Path, out: &mut [f64]) -> Result<(), String> {
        let mut image = upright(&self.folder.join(file)).map_err(|error| error.to_string())?;
        if has_more_pages(&self.folder.join(file)) {
            return Err(
                "it has several pages; save each as a file, or all as one NPY array".to_owned()
            );
        }
        let [height, width] = self.size;
        if matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F) {
            return Err("its values are floats, which have no fixed range; save the images as one NPY array".to_owned());
        }
        if (image.height(), image.width()) != (height, width) {
            if !self.may_resize {
                return Err(format!(
                    "it is {}x{} where {height}x{width} is needed; give them one size with --resize",
                    image.height(),
                    image.width()
                ));
            }
            image = image.resize_exact(width, height, FilterType::Triangle);
        }
        let levels = if self.channels == 1 {
            image.to_luma_alpha16().into_raw()
        } else {
            image.to_rgba16().into_raw()
        };
        for (out, pixel) in out.chunks_mut(self.channels).zip(levels.chunks(self.channels + 1)) {
            // Over white, or a drawing that is all in its transparency would be lost.
            let cover = f64::from(pixel[self.channels]) / f64::from(u16::MAX);
            out.iter_mut().zip(pixel).for_each(|(out, &level)| {
                *out = cover * f64::from(level) / 257.0 + (1.0 - cover) * 255.0
            });
        }
        Ok(())
    }
}

fn has_more_pages(path: &Path) -> bool {
    let pages = || {
        tiff::decoder::Decoder::new(std::io::BufReader::new(std::fs::File::open(path).ok()?)).ok()
    };
    pages().is_some_and(|pages| pages.more_images())
}

/// The image, turned as its camera recorded.
fn upright(path: &Path) -> ImageResult<DynamicImage> {
    let mut decoder = decoder(path)?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

impl Source for ImageSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        self.batch = self.batch.end
            ..self.files.len().min(self.batch.end.saturating_add(most.max(FEWEST_IMAGES)));
        let mut values = std::mem::take(&mut self.values);
        values.resize(self.batch.len() * self.width(), 0.0);
        let load = |(out, (file, name)): (&mut [f64], &(PathBuf, String))| {
            self.load(file, out).err().map(|what| Fault::Image { name: name.clone(), what })
        };
        let fault = values
            .par_chunks_mut(self.width())
            .zip(&self.files[self.batch.clone()])
            .find_map_first(load);
        self.values = values;
        fault.map_or(Ok(self.batch.len()), Err)
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let name = &self.files[self.batch.start + row].1;
        match column.checked_sub(self.width()) {
            None => Cell::Number(self.values[row * self.width() + column]),
            Some(0) => Cell::Text(name.as_bytes()),
            Some(_) => Cell::Text(name.rsplit_once('/').unwrap_or_default().0.as_bytes()),
        }
    }

    fn passed_over(&self) -> Option<String> {
        let first = self.others.first()?.file_name()?;
        Some(format!(
            "files that are no images were passed over: {}, such as {first:?}",
            self.others.len()
        ))
    }
}

pub(super) fn open(
    folder: &Path,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    let (images, others) = image_files(folder)?;
    let named = |path: &PathBuf| {
        let file = path.trim_prefix(folder);
        (
            file.to_owned(),
            file.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        )
    };
    let files: Vec<(PathBuf, String)> = images.iter().map(named).collect();
    let first = images.first().ok_or(Fault::OtherFormat(
        "a folder without images; to stack the tables in it, name them all",
    ))?;
    let (before, was_resized) = match like.map(|like| like.origin) {
        Some(Origin::Images { size, may_resize }) => (Some(size), may_resize),
        _ => (None, false),
    };
    let may_resize = was_resized || options.resize.is_some();
    let size = match (before, options.resize) {
        (Some(size), Some(asked)) if size != asked => return Err(Fault::ImageSize(size)),
        (Some(size), _) | (_, Some(size)) => size,
        (None, None) => upright(first)
            .map(|image| [image.height(), image.width()])
            .map_err(|error| Fault::Image { name: files[0].1.clone(), what: error.to_string() })?,
    };
    let [rows, height, width] = [files.len() as u64, size[0].into(), size[1].into()];
    let pixels = check_shape(&[rows, height, width])?.1;
    let has_colour = || {
        images
            .par_iter()
            .any(|path| decoder(path).is_ok_and(|decoder| decoder.color_type().has_color()))
    };
    let as_before = [1, 3]
        .into_iter()
        .find(|channels| like.is_some_and(|like| like.file_width == channels * pixels));
    let channels = as_before.unwrap_or_else(|| if has_colour() { 3 } else { 1 });
    let shape = Shape::of_numbers(check_shape(&[rows, height, width, channels as u64])?.1);
    let mut shape =
        Shape { column_bytes: rows as f64, origin: Origin::Images { size, may_resize }, ..shape }
            .with_column("file", ColumnKind::RowName);
    if files.iter().any(|file| file.1.contains('/')) {
        shape = shape.with_column("label", ColumnKind::Label);
    }
    let folder = folder.to_owned();
    Ok((
        Box::new(ImageSource {
            folder,
            files,
            others,
            size,
            may_resize,
            channels,
            batch: 0..0,
            values: Vec::new(),
        }),
        shape,
    ))
}
