name: package-sdk
description: Checks and tests Taimen packages, and annotates the lines at fault.

inputs:
  command:
    description: "`check`, or `test`, which also runs the tests."
    default: test
  packages:
    description: Package folders or patterns, one a line. By default, the package at the root, else `packages/*`.
  install:
    description: An installation file to take the packages from instead.
  env-file:
    description: A file with the values of installation variables.
    default: .env
  deny-warnings:
    description: With `true`, warnings fail too.
    default: "false"
  skip-integration:
    description: With `true`, none of a package's own code is run.
    default: "false"
  junit:
    description: Where `test` writes its results as JUnit XML.
  build:
    description: With `false`, the `package-sdk` on the PATH is used, and none is built.
    default: "true"

# Inputs reach the script as variables, and never as a part of its text.
runs:
  using: composite
  steps:
    - id: sources
      if: inputs.build == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps" key
    - id: cache
      if: inputs.build == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/package-sdk
        key: ${{ steps.sources.outputs.key }}
    - if: inputs.build == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps" build
    # Saved now, because a job that ends in a finding would not save it.
    - if: inputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/package-sdk
        key: ${{ steps.sources.outputs.key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps" run
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_ENV_FILE: ${{ inputs.env-file }}
        INPUT_DENY_WARNINGS: ${{ inputs.deny-warnings }}
        INPUT_SKIP_INTEGRATION: ${{ inputs.skip-integration }}
        INPUT_JUNIT: ${{ inputs.junit }}
