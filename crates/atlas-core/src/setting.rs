//! The check that every crate makes of a numeric setting.

use std::ops::RangeInclusive;

/// A setting is out of its range.
#[derive(Debug, thiserror::Error)]
#[error("{name} is {value}; it must be {allowed}")]
pub struct SettingError {
    /// The setting, in words.
    pub name: &'static str,
    /// What it was given.
    pub value: f64,
    /// Its range, in words.
    pub allowed: &'static str,
}

impl SettingError {
    /// Refuses the first bad setting. Each comes as its name, its value if given, and the values
    /// allowed, as a range and in words.
    pub fn check(
        settings: impl IntoIterator<
            Item = (&'static str, Option<f64>, (RangeInclusive<f64>, &'static str)),
        >,
    ) -> Result<(), Self> {
        for (name, value, (range, allowed)) in settings {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                return Err(Self { name, value, allowed });
            }
        }
        Ok(())
    }
}
