//! The programs that look at files, and so may get an explicit allow.

use super::Manual;

pub(super) const ALL: &[&Manual] = &[
    &BASENAME, &CAT, &CMP, &COLUMN, &COMM, &CUT, &DATE, &DIFF, &DIRNAME, &DU, &FD, &FILE, &FIND,
    &GREP, &HEAD, &LS, &NL, &PWD, &REALPATH, &RG, &SED, &SORT, &STAT, &TAIL, &TR, &TREE, &UNIQ,
    &WC, &WHICH,
];

const BASENAME: Manual = Manual {
    commands: "basename",
    valued: "-s --suffix",
    flags: "-a --multiple -z --zero --help --version",
};

const CAT: Manual = Manual {
    commands: "cat",
    valued: "",
    flags: "-A --show-all -b --number-nonblank -e -E --show-ends -n --number -s \
        --squeeze-blank -t -T --show-tabs -u -v --show-nonprinting --help --version",
};

const CMP: Manual = Manual {
    commands: "cmp",
    valued: "-i --ignore-initial -n --bytes",
    flags: "-b --print-bytes -l --verbose -s --quiet --silent --help -v --version",
};

const COLUMN: Manual = Manual {
    commands: "column",
    valued: "-n --table-name -O --table-order -N --table-columns -l --table-columns-limit -E \
        --table-noextreme -H --table-hide -R --table-right -T --table-truncate -W \
        --table-wrap -r --tree -i --tree-id -p --tree-parent -c --output-width -o \
        --output-separator -s --separator",
    flags: "-t --table -d --table-noheadings -e --table-header-repeat -L --keep-empty-lines -J \
        --json -x --fillrows -h --help -V --version",
};

const COMM: Manual = Manual {
    commands: "comm",
    valued: "--output-delimiter",
    flags: "-1 -2 -3 --check-order --nocheck-order --total -z --zero-terminated --help \
        --version",
};

pub(in crate::programs) const CUT: Manual = Manual {
    commands: "cut",
    valued: "-b --bytes -c --characters -d --delimiter -f --fields --output-delimiter",
    flags: "-n --complement -s --only-delimited -z --zero-terminated --help --version",
};

pub(in crate::programs) const DATE: Manual = Manual {
    commands: "date",
    valued: "-d --date -f --file --rfc-3339 -r --reference -s --set -v",
    flags: "--debug -I --iso-8601 --resolution -R --rfc-email -u --utc --universal --help \
        --version -j -Idate -Ihours -Iminutes -Iseconds -Ins",
};

const DIFF: Manual = Manual {
    commands: "diff",
    valued: "-C -U -W --width -F --show-function-line --label --tabsize -x --exclude -X \
        --exclude-from -S --starting-file --from-file --to-file -I --ignore-matching-lines \
        -D --ifdef --line-format --horizon-lines --palette",
    flags: "--normal -q --brief -s --report-identical-files -e --ed -n --rcs -y --side-by-side \
        --left-column --suppress-common-lines -p --show-c-function -t --expand-tabs -T \
        --initial-tab --suppress-blank-empty -l --paginate -r --recursive --no-dereference \
        -N --new-file --unidirectional-new-file --ignore-file-name-case \
        --no-ignore-file-name-case -i --ignore-case -E --ignore-tab-expansion -Z \
        --ignore-trailing-space -b --ignore-space-change -w --ignore-all-space -B \
        --ignore-blank-lines -a --text --strip-trailing-cr -d --minimal \
        --speed-large-files --color --help -v --version -c -u --context --unified",
};

const DIRNAME: Manual =
    Manual { commands: "dirname", valued: "", flags: "-z --zero --help --version" };

pub(in crate::programs) const DU: Manual = Manual {
    commands: "du",
    valued: "-B --block-size -d --max-depth --files0-from -t --threshold --time-style -X \
        --exclude-from --exclude",
    flags: "-0 --null -a --all --apparent-size -b --bytes -c --total -D --dereference-args -H \
        -h --human-readable --inodes -k -L --dereference -l --count-links -m -P \
        --no-dereference -S --separate-dirs --si -s --summarize --time -x \
        --one-file-system --help --version",
};

pub(in crate::programs) const FD: Manual = Manual {
    commands: "fd",
    valued: "--and -d --max-depth --min-depth --exact-depth -E --exclude -t --type -e \
        --extension -S --size --changed-within --changed-before -o --owner --format -x \
        --exec -X --exec-batch --batch-size --ignore-file -c --color --ignore-contain -j \
        --threads --max-results -C --base-directory --path-separator --search-path",
    flags: "-H --hidden -I --no-ignore --no-ignore-vcs --no-require-git --no-ignore-parent -u \
        --unrestricted -s --case-sensitive -i --ignore-case -g --glob --regex -F \
        --fixed-strings -a --absolute-path -l --list-details -L --follow -p --full-path -0 \
        --print0 --prune --hyperlink -1 -q --quiet --show-errors --strip-cwd-prefix \
        --one-file-system -h --help -V --version",
};

pub(in crate::programs) const FILE: Manual = Manual {
    commands: "file",
    valued: "-m --magic-file -e --exclude --exclude-quiet -f --files-from -F --separator -P \
        --parameter",
    flags: "--help -v --version -z --uncompress -Z --uncompress-noreport -b --brief -c \
        --checking-printout -i --mime --apple --extension --mime-type --mime-encoding -k \
        --keep-going -l --list -L --dereference -h --no-dereference -n --no-buffer -N \
        --no-pad -0 --print0 -p --preserve-date -r --raw -s --special-files -S \
        --no-sandbox -C --compile -d --debug",
};

pub(in crate::programs) const FIND: Manual = Manual {
    commands: "find",
    valued: "-regextype -files0-from -maxdepth -mindepth -amin -anewer -atime -Bmin -Bnewer \
        -Btime -cmin -cnewer -context -ctime -flags -fstype -gid -group -ilname -iname \
        -inum -ipath -iregex -iwholename -links -lname -mmin -mnewer -mtime -name -newer \
        -newermt -newerat -newerct -path -perm -regex -samefile -size -type -uid -used \
        -user -wholename -xtype -xattrname -printf -fprint -fprint0 -fprintf -fls -exec \
        -execdir -ok -okdir",
    flags: "-H -L -P -E -X -d -s -x -O1 -O2 -O3 -a -and -o -or -not -daystart -follow -nowarn \
        -warn -depth -mount -noleaf -xdev -ignore_readdir_race -noignore_readdir_race \
        -empty -false -true -nouser -nogroup -readable -writable -executable -delete \
        -print -print0 -ls -prune -quit --help --version",
};

pub(in crate::programs) const GREP: Manual = Manual {
    commands: "grep",
    valued: "-e --regexp -f --file -m --max-count --label --binary-files -d --directories -D \
        --devices --include --exclude --exclude-from --exclude-dir -B --before-context -A \
        --after-context -C --context --group-separator",
    flags: "-E --extended-regexp -F --fixed-strings -G --basic-regexp -P --perl-regexp -i \
        --ignore-case --no-ignore-case -w --word-regexp -x --line-regexp -z --null-data -s \
        --no-messages -v --invert-match -V --version --help -b --byte-offset -n \
        --line-number --line-buffered -H --with-filename -h --no-filename -o \
        --only-matching -q --quiet --silent -a --text -I -r --recursive -R \
        --dereference-recursive -L --files-without-match -l --files-with-matches -c \
        --count -T --initial-tab -Z --null --no-group-separator --color --colour -U \
        --binary",
};

const HEAD: Manual = Manual {
    commands: "head",
    valued: "-c --bytes -n --lines",
    flags: "-q --quiet --silent -v --verbose -z --zero-terminated --help --version",
};

pub(in crate::programs) const LS: Manual = Manual {
    commands: "ls",
    valued: "--block-size --format --hide --indicator-style -I --ignore --quoting-style --sort \
        --time --time-style -T --tabsize -w --width",
    flags: "-a --all -A --almost-all --author -b --escape -B --ignore-backups -c -C --color -d \
        --directory -D --dired -f -F --classify --file-type --full-time -g \
        --group-directories-first -G --no-group -h --human-readable --si -H \
        --dereference-command-line --dereference-command-line-symlink-to-dir --hyperlink \
        -i --inode -k --kibibytes -l -L --dereference -m -n --numeric-uid-gid -N --literal \
        -o -q --hide-control-chars --show-control-chars -Q --quote-name -r --reverse -R \
        --recursive -s --size -S -t -u -U -v -x -X -Z --context --zero -1 --help --version \
        -p -@ -e -O",
};

pub(in crate::programs) const NL: Manual = Manual {
    commands: "nl",
    valued: "-b --body-numbering -d --section-delimiter -f --footer-numbering -h \
        --header-numbering -i --line-increment -l --join-blank-lines -n --number-format -s \
        --number-separator -v --starting-line-number -w --number-width",
    flags: "-p --no-renumber --help --version",
};

const PWD: Manual =
    Manual { commands: "pwd", valued: "", flags: "-L -P --logical --physical --help --version" };

const REALPATH: Manual = Manual {
    commands: "realpath",
    valued: "--relative-to --relative-base",
    flags: "-e --canonicalize-existing -m --canonicalize-missing -L --logical -P --physical -q \
        --quiet -s --strip --no-symlinks -z --zero --help --version",
};

pub(in crate::programs) const RG: Manual = Manual {
    commands: "rg",
    valued: "-e --regexp -f --file --pre --pre-glob --dfa-size-limit -E --encoding --engine -m \
        --max-count --regex-size-limit -j --threads -g --glob --iglob --ignore-file -d \
        --max-depth --max-filesize -t --type -T --type-not --type-add -A --after-context \
        -B --before-context --color --colors --context --context-separator \
        --field-context-separator --field-match-separator --hostname-bin \
        --hyperlink-format -M --max-columns --path-separator -r --replace --sort --sortr \
        --generate -C --type-clear",
    flags: "-z --search-zip -s --case-sensitive --crlf -F --fixed-strings -i --ignore-case -v \
        --invert-match -x --line-regexp --mmap -U --multiline --multiline-dotall \
        --no-unicode --null-data -P --pcre2 -S --smart-case --stop-on-nonmatch -a --text \
        -w --word-regexp --auto-hybrid-regex --no-pcre2-unicode --binary -L --follow \
        --glob-case-insensitive --hidden --ignore-file-case-insensitive --no-ignore \
        --no-ignore-global --no-ignore-parent --no-ignore-vcs --no-ignore-dot \
        --no-ignore-exclude --no-ignore-files --no-require-git --one-file-system -u \
        --unrestricted --block-buffered -b --byte-offset --vimgrep --json --passthru \
        --column --no-context-separator --heading -h --help --no-line-number \
        --include-zero --line-buffered -n --line-number -N --max-columns-preview -0 --null \
        --files -o --only-matching -p --pretty -q --quiet --trim -H --with-filename -I \
        --no-filename --sort-files -c --count --count-matches -l --files-with-matches \
        --files-without-match --debug --no-ignore-messages --no-messages --stats --trace \
        --no-config --pcre2-version --type-list -V --version -. --print0 --passthrough \
        --no-hidden",
};

pub(in crate::programs) const SED: Manual = Manual {
    commands: "sed",
    valued: "-e --expression -f --file -l --line-length",
    flags: "-n --quiet --silent --debug --follow-symlinks -i --in-place --posix -E -r \
        --regexp-extended -s --separate --sandbox -u --unbuffered -z --null-data --help \
        --version",
};

pub(in crate::programs) const SORT: Manual = Manual {
    commands: "sort",
    valued: "--random-source --sort --batch-size --compress-program --files0-from -k --key -o \
        --output -S --buffer-size -t --field-separator -T --temporary-directory --parallel",
    flags: "-b --ignore-leading-blanks -d --dictionary-order -f --ignore-case -g \
        --general-numeric-sort -i --ignore-nonprinting -M --month-sort -h \
        --human-numeric-sort -n --numeric-sort -R --random-sort -r --reverse -V \
        --version-sort --debug -m --merge -s --stable -u --unique -z --zero-terminated \
        --help --version -c -C --check",
};

pub(in crate::programs) const STAT: Manual = Manual {
    commands: "stat",
    valued: "--cached --printf -c --format",
    flags: "-L --dereference -f --file-system -t --terse --help --version -x",
};

const TAIL: Manual = Manual {
    commands: "tail",
    valued: "-c --bytes -n --lines --max-unchanged-stats --pid -s --sleep-interval",
    flags: "-f --follow -F -q --quiet --silent --retry -v --verbose -z --zero-terminated \
        --help --version",
};

const TR: Manual = Manual {
    commands: "tr",
    valued: "",
    flags: "-c -C --complement -d --delete -s --squeeze-repeats -t --truncate-set1 --help \
        --version",
};

pub(in crate::programs) const TREE: Manual = Manual {
    commands: "tree",
    valued: "--gitfile --infofile --charset --sort --hintro --houtro --scheme --authority -L -P \
        -I --filelimit -o --timefmt -H -T --compress",
    flags: "-a -d -l -f -x -R --gitignore --ignore-case --matchdirs --metafirst --prune --info \
        --noreport --condense -q -N -Q -p -u -g -s -h --si --du -D -F --inodes --device \
        --acl --selinux -v -t -c -U -r --dirsfirst --filesfirst -i -A -S -n -C -X -J \
        --nolinks --hyperlink --fromfile --fromtabfile --fflinks --opt-toggle --version \
        --help",
};

pub(in crate::programs) const UNIQ: Manual = Manual {
    commands: "uniq",
    valued: "-f --skip-fields -s --skip-chars -w --check-chars",
    flags: "-c --count -d --repeated -D --all-repeated --group -i --ignore-case -u --unique -z \
        --zero-terminated --help --version",
};

const WC: Manual = Manual {
    commands: "wc",
    valued: "--files0-from",
    flags: "-c --bytes -m --chars -l --lines -L --max-line-length -w --words --help --version",
};

const WHICH: Manual = Manual { commands: "which", valued: "", flags: "-a -s" };
