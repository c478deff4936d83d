//! Files of variables, as the dotenv libraries of several languages agree to read them.

/// Expansion can double a value with each line.
const LONGEST_VALUE: usize = 4096;

/// Each assignment, in order. `outer` gives the variables that are set before the file is read.
pub(super) fn parse(text: &str, outer: &dyn Fn(&str) -> Option<String>) -> Vec<(String, String)> {
    let mut assignments: Vec<(String, String)> = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let line = rest.split('\n').next().unwrap_or_default();
        let Some((name, length)) = name_at_start(line) else {
            rest = rest.get(line.len() + 1..).unwrap_or_default();
            continue;
        };
        let (mut value, quote, after) = split_value(&rest[length..]);
        if quote != Some('\'') {
            value = expand(&value, &|name| {
                let earlier = assignments.iter().rfind(|(other, _)| other == name);
                outer(name).or_else(|| earlier.map(|(_, value)| value.clone()))
            });
        }
        assignments.push((name.to_owned(), value));
        rest = after.split_once('\n').map_or("", |(_, next)| next);
    }
    assignments
}

/// The name that a line assigns to, and where the value starts.
fn name_at_start(line: &str) -> Option<(&str, usize)> {
    let (left, _) = line.split_once('=')?;
    let name = left.trim().trim_start_matches("export ").trim_start();
    if name.is_empty() || !name.chars().all(is_in_name) {
        return None;
    }
    Some((name, left.len() + 1))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The value that `text` starts with, its quote, and the rest. A quoted value may span lines.
fn split_value(text: &str) -> (String, Option<char>, &str) {
    let start = text.trim_start_matches([' ', '\t']);
    if let Some(quote @ ('"' | '\'' | '`')) = start.chars().next()
        && let Some((value, rest)) = split_quoted(&start[1..], quote)
    {
        return (value, Some(quote), rest);
    }
    let line = text.split('\n').next().unwrap_or_default();
    let comment = line.find(" #").or(line.find("\t#")).unwrap_or(line.len());
    (line[..comment].trim().to_owned(), None, &text[line.len()..])
}

fn split_quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == quote {
            return Some((value, chars.as_str()));
        }
        if c == '\\' && quote == '"' && chars.as_str().starts_with(['"', '\\']) {
            value.extend(chars.next());
        } else {
            value.push(c);
        }
    }
    None
}

/// Fills in `${NAME}`, `${NAME:-default}` and `$NAME`. The last stays if there is no such variable,
/// since it is then most likely part of a password.
fn expand(mut text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$')
        && expanded.len() < LONGEST_VALUE
    {
        text = after;
        if let Some(before) = before.strip_suffix('\\') {
            expanded.extend([before, "$"]);
            continue;
        }
        expanded += before;
        if let Some((inside, rest)) = after.strip_prefix('{').and_then(|it| it.split_once('}')) {
            let (name, default) = inside.split_once('-').unwrap_or((inside, ""));
            let name = name.trim_end_matches(':');
            expanded += lookup(name).as_deref().unwrap_or(default);
            text = rest;
            continue;
        }
        let (name, rest) = after.split_at(after.find(|c| !is_in_name(c)).unwrap_or(after.len()));
        match lookup(name) {
            Some(value) => {
                expanded += &value;
                text = rest;
            }
            None => expanded.push('$'),
        }
    }
    expanded + text
}

#[test]
fn a_file_reads_as_people_save_it() {
    for (text, wanted) in [
        ("\u{feff}A=1\r\n", "1"),
        ("# A=no\nexport A = \"x y\" # why\r\n", "x y"),
        ("A=first\nA=p#ss # comment", "p#ss"),
        ("KEY=\"one\nA=inside\n\"\nA='$HOME'", "$HOME"),
        ("U=me\nA=${U}:pa$$word@$HOME/${NONE:-shop}", "me:pa$$word@/home/dev/shop"),
        (r#"A="a\"b\$HOME""#, "a\"b$HOME"),
        ("A=\nB=2", ""),
        ("A=${NONE-a-b}", "a-b"),
    ] {
        let outer = |name: &str| if name == "HOME" { Some("/home/dev".to_owned()) } else { None };
        let assignments = parse(text, &outer);
        assert_eq!(assignments.iter().rfind(|(name, _)| name == "A").unwrap().1, wanted, "{text}");
    }
}
