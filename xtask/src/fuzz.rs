//! Coverage-guided fuzzing of the parsers, on the stable toolchain.

use anyhow::Result;

use crate::tools::{cargo, command, root, run, target_folder};

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The formats to fuzz
    #[arg(required = true, value_parser = ["csv", "svm", "mtx", "arff", "npy", "idx", "npz", "mat", "parquet", "xlsx", "ods", "tiff", "10x", "labels", "asf", "amc", "bvh", "trc", "c3d", "joints", "atlas"])]
    formats: Vec<String>,
    /// The seconds to spend on each
    #[arg(long, default_value_t = 60)]
    seconds: u32,
}

impl Fuzz {
    /// Inputs are kept in `target/fuzz/FORMAT`, and those that fail beside it.
    pub(crate) fn run(self) -> Result<()> {
        let mut build =
            cargo("build --release --locked --workspace --bin atlas-fuzz --features libfuzzer-sys");
        run(build.env("RUSTC_WORKSPACE_WRAPPER", root().join("xtask/fuzz/instrument")))?;
        let folder = target_folder().join("fuzz");
        for format in self.formats {
            let fixtures = root().join("fixtures");
            let seeds =
                if format == "atlas" { fixtures } else { fixtures.join("formats").join(&format) };
            std::fs::create_dir_all(folder.join(&format))?;
            let limits = format!(
                "-max_total_time={} -timeout=20 -rss_limit_mb=4096 -malloc_limit_mb=1000000 -verbosity=0 -print_final_stats=1",
                self.seconds
            );
            let mut fuzzer = command(target_folder().join("release/atlas-fuzz"), &limits);
            fuzzer.arg(format!("-artifact_prefix={format}-")).arg(&format).arg(seeds);
            run(fuzzer
                .current_dir(&folder)
                .env("ATLAS_FUZZ_FORMAT", &format)
                .env("RAYON_NUM_THREADS", "1"))?;
        }
        Ok(())
    }
}
