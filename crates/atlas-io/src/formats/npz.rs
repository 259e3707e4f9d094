//! ZIP files: NumPy's archives of arrays, and the sparse matrices that SciPy saves in them.

use std::fs::File;
use std::io::Cursor;

use atlas_linalg::check_memory;
use zip::ZipArchive;

use super::array::ArraySource;
use super::sparse::{SparseSource, check_sparse_shape, index, matrix_of_cells};
use super::{Opened, pick, sheet};
use crate::Fault;
use crate::input::{Content, check_expansion, read_up_to};

pub(crate) struct Archive(ZipArchive<File>);

impl Archive {
    pub(crate) fn new(file: File) -> Result<Self, Fault> {
        ZipArchive::new(file).map(Self).map_err(Fault::damaged)
    }

    /// The kind of spreadsheet that it is, if it is one.
    pub(super) fn workbook(&mut self) -> Result<Option<sheet::Kind>, Fault> {
        let marks = [
            ("xl/workbook.xml", sheet::Kind::Xlsx),
            ("xl/workbook.bin", sheet::Kind::Xlsb),
            ("content.xml", sheet::Kind::Ods),
        ];
        let found = marks.into_iter().find(|(name, _)| self.0.index_for_name(name).is_some());
        let Some((_, kind)) = found else { return Ok(None) };
        let size = self.0.decompressed_size().map_or(0, |size| size.try_into().unwrap_or(u64::MAX));
        let mut packed = 0_u64;
        for index in 0..self.0.len() {
            packed = packed.saturating_add(
                self.0.by_index_raw(index).map_err(Fault::damaged)?.compressed_size(),
            );
        }
        check_expansion(packed, size)?;
        Ok(Some(kind))
    }

    pub(super) fn into_file(self) -> File {
        self.0.into_inner()
    }

    fn names(&self) -> Result<Vec<String>, Fault> {
        let files = self.0.file_names().flatten();
        let names: Vec<String> =
            files.filter_map(|name| Some(name.strip_suffix(".npy")?.to_owned())).collect();
        if names.is_empty() {
            return Err(Fault::OtherFormat("a ZIP file without arrays or sheets; unpack it"));
        }
        Ok(names)
    }

    /// The NPY file that `member` names, or the only one.
    pub(crate) fn member(&mut self, member: Option<&str>) -> Result<Content, Fault> {
        let names = self.names()?;
        Ok(Content::of(Cursor::new(self.bytes(&names[pick(&names, member)?])?))?)
    }

    pub(super) fn open(mut self, member: Option<&str>) -> Result<Opened, Fault> {
        let names = self.names()?;
        let has = |part: &&str| names.iter().any(|name| name == part);
        if member.is_none() && ["format", "shape", "data"].iter().all(has) {
            return self.sparse_matrix();
        }
        Ok(ArraySource::open_npy(self.member(member)?)?.opened())
    }

    fn bytes(&mut self, name: &str) -> Result<Vec<u8>, Fault> {
        let (member, mut bytes) =
            (self.0.by_name(&format!("{name}.npy")).map_err(Fault::damaged)?, Vec::new());
        let size = member.size();
        check_expansion(member.compressed_size(), size)?;
        check_memory(size as f64)?;
        // One byte more reaches the end, where the checksum is verified.
        read_up_to(member, size + 1, &mut bytes)?;
        Ok(bytes)
    }

    fn array(&mut self, name: &str) -> Result<ArraySource, Fault> {
        ArraySource::open_npy(Content::of(Cursor::new(self.bytes(name)?))?)
    }

    fn values(&mut self, name: &str) -> Result<Vec<f64>, Fault> {
        match self.array(name) {
            Err(Fault::NoRows) => Ok(Vec::new()),
            array => array?.into_values(),
        }
    }

    fn sparse_matrix(&mut self) -> Result<Opened, Fault> {
        let [rows, columns] = self.values("shape")?[..] else {
            return Err(Fault::Damaged("a sparse matrix must have two axes".to_owned()));
        };
        let (shape, values) =
            (check_sparse_shape(rows as u64, columns as u64)?, self.values("data")?);
        // It is one string, of bytes or of UTF-32.
        let mut format = self.bytes("format")?;
        format.retain(|&byte| byte != 0);
        match format.last_chunk() {
            Some(format @ (b"csr" | b"csc")) => SparseSource::of_compressed(
                shape,
                format == b"csr",
                [&self.values("indptr")?, &self.values("indices")?, &values],
            ),
            Some(b"coo") => {
                let (rows, columns) = (self.values("row")?, self.values("col")?);
                if [rows.len(), columns.len()] != [values.len(); 2] {
                    return Err(Fault::Damaged(
                        "the parts of the sparse matrix do not fit together".to_owned(),
                    ));
                }
                let cell = |at: usize| (index(rows[at]), index(columns[at]), values[at]);
                matrix_of_cells(shape, Vec::from_fn(values.len(), cell))
                    .map(SparseSource::of_matrix)
            }
            _ => Err(Fault::OtherFormat(
                "a sparse matrix in a rare layout; save it again after tocsr()",
            )),
        }
    }
}
