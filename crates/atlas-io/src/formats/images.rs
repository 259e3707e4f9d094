//! Folders of images. Each is a row of pixels, and its subfolder is its label.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::pixels::{Failure, Pixels};
use super::{Opened, Shape, Source, check_shape};
use crate::columns::Origin;
use crate::{Cell, ColumnKind, Fault, Features, ReadOptions};

/// Enough to keep the threads busy, however large the rows.
const FEWEST_IMAGES: usize = 8;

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

    fn load(&self, file: &Path, out: &mut [f64]) -> Result<(), Failure> {
        let mut image = Pixels::read(&self.folder.join(file))?;
        if image.size() != self.size {
            if !self.may_resize {
                let [found, needed] =
                    [image.size(), self.size].map(|[height, width]| format!("{height}x{width}"));
                return Err(format!(
                    "it is {found} where {needed} is needed; give them one size with --resize"
                )
                .into());
            }
            image = image.resized(self.size);
        }
        image.write(self.channels, out);
        Ok(())
    }
}

impl Source for ImageSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        self.batch = self.batch.end
            ..self.files.len().min(self.batch.end.saturating_add(most.max(FEWEST_IMAGES)));
        let mut values = std::mem::take(&mut self.values);
        values.resize(self.batch.len() * self.width(), 0.0);
        let load = |(out, (file, name)): (&mut [f64], &(PathBuf, String))| {
            self.load(file, out)
                .err()
                .map(|what| Fault::Image { name: name.clone(), what: what.to_string() })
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
    images: Vec<PathBuf>,
    others: Vec<PathBuf>,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    let named = |path: &PathBuf| {
        let file = path.trim_prefix(folder);
        (
            file.to_owned(),
            file.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        )
    };
    let files: Vec<(PathBuf, String)> = images.iter().map(named).collect();
    let first = images.first().ok_or(Fault::NoRows)?;
    let (before, was_resized) = match like.map(|like| like.origin) {
        Some(Origin::Images { size, may_resize }) => (Some(size), may_resize),
        _ => (None, false),
    };
    let may_resize = was_resized || options.resize.is_some();
    let size = match (before, options.resize) {
        (Some(size), Some(asked)) if size != asked => return Err(Fault::ImageSize(size)),
        (Some(size), _) | (_, Some(size)) => size,
        (None, None) => Pixels::read(first)
            .map(|image| image.size())
            .map_err(|error| Fault::Image { name: files[0].1.clone(), what: error.to_string() })?,
    };
    let [rows, height, width] = [files.len() as u64, size[0].into(), size[1].into()];
    let pixels = check_shape(&[rows, height, width])?.1;
    let has_colour = || images.par_iter().any(|path| Pixels::has_colour(path));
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
