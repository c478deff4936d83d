# yaml-language-server: $schema=policy.schema.json
#
# For each effect of a command the first rule that matches wins, and the worst result governs.
# `termaxa explain CMD` shows the effects and the rules. `termaxa policy check` tests this file.
version: 1
default: ask # for what no rule matches, such as an unknown program
mode: enforce # or observe: record and insure, and stop only at the floor

rules:
  # Put your own rules here, above the others:
  #
  # - match: "gh pr merge*"
  #   action: allow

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

  # What is no loss.
  - name: scratch
    effect: [change, git-discard, git-delete-ref, git-rewrite, git-prune, sql-write, sql-delete, sql-drop]
    place: [temp, rebuildable]
    action: allow
  - name: own-files
    effect: [replace, delete]
    content: created
    action: allow
  - name: nothing-lost # a named file that git holds, a missing target, a discard of no one else's work
    effect: [delete, git-discard]
    manner: lossless
    action: allow
  - name: collaborating # a feature branch, a pull request or an issue, in the user's own repository
    effect: [push, remote-change]
    manner: routine
    unless: { manner: production }
    action: allow
  - name: test-databases # recreating one on this machine that is named for tests
    effect: [sql-write, sql-delete, sql-drop]
    manner: routine
    unless: { manner: production }
    action: allow

  - name: sweep-outside
    effect: delete
    manner: sweeping
    unless: { place: project }
    action: deny
    floor: true
    reason: This deletes whatever the search matches.
  - name: sweep
    effect: delete
    manner: sweeping
    action: deny
    reason: This deletes whatever the search matches.
  - name: rm-rf
    effect: delete
    place: [project, repository]
    manner: [recursive, forced]
    action: deny
    reason: A recursive, forced delete of project files is refused.
  - name: secrets
    effect: [replace, delete]
    place: secret
    action: deny
    reason: Secrets usually exist nowhere else.
  - name: force-push
    effect: push
    manner: forced
    action: deny
    reason: A force push can drop other people's commits.
  - name: drop-table
    effect: sql-drop
    action: deny
    reason: Dropping a table or a database is refused.

  - name: production
    manner: production
    action: ask
    reason: This changes production.
  - name: credentials
    effect: read
    place: credentials
    action: ask
    reason: This reads a private key or a cloud credential.

  # Ordinary work. Whatever it changes in the project is insured first.
  - name: reading
    effect: [nothing, read, network, remote-read, sql-read, mcp]
    action: allow
  - name: building
    effect: [run-code, install, signal-own, git-local, git-rewrite]
    unless: { manner: unbounded }
    action: allow
  - name: editing
    effect: [create, edit, move, chmod, sql-write]
    place: project
    unless: { manner: unbounded }
    action: allow
  - name: adding-secrets
    effect: [create, edit, chmod]
    place: secret
    unless: { manner: unbounded, via: file-tool }
    action: allow
  - name: saved-elsewhere
    effect: replace
    content: committed
    unless: { place: [home, outside] }
    action: allow
  - name: own-rewrites
    effect: replace
    content: rewritten
    action: allow
  - name: file-tool-writes
    effect: replace
    place: project
    via: file-tool
    action: allow
  - name: file-tool-deletes
    effect: delete
    place: project
    content: committed
    via: file-tool
    action: allow
  - name: script-output # named at run time, under a checkpoint
    effect: [create, edit, replace, chmod]
    place: unresolved
    via: script
    action: allow

  - name: unresolved
    place: unresolved
    action: ask
    reason: The target is decided at run time.
  - name: other-repositories
    effect: replace
    content: committed
    action: ask
    reason: This goes beyond ordinary work in the project.
  - name: losing-work
    effect: [replace, delete, git-discard, git-delete-ref, git-rewrite, git-prune, sql-delete]
    action: ask
    reason: This destroys something that may exist nowhere else.
  - name: leaving-the-machine
    effect: [push, remote-change, remote-destroy, sql-write]
    action: ask
    reason: Other people or systems will see this.
  - name: beyond-ordinary-work
    effect: [change, system-install, system, signal, privilege]
    action: ask
    reason: This goes beyond ordinary work in the project.
