# yaml-language-server: $schema=policy.schema.json
#
# For an agent that nobody is watching. Nothing waits for a person: whatever in the project can be
# undone runs, insured, and the rest is refused at once with a reason that the agent can act on.
version: 1
default: ask # in capability mode, an ask is settled by the grants
mode: enforce
unrecognised: deny
backup_failure: deny

permissions:
  mode: capability
  preset: unattended
  grant: [] # what cannot be undone: push, remote-change, database, mcp, system, write-outside, credentials
  revoke: []

tripwires:
  on: [outside-write, sensitive-command, new-host, credential-read]
  notify: silent
ripcord:
  expires: day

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

  # What is no loss.
  - name: scratch
    effect: [change, git-discard, git-delete-ref, git-rewrite, git-prune, sql-write, sql-delete, sql-drop]
    place: [temp, rebuildable]
    action: allow
  - name: own-files
    effect: [replace, delete]
    content: created
    action: allow
  - name: test-databases # recreating one on this machine that is named for tests
    effect: [sql-write, sql-delete, sql-drop]
    manner: routine
    unless: { manner: production }
    action: allow

  # Refused whatever is granted.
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
