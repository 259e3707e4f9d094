//! What each part of a Parquet schema is to a table.

use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::schema::types::{SchemaDescriptor, Type};

/// A part of the schema, with the numbers of its leaves.
pub(super) enum Field {
    /// A value, or a list of numbers.
    Leaf(usize),
    /// Spark's vector: its `type`, `size`, `indices` and `values`.
    Vector { name: String, leaves: [usize; 4] },
    /// A map, a list of records or a list of text, which has no fixed columns.
    Nested { name: String },
}

pub(super) fn fields(schema: &SchemaDescriptor) -> Vec<Field> {
    let (mut fields, mut next_leaf) = (Vec::new(), 0);
    for part in schema.root_schema().get_fields() {
        visit(part, part.name().to_owned(), &mut next_leaf, &mut fields);
    }
    fields
}

fn leaves(part: &Type) -> Vec<&Type> {
    if part.is_primitive() {
        return vec![part];
    }
    part.get_fields().iter().flat_map(|inner| leaves(inner)).collect()
}

fn is_repeated(part: &Type) -> bool {
    let about = part.get_basic_info();
    about.has_repetition() && about.repetition() == Repetition::REPEATED
}

fn visit(part: &Type, name: String, next_leaf: &mut usize, fields: &mut Vec<Field>) {
    let (first, leaves) = (*next_leaf, leaves(part));
    let inner = if part.is_primitive() { &[] } else { part.get_fields() };
    let is_list = is_repeated(part) || matches!(inner, [only] if is_repeated(only));
    let place = |wanted| inner.iter().position(|field| field.name() == wanted).map(|at| first + at);
    let is_text = |leaf: &Type| {
        leaf.get_physical_type() == Physical::BYTE_ARRAY
            && leaf.get_basic_info().converted_type() != ConvertedType::DECIMAL
    };
    fields.push(match (["type", "size", "indices", "values"].map(place), &leaves[..]) {
        (_, [only]) if !(is_list && is_text(only)) => Field::Leaf(first),
        _ if is_list => Field::Nested { name },
        ([Some(kind), Some(size), Some(indices), Some(values)], [_, _, _, _])
            if inner.len() == 4 =>
        {
            Field::Vector { name, leaves: [kind, size, indices, values] }
        }
        _ => {
            let within = |field: &Type| format!("{name}.{}", field.name());
            return inner.iter().for_each(|field| visit(field, within(field), next_leaf, fields));
        }
    });
    *next_leaf += leaves.len();
}
