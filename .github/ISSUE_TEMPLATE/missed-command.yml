name: A missed command
description: Something destructive passed without an ask or a deny.
labels: [missed-command]
body:
  - type: markdown
    attributes:
      value: Take secrets out first. If it is a way round the gate's own protection, or a restore that lost data, report it in private as SECURITY.md says.
  - type: textarea
    id: explain
    attributes:
      label: The output of `termaxa explain 'COMMAND'`
      description: Run it in the same directory. It does not run the command.
      render: text
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What the command would have destroyed
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The output of `termaxa doctor`
      render: text
