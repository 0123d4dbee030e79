//! Legacy text encodings, as browsers guess and decode them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding};
use pyo3::exceptions::{PyLookupError, PyMemoryError, PyUnicodeError};
use pyo3::prelude::*;

/// The name of the encoding that a byte-order mark gives, or else of the likeliest one.
#[pyfunction]
pub fn guess_encoding(sample: &[u8]) -> &'static str {
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    Encoding::for_bom(sample).map_or_else(guess, |(encoding, _)| encoding).name()
}

/// Decodes a stream in pieces, which may end within a character.
#[pyclass]
pub struct TextDecoder(Decoder);

#[pymethods]
impl TextDecoder {
    #[new]
    fn new(label: &str) -> PyResult<Self> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| PyLookupError::new_err(format!("unknown encoding: {label}")))?;
        Ok(Self(encoding.new_decoder_without_bom_handling()))
    }

    /// Returns UTF-8.
    fn decode(&mut self, piece: &[u8], is_last: bool) -> PyResult<Vec<u8>> {
        let mut text = String::new();
        let room = self.0.max_utf8_buffer_length_without_replacement(piece.len());
        text.try_reserve(room.unwrap_or(usize::MAX)).map_err(|_| PyMemoryError::new_err(()))?;
        let result = self.0.decode_to_string_without_replacement(piece, &mut text, is_last).0;
        if is_last {
            // A decoder that has seen the end panics if it is used again.
            self.0 = self.0.encoding().new_decoder_without_bom_handling();
        }
        match result {
            DecoderResult::InputEmpty => Ok(text.into_bytes()),
            _ => Err(PyUnicodeError::new_err("some bytes are no character in it")),
        }
    }
}
