//! Reads a module's metadata section.

use tidegate_declaration::Metadata;
use wasmparser::{BinaryReader, BinaryReaderError};

const HEADER: &[u8] = b"\0asm\x01\0\0\0";
const CUSTOM_SECTION: u8 = 0;

/// Why a module's metadata cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum SectionError {
    /// The bytes do not start as a module does.
    #[error("it is not a WebAssembly module")]
    NotWasm,
    /// They do, but go on differently.
    #[error("it is a damaged WebAssembly module")]
    Damaged(#[from] BinaryReaderError),
    /// The section is not what Kubewarden describes.
    #[error("its metadata section is invalid")]
    Invalid(#[from] serde_json::Error),
}

/// A module's metadata, if it has any. As under Kubewarden, the first such section counts.
pub fn read_metadata(wasm: &[u8]) -> Result<Option<Metadata>, SectionError> {
    // Hopping from section to section leaves the code unread, and so never paged in.
    let mut module =
        BinaryReader::new(wasm.strip_prefix(HEADER).ok_or(SectionError::NotWasm)?, HEADER.len());
    while !module.eof() {
        let (id, mut section) = (module.read_u8()?, module.read_reader()?);
        if id == CUSTOM_SECTION && section.read_string()? == Metadata::SECTION {
            return Ok(Some(serde_json::from_slice(
                section.read_bytes(section.bytes_remaining())?,
            )?));
        }
    }
    Ok(None)
}
