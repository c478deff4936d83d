//! Arguments as Windows programs take them: `/switch`, `/switch:value` and operands.

use crate::Word;
use crate::text::listed;

#[derive(Default)]
pub(crate) struct Switches {
    /// In lower case, without the slash or a value.
    names: Vec<String>,
    pub(crate) operands: Vec<Word>,
}

impl Switches {
    pub(crate) fn parse(args: &[Word]) -> Self {
        let mut parsed = Self::default();
        for word in args {
            match switch_name(word) {
                Some(name) => parsed.names.push(name),
                None => parsed.operands.push(word.clone()),
            }
        }
        parsed
    }

    /// Whether any of these switches is given.
    pub(crate) fn has(&self, names: &str) -> bool {
        self.names.iter().any(|name| listed(names, name))
    }

    /// An operand in lower case, or `""`.
    pub(crate) fn verb(&self, index: usize) -> String {
        self.operands.get(index).map(|word| word.text().to_lowercase()).unwrap_or_default()
    }
}

fn switch_name(word: &Word) -> Option<String> {
    let text = word.known()?;
    // Git Bash needs `//s`, so that it does not take the switch for a path.
    let switch = text.strip_prefix("//").or(text.strip_prefix('/'))?;
    let name = switch.split(':').next()?;
    let is_path = name.is_empty() || name.contains(['/', '\\', '*']);
    if is_path { None } else { Some(name.to_lowercase()) }
}
