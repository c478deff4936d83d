//! SQL, through a real parser.
