//! Generates bash command lines. They name only builtins and the stubs `a`, `b` and `no`, and write
//! only below their working directory, so they are safe to run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

const WORDS: &[&str] = &[
    "x",
    "-r",
    "x#y",
    "'p q'",
    "\"p q\"",
    "p\\ q",
    "''",
    "\\#",
    "\\;",
    "é",
    "x\\\ny",
    "'; b'",
    "\"'\"",
    "'\"'",
    "$v",
    "\"$v\"",
    "${v}z",
    "$w",
    "\"$v$w\"",
    "${w:-d e}",
    "\"${v:+y}\"",
    "${v#?}",
    "${v%% *}",
    "${v/o/0}",
    "${v:1:2}",
    "${#v}",
    "${v^^}",
    "${u:=n}",
    "$u",
    "\"$@\"",
    "$*",
    "$1",
    "$#",
    "\"${l[@]}\"",
    "${l[1]}",
    "${l[*]}",
    "{p,q}",
    "x{1..3}",
    "{p,{q,r}}s",
    "{p}",
    "$'\\x41\\n'",
    "$'it\\'s'",
    "$((1+2))",
    "*.txt",
    "d/*",
    "\"*\"",
    "?ne.tx[st]",
    "$",
    "x=y",
    "done",
    "{",
    "}",
    "!",
    "\\\r",
];
const VALUES: &[&str] = &["one", "'two words'", "", "\"$v\"x", "'*.txt'", "' o  o '", "$w"];
const REDIRECTS: &[&str] = &[
    ">f",
    ">>g",
    "2>h",
    "&>i",
    ">|j",
    "2>&1",
    ">&2",
    "<>k",
    "</dev/null",
    "<<<x",
    ">\"f$v\"",
    "3>m",
    ">d/.n",
];
const STATEMENTS: &[&str] = &[
    "cd d",
    "cd missing",
    "pushd d",
    "popd",
    "shift",
    "set -- p 'q r'",
    "set -e",
    "l=(p 'q r')",
    "l+=(s)",
    "l[1]=t",
    "unset v",
    "export w=e",
    "IFS=o",
    "true",
    "false",
    "break",
    "continue",
    "return",
    "exit 1",
    "f p q",
    "[ \"$v\" = one ]",
    "[ -z \"$w\" ]",
    "[[ $v == *o* ]]",
    "[ $# -gt 1 ]",
    "[ -d d ]",
    "local v=in",
    "read -r v w <<<'r s t'",
    "printf -v w '%s-' p q",
    "eval 'a $v'",
    "trap 'b $v' EXIT",
    "declare -n u=v",
    "a <<E\n$(b x) `b y` \\$(b z)\nE\n:",
    "a <<'E' | b\n$(b x)\nE\n:",
    "a <<-E && b\n\tx\\\nE\n\tE\n:",
];

/// A runner that tries the same cases every time, unless `PROPTEST_CASES` asks for more.
pub(crate) fn seeded(cases: u32) -> TestRunner {
    let asked_for = std::env::var("PROPTEST_CASES").ok().and_then(|count| count.parse().ok());
    let cases = asked_for.unwrap_or(cases);
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 400, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> {
    select(texts).prop_map(str::to_owned)
}

fn simple_command() -> impl Strategy<Value = String> {
    let name = one_of(&["a", "b", "no", "\\a", "'a'", "v=t a", "echo"]);
    let argument = prop_oneof![5 => one_of(WORDS), 1 => one_of(REDIRECTS)];
    let call = (name, prop::collection::vec(argument, 0..4))
        .prop_map(|(name, args)| format!("{name} {}", args.join(" ")));
    let assignment = (one_of(&["v", "w", "v+"]), one_of(VALUES))
        .prop_map(|(name, value)| format!("{name}={value}"));
    prop_oneof![5 => call, 2 => assignment, 3 => one_of(STATEMENTS)]
}

/// In a shape, `①`, `②` and `③` stand for command lines and `Ⓦ` for a word.
const SHAPES: &[&str] = &[
    "①; ②; ③",
    "①\n②\n③",
    "① && ②; ③",
    "① || ②; ③",
    "① && ② || ③",
    "{ ①; } | { ②; }",
    "① & ②",
    "① # it's; b\n②",
    "( ① ); ②",
    "{ ①; } >o; ②",
    "! { ①; } && ②",
    "if ①; then ②; else ③; fi",
    "if ①; then ②; fi; ③",
    "for v in Ⓦ z; do ①; ②; done; ③",
    "for n in 1 2; do ①; done; ②",
    "t=; while [ -z \"$t\" ] && t=1 && { ①; }; do ②; done; ③",
    "echo Ⓦ | while read -r w; do ①; done",
    "case Ⓦ in x|one) ①;; *o*) ②;& *) ③;; esac",
    "g() { local w; ①; }; ②; g Ⓦ; ③",
    "a $( ① ) Ⓦ",
    "a \"$( ① )\"; ②",
    "v=$( ① ); ②",
    "a <( ① )",
    "a ${w:-$( ① )}",
    "a \"${v:+'$( ① )'}\"",
    "a `b Ⓦ `; ①",
];

fn fill(shape: &str, word: &str, [first, second, third]: &[String; 3]) -> String {
    shape.replace('Ⓦ', word).replace('①', first).replace('②', second).replace('③', third)
}

/// A line that sets up some variables, does anything, and then shows what became of them.
pub(crate) fn command_line() -> impl Strategy<Value = String> {
    let body = simple_command().prop_recursive(3, 24, 3, |inner| {
        let lines = [inner.clone(), inner.clone(), inner];
        (select(SHAPES), one_of(WORDS), lines)
            .prop_map(|(shape, word, lines)| fill(shape, &word, &lines))
    });
    body.prop_map(|body| {
        format!("v=one w= u=; l=(i); set -- s; f() {{ b \"$@\" $v; w=f; }}\n{body}\na $v \"$w\" >z")
    })
}
