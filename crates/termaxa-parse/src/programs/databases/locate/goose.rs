//! Where goose finds its database: `goose DRIVER ADDRESS up`, with variables for what is left out.

use super::{Search, Value, within};
use crate::Word;
use crate::text::listed;

pub(super) fn read(search: &mut Search<'_, '_>) -> Vec<Value> {
    let env_file = search.args.value("-env --env").map_or(".env", Word::text);
    search.load_env_file(&within(&search.folder, env_file));

    let mut given = Vec::new();
    for operand in &search.args.operands {
        if listed(search.framework.tasks, operand.text()) {
            break;
        }
        given.push(search.value_of(operand));
    }
    let driver = search.variable("GOOSE_DRIVER");
    let address = search.variable("GOOSE_DBSTRING");
    let (driver, address) = match &given[..] {
        [] => (&driver, &address),
        [driver_given] if driver == Value::Unset => (driver_given, &address),
        [address_given] => (&driver, address_given),
        [driver_given, address_given] => (driver_given, address_given),
        _ => return vec![Value::Unknown],
    };
    match (driver, address) {
        (Value::Text(driver), Value::Text(address)) => vec![settings(driver, address)],
        _ => vec![Value::Unknown],
    }
}

/// Each of Go's drivers has its own way to write an address.
fn settings(driver: &str, address: &str) -> Value {
    let settings = Value::Unset.with("driver", Value::text(driver));
    match driver {
        "postgres" | "pgx" if address.contains("://") => Value::text(address),
        "postgres" | "pgx" => with_keywords(settings, address),
        "mysql" | "mariadb" => {
            // This is a URL but for its scheme and its escapes. It means TCP unless it names a socket.
            let url = format!("mysql://{}", address.replace('%', "%25"));
            settings.with("port", Value::text("3306")).with("url", Value::Text(url))
        }
        "sqlite" | "sqlite3" => {
            let file = address.split('?').next().unwrap_or_default();
            settings.with("url", Value::text(file))
        }
        _ => Value::Unknown,
    }
}

/// Adds PostgreSQL's `host=db dbname=shop`. A value with spaces or escapes in it is not followed.
fn with_keywords(mut settings: Value, address: &str) -> Value {
    for pair in address.split_ascii_whitespace() {
        let Some((key, value)) = pair.split_once('=') else { return Value::Unknown };
        let value = value.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(value);
        if key == "hostaddr" || value.contains(['\'', '\\']) {
            return Value::Unknown;
        }
        settings = settings.with(key, Value::text(value));
    }
    settings
}
