//! The `atlas` command.

mod allocator;
mod commands;
mod console;
mod fit_options;
mod input;
mod kernel_options;
mod labels;
mod output;
mod signals;
mod stream;

use std::io::ErrorKind;
use std::process::ExitCode;

use atlas_core::FitError;
use atlas_geometry::GeometryError;
use atlas_io::{Fault, IoError};
use atlas_kernel::TrainError;
use atlas_mocap::{FileError, MocapError};
use atlas_model::ModelError;
use clap::Parser;

use crate::commands::Command;
use crate::console::{Console, ConsoleOptions};

/// Learn a manifold as an atlas of overlapping affine charts.
#[derive(Parser)]
#[command(name = "atlas", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    console: ConsoleOptions,
}

/// The options make no sense together, whatever the files hold.
#[derive(Debug)]
struct UsageError(String);

impl std::fmt::Display for UsageError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

fn run(cli: Cli) -> anyhow::Result<()> {
    let console = Console::new(cli.console);
    let done = signals::stop_on_signals(console.bar()).and_then(|()| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(cli.threads.unwrap_or(0).into())
            .build_global()?;
        cli.command.run(&console)
    });
    console.bar().finish_and_clear();
    done
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    let fault = match error.downcast_ref() {
        Some(FileError::Table(error)) => Some(&error.fault),
        _ => error.downcast_ref::<IoError>().map(|error| &error.fault),
    };
    let system = match fault {
        Some(Fault::System(system)) => Some(system),
        _ => match error.downcast_ref() {
            Some(ModelError::System(system)) => Some(system),
            _ => error.downcast_ref::<std::io::Error>(),
        },
    };
    if system.is_some_and(|system| system.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // Faults already end with their cause.
    console::say(&if fault.is_some() {
        format!("error: {error}")
    } else {
        format!("error: {error:#}")
    });
    let is_usage = error.is::<UsageError>()
        || matches!(fault, Some(Fault::UnknownExtension))
        || matches!(error.downcast_ref(), Some(GeometryError::BadSteps { .. }))
        || matches!(
            error.downcast_ref(),
            Some(TrainError::BadSetting(_) | TrainError::UnusedSetting { .. })
        )
        || matches!(
            error.downcast_ref(),
            Some(MocapError::BadSetting(_) | MocapError::Fit(FitError::BadSetting(_)))
        )
        || matches!(error.downcast_ref(), Some(FitError::BadSetting(_)));
    ExitCode::from(if is_usage { 2 } else { 1 })
}
