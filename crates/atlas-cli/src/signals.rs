//! Stopping at once on a signal, whatever the job is doing or waiting for.

use indicatif::ProgressBar;

use crate::console::say;

/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: i32 = 128;

fn tidy_up(bar: &ProgressBar) {
    atlas_io::abandon_unfinished_files();
    bar.finish_and_clear();
    say("interrupted");
}

#[cfg(unix)]
pub(crate) fn stop_on_signals(bar: ProgressBar) -> anyhow::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // A handler would undo `nohup`. Where that cannot be told, SIGHUP is left as it is.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    let hangup = ignored.is_some_and(|mask| mask & (1 << (SIGHUP - 1)) == 0).then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            tidy_up(&bar);
            signal_hook::low_level::exit(SIGNALLED + signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn stop_on_signals(bar: ProgressBar) -> anyhow::Result<()> {
    const SIGINT: i32 = 2;
    Ok(ctrlc::set_handler(move || {
        tidy_up(&bar);
        std::process::exit(SIGNALLED + SIGINT);
    })?)
}
