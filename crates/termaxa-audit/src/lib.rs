//! The gate's state folder and its hash-chained record.
