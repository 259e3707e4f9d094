//! The terminal: progress, notes and summaries.

use std::io::Write;
use std::ops::ControlFlow;

use atlas_core::Progress;
use atlas_report::Summary;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes a line to standard error, which may be closed.
pub(crate) fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "General")]
pub(crate) struct ConsoleOptions {
    /// Show no progress and no summary; warnings and errors still appear
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Print the summary as JSON on standard output
    #[arg(long, global = true)]
    json: bool,
}

pub(crate) struct Console {
    options: ConsoleOptions,
    bar: ProgressBar,
}

impl Console {
    pub(crate) fn new(options: ConsoleOptions) -> Self {
        let bar = if options.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template(
            "{prefix:>11} [{bar:24}] {human_pos} {elapsed}  {wide_msg}",
        );
        bar.set_style(style.expect("the template is valid").progress_chars("=> "));
        Self { options, bar: bar.with_finish(ProgressFinish::AndClear) }
    }

    pub(crate) fn wants_json(&self) -> bool {
        self.options.json
    }

    pub(crate) fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    /// Shows `done` steps of a stage.
    pub(crate) fn step(&self, stage: &'static str, done: usize, total: Option<usize>) {
        self.bar.update(|state| {
            state.set_len(total.map_or(u64::MAX, |total| total as u64));
            state.set_pos(done as u64);
        });
        self.bar.set_prefix(stage);
    }

    pub(crate) fn observe(&self, event: Progress) -> ControlFlow<()> {
        if let Progress::Round { index, round } = event {
            self.bar.set_message(format!("round {index}: {round}"));
        }
        let (stage, done, total) = event.stage();
        self.step(stage, done, Some(total));
        ControlFlow::Continue(())
    }

    pub(crate) fn warn(&self, message: &str) {
        self.bar.suspend(|| say(&format!("warning: {message}")));
    }

    /// Tells of a finished job: as JSON on standard output, else on standard error.
    pub(crate) fn conclude(&self, summary: &Summary) -> std::io::Result<()> {
        self.bar.finish_and_clear();
        if self.options.json {
            return self.print(summary);
        }
        if !self.options.quiet {
            say(&summary.to_string());
        }
        Ok(())
    }

    /// Prints a summary that is itself the result.
    pub(crate) fn print(&self, summary: &Summary) -> std::io::Result<()> {
        let text = if self.options.json { summary.to_json() } else { summary.to_string() };
        writeln!(std::io::stdout(), "{text}")
    }
}
