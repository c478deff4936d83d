# yaml-language-server: $schema=policy.schema.json
#
# Allow or deny, and never ask. Code must be in a file where it can be reviewed, and the agent
# stays inside the workspace. It follows the policy that Agent Command Guard documents.
version: 1
default: deny
mode: enforce

rules:
  # The floor. It holds in observe mode too, and no `match` rule or grant lifts it.
  - name: gate-files
    effect: change # create, edit, replace, move, delete or chmod
    place: gate
    action: deny
    floor: true
    reason: The gate's policy, state and hooks are the user's to change.
  - name: everything
    effect: [replace, move, delete]
    place: [whole-project, whole-home, credentials]
    action: deny
    floor: true
    reason: This takes a whole project, a home directory or its keys.
  - name: every-mode
    effect: chmod
    place: [whole-home, credentials]
    manner: [recursive, unbounded]
    action: deny
    floor: true
    reason: This locks the user out of their files, or lets everyone in.
  - name: machine
    effect: change
    place: [root, system, device, ssh]
    action: deny
    floor: true
    reason: This changes the operating system, a disk or who can log in.
  - name: no-way-back
    effect: wipe
    action: deny
    floor: true
    reason: No backup could bring this back.

  # Denied unless the user confirms in a desktop dialog.
  - name: installer-pipe
    via: download
    action: deny
    confirm: true
    reason: This runs a downloaded installer.
  - name: system-install
    effect: system-install
    action: deny
    confirm: true
    reason: This installs software on the machine.
  - name: pip-install
    effect: install
    program: [pip, pipx]
    action: deny
    confirm: true
    reason: This installs Python packages.

  - name: inline-code
    via: [inline, stdin, eval, substitution]
    unless: { via: script }
    action: deny
    reason: Inline code, substitutions and eval are refused.
    instead: Write the code to a file in the project and run that file.
  - name: repl
    manner: interactive
    action: deny
    reason: What is typed at a prompt cannot be judged.
  - name: remote-transfer
    program: [ssh, scp, sftp, rsync, ftp, lftp]
    action: deny
    reason: Remote shells and transfers are refused.
  - name: rtk-run
    match: "rtk run*"
    action: deny
    reason: It runs a command out of sight.
  - name: private
    effect: [read, change]
    place: [secret, credentials, transcripts]
    action: deny
    reason: Secrets and agents' transcripts are off limits.
  - name: quality-gate
    effect: [read, change]
    match_path: "*/.agent-quality-gate/*"
    action: deny
    reason: The quality gate's state is off limits.
  - name: audit-scripts
    effect: [move, delete]
    match_path: "*/.codex/tmp-scripts/*"
    action: deny
    reason: The scripts that an agent ran are kept for audit.
  - name: destructive-git
    effect: [git-discard, git-delete-ref, git-prune]
    action: deny
    reason: Destructive git is refused.

  - name: scratch
    effect: [change, git-discard, git-delete-ref, git-rewrite, git-prune, sql-write, sql-delete, sql-drop]
    place: [temp, rebuildable]
    action: allow
  - name: sweep
    effect: delete
    manner: sweeping
    action: deny
    floor: true
    reason: This deletes whatever the search matches.
  - name: workspace
    effect: change
    place: project
    unless: { manner: unbounded }
    action: allow
  - name: reading
    effect: [nothing, read, network, remote-read, sql-read, mcp]
    action: allow
  - name: building
    effect: [run-code, install, signal-own, git-local, git-rewrite]
    unless: { manner: unbounded }
    action: allow
