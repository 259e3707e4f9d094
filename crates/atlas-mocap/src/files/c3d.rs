//! C3D marker files, from Intel, DEC and MIPS processors.

use std::collections::{HashMap, HashSet};

use atlas_linalg::Matrix;

use super::{Flaw, Parsed, centimetres_in};
use crate::{Joints, Note};

const BLOCK: usize = 512;
const KEY: u8 = 0x50;
/// Lists of the points that hold the results of a model, and no place.
const COMPUTED: [&str; 6] = ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"];
/// The type of a parameter is the size of its values.
const FLOAT: u8 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    fn word(self, bytes: &[u8]) -> u16 {
        let pair = bytes.first_chunk().copied().unwrap_or_default();
        if self == Self::Mips { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
    }

    fn float(self, bytes: &[u8]) -> f64 {
        let [a, b, c, d] = bytes.first_chunk().copied().unwrap_or_default();
        match self {
            Self::Intel => f32::from_le_bytes([a, b, c, d]).into(),
            Self::Mips => f32::from_be_bytes([a, b, c, d]).into(),
            // The halves are exchanged, and the exponent is greater by two.
            Self::Dec => f64::from(f32::from_le_bytes([c, d, a, b])) / 4.0,
        }
    }
}

/// A parameter's values, and the length of each if they are strings.
#[derive(Clone, Copy)]
struct Parameter<'a> {
    bytes: &'a [u8],
    length: usize,
    kind: u8,
}

impl Parameter<'_> {
    /// A float, or one or two unsigned words with the low one first.
    fn count(self, processor: Processor) -> usize {
        if self.kind == FLOAT {
            return processor.float(self.bytes) as usize;
        }
        let word =
            |at: usize| usize::from(processor.word(self.bytes.get(at..).unwrap_or_default()));
        word(0) + (word(2) << 16)
    }

    fn strings(self) -> impl Iterator<Item = String> {
        self.bytes
            .chunks(self.length.max(1))
            .map(|text| String::from_utf8_lossy(text).trim_matches([' ', '\0']).to_owned())
    }
}

/// The parameters by `GROUP:NAME`, as far as the chain of records holds.
fn parameters(mut rest: &[u8], processor: Processor) -> HashMap<String, Parameter<'_>> {
    let (mut groups, mut found) = (HashMap::new(), Vec::new());
    while let [length @ 1..=255, group, body @ ..] = rest {
        // A negative length marks a locked record.
        let Some((name, body)) = body.split_at_checked(length.cast_signed().unsigned_abs().into())
        else {
            break;
        };
        let (name, group) = (String::from_utf8_lossy(name).to_uppercase(), group.cast_signed());
        if group < 0 {
            groups.insert(group.unsigned_abs(), name);
        } else if let [_, _, kind, axes, tail @ ..] = body
            && let Some((shape, data)) = tail.split_at_checked((*axes).into())
        {
            let size =
                shape.iter().fold(usize::from(kind.cast_signed().unsigned_abs()), |size, &axis| {
                    size.saturating_mul(axis.into())
                });
            let length = shape.first().map_or(1, |&length| length.into());
            found.extend(data.get(..size).map(|bytes| {
                (group.unsigned_abs(), name, Parameter { bytes, length, kind: *kind })
            }));
        }
        match body.get(processor.word(body).into()..) {
            Some(next) if next.len() < body.len() => rest = next,
            _ => break,
        }
    }
    found
        .into_iter()
        .filter_map(|(group, name, value)| Some((format!("{}:{name}", groups.get(&group)?), value)))
        .collect()
}

pub(super) fn parse(bytes: &[u8]) -> Result<Parsed, Flaw> {
    let whole = |what: &str| Flaw::Whole(what.to_owned());
    let from_block =
        |block: usize| bytes.get(block.checked_sub(1).filter(|&before| before > 0)? * BLOCK..);
    let header = bytes
        .get(..BLOCK)
        .filter(|header| header[1] == KEY)
        .ok_or_else(|| whole("it has no C3D header"))?;
    let (processor, records) = match from_block(header[0].into()) {
        Some([_, _, _, 84, records @ ..]) => (Processor::Intel, records),
        Some([_, _, _, 85, records @ ..]) => (Processor::Dec, records),
        Some([_, _, _, 86, records @ ..]) => (Processor::Mips, records),
        _ => return Err(whole("its parameters are missing, or name no known processor")),
    };
    let word = |at: usize| usize::from(processor.word(&header[2 * at..]));
    let (points, analog, scale) = (word(1), word(2), processor.float(&header[12..]));
    if points == 0 || !scale.is_normal() {
        return Err(whole("its header gives no markers or no scale"));
    }
    let data = from_block(word(8)).ok_or_else(|| whole("it ends before frame 1"))?;
    let parameters = parameters(records, processor);
    let parameter = |name: &str| parameters.get(name).copied();

    let size = if scale < 0.0 { 4 } else { 2 };
    let record_bytes = (4 * points + analog) * size;
    let records = data.chunks_exact(record_bytes);

    // The header's frame numbers end at 65,535. Beyond it, writers stop there or wrap around.
    let count = |name| parameter(name).map(|field: Parameter<'_>| field.count(processor));
    let (first, last) = (word(3), word(4));
    let in_header = (last + 1).saturating_sub(first);
    let trial = count("TRIAL:ACTUAL_END_FIELD").map(|last| {
        last.saturating_add(1).saturating_sub(count("TRIAL:ACTUAL_START_FIELD").unwrap_or(first))
    });
    let stated = [trial, count("POINT:LONG_FRAMES"), count("POINT:FRAMES")].into_iter().flatten();
    let is_stopped = [i16::MAX as usize, u16::MAX.into()].contains(&last);
    // The last block is filled up with zeros.
    let is_filled = |record: &[u8]| record.iter().any(|&byte| byte != 0);
    let in_data = records.clone().rposition(is_filled).map_or(0, |last| last + 1);
    // A count that the data does not bear out may be stale, unless the header cannot be right.
    let longest = stated.filter(|&frames| is_stopped || last < first || frames <= in_data).max();
    let has_wrapped = in_data > u16::MAX.into() && (first + in_data - 1) % (1 << 16) == last;
    let claimed = match longest.filter(|&frames| frames > in_header) {
        Some(frames) => frames,
        None if is_stopped || has_wrapped => in_header.max(in_data),
        None => in_header,
    };
    let frames = records.len().min(claimed);
    if frames < claimed && records.remainder().iter().any(|&byte| byte != 0) {
        return Err(Flaw::Whole(format!("it is cut off in frame {} of {claimed}", frames + 1)));
    }
    let number = |bytes: &[u8]| {
        if scale < 0.0 {
            processor.float(bytes)
        } else {
            f64::from(processor.word(bytes).cast_signed()) * scale
        }
    };
    let place = |point: &[u8]| {
        // A negative residual marks a gap.
        let is_gap = number(&point[3 * size..]) < 0.0;
        [0, 1, 2].map(|axis| if is_gap { f64::NAN } else { number(&point[axis * size..]) })
    };
    // A list holds 255 names, and goes on in LABELS2 and so on.
    let strings = |name: &'static str| {
        let part = move |number: usize| {
            parameter(&format!(
                "POINT:{name}{}",
                if number > 1 { number.to_string() } else { String::new() }
            ))
        };
        (1..).map_while(part).flat_map(Parameter::strings)
    };
    let computed: HashSet<String> = COMPUTED.into_iter().flat_map(strings).collect();
    let labels = strings("LABELS").chain(std::iter::repeat(String::new()));
    let names = (1..=points)
        .zip(labels)
        .map(|(number, label)| if label.is_empty() { format!("point{number}") } else { label });
    // The lists may leave out the subject's name, as in `Anna:LKneeAngles`.
    let is_marker = |name: &str| {
        !computed.contains(name)
            && name.rsplit_once(':').is_none_or(|(_, bare)| !computed.contains(bare))
    };
    let (markers, others): (Vec<_>, Vec<_>) =
        names.enumerate().partition(|(_, name)| is_marker(name));
    let values = records
        .take(frames)
        .flat_map(|record| markers.iter().flat_map(move |(at, _)| place(&record[4 * size * at..])))
        .collect();
    let values = Matrix::new(values, 3 * markers.len()).unwrap_or_default();
    let others: Vec<String> = others.into_iter().map(|(_, name)| name).collect();
    Ok(Parsed {
        rate: Some(processor.float(&header[20..])),
        centimetres: parameter("POINT:UNITS")
            .and_then(|units| centimetres_in(&units.strings().next()?)),
        claimed_frames: Some(claimed),
        notes: Vec::from_iter((!others.is_empty()).then_some(Note::ComputedPoints(others))),
        ..Parsed::new(Joints::named(markers.into_iter().map(|(_, name)| name)), values)
    })
}
