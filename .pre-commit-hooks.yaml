# Objects are context for one another, so the hook checks whole folders and not only the changed files.
- id: tidegate
  name: tidegate check
  description: Gives the verdict of OpenKruise's, Karmada's and Koordinator's admission rules on manifests.
  language: system
  entry: tidegate check
  args: [.]
  files: (?i)\.(json|ya?ml)$
  pass_filenames: false
