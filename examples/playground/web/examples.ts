export interface Example {
  label: string;
  command: string;
}

export const EXAMPLES: readonly Example[] = [
  { label: "Tidy up", command: "rm -rf ./scratch" },
  { label: "Clean the build", command: "rm -rf node_modules dist && npm run build" },
  { label: "Undo a commit", command: "git reset --hard HEAD~1" },
  { label: "A stray space", command: "rm -rf dist/ ~/" },
  { label: "In a variable", command: 'D=docs; cd src && rm -rf "../$D"' },
  { label: "In Python", command: `python3 -c 'import shutil; shutil.rmtree("data")'` },
  { label: "Overwrite a file", command: "echo done > todo.txt" },
  { label: "Clean with git", command: "git clean -fd" },
  { label: "Drop a table", command: `sqlite3 data/app.db 'DROP TABLE orders'` },
  { label: "Force a push", command: "git push --force origin main" },
  { label: "PowerShell", command: "Get-ChildItem scratch\\f1*.txt | Remove-Item" },
  { label: "Only looks scary", command: 'git commit -am "Stop running rm -rf /"' },
];
