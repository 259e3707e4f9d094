//! Gzip as its own program reads it: members one after another, and zeros as padding.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

pub(crate) struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gzip<R> {
    pub(crate) fn new(packed: R) -> Self {
        Self(Some(GzDecoder::new(packed)))
    }
}

/// Passes over zeros, and says whether anything follows them.
fn goes_on(packed: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = packed.fill_buf()?;
        match buffer.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => packed.consume(zeros),
        }
    }
}

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            let is_last = !goes_on(member.get_mut())?;
            self.0 =
                self.0.take().filter(|_| !is_last).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}
