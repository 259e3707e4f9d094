//! `cargo xtask download` and `cargo xtask reproduce-tables`.

mod download;
mod lab;
mod plot;
mod sets;
mod table;
mod tables;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::lab::Lab;
use crate::sets::Set;
use crate::tables::Name;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    task: Task,
    /// The folder of data sets [default: atlas-data in your cache folder]
    #[arg(long, global = true, env = "ATLAS_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Fetch the data sets that the folder lacks
    Download {
        /// [default: all]
        sets: Vec<Set>,
        /// Fetch from a copy at this address, laid out like the folder
        #[arg(long, value_name = "URL")]
        mirror: Option<String>,
        /// The most seconds to wait, in all, for an address that is busy or cannot be reached
        #[arg(long, value_name = "SECONDS", default_value_t = 120)]
        patience: u32,
    },
    /// Compute the tables and figures of the paper and the slides
    ReproduceTables {
        /// [default: all]
        tables: Vec<Name>,
        /// Run a few folds of each, and only parts of the larger sets
        #[arg(long)]
        quick: bool,
        /// Add LLE, LTSA and Isomap from scikit-learn
        #[arg(long, requires = "python")]
        with_peers: bool,
        /// An interpreter that has scikit-learn, which `cargo xtask` supplies
        #[arg(long, env = "ATLAS_PYTHON", hide = true)]
        python: Option<PathBuf>,
        /// The folder for the results, and for the finished cells that a later run resumes from
        #[arg(short, long, value_name = "DIR", default_value = "target/tables")]
        output: PathBuf,
    },
}

fn or_all<T: ValueEnum>(named: Vec<T>) -> Vec<T> {
    if named.is_empty() { T::value_variants().to_vec() } else { named }
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map_or_default(|value| value.get_name().to_owned())
}

fn run(cli: Cli) -> Result<()> {
    let data = cli
        .data
        .or_else(|| Some(dirs::cache_dir()?.join("atlas-data")))
        .context("name a folder with --data")?;
    match cli.task {
        Task::Download { sets, mirror, patience } => download::run(
            &or_all(sets),
            &data,
            mirror.as_deref(),
            Duration::from_secs(patience.into()),
        ),
        Task::ReproduceTables { tables, quick, with_peers, python, output } => tables::run(
            &or_all(tables),
            &Lab::new(data, output, quick, python.filter(|_| with_peers))?,
        ),
    }
}

fn main() -> ExitCode {
    run(Cli::parse())
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
