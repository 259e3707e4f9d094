//! Each way to install Atlas, tried from outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{Python, cargo, command, root, run, target_folder};

const MAIN_JOB: &str = "
from atlas_manifold import Atlas, make_shape
points, _ = make_shape('circle', 300, noise=0.01)
assert Atlas().fit(points).chart_dim_ == 1
";

/// A scratch folder with a git repository of the working tree.
struct Outside {
    folder: tempfile::TempDir,
    url: String,
}

impl Outside {
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("atlas");
        let listed = command("git", "ls-files -z --cached --others --exclude-standard").output()?;
        ensure!(listed.status.success(), "the workspace must be a git checkout");
        for file in
            str::from_utf8(&listed.stdout)?.split('\0').filter(|file| root().join(file).is_file())
        {
            fs::create_dir_all(copy.join(file).parent().context("a file has a folder")?)?;
            fs::copy(root().join(file), copy.join(file))?;
        }
        let commit = "-c user.name=Atlas -c user.email=atlas@example.invalid -c commit.gpgsign=false commit --quiet --message copy";
        for words in ["init --quiet", "add --all", commit] {
            run(command("git", words).current_dir(&copy))?;
        }
        Ok(Self { url: format!("file://{}", copy.display()), folder })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// All builds share their dependencies and skip optimising, since only their working is in question.
    fn run(&self, command: &mut Command) -> Result<()> {
        let settings = "[profile.dev]\nopt-level = 0\ndebug = false\nincremental = false\n\
                        [profile.dev.package.\"*\"]\ndebug-assertions = true\noverflow-checks = true\n";
        fs::create_dir_all(self.path(".cargo"))?;
        fs::write(self.path(".cargo/config.toml"), settings)?;
        run(command
            .current_dir(&self.folder)
            .env_remove("PYO3_BUILD_EXTENSION_MODULE")
            .env("TMPDIR", self.folder.path())
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
            .env("CARGO_TARGET_DIR", target_folder().join("installs"))
            .env("MATURIN_PEP517_ARGS", "--profile dev"))
    }

    fn python_package(&self, environment: &str, source: impl AsRef<std::ffi::OsStr>) -> Result<()> {
        let python = Python::at(&self.path(environment))?;
        self.run(python.module("pip install --quiet").arg(source))?;
        self.run(Command::new(python.path()).args(["-c", MAIN_JOB]))
    }

    fn program(&self) -> Result<()> {
        self.run(
            cargo("install --quiet --locked --debug --root . atlas-cli --git").arg(&self.url),
        )?;
        let atlas = |words| self.run(&mut command(self.path("bin").join("atlas"), words));
        atlas("generate circle --points 300 --noise 0.01 -o circle.csv --quiet")?;
        atlas("fit circle.csv -o circle.atlas --quiet")?;
        atlas("denoise circle.atlas circle.csv -o denoised.csv --quiet")
    }

    /// A crate whose one dependency is the library, and whose program is the library's example.
    fn library(&self, name: &str, example: &Path) -> Result<()> {
        let folder = self.path(&format!("uses-{name}"));
        fs::create_dir_all(folder.join("src"))?;
        fs::copy(example, folder.join("src/main.rs"))?;
        // The same versions, so that a new release of some other crate cannot fail the check.
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let manifest = format!(
            "[package]\nname = \"uses-{name}\"\nedition = \"2024\"\n[dependencies]\n{name} = {{ git = {:?} }}\n",
            self.url
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        self.run(cargo("run --quiet --manifest-path").arg(folder.join("Cargo.toml")))
    }
}

pub(crate) fn check() -> Result<()> {
    let outside = Outside::new()?;
    let builder = Python::with("crates/atlas-python/requirements.txt")?;
    eprintln!("installing the wheel");
    outside.python_package("from-wheel", builder.build_wheel("dev")?)?;
    eprintln!("installing the source distribution");
    outside.python_package("from-sdist", builder.build_sdist()?)?;
    eprintln!("installing with pip from git");
    outside.python_package("from-git", format!("git+{}", outside.url))?;
    eprintln!("installing with cargo from git");
    outside.program()?;
    for folder in fs::read_dir(root().join("crates"))? {
        let folder = folder?;
        let name = folder.file_name().to_string_lossy().into_owned();
        if !["atlas-cli", "atlas-python"].contains(&name.as_str()) {
            eprintln!("depending on {name} alone");
            let example = fs::read_dir(folder.path().join("examples"))?.next();
            outside.library(&name, &example.context("each library has an example")??.path())?;
        }
    }
    Ok(())
}
