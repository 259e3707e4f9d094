//! A summary as people read it.

use std::fmt;

use serde_json::Value;

use super::Summary;

const SHOWN_NAMES: usize = 12;
const SHOWN_CLASSES: usize = 40;

pub(super) fn confusion_table(labels: &[String], counts: &[Vec<u64>]) -> Vec<String> {
    if labels.len() > SHOWN_CLASSES {
        return vec!["The confusion matrix is too wide to show; --json has it.".to_owned()];
    }
    let names = labels.iter().map(|label| label.escape_debug().take(12).collect::<String>());
    let mut rows = vec![[String::new()].into_iter().chain(names.clone()).collect::<Vec<_>>()];
    rows.extend(names.zip(counts).map(|(name, counts)| {
        [name].into_iter().chain(counts.iter().map(u64::to_string)).collect()
    }));
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0) + 1;
    let widths: Vec<usize> = (0..=labels.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:>width$}")).collect()
    };
    ["\nTrue labels down, predictions across:".to_owned()]
        .into_iter()
        .chain(rows.iter().map(line))
        .collect()
}

/// One fact a line. Lists other than names are left to the JSON.
impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(name, value): (&String, &Value)| {
            let text = match value {
                Value::Array(names) if names.first().is_some_and(Value::is_string) => {
                    let shown: Vec<String> =
                        names.iter().take(SHOWN_NAMES).map(Value::to_string).collect();
                    shown.join(", ") + if names.len() > SHOWN_NAMES { ", …" } else { "" }
                }
                Value::Null | Value::Array(_) | Value::Object(_) => return None,
                Value::Bool(value) => (if *value { "yes" } else { "no" }).to_owned(),
                Value::String(text) => text.clone(),
                Value::Number(number) if number.is_f64() => six_digits(number.as_f64()?),
                Value::Number(number) => number.to_string(),
            };
            Some(format!("{:22} {text}", name.replace('_', " ")))
        };
        out.write_str(
            &self
                .facts
                .iter()
                .filter_map(line)
                .chain(self.table.iter().cloned())
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

fn six_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}
