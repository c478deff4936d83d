//! The command lines of web frameworks, whose tasks are project code unless they are known to destroy.

use super::migrations::ALEMBIC;
use super::read_sql;
use crate::languages::code;
use crate::languages::sql::{Dialect, Session};
use crate::programs::args::Args;
use crate::programs::judge_by_name;
use crate::programs::remote::BY_VERB;
use crate::programs::table::Opt::Instead;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, Program, READS_REMOTE, WIPES, program,
};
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
        program(
            "php composer npm npx yarn pnpm mysql psql wp drush",
            Does::Grammar(|reader, command| {
                let program = Word::new(command.name.rsplit(' ').next().unwrap_or_default());
                reader.run(&[&[program], command.args].concat());
            }),
        ),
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
const WIPING: &str = "db:drop db:reset db:purge db:truncate_all db:migrate:reset db:schema:load db:structure:load \
    db:seed:replant db:setup migrate:fresh migrate:reset migrate:refresh db:wipe doctrine:database:drop \
    doctrine:schema:drop d:d:d flush reset_db reset_schema ecto.drop ecto.reset";
/// Those that lose part of one.
const DESTROYING: &str = "db:rollback db:migrate:down db:migrate:redo db:fixtures:load migrate:rollback model:prune \
    queue:flush queue:clear doctrine:fixtures:load ecto.rollback";

/// What a task destroys. Rails may add the name of a database, or `all`, to a task's own.
fn harm(task: &str) -> Option<ResourceOp> {
    let general =
        task.rsplit_once(':').filter(|_| task.starts_with("db:")).map_or(task, |(start, _)| start);
    let is_in = |list| listed(list, task) || listed(list, general);
    let found = [(WIPING, ResourceOp::Wipe), (DESTROYING, ResourceOp::Destroy)];
    found.into_iter().find(|(list, _)| is_in(list)).map(|(_, op)| op)
}

/// Reports a task. A test database exists to be thrown away.
fn report(reader: &mut Reader<'_>, tool: &str, task: &str, op: Option<ResourceOp>, args: &[Word]) {
    let variables = ["RAILS_ENV", "MIX_ENV", "APP_ENV"];
    let mut values = variables.iter().filter_map(|name| reader.scope.environment.get(*name));
    let is_test = values.any(|value| listed("test testing", value.text()))
        || args.iter().any(|arg| listed("RAILS_ENV=test --env=test --env=testing", arg.text()));
    let is_dry = args.iter().any(|arg| listed("--help -h --pretend --dry-run --plan", arg.text()));
    let what = format!("{tool} {task}");
    match op.filter(|_| !is_test && !is_dry) {
        Some(op) => reader.resource(op, &what, &[]),
        None => reader.run_code(what.trim_end()),
    }
    if op.is_none() && !is_test {
        judge_by_name(reader, task, args);
    }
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
            let tasks = args.operands.iter().map(|word| word.text().trim_end_matches(','));
            tasks
                .filter(|task| task.contains('.'))
                .for_each(|task| report(reader, tool, task, harm(task), words));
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
        // Bundler's task, which tags, pushes and publishes a gem.
        "release" if !args.has("-n") => reader.resource(ResourceOp::Change, "rake release", &[]),
        "console" | "c" => code::read_stdin(reader, "ruby", &[]),
        "dbconsole" | "db" => read_sql(reader, Session::with(Dialect::Generic, "rails"), [], []),
        "new" if command.args.iter().any(|arg| matches!(arg.text(), "-f" | "--force")) => {
            reader.run_code(command.name);
            args.operands.iter().skip(1).take(1).for_each(|app| reader.overwrite_within(app));
        }
        "generate" | "g" | "test" | "" => reader.run_code(command.name),
        _ if args.has("-T --tasks -D -n") => reader.run_code(command.name),
        _ => {
            for task in args.operands.iter().map(Word::text).filter(|task| !task.contains('=')) {
                let to_nothing = task == "db:migrate"
                    && args.operands.iter().any(|arg| arg.text() == "VERSION=0");
                let op = harm(task)
                    .filter(|_| task.contains(':'))
                    .or(to_nothing.then_some(ResourceOp::Wipe));
                report(reader, command.name, task, op, command.args);
                read_rake_task(reader, task);
            }
        }
    }
}

/// Reads the block of a task in the Rakefile, which runs as far as its lines are indented.
fn read_rake_task(reader: &mut Reader<'_>, task: &str) {
    let file = Word::new("Rakefile");
    let Some(text) = reader.text_of(&file).filter(|text| reader.spend(text.len())) else { return };
    let name = task.rsplit(':').next();
    let declares = |line: &str| {
        let mut words =
            line.split([' ', '\t', ':', '"', '\'', '(', ')', ',']).filter(|word| !word.is_empty());
        words.next() == Some("task") && words.next() == name
    };
    let depth = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some(head) = lines.find(|line| declares(line) && (depth(line) > 0) == task.contains(':'))
    else {
        return;
    };
    let block: Vec<_> = lines.take_while(|line| depth(line) > depth(head)).collect();
    reader.through(Via::Script, |reader| {
        reader.scope.code_files.push(file);
        code::read_inline(reader, "ruby", &Word::new(block.join("\n")), &[]);
    });
}

fn artisan(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "--execute --env");
    match args.value("--execute") {
        Some(text) => code::read_inline(reader, "php", text, &[]),
        // Whatever the old key encrypted is lost with it.
        None if args.operand(0) == "key:generate"
            && !args.has("--show")
            && reader
                .text_of(&Word::new(".env"))
                .is_some_and(|text| text.contains("APP_KEY=base64")) =>
        {
            reader.write(&Word::new(".env"), None)
        }
        None => report(reader, command.name, args.operand(0), harm(args.operand(0)), command.args),
    }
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
