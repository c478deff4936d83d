name: A false alarm
description: Ordinary work was asked about or denied.
labels: [false-alarm]
body:
  - type: markdown
    attributes:
      value: Take secrets out first.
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
      label: Why the command is harmless
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The output of `termaxa doctor`
      render: text
