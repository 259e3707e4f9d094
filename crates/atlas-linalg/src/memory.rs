//! Refusing a job that the machine cannot hold.

use std::cell::Cell;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Below this, asking the system would cost more than it could save.
const SMALL_BYTES: f64 = 1e8;

/// A job needs more memory than the process can get.
#[derive(Debug, thiserror::Error)]
#[error("this needs about {:.1} GB more memory, and so much is not free", bytes / 1e9)]
pub struct MemoryError {
    bytes: f64,
}

/// Checks that this many more bytes fit in the machine, its container and the address space.
/// The count is a float so that no product of claimed sizes can overflow.
pub fn check_memory(bytes: f64) -> Result<(), MemoryError> {
    if bytes < SMALL_BYTES {
        return Ok(());
    }
    let fits = free_bytes().is_none_or(|free| bytes <= free as f64) && can_reserve(bytes as usize);
    if fits { Ok(()) } else { Err(MemoryError { bytes }) }
}

thread_local! {
    static IS_PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is in [`check_memory`], where an allocation that fails is only an answer.
/// An allocator that acts on failures must ask this.
pub fn is_probing_memory() -> bool {
    IS_PROBING.get()
}

/// Reserving touches no page, but meets a limit such as `ulimit -v`.
fn can_reserve(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    IS_PROBING.set(true);
    let is_reserved = probe.try_reserve_exact(bytes).is_ok();
    IS_PROBING.set(false);
    std::hint::black_box(probe);
    is_reserved
}

fn free_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    // macOS compresses memory and grows its swap on demand, so what is free now says little.
    let in_machine =
        if cfg!(target_os = "macos") { system.total_memory() } else { system.available_memory() };
    // A batch system or systemd limits the process's own cgroup, and a container the root.
    let only_own = ProcessesToUpdate::Some(&[own]);
    system.refresh_processes_specifics(
        only_own,
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let limits = system.process(own).and_then(|process| process.cgroup_limits());
    let free = match limits.or_else(|| system.cgroup_limits()) {
        // The cgroup's own count of free memory leaves out the file cache, which it can drop.
        Some(limits) => (
            limits.total_memory.saturating_sub(limits.rss).min(in_machine),
            limits.free_swap.min(system.free_swap()),
        ),
        None => (in_machine, system.free_swap()),
    };
    (system.total_memory() > 0).then_some(free.0.saturating_add(free.1))
}
