//! Numbers, plurals and sizes, as everything in Termaxa prints them.

/// Units of size, the largest first.
const UNITS: [(f64, &str); 4] = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];

/// `12,345`.
pub(super) fn number(value: u64) -> String {
    if value < 1_000 {
        return value.to_string();
    }
    format!("{},{:03}", number(value / 1_000), value % 1_000)
}

/// `1 file`, `2 directories`, `1,200 keys`.
pub fn counted(value: u64, noun: &str) -> String {
    if value == 1 {
        return format!("1 {noun}");
    }
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => {
            format!("{} {stem}ies", number(value))
        }
        _ => format!("{} {noun}s", number(value)),
    }
}

/// `512 B`, `3.4 MB`.
pub fn size(bytes: u64) -> String {
    for (unit, name) in UNITS {
        if bytes as f64 >= unit {
            return format!("{:.1} {name}", bytes as f64 / unit);
        }
    }
    format!("{bytes} B")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_read_as_english() {
        assert_eq!(counted(1, "directory"), "1 directory");
        assert_eq!(counted(2, "directory"), "2 directories");
        assert_eq!(counted(1_002_003, "day"), "1,002,003 days");
        assert_eq!(size(999), "999 B");
        assert_eq!(size(3_400_000), "3.4 MB");
    }
}
