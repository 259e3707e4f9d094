//! Feeds each input to the parser that `ATLAS_FUZZ_FORMAT` names. `cargo xtask fuzz` runs it.

#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use atlas_model::atlas_io::{Points, ReadOptions, TableReader, read_labels};
use atlas_model::atlas_mocap::{MotionOptions, parse_joint_map};
use atlas_model::{Matrix, Saved};

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("ATLAS_FUZZ_FORMAT").unwrap());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir_in(".").unwrap());

fn table(path: &Path, transpose: bool) -> Option<()> {
    let options =
        ReadOptions { allow_missing: true, own_labels: true, transpose, ..ReadOptions::default() };
    let mut reader = TableReader::open(path, &options).ok()?;
    // A few bytes can rightly describe a vast sparse matrix.
    for _ in 0..3 {
        let batch = reader.next_batch(1).ok()??;
        assert!(batch.values.find(f64::is_infinite).is_none());
        batch.labels().ok()?;
    }
    Some(())
}

/// A folder whose genes and cells both have the names in `list`.
fn ten_x(list: &Path) -> Option<()> {
    let matrix = "%%MatrixMarket matrix coordinate integer general\n3 3 1\n2 1 5\n";
    fs::write(FOLDER.path().join("matrix.mtx"), matrix).unwrap();
    for name in ["features.tsv", "barcodes.tsv"] {
        fs::copy(list, FOLDER.path().join(name)).unwrap();
    }
    table(FOLDER.path(), false)
}

/// The body of a model file, under a header that vouches for it.
fn model(body: &[u8]) -> Option<()> {
    let (length, checksum) = (body.len() as u64, crc32fast::hash(body));
    let file =
        [b"\x89ATLAS\r\n\x01\0\0\0", &length.to_le_bytes()[..], &checksum.to_le_bytes(), body]
            .concat();
    let row = |columns| Matrix::from_fn(1, columns, |_, at| if at == 1 { f64::NAN } else { 0.5 });
    match Saved::read(&file[..]).ok()? {
        Saved::Atlas(model) => {
            let row = row(model.features().count());
            _ = (model.locate(row.view()), model.impute(row.view()), model.sample(0..1, true, 0));
            _ = model.embedding(2).map(|layout| layout.transform(row.view()));
        }
        Saved::Classifier(predictor) => {
            _ = predictor.predict(row(predictor.intake().features().count()).view());
            _ = predictor.examples();
        }
        Saved::Motion(model) => _ = model.chart_poses(model.atlas().charts().next()?.0),
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(
    // A panic that a reader catches is no fault, and one that escapes still ends the run.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let path = FOLDER.path().join("input").with_extension(&*FORMAT);
        if *FORMAT == "atlas" {
            _ = bytes.get(24..).map(model);
            return;
        }
        fs::write(&path, bytes).unwrap();
        let motion = |path: &Path, skeleton: Option<&Path>| {
            _ = MotionOptions { skeleton: skeleton.map(Into::into), centimetres: None }.read(path);
        };
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/formats");
        match FORMAT.as_str() {
            "asf" => motion(&seeds.join("amc/seed.amc"), Some(&path)),
            "amc" => motion(&path, Some(&seeds.join("asf/seed.asf"))),
            "bvh" | "trc" | "c3d" => motion(&path, None),
            "joints" => _ = parse_joint_map(&String::from_utf8_lossy(bytes)),
            "labels" => _ = read_labels(&path, 3),
            "10x" => _ = ten_x(&path),
            "tiff" => _ = table(FOLDER.path(), false),
            format => _ = table(&path, format == "csv" && bytes.len() % 4 == 0),
        }
    }
);
