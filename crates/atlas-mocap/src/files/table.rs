//! Joints in plain arrays and tables.

use std::path::Path;

use atlas_io::{Fault, IoError, ReadOptions, TableReader, TableWriter};
use atlas_linalg::Matrix;

use super::{FileError, Flaw, Parsed};
use crate::{Joints, Note, Recording};

const AXES: [char; 3] = ['x', 'y', 'z'];

/// The joint and axis of a name such as `knee_x`, `Knee.X`, `kneeX`, `knee_x (cm)`, `x_knee` or `x3`.
fn split(name: &str, axis_first: bool) -> Option<(&str, usize)> {
    // Brackets start a unit, unless the axis comes after them.
    let ends_in_axis = matches!(name.trim().as_bytes(), [.., b'_', b'x' | b'y' | b'z']);
    let name = if ends_in_axis { name } else { name.split(['(', '[']).next()? }.trim();
    let mut letters = name.chars();
    let letter =
        if axis_first { letters.next() } else { letters.next_back() }?.to_ascii_lowercase();
    let (rest, marks) = (letters.as_str().trim(), ['_', '.', '-', ':']);
    let joint = if axis_first { rest.trim_prefix(marks) } else { rest.trim_suffix(marks) };
    Some((joint.trim(), AXES.iter().position(|&axis| axis == letter)?))
}

/// The joints that have a column for x and for y, and their columns by axis.
fn group(names: &[String], axis_first: bool) -> Vec<(&str, [Option<usize>; 3])> {
    let (mut joints, mut places) = (Vec::new(), std::collections::HashMap::new());
    for (column, (joint, axis)) in
        names.iter().enumerate().filter_map(|(at, name)| Some((at, split(name, axis_first)?)))
    {
        let place = *places.entry(joint.to_lowercase()).or_insert(joints.len());
        joints.resize(joints.len().max(place + 1), (joint, [None; 3]));
        joints[place].1[axis] = Some(column);
    }
    joints.retain(|(_, columns)| columns.iter().flatten().count() >= 2);
    joints
}

pub(super) fn read<const N: usize>(path: &Path) -> Result<Parsed, FileError> {
    let mut reader =
        TableReader::open(path, &ReadOptions { allow_missing: true, ..ReadOptions::default() })?;
    let (width, wrong) = (reader.features().count(), |what: String| Flaw::Whole(what).at(path));
    let names = reader.features().names().map_or_default(<[String]>::to_vec);
    let groups = [true, false]
        .map(|axis_first| group(&names, axis_first))
        .into_iter()
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let (joints, columns): (Joints, Vec<usize>) = if groups.is_empty() {
        if let [_, coordinates] = *reader.item_shape()
            && coordinates != N
        {
            return Err(wrong(format!(
                "its last axis has {coordinates} coordinates, where {N} are needed"
            )));
        }
        if width % N != 0 || names.iter().any(|name| name.parse::<usize>().is_err()) {
            return Err(wrong(format!(
                "its {width} columns must be {N} for each joint, with names such as knee_x or with none"
            )));
        }
        (Joints::unnamed(width / N), (0..width).collect())
    } else {
        let is_odd = |(_, columns): &&(&str, [Option<usize>; 3])| {
            (0..3).any(|axis| columns[axis].is_some() != (axis < N))
        };
        if let Some((joint, _)) = groups.iter().find(is_odd) {
            return Err(wrong(format!(
                "{joint:?} must have columns for just {}",
                ["x and y", "x, y and z"][N - 2]
            )));
        }
        let is_numbered = groups.iter().all(|(joint, _)| joint.parse::<usize>().is_ok());
        let joints = if is_numbered {
            Joints::unnamed(groups.len())
        } else {
            Joints::named(groups.iter().map(|group| group.0))
        };
        (joints, groups.iter().flat_map(|group| group.1).flatten().collect())
    };
    let mut values = Matrix::zeros(0, columns.len());
    // The hint names options that only tables have.
    let without_hint = |mut error: IoError| {
        if let Fault::NotANumber { hint, .. } = &mut error.fault {
            *hint = "";
        }
        error
    };
    while let Some(batch) = reader.next_batch(1).map_err(without_hint)? {
        values.append(
            Matrix::from_fn(batch.values.rows(), columns.len(), |row, at| {
                batch.values.get(row, columns[at])
            })
            .view(),
        );
    }
    let unused: Vec<String> = names
        .iter()
        .enumerate()
        .filter(|(at, _)| !columns.contains(at))
        .map(|(_, name)| name.clone())
        .collect();
    let mut notes = Vec::from_iter((!unused.is_empty()).then_some(Note::UnusedColumns(unused)));
    // Notes are told with their file's name.
    let bare = |text: String| text.trim_prefix(&format!("{}: ", path.display())).to_owned();
    notes.extend(reader.passed_over().map(bare).map(Note::PassedOver));
    Ok(Parsed { notes, ..Parsed::new(joints, values) })
}

pub(super) fn write<const N: usize>(
    recording: &Recording<N>,
    writer: TableWriter,
) -> Result<(), FileError> {
    let columns =
        |name: &String| AXES[..N].iter().map(|axis| format!("{name}_{axis}")).collect::<Vec<_>>();
    let mut writer = writer.in_groups_of(N);
    writer.begin(&recording.joints().names().iter().flat_map(columns).collect::<Vec<_>>())?;
    writer.write_matrix(recording.values().view())?;
    Ok(writer.finish()?)
}
