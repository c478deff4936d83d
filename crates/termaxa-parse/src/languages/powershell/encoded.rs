//! The argument of `powershell -EncodedCommand`.

use base64::alphabet::STANDARD;
use base64::engine::general_purpose::PAD_INDIFFERENT;
use base64::engine::{Engine, GeneralPurpose};

/// Decodes base64 of UTF-16LE.
pub(crate) fn decode_command(encoded: &str) -> Option<String> {
    // .NET does not check the unused bits of the last digit.
    let base64 =
        GeneralPurpose::new(&STANDARD, PAD_INDIFFERENT.with_decode_allow_trailing_bits(true));
    let bytes = base64.decode(encoded).ok()?;
    let (pairs, _odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    String::from_utf16(&units).ok()
}
