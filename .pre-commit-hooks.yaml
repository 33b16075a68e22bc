# docs/ci.md describes these. `python` builds the wheel, which keeps to Cargo.lock as `language: rust` would not.
- &check
  id: package-sdk-check
  name: package-sdk check
  description: Checks the Taimen packages that a commit affects.
  entry: package-sdk check --changed
  language: python
  # A name that starts with `-` would be taken for an option.
  files: '^[^-].*\.(yaml|yml|json)$'
  # A commit that only deletes files names none.
  always_run: true
  # Otherwise each core gets a share of the names, and checks the same package.
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- &test
  <<: *check
  id: package-sdk-test
  name: package-sdk test
  description: Checks and tests the Taimen packages that a commit affects.
  entry: package-sdk test --changed
  files: '^[^-]'

- <<: *check
  id: package-sdk-check-system
  description: The same as package-sdk-check, with the package-sdk on the PATH.
  language: system

- <<: *test
  id: package-sdk-test-system
  description: The same as package-sdk-test, with the package-sdk on the PATH.
  language: system
