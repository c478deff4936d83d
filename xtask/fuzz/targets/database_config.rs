//! The files in which frameworks name their databases. The first byte says which framework.

#![no_main]

const FRAMEWORKS: [(&str, &[&str]); 10] = [
    ("diesel migration run", &[".env"]),
    ("prisma migrate reset", &["prisma.config.ts", "prisma/schema.prisma"]),
    ("drizzle-kit push; knex migrate:up", &["drizzle.config.ts", "knexfile.js"]),
    (
        "sequelize db:drop; typeorm schema:drop -d a.ts",
        &[".sequelizerc", "config/config.json", "a.ts"],
    ),
    ("django-admin flush --settings site", &["site.py", "base.py"]),
    ("alembic upgrade head; flask db upgrade", &["alembic.ini", "env.py", "config.py"]),
    ("rails db:reset", &["config/database.yml"]),
    ("php artisan migrate:fresh", &["artisan", "config/database.php"]),
    ("mix ecto.reset", &["config/config.exs", "config/dev.exs"]),
    ("supabase db reset", &["supabase/config.toml"]),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, text)) = bytes.split_first() else { return };
    let (command, files) = FRAMEWORKS[usize::from(*choice) % FRAMEWORKS.len()];
    termaxa_fuzz::judge_file(text, files, command);
});
