//! libpq's formats: connection strings, URIs, service files and the password file.

use percent_encoding::percent_decode_str;

use super::{Error, Result};

/// libpq's keywords with their values, in the order given.
type Pairs = Vec<(String, String)>;

/// The settings in what is given as a database's name, which may be a URI or a connection string.
pub(super) fn expand(dbname: &str) -> Result<Pairs> {
    let uri = dbname.strip_prefix("postgresql://").or(dbname.strip_prefix("postgres://"));
    let pairs = if let Some(uri) = uri {
        parse_uri(uri)
    } else if dbname.contains('=') {
        parse_keywords(dbname)
    } else {
        Some(vec![("dbname".to_owned(), dbname.to_owned())])
    };
    pairs.ok_or_else(|| Error::Settings("the connection string is malformed".to_owned()))
}

/// Parses `host=db port = 5432 password='a \' b'`.
fn parse_keywords(mut text: &str) -> Option<Pairs> {
    let mut pairs = Pairs::new();
    while !text.trim_start().is_empty() {
        let (keyword, after_keyword) = text.split_once('=')?;
        let (value, after_value) = split_value(after_keyword.trim_start())?;
        pairs.push((keyword.trim().to_owned(), value));
        text = after_value;
    }
    Some(pairs)
}

/// The value that `text` starts with, and the rest. `None` if a quote is never closed.
fn split_value(text: &str) -> Option<(String, &str)> {
    let is_quoted = text.starts_with('\'');
    let mut chars = text.strip_prefix('\'').unwrap_or(text).chars();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        let ends_value = if is_quoted { c == '\'' } else { c.is_whitespace() };
        if ends_value {
            return Some((value, chars.as_str()));
        }
        if c == '\\' {
            value.extend(chars.next());
        } else {
            value.push(c);
        }
    }
    if is_quoted { None } else { Some((value, "")) }
}

/// Parses `[user[:password]@][host[:port][,…]][/dbname][?keyword=value[&…]]`.
fn parse_uri(text: &str) -> Option<Pairs> {
    let (account, text) = match text.split_once('@') {
        // An `@` after a slash belongs to the database's name or to a parameter.
        Some((account, rest)) if !account.contains('/') => (account, rest),
        _ => ("", text),
    };
    let (user, password) = account.split_once(':').unwrap_or((account, ""));
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (addresses, dbname) = text.split_once('/').unwrap_or((text, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(host_and_port).unzip();

    let mut pairs = Pairs::new();
    for (keyword, value) in [
        ("user", user),
        ("password", password),
        ("host", &hosts.join(",")),
        ("port", &ports.join(",")),
        ("dbname", dbname),
    ] {
        if !value.is_empty() {
            pairs.push((keyword.to_owned(), decode(value)?));
        }
    }
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let (keyword, value) = match parameter {
            // libpq takes this spelling for the sake of JDBC's URIs.
            "ssl=true" => ("sslmode", "require"),
            _ => parameter.split_once('=')?,
        };
        pairs.push((decode(keyword)?, decode(value)?));
    }
    Some(pairs)
}

/// Splits `db:5432` or `[::1]:5432`. The port is empty if none is given.
fn host_and_port(address: &str) -> (&str, &str) {
    match address.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.trim_start_matches(':')),
        None => address.split_once(':').unwrap_or((address, "")),
    }
}

fn decode(text: &str) -> Option<String> {
    Some(percent_decode_str(text).decode_utf8().ok()?.into_owned())
}

/// The settings of a service, if this file defines it.
pub(super) fn service(file: &str, name: &str) -> Option<Pairs> {
    let header = format!("[{name}]");
    let mut lines = file.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.find(|line| line.starts_with(&header))?;
    let mut pairs = Pairs::new();
    for line in lines.take_while(|line| !line.starts_with('[')) {
        if let Some((keyword, value)) = line.split_once('=') {
            pairs.push((keyword.to_owned(), value.to_owned()));
        }
    }
    Some(pairs)
}

/// The password on the first line that matches a host, a port, a database and a user.
pub(super) fn password(file: &str, wanted: [&str; 4]) -> Option<String> {
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        let fields = password_fields(line);
        let matches =
            fields.iter().zip(wanted).all(|(field, value)| field == "*" || field == value);
        if matches && let Some(password) = fields.get(wanted.len()) {
            return Some(password.clone());
        }
    }
    None
}

/// Splits a line of the password file at each colon that no backslash escapes.
fn password_fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(chars.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_name_may_hold_every_setting() {
        for (given, wanted) in [
            ("shop", "dbname=shop"),
            (r"host = db password='a \' b' port=1", "host=db|password=a ' b|port=1"),
            ("postgres://", ""),
            (
                "postgresql://me:p%40ss@db:6/shop?ssl=true",
                "user=me|password=p@ss|host=db|port=6|dbname=shop|sslmode=require",
            ),
            ("postgresql://[::1]:1,b/x", "host=::1,b|port=1,|dbname=x"),
            ("postgresql:///shop?host=/run/a@b", "dbname=shop|host=/run/a@b"),
            ("postgresql://%2Frun%2Fpg/shop", "host=/run/pg|dbname=shop"),
        ] {
            let pairs = expand(given)
                .unwrap()
                .into_iter()
                .map(|(keyword, value)| format!("{keyword}={value}"));
            assert_eq!(pairs.collect::<Vec<_>>().join("|"), wanted);
        }
        for malformed in ["password='open", "postgres://db/x?y", "postgres://db/%ff"] {
            assert!(expand(malformed).is_err(), "{malformed}");
        }
    }

    #[test]
    fn the_first_matching_line_gives_the_password() {
        let file = "#db:*:*:*:no\nother:*:*:*:no\ndb:5432:*:me:a\\:b\n*:*:*:*:any";
        assert_eq!(password(file, ["db", "5432", "shop", "me"]).as_deref(), Some("a:b"));
        assert_eq!(password(file, ["db", "1", "shop", "me"]).as_deref(), Some("any"));
    }
}
