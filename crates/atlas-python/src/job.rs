//! Running work without the GIL, on the threads asked for, until it ends or Ctrl-C is pressed.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use atlas_core::{Observer, Progress, QueryError};
use atlas_linalg::{Matrix, Part, Points, check_memory};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::arrays::{Array, Rows, Table};
use crate::errors::{Failure, raise};
use crate::settings::Settings;

const POLL: Duration = Duration::from_millis(50);
const MOST_THREADS: usize = 1024;
/// A query can be interrupted after this many cells, or rows.
const BATCH_CELLS: usize = 1 << 25;
const BATCH_ROWS: usize = 1 << 16;

static CORES: LazyLock<usize> = LazyLock::new(|| {
    // joblib sets this in its workers, so that together they do not crowd the machine.
    let allowed = std::env::var("OMP_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    allowed.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
});

/// By process too, since a forked one inherits the pools but not their threads.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

enum Message<T> {
    Line(String),
    Done(T),
}

/// Where work runs, from an estimator's `n_jobs` and `verbose`.
pub(crate) struct Job<'py> {
    py: Python<'py>,
    pool: Arc<ThreadPool>,
    verbose: bool,
    /// A `threading.Event`, for work that was started off the main thread.
    stop: Option<Py<PyAny>>,
}

impl<'py> FromPyObject<'_, 'py> for Job<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::new(&object.extract()?)
    }
}

impl Settings<'_> {
    /// Runs `work` as the [`Job`] that these settings describe.
    pub(crate) fn run<T: Send>(
        &self,
        work: impl FnOnce(&mut dyn Observer) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        Job::new(self)?.run(work)
    }
}

impl<'py> Job<'py> {
    fn new(settings: &Settings<'py>) -> PyResult<Self> {
        let threads = match settings.get::<isize>("n_jobs", "a whole number")?.unwrap_or(-1) {
            0 => return Err(PyValueError::new_err("n_jobs is 0; use -1 or None for all cores")),
            fewer @ ..0 => (*CORES + 1).saturating_add_signed(fewer),
            count => count as usize,
        };
        let key = (std::process::id(), threads.clamp(1, MOST_THREADS));
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = match pools.get(&key) {
            Some(pool) => Arc::clone(pool),
            None => Arc::new(ThreadPoolBuilder::new().num_threads(key.1).build().map_err(raise)?),
        };
        pools.insert(key, Arc::clone(&pool));
        drop(pools);
        Ok(Self {
            py: settings.py(),
            pool,
            verbose: settings.flag("verbose")?,
            stop: settings.get("stop", "an event")?,
        })
    }

    /// Python runs signal handlers on its main thread alone, so this one only waits and listens.
    pub(crate) fn run<T: Send>(
        &self,
        work: impl FnOnce(&mut dyn Observer) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        let (pool, verbose, stop) = (&self.pool, self.verbose, &AtomicBool::new(false));
        let event = self.stop.as_ref();
        let outcome = self.py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                scope.spawn(move |_| {
                    let mut narrator = Narrator { start: Instant::now(), told: Vec::new() };
                    let result = work(&mut |event| {
                        if verbose && let Some(line) = narrator.line(event) {
                            _ = sender.send(Message::Line(line));
                        }
                        if stop.load(Ordering::Relaxed) {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    });
                    _ = sender.send(Message::Done(result));
                });
                loop {
                    let heard = match receiver.recv_timeout(POLL) {
                        Ok(Message::Done(result)) => break Some(result.map_err(raise)),
                        Ok(Message::Line(line)) => {
                            Python::attach(|py| print(py, &line).and_then(|()| listen(py, event)))
                        }
                        Err(RecvTimeoutError::Timeout) => Python::attach(|py| listen(py, event)),
                        // The work panicked, and the scope passes that on.
                        Err(RecvTimeoutError::Disconnected) => break None,
                    };
                    if let Err(interrupt) = heard {
                        stop.store(true, Ordering::Relaxed);
                        break Some(Err(interrupt));
                    }
                }
            })
        });
        outcome.expect("the work ends with a result or a panic")
    }

    /// The `width` answers of each row, found in batches so that Ctrl-C is heard.
    pub(crate) fn answer(
        &self,
        array: &Array<'_>,
        width: usize,
        answer: impl Fn(Part<'_, Rows<'_>>) -> Result<Matrix<f64>, QueryError> + Sync,
    ) -> PyResult<Table> {
        let rows = array.rows();
        let (total, columns) = rows.shape();
        let batch = BATCH_CELLS.div_ceil(columns.max(1)).min(BATCH_ROWS);
        self.run(|observer| {
            if total <= batch {
                return Ok(Table(answer(rows.part(0..total))?));
            }
            check_memory(8.0 * total as f64 * width as f64)?;
            let mut all = Matrix::zeros(total, width);
            for (done, out) in (0..).step_by(batch).zip(all.values_mut().chunks_mut(batch * width))
            {
                if observer.observe(Progress::Placing { done, total }).is_break() {
                    break;
                }
                let part = answer(rows.part(done..done + batch));
                out.copy_from_slice(
                    part.map_err(|error| error.renumbered(done, |at| at))?.values(),
                );
            }
            Ok(Table(all))
        })
    }
}

fn print(py: Python<'_>, line: &str) -> PyResult<()> {
    py.import("builtins")?.call_method1("print", (line,)).map(drop)
}

fn listen(py: Python<'_>, event: Option<&Py<PyAny>>) -> PyResult<()> {
    match event {
        Some(event) if event.bind(py).call_method0("is_set")?.is_truthy()? => {
            Err(PyKeyboardInterrupt::new_err(()))
        }
        _ => py.check_signals(),
    }
}

/// Tells of each round, and of each stage when it first starts.
struct Narrator {
    start: Instant,
    told: Vec<&'static str>,
}

impl Narrator {
    fn line(&mut self, event: Progress) -> Option<String> {
        let news = match (event, event.stage().0) {
            (Progress::Round { index, round }, _) => format!("round {index}: {round}"),
            (_, stage) if self.told.contains(&stage) => return None,
            (_, stage) => {
                self.told.push(stage);
                stage.to_owned()
            }
        };
        Some(format!("[Atlas] {:.1} s: {news}", self.start.elapsed().as_secs_f64()))
    }
}
