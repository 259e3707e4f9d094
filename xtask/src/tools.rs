//! Running cargo and Python from the root of the workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

pub(crate) fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub(crate) fn command(program: impl AsRef<std::ffi::OsStr>, words: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).args(words.split_whitespace());
    command
}

pub(crate) fn cargo(words: &str) -> Command {
    command(env!("CARGO"), words)
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("could not start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// The interpreter of a virtual environment.
pub(crate) struct Python(PathBuf);

impl Python {
    /// Creates the one in the target folder if need be, and installs `requirements` in it.
    pub(crate) fn with(requirements: &str) -> Result<Self> {
        Self::named("venv", requirements)
    }

    /// Like [`with`](Self::with), for requirements that must be kept apart.
    pub(crate) fn named(name: &str, requirements: &str) -> Result<Self> {
        let python = Self::at(&target_folder().join(name))?;
        run(python.module("pip install --quiet --requirement").arg(requirements))?;
        Ok(python)
    }

    pub(crate) fn at(folder: &Path) -> Result<Self> {
        let python =
            Self(folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" }));
        if !python.0.exists() {
            run(command(if cfg!(windows) { "python" } else { "python3" }, "-m venv").arg(folder))?;
        }
        Ok(python)
    }

    /// Runs maturin, and returns the one file that it makes.
    fn maturin(&self, words: &str, name: &str) -> Result<PathBuf> {
        let folder = target_folder().join("wheels").join(name);
        _ = std::fs::remove_dir_all(&folder);
        run(self.module(&format!("maturin {words} --out")).arg(&folder))?;
        Ok(std::fs::read_dir(folder)?.next().context("maturin made no file")??.path())
    }

    /// Builds the Python package with this cargo profile, and returns its wheel.
    pub(crate) fn build_wheel(&self, profile: &str) -> Result<PathBuf> {
        self.maturin(&format!("build --quiet --locked --strip --profile {profile}"), profile)
    }

    pub(crate) fn build_sdist(&self) -> Result<PathBuf> {
        self.maturin("sdist", "source")
    }

    pub(crate) fn install(&self, wheel: &Path) -> Result<()> {
        run(self.module("pip install --quiet --force-reinstall --no-deps").arg(wheel))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn module(&self, words: &str) -> Command {
        command(&self.0, &format!("-m {words}"))
    }
}
