//! `cargo xtask`: the workspace's tests, linters, benchmarks and experiments.

mod fuzz;
mod installs;
mod tools;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::tools::{Python, cargo, run, target_folder};

/// Tasks for those who work on Atlas.
#[derive(Parser)]
enum Task {
    /// Run all tests; those on real data need ATLAS_DATA
    Test,
    /// Install the wheel, the command and each library from outside the checkout, and run them
    CheckInstalls,
    /// Fuzz a parser with libFuzzer
    Fuzz(fuzz::Fuzz),
    /// Check formatting, lints, types and documentation
    Lint,
    /// Time Atlas beside its Python peers; real data sets need ATLAS_DATA
    Bench {
        /// The comparisons to run [default: all]
        names: Vec<String>,
    },
    /// Fetch the papers' data sets
    #[command(disable_help_flag = true)]
    Download(Forwarded),
    /// Compute every table and figure of the paper and the slides
    #[command(disable_help_flag = true)]
    ReproduceTables(Forwarded),
}

#[derive(clap::Args)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// These tasks are a program of their own, so that the others need not wait for its build.
fn experiments(task: &str, Forwarded { arguments }: Forwarded) -> Result<()> {
    let mut command = cargo("run --release --locked --package atlas-experiments --");
    if arguments.iter().any(|argument| argument == "--with-peers") {
        command.env("ATLAS_PYTHON", Python::with("xtask/experiments/requirements.txt")?.path());
    }
    run(command.current_dir(std::env::current_dir()?).arg(task).args(arguments))
}

fn test() -> Result<()> {
    let rust = run(&mut cargo("test --workspace --locked --no-fail-fast"));
    let python = Python::with("crates/atlas-python/requirements.txt")?;
    // AnnData does not take pandas 3 yet, and many users have pandas 2.
    let older = Python::named("venv-pandas-2", "crates/atlas-python/requirements-pandas-2.txt")?;
    let wheel = python.build_wheel("dev")?;
    let pytest = |python: &Python, selection: &[&str]| {
        python.install(&wheel)?;
        let binaries = target_folder().join("debug");
        run(python.module("pytest").args(selection).env("ATLAS_BINARIES", binaries))
    };
    let again = ["test_missing.py", "test_running.py::test_example[cells]"]
        .map(|test| format!("crates/atlas-python/tests/{test}"));
    rust.and(pytest(&python, &["-m", "not anndata"]))
        .and(pytest(&older, &again.each_ref().map(String::as_str)))
}

fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))?;
    run(cargo("doc --workspace --no-deps --locked").env("RUSTDOCFLAGS", "-D warnings"))?;
    let python = Python::with("xtask/lint-requirements.txt")?;
    run(&mut python.module("ruff format --check"))?;
    run(&mut python.module("ruff check"))?;
    run(&mut python.module("mypy"))
}

fn bench(names: &[String]) -> Result<()> {
    run(&mut cargo("build --release --locked --workspace --bins --lib"))?;
    let python = Python::with("benches/requirements.txt")?;
    python.install(&python.build_wheel("release")?)?;
    let mut comparisons = python.module("benches.peers");
    // These pin OpenBLAS to older kernels, which would slow the peers.
    comparisons.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    run(comparisons.env("ATLAS_BINARIES", target_folder().join("release")).args(names))
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Test => test(),
        Task::CheckInstalls => installs::check(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Lint => lint(),
        Task::Download(forwarded) => experiments("download", forwarded),
        Task::ReproduceTables(forwarded) => experiments("reproduce-tables", forwarded),
        Task::Bench { names } => bench(&names),
    };
    done.inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
