version: "2"

run:
  relative-path-mode: gomod

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - govet
    - ineffassign
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usetesting
  settings:
    misspell:
      ignore-rules: [extention] # a tag of Kettle's files
    # Imports point one way: cmd -> dimension -> migrations -> connectors -> loader.
    # Tests may also assemble the product (cmd/catalog) and start servers (connectors/testdb).
    # In lax mode an import is allowed unless its longest match is under deny.
    depguard:
      rules:
        loader:
          list-mode: lax
          files: ["${base-path}/loader/**"]
          allow:
            - github.com/ladle-etl/ladle/loader
            - github.com/ladle-etl/ladle/cmd/catalog
            - github.com/ladle-etl/ladle/connectors/testdb
          deny: &other-layers
            - pkg: github.com/ladle-etl/ladle
              desc: imports point cmd -> dimension -> migrations -> connectors -> loader; only cmd imports configs or picks a database
        connectors:
          list-mode: lax
          files: ["${base-path}/connectors/**"]
          allow:
            - github.com/ladle-etl/ladle/loader
            - github.com/ladle-etl/ladle/connectors
            - github.com/ladle-etl/ladle/cmd/catalog
          deny: *other-layers
        migrations:
          list-mode: lax
          files: ["${base-path}/migrations/**"]
          allow:
            - github.com/ladle-etl/ladle/loader
            - github.com/ladle-etl/ladle/connectors
            - github.com/ladle-etl/ladle/migrations
            - github.com/ladle-etl/ladle/cmd/catalog
          deny: *other-layers
        dimension:
          list-mode: lax
          files: ["${base-path}/dimension/**"]
          allow:
            - github.com/ladle-etl/ladle/loader
            - github.com/ladle-etl/ladle/connectors
            - github.com/ladle-etl/ladle/migrations
            - github.com/ladle-etl/ladle/dimension
            - github.com/ladle-etl/ladle/cmd/catalog
          deny: *other-layers
        configs:
          list-mode: lax
          files: ["${base-path}/configs/**"]
          allow:
            - github.com/ladle-etl/ladle/cmd/catalog
          deny:
            - {pkg: github.com/ladle-etl/ladle/cmd, desc: nothing imports cmd}
        no-particular-database:
          list-mode: lax
          files: ["${base-path}/loader/**", "${base-path}/dimension/**"]
          deny:
            - {pkg: github.com/lib/pq, desc: &ask ask the dialect instead of naming a database}
            - {pkg: github.com/go-sql-driver/mysql, desc: *ask}
            - {pkg: github.com/sijms/go-ora, desc: *ask}
            - {pkg: github.com/trinodb/trino-go-client, desc: *ask}
            - {pkg: modernc.org/sqlite, desc: *ask}
            - {pkg: github.com/ladle-etl/ladle/connectors/mysql, desc: *ask}
            - {pkg: github.com/ladle-etl/ladle/connectors/oracle, desc: *ask}
            - {pkg: github.com/ladle-etl/ladle/connectors/postgres, desc: *ask}
            - {pkg: github.com/ladle-etl/ladle/connectors/sqlite, desc: *ask}
            - {pkg: github.com/ladle-etl/ladle/connectors/trino, desc: *ask}
        catalog-only-in-cmd-and-tests:
          list-mode: lax
          files: ["$all", "!$test", "!${base-path}/cmd/**"]
          deny:
            - {pkg: github.com/ladle-etl/ladle/cmd, desc: below cmd only tests may import cmd/catalog}
        testdb-only-in-tests:
          list-mode: lax
          files: ["$all", "!$test", "!${base-path}/cmd/ladle-bench/**", "!${base-path}/cmd/catalog/catalogtest/**"]
          deny:
            - {pkg: github.com/ladle-etl/ladle/connectors/testdb, desc: only tests and the benchmark start servers}
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allow-types-before: "*testing.T,testing.TB"}]
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disable-checks-on-methods, disable-stuttering-check]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    rowserrcheck:
      packages: [github.com/jmoiron/sqlx]
  exclusions:
    presets: [std-error-handling] # Close, Flush, Remove and printing

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
