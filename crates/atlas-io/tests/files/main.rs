//! Reading and writing, through the crate's public interface.

mod arff;
mod formats;
mod labels;
mod round_trip;
mod rules;
mod tables;
