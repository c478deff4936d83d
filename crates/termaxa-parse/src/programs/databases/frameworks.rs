//! The command lines of web frameworks, whose tasks are project code unless they are known to destroy.

use super::locate::tests_use_development_database;
use super::migrations::ALEMBIC;
use super::read_sql;
use crate::languages::code;
use crate::languages::sql::{Dialect, Session};
use crate::programs::args::Args;
use crate::programs::effects::run_task_code;
use crate::programs::judge_by_name;
use crate::programs::remote::BY_VERB;
use crate::programs::table::Opt::Instead;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, Program, READS_REMOTE, RUNS_NAMESAKE, WIPES, program,
};
use crate::programs::words::has_word;
use crate::reader::{Reader, Source};
use crate::text::listed;
use crate::{ResourceOp, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("rails rake", Does::Grammar(rails)),
    program("artisan symfony-console", Does::Grammar(artisan)),
    program("django-admin", Does::Grammar(django)),
    // These run a framework's commands in its containers.
    program("sail ddev lando", Does::RunsCode).subcommands(&[
        program("artisan art a", Does::Grammar(artisan)),
        program("php composer npm npx yarn pnpm mysql psql wp drush", RUNS_NAMESAKE),
        program("exec", Does::Wraps(0)),
        program("delete destroy", WIPES),
        program("import-db db-import restore-snapshot", DESTROYS),
        program("down stop", Does::RunsCode)
            .options(&[("-v --volumes -R --remove-data", Instead(DESTROYS))]),
    ]),
    program("symfony", Does::RunsCode).subcommands(&[
        program("console", Does::Grammar(artisan)),
        program("deploy push", CHANGES_REMOTE),
    ]),
    program("wp", BY_VERB).subcommands(&[
        program("db", BY_VERB)
            .subcommands(&[program("clean", WIPES), program("export size tables", READS_REMOTE)]),
        program("site", BY_VERB).subcommands(&[program("empty", WIPES)]),
    ]),
    program("drush", CHANGES_REMOTE).subcommands(&[
        program("sql-drop sql:drop site-install site:install si", WIPES),
        program("status cr cache:rebuild cex config:export", Does::RunsCode),
    ]),
    program("flask", Does::RunsCode).valued("-A --app -e --env-file").subcommands(&[program(
        "db",
        Does::RunsCode,
    )
    .subcommands(ALEMBIC)]),
];

/// The tasks of Rails, Laravel, Symfony, Django and Ecto that leave nothing of a database.
const WIPING: &str = "db:drop db:reset db:purge db:truncate_all db:migrate:reset db:schema:load \
    db:structure:load db:seed:replant db:setup migrate:fresh migrate:reset migrate:refresh db:wipe \
    doctrine:database:drop doctrine:schema:drop d:d:d flush reset_db reset_schema ecto.drop \
    ecto.reset";
/// Those that lose part of one.
const DESTROYING: &str = "db:rollback db:migrate:down db:migrate:redo db:fixtures:load \
    migrate:rollback model:prune queue:flush queue:clear doctrine:fixtures:load ecto.rollback";

/// What a task destroys.
fn harm(task: &str) -> Option<ResourceOp> {
    // Rails may add the name of a database, or `all`, to a task's own: `db:drop:primary`.
    let general = match task.rsplit_once(':') {
        Some((start, _)) if task.starts_with("db:") => start,
        _ => task,
    };
    if listed(WIPING, task) || listed(WIPING, general) {
        Some(ResourceOp::Wipe)
    } else if listed(DESTROYING, task) || listed(DESTROYING, general) {
        Some(ResourceOp::Destroy)
    } else {
        None
    }
}

/// Reports a task, where `harm` is what it is known to destroy.
fn report(
    reader: &mut Reader<'_>,
    tool: &str,
    task: &str,
    harm: Option<ResourceOp>,
    args: &[Word],
) {
    // A test database exists to be thrown away.
    if is_test_environment(reader, args)
        && (harm.is_none() || !tests_use_development_database(reader, tool, args))
    {
        return run_task_code(reader, tool, task);
    }
    let is_dry_run = has_word(args, "--help -h --pretend --dry-run --plan");
    match harm {
        Some(_) if is_dry_run => run_task_code(reader, tool, task),
        Some(op) => reader.resource(op, &format!("{tool} {task}"), &[]),
        None => {
            run_task_code(reader, tool, task);
            judge_by_name(reader, task, args);
        }
    }
}

fn is_test_environment(reader: &Reader<'_>, args: &[Word]) -> bool {
    let variables = ["RAILS_ENV", "MIX_ENV", "APP_ENV"];
    let mut values = variables.iter().filter_map(|name| reader.scope.environment.get(*name));
    values.any(|value| listed("test testing", value.text()))
        || has_word(args, "RAILS_ENV=test --env=test --env=testing")
}

/// Reads a task of `tool` (`mix`, `dotnet ef`) if it is a database task, and says whether it was.
pub(crate) fn read_task(reader: &mut Reader<'_>, tool: &str, words: &[Word]) -> bool {
    let args =
        Args::parse(words, "-p --project -s --startup-project -c --context --connection -r --repo");
    let (task, op) = match [args.operand(0), args.operand(1), args.operand(2)] {
        ["database", "drop", _] => ("database drop", Some(ResourceOp::Wipe)),
        ["database", "update", "0"] => ("database update 0", Some(ResourceOp::Wipe)),
        [task @ ("database" | "migrations" | "dbcontext"), ..] if tool != "mix" => (task, None),
        ["do", ..] if tool == "mix" => {
            for word in &args.operands {
                let task = word.text().trim_end_matches(',');
                if task.contains('.') {
                    report(reader, tool, task, harm(task), words);
                }
            }
            ("do", None)
        }
        ["run" | "eval", ..]
            if tool == "mix"
                && let Some(text) = Args::parse(words, "-e --eval").value("-e --eval") =>
        {
            code::read_inline(reader, "elixir", text, &[]);
            return true;
        }
        [task, ..] if task.starts_with("ecto.") => (task, harm(task.trim_end_matches(','))),
        _ => return false,
    };
    report(reader, tool, task, op, words);
    true
}

fn rails(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "-e --environment -f --rakefile");
    match args.operand(0) {
        "runner" | "r" if let Some(code) = args.operands.get(1) => match reader.entry(code) {
            Some(_) => code::read_file(reader, "ruby", code, &[]),
            None => code::read_inline(reader, "ruby", code, &[]),
        },
        "credentials:show" | "credentials:fetch" | "secrets:show" => {
            reader.run_code(command.name);
            Does::Reveals.report(reader, command, &args);
        }
        // Bundler's task, which tags, pushes and publishes a gem.
        "release" if !args.has("-n") => reader.resource(ResourceOp::Change, "rake release", &[]),
        "console" | "c" => code::read_stdin(reader, "ruby", &[]),
        "dbconsole" | "db" => read_sql(reader, Session::with(Dialect::Generic, "rails"), [], []),
        "new" if has_word(command.args, "-f --force") => {
            reader.run_code(command.name);
            if let Some(directory) = args.operands.get(1) {
                reader.overwrite_within(directory);
            }
        }
        "generate" | "g" | "test" | "" => reader.run_code(command.name),
        _ => rake_tasks(reader, command, &args),
    }
}

fn rake_tasks(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let only_lists = args.has("-T --tasks -D -n");
    if only_lists {
        return reader.run_code(command.name);
    }
    for task in args.operands.iter().map(Word::text) {
        let is_assignment = task.contains('=');
        if is_assignment {
            continue;
        }
        // A task with no namespace, such as `flush`, is the project's own and not Django's.
        let op = if task == "db:migrate" && has_word(&args.operands, "VERSION=0") {
            Some(ResourceOp::Wipe)
        } else if task.contains(':') {
            harm(task)
        } else {
            None
        };
        report(reader, command.name, task, op, command.args);
        read_rake_task(reader, task);
    }
}

/// Reads the block of a task in the Rakefile, which runs as far as its lines are indented.
fn read_rake_task(reader: &mut Reader<'_>, task: &str) {
    let file = Word::new("Rakefile");
    let Some(text) = reader.text_of(&file) else { return };
    let is_affordable = reader.spend(text.len());
    if !is_affordable {
        return;
    }
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some(head) = lines.find(|line| declares_task(line, task)) else { return };
    let block: Vec<_> = lines.take_while(|line| indentation(line) > indentation(head)).collect();
    reader.through(Via::Script, |reader| {
        reader.scope.code_files.push(file);
        code::read_inline(reader, "ruby", &Word::new(block.join("\n")), &[]);
    });
}

/// Whether a line of a Rakefile opens this task. One in a namespace, such as `db:seed`, is indented.
fn declares_task(line: &str, task: &str) -> bool {
    let mut words =
        line.split([' ', '\t', ':', '"', '\'', '(', ')', ',']).filter(|word| !word.is_empty());
    let is_in_namespace = indentation(line) > 0;
    words.next() == Some("task")
        && words.next() == task.rsplit(':').next()
        && is_in_namespace == task.contains(':')
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn artisan(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "--execute --env");
    let task = args.operand(0);
    if let Some(text) = args.value("--execute") {
        code::read_inline(reader, "php", text, &[]);
    } else if task == "key:generate" && !args.has("--show") && has_app_key(reader) {
        // Whatever the old key encrypted is lost with it.
        reader.write(&Word::new(".env"), None);
    } else {
        report(reader, command.name, task, harm(task), command.args);
    }
}

fn has_app_key(reader: &Reader<'_>) -> bool {
    reader.text_of(&Word::new(".env")).is_some_and(|text| text.contains("APP_KEY=base64"))
}

fn django(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "-c --command --settings --pythonpath --database -v");
    let task = args.operand(0);
    match (task, args.value("-c --command")) {
        ("shell" | "shell_plus" | "dbshell", Some(text)) => {
            code::read_inline(reader, "python", text, &[])
        }
        ("shell" | "shell_plus", None) if reader.scope.stdin.source != Source::None => {
            code::read_stdin(reader, "python", &[]);
        }
        ("dbshell", None) => {
            let given = Args::parse(&args.operands[1..], "-c -e");
            let texts = given.values("-c -e").chain(&given.operands);
            read_sql(reader, Session::with(Dialect::Generic, "django"), texts, []);
        }
        ("migrate", _) if args.operand(2) == "zero" && !args.has("--fake") => {
            report(reader, "manage.py", "migrate zero", Some(ResourceOp::Destroy), command.args);
        }
        _ => report(reader, "manage.py", task, harm(task), command.args),
    }
}
