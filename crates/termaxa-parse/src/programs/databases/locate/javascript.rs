//! Where the frameworks of JavaScript keep their databases' addresses.

use super::config::{Config, javascript_file};
use super::{Search, Value, parent_of, within};
use crate::Word;

const PRISMA_CONFIGS: &str = "prisma.config.ts prisma.config.js prisma.config.mts \
    prisma.config.mjs prisma.config.cjs .config/prisma.ts";
const PRISMA_SCHEMAS: &str = "prisma/schema.prisma schema.prisma prisma/schema";
const DRIZZLE_CONFIGS: &str = "drizzle.config.ts drizzle.config.js drizzle.config.json";
const KNEXFILES: &str = "knexfile.js knexfile.ts knexfile.cjs knexfile.mjs";

pub(super) fn prisma(search: &mut Search<'_, '_>) -> Vec<Value> {
    let config_file = search.config_file(PRISMA_CONFIGS);
    let config = config_file.as_ref().map_or(Value::Unset, |file| exported(file, search));
    let schema = prisma_schema(&config, search);
    // Prisma loads these unless it has a config, which then nearly always does so itself.
    search.load_env_file(&search.folder.join(".env"));
    if let Some(schema) = &schema {
        search.load_env_file(&parent_of(schema).join(".env"));
        search.sqlite_folders.push(parent_of(schema));
    }
    let url = config.get("datasource").get("directUrl url");
    if url != Value::Unset {
        search.sqlite_folders.splice(0..0, config_file.as_ref().map(parent_of));
        return vec![
            url,
            shadow_database(config.get("datasource").get("shadowDatabaseUrl"), search),
        ];
    }
    let Some(schema) = schema else { return search.by_convention() };
    let Some(schema) = Config::open(&schema, search) else { return vec![Value::Unknown] };
    // Migrations go past a connection pool, to the direct address.
    let url = schema.first_given("directUrl", search).or(schema.first_given("url", search));
    vec![url, shadow_database(schema.first_given("shadowDatabaseUrl", search), search)]
}

/// `migrate dev` resets this database, whichever one it is.
fn shadow_database(url: Value, search: &Search<'_, '_>) -> Value {
    if search.args.operand(1) == "dev" { url } else { Value::Unset }
}

/// A project's own script most likely works on the database that its framework does.
pub(super) fn script(search: &mut Search<'_, '_>) -> Vec<Value> {
    if search.first_of(PRISMA_SCHEMAS).is_some() {
        prisma(search)
    } else if search.first_of(DRIZZLE_CONFIGS).is_some() {
        drizzle(search)
    } else if search.first_of(KNEXFILES).is_some() {
        knex(search)
    } else {
        search.by_convention()
    }
}

/// The schema's file, or of a folder of them the one that names the database.
fn prisma_schema(config: &Value, search: &mut Search<'_, '_>) -> Option<Word> {
    let mut named = search.args.value("--schema").map_or(Value::Unset, |it| search.value_of(it));
    named = named.or(config.get("schema"));
    if named == Value::Unset && search.mentions("package.json", "\"schema\"") {
        named = exported(&search.folder.join("package.json"), search).get("prisma").get("schema");
    }
    let schema = match named.into_text() {
        Some(path) => within(&search.folder, &path),
        None => search.first_of(PRISMA_SCHEMAS)?,
    };
    if !search.reader.is_directory(&schema) {
        return Some(schema);
    }
    let mut files = search.reader.names_in(&schema)?.into_iter().map(|it| schema.join(it.text()));
    files.find(|file| search.reader.text_of(file).is_some_and(|it| it.contains("datasource ")))
}

pub(super) fn drizzle(search: &mut Search<'_, '_>) -> Vec<Value> {
    if search.args.has("--host --database") {
        return vec![Value::Unknown];
    }
    match search.config_file(DRIZZLE_CONFIGS) {
        Some(file) => {
            let config = exported(&file, search);
            // Each of the drivers reaches something else than a server or a plain file.
            let is_plain =
                config.get("dialect") == Value::Unset || config.get("driver") == Value::Unset;
            vec![if is_plain { config } else { Value::Unknown }]
        }
        None => search.by_convention(),
    }
}

pub(super) fn knex(search: &mut Search<'_, '_>) -> Vec<Value> {
    if let Some(folder) = search.args.value("--cwd") {
        search.folder = within(&search.folder, folder.text());
    }
    let file = match search.args.value("--knexfile") {
        Some(file) => Some(within(&search.folder, file.text())),
        None => search.nearest(KNEXFILES),
    };
    let Some(file) = file else { return search.by_convention() };
    // Knex moves to its config's folder before it loads the file.
    search.folder = parent_of(&file);
    let config = exported(&file, search);
    vec![for_environment(config, search)]
}

pub(super) fn sequelize(search: &mut Search<'_, '_>) -> Vec<Value> {
    let options = search.args.value("--options-path").map(|file| search.reader.absolute(file));
    let options = options.or(search.first_of(".sequelizerc"));
    let options = options.map_or(Value::Unset, |file| exported(&file, search));
    if options.get("url") != Value::Unset {
        return vec![options.get("url")];
    }
    let file = match options.get("config").into_text() {
        Some(path) if !search.args.has("--config") => Some(within(&search.folder, &path)),
        _ => search.config_file("config/config.json config/config.js"),
    };
    let Some(file) = file else { return search.by_convention() };
    let config = exported(&file, search);
    let config = for_environment(config, search);
    match config.get("use_env_variable") {
        Value::Text(name) => vec![search.variable(&name)],
        _ => vec![config],
    }
}

pub(super) fn typeorm(search: &mut Search<'_, '_>) -> Vec<Value> {
    let Some(file) = search.config_file("ormconfig.json ormconfig.js ormconfig.ts") else {
        return search.by_convention();
    };
    let config = javascript_file(&file, search).and_then(|file| Config::open(&file, search));
    let Some(config) = config else { return vec![Value::Unknown] };
    let sources = config.calls("DataSource", search);
    if sources.is_empty() {
        return vec![config.exported(search)];
    }
    sources.iter().map(|arguments| arguments.at(0)).collect()
}

fn exported(file: &Word, search: &mut Search<'_, '_>) -> Value {
    Config::open(file, search).map_or(Value::Unknown, |config| config.exported(search))
}

/// A config may have a part for each environment, or be the same for all.
fn for_environment(config: Value, search: &Search<'_, '_>) -> Value {
    match search.environment("--env", "NODE_ENV", "development") {
        Some(name) => config.get(&name).or(config),
        None => Value::Unknown,
    }
}
