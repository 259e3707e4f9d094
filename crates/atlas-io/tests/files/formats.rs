//! Every format, whole and damaged, and files that claim too much.

use std::io::Write;
use std::path::Path;

use atlas_io::{Matrix, Points, ReadOptions, Table, TableReader};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const VALUES: [f64; 12] = [1.5, 0.0, -2.0, 0.0, 0.0, 3.25, 4.0, 0.5, 0.0, 0.0, 7.0, 1.0];

/// The extension and the content of each sample.
fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/formats");
    let files = |format| {
        let files = std::fs::read_dir(folder.join(format)).unwrap();
        files.map(move |file| (format, std::fs::read(file.unwrap().path()).unwrap()))
    };
    let mut all: Vec<_> =
        ["csv", "svm", "mtx", "arff", "npy", "idx", "npz", "mat", "parquet", "xlsx", "ods"]
            .into_iter()
            .flat_map(files)
            .collect();
    all.sort();
    assert_eq!(all.len(), 24);
    all
}

pub(crate) fn file(content: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

fn read_with(content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Matrix<f64>, String> {
    let table = Table::read(&[file(content)], options).map_err(|error| error.fault.to_string())?;
    Ok(table.values.to_matrix())
}

fn read(content: impl AsRef<[u8]>) -> Result<Matrix<f64>, String> {
    read_with(content, &ReadOptions::default())
}

fn compressions(content: &[u8]) -> [Vec<u8>; 3] {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(content).and(bzip2.write_all(content)).unwrap();
    [gzip.finish().unwrap(), bzip2.finish().unwrap(), zstd::encode_all(content, 0).unwrap()]
}

#[test]
fn every_format_reads_alike_compressed_or_transposed() {
    let expected = Matrix::new(VALUES.to_vec(), 3).unwrap();
    for (format, content) in samples() {
        assert_eq!(read(&content).as_ref(), Ok(&expected), "{format}");
        if ["svm", "mtx", "arff"].contains(&format) {
            for end in ["\r", "\r\n"] {
                assert_eq!(
                    read(str::from_utf8(&content).unwrap().replace('\n', end)).as_ref(),
                    Ok(&expected)
                );
            }
        }
        let padded = [compressions(&content)[0].clone(), vec![0; 70_000]].concat();
        assert_eq!(read(&padded).as_ref(), Ok(&expected), "{format}");
        assert!(read([padded, vec![1]].concat()).is_err(), "{format}");
        for packed in compressions(&content) {
            assert_eq!(read(&packed).as_ref(), Ok(&expected), "{format}");
            assert!(read(&packed[..packed.len() - 3]).is_err(), "{format}");
        }
        let turned = ReadOptions { transpose: true, ..Default::default() };
        assert_eq!(read_with(&content, &turned).unwrap(), expected.view().transposed(), "{format}");
    }
}

#[test]
fn a_binary_file_that_is_cut_anywhere_is_refused() {
    for (format, content) in
        samples().into_iter().filter(|sample| !["csv", "svm", "mtx", "arff"].contains(&sample.0))
    {
        (16..content.len())
            .for_each(|length| assert!(read(&content[..length]).is_err(), "{format} {length}"));
    }
}

#[test]
fn changed_bytes_give_finite_values_or_an_error() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for (format, content) in samples() {
        let mut opened = 0;
        for _ in 0..300 {
            let mut changed = content.clone();
            let at = random.random_range(0..changed.len());
            changed[at] = [random.random(), b'1', 0, 0xff][random.random_range(0..4)];
            let changed = file(changed);
            if let Ok(mut reader) = TableReader::open(changed.path(), &ReadOptions::default())
                && let Ok(Some(batch)) = reader.next_batch(1)
            {
                assert_eq!(batch.values.find(|x| !x.is_finite()), None);
                opened += 1;
            }
        }
        assert!((1..300).contains(&opened), "{format}: {opened}");
    }
}

#[test]
fn faults_and_limits_are_named() {
    let market = |rest: &str| format!("%%MatrixMarket matrix {rest}").into_bytes();
    let idx =
        |shape: [u32; 2]| [&[0, 0, 8, 2], shape.map(u32::to_be_bytes).as_flattened()].concat();
    let cases: [(Vec<u8>, &str); 16] = [
        (
            [b"Counts\n".to_vec(), market("coordinate real general\n2 2 1\n1 1 5\n")].concat(),
            "its first line must",
        ),
        (market("coordinate real general\n2 2 2\n1 1 5\n"), "after 1 of the 2 entries"),
        (market("coordinate real general\n2 2 1\n%\n3 1 5\n"), "line 4: \"3 1 5\" is no place"),
        (market("coordinate real general\n2 2 1\n1 1 five\n"), "line 3"),
        (market("coordinate complex general\n1 1 1\n1 1 1 1\n"), "complex"),
        (market("coordinate real general\n99999999999 2 0\n"), "the limits are"),
        (market("coordinate real general\n2 2 99999999999999\n"), "GB more memory"),
        (idx([u32::MAX, u32::MAX]), "the limits are"),
        ([idx([u32::MAX, 1000]), vec![0; 1 << 20]].concat(), "GB more memory"),
        ("1 1:2 3:4\n1 1:2 2:x 3:1\n".into(), "line 2: \"2:x\""),
        ("1 1:2 3:4\n\n1 2:inf\n".into(), "line 3 (row 2), column 2"),
        ("1 1:2 1:4\n".into(), "the index 1 comes twice"),
        ("1 1:2 99999999999:4\n".into(), "over the limit"),
        (b"MATLAB 7.3 MAT-file".into(), "save(NAME, '-v7')"),
        (zstd::encode_all(&vec![b'1'; 70 << 20][..], 1).unwrap(), "limit of 64 MiB"),
        (
            [&b"1,2\n".repeat(50_000)[..], b"\"", &b"3,4\n".repeat(34 << 20)].concat(),
            "limit of 64 MiB",
        ),
    ];
    for (content, message) in cases {
        let said = read(content).unwrap_err();
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn a_file_that_expands_without_end_is_refused() {
    let bomb = file(zstd::encode_all(&vec![0; 1 << 26][..], 1).unwrap().repeat(1000));
    let said = atlas_io::read_bytes(bomb.path(), u64::MAX).unwrap_err().to_string();
    assert!(said.contains("expands past the limit"), "{said}");
}

#[test]
fn times_of_day_are_not_libsvm() {
    for table in [
        "2020-01-01 12:30 1.5 2\n2020-01-01 12:31 3 4\n",
        "1.5,2,2020-01-01 12:30\n3,4,2020-01-01 12:31\n",
    ] {
        assert_eq!(read(table).unwrap().values(), [1.5, 2.0, 3.0, 4.0]);
    }
}

#[test]
fn an_index_never_stands_in_for_a_feature() {
    let files = [file("1.5,2,9\n3,4,8\n"), file(",a,b\n0,5.5,6\n1,7,8\n")];
    let without_last =
        Table::read(&files[..1], &ReadOptions { drop: Some("3".into()), ..Default::default() });
    let mut reader = TableReader::open_like(
        files[1].path(),
        &ReadOptions::default(),
        &without_last.unwrap().features,
    )
    .unwrap();
    assert_eq!(reader.next_batch(1).unwrap().unwrap().values.gather(&[0]).values(), [5.5, 6.0]);
    assert!(Table::read(&files, &ReadOptions::default()).is_err());
}

#[test]
fn a_later_libsvm_file_counts_as_the_first_did() {
    let stack = |first: &str, second: &str| {
        let table = Table::read(&[file(first), file(second)], &ReadOptions::default());
        table
            .map(|table| (table.values.gather(&[1]).into_values(), table.passed_over.len()))
            .map_err(|error| error.fault.to_string())
    };
    assert_eq!(stack("1 0:1 2:1\n", "1 1:5\n"), Ok((vec![0.0, 5.0, 0.0], 0)));
    assert_eq!(stack("1 1:1 3:1\n", "1 1:5 4:6\n"), Ok((vec![5.0, 0.0, 0.0], 1)));
    assert_eq!(stack("7,1,7\n", "1 3:5\n"), Ok((vec![0.0, 0.0, 5.0], 0)));
    assert!(stack("7,1,7\n", "1 1:5\n").unwrap_err().contains("--first-index"));
    assert!(stack("1 1:1 3:1\n", "1 0:5\n").unwrap_err().contains("--first-index 0"));
}
