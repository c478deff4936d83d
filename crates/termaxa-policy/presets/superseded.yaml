# Rules that an earlier release wrote into projects, and that its presets have since changed.
# `termaxa policy upgrade` needs them to tell a copy of a preset from the user's own rules.
rules:
  - name: sweep
    effect: delete
    manner: sweeping
    action: deny
    floor: true
    reason: This deletes whatever the search matches.
  - name: saved-elsewhere
    effect: replace
    content: [committed, rewritten]
    action: allow
  - name: drop-table
    effect: sql-drop
    action: deny
    reason: Dropping a table is refused.
