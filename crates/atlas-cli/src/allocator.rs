//! The allocator. Estimates refuse most jobs that are too large before they start. For the rest,
//! Rust would abort and leave the unfinished output behind, and it has no stable hook for that.

#![expect(unsafe_code, reason = "an allocator can only be wrapped so")]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mimalloc::MiMalloc;

use crate::console::say;

/// A fit allocates and frees many large blocks, which the system allocator keeps faulting in again.
#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

struct Refusing;

#[inline]
fn or_refuse(block: *mut u8) -> *mut u8 {
    if block.is_null() && !atlas_linalg::is_probing_memory() { refuse() } else { block }
}

#[cold]
fn refuse() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Ordering::Relaxed) {
        // Time for the first thread to finish.
        std::thread::sleep(Duration::from_secs(2));
    } else {
        atlas_io::abandon_unfinished_files();
        say("error: this needs more memory than is free");
    }
    std::process::exit(1)
}

// SAFETY: each call goes unchanged to mimalloc, whose contract is the same, and its result is
// returned unchanged or not at all. `refuse` does not unwind.
unsafe impl GlobalAlloc for Refusing {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_refuse(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_refuse(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_refuse(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
