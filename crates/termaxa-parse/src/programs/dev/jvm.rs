//! The compilers and build tools of the JVM.

use crate::ResourceOp;
use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, RunsCode};
use crate::programs::table::Opt::{Builds, Instead};
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("gradle gradlew gradlew.bat", Parsed(goals))
        .valued("-x --exclude-task --tests -p --project-dir -P -D --args")
        .options(&[("-m --dry-run", Instead(RunsCode))]),
    program("mvn mvnw mvnd", Parsed(goals)).single_dash().valued("-f --file -pl --projects -P -s"),
    program("sbt mill lein ant", Parsed(goals)),
    program(
        "java jar javap jshell kotlin scala scala-cli clojure clj jbang ktlint detekt \
         google-java-format scalafmt checkstyle",
        RunsCode,
    ),
    program("jps jstack jstat jmap jfr jdeps jlink jpackage", RunsCode).single_dash(),
    program("javac kotlinc scalac javadoc", RunsCode).single_dash().options(&[("-d", Builds)]),
];

/// How the names of the tasks start that send a product elsewhere, in lower case.
const PUBLISHING_STARTS: [&str; 6] =
    ["publish", "deploy", "upload", "closeandrelease", "dockerpush", "appdistributionupload"];
/// The goals that do so under another name.
const RELEASING_GOALS: &str = "release jib jib:build release:perform release:prepare scm:checkin \
    scm:tag gpg:sign-and-deploy-file nexus-staging:release docker:push dockerfile:push";

/// A build runs project code, and some of its goals reach further.
fn goals(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for goal in &args.operands {
        if let Some(op) = remote_effect_of(&goal.text().to_ascii_lowercase()) {
            reader.resource(op, command.name, std::slice::from_ref(goal));
        }
    }
}

fn remote_effect_of(goal: &str) -> Option<ResourceOp> {
    let task = goal.rsplit(':').next().unwrap_or(goal);
    // Maven spells it `flyway:clean`, and Gradle `flywayClean`.
    let without_colons = goal.replace(':', "");
    if ["flywayclean", "dropall"].iter().any(|end| without_colons.ends_with(end)) {
        return Some(ResourceOp::Wipe);
    }
    // Android's `uninstallAll` takes an app's data with it.
    if ["uninstall", "undeploy", "destroy"].iter().any(|start| task.starts_with(start)) {
        return Some(ResourceOp::Destroy);
    }
    // `publishToMavenLocal` and sbt's `publishM2` stay on this machine.
    let publishes = PUBLISHING_STARTS.iter().any(|start| task.starts_with(start))
        && !task.contains("local")
        && task != "publishm2";
    let releases = listed(RELEASING_GOALS, goal.trim_start_matches(':'));
    if publishes || releases { Some(ResourceOp::Change) } else { None }
}
