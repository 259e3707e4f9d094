//! Track row column files: markers as text, as OpenSim reads them.

use std::fmt::Write;

use atlas_io::{formula_guard, unguarded};
use atlas_linalg::Matrix;

use super::lines::{Line, lines};
use super::{Flaw, MOST_JOINTS, MOST_VALUES, Parsed, centimetres_in};
use crate::{Joints, Motion, Note};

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
    let name = |cell: String| String::from_utf8_lossy(unguarded(cell.as_bytes())).into_owned();
    let mut markers: Vec<String> = filled(names).skip(2).take(MOST_JOINTS + 1).map(name).collect();
    let claimed = number("NumMarkers").map_or(markers.len(), |claimed| claimed as usize);
    // A name that is left out would shift all those after it.
    if markers.len() < claimed {
        return Err(names.flaw(format!(
            "{} markers are named, fewer than the header's NumMarkers",
            markers.len()
        )));
    }

    let is_axis_line =
        |line: &Line<'_>| filled(*line).next().is_none_or(|cell| cell.starts_with(['X', 'x']));
    let rows: Vec<Line<'_>> =
        lines.skip_while(is_axis_line).filter(|line| filled(*line).next().is_some()).collect();
    let coordinates = |cells: &[String]| {
        cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0).saturating_sub(1)
    };
    // Capture systems add the markers that no one has named. Without separators, a line that is
    // too long cannot be told from lines that are cut.
    let may_be_longer = |line: &&Line<'_>| {
        separator.is_some_and(|mark| line.text.matches(mark).count() > 3 * markers.len() + 3)
    };
    let most = rows
        .iter()
        .filter(may_be_longer)
        .map(|&line| coordinates(&cells(line)) / 3)
        .max()
        .unwrap_or(0);
    if most > MOST_JOINTS {
        return Err(Flaw::TooLarge);
    }
    let named = markers.len();
    let mut longer =
        rows.iter().filter(may_be_longer).filter(|&&line| coordinates(&cells(line)) > 3 * named);
    if let (Some(line), None) = (longer.next(), longer.next())
        && number("NumFrames").is_some_and(|frames| frames > rows.len() as f64)
    {
        return Err(line.flaw("two frames seem to have run together".to_owned()));
    }
    markers.extend((named + 1..=most).map(|number| format!("point{number}")));
    let (joints, mut values) = (Joints::named(markers), Vec::new());
    let (width, mut rows) = (3 * joints.count(), rows.into_iter().peekable());
    while let Some(line) = rows.next() {
        let cells = cells(line);
        let given = coordinates(&cells);
        // Writers may drop the gaps at the end of a line, but a short last line is a cut.
        let is_cut = cells.len() < 3 * named + 2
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
        notes: Vec::from_iter(
            (claimed != joints.count())
                .then_some(Note::MarkerCount { claimed, found: joints.count() }),
        ),
        ..Parsed::new(joints, Matrix::new(values, width).unwrap_or_default())
    })
}

/// The format has no quotes, so it cannot hold every name.
pub(super) fn check_names(joints: &Joints) -> Result<(), Flaw> {
    let is_lost = |name: &&String| {
        name.is_empty()
            || name.contains(|c: char| c.is_control() || c == '"')
            || name.trim() != *name
    };
    joints.names().iter().find(is_lost).map_or(Ok(()), |name| {
        Err(Flaw::Whole(format!(
            "a TRC file cannot hold the name {name:?}; write CSV, or rename the joint"
        )))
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
        write!(text, "\t{}{name}\t\t", formula_guard(name.as_bytes()))?;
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
