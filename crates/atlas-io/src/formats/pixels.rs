//! The pixels of one image file.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, Rgb32FImage, RgbImage};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{ByteOrder, PhotometricInterpretation, SampleFormat, Tag};

const MOST_BYTES: u64 = 1 << 29;
const LUMINANCE: [f64; 3] = [0.2126, 0.7152, 0.0722];

pub(super) type Failure = Box<dyn Error + Send + Sync>;

/// An image, turned as its camera recorded.
pub(super) struct Pixels(DynamicImage);

fn reserve(bytes: u64) -> Result<(), Failure> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    Ok(limits.reserve(bytes)?)
}

impl Pixels {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let reader = ImageReader::open(path)?.with_guessed_format()?;
        let rare = if reader.format() == Some(ImageFormat::Tiff) { rare_tiff(path)? } else { None };
        let (mut image, orientation) = match rare {
            Some(found) => found,
            None => {
                let mut decoder = reader.into_decoder()?;
                reserve(decoder.total_bytes())?;
                let orientation = decoder.orientation()?;
                (DynamicImage::from_decoder(decoder)?, orientation)
            }
        };
        image.apply_orientation(orientation);
        Ok(Self(image))
    }

    /// Whether an image has colour that shows. Many formats store grey as three equal levels.
    pub(super) fn has_colour(path: &Path) -> bool {
        let decoder =
            || ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_decoder().ok();
        decoder().is_none_or(|decoder| decoder.color_type().has_color())
            && Self::read(path).is_ok_and(|image| !image.is_grey())
    }

    fn is_grey(&self) -> bool {
        let mut is_grey = true;
        self.visit(|[red, green, blue]| {
            is_grey &= red.total_cmp(&green).is_eq() && red.total_cmp(&blue).is_eq()
        });
        is_grey
    }

    /// The height and the width.
    pub(super) fn size(&self) -> [u32; 2] {
        [self.0.height(), self.0.width()]
    }

    fn has_floats(&self) -> bool {
        matches!(self.0, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
    }

    pub(super) fn resized(self, [height, width]: [u32; 2]) -> Self {
        if !self.has_floats() {
            return Self(self.0.resize_exact(width, height, FilterType::Triangle));
        }
        // The library clips floats to 0 and 1.
        let mut floats = self.0.into_rgb32f();
        let (low, high) =
            floats.iter().fold((f32::NAN, f32::NAN), |(low, high), &x| (low.min(x), high.max(x)));
        let range = (high - low).max(f32::MIN_POSITIVE);
        floats.iter_mut().for_each(|x| *x = (*x - low) / range);
        let mut floats = image::imageops::resize(&floats, width, height, FilterType::Triangle);
        floats.iter_mut().for_each(|x| *x = *x * range + low);
        Self(floats.into())
    }

    /// Gives each pixel's red, green and blue: floats as they are, and levels from 0 to 255.
    fn visit(&self, mut each: impl FnMut([f64; 3])) {
        if self.has_floats() {
            return self.0.to_rgb32f().pixels().for_each(|pixel| each(pixel.0.map(f64::from)));
        }
        for &image::Rgba([red, green, blue, alpha]) in self.0.to_rgba16().pixels() {
            // Over white, or a drawing that is all in its transparency would be lost.
            let cover = f64::from(alpha) / f64::from(u16::MAX);
            each(
                [red, green, blue]
                    .map(|level| cover * f64::from(level) / 257.0 + (1.0 - cover) * 255.0),
            );
        }
    }

    /// Fills `out` with one value for each pixel, or three.
    pub(super) fn write(&self, channels: usize, out: &mut [f64]) {
        let mut places = out.chunks_mut(channels);
        self.visit(|colour @ [red, green, blue]| match places.next() {
            Some([grey]) if red == green && red == blue => *grey = red,
            Some([grey]) => {
                *grey = colour.iter().zip(LUMINANCE).map(|(x, weight)| x * weight).sum()
            }
            Some(place) => place.copy_from_slice(&colour),
            None => {}
        });
    }
}

/// A TIFF with a palette or with grey measurements, which the `image` crate does not take.
fn rare_tiff(path: &Path) -> Result<Option<(DynamicImage, Orientation)>, Failure> {
    let mut decoder = Decoder::new(BufReader::new(File::open(path)?))?;
    if decoder.more_images() {
        return Err("it has several pages; save each as a file, or all as one NPY array".into());
    }
    let mut tag =
        |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map(|values| values?.first().copied());
    let has_palette = tag(Tag::PhotometricInterpretation)?
        == Some(PhotometricInterpretation::RGBPalette.to_u16());
    let is_measured = tag(Tag::SamplesPerPixel)?.unwrap_or(1) == 1
        && (tag(Tag::SampleFormat)?.is_some_and(|format| format != SampleFormat::Uint.to_u16())
            || tag(Tag::BitsPerSample)? > Some(16));
    let orientation = tag(Tag::Orientation)?.and_then(|code| Orientation::from_exif(code as u8));
    if !has_palette && !is_measured {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions()?;
    reserve((u64::from(width) * u64::from(height)).saturating_mul(12))?;
    let image = if has_palette {
        RgbImage::from_raw(width, height, palette_colours(decoder, path)?).map(DynamicImage::from)
    } else {
        let greys = measurements(decoder.read_image()?);
        Rgb32FImage::from_raw(width, height, greys.into_iter().flat_map(|x| [x; 3]).collect())
            .map(DynamicImage::from)
    };
    Ok(Some((
        image.ok_or("it has too few pixels")?,
        orientation.unwrap_or(Orientation::NoTransforms),
    )))
}

fn measurements(decoded: DecodingResult) -> Vec<f32> {
    macro_rules! as_floats {
        ($($kind:ident)*) => {
            match decoded {
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                DecodingResult::F32(values) => values,
                $(DecodingResult::$kind(values) => values.into_iter().map(|x| x as f32).collect(),)*
            }
        };
    }
    as_floats!(U8 U16 U32 U64 I8 I16 I32 I64 F64)
}

/// The `tiff` crate decodes no palette, so it gets a copy that calls the indices grey levels.
fn palette_colours(mut decoder: Decoder<BufReader<File>>, path: &Path) -> Result<Vec<u8>, Failure> {
    let (map, (width, _)) = (decoder.get_tag_u16_vec(Tag::ColorMap)?, decoder.dimensions()?);
    let bits = decoder.find_tag_unsigned::<usize>(Tag::BitsPerSample)?.unwrap_or(1);
    if ![1, 2, 4, 8].contains(&bits) || map.len() != 3 << bits {
        return Err("its palette does not have a colour for each index of up to 8 bits".into());
    }
    let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let short = |x: u16| if is_big_endian { x.to_be_bytes() } else { x.to_le_bytes() };
    // The tag, the type of a short, a count of one, and the value.
    let count = if is_big_endian { [0, 1] } else { [1, 0] };
    let entry = |kind: PhotometricInterpretation| {
        [Tag::PhotometricInterpretation.to_u16(), 3, count[0], count[1], kind.to_u16()]
            .map(short)
            .concat()
    };
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    reserve(path.metadata()?.len())?;
    let mut bytes = std::fs::read(path)?;
    let wanted = entry(PhotometricInterpretation::RGBPalette);
    let found = bytes.get(directory..).and_then(|rest| memchr::memmem::find(rest, &wanted));
    let at = directory + found.ok_or("a BigTIFF with a palette is not read; save it as RGB")?;
    bytes[at..at + wanted.len()].copy_from_slice(&entry(PhotometricInterpretation::BlackIsZero));

    let DecodingResult::U8(packed) = Decoder::new(Cursor::new(bytes))?.read_image()? else {
        return Err("its indices are no bytes".into());
    };
    let map = &map;
    let colours = |row: &[u8]| {
        let index =
            |bit: usize| usize::from(row[bit / 8] >> (8 - bits - bit % 8)) & ((1 << bits) - 1);
        let indices = Vec::from_fn(width as usize, |pixel| index(pixel * bits));
        indices
            .into_iter()
            .flat_map(move |at| [0, 1, 2].map(|channel| (map[(channel << bits) + at] >> 8) as u8))
    };
    Ok(packed.chunks_exact((width as usize * bits).div_ceil(8).max(1)).flat_map(colours).collect())
}
