version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo is written to read like assembly.
      - {path: (^|/)gen/, text: dot.imports}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
