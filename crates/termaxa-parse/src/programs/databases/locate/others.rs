//! Where Rails, Laravel, Ecto, Supabase and dbmate keep their databases' addresses.

use std::collections::BTreeMap;

use super::config::Config;
use super::{Search, Value, parent_of, within};
use crate::Word;
use crate::model::word::HOLE;
use crate::text::is_yaml_bounded;

pub(super) fn rails(search: &mut Search<'_, '_>) -> Vec<Value> {
    // Rake takes variables among its tasks.
    for (name, value) in search.args.operands.iter().filter_map(|it| it.text().split_once('=')) {
        search.variables.set(name, value);
    }
    let Some(file) = search.nearest("config/database.yml") else { return search.by_convention() };
    search.folder = parent_of(&parent_of(&file));
    let name = rails_environment(search);
    let is_for_all = search.args.operands.iter().any(|task| task.text().ends_with(":all"));
    let (Some(name), false) = (name, is_for_all) else { return vec![Value::Unknown] };
    if search.mentions("Gemfile", "dotenv") {
        for suffix in [&format!(".{name}.local"), ".local", &format!(".{name}"), ""] {
            if suffix != ".local" || name != "test" {
                search.load_env_file(&search.folder.join(&format!(".env{suffix}")));
            }
        }
    }
    let config = yaml_template(&file, search).unwrap_or(Value::Unknown).get(&name);
    let databases = match config {
        Value::Table(entries) if entries.iter().all(|(_, it)| matches!(it, Value::Table(_))) => {
            entries
        }
        config => vec![("primary".to_owned(), config)],
    };
    let mut values = Vec::new();
    for (name, config) in databases {
        let mut url = config.get("url");
        url = url.or(search.variable(&format!("{}_DATABASE_URL", name.to_uppercase())));
        if name == "primary" {
            url = url.or(search.variable("DATABASE_URL"));
        }
        if config.get("replica") != Value::Flag(true) {
            values.push(config.with("url", url));
        }
    }
    values
}

pub(super) fn rails_environment(search: &Search<'_, '_>) -> Option<String> {
    search.environment("-e --environment", "RAILS_ENV RACK_ENV", "development")
}

/// A YAML file with Ruby's `<%= … %>` in it.
fn yaml_template(file: &Word, search: &mut Search<'_, '_>) -> Option<Value> {
    let template = search.reader.text_of(file)?;
    let mut text = String::new();
    let mut rest = template.trim_start_matches('\u{feff}');
    let mut conditions = Conditions::default();
    while let Some((before, after)) = rest.split_once("<%") {
        let (code, after) = after.split_once("%>")?;
        let code = code.trim_matches('-').trim();
        if conditions.hold() {
            text += before;
        }
        rest = after;
        let Some(expression) = code.strip_prefix('=') else {
            conditions.follow(code, search)?;
            continue;
        };
        match Config::evaluate_ruby(expression, search) {
            _ if !conditions.hold() => {}
            Value::Text(value) => text += &value,
            Value::Unset => {}
            _ => text.push(HOLE),
        }
    }
    text += rest;
    if !is_yaml_bounded(&text) {
        return None;
    }
    Some(from_yaml(&serde_yaml::from_str(&text).ok()?))
}

/// The `if` tags that are open in a template, the outermost first.
#[derive(Default)]
struct Conditions(Vec<Condition>);

struct Condition {
    holds: bool,
    /// Whether this branch or an earlier one is taken.
    is_settled: bool,
}

impl Conditions {
    fn hold(&self) -> bool {
        self.0.iter().all(|condition| condition.holds)
    }

    /// Takes in a tag that prints nothing. `None` if there is no telling which lines it leaves out.
    fn follow(&mut self, code: &str, search: &mut Search<'_, '_>) -> Option<()> {
        const DEEPEST: usize = 16;
        let (keyword, expression) = code.split_once(' ').unwrap_or((code, "true"));
        let was_settled = match keyword {
            _ if code.starts_with('#') => return Some(()),
            "end" => return self.0.pop().map(drop),
            "if" | "unless" if self.0.len() < DEEPEST => false,
            "elsif" | "else" => self.0.pop()?.is_settled,
            _ => return None,
        };
        let is_true = Config::evaluate_ruby(expression, search).is_true()?;
        let holds = !was_settled && is_true != (keyword == "unless");
        self.0.push(Condition { holds, is_settled: was_settled || holds });
        Some(())
    }
}

fn from_yaml(yaml: &serde_yaml::Value) -> Value {
    use serde_yaml::Value as Yaml;
    match yaml {
        Yaml::Null => Value::Unset,
        Yaml::Bool(flag) => Value::Flag(*flag),
        Yaml::Number(number) => Value::Text(number.to_string()),
        Yaml::String(text) => Value::text(text),
        Yaml::Mapping(mapping) => {
            let mut entries = Vec::new();
            for (key, value) in mapping {
                match (key.as_str().unwrap_or_default(), from_yaml(value)) {
                    ("<<", Value::Table(merged)) => _ = entries.splice(0..0, merged),
                    ("<<", _) => return Value::Unknown,
                    (key, value) => entries.push((key.to_owned(), value)),
                }
            }
            Value::Table(entries)
        }
        _ => Value::Unknown,
    }
}

pub(super) fn laravel(search: &mut Search<'_, '_>) -> Vec<Value> {
    let Some(name) = search.environment("--env", "APP_ENV", "") else {
        return vec![Value::Unknown];
    };
    // With no file for that environment, `--env=testing` works on the development database.
    if let Some(file) = search.first_of(&format!(".env.{name} .env")) {
        search.load_env_file(&file);
    }
    // A cached config is all that Laravel reads, whatever the variables say.
    let config = if let Some(cache) = search.first_of("bootstrap/cache/config.php") {
        Config::open(&cache, search).map(|config| config.exported(search).get("database"))
    } else if let Some(file) = search.first_of("config/database.php") {
        Config::open(&file, search).map(|config| config.exported(search))
    } else {
        return vec![laravel_defaults(search)];
    };
    let config = config.unwrap_or(Value::Unknown);
    let chosen = search.args.value("--database").map_or(Value::Unset, |it| search.value_of(it));
    match chosen.or(config.get("default")) {
        Value::Text(name) => vec![config.get("connections").get(&name)],
        _ => vec![Value::Unknown],
    }
}

/// What the framework's own config says, for a project that has none.
fn laravel_defaults(search: &Search<'_, '_>) -> Value {
    const FILE: &str = "database/database.sqlite";
    let mut driver = search.variable("DB_CONNECTION");
    if search.first_of(FILE).is_some() {
        driver = driver.or(Value::text("sqlite"));
    }
    let mut config = Value::Unset.with("driver", driver.clone());
    let is_file = driver == Value::text("sqlite");
    if is_file {
        let file = Value::text(FILE);
        return config.with("database", search.variable("DB_DATABASE").or(file));
    }
    for key in ["url", "host", "port", "database", "username", "password", "socket"] {
        config = config.with(key, search.variable(&format!("DB_{}", key.to_uppercase())));
    }
    config
}

pub(super) fn ecto(search: &mut Search<'_, '_>) -> Vec<Value> {
    let Some(main) = search.nearest("config/config.exs config/dev.exs") else {
        return search.by_convention();
    };
    let Some(name) = search.environment("", "MIX_ENV", "dev") else { return vec![Value::Unknown] };
    let mut adapters = ["myxql", "ecto_sqlite3"].into_iter();
    let adapter = adapters.find(|it| search.mentions("mix.exs", it)).unwrap_or("postgres");
    let mut repos = BTreeMap::new();
    for file in ["config", &name, &format!("{name}.secret"), "runtime"] {
        let path = parent_of(&main).join(&format!("{file}.exs"));
        let Some(config) = Config::open(&path, search) else { continue };
        for (repo, settings) in config.repos(search) {
            // What `runtime.exs` has under a condition is for production.
            if !settings.is_certain && file == "runtime" && name != "prod" {
                continue;
            }
            let entries =
                repos.entry(repo).or_insert(vec![("adapter".to_owned(), Value::text(adapter))]);
            match settings.value {
                Value::Table(more) if settings.is_certain || file == "runtime" => {
                    entries.extend(more)
                }
                _ => return vec![Value::Unknown],
            }
        }
    }
    repos.into_values().map(Value::Table).collect()
}

pub(super) fn supabase(search: &mut Search<'_, '_>) -> Vec<Value> {
    if let Some(folder) = search.args.value("--workdir") {
        search.folder = within(&search.folder, folder.text());
    }
    let text = search.nearest("supabase/config.toml").and_then(|it| search.reader.text_of(&it));
    let config = text.and_then(|text| text.parse::<toml::Table>().ok());
    let (Some(config), false) = (config, search.args.has("--linked")) else {
        return vec![Value::Unknown];
    };
    let port = match config.get("db").and_then(|db| db.get("port")) {
        Some(port) => port.as_integer(),
        None => Some(54322),
    };
    // The local stack has fixed passwords. Its `postgres` does not own the stack's own schemas.
    let url =
        port.map(|port| format!("postgres://supabase_admin:postgres@127.0.0.1:{port}/postgres"));
    vec![url.map_or(Value::Unknown, Value::Text)]
}

pub(super) fn dbmate(search: &mut Search<'_, '_>) -> Vec<Value> {
    vec![search.variable(search.args.value("-e --env").map_or("DATABASE_URL", Word::text))]
}
