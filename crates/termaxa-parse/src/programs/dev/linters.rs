//! Linters, scanners, formatters and document builders that belong to no one language.

use crate::programs::table::Does::{Formats, RunsCode};
use crate::programs::table::Opt::{Builds, Instead};
use crate::programs::table::{CHANGES_REMOTE, Program, RUNS_TESTS, program};

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "shellcheck bats shellspec actionlint zizmor hadolint yamllint vale lychee \
         editorconfig-checker sqlfluff spectral semgrep trivy grype syft gitleaks trufflehog \
         osv-scanner snyk checkov tflint tfsec terraform-docs cfn-lint ansible-lint kubeconform \
         kube-linter conftest opa cue jsonnet pkl tree-sitter",
        RunsCode,
    ),
    program("textlint proselint aspell hunspell kubeval helm-docs infracost", RunsCode),
    // These run a project's checks from git's hooks, or from its CI files.
    program("pre-commit prek lefthook hk overcommit", RunsCode),
    program("act", RUNS_TESTS),
    program("jscodeshift comby fastmod sqlfmt 2to3", Formats),
    program("shfmt typos codespell", RunsCode)
        .options(&[("-w --write --write-changes", Instead(Formats))]),
    program("markdownlint markdownlint-cli2 cspell", RunsCode)
        .options(&[("--fix", Instead(Formats))]),
    program("taplo yamlfmt mdformat treefmt", Formats).options(&[("--check", Instead(RunsCode))]),
    program("ast-grep", RunsCode).options(&[("-U --update-all", Instead(Formats))]),
    program("asciidoctor typst pdflatex xelatex latexmk tectonic mmdc plantuml d2 zola", RunsCode)
        .options(&[("-o --output", Builds)]),
    program("hugo", RunsCode)
        .options(&[("-d --destination", Builds)])
        .subcommands(&[program("deploy publish", CHANGES_REMOTE)]),
];
