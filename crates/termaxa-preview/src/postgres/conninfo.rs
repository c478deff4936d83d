//! libpq's formats: connection strings, URIs, service files and the password file.

use super::{Error, Result};

type Pairs = Vec<(String, String)>;

/// The settings in what is given as a database's name, which may be a URI or a connection string.
pub(super) fn expand(dbname: &str) -> Result<Pairs> {
    let malformed = || Error::Settings("the connection string is malformed".to_owned());
    match dbname.strip_prefix("postgresql://").or(dbname.strip_prefix("postgres://")) {
        Some(rest) => uri(rest).ok_or_else(malformed),
        None if dbname.contains('=') => keywords(dbname).ok_or_else(malformed),
        None => Ok(vec![("dbname".to_owned(), dbname.to_owned())]),
    }
}

/// `host=db port = 5432 password='a \' b'`
fn keywords(mut text: &str) -> Option<Pairs> {
    let mut pairs = Pairs::new();
    while !text.trim_start().is_empty() {
        let (keyword, rest) = text.split_once('=')?;
        let is_quoted = rest.trim_start().starts_with('\'');
        let mut chars = rest.trim_start()[usize::from(is_quoted)..].chars();
        let mut value = String::new();
        loop {
            match chars.next() {
                Some('\\') => value.extend(chars.next()),
                Some('\'') if is_quoted => break,
                Some(c) if is_quoted || !c.is_whitespace() => value.push(c),
                None if is_quoted => return None,
                _ => break,
            }
        }
        pairs.push((keyword.trim().to_owned(), value));
        text = chars.as_str();
    }
    Some(pairs)
}

/// `[user[:password]@][host[:port][,…]][/dbname][?keyword=value[&…]]`
fn uri(text: &str) -> Option<Pairs> {
    let has_user = text.find(['@', '/']).is_some_and(|at| text[at..].starts_with('@'));
    let (user, text) = text.split_once('@').filter(|_| has_user).unwrap_or(("", text));
    let (user, password) = user.split_once(':').unwrap_or((user, ""));
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (addresses, dbname) = text.split_once('/').unwrap_or((text, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(host_and_port).unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", dbname),
    ];
    let mut pairs: Vec<_> = parts.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let pair = parameter.split_once('=')?;
        pairs.push(if pair == ("ssl", "true") { ("sslmode", "require") } else { pair });
    }
    pairs.into_iter().map(|(keyword, value)| Some((decode(keyword)?, decode(value)?))).collect()
}

fn host_and_port(address: &str) -> (&str, &str) {
    match address.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.trim_start_matches(':')),
        None => address.split_once(':').unwrap_or((address, "")),
    }
}

fn decode(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The settings of a service, if this file defines it.
pub(super) fn service(file: &str, name: &str) -> Option<Pairs> {
    let mut lines = file.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.find(|line| line.starts_with(&format!("[{name}]")))?;
    let settings = lines.take_while(|line| !line.starts_with('['));
    let settings = settings.filter_map(|line| line.split_once('='));
    Some(settings.map(|(keyword, value)| (keyword.to_owned(), value.to_owned())).collect())
}

/// The password on the first line that matches a host, a port, a database and a user.
pub(super) fn password(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let mut fields = vec![String::new()];
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                ':' => fields.push(String::new()),
                '\\' => fields.last_mut()?.push(chars.next().unwrap_or(c)),
                _ => fields.last_mut()?.push(c),
            }
        }
        let matches =
            fields.iter().zip(wanted).all(|(field, value)| field == "*" || field == value);
        fields.into_iter().nth(4).filter(|_| matches)
    })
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
        for malformed in ["password='open", "postgres://db/x?y", "postgres://db/%zz"] {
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
