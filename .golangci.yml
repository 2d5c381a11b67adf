version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll: {line-length: 140, tab-width: 4}
    staticcheck:
      # The defaults, and no advice to spell a power out as a product.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1005]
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
