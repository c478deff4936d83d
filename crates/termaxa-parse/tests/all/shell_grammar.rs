//! Generates shell command lines. They name only builtins and the stubs `a`, `b` and `no`, and write
//! only below their working directory, so they are safe to run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// What one shell has besides that which both have.
pub(crate) struct Grammar {
    words: &'static [&'static str],
    redirects: &'static [&'static str],
    statements: &'static [&'static str],
    shapes: &'static [&'static str],
}

pub(crate) const BASH: Grammar = Grammar {
    words: &["${v^^}", "}", "{p}"],
    redirects: &[],
    statements: &["declare -n u=v", "break", "continue"],
    shapes: &[],
};

#[rustfmt::skip]
#[cfg_attr(windows, expect(dead_code, reason = "Windows has no zsh to run"))]
pub(crate) const ZSH: Grammar = Grammar {
    words: &[
        "$l", "\"$l\"", "x${l}y", "$l[1]", "$l[-1]", "${l[2,-1]}", "\"${l[1,2]}\"", "$#l", "${#l}",
        "$v[2]", "${v[2,3]}", "$argv", "$@[1]", "${l[@]:1}", "${l%r}", "\"${l#?}\"", "${l:#p}",
        "${(M)l:#q*}", "$=v", "${=w}", "$~v", "${(s:o:)v}", "${(j:-:)l}", "\"${(@)l}\"", "${(U)v}",
        "${(u)l}", "${(O)l}", "${(f)\"$(echo 'p\\nq r')\"}", "${${v#?}%?}", "$p:h", "$p:t", "$p:r",
        "$p:e", "${p:t:r}", "\"$p:h:h\"", "${p:a}", "$v:u", "$v:s/o/0/", "${v:gs/o/0}", "$l:t",
        "$v:x", "${u::=m}", "*(.)", "*(/)", "*(D.)", "*(^/)", "*.no(N)", "*.txt(:r)", "**/*(.)",
        "(one|two).txt", "d/<1-5>.md", "d/<->*", "^one.txt", "*.txt~one*", "t[a-w]#.txt",
        "*(e:'b $REPLY >/dev/null':)", "{1..$#l}",
    ],
    redirects: &[">!f", ">! n", ">>! g", "&>! i", ">&| q", "2>! h", ">r >s"],
    statements: &[
        "setopt shwordsplit", "setopt extended_glob", "setopt GLOB_DOTS", "setopt globsubst",
        "unsetopt glob", "set -f", "l+=t", "l=u", "p=/x/y.z/w", "p=name", "set -A l m 'n o'",
        "echo 'p q' | read v w", "echo p q | read -A l", "v=$(print -l p q)", "v=$(echo 'p\\tq')",
        "echo | cd d", "noglob a *.txt", "a p &!\n:", "typeset -a l", "break; :", "continue; :",
    ],
    shapes: &[
        "for v (Ⓦ z) { ①; }; ②", "for v in Ⓦ z; a $v; ①", "for v w (p Ⓦ q) a $w $v; ①",
        "foreach v (Ⓦ z)\n①\nend\n②", "repeat 2 { ①; }; ②", "() { ①; } Ⓦ; ②",
        "if [[ $v == (one|x) ]] { ①; } else { ②; }\n③", "if [[ -n $w ]] a Ⓦ; ①",
        "{ ①; } always { ②; }; ③", "{ a Ⓦ }; ①", "case Ⓦ { x) ①;| *) ②;; }", "g() a $1; ①; g Ⓦ",
        "echo Ⓦ | { read -r w; ①; }; ②",
    ],
};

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

fn one_of_both(
    shared: &[&'static str],
    own: &[&'static str],
) -> impl Strategy<Value = String> + use<> {
    select([shared, own].concat()).prop_map(str::to_owned)
}

fn simple_command(own: &Grammar) -> impl Strategy<Value = String> + use<> {
    let name = one_of(&["a", "b", "no", "\\a", "'a'", "v=t a", "echo"]);
    let argument =
        prop_oneof![5 => one_of_both(WORDS, own.words), 1 => one_of_both(REDIRECTS, own.redirects)];
    let call = (name, prop::collection::vec(argument, 0..4))
        .prop_map(|(name, args)| format!("{name} {}", args.join(" ")));
    let assignment = (one_of(&["v", "w", "v+"]), one_of(VALUES))
        .prop_map(|(name, value)| format!("{name}={value}"));
    prop_oneof![5 => call, 2 => assignment, 3 => one_of_both(STATEMENTS, own.statements)]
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
pub(crate) fn command_line(own: &'static Grammar) -> impl Strategy<Value = String> {
    let body = simple_command(own).prop_recursive(3, 24, 3, move |inner| {
        let lines = [inner.clone(), inner.clone(), inner];
        (one_of_both(SHAPES, own.shapes), one_of_both(WORDS, own.words), lines)
            .prop_map(|(shape, word, lines)| fill(&shape, &word, &lines))
    });
    body.prop_map(|body| {
        format!("v=one w= u= p=d/e.f; l=(i 'j k'); set -- s; f() {{ b \"$@\" $v; w=f; }}\n{body}\na $v \"$w\" >z")
    })
}
