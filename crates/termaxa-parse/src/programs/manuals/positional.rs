//! The programs in which an operand's position decides what is overwritten or run.

use super::Manual;

pub(super) const ALL: &[&Manual] = &[&CP, &MV, &LN, &INSTALL, &RSYNC, &TAR, &CURL, &UV_RUN];

pub(in crate::programs) const CP: Manual = Manual {
    commands: "cp",
    valued: "--no-preserve --sparse -S --suffix -t --target-directory",
    flags: "-a --archive --attributes-only --backup -b --copy-contents -d -f --force -i \
        --interactive -H -l --link -L --dereference -n --no-clobber -P --no-dereference -p \
        --preserve --parents -R -r --recursive --reflink --remove-destination \
        --strip-trailing-slashes -s --symbolic-link -T --no-target-directory -u --update \
        -v --verbose -x --one-file-system -Z --context --help --version",
};

pub(in crate::programs) const MV: Manual = Manual {
    commands: "mv",
    valued: "-S --suffix -t --target-directory",
    flags: "--backup -b -f --force -i --interactive -n --no-clobber --strip-trailing-slashes \
        -T --no-target-directory -u --update -v --verbose -Z --context --help --version",
};

pub(in crate::programs) const LN: Manual = Manual {
    commands: "ln",
    valued: "-S --suffix -t --target-directory",
    flags: "--backup -b -d -F --directory -f --force -i --interactive -L --logical -n \
        --no-dereference -P --physical -r --relative -s --symbolic -T \
        --no-target-directory -v --verbose --help --version",
};

pub(in crate::programs) const INSTALL: Manual = Manual {
    commands: "install",
    valued: "-g --group -m --mode -o --owner --strip-program -S --suffix -t --target-directory",
    flags: "--backup -b -c -C --compare -d --directory -D -p --preserve-timestamps -s --strip \
        -T --no-target-directory -v --verbose --preserve-context -Z --context --help \
        --version",
};

pub(in crate::programs) const RSYNC: Manual = Manual {
    commands: "rsync",
    valued: "--info --debug --stderr --backup-dir --suffix --chmod --checksum-choice \
        --block-size -B --rsh -e --rsync-path --max-delete --max-size --min-size \
        --max-alloc --partial-dir --usermap --groupmap --chown --timeout --contimeout \
        --modify-window -@ --temp-dir -T --compare-dest --copy-dest --link-dest --confine-root \
        --compress-choice --compress-level --compress-threads --skip-compress --filter -f \
        --exclude --exclude-from --include --include-from --files-from --copy-as --address \
        --port --sockopts --outbuf --remote-option -M --out-format --log-file \
        --log-file-format --password-file --early-input --bwlimit --stop-after --stop-at \
        --write-batch --only-write-batch --read-batch --protocol --iconv --checksum-seed",
    flags: "--verbose -v --quiet -q --no-motd --checksum -c --archive -a --old-d \
        --recursive -r --relative -R --no-implied-dirs --backup -b --update -u --inplace \
        --append --append-verify --dirs -d --old-dirs --mkpath --links -l --copy-links -L \
        --copy-unsafe-links --safe-links --munge-links --copy-dirlinks -k --keep-dirlinks \
        -K --hard-links -H --perms -p --executability -E --acls -A --xattrs -X --owner -o \
        --group -g --devices --copy-devices --write-devices --specials -D --times -t \
        --atimes -U --open-noatime --crtimes -N --omit-dir-times -O --omit-link-times -J \
        --super --fake-super --sparse -S --preallocate --dry-run -n --whole-file -W \
        --one-file-system -x --existing --ignore-existing --remove-source-files --del \
        --delete --delete-before --delete-during --delete-delay --delete-after \
        --delete-excluded --ignore-missing-args --delete-missing-args --ignore-errors \
        --force --partial --delay-updates --prune-empty-dirs -m --numeric-ids \
        --ignore-times -I --size-only --fuzzy -y --compress -z --cvs-exclude -C -F --from0 \
        -0 --old-args --secluded-args -s --trust-sender --blocking-io --stats \
        --8-bit-output -8 --human-readable -h --progress -P --itemize-changes -i \
        --list-only --fsync --ipv4 -4 --ipv6 -6 --version -V --help --no-perms --no-owner \
        --no-group --no-times --no-links --no-compress",
};

pub(in crate::programs) const TAR: Manual = Manual {
    commands: "tar",
    valued: "-g --listed-incremental --hole-detection --level --sparse-version --add-file -C \
        --directory --exclude --exclude-ignore --exclude-ignore-recursive --exclude-tag \
        --exclude-tag-all --exclude-tag-under -T --files-from -X --exclude-from \
        --to-command --group --group-map --mode --mtime --owner --owner-map --sort \
        --xattrs-exclude --xattrs-include -f --file -F --info-script --new-volume-script \
        -L --tape-length --rmt-command --rsh-command --volno-file -b --blocking-factor \
        --record-size -H --format --pax-option -V --label -I --use-compress-program -K \
        --starting-file --newer-mtime -N --newer --after-date --suffix --strip-components \
        --transform --xform --checkpoint-action --index-file --no-quote-chars \
        --quote-chars --quoting-style --warning -s",
    flags: "-A --catenate --concatenate -c --create --delete -d --diff --compare -r --append \
        --test-label -t --list -u --update -x --extract --get --check-device -G \
        --incremental --ignore-failed-read --no-check-device --no-seek -n --seek \
        --occurrence -S --sparse --exclude-backups --exclude-caches --exclude-caches-all \
        --exclude-caches-under --exclude-vcs --exclude-vcs-ignores --no-null \
        --no-recursion --no-unquote --no-verbatim-files-from --null --recursion --unquote \
        --verbatim-files-from --anchored --ignore-case --no-anchored --no-ignore-case \
        --no-wildcards --no-wildcards-match-slash --wildcards --wildcards-match-slash \
        --keep-directory-symlink --keep-newer-files -k --keep-old-files --no-overwrite-dir \
        --one-top-level --overwrite --overwrite-dir --recursive-unlink --remove-files \
        --skip-old-files -U --unlink-first -W --verify --ignore-command-error \
        --no-ignore-command-error -O --to-stdout --atime-preserve --clamp-mtime \
        --delay-directory-restore -m --touch --no-delay-directory-restore --no-same-owner \
        --no-same-permissions --numeric-owner -p --preserve-permissions --same-permissions \
        --same-owner --preserve-order --same-order --acls --no-acls --no-selinux \
        --no-xattrs --selinux --xattrs --force-local -M --multi-volume -B \
        --read-full-records -i --ignore-zeros --old-archive --portability --posix -a \
        --auto-compress -j --bzip2 -J --xz --lzip --lzma --lzop --no-auto-compress --zstd \
        -z --gzip --gunzip --ungzip -Z --compress --uncompress --backup --hard-dereference \
        -h --dereference --one-file-system -P --absolute-names --checkpoint --full-time -l \
        --check-links -R --block-number --show-defaults --show-omitted-dirs \
        --show-snapshot-field-ranges --show-transformed-names --show-stored-names --totals \
        --utc -v --verbose -w --interactive --confirmation -o --help --restrict --usage \
        --version",
};

pub(in crate::programs) const CURL: Manual = Manual {
    commands: "curl",
    valued: "--abstract-unix-socket --alt-svc --aws-sigv4 --cacert --capath -E --cert \
        --cert-type --ciphers -K --config --connect-timeout --connect-to -C --continue-at \
        -b --cookie -c --cookie-jar --create-file-mode --crlfile --curves -d --data \
        --data-ascii --data-binary --data-raw --data-urlencode --delegation \
        --dns-interface --dns-ipv4-addr --dns-ipv6-addr --dns-servers --doh-url -D \
        --dump-header --egd-file --engine --etag-compare --etag-save --expect100-timeout \
        -F --form --form-string --ftp-account --ftp-alternative-to-user --ftp-method -P \
        --ftp-port --ftp-ssl-ccc-mode --happy-eyeballs-timeout-ms -H --header --hostpubmd5 \
        --hostpubsha256 --hsts --interface --json --keepalive-time --key --key-type --krb \
        --libcurl --limit-rate --local-port --login-options --mail-auth --mail-from \
        --mail-rcpt --max-filesize --max-redirs -m --max-time --netrc-file --noproxy \
        --oauth2-bearer -o --output --output-dir --parallel-max --pass --pinnedpubkey \
        --preproxy --proto --proto-default --proto-redir -x --proxy --proxy-cacert \
        --proxy-capath --proxy-cert --proxy-cert-type --proxy-ciphers --proxy-crlfile \
        --proxy-header --proxy-key --proxy-key-type --proxy-pass --proxy-pinnedpubkey \
        --proxy-service-name --proxy-tlsauthtype --proxy-tlspassword --proxy-tlsuser -U \
        --proxy-user --proxy1.0 --pubkey -Q --quote --random-file -r --range --rate -e \
        --referer -X --request --request-target --resolve --retry --retry-delay \
        --retry-max-time --sasl-authzid --service-name --socks4 --socks4a --socks5 \
        --socks5-gssapi-service --socks5-hostname -Y --speed-limit -y --speed-time \
        --stderr -t --telnet-option --tftp-blksize -z --time-cond --tls-max \
        --tls13-ciphers --tlsauthtype --tlspassword --tlsuser --trace --trace-ascii \
        --unix-socket -T --upload-file --url --url-query -u --user -A --user-agent -w \
        --write-out --expand-url --variable --proxy-tls13-ciphers --trace-config --ip-tos \
        --ech",
    flags: "--anyauth -a --append --basic --cert-status --compressed --compressed-ssh \
        --create-dirs --crlf --digest -q --disable --disable-eprt --disable-epsv \
        --disallow-username-in-url --doh-cert-status --doh-insecure -f --fail --fail-early \
        --fail-with-body --false-start --form-escape --ftp-create-dirs --ftp-pasv \
        --ftp-pret --ftp-skip-pasv-ip --ftp-ssl-ccc --ftp-ssl-control -G --get -g \
        --globoff --haproxy-protocol -I --head --http0.9 -0 --http1.0 --http1.1 --http2 \
        --http2-prior-knowledge --http3 --http3-only --ignore-content-length -i --include \
        -k --insecure -4 --ipv4 -6 --ipv6 -j --junk-session-cookies -l --list-only -L \
        --location --location-trusted --mail-rcpt-allowfails -M --manual --metalink \
        --negotiate -n --netrc --netrc-optional -: --next --no-alpn -N --no-buffer \
        --no-clobber --no-keepalive --no-npn --no-progress-meter --no-sessionid --ntlm \
        --ntlm-wb -Z --parallel --parallel-immediate --path-as-is --post301 --post302 \
        --post303 -# --progress-bar --proxy-anyauth --proxy-basic --proxy-digest \
        --proxy-insecure --proxy-negotiate --proxy-ntlm --proxy-ssl-allow-beast \
        --proxy-ssl-auto-client-cert --proxy-tlsv1 -p --proxytunnel --raw -J \
        --remote-header-name -O --remote-name --remote-name-all -R --remote-time \
        --remove-on-error --retry-all-errors --retry-connrefused --sasl-ir -S --show-error \
        -s --silent --socks5-basic --socks5-gssapi --socks5-gssapi-nec --ssl \
        --ssl-allow-beast --ssl-auto-client-cert --ssl-no-revoke --ssl-reqd \
        --ssl-revoke-best-effort -2 --sslv2 -3 --sslv3 --styled-output \
        --suppress-connect-headers --tcp-fastopen --tcp-nodelay --tftp-no-options -1 \
        --tlsv1 --tlsv1.0 --tlsv1.1 --tlsv1.2 --tlsv1.3 --tr-encoding --trace-time -B \
        --use-ascii -v --verbose -V --version --xattr -h --help",
};

pub(in crate::programs) const UV_RUN: Manual = Manual {
    commands: "uv run",
    valued: "--extra --no-extra --group --no-group --only-group --no-editable-package \
        --env-file -w --with --with-editable --with-requirements --package \
        --python-platform --index --default-index -i --index-url --extra-index-url -f \
        --find-links --index-strategy --keyring-provider -P --upgrade-package \
        --upgrade-group --resolution --prerelease --prerelease-package --fork-strategy \
        --exclude-newer --exclude-newer-package --no-sources-package --reinstall-package \
        --link-mode -C --config-setting --config-settings-package \
        --no-build-isolation-package --no-build-package --no-binary-package --cache-dir \
        --refresh-package -p --python --color --allow-insecure-host --directory --project \
        --config-file",
    flags: "--all-extras --no-dev --only-dev --no-default-groups --all-groups -m --module \
        --no-editable --exact --no-env-file --isolated --active --no-sync --locked \
        --frozen -s --script --gui-script --all-packages --no-project --no-index -U \
        --upgrade --no-sources --reinstall --compile-bytecode --no-build-isolation \
        --no-build --no-binary -n --no-cache --refresh --managed-python \
        --no-managed-python --no-python-downloads -q --quiet -v --verbose --system-certs \
        --offline --no-progress --no-config -h --help",
};
