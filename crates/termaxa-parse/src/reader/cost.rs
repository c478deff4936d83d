//! What things take from a reading's budget of work, in which handling one byte costs one.
//!
//! The figures need only be in proportion, so that no input can be slow while it is cheap.

/// Keeping one variable, or one item of an array.
pub(crate) const ITEM: usize = 16;
/// Evaluating one statement, or building one value.
pub(crate) const STATEMENT: usize = 64;
/// Evaluating one expression of Python, JavaScript or their like.
pub(crate) const EXPRESSION: usize = 8;

/// Handling one word of a step.
pub(crate) const WORD: usize = 128;

/// Parsing one byte.
pub(crate) const PARSED_BYTE: usize = 4;
/// Looking at one entry of a directory.
pub(crate) const ENTRY: usize = 4;
/// So many bytes are expanded, matched against one letter of a pattern, or copied, for a cost of one.
pub(crate) const BYTES_EXPANDED: usize = 4;
pub(crate) const BYTES_MATCHED: usize = 8;
pub(crate) const BYTES_COPIED: usize = 16;
