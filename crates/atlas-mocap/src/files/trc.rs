//! Track row column files: markers as text, as OpenSim reads them.

use std::fmt::Write;

use atlas_linalg::Matrix;

use super::lines::{Line, lines};
use super::{Flaw, MOST_JOINTS, MOST_VALUES, Parsed, centimetres_in};
use crate::{Joints, Motion};

pub(super) fn parse(text: &str) -> Result<Parsed, Flaw> {
    let mut lines = lines(text).skip_while(|line| !line.text.to_lowercase().contains("datarate"));
    let mut next = || {
        lines.next().ok_or_else(|| {
            Flaw::Whole("it lacks the lines DataRate and Frame# of a TRC header".to_owned())
        })
    };
    let (keys, settings, names) = (next()?, next()?, next()?);
    let separator = ['\t', ';', ','].into_iter().find(|&mark| keys.text.contains(mark));
    let cells = |line: Line<'_>| -> Vec<String> {
        let clean = |cell: &str| cell.trim().trim_matches('"').to_owned();
        match separator {
            Some(mark) => line.text.split(mark).map(clean).collect(),
            None => line.text.split_whitespace().map(clean).collect(),
        }
    };
    let filled = |line: Line<'_>| cells(line).into_iter().filter(|cell| !cell.is_empty());
    let setting = |name: &str| {
        filled(keys)
            .zip(filled(settings))
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|pair| pair.1)
    };
    let number = |name| setting(name).and_then(|value| value.replace(',', ".").parse::<f64>().ok());
    let joints = Joints::named(filled(names).skip(2).take(MOST_JOINTS + 1));
    if number("NumMarkers").is_some_and(|claimed| claimed != joints.count() as f64) {
        return Err(names.flaw(format!(
            "{} markers are named, which is not the header's NumMarkers",
            joints.count()
        )));
    }

    let (width, mut values) = (3 * joints.count(), Vec::new());
    let is_axis_line =
        |line: &Line<'_>| filled(*line).next().is_none_or(|cell| cell.starts_with(['X', 'x']));
    let mut rows =
        lines.skip_while(is_axis_line).filter(|line| filled(*line).next().is_some()).peekable();
    while let Some(line) = rows.next() {
        let cells = cells(line);
        let given = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0).saturating_sub(1);
        // Writers may drop the gaps at the end of a line, but a short last line is a cut.
        let is_cut = cells.len() < width + 2
            && (separator.is_none() || (rows.peek().is_none() && !text.ends_with(['\n', '\r'])));
        if is_cut || given > width || given % 3 != 0 {
            return Err(line.flaw(format!(
                "this frame has {given} coordinates for {} markers",
                joints.count()
            )));
        }
        line.number(&cells[0])?;
        if values.len() + width > MOST_VALUES {
            return Err(Flaw::TooLarge);
        }
        for cell in (2..width + 2).map(|at| cells.get(at).map_or_default(String::as_str)) {
            let is_gap = cell.is_empty() || cell.eq_ignore_ascii_case("nan");
            values.push(if is_gap { f64::NAN } else { line.number(&cell.replace(',', "."))? });
        }
    }
    Ok(Parsed {
        rate: number("DataRate"),
        centimetres: setting("Units").as_deref().and_then(centimetres_in),
        claimed_frames: number("NumFrames").map(|frames| frames as usize),
        ..Parsed::new(joints, Matrix::new(values, width).unwrap_or_default())
    })
}

/// In millimetres, which every reader knows.
pub(super) fn format(motion: &Motion, rate: f64) -> Result<String, std::fmt::Error> {
    let (frames, names) = (motion.frames(), motion.joints().names());
    let mut text = String::from("PathFileType\t4\t(X/Y/Z)\tmotion.trc\n");
    text += "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n";
    write!(
        text,
        "{rate}\t{rate}\t{frames}\t{}\tmm\t{rate}\t1\t{frames}\nFrame#\tTime",
        names.len()
    )?;
    for name in names {
        // These files are often opened in a spreadsheet.
        let guard = if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        write!(text, "\t{guard}{}\t\t", name.replace(|c: char| c.is_control() || c == '"', "_"))?;
    }
    text += "\n\t";
    (1..=names.len()).try_for_each(|at| write!(text, "\tX{at}\tY{at}\tZ{at}"))?;
    text += "\n\n";
    for (frame, row) in motion.values().iter_rows().enumerate() {
        write!(text, "{}\t{:.6}", frame + 1, frame as f64 / rate)?;
        row.iter().try_for_each(|x| {
            if x.is_nan() { text.write_char('\t') } else { write!(text, "\t{:.5}", 10.0 * x) }
        })?;
        text.push('\n');
    }
    Ok(text)
}
