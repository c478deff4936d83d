//! Reading is total: no text makes it panic, overflow the stack or run long.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use termaxa_parse::{Call, Content, Kind, Layout, MemoryWorld, Plan, Shell, read};

use crate::shell_grammar::{BASH, command_line, seeded};

const SHELLS: [Shell; 4] = [Shell::Bash, Shell::Zsh, Shell::PowerShell, Shell::Cmd];
const FRAGMENTS: &[&str] = &[
    " ",
    " ",
    " ",
    "\n",
    ";",
    "&",
    "|",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "<<",
    "$",
    "${",
    "$(",
    "$((",
    "'",
    "\"",
    "`",
    "\\",
    "#",
    "=",
    ":",
    "/",
    "%",
    "!",
    "*",
    "?",
    ",",
    "..",
    "~",
    "@",
    "^",
    "-",
    "+",
    ".",
    "é",
    "\u{10FF00}",
    "\0",
    "\r",
    "1",
    "x",
    "E",
    "if ",
    "then ",
    "fi",
    "for x in ",
    "do ",
    "done",
    "case ",
    "in ",
    "esac",
    "[[ ",
    " ]]",
    "x=",
    "$x",
    "rm ",
    "cd ",
    "echo ",
    "printf ",
    "read ",
    "eval ",
    "set ",
    "declare ",
    "xargs ",
    "env ",
    "sh -c ",
    "-S",
    "-I",
    "tmux ",
    "del ",
    "cmd /c ",
    "pwsh -c ",
    "Remove-Item ",
    "gci ",
    "$env:",
    "C:",
    "::",
    "@'\n",
    "\n'@",
    "$_",
    "foreach ",
];

fn plan_of(command: &str, shell: Shell) -> Plan {
    let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
    read(
        &Call::Shell { command: command.to_owned(), shell: Some(shell) },
        "/home/dev/proj".as_ref(),
        &world,
    )
}

/// Whether the plan shows the delete in a command, or says that it could not read all of it.
fn shows_delete_or_gives_up(plan: &Plan) -> bool {
    plan.effects().any(|effect| matches!(effect.kind(), Kind::Delete | Kind::Unreadable))
}

#[test]
fn no_text_panics() {
    let text = prop::collection::vec(prop::sample::select(FRAGMENTS), 0..14)
        .prop_map(|parts| parts.concat());
    let result = seeded(1500).run(&text, |text| {
        for shell in SHELLS {
            prop_assert!(plan_of(&text, shell).steps.iter().all(|step| !step.effects.is_empty()));
        }
        Ok(())
    });
    result.unwrap_or_else(|fault| panic!("{fault}"));
}

#[test]
fn a_powershell_parameter_with_two_colons_is_read() {
    assert!(shows_delete_or_gives_up(&plan_of("Remove-Item x -a::b", Shell::PowerShell)));
}

#[test]
fn wrapping_a_delete_or_adding_steps_never_hides_it() {
    // `①` stands for a command, and `②` for the same in quotes.
    let wrappers = [
        "{ ①; }",
        "( ① )",
        "echo \"$( ① )\"",
        "f() { ①; }; f",
        "sh -c ②",
        "eval ②",
        "echo ② | bash",
        "nohup sh -c ② &\n:",
        "trap ② EXIT",
    ];
    let cases =
        (prop::collection::vec(prop::sample::select(wrappers.to_vec()), 0..5), command_line(&BASH));
    let result = seeded(100).run(&cases, |(wrappers, other)| {
        let mut wrapped = "rm -r src".to_owned();
        for wrapper in wrappers {
            let quoted = format!("'{}'", wrapped.replace('\'', r"'\''"));
            wrapped = wrapper.replace('①', &wrapped).replace('②', &quoted);
        }
        for command in [format!("( {other}\n); {wrapped}"), format!("{wrapped}; {other}")] {
            prop_assert!(shows_delete_or_gives_up(&plan_of(&command, Shell::Bash)), "{command}");
        }
        Ok(())
    });
    result.unwrap_or_else(|fault| panic!("{fault}"));
}

fn nested(open: &str, close: &str) -> String {
    open.repeat(10_000) + "x" + &close.repeat(10_000)
}

#[test]
fn huge_and_deep_commands_are_answered_quickly() {
    let texts = [
        nested("( ", " )"),
        nested("(", ")"),
        nested("echo $(", ")"),
        nested("\"$(", ")\""),
        nested("${x:-", "}"),
        nested("$((", "))"),
        nested("{ ", "; }"),
        nested("{a,", "}"),
        nested("if x; then ", "; fi"),
        nested("f() ", ""),
        nested("eval ", ""),
        nested("sudo ", ""),
        format!("echo {}", "x".repeat(1 << 20)),
        format!("echo {}", "{a,b}".repeat(100)),
        format!("cat <<E\n{}E", "some $text\n".repeat(10_000)),
        format!("a=x; {}", "a=$a$a; ".repeat(100)),
        "true; ".repeat(21_000) + "x",
        (0..5_000).map(|n| format!("v{n}=1; ")).collect::<String>() + "x",
        "cd a; ".repeat(500) + "x",
        format!("touch x; mv x y; rm {}", "a/".repeat(150_000)),
        format!("rm {}", "*/".repeat(150_000)),
        "while x; do i=$i$i; ".repeat(20) + "x" + &"; done".repeat(20),
        (0..30).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect::<String>() + "f0",
    ];
    let windows = [
        (nested("@(", ")"), Shell::PowerShell),
        (nested("{", "}"), Shell::PowerShell),
        (format!("$a='x'; {}", "$a=$a,$a; ".repeat(100)), Shell::PowerShell),
        (nested("(", ")"), Shell::Cmd),
        ("cmd /c ".repeat(1_000), Shell::Cmd),
        ("set a=x%a%%a%\n".repeat(100), Shell::Cmd),
    ];
    let zsh = [
        nested("${", "}"),
        nested("repeat 1 ", ""),
        nested("() ", ""),
        format!("ls {}", nested("(", ")")),
        format!("x=a; echo $x{}", ":gs/a/aaaaaaaa/".repeat(100)),
        format!("setopt extendedglob; ls {}", "a#~".repeat(50_000)),
        "again() { ls *(+again) }; again".to_owned(),
    ];
    let others = windows.into_iter().chain(zsh.map(|text| (text, Shell::Zsh)));
    for (text, shell) in texts.map(|text| (text, Shell::Bash)).into_iter().chain(others) {
        let started = Instant::now();
        let plan = plan_of(&format!("{text}\ndel x\nrm -r src"), shell);
        // Generous, because this build is not optimised. Quadratic work would take minutes.
        assert!(started.elapsed() < Duration::from_secs(60), "{shell:?}: {}", &text[..24]);
        assert!(shows_delete_or_gives_up(&plan), "{shell:?}: {}", &text[..24]);
    }
}

#[test]
fn a_script_past_the_limit_says_so_in_any_language() {
    let mut world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
    let text = "\n".repeat((1 << 20) + 1);
    world.add_file("/home/dev/proj/long", Some(&text), Content::Committed);
    for command in ["sh long", "python3 long", "node long", "psql -f long"] {
        let call = Call::Shell { command: command.to_owned(), shell: Some(Shell::Bash) };
        let plan = read(&call, "/home/dev/proj".as_ref(), &world);
        let mut effects = plan.effects().map(ToString::to_string);
        assert!(effects.any(|effect| effect.contains("1 MiB for a script")), "{command}");
    }
}
