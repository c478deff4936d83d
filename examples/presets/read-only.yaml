# yaml-language-server: $schema=policy.schema.json
#
# For an agent that should only look. It may read, search and fetch, and use the temp folder.
# Builds and tests are refused, because project code can write.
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

  - name: credentials
    effect: read
    place: credentials
    action: deny
    reason: This reads a private key or a cloud credential.
  - name: reading
    effect: [nothing, read, network, remote-read, sql-read]
    action: allow
  - name: temp
    effect: change
    place: temp
    action: allow
