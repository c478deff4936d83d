//! git's global options, and the subcommands that may get an explicit allow.
//!
//! The options that run a configured program, such as `--ext-diff`, are left out on purpose.

use super::Manual;

pub(super) const ALL: &[&Manual] = &[
    &GLOBAL,
    &STATUS,
    &BRANCH,
    &TAG,
    &BLAME,
    &GREP,
    &LS_FILES,
    &LS_TREE,
    &CAT_FILE,
    &DESCRIBE,
    &FOR_EACH_REF,
    &SHOW_REF,
    &MERGE_BASE,
    &CHECK_IGNORE,
    &LOG,
    &REV_PARSE,
    &REMOTE,
    &WORKTREE,
    &CONFIG,
];

const GLOBAL: Manual = Manual {
    commands: "git",
    valued: "-C",
    flags: "-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects \
        --version",
};

const STATUS: Manual = Manual {
    commands: "git status",
    valued: "",
    flags: "-v --verbose -s --short -b --branch --show-stash --ahead-behind --porcelain --long \
        -z --null -u --untracked-files --ignored --ignore-submodules --column --renames -M \
        --find-renames -uall -uno -unormal --no-renames",
};

const BRANCH: Manual = Manual {
    commands: "git branch",
    valued: "-u --set-upstream-to --contains --no-contains --merged --no-merged --sort \
        --points-at --format",
    flags: "-v --verbose -q --quiet -t --track --unset-upstream --color -r --remotes --abbrev \
        -a --all -d --delete -D -m --move -M --omit-empty -c --copy -C -l --list \
        --show-current --create-reflog --edit-description -f --force --column -i \
        --ignore-case --recurse-submodules --no-color",
};

const TAG: Manual = Manual {
    commands: "git tag",
    valued: "-m --message -F --file --trailer --cleanup -u --local-user --contains \
        --no-contains --merged --no-merged --sort --points-at --format",
    flags: "-l --list -n -d --delete -v --verify -a --annotate -e --edit -s --sign -f --force \
        --create-reflog --column --omit-empty --color -i --ignore-case",
};

const BLAME: Manual = Manual {
    commands: "git blame",
    valued: "--ignore-rev --ignore-revs-file -S --contents -L --date --since",
    flags: "--incremental -b --root --show-stats --progress --score-debug -f --show-name -n \
        --show-number -p --porcelain --line-porcelain -c -t -l -s -e --show-email -w \
        --color-lines --color-by-age --minimal -C -M --abbrev --no-color",
};

const GREP: Manual = Manual {
    commands: "git grep",
    valued: "--max-depth -C --context -B --before-context -A --after-context --threads -f -e -m \
        --max-count",
    flags: "--cached --no-index --index --untracked --exclude-standard --recurse-submodules -v \
        --invert-match -i --ignore-case -w --word-regexp -a --text -I -r --recursive -E \
        --extended-regexp -G --basic-regexp -F --fixed-strings -P --perl-regexp -n \
        --line-number --column -h -H --full-name -l --files-with-matches --name-only -L \
        --files-without-match -z --null -o --only-matching -c --count --color --break \
        --heading -p --show-function -W --function-context --and --or --not -q --quiet \
        --all-match -O --open-files-in-pager --no-color",
};

const LS_FILES: Manual = Manual {
    commands: "git ls-files",
    valued: "-x --exclude -X --exclude-from --exclude-per-directory --with-tree --format",
    flags: "-z -t -v -f -c --cached -d --deleted -m --modified -o --others -i --ignored -s \
        --stage -k --killed --directory --eol --empty-directory -u --unmerged \
        --resolve-undo --exclude-standard --full-name --recurse-submodules --error-unmatch \
        --abbrev --debug --deduplicate --sparse",
};

const LS_TREE: Manual = Manual {
    commands: "git ls-tree",
    valued: "--format",
    flags: "-d -r -t -z -l --long --name-only --name-status --object-only --full-name \
        --full-tree --abbrev",
};

const CAT_FILE: Manual = Manual {
    commands: "git cat-file",
    valued: "",
    flags: "-e -p -t -s --allow-unknown-type --use-mailmap --mailmap --batch --batch-check -Z \
        --batch-command --batch-all-objects --buffer --follow-symlinks --unordered --path",
};

const DESCRIBE: Manual = Manual {
    commands: "git describe",
    valued: "--candidates --match --exclude",
    flags: "--contains --debug --all --tags --long --first-parent --abbrev --exact-match \
        --always --dirty --broken",
};

const FOR_EACH_REF: Manual = Manual {
    commands: "git for-each-ref",
    valued: "--count --format --exclude --sort --points-at --merged --no-merged --contains \
        --no-contains",
    flags: "-s --shell -p --perl --python --tcl --omit-empty --color --ignore-case --stdin \
        --include-root-refs",
};

const SHOW_REF: Manual = Manual {
    commands: "git show-ref",
    valued: "",
    flags: "--tags --branches --exists --verify --head -d --dereference -s --hash --abbrev -q \
        --quiet --exclude-existing",
};

const MERGE_BASE: Manual = Manual {
    commands: "git merge-base",
    valued: "",
    flags: "-a --all --octopus --independent --is-ancestor --fork-point",
};

const CHECK_IGNORE: Manual = Manual {
    commands: "git check-ignore",
    valued: "",
    flags: "-q --quiet -v --verbose --stdin -z -n --non-matching --no-index --index",
};

/// These share the options that choose commits and shape a diff.
const LOG: Manual = Manual {
    commands: "git log, git show, git diff, git diff-tree, git shortlog, git rev-list, \
        git reflog, git stash",
    valued: "-n -S -G -L -I -O --max-count --skip --since --after --until --before --author \
        --committer --grep --glob --exclude --date --diff-filter --diff-algorithm \
        --diff-merges --word-diff-regex --stat-width --stat-count --src-prefix \
        --dst-prefix --inter-hunk-context --encoding --output \
        --decorate-refs --decorate-refs-exclude",
    flags: "-p -u -s -z -w -b -R -M -C -B -D -W -a -m -c -t -r -g -i -E -F -P -e --patch \
        --no-patch --raw --stat --numstat --shortstat --dirstat --summary \
        --compact-summary --patch-with-stat --name-only --name-status --check --cached \
        --staged --merge-base --no-index --exit-code --quiet --color --no-color \
        --color-words --color-moved --word-diff --unified -U --minimal --patience \
        --histogram --full-index --binary --abbrev --no-abbrev --find-renames \
        --find-copies --no-renames --relative --text --submodule --ignore-submodules \
        --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol \
        --ignore-blank-lines --function-context --no-ext-diff --no-textconv --no-prefix \
        --pickaxe-all --pickaxe-regex --oneline --graph --decorate --no-decorate --pretty \
        --format --abbrev-commit --no-abbrev-commit --relative-date --parents --children \
        --left-right --left-only --right-only --cherry --cherry-pick --cherry-mark \
        --boundary --all --branches --tags --remotes --reflog --walk-reflogs --not \
        --merges --no-merges --first-parent --follow --reverse --date-order \
        --author-date-order --topo-order --ancestry-path --full-history \
        --simplify-by-decoration --no-walk --all-match --invert-grep --regexp-ignore-case \
        --extended-regexp --fixed-strings --perl-regexp --source --notes --no-notes \
        --no-show-signature --use-mailmap --cc --root --no-commit-id --count --objects \
        --numbered --email --max-parents --min-parents \
        -q --mailmap --clear-decorations",
};

const REV_PARSE: Manual = Manual {
    commands: "git rev-parse",
    valued: "--git-path",
    flags: "-q --quiet --verify --short --abbrev-ref --symbolic --symbolic-full-name \
        --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir \
        --absolute-git-dir --is-inside-work-tree --is-inside-git-dir --is-bare-repository \
        --is-shallow-repository --show-superproject-working-tree --path-format --all \
        --branches --tags --remotes",
};

const REMOTE: Manual =
    Manual { commands: "git remote", valued: "", flags: "-v --verbose -n --push --all" };

const WORKTREE: Manual =
    Manual { commands: "git worktree", valued: "", flags: "-v --verbose --porcelain -z" };

const CONFIG: Manual = Manual {
    commands: "git config",
    valued: "--type --default",
    flags: "-l --list --get --get-all --get-regexp --local --global --system --worktree \
        --show-origin --show-scope --name-only --bool --int --all -z --null",
};
