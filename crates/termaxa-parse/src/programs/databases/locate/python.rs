//! Where the frameworks of Python keep their databases' addresses.

use super::config::{Config, python_module};
use super::{Search, Value, parent_of, within};
use crate::Word;
use crate::model::word::HOLE;

/// Alembic's name for the address. What `alembic.ini` gives is kept as a variable of this name.
pub(super) const ALEMBIC_URL: &str = "sqlalchemy.url";
const FLASK_FILES: &str = "config.py app.py wsgi.py app/__init__.py app/config.py";

pub(super) fn django(search: &mut Search<'_, '_>) -> Vec<Value> {
    let mut module = search.environment("--settings", "DJANGO_SETTINGS_MODULE", "");
    if let Some(script) = Config::open(&search.folder.join("manage.py"), search) {
        let mut default = Value::Unset;
        for arguments in script.calls("setdefault", search) {
            if let [Value::Text(name), value] = &arguments.positional[..]
                && name == "DJANGO_SETTINGS_MODULE"
            {
                default = if default == Value::Unset { value.clone() } else { Value::Unknown };
            }
        }
        // The script may have loaded a file that sets the variable.
        module = search.environment("--settings", "DJANGO_SETTINGS_MODULE", "");
        if module.as_deref() == Some("") {
            module = default.or(Value::text("")).into_text();
        }
    }
    if module.as_deref() == Some("") {
        return search.by_convention();
    }
    let file = module.and_then(|module| python_module(&search.folder, &module, search));
    let settings = file.and_then(|file| Config::open(&file, search));
    match (settings, search.environment("--database", "", "default")) {
        (Some(settings), Some(alias)) => django_databases(&settings, &alias, search),
        _ => vec![Value::Unknown],
    }
}

/// Each value that `DATABASES[alias]` may end up with.
fn django_databases(settings: &Config, alias: &str, search: &mut Search<'_, '_>) -> Vec<Value> {
    let mut candidates: Vec<Value> = Vec::new();
    for assignment in settings.assignments("DATABASES", search) {
        let new = match &assignment.keys[..] {
            [] => vec![assignment.value.get(alias)],
            [name] if name == alias => vec![assignment.value],
            [name, key] if name == alias => {
                candidates.iter().map(|it| it.clone().with(key, assignment.value.clone())).collect()
            }
            _ => continue,
        };
        if assignment.is_certain {
            candidates.clear();
        }
        // Each conditional assignment doubles them.
        if candidates.len() > 16 {
            return vec![Value::Unknown];
        }
        candidates.extend(new);
    }
    candidates
}

pub(super) fn alembic(search: &mut Search<'_, '_>) -> Vec<Value> {
    let file = match search.variable("ALEMBIC_CONFIG") {
        Value::Text(path) if !search.args.has("-c --config") => Some(within(&search.folder, &path)),
        _ => search.config_file("alembic.ini"),
    };
    let Some(file) = file else { return search.by_convention() };
    let in_ini = ini_setting(&file, ALEMBIC_URL, search);
    search.variables.set(ALEMBIC_URL, &in_ini);
    // Newer projects have the scripts' place in `pyproject.toml`, and nearly all use a usual one.
    let script = match ini_setting(&file, "script_location", search) {
        folder if folder.is_empty() => search.first_of("alembic/env.py migrations/env.py"),
        folder => Some(within(&search.folder, &folder).join("env.py")),
    };
    let Some(script) = script.and_then(|file| Config::open(&file, search)) else {
        return vec![Value::text(&in_ini)];
    };
    // The script may have loaded the variables that the address is made of.
    let in_ini = Value::text(&ini_setting(&file, ALEMBIC_URL, search));

    let mut urls = Vec::new();
    for arguments in script.calls("set_main_option set_section_option", search) {
        if let [.., Value::Text(name), url] = &arguments.positional[..]
            && name == ALEMBIC_URL
        {
            urls.push(url.clone());
        }
    }
    // The script may read back what it has set.
    if let Some(Value::Text(url)) = urls.last() {
        search.variables.set(ALEMBIC_URL, url);
    }
    for arguments in script.calls("create_engine create_async_engine", search) {
        urls.push(arguments.at(0).or(arguments.get("url")));
    }
    let from_config = script.calls("engine_from_config async_engine_from_config", search);
    for arguments in &from_config {
        urls.push(arguments.get("url"));
        if let table @ Value::Table(_) = arguments.at(0) {
            urls.push(table.get(ALEMBIC_URL));
        }
    }
    urls.extend(script.assignments(ALEMBIC_URL, search).into_iter().map(|it| it.value));
    urls.retain(|url| *url != Value::Unset);
    if !urls.is_empty() {
        return urls;
    }
    let uses_ini = !from_config.is_empty();
    if !uses_ini
        && let engine @ (Value::Text(_) | Value::Table(_)) = script.value_of("engine", search)
    {
        return vec![engine];
    }
    let is_placeholder =
        matches!(&in_ini, Value::Text(url) if url.is_empty() || url.starts_with("driver:"));
    // Otherwise the script takes the application's own engine.
    if uses_ini || !is_placeholder { vec![in_ini] } else { search.by_convention() }
}

/// A setting in Alembic's section of an INI file, with its `%(name)s` filled in.
fn ini_setting(file: &Word, key: &str, search: &Search<'_, '_>) -> String {
    let section = search.args.value("-n --name").map_or("alembic", Word::text);
    let text = search.reader.text_of(file).unwrap_or_default();
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.find(|line| *line == format!("[{section}]"));
    let mut settings =
        lines.take_while(|it| !it.starts_with('[')).filter_map(|it| it.split_once('='));
    let Some((_, value)) = settings.find(|(name, _)| name.trim() == key) else {
        return String::new();
    };
    let mut filled = String::new();
    let mut rest = value.trim();
    while let Some((before, after)) = rest.split_once("%(")
        && let Some((name, after)) = after.split_once(")s")
    {
        let value = match name {
            "here" => Some(parent_of(file).text().to_owned()),
            _ => search.variable(name).into_text(),
        };
        filled.extend([before, &value.unwrap_or(HOLE.to_string())]);
        rest = after;
    }
    (filled + rest).replace("%%", "%")
}

pub(super) fn flask(search: &mut Search<'_, '_>) -> Vec<Value> {
    search.sqlite_folders.push(search.folder.join("instance"));
    let mut urls = Vec::new();
    for name in FLASK_FILES.split_ascii_whitespace() {
        if let Some(config) = Config::open(&search.folder.join(name), search) {
            let assignments = config.assignments("SQLALCHEMY_DATABASE_URI", search);
            urls.extend(assignments.into_iter().map(|assignment| assignment.value));
        }
    }
    if urls.is_empty() { search.by_convention() } else { urls }
}
